"""A model's scores, and the decision threshold applied to them."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import numpy as np

from .arrays import FloatArray, RowSelector


class ScoreKind(Enum):
    """What the columns of `Scores.values` hold."""

    # One column for each class, in class order.
    PER_CLASS = auto()
    # One column: the score of one of two classes.
    SINGLE_CLASS = auto()
    # One column: the probability of whichever class was predicted.
    CONFIDENCE = auto()
    # One column for each label of a multi-label task. A row is no distribution, so it has no calibration.
    PER_LABEL = auto()


@dataclass(frozen=True)
class Scores:
    """A model's scores, one row a sample.

    Attributes:
        are_probabilities: Whether they are probabilities of mutually exclusive outcomes.
        scored_class: The class of a `SINGLE_CLASS` column.
    """

    kind: ScoreKind
    values: FloatArray
    are_probabilities: bool
    scored_class: int = 0

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(self, values=np.asfortranarray(self.values[rows]))

    def compute_ranking_scores(self, class_index: int) -> FloatArray:
        """Return a value for each sample that increases with the model's preference for a class."""
        if self.kind in (ScoreKind.PER_CLASS, ScoreKind.PER_LABEL):
            return self.values[:, class_index]
        return self.values[:, 0] if class_index == self.scored_class else -self.values[:, 0]

    def compute_class_scores(self, class_index: int) -> FloatArray:
        """Return the values that a threshold for a class applies to."""
        is_other_class = self.kind is ScoreKind.SINGLE_CLASS and class_index != self.scored_class
        if is_other_class and self.are_probabilities:
            # Rounding makes 1 − 0.3 equal 0.7.
            return np.round(1 - self.values[:, 0], 15)
        return self.compute_ranking_scores(class_index)

    def to_probability_matrix(self) -> FloatArray:
        """Return the probabilities with one column for each class."""
        if self.kind is ScoreKind.PER_CLASS:
            return self.values
        if self.scored_class == 0:
            return np.hstack([self.values, 1 - self.values])
        return np.hstack([1 - self.values, self.values])


@dataclass(frozen=True)
class DecisionThreshold:
    """The threshold that turned scores into predictions.

    Attributes:
        value: The exact threshold.
        display_value: A threshold with fewer digits that gives the same predictions.
        rule: The `--threshold` rule that selected it. Empty for a fixed threshold.
        tuning_filter: The `--tune-on` condition. Empty if the rule used the reported rows.
        tuning_sample_count: The number of samples that match `tuning_filter`.
        shared_cluster_count: The number of clusters with both tuning and reported samples.
    """

    value: float
    display_value: float
    rule: str = ""
    tuning_filter: str = ""
    tuning_sample_count: int = 0
    shared_cluster_count: int = 0
