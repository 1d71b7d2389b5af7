"""Detection of the header in a table of samples."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from .. import names
from ..formats.table import Header, Row, Table
from ..name_patterns import NameKind
from .grid import count_non_empty
from .tags import is_tag_set

MAX_TITLE_ROWS = 50


def detect_header(table: Table) -> Header:
    """Return the header of `table`, and record any title rows above it as skipped.

    A table without a header gets generated column names and the line number 0.
    """
    head, options = table.head, table.context.options
    if table.has_header:
        return Header(_make_unique_names(head[0].cells), head[0].line_number, len(head[0].cells))

    # The second half of the head is unlikely to contain title rows.
    typical_rows = head[len(head) // 2 :]
    width = _compute_mode(len(row.cells) for row in typical_rows)
    if options.entities and width > 1 and not options.actual and is_tag_set(row.cells[-1] for row in head):
        # CoNLL files have no header. Their last two columns are the actual and the predicted tag.
        leading_names = [f"#{number}" for number in range(1, width - 1)]
        return Header((*leading_names, "actual", "predicted"), 0, width)
    if options.no_header or table.has_header is False:
        return Header(_make_unique_names([""] * width), 0, width)

    typical_cell_count = _compute_mode(count_non_empty(row.cells) for row in typical_rows)
    header_index = _find_header_index(table, width, typical_cell_count)
    for row in head[:header_index]:
        table.context.record_skipped_row("title_rows", table.format_location(row.line_number))
    cells = _align_with_body(head[header_index].cells, head[header_index + 1 :])
    return Header(_make_unique_names(cells), head[header_index].line_number, max(width, len(cells)))


def is_generic_label_name(name: str) -> bool:
    """Return whether `name`, like `label` or `class`, denotes labels without stating their role."""
    return names.matches_kind(NameKind.LABEL, name) and not names.detect_role(name)


def strip_duplicate_suffix(name: str) -> str:
    """Return a column's `name` without the suffix, such as ` (2)`, that makes it unique."""
    return re.sub(r" \(\d+\)$", "", name)


def _compute_mode(values: Iterable[int]) -> int:
    mode, _ = Counter(values).most_common(1)[0]
    return mode


def _find_header_index(table: Table, width: int, typical_cell_count: int) -> int:
    """Return the index in `table.head` of the first row with the best header score.

    A typical data row has `width` cells, of which `typical_cell_count` are not empty.
    """
    options = table.context.options
    option_values = (options.actual, *options.predicted, options.id)
    requested_names = {names.normalize_name(name) for name in option_values if name}

    def score_row(cells: Sequence[str]) -> tuple[int, bool]:
        cell_count = count_non_empty(cells)
        # pandas leaves the name of its index empty.
        is_index_and_one_column = width == len(cells) == 2 and not cells[0]
        if cell_count < min(2, typical_cell_count) and not is_index_and_one_column:
            return 0, False
        may_omit_index_name = not cells[0] or len(cells) < width
        required_cell_count = typical_cell_count - 1 if may_omit_index_name else typical_cell_count
        return _score_column_names(cells, requested_names), cell_count >= required_cell_count

    row_scores = [score_row(row.cells) for row in table.head[:MAX_TITLE_ROWS]]
    return row_scores.index(max(row_scores))


def _score_column_names(cells: Sequence[str], requested_names: set[str]) -> int:
    """Return 2 points for each of `requested_names` in `cells`, plus 1 for each kind of label name."""
    score = 2 * len(requested_names.intersection(map(names.normalize_name, cells)))
    score += len(set(map(names.detect_role, cells)) - {None})
    if any(map(is_generic_label_name, cells)):
        score += 1
    # Labels such as True and Real also look like column names, so a single match is no evidence.
    return score if score > 1 else 0


def _align_with_body(header_cells: Sequence[str], body: Sequence[Row]) -> list[str]:
    """Return `header_cells` with a cell added for an unnamed index, and without trailing empty columns."""
    cells = list(header_cells)
    if _has_unnamed_index(cells, body):
        cells.insert(0, "")
    while not cells[-1] and not _has_values_in_column(body, len(cells) - 1):
        cells.pop()
    return cells


def _has_values_in_column(rows: Sequence[Row], column_index: int) -> bool:
    return any(column_index < len(row.cells) and row.cells[column_index] for row in rows)


def _has_unnamed_index(header_cells: Sequence[str], body: Sequence[Row]) -> bool:
    """Return whether the index column has no header cell, as in R's write.table and pandas' print."""
    if any(len(row.cells) != len(header_cells) + 1 for row in body):
        return False
    has_unique_first_cells = len({row.cells[0] for row in body}) == len(body)
    return has_unique_first_cells and any(row.cells[-1] for row in body)


def _make_unique_names(cells: Sequence[str]) -> tuple[str, ...]:
    """Return a name for each cell: an empty one gets its column number, and a duplicate gets a suffix."""
    number_prefix = "#" if any(cells) else ""
    occurrences: Counter[str] = Counter()
    unique_names = []
    for column_number, cell in enumerate(cells, 1):
        name = cell.removeprefix("# ") or f"{number_prefix}{column_number}"
        occurrences[name] += 1
        unique_names.append(name if occurrences[name] == 1 else f"{name} ({occurrences[name]})")
    return tuple(unique_names)
