"""What a model saves over the baseline model, or over the cheapest constant prediction."""

import math
from dataclasses import dataclass

from ..formula.exact import Scope, Undefined
from ..formula.tree import Exact
from ..metrics.metric import Measure
from ..stats.estimate import Estimate
lazy from .model import ModelAnalysis
lazy from .model_tests import run_model_test

NO_SAVING = Estimate(Undefined("no_common_samples"))


@dataclass(frozen=True)
class Saving:
    """The total cost of `reference` minus that of a model.

    Attributes:
        constant_class: The class that `reference` always predicts, or None if it is the baseline model.
        scope: The inputs of `SAVING`.
    """

    estimate: Estimate
    reference: ModelAnalysis
    constant_class: int | None
    scope: Scope


def compute_saving(model: ModelAnalysis, baseline: ModelAnalysis | None, is_paired: bool) -> Saving:
    """Return the saving of `model`, with the interval of a difference between two models.

    It is undefined if `baseline` has another number of samples, since the totals are then not comparable.
    """
    reference = baseline or model.constant_model
    constant_class = None if baseline else model.best_constant_prediction.class_index
    scope = Scope({"reference_cost": compute_total_cost(reference), "model_cost": compute_total_cost(model)})
    if reference is model:
        estimate = Estimate(0)
    elif not math.isclose(_compute_size(reference), _compute_size(model)):
        estimate = NO_SAVING
    else:
        # Only the formula that divides by the number of runs suits both models if one has runs.
        total_cost = max(model, reference, key=lambda result: result.inputs.run_count).cost_metrics.total
        estimate = run_model_test(model, reference, Measure(total_cost), is_paired or not baseline).difference
    return Saving(estimate, reference, constant_class, scope)


def compute_total_cost(model: ModelAnalysis) -> Exact:
    """Return the exact total cost of `model`, which over runs is the mean of their totals."""
    return model.inputs.overall_scope.evaluate_defined(model.cost_metrics.total)


def _compute_size(model: ModelAnalysis) -> float:
    return float(model.matrix.total / model.inputs.run_count)
