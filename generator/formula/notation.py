"""Conversion of a formula to a `MathNode` tree. Brackets are inserted here, once, for every format."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import assert_never

from ..caches import cache_per_build
from .math_nodes import MathKind, MathNode, build_math_node, build_number_node
from .numerals import Numerals
from .rounding import count_decimal_places, round_to_units
from .steps import Relation, WorkedSteps
from .substitution import Elision
from .tree import Exact, Expr, Named, Number, Op, Operator, Sum, Var


class _Precedence(IntEnum):
    SUM = auto()
    PRODUCT = auto()
    FRACTION = auto()
    ATOM = auto()


_OPERATOR_PRECEDENCES = {
    Operator.ADD: _Precedence.SUM,
    Operator.SUBTRACT: _Precedence.SUM,
    Operator.MULTIPLY: _Precedence.PRODUCT,
    Operator.DIVIDE: _Precedence.FRACTION,
}
_INFIX_SIGNS = {
    Operator.ADD: MathNode(MathKind.SIGN, text="+"),
    Operator.SUBTRACT: MathNode(MathKind.SIGN, text="−"),
    Operator.MULTIPLY: MathNode(MathKind.SIGN, text="×"),
}
_ELLIPSIS = MathNode(MathKind.NAME, text="…")
# A named quantity with this symbol is printed as its formula.
_INLINE_SYMBOL = "Σ"
# These have one value for all the terms of a sum, so they take no index.
_CONSTANT_SYMBOLS = ("n", "β")
_MAX_DECIMAL_PLACES = 120


@cache_per_build
def typeset_steps(worked_steps: WorkedSteps, numerals: Numerals) -> tuple[tuple[Relation, MathNode], ...]:
    """Return the relation and the node of each step.

    Steps contain no words, so languages with equal `numerals` share the cached result.
    """
    return tuple([(step.relation, typeset_formula(step.expr, numerals, str)) for step in worked_steps.steps])


def typeset_formula(
    node: Expr, numerals: Numerals, translate_name: Callable[[str], str], index: str = ""
) -> MathNode:
    """Return the layout tree of `node`.

    Args:
        node: The formula.
        numerals: The separators for its numbers.
        translate_name: Maps the id of a quantity that has no symbol to its display name.
        index: The index of the enclosing sum, which becomes the subscript of each quantity.
    """
    match node:
        case Elision():
            return _ELLIPSIS
        case Number():
            return _typeset_number(node.value, node.decimal_places, node.role, numerals)
        case Op():
            operands = [typeset_formula(arg, numerals, translate_name, index) for arg in node.args]
            return _typeset_operation(node, operands)
        case Named() if node.symbol == _INLINE_SYMBOL:
            return typeset_formula(node.formula, numerals, translate_name)
        case Var() | Named():
            return _typeset_symbol(node, translate_name, index)
        case Sum():
            body = typeset_formula(node.body, numerals, translate_name, node.index)
            return build_math_node(MathKind.SUM, (_add_brackets(node.body, body, _Precedence.PRODUCT),))
        case _:
            assert_never(node)


def _typeset_operation(node: Op, operands: list[MathNode]) -> MathNode:
    """Return the layout of `node`, where `operands` are the layouts of `node.args`."""
    match node.operator:
        case Operator.DIVIDE:
            return build_math_node(MathKind.FRACTION, tuple(operands))
        case Operator.ADD | Operator.SUBTRACT | Operator.MULTIPLY:
            return _typeset_infix(node, operands)
        case Operator.SQRT:
            return build_math_node(MathKind.ROOT, tuple(operands))
        case Operator.ABS:
            return build_math_node(MathKind.ABSOLUTE, tuple(operands))
        case Operator.SQUARE:
            base = _add_brackets(node.args[0], operands[0], _Precedence.ATOM)
            return build_math_node(MathKind.POWER, (base, build_number_node("2")))
        case Operator.OR_ZERO:
            return operands[0]
        case _:
            assert_never(node.operator)


def _typeset_infix(node: Op, operands: list[MathNode]) -> MathNode:
    """Return a row of `operands`, separated by the sign of `node.operator`."""
    first = operands[0]
    if node.operator is Operator.MULTIPLY:
        first = _add_brackets(node.args[0], first, _Precedence.PRODUCT)
    row = [first]
    for arg, operand in zip(node.args[1:], operands[1:], strict=True):
        row.append(_INFIX_SIGNS[node.operator])
        # After a plus sign, only a negative literal needs brackets.
        if node.operator is Operator.ADD and isinstance(arg, Op):
            row.append(operand)
        else:
            row.append(_add_brackets(arg, operand, _Precedence.PRODUCT))
    return build_math_node(MathKind.ROW, tuple(row))


@cache_per_build
def _typeset_number(value: Exact, min_decimal_places: int, role: str, numerals: Numerals) -> MathNode:
    exact_decimal_places = count_decimal_places(value, _MAX_DECIMAL_PLACES) or 0
    units, decimal_places = round_to_units(value, max(min_decimal_places, exact_decimal_places))
    return build_math_node(MathKind.NUMBER, text=numerals.format_units(units, decimal_places), role=role)


def _typeset_symbol(node: Var | Named, translate_name: Callable[[str], str], index: str) -> MathNode:
    """Return the symbol or the translated name of `node`, with its own subscript or else `index`."""
    if isinstance(node, Named) and not node.symbol:
        base_text = translate_name(node.id)
        subscript = index
    else:
        base_text, _, subscript = node.symbol.partition("_")
        if not subscript and base_text not in (*_CONSTANT_SYMBOLS, index):
            subscript = index
    base = build_math_node(MathKind.NAME, text=base_text, role=node.role)
    if not subscript:
        return base
    return build_math_node(MathKind.SUBSCRIPT, (base, build_math_node(MathKind.NAME, text=subscript)))


def _add_brackets(node: Expr, layout: MathNode, min_precedence: _Precedence) -> MathNode:
    """Return `layout`, in brackets if the precedence of `node` is below `min_precedence`."""
    if _determine_precedence(node) < min_precedence:
        return build_math_node(MathKind.BRACKETS, (layout,))
    return layout


def _determine_precedence(node: Expr) -> _Precedence:
    match node:
        case Op():
            return _OPERATOR_PRECEDENCES.get(node.operator, _Precedence.ATOM)
        case Var() if node.symbol.startswith(_INLINE_SYMBOL):
            # A sum needs brackets under an exponent: (Σw)² is not Σw².
            return _Precedence.PRODUCT
        case Elision() | Var() | Named():
            return _Precedence.ATOM
        case Number():
            return _Precedence.SUM if node.value < 0 else _Precedence.ATOM
        case Sum():
            return _Precedence.PRODUCT
        case _:
            assert_never(node)
