"""Tests of the differences in one measure between disjoint sets of samples, such as groups."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.arrays import BoolArray, FloatArray, IntArray
from ..metrics.metric import Measure
from ..stats.estimate import Estimate, IntervalMethod, WithheldReason
from ..stats.intervals import Scale, compute_mover_interval
from ..stats.significance import compute_p_values, compute_two_proportion_z
from ..stats.variance import drop_rounding_error
from .differences import add_wald_interval
from .influence import compute_row_influences
from .performance import Performance
from .uncertainty import get_scale

# Under a design, the t test of two proportions needs this many effective successes and failures in each.
_MIN_EVENTS_FOR_T_TEST = 10
# A rate with fewer effective errors has an unreliable standard error.
_MIN_EVENTS_FOR_STANDARD_ERROR = 5


class Partition(NamedTuple):
    """The samples that some groups, runs or folds divide, and the indices of each part's rows in them."""

    pooled: Performance
    row_indices: Sequence[IntArray]

    def compute_row_influences(self, parts: Sequence[Performance], measure: Measure) -> FloatArray:
        """Return each pooled row's influence on `measure` in its own part."""
        influences = np.zeros(len(self.pooled.evaluation.count))
        for part, rows in zip(parts, self.row_indices, strict=True):
            influences[rows] = compute_row_influences(measure, part.inputs)
        return influences

    def compute_covariance(self, influences: FloatArray) -> FloatArray:
        """Return the covariance matrix of the parts' estimates, given `compute_row_influences`."""
        part_of_row = np.zeros(len(influences), np.int64)
        for part_index, rows in enumerate(self.row_indices):
            part_of_row[rows] = part_index
        return self.pooled.inputs.variance_estimator.compute_part_covariance(influences, part_of_row)


class GroupTests:
    """The test of `measure` for each pair of `groups`. Its matrices have a row and a column for each group.

    Two proportions have the G-test and Newcombe's interval if the samples are independent or, at their
    effective sizes (Rao and Scott, 1992), if events are few. Any other pair has a Wald test and its interval.
    Without a `partition`, the groups are independent samples.
    """

    def __init__(
        self, groups: Sequence[Performance], measure: Measure, partition: Partition | None = None
    ) -> None:
        self._groups = groups
        self._measure = measure
        self._partition = partition
        self._calculator = groups[0].interval_calculator
        self._estimates = [group.estimate_measure(measure) for group in groups]
        designs = [group.evaluation.design for group in (groups if partition is None else [partition.pooled])]
        self._is_iid = all(design.is_iid for design in designs)
        self.values = np.array([estimate.number for estimate in self._estimates], dtype=float)
        self._variances = np.array([estimate.standard_error for estimate in self._estimates], float) ** 2

    @cached_property
    def p_values(self) -> FloatArray:
        """The unadjusted two-sided p-values. They are NaN on the diagonal and for an untested pair."""
        differences = self.values[:, None] - self.values
        with np.errstate(all="ignore"):
            statistics = np.where(differences == 0, 0, differences / np.sqrt(self._difference_variances))
        # A difference without variance is only tested if it is 0.
        statistics[np.isinf(statistics)] = np.nan
        p_values = compute_p_values(statistics, None if self._is_iid else self._degrees_of_freedom)
        if self._uses_g_test.any():
            z = compute_two_proportion_z(self.values[:, None], self._sizes[:, None], self.values, self._sizes)
            p_values = np.where(self._uses_g_test, compute_p_values(z), p_values)
        return np.where(self._is_testable & ~np.eye(len(self.values), dtype=bool), p_values, np.nan)

    def estimate_difference(self, index: int, other_index: int) -> Estimate:
        """Return the value of the group at `index` minus that at `other_index`, with its interval."""
        difference = self._estimates[index] - self._estimates[other_index]
        pair = (index, other_index)
        variance = float(self._difference_variances[pair])
        if difference.number is None:
            return difference
        reason = (
            self._estimates[index].unreliable_variance_reason
            or self._estimates[other_index].unreliable_variance_reason
        )
        if math.isnan(variance):
            return replace(difference, withheld_reason=reason)
        difference = replace(difference, standard_error=math.sqrt(variance))
        if not self._is_testable[pair]:
            return replace(difference, withheld_reason=reason or WithheldReason.TOO_FEW_SAMPLES)
        if not self._uses_g_test[pair]:
            degrees_of_freedom = None if self._is_iid else float(self._degrees_of_freedom[pair])
            metric = self._measure.metric
            return add_wald_interval(difference, metric, self._calculator, variance, degrees_of_freedom)
        lows, highs = self._calculator.compute_wilson_interval(self.values * self._sizes, self._sizes)
        low, high = compute_mover_interval(
            self.values[index],
            (lows[index], highs[index]),
            self.values[other_index],
            (lows[other_index], highs[other_index]),
        )
        method = IntervalMethod.NEWCOMBE if self._is_iid else IntervalMethod.NEWCOMBE_EFFECTIVE
        return replace(difference, interval=(float(low), float(high)), method=method)

    @cached_property
    def _sizes(self) -> FloatArray:
        """Each proportion's effective sample size, or NaN if `measure` is not a proportion."""
        sizes = np.array([estimate.effective_size for estimate in self._estimates], dtype=float)
        # Without variance the design effect is unknown, so each sampling unit counts as one sample.
        return np.where(self._variances > 0, sizes, np.minimum(sizes, self._group_degrees_of_freedom + 1))

    @cached_property
    def _uses_g_test(self) -> BoolArray:
        is_proportion = ~np.isnan(self._sizes)
        event_counts = self._sizes * np.minimum(self.values, 1 - self.values)
        has_few_events = self._is_iid | (event_counts < _MIN_EVENTS_FOR_T_TEST)
        uses_g_test: BoolArray = np.logical_and.outer(is_proportion, is_proportion)
        return uses_g_test & np.logical_or.outer(has_few_events, has_few_events)

    @cached_property
    def _is_testable(self) -> BoolArray:
        is_large_enough = np.array(
            [estimate.unreliable_variance_reason is None for estimate in self._estimates]
        ) & ~np.isnan(self._variances)
        is_testable: BoolArray = np.logical_and.outer(is_large_enough, is_large_enough)
        if get_scale(self._measure.metric) is not Scale.LOGIT:
            return is_testable
        # A nearly perfect rate understates its variance, which matters beside a much larger group.
        scaled_error_counts = self.values * (1 - self.values) ** 2
        has_few_errors = scaled_error_counts <= _MIN_EVENTS_FOR_STANDARD_ERROR * self._variances
        sample_counts = np.array([group.sample_count for group in self._groups])
        is_understated = has_few_errors[:, None] & (2 * sample_counts[:, None] < sample_counts)
        is_understated &= self.values[:, None] > self.values
        is_testable &= self._uses_g_test | ~(is_understated | is_understated.T)
        return is_testable

    @cached_property
    def _difference_variances(self) -> FloatArray:
        covariance = np.diag(self._variances)
        if self._partition is not None and not self._is_iid and not np.isnan(self._variances).all():
            influences = self._partition.compute_row_influences(self._groups, self._measure)
            covariance = self._partition.compute_covariance(influences)
        variances = np.where(np.isnan(self._variances), np.nan, covariance.diagonal())
        difference_variances: FloatArray = drop_rounding_error(
            variances[:, None] + variances - 2 * covariance
        )
        return difference_variances

    @cached_property
    def _group_degrees_of_freedom(self) -> FloatArray:
        counts = [estimate.degrees_of_freedom for estimate in self._estimates]
        return np.array([math.inf if count is None else count for count in counts])

    @cached_property
    def _degrees_of_freedom(self) -> FloatArray:
        """Welch and Satterthwaite's degrees of freedom, which are at most those of the pooled samples."""
        with np.errstate(all="ignore"):
            terms = self._variances**2 / self._group_degrees_of_freedom
            welch = np.add.outer(self._variances, self._variances) ** 2 / np.add.outer(terms, terms)
        maximum = (
            math.inf
            if self._partition is None
            else self._partition.pooled.domains.full_domain.degrees_of_freedom
        )
        degrees_of_freedom: FloatArray = np.fmin(welch, maximum)
        return degrees_of_freedom
