"""Writes the cells that the total cost and the saving read, below a model's cost matrix."""

from collections.abc import Sequence

from ...formula.tree import Exact
from ...metrics.costs import SAVING
from ...metrics.metric import Measure
from ..context import ReportContext
from .cells import FIRST_VALUE_COLUMN, NAME_COLUMN
from .matrices import MatrixRange
from .nodes import CellStyle, Position, Sheet, SheetCell, format_address
lazy from .comparison import ModelSheet

# The key, among a sheet's positions, of the cell with the cost that the saving is measured from.
REFERENCE_COST = Measure(SAVING, 0)


def write_cost_inputs(
    context: ReportContext, sheet: Sheet, matrix: MatrixRange, costs: MatrixRange, class_order: Sequence[int]
) -> tuple[dict[str, str], Position]:
    """Append the inputs of the cost metrics. Return their addresses, and the reference cost's position."""
    model = context.model
    translate = context.translator.translate_to_string
    decimal_places = context.amounts.choose_decimal_places(SAVING) or 0

    def append_row(name: str, value: Exact | float, formula: str = "") -> Position:
        row = sheet.next_row
        style = CellStyle.PLAIN if formula else CellStyle.INPUT
        sheet.set_cell((row, NAME_COLUMN), SheetCell(name, CellStyle.NAME))
        sheet.set_cell((row, FIRST_VALUE_COLUMN), SheetCell(float(value), style, formula, decimal_places))
        return row, FIRST_VALUE_COLUMN

    sheet.next_row += 1
    inputs = {}
    # The cost of predicting one class for all samples: each row's total times its cost in that column.
    row_totals = format_address(
        (matrix.first_row, matrix.total_column), (matrix.first_row + costs.row_count - 1, matrix.total_column)
    )
    constant_costs = {
        class_index: f"SUMPRODUCT({row_totals},"
        f"{format_address((costs.first_row, column), (costs.total_row - 1, column))})"
        for column, class_index in enumerate(class_order[: costs.row_count], FIRST_VALUE_COLUMN)
    }
    if column_costs := context.evaluation.column_costs:
        column_cost = model.inputs.overall_scope.inputs["column_cost"]
        inputs["column_cost"] = format_address(
            append_row(f"{translate('costs.column_sums')} (A)", column_cost)
        )
        for actual in column_costs.column_names:
            class_cost = model.inputs.sum_row_costs(
                column_costs.values * (context.evaluation.actual == actual)
            )
            label = context.class_names.display_names[actual]
            name = translate("classes.of_model", label=translate("costs.all_wrong"), model=label)
            constant_costs[1 - actual] += "+" + format_address(append_row(name, class_cost))
    formula = f"=MIN({','.join(constant_costs.values())})"
    if model.inputs.run_count != 1:
        inputs["run_count"] = format_address(
            append_row(f"{translate('costs.run_count')} (R)", model.inputs.run_count)
        )
        formula += f"/{inputs['run_count']}"
    reference_cost = model.saving.scope.inputs["reference_cost"]
    position = append_row(f"{translate('costs.reference')} (T₀)", reference_cost, formula)
    if model.saving.estimate.number is not None:
        inputs["reference_cost"] = format_address(position)
    return inputs, position


def link_baseline_costs(model_sheets: Sequence[ModelSheet]) -> None:
    """Make the reference cost of each model that has a baseline refer to the baseline's total cost."""
    sheet_by_model = {model_sheet.context.model: model_sheet for model_sheet in model_sheets}
    for model, model_sheet in sheet_by_model.items():
        position = model_sheet.positions.get(REFERENCE_COST)
        if position is None or model.saving.constant_class is not None:
            continue
        baseline = sheet_by_model[model.saving.reference]
        total_position = baseline.positions.get(Measure(baseline.context.model.cost_metrics.total))
        cell = model_sheet.sheet.cells[position]
        if total_position is None:
            cell = SheetCell(cell.value, CellStyle.STORED, "", cell.decimal_places)
        else:
            formula = f"='{baseline.sheet.name}'!{format_address(total_position)}"
            cell = SheetCell(cell.value, cell.style, formula, cell.decimal_places)
        model_sheet.sheet.cells[position] = cell
