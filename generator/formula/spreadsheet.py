"""Conversion of a formula to a cell formula, in functions that Excel, LibreOffice and Google Sheets share.

An undefined value is a string that states its reason. Sums skip it, and other formulas propagate it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import assert_never

from .exact import Scope, Undefined
from .tree import Expr, Named, Number, Op, Operator, Sum, Var

# Excel limits a string literal in a formula to 255 characters.
_MAX_STRING_LENGTH = 250


class _Precedence(IntEnum):
    SUM = auto()
    PRODUCT = auto()
    ATOM = auto()


_OPERATOR_PRECEDENCES = {
    Operator.ADD: _Precedence.SUM,
    Operator.SUBTRACT: _Precedence.SUM,
    Operator.MULTIPLY: _Precedence.PRODUCT,
    Operator.DIVIDE: _Precedence.PRODUCT,
}


class MissingAddressError(LookupError):
    """The formula reads an input or a series that has no address on the sheet."""


@dataclass(frozen=True)
class Addresses:
    """The cell addresses that a formula can refer to. For a series, each address is a range.

    Attributes:
        inputs: Addresses by input name.
        quantities: The addresses of the quantities that have their own cell.
        series: The addresses of each series, by name.
        mask_range: For a series that also lists members to exclude, a range with 1 for each included one.
        masked_scope: The input values of an excluded member.
    """

    inputs: Mapping[str, str]
    quantities: Mapping[Expr, str] = frozendict()
    series: Mapping[str, Addresses] = frozendict()
    mask_range: str = ""
    masked_scope: Scope | None = None


def build_cell_formula(
    formula: Expr, addresses: Addresses, describe_undefined: Callable[[Undefined], str]
) -> str:
    """Return `formula` as a cell formula, with its leading equals sign.

    `describe_undefined` returns the text that the cell shows in place of an undefined value.

    Raises:
        MissingAddressError: If `addresses` lacks an input or a series that `formula` reads.
    """
    renderer = _FormulaRenderer(addresses, describe_undefined)
    text = renderer.render_node(formula)
    for condition, fallback in reversed(renderer.guards.items()):
        text = f"IF({condition},{fallback},{text})"
    return f"={text}"


@dataclass
class _FormulaRenderer:
    """Renders nodes, and collects in `guards` each condition for an undefined value, with its fallback."""

    addresses: Addresses
    describe_undefined: Callable[[Undefined], str]
    guards: dict[str, str] = field(default_factory=dict)

    def render_node(self, node: Expr, min_precedence: _Precedence = _Precedence.SUM) -> str:
        """Return the text of `node`, in brackets if its precedence is below `min_precedence`."""
        if address := self.addresses.quantities.get(node):
            if _can_be_undefined(node):
                self.guards[f"ISTEXT({address})"] = address
            return address
        match node:
            case Named():
                return self.render_node(node.formula, min_precedence)
            case Number():
                return f"{float(node.value):.15g}"
            case Var():
                if node.name not in self.addresses.inputs:
                    raise MissingAddressError(f"The input {node.name!r} has no address.")
                return self.addresses.inputs[node.name]
            case Sum():
                if node.over not in self.addresses.series:
                    raise MissingAddressError(f"The series {node.over!r} has no addresses.")
                return self._render_sum(node)
            case Op():
                text = self._render_operation(node)
                precedence = _OPERATOR_PRECEDENCES.get(node.operator, _Precedence.ATOM)
                return f"({text})" if precedence < min_precedence else text
            case _:
                assert_never(node)

    def _render_operation(self, node: Op) -> str:
        first = node.args[0]
        match node.operator:
            case Operator.OR_ZERO:
                return self.render_node(first)
            case Operator.SQUARE:
                return f"{self.render_node(first, _Precedence.ATOM)}^2"
            case Operator.SQRT:
                return f"SQRT({self.render_node(first)})"
            case Operator.ABS:
                return f"ABS({self.render_node(first)})"
            case Operator.ADD:
                return self._render_infix(node, _Precedence.SUM)
            case Operator.SUBTRACT | Operator.MULTIPLY:
                return self._render_infix(node, _Precedence.PRODUCT)
            case Operator.DIVIDE:
                text = self._render_infix(node, _Precedence.ATOM)
                if not isinstance(node.args[1], Number):
                    self._add_division_guard(node)
                return text
            case _:
                assert_never(node.operator)

    def _render_infix(self, node: Op, right_precedence: _Precedence) -> str:
        """Join the operands of `node`. All but the first get brackets below `right_precedence`."""
        left_operand = self.render_node(node.args[0], _OPERATOR_PRECEDENCES[node.operator])
        right_operands = [self.render_node(arg, right_precedence) for arg in node.args[1:]]
        return node.operator.join([left_operand, *right_operands])

    def _add_division_guard(self, division: Op) -> None:
        numerator, denominator = division.args
        if division.indeterminate_reason:
            indeterminate_text = self._render_undefined(Undefined(division.indeterminate_reason))
            infinite_text = self._render_undefined(Undefined(division.reason, is_infinite=True))
            fallback = f"IF({self.render_node(numerator)}>0,{infinite_text},{indeterminate_text})"
        else:
            fallback = self._render_undefined(Undefined(division.reason))
        if isinstance(denominator, Op) and denominator.operator is Operator.SQRT:
            # With weights, a rounding error can make the radicand slightly negative.
            condition = f"{self.render_node(denominator.args[0])}<=0"
        else:
            condition = f"{self.render_node(denominator)}=0"
        self.guards.setdefault(condition, fallback)

    def _render_undefined(self, value: Undefined) -> str:
        """Return the description of `value` as a string literal."""
        description = self.describe_undefined(value)[:_MAX_STRING_LENGTH]
        return '"' + description.replace('"', '""') + '"'

    def _render_sum(self, node: Sum) -> str:
        series = self.addresses.series[node.over]
        # Spreadsheet sums skip strings, so the guards of this renderer are not needed.
        range_renderer = _FormulaRenderer(series, self.describe_undefined)
        factor_ranges = [range_renderer.render_node(factor) for factor in _list_variable_factors(node.body)]

        criteria = []
        if node.where is not None:
            where_range = range_renderer.render_node(node.where)
            if where_range not in factor_ranges:
                criteria.append(f'{where_range},">=0"')
        if _needs_mask(node, series.masked_scope):
            criteria.append(f"{series.mask_range},1")

        if not factor_ranges:
            if node.where is None:
                return f"SUM({series.mask_range})"
            return f"COUNTIFS({','.join(criteria)})"
        if criteria:
            return f"SUMIFS({factor_ranges[0]},{','.join(criteria)})"
        if len(factor_ranges) > 1 or "^" in factor_ranges[0]:
            return f"SUMPRODUCT({','.join(factor_ranges)})"
        return f"SUM({factor_ranges[0]})"


def _list_variable_factors(node: Expr) -> list[Expr]:
    """Return the factors of `node` that are not literals. Any node but a product is its own only factor."""
    factors = node.args if isinstance(node, Op) and node.operator is Operator.MULTIPLY else (node,)
    return [factor for factor in factors if not isinstance(factor, Number)]


def _needs_mask(node: Sum, masked_scope: Scope | None) -> bool:
    """Return whether an excluded member, with the inputs in `masked_scope`, would change the sum `node`."""
    if masked_scope is None:
        return False
    return masked_scope.is_defined(node.where or node.body) and masked_scope.evaluate(node.body) != 0


def _can_be_undefined(node: Expr) -> bool:
    """Return whether `node` divides by anything but a literal, outside its sums."""
    if isinstance(node, Named):
        return _can_be_undefined(node.formula)
    if not isinstance(node, Op):
        return False
    if node.operator is Operator.DIVIDE and not isinstance(node.args[1], Number):
        return True
    return any(map(_can_be_undefined, node.args))
