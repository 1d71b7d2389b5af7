"""The interval methods of the estimates that a report shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...analysis.performance import Performance
from ...metrics import per_class
from ...metrics.metric import Measure
from ...stats.estimate import Estimate, IntervalMethod
from ..context import ReportContext
from ..model_contexts import list_model_contexts


@dataclass(frozen=True)
class MethodUsage:
    """The methods behind the metrics, the paired differences, and the differences of separate samples."""

    metric_methods: set[IntervalMethod]
    paired_methods: set[IntervalMethod]
    unpaired_methods: set[IntervalMethod]
    has_group_tests: bool


def collect_method_usage(context: ReportContext) -> MethodUsage:
    """Return the methods that ran for the results of all models."""
    metric_estimates = [
        *_iter_model_estimates(model_context) for model_context in list_model_contexts(context)
    ]
    paired_differences: list[Estimate] = []
    unpaired_differences: list[Estimate] = []
    for comparison in context.analysis.comparisons:
        differences = paired_differences if comparison.is_paired else unpaired_differences
        differences += [test.difference for test in comparison.tests]
        differences += comparison.untested_differences.values()

    # The paper kit has no tests between groups.
    models = () if context.layout.is_paper else context.analysis.models
    gaps = [*breakdown.gaps for model in models for breakdown in model.group_breakdowns]
    unpaired_differences += [gap.difference for gap in gaps]
    if test_sets := context.analysis.test_sets:
        for series in test_sets.series:
            unpaired_differences += [gap.difference for gap in series.gaps]
            unpaired_differences += [change.difference for change in series.latest_changes]
    return MethodUsage(
        _collect_methods(metric_estimates),
        _collect_methods(paired_differences),
        _collect_methods(unpaired_differences),
        has_group_tests=bool(gaps),
    )


def _collect_methods(estimates: Iterable[Estimate]) -> set[IntervalMethod]:
    return {estimate.method for estimate in estimates if estimate.method is not None}


def _iter_model_estimates(context: ReportContext) -> Iterator[Estimate]:
    """Yield the estimates of the metrics that are shown for `context.model`, its groups and its runs."""
    model, layout, selection = context.model, context.layout, context.metric_selection
    class_metrics = list(selection.main_metrics)
    if layout.is_screen or (layout.is_print and layout.is_full):
        class_metrics += selection.secondary_metrics
    if context.options.prevalence and context.task.positive_index is not None:
        class_metrics += per_class.PREVALENCE_ADJUSTED_METRICS
    for metric in class_metrics:
        yield from model.estimate_per_class(metric)

    averaged_metrics = {None, *class_metrics}
    overall_metrics = [
        metric for metric in model.overall_metrics if metric.averaged_metric in averaged_metrics
    ]
    yield from map(model.estimate_overall, selection.filter_requested(overall_metrics))
    shown_measures = [*model.headline_measures, *model.compared_measures]
    yield from _iter_estimates([model], shown_measures)
    yield from map(model.estimate_reported_measure, shown_measures)
    for breakdown in model.breakdowns:
        yield from _iter_estimates(breakdown.groups.values(), model.compared_measures)


def _iter_estimates(performances: Iterable[Performance], measures: list[Measure]) -> Iterator[Estimate]:
    for performance in performances:
        yield from map(performance.estimate_measure, measures)
