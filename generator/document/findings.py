"""Formats the findings of an analysis as sentences."""

import operator
from fractions import Fraction

from ..analysis.breakdowns import GroupGap
from ..analysis.differences import compute_max_difference
from ..analysis.findings import Finding, FindingKey
from ..formula.exact import Undefined
from ..i18n.number_formatter import NumberFormatter
from ..i18n.prose import Text
from ..i18n.translator import PlaceholderValue
from ..metrics.metric import Measure, Metric
from ..stats.estimate import Estimate
from .context import ReportContext
from .remarks import build_cost_placeholders

# These findings state counts of samples, even if the samples have weights.
_UNWEIGHTED_FINDINGS = (FindingKey.INVALID, FindingKey.DETECTED, FindingKey.LABEL_SETS)
_CHANCE_FINDINGS = (FindingKey.BEATS_CHANCE, FindingKey.LIKE_CHANCE, FindingKey.INVERTED)
_PERCENT_PLACEHOLDERS = ("accuracy", "baseline", "low", "high", "share", "trusted", "stated", "observed")


def format_finding(context: ReportContext, finding: Finding) -> Text:
    """Return the sentence of `finding`, followed by its caveat."""
    translator = context.translator
    placeholders = _build_placeholders(context, finding)
    if context.options.no_intervals and "baseline" in placeholders and finding.key in _CHANCE_FINDINGS:
        return translator.translate("finding.baseline_value", **placeholders)
    caveat: Text = []
    if context.amounts.is_weighted and finding.key in _UNWEIGHTED_FINDINGS:
        caveat = translator.translate("finding.unweighted")
    elif finding.caveat:
        caveat = translator.translate(f"finding.{finding.caveat}", **placeholders)
    return translator.join_sentences(translator.translate(f"finding.{finding.key}", **placeholders), caveat)


def format_largest_difference(numbers: NumberFormatter, difference: Estimate) -> str:
    """Return the largest absolute value in the interval of `difference`, in its unit but without a sign."""
    return numbers.format_estimate(compute_max_difference(difference), signed=True).lstrip("+")


def build_proportion_placeholders(
    context: ReportContext, metric: Metric, class_index: int
) -> dict[str, PlaceholderValue]:
    """Return the placeholders for a class's proportion `metric`: `x` of `m`, the `rest`, and its `share`."""
    fraction = context.model.compute_sample_fraction(Measure(metric, class_index))
    assert fraction is not None
    estimate = context.model.estimate_per_class(metric)[class_index]
    return {
        "x": fraction.numerator,
        "m": fraction.denominator,
        "rest": fraction.denominator - fraction.numerator,
        "label": context.class_names.build_label(class_index),
        "share": context.numbers.format_percent(estimate.value),
    }


def _build_placeholders(context: ReportContext, finding: Finding) -> dict[str, PlaceholderValue]:
    """Return the formatted values for the messages of `finding`."""
    numbers = context.numbers
    if "baseline" in finding.placeholders:
        # The caveat says which of the two is higher.
        accuracy, baseline = finding.placeholders["accuracy"], finding.placeholders["baseline"]
        assert not isinstance(accuracy, str) and not isinstance(baseline, str)
        numbers = numbers.with_digits_for(operator.gt, accuracy, baseline, is_percent=True)
    placeholders = _format_values(numbers, finding)
    if finding.class_indices:
        placeholders["label"] = context.class_names.build_label(finding.class_indices[0])
        placeholders["other"] = context.class_names.build_label(finding.class_indices[-1])
        placeholders["labels"] = context.class_names.format_labels(finding.class_indices)
    if finding.gap:
        placeholders |= _build_gap_placeholders(context, finding, finding.gap)
    if finding.key is FindingKey.COSTLY:
        placeholders |= build_cost_placeholders(context)
    if finding.pairs:
        placeholders["pairs"] = _format_confused_pairs(context, finding)
    return placeholders


def _format_values(numbers: NumberFormatter, finding: Finding) -> dict[str, PlaceholderValue]:
    """Return the scalar placeholders of `finding`, with proportions and the p-value formatted."""
    placeholders: dict[str, PlaceholderValue] = {}
    for name, value in finding.placeholders.items():
        if isinstance(value, str):
            placeholders[name] = value
        elif name in _PERCENT_PLACEHOLDERS:
            placeholders[name] = numbers.format_percent(value)
        elif isinstance(value, Undefined):
            placeholders[name] = numbers.format_number(value)
        elif name == "p":
            placeholders[name] = numbers.format_p_value(float(value))
        elif isinstance(value, Fraction):
            # A sum of weights.
            placeholders[name] = float(value)
        else:
            placeholders[name] = value
    return placeholders


def _build_gap_placeholders(
    context: ReportContext, finding: Finding, gap: GroupGap
) -> dict[str, PlaceholderValue]:
    """Return the placeholders for the `gap` between the best and the worst group."""
    numbers = context.numbers
    measures = [measure for measure in context.model.tested_measures if measure in finding.gap_measures]
    high, low = numbers.format_unequal_pair(gap.best_estimate, gap.worst_estimate)
    return {
        "best": context.class_names.format_value(gap.best_group),
        "worst": context.class_names.format_value(gap.worst_group),
        "high": high,
        "low": low,
        "metric": context.metric_names.format_measure(gap.measure),
        "metrics": context.metric_names.format_measures(measures),
        "n": len(finding.gap_measures),
        "evidence": numbers.format_evidence(gap.difference, gap.p_value, is_adjusted=True),
        "most": format_largest_difference(numbers, gap.difference),
    }


def _format_confused_pairs(context: ReportContext, finding: Finding) -> Text:
    """Return the list of the pairs of `finding`, each with its count and its proportion of all errors."""
    items = [
        context.translator.translate(
            "finding.a_pair",
            label=context.class_names.build_label(pair.first),
            other=context.class_names.build_label(pair.second),
            n=pair.count,
            share=context.numbers.format_percent(error_proportion),
        )
        for pair, error_proportion in finding.pairs
    ]
    return context.translator.join_items(items, last_separator_key="format.between_last")
