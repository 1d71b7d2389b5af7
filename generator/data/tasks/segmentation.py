"""Semantic segmentation: a sample is a pixel, and an image is a cluster."""

from dataclasses import dataclass
from typing import override

from ...metrics import overall, per_class, segmentation
from ...metrics.metric import AverageKind, Measure, Metric
from ..labels import INVALID_LABEL
from ..overlays import MaskOverlay
from .base import MetricContext
from .multiclass import MulticlassTask


@dataclass(frozen=True, kw_only=True)
class SegmentationTask(MulticlassTask):
    """The pixels of masks. The design's cluster codes are the indices of the images.

    Attributes:
        image_count: The number of images that have an evaluated pixel.
        foreground_index: The index of the foreground class of binary masks, or None.
        overlays: The pictures of the worst images. Empty without `--images`.
    """

    image_count: int
    foreground_index: int | None = None
    overlays: tuple[MaskOverlay, ...] = ()

    @property
    def has_background(self) -> bool:
        """Whether a background class is excluded from the means."""
        return any(label != INVALID_LABEL for label in self.unscored_labels)

    @property
    @override
    def positive_index(self) -> int | None:
        return self.foreground_index

    @property
    @override
    def mask_overlays(self) -> tuple[MaskOverlay, ...]:
        return self.overlays

    @property
    @override
    def has_baseline(self) -> bool:
        """Whether there are several images. One image gives no variance to test with."""
        return self.image_count > 1

    @property
    @override
    def has_class_averages(self) -> bool:
        return True

    @property
    @override
    def main_average_kinds(self) -> tuple[AverageKind, ...]:
        return ()

    @property
    @override
    def summary_class_metrics(self) -> tuple[Metric, ...]:
        return per_class.JACCARD, per_class.F1

    @property
    @override
    def main_class_metrics(self) -> tuple[Metric, ...]:
        return per_class.JACCARD, segmentation.IMAGE_IOU, per_class.F1, segmentation.IMAGE_DICE

    @property
    @override
    def image_metrics(self) -> tuple[Metric, ...]:
        return segmentation.IMAGE_METRICS

    @override
    def select_ranking_measure(self, context: MetricContext) -> Measure:
        return Measure(self.define_average(AverageKind.MACRO, per_class.JACCARD, context))

    @override
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        """Return mIoU, mean Dice and pixel accuracy."""
        return [
            self.select_ranking_measure(context),
            self._define_macro_f1(context),
            Measure(overall.ACCURACY),
        ]

    @override
    def list_significance_test_measures(self, context: MetricContext) -> list[Measure]:
        return self.list_headline_measures(context)

    @override
    def list_comparison_table_measures(self, context: MetricContext) -> list[Measure]:
        return self.list_headline_measures(context)
