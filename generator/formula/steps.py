"""The worked steps of a formula: the substituted values, the reduced arithmetic and the result.

Each relation is determined by evaluating the steps as they are printed, so `=` and `≈` are always correct.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from ..caches import cache_per_build
from .exact import Scope, Undefined, Value
from .rounding import count_decimal_places, round_to_number, round_to_units
from .substitution import MAX_EXACT_DECIMAL_PLACES, Elision, Unrounded, substitute_decimal, substitute_values
from .tree import Exact, Expr, Named, Number, Op, Operator, list_leaves, map_leaves

# The operands of a step have fewer than this many decimal places beyond those of the result.
_GUARD_DIGIT_LIMIT = 12
_MAX_OPERAND_DECIMAL_PLACES = 5
# The sizes of a line, in numbers, that decide how many intermediate steps it gets.
_MAX_SHORT_LINE_SIZE = 6
_MAX_MEDIUM_LINE_SIZE = 9
# Evaluates lines, which contain only literals.
_EMPTY_SCOPE = Scope()


class Relation(StrEnum):
    """The sign between a step and the previous one."""

    EQUAL = "="
    APPROXIMATE = "≈"


@dataclass(frozen=True, eq=False)
class Step:
    """One line of a derivation, and its relation to the previous line."""

    relation: Relation
    expr: Expr


@dataclass(frozen=True, eq=False)
class WorkedSteps:
    """The steps that follow a formula. Unless `value` is undefined, the last step is the result."""

    steps: tuple[Step, ...]
    value: Value


@cache_per_build
def derive_steps(quantity: Named, scope: Scope, digits: int, use_decimals: bool = False) -> WorkedSteps:
    """Return the steps from the formula of `quantity` to its value.

    Args:
        quantity: The quantity to derive.
        scope: The values of its inputs.
        digits: The number of decimal places of a result that is not a count.
        use_decimals: Whether to substitute other named quantities as decimals, not as fractions of counts.
    """
    value = scope.evaluate(quantity)
    formula = quantity.formula
    if use_decimals:
        formula = map_leaves(formula, lambda leaf: substitute_decimal(leaf, scope))
    first_line = substitute_values(formula, scope)

    if isinstance(value, Undefined):
        lines = _list_reductions(_round_operands(first_line, digits))
        return WorkedSteps(tuple(Step(Relation.EQUAL, line) for line in lines), value)

    is_count = isinstance(value, int) and not _has_operator(quantity.formula, Operator.DIVIDE)
    result = Number(value, quantity.role) if is_count else round_to_number(value, digits)
    lines = [*_build_intermediate_lines(first_line, result), result]
    return WorkedSteps(_assign_relations(lines, value), value)


def _build_intermediate_lines(first_line: Expr, result: Number) -> list[Expr]:
    """Return the lines to print before `result`. Each one reproduces `result` on a calculator."""
    # Later lines are derived from the rounded operands, because a reader has no others.
    lines = _list_reductions(_round_to_reproduce(first_line, result) or first_line)
    needs_decimal_line = len(lines) < 3 or len(list_leaves(lines[-1])) > _MAX_SHORT_LINE_SIZE
    if needs_decimal_line and (decimal_line := _convert_operands_to_decimals(lines[-1])):
        lines.append(decimal_line)
    rounded_lines = [_round_to_reproduce(line, result) for line in lines]
    return [line for line in rounded_lines if isinstance(line, Op)]


def _assign_relations(lines: Sequence[Expr], exact_value: Exact) -> tuple[Step, ...]:
    """Return a step for each line. The first line is compared with `exact_value`."""
    steps = []
    previous_value = exact_value
    for line in lines:
        line_value = _EMPTY_SCOPE.evaluate_defined(line)
        steps.append(Step(Relation.EQUAL if line_value == previous_value else Relation.APPROXIMATE, line))
        previous_value = line_value
    return tuple(steps)


def _has_operator(node: Expr, operator: Operator) -> bool:
    return isinstance(node, Op) and node.operator is operator


def _list_reductions(line: Expr) -> list[Expr]:
    """Return `line` followed by its exact reductions: one for a short line, at most two for a long one."""
    reductions = [line]
    while (reduced := _reduce_innermost(reductions[-1])) is not reductions[-1]:
        reductions.append(reduced)
    if len(reductions) < 3:
        return reductions
    line_size = len(list_leaves(line))
    max_size_for_one_reduction = _MAX_SHORT_LINE_SIZE if len(reductions) == 3 else _MAX_MEDIUM_LINE_SIZE
    if line_size <= max_size_for_one_reduction:
        return [line, reductions[-1]]
    return [line, reductions[1], reductions[-1]]


def _reduce_innermost(node: Expr) -> Expr:
    """Evaluate the innermost operations that need no rounding. Return `node` itself if there are none."""
    if not isinstance(node, Op):
        return node
    if node.operator not in (Operator.DIVIDE, Operator.SQRT) and all(map(_is_exact_literal, node.args)):
        return _evaluate_to_literal(node, MAX_EXACT_DECIMAL_PLACES)
    args = tuple([_reduce_innermost(arg) for arg in node.args])
    return node if args == node.args else Op(node.operator, args)


def _is_exact_literal(node: Expr) -> bool:
    if isinstance(node, Elision):
        return count_decimal_places(node.value) is not None
    return type(node) is Number


def _evaluate_to_literal(node: Op, max_decimal_places: int) -> Number:
    """Return the value of `node`, as `Unrounded` if it has more than `max_decimal_places`."""
    value = _EMPTY_SCOPE.evaluate_defined(node)
    if count_decimal_places(value, max_decimal_places) is None:
        return Unrounded(value)
    return Number(value)


def _convert_operands_to_decimals(line: Expr) -> Expr | None:
    """Return the outermost operation of `line` with decimal operands, for a calculator.

    Return None if all the operands are literals already, or if one is an `Elision`.
    """
    if not isinstance(line, Op) or not any(isinstance(arg, Op) for arg in line.args):
        return None
    if any(isinstance(arg, Elision) for arg in line.args):
        return None
    if line.operator is Operator.SUBTRACT and _has_operator(line.args[0], Operator.ADD):
        # `a + b − c` is printed as one row, so `a` and `b` stay separate.
        addition, subtrahend = line.args
        decimal_addition = _convert_operands_to_decimals(addition) or addition
        return replace(line, args=(decimal_addition, _convert_to_decimal(subtrahend)))
    return replace(line, args=tuple(map(_convert_to_decimal, line.args)))


def _convert_to_decimal(node: Expr) -> Expr:
    return _evaluate_to_literal(node, _MAX_OPERAND_DECIMAL_PLACES) if isinstance(node, Op) else node


def _round_to_reproduce(line: Expr, result: Number) -> Expr | None:
    """Return `line` with the fewest decimal places from which a calculator obtains `result`, or None."""
    if not any(isinstance(leaf, Unrounded) for leaf in list_leaves(line)):
        return line
    decimal_places = result.decimal_places
    expected_units, _ = round_to_units(result.value, decimal_places)
    for digits in range(decimal_places + 1, decimal_places + _GUARD_DIGIT_LIMIT):
        rounded_line = _round_operands(line, digits)
        value = _EMPTY_SCOPE.evaluate(rounded_line)
        if not isinstance(value, Undefined) and _round_half_up(value, decimal_places) == expected_units:
            return rounded_line
    return None


def _round_half_up(value: Exact, decimal_places: int) -> int:
    """Return `value` in units of `10**-decimal_places`. Unlike `round_to_units`, never add places."""
    units = int(abs(value) * 10**decimal_places + Fraction(1, 2))
    return units if value >= 0 else -units


def _round_operands(line: Expr, digits: int) -> Expr:
    """Return `line` with each `Unrounded` leaf rounded to `digits` decimal places."""

    def round_leaf(leaf: Expr) -> Expr:
        if isinstance(leaf, Unrounded):
            return replace(round_to_number(leaf.value, digits), role=leaf.role)
        return leaf

    return map_leaves(line, round_leaf)
