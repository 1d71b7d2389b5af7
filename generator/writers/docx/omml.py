"""Formulas as Office Math (OMML), which Word edits as native equations.

Every `font_size` here is in half points, and 0 inherits the paragraph's size.
"""

from collections.abc import Iterator
from html import escape
from typing import assert_never

from markupsafe import Markup

from ...caches import cache_per_build
from ...document.nodes import Derivation
from ...figures import palette
from ...formula.math_nodes import MathKind, MathNode
from ...i18n.fonts import Fonts
from ...i18n.prose import to_plain_text
from ..widths import estimate_math_width

# Cambria Math is wider by this factor than the font that widths are estimated in.
_MATH_FONT_WIDTH_RATIO = 1.17
_RELATION_WIDTH = 1.3
_EM_SPACE = "\u2003"


def render_equations(
    derivation: Derivation, fonts: Fonts, text_width: float, body_size: float, is_coloured: bool
) -> Iterator[Markup]:
    """Yield an `m:oMath` element for each line of `derivation`. `text_width` and `body_size` are in points.

    Lines are broken here, since not every word processor wraps an equation. A chain is scaled down if one of
    its steps is wider than a line. If `is_coloured`, each count has the colour of its outcome.
    """
    line_width = text_width / body_size / _MATH_FONT_WIDTH_RATIO
    subject = derivation.subject
    if not isinstance(subject, MathNode):
        subject = MathNode(MathKind.NAME, text=to_plain_text(subject))

    for chain in derivation.chains:
        step_widths = [estimate_math_width(node, fonts) + _RELATION_WIDTH for _, node in chain]
        max_step_width = max(step_widths)
        font_size = int(2 * body_size * line_width / max_step_width) if max_step_width > line_width else 0
        line = _render_omml(subject, font_size, is_coloured)
        used_width = estimate_math_width(subject, fonts)
        for (relation, node), step_width in zip(chain, step_widths, strict=True):
            if used_width + step_width > line_width:
                yield Markup(f"<m:oMath>{line}</m:oMath>")
                # LibreOffice requires an operand on the left of a relation.
                line = _render_run(_EM_SPACE, font_size, is_text=True)
                used_width = 1
            line += _render_run(relation, font_size, is_text=False) + _render_omml(
                node, font_size, is_coloured
            )
            used_width += step_width
        yield Markup(f"<m:oMath>{line}</m:oMath>")


@cache_per_build
def _render_omml(node: MathNode, font_size: int, is_coloured: bool) -> str:
    children = [_render_omml(child, font_size, is_coloured) for child in node.children]
    match node.kind:
        case MathKind.NAME | MathKind.NUMBER | MathKind.SIGN:
            # In math style, a comma would be followed by a space, and a word would be set as variables.
            is_plain_number = node.text.replace(".", "", 1).isdecimal()
            is_math_style = node.is_letter or node.kind == MathKind.SIGN or is_plain_number
            role = node.role if is_coloured else ""
            return _render_run(node.text, font_size, is_text=not is_math_style, role=role)
        case MathKind.ROW:
            return "".join(children)
        case MathKind.FRACTION:
            return f"<m:f><m:num>{children[0]}</m:num><m:den>{children[1]}</m:den></m:f>"
        case MathKind.ROOT:
            return f'<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{children[0]}</m:e></m:rad>'
        case MathKind.POWER:
            return f"<m:sSup><m:e>{children[0]}</m:e><m:sup>{children[1]}</m:sup></m:sSup>"
        case MathKind.SUBSCRIPT:
            return f"<m:sSub><m:e>{children[0]}</m:e><m:sub>{children[1]}</m:sub></m:sSub>"
        case MathKind.BRACKETS:
            return f"<m:d><m:e>{children[0]}</m:e></m:d>"
        case MathKind.ABSOLUTE:
            properties = '<m:dPr><m:begChr m:val="|"/><m:endChr m:val="|"/></m:dPr>'
            return f"<m:d>{properties}<m:e>{children[0]}</m:e></m:d>"
        case MathKind.SUM:
            properties = '<m:naryPr><m:chr m:val="∑"/><m:subHide m:val="1"/><m:supHide m:val="1"/></m:naryPr>'
            return f"<m:nary>{properties}<m:sub/><m:sup/><m:e>{children[0]}</m:e></m:nary>"
        case _:
            assert_never(node.kind)


def _render_run(text: str, font_size: int, *, is_text: bool, role: str = "") -> str:
    """Return an `m:r` element, in text style if `is_text`, and in the colour of the outcome `role`."""
    properties = '<w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/>'
    if role:
        colour = palette.LIGHT_COLOURS[role].removeprefix("#").upper()
        properties += f'<w:color w:val="{colour}"/>'
    if font_size:
        properties += f'<w:sz w:val="{font_size}"/>'
    math_properties = "<m:rPr><m:nor/></m:rPr>" if is_text else ""
    content = f'<m:t xml:space="preserve">{escape(text)}</m:t>'
    return f"<m:r>{math_properties}<w:rPr>{properties}</w:rPr>{content}</m:r>"
