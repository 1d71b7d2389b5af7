"""A displayed number: a value with its uncertainty."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from ..formula.exact import Undefined, Value


class IntervalMethod(StrEnum):
    """The published method behind an interval. The values are written to `metrics.json`."""

    # A proportion, and F1 through the Jaccard index.
    WILSON = auto()
    CLOPPER_PEARSON = auto()
    KORN_GRAUBARD = auto()
    WILSON_JACCARD = auto()
    CLOPPER_PEARSON_JACCARD = auto()
    KORN_GRAUBARD_JACCARD = auto()
    # A likelihood ratio, and a predictive value through Bayes' rule.
    KOOPMAN = auto()
    KOOPMAN_BAYES = auto()
    WALD_LOG_BAYES = auto()
    # The estimate ± t × SE on some scale.
    WALD = auto()
    WALD_LOG = auto()
    WALD_LOGIT = auto()
    WALD_FISHER_Z = auto()
    WALD_GLM = auto()
    DELONG_LOGIT = auto()
    DELONG = auto()
    # Sums and differences, from the intervals of their terms.
    MOVER = auto()
    NEWCOMBE = auto()
    NEWCOMBE_PAIRED = auto()
    NEWCOMBE_EFFECTIVE = auto()
    # Means over runs and over folds.
    OBUCHOWSKI_ROCKETTE = auto()
    NADEAU_BENGIO = auto()


class WithheldReason(StrEnum):
    """Why a metric that has an interval method has no interval. The values are written to `metrics.json`."""

    TOO_FEW_SAMPLES = auto()
    NO_VARIANCE = auto()
    # The variance depends on cells of the confusion matrix that the input does not determine.
    UNKNOWN_CELLS = auto()


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value, with the confidence interval and standard error of that same quantity.

    Attributes:
        is_rate: Whether the value may be written as a percentage.
        method: The method of `interval`.
        degrees_of_freedom: Those of `standard_error`. None means the normal distribution.
        effective_size: For a proportion, the number of independent trials that its interval is based on.
    """

    value: Value
    interval: tuple[float, float] | None = None
    withheld_reason: WithheldReason | None = None
    standard_error: float | None = None
    is_rate: bool = False
    method: IntervalMethod | None = None
    degrees_of_freedom: float | None = None
    effective_size: float | None = None

    @property
    def is_interval_withheld(self) -> bool:
        """Whether the metric has an interval method that does not apply to these samples."""
        return self.withheld_reason is not None

    @property
    def unreliable_variance_reason(self) -> WithheldReason | None:
        """`withheld_reason` if it also applies to a difference or a mean. A variance of 0 does not."""
        return None if self.withheld_reason is WithheldReason.NO_VARIANCE else self.withheld_reason

    @property
    def number(self) -> float | None:
        """The value as a float, or None if it is undefined."""
        return None if isinstance(self.value, Undefined) else float(self.value)

    def __neg__(self) -> Estimate:
        value = self.value if isinstance(self.value, Undefined) else -self.value
        interval = None if self.interval is None else (-self.interval[1], -self.interval[0])
        return replace(self, value=value, interval=interval)

    def __sub__(self, other: Estimate) -> Estimate:
        """Return the exact difference, without an interval."""
        if isinstance(other.value, Undefined):
            return Estimate(other.value)
        value = self.value if isinstance(self.value, Undefined) else self.value - other.value
        return Estimate(value, is_rate=self.is_rate)
