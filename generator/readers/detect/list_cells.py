"""Parsing of cells that hold a list."""

import ast
import re
from collections.abc import Iterable

from ..cells import format_cell, parse_label

# A double-quoted string, a single-quoted string, or a bare word.
_LIST_ITEM = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,]+""")
_PYTHON_LITERAL_BY_JSON = {"true": "True", "false": "False"}


def parse_list(text: str) -> list[str] | None:
    """Return the items of a list, tuple or set as JSON, Python or NumPy writes it, or None for other text."""
    if text in ("", "set()", "()"):
        return []
    brackets = text[0] + text[-1]
    # Without a comma, text in parentheses is a label such as "(none)".
    is_tuple = brackets == "()" and "," in text
    if brackets not in ("[]", "{}") and not is_tuple:
        return None
    # NumPy prints no commas, so the items are tokenized and joined again.
    tokens = [_PYTHON_LITERAL_BY_JSON.get(token, token) for token in _LIST_ITEM.findall(text[1:-1])]
    try:
        items = ast.literal_eval(f"[{','.join(tokens)}]")
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return None
    return [format_cell(item) for item in items]


def collect_member_labels(cells: Iterable[str], separator: str | None) -> set[str]:
    """Return the labels in `cells`, each of which is a list, labels joined by `separator`, or one label."""
    labels = set[str]()
    for cell in cells:
        items = parse_list(cell)
        if items is None:
            labels.update(cell.split(separator) if separator else [cell])
        else:
            # True and False are indicators of labels.
            labels.update(item for item in items if item not in _PYTHON_LITERAL_BY_JSON.values())
    return set(map(parse_label, labels)) - {""}
