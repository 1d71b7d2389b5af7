"""The presentation of detected objects and entities, whose true negatives were not counted."""

from collections.abc import Sequence
from typing import ClassVar, override

from ...analysis.model import ModelAnalysis
from ...metrics import per_class
from ...metrics.metric import AverageKind, Measure
from .base import HandoutRates, Presentation
from .parts import OverallPart


class DetectionPresentation(Presentation):
    """Shows micro-averaged precision and recall in place of accuracy."""

    message_variants: ClassVar[tuple[str, ...]] = ("detection",)
    class_note_keys: ClassVar[tuple[str, ...]] = ("classes.no_negatives",)

    @property
    @override
    def overall_parts(self) -> tuple[OverallPart, ...]:
        return (
            OverallPart.CLASS_COUNTS,
            OverallPart.COUNT_METRICS,
            OverallPart.AVERAGES,
            OverallPart.TOKEN_METRICS,
        )

    @override
    def list_sample_counts(self, models: Sequence[ModelAnalysis]) -> list[int]:
        """Return the number of actual objects. A model's own sample count includes its false positives."""
        return [models[0].actual_label_count]

    @override
    def select_handout_rates(self, model: ModelAnalysis) -> HandoutRates:
        """Return micro-averaged recall and precision."""
        panels = {
            "handout.detected": Measure(model.define_average(AverageKind.MICRO, per_class.RECALL)),
            "handout.trusted": Measure(model.define_average(AverageKind.MICRO, per_class.PRECISION)),
        }
        return HandoutRates(panels, lead=None)


class EntityPresentation(DetectionPresentation):
    """Words the background as a span without an exact match, which may still overlap an entity."""

    message_variants = ("detection", "entities")
