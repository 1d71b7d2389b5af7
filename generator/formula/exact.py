"""Evaluation of a formula in exact rational arithmetic."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import assert_never

from .tree import Exact, Expr, Named, Number, Op, Operator, Sum, Var

_SQRT_SCALE = 10**40


@dataclass(frozen=True)
class Undefined:
    """The result of a division by zero.

    Attributes:
        reason: The key of the message that explains it.
        is_infinite: Whether the numerator was positive.
    """

    reason: str
    is_infinite: bool = False


type Value = Exact | Undefined


@dataclass(eq=False)
class Scope:
    """The input values of a formula, with a cache of its named quantities and sums.

    Attributes:
        inputs: Values by input name. A float is a measurement, which is printed rounded, after ≈.
        series: One scope for each member, by series name.
    """

    inputs: Mapping[str, Exact | float] = frozendict()
    series: Mapping[str, Sequence[Scope]] = frozendict()
    _cache: dict[Named | Sum, Value] = field(default_factory=dict)

    def evaluate(self, node: Expr) -> Value:
        """Return the exact value of `node`, or `Undefined` if it divides by zero."""
        match node:
            case Var():
                value = self.inputs[node.name]
                return Fraction(value) if isinstance(value, float) else value
            case Op():
                return _apply_operator(node, [self.evaluate(arg) for arg in node.args])
            case Number():
                return node.value
            case Named():
                if node not in self._cache:
                    self._cache[node] = self.evaluate(node.formula)
                return self._cache[node]
            case Sum():
                if node not in self._cache:
                    self._cache[node] = self._evaluate_sum(node)
                return self._cache[node]
            case _:
                assert_never(node)

    def is_defined(self, node: Expr) -> bool:
        """Return whether `node` has a value in this scope."""
        return not isinstance(self.evaluate(node), Undefined)

    def evaluate_defined(self, node: Expr) -> Exact:
        """Return the exact value of `node`, which the caller knows to be defined."""
        value = self.evaluate(node)
        assert not isinstance(value, Undefined), value
        return value

    def select_members(self, node: Sum) -> Sequence[Scope]:
        """Return the scopes of the series members that the sum `node` includes."""
        members = self.series[node.over]
        if node.where is None:
            return members
        return [member for member in members if member.is_defined(node.where)]

    def _evaluate_sum(self, node: Sum) -> Value:
        # Each addition of two Fractions computes a gcd, and terms often share a denominator.
        numerator_by_denominator: Counter[int] = Counter()
        for member, multiplicity in Counter(self.select_members(node)).items():
            term = member.evaluate(node.body)
            if isinstance(term, Undefined):
                return term
            numerator_by_denominator[term.denominator] += multiplicity * term.numerator
        common_denominator = math.lcm(*numerator_by_denominator)
        total_numerator = sum(
            numerator * (common_denominator // denominator)
            for denominator, numerator in numerator_by_denominator.items()
        )
        if common_denominator == 1:
            return total_numerator
        return Fraction(total_numerator, common_denominator)


def _apply_operator(node: Op, values: list[Value]) -> Value:
    """Return `node.operator` applied to `values`. The first undefined operand propagates."""
    operands: list[Exact] = []
    for value in values:
        if isinstance(value, Undefined):
            return 0 if node.operator is Operator.OR_ZERO else value
        operands.append(value)
    first = operands[0]
    match node.operator:
        case Operator.DIVIDE:
            return _compute_quotient(node, first, operands[1])
        case Operator.ADD:
            return sum(operands[1:], first)
        case Operator.SUBTRACT:
            return first - operands[1]
        case Operator.MULTIPLY:
            return math.prod(operands[1:], start=first)
        case Operator.SQUARE:
            return first * first
        case Operator.SQRT:
            return _compute_sqrt(first)
        case Operator.ABS:
            return max(first, -first)
        case Operator.OR_ZERO:
            return first
        case _:
            assert_never(node.operator)


def _compute_quotient(division: Op, numerator: Exact, denominator: Exact) -> Value:
    if denominator:
        return Fraction(numerator, denominator)
    if numerator == 0 and division.indeterminate_reason:
        return Undefined(division.indeterminate_reason)
    return Undefined(division.reason, is_infinite=numerator > 0)


def _compute_sqrt(radicand: Exact) -> Exact:
    """Return the square root of `radicand`: exact if it is rational, otherwise accurate to 40 digits."""
    scaled_root = math.isqrt(radicand.numerator * radicand.denominator * _SQRT_SCALE**2)
    return Fraction(scaled_root, radicand.denominator * _SQRT_SCALE)
