"""The layout tree of a typeset formula, which writers convert to MathML, OMML, Typst and LaTeX."""

from dataclasses import dataclass
from enum import StrEnum
from typing import assert_never

from ..caches import cache_per_build

# Latin and Greek letters precede this code point.
_FIRST_CYRILLIC_CHARACTER = "\u0400"


class MathKind(StrEnum):
    """The layout of a `MathNode`. Typst's template reads these values."""

    ROW = "row"
    FRACTION = "fraction"
    ROOT = "root"
    POWER = "power"
    SUBSCRIPT = "index"
    BRACKETS = "brackets"
    ABSOLUTE = "bars"
    SUM = "sum"
    NAME = "name"
    NUMBER = "number"
    SIGN = "sign"


@dataclass(frozen=True, eq=False, slots=True)
class MathNode:
    """A node of the layout tree.

    Attributes:
        children: The child nodes in reading order. Empty for `NAME`, `NUMBER` and `SIGN`.
        text: The content of a `NAME`, `NUMBER` or `SIGN`.
        role: The outcome count that it represents, which selects its colour.
    """

    kind: MathKind
    children: tuple[MathNode, ...] = ()
    text: str = ""
    role: str = ""

    @property
    def is_letter(self) -> bool:
        """Whether this is a one-letter variable, which is set in italics, as opposed to a word."""
        if self.kind is not MathKind.NAME or len(self.text) != 1:
            return False
        return self.text.isalpha() and self.text < _FIRST_CYRILLIC_CHARACTER

    @property
    def is_tall(self) -> bool:
        """Whether this node is or contains a fraction."""
        return self.kind is MathKind.FRACTION or any(child.is_tall for child in self.children)


# Interns nodes, so that a writer renders a formula once for all the classes and languages that share it.
build_math_node = cache_per_build(MathNode)


def build_number_node(text: str) -> MathNode:
    """Return a `NUMBER` node for the formatted number `text`."""
    return build_math_node(MathKind.NUMBER, text=text)


def format_linear(node: MathNode) -> str:
    """Return `node` as one line of plain text, for alt text and the metric reference."""
    children = [format_linear(child) for child in node.children]
    match node.kind:
        case MathKind.NAME | MathKind.NUMBER | MathKind.SIGN:
            return node.text
        case MathKind.ROW:
            return " ".join(children)
        case MathKind.FRACTION:
            return " / ".join(
                f"({text})" if child.kind in (MathKind.ROW, MathKind.FRACTION) else text
                for child, text in zip(node.children, children, strict=True)
            )
        case MathKind.ROOT:
            return f"√({children[0]})"
        case MathKind.POWER:
            return f"{children[0]}²"
        case MathKind.SUBSCRIPT:
            return f"{children[0]}_{children[1]}"
        case MathKind.BRACKETS:
            return f"({children[0]})"
        case MathKind.ABSOLUTE:
            return f"|{children[0]}|"
        case MathKind.SUM:
            return f"Σ {children[0]}"
        case _:
            assert_never(node.kind)
