"""The comparison section: all differences, the results by fold, and the top-ranked model's pairs."""

from collections.abc import Sequence

from ....analysis.breakdowns import ReplicateBreakdown
from ....analysis.comparison import Comparison
from ....analysis.model import ModelAnalysis
from ....analysis.model_tests import ComparisonMethod, ModelTest
from ....errors import escape_unprintable
from ....i18n.prose import Block, Bullets, Cell, Paragraph, TableNode, Text
from ....metrics.metric import Direction, Measure
from ....stats.estimate import Estimate
from ...blocks import build_paragraph, build_section
from ...captions import qualify_captions
from ...context import ReportContext
from ...introductions import introduce_node
from ...model_contexts import list_detailed_test_set_contexts
from ...pooling import describe_pooling
from ...tables import build_number_table
from ..breakdowns import build_statistics_rows
from .measures import list_plotted_measures
from .names import format_model_name, format_test_set_name
from .pairs import build_pair_section
from .summary import describe_test_set, list_summarized_test_sets
from .tables import build_model_table


def build_comparison_section(context: ReportContext) -> list[Block]:
    """Return the section on the differences between models. Empty if there is one model."""
    analysis = context.analysis
    if not analysis.comparisons:
        return []
    blocks = (
        _build_comparison_blocks(context) if analysis.test_sets is None else _build_test_set_blocks(context)
    )
    return [build_section(context, "comparison", "comparison.title", blocks)]


def _build_test_set_blocks(context: ReportContext) -> list[Block]:
    """Return all results' metrics, the conclusions that the summary lacks, and the detailed test sets."""
    blocks = introduce_node(context, build_model_table(context, name="results"), "cite.all_results")
    summarized_models = {analysis.models[0] for analysis in list_summarized_test_sets(context)}
    conclusions = [
        describe_test_set(context, analysis)
        for analysis in context.analysis.test_set_analyses
        if analysis.comparisons and analysis.models[0] not in summarized_models
    ]
    if conclusions:
        blocks.append(Bullets([[Paragraph(conclusion)] for conclusion in conclusions]))
    for test_set_context in list_detailed_test_set_contexts(context):
        if test_set_context.analysis.comparisons:
            name = format_test_set_name(context, test_set_context.evaluation.test_set or "")
            test_set_blocks = _build_comparison_blocks(test_set_context)
            qualify_captions(context, test_set_blocks, test_set=name.text)
            key = f"{context.axis_key}.heading"
            blocks.append(build_section(test_set_context, "comparison", key, test_set_blocks, name=name))
    return blocks


def _build_comparison_blocks(context: ReportContext) -> list[Block]:
    """Return the differences on one test set, and the calculations for the top-ranked model's pairs."""
    analysis = context.analysis
    comparisons = analysis.ranked_comparisons
    blocks: list[Block] = []
    if not context.options.no_intervals and any(
        test.method is not ComparisonMethod.FOLDS for comparison in comparisons for test in comparison.tests
    ):
        key = "comparison.paired" if analysis.study.is_paired else "note.unpaired"
        blocks.append(build_paragraph(context.translator, key))
    blocks += [
        *introduce_node(
            context,
            _build_difference_table(context),
            "cite.differences",
            _describe_significant_count(context),
        ),
        *_build_fold_table(context),
    ]
    top_model = analysis.ranked_models[0]
    top_comparisons = [item for item in comparisons if top_model in (item.a, item.b)]
    for index, comparison in enumerate(top_comparisons):
        blocks.append(build_pair_section(context, comparison, is_leading_pair=index == 0))
    return blocks


def _describe_significant_count(context: ReportContext) -> Text:
    """Return how many of the tested differences are significant. Empty if none is tested or reported."""
    comparisons = context.analysis.comparisons
    test_count = sum(test.p_value is not None for comparison in comparisons for test in comparison.tests)
    if not test_count or not context.numbers.has_intervals:
        return []
    significant_count = sum(len(comparison.significant_tests) for comparison in comparisons)
    return context.translator.translate("result.significant_count", n=significant_count, tested=test_count)


def _build_difference_table(context: ReportContext) -> TableNode:
    """Return a table with a row for each test of each pair of models."""
    translator, comparisons = context.translator, context.analysis.ranked_comparisons
    rows = [*_build_difference_rows(context, comparison) for comparison in comparisons]
    p_value_keys = () if context.options.no_intervals else ("comparison.p", "comparison.p_holm")
    head = context.metric_names.build_headings(
        "facts.models_compared", "table.metric", "comparison.difference", *p_value_keys
    )
    caption = translator.translate("comparison.differences")
    notes = [translator.translate("comparison.differences_note")]
    ranking_measure = context.model.ranking_measure
    if ranking_measure.metric.direction is Direction.LOWER:
        metric_name = context.metric_names.format_measure(ranking_measure)
        notes.append(translator.translate("comparison.lower_is_better", metric=metric_name))
    test_count = sum(test.p_value is not None for comparison in comparisons for test in comparison.tests)
    if test_count > 1 and not context.options.no_intervals:
        notes.append(translator.translate("comparison.holm", n=test_count))
        notes.append(translator.translate("comparison.unadjusted"))
    notes.append(describe_pooling(context, "pooled.means_where_defined"))
    table = build_number_table(context, head, rows, caption, name="differences", notes=notes)
    metric_heading = table.head[0][1]
    metric_heading.role = "words"
    # Only the first row of a pair names it, so the rows must stay in order.
    table.sortable = False
    return table


def _build_difference_rows(context: ReportContext, comparison: Comparison) -> list[list[Cell]]:
    pair_name: Text = [format_model_name(comparison.b), " − ", format_model_name(comparison.a)]
    return [
        context.numbers.build_row(
            pair_name if index == 0 else [],
            Cell(context.metric_names.format_measure_title(test.measure), role="words"),
            context.create_number_formatter(test.measure.metric).build_cell(test.difference, signed=True),
            *_build_p_value_cells(context, test),
        )
        for index, test in enumerate(comparison.tests)
    ]


def _build_p_value_cells(context: ReportContext, test: ModelTest) -> list[Cell]:
    """Return the cells of the unadjusted and the Holm-adjusted p-value."""
    if context.options.no_intervals:
        return []
    if test.p_value is None:
        return [Cell("–"), Cell("–")]
    return [context.numbers.build_p_value_cell(p_value) for p_value in (test.p_value, test.adjusted_p_value)]


def _build_fold_table(context: ReportContext) -> list[Block]:
    """Return the first metric by fold and model. Empty unless all models have the same folds."""
    models = context.analysis.models
    breakdowns = _list_matching_fold_breakdowns(models)
    if not breakdowns:
        return []
    measure = (
        list_plotted_measures(context)[0]
        if context.options.metrics
        else Measure(context.model.primary_metric)
    )
    rows = []
    for fold_name in breakdowns[0].groups:
        values = [breakdown.groups[fold_name].estimate_measure(measure).value for breakdown in breakdowns]
        estimates = [Estimate(value, is_rate=True) for value in values]
        rows.append(context.numbers.build_row(context.class_names.format_value(fold_name), *estimates))
    foot = build_statistics_rows(context, [(breakdown, measure) for breakdown in breakdowns])
    head = [
        escape_unprintable(breakdowns[0].column_name),
        *(format_model_name(model).text for model in models),
    ]
    metric_name = context.metric_names.format_title(measure.metric)
    caption = context.translator.translate("comparison.by_fold", metric=metric_name)
    table = build_number_table(context, head, rows, caption, foot, name="models-by-fold")
    return introduce_node(context, table, "cite.models_by_fold")


def _list_matching_fold_breakdowns(models: Sequence[ModelAnalysis]) -> list[ReplicateBreakdown]:
    """Return each model's fold breakdown, or an empty list if one has none or their fold names differ."""
    breakdowns = [model.fold_breakdown for model in models if model.fold_breakdown]
    if len(breakdowns) < len(models):
        return []
    fold_names = breakdowns[0].groups.keys()
    if any(breakdown.groups.keys() != fold_names for breakdown in breakdowns):
        return []
    return breakdowns
