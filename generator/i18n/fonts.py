"""The fonts of a report: glyph coverage and text measurement."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import uharfbuzz

from ..errors import InputError

_PRIMARY_FAMILY = "Source Sans 3"
_DEFAULT_SCRIPT_FAMILY = "Noto Sans"
_SCRIPT_FAMILIES = ("Noto Sans JP", "Noto Sans KR", "Noto Sans SC", _DEFAULT_SCRIPT_FAMILY)
# Name IDs in the OpenType `name` table.
_FAMILY_NAME_ID = 1
_TYPOGRAPHIC_FAMILY_NAME_ID = 16
# Advances in em of characters that no font here has. The viewer's font draws them, so these overestimate.
_FALLBACK_ADVANCE = 0.7
_FALLBACK_WIDE_ADVANCE = 1.3


@dataclass(frozen=True)
class FontFamily:
    """The name of a font family, and the file of each of its styles."""

    name: str
    regular: Path
    bold: Path | None = None
    italic: Path | None = None

    @cached_property
    def font(self) -> uharfbuzz.Font:
        """The regular style, opened with HarfBuzz."""
        return uharfbuzz.Font(load_face(self.regular))

    def has_glyph(self, character: str) -> bool:
        """Return whether the regular style has a glyph for `character`."""
        return bool(self.font.get_nominal_glyph(ord(character)))


def load_face(path: Path) -> uharfbuzz.Face:
    """Return the HarfBuzz face of the font file at `path`."""
    return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path)))


@cache
def load_bundled_family(name: str) -> FontFamily:
    """Return the family `name` from the rendercv-fonts package."""
    package_directory = _find_package_directory("rendercv_fonts")
    if name.startswith("Noto"):
        directory = package_directory / "Noto Sans"
        styles = ["Regular", "Bold"]
    else:
        directory = package_directory / name
        styles = ["Regular", "Bold", "Italic"]
    file_prefix = name.replace(" ", "")
    return FontFamily(name, *(directory / f"{file_prefix}-{style}.ttf" for style in styles))


def load_math_family() -> FontFamily:
    """Return a family with stretchable radicals and brackets."""
    path = _find_package_directory("matplotlib") / "mpl-data/fonts/ttf/DejaVuSerif.ttf"
    return FontFamily("DejaVu Serif", path)


def load_family_from_file(file: str) -> FontFamily:
    """Return a family whose only style is the font in `file`.

    Raises:
        InputError: If `file` does not exist or has no glyphs.
    """
    path = Path(file)
    face = load_face(path) if path.is_file() else None
    if face is None or not face.glyph_count:
        raise InputError(file, "this path is not a font file.", "Pass a .ttf or .otf file to --font.")
    name = face.get_name(_TYPOGRAPHIC_FAMILY_NAME_ID) or face.get_name(_FAMILY_NAME_ID) or path.stem
    return FontFamily(name, path)


def _find_package_directory(name: str) -> Path:
    """Return the directory of the package `name`, without the cost of importing it."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


class Fonts:
    """The font families of a report, in fallback order.

    Args:
        script_family: The Noto family for the report's script. It precedes the other Noto families, so that
            Han characters have the glyph shapes of the report's language.
        font_files: The paths of additional fonts, which come last.
    """

    def __init__(self, script_family: str = "", font_files: Iterable[str] = ()) -> None:
        font_files = tuple(font_files)
        self._arguments = (script_family, font_files)
        preferred_family = script_family or _DEFAULT_SCRIPT_FAMILY
        script_families = sorted(_SCRIPT_FAMILIES, key=lambda name: name != preferred_family)
        self.families = [
            *map(load_bundled_family, (_PRIMARY_FAMILY, *script_families)),
            *map(load_family_from_file, font_files),
        ]
        self._advances: dict[str, float] = {}

    def __reduce__(self) -> tuple[type[Fonts], tuple[str, tuple[str, ...]]]:
        """Pickle only the constructor's arguments, so that another process opens the files itself."""
        return Fonts, self._arguments

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fonts) and self._arguments == other._arguments

    def find_family(self, character: str) -> FontFamily | None:
        """Return the first family that has a glyph for `character`, or None."""
        return next((family for family in self.families if family.has_glyph(character)), None)

    def group_by_family(self, text: Iterable[str]) -> dict[FontFamily | None, list[str]]:
        """Return the distinct characters of `text` by the family that draws them, in fallback order.

        The key None holds the characters that no family has.
        """
        groups: dict[FontFamily | None, list[str]] = {family: [] for family in (*self.families, None)}
        for character in sorted(set(text)):
            groups[self.find_family(character)].append(character)
        return {family: characters for family, characters in groups.items() if characters}

    def measure_width(self, text: str, size: float) -> float:
        """Return the width of `text` at the font size `size`, in the unit of `size`, without kerning."""
        for character in set(text).difference(self._advances):
            self._advances[character] = self._measure_advance(character)
        return size * sum(map(self._advances.__getitem__, text))

    def _measure_advance(self, character: str) -> float:
        """Return the horizontal advance of `character` in em."""
        if family := self.find_family(character):
            font = family.font
            glyph_id = font.get_nominal_glyph(ord(character))
            return float(font.get_glyph_h_advance(glyph_id) / font.face.upem)
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(character) == "W":
            return _FALLBACK_WIDE_ADVANCE
        return _FALLBACK_ADVANCE
