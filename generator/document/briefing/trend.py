"""The topic on a model's results over periods, or on its other test sets."""

from ...analysis.citations import has_measure
from ...analysis.test_sets import ModelSeries, PeriodChange
from ...figures.charts import SeriesPanel, Trend
from ...i18n.prose import Cell, Paragraph, ParagraphStyle, TableNode, Text, to_plain_text
from ...metrics.metric import Direction, Measure
from ...stats.estimate import Estimate
from ..context import ReportContext
from ..remarks import format_money
from .nodes import Topic, TopicKind

_MAX_PLOTTED_MODELS = 3
_MAX_LISTED_TEST_SETS = 6


def build_trend_topic(context: ReportContext) -> Topic | None:
    """Return the trend line and whether the latest period is worse, or a table of the test sets."""
    test_sets, translator = context.analysis.test_sets, context.translator
    if test_sets is None:
        return None
    series_by_name = {series.name: series for series in test_sets.series}
    series = series_by_name[context.evaluation.name]
    measure = next(iter(context.presentation.select_handout_rates(context.model).panels.values()))
    if not test_sets.axis.is_periodic:
        return _build_test_set_topic(context, series, measure)

    changes = [change for change in series.latest_changes if change.is_significant]
    # A deterioration comes first, and then the measure that the rest of the page is about.
    changes.sort(key=lambda change: (not _is_deterioration(change), change.measure != measure))
    period = context.class_names.format_value(context.evaluation.test_set or "")
    blocks = []
    if not context.numbers.has_intervals or not series.latest_changes:
        finding = translator.translate("handout.trend_untested", period=period)
    elif changes:
        change = changes[0]
        measure = change.measure
        finding = translator.translate(
            "handout.worse" if _is_deterioration(change) else "handout.better", period=period
        )
        blocks.append(Paragraph(_describe_change(context, change, period)))
    else:
        finding = translator.translate("handout.steady", period=period)
        blocks += [
            Paragraph(_describe_change(context, item, period))
            for item in series.latest_changes
            if item.measure == measure
        ]
        blocks.append(Paragraph(translator.translate("handout.steady_caveat"), ParagraphStyle.ASIDE))

    names = [model.evaluation.name for model in test_sets.latest_analysis.ranked_models[:_MAX_PLOTTED_MODELS]]
    lines = [
        [_estimate_period(context, series_by_name[name], key, measure) for key in test_sets.axis.names]
        for name in names
    ]
    title = to_plain_text(context.metric_names.format_measure_title(measure))
    period_names = [context.class_names.format_value(name) for name in test_sets.axis.names]
    chart = Trend(
        period_names,
        [SeriesPanel(title, lines, is_percent=measure.metric.is_rate)],
        [context.class_names.format_value(name) for name in names] if len(names) > 1 else (),
    )
    values = [
        translator.translate_to_string(
            "format.fact", name=name, value=_format_value(context, measure, estimate)
        )
        for name, estimate in zip(period_names, lines[0], strict=True)
        if estimate
    ]
    alt = translator.translate_to_string("format.within").join([title, *values])
    return Topic(TopicKind.TREND, finding, blocks=[*blocks], chart=chart, chart_alt=alt)


def _estimate_period(
    context: ReportContext, series: ModelSeries, name: str, measure: Measure
) -> Estimate | None:
    result = series.results.get(name)
    if result is None or (measure.class_index is None and not has_measure(result, measure)):
        return None
    estimate = result.estimate_reported_measure(measure)
    return estimate if context.numbers.has_intervals else Estimate(estimate.value, is_rate=estimate.is_rate)


def _is_deterioration(change: PeriodChange) -> bool:
    is_increase = (change.difference.number or 0) > 0
    return is_increase == (change.measure.metric.direction is Direction.LOWER)


def _describe_change(context: ReportContext, change: PeriodChange, period: str) -> Text:
    return context.translator.translate(
        "handout.change",
        metric=context.metric_names.format_measure_title(change.measure),
        period=period,
        latest=_format_value(context, change.measure, change.latest),
        earlier=_format_value(context, change.measure, change.earlier),
    )


def _format_value(context: ReportContext, measure: Measure, estimate: Estimate) -> str:
    if measure.metric in context.model.cost_metrics:
        return format_money(context, measure.metric, estimate.value)
    return context.numbers.format_in_sentence(estimate)


def _build_test_set_topic(context: ReportContext, series: ModelSeries, measure: Measure) -> Topic:
    """Return a table of `measure` on the test sets where it is lowest."""
    estimates = {
        name: estimate
        for name in series.results
        if (estimate := _estimate_period(context, series, name, measure))
    }
    names = sorted(estimates, key=lambda name: (estimates[name].number is None, estimates[name].number))
    title = context.metric_names.format_measure_title(measure)
    rows = [
        [Cell(context.class_names.format_value(name)), Cell(_format_value(context, measure, estimates[name]))]
        for name in names[:_MAX_LISTED_TEST_SETS]
    ]
    table = TableNode([[Cell(context.translator.translate("facts.data")), Cell(title)]], rows)
    finding = context.translator.translate(
        "handout.lowest_set", name=context.class_names.format_value(names[0]), n=len(names)
    )
    return Topic(TopicKind.TREND, finding, blocks=[table])
