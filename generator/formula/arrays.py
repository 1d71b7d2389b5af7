"""Evaluation and reverse-mode differentiation of a formula on float arrays. An undefined value is NaN."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import assert_never

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tree import Expr, Named, Number, Op, Operator, Sum, Var

type Array = NDArray[np.float64]
type Gradient = dict[str, Array]
type _Floats = Array | np.float64
# Takes a node's adjoint, the derivative of the result with respect to that node, and accumulates the
# derivatives with respect to the inputs below it in a gradient.
type _Backward = Callable[[_Floats, Gradient], None]


@dataclass(frozen=True)
class ArrayScope:
    """The input values of a formula, as arrays that broadcast together.

    Attributes:
        inputs: Arrays or scalars by input name.
        series: By series name, a scope whose arrays have one element for each member.
    """

    inputs: Mapping[str, ArrayLike]
    series: Mapping[str, ArrayScope] = frozendict()

    def evaluate(self, node: Expr) -> Array:
        """Return the elementwise value of `node`, with NaN where it is undefined."""
        with np.errstate(all="ignore"):
            value, _ = self._run_forward(node)
            return np.asarray(value, dtype=float)

    def compute_gradient(self, node: Expr) -> Gradient:
        """Return the derivative of `node` by input name. The key of a series' input is `series.input`."""
        gradient: Gradient = {}
        with np.errstate(all="ignore"):
            value, backward = self._run_forward(node)
            backward(np.ones_like(value), gradient)
        return gradient

    @cached_property
    def _all_members_mask(self) -> NDArray[np.bool_]:
        """True for each member of the series that this scope represents."""
        return np.ones(np.broadcast_shapes(*map(np.shape, self.inputs.values())), dtype=bool)

    def _run_forward(self, node: Expr, key_prefix: str = "") -> tuple[_Floats, _Backward]:
        """Return the value of `node` and its backward pass, whose gradient keys start with `key_prefix`."""
        match node:
            case Named():
                return self._run_forward(node.formula, key_prefix)
            case Number():
                return np.float64(node.value), lambda adjoint, gradient: None
            case Var():
                return self._run_forward_input(node, key_prefix)
            case Sum():
                return self._run_forward_sum(node)
            case Op():
                return self._run_forward_operation(node, key_prefix)
            case _:
                assert_never(node)

    def _run_forward_input(self, node: Var, key_prefix: str) -> tuple[_Floats, _Backward]:
        key = key_prefix + node.name

        def run_backward(adjoint: _Floats, gradient: Gradient) -> None:
            gradient[key] = gradient.get(key, 0) + np.where(np.isfinite(adjoint), adjoint, 0)

        return np.asarray(self.inputs[node.name], dtype=float), run_backward

    def _run_forward_sum(self, node: Sum) -> tuple[_Floats, _Backward]:
        members = self.series[node.over]
        included = members._all_members_mask
        if node.where is not None:
            included = ~np.isnan(members.evaluate(node.where))
        terms, body_backward = members._run_forward(node.body, f"{node.over}.")

        def run_backward(adjoint: _Floats, gradient: Gradient) -> None:
            body_backward(adjoint * included, gradient)

        return np.where(included, terms, 0).sum(), run_backward

    def _run_forward_operation(self, node: Op, key_prefix: str) -> tuple[_Floats, _Backward]:
        results = [self._run_forward(arg, key_prefix) for arg in node.args]
        operands = [operand for operand, _ in results]
        value = _apply_operator(node.operator, operands)

        def run_backward(adjoint: _Floats, gradient: Gradient) -> None:
            partials = _compute_partials(node.operator, operands, value)
            for (_, operand_backward), partial in zip(results, partials, strict=True):
                operand_backward(adjoint * partial, gradient)

        return value, run_backward


def _apply_operator(operator: Operator, operands: list[_Floats]) -> _Floats:
    first = operands[0]
    match operator:
        case Operator.DIVIDE:
            return first / _replace_zeros_with_nan(operands[1])
        case Operator.ADD:
            return sum(operands[1:], first)
        case Operator.SUBTRACT:
            return first - operands[1]
        case Operator.MULTIPLY:
            return math.prod(operands[1:], start=first)
        case Operator.SQUARE:
            return first * first
        case Operator.SQRT:
            return np.sqrt(first)
        case Operator.ABS:
            return np.abs(first)
        case Operator.OR_ZERO:
            return np.where(np.isnan(first), 0, first)
        case _:
            assert_never(operator)


def _compute_partials(operator: Operator, operands: list[_Floats], value: _Floats) -> Sequence[_Floats | int]:
    """Return the partial derivative with respect to each operand of an operation whose result is `value`."""
    match operator:
        case Operator.DIVIDE:
            reciprocal = 1 / _replace_zeros_with_nan(operands[1])
            return [reciprocal, -value * reciprocal]
        case Operator.ADD:
            return [1] * len(operands)
        case Operator.SUBTRACT:
            return [1, -1]
        case Operator.MULTIPLY:
            return [math.prod(operands[:index] + operands[index + 1 :]) for index in range(len(operands))]
        case Operator.SQUARE:
            return [2 * operands[0]]
        case Operator.SQRT:
            return [0.5 / value]
        case Operator.ABS:
            return [np.sign(operands[0])]
        case Operator.OR_ZERO:
            return [np.where(np.isnan(operands[0]), 0.0, 1.0)]
        case _:
            assert_never(operator)


def _replace_zeros_with_nan(denominator: _Floats) -> _Floats:
    if denominator.all():
        return denominator
    return np.where(denominator == 0, np.nan, denominator)
