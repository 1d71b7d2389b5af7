"""The subsections on costs, and on cumulative gains and lift."""

from ...analysis.gains import GainPoint, Gains
from ...figures.charts import Curves, Panel
from ...i18n.prose import Block, Cell, TableNode, Text
from ...metrics.costs import GAIN, LIFT, SAVING
from ...stats.estimate import Estimate
from ..blocks import build_figure, build_section, join_paragraph
from ..context import ReportContext
from ..derivations import build_derivation, build_overall_derivation
from ..references import cite_node
from ..remarks import build_cost_placeholders, format_cell_cost, format_money
from ..tables import build_matrix_table, build_number_table

_LIFT_DECIMAL_PLACES = 2


def build_cost_section(context: ReportContext) -> list[Block]:
    """Return the costs, and the derivations of the expected cost, the total and the saving."""
    if not context.evaluation.costs:
        return []
    translator, model = context.translator, context.model
    expected_cost, total_cost = model.cost_metrics
    blocks: list[Block] = []
    if context.layout.is_small_matrix:
        table = _build_cost_table(context)
        blocks += [join_paragraph(translator, cite_node(translator, table, "costs.cite_table")), table]
    comparison_key = "decisions.cheaper" if model.is_cheaper_than_constant else "decisions.no_cheaper"
    expected_text = translator.join_sentences(
        translator.translate("metric.expected_cost.symbols"),
        translator.translate("costs.column_symbol") if context.evaluation.column_costs else [],
        translator.translate(comparison_key, **build_cost_placeholders(context)),
    )
    total = format_money(context, total_cost, model.estimate_overall(total_cost).value)
    total_text = translator.join_sentences(
        translator.translate("costs.run_symbol") if model.inputs.run_count != 1 else [],
        translator.translate("costs.total", cost=total),
    )
    blocks.append(build_overall_derivation(context, expected_cost, expected_text))
    blocks.append(build_overall_derivation(context, total_cost, total_text))
    if not model.is_baseline_model and model.saving.estimate.number is not None:
        blocks.append(build_overall_derivation(context, SAVING, _describe_reference(context)))
    return [build_section(context, "costs", "decisions.cost", blocks)]


def _build_cost_table(context: ReportContext) -> TableNode:
    axis_order = context.task.axis_order
    cells = [
        [Cell(format_cell_cost(context, actual, predicted)) for predicted in axis_order]
        for actual in axis_order[: context.task.class_count]
    ]
    labels = [context.class_names.build_label(class_index) for class_index in axis_order]
    table = build_matrix_table(context, labels, cells, context.translator.translate("decisions.costs"))
    table.name = context.namespace.build_file_name("costs")
    return table


def _describe_reference(context: ReportContext) -> Text:
    """Return the sentences that define the symbols of the saving, and name its reference."""
    saving = context.model.saving
    cost = format_money(context, SAVING, saving.scope.inputs["reference_cost"])
    if saving.constant_class is None:
        return context.translator.translate(
            "costs.over_baseline", name=saving.reference.evaluation.name, cost=cost
        )
    label = context.class_names.build_label(saving.constant_class)
    return context.translator.translate("costs.over_constant", label=label, cost=cost)


def build_gains_section(context: ReportContext) -> list[Block]:
    """Return the table and the curve of cumulative gains, with one row worked. Empty without scores."""
    translator, scores = context.translator, context.model.scores
    if scores is None or scores.gains is None:
        return []
    gains = scores.gains
    table = _build_gains_table(context, gains)
    point = gains.best_point
    panel = Panel("", [gains.curve], [[0, 0], [1, 1]], [[float(point.checked_proportion), float(point.gain)]])
    axis_labels = (
        translator.translate_to_string("gains.checked_share"),
        context.metric_names.format_plain_title(GAIN),
    )
    figure = build_figure(
        context,
        Curves([panel], axis_labels),
        "gains",
        translator.translate("gains.curve"),
        translator.translate("gains.curve_note"),
    )
    introduction = join_paragraph(
        translator,
        cite_node(translator, table, "gains.cite_table"),
        describe_gain(context, point),
        cite_node(translator, figure, "gains.cite_curve"),
    )
    derivations = [
        build_derivation(
            context, GAIN, point.scope, None, translator.translate("gains.gain_symbols"), is_rate=True
        ),
        build_derivation(
            context,
            LIFT,
            point.scope,
            None,
            translator.translate("gains.lift_symbols"),
            digits=_LIFT_DECIMAL_PLACES,
        ),
    ]
    for derivation, quantity in zip(derivations, (GAIN, LIFT), strict=True):
        derivation.subject = context.metric_names.format_title(quantity)
    return [build_section(context, "gains", "gains.title", [introduction, table, *derivations, figure])]


def describe_gain(context: ReportContext, point: GainPoint) -> Text:
    """Return the sentence on the proportion of positives that checking the highest scores finds."""
    return context.translator.translate(
        "gains.finding",
        top=context.numbers.format_percent(point.checked_proportion),
        share=context.numbers.format_percent(point.gain),
        label=context.class_names.build_label(context.presentation.event_class),
    )


def _build_gains_table(context: ReportContext, gains: Gains) -> TableNode:
    translator, numbers = context.translator, context.numbers
    rows = [
        numbers.build_row(
            numbers.build_percent_cell(point.checked_proportion),
            context.amounts.build_cell(point.checked_count),
            context.amounts.build_cell(point.found_count),
            Estimate(point.gain, is_rate=True),
            numbers.build_cell(Estimate(point.lift), digits=_LIFT_DECIMAL_PLACES),
        )
        for point in gains.points
    ]
    head = [
        *context.metric_names.build_headings("gains.checked_share", "gains.checked", "gains.found"),
        *map(context.metric_names.format_title, (GAIN, LIFT)),
    ]
    label = context.class_names.build_label(context.presentation.event_class)
    caption = translator.translate("gains.table", label=label)
    return build_number_table(
        context, head, rows, caption, name="gains", notes=[translator.translate("gains.ties")]
    )
