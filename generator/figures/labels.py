"""Wrapping and truncation of class names in a chart, such that distinct names stay distinct."""

import re
import unicodedata
from collections.abc import Sequence

from ..i18n.fonts import Fonts

# A word with its trailing separators. Up to 16 characters in parentheses are never split.
_WORD_PATTERN = re.compile(r"(?:\([^()]{,16}\)|[^ _/・、-])*[ _/・、-]*")
_ZERO_WIDTH_JOINER = "\u200d"


def fit_labels(
    names: Sequence[str], max_width: float, font_size: float, fonts: Fonts, max_line_count: int = 3
) -> list[str]:
    """Return `names` wrapped to `max_width`. If any exceeds `max_line_count`, return `number_labels`."""
    wrapped_names = [wrap_text(name, max_width, font_size, fonts) for name in names]
    if any(len(lines) > max_line_count for lines in wrapped_names):
        return number_labels(names, max_width, font_size, fonts, max_line_count)
    return ["\n".join(lines) for lines in wrapped_names]


def number_labels(
    names: Sequence[str], max_width: float, font_size: float, fonts: Fonts, max_line_count: int
) -> list[str]:
    """Return `names` prefixed with #1, #2 and so on, wrapped, and truncated to `max_line_count` lines."""
    labels = []
    for number, name in enumerate(names, 1):
        lines = wrap_text(f"#{number}\u00a0{name}", max_width, font_size, fonts)
        ellipsis = "…" if len(lines) > max_line_count else ""
        labels.append("\n".join(lines[:max_line_count]) + ellipsis)
    return labels


def wrap_text(text: str, max_width: float, font_size: float, fonts: Fonts) -> list[str]:
    """Return `text` as lines of at most `max_width`.

    A line breaks after a space or a separator, or between the graphemes of a word that is too wide.
    """

    def is_too_wide(line: str) -> bool:
        return fonts.measure_width(line.rstrip(), font_size) > max_width

    lines = [""]
    for word in _WORD_PATTERN.findall(text):
        segments = _split_graphemes(word) if is_too_wide(word) else [word]
        for segment in segments:
            if lines[-1] and is_too_wide(lines[-1] + segment):
                lines.append("")
            lines[-1] += segment
    return [line.rstrip() for line in lines]


def count_lines(label: str) -> int:
    """Return the number of lines of a wrapped `label`."""
    return label.count("\n") + 1


def measure_widest_line(labels: Sequence[str], font_size: float, fonts: Fonts) -> float:
    """Return the maximum width of any line of the wrapped `labels`."""
    return max(fonts.measure_width(line, font_size) for label in labels for line in label.split("\n"))


def is_combining_mark(character: str) -> bool:
    """Return whether `character` attaches to the previous one.

    Examples are an accent, a Thai vowel and a half-width voicing mark.
    """
    return unicodedata.category(unicodedata.normalize("NFKC", character)[0]) in ("Mn", "Mc", "Me", "Cf")


def _split_graphemes(word: str) -> list[str]:
    graphemes: list[str] = []
    for character in word:
        if graphemes and (is_combining_mark(character) or graphemes[-1].endswith(_ZERO_WIDTH_JOINER)):
            graphemes[-1] += character
        else:
            graphemes.append(character)
    return graphemes
