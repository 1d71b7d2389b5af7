"""A Document as a Word file, with native styles, fields and equations."""

from collections.abc import Iterator

from ...document.nodes import Document
from ...i18n.prose import Span, SpanStyle, Text, merge_spans, to_plain_text
from ..templating import TemplateKind, TemplateRenderer, TemplateSet
from ..writer import OutputFile, PageLinks, WriterContext
lazy from .body import DocumentBody
lazy from .package import NAMESPACE_DECLARATIONS, WordPackage


def _pad_muted_spans(title: Text) -> Text:
    """Return `title` with a space before each muted span, where the other formats have a margin."""
    return [
        Span(f" {span.text}", span.style) if span.style == SpanStyle.MUTED else span
        for span in merge_spans(title)
    ]


_DOCX_TEMPLATES = TemplateKind(
    "docx",
    autoescape=True,
    filters={"merge_spans": merge_spans, "to_plain_text": to_plain_text, "pad_muted_spans": _pad_muted_spans},
)


class DocxWriter:
    """Renders a Document as a .docx file."""

    def __init__(self, context: WriterContext) -> None:
        self._context = context
        self._templates = TemplateSet(_DOCX_TEMPLATES, context.resources)

    def render_files(self, document: Document, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the Word file. A project's `templates/docx/<file_name>` is its base document."""
        data = self._templates.run_job(lambda renderer: self._build_file(document, file_name, renderer))
        yield OutputFile(file_name, data)

    def _build_file(self, document: Document, file_name: str, renderer: TemplateRenderer) -> bytes:
        package = WordPackage(renderer.find_project_file(file_name), document)
        body = DocumentBody(self._context, document, package)
        variables = {
            "document": document,
            "translate": document.translator.translate_to_string,
            "body": body,
            "styles": package.style_ids,
            "numbering": package.numbering_ids,
            "colours": {name: colour.removeprefix("#").upper() for name, colour in body.colours.items()},
            "text_width": package.text_width,
            "is_built_in": package.is_built_in,
            "is_chapter": package.has_placeholder or bool(document.chapter),
            "font_size": package.font_size,
            "namespaces": NAMESPACE_DECLARATIONS,
        }
        return package.build_file(lambda name: renderer.render_template(name, variables).strip())
