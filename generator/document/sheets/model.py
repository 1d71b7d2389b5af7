"""Lays out one model's sheet: its confusion matrix, and a formula for every number that follows from it."""

from ...data.design import DesignRole
from ...formula.spreadsheet import Addresses
from ...i18n.prose import Text
from ...metrics.metric import Measure
from ..context import ReportContext
from .class_table import ClassTable
from .costs import REFERENCE_COST, write_cost_inputs
from .distances import write_distance_table
from .matrices import MatrixRange, MatrixTables
from .nodes import Position, Sheet, format_address
from .overall_table import OverallTable
from .quantities import select_class_quantities, select_overall_quantities
from .replicates import write_replicate_table

# The rows above a table's head row: an empty row and the heading.
_HEADING_ROW_COUNT = 2


def should_show_matrix(context: ReportContext) -> bool:
    """Return whether the sheet has a confusion matrix. Otherwise its inputs are per-class counts."""
    return context.task.has_confusion_matrix and not context.layout.has_many_classes


def write_model_tables(context: ReportContext, sheet: Sheet) -> dict[Measure, Position]:
    """Append the tables of the context's model to `sheet`, and return the position of each metric."""
    sheet.append_line(_describe_sheet(context))
    class_order = _order_classes(context)
    matrix_tables = MatrixTables(context, sheet, class_order)
    shared_inputs = _format_parameters(context)

    matrix: MatrixRange | None = None
    if _is_area_matrix(context):
        matrix, shared_inputs["area"] = matrix_tables.write_area_matrix()
    elif should_show_matrix(context):
        matrix = matrix_tables.write_confusion_matrix()

    class_table, overall_table = _build_metric_tables(context, sheet, class_order, matrix, shared_inputs)
    positions = class_table.write_classes()

    extra_inputs: dict[str, str] = {}
    extra_series: dict[str, Addresses] = {}
    if matrix:
        # The overall table refers to the tables below it, so they are written first.
        sheet.next_row = overall_table.end_row
        if distance_scopes := context.model.inputs.overall_scope.series.get("distances"):
            extra_series["distances"], extra_inputs = write_distance_table(
                context, sheet, matrix, distance_scopes
            )
        if context.evaluation.costs:
            extra_series["costs"], costs = matrix_tables.write_costs(matrix)
            cost_inputs, positions[REFERENCE_COST] = write_cost_inputs(
                context, sheet, matrix, costs, class_order
            )
            extra_inputs |= cost_inputs

    addresses = overall_table.build_addresses(class_table, extra_inputs, extra_series)
    positions |= overall_table.write_metrics(addresses)
    positions |= class_table.write_averages(addresses)
    for breakdown in context.model.replicate_breakdowns:
        write_replicate_table(context, sheet, breakdown)
    return positions


def _is_area_matrix(context: ReportContext) -> bool:
    """Return whether the matrix is that of a map whose strata are its predicted classes, one to a column."""
    design = context.evaluation.design
    has_class_strata = design.total_area is not None and DesignRole.STRATUM not in design.column_names
    return has_class_strata and should_show_matrix(context)


def _describe_sheet(context: ReportContext) -> Text:
    """Return the sentences that say which cells are editable, and whether they are weighted or pooled."""
    translator = context.translator
    sentences = [translator.translate("sheet.intro" if should_show_matrix(context) else "sheet.counts_intro")]
    if context.amounts.is_weighted and not _is_area_matrix(context):
        sentences.append(translator.translate("sheet.weights"))
    if context.model.replicate_breakdowns:
        sentences.append(translator.translate("sheet.pooled"))
    return translator.join_sentences(*sentences)


def _order_classes(context: ReportContext) -> list[int]:
    """Return the indices of the axis labels, with any positive class moved to the front."""
    task = context.task
    return sorted(range(len(task.axis_labels)), key=lambda class_index: class_index != task.positive_index)


def _format_parameters(context: ReportContext) -> dict[str, str]:
    """Return the formula inputs that options set, such as beta, as spreadsheet constants."""
    inputs = context.model.inputs
    parameters = {**inputs.parameters, "risk": inputs.risk_threshold or 0}
    return {name: f"{float(value):.15g}" for name, value in parameters.items()}


def _build_metric_tables(
    context: ReportContext,
    sheet: Sheet,
    class_order: list[int],
    matrix: MatrixRange | None,
    shared_inputs: dict[str, str],
) -> tuple[ClassTable, OverallTable]:
    """Return both tables of metrics, located below the current content of `sheet` but not yet written.

    The class table directly follows a `matrix`. Without one it has a row for each class, and comes last.
    """
    class_quantities = select_class_quantities(context)
    overall_quantities = select_overall_quantities(context)
    first_head_row = sheet.next_row + _HEADING_ROW_COUNT
    if matrix:
        class_head_row = first_head_row
        class_end_row = class_head_row + 1 + len(class_quantities)
        overall_table = OverallTable(context, sheet, overall_quantities, class_end_row + _HEADING_ROW_COUNT)
    else:
        overall_table = OverallTable(context, sheet, overall_quantities, first_head_row)
        class_head_row = overall_table.end_row + 1 + _HEADING_ROW_COUNT

    inputs = shared_inputs | {"n": format_address(overall_table.total_position)}
    class_table = ClassTable(context, sheet, class_order, class_quantities, class_head_row, matrix, inputs)
    return class_table, overall_table
