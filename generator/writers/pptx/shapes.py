"""Native text boxes, tables and charts on a slide. Lengths are in points."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from ...figures.charts import Trend, Waffles
from ...i18n.fonts import Fonts
from ...i18n.prose import SpanStyle, TableKind, TableNode, Text, merge_spans, to_plain_text

_LINE_HEIGHT = 1.38
# The viewer's fonts are wider than the one that is measured.
_WIDTH_MARGIN = 1.22
_BOLD_WIDTH_MARGIN = 1.45
_CELL_PADDING = 4
_FORM_ROW_HEIGHT = 64
_CHART_FONT_SIZE = 14
_MAX_PERIODS_WITH_MARKERS = 24
# "No Style, No Grid", after which the cells' own fills are the only ones.
_PLAIN_TABLE_STYLE_ID = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_STATUS_COLOURS = {"met": "tp", "unsure": "fp", "failed": "fn"}
_SERIES_STYLES = (
    ("tp", XL_MARKER_STYLE.CIRCLE),
    ("warm", XL_MARKER_STYLE.SQUARE),
    ("muted", XL_MARKER_STYLE.DIAMOND),
)


class Box(NamedTuple):
    """A rectangle on a slide."""

    left: float
    top: float
    width: float
    height: float

    def to_lengths(self) -> list[Any]:
        """Return the four values as python-pptx's lengths."""
        return [Pt(value) for value in self]


@dataclass(frozen=True)
class ShapeFactory:
    """Adds shapes to slides. An empty `east_asian_font` leaves that font to the master."""

    fonts: Fonts
    colours: Mapping[str, str]
    language: str
    east_asian_font: str

    def get_colour(self, name: str) -> Any:
        """Return the palette's colour `name`."""
        return RGBColor.from_string(self.colours[name][1:].upper())  # type: ignore[no-untyped-call]

    def measure_height(self, text: Text | str, size: float, width: float) -> float:
        """Return an upper estimate of the height of `text` when it is wrapped to `width`."""
        line_count, line_width = 1, 0.0
        width_margin = _estimate_width_margin(text)
        for word in to_plain_text(text).split(" "):
            word_width = self.fonts.measure_width(f"{word} ", size) * width_margin
            if line_width and line_width + word_width > width:
                line_count, line_width = line_count + 1, 0.0
            # A word that is wider than a line is broken.
            extra_line_count, line_width = divmod(line_width + word_width, width)
            line_count += int(extra_line_count)
        return line_count * size * _LINE_HEIGHT

    def fit_font_size(self, text: Text | str, max_size: int, box: Box) -> int:
        """Return the largest font size, up to `max_size`, at which `text` fits `box`."""
        sizes = range(max_size, 1, -1)
        return next((size for size in sizes if self.measure_height(text, size, box.width) <= box.height), 2)

    def fit_line_size(self, text: str, max_size: int, width: float) -> int:
        """Return the largest font size, up to `max_size`, at which bold `text` fits `width` on one line."""
        unit_width = self.fonts.measure_width(f"{text}  ", 1) * _BOLD_WIDTH_MARGIN
        return min(max_size, math.floor(width / unit_width))

    def write_runs(
        self, paragraph: Any, text: Text | str, size: float, colour: str = "", is_bold: bool = False
    ) -> None:
        """Append `text` to `paragraph`. Without `colour`, it has the master's."""
        for span in merge_spans(text):
            run = paragraph.add_run()
            run.text = span.text
            run.font.bold = is_bold or span.style == SpanStyle.STRONG or None
            run.font.italic = span.style == SpanStyle.EMPHASIS or None
            self._format_font(run.font, size, colour)

    def _format_font(self, font: Any, size: float, colour: str) -> None:
        font.size = Pt(round(size))
        if colour:
            font.color.rgb = self.get_colour(colour)
        properties = font._element
        properties.set("lang", self.language)
        if self.east_asian_font:
            properties.append(properties.makeelement(qn("a:ea"), {"typeface": self.east_asian_font}))

    def add_text(
        self, slide: Any, box: Box, text: Text | str, size: float, colour: str = "", is_bold: bool = False
    ) -> Any:
        """Add a text box without margins, and return its paragraph."""
        frame = slide.shapes.add_textbox(*box.to_lengths()).text_frame
        frame.word_wrap = True
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        self.write_runs(frame.paragraphs[0], text, size, colour, is_bold)
        return frame.paragraphs[0]

    def measure_rows(self, table: TableNode, size: float, width: float) -> list[float]:
        """Return the height of each row of `table`."""
        widths = _compute_column_widths(table, width)
        heights = [
            max(
                self.measure_height(cell.text, size, column_width - 2 * _CELL_PADDING)
                for cell, column_width in zip(row, widths, strict=False)
            )
            + 2 * _CELL_PADDING
            for row in (*table.head, *table.rows)
        ]
        return [heights[0], _FORM_ROW_HEIGHT] if table.kind is TableKind.FORM else heights

    def add_table(self, slide: Any, box: Box, node: TableNode, size: float) -> None:
        """Add `node` as a table with a shaded header and a rule under each row."""
        rows = [*node.head, *node.rows]
        is_form = node.kind is TableKind.FORM
        table = slide.shapes.add_table(len(rows), len(rows[0]), *box.to_lengths()).table
        table.horz_banding = False
        table._tbl.tblPr.find(qn("a:tableStyleId")).text = _PLAIN_TABLE_STYLE_ID
        for column, width in zip(table.columns, _compute_column_widths(node, box.width), strict=True):
            column.width = Pt(width)
        for row_index, height in enumerate(self.measure_rows(node, size, box.width)):
            table.rows[row_index].height = Pt(height)
            for column_index, content in enumerate(rows[row_index]):
                cell = table.cell(row_index, column_index)
                cell.margin_left = cell.margin_right = cell.margin_top = cell.margin_bottom = Pt(
                    _CELL_PADDING
                )
                cell.vertical_anchor = MSO_ANCHOR.BOTTOM if is_form else MSO_ANCHOR.MIDDLE
                paragraph = cell.text_frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if column_index and not is_form else PP_ALIGN.LEFT
                colour = _STATUS_COLOURS.get(content.role, "muted" if bool(row_index) == is_form else "ink")
                self.write_runs(paragraph, content.text, size * (0.7 if is_form and row_index else 1), colour)
                self._add_borders(cell, "LRTB" if is_form else "B")
                cell.fill.solid()
                cell.fill.fore_color.rgb = self.get_colour("paper" if row_index else "wash")

    def _add_borders(self, cell: Any, sides: str) -> None:
        for side in sides:
            parent = cell._tc.get_or_add_tcPr()
            line_attributes = {"w": str(Pt(0.75))}
            colour_attributes = {"val": str(self.get_colour("rule"))}
            for tag, attributes in (
                (f"a:ln{side}", line_attributes),
                ("a:solidFill", {}),
                ("a:srgbClr", colour_attributes),
            ):
                parent.append(child := parent.makeelement(qn(tag), attributes))
                parent = child

    def add_picture(self, slide: Any, box: Box, data: bytes, alt: str) -> None:
        """Add an image at the largest size that fits `box`."""
        picture = slide.shapes.add_picture(io.BytesIO(data), Pt(box.left), Pt(box.top))
        scale = min(Pt(box.width) / picture.width, Pt(box.height) / picture.height)
        picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
        _set_alt_text(picture, alt)

    def add_chart(self, slide: Any, box: Box, content: Waffles | Trend, alt: str) -> None:
        """Add lines for a trend, or a bar of correct and wrong predictions for each waffle."""
        is_trend = isinstance(content, Trend)
        chart_type = XL_CHART_TYPE.LINE_MARKERS if is_trend else XL_CHART_TYPE.BAR_STACKED_100
        frame = slide.shapes.add_chart(chart_type, *box.to_lengths(), _build_chart_data(content))
        _set_alt_text(frame, alt)
        chart = frame.chart
        self._format_font(chart.font, _CHART_FONT_SIZE, "muted")
        chart.has_title = is_trend
        chart.has_legend = len(chart.series) > 1
        if chart.has_legend:
            chart.legend.position = XL_LEGEND_POSITION.BOTTOM
            chart.legend.include_in_layout = False
        chart.category_axis.major_tick_mark = chart.value_axis.major_tick_mark = XL_TICK_MARK.NONE
        chart.category_axis.format.line.color.rgb = self.get_colour("rule")
        if isinstance(content, Trend):
            self._format_trend(chart, content)
            return
        chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
        chart.category_axis.reverse_order = True
        chart.plots[0].gap_width = 60
        for series, colour in zip(chart.series, ("tp", "warm"), strict=True):
            series.format.fill.solid()
            series.format.fill.fore_color.rgb = self.get_colour(colour)

    def _format_trend(self, chart: Any, trend: Trend) -> None:
        panel = trend.panels[0]
        self.write_runs(
            chart.chart_title.text_frame.paragraphs[0], panel.title, _CHART_FONT_SIZE, "ink", True
        )
        chart.value_axis.format.line.fill.background()
        chart.value_axis.tick_labels.number_format = "0%" if panel.is_percent else "General"
        chart.value_axis.major_gridlines.format.line.color.rgb = self.get_colour("rule")
        for series, (colour, marker) in zip(chart.series, _SERIES_STYLES, strict=False):
            series.smooth = False
            series.marker.style = (
                marker if len(trend.period_names) <= _MAX_PERIODS_WITH_MARKERS else XL_MARKER_STYLE.NONE
            )
            series.marker.size = 8
            series.marker.format.fill.solid()
            series.marker.format.fill.fore_color.rgb = self.get_colour(colour)
            series.marker.format.line.color.rgb = series.format.line.color.rgb = self.get_colour(colour)
            series.format.line.width = Pt(2.25)


def _estimate_width_margin(text: Text | str) -> float:
    """Return the mean of the regular and bold width margins, weighted by the character counts of `text`."""
    bold_count = sum(len(span.text) for span in merge_spans(text) if span.style == SpanStyle.STRONG)
    bold_fraction = bold_count / max(len(to_plain_text(text)), 1)
    return _WIDTH_MARGIN + (_BOLD_WIDTH_MARGIN - _WIDTH_MARGIN) * bold_fraction


def _compute_column_widths(table: TableNode, width: float) -> Sequence[float]:
    """Return equal widths, except that a first column of names is wider."""
    weights = [1 if table.kind is TableKind.FORM else 1.7, *[1] * (len(table.head[0]) - 1)]
    return [width * weight / sum(weights) for weight in weights]


def _set_alt_text(shape: Any, alt: str) -> None:
    shape._element.xpath(".//p:cNvPr")[0].set("descr", alt)


def _build_chart_data(content: Waffles | Trend) -> Any:
    """Return the categories and series of `content`, with the workbook that makes them editable."""
    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    if isinstance(content, Waffles):
        data.categories = [_escape_formula(title) for title, _ in content.panels]
        data.add_series(content.legend_labels[0], [count for _, count in content.panels])
        data.add_series(content.legend_labels[1], [100 - count for _, count in content.panels])
        return data
    panel = content.panels[0]
    data.categories = [_escape_formula(name) for name in content.period_names]
    for name, estimates in zip(content.series_names or [panel.title], panel.series, strict=True):
        values = [estimate and estimate.number for estimate in estimates]
        data.add_series(_escape_formula(name), values, "0%" if panel.is_percent else "General")
    return data


def _escape_formula(text: str) -> str:
    """Return `text` after a zero-width space if the chart's workbook would make it a formula or a link."""
    return f"\u200b{text}" if text.startswith(("=", "{=")) or ":" in text.partition(" ")[0] else text
