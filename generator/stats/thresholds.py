"""The counts at every possible decision threshold, and the selection of a threshold."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from ..data.arrays import BoolArray, FloatArray, IntArray
from ..formula.rounding import to_decimal_fraction

_MAX_DECIMAL_PLACES = 11
_TOLERANCE = 1e-12


@dataclass(frozen=True)
class ThresholdSweep:
    """The distinct scores in descending order, and the weighted `tp` and `fp` with each as the threshold."""

    thresholds: FloatArray
    tp: FloatArray
    fp: FloatArray

    @classmethod
    def from_scores(cls, scores: FloatArray, is_positive: BoolArray, weights: IntArray | FloatArray) -> Self:
        """Return the sweep over `scores`."""
        thresholds, threshold_of_row = np.unique(scores, return_inverse=True)
        tp = np.bincount(threshold_of_row, weights * is_positive, len(thresholds))[::-1].cumsum()
        fp = np.bincount(threshold_of_row, weights * ~is_positive, len(thresholds))[::-1].cumsum()
        return cls(thresholds[::-1], tp, fp)

    @property
    def outcome_counts(self) -> dict[str, FloatArray]:
        """TP, FP, FN and TN at each threshold, by the name of their formula input."""
        return {"tp": self.tp, "fp": self.fp, "fn": self.tp[-1] - self.tp, "tn": self.fp[-1] - self.fp}

    def count_positives_at(self, thresholds: float | FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return TP and FP at arbitrary `thresholds`."""
        reaching_count = np.searchsorted(-self.thresholds, -np.asarray(thresholds), "right")
        return np.append(0, self.tp)[reaching_count], np.append(0, self.fp)[reaching_count]

    def count_scores_reaching(self, threshold: float) -> int:
        """Return the number of distinct scores that are at least `threshold`."""
        return len(self.thresholds) - int(np.searchsorted(self.thresholds[::-1], threshold))

    def shorten_threshold(self, threshold: float, min_decimal_places: int = 2) -> float:
        """Return `threshold` rounded down to the fewest decimal places that give the same predictions."""
        reaching_count = self.count_scores_reaching(threshold)
        for decimal_places in range(min_decimal_places, _MAX_DECIMAL_PLACES + 1):
            scale = 10**decimal_places
            candidate = float(Fraction(math.floor(to_decimal_fraction(threshold) * scale), scale))
            if self.count_scores_reaching(candidate) == reaching_count:
                return candidate
        return threshold

    def find_threshold_for_target(
        self, values: FloatArray, target: float, prefer_highest: bool
    ) -> float | None:
        """Return the highest or lowest threshold whose entry in `values` is at least `target`, if any."""
        candidates = self.thresholds[values >= target - _TOLERANCE]
        if not len(candidates):
            return None
        return float(candidates[0] if prefer_highest else candidates[-1])

    def find_best_threshold(self, values: FloatArray) -> float:
        """Return the highest threshold that maximises `values`."""
        return float(self.thresholds[np.argmax(values >= np.nanmax(values) - _TOLERANCE)])
