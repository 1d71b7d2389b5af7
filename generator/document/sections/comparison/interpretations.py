"""Sentences that say what a table or a figure of several results shows."""

from collections.abc import Iterable

from ....analysis.citations import has_measure
from ....analysis.model import ModelAnalysis
from ....i18n.prose import Text, to_plain_text
from ....metrics.metric import Measure
from ...context import ReportContext
from ...interpretations import describe_extremes
from .names import format_result_name


def describe_result_extremes(
    context: ReportContext, models: Iterable[ModelAnalysis], measure: Measure, is_pooled: bool = False
) -> Text:
    """Return which of `models` have the highest and the lowest `measure`.

    Over runs or folds the values are means, unless `is_pooled`.
    """
    estimates = {
        model: model.estimate_measure(measure) if is_pooled else model.estimate_reported_measure(measure)
        for model in models
        if has_measure(model, measure)
    }
    return describe_extremes(
        context,
        context.metric_names.format_measure(measure),
        estimates,
        lambda model: to_plain_text(format_result_name(context, model)),
        metric=measure.metric,
    )
