"""Writes the author's notes to a sheet, as lines of plain text."""

from collections.abc import Iterable

from ...config.metadata import NOTE_TOPICS
from ...i18n.prose import (
    Block,
    Bullets,
    ListStyle,
    Paragraph,
    SpanStyle,
    TableNode,
    merge_spans,
    to_plain_text,
)
from ..author_notes import render_note
from ..context import ReportContext
from ..model_contexts import list_model_contexts
from ..nodes import walk_blocks
from .nodes import CellStyle, Sheet, SheetCell


def write_notes(context: ReportContext, sheet: Sheet) -> None:
    """Append the author's notes to `sheet` by topic, then the remarks on each model's classes."""
    metadata = context.metadata
    for topic in NOTE_TOPICS:
        if topic in metadata.notes:
            sheet.append_line(context.translator.translate(f"notes.{topic}"), CellStyle.HEADING)
            _write_blocks(render_note(context, metadata.notes[topic]), sheet)
    for model_context in list_model_contexts(context):
        for class_index, label in enumerate(model_context.task.classes):
            if label in metadata.remarks:
                class_name = model_context.class_names.display_names[class_index]
                sheet.append_line(model_context.namespace.add_model_name([class_name]), CellStyle.HEADING)
                _write_blocks(render_note(model_context, metadata.remarks[label]), sheet)


def _write_blocks(blocks: Iterable[Block], sheet: Sheet, list_marker: str = "") -> None:
    """Append a line for each paragraph, image and table row. `list_marker` precedes each paragraph."""
    for block in walk_blocks(blocks):
        if isinstance(block, Paragraph):
            sheet.append_line(list_marker + to_plain_text(block.text))
            for span in merge_spans(block.text):
                if span.style == SpanStyle.IMAGE:
                    image_cell = SheetCell(span.link, CellStyle.IMAGE, alt_text=span.text)
                    sheet.set_cell((sheet.next_row, 0), image_cell)
        elif isinstance(block, Bullets):
            for number, item in enumerate(block.items, block.start):
                _write_blocks(item, sheet, f"{number}. " if block.style == ListStyle.NUMBERED else "• ")
        elif isinstance(block, TableNode):
            for row in (*block.head, *block.rows):
                sheet.append_line(" | ".join(to_plain_text(cell.text) for cell in row))
