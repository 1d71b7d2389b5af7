"""The chart that follows the opening table: dots by model or test set, or a line over the periods."""

from collections import defaultdict

from ....analysis.citations import has_measure
from ....analysis.test_sets import TestSetAnalysis
from ....figures.charts import Chart, DotPlot, GroupedDots, SeriesPanel, Strip, Trend
from ....i18n.prose import to_plain_text
from ....metrics.metric import Measure
from ...blocks import build_figure, describe_interval_lines
from ...context import ReportContext
from ...nodes import FigureNode
from ...pooling import describe_pooling
from .measures import list_plotted_measures, select_lead_measure
from .names import format_model_name, format_test_set_name

_MAX_PLOTTED_MEASURES = 2
_MAX_PANELS = 3


def build_opening_chart(context: ReportContext) -> FigureNode:
    """Return the figure of all results."""
    test_sets = context.analysis.test_sets
    return _build_model_plot(context) if test_sets is None else _build_test_set_plot(context, test_sets)


def _build_model_plot(context: ReportContext) -> FigureNode:
    models = context.analysis.models
    measures = list_plotted_measures(context)
    if context.options.rank_by:
        measures.sort(key=lambda measure: measure != context.model.ranking_measure)
    # The plot's axis ends at 1, which a loss or a cost can exceed.
    bounded_measures = [
        measure
        for measure in measures
        if measure.metric.is_rate or measure in context.model.compared_measures
    ]
    names = [format_model_name(model).text for model in models]
    strips = [
        Strip(_format_title(context, measure), [model.estimate_reported_measure(measure) for model in models])
        for measure in (bounded_measures or measures)[:_MAX_PLOTTED_MEASURES]
    ]
    chart: Chart = DotPlot(names, strips, is_percent=context.options.percent)
    if not bounded_measures:
        chart = GroupedDots(names, [SeriesPanel(strip.title, [strip.estimates]) for strip in strips])
    caption = context.translator.translate("comparison.caption")
    notes = [describe_interval_lines(context)]
    if context.numbers.has_intervals:
        notes.append(context.translator.translate("comparison.overlap_note"))
    basis = describe_pooling(context, "pooled.means_where_defined")
    return build_figure(context, chart, "comparison", caption, *notes, basis)


def _build_test_set_plot(context: ReportContext, test_sets: TestSetAnalysis) -> FigureNode:
    """Return the measures that have a requirement and the lead measure or, for one model, its first few."""
    translator = context.translator
    levels_by_measure = _collect_requirement_levels(context)
    measures = [*levels_by_measure, select_lead_measure(context)]
    if len(test_sets.series) == 1 and not levels_by_measure:
        measures = list_plotted_measures(context)
        if context.options.rank_by:
            measures.insert(0, select_lead_measure(context))
    panels = [
        _build_series_panel(context, test_sets, measure, sorted(levels_by_measure.get(measure, ())))
        for measure in list(dict.fromkeys(measures))[:_MAX_PANELS]
    ]
    names = [format_test_set_name(context, name).text for name in test_sets.analyses]
    series_names = [
        format_model_name(next(iter(series.results.values()))).text for series in test_sets.series
    ]
    chart_type = Trend if test_sets.axis.is_periodic else GroupedDots
    chart = chart_type(names, panels, series_names if len(series_names) > 1 else ())
    return build_figure(
        context,
        chart,
        "comparison",
        translator.translate(f"{context.axis_key}.caption"),
        describe_interval_lines(context),
        translator.translate("overview.level") if levels_by_measure else [],
        describe_pooling(context, "pooled.means_where_defined"),
    )


def _collect_requirement_levels(context: ReportContext) -> dict[Measure, set[float]]:
    """Return the limits of the requirements that apply to a whole result and name no model or test set."""
    levels_by_measure = defaultdict(set)
    for requirement in context.analysis.requirements:
        measure = requirement.cited_value.measure
        is_qualified = ":" in requirement.rule.partition("[")[0]
        if measure is not None and not (requirement.is_delta or requirement.group or is_qualified):
            levels_by_measure[measure].add(float(requirement.limit))
    return dict(levels_by_measure)


def _build_series_panel(
    context: ReportContext, test_sets: TestSetAnalysis, measure: Measure, levels: list[float]
) -> SeriesPanel:
    estimates = [
        [
            model.estimate_reported_measure(measure) if model and has_measure(model, measure) else None
            for model in map(series.results.get, test_sets.analyses)
        ]
        for series in test_sets.series
    ]
    is_percent = context.options.percent and measure.metric.is_rate
    return SeriesPanel(_format_title(context, measure), estimates, levels, is_percent)


def _format_title(context: ReportContext, measure: Measure) -> str:
    """Return the title of `measure`, with its class unless that is the positive one."""
    title = context.metric_names.format_title(measure.metric, short=True)
    if measure.class_index is None or measure.class_index == context.task.positive_index:
        return to_plain_text(title)
    class_name = context.class_names.display_names[measure.class_index]
    return context.translator.translate_to_string("classes.of_model", label=title, model=class_name)
