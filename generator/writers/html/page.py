"""The `page` variable and the filters of the HTML templates."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from html import escape
from pathlib import Path

from markupsafe import Markup

from ...caches import cache_per_build
from ...document.nodes import BlockGroup, Collapsible, FigureNode, Section, TypesetStep
from ...figures.images import load_image
from ...formula.math_nodes import MathNode
from ...i18n.prose import Block, Cell, Span, SpanStyle, Text
from ..node_names import get_node_name
from ..writer import SvgFigure
from .mathml import render_mathml

_STYLE_TAGS = {
    SpanStyle.STRONG: "strong",
    SpanStyle.EMPHASIS: "em",
    SpanStyle.CODE: "code",
    SpanStyle.LABEL: "bdi",
}
_SUBPAGE_EVENT = "elsewhere"


@dataclass(frozen=True)
class Page:
    """Renders the links, text, table rows and figures of one page.

    Attributes:
        file_name: The name of this page's file.
        file_names_by_id: The file that contains each element id of the document.
        figures: The rendering of each figure, by figure name.
    """

    file_name: str
    file_names_by_id: Mapping[str, str]
    figures: Mapping[str, Future[SvgFigure]]

    def resolve_link(self, link: str) -> str:
        """Return the URL of `link` from this page. It is empty for an `#id` that the document lacks."""
        if not link.startswith("#"):
            return link
        target_file_name = self.file_names_by_id.get(link[1:])
        if target_file_name is None:
            return ""
        return link if target_file_name == self.file_name else target_file_name + link

    def render_text(self, text: Text | str | MathNode) -> Markup:
        """Return styled text or a formula as HTML."""
        if isinstance(text, MathNode):
            return Markup(f"<math>{render_mathml(text)}</math>")
        return Markup(self._render_runs(text))

    def render_link(self, text: str, url: str) -> Markup:
        """Return a link to `url`, which downloads the file if it is Markdown."""
        return Markup(_render_span(text, url=url))

    def render_row(self, cells: Sequence[Cell]) -> Markup:
        """Return a `tr` element. A macro is three times slower, and a report may have 100,000 cells."""
        header_cell, *data_cells = cells
        sort_attribute = "" if header_cell.value is None else f' data-value="{header_cell.value}"'
        note = f"<small>{_render_span(header_cell.note)}</small>" if header_cell.note else ""
        header = f'<th scope="row"{sort_attribute}>{self._render_runs(header_cell.text)}{note}</th>'
        return Markup(f"<tr>{header}{''.join(map(self._render_cell, data_cells))}</tr>")

    def render_figure(self, figure: FigureNode) -> Markup:
        """Return the inline SVG of `figure`, in an element that has its alternative text."""
        svg, _, _ = self.figures[figure.name].result()
        return Markup(f'<div role="img" aria-label="{escape(figure.alt)}">{svg}</div>')

    def get_figure_width(self, figure: FigureNode) -> float:
        """Return the width of `figure` in points."""
        _, width, _ = self.figures[figure.name].result()
        return width

    def _render_cell(self, cell: Cell) -> str:
        if cell.role:
            class_attribute = f' class="{cell.role}"'
        elif cell.shade:
            class_attribute = f' class="heat-{cell.shade}"'
        else:
            class_attribute = ""
        value = cell.value
        sort_attribute = "" if value is None else f' data-value="{value:.9g}"'
        padding = f'<span class="pad" style="--pad: {cell.pad}"></span>' if cell.pad else ""
        note = f"<small>{_render_span(cell.note)}</small>" if cell.note else ""
        return f"<td{class_attribute}{sort_attribute}>{self._render_runs(cell.text)}{padding}{note}</td>"

    def _render_runs(self, text: Text | str) -> str:
        return _render_span(text) if isinstance(text, str) else "".join(map(self._render_run, text))

    def _render_run(self, run: Span | str) -> str:
        if isinstance(run, str):
            return _render_span(run)
        if run.style == SpanStyle.IMAGE:
            return f'<img class="picture" src="{to_data_uri(Path(run.link))}" alt="{escape(run.text)}">'
        url = self.resolve_link(run.link) if run.link else ""
        if run.style == SpanStyle.CROSS_REFERENCE and not url:
            return ""
        return _render_span(run.text, run.style, url)


@cache_per_build
def _render_span(text: str, style: SpanStyle = SpanStyle.NONE, url: str = "") -> str:
    if style == SpanStyle.LINE_BREAK:
        return "<br>"
    html = escape(text)
    if tag := _STYLE_TAGS.get(style):
        html = f"<{tag}>{html}</{tag}>"
    elif style:
        html = f'<span class="{style}">{html}</span>'
    if not url:
        return html
    # A static host sends Markdown without a charset, and a browser would display it as Windows-1252.
    download_attribute = " download" if url.endswith(".md") and "//" not in url else ""
    return f'<a href="{escape(url)}"{download_attribute}>{html}</a>'


def flatten_blocks(blocks: Iterable[Block], level: int) -> Iterator[tuple[str, Block, int]]:
    """Yield an (event, block, heading level) triple for each block of one page, in document order.

    The event is the block's node name, `/` and that name at the end of a container, or `elsewhere` for a
    section that has a separate page. Recursive macros would copy the page once for each level of nesting.
    """
    for block in blocks:
        if isinstance(block, Section) and block.page:
            yield _SUBPAGE_EVENT, block, level
            continue
        node_name = get_node_name(block)
        yield node_name, block, level
        if isinstance(block, Section | Collapsible | BlockGroup):
            has_heading = isinstance(block, Section) and bool(block.title)
            yield from flatten_blocks(block.blocks, level + 1 if has_heading else level)
            yield f"/{node_name}", block, level


def render_steps(chain: Sequence[TypesetStep]) -> Markup:
    """Return one `math` element for each step of `chain`, so that a line can break between any two."""
    return Markup("".join(map(_render_step, chain)))


@cache_per_build
def _render_step(step: TypesetStep) -> str:
    relation, node = step
    return f"<math><mo>{relation}</mo>{render_mathml(node)}</math>"


def to_data_uri(path: Path) -> str:
    """Return the image file at `path` as a base64 data URI, without its metadata."""
    return load_image(path).to_data_uri()
