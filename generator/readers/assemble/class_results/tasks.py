"""Assembly of an input that has each class's counts, but not the cells of the confusion matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....data.evaluation import Evaluation
from ....data.tasks import ClassCounts, ClassCountsTask, NonPartitionCountsTask
from ....errors import InputError
from ...context import ReadContext
from ..classes import StudyClasses
from ..samples import Samples


@dataclass(frozen=True)
class ClassCountSamples(Samples):
    """The rows of per-class results.

    Attributes:
        counts_without_cells: The counts of `matrix_labels` if the cells are unknown. The rows then only carry
            the labels through assembly, and `apply_class_counts` replaces them.
    """

    counts_without_cells: ClassCounts | None = None


def apply_class_counts(
    evaluations: Sequence[Evaluation],
    sample_sets: Sequence[Samples],
    classes: StudyClasses,
    context: ReadContext,
) -> list[Evaluation]:
    """Return `evaluations`, with the task and the rows of the class counts where its samples have those."""
    updated_evaluations = []
    for evaluation, samples in zip(evaluations, sample_sets, strict=True):
        if isinstance(samples, ClassCountSamples) and samples.counts_without_cells:
            task = _build_task(samples.counts_without_cells, samples, classes)
            actual, predicted, count = task.build_rows()
            evaluation = replace(evaluation, task=task, actual=actual, predicted=predicted, count=count)
            # Without the cells, every class is reported against the rest.
            context.notes[:] = [note for note in context.notes if note.key != "positive"]
        updated_evaluations.append(evaluation)

    tasks = [evaluation.task for evaluation in updated_evaluations]
    task_kinds = {
        (task.is_partition, task.has_true_negatives, task.has_label_sets, task.positive_index)
        for task in tasks
    }
    if len(task_kinds) > 1 and any(task.class_counts for task in tasks):
        raise InputError(
            sample_sets[0].name,
            "these models can't be compared: only some of the inputs have one class for every sample.",
            "Save the actual and predicted labels of every model.",
        )
    return updated_evaluations


def _build_task(counts: ClassCounts, samples: Samples, classes: StudyClasses) -> ClassCountsTask:
    """Return the task with `counts` in the order of `classes`. A class that `samples` lack has no counts."""
    index_by_name = {name: index for index, name in enumerate(classes.names)}
    class_names = [classes.label_mapping.class_by_label[label] for label in samples.matrix_labels]
    if len(index_by_name.keys() & class_names) < len(samples.matrix_labels) or classes.unscored_labels:
        raise InputError(
            samples.name,
            "merging or dropping classes needs the cells of the confusion matrix, but the input has only "
            "per-class results.",
            "Keep every class, or save the actual and predicted labels.",
        )
    outcome_counts = np.zeros((3, len(classes.names)), dtype=np.int64)
    outcome_counts[:, [index_by_name[name] for name in class_names]] = (counts.tp, counts.fp, counts.fn)
    tp, fp, fn = map(tuple, outcome_counts.tolist())
    task_type = ClassCountsTask if counts.is_single_label else NonPartitionCountsTask
    return task_type(classes=classes.names, counts=replace(counts, tp=tp, fp=fp, fn=fn))
