"""A block of numeric cells that may be a confusion matrix, and the row operations that locate one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from .. import names
from ..cells import is_fraction, is_number, normalize_text
from ..formats.table import Row
from ..name_patterns import NameKind, Role
from ..names import MatchStrength

# The ways in which a matrix shows a cell without a count.
EMPTY_CELLS = frozenset(("", "-", "–", "—", ".", "·"))
# A table's head may hold only the first rows of a matrix with more columns than this.
LARGE_MATRIX_WIDTH = 50
_MAX_TITLE_LENGTH = 80
# An error rate as H2O prints it: `= 12 / 1,500`.
_RATIO_PATTERN = re.compile(r"=?\s*[\d,]+ ?/ ?[\d,]+")


@dataclass(frozen=True)
class Grid:
    """A block of numeric cells with the labels of its axes.

    Attributes:
        lines: The line number of each row of `cells`.
        cells: The cells, without their labels.
        row_labels: The label of each row, or None if the rows have none.
        column_labels: The label of each column, or None if the columns have none.
        row_roles: Every role that the file assigns to the rows. Two roles are a contradiction.
        rows_above: The rows that precede the block and its header.
        rows_below: The rows that follow the block.
    """

    lines: list[int]
    cells: list[list[str]]
    row_labels: list[str] | None
    column_labels: list[str] | None
    row_roles: set[Role]
    rows_above: list[Row]
    rows_below: list[Row]

    @property
    def title(self) -> str:
        """The text of the row directly above the block."""
        if not self.rows_above:
            return ""
        return " ".join(filter(None, self.rows_above[-1].cells))[:_MAX_TITLE_LENGTH]

    @property
    def is_plausible(self) -> bool:
        """Whether the block has unique labels that both axes share, or else is square."""
        is_single_row_or_column = min(self._height, self._width) < 2
        if is_single_row_or_column and not (self.row_labels and self.column_labels):
            return False
        if self.row_labels is None:
            has_label_column = any(map(names.detect_role, self.column_labels or ()))
            is_rectangular = len(set(map(len, self.cells))) == 1
            return self._is_square and is_rectangular and not has_label_column
        class_labels = [label for label in self.row_labels if not names.matches_kind(NameKind.TOTAL, label)]
        if len(set(class_labels)) < len(class_labels):
            return False
        if self.column_labels is None:
            return self._is_square
        return self._has_compatible_axes(self.row_labels, self.column_labels)

    @property
    def is_count_matrix(self) -> bool:
        """Whether the block is plausible and its top-left 2 × 2 cells have no fractions."""
        return self.is_plausible and not any(is_fraction(cell) for row in self.cells[:2] for cell in row[:2])

    @property
    def _height(self) -> int:
        return len(self.cells)

    @property
    def _width(self) -> int:
        return len(self.cells[0])

    @property
    def _is_square(self) -> bool:
        may_be_truncated = self._width > max(self._height, LARGE_MATRIX_WIDTH)
        return self._height == self._width or may_be_truncated

    def _has_compatible_axes(self, row_labels: list[str], column_labels: list[str]) -> bool:
        """Return whether the axes share half of their labels, or are named axes of a square of integers."""
        has_fractions = any(is_fraction(cell) for row in self.cells for cell in row[:LARGE_MATRIX_WIDTH])
        if has_fractions and any(
            names.match_role(label, Role.ACTUAL) is MatchStrength.STRONG for label in column_labels
        ):
            # This is a table of samples with an actual column and score columns.
            return False
        shared_labels = set(map(normalize_text, row_labels)) & set(map(normalize_text, column_labels))
        shared_labels.discard("")
        if 2 * len(shared_labels) >= min(self._height, self._width):
            return True
        return self._is_square and not has_fractions and self._height > 1 and bool(self.row_roles)


def count_non_empty(cells: Iterable[str]) -> int:
    """Return the number of `cells` that are not the empty string."""
    return sum(map(bool, cells))


@lru_cache(maxsize=4096)
def is_numeric_cell(cell: str) -> bool:
    """Return whether `cell` can occur in the body of a matrix: a number, a ratio or an empty cell."""
    return cell in EMPTY_CELLS or is_number(cell) or bool(_RATIO_PATTERN.fullmatch(cell))


def is_numeric_row(row: Row) -> bool:
    """Return whether the cells of `row` after its label, and after any axis name, are numeric."""
    first_cell = row.cells[0]
    has_axis_name_cell = len(row.cells) > 3 and (not first_cell or names.detect_role(first_cell))
    value_cells = row.cells[2:] if has_axis_name_cell else row.cells[1:]
    return any(value_cells) and all(map(is_numeric_cell, set(value_cells)))


def drop_empty_columns(rows: Sequence[Row], inspected_row_count: int | None = None) -> list[Row]:
    """Return `rows` without the columns that are empty in the first `inspected_row_count`, or in all."""
    used_indices: set[int] = set()

    def has_unused_column(column_count: int) -> bool:
        return len(used_indices) < column_count or max(used_indices, default=0) >= len(used_indices)

    for row in rows[:inspected_row_count]:
        if has_unused_column(len(row.cells)):
            used_indices.update(index for index, cell in enumerate(row.cells) if cell)
    if not has_unused_column(max((len(row.cells) for row in rows), default=0)):
        return list(rows)
    return [
        Row(line_number, [cell for index, cell in enumerate(cells) if index in used_indices])
        for line_number, cells in rows
    ]
