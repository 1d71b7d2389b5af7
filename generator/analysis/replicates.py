"""The mean and the standard deviation of a metric over runs or folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..formula.exact import Scope
from ..formula.tree import Exact


@dataclass(frozen=True)
class ReplicateSummary:
    """A mean and a sample standard deviation. `scope` holds the inputs of their derivations."""

    mean: Fraction
    standard_deviation: Fraction
    scope: Scope

    @property
    def count(self) -> int:
        """The number of runs or folds."""
        return len(self.scope.series["parts"])


def summarize_replicates(values: Sequence[Exact]) -> ReplicateSummary:
    """Return the mean of two or more `values`, and their standard deviation with the divisor n − 1."""
    mean = Fraction(sum(values), len(values))
    sum_of_squares = float(sum((value - mean) ** 2 for value in values))
    standard_deviation = math.sqrt(sum_of_squares / (len(values) - 1))
    inputs = {"parts": len(values), "squares": sum_of_squares, "mean": float(mean), "sd": standard_deviation}
    members = [Scope({"value": value}) for value in values]
    return ReplicateSummary(mean, Fraction(standard_deviation), Scope(inputs, {"parts": members}))
