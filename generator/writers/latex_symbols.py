"""Characters that TeX's text fonts lack, as commands that every engine and document class can set."""

import re

from .latex_tables import ZERO_WIDTH_SPACE

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK_MATH = {
    **{
        letter: f"\\{name}"
        for letter, name in zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True)
    },
    # TeX has no commands for the letters that look like Latin ones.
    **{
        greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)
    },
}
_SYMBOL_MATH = {
    "\u00b5": r"\mu",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "↔": r"\leftrightarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "≠": r"\neq",
    "≡": r"\equiv",
    "∼": r"\sim",
    "∈": r"\in",
    "∅": r"\emptyset",
    "√": r"\surd",
    "′": "'",
    "″": "''",
    **{digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"^{value}" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "⁺": "^+",
    "⁻": "^-",
}


def _build_translation(math_by_character: dict[str, str]) -> dict[int, str]:
    return {
        ord(character): rf"\ensuremath{{{{}}{math}}}" if math[0] in "^_'" else rf"\ensuremath{{{math}}}"
        for character, math in math_by_character.items()
    }


_GREEK_TRANSLATION = _build_translation(_GREEK_MATH)
_SYMBOL_TRANSLATION = _build_translation(_SYMBOL_MATH) | {ord(ZERO_WIDTH_SPACE): r"\allowbreak{}"}
_GREEK_RUN = re.compile("[\u0370-\u03ff\u1f00-\u1fff]+")
# Beyond Latin-1 and the punctuation that every text font has.
_FONT_DEPENDENT_CHARACTER = re.compile("[^\x00-\xff–—‘’“”†‡…]")
# Beyond what Latin Modern and the Korean and Japanese fonts of main.tex have.
_FALLBACK_CHARACTER = re.compile("[^\x00-\u017f\u1ea0-\u1ef9–—‘’“”†‡…\u3000-\u9fff가-힣\uff00-\uffef]")


def replace_symbols(source: str) -> str:
    """Return the LaTeX `source` with Greek letters and mathematical symbols as math commands.

    A Greek word with an accent has no such commands, and stays text.
    """

    def replace_greek(run: re.Match[str]) -> str:
        return run[0].translate(_GREEK_TRANSLATION) if set(run[0]) <= _GREEK_MATH.keys() else run[0]

    return _GREEK_RUN.sub(replace_greek, source).translate(_SYMBOL_TRANSLATION)


def has_font_dependent_character(source: str) -> bool:
    """Return whether `source` has a character that a document's font may lack."""
    return bool(_FONT_DEPENDENT_CHARACTER.search(source))


def needs_fallback_font(source: str) -> bool:
    """Return whether `source` has a character, such as a Cyrillic one, that the fonts of main.tex lack."""
    return bool(_FALLBACK_CHARACTER.search(source))
