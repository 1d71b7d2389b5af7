"""The tables of several results: metrics by result, and one metric by model and test set."""

from collections.abc import Sequence
from dataclasses import replace

from ....analysis.citations import has_measure
from ....analysis.leaders import find_best_models, has_significant_lead
from ....analysis.model import ModelAnalysis
from ....analysis.study import Analysis
from ....analysis.test_sets import ModelSeries, TestSetAnalysis
from ....i18n.prose import Cell, Span, SpanStyle, TableNode, Text, apply_link, to_plain_text
from ....metrics.metric import Measure
from ....stats.estimate import Estimate
from ...context import ReportContext
from ...model_contexts import build_model_section_id
from ...remarks import describe_positive_class
from ...tables import build_number_table
from ..breakdowns import list_replicate_statistics
from .measures import list_common_measures, select_lead_measure
from .names import format_model_name, format_result_name, format_test_set_name

_SIGNIFICANCE_MARK = "*"
_MISSING_VALUE = "–"
# With more test sets, and with periods, each has a row instead of a column.
_MAX_TEST_SET_COLUMNS = 6


def build_opening_table(context: ReportContext) -> TableNode:
    """Return the table of models by test set or, with only one of either, that of the results' metrics."""
    test_sets = context.analysis.test_sets
    if test_sets is None or len(test_sets.series) == 1:
        return build_model_table(context)
    return _build_test_set_table(context, test_sets)


def build_model_table(context: ReportContext, name: str = "comparison") -> TableNode:
    """Return a table with a row for each result. Over runs or folds, a cell is a mean ± SD."""
    translator, analysis = context.translator, context.analysis
    measures = list_common_measures(context)
    if context.evaluation.costs and not context.options.metrics:
        measures = list(dict.fromkeys([*measures, Measure(context.model.cost_metrics.total)]))
    rows = [
        context.numbers.build_row(
            _link_result(
                context, model, _add_baseline_label(context, model, format_result_name(context, model))
            ),
            model.sample_count,
            *(_build_ranked_cell(context, test_set_analysis, model, measure) for measure in measures),
        )
        for test_set_analysis in analysis.test_set_analyses
        for model in test_set_analysis.models
    ]
    test_sets = analysis.test_sets
    foot = []
    heading = translator.translate("facts.model")
    if test_sets is None:
        title = translator.translate("comparison.caption")
    elif len(test_sets.series) == 1:
        heading = translator.translate(f"{context.axis_key}.name")
        title = translator.translate(f"{context.axis_key}.caption")
        means = [_build_mean_cell(context, test_sets.series[0], measure) for measure in measures]
        if any(cell.estimate for cell in means):
            foot.append(context.numbers.build_row(translator.translate("groups.mean"), "", *means))
    else:
        heading = [*heading, " / ", *translator.translate(f"{context.axis_key}.name")]
        title = translator.translate(f"{context.axis_key}.caption_by_model")
    head = [heading, *context.metric_names.build_headings("table.count", *measures)]
    notes = _list_notes(context, measures, rows, has_means=bool(foot))
    return _align_marked_cells(build_number_table(context, head, rows, title, foot, name, notes))


def _build_test_set_table(context: ReportContext, test_sets: TestSetAnalysis) -> TableNode:
    """Return the lead measure of each model on each test set, with the models' means and mean ranks."""
    translator, numbers = context.translator, context.numbers
    measure = select_lead_measure(context)
    # One list for each test set and each summary, with a cell for each model.
    value_lines = [
        [
            _build_ranked_cell(context, analysis, series.results.get(name), measure)
            for series in test_sets.series
        ]
        for name, analysis in test_sets.analyses.items()
    ]
    summary_lines: dict[str, list[Cell]] = {}
    means = [_build_mean_cell(context, series, measure) for series in test_sets.series]
    if any(cell.estimate for cell in means):
        summary_lines["groups.mean"] = means
    if mean_ranks := test_sets.mean_ranks:
        summary_lines["overview.mean_rank"] = [
            numbers.build_cell(Estimate(mean_ranks[series.name]), digits=2) for series in test_sets.series
        ]

    test_set_names: list[Text] = [[format_test_set_name(context, name)] for name in test_sets.analyses]
    first_results = [next(iter(series.results.values())) for series in test_sets.series]
    model_names = [_add_baseline_label(context, model, [format_model_name(model)]) for model in first_results]
    foot = []
    head: list[Text | str]
    if test_sets.axis.is_periodic or len(test_set_names) > _MAX_TEST_SET_COLUMNS:
        head = [translator.translate(f"{context.axis_key}.name"), *model_names]
        rows = [[Cell(name), *cells] for name, cells in zip(test_set_names, value_lines, strict=True)]
        foot = [[Cell(translator.translate(key)), *cells] for key, cells in summary_lines.items()]
    else:
        head = [
            translator.translate("facts.model"),
            *test_set_names,
            *map(translator.translate, summary_lines),
        ]
        lines = zip(model_names, *value_lines, *summary_lines.values(), strict=True)
        rows = [numbers.build_row(*line) for line in lines]

    metric_title = context.metric_names.format_measure_title(measure)
    caption = translator.translate(f"{context.axis_key}.table", metric=metric_title)
    notes = _list_notes(context, [measure], rows, has_means="groups.mean" in summary_lines)
    if mean_ranks:
        ranking_name = context.metric_names.format_measure(context.model.ranking_measure)
        notes.append(translator.translate("overview.rank_note", metric=ranking_name))
    return _align_marked_cells(build_number_table(context, head, rows, caption, foot, "comparison", notes))


def _link_result(context: ReportContext, model: ModelAnalysis, name: Text) -> Text:
    return apply_link(name, f"#{build_model_section_id(context, model)}")


def _add_baseline_label(context: ReportContext, model: ModelAnalysis, name: Text) -> Text:
    if not model.is_baseline_model:
        return name
    label = context.translator.translate("comparison.baseline_label")
    return context.translator.translate("pooled.qualified", text=name, basis=label)


def _build_ranked_cell(
    context: ReportContext, analysis: Analysis, model: ModelAnalysis | None, measure: Measure
) -> Cell:
    """Return the cell of `model`: bold if it is the best in `analysis`, and marked if significantly so."""
    if model is None:
        return Cell(_MISSING_VALUE)
    cell = _build_measure_cell(context, model, measure)
    if cell.estimate is None or model not in find_best_models(analysis.models, measure):
        return cell
    text: Text = [Span(to_plain_text(cell.text), SpanStyle.STRONG)]
    if not context.options.no_intervals and has_significant_lead(analysis, model, measure):
        text.append(_SIGNIFICANCE_MARK)
    return replace(cell, text=text)


def _build_measure_cell(context: ReportContext, model: ModelAnalysis, measure: Measure) -> Cell:
    if not has_measure(model, measure):
        return Cell(_MISSING_VALUE)
    numbers = context.create_number_formatter(measure.metric)
    replicates = model.find_mean_breakdown(measure)
    summary = replicates.summarize_measure(measure) if replicates else None
    if summary is None:
        return numbers.build_cell(model.estimate_measure(measure))
    mean, standard_deviation = list_replicate_statistics(summary, measure.metric)
    return replace(numbers.build_cell(mean), note=f"±\u00a0{numbers.format_estimate(standard_deviation)}")


def _build_mean_cell(context: ReportContext, series: ModelSeries, measure: Measure) -> Cell:
    is_available = all(has_measure(model, measure) for model in series.results.values())
    summary = series.summarize_measure(measure) if is_available else None
    if summary is None:
        return Cell(_MISSING_VALUE)
    numbers = context.create_number_formatter(measure.metric)
    return numbers.build_cell(Estimate(summary.mean, is_rate=measure.metric.is_rate))


def _is_marked(cell: Cell) -> bool:
    return cell.estimate is not None and to_plain_text(cell.text).endswith(_SIGNIFICANCE_MARK)


def _align_marked_cells(table: TableNode) -> TableNode:
    """Return `table`, in which each number is padded by one digit if another in its column has a mark."""
    for column in zip(*table.rows, *table.foot, strict=True):
        if any(map(_is_marked, column)):
            for cell in column:
                cell.pad += not _is_marked(cell)
    return table


def _list_notes(
    context: ReportContext, measures: Sequence[Measure], rows: Sequence[list[Cell]], has_means: bool
) -> list[Text]:
    """Return the sentences that explain the values and the marks in `rows`."""
    translator, analysis = context.translator, context.analysis
    breakdowns = [
        model.find_mean_breakdown(measure)
        for model in analysis.models
        if model.replicate_breakdowns
        for measure in measures
        if has_measure(model, measure)
    ]
    roles = sorted({breakdown.role for breakdown in breakdowns if breakdown})
    keys = [f"comparison.over_{role}s" for role in roles]
    if None in breakdowns:
        keys.append("pooled.without_deviation")
    if analysis.comparisons:
        keys.append("overview.bold" if analysis.test_sets is None else f"{context.axis_key}.bold")
    if any(_is_marked(cell) for row in rows for cell in row):
        keys.append("overview.mark_baseline" if analysis.baseline_model else "overview.mark")
    if has_means:
        keys.append(f"{context.axis_key}.mean_note")
    return [
        *(translator.translate(key, mark=_SIGNIFICANCE_MARK) for key in keys),
        describe_positive_class(context),
    ]
