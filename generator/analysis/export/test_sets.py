"""Serialises `test_sets`: what follows from several test sets or periods together."""

from ...stats.rank_tests import RankTest
from ..performance import Performance
from ..test_sets import ModelSeries, PeriodChange, TestSetAnalysis
from .breakdowns import serialize_gap
from .estimates import JsonObject, serialize_estimate


def serialize_test_set_name(result: Performance) -> JsonObject:
    """Return the key `test_set`, or no key if the study has a single, unnamed test set."""
    name = result.evaluation.test_set
    return {} if name is None else {"test_set": name}


def serialize_test_sets(analysis: TestSetAnalysis) -> JsonObject:
    """Return the description of the test sets, with each model's means and tests across them."""
    axis = analysis.axis
    return {
        "column": axis.column_name,
        "names": list(axis.names),
        "periods": axis.is_periodic,
        "may_overlap": axis.may_overlap,
        "models": [_serialize_series(series, analysis) for series in analysis.series],
        "rank_test": None if analysis.rank_test is None else _serialize_rank_test(analysis.rank_test),
    }


def _serialize_series(series: ModelSeries, analysis: TestSetAnalysis) -> JsonObject:
    first_result = next(iter(series.results.values()))
    means: JsonObject = {}
    for measure in (first_result.ranking_measure, *first_result.compared_measures):
        if summary := series.summarize_measure(measure):
            means[measure.metric.id] = {"mean": summary.mean, "sd": summary.standard_deviation}
    return {
        "name": series.name,
        "means": means,
        "mean_rank": analysis.mean_ranks.get(series.name),
        "classes_differ": series.has_different_classes,
        "gaps": [serialize_gap(gap) for gap in series.gaps],
        "latest_changes": [_serialize_change(change) for change in series.latest_changes],
    }


def _serialize_change(change: PeriodChange) -> JsonObject:
    return {
        "metric": change.measure.metric.id,
        "latest": change.latest.number,
        "earlier": change.earlier.number,
        **serialize_estimate(change.difference),
        "p": change.p_value,
        "clear": change.is_significant,
    }


def _serialize_rank_test(test: RankTest) -> JsonObject:
    return {
        "method": test.method.value,
        "statistic": test.statistic,
        "df": test.degrees_of_freedom,
        "p": test.p_value,
    }
