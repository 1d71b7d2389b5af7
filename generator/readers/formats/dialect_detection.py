"""Detection of the dialect of delimited text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .. import names
from ..name_patterns import Role
from .dialect import UNQUOTED_WHITESPACE_DIALECT, WHITESPACE_DIALECT, WIDE_GAP_DIALECT, Dialect

_SEPARATORS = "\t;,|"
_THREE_SPACED_INTEGERS = re.compile(r"\b\d+ \d+ \d+\b")
# A dialect is plausible if at least this proportion of the rows have the same width.
_MIN_UNIFORM_PROPORTION = 0.5
_HEADER_SEARCH_ROWS = 30
_HEADER_SEARCH_CELLS = 50


class _DialectScore(NamedTuple):
    """How well a dialect splits a sample. Scores compare field by field, and higher is better.

    Attributes:
        has_label_header: Whether a row names both the actual and the predicted column.
        uniform_proportion: The proportion of rows that have the most common width, to one decimal place.
        uniform_row_count: The number of those rows.
    """

    has_label_header: bool = False
    uniform_proportion: float = 0
    uniform_row_count: int = 0


def detect_dialect(sample: str) -> Dialect:
    """Return the dialect that best splits `sample`, the start of a file. The default is comma-separated."""
    delimited_dialects = [Dialect(separator) for separator in _SEPARATORS if separator in sample]
    # Tab-separated text is often written without quoting.
    delimited_dialects.append(Dialect("\t", uses_quotes=False))
    delimited_dialect, delimited_score = _select_best_dialect(sample, delimited_dialects)
    if " " in sample:
        aligned_dialect, aligned_score = _select_best_dialect(sample, _list_aligned_dialects(sample))
        if _is_aligned_better(aligned_score, delimited_score):
            return aligned_dialect
    return delimited_dialect if delimited_score.uniform_proportion else Dialect(",")


def _list_aligned_dialects(sample: str) -> list[Dialect]:
    """Return the dialects of whitespace-aligned text, in order of preference for `sample`."""
    # Three integers in a row are separate cells, even if wide gaps fit equally well.
    if _THREE_SPACED_INTEGERS.search(sample):
        return [WHITESPACE_DIALECT, UNQUOTED_WHITESPACE_DIALECT, WIDE_GAP_DIALECT]
    return [WIDE_GAP_DIALECT, WHITESPACE_DIALECT, UNQUOTED_WHITESPACE_DIALECT]


def _select_best_dialect(sample: str, dialects: Sequence[Dialect]) -> tuple[Dialect, _DialectScore]:
    """Return the first of `dialects` with the highest score on `sample`, and that score."""
    score_by_dialect = {dialect: _score_rows(_split_sample(sample, dialect)) for dialect in dialects}
    best_dialect = max(dialects, key=score_by_dialect.__getitem__)
    return best_dialect, score_by_dialect[best_dialect]


def _is_aligned_better(aligned_score: _DialectScore, delimited_score: _DialectScore) -> bool:
    """Return whether only the aligned dialect finds a header or, if that is a tie, only it is plausible."""
    if aligned_score.has_label_header != delimited_score.has_label_header:
        return aligned_score.has_label_header
    return aligned_score.uniform_proportion >= _MIN_UNIFORM_PROPORTION > delimited_score.uniform_proportion


def _split_sample(sample: str, dialect: Dialect) -> list[list[str]]:
    """Return the rows of `sample` in `dialect`.

    An invalid quote adds single-cell rows, which lower the score. Reading the file reports its line later.
    """
    text = dialect.replace_gaps(sample.removesuffix("\n") + "\n")
    complete_rows, remainder = dialect.split_complete_rows(text)
    non_empty_rows, _ = dialect.remove_empty_lines(complete_rows)
    rows = dialect.parse_rows(non_empty_rows)
    if remainder:
        invalid_row_count = remainder.count("\n") if dialect.gap_pattern else 1
        rows += [[""]] * invalid_row_count
    return rows


def _score_rows(rows: list[list[str]]) -> _DialectScore:
    row_count_by_width = Counter(len(row) for row in rows if row)
    multicolumn_widths = [width for width in row_count_by_width if width > 1]
    if not multicolumn_widths:
        return _DialectScore()
    common_width = max(multicolumn_widths, key=lambda width: (row_count_by_width[width], width))
    uniform_row_count = row_count_by_width[common_width]
    uniform_proportion = uniform_row_count / row_count_by_width.total()
    # A header may lack the cell of an index column.
    header_candidates = [
        row for row in rows[:_HEADER_SEARCH_ROWS] if len(row) in (common_width - 1, common_width)
    ]
    is_plausible = uniform_proportion >= _MIN_UNIFORM_PROPORTION
    return _DialectScore(
        has_label_header=is_plausible and any(map(_has_both_roles, header_candidates)),
        uniform_proportion=round(uniform_proportion, 1),
        uniform_row_count=uniform_row_count,
    )


def _has_both_roles(row: Sequence[str]) -> bool:
    """Return whether `row` names an actual and a predicted column, in cells that contain no separator."""
    cells = [cell for cell in row if set(cell).isdisjoint(_SEPARATORS)]
    roles = {names.detect_role(cell.strip()) for cell in cells[:_HEADER_SEARCH_CELLS]}
    return roles.issuperset(Role)
