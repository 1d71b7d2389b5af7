"""The difference of two estimates, with its interval."""

import math
from dataclasses import replace
from fractions import Fraction

from ..formula.exact import Scope, Undefined
from ..metrics.metric import Metric
from ..stats.estimate import Estimate, IntervalMethod, WithheldReason
from ..stats.intervals import IntervalCalculator, Scale
from ..stats.significance import compute_p_value
from .uncertainty import get_scale

# The largest possible difference between two values on each bounded scale.
_MAX_DIFFERENCE_BY_SCALE = {Scale.LOGIT: 1.0, Scale.FISHER_Z: 2.0}


def add_wald_interval(
    difference: Estimate,
    metric: Metric,
    calculator: IntervalCalculator,
    variance: float,
    degrees_of_freedom: float | None,
    method: IntervalMethod = IntervalMethod.WALD,
) -> Estimate:
    """Return a `difference` in `metric` with the interval ± t × SE, which is withheld without `variance`."""
    difference = replace(difference, standard_error=math.sqrt(variance))
    if degrees_of_freedom == math.inf:
        degrees_of_freedom = None
    low, high = calculator.compute_wald_interval(
        difference.number, variance, Scale.IDENTITY, degrees_of_freedom
    )
    if not high > low:
        return replace(difference, withheld_reason=WithheldReason.NO_VARIANCE)
    maximum = _MAX_DIFFERENCE_BY_SCALE.get(get_scale(metric), math.inf)
    interval = (max(float(low), -maximum), min(float(high), maximum))
    return replace(difference, interval=interval, method=method, degrees_of_freedom=degrees_of_freedom)


def compute_wald_p_value(difference: Estimate) -> float | None:
    """Return the p-value that agrees with the interval from `add_wald_interval`.

    Without an interval it is None, except that a `difference` of 0 with no variance has a p-value of 1.
    """
    if difference.interval is None:
        return (
            1.0
            if difference.withheld_reason is WithheldReason.NO_VARIANCE and not difference.number
            else None
        )
    assert difference.number is not None and difference.standard_error
    return compute_p_value(difference.number / difference.standard_error, difference.degrees_of_freedom)


def compute_max_difference(difference: Estimate) -> Estimate:
    """Return the largest absolute value in the interval of `difference`, or 1 if it has no interval."""
    if difference.interval is None:
        return Estimate(Fraction(1), is_rate=difference.is_rate)
    low, high = difference.interval
    return Estimate(Fraction(max(abs(low), abs(high))), is_rate=difference.is_rate)


def build_difference_scope(minuend: Estimate, subtrahend: Estimate) -> Scope:
    """Return the inputs of `VALUE_DIFFERENCE`. An undefined value is omitted."""
    values = {"high": minuend.value, "low": subtrahend.value}
    return Scope({name: value for name, value in values.items() if not isinstance(value, Undefined)})
