"""The kinds of evaluation. A task determines which counts exist and which metrics apply.

Each family of tasks is one module that subclasses `Task`.
"""

from .base import ClassCounts, MetricContext, OutcomeCells, SpanCounts, Task, TokenCounts
from .binary import BinaryTask
from .class_counts import ClassCountsTask, NonPartitionCountsTask
from .detection import DetectionTask, EntityTask
from .multiclass import MulticlassTask
from .multilabel import MultilabelTask
from .ordinal import OrdinalBinaryTask, OrdinalTask
from .segmentation import SegmentationTask

__all__ = [
    "BinaryTask",
    "ClassCounts",
    "ClassCountsTask",
    "DetectionTask",
    "EntityTask",
    "MetricContext",
    "MulticlassTask",
    "MultilabelTask",
    "NonPartitionCountsTask",
    "OrdinalBinaryTask",
    "OrdinalTask",
    "OutcomeCells",
    "SegmentationTask",
    "SpanCounts",
    "Task",
    "TokenCounts",
]
