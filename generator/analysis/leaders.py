"""Which results lead in a measure, and whether a lead is significant."""

from collections.abc import Sequence

from ..metrics.metric import Direction, Measure
from .citations import has_measure
from .model import ModelAnalysis
from .study import Analysis


def sort_best_first(models: Sequence[ModelAnalysis], measure: Measure) -> list[list[ModelAnalysis]]:
    """Return those of `models` that have a value of `measure`, in groups of equal values, best first."""
    models_by_value: dict[float, list[ModelAnalysis]] = {}
    for model in models:
        value = model.estimate_reported_measure(measure).number if has_measure(model, measure) else None
        if value is not None:
            models_by_value.setdefault(value, []).append(model)
    is_loss = measure.metric.direction is Direction.LOWER
    return [models_by_value[value] for value in sorted(models_by_value, reverse=not is_loss)]


def find_best_models(models: Sequence[ModelAnalysis], measure: Measure) -> list[ModelAnalysis]:
    """Return the models with the best `measure`. Empty for one model, or if no value is better."""
    if len(models) < 2 or measure.metric.direction is Direction.NONE:
        return []
    return next(iter(sort_best_first(models, measure)), [])


def has_significant_lead(analysis: Analysis, model: ModelAnalysis, measure: Measure) -> bool:
    """Return whether `model` significantly leads in `measure` in each of its comparisons in `analysis`."""
    comparisons = [comparison for comparison in analysis.comparisons if model in (comparison.a, comparison.b)]
    return bool(comparisons) and all(
        any(test.measure == measure for test in comparison.list_significant_leads(model))
        for comparison in comparisons
    )


def find_headline_analysis(analysis: Analysis) -> Analysis:
    """Return the analysis of the latest period, or else that of the first or only test set."""
    test_sets = analysis.test_sets
    if test_sets is not None and test_sets.axis.is_periodic:
        return test_sets.latest_analysis
    return analysis.test_set_analyses[0]


def find_top_result(analysis: Analysis) -> ModelAnalysis:
    """Return the top-ranked result: of the latest period if there are periods, and otherwise of all."""
    test_sets = analysis.test_sets
    if test_sets is not None and test_sets.axis.is_periodic:
        return test_sets.latest_analysis.ranked_models[0]
    return analysis.ranked_models[0]
