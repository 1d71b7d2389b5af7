"""The intervals of a class metric, for all classes at once."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...data.arrays import BoolArray, FloatArray
from ...formula.tree import Expr, collect_input_names
from ...metrics import per_class, scored
from ...metrics.metric import IntervalFamily, Metric, Outcome
from ...stats.estimate import Estimate, IntervalMethod
from ...stats.intervals import IntervalCalculator, Scale, compute_mover_interval
from ...stats.variance import RELATIVE_ROUNDING_ERROR, drop_rounding_error
from ..inputs import MetricInputs
from .domains import ACTUAL_NEGATIVES, ACTUAL_POSITIVES, DomainSizeCalculator
from .equivalents import resolve_equivalent_class_metric
from .intervals import (
    MIN_EVENTS,
    MIN_UNITS,
    Intervals,
    compute_proportion_intervals,
    compute_wald_intervals,
)

# With `--ci exact`, a likelihood ratio has the log method of epiR and MedCalc from this count in both cells.
_MIN_COUNT_FOR_LOG_RATIO = 10
_derive_methods = np.frompyfunc(lambda method, suffix: IntervalMethod(f"{method}_{suffix}"), 2, 1)


class ClassEstimator:
    """Estimates the class metrics of one evaluation."""

    def __init__(
        self, inputs: MetricInputs, calculator: IntervalCalculator, domains: DomainSizeCalculator
    ) -> None:
        self._inputs = inputs
        self._calculator = calculator
        self._domains = domains
        self._matrix = inputs.matrix
        self._design = inputs.evaluation.design

    def estimate_metric(self, metric: Metric, class_indices: Iterable[int]) -> dict[int, Estimate]:
        """Return the estimate of `metric` for each of `class_indices`."""
        values = {index: self._inputs.class_scopes[index].evaluate(metric) for index in class_indices}
        if metric.interval_family is IntervalFamily.NONE:
            return {index: Estimate(value, is_rate=metric.is_rate) for index, value in values.items()}
        return self.compute_intervals(metric).build_estimates(metric, values)

    def compute_intervals(self, metric: Metric) -> Intervals:
        """Return each class's interval of `metric`."""
        metric = resolve_equivalent_class_metric(metric, self._inputs)
        match metric.interval_family:
            case IntervalFamily.PROPORTION:
                return self._compute_proportion_intervals(metric)
            case IntervalFamily.JACCARD_TRANSFORM:
                return self._compute_f1_intervals()
            case IntervalFamily.BAYES:
                return self._compute_bayes_intervals(metric)
            case IntervalFamily.IMAGE_MEAN:
                return self._compute_image_mean_intervals(metric)
            case IntervalFamily.AREA:
                return self._compute_area_intervals()
            case IntervalFamily.LIKELIHOOD_RATIO if self._design.is_iid:
                return self._compute_koopman_intervals(metric)
            case IntervalFamily.YOUDEN if self._design.is_iid:
                return self._compute_newcombe_intervals(metric)
            case _:
                return self._compute_wald_intervals(metric)

    def find_small_classes(self, outcome_sets: Iterable[frozenset[Outcome]]) -> BoolArray:
        """Return the mask of the classes that have fewer than `MIN_UNITS` units in one of `outcome_sets`."""
        unit_counts = [self._domains.measure_outcomes(outcomes).unit_count for outcomes in outcome_sets]
        is_small: BoolArray = np.min(unit_counts, axis=0) < MIN_UNITS
        return is_small

    def compute_gradient(self, metric: Metric) -> FloatArray:
        """Return the derivatives of `metric`, with a row for each class and a column for each `Outcome`."""
        gradient = self._inputs.class_array_scope.compute_gradient(metric)
        class_count = self._matrix.class_count
        return np.column_stack(
            [np.broadcast_to(gradient.get(outcome, 0), class_count) for outcome in Outcome]
        )

    def _evaluate_formula(self, formula: Expr) -> FloatArray:
        return self._inputs.class_array_scope.evaluate(formula)

    @cached_property
    def _count_moments(self) -> tuple[FloatArray, FloatArray]:
        """Each class's covariance matrix of its four counts, and their uncentred products."""
        estimator, cell_of_row = self._domains.merged_rows
        memberships = list(self._matrix.outcome_cells.values())
        return estimator.compute_count_moments(cell_of_row, memberships, self._matrix.class_count)

    def _compute_variances(self, metric: Metric) -> Any:
        """Return each class's variance of `metric`, by the delta method."""
        if metric is scored.ROC_AUC:
            return self._inputs.auc_variances
        if metric is scored.AVERAGE_PRECISION:
            return self._inputs.average_precision_variances
        gradient = self.compute_gradient(metric)
        if self._design.is_iid:
            # Scaling the counts changes no metric, so the influences already have a mean of 0.
            counts = np.column_stack(list(self._matrix.outcome_counts.values()))
            return (counts * gradient**2).sum(axis=1)
        covariances, products = self._count_moments
        variances = np.einsum("ki,kij,kj->k", gradient, covariances, gradient)
        magnitudes = np.einsum("ki,kij,kj->k", np.abs(gradient), np.abs(products), np.abs(gradient))
        return drop_rounding_error(np.where(variances > RELATIVE_ROUNDING_ERROR * magnitudes, variances, 0))

    def _compute_proportion_intervals(self, metric: Metric) -> Intervals:
        # A proportion's denominator includes every count that it reads.
        domain = self._domains.measure_outcomes(frozenset(map(Outcome, collect_input_names(metric))))
        has_strata = self._design.strata is not None
        return compute_proportion_intervals(
            self._calculator,
            self._evaluate_formula(metric),
            self._compute_variances(metric),
            domain,
            has_strata,
        )

    def _compute_f1_intervals(self) -> Intervals:
        """Return the Jaccard index's intervals, mapped by F1 = 2J / (1 + J) (Lam, Gopal and Qian, 2023)."""
        jaccard = self._compute_proportion_intervals(per_class.JACCARD)
        return replace(
            jaccard,
            low=2 * jaccard.low / (1 + jaccard.low),
            high=2 * jaccard.high / (1 + jaccard.high),
            variance=self._compute_variances(per_class.F1),
            method=_derive_methods(jaccard.method, "jaccard"),
            effective_size=None,
        )

    def _compute_wald_intervals(self, metric: Metric) -> Intervals:
        intervals = compute_wald_intervals(
            self._calculator,
            metric,
            self._evaluate_formula(metric),
            self._compute_variances(metric),
            self._domains.full_domain,
        )
        needs_negatives = not collect_input_names(metric).isdisjoint({Outcome.TN, scored.NEGATIVES.name})
        outcome_sets = [ACTUAL_POSITIVES, ACTUAL_NEGATIVES] if needs_negatives else [ACTUAL_POSITIVES]
        is_too_small = intervals.is_too_small | self.find_small_classes(outcome_sets)
        if metric.interval_family is IntervalFamily.FISHER_Z:
            # Near 0, Fisher's z does not correct for the skew of a small count on the diagonal.
            counts = self._matrix.unweighted
            is_too_small |= self._domains.count_samples(np.minimum(counts.tp, counts.tn)) < MIN_EVENTS
        return replace(intervals, is_too_small=is_too_small)

    def _compute_image_mean_intervals(self, metric: Metric) -> Intervals:
        """Return Student's t intervals of a mean over each class's images, on the logit scale."""
        overlaps = self._inputs.image_overlaps
        assert overlaps is not None
        variances = overlaps.compute_mean_variances(metric.id)
        degrees_of_freedom = np.maximum(overlaps.scored_counts - 1, 0)
        low, high = self._calculator.compute_wald_interval(
            self._evaluate_formula(metric), variances, Scale.LOGIT, degrees_of_freedom
        )
        is_too_small = overlaps.scored_counts < MIN_UNITS
        return Intervals(low, high, variances, IntervalMethod.WALD_LOGIT, degrees_of_freedom, is_too_small)

    def _compute_area_intervals(self) -> Intervals:
        """Return each area ± t × SE, within the mapped area (Olofsson et al., 2014)."""
        total_area = self._design.total_area or 0
        variances = self._compute_variances(per_class.PREVALENCE) * total_area**2
        intervals = compute_wald_intervals(
            self._calculator,
            per_class.AREA,
            self._evaluate_formula(per_class.AREA),
            variances,
            self._domains.full_domain,
        )
        return replace(
            intervals, low=np.maximum(intervals.low, 0), high=np.minimum(intervals.high, total_area)
        )

    def _compute_newcombe_intervals(self, metric: Metric) -> Intervals:
        """Return Newcombe's intervals of Youden's J, recall − FPR, mapped onto the range of `metric`."""
        matrix = self._matrix
        limits = compute_mover_interval(
            self._evaluate_formula(per_class.RECALL),
            self._calculator.compute_wilson_interval(matrix.tp, matrix.support),
            self._evaluate_formula(per_class.FPR),
            self._calculator.compute_wilson_interval(matrix.fp, matrix.fp + matrix.tn),
        )
        low, high = (metric.minimum + (1 - metric.minimum) * (limit + 1) / 2 for limit in limits)
        return Intervals(low, high, self._compute_variances(metric), IntervalMethod.NEWCOMBE)

    def _compute_koopman_intervals(self, metric: Metric) -> Intervals:
        """Return Koopman's intervals of a likelihood ratio or, with `--ci exact`, those of the log method."""
        matrix = self._matrix
        positives, negatives = (
            (matrix.tp, matrix.fp) if metric is per_class.LR_POS else (matrix.fn, matrix.tn)
        )
        variances = self._compute_variances(metric)
        koopman_limits = self._calculator.compute_koopman_interval(
            positives, matrix.support, negatives, matrix.fp + matrix.tn
        )
        log_limits = self._calculator.compute_wald_interval(
            self._evaluate_formula(metric), variances, Scale.LOG
        )
        uses_log = self._calculator.is_exact & (np.minimum(positives, negatives) >= _MIN_COUNT_FOR_LOG_RATIO)
        # The log method fails where both proportions are 1.
        uses_log &= drop_rounding_error(variances) > 0
        low, high = np.where(uses_log, log_limits, koopman_limits)
        methods = np.array([IntervalMethod.KOOPMAN, IntervalMethod.WALD_LOG], dtype=object)
        return Intervals(low, high, variances, methods[uses_log.astype(int)])

    def _compute_bayes_intervals(self, metric: Metric) -> Intervals:
        """Return the intervals of a predictive value: a likelihood ratio's, through Bayes' rule."""
        is_positive = metric is per_class.PRECISION_AT_PREVALENCE
        ratios = self.compute_intervals(per_class.LR_POS if is_positive else per_class.LR_NEG)
        prevalence = float(self._inputs.parameters["assumed_prevalence"])
        prior_odds = prevalence / (1 - prevalence)
        # The probability of the negative class falls as the ratio rises.
        high, low = (1 / (1 + limit * prior_odds) for limit in (ratios.low, ratios.high))
        if is_positive:
            low, high = 1 - high, 1 - low
        methods = _derive_methods(ratios.method, "bayes")
        return replace(ratios, low=low, high=high, variance=self._compute_variances(metric), method=methods)
