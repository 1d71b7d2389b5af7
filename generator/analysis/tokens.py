"""The precision, recall and F1 of an entity task, by entity and by token."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Self

from ..data.tasks import SpanCounts
from ..formula.exact import Scope
from ..metrics import per_class
from ..metrics.metric import Outcome
from ..stats.estimate import Estimate
from .performance import Performance


class EntityMatch(StrEnum):
    """An entity's best match on the other side. The kinds of error are those of Manning (2006)."""

    CORRECT = auto()
    TYPE_ERROR = auto()
    BOUNDARY_ERROR = auto()
    TYPE_AND_BOUNDARY_ERROR = auto()
    NO_OVERLAP = auto()


@dataclass(frozen=True)
class DetectionMetrics:
    """Unweighted TP, FP and FN summed over the classes, and their metrics without intervals.

    `scope` holds `counts` as formula inputs, for derivations.
    """

    counts: dict[Outcome, int]
    scope: Scope
    precision: Estimate
    recall: Estimate
    f1: Estimate

    @classmethod
    def from_counts(cls, tp: int, fp: int, fn: int) -> Self:
        """Return the metrics of these counts."""
        counts = {Outcome.TP: tp, Outcome.FP: fp, Outcome.FN: fn}
        scope = Scope({outcome.value: count for outcome, count in counts.items()})
        return cls(
            counts,
            scope,
            precision=Estimate(scope.evaluate(per_class.PRECISION), is_rate=True),
            recall=Estimate(scope.evaluate(per_class.RECALL), is_rate=True),
            f1=Estimate(scope.evaluate(per_class.F1), is_rate=True),
        )


@dataclass(frozen=True)
class TokenAnalysis:
    """The same predictions scored by entity and by token. `correct_count` of `token_count` tags match.

    `actual_matches` and `predicted_matches` count the entities of each side by their kind of match.
    """

    entities: DetectionMetrics
    tokens: DetectionMetrics
    token_count: int
    correct_count: int
    actual_matches: dict[EntityMatch, int]
    predicted_matches: dict[EntityMatch, int]


def analyse_tokens(performance: Performance) -> TokenAnalysis | None:
    """Return the entity and token metrics, or None if the task has no tokens."""
    tokens = performance.task.token_counts
    if tokens is None:
        return None
    matrix = performance.unweighted_matrix
    entities = DetectionMetrics.from_counts(int(matrix.tp.sum()), int(matrix.fp.sum()), int(matrix.fn.sum()))
    return TokenAnalysis(
        entities=entities,
        tokens=DetectionMetrics.from_counts(tokens.tp, tokens.fp, tokens.fn),
        token_count=tokens.token_count,
        correct_count=tokens.correct_count,
        actual_matches=_count_matches(tokens.actual_spans, entities.counts[Outcome.TP]),
        predicted_matches=_count_matches(tokens.predicted_spans, entities.counts[Outcome.TP]),
    )


def _count_matches(spans: SpanCounts, tp: int) -> dict[EntityMatch, int]:
    """Return the entity count of each kind of match. Of the entities with the same span, `tp` are correct."""
    return {
        EntityMatch.CORRECT: tp,
        EntityMatch.TYPE_ERROR: spans.same_span - tp,
        EntityMatch.BOUNDARY_ERROR: spans.same_type_overlap,
        EntityMatch.TYPE_AND_BOUNDARY_ERROR: spans.other_type_overlap,
        EntityMatch.NO_OVERLAP: spans.no_overlap,
    }
