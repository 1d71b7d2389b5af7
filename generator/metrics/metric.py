"""The types that declare a metric."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from ..formula.tree import Expr, Named, Op, Operator


class Outcome(StrEnum):
    """A cell of one class's 2×2 table. The value names its formula input and its JSON key."""

    TP = "tp"
    FP = "fp"
    FN = "fn"
    TN = "tn"


class AverageKind(StrEnum):
    """How a class metric is averaged. The value is the prefix of the average's id."""

    MACRO = "macro"
    MICRO = "micro"
    WEIGHTED = "weighted"


class IntervalFamily(Enum):
    """The kind of quantity that a metric is. `analysis/uncertainty/` chooses its interval method by it."""

    PROPORTION = auto()
    JACCARD_TRANSFORM = auto()
    SAME_AS_ACCURACY = auto()
    LIKELIHOOD_RATIO = auto()
    BAYES = auto()
    YOUDEN = auto()
    AUC = auto()
    AREA = auto()
    REGRESSION = auto()
    IMAGE_MEAN = auto()
    # Any other metric has a Wald interval on one of these scales.
    LOGIT = auto()
    FISHER_Z = auto()
    LOG = auto()
    LINEAR = auto()
    NONE = auto()


class Direction(Enum):
    """Which values of a metric are better."""

    HIGHER = auto()
    LOWER = auto()
    # It describes the samples, or its best value is inside its range, so it cannot rank models.
    NONE = auto()


@dataclass(frozen=True, eq=False)
class Metric(Named):
    """A named formula that a report shows. Each language names it under `metric.<id>`.

    Attributes:
        interval_family: How its confidence interval is computed.
        minimum: The lower end of its range. The upper end is 1, except for ratios and losses.
        alternative_form: An equivalent formula, shown wherever it is defined.
        averaged_metric: For an average, the class metric that it averages.
        average_kind: For an average, its kind.
        term_sample_size: For an average, the number of samples behind each class's term.
        is_rate: Whether it may be written as a percentage.
        direction: Which of its values are better.
        is_total: Whether it is a sum over the samples, so that a mean over folds does not estimate it.
    """

    interval_family: IntervalFamily = IntervalFamily.PROPORTION
    minimum: int = 0
    alternative_form: Named | None = None
    averaged_metric: Metric | None = None
    average_kind: AverageKind | None = None
    term_sample_size: Expr | None = None
    is_rate: bool = True
    direction: Direction = Direction.HIGHER
    is_total: bool = False

    @property
    def numerator(self) -> Expr:
        """The numerator of a metric whose formula is a quotient."""
        return self._quotient.args[0]

    @property
    def denominator(self) -> Expr:
        """The denominator of a metric whose formula is a quotient."""
        return self._quotient.args[1]

    @property
    def _quotient(self) -> Op:
        assert isinstance(self.formula, Op) and self.formula.operator is Operator.DIVIDE
        return self.formula


class Measure(NamedTuple):
    """An overall metric, or a class metric applied to the class at `class_index`."""

    metric: Metric
    class_index: int | None = None
