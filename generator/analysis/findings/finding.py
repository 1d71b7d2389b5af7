"""A finding: the key of a message, and the values of its placeholders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from ...formula.exact import Value
from ...metrics.metric import Measure
from ..breakdowns import GroupGap
from ..confusions import ConfusedPair

type FindingValue = str | float | Value


class FindingKey(StrEnum):
    """What a finding states. The values are message keys under `finding`, and are in `metrics.json`."""

    # The comparison with guessing, or the counts that replace it.
    BEATS_CHANCE = "beats_chance"
    LIKE_CHANCE = "like_chance"
    INVERTED = "inverted"
    ONE_CLASS = "one_class"
    DETECTED = "detected"
    LABEL_SETS = "label_sets"

    COSTLY = "costly"
    INVALID = "invalid"

    # Calibration.
    RISK_TOO_LOW = "risk_too_low"
    RISK_TOO_HIGH = "risk_too_high"
    UNDERCONFIDENT = "underconfident"
    OVERCONFIDENT = "overconfident"

    # Single classes.
    MISLEADING_ACCURACY = "flattered"
    NEVER_PREDICTED = "never_predicted"
    NEVER_PRESENT = "never_present"
    POSITIVE = "positive"
    WEAKEST_BY_FN = "weakest_misses"
    WEAKEST_BY_FP = "weakest_alarms"

    # Confusions. A sink is a class that is predicted for the samples of many other classes.
    PAIR = "pair"
    PAIRS = "pairs"
    SINK = "sink"

    GROUP_GAP = "group_gap"
    NO_GROUP_GAP = "no_group_gap"

    # Sample sizes.
    SMALL_SAMPLE = "few_samples"
    NO_ERRORS = "no_errors"
    SMALL_CLASSES = "few_in_class"


class FindingCaveat(StrEnum):
    """A second sentence that qualifies a finding. The values are message keys under `finding`."""

    ABOVE_BASELINE = "above_baseline"
    NEAR_BASELINE = "near_baseline"
    BELOW_BASELINE = "below_baseline"
    DETECTOR = "detector"
    SMALLER_LEFT_OUT = "smaller_left_out"
    CLOSE_CALL = "close_call"


@dataclass(frozen=True)
class Finding:
    """One statement about a model.

    Attributes:
        anchor: The id of the metric or section that it links to. A class metric is that of its first class.
        class_indices: The classes that it names.
        placeholders: The unformatted values of its message's placeholders.
        pairs: The pairs that a `PAIRS` finding lists, each with its proportion of all errors.
        gap: The gap of a `GROUP_GAP` or `NO_GROUP_GAP` finding.
        gap_measures: All measures that were tested between the groups of `gap`'s column.
    """

    key: FindingKey
    anchor: str
    class_indices: Sequence[int] = ()
    placeholders: Mapping[str, FindingValue] = frozendict()
    caveat: FindingCaveat | None = None
    pairs: Sequence[tuple[ConfusedPair, float | Fraction]] = ()
    gap: GroupGap | None = None
    gap_measures: Sequence[Measure] = ()
