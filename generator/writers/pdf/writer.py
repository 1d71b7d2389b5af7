"""A Document as a PDF, which Typst compiles on a thread while the build continues."""

from collections.abc import Iterator
from pathlib import Path

from ...document.nodes import Document, FigureNode, walk_blocks
from ..writer import OutputFile, PageLinks, WriterContext
from .compiler import submit_compilation
from .images import submit_print_figures
from .typst_data import TypstSerialiser


class PdfWriter:
    """Renders a Document as an archival (PDF/A-2a), accessible (PDF/UA-1) file."""

    def __init__(self, context: WriterContext) -> None:
        self._context = context

    def render_files(self, document: Document, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the PDF. Its template has the stem of `file_name`: report.typ for report.pdf."""
        figures = [block for block in walk_blocks(document.blocks) if isinstance(block, FigureNode)]
        serialiser = TypstSerialiser(document, submit_print_figures(self._context, document, figures))
        data = serialiser.serialise_document()
        future = submit_compilation(
            self._context,
            f"{Path(file_name).stem}.typ",
            data,
            document.fonts,
            images=serialiser.images,
            pdf_standards=("a-2a", "ua-1"),
        )
        yield OutputFile(file_name, future.result)
