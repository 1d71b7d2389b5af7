"""The headline metrics of a model."""

from ...formula.exact import Undefined
from ...i18n.prose import Text, apply_link
from ...i18n.translator import capitalize_first
from ...metrics import scored
from ...metrics.metric import Measure
from ..context import ReportContext
from ..findings import build_proportion_placeholders
from ..nodes import Headline
from ..pooling import build_mean_id, describe_pooling, format_replicates
from .breakdowns import list_replicate_statistics


def build_headlines(context: ReportContext) -> list[Headline]:
    """Return the headline metrics of the context's model, each linked to its derivation."""
    return [_build_headline(context, measure) for measure in context.model.headline_measures]


def _build_headline(context: ReportContext, measure: Measure) -> Headline:
    """Return one headline. Over runs or folds it is their mean, with the interval of that mean."""
    translator, numbers = context.translator, context.numbers
    estimate = context.model.estimate_reported_measure(measure)
    replicates = context.model.find_mean_breakdown(measure)
    target_id = _build_target_id(context, measure)
    explanation: Text
    if isinstance(estimate.value, Undefined):
        explanation = [capitalize_first(translator.translate_to_string(f"reason.{estimate.value.reason}"))]
    elif replicates and (summary := replicates.summarize_measure(measure)):
        _, standard_deviation = list_replicate_statistics(summary, measure.metric)
        explanation = translator.translate(
            "headline.mean",
            sd=numbers.format_estimate(standard_deviation),
            replicates=format_replicates(context, replicates),
        )
        target_id = build_mean_id(context, measure)
    else:
        explanation = _describe_measure(context, measure)
        if basis := describe_pooling(context, "pooled.basis"):
            explanation = translator.translate("pooled.qualified", text=explanation, basis=basis)
    title = context.metric_names.format_title(measure.metric, short=measure.metric is scored.ROC_AUC)
    name = apply_link(title, f"#{target_id}")
    return Headline(name, numbers.format_estimate(estimate), numbers.format_interval(estimate), explanation)


def _describe_measure(context: ReportContext, measure: Measure) -> Text:
    """Return what a measure says, with its numerator and denominator if it is a proportion of samples."""
    translator = context.translator
    fraction = context.model.compute_sample_fraction(measure)
    key = f"headline.{measure.metric.id}"
    if fraction is None:
        return translator.translate(key)
    if context.amounts.is_weighted:
        key = "headline.weighted"
    if measure.class_index is None:
        return translator.translate(key, x=fraction.numerator, m=fraction.denominator)
    return translator.translate(
        key, **build_proportion_placeholders(context, measure.metric, measure.class_index)
    )


def _build_target_id(context: ReportContext, measure: Measure) -> str:
    """Return the id of the block that derives `measure`."""
    if measure.class_index is None:
        return context.namespace.build_id(measure.metric.id)
    if measure.metric is scored.ROC_AUC:
        return context.namespace.build_id("ranking")
    return f"{context.class_names.build_section_id(measure.class_index)}-{measure.metric.id}"
