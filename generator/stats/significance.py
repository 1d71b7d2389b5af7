"""Significance tests: binomial, McNemar's, two proportions, agreement, and Holm's correction."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
lazy from scipy.special import betainc, stdtr

from ..data.arrays import FloatArray
from ..formula.exact import Scope
from ..formula.tree import Named, Var

_TAIL_PROBABILITY = Var("below", "P(X < m)")
_POINT_PROBABILITY = Var("at", "P(X = m)")
_MID_P = Named("mid_p", 2 * _TAIL_PROBABILITY + _POINT_PROBABILITY, "p")
# With equal counts both tails share the observed outcome (Fagerland, Lydersen and Laake, 2013).
_MID_P_TIED = Named("mid_p", 1 - _POINT_PROBABILITY / 2, "p")
_MAX_EXACT_TRIALS = 1000
# exp(−750) underflows to 0.
_UNDERFLOW_EXPONENT = 750


def compute_binomial_tail(successes: int, trials: int, probability: Fraction) -> Fraction | float:
    """Return P(X ≥ `successes`) for a binomial X. Up to 1,000 `trials` it is an exact fraction."""
    if not 0 < successes <= trials:
        return Fraction(successes <= 0)
    if trials > _MAX_EXACT_TRIALS:
        # Where Hoeffding's bound underflows, the result needs no import of SciPy.
        excess = successes - trials * probability
        if excess > 0 and 2 * excess**2 / trials > _UNDERFLOW_EXPONENT:
            return 0.0
        return float(betainc(successes, trials - successes + 1, float(probability)))
    numerator, denominator = probability.as_integer_ratio()
    terms = (
        math.comb(trials, count) * numerator**count * (denominator - numerator) ** (trials - count)
        for count in range(successes, trials + 1)
    )
    return Fraction(sum(terms), denominator**trials)


def build_mcnemar_formula(only_a: int, only_b: int) -> tuple[Named, Scope]:
    """Return the formula and the inputs of McNemar's mid-p test.

    `only_a` and `only_b` count the samples that only that model classified correctly.
    """
    discordant_count = only_a + only_b
    larger_count = max(only_a, only_b)
    strict_tail = compute_binomial_tail(larger_count + 1, discordant_count, Fraction(1, 2))
    inclusive_tail = compute_binomial_tail(larger_count, discordant_count, Fraction(1, 2))
    formula = _MID_P_TIED if only_a == only_b > 0 else _MID_P
    return formula, Scope({"below": strict_tail, "at": inclusive_tail - strict_tail})


def compute_normal_p_value(z: float) -> float:
    """Return the two-sided p-value of a standard normal statistic."""
    return math.erfc(abs(z) / math.sqrt(2))


def compute_p_value(statistic: float, degrees_of_freedom: float | None) -> float:
    """Return the two-sided p-value of a t `statistic`, or of a z one if `degrees_of_freedom` is None."""
    return float(compute_p_values(np.asarray(statistic), degrees_of_freedom))


def compute_p_values(statistics: FloatArray, degrees_of_freedom: Any = None) -> FloatArray:
    """Return `compute_p_value` for each element of `statistics`."""
    if degrees_of_freedom is None:
        with np.errstate(invalid="ignore"):
            return np.asarray(np.vectorize(compute_normal_p_value, otypes=[float])(statistics))
    return np.asarray(2 * stdtr(degrees_of_freedom, -np.abs(statistics)))


def compute_two_proportion_z(proportion_a: Any, size_a: Any, proportion_b: Any, size_b: Any) -> Any:
    """Return the signed root of the G-test's statistic for two proportions, with Yates's correction.

    It stays close to Fisher's exact test far into the tails. The arguments are floats or arrays that
    broadcast, and the sizes need not be integers.
    """
    with np.errstate(all="ignore"):
        pooled = (proportion_a * size_a + proportion_b * size_b) / (size_a + size_b)
        corrected_excess = np.maximum(np.abs(proportion_a - pooled) * size_a - 0.5, 0)
        excess = np.sign(proportion_a - proportion_b) * corrected_excess
        cells = [
            (size_a * pooled, excess),
            (size_a * (1 - pooled), -excess),
            (size_b * pooled, -excess),
            (size_b * (1 - pooled), excess),
        ]
        half_deviance = sum(
            np.nan_to_num((expected + residual) * np.log1p(residual / expected))
            for expected, residual in cells
        )
        return np.nan_to_num(np.sign(excess) * np.sqrt(np.maximum(2 * half_deviance, 0)))


def compute_agreement_z(correct_count: float, row_totals: FloatArray, column_totals: FloatArray) -> float:
    """Return the continuity-corrected z statistic of a matrix's trace against permuted predictions."""
    n = row_totals.sum()
    chance = row_totals @ column_totals / n**2
    third_moment = row_totals * column_totals @ (row_totals + column_totals) / n**3
    variance = n**2 / max(n - 1, 1) * (chance + chance**2 - third_moment)
    if variance <= 1e-9:
        return 0.0
    excess = correct_count - n * chance
    return float(np.sign(excess) * max(abs(excess) - 0.5, 0) / math.sqrt(variance))


def adjust_holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's adjusted p-values, in the order of `p_values`."""
    adjusted = [0.0] * len(p_values)
    running_max = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running_max = max(running_max, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = running_max
    return adjusted
