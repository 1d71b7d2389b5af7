"""The names and ids by which the comparison refers to models and to pairs of models."""

from ....analysis.comparison import Comparison
from ....analysis.model import ModelAnalysis
from ....errors import escape_unprintable
from ....i18n.prose import Span, SpanStyle, Text
from ...context import ReportContext


def format_model_name(model: ModelAnalysis) -> Span:
    """Return the name of `model`, styled as a label."""
    return Span(escape_unprintable(model.evaluation.name), SpanStyle.LABEL)


def format_test_set_name(context: ReportContext, name: str) -> Span:
    """Return the name of a test set or a period, styled as a label."""
    return Span(context.class_names.format_value(name), SpanStyle.LABEL)


def format_result_name(context: ReportContext, model: ModelAnalysis) -> Text:
    """Return the name of `model` on its test set, styled as a label."""
    return [Span(escape_unprintable(context.format_result_name(model)), SpanStyle.LABEL)]


def build_pair_placeholders(comparison: Comparison) -> dict[str, Span]:
    """Return the names of the two models as the placeholders `a` and `b`."""
    return {"a": format_model_name(comparison.a), "b": format_model_name(comparison.b)}


def build_pair_id(context: ReportContext, comparison: Comparison) -> str:
    """Return the id of the subsection on `comparison`."""
    return context.namespace.build_id(f"pair-{context.analysis.ranked_comparisons.index(comparison) + 1}")
