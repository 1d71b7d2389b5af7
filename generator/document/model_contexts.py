"""The context of each model in a study."""

from ..analysis.leaders import find_headline_analysis
from ..analysis.model import ModelAnalysis
from ..analysis.study import Analysis
from ..i18n.prose import Text
from .context import ReportContext


def build_model_id_prefix(analysis: Analysis, model: ModelAnalysis) -> str:
    """Return the prefix of the ids in the sections of `model`, in a report on several models."""
    return f"model-{analysis.models.index(model) + 1}-"


def build_model_section_id(context: ReportContext, model: ModelAnalysis) -> str:
    """Return the id of the section that holds all sections of `model`, in a report on several results."""
    return f"{build_model_id_prefix(context.study_analysis, model)}report"


def list_model_contexts(context: ReportContext) -> list[ReportContext]:
    """Return a context for each model, in input order. A single model's ids have no prefix."""
    analysis = context.analysis
    if len(analysis.models) == 1:
        return [context]
    return [
        context.with_model(model, id_prefix=build_model_id_prefix(analysis, model))
        for model in analysis.models
    ]


def format_result_title(context: ReportContext) -> Text:
    """Return the heading of the context's result, in a report on several."""
    test_sets = context.study_analysis.test_sets
    has_one_model = test_sets is not None and len(test_sets.series) == 1
    key = f"{context.axis_key}.heading" if has_one_model else "comparison.model"
    return context.translator.translate(key, name=context.format_result_name(context.model))


def is_abridged(context: ReportContext) -> bool:
    """Return whether the context's result has only its matrix and its tables."""
    layout = context.layout
    has_focus = (
        layout.is_print or layout.has_many_results or (layout.is_paper and bool(context.options.focus))
    )
    return has_focus and context.model not in context.focused_models


def list_detailed_test_set_contexts(context: ReportContext) -> list[ReportContext]:
    """Return the context of each test set that has a result that is not abridged."""
    shows_all = not context.layout.is_print and not context.layout.has_many_results
    return [
        context.with_test_set(analysis)
        for analysis in context.analysis.test_set_analyses
        if shows_all or any(model in context.focused_models for model in analysis.models)
    ]


def find_headline_context(context: ReportContext) -> ReportContext:
    """Return the context of the latest period, or else that of the first or only test set."""
    return context.with_test_set(find_headline_analysis(context.study_analysis))


def find_best_model_context(context: ReportContext) -> ReportContext:
    """Return the context of the model that ranks first in the latest period, or on the first test set."""
    best_model = find_headline_analysis(context.analysis).ranked_models[0]
    return next(candidate for candidate in list_model_contexts(context) if candidate.model is best_model)
