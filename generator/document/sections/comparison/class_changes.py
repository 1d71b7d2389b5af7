"""How two models differ class by class, and cell by cell."""

from ....analysis.changes import CHANGED_METRICS, ClassChanges
from ....analysis.comparison import Comparison
from ....analysis.limits import MIN_SUPPORT_TO_RANK
from ....i18n.prose import Block, TableNode, Text
from ....metrics import per_class
from ...blocks import build_figure
from ...context import ReportContext
from ...interpretations import describe_extremes
from ...introductions import introduce_node
from ...pooling import describe_pooling
from ...tables import build_number_table
from ..matrix_views import build_change_heatmap
from .names import build_pair_placeholders, format_model_name


def build_class_change_blocks(context: ReportContext, comparison: Comparison) -> list[Block]:
    """Return the table of changes by class and, for comparable matrices, a heatmap of their difference."""
    translator, changes = context.translator, comparison.class_changes
    extremes = describe_extremes(
        context,
        translator.translate(
            "result.change", metric=context.metric_names.format_phrase(per_class.F1, short=True)
        ),
        {class_index: differences[per_class.F1] for class_index, differences in changes.differences.items()},
        context.class_names.build_label,
        signed=True,
    )
    blocks = introduce_node(context, _build_change_table(context, comparison), "cite.class_changes", extremes)
    if changes.matrix:
        caption = translator.translate("comparison.matrix_changes", **build_pair_placeholders(comparison))
        notes = [translator.translate("comparison.matrix_note", **build_pair_placeholders(comparison))]
        if context.amounts.is_weighted:
            notes.append(translator.translate("finding.unweighted"))
        notes.append(describe_pooling(context.with_model(comparison.b)))
        notes += _describe_class_selection(context, changes)
        chart = build_change_heatmap(context, list(changes.differences), changes.matrix)
        figure = build_figure(context, chart, "changes-in-matrix", caption, *notes)
        blocks += introduce_node(context, figure, "cite.matrix_changes")
    return blocks


def _build_change_table(context: ReportContext, comparison: Comparison) -> TableNode:
    translator, numbers, changes = context.translator, context.numbers, comparison.class_changes
    requested_ids = {metric.id for metric in context.metric_selection.main_metrics}
    metrics = [metric for metric in CHANGED_METRICS if metric.id in requested_ids] or CHANGED_METRICS
    shown_metric = per_class.F1 if per_class.F1 in metrics else metrics[0]
    rows = [
        numbers.build_row(
            [context.class_names.build_label(class_index)],
            tests[shown_metric].estimate_compared_value(comparison.a),
            tests[shown_metric].estimate_compared_value(comparison.b),
            *(numbers.build_cell(tests[metric].difference, signed=True) for metric in metrics),
        )
        for class_index, tests in changes.tests.items()
    ]
    shown_name = context.metric_names.format_title(shown_metric, short=True)
    head: list[Text | str] = [
        translator.translate_to_string("table.class"),
        [*shown_name, ": ", format_model_name(comparison.a)],
        [*shown_name, ": ", format_model_name(comparison.b)],
    ]
    head += [["Δ ", *context.metric_names.format_title(metric, short=True)] for metric in metrics]
    caption = translator.translate("comparison.class_changes", **build_pair_placeholders(comparison))
    note = translator.join_sentences(
        *_describe_class_selection(context, changes),
        describe_pooling(context.with_model(comparison.b), "pooled.means_where_defined"),
        translator.translate("comparison.unadjusted"),
    )
    return build_number_table(context, head, rows, caption, name="changes-by-class", notes=[note])


def _describe_class_selection(context: ReportContext, changes: ClassChanges) -> list[Text]:
    """Return sentences on which classes are shown, if those are not all."""
    sentences = []
    if len(changes.differences) < context.task.class_count:
        sentences.append(context.translator.translate("comparison.most_changed", k=len(changes.differences)))
    if changes.has_omitted_small_classes:
        sentences.append(context.translator.translate("comparison.small_left_out", n=MIN_SUPPORT_TO_RANK))
    return sentences
