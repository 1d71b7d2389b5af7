"""The two kinds of interval that most metrics have, and their conversion to Estimates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formula.exact import Undefined, Value
from ...metrics.metric import IntervalFamily, Metric
from ...stats.estimate import Estimate, IntervalMethod, WithheldReason
from ...stats.intervals import IntervalCalculator, Scale
from ...stats.variance import drop_rounding_error
from .domains import DomainSize

# A Wald interval needs this many samples, and this many units overall and in each class that it rests on.
# benchmarks/intervals.py measures the coverage that results.
MIN_SAMPLES = 50
MIN_UNITS = 10
# The normal approximation of a count needs this many events.
MIN_EVENTS = 5

_SCALE_BY_FAMILY = {
    IntervalFamily.FISHER_Z: Scale.FISHER_Z,
    IntervalFamily.LOG: Scale.LOG,
    IntervalFamily.LIKELIHOOD_RATIO: Scale.LOG,
    IntervalFamily.LINEAR: Scale.IDENTITY,
    IntervalFamily.AREA: Scale.IDENTITY,
    IntervalFamily.REGRESSION: Scale.IDENTITY,
    IntervalFamily.NONE: Scale.IDENTITY,
}
_WALD_METHOD_BY_SCALE = {
    Scale.IDENTITY: IntervalMethod.WALD,
    Scale.LOG: IntervalMethod.WALD_LOG,
    Scale.LOGIT: IntervalMethod.WALD_LOGIT,
    Scale.FISHER_Z: IntervalMethod.WALD_FISHER_Z,
}


@dataclass(frozen=True)
class Intervals:
    """Confidence intervals. A field is a scalar, or an array with an entry for each class.

    Attributes:
        low, high: The limits, which are NaN or equal where the estimate has no variance.
        method: The `IntervalMethod`.
        degrees_of_freedom: Those of the variance, or None for independent samples.
        is_too_small: Whether the counts are too small for the method.
        effective_size: The number of trials behind a proportion's interval, or None for another metric.
    """

    low: Any
    high: Any
    variance: Any
    method: Any
    degrees_of_freedom: Any = None
    is_too_small: Any = False
    effective_size: Any = None

    def build_estimates(self, metric: Metric, values: Mapping[int, Value]) -> dict[int, Estimate]:
        """Return the estimates of `metric` at the indices of `values`. Scalars have the index 0."""
        fields = (
            *(self.low, self.high, drop_rounding_error(self.variance), np.asarray(self.method, dtype=object)),
            *(self.degrees_of_freedom, self.is_too_small, self.effective_size),
        )
        columns = [column.tolist() for column in np.broadcast_arrays(*np.atleast_1d(*fields))]
        rows = list(zip(*columns, strict=True))
        return {index: _build_estimate(metric, value, rows[index]) for index, value in values.items()}

    def build_estimate(self, metric: Metric, value: Value, index: int = 0) -> Estimate:
        """Return the estimate of `metric` that has this `value` and the interval at `index`."""
        return self.build_estimates(metric, {index: value})[index]


def _build_estimate(metric: Metric, value: Value, row: tuple[Any, ...]) -> Estimate:
    low, high, variance, method, degrees_of_freedom, is_too_small, effective_size = row
    has_interval = high > low and not is_too_small
    # An infinite ratio can still have a lower limit.
    if isinstance(value, Undefined) and not (value.is_infinite and has_interval):
        return Estimate(value, is_rate=metric.is_rate)
    withheld_reason = WithheldReason.TOO_FEW_SAMPLES if is_too_small else WithheldReason.NO_VARIANCE
    return Estimate(
        value,
        interval=(low, high) if has_interval else None,
        withheld_reason=None if has_interval else withheld_reason,
        standard_error=None if isinstance(value, Undefined) else math.sqrt(variance),
        is_rate=metric.is_rate,
        method=method if has_interval else None,
        degrees_of_freedom=degrees_of_freedom,
        effective_size=effective_size,
    )


def get_scale(metric: Metric) -> Scale:
    """Return the scale of a Wald interval of `metric`."""
    default = Scale.FISHER_Z if metric.minimum < 0 else Scale.LOGIT
    return _SCALE_BY_FAMILY.get(metric.interval_family, default)


def compute_wald_intervals(
    calculator: IntervalCalculator, metric: Metric, value: Any, variance: Any, full_domain: DomainSize
) -> Intervals:
    """Return Wald intervals on the scale of `metric`. `full_domain` is the domain of all samples."""
    scale = get_scale(metric)
    degrees_of_freedom = full_domain.degrees_of_freedom
    low, high = calculator.compute_wald_interval(value, variance, scale, degrees_of_freedom)
    is_delong = metric.interval_family is IntervalFamily.AUC and degrees_of_freedom is None
    method = IntervalMethod.DELONG_LOGIT if is_delong else _WALD_METHOD_BY_SCALE[scale]
    is_too_small = full_domain.sample_count < MIN_SAMPLES or full_domain.unit_count < MIN_UNITS
    is_too_small |= degrees_of_freedom is not None and degrees_of_freedom < 1
    return Intervals(low, high, variance, method, degrees_of_freedom, is_too_small)


def compute_proportion_intervals(
    calculator: IntervalCalculator, proportion: Any, variance: Any, domain: DomainSize, has_strata: bool
) -> Intervals:
    """Return Wilson's or Clopper and Pearson's intervals or, under a design, Korn and Graubard's."""
    if domain.degrees_of_freedom is None:
        trials = domain.sample_count
        successes = np.rint(proportion * trials)
        if calculator.is_exact:
            low, high = calculator.compute_clopper_pearson_interval(successes, trials)
        else:
            low, high = calculator.compute_wilson_interval(successes, trials)
        method = IntervalMethod.CLOPPER_PEARSON if calculator.is_exact else IntervalMethod.WILSON
        return Intervals(low, high, variance, method, effective_size=trials)

    degrees_of_freedom = domain.degrees_of_freedom
    size = calculator.compute_effective_size(
        proportion * (1 - proportion), variance, domain.sample_count, degrees_of_freedom
    )
    # Only stratification can be more precise than independent sampling (Parker et al., 2017).
    if not has_strata:
        size = np.minimum(size, domain.sample_count)
    low, high = calculator.compute_clopper_pearson_interval(proportion * size, size)
    method = IntervalMethod.KORN_GRAUBARD
    return Intervals(low, high, variance, method, degrees_of_freedom, degrees_of_freedom < 1, size)
