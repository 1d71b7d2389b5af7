"""The influence of each sample on a metric: the formula's gradient, propagated back to cells and rows."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import BoolArray, FloatArray
from ..formula.arrays import Gradient
from ..formula.tree import Expr, Named
from ..metrics.metric import Measure, Outcome
from ..metrics.segmentation import IMAGE_METRICS
from .confusion_matrix import ConfusionMatrix
from .inputs import MetricInputs

# The inputs that do not depend on the samples, in any scope.
_CONSTANT_INPUTS = {"beta", "assumed_prevalence", "area", "labels", "risk", "distance", "cost", "run_count"}
# The inputs that are constant in one series only, where they identify a member.
_CONSTANT_SERIES_INPUTS = {"overlaps.tp", "overlaps.fp", "overlaps.fn"}


class Influence(NamedTuple):
    """The influence of a sample of weight 1.

    Attributes:
        by_cell: The component that depends on the sample's cell, for each cell.
        by_row: The component that depends on its scores, for each row. None if the metric uses no scores.
    """

    by_cell: FloatArray
    by_row: FloatArray | None

    def compute_row_influences(self, inputs: MetricInputs) -> FloatArray:
        """Return the sum of both components for each row, centred on a weighted mean of 0."""
        score_component = 0 if self.by_row is None else self.by_row
        influences = self.by_cell[inputs.matrix.row_cell_indices] + score_component
        centred: FloatArray = influences - np.average(influences, weights=inputs.evaluation.row_weights)
        return centred


def compute_influence(formula: Expr, inputs: MetricInputs, class_index: int | None = None) -> Influence:
    """Return the influence on an overall `formula` or, with `class_index`, on that class's.

    Raises:
        LookupError: The formula has an input that cannot be propagated to the rows.
    """
    matrix = inputs.matrix
    if inputs.image_overlaps and class_index is not None and formula in IMAGE_METRICS:
        assert isinstance(formula, Named)
        by_image = inputs.image_overlaps.compute_row_influences(formula.id, class_index, inputs.evaluation)
        return Influence(np.zeros(len(matrix.cell_counts)), by_image)
    if class_index is None:
        class_mask = matrix.is_observed
        gradient = inputs.overall_array_scope.compute_gradient(formula)
    else:
        class_mask = np.arange(matrix.class_count) == class_index
        gradient = {
            f"classes.{name}": np.broadcast_to(derivative, matrix.class_count)[class_mask]
            for name, derivative in inputs.class_array_scope.compute_gradient(formula).items()
        }

    by_cell = np.zeros(len(matrix.cell_counts))
    by_cell += _extract_outcome_influence(gradient, "classes", matrix, class_mask)
    by_cell += _extract_outcome_influence(gradient, "rows", matrix.full_axis, matrix.full_axis.is_observed)
    row_components = []
    if "classes.ordered" in gradient:
        row_components.append(_extract_auc_influence(gradient, inputs, class_mask))
    if "classes.precision_sum" in gradient:
        row_components.append(_extract_precision_influence(gradient, inputs, class_mask))

    for name, derivative in gradient.items():
        if name in inputs.cell_indicators:
            by_cell += derivative * inputs.cell_indicators[name]
        elif name in inputs.row_terms:
            row_components.append(derivative * inputs.row_terms[name])
        elif name == "column_cost":
            row_components.append(derivative * inputs.incurred_column_costs)
        elif name in inputs.calibration_fits:
            row_components.append(derivative * inputs.calibration_fits[name].influence)
        elif not _is_constant_input(name):
            by_cell += _compute_series_influence(name, derivative, inputs)

    mean_influence = by_cell @ matrix.cell_counts / matrix.cell_counts.sum()
    by_row = np.sum(row_components, axis=0) if row_components else None
    return Influence(by_cell - mean_influence, by_row)


def compute_row_influences(measure: Measure, inputs: MetricInputs) -> FloatArray:
    """Return the influence on `measure` of a sample of weight 1 in each row."""
    return compute_influence(measure.metric, inputs, measure.class_index).compute_row_influences(inputs)


def mask_counted_cells(count: Expr, inputs: MetricInputs, class_index: int | None = None) -> BoolArray:
    """Return the mask of the cells that add up to `count`, such as a proportion's numerator."""
    if class_index is None:
        total = inputs.overall_array_scope.evaluate(count)
    else:
        total = inputs.class_array_scope.evaluate(count)[class_index]
    # The influences are each cell's derivative, which is 0 or 1, minus their mean.
    derivatives = compute_influence(count, inputs, class_index).by_cell + total / float(inputs.matrix.total)
    is_counted: BoolArray = derivatives > 0.5
    return is_counted


def _is_constant_input(name: str) -> bool:
    _, _, name_in_series = name.rpartition(".")
    return name in _CONSTANT_SERIES_INPUTS or name_in_series in _CONSTANT_INPUTS


def _extract_outcome_influence(
    gradient: Gradient, series_name: str, matrix: ConfusionMatrix, member_mask: BoolArray
) -> FloatArray | float:
    """Remove a series' TP, FP, FN and TN from `gradient`, and return each cell's influence through them.

    `member_mask` selects the classes of `matrix` that are members of the series.
    """
    input_names = {outcome: f"{series_name}.{outcome}" for outcome in Outcome}
    if gradient.keys().isdisjoint(input_names.values()):
        return 0.0
    outcome_gradient = {}
    for outcome, name in input_names.items():
        outcome_gradient[outcome] = np.zeros(matrix.class_count)
        outcome_gradient[outcome][member_mask] = gradient.pop(name, 0)
    return matrix.compute_cell_gradient(outcome_gradient)


def _extract_auc_influence(gradient: Gradient, inputs: MetricInputs, class_mask: BoolArray) -> FloatArray:
    """Remove the pair counts from `gradient`, and return each row's influence through them.

    They enter a formula only through a class's AUC, whose influence the class's ranking holds.
    """
    derivatives = gradient.pop("classes.ordered")
    for name in ("tied", "positives", "negatives"):
        del gradient[f"classes.{name}"]
    influence = np.zeros(len(inputs.evaluation.actual))
    for class_index, derivative in zip(np.flatnonzero(class_mask).tolist(), derivatives, strict=True):
        ranking = inputs.rankings[class_index]
        auc_derivative = derivative * ranking.inputs["positives"] * ranking.inputs["negatives"]
        influence += auc_derivative * ranking.auc_influence
    return influence


def _extract_precision_influence(
    gradient: Gradient, inputs: MetricInputs, class_mask: BoolArray
) -> FloatArray:
    """Remove the inputs of average precision from `gradient`, and return each row's influence through it."""
    derivatives = gradient.pop("classes.precision_sum")
    del gradient["classes.positives"]
    influence = np.zeros(len(inputs.evaluation.actual))
    for class_index, derivative in zip(np.flatnonzero(class_mask).tolist(), derivatives, strict=True):
        ranking = inputs.rankings[class_index]
        influence += derivative * ranking.inputs["positives"] * ranking.precision_influence
    return influence


def _compute_series_influence(name: str, derivatives: FloatArray, inputs: MetricInputs) -> FloatArray:
    """Return each cell's influence through the series input `name`, given a derivative for each member."""
    matrix = inputs.matrix
    match name:
        case "overlaps.alike":
            return derivatives[inputs.overlap_groups.cell_group_indices]
        case "distances.observed":
            return derivatives[inputs.cell_distances]
        case "distances.expected":
            # A sample adds to the total of its row and to that of its column.
            class_indices = np.arange(matrix.class_count)
            product_derivatives = derivatives[np.abs(class_indices[:, None] - class_indices)]
            row_derivatives: FloatArray = product_derivatives @ matrix.predicted_counts
            column_derivatives: FloatArray = product_derivatives @ matrix.support
            return row_derivatives[matrix.actual] + column_derivatives[matrix.predicted]
        case "costs.cell":
            by_cell = np.zeros(len(matrix.cell_counts))
            by_cell[np.flatnonzero(inputs.cell_costs)] += derivatives
            return by_cell
    raise LookupError(f"The formula input {name!r} has no rule that propagates its gradient to the rows.")
