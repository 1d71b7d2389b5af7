"""The Word package that a report is inserted into: a blank one, or a project's report.docx."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import docx
from babel import Locale
from babel.core import get_global
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import CONTENT_TYPES_URI, PACKAGE_URI, PackURI
from docx.opc.pkgwriter import _ContentTypesItem
from docx.opc.rel import Relationships
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.parts.document import DocumentPart
from docx.parts.numbering import NumberingPart
from docx.shared import Mm
from markupsafe import Markup

from ...config.metadata import IMAGE_MEDIA_TYPES
from ...document.nodes import Document
from ...errors import InputError
from ...figures.images import EncodedImage, strip_image_metadata
from ..archive import build_zip_archive
from .chapter import InsertionPoint
from .ids import NumberingIds, StyleIds

NAMESPACE_DECLARATIONS = Markup(nsdecls("w", "m", "r", "wp", "a", "pic"))
_REPORT_PLACEHOLDER = re.compile(r"\s*\{\{\s*report\s*\}\}\s*")
_PAPER_SIZES_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}
_MARGIN_MM = 22
_EMU_PER_TWIP = 635
_DEFAULT_FONT_SIZE = 10.5
_MAX_PROPERTY_LENGTH = 255
# For each bundled East Asian font, the equivalent that is installed with Word, and its language tag.
_EAST_ASIAN_FONTS = {
    "Noto Sans JP": ("Yu Gothic", "ja-JP"),
    "Noto Sans KR": ("Malgun Gothic", "ko-KR"),
    "Noto Sans SC": ("Microsoft YaHei", "zh-CN"),
}
# ECMA-376 requires this order, in which definitions precede their uses.
_NUMBERING_TAG_ORDER = [qn(f"w:{tag}") for tag in ("numPicBullet", "abstractNum", "num", "numIdMacAtCleanup")]
_SETTINGS_AFTER_UPDATE_FIELDS = (
    *("w:hdrShapeDefaults", "w:footnotePr", "w:endnotePr", "w:compat", "w:docVars", "w:rsids", "m:mathPr"),
    *("w:attachedSchema", "w:themeFontLang", "w:clrSchemeMapping", "w:shapeDefaults", "w:decimalSymbol"),
)
_STALE_FIELDS_XPATH = (
    '(following::w:instrText | following::w:fldSimple/@w:instr)[contains(., "SEQ ")]'
    ' | //w:instrText[contains(., "TOC ")]'
)

# python-docx generates the methods of its XML elements at run time, so they can't be type-checked.
type _WordDocument = Any
type _Element = Any


class WordPackage:
    """The base document at `base_path`, or a blank one if that is None.

    Attributes:
        part: The main part, which owns the relationships to images and links.
        is_built_in: Whether the base document is the blank one.
        has_placeholder: Whether the base document has a `{{ report }}` paragraph. The report then has no
            table of contents.
        insertion_point: What surrounds that paragraph.
        is_monochrome: Whether the base document's body text and headings have no colour.
        text_width: The width between the margins, in twips (twentieths of a point).
        font_size: The size of body text, in points.
    """

    def __init__(self, base_path: Path | None, document: Document) -> None:
        self._document = document
        self._word = _open_document(base_path) if base_path else _create_blank_document(document.paper_size)
        self._placeholder = _find_placeholder(self._word)
        self._numbering = _ensure_numbering(self._word.part)
        self.part: DocumentPart = self._word.part
        self.is_built_in = base_path is None
        self.has_placeholder = self._placeholder is not None
        self.insertion_point = InsertionPoint(self._placeholder, self._word.styles.element)
        self.style_ids = StyleIds(self._word.styles.element.style_lst)
        self.numbering_ids = NumberingIds(self._numbering)
        heading_style_id = self.insertion_point.heading_style_id or self.style_ids.get_id("heading 1")
        self.is_monochrome = not self.is_built_in and not any(
            _has_colour(self._word, style_id)
            for style_id in (self.style_ids.get_id("Normal"), heading_style_id)
        )
        self.text_width = _measure_text_width(self._word, self._placeholder)
        self.font_size = _read_font_size(self._word)

    def build_file(self, render_part: Callable[[str], str]) -> bytes:
        """Return the .docx file. `render_part` returns the XML of a template, given the template's name."""
        # The body is rendered first, since it allocates the lists that numbering.xml defines.
        body_xml = render_part("body.xml")
        self._request_field_update()
        self._insert_body(parse_xml(body_xml))
        self._word.styles.element.extend(parse_xml(render_part("styles.xml")))
        self._numbering.extend(parse_xml(render_part("numbering.xml")))
        self._numbering[:] = sorted(self._numbering, key=lambda child: _NUMBERING_TAG_ORDER.index(child.tag))
        if self.is_built_in:
            self._word.settings.element[:] = parse_xml(render_part("settings.xml"))
            self._word.sections[0].footer._element[:] = [parse_xml(render_part("footer.xml"))]
        self._set_languages(body_xml)
        self._replace_metadata()
        return build_zip_archive(_iter_archive_entries(self._word.part.package))

    def _request_field_update(self) -> None:
        """Make Word offer to update the base document's contents and later captions, which are now stale."""
        if self._placeholder is None:
            return
        settings = self._word.settings.element
        if self._placeholder.xpath(_STALE_FIELDS_XPATH) and not settings.xpath("w:updateFields"):
            update_fields = settings.makeelement(qn("w:updateFields"), {qn("w:val"): "true"})
            settings.insert_element_before(update_fields, *_SETTINGS_AFTER_UPDATE_FIELDS)

    def _insert_body(self, report_body: _Element) -> None:
        """Replace the placeholder paragraph or, without one, all of the base document's content."""
        body = self._word.element.body
        placeholder = self._placeholder
        if placeholder is None:
            body.clear_content()
            _remove_relationships(self.part.rels, lambda kind: "/comments" in kind or "/people" in kind)
            placeholder = body.add_p()
        index = body.index(placeholder)
        body[index : index + 1] = list(report_body)

    def _set_languages(self, text: str) -> None:
        """Set the Normal style's languages, which select the spelling checker and the forms of Han glyphs."""
        east_asian_font, east_asian_language = self._choose_east_asian_font(text)
        language = _resolve_language_tag(self._document.translator.translate_to_string("language.locale"))
        latin_language = "en-US" if language == east_asian_language else language

        styles = self._word.styles.element
        run_properties = styles.get_by_id(self.style_ids.get_id("Normal")).get_or_add_rPr()
        if not styles.xpath('(w:docDefaults | w:style[w:name/@w:val="Normal"])//w:rFonts/@w:eastAsia'):
            run_properties.get_or_add_rFonts().set(qn("w:eastAsia"), east_asian_font)
        _remove_children(run_properties, "w:lang")
        language_element = run_properties.makeelement(
            qn("w:lang"), {qn("w:val"): latin_language, qn("w:eastAsia"): east_asian_language}
        )
        run_properties.insert_element_before(
            language_element, "w:eastAsianLayout", "w:specVanish", "w:oMath", "w:rPrChange"
        )

    def _choose_east_asian_font(self, text: str) -> tuple[str, str]:
        """Return the Word font and language tag for the report's language, or else for a script in `text`."""
        font_names = [self._document.translator.translate_to_string("language.font")]
        font_names += [family.name for family in self._document.fonts.group_by_family(text) if family]
        for font_name in font_names:
            if font_name in _EAST_ASIAN_FONTS:
                return _EAST_ASIAN_FONTS[font_name]
        return _EAST_ASIAN_FONTS["Noto Sans JP"]

    def _replace_metadata(self) -> None:
        """Set the report's title and authors, and remove whatever identifies the base document's origin."""
        retained_kinds = (RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.CORE_PROPERTIES)
        _remove_relationships(self._word.part.package.rels, lambda kind: kind not in retained_kinds)
        _remove_children(self._word.settings.element, "w:attachedTemplate")
        settings_part = self.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS)
        _remove_relationships(settings_part.rels, lambda kind: kind.endswith("/attachedTemplate"))

        properties = self._word.core_properties
        del properties._element[:]
        properties.title = self._document.title[:_MAX_PROPERTY_LENGTH]
        properties.author = ", ".join(self._document.authors)[:_MAX_PROPERTY_LENGTH]


def _iter_archive_entries(package: Any) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file of an Open Packaging Conventions `package`.

    python-docx's `save` stamps entries with the current time, and fails if SOURCE_DATE_EPOCH is before 1980.
    """
    parts = package.parts
    yield CONTENT_TYPES_URI.membername, _ContentTypesItem.from_parts(parts).blob  # type: ignore[no-untyped-call]
    yield PACKAGE_URI.rels_uri.membername, package.rels.xml
    for part in parts:
        yield part.partname.membername, part.blob
        if part.rels:
            yield part.partname.rels_uri.membername, part.rels.xml


def _open_document(path: Path) -> _WordDocument:
    """Return the document at `path`, with the metadata of its images removed."""
    try:
        word: _WordDocument = docx.Document(io.BytesIO(path.read_bytes()))
    except zipfile.BadZipFile, KeyError, ValueError, SyntaxError:
        raise InputError(str(path), "this isn't a Word document.", "Save it from Word as .docx.") from None
    for part in word.part.package.parts:
        if part.content_type in IMAGE_MEDIA_TYPES.values():
            image = EncodedImage(part.blob, part.content_type)
            location = f"{path}, {part.partname.membername}"
            part._blob = strip_image_metadata(image, location, apply_orientation=False).data
    return word


def _create_blank_document(paper_size: str) -> _WordDocument:
    """Return python-docx's default document, without its styles and optional parts."""
    word: _WordDocument = docx.Document()
    retained_kinds = (RELATIONSHIP_TYPE.STYLES, RELATIONSHIP_TYPE.SETTINGS)
    _remove_relationships(word.part.rels, lambda kind: kind not in retained_kinds)
    del word.styles.element[:]
    section = word.sections[0]
    section.page_width, section.page_height = map(Mm, _PAPER_SIZES_MM[paper_size])
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(_MARGIN_MM)
    return word


def _find_placeholder(word: _WordDocument) -> _Element | None:
    """Return the first paragraph whose text is `{{ report }}`."""
    for paragraph in word.element.body.p_lst:
        if _REPORT_PLACEHOLDER.fullmatch(paragraph.text):
            return paragraph
    return None


def _ensure_numbering(part: DocumentPart) -> _Element:
    """Return the root element of the numbering part, which is added if it is missing."""
    if not any(relationship.reltype == RELATIONSHIP_TYPE.NUMBERING for relationship in part.rels.values()):
        root = parse_xml(f"<w:numbering {NAMESPACE_DECLARATIONS}/>")
        numbering_part = NumberingPart(
            PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING, root, part.package
        )
        part.relate_to(numbering_part, RELATIONSHIP_TYPE.NUMBERING)
    return part.numbering_part.element


def _measure_text_width(word: _WordDocument, placeholder: _Element | None) -> int:
    """Return the width between the margins of the section with `placeholder`, or of the last, in twips."""
    section_index = -1 if placeholder is None else len(placeholder.xpath("preceding::w:pPr/w:sectPr"))
    section = word.sections[section_index]
    page_width = section.page_width or Mm(210)
    margin_width = (section.left_margin or 0) + (section.right_margin or 0)
    return int(page_width - margin_width) // _EMU_PER_TWIP


def _has_colour(word: _WordDocument, style_id: str) -> bool:
    """Return whether the style `style_id` exists and sets a text colour other than black or a grey."""
    style = word.styles.element.get_by_id(style_id)
    colours = [] if style is None else style.xpath('w:rPr/w:color/@w:val[. != "auto"]')
    return any(len(set(bytes.fromhex(colour))) > 1 for colour in colours)


def _read_font_size(word: _WordDocument) -> float:
    """Return the size in points of the Normal style, or else of the document's defaults."""
    half_point_sizes = word.styles.element.xpath(
        'w:docDefaults//w:sz/@w:val | w:style[w:name/@w:val="Normal"]/w:rPr/w:sz/@w:val'
    )
    return float(half_point_sizes[-1]) / 2 if half_point_sizes else _DEFAULT_FONT_SIZE


def _resolve_language_tag(locale_name: str) -> str:
    """Return a locale's language with its likeliest territory: `ja-JP` for `ja`."""
    identifier = locale_name.replace("-", "_")
    locale = Locale.parse(get_global("likely_subtags").get(identifier, identifier))
    return f"{locale.language}-{locale.territory}" if locale.territory else locale.language


def _remove_children(element: _Element, tag: str) -> None:
    for child in element.findall(qn(tag)):
        element.remove(child)


def _remove_relationships(relationships: Relationships, should_remove: Callable[[str], bool]) -> None:
    """Remove each relationship whose type URI satisfies `should_remove`, so that its part isn't saved."""
    for relationship_id, relationship in list(relationships.items()):
        if should_remove(relationship.reltype):
            del relationships[relationship_id]
