"""The presentation of per-class counts whose confusion matrix is unknown."""

from collections.abc import Sequence
from typing import ClassVar, override

from ...analysis.model import ModelAnalysis
from .base import Presentation
from .detection import DetectionPresentation
from .parts import MatrixLayout, OverallPart


class ClassCountsPresentation(Presentation):
    """Shows each class's counts in place of the matrix, and says why."""

    matrix_layout = MatrixLayout.CLASS_COUNTS

    @property
    @override
    def class_intro_key(self) -> str:
        return "classes.intro_collapsed"


class LabelCountsPresentation(ClassCountsPresentation, DetectionPresentation):
    """Labels that do not partition the samples, with micro averages in place of accuracy."""

    message_variants: ClassVar[tuple[str, ...]] = ("label_counts",)
    class_note_keys: ClassVar[tuple[str, ...]] = ()

    @property
    @override
    def overall_parts(self) -> tuple[OverallPart, ...]:
        return OverallPart.CLASS_COUNTS, OverallPart.COUNT_METRICS, OverallPart.AVERAGES

    @override
    def list_sample_counts(self, models: Sequence[ModelAnalysis]) -> list[int]:
        """Return the numbers of samples. Unlike a detector's, they do not include false positives."""
        return Presentation.list_sample_counts(self, models)


class InstanceCountsPresentation(LabelCountsPresentation):
    """Labels in an unknown number of samples. The report counts their actual instances instead."""

    message_variants = ("label_counts", "instance_counts")
    class_note_keys = ("classes.no_negatives",)
