"""The IoU and Dice of each class in each image, and their means over the images."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..data.arrays import FloatArray, IntArray, count_distinct, encode_keys, sum_by_group
from ..data.evaluation import Evaluation


class Quartiles(NamedTuple):
    """The five-number summary of a set of values."""

    minimum: float
    lower: float
    median: float
    upper: float
    maximum: float


@dataclass(frozen=True)
class ImageOverlaps:
    """Parallel arrays with an entry for each image and each class that one of its two masks has.

    Attributes:
        values: The entries' IoU and Dice, by the id of the metric that averages them.
        image_count: The number of images that have an evaluated pixel.
    """

    image_indices: IntArray
    class_indices: IntArray
    values: dict[str, FloatArray]
    image_count: int
    class_count: int

    @classmethod
    def from_evaluation(cls, evaluation: Evaluation) -> Self:
        """Return the overlaps of `evaluation`, whose clusters are images."""
        images, task = evaluation.design.clusters, evaluation.task
        assert images is not None
        # Each row adds its pixels to the area of its actual label, and to that of its predicted label.
        labels = np.append(evaluation.actual, evaluation.predicted)
        counts = np.tile(evaluation.count, 2)
        is_correct = np.tile(evaluation.actual == evaluation.predicted, 2)
        keys, entry_indices = encode_keys(np.tile(images, 2) * task.code_count + labels)
        area_sums = sum_by_group(entry_indices, counts, len(keys))
        intersections = sum_by_group(entry_indices, counts * is_correct, len(keys)) // 2

        image_indices, class_indices = np.divmod(keys, task.code_count)
        is_scored = class_indices < task.class_count
        values = {
            "image_iou": (intersections / (area_sums - intersections))[is_scored],
            "image_dice": (2 * intersections / area_sums)[is_scored],
        }
        return cls(
            image_indices[is_scored],
            class_indices[is_scored],
            values,
            count_distinct(images),
            task.class_count,
        )

    @cached_property
    def scored_counts(self) -> IntArray:
        """For each class, the number of images in which a mask has it."""
        return np.bincount(self.class_indices, minlength=self.class_count)

    @cached_property
    def skipped_counts(self) -> IntArray:
        """For each class, the number of images in which neither mask has it."""
        return self.image_count - self.scored_counts

    @cached_property
    def class_inputs(self) -> list[dict[str, int | float]]:
        """Each class's formula inputs."""
        sums = {f"{name}_sum": self._sum_by_class(values).tolist() for name, values in self.values.items()}
        return [
            {"images": self.image_count, "skipped_images": skipped_count}
            | {name: column[class_index] for name, column in sums.items()}
            for class_index, skipped_count in enumerate(self.skipped_counts.tolist())
        ]

    def compute_mean_variances(self, metric_id: str) -> FloatArray:
        """Return s²/m for each class with m scored images. It is 0 where m is below 2."""
        counts = self.scored_counts
        return self._sum_by_class(self._compute_deviations(metric_id) ** 2) / np.maximum(
            counts * (counts - 1), 1
        )

    def compute_row_influences(self, metric_id: str, class_index: int, evaluation: Evaluation) -> FloatArray:
        """Return the influence of one pixel of each row on a class's mean. It is equal within an image."""
        images = evaluation.design.clusters
        assert images is not None
        pixel_counts = np.bincount(images, evaluation.count)
        is_class = self.class_indices == class_index
        deviations = np.zeros(len(pixel_counts))
        deviations[self.image_indices[is_class]] = self._compute_deviations(metric_id)[is_class]
        influences: FloatArray = deviations[images] / pixel_counts[images] / max(int(is_class.sum()), 1)
        return influences

    def compute_quartiles(self, metric_id: str, class_index: int) -> Quartiles:
        """Return the summary of a class's values. The class must occur in at least one image."""
        values = self.values[metric_id][self.class_indices == class_index]
        return Quartiles(*np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist())

    def select_worst_images(self, max_count: int) -> dict[int, float]:
        """Return the mIoU of up to `max_count` images with errors, by image index, in ascending order."""
        image_indices, entry_groups = encode_keys(self.image_indices)
        means = np.bincount(entry_groups, self.values["image_iou"]) / np.bincount(entry_groups)
        order = np.argsort(means, kind="stable")[:max_count]
        return {int(image_indices[index]): float(means[index]) for index in order if means[index] < 1}

    def _compute_deviations(self, metric_id: str) -> FloatArray:
        """Return each entry's value minus the mean of its class."""
        values = self.values[metric_id]
        means = self._sum_by_class(values) / np.maximum(self.scored_counts, 1)
        deviations: FloatArray = values - means[self.class_indices]
        return deviations

    def _sum_by_class(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.class_indices, values, self.class_count).astype(np.float64)
