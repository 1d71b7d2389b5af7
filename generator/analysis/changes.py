"""The per-class differences between two models."""

from dataclasses import dataclass

import numpy as np

from ..metrics import per_class
from ..metrics.metric import Measure, Metric
from ..stats.estimate import Estimate
from .limits import MAX_CLASSES_PER_FIGURE, MIN_SUPPORT_TO_RANK
from .model import ModelAnalysis
from .model_tests import ModelTest, run_model_test
from .performance import Performance

CHANGED_METRICS = (per_class.PRECISION, per_class.RECALL, per_class.F1)
# Among many classes, this many of the largest gains and of the largest losses are shown.
_CLASSES_PER_DIRECTION = 7


@dataclass(frozen=True)
class ClassChanges:
    """b − a for every class or, among many classes, for those whose F1 rose or fell most.

    Attributes:
        tests: The difference in each of `CHANGED_METRICS` with its unadjusted interval, by class index.
        has_omitted_small_classes: Whether classes with too few samples were excluded from the selection.
        matrix: The difference in those classes' unweighted cells. None unless the supports are equal.
    """

    tests: dict[int, dict[Metric, ModelTest]]
    has_omitted_small_classes: bool
    matrix: list[list[int]] | None

    @property
    def differences(self) -> dict[int, dict[Metric, Estimate]]:
        """The difference of each of `tests`."""
        return {
            class_index: {metric: test.difference for metric, test in tests.items()}
            for class_index, tests in self.tests.items()
        }


def compute_class_changes(a: ModelAnalysis, b: ModelAnalysis, is_paired: bool) -> ClassChanges:
    """Return the per-class differences `b` − `a`."""
    class_indices, has_omitted_small_classes = _select_changed_classes(a, b)
    tests = {
        class_index: {
            metric: run_model_test(a, b, Measure(metric, class_index), is_paired)
            for metric in CHANGED_METRICS
        }
        for class_index in class_indices
    }
    matrix_a = a.unweighted_matrix
    matrix_b = b.unweighted_matrix
    cell_differences = None
    has_matrices = a.task.has_confusion_matrix and b.task.has_confusion_matrix
    if has_matrices and np.array_equal(matrix_a.support, matrix_b.support):
        cell_differences = (matrix_b.to_dense(class_indices) - matrix_a.to_dense(class_indices)).tolist()
    return ClassChanges(tests, has_omitted_small_classes, cell_differences)


def _select_changed_classes(a: Performance, b: Performance) -> tuple[list[int], bool]:
    """Return the indices of the classes to show, and whether small classes were excluded."""
    if a.task.class_count <= MAX_CLASSES_PER_FIGURE:
        return list(range(a.task.class_count)), False
    f1_a = a.inputs.class_array_scope.evaluate(per_class.F1)
    f1_b = b.inputs.class_array_scope.evaluate(per_class.F1)
    by_gain = np.argsort(np.nan_to_num(f1_a - f1_b), kind="stable")
    min_support = np.minimum(a.unweighted_matrix.support, b.unweighted_matrix.support)
    large_by_gain = by_gain[min_support[by_gain] >= MIN_SUPPORT_TO_RANK]
    omit_small_classes = 2 * _CLASSES_PER_DIRECTION <= len(large_by_gain) < len(by_gain)
    candidates = (large_by_gain if omit_small_classes else by_gain).tolist()
    return candidates[:_CLASSES_PER_DIRECTION] + candidates[-_CLASSES_PER_DIRECTION:], omit_small_classes
