"""Figures and SVG files converted by Typst, for the formats that can't embed an SVG."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path

from ...document.nodes import Document, FigureNode
from ...figures.charts import collect_chart_text
from ...figures.images import SVG_MEDIA_TYPE, load_image
from ...figures.labels import is_combining_mark
from ...figures.style import find_min_font_size
from ..writer import OutputFile, SvgFigure, WriterContext
from .compiler import TypstFormat, submit_compilation

_FIGURE_FORMATS: tuple[TypstFormat, ...] = ("pdf", "svg", "png")
_POINTS_PER_MM = 72 / 25.4
# The page widths of a figure for one column and for two, including a margin on each side.
_COLUMN_WIDTH_MM = 88
_TEXT_WIDTH_MM = 180
_MARGIN_MM = 1
# Text of this size in an 88 mm column is still 8 pt in ACL's column of 77 mm.
_MIN_COLUMN_FONT_SIZE = 9.2
# The size of the smallest text is limited, so that a small figure's text isn't larger than the paper's.
_MAX_SMALLEST_FONT_SIZE = 10


def submit_print_figures(
    context: WriterContext, document: Document, figures: Sequence[FigureNode]
) -> dict[str, Future[SvgFigure]]:
    """Start rendering `figures` as SVGs for Typst, and return the futures by figure name.

    In SVG text, Typst overlaps a letter and its combining marks, which PDF/UA rejects. Such text is outlined.
    """
    futures = {}
    for figure in figures:
        has_combining_marks = any(map(is_combining_mark, set(collect_chart_text(figure.chart))))
        futures[figure.name] = context.submit_figure(figure, document, outline_text=has_combining_marks)
    return futures


def needs_two_columns(figure: FigureNode, svg_figure: SvgFigure) -> bool:
    """Return whether the text of `figure` would be smaller than 8 pt in one column of a paper."""
    _, width, _ = svg_figure
    scale = (_COLUMN_WIDTH_MM - 2 * _MARGIN_MM) * _POINTS_PER_MM / width
    return scale * find_min_font_size(figure.chart) < _MIN_COLUMN_FONT_SIZE


def render_figure_files(
    context: WriterContext,
    document: Document,
    figures: Sequence[FigureNode],
    svg_futures: Mapping[str, Future[SvgFigure]],
) -> Iterator[OutputFile]:
    """Yield each figure as PDF, SVG and PNG, on a page as wide as one or two columns of a journal."""
    for figure in figures:
        svg_figure = svg_futures[figure.name].result()
        data = _serialise_figure(figure, svg_figure) | {
            "page_width": _TEXT_WIDTH_MM if needs_two_columns(figure, svg_figure) else _COLUMN_WIDTH_MM,
            "margin": _MARGIN_MM,
            "max_scale": _MAX_SMALLEST_FONT_SIZE / find_min_font_size(figure.chart),
        }
        for output_format in _FIGURE_FORMATS:
            future = submit_compilation(
                context, "figure.typ", data, document.fonts, output_format=output_format
            )
            yield OutputFile(f"{figure.name}.{output_format}", future.result)


def submit_figure_pngs(
    context: WriterContext, document: Document, figures: Sequence[FigureNode]
) -> dict[str, Future[bytes]]:
    """Start converting each figure to a PNG of its natural size, and return the futures by figure name."""
    svg_futures = submit_print_figures(context, document, figures)
    png_futures = {}
    for figure in figures:
        data = _serialise_figure(figure, svg_futures[figure.name].result())
        png_futures[figure.name] = submit_compilation(
            context, "picture.typ", data, document.fonts, output_format="png"
        )
    return png_futures


def load_raster_image(context: WriterContext, document: Document, path: Path) -> bytes:
    """Return the content of an author's image file, converted to PNG if it is an SVG."""
    image = load_image(path)
    if image.media_type != SVG_MEDIA_TYPE:
        return image.data
    data = {"svg": image.data.decode()}
    return submit_compilation(context, "picture.typ", data, document.fonts, output_format="png").result()


def _serialise_figure(figure: FigureNode, svg_figure: SvgFigure) -> dict[str, object]:
    """Return a figure's JSON. It includes the text, so that glyph coverage is checked even for outlines."""
    svg, width, height = svg_figure
    return {"svg": svg, "width": width, "height": height, "text": collect_chart_text(figure.chart)}
