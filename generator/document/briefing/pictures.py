"""The thumbnails of `--images` on the slide of errors."""

from pathlib import Path

from ...figures.images import load_image
from ...i18n.prose import Span, to_plain_text
from ..context import ReportContext
from ..sections.error_samples import build_error_picture_table
from .nodes import Picture

_MAX_PICTURES = 6
_MAX_CONFUSIONS = 3


def build_error_pictures(context: ReportContext) -> list[Picture]:
    """Return the most confident errors of the most frequent confusions. Empty without `--images`."""
    table = build_error_picture_table(context, _MAX_CONFUSIONS)
    if table is None or not table.rows:
        return []
    return [
        Picture(load_image(Path(span.link)), f"{to_plain_text(confusion.text)}\u2002{cell.note}".strip())
        for confusion, *cells in table.rows
        for cell in cells[: _MAX_PICTURES // len(table.rows)]
        for span in cell.text
        if isinstance(span, Span)
    ]
