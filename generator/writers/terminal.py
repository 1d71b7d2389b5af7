"""The report's metrics and findings as text for a terminal."""

import io
from typing import assert_never

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText

from ..document.context import ReportContext
from ..document.nodes import (
    BlockGroup,
    Collapsible,
    Derivation,
    FigureNode,
    Headlines,
    Section,
    Slider,
    narrow_block,
)
from ..document.tables import get_withheld_message_key
from ..document.terminal_summary import iter_terminal_blocks
from ..i18n.prose import Block, Bullets, Cell, Paragraph, ParagraphStyle, TableNode, to_plain_text
from ..stats.estimate import Estimate
from .node_names import reject_node

_REDIRECTED_WIDTH = 200
# Substitutes for the characters that an encoding lacks, which would otherwise be printed as escapes.
_ASCII_SUBSTITUTES = {
    "─": "-",
    "−": "-",
    "≈": "~",
    "–": "-",
    "“": '"',
    "”": '"',
    "’": "'",
    "\u00a0": " ",
    "‡": "*",
}


def render_terminal_text(context: ReportContext, use_colour: bool = False, encoding: str = "utf-8") -> str:
    """Return the terminal summary, with ANSI styles if `use_colour`, for a stream with `encoding`."""
    console = Console(
        file=io.StringIO(),
        width=None if use_colour else _REDIRECTED_WIDTH,
        force_terminal=use_colour,
        force_jupyter=False,
    )
    with console.capture() as capture:
        for block in iter_terminal_blocks(context):
            _print_block(console, block, context)
    substitutes = {
        character: substitute
        for character, substitute in _ASCII_SUBSTITUTES.items()
        if not character.encode(encoding, "ignore")
    }
    return capture.get().translate(str.maketrans(substitutes))


def _print_block(console: Console, block: Block, context: ReportContext) -> None:
    match node := narrow_block(block):
        case TableNode():
            console.print(_build_table(node, context))
        case Paragraph():
            style = "bold" if node.style == ParagraphStyle.SUBHEADING else ""
            console.print(RichText(to_plain_text(node.text), style), soft_wrap=True)
        case (
            Bullets()
            | Section()
            | Derivation()
            | FigureNode()
            | Headlines()
            | Collapsible()
            | BlockGroup()
            | Slider()
        ):
            reject_node(node)
        case _:
            assert_never(node)


def _build_table(table: TableNode, context: ReportContext) -> RichTable:
    """Return `table` for rich. Only a table with one value column is narrow enough to show intervals."""
    rich_table = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column_index, cell in enumerate(table.head[-1]):
        heading = RichText(to_plain_text(cell.text))
        rich_table.add_column(heading, justify="right" if column_index else "left", overflow="fold")

    has_interval_column = len(rich_table.columns) == 2
    if has_interval_column:
        interval_heading = context.translator.translate_to_string(
            "format.interval", level=context.numbers.confidence_label, bounds=""
        )
        rich_table.add_column(RichText(interval_heading))

    for row in (*table.rows, *table.foot):
        texts = [_format_cell(cell) for cell in row]
        if has_interval_column and (estimate := row[-1].estimate):
            texts.append(_format_interval(estimate, context))
        rich_table.add_row(*map(RichText, texts), end_section=row is table.rows[-1])
    return rich_table


def _format_cell(cell: Cell) -> str:
    """Return the text of `cell`, followed by its note if that is a ± margin."""
    text = to_plain_text(cell.text)
    return f"{text} {cell.note}" if cell.note.startswith("±") else text


def _format_interval(estimate: Estimate, context: ReportContext) -> str:
    """Return the bounds of `estimate`, or the reason that they are withheld, or an empty string."""
    if bounds := context.numbers.format_bounds(estimate):
        return bounds
    if estimate.withheld_reason is not None:
        return context.translator.translate_to_string(
            get_withheld_message_key("format", estimate.withheld_reason)
        )
    return ""
