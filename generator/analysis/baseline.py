"""Tests of a model against chance, and against always predicting the majority class."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..metrics import overall
from ..stats.significance import (
    compute_agreement_z,
    compute_binomial_tail,
    compute_normal_p_value,
    compute_p_value,
    compute_two_proportion_z,
)
from .influence import compute_influence
from .performance import Performance

_ACCURACY_GAIN = overall.ACCURACY - overall.NO_INFORMATION_RATE


@dataclass(frozen=True)
class Baseline:
    """The results of both baseline tests.

    Attributes:
        direction: The sign of the association between predicted and actual labels.
        chance_p_value: The p-value of that association. It is two-sided, since it can be negative.
        majority_p_value: The one-sided p-value of an accuracy above the majority class's proportion.
        significance_level: The level of both tests, Bonferroni-corrected for the number of models.
        uses_g_test: Whether the association has the G-test of a 2×2 table, or the z test of the diagonal.
    """

    direction: int
    chance_p_value: float
    majority_p_value: float
    significance_level: float
    uses_g_test: bool

    @property
    def is_above_chance(self) -> bool:
        """Whether the association is significantly positive."""
        return self.direction > 0 and self.chance_p_value < self.significance_level

    @property
    def is_inverted(self) -> bool:
        """Whether the association is significantly negative."""
        return self.direction < 0 and self.chance_p_value < self.significance_level

    @property
    def is_above_majority(self) -> bool:
        """Whether the model is significantly better than both chance and the majority class."""
        return self.is_above_chance and self.majority_p_value < self.significance_level


def compute_baseline(performance: Performance, model_count: int) -> Baseline | None:
    """Return the baseline tests, or None if the task has no baseline or only one actual label occurs."""
    if not performance.task.has_baseline or np.count_nonzero(performance.matrix.full_axis.support) < 2:
        return None
    z = _compute_association_z(performance)
    return Baseline(
        direction=int(np.sign(z)),
        chance_p_value=compute_normal_p_value(z),
        majority_p_value=_compute_majority_p_value(performance),
        significance_level=(1 - performance.options.confidence) / model_count,
        uses_g_test=performance.matrix.full_axis.class_count == 2,
    )


def _compute_association_z(performance: Performance) -> float:
    """Return the z statistic of the association, with the counts scaled to the effective sample size."""
    matrix = performance.matrix.full_axis
    scale = _compute_effective_size(performance) / float(performance.matrix.total)
    row_totals = matrix.support * scale
    if matrix.class_count == 2:
        true_positive_rate = matrix.tp[0] / matrix.support[0]
        false_positive_rate = matrix.fp[0] / matrix.support[1]
        z = compute_two_proportion_z(true_positive_rate, row_totals[0], false_positive_rate, row_totals[1])
        return float(z)
    column_totals = matrix.predicted_counts * scale
    return compute_agreement_z(float(matrix.correct_count) * scale, row_totals, column_totals)


def _compute_effective_size(performance: Performance) -> float:
    """Return the sample size divided by kappa's design effect, as in Rao and Scott's first-order correction.

    It is at most the sample size. Without variance, each sampling unit counts as one sample.
    """
    sample_count, unit_count, degrees_of_freedom = performance.domains.full_domain
    if degrees_of_freedom is None:
        return float(sample_count)
    variance = performance.overall_estimator.compute_variance(overall.KAPPA)
    if not variance or degrees_of_freedom < 1:
        return float(unit_count)
    matrix = performance.matrix
    influences = compute_influence(overall.KAPPA, performance.inputs).by_cell
    single_variance = matrix.cell_counts @ influences**2 * float(matrix.total)
    size = performance.interval_calculator.compute_effective_size(
        single_variance, variance, sample_count, degrees_of_freedom
    )
    return float(min(size, sample_count))


def _compute_majority_p_value(performance: Performance) -> float:
    """Return the p-value of an exact binomial test for i.i.d. samples, and otherwise of a t test."""
    matrix = performance.matrix.full_axis
    majority_proportion = Fraction(matrix.to_exact(matrix.support.max()), matrix.total)
    if performance.evaluation.design.is_iid:
        tail = compute_binomial_tail(int(matrix.correct_count), matrix.sample_count, majority_proportion)
        return float(tail)

    gain = float(Fraction(matrix.correct_count, matrix.total) - majority_proportion)
    variance = performance.overall_estimator.compute_variance(_ACCURACY_GAIN)
    degrees_of_freedom = performance.domains.full_domain.degrees_of_freedom
    if degrees_of_freedom < 1:
        return 1.0
    if not variance:
        return float(gain <= 0)
    tail_probability = compute_p_value(gain / math.sqrt(variance), degrees_of_freedom) / 2
    return tail_probability if gain > 0 else 1 - tail_probability
