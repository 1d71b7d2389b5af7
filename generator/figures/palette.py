"""The colours of a report, shared by figures, HTML pages and PDFs."""

import math

LIGHT_COLOURS = {
    "paper": "#ffffff",
    "ink": "#1b2330",
    "muted": "#566171",
    "rule": "#d6dbe2",
    "wash": "#f3f5f8",
    "accent": "#17569c",
    "warm": "#a84e00",
    # Okabe and Ito's blue, orange and reddish purple, darkened to be legible as text.
    "tp": "#0a5ea8",
    "fp": "#9a4a00",
    "fn": "#a02a74",
    "tn": "#525c6b",
}
DARK_COLOURS = {
    "paper": "#14181f",
    "ink": "#e9edf2",
    "muted": "#a6b0bd",
    "rule": "#363e4a",
    "wash": "#1d232c",
    "accent": "#82b8f2",
    "warm": "#f3ac66",
    "tp": "#86c1fa",
    "fp": "#f5b36f",
    "fn": "#f3a2d4",
    "tn": "#b4bdc9",
}
# The opacity of the accent at each heat level. Between 0.46 and 0.88, text in neither `ink` nor `paper` has
# enough contrast.
HEAT_OPACITIES = (0.0, 0.06, 0.14, 0.24, 0.35, 0.46, 0.88, 1.0)
# From this heat level on, text has the colour `paper`.
FIRST_DARK_LEVEL = 6

_MIN_ACCENT_CONTRAST = 6.5
_BLEND_STEP_COUNT = 20


def compute_heat_level(proportion: float) -> int:
    """Return the index in `HEAT_OPACITIES` for a `proportion` between 0 and 1.

    The scale is a square root, so that small error counts stay visible next to a large diagonal.
    """
    return math.ceil(math.sqrt(proportion) * (len(HEAT_OPACITIES) - 1))


def with_accent(colours: dict[str, str], accent: str | None) -> dict[str, str]:
    """Return `colours` with the author's `accent`, blended towards `ink` until it is legible on `paper`."""
    if accent is None:
        return colours
    paper_channels = _parse_channels(colours["paper"])
    channel_ranges = list(zip(_parse_channels(accent), _parse_channels(colours["ink"]), strict=True))
    for step in range(_BLEND_STEP_COUNT + 1):
        channels = [round(start + (end - start) * step / _BLEND_STEP_COUNT) for start, end in channel_ranges]
        if _compute_contrast_ratio(channels, paper_channels) >= _MIN_ACCENT_CONTRAST:
            break
    return colours | {"accent": _format_channels(channels)}


def compute_tint(colour: str, opacity: float) -> str:
    """Return the opaque hex colour that results from `colour` at `opacity` on white."""
    return _format_channels([round(255 + (channel - 255) * opacity) for channel in _parse_channels(colour)])


def _parse_channels(colour: str) -> list[int]:
    """Return the red, green and blue values of `#rrggbb`."""
    return list(bytes.fromhex(colour[1:]))


def _format_channels(channels: list[int]) -> str:
    return "#" + bytes(channels).hex()


def _compute_contrast_ratio(first_channels: list[int], second_channels: list[int]) -> float:
    """Return the contrast ratio of two colours, as defined by WCAG 2."""
    darker, lighter = sorted((_compute_luminance(first_channels), _compute_luminance(second_channels)))
    return (lighter + 0.05) / (darker + 0.05)


def _compute_luminance(channels: list[int]) -> float:
    """Return the relative luminance of an sRGB colour, as defined by WCAG 2."""
    red, green, blue = [_decode_gamma(channel / 255) for channel in channels]
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _decode_gamma(intensity: float) -> float:
    if intensity <= 0.04045:
        return intensity / 12.92
    return math.pow((intensity + 0.055) / 1.055, 2.4)
