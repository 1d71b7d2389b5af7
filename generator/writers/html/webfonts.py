"""Font subsets to embed in a page, so that it looks the same on a machine without the fonts."""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import uharfbuzz
lazy from fontTools.ttLib.sfnt import SFNTReader, SFNTWriter

from ...i18n.fonts import FontFamily, Fonts, load_face, load_math_family

_STRETCHY_CHARACTERS = "()|√"
_BASIC_LAYOUT_FEATURES = ("kern", "tnum", "lnum", "ccmp", "mark", "mkmk")


@dataclass(frozen=True)
class WebFont:
    """One `@font-face` rule. `family` is a generated name, since a subset must not use its font's name."""

    family: str
    weight: int
    style: str
    woff_base64: str


def build_text_fonts(fonts: Fonts, characters: Iterable[str]) -> list[WebFont]:
    """Return subsets of the faces of each family in `fonts` that is needed for `characters`."""
    used_families = [
        (family, "".join(family_characters))
        for family, family_characters in fonts.group_by_family(characters).items()
        if family
    ]
    web_fonts = []
    for index, (family, family_characters) in enumerate(used_families):
        web_fonts += _subset_family(family, f"text-{index}", family_characters)
    return web_fonts


def build_math_font() -> WebFont:
    """Return the subset that has the stretchy brackets and the radical sign."""
    return _subset_family(load_math_family(), "maths", _STRETCHY_CHARACTERS)[0]


def _subset_family(family: FontFamily, css_name: str, characters: str) -> list[WebFont]:
    faces = [(400, "normal", family.regular), (700, "normal", family.bold), (400, "italic", family.italic)]
    # Only the bundled text families have a bold face, and their scripts need no complex shaping.
    needs_shaping = family.bold is None
    return [
        WebFont(css_name, weight, style, _subset_face(path, characters, needs_shaping))
        for weight, style, path in faces
        if path
    ]


@lru_cache(maxsize=32)
def _subset_face(path: Path, characters: str, needs_shaping: bool) -> str:
    """Return a base64 WOFF subset. Unless it `needs_shaping`, the glyphs of optional features are dropped."""
    subset_input = uharfbuzz.SubsetInput()
    subset_input.unicode_set.update(map(ord, characters))
    subset_input.flags = uharfbuzz.SubsetFlags.NO_HINTING
    if not needs_shaping:
        subset_input.layout_feature_tag_set.set(
            {int.from_bytes(tag.encode()) for tag in _BASIC_LAYOUT_FEATURES}
        )
    subset = uharfbuzz.subset(load_face(path), subset_input)
    return base64.b64encode(_convert_to_woff(subset.blob.data)).decode()


def _convert_to_woff(font_data: bytes) -> bytes:
    reader = SFNTReader(io.BytesIO(font_data))
    buffer = io.BytesIO()
    writer = SFNTWriter(buffer, len(reader.tables), reader.sfntVersion, "woff")
    for tag in reader.tables:
        writer[tag] = reader[tag]
    writer.close()
    return buffer.getvalue()
