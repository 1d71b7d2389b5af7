"""The first worked step of a formula: its inputs, named quantities and sums replaced by their values."""

from typing import assert_never

from .exact import Scope, Undefined
from .rounding import count_decimal_places
from .tree import Exact, Expr, Named, Number, Op, Operator, Sum, Var, list_leaves

# A value with more decimal places is printed as a fraction, or rounded.
MAX_EXACT_DECIMAL_PLACES = 8
_MAX_MEASUREMENT_DECIMAL_PLACES = 6
_MAX_COUNT_DECIMAL_PLACES = 4
_MAX_DENOMINATOR = 100_000
# A sum with more numbers or terms is abbreviated. Six fractions fit on one line of a phone's screen.
_MAX_SUM_NUMBERS = 12
_MAX_SUM_TERMS = 6


class Elision(Number):
    """The total of the terms that an abbreviated sum omits. It is printed as an ellipsis."""


class Unrounded(Number):
    """A value with no short exact form, whose number of decimal places is not chosen yet."""


def substitute_values(node: Expr, scope: Scope) -> Expr:
    """Return `node` as a tree of `Op` and `Number` nodes only, with the values in `scope`."""
    match node:
        case Op() if node.operator is Operator.OR_ZERO:
            quantity = node.args[0]
            return substitute_values(quantity, scope) if scope.is_defined(quantity) else Number(0)
        case Op():
            return Op(node.operator, tuple([substitute_values(arg, scope) for arg in node.args]))
        case Var():
            return _build_literal(scope.evaluate_defined(node), node.role, _is_measurement(node, scope))
        case Named():
            return _substitute_quantity(node, scope)
        case Sum():
            return _expand_sum(node, scope)
        case Number():
            return node
        case _:
            assert_never(node)


def substitute_decimal(leaf: Expr, scope: Scope) -> Expr:
    """Return the value of `leaf` as a decimal if it is a named quantity, and otherwise `leaf`."""
    if isinstance(leaf, Named):
        return _build_literal(scope.evaluate_defined(leaf), is_measurement=True)
    return leaf


def _is_measurement(node: Var, scope: Scope) -> bool:
    """Return whether the input `node` is a float, or a sum of weights that is too long to print exactly."""
    value = scope.inputs[node.name]
    return isinstance(value, float) or not _is_short_decimal(value)


def _is_short_decimal(value: Exact) -> bool:
    return isinstance(value, int) or count_decimal_places(value, _MAX_COUNT_DECIMAL_PLACES) is not None


def _build_literal(value: Exact, role: str = "", is_measurement: bool = False) -> Expr:
    """Return `value` as an exact decimal if that is short, and otherwise as a fraction or `Unrounded`."""
    max_decimal_places = _MAX_MEASUREMENT_DECIMAL_PLACES if is_measurement else MAX_EXACT_DECIMAL_PLACES
    if isinstance(value, int) or count_decimal_places(value, max_decimal_places) is not None:
        return Number(value, role)
    if is_measurement or value.denominator > _MAX_DENOMINATOR:
        return Unrounded(value, role)
    return Number(value.numerator) / value.denominator


def _substitute_quantity(quantity: Named, scope: Scope) -> Expr:
    """Return the value of `quantity`: if possible, the fraction of counts on which its own steps end."""
    formula = quantity.formula
    if isinstance(formula, Op) and formula.operator is Operator.DIVIDE:
        numerator = scope.evaluate(formula.args[0])
        denominator = scope.evaluate(formula.args[1])
        if (
            not isinstance(numerator, Undefined)
            and not isinstance(denominator, Undefined)
            and _is_short_decimal(numerator)
            and _is_short_decimal(denominator)
        ):
            return Number(numerator) / denominator
    value = scope.evaluate(quantity)
    if isinstance(value, Undefined):
        return Number(0) / 0
    return _build_literal(value, quantity.role)


def _expand_sum(node: Sum, scope: Scope) -> Expr:
    """Return the terms of `node` as an addition. In a long one, an `Elision` precedes the last term."""
    members = scope.select_members(node)
    if not members:
        return Number(0)
    first_term = substitute_values(node.body, members[0])
    if len(members) == 1:
        return first_term

    max_term_count = min(_MAX_SUM_TERMS, _MAX_SUM_NUMBERS // len(list_leaves(first_term)))
    if len(members) <= max(3, max_term_count):
        return Op(Operator.ADD, tuple(substitute_values(node.body, member) for member in members))

    leading_term_count = max(2, max_term_count - 3)
    printed_members = [*members[:leading_term_count], members[-1]]
    terms = [substitute_values(node.body, member) for member in printed_members]
    printed_total = sum(member.evaluate_defined(node.body) for member in printed_members)
    elision = Elision(scope.evaluate_defined(node) - printed_total)
    return Op(Operator.ADD, (*terms[:-1], elision, terms[-1]))
