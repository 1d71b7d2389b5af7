"""Sentences that say what a table or a figure shows. Each is empty if there is nothing true to say."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ..analysis.extremes import (
    find_extremes,
    find_largest_calibration_gap,
    find_main_confusions,
    is_top_confusion_tied,
)
from ..analysis.scores import CalibrationBin
from ..i18n.prose import Span, Text
from ..metrics import per_class
from ..metrics.metric import Metric
from ..stats.estimate import Estimate
from .context import ReportContext

_MAX_LISTED_TIES = 4


def describe_extremes[Key](
    context: ReportContext,
    metric_name: Text,
    estimates: Mapping[Key, Estimate],
    format_name: Callable[[Key], Span | str],
    signed: bool = False,
    metric: Metric | None = None,
) -> Text:
    """Return which of `estimates` are the highest and the lowest, or their value if all print equal.

    `metric` determines the decimal places and the currency of a cost.
    """
    translator = context.translator
    numbers = context.numbers if metric is None else context.create_number_formatter(metric)
    extremes = find_extremes(estimates, lambda estimate: numbers.format_estimate(estimate, signed))
    if extremes is None:
        return []
    highest, lowest = extremes.highest, extremes.lowest
    highest_names = _list_quoted_names(context, highest.keys, format_name)
    high = numbers.format_estimate(highest.estimate, signed)
    if extremes.is_constant:
        return translator.translate("result.constant", metric=metric_name, names=highest_names, value=high)
    return translator.translate(
        "result.extremes",
        metric=metric_name,
        highest=highest_names,
        high=high,
        lowest=_list_quoted_names(context, lowest.keys, format_name),
        low=numbers.format_estimate(lowest.estimate, signed),
    )


def describe_class_extremes(context: ReportContext, metric: Metric) -> Text:
    """Return the classes with the highest and the lowest `metric`, or the value of a featured class."""
    estimates = context.model.estimate_per_class(metric)
    class_indices = context.presentation.featured_classes or range(len(estimates))
    return describe_extremes(
        context,
        context.metric_names.format_phrase(metric, short=metric is not per_class.F1),
        {class_index: estimates[class_index] for class_index in class_indices},
        context.class_names.build_label,
    )


def describe_range(context: ReportContext, metric: Metric, estimates: Iterable[Estimate]) -> Text:
    """Return the range of `estimates` of `metric`, unless they all print equal."""
    extremes = find_extremes(dict(enumerate(estimates)), context.numbers.format_estimate)
    if extremes is None or extremes.is_constant:
        return []
    return context.translator.translate(
        "result.range",
        metric=context.metric_names.format_phrase(metric),
        low=context.numbers.format_estimate(extremes.lowest.estimate),
        high=context.numbers.format_estimate(extremes.highest.estimate),
    )


def describe_weakest_class_confusion(context: ReportContext) -> Text:
    """Return what the class with the lowest F1 is most often misclassified as, if there is one such class."""
    if not context.task.has_confusion_matrix or context.presentation.featured_classes:
        return []
    # With two labels, a misclassification has only one possible predicted label.
    if len(context.task.axis_labels) <= 2:
        return []
    estimates = dict(enumerate(context.model.estimate_per_class(per_class.F1)))
    extremes = find_extremes(estimates, context.numbers.format_estimate)
    if extremes is None or len(extremes.lowest.keys) > 1:
        return []
    class_index = extremes.lowest.keys[0]
    predicted_indices = find_main_confusions(context.counts, class_index)
    if not predicted_indices:
        return []
    build_label = context.class_names.build_label
    return context.translator.translate(
        "result.main_confusion",
        label=build_label(class_index),
        others=_list_quoted_names(context, predicted_indices, build_label),
        n=len(predicted_indices),
    )


def describe_top_confusion(context: ReportContext) -> Text:
    """Return the largest error cell of the matrix with its proportion of the errors."""
    confusions = context.model.matrix_views.top_confusions
    if not confusions:
        return []
    return context.translator.translate(
        "result.tied_confusion" if is_top_confusion_tied(confusions) else "result.top_confusion",
        label=context.class_names.build_label(confusions[0].actual),
        other=context.class_names.build_label(confusions[0].predicted),
        share=context.numbers.format_percent(confusions[0].error_proportion),
    )


def describe_correct_count(context: ReportContext) -> Text:
    """Return how many samples lie on the diagonal of the unweighted matrix."""
    counts = context.raw_counts
    return context.translator.translate(
        "result.diagonal", right=int(counts.correct_count), n=counts.sample_count
    )


def describe_calibration_gap(context: ReportContext, bins: Sequence[CalibrationBin]) -> Text:
    """Return the largest difference between the observed rate and the mean probability of `bins`."""
    translator = context.translator
    gap = find_largest_calibration_gap(bins)
    if gap is None:
        return []
    ranges = [
        translator.translate("format.range", low=bins[index].lower_edge, high=bins[index].upper_edge)
        for index in gap.keys
    ]
    return translator.translate(
        "result.calibration_gap",
        gap=context.numbers.format_estimate(gap.estimate),
        bins=translator.join_items(ranges, last_separator_key="format.between_last"),
    )


def _list_quoted_names[Key](
    context: ReportContext, keys: Sequence[Key], format_name: Callable[[Key], Span | str]
) -> Text:
    translator = context.translator
    names = [translator.translate("format.quoted", text=format_name(key)) for key in keys[:_MAX_LISTED_TIES]]
    last_separator_key = "format.between" if len(keys) > len(names) else "format.between_last"
    return translator.join_items(names, len(keys), last_separator_key)
