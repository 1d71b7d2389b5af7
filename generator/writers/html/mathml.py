"""Formulas as MathML Core."""

from html import escape
from typing import assert_never

from ...caches import cache_per_build
from ...formula.math_nodes import MathKind, MathNode


@cache_per_build
def render_mathml(node: MathNode) -> str:
    """Return the formula `node` as one MathML element, without the enclosing `math` element."""
    children = "".join(map(render_mathml, node.children))
    match node.kind:
        case MathKind.NAME:
            return _render_token("mi", node)
        case MathKind.NUMBER:
            return _render_token("mn", node)
        case MathKind.SIGN:
            return _render_token("mo", node)
        case MathKind.ROW:
            return f"<mrow>{children}</mrow>"
        case MathKind.FRACTION:
            return f"<mfrac>{children}</mfrac>"
        case MathKind.ROOT:
            return f"<msqrt>{children}</msqrt>"
        case MathKind.POWER:
            return f"<msup>{children}</msup>"
        case MathKind.SUBSCRIPT:
            return f"<msub>{children}</msub>"
        case MathKind.BRACKETS:
            return _render_delimited("(", children, ")", node.is_tall)
        case MathKind.ABSOLUTE:
            return _render_delimited("|", children, "|", node.is_tall)
        case MathKind.SUM:
            return f'<mrow><mi class="sum" mathvariant="normal">Σ</mi>{children}</mrow>'
        case _:
            assert_never(node.kind)


def _render_token(tag: str, node: MathNode) -> str:
    if node.role:
        attribute = f' class="{node.role}"'
    elif node.is_letter:
        attribute = ' class="letter"'
    else:
        attribute = ""
    return f"<{tag}{attribute}>{escape(node.text)}</{tag}>"


def _render_delimited(opening: str, content: str, closing: str, is_tall: bool) -> str:
    attribute = 'class="tall"' if is_tall else 'stretchy="false"'
    return f"<mrow><mo {attribute}>{opening}</mo>{content}<mo {attribute}>{closing}</mo></mrow>"
