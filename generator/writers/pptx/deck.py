"""Lays out a Briefing on slides. Lengths are in points."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from ...document.briefing.nodes import Briefing, Picture, Topic
from ...document.nodes import BlockGroup, Derivation, Headline
from ...errors import InputError
from ...formula.math_nodes import format_linear
from ...i18n.prose import Block, Bullets, Paragraph, ParagraphStyle, TableNode, Text, to_plain_text
from ..node_names import get_node_name
from .package import open_presentation, save_presentation
from .shapes import Box, ShapeFactory

_MARGIN = 54
_GAP = 14
_TITLE_HEIGHT = 78
_KEY_NUMBERS_HEIGHT = 118
_BODY_FONT_SIZES = range(22, 3, -1)
_BULLET_INDENT = 20
_EAST_ASIAN_FONTS = {
    "Noto Sans JP": "Yu Gothic",
    "Noto Sans KR": "Malgun Gothic",
    "Noto Sans SC": "Microsoft YaHei",
}
_LANGUAGE_TAGS = {"en": "en-US", "id": "id-ID", "ko": "ko-KR", "ja": "ja-JP"}


class _TextItem(NamedTuple):
    """A paragraph whose font size is `scale` times that of the body."""

    text: Text | str
    scale: float = 1
    colour: str = ""
    is_bullet: bool = False


class Deck:
    """The slides of one briefing. A project's template at `template_path` lends its master and its fonts."""

    def __init__(self, briefing: Briefing, template_path: Path | None) -> None:
        self._briefing = briefing
        self._document = document = briefing.document
        self._template_path = template_path
        self._presentation = open_presentation(template_path)
        self._width: float = self._presentation.slide_width.pt
        self._height: float = self._presentation.slide_height.pt
        locale = document.translator.translate_to_string("language.locale").replace("_", "-")
        script_font = document.translator.translate_to_string("language.font")
        self._shapes = ShapeFactory(
            document.fonts,
            document.style.colours,
            _LANGUAGE_TAGS.get(locale, locale),
            "" if template_path else _EAST_ASIAN_FONTS.get(script_font, ""),
        )

    def render_file(self, logo: bytes | None) -> bytes:
        """Return the PowerPoint file."""
        self._add_title_slide(logo)
        for topic in self._briefing.topics:
            self._add_topic_slide(topic)
        properties = self._presentation.core_properties
        # The format limits a property to 255 characters.
        properties.title = self._document.title[:255]
        properties.author = "; ".join(self._document.authors)[:255]
        properties.language = self._shapes.language
        properties.last_modified_by = properties.comments = ""
        return save_presentation(self._presentation)

    def _add_slide(
        self, title: Text | str, box: Box, max_size: int, anchor: MSO_ANCHOR = MSO_ANCHOR.TOP
    ) -> tuple[Any, float]:
        """Return a new slide with `title`, and the title's bottom. A template's position replaces `box`."""
        layouts = [
            layout
            for layout in self._presentation.slide_layouts
            if layout._element.xpath(".//p:ph[@type='title']")
        ]
        if not layouts:
            raise InputError(
                str(self._template_path), "no slide layout has a title.", "Add a Title Only layout."
            )
        slide = self._presentation.slides.add_slide(min(layouts, key=lambda layout: len(layout.placeholders)))
        shape = slide.shapes.title
        for placeholder in list(slide.placeholders):
            if placeholder != shape:
                placeholder._element.getparent().remove(placeholder._element)
        frame = shape.text_frame
        is_plain = self._template_path is None
        if is_plain:
            shape.left, shape.top, shape.width, shape.height = box.to_lengths()
            frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
            frame.vertical_anchor = anchor
            frame.auto_size = MSO_AUTO_SIZE.NONE
            frame.paragraphs[0].alignment = PP_ALIGN.LEFT
            self._add_band(slide)
        else:
            box = Box(shape.left.pt, shape.top.pt, shape.width.pt, shape.height.pt)
        size = self._shapes.fit_font_size(title, max_size, box)
        self._shapes.write_runs(frame.paragraphs[0], title, size, "ink" if is_plain else "", is_bold=is_plain)
        return slide, box.top + box.height

    def _add_band(self, slide: Any) -> None:
        band = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *Box(0, 0, self._width, 12).to_lengths())
        band.fill.solid()
        band.fill.fore_color.rgb = self._shapes.get_colour("accent")
        band.line.fill.background()
        band._element.remove(band._element.find(qn("p:style")))

    def _add_title_slide(self, logo: bytes | None) -> None:
        document, width = self._document, self._width - 2 * _MARGIN
        slide, top = self._add_slide(document.title, Box(_MARGIN, 130, width, 120), 44, MSO_ANCHOR.BOTTOM)
        if logo:
            self._shapes.add_picture(
                slide, Box(self._width - _MARGIN - 140, 44, 140, 48), logo, document.title
            )
        subtitle = " · ".join(filter(None, [*(fact.value for fact in document.facts), document.byline]))
        blocks = [Paragraph([subtitle]), Paragraph(self._briefing.basis, ParagraphStyle.ASIDE)]
        self._add_blocks(slide, Box(_MARGIN, top + _GAP, width, self._height - top - _MARGIN), blocks)

    def _add_topic_slide(self, topic: Topic) -> None:
        width = self._width - 2 * _MARGIN
        slide, top = self._add_slide(topic.finding, Box(_MARGIN, 62, width, _TITLE_HEIGHT), 28)
        if self._template_path is None:
            label = self._document.translator.translate(f"handout.topic_{topic.kind}")
            self._shapes.add_text(slide, Box(_MARGIN, 36, width, 20), label, 14, "accent", is_bold=True)
        top += _GAP
        if topic.key_numbers:
            self._add_key_numbers(slide, Box(_MARGIN, top, width, _KEY_NUMBERS_HEIGHT), topic.key_numbers)
            top += _KEY_NUMBERS_HEIGHT + _GAP
        area = Box(_MARGIN, top, width, self._height - top - _MARGIN / 2)
        if topic.pictures:
            self._add_pictures(slide, area._replace(height=area.height / 2), topic.pictures)
            area = area._replace(top=area.top + area.height / 2 + _GAP, height=area.height / 2 - _GAP)
        if topic.chart:
            has_table = any(isinstance(block, TableNode) for block in topic.blocks)
            chart_width = width * (0.46 if has_table else 0.66) if topic.blocks else width
            self._shapes.add_chart(slide, area._replace(width=chart_width), topic.chart, topic.chart_alt)
            offset = chart_width + 2 * _GAP
            area = area._replace(left=_MARGIN + offset, width=width - offset)
        self._add_blocks(slide, area, topic.blocks)
        notes = [*map(_format_calculation, topic.calculations), topic.chart_alt]
        frame = slide.notes_slide.notes_text_frame
        for index, note in enumerate(filter(None, notes)):
            self._shapes.write_runs(frame.add_paragraph() if index else frame.paragraphs[0], note, 12)

    def _add_key_numbers(self, slide: Any, area: Box, key_numbers: Sequence[Headline]) -> None:
        column_width = area.width / max(len(key_numbers), 2)
        value_box = Box(0, 0, column_width - _GAP, 58)
        value_size = min(
            self._shapes.fit_line_size(number.value, 42, value_box.width) for number in key_numbers
        )
        for index, number in enumerate(key_numbers):
            top = area.top
            for text, height, max_size, colour in (
                (
                    number.value,
                    value_box.height,
                    value_size,
                    "" if index or number.value.startswith("−") else "tp",
                ),
                (number.name, 26 if number.explanation else 62, 17, ""),
                (number.explanation, 36, 13, "muted"),
            ):
                box = Box(area.left + index * column_width, top, column_width - _GAP, height)
                if text:
                    size = self._shapes.fit_font_size(text, max_size, box)
                    self._shapes.add_text(slide, box, text, size, colour, is_bold=text is number.value)
                top += height

    def _add_pictures(self, slide: Any, area: Box, pictures: Sequence[Picture]) -> None:
        column_width = area.width / len(pictures)
        for index, picture in enumerate(pictures):
            box = Box(area.left + index * column_width, area.top, column_width - _GAP, area.height - 32)
            self._shapes.add_picture(slide, box, picture.image.data, picture.caption)
            box = box._replace(top=box.top + box.height + 2, height=30)
            self._shapes.add_text(
                slide, box, picture.caption, self._shapes.fit_font_size(picture.caption, 12, box)
            )

    def _add_blocks(self, slide: Any, area: Box, blocks: Sequence[Block]) -> None:
        """Stack `blocks` in `area`, at the largest font size at which they fit."""
        items = list(_flatten_blocks(blocks))
        for size in _BODY_FONT_SIZES:
            heights = [self._measure_item(item, size, area.width) for item in items]
            if sum(heights) + size * 0.6 * len(items) <= area.height:
                break
        top = area.top
        for item, height in zip(items, heights, strict=True):
            box = area._replace(top=top, height=height)
            if isinstance(item, TableNode):
                self._shapes.add_table(slide, box, item, size * 0.85)
            else:
                paragraph = self._shapes.add_text(slide, box, item.text, size * item.scale, item.colour)
                if item.is_bullet:
                    _add_bullet(paragraph)
            top += height + size * 0.6

    def _measure_item(self, item: _TextItem | TableNode, size: float, width: float) -> float:
        if isinstance(item, TableNode):
            return sum(self._shapes.measure_rows(item, size * 0.85, width))
        return self._shapes.measure_height(
            item.text, size * item.scale, width - _BULLET_INDENT * item.is_bullet
        )


def _flatten_blocks(blocks: Sequence[Block], is_bullet: bool = False) -> Iterator[_TextItem | TableNode]:
    for block in blocks:
        match block:
            case Paragraph(style=ParagraphStyle.ASIDE):
                yield _TextItem(block.text, 0.75, "muted")
            case Paragraph():
                yield _TextItem(block.text, is_bullet=is_bullet)
            case Bullets():
                for item in block.items:
                    yield from _flatten_blocks(item, is_bullet=True)
            case BlockGroup():
                yield from _flatten_blocks(block.blocks)
            case Derivation():
                yield _TextItem(_format_steps(block).removeprefix("= "), 1.8, "tp")
            case TableNode():
                yield block
            case _:
                raise TypeError(f"A slide has no layout for the node {get_node_name(block)!r}.")


def _add_bullet(paragraph: Any) -> None:
    properties = paragraph._p.get_or_add_pPr()
    properties.set("marL", str(Pt(_BULLET_INDENT)))
    properties.set("indent", str(-Pt(_BULLET_INDENT)))
    properties.append(properties.makeelement(qn("a:buChar"), {"char": "•"}))


def _format_steps(derivation: Derivation) -> str:
    return " ".join(f"{relation} {format_linear(node)}" for relation, node in derivation.chains[0])


def _format_calculation(derivation: Derivation) -> str:
    subject = derivation.subject
    name = to_plain_text(subject) if isinstance(subject, list) else format_linear(subject)
    parts = [
        name,
        _format_steps(derivation),
        *map(to_plain_text, (derivation.outcome, derivation.interpretation)),
    ]
    return " ".join(filter(None, parts))
