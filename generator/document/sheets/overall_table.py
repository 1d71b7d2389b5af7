"""Writes the overall metrics to a model's sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...formula.spreadsheet import Addresses
from ...formula.tree import Expr, Named
from ...metrics import overall, per_class
from ...metrics.metric import Measure, Metric, Outcome
from ..context import ReportContext
from .cells import FIRST_VALUE_COLUMN, LABEL_COLUMN, NAME_COLUMN, CellFactory
from .class_table import ClassTable
from .nodes import CellStyle, Position, Sheet, SheetCell, format_address


@dataclass(frozen=True)
class OverallTable:
    """A column heading at `head_row`, then a row for the total and one for each of `quantities`."""

    context: ReportContext
    sheet: Sheet
    quantities: Sequence[Named]
    head_row: int

    @property
    def total_position(self) -> Position:
        """The cell of the number of samples, or of the sum of their weights."""
        return self.head_row + 1, FIRST_VALUE_COLUMN

    @property
    def end_row(self) -> int:
        """The first row below the table."""
        return self._first_quantity_row + len(self.quantities)

    @property
    def _first_quantity_row(self) -> int:
        return self.head_row + 2

    def build_addresses(
        self, class_table: ClassTable, extra_inputs: Mapping[str, str], extra_series: Mapping[str, Addresses]
    ) -> Addresses:
        """Return the addresses that overall formulas read: this table, `class_table` and the extra tables."""
        last_offset = len(class_table.class_order) - 1
        scored_classes = class_table.build_addresses(0, self.context.task.class_count - 1)
        all_labels = class_table.build_addresses(0, last_offset)
        # The positive class, if any, is first. The label for invalid answers, if any, is last.
        first_class = class_table.build_addresses(0, 0)
        last_label = class_table.build_addresses(last_offset, last_offset)
        inputs = {
            **class_table.shared_inputs,
            **extra_inputs,
            "largest_support": f"MAX({all_labels.quantities[per_class.SUPPORT]})",
            "labels": f"SUM({scored_classes.mask_range})",
            "invalid": last_label.quantities[per_class.PREDICTED],
            "found": first_class.inputs[Outcome.TP],
            "alarms": first_class.inputs[Outcome.FP],
        }
        quantities: dict[Expr, str] = {
            quantity: format_address((row, FIRST_VALUE_COLUMN))
            for row, quantity in enumerate(self.quantities, self._first_quantity_row)
        }
        if total_address := quantities.get(self.context.model.cost_metrics.total):
            inputs["model_cost"] = total_address
        return Addresses(inputs, quantities, {**extra_series, "classes": scored_classes, "rows": all_labels})

    def write_metrics(self, addresses: Addresses) -> dict[Measure, Position]:
        """Write the table with formulas over `addresses`, and return the position of each metric."""
        sheet = self.sheet
        factory = CellFactory(self.context)
        sheet.set_cell((self.head_row - 1, 0), factory.build_message_cell("overall.title", CellStyle.HEADING))
        sheet.set_cell(
            (self.head_row, FIRST_VALUE_COLUMN), factory.build_message_cell("table.value", CellStyle.HEAD)
        )
        sheet.set_cell((self.head_row + 1, NAME_COLUMN), SheetCell(overall.N.symbol, CellStyle.NAME))
        sheet.set_cell(self.total_position, self._build_total_cell(factory, addresses))

        positions: dict[Measure, Position] = {}
        for row, quantity in enumerate(self.quantities, self._first_quantity_row):
            value_cell = factory.build_quantity_cell(
                quantity, addresses, self.context.model.get_overall_scope(quantity)
            )
            name_cell, notation_cell = factory.build_caption_cells(quantity, value_cell)
            sheet.set_cell((row, NAME_COLUMN), name_cell)
            sheet.set_cell((row, LABEL_COLUMN), notation_cell)
            sheet.set_cell((row, FIRST_VALUE_COLUMN), value_cell)
            if isinstance(quantity, Metric):
                positions[Measure(quantity)] = (row, FIRST_VALUE_COLUMN)
        return positions

    def _build_total_cell(self, factory: CellFactory, addresses: Addresses) -> SheetCell:
        """Return the total as the sum of the supports or, if they don't sum to it, as an input."""
        total = self.context.counts.total
        task = self.context.task
        if not (task.has_confusion_matrix or task.is_partition):
            return factory.build_amount_cell(total, CellStyle.INPUT)
        supports = addresses.series["rows"].quantities[per_class.SUPPORT]
        return factory.build_amount_cell(total, formula=f"=SUM({supports})")
