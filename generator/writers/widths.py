"""Width estimates in ems, which let a writer shrink wide content without laying it out twice."""

from ..formula.math_nodes import MathKind, MathNode
from ..i18n.fonts import Fonts
from ..i18n.prose import Cell, TableNode, to_plain_text

# A cell's text may wrap down to the first width, and a long word is broken at the second.
_MIN_WRAPPED_WIDTH = 6
_MAX_CELL_WIDTH = 18
# Relative font sizes. The first leaves a margin for bold text.
_TEXT_SIZE = 1.06
_NOTE_SIZE = 0.82
# The width that a construct adds to that of its content.
_FRACTION_PADDING = 0.3
_DELIMITER_WIDTH = 1
_SIGN_PADDING = 0.7


def estimate_column_widths(table: TableNode, fonts: Fonts) -> list[float]:
    """Return the minimum width of each column of `table`."""
    rows = [table.head[-1], *table.rows, *table.foot]
    return [max(_estimate_cell_width(cell, fonts) for cell in column) for column in zip(*rows, strict=True)]


def _estimate_cell_width(cell: Cell, fonts: Fonts) -> float:
    text = to_plain_text(cell.text)
    unwrapped_width = fonts.measure_width(text, _TEXT_SIZE)
    longest_word_width = max(fonts.measure_width(word, _TEXT_SIZE) for word in text.split(" "))
    wrapped_width = max(longest_word_width, _MIN_WRAPPED_WIDTH)
    text_width = min(unwrapped_width, wrapped_width, _MAX_CELL_WIDTH) + cell.pad / 2
    return round(max(text_width, fonts.measure_width(cell.note, _NOTE_SIZE)), 1)


def estimate_math_width(node: MathNode, fonts: Fonts) -> float:
    """Return the width of the formula `node`."""
    if not node.children:
        text_width = fonts.measure_width(node.text, 1)
        return text_width + _SIGN_PADDING if node.kind == MathKind.SIGN else text_width
    child_widths = [estimate_math_width(child, fonts) for child in node.children]
    if node.kind == MathKind.FRACTION:
        return max(child_widths) + _FRACTION_PADDING
    if node.kind == MathKind.ROW:
        return sum(child_widths)
    return sum(child_widths) + _DELIMITER_WIDTH
