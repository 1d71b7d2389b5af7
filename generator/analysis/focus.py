"""Selects the results whose calculations a printed report shows."""

from collections.abc import Sequence

from ..errors import quote_value
from .citations import select_cited_models
from .leaders import find_headline_analysis, find_top_result
from .model import ModelAnalysis
from .study import Analysis

ALL_RESULTS = "all"
_MAX_RESULTS_WITHOUT_FOCUS = 2


def select_focused_results(analysis: Analysis, names: Sequence[str]) -> list[ModelAnalysis]:
    """Return the results that `names`, the values of `--focus`, select. A model means its latest period.

    Without `names` they are all of one or two results, and otherwise the top-ranked one.

    Raises:
        InputError: A name is neither `all` nor that of a model, a test set, or `model: test set`.
    """
    models = analysis.models
    if not names:
        return list(models) if len(models) <= _MAX_RESULTS_WITHOUT_FOCUS else [find_top_result(analysis)]
    selected_models = {*_resolve_focus_name(analysis, name) for name in names}
    return [model for model in models if model in selected_models]


def _resolve_focus_name(analysis: Analysis, name: str) -> Sequence[ModelAnalysis]:
    models = analysis.models
    is_result_name = any(name in (model.evaluation.name, model.evaluation.test_set) for model in models)
    if name == ALL_RESULTS and not is_result_name:
        return models
    selection = select_cited_models(name, models, f"--focus {quote_value(name)}")
    if analysis.test_sets and analysis.test_sets.axis.is_periodic and not selection.names_test_set:
        latest_models = find_headline_analysis(analysis).models
        return [model for model in selection.models if model in latest_models] or selection.models[-1:]
    return selection.models
