"""Maxima, minima and comparisons of estimates, with a relative tolerance for ties."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

from ..formula.exact import Undefined
from ..metrics import overall
from ..stats.estimate import Estimate
from .confusion_matrix import ConfusionMatrix
from .matrix_views import TopConfusion
from .model import ModelAnalysis
from .scores import CalibrationBin

# Relative to the value. Sums of weights that are equal on paper differ by rounding errors.
_TIE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Extreme[Key]:
    """All `keys` that tie for the highest or the lowest value, and the `estimate` of the first."""

    keys: list[Key]
    estimate: Estimate


@dataclass(frozen=True)
class Extremes[Key]:
    """The maximum and minimum of a set of estimates."""

    highest: Extreme[Key]
    lowest: Extreme[Key]

    @property
    def is_constant(self) -> bool:
        """Whether all defined values tie. True if only one is defined."""
        return self.highest.keys == self.lowest.keys


def find_extremes[Key](
    estimates: Mapping[Key, Estimate], format_estimate: Callable[[Estimate], str] | None = None
) -> Extremes[Key] | None:
    """Return the highest and the lowest of the defined `estimates`, or None if none is defined.

    Estimates for which `format_estimate` returns the same string are tied.
    """
    values = {
        key: float(estimate.value)
        for key, estimate in estimates.items()
        if not isinstance(estimate.value, Undefined)
    }
    if not values:
        return None

    def collect_ties(sorted_keys: Sequence[Key]) -> Extreme[Key]:
        target = sorted_keys[0]

        def is_tied(key: Key) -> bool:
            return _is_tied(values[key], values[target]) or (
                format_estimate is not None
                and format_estimate(estimates[key]) == format_estimate(estimates[target])
            )

        tied_keys = set(takewhile(is_tied, sorted_keys))
        keys = [key for key in values if key in tied_keys]
        return Extreme(keys, estimates[keys[0]])

    ascending_keys = sorted(values, key=values.__getitem__)
    return Extremes(collect_ties(ascending_keys[::-1]), collect_ties(ascending_keys))


def find_main_confusions(matrix: ConfusionMatrix, class_index: int) -> list[int]:
    """Return the indices of the classes that `class_index` is most often misclassified as, if any."""
    cells = matrix.error_cells
    is_in_row = cells.actual == class_index
    counts = cells.count[is_in_row].tolist()
    largest_count = max(counts, default=0)
    row = zip(cells.predicted[is_in_row].tolist(), counts, strict=True)
    return sorted(predicted for predicted, count in row if _is_tied(count, largest_count))


def is_top_confusion_tied(confusions: Sequence[TopConfusion]) -> bool:
    """Return whether the first two of `confusions`, which are in descending order, are equally large."""
    proportions = [float(confusion.error_proportion) for confusion in confusions[:2]]
    return len(proportions) > 1 and _is_tied(*proportions)


def find_largest_calibration_gap(bins: Sequence[CalibrationBin]) -> Extreme[int] | None:
    """Return the indices of the `bins` whose observed rate is farthest from their mean probability."""
    gaps = {
        index: Estimate(abs(Fraction(rate) - calibration_bin.mean_probability), is_rate=True)
        for index, calibration_bin in enumerate(bins)
        if not isinstance(rate := calibration_bin.observed_rate.value, Undefined)
    }
    extremes = find_extremes(gaps)
    return extremes.highest if extremes else None


def exceeds_default_strategies(model: ModelAnalysis) -> bool:
    """Return whether the net benefit of `model` is above those of treating all and of treating none."""
    net_benefit = model.estimate_overall(overall.NET_BENEFIT).value
    if isinstance(net_benefit, Undefined):
        return False
    default_benefit = max(float(model.treat_all_net_benefit), 0)
    return float(net_benefit) > default_benefit and not _is_tied(float(net_benefit), default_benefit)


def _is_tied(value: float, target: float) -> bool:
    return abs(value - target) <= _TIE_TOLERANCE * abs(target)
