"""Selects the measures in the tables and charts of several results."""

from ....analysis.citations import has_measure
from ....metrics.metric import Measure
from ...context import ReportContext
from ...metric_selection import MetricSelection


def list_requested_measures(context: ReportContext) -> list[Measure]:
    """Return the measures that `--metrics` names and that any result has, in the option's order."""
    measures = [
        measure
        for metric_id in context.options.metrics
        for model in context.analysis.models
        if (measure := MetricSelection(model, context.options.metrics).find_measure(metric_id))
    ]
    return list(dict.fromkeys(measures))


def list_common_measures(context: ReportContext) -> list[Measure]:
    """Return the columns of a comparison: those of `--metrics` and `--rank-by`, or else the task's."""
    models = context.analysis.models
    ranking_measure = models[0].ranking_measure
    if measures := list_requested_measures(context):
        return list(dict.fromkeys([*measures, ranking_measure])) if context.options.rank_by else measures
    # A model with scores has the most measures.
    measures = max((model.compared_measures for model in models), key=len)
    return list(dict.fromkeys([*measures, ranking_measure]))


def list_plotted_measures(context: ReportContext) -> list[Measure]:
    """Return those of `list_common_measures` that every result has, or else the ranking measure."""
    models = context.analysis.models
    measures = [
        measure
        for measure in list_common_measures(context)
        if all(has_measure(model, measure) for model in models)
    ]
    return measures or [models[0].ranking_measure]


def select_lead_measure(context: ReportContext) -> Measure:
    """Return the ranking measure or, if `--metrics` excludes it, the first measure that it names."""
    measures = list_plotted_measures(context)
    ranking_measure = context.model.ranking_measure
    return ranking_measure if ranking_measure in measures else measures[0]
