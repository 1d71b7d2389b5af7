"""The fonts that Typst compiles a document with."""

import atexit
import re
import shutil
import unicodedata
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import typst

from ...errors import InputError, quote_value
from ...i18n.fonts import FontFamily, Fonts

# Control and format characters need no glyph.
_INVISIBLE_CATEGORIES = ("Cc", "Cf")
_MAX_CONTEXT_LENGTH = 30


def resolve_typst_fonts(document_json: str, fonts: Fonts) -> typst.Fonts:
    """Return the fonts for the text in `document_json`. Raise InputError for a character that none has.

    System fonts are included only if `fonts` lack a character, since they make the output machine-dependent.
    """
    missing_characters = [
        character
        for character in fonts.group_by_family(document_json).get(None, ())
        if unicodedata.category(character) not in _INVISIBLE_CATEGORIES
    ]
    directories = {str(_get_font_directory(family)) for family in fonts.families}
    typst_fonts = _load_fonts(tuple(sorted(directories)), include_system_fonts=bool(missing_characters))
    for character in missing_characters:
        if not _has_glyph(typst_fonts, character):
            message = (
                f"can't render {quote_value(_extract_context(document_json, character))} in a PDF or an "
                f"image: no font on this machine has a glyph for U+{ord(character):04X}."
            )
            hint = "Add --font FILE with a font that has it, such as one of the Noto family."
            raise InputError("", message, hint)
    return typst_fonts


def _get_font_directory(family: FontFamily) -> Path:
    """Return a directory with `family` in it. A family with a bold face is bundled, and already has one."""
    return family.regular.parent if family.bold else _copy_to_temporary_directory(family.regular)


@cache
def _copy_to_temporary_directory(font_path: Path) -> Path:
    """Return a directory that contains only this font, since Typst loads every font in a directory."""
    directory = TemporaryDirectory(prefix="evalsheet-")
    atexit.register(directory.cleanup)
    shutil.copy(font_path, directory.name)
    return Path(directory.name)


@cache
def _load_fonts(directories: tuple[str, ...], include_system_fonts: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=include_system_fonts, font_paths=list(directories))


@cache
def _has_glyph(typst_fonts: typst.Fonts, character: str) -> bool:
    """Return whether `character` compiles as PDF/A, which forbids missing glyphs."""
    try:
        typst.compile(
            b"#sys.inputs.character",
            font_paths=typst_fonts,
            sys_inputs={"character": character},
            pdf_standards=["a-2b"],
            timestamp=0,
        )
    except typst.TypstError:
        return False
    return True


def _extract_context(document_json: str, character: str) -> str:
    """Return the text around the first `character`, within its JSON string or SVG text element."""
    before, _, after = document_json.partition(character)
    prefix = re.split('[">]', before[-_MAX_CONTEXT_LENGTH:])[-1]
    suffix = re.split('["<]', after[:_MAX_CONTEXT_LENGTH])[0]
    return prefix + character + suffix
