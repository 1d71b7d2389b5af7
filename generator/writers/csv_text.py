"""CSV for spreadsheet programs, protected against formula injection."""

import csv
import io
from collections.abc import Iterable

_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_PREFIXES = tuple("=+-@＝＋－＠")


def format_csv(rows: Iterable[Iterable[str | float]], delimiter: str = ",") -> str:
    """Return `rows` as CSV with a byte-order mark. The caller applies `escape_formula` to user text."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return _BYTE_ORDER_MARK + buffer.getvalue()


def encode_csv(rows: Iterable[Iterable[str | float]]) -> bytes:
    """Return `rows` as UTF-8 CSV, with `escape_formula` applied to every string."""
    escaped_rows = ([escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return format_csv(escaped_rows).encode(errors="backslashreplace")


def escape_formula(text: str) -> str:
    """Return `text` with a leading apostrophe if a spreadsheet would otherwise evaluate it."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text
