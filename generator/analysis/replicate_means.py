"""The uncertainty of a metric's mean over runs or cross-validation folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..data.arrays import FloatArray
from ..formula.exact import Scope
from ..metrics.metric import Measure
from ..stats.estimate import Estimate, IntervalMethod, WithheldReason
from ..stats.variance import drop_rounding_error
from .group_tests import Partition
from .performance import Performance
from .replicates import ReplicateSummary
from .uncertainty import get_scale


class MeanVariance(NamedTuple):
    """The variance of a mean, and its degrees of freedom, which are None if they are infinite."""

    variance: float
    degrees_of_freedom: float | None


@dataclass(frozen=True)
class ReplicateMean:
    """A mean over runs or folds, and the inputs of its derivation."""

    estimate: Estimate
    scope: Scope


class RunCovariance(NamedTuple):
    """The sampling error of the test set in a mean over runs.

    Attributes:
        between_runs: Cov₂, the mean covariance of two different runs.
        of_mean: The variance of the mean of these particular runs.
        influences: Each pooled row's influence on the mean.
    """

    between_runs: float
    of_mean: float
    influences: FloatArray


def compute_run_covariance(
    runs: Sequence[Performance], partition: Partition, measure: Measure
) -> RunCovariance:
    """Return the covariance of `measure` between `runs`.

    If no id links the rows of a sample, Cov₂ is taken as its upper bound, the variance of one run.
    """
    run_count = len(runs)
    influences = partition.compute_row_influences(runs, measure)
    estimator = partition.pooled.inputs.variance_estimator
    mean_variance = estimator.compute_variance(influences / run_count)
    if estimator.copy_count > 1:
        between_runs = mean_variance
    elif estimator.clusters is None:
        # The runs share no samples.
        between_runs = 0.0
    else:
        covariance = partition.compute_covariance(influences)
        between_runs = float(covariance[~np.eye(run_count, dtype=bool)].mean())
    return RunCovariance(between_runs, mean_variance, influences / run_count)


def compute_run_variance(summaries: Sequence[ReplicateSummary], test_set_variance: float) -> MeanVariance:
    """Return Obuchowski and Rockette's variance of a mean over runs, or of the difference of two.

    The degrees of freedom are Hillis's (2007), which are Satterthwaite's with a fixed `test_set_variance`.
    """
    variance = max(test_set_variance, 0)
    divisor = 0.0
    for summary in summaries:
        mean_variance = float(summary.standard_deviation) ** 2 / summary.count
        variance += mean_variance
        divisor += float(drop_rounding_error(mean_variance)) ** 2 / (summary.count - 1)
    return MeanVariance(float(drop_rounding_error(variance)), variance**2 / divisor if divisor else None)


def compute_fold_variance(summary: ReplicateSummary, folds_per_run: int) -> MeanVariance:
    """Return Nadeau and Bengio's (2003) variance of a mean over folds, which share their training data."""
    variance = float(summary.standard_deviation) ** 2 * (1 / summary.count + 1 / (folds_per_run - 1))
    return MeanVariance(float(drop_rounding_error(variance)), summary.count - 1)


def build_replicate_mean(
    pooled: Performance,
    measure: Measure,
    summary: ReplicateSummary,
    mean_variance: MeanVariance,
    method: IntervalMethod,
    method_inputs: dict[str, float],
) -> ReplicateMean:
    """Return the mean in `summary` with its Wald interval. `method_inputs` are added to its scope."""
    variance, degrees_of_freedom = mean_variance
    pooled_estimate = pooled.estimate_measure(measure)
    inputs = {**summary.scope.inputs, **method_inputs}
    estimate = Estimate(summary.mean, standard_error=math.sqrt(variance), is_rate=measure.metric.is_rate)
    calculator = pooled.interval_calculator
    low, high = calculator.compute_wald_interval(
        float(summary.mean), variance, get_scale(measure.metric), degrees_of_freedom
    )
    if reason := pooled_estimate.unreliable_variance_reason:
        estimate = replace(estimate, withheld_reason=reason)
    elif high > low:
        interval = (float(low), float(high))
        estimate = replace(estimate, interval=interval, method=method, degrees_of_freedom=degrees_of_freedom)
        inputs |= {
            "se": math.sqrt(variance),
            "t": float(calculator.compute_critical_value(degrees_of_freedom)),
        }
        if degrees_of_freedom is not None:
            inputs["df"] = degrees_of_freedom
    elif pooled_estimate.value == summary.mean:
        # Equal replicates, such as perfect ones, have the value of the pooled matrix and so its interval.
        estimate = pooled_estimate
    else:
        estimate = replace(estimate, withheld_reason=WithheldReason.NO_VARIANCE)
    return ReplicateMean(estimate, Scope(inputs, summary.scope.series))
