"""Reads where `{{ report }}` stands in a base document: under which heading, and after which captions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from docx.oxml.ns import qn

# python-docx generates the methods of its XML elements at run time, so they can't be type-checked.
type _Element = Any

# Outline levels 0 to 8 are those of headings.
_BODY_OUTLINE_LEVEL = 9
_TYPED_HEADING_NUMBER = re.compile(r"\s*(\d+(?:\.\d+)*)(\.?)\s")
_NUMBER_PATTERN = r"(?:(?P<chapter>\d+|[IVX]+)(?P<separator>[.\-–]\s?))?(?P<number>\d+)"
_SEQUENCE_FIELD = re.compile(r"SEQ\s+(\S+)(.*)", re.DOTALL)
_RESTART_SWITCH = re.compile(r"\\s\s*(\d)")
_TEXT_BY_TAG = {qn("w:noBreakHyphen"): "-", qn("w:tab"): "\t"}


@dataclass(frozen=True)
class LabelFormat:
    """How the labels of tables, figures or equations are written and counted.

    A label is `prefix`, then `chapter` and `separator` if there is a chapter, the number, and `suffix`.

    Attributes:
        sequence_name: The identifier of the SEQ field that holds the number.
        last_number: The number of the label that precedes the report, or 0.
        gap: The text between a label and its caption.
        chapter_field: The instruction of the field that holds `chapter`, if one does.
        restart_level: The heading level at which the count restarts, or 0.
        needs_reset: Whether Word's own count does not continue from `last_number`.
    """

    prefix: str
    suffix: str
    sequence_name: str
    chapter: str = ""
    separator: str = "."
    gap: str = "\u2002"
    last_number: int = 0
    chapter_field: str = ""
    restart_level: int = 0
    needs_reset: bool = False


class InsertionPoint:
    """The position of the paragraph `placeholder` in a base document, which may have none.

    Attributes:
        heading_level: The level of the nearest heading above it, or 0.
        heading_style_id: The style of that heading.
        heading_number: The number that is typed at the start of that heading, such as "4.2".
        number_suffix: The full stop that follows that number, if one does.
    """

    def __init__(self, placeholder: _Element | None, styles: _Element) -> None:
        self._styles = styles
        self.heading_level = 0
        self.heading_style_id = self.heading_number = self.number_suffix = ""
        # Nearest first.
        self._chapter_paragraphs: list[_Element] = []
        self._other_paragraphs: list[_Element] = []
        self._has_chapter_heading = False
        self._preceding_paragraphs: list[_Element] = []
        if placeholder is None:
            return
        self._preceding_paragraphs = placeholder.xpath("preceding::w:p")[::-1]
        for paragraph in self._preceding_paragraphs:
            if self._has_chapter_heading:
                self._other_paragraphs.append(paragraph)
                continue
            self._chapter_paragraphs.append(paragraph)
            level = self._read_heading_level(paragraph)
            if level and not self.heading_level:
                self._set_heading(paragraph, level)
            self._has_chapter_heading = level == 1
        self._other_paragraphs += placeholder.xpath("following::w:p")

    def is_style_numbered(self, style_id: str) -> bool:
        """Return whether Word numbers the paragraphs of the style `style_id` itself."""
        return self._find_style_value(style_id, "w:pPr/w:numPr/w:numId/@w:val") not in (None, "0")

    def continue_labels(self, default: LabelFormat, words: Sequence[str]) -> LabelFormat:
        """Return the format that continues the document's own labels, or `default` if it has none.

        `words` are those that such a label can start with, such as "Tabel" and "Table". A chapter in
        `default` takes precedence over the document's.
        """
        if own_format := self._find_label(self._chapter_paragraphs, default, words):
            if not default.chapter or default.chapter == own_format.chapter:
                return own_format
            if not own_format.chapter:
                return replace(own_format, chapter=default.chapter)
        elif not (own_format := self._find_label(self._other_paragraphs, default, words)):
            return replace(default, restart_level=int(bool(default.chapter) and self._has_chapter_heading))
        return self._adapt_to_chapter(own_format, default, words)

    def _adapt_to_chapter(
        self, other_format: LabelFormat, default: LabelFormat, words: Sequence[str]
    ) -> LabelFormat:
        """Return the format for this chapter's first label, given that of a label in another chapter."""
        chapter = default.chapter
        if not chapter and other_format.chapter:
            chapter = self.heading_number.partition(".")[0]
        if not chapter and not other_format.chapter:
            # One count runs through all chapters.
            preceding_format = self._find_label(self._preceding_paragraphs, default, words)
            return preceding_format or replace(other_format, last_number=0, needs_reset=False)
        # A sequence such as "Tabel_3." belongs to one chapter.
        sequence_name = re.sub(r"\d+", chapter, other_format.sequence_name)
        return replace(
            other_format,
            sequence_name=sequence_name,
            chapter=chapter,
            chapter_field="",
            last_number=0,
            needs_reset=sequence_name == other_format.sequence_name and not other_format.restart_level,
        )

    def _set_heading(self, paragraph: _Element, level: int) -> None:
        self.heading_level = level
        self.heading_style_id = paragraph.style or ""
        if match := _TYPED_HEADING_NUMBER.match(_read_text(paragraph)):
            self.heading_number, self.number_suffix = match.groups()

    def _read_heading_level(self, paragraph: _Element) -> int:
        """Return the level of a heading, from 1, or 0 if `paragraph` is none or is empty."""
        path = "w:pPr/w:outlineLvl/@w:val"
        outline_level = next(iter(paragraph.xpath(path)), None) or self._find_style_value(
            paragraph.style, path
        )
        if outline_level is None or int(outline_level) >= _BODY_OUTLINE_LEVEL:
            return 0
        return int(outline_level) + 1 if _read_text(paragraph).strip() else 0

    def _find_style_value(self, style_id: str | None, path: str) -> str | None:
        """Return the value at the XPath `path` in a style, or in the nearest style that it is based on."""
        visited_ids = set()
        while style_id and style_id not in visited_ids:
            visited_ids.add(style_id)
            style = self._styles.get_by_id(style_id)
            if style is None:
                break
            if values := style.xpath(path):
                return str(values[0])
            style_id = style.basedOn_val
        return None

    def _find_label(
        self, paragraphs: Sequence[_Element], default: LabelFormat, words: Sequence[str]
    ) -> LabelFormat | None:
        """Return the format of the first label among `paragraphs`. Without `words`, that of an equation."""
        if words:
            word_pattern = "|".join(map(re.escape, words))
            pattern = (
                rf"^\s*(?P<prefix>[<\[〈]?(?:{word_pattern})\s*){_NUMBER_PATTERN}"
                r"(?P<suffix>[>\]〉]?)(?P<gap>[.:]?\s*)"
            )
        else:
            pattern = rf"(?P<prefix>\(){_NUMBER_PATTERN}(?P<suffix>\))(?P<gap>)\s*$"
        for paragraph in paragraphs:
            match = re.search(pattern, _read_text(paragraph), re.IGNORECASE)
            if match and self._is_label(paragraph, is_equation=not words):
                return _parse_label(match.groupdict(""), list(_iter_field_instructions(paragraph)), default)
        return None

    def _is_label(self, paragraph: _Element, is_equation: bool) -> bool:
        """Return False for a sentence that only cites a label, and for an entry in a list of tables."""
        instructions = list(_iter_field_instructions(paragraph))
        if any(map(_SEQUENCE_FIELD.match, instructions)):
            return True
        if instructions:
            return False
        if is_equation:
            return bool(paragraph.xpath("(. | parent::w:tc/parent::w:tr)//m:oMath"))
        style_name = self._find_style_value(paragraph.style, "w:name/@w:val") or ""
        is_sentence = _read_text(paragraph).rstrip().endswith((".", "。", ":"))
        is_centred = bool(paragraph.xpath('w:pPr/w:jc[@w:val="center"]'))
        is_above_table = bool(paragraph.xpath("following-sibling::*[1][self::w:tbl]"))
        return style_name.casefold() == "caption" or is_centred or (is_above_table and not is_sentence)


def _parse_label(parts: Mapping[str, str], instructions: Sequence[str], default: LabelFormat) -> LabelFormat:
    """Return the format of a label from the `parts` of its text, and the `instructions` of its fields."""
    sequence_field = next(filter(None, map(_SEQUENCE_FIELD.match, instructions)), None)
    restart_switch = _RESTART_SWITCH.search(sequence_field[2]) if sequence_field else None
    return LabelFormat(
        prefix=parts["prefix"],
        suffix=parts["suffix"],
        sequence_name=sequence_field[1] if sequence_field else default.sequence_name,
        chapter=parts["chapter"],
        separator=parts["separator"] or default.separator,
        gap=parts["gap"].replace("\t", " ") or default.gap,
        last_number=int(parts["number"]),
        chapter_field=next((text for text in instructions if text.startswith("STYLEREF")), ""),
        restart_level=int(restart_switch[1]) if restart_switch else 0,
        needs_reset=sequence_field is None,
    )


def _read_text(paragraph: _Element) -> str:
    """Return the text of `paragraph`, including the results of its fields."""
    nodes = paragraph.xpath(".//w:t | .//w:r/w:noBreakHyphen | .//w:r/w:tab")
    return "".join(_TEXT_BY_TAG.get(node.tag, node.text or "") for node in nodes)


def _iter_field_instructions(paragraph: _Element) -> Iterator[str]:
    """Yield the instruction of each field in `paragraph`. Word may split one over several runs."""
    yield from (text.strip() for text in paragraph.xpath(".//w:fldSimple/@w:instr"))
    instruction = ""
    for node in paragraph.xpath(".//w:instrText | .//w:fldChar"):
        if node.tag == qn("w:instrText"):
            instruction += node.text or ""
        elif instruction:
            yield instruction.strip()
            instruction = ""
