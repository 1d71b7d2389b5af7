"""How each family of tasks is presented: its message keys, its featured classes and its sections' parts.

A presentation builds no blocks. It names them, and the sections build them.
"""

from ...data.tasks import (
    BinaryTask,
    ClassCountsTask,
    DetectionTask,
    EntityTask,
    MultilabelTask,
    NonPartitionCountsTask,
    SegmentationTask,
    Task,
)
from .base import HandoutRates, LeadRate, Presentation
from .binary import BinaryPresentation
from .class_counts import ClassCountsPresentation, InstanceCountsPresentation, LabelCountsPresentation
from .detection import DetectionPresentation, EntityPresentation
from .multilabel import MultilabelPresentation
from .parts import ClassLayout, MatrixLayout, OverallPart, RankingPart
from .segmentation import ForegroundPresentation, SegmentationPresentation

__all__ = [
    "ClassLayout",
    "HandoutRates",
    "LeadRate",
    "MatrixLayout",
    "OverallPart",
    "Presentation",
    "RankingPart",
    "resolve_presentation",
]


def resolve_presentation(task: Task) -> Presentation:
    """Return the presentation of the family that `task` belongs to."""
    match task:
        case BinaryTask():
            return BinaryPresentation(task)
        case MultilabelTask():
            return MultilabelPresentation(task)
        case NonPartitionCountsTask(has_true_negatives=False):
            return InstanceCountsPresentation(task)
        case NonPartitionCountsTask():
            return LabelCountsPresentation(task)
        case ClassCountsTask():
            return ClassCountsPresentation(task)
        case EntityTask():
            return EntityPresentation(task)
        case DetectionTask():
            return DetectionPresentation(task)
        case SegmentationTask(has_background=True):
            return ForegroundPresentation(task)
        case SegmentationTask():
            return SegmentationPresentation(task)
        case _:
            return Presentation(task)
