"""The nodes of a workbook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

lazy from xlsxwriter.utility import xl_range

from ...i18n.prose import Text, to_plain_text
from ..nodes import Document

# A zero-based row and column.
type Position = tuple[int, int]


class CellStyle(StrEnum):
    """The role of a cell, which decides its format."""

    PLAIN = ""
    TITLE = "title"
    HEADING = "heading"
    PROSE = "prose"
    # A column heading.
    HEAD = "head"
    # A row heading, right-aligned.
    LABEL = "label"
    # The name of a quantity, a class or a model.
    NAME = "name"
    # A formula in symbols.
    NOTATION = "notation"
    # A number that the user may edit.
    INPUT = "typed"
    # A result that the sheet cannot recompute.
    STORED = "stored"
    # The cell's value is the path of an image.
    IMAGE = "picture"
    TP = "tp"
    FP = "fp"
    FN = "fn"
    TN = "tn"


@dataclass(frozen=True, slots=True)
class SheetCell:
    """A cell's `value`, and the spreadsheet `formula` that recomputes it. An image has `alt_text`."""

    value: str | float
    style: CellStyle = CellStyle.PLAIN
    formula: str = ""
    decimal_places: int = 0
    is_percent: bool = False
    alt_text: str = ""


@dataclass
class Sheet:
    """A worksheet.

    Attributes:
        column_widths: The widths of the first columns, in characters. The last applies to all later columns.
        next_row: The row at which the next content starts.
    """

    name: str
    column_widths: Sequence[int]
    cells: dict[Position, SheetCell] = field(default_factory=dict)
    next_row: int = 0

    @property
    def has_stored_values(self) -> bool:
        return any(cell.style is CellStyle.STORED for cell in self.cells.values())

    def set_cell(self, position: Position, cell: SheetCell) -> None:
        """Store `cell` at `position`, and move `next_row` below it."""
        self.cells[position] = cell
        self.next_row = max(self.next_row, position[0] + 1)

    def append_line(self, text: Text | str, style: CellStyle = CellStyle.PROSE) -> None:
        """Add `text` on a new row, unless it is empty. A heading follows an empty row."""
        if not text:
            return
        row = self.next_row + 1 if style is CellStyle.HEADING else self.next_row
        self.set_cell((row, 0), SheetCell(to_plain_text(text), style))


@dataclass(frozen=True)
class Workbook:
    """The worksheets, and the `document` that supplies their title, authors, fonts and colours."""

    document: Document
    sheets: list[Sheet]


def format_address(first: Position, last: Position | None = None) -> str:
    """Return the A1 address of the cell `first`, or of the range from `first` to `last`."""
    return str(xl_range(*first, *(last or first)))


def format_sum(first: Position, last: Position) -> str:
    """Return the spreadsheet expression for the sum of a range, without a leading equals sign."""
    return f"SUM({format_address(first, last)})"
