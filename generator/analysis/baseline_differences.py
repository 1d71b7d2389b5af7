"""The difference between a model and the baseline model, which a `delta_` requirement tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..data.stored_results import StoredResult
from ..data.study import Study
from ..errors import InputError, format_flag, quote_value
from ..formula.exact import Undefined
from ..metrics.metric import Measure
from ..stats.estimate import Estimate, IntervalMethod
from ..stats.intervals import compute_mover_interval
from .citations import CitedValue, has_measure, resolve_citation
from .model import ModelAnalysis
from .model_tests import run_model_test
from .requirement_groups import RequirementGroup, list_requirement_groups, select_pairable_rows
from .rules import Rule

_SAVE_PREDICTIONS_HINT = "Give the baseline's predictions, one row per sample, with the same columns."


@dataclass(frozen=True)
class BaselineReference:
    """The baseline on one test set: an analysed `model`, `stored` estimates, or both."""

    model: ModelAnalysis | None
    stored: StoredResult | None
    is_paired: bool


def find_baseline(
    model: ModelAnalysis, models: Sequence[ModelAnalysis], study: Study, rule: Rule
) -> BaselineReference:
    """Return the baseline on the test set of `model`, or raise InputError if there is none."""
    name, test_set = model.options.baseline, model.evaluation.test_set
    if name is None:
        message = "A rule on delta_ compares with a baseline model, but none is named."
        raise InputError(rule.location, message, "Add --baseline NAME.")
    baseline = next(
        (other for other in models if other.is_baseline_model and other.evaluation.test_set == test_set), None
    )
    stored = next(
        (result for result in study.stored_results if (result.name, result.test_set) == (name, test_set)),
        None,
    )
    if baseline is None and stored is None:
        test_set_text = "a single test set" if test_set is None else f"the test set {quote_value(test_set)}"
        message = f"The baseline {quote_value(name)} has no results on {test_set_text}."
        raise InputError(rule.location, message, "Evaluate both models on the same test sets.")
    axis = study.test_set_axis
    return BaselineReference(
        baseline, stored, study.is_paired if axis is None else test_set in axis.paired_names
    )


def estimate_delta(
    model: ModelAnalysis, baseline: BaselineReference, cited_value: CitedValue, rule: Rule, label: str | None
) -> Estimate:
    """Return `cited_value` of `model` minus that of `baseline`, with the interval of the difference.

    Raises:
        InputError: The baseline does not have the metric.
    """
    measure = cited_value.measure
    if baseline.model is not None and measure is None:
        return (
            cited_value.estimate
            - resolve_citation(baseline.model, rule.metric_id, label, rule.location).estimate
        )
    if baseline.model is not None and measure is not None and has_measure(baseline.model, measure):
        difference = run_model_test(baseline.model, model, measure, baseline.is_paired).difference
        if baseline.model.estimate_reported_measure(measure).number is None:
            # A difference from an infinite value must not pass as positive infinity.
            assert isinstance(difference.value, Undefined)
            return Estimate(replace(difference.value, is_infinite=False))
        return difference
    stored = baseline.stored
    if stored and measure and (stored_difference := _estimate_stored_delta(model, stored, measure, rule)):
        return stored_difference
    cited_name = rule.metric_id if label is None else f"{rule.metric_id}[{label}]"
    raise InputError(
        rule.location, f"The baseline has no value of {quote_value(cited_name)}.", _SAVE_PREDICTIONS_HINT
    )


def _estimate_stored_delta(
    model: ModelAnalysis, stored: StoredResult, measure: Measure, rule: Rule
) -> Estimate | None:
    """Return the difference from a stored estimate as an independent sample, or None if `stored` lacks it."""
    label = None if measure.class_index is None else model.classes[measure.class_index]
    stored_estimate = stored.estimates.get((measure.metric.id, label))
    if stored_estimate is None:
        return None
    for name, stored_setting in stored.settings.items():
        setting = model.options.get_value(name)
        if setting != stored_setting:
            message = f"The baseline's estimates are for {format_flag(name)} {stored_setting}, not {setting}."
            raise InputError(rule.location, message, f"Use the same {format_flag(name)} for both.")
    if stored_estimate.value is None:
        return Estimate(Undefined("zero_divisor"))

    estimate_measure = (
        model.estimate_measure if stored_estimate.is_pooled else model.estimate_reported_measure
    )
    estimate = estimate_measure(measure)
    difference = estimate - Estimate(Fraction(stored_estimate.value))
    if estimate.number == stored_estimate.value:
        # The stored value is rounded to a float, which must not make an unchanged value fail a limit of 0.
        difference = replace(difference, value=0)
    if estimate.interval is None or stored_estimate.interval is None:
        return difference
    low, high = compute_mover_interval(
        estimate.number, estimate.interval, stored_estimate.value, stored_estimate.interval
    )
    if not np.isfinite(high - low):
        return difference
    return replace(difference, interval=(float(low), float(high)), method=IntervalMethod.MOVER)


def pair_groups(
    model: ModelAnalysis, groups: Sequence[RequirementGroup], baseline: BaselineReference, rule: Rule
) -> list[tuple[ModelAnalysis, BaselineReference]]:
    """Return the results of `model` and of `baseline` on each of `groups`.

    Raises:
        InputError: The baseline does not have the same groups.
    """
    assert rule.group_column is not None
    if baseline.model is None or baseline.stored is not None:
        message = "A difference by group needs the baseline's rows, but the baseline is a metrics.json."
        raise InputError(rule.location, message, _SAVE_PREDICTIONS_HINT)
    baseline_groups = {
        group.value: group
        for group in list_requirement_groups(baseline.model, rule.group_column, rule.location)
    }
    is_paired_by_row = baseline.is_paired and model.evaluation.design.clusters is None
    pairs = []
    for group in groups:
        other = baseline_groups.get(group.value)
        if other is None or (is_paired_by_row and not np.array_equal(group.row_indices, other.row_indices)):
            message = f"The groups of {quote_value(rule.group_column)} differ from the baseline's."
            raise InputError(rule.location, message, "Give each sample the same group for both models.")
        reference = replace(baseline, model=select_pairable_rows(baseline.model, other))
        pairs.append((select_pairable_rows(model, group), reference))
    return pairs
