"""The registry of output formats. A new format is one writer module and one entry in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..document.briefing.slides import build_slides
from ..document.context import ReportContext
from ..document.handout import build_handout
from ..document.kit import build_paper_kit
from ..document.layout import Medium
from ..document.report import build_collapsed_report, build_report
from ..document.sheets.workbook import build_workbook
from .docx.writer import DocxWriter
from .html.writer import INDEX_FILE_NAME, HtmlWriter
from .markdown import MarkdownWriter
from .paper import PaperWriter
from .pdf.writer import PdfWriter
from .pptx.writer import PptxWriter
from .writer import Writer, WriterContext
from .xlsx import XlsxWriter


@dataclass(frozen=True)
class OutputFormat[Content]:
    """A value of `--format`.

    Its download link shows the message `page.<key in FORMATS>`, or `file_name` if no such message exists.

    Attributes:
        build_content: Builds what the writer renders, such as a Document.
        medium: The medium that the content is laid out for.
        create_writer: Creates the writer, once for all of a report's languages.
        file_name: The name of the main file in each language's directory.
    """

    build_content: Callable[[ReportContext], Content]
    medium: Medium
    create_writer: Callable[[WriterContext], Writer[Content]]
    file_name: str


# The Typst formats come first, so that they compile on threads while the other formats are rendered.
FORMATS: dict[str, OutputFormat[Any]] = {
    "pdf": OutputFormat(build_report, Medium.PRINT, PdfWriter, "report.pdf"),
    "handout": OutputFormat(build_handout, Medium.PRINT, PdfWriter, "handout.pdf"),
    "paper": OutputFormat(build_paper_kit, Medium.PAPER, PaperWriter, "paper.zip"),
    "docx": OutputFormat(build_report, Medium.PRINT, DocxWriter, "report.docx"),
    "pptx": OutputFormat(build_slides, Medium.PRINT, PptxWriter, "slides.pptx"),
    "xlsx": OutputFormat(build_workbook, Medium.PRINT, XlsxWriter, "report.xlsx"),
    "md": OutputFormat(build_collapsed_report, Medium.PRINT, MarkdownWriter, "report.md"),
    "html": OutputFormat(build_report, Medium.SCREEN, HtmlWriter, INDEX_FILE_NAME),
}
