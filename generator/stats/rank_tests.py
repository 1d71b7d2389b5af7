"""Rank tests of several models over several data sets, as Demšar (2006) recommends."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
lazy from scipy import stats

from ..data.arrays import FloatArray

# Differences that are equal but for rounding error must tie.
_DECIMAL_PLACES = 12


class RankTestMethod(StrEnum):
    """The values are written to `metrics.json`."""

    FRIEDMAN = "friedman"
    WILCOXON = "wilcoxon"


@dataclass(frozen=True)
class RankTest:
    """Friedman's chi-squared statistic with its degrees of freedom, or Wilcoxon's smaller rank sum."""

    method: RankTestMethod
    statistic: float
    p_value: float
    degrees_of_freedom: int | None = None


def compute_ranks(values: FloatArray) -> FloatArray:
    """Return the rank of each value in its row. The highest has rank 1, and ties share their mean rank."""
    higher_counts = (values[:, None, :] > values[:, :, None]).sum(axis=2)
    tie_counts = (values[:, None, :] == values[:, :, None]).sum(axis=2)
    ranks: FloatArray = higher_counts + (tie_counts + 1) / 2
    return ranks


def run_rank_test(values: FloatArray) -> RankTest:
    """Return the two-sided test of `values`, which have a row for each data set and a column for each model.

    Two models have Wilcoxon's signed-rank test, and more have Friedman's. If all models tie, p is 1.
    """
    model_count = values.shape[1]
    has_differences = bool((values != values[:, :1]).any())
    if model_count == 2:
        differences = np.round(values[:, 0] - values[:, 1], _DECIMAL_PLACES)
        statistic, p_value = stats.wilcoxon(differences) if differences.any() else (0.0, 1.0)
        return RankTest(RankTestMethod.WILCOXON, float(statistic), float(p_value))
    statistic, p_value = stats.friedmanchisquare(*values.T) if has_differences else (0.0, 1.0)
    return RankTest(RankTestMethod.FRIEDMAN, float(statistic), float(p_value), model_count - 1)
