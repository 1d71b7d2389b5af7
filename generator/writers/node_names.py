"""The public names of node types, which Jinja templates and Typst's JSON identify nodes by."""

from enum import StrEnum
from typing import NoReturn, assert_never

from ..document.nodes import (
    BlockGroup,
    Collapsible,
    Derivation,
    FigureNode,
    Headlines,
    Section,
    Slider,
    narrow_block,
)
from ..i18n.prose import Block, Bullets, Paragraph, TableNode


class NodeName(StrEnum):
    """Projects' templates depend on these values, so they don't change when a class is renamed."""

    PARAGRAPH = "paragraph"
    BULLETS = "bullets"
    TABLE = "table"
    SECTION = "section"
    DERIVATION = "working"
    FIGURE = "figure"
    HEADLINES = "headlines"
    COLLAPSIBLE = "fold"
    GROUP = "group"
    SLIDER = "slider"


def get_node_name(block: Block) -> NodeName:
    """Return the public name of the type of `block`."""
    match node := narrow_block(block):
        case Derivation():
            return NodeName.DERIVATION
        case Paragraph():
            return NodeName.PARAGRAPH
        case Bullets():
            return NodeName.BULLETS
        case TableNode():
            return NodeName.TABLE
        case Section():
            return NodeName.SECTION
        case FigureNode():
            return NodeName.FIGURE
        case Headlines():
            return NodeName.HEADLINES
        case Collapsible():
            return NodeName.COLLAPSIBLE
        case BlockGroup():
            return NodeName.GROUP
        case Slider():
            return NodeName.SLIDER
        case _:
            assert_never(node)


def is_node(block: Block, name: str) -> bool:
    """Return whether the type of `block` has the public `name`. An unknown `name` raises ValueError."""
    return get_node_name(block) is NodeName(name)


def reject_node(block: Block) -> NoReturn:
    """Raise TypeError for a node that a format has no rule for, so that it isn't dropped silently."""
    raise TypeError(f"this format has no rule for a '{get_node_name(block)}' node")
