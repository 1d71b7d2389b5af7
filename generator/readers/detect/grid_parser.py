"""Parsing of consecutive numeric rows, and the rows around them, into a Grid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .. import names
from ..cells import is_fraction, is_number, parse_label
from ..formats.table import Row
from ..name_patterns import NameKind, Role
from .axis_roles import collect_roles, invert_roles, parse_corner, strip_axis_affixes
from .grid import Grid, count_non_empty, is_numeric_cell

# A line that introduces a matrix, such as `Confusion matrix:` or MATLAB's `C = 3×3`.
_TITLE_PATTERN = re.compile(r"[:=]$|^\w+ = \d+[×x]\d+$")


@dataclass(frozen=True)
class _Heading:
    """The rows above a block of numbers.

    Attributes:
        header: The cells of the column header, including the corner. None if there is no header.
        row_axis_name: The name of the row axis, if it is on its own line below the header, as in pandas.
        remaining_rows: The rows above the header.
    """

    header: list[str] | None
    row_axis_name: str | None
    remaining_rows: Sequence[Row]


def parse_grid(rows: Sequence[Row], numeric_indices: Sequence[int]) -> Grid:
    """Return the Grid of the `rows` at the consecutive `numeric_indices`, labelled from adjacent cells."""
    start, end = _find_body_range(rows, numeric_indices)
    body = [list(row.cells) for row in rows[start:end]]
    width = max(map(len, body))
    heading = _parse_heading(rows[:start], width)
    rows_above = list(heading.remaining_rows)

    row_roles: set[Role] = set()
    if _has_axis_name_column(body):
        label_column_count = 2
        row_roles |= collect_roles(cells[0] for cells in body)
    elif _has_row_labels(body, heading.header):
        label_column_count = 1
    else:
        label_column_count = 0

    header: list[str] = []
    column_labels = None
    if heading.header is not None:
        header = [""] * (width - len(heading.header)) + heading.header
        column_labels = header[label_column_count:]
        corner = " ".join(header[:label_column_count]).strip()
        row_roles |= _parse_header_roles(corner, heading.row_axis_name)
        if rows_above and (spanning_roles := _parse_spanning_header(rows_above[-1])):
            row_roles |= spanning_roles
            rows_above.pop()

    row_labels = [cells[label_column_count - 1] for cells in body] if label_column_count else None
    if row_labels and all(label.endswith("|") for label in row_labels):
        row_labels = [label.removesuffix("|").rstrip() for label in row_labels]
    if row_labels and all(label.endswith(":") for label in row_labels):
        row_labels = [label.removesuffix(":") for label in row_labels]
        # In this layout each line starts with the name of its contents, so the corner names the columns.
        if header and header[0].endswith(":"):
            row_roles = invert_roles(row_roles)
    if rows_above:
        row_roles |= _parse_corner_line(rows_above[-1])
    row_labels, column_labels, affix_roles = strip_axis_affixes(row_labels, column_labels)

    return Grid(
        lines=[row.line_number for row in rows[start:end]],
        cells=[cells[label_column_count:] for cells in body],
        row_labels=row_labels,
        column_labels=column_labels,
        row_roles=row_roles | affix_roles,
        rows_above=rows_above,
        rows_below=list(rows[end:]),
    )


def _measure_width(row: Row) -> int:
    """Return the number of cells in `row` up to its last non-empty one."""
    return max(cell_number for cell_number, cell in enumerate(row.cells, 1) if cell)


def _find_body_range(rows: Sequence[Row], numeric_indices: Sequence[int]) -> tuple[int, int]:
    """Return the start and end of `numeric_indices` without a numeric header or adjacent key-value lines."""
    start, end = numeric_indices[0], numeric_indices[-1] + 1
    max_width = max(map(_measure_width, rows[start:end]))
    # Key-value lines such as "Epochs,10" may be directly above or below the matrix.
    while (
        max_width > 3
        and _measure_width(rows[start]) <= 2
        and not is_numeric_cell(rows[start].cells[0])
        and _has_numeric_header(rows[start + 1 :])
    ):
        start += 1
    while (
        end - start > 2
        and max_width > 2
        and _measure_width(rows[end - 1]) <= 2
        and is_fraction(rows[end - 1].cells[1])
    ):
        end -= 1
    if _has_numeric_header(rows[start:end]):
        start += 1
    return start, end


def _has_numeric_header(rows: Sequence[Row]) -> bool:
    """Return whether the first of the numeric `rows` is a header of class codes, such as 0, 1, 2."""
    if len(rows) < 2:
        return False
    first_cells, second_cells = rows[0].cells, rows[1].cells
    first_labels = [parse_label(cell) for cell in first_cells]
    column_labels = [label for label in first_labels[1:] if label]
    if len(set(column_labels)) < len(column_labels):
        return False
    if not first_cells[0]:
        return True

    row_labels = {parse_label(row.cells[0]) for row in rows[1:]}
    if not is_number(first_cells[0]):
        # A row label such as "true: cat" names an axis as a corner does, but then so does the next label.
        if parse_corner(first_cells[0]) and second_cells[0] and not parse_corner(second_cells[0]):
            return True
        return len(row_labels.intersection(column_labels)) * 2 > len(column_labels)
    if len(first_cells) == len(second_cells) - 1 and row_labels.intersection(first_labels):
        return True
    return _is_code_sequence(first_labels) and len(rows) != len(first_cells)


def _is_code_sequence(labels: list[str]) -> bool:
    """Return whether `labels` are the consecutive integers from 0 or from 1."""
    return any(labels == [str(start + offset) for offset in range(len(labels))] for start in (0, 1))


def _parse_heading(rows: Sequence[Row], width: int) -> _Heading:
    """Split the `rows` above a block of `width` columns into its header, its row axis name and the rest."""
    has_axis_name_line = len(rows) > 1 and not any(rows[-1].cells[1:]) and _measure_width(rows[-2]) > 1
    if has_axis_name_line:
        header = _parse_column_header(rows[-2], width)
        if header is not None:
            return _Heading(header, rows[-1].cells[0], rows[:-2])
    elif rows:
        header = _parse_column_header(rows[-1], width)
        if header is not None:
            return _Heading(header, None, rows[:-1])
    return _Heading(None, None, rows)


def _parse_column_header(row: Row, width: int) -> list[str] | None:
    """Return the cells of `row` if it has a label for each column of a block of `width` columns."""
    cells = list(row.cells)
    min_cell_count = max(min(2, width - 1), width - 2)
    if count_non_empty(cells) < min_cell_count or _is_title(cells):
        return None
    if len(cells) <= width:
        return cells
    # Splitting at spaces breaks a corner such as "actual \ predicted" into several cells.
    corner_cell_count = len(cells) - width + 1
    corner = " ".join(cells[:corner_cell_count])
    return [corner, *cells[corner_cell_count:]] if parse_corner(corner) else None


def _is_title(cells: Sequence[str]) -> bool:
    text = " ".join(cells).strip()
    _, _, last_word = text.rpartition(" ")
    if _TITLE_PATTERN.search(text) or names.matches_kind(NameKind.MATRIX, last_word):
        return True
    return len(cells) == 1 and bool(cells[0])


def _has_axis_name_column(body: Sequence[Sequence[str]]) -> bool:
    """Return whether the row labels are in the second column, after a column for the row axis's name."""
    if any(len(cells) > 2 and not is_numeric_cell(cells[1]) for cells in body):
        return True
    first_cells = {cells[0] for cells in body}
    return len(body) > 1 and len(first_cells - {""}) == 1 and bool(collect_roles(first_cells))


def _has_row_labels(body: Sequence[Sequence[str]], header: list[str] | None) -> bool:
    """Return whether the first column of `body` holds labels rather than counts."""
    first_column = [parse_label(cells[0]) for cells in body]
    if not all(map(is_numeric_cell, first_column)):
        return True
    height, width = len(body), len(body[0])
    if header is None:
        return width == height + 1 and _is_code_sequence(first_column)
    has_corner = len(header) < width or not header[0] or parse_corner(header[0])
    if has_corner or height != width:
        return True
    shared_labels = set(first_column) & set(map(parse_label, header[1:]))
    return len(shared_labels) * 2 > height


def _parse_header_roles(corner: str, row_axis_name: str | None) -> set[Role]:
    """Return the row roles. If there is a separate `row_axis_name`, then `corner` names the columns."""
    if row_axis_name is None:
        return parse_corner(corner)
    return collect_roles([row_axis_name]) | invert_roles(collect_roles([corner]))


def _parse_spanning_header(row: Row) -> set[Role]:
    """Return the row roles stated by a `row` in which one cell, such as "Predicted", spans all columns."""
    if count_non_empty(row.cells[1:]) != 1:
        return set()
    column_roles = collect_roles(row.cells[1:])
    if not column_roles:
        return set()
    return invert_roles(column_roles) | collect_roles(row.cells[:1])


def _parse_corner_line(row: Row) -> set[Role]:
    """Return the row roles stated by a `row` that holds only the axis names, separated by a backslash."""
    text = " ".join(row.cells)
    return parse_corner(text) if _measure_width(row) <= 3 and "\\" in text else set()
