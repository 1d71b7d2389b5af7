"""Calibration of probabilities: losses, bins and the logistic calibration line."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import BoolArray, FloatArray, IntArray
from ..data.evaluation import Evaluation
from ..data.scores import ScoreKind

BIN_COUNT = 10
_EPSILON = np.finfo(float).eps
_MAX_NEWTON_ITERATIONS = 40
_MAX_CONDITION_NUMBER = 1e12


class FittedCoefficient(NamedTuple):
    """A regression coefficient, each sample's influence on it, and its variance under the fitted model."""

    value: float
    influence: FloatArray
    model_variance: float


def compute_losses(probabilities: FloatArray, actual: IntArray) -> dict[str, FloatArray]:
    """Return each sample's log loss and squared error, by the name of their formula input.

    As in scikit-learn, probabilities are clipped, and the squared error of two classes is halved.
    """
    actual_probability = probabilities[np.arange(len(actual)), actual]
    squared_error = np.einsum("ij,ij->i", probabilities, probabilities) - 2 * actual_probability + 1
    return {
        # Adding 0.0 turns −0.0 into 0.0.
        "log_losses": -np.log(np.clip(actual_probability, _EPSILON, 1)) + 0.0,
        "squared_error": squared_error / (2 if probabilities.shape[1] == 2 else 1),
    }


def extract_forecasts(evaluation: Evaluation) -> tuple[FloatArray, BoolArray]:
    """Return `y_prob` and `y_true`: each sample's probability of an event, and whether the event occurred.

    The event is the positive class if there is one, and otherwise that the top-scoring class is correct.
    """
    scores = evaluation.scores
    assert scores is not None
    if scores.kind is ScoreKind.CONFIDENCE:
        return scores.values[:, 0], evaluation.predicted == evaluation.actual
    positive_index = evaluation.task.positive_index
    if positive_index is not None:
        return scores.compute_class_scores(positive_index), evaluation.actual == positive_index
    probabilities = scores.to_probability_matrix()
    confidence = probabilities.max(axis=1)
    # Among tied classes, the predicted one counts as the top class.
    top_class = np.minimum(evaluation.predicted, probabilities.shape[1] - 1)
    is_outscored = probabilities[np.arange(len(top_class)), top_class] != confidence
    top_class[is_outscored] = probabilities[is_outscored].argmax(axis=1)
    return confidence, top_class == evaluation.actual


def assign_bins(y_prob: FloatArray) -> IntArray:
    """Return the index of each probability among `BIN_COUNT` equal bins that are closed on the right."""
    # Rounding keeps a value such as 0.7 exactly on its bin's edge.
    scaled = np.round(y_prob * BIN_COUNT, 9)
    return np.clip(np.ceil(scaled).astype(np.int64) - 1, 0, BIN_COUNT - 1)


def fit_calibration_line(
    y_prob: FloatArray, y_true: BoolArray, weights: IntArray | FloatArray
) -> dict[str, FittedCoefficient]:
    """Return the slope of `y_true` on logit(`y_prob`), and the intercept with the slope fixed at 1.

    A coefficient without a finite estimate, as under complete separation, is omitted.
    """
    clipped = np.clip(y_prob, 1e-8, 1 - 1e-8)
    logits = np.log(clipped / (1 - clipped))
    ones = np.ones(len(y_prob))
    fits = {
        "calibration_slope": _fit_logistic(np.column_stack([ones, logits]), 0, y_true, weights),
        "calibration_intercept": _fit_logistic(ones[:, None], logits, y_true, weights),
    }
    return {name: fit for name, fit in fits.items() if fit}


def _fit_logistic(
    predictors: FloatArray, offset: float | FloatArray, y_true: BoolArray, weights: IntArray | FloatArray
) -> FittedCoefficient | None:
    """Return the last coefficient of a logistic regression, or None if Newton's method doesn't converge."""
    coefficients = np.zeros(predictors.shape[1])
    for _ in range(_MAX_NEWTON_ITERATIONS):
        # The logistic function in a form that can't overflow.
        fitted = 0.5 + 0.5 * np.tanh((predictors @ coefficients + offset) / 2)
        information = (predictors.T * (weights * fitted * (1 - fitted))) @ predictors
        if np.linalg.cond(information) > _MAX_CONDITION_NUMBER:
            return None
        residuals = y_true - fitted
        step = np.linalg.solve(information, predictors.T @ (weights * residuals))
        step_size = np.abs(step).max()
        if step_size < 1e-9:
            covariances = np.linalg.inv(information)[-1]
            influence = predictors @ covariances * residuals
            return FittedCoefficient(float(coefficients[-1]), influence, float(covariances[-1]))
        coefficients += step / max(step_size / 2, 1)
    return None
