"""Selects the quantities that a model's sheet lists."""

from ...formula.tree import Expr, Named, Var, iter_descendants
from ...metrics import overall, per_class
from ...metrics.metric import Metric
from ..context import ReportContext
from .cells import OBSERVED_FLAG


def select_class_quantities(context: ReportContext) -> list[Var | Named]:
    """Return the counts, margins and metrics that the sheet lists for each class."""
    outcomes = [
        variable for variable in per_class.OUTCOME_VARIABLES if variable.name in context.task.outcomes
    ]
    return [*outcomes, per_class.SUPPORT, per_class.PREDICTED, OBSERVED_FLAG, *_select_class_metrics(context)]


def select_overall_quantities(context: ReportContext) -> list[Named]:
    """Return the overall metrics except averages, each preceded by its intermediate quantities."""
    quantities: list[Named] = []
    for metric in _select_overall_metrics(context):
        quantities += overall.INTERMEDIATE_QUANTITIES.get(metric, ())
        quantities.append(metric)
    return quantities


def _select_overall_metrics(context: ReportContext) -> list[Metric]:
    model = context.model
    metrics = (*model.count_metrics, *model.score_metrics, *model.decision_metrics)
    return context.metric_selection.filter_requested(metrics)


def _select_class_metrics(context: ReportContext) -> list[Metric]:
    """Return the class metrics that the report shows, and those that an overall metric's formula reads."""
    selection = context.metric_selection
    required: set[Expr] = set(selection.main_metrics)
    if not context.layout.is_brief:
        required.update(selection.secondary_metrics)
    listed_overall_metrics = _select_overall_metrics(context)
    for metric in selection.filter_requested(context.model.overall_metrics):
        if selection.requested_ids or metric in listed_overall_metrics:
            required.update(iter_descendants(metric))

    metrics = [metric for metric in context.model.class_metrics if metric in required]
    if context.options.prevalence and context.task.positive_index is not None:
        metrics += per_class.PREVALENCE_ADJUSTED_METRICS
    return metrics
