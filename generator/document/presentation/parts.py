"""The layouts and parts that a presentation can choose. Each section maps them to its builders."""

from enum import Enum, auto


class MatrixLayout(Enum):
    """What the matrix section shows."""

    # Counts, proportions and the most frequent confusions.
    ALL_CLASSES = auto()
    # The matrix coloured by outcome, next to TP, FP, FN and TN.
    EVENT_CLASS = auto()
    # Why the cells are unknown, and each class's counts in their place.
    CLASS_COUNTS = auto()


class ClassLayout(Enum):
    """Which classes the classes section derives metrics for."""

    ALL_CLASSES = auto()
    EVENT_CLASS = auto()


class OverallPart(Enum):
    """A part of the section on overall metrics."""

    CLASS_COUNTS = auto()
    # Accuracy, kappa and the like, derived from sums over the classes.
    COUNT_METRICS = auto()
    # The same metrics, derived from the four cells of a two-by-two matrix.
    TWO_BY_TWO_METRICS = auto()
    LABEL_OVERLAPS = auto()
    BASELINE_TESTS = auto()
    AVERAGES = auto()
    TOKEN_METRICS = auto()
    ORDINAL_METRICS = auto()
    ASSUMED_PREVALENCE = auto()


class RankingPart(Enum):
    """A part of the subsection on how the scores rank the samples."""

    CURVES = auto()
    CLASS_TABLE = auto()
    # The sentence that names the class of `CLASS_DERIVATIONS`.
    EXAMPLE_CLASS_NOTE = auto()
    CLASS_DERIVATIONS = auto()
    AVERAGES = auto()
