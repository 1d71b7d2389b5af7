"""Cumulative gains: the positives among the samples with the highest scores."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..formula.exact import Scope
from ..formula.tree import Exact
from ..metrics.costs import GAIN, LIFT
from ..stats.thresholds import ThresholdSweep
from .confusion_matrix import ConfusionMatrix

_TABLE_PROPORTIONS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_CURVE_PROPORTIONS = np.linspace(0, 1, 401)[1:]
_TOLERANCE = 1e-12


@dataclass(frozen=True)
class GainPoint:
    """The `checked_count` samples with the highest scores, of which `found_count` are positive.

    With weights, the counts are sums of weights.
    """

    checked_count: Exact
    found_count: Exact
    total_count: Exact
    positive_count: Exact

    @property
    def scope(self) -> Scope:
        """The inputs of `GAIN` and `LIFT`."""
        return Scope(
            {
                "checked": self.checked_count,
                "found": self.found_count,
                "n": self.total_count,
                "positives": self.positive_count,
            }
        )

    @property
    def checked_proportion(self) -> Fraction:
        return Fraction(self.checked_count, self.total_count)

    @property
    def gain(self) -> Exact:
        return self.scope.evaluate_defined(GAIN)

    @property
    def lift(self) -> Exact:
        return self.scope.evaluate_defined(LIFT)


@dataclass(frozen=True)
class Gains:
    """The rows of the table of gains, and the `curve` of (proportion checked, gain)."""

    points: list[GainPoint]
    curve: list[list[float]]

    @property
    def best_point(self) -> GainPoint:
        """The point whose gain exceeds that of a random selection by most."""
        return max(self.points, key=lambda point: point.gain - point.checked_proportion)


def compute_gains(sweep: ThresholdSweep, matrix: ConfusionMatrix, positive_index: int) -> Gains | None:
    """Return the gains, or None if the scores are too tied to select less than all samples.

    Samples with equal scores are checked together, so a point can cover more than its nominal proportion.
    """
    checked_counts = sweep.tp + sweep.fp
    proportions = checked_counts / checked_counts[-1]
    positive_count = matrix.to_exact(matrix.support[positive_index])
    table_indices = np.unique(np.searchsorted(proportions, np.array(_TABLE_PROPORTIONS) - _TOLERANCE))
    points = [
        GainPoint(
            matrix.to_exact(checked_counts[index]),
            matrix.to_exact(sweep.tp[index]),
            matrix.total,
            positive_count,
        )
        for index in table_indices[table_indices < len(proportions) - 1]
    ]
    if not points:
        return None
    curve_indices = np.unique(np.searchsorted(proportions, _CURVE_PROPORTIONS - _TOLERANCE))
    curve = np.column_stack([proportions, sweep.tp / sweep.tp[-1]])[curve_indices]
    return Gains(points, [[0.0, 0.0], *curve.round(6).tolist()])
