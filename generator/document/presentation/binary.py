"""The presentation of two classes, one of them positive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

from ...analysis.model import ModelAnalysis
from ...data.tasks import BinaryTask
from ...metrics import per_class, scored
from ...metrics.metric import Measure
from .base import HandoutRates, LeadRate, Presentation
from .parts import ClassLayout, MatrixLayout, OverallPart, RankingPart


@dataclass(frozen=True)
class BinaryPresentation(Presentation):
    """Features the positive class, and shows no averages over the classes."""

    task: BinaryTask

    matrix_layout = MatrixLayout.EVENT_CLASS
    class_layout = ClassLayout.EVENT_CLASS
    ranking_parts = (RankingPart.CURVES, RankingPart.CLASS_DERIVATIONS)

    omitted_sections = frozenset({"table"})
    omitted_overall_metrics = scored.RANKING_METRICS
    # The topic "risk" describes the calibration of a positive class.
    omitted_method_topics = frozenset({"calibration"})

    calibration_key_prefix = "risk"

    @property
    @override
    def featured_classes(self) -> tuple[int, ...]:
        return (self.task.positive_class,)

    @property
    @override
    def event_class(self) -> int:
        return self.task.positive_class

    @property
    @override
    def overall_parts(self) -> tuple[OverallPart, ...]:
        final_parts = (
            OverallPart.BASELINE_TESTS,
            OverallPart.ORDINAL_METRICS,
            OverallPart.ASSUMED_PREVALENCE,
        )
        if self.task.is_two_by_two:
            return (OverallPart.TWO_BY_TWO_METRICS, *final_parts)
        return (OverallPart.CLASS_COUNTS, OverallPart.COUNT_METRICS, *final_parts)

    @override
    def select_handout_classes(self, model: ModelAnalysis) -> Sequence[int]:
        return self.featured_classes

    @override
    def select_handout_rates(self, model: ModelAnalysis) -> HandoutRates:
        """Return the positive class's recall and precision, which are more informative than accuracy."""
        if not model.unweighted_matrix.support[self.event_class]:
            return super().select_handout_rates(model)
        recall = Measure(per_class.RECALL, self.event_class)
        precision = Measure(per_class.PRECISION, self.event_class)
        panels = {
            key: measure
            for key, measure in {"handout.detected": recall, "handout.trusted": precision}.items()
            if model.estimate_measure(measure).number is not None
        }
        return HandoutRates(panels, LeadRate(recall, "handout.finds"))
