"""Confidence intervals. Arguments are floats or arrays with an entry a class, and NaN means no interval."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from statistics import NormalDist
from typing import Any, assert_never

import numpy as np
lazy from scipy.special import betaincinv, stdtrit

from ..data.arrays import FloatArray
from ..formula.arrays import ArrayScope
from ..formula.tree import Named, Var, sqrt, square
from .variance import drop_rounding_error

type Bounds = tuple[FloatArray, FloatArray]

_SUCCESSES = Var("x", "x")
_TRIALS = Var("m", "m")
_Z = Var("z", "z")
_WILSON_CENTRE = _SUCCESSES + square(_Z) / 2
_WILSON_MARGIN = _Z * sqrt(_SUCCESSES * (_TRIALS - _SUCCESSES) / _TRIALS + square(_Z) / 4)
WILSON_LIMITS = (
    Named("lower_limit", (_WILSON_CENTRE - _WILSON_MARGIN) / (_TRIALS + square(_Z))),
    Named("upper_limit", (_WILSON_CENTRE + _WILSON_MARGIN) / (_TRIALS + square(_Z))),
)


class Scale(Enum):
    """The scale on which a Wald interval is symmetric."""

    IDENTITY = auto()
    LOG = auto()
    LOGIT = auto()
    FISHER_Z = auto()


@dataclass(frozen=True)
class IntervalCalculator:
    """The interval methods at one confidence `level`. `is_exact` selects Clopper–Pearson for proportions."""

    level: float
    is_exact: bool = False

    @cached_property
    def z(self) -> float:
        """The two-sided critical value of the standard normal distribution."""
        return NormalDist().inv_cdf((1 + self.level) / 2)

    def compute_critical_value(self, degrees_of_freedom: Any) -> Any:
        """Return the two-sided critical value of Student's t, or `z` if `degrees_of_freedom` is None."""
        if degrees_of_freedom is None:
            return self.z
        return stdtrit(degrees_of_freedom, (1 + self.level) / 2)

    def compute_koopman_interval(
        self, successes_a: Any, trials_a: Any, successes_b: Any, trials_b: Any
    ) -> Bounds:
        """Return Koopman's score interval for the ratio a / b of two proportions, by bisection of its log."""
        critical_values = np.array([[self.z], [-self.z]])
        log_ratio = np.zeros((2, len(successes_a)))
        step = 24.0
        with np.errstate(all="ignore"):
            proportion_a = successes_a / trials_a
            proportion_b = successes_b / trials_b
            successes = successes_a + successes_b
            while step > 1e-9:
                ratio = np.exp(log_ratio)
                # The maximum-likelihood estimate of b, given the ratio, is the root of a quadratic.
                linear_term = ratio * (trials_a + successes_b) + successes_a + trials_b
                discriminant = np.maximum(linear_term**2 - 4 * ratio * (trials_a + trials_b) * successes, 0)
                fitted_b = 2 * successes / (linear_term + np.sqrt(discriminant))
                fitted_a = ratio * fitted_b
                variance = fitted_a * ((1 - fitted_a) / trials_a + ratio * (1 - fitted_b) / trials_b)
                # Where both proportions are 1, the variance at a ratio of 1 is 0.
                margin = critical_values * np.sqrt(np.maximum(variance, 1e-300))
                log_ratio += np.where(proportion_a - ratio * proportion_b > margin, step, -step)
                step /= 2
        low, high = np.where((trials_a > 0) & (trials_b > 0) & (successes > 0), np.exp(log_ratio), np.nan)
        return low * (successes_a > 0), np.where(successes_b > 0, high, high * np.inf)

    def compute_wilson_interval(self, successes: Any, trials: Any) -> Bounds:
        """Return Wilson's score interval."""
        scope = ArrayScope({"x": successes, "m": trials, "z": self.z})
        return _clamp_limits(
            scope.evaluate(WILSON_LIMITS[0]), scope.evaluate(WILSON_LIMITS[1]), successes, trials
        )

    def compute_clopper_pearson_interval(self, successes: Any, trials: Any) -> Bounds:
        """Return Clopper and Pearson's interval. At an effective size, it is Korn and Graubard's."""
        tail = (1 - self.level) / 2
        low = betaincinv(successes, trials - successes + 1, tail)
        high = betaincinv(successes + 1, trials - successes, 1 - tail)
        return _clamp_limits(low, high, successes, trials)

    def compute_effective_size(
        self, single_variance: Any, variance: Any, sample_count: Any, degrees_of_freedom: Any
    ) -> Any:
        """Return Korn and Graubard's effective sample size, or `sample_count` without variance.

        `single_variance` is the variance for one independent sample, which is p(1 − p) for a proportion.
        """
        with np.errstate(all="ignore"):
            # Merging runs can leave fewer samples than units.
            independent_t = self.compute_critical_value(np.maximum(sample_count - 1, degrees_of_freedom))
            t_ratio = independent_t / self.compute_critical_value(degrees_of_freedom)
            size = np.divide(single_variance, variance) * t_ratio**2
        return np.where((variance > 0) & (single_variance > 0), size, sample_count)

    def compute_wald_interval(
        self, value: Any, variance: Any, scale: Scale, degrees_of_freedom: Any = None
    ) -> Bounds:
        """Return `value` ± t × SE on `scale`, by the delta method. Without variance the limits are NaN."""
        variance = np.where(drop_rounding_error(variance) > 0, variance, np.nan)
        margin = self.compute_critical_value(degrees_of_freedom) * np.sqrt(variance)
        margins = np.array([-margin, margin])
        with np.errstate(all="ignore"):
            match scale:
                case Scale.IDENTITY:
                    low, high = value + margins
                case Scale.LOG:
                    low, high = np.exp(np.log(value) + margins / value)
                case Scale.LOGIT:
                    logits = np.log(np.divide(value, 1 - value)) + margins / (value * (1 - value))
                    low, high = 1 / (1 + np.exp(-logits))
                case Scale.FISHER_Z:
                    low, high = np.tanh(np.arctanh(value) + margins / (1 - value**2))
                case _:
                    assert_never(scale)
        return low, high


def _clamp_limits(low: Any, high: Any, successes: Any, trials: Any) -> Bounds:
    """Return the limits with exactly 0 for no successes, exactly 1 for no failures, and NaN for no trials."""
    low = np.where(successes == 0, 0, low)
    high = np.where(successes >= trials, 1, high)
    return np.where(trials > 0, low, np.nan), np.where(trials > 0, high, np.nan)


def compute_mover_interval(a: Any, bounds_a: Any, b: Any, bounds_b: Any, correlation: float = 0) -> Bounds:
    """Return the interval of `a` − `b` from their intervals, by Newcombe's square-and-add (MOVER)."""

    def combine_margins(margin_a: Any, margin_b: Any) -> Any:
        return np.sqrt(np.maximum(margin_a**2 + margin_b**2 - 2 * correlation * margin_a * margin_b, 0))

    low = a - b - combine_margins(a - bounds_a[0], bounds_b[1] - b)
    high = a - b + combine_margins(bounds_a[1] - a, b - bounds_b[0])
    return low, high


def compute_mover_mean_interval(
    values: FloatArray, bounds: Bounds, covariance: FloatArray, term_count: float
) -> tuple[float, float]:
    """Return Zou and Donner's interval of sum(`values`) / `term_count`, from each value's `bounds`."""
    standard_errors = np.sqrt(drop_rounding_error(covariance.diagonal()))
    # A term without variance is uncorrelated with the others.
    standard_errors[standard_errors == 0] = np.inf
    correlation = covariance / np.outer(standard_errors, standard_errors)
    np.fill_diagonal(correlation, 1)
    low_margin, high_margin = (
        np.sqrt(np.maximum(margins @ correlation @ margins, 0))
        for margins in (values - bounds[0], bounds[1] - values)
    )
    return (values.sum() - low_margin) / term_count, (values.sum() + high_margin) / term_count
