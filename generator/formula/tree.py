"""The expression tree of a formula. Nodes compare by identity, so they are cheap cache keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import cast

type Exact = int | Fraction
type Expr = Number | Var | Named | Op | Sum


class Operator(StrEnum):
    """The operation of an `Op` node."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    SQUARE = "square"
    SQRT = "sqrt"
    ABS = "abs"
    OR_ZERO = "or_zero"


class _Operand:
    """The base class of all nodes. Python's arithmetic operators combine nodes into an `Op`."""

    def __add__(self, other: Expr | Exact) -> Op:
        return _build_associative_op(Operator.ADD, self, other)

    def __radd__(self, other: Exact) -> Op:
        return _build_associative_op(Operator.ADD, other, self)

    def __mul__(self, other: Expr | Exact) -> Op:
        return _build_associative_op(Operator.MULTIPLY, self, other)

    def __rmul__(self, other: Exact) -> Op:
        return _build_associative_op(Operator.MULTIPLY, other, self)

    def __sub__(self, other: Expr | Exact) -> Op:
        return _build_op(Operator.SUBTRACT, self, other)

    def __rsub__(self, other: Exact) -> Op:
        return _build_op(Operator.SUBTRACT, other, self)

    def __truediv__(self, other: Expr | Exact) -> Op:
        return _build_op(Operator.DIVIDE, self, other)

    def __abs__(self) -> Op:
        return _build_op(Operator.ABS, self)


@dataclass(frozen=True, eq=False)
class Number(_Operand):
    """A literal with a finite decimal expansion.

    Attributes:
        role: The outcome count that it represents ("tp", "fp", "fn" or "tn"), which selects its colour.
        decimal_places: The minimum number of decimal places to print.
    """

    value: Exact
    role: str = ""
    decimal_places: int = 0


@dataclass(frozen=True, eq=False)
class Var(_Operand):
    """An input, looked up by `name` in a scope. In `symbol`, an underscore starts a subscript."""

    name: str
    symbol: str
    role: str = ""


@dataclass(frozen=True, eq=False)
class Named(_Operand):
    """A quantity defined by `formula`. If `symbol` is empty, it is printed as the translation of `id`."""

    id: str
    formula: Expr
    symbol: str = ""
    role: str = ""


@dataclass(frozen=True, eq=False)
class Op(_Operand):
    """An operator applied to `args`.

    Attributes:
        reason: For a division, the message key that explains a zero denominator.
        indeterminate_reason: The key that replaces `reason` for 0/0, if it is not empty.
    """

    operator: Operator
    args: tuple[Expr, ...]
    reason: str = "zero_divisor"
    indeterminate_reason: str = ""


@dataclass(frozen=True, eq=False)
class Sum(_Operand):
    """The sum of `body` over the members of a series.

    Attributes:
        over: The name of the series.
        where: If set, members for which this formula is undefined are excluded.
        index: The printed summation index.
    """

    body: Expr
    over: str = "classes"
    where: Expr | None = None
    index: str = "k"


# These four constructors have mathematical names, so that a declaration reads as its formula.
def ratio(numerator: Expr, denominator: Expr, reason: str, indeterminate_reason: str = "") -> Op:
    """Return `numerator / denominator`, with the message keys that explain a zero denominator."""
    return Op(Operator.DIVIDE, (numerator, denominator), reason, indeterminate_reason)


def square(base: Expr) -> Op:
    """Return the square of `base`."""
    return Op(Operator.SQUARE, (base,))


def sqrt(radicand: Expr) -> Op:
    """Return the square root of `radicand`."""
    return Op(Operator.SQRT, (radicand,))


def or_zero(quantity: Expr) -> Op:
    """Return a formula that equals `quantity` where that is defined, and 0 elsewhere."""
    return Op(Operator.OR_ZERO, (quantity,))


def map_leaves(node: Expr, transform: Callable[[Expr], Expr]) -> Expr:
    """Return a copy of `node` with `transform` applied to each leaf. Any node but an `Op` is a leaf."""
    if isinstance(node, Op):
        return replace(node, args=tuple(map_leaves(arg, transform) for arg in node.args))
    return transform(node)


def list_leaves(node: Expr) -> list[Expr]:
    """Return the leaves of `node` from left to right. Any node but an `Op` is a leaf."""
    if isinstance(node, Op):
        return [*list_leaves(arg) for arg in node.args]
    return [node]


def iter_descendants(node: Expr) -> Iterator[Expr]:
    """Yield `node` and its descendants in pre-order, including those inside named quantities and sums."""
    yield node
    if isinstance(node, Named):
        yield from iter_descendants(node.formula)
    elif isinstance(node, Sum):
        yield from iter_descendants(node.body)
    elif isinstance(node, Op):
        for arg in node.args:
            yield from iter_descendants(arg)


@lru_cache(maxsize=1_000)
def collect_input_names(node: Expr) -> frozenset[str]:
    """Return the names of all the inputs that `node` reads."""
    return frozenset(descendant.name for descendant in iter_descendants(node) if isinstance(descendant, Var))


def _to_expr(operand: _Operand | Exact) -> Expr:
    if isinstance(operand, _Operand):
        return cast("Expr", operand)
    return Number(operand)


def _build_op(operator: Operator, *operands: _Operand | Exact) -> Op:
    return Op(operator, tuple(map(_to_expr, operands)))


def _build_associative_op(operator: Operator, left: _Operand | Exact, right: _Operand | Exact) -> Op:
    """Return `left operator right`, flattened: `a + b + c` is one node with three arguments."""
    if isinstance(left, Op) and left.operator is operator:
        return _build_op(operator, *left.args, right)
    return _build_op(operator, left, right)
