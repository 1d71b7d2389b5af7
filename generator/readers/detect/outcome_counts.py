"""The search for binary confusion matrices that are written as the four counts TP, FP, FN and TN."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ...metrics.metric import Outcome
from .. import names
from ..cells import is_number
from ..formats.table import Row
from ..name_patterns import Role
from .grid import Grid

# `TP: 20` or `TP = 20`.
_ASSIGNMENT_PATTERN = re.compile(r"([^\W\d][\w ()]*?)\s*[:=]\s*(\d+)(?![.\d])")
_MAX_SEARCHED_COLUMNS = 50
_MAX_SEARCHED_CHARACTERS = 500


def find_outcome_matrices(rows: Sequence[Row]) -> Iterator[Grid]:
    """Yield a matrix for each four name-value pairs in `rows`, or for each row below a header of outcomes."""
    count_by_outcome: dict[Outcome, str] = {}
    for row_index, (line_number, cells) in enumerate(rows):
        searched_cells = cells[:_MAX_SEARCHED_COLUMNS]
        column_outcomes = [names.detect_outcome(cell) for cell in searched_cells]
        if set(column_outcomes).issuperset(Outcome) and not any(map(is_number, cells)):
            yield from _parse_outcome_table(column_outcomes, rows[row_index + 1 :])
            return
        count_by_outcome |= _parse_outcome_pairs(searched_cells)
        if len(count_by_outcome) == len(Outcome):
            # With one count on each line, the title is the line before the first count.
            title_index = row_index - len(Outcome)
            title_rows = [rows[title_index]] if title_index >= 0 else []
            yield _build_binary_grid(count_by_outcome, line_number, title_rows)
            count_by_outcome = {}


def _parse_outcome_table(column_outcomes: Sequence[Outcome | None], rows: Sequence[Row]) -> Iterator[Grid]:
    """Yield a matrix for each of `rows`, up to the first that lacks a count in one of `column_outcomes`."""
    has_title_column = column_outcomes[0] is None
    for line_number, cells in rows:
        count_by_outcome = {
            outcome: cell for outcome, cell in zip(column_outcomes, cells, strict=False) if outcome
        }
        if not all(count_by_outcome.get(outcome, "").isdecimal() for outcome in Outcome):
            return
        title_rows = [Row(line_number, cells[:1])] if has_title_column else []
        yield _build_binary_grid(count_by_outcome, line_number, title_rows)


def _parse_outcome_pairs(cells: Sequence[str]) -> dict[Outcome, str]:
    """Return the counts in `cells` that follow an outcome's name, in the next cell or after `:` or `=`."""
    text = " ".join(cells)[:_MAX_SEARCHED_CHARACTERS]
    count_by_outcome = {}
    for name, value in (*pairwise(cells), *_ASSIGNMENT_PATTERN.findall(text)):
        if value.isdecimal() and (outcome := names.detect_outcome(name)):
            count_by_outcome[outcome] = value
    return count_by_outcome


def _build_binary_grid(counts: Mapping[Outcome, str], line_number: int, title_rows: list[Row]) -> Grid:
    return Grid(
        lines=[line_number, line_number],
        cells=[[counts[Outcome.TN], counts[Outcome.FP]], [counts[Outcome.FN], counts[Outcome.TP]]],
        row_labels=["negative", "positive"],
        column_labels=["negative", "positive"],
        row_roles={Role.ACTUAL},
        rows_above=title_rows,
        rows_below=[],
    )
