"""Tables whose cells are captioned pictures."""

from collections.abc import Sequence
from pathlib import Path

from ..i18n.prose import Cell, Span, SpanStyle, TableKind, TableNode, Text
from .context import ReportContext


def build_picture_cell(path: Path, alt_text: str, caption: str = "") -> Cell:
    """Return the cell of the picture at `path`, with `caption` below it."""
    return Cell([Span(alt_text, SpanStyle.IMAGE, str(path))], note=caption, role="words")


def build_picture_table(
    context: ReportContext,
    head: Sequence[Text | str],
    rows: Sequence[list[Cell]],
    name: str,
    caption: Text,
    *notes: Text,
) -> TableNode:
    """Return a table of `rows` with columns of equal width. Short rows are padded with empty cells."""
    return TableNode(
        [[Cell(text) for text in head]],
        [[*row, *(Cell("") for _ in head[len(row) :])] for row in rows],
        caption=caption,
        kind=TableKind.FORM,
        name=context.namespace.build_file_name(name),
        notes=context.translator.join_sentences(*notes),
    )
