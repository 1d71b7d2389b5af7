"""A page's stylesheet, with the document's colours and embedded fonts."""

from collections.abc import Iterable

from ...config.resources import Resources
from ...document.nodes import Document
from ...figures import palette
from ..templating import TemplateSet
from .css_assets import STYLESHEET_NAMES, load_stylesheet
from .webfonts import build_math_font, build_text_fonts

# The characters of numbers and formulas. Including them always lets languages share one Latin subset.
_BASE_CHARACTERS = "".join(map(chr, range(32, 127))) + "\u00a0·×ΔΣβ–‘’“”†…₊₋←↑→↓↕−≈∞‡"


def render_stylesheet(
    templates: TemplateSet, resources: Resources, document: Document, characters: Iterable[str]
) -> bytes:
    """Return the UTF-8 stylesheet of `document`, with its fonts subset to `characters`."""
    variables = {
        "text_fonts": build_text_fonts(document.fonts, {*_BASE_CHARACTERS, *characters}),
        "math_font": build_math_font(),
        "light_colours": palette.with_accent(palette.LIGHT_COLOURS, document.accent),
        "dark_colours": palette.with_accent(palette.DARK_COLOURS, document.accent),
        "heat_opacities": palette.HEAT_OPACITIES,
        "first_dark_level": palette.FIRST_DARK_LEVEL,
    }
    return b"".join(
        [
            templates.render_bytes("theme.css", variables),
            templates.render_bytes("figures.css", variables),
            *(load_stylesheet(resources, name).encode() for name in STYLESHEET_NAMES),
        ]
    )
