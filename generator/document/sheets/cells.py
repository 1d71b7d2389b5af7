"""Builds the cells of a model's sheet, and defines its columns."""

from dataclasses import dataclass

from ...formula.exact import Scope, Undefined
from ...formula.math_nodes import format_linear
from ...formula.spreadsheet import Addresses, MissingAddressError, build_cell_formula
from ...formula.tree import Exact, Named, Var
from ...i18n.prose import RoundedNumber
from ...metrics import per_class
from ...metrics.metric import Metric
from ...stats.estimate import Estimate
from ..context import ReportContext
from ..derivations import typeset_formula
from .nodes import CellStyle, SheetCell

NAME_COLUMN = 0
# It holds a quantity's notation, or the heading of a table's row.
LABEL_COLUMN = 1
FIRST_VALUE_COLUMN = 2

# 1 for a class that occurs as an actual or a predicted label, otherwise 0. Averages skip the latter.
OBSERVED_FLAG = Var("counted", "")
_MARGIN_MESSAGE_KEYS = {per_class.SUPPORT: "table.support", per_class.PREDICTED: "axis.predicted"}


@dataclass(frozen=True)
class CellFactory:
    """Builds sheet cells for the model of `context`."""

    context: ReportContext

    def build_message_cell(self, key: str, style: CellStyle) -> SheetCell:
        """Return a cell with the message `key`."""
        return SheetCell(self.context.translator.translate_to_string(key), style)

    def build_class_cell(self, class_index: int, style: CellStyle) -> SheetCell:
        """Return a cell with the name of a class."""
        return SheetCell(self.context.class_names.display_names[class_index], style)

    def build_amount_cell(
        self, amount: Exact | float, style: CellStyle = CellStyle.PLAIN, formula: str = ""
    ) -> SheetCell:
        """Return the cell of `amount`, a count or a sum of weights."""
        amounts = self.context.amounts
        return SheetCell(float(amount), style, formula, amounts.decimal_places if amounts.is_weighted else 0)

    def build_quantity_cell(self, quantity: Named, addresses: Addresses, scope: Scope) -> SheetCell:
        """Return the value of `quantity` in `scope`, with its formula over `addresses`.

        If the formula reads an input that has no address, the cell holds a stored value.
        """
        value = scope.evaluate(quantity)
        try:
            formula = build_cell_formula(quantity.formula, addresses, self._describe_undefined)
            style = CellStyle.PLAIN
        except MissingAddressError:
            formula = ""
            style = CellStyle.STORED
        if isinstance(value, int) and not isinstance(quantity, Metric):
            return self.build_amount_cell(value, style, formula)

        is_rate = isinstance(quantity, Metric) and quantity.is_rate
        digits = self.context.amounts.choose_decimal_places(quantity)
        content: str | float
        if isinstance(value, Undefined):
            content = self._describe_undefined(value)
            # The cell needs a number format for when an edit makes the value defined.
            rounded = self.round_value(0, is_rate, digits)
        else:
            content = float(value)
            rounded = self.round_value(value, is_rate, digits)
        return SheetCell(content, style, formula, rounded.decimal_places, rounded.is_percent)

    def round_value(self, value: Exact, is_rate: bool, digits: int | None = None) -> RoundedNumber:
        """Return `value` rounded as the report's tables round it."""
        rounded = self.context.numbers.build_cell(Estimate(value, is_rate=is_rate), digits=digits).rounded
        assert rounded is not None
        return rounded

    def build_caption_cells(
        self, quantity: Var | Named, value_cell: SheetCell
    ) -> tuple[SheetCell, SheetCell]:
        """Return the name of `quantity` and its notation, or a notice if `value_cell` is a stored value."""
        if isinstance(quantity, Var):
            return self._build_variable_captions(quantity)
        name_cell = SheetCell(self._format_name(quantity), CellStyle.NAME)
        if value_cell.style is CellStyle.STORED:
            return name_cell, self.build_message_cell("sheet.stored", CellStyle.STORED)
        return name_cell, SheetCell(
            format_linear(typeset_formula(self.context, quantity)), CellStyle.NOTATION
        )

    def _build_variable_captions(self, variable: Var) -> tuple[SheetCell, SheetCell]:
        """Return the name and the description of `variable`, which is an outcome or `OBSERVED_FLAG`."""
        if variable is OBSERVED_FLAG:
            return self.build_message_cell("sheet.counted", CellStyle.NAME), SheetCell("", CellStyle.NOTATION)
        symbol_cell = SheetCell(variable.symbol, CellStyle(variable.role))
        return symbol_cell, self.build_message_cell(f"count.{variable.name}", CellStyle.NOTATION)

    def _format_name(self, quantity: Named) -> str:
        if key := _MARGIN_MESSAGE_KEYS.get(quantity):
            return f"{self.context.translator.translate_to_string(key)} ({quantity.symbol})"
        return quantity.symbol or self.context.metric_names.format_plain_title(quantity)

    def _describe_undefined(self, value: Undefined) -> str:
        """Return the text that a cell shows for `value`, including the reason."""
        translator = self.context.translator
        name = self.context.numbers.format_number(value)
        reason = translator.translate(f"reason.{value.reason}")
        return translator.translate_to_string("format.fact", name=name, value=reason)
