"""A Document as one self-contained page or, if some sections have separate pages, as linked pages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from ...document.nodes import BlockGroup, Collapsible, Derivation, Document, FigureNode, Section, walk_blocks
from ...document.site import format_download_label
from ...errors import escape_unprintable
from ...i18n.prose import Block, TableNode
from ...version import VERSION
from .. import latex
from ..templating import TemplateKind, TemplateSet, TemplateVariables
from ..writer import OutputFile, PageLinks, WriterContext
from .page import Page, flatten_blocks, render_steps, to_data_uri
from .stylesheet import render_stylesheet

INDEX_FILE_NAME = "index.html"
_ASCII_BYTES = bytes(range(128))
# Fonts are subset to the text of the rendered page, so the stylesheet replaces this placeholder afterwards.
_STYLESHEET_PLACEHOLDER = "/* <styles> */"

_HTML_TEMPLATES = TemplateKind(
    "html",
    autoescape=True,
    filters={
        "flatten_blocks": flatten_blocks,
        # Jinja calls a filter faster than a method.
        "render_text": lambda text, page: page.render_text(text),
        "render_steps": render_steps,
        "to_latex": latex.render_derivation,
        "to_data_uri": to_data_uri,
    },
    global_variables={
        "version": VERSION,
        "stylesheet": Markup(_STYLESHEET_PLACEHOLDER),
        "format_download_label": format_download_label,
    },
)


class HtmlWriter:
    """Renders a Document as web pages."""

    def __init__(self, context: WriterContext) -> None:
        self._context = context
        self._templates = TemplateSet(_HTML_TEMPLATES, context.resources)

    def render_files(self, document: Document, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the page called `file_name`. With subpages, also yield those and their shared assets."""
        blocks = list(walk_blocks(document.blocks))
        subpages = [block for block in blocks if isinstance(block, Section) and block.page]
        figures = {
            block.name: self._context.submit_figure(block, document)
            for block in blocks
            if isinstance(block, FigureNode)
        }
        file_names_by_id = dict(_locate_ids(document.blocks, file_name))
        script = self._build_script(document, file_names_by_id, has_subpages=bool(subpages))

        def render_page(page_file_name: str, subpage: Section | None) -> bytes:
            page = Page(page_file_name, file_names_by_id, figures)
            variables = {
                **_build_page_variables(document, page, links),
                "subpages": subpages,
                "subpage": subpage,
                "script": Markup(script),
            }
            return self._templates.render_bytes("page.html", variables)

        if not subpages:
            # Rendering is deferred, so that the figures are drawn while the next document is built.
            yield OutputFile(
                file_name, lambda: self._embed_stylesheet(render_page(file_name, None), document)
            )
            return

        # The first pages have the figures, so rendering in reverse order gives those time to be drawn.
        pages: list[tuple[str, Section | None]] = [
            (_format_file_name(subpage), subpage) for subpage in reversed(subpages)
        ]
        pages.append((file_name, None))
        characters = set(script)
        for page_file_name, subpage in pages:
            html = render_page(page_file_name, subpage)
            characters.update(_extract_non_ascii(html))
            yield OutputFile(page_file_name, html)
        yield OutputFile("assets/report.css", self._render_stylesheet(document, characters))
        yield OutputFile("assets/report.js", script.encode())

    def render_landing_page(self, entries: Sequence[tuple[Document, Mapping[str, str]]]) -> bytes:
        """Return the root page. `entries` has each language's document, and its download URLs by key."""
        first_document, _ = entries[0]
        page_variables = _build_page_variables(
            replace(first_document, blocks=[]), Page(INDEX_FILE_NAME, {}, {}), PageLinks()
        )
        # A project overrides these blocks once, in page.html.
        page_blocks = self._templates.run_job(
            lambda renderer: renderer.render_blocks("page.html", page_variables, "head", "footer")
        )
        variables = {name: Markup(html) for name, html in page_blocks.items()}
        html = self._templates.render_bytes(
            "landing.html", {"entries": entries, "document": first_document, **variables}
        )
        return self._embed_stylesheet(html, first_document)

    def _build_script(
        self, document: Document, file_names_by_id: Mapping[str, str], has_subpages: bool
    ) -> str:
        """Return report.js, preceded by the name, URL and input label of each searchable class."""
        search_entries = []
        for name, section_id, label in document.classes:
            if section_id not in file_names_by_id:
                continue
            page_url = file_names_by_id[section_id] if has_subpages else ""
            distinct_label = "" if label == name else escape_unprintable(label)
            search_entries.append((name, f"{page_url}#{section_id}", distinct_label))
        declaration = f"const CLASSES = {htmlsafe_json_dumps(search_entries, ensure_ascii=False)};\n"
        return declaration + self._context.resources.read_resource("static/report.js")

    def _render_stylesheet(self, document: Document, characters: Iterable[str]) -> bytes:
        return render_stylesheet(self._templates, self._context.resources, document, characters)

    def _embed_stylesheet(self, html: bytes, document: Document) -> bytes:
        stylesheet = self._render_stylesheet(document, _extract_non_ascii(html))
        return html.replace(_STYLESHEET_PLACEHOLDER.encode(), stylesheet, 1)


def _build_page_variables(document: Document, page: Page, links: PageLinks) -> TemplateVariables:
    """Return the variables of page.html for a page without subpages or a script."""
    return {
        "document": document,
        "translate": document.translator.translate_to_string,
        "links": links,
        "page": page,
        "subpages": [],
        "subpage": None,
        "script": "",
    }


def _extract_non_ascii(html: bytes) -> str:
    return html.translate(None, delete=_ASCII_BYTES).decode()


def _format_file_name(subpage: Section) -> str:
    return f"{subpage.page}.html"


def _locate_ids(blocks: Iterable[Block], file_name: str) -> Iterator[tuple[str, str]]:
    """Yield each id in `blocks` with the name of its file: `file_name`, or that of an enclosing subpage."""
    for block in blocks:
        block_file_name = _format_file_name(block) if isinstance(block, Section) and block.page else file_name
        if isinstance(block, Section | Derivation | TableNode | FigureNode) and block.id:
            yield block.id, block_file_name
        if isinstance(block, Section | Collapsible | BlockGroup):
            yield from _locate_ids(block.blocks, block_file_name)
