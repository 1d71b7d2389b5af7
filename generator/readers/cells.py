"""Conversion of a single cell to text, to a label or to a number."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache

_INVISIBLE_CHARACTER_TABLE = str.maketrans(
    {"\u00a0": " ", "\u202f": " ", "\u200b": None, "\u2060": None, "\ufeff": None}
)
# Notations that tools use for an integer, such as 3.0, 3,00, +3 and 3.000e+00.
_INTEGER_NOTATION = re.compile(r"[-+]?(0|[1-9][0-9]*)(\.0*|,00?)|\+[1-9]|-?[0-9]\.[0-9]+[eE]\+[0-9]{2}")
# The repr of a scalar, such as tensor(3) and np.int64(3), or Excel's ="007".
_WRAPPED_VALUE = re.compile(r"(?:tensor|np\.(?:u?int|float)\d+)\((-?[0-9.]+)(?:, .*)?\)|='?\"(.*)\"")
_DECIMAL_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
# An integer with thousands separators. Group 1 is the separator.
_GROUPED_INTEGER = re.compile(r"[1-9][0-9]{0,2}(?:([,. '’_])[0-9]{3})(?:\1[0-9]{3})*(?:(?!\1)[.,]0+)?")
# Older versions of Ultralytics name the background row and column "background FP" and "background FN".
_WORD_SEPARATOR = re.compile(r"(?<=[^\W_])[ _-]+(?=[^\W_])|(?<=^background) f[pn]$")


def format_cell(value: object) -> str:
    """Return a `value` from JSON, a workbook or an array as the text that a CSV file would contain."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | dict):
        return _JSON_ENCODER.encode(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if hasattr(value, "tolist"):
        return format_cell(value.tolist())
    # Comparing the type's name detects pandas.NA without importing pandas.
    return "" if type(value).__name__ == "NAType" else str(value)


_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False, default=format_cell)


def trim_cell(cell: str) -> str:
    """Return `cell` without padding or invisible characters, in NFC, since macOS decomposes Hangul."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFC", cell.translate(_INVISIBLE_CHARACTER_TABLE)).strip()


def parse_label(cell: str) -> str:
    """Return the label in `cell`.

    Labels are text, so 01 and 1.10 are preserved. Only an integer that was saved as a float loses its .0.
    """
    if cell.isascii() and cell.isalnum():
        return cell
    label = trim_cell(cell).replace("\0", "␀")
    if match := _WRAPPED_VALUE.fullmatch(label):
        label = match[1] or match[2]
    if _INTEGER_NOTATION.fullmatch(label):
        value = Decimal(label.replace(",", "."))
        if value == int(value):
            return str(int(value))
    return label


def normalize_text(text: str) -> str:
    """Return `text` with case, character width and spacing normalized, and without a final period."""
    normalized = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return normalized.rstrip(".。") or normalized


@lru_cache(maxsize=4096)
def normalize_spelling(text: str) -> str:
    """Return `text` normalized, with spaces between words: `Not_spam` and `not-spam` give `not spam`."""
    return _WORD_SEPARATOR.sub(" ", normalize_text(trim_cell(text))).rstrip()


def _normalize_digits(cell: str) -> str:
    """Return `cell` trimmed, with full-width characters and the minus sign converted to ASCII."""
    return unicodedata.normalize("NFKC", trim_cell(cell)).replace("−", "-")


@lru_cache(maxsize=4096)
def parse_number(cell: str) -> float:
    """Return the value of a number with a decimal point or comma, or of a percentage. Otherwise NaN."""
    text = _normalize_digits(cell).replace(",", ".")
    digits = text.removesuffix("%").rstrip()
    if not _DECIMAL_NUMBER.fullmatch(digits):
        return math.nan
    is_percentage = digits != text
    return float(Decimal(digits).scaleb(-2 if is_percentage else 0))


def is_number(cell: str) -> bool:
    """Return whether `cell` is a decimal number, a percentage or an integer with thousands separators."""
    return not math.isnan(parse_number(cell)) or bool(_GROUPED_INTEGER.fullmatch(_normalize_digits(cell)))


def is_fraction(cell: str) -> bool:
    """Return whether `cell` is a number with a fractional part, or a percentage."""
    number = parse_number(cell)
    return math.isfinite(number) and (not number.is_integer() or "%" in _normalize_digits(cell))


def parse_counts(cells: Collection[str]) -> dict[str, int | None]:
    """Return the integer in each of `cells`, or None for a cell that is not an integer.

    The cells are parsed together, because the other cells determine whether 1.204 is 1204 or a decimal.
    """
    text_by_cell = {cell: _normalize_digits(cell) for cell in cells}
    decimal_marks = _detect_decimal_marks(text_by_cell.values())
    return {cell: _parse_count(text, decimal_marks) for cell, text in text_by_cell.items()}


def _detect_decimal_marks(texts: Collection[str]) -> set[str]:
    """Return the marks that follow a leading 0, and the point unless a plain integer exceeds 1."""
    decimal_marks = {text[1] for text in texts if re.match(r"0[.,][0-9]", text)}
    has_plain_count = any(text.isdecimal() and text not in ("0", "1") for text in texts)
    if not has_plain_count:
        decimal_marks.add(".")
    return decimal_marks


def _parse_count(text: str, decimal_marks: set[str]) -> int | None:
    if match := _GROUPED_INTEGER.fullmatch(text):
        separator = match[1]
        if separator not in decimal_marks or text.count(separator) > 1:
            text = text.replace(separator, "")
    text = text.replace(",", ".")
    if not _DECIMAL_NUMBER.fullmatch(text):
        return None
    value = Decimal(text)
    return int(value) if value == int(value) else None


def compute_natural_sort_key(label: str) -> tuple[int, float | list[int | str], str]:
    """Return a key that sorts numeric labels first, by value, and `class2` before `class10`."""
    if _DECIMAL_NUMBER.fullmatch(label):
        return 0, float(label), label
    # The capturing group puts the runs of digits at the odd indices.
    segments = re.split(r"([0-9]+)", label.casefold())
    return 1, [int(segment) if index % 2 else segment for index, segment in enumerate(segments)], label
