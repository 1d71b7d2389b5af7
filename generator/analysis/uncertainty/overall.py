"""The interval of an overall metric."""

from dataclasses import replace

import numpy as np

from ...data.arrays import BoolArray, FloatArray
from ...formula.arrays import ArrayScope
from ...formula.exact import Undefined
from ...formula.tree import Expr
from ...metrics import overall, per_class, scored
from ...metrics.metric import AverageKind, IntervalFamily, Measure, Metric, Outcome
from ...stats.estimate import Estimate, IntervalMethod, WithheldReason
from ...stats.intervals import IntervalCalculator, compute_mover_mean_interval
from ..influence import compute_influence, mask_counted_cells
from ..inputs import MetricInputs
from .classes import ClassEstimator
from .domains import ACTUAL_NEGATIVES, ACTUAL_POSITIVES, DomainSizeCalculator
from .equivalents import is_proportion, resolve_equivalent_measure
from .intervals import MIN_EVENTS, MIN_UNITS, Intervals, compute_proportion_intervals, compute_wald_intervals

# MOVER inherits the shift of each class's interval towards ½, and over more classes the shifts add up.
_MAX_MOVER_CLASSES = 10
# The averages of these metrics are unbiased, since their denominators do not depend on the predictions.
_UNBIASED_TERMS = (per_class.RECALL, per_class.SPECIFICITY)


class OverallEstimator:
    """Estimates the overall metrics of one evaluation."""

    def __init__(
        self,
        inputs: MetricInputs,
        calculator: IntervalCalculator,
        domains: DomainSizeCalculator,
        classes: ClassEstimator,
    ) -> None:
        self._inputs = inputs
        self._calculator = calculator
        self._domains = domains
        self._classes = classes
        self._matrix = inputs.matrix
        self._design = inputs.evaluation.design

    def estimate_metric(self, metric: Metric) -> Estimate:
        """Return the estimate of `metric`."""
        value = self._inputs.overall_scope.evaluate(metric)
        if isinstance(value, Undefined) or metric.interval_family is IntervalFamily.NONE:
            return Estimate(value, is_rate=metric.is_rate)
        if not self._inputs.evaluation.task.is_variance_known(metric):
            return Estimate(value, withheld_reason=WithheldReason.UNKNOWN_CELLS, is_rate=metric.is_rate)
        equivalent, class_index = resolve_equivalent_measure(Measure(metric), self._inputs)
        if class_index is not None:
            return self._classes.compute_intervals(equivalent).build_estimate(metric, value, class_index)
        return self._compute_interval(equivalent, float(value)).build_estimate(metric, value)

    def compute_variance(self, formula: Expr) -> float:
        """Return the variance of an overall `formula` under the design."""
        influence = compute_influence(formula, self._inputs)
        if influence.by_row is not None:
            return self._inputs.variance_estimator.compute_variance(
                influence.compute_row_influences(self._inputs)
            )
        estimator, cell_of_row = self._domains.merged_rows
        return estimator.compute_variance(influence.by_cell[cell_of_row])

    def _compute_interval(self, metric: Metric, value: float) -> Intervals:
        if is_proportion(metric, self._inputs):
            return self._compute_proportion_interval(metric, value)
        is_model_based = metric.interval_family is IntervalFamily.REGRESSION and self._design.is_iid
        if is_model_based:
            variance = self._inputs.calibration_fits[metric.id].model_variance
        else:
            variance = self.compute_variance(metric)
        interval = compute_wald_intervals(
            self._calculator, metric, value, variance, self._domains.full_domain
        )
        if interval.is_too_small or self._has_small_classes(metric, value):
            return replace(interval, is_too_small=True)
        if is_model_based:
            return replace(interval, method=IntervalMethod.WALD_GLM)
        return self._compute_mover_interval(metric, interval) or interval

    def _compute_proportion_interval(self, metric: Metric, value: float) -> Intervals:
        if metric.denominator == overall.N:
            domain = self._domains.full_domain
        else:
            domain = self._domains.measure_cells(mask_counted_cells(metric.denominator, self._inputs))
        is_iid = self._design.is_iid
        variance = value * (1 - value) / domain.sample_count if is_iid else self.compute_variance(metric)
        has_strata = self._design.strata is not None
        return compute_proportion_intervals(self._calculator, value, variance, domain, has_strata)

    def _has_small_classes(self, metric: Metric, value: float) -> bool:
        """Return whether the classes that `metric` rests on are too small for a Wald interval."""
        if metric.term_sample_size is not None:
            return self._has_small_terms(metric, value)
        counts = self._matrix.unweighted
        if metric.interval_family is IntervalFamily.FISHER_Z:
            # Agreement beyond chance comes from the samples outside the largest class.
            is_minority = counts.actual != counts.full_axis.support.argmax()
            agreement_count = counts.cell_counts[is_minority & (counts.actual == counts.predicted)].sum()
            has_few_units = self._domains.measure_cells(is_minority).unit_count < MIN_UNITS
            return bool(has_few_units or self._domains.count_samples(agreement_count) < MIN_EVENTS)
        is_about_positive_class = self._inputs.evaluation.task.positive_index is not None
        if metric.interval_family is IntervalFamily.AUC or is_about_positive_class:
            is_small = self._classes.find_small_classes([ACTUAL_POSITIVES, ACTUAL_NEGATIVES])
            return bool(is_small[counts.support > 0].any())
        return False

    def _evaluate_on_counts(self, formula: Expr) -> FloatArray:
        """Return each class's value of `formula` on its numbers of distinct samples."""
        counts = self._matrix.unweighted.outcome_counts
        inputs = {outcome.value: self._domains.count_samples(counts[outcome]) for outcome in Outcome}
        return ArrayScope({**self._inputs.class_array_scope.inputs, **inputs}).evaluate(formula)

    def _has_small_terms(self, metric: Metric, value: float) -> bool:
        """Return whether the classes of an average are too small for its interval."""
        assert metric.term_sample_size is not None
        sizes = self._evaluate_on_counts(metric.term_sample_size)
        is_observed = self._matrix.is_observed
        is_multilabel = self._inputs.evaluation.task.has_label_sets
        if is_multilabel and metric.averaged_metric is per_class.RECALL and not sizes[is_observed].all():
            # A label that is absent by chance counts as a recall of 0, which biases the average.
            return True
        weights = self._matrix.support if metric.average_kind is AverageKind.WEIGHTED else is_observed
        weights = weights[sizes > 0].astype(float)
        if not weights.any():
            return True
        weights /= weights.sum()
        sizes = sizes[sizes > 0]
        harmonic_mean_size = 1 / (weights / sizes).sum()
        if harmonic_mean_size < MIN_UNITS:
            return True
        if metric.averaged_metric in (None, *_UNBIASED_TERMS):
            return False
        # The bias of a mean of ratios does not shrink with more classes, but its standard error does.
        bias = value * (1 - value) / harmonic_mean_size
        return bool(bias**2 > value * (1 - value) * (weights**2 / sizes).sum())

    def _compute_mover_interval(self, metric: Metric, wald: Intervals) -> Intervals | None:
        """Return Zou and Donner's interval of a macro average, or None where `wald` applies.

        A class with almost no errors, or almost only errors, adds too little to a Wald variance.
        """
        if metric.term_sample_size is None or metric.average_kind is AverageKind.WEIGHTED:
            return None
        term = metric.averaged_metric or per_class.RECALL
        if term in scored.PER_CLASS_METRICS:
            # The covariance of the terms is that of counts, from which these do not follow.
            return None
        sizes = self._evaluate_on_counts(metric.term_sample_size)
        term_values = self._inputs.class_array_scope.evaluate(term)
        is_term = self._matrix.is_observed & ~np.isnan(term_values)
        unweighted_values = self._evaluate_on_counts(term)
        event_counts = (sizes * np.minimum(unweighted_values, 1 - unweighted_values))[is_term]
        if is_term.sum() > _MAX_MOVER_CLASSES or event_counts.round(6).min() >= MIN_EVENTS:
            return None

        terms = self._classes.compute_intervals(term)
        low, high = compute_mover_mean_interval(
            term_values[is_term],
            (terms.low[is_term], terms.high[is_term]),
            self._compute_term_covariance(term, is_term),
            # The divisor includes the undefined terms that count as 0.
            term_count=float(self._inputs.overall_array_scope.evaluate(metric.denominator)),
        )
        is_too_small = (terms.is_too_small & is_term).any()
        return replace(wald, low=low, high=high, method=IntervalMethod.MOVER, is_too_small=is_too_small)

    def _compute_term_covariance(self, term: Metric, class_mask: BoolArray) -> FloatArray:
        """Return the covariance matrix of `term` between the classes of `class_mask`."""
        gradient = dict(zip(Outcome, self._classes.compute_gradient(term).T, strict=True))
        column_of_class = np.cumsum(class_mask) - 1
        influences = np.tile(gradient[Outcome.TN][class_mask], (len(self._matrix.cell_counts), 1))
        for outcome, (cells, classes) in self._matrix.outcome_cells.items():
            is_kept = class_mask[classes]
            influences[cells[is_kept], column_of_class[classes[is_kept]]] = gradient[outcome][
                classes[is_kept]
            ]
        estimator, cell_of_row = self._domains.merged_rows
        return estimator.compute_covariance(influences[cell_of_row])
