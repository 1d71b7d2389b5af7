"""The only code that decides which `Task` an evaluation has."""

from collections.abc import Sequence

from ...data.labels import INVALID_LABEL
from ...data.tasks import (
    BinaryTask,
    DetectionTask,
    EntityTask,
    MulticlassTask,
    MultilabelTask,
    OrdinalBinaryTask,
    OrdinalTask,
    Task,
)
from .classes import StudyClasses
from .models import ModelRows
from .special_classes import has_diagonal_count


def resolve_tasks(models: Sequence[ModelRows], classes: StudyClasses, *, is_ordinal: bool) -> list[Task]:
    """Return the task of each of `models`. The tasks have one type, and differ only in their token counts."""
    has_tokens = any(model.token_counts is not None for model in models)
    has_true_negatives = not has_tokens and _has_true_negatives(models, classes)
    return [_resolve_task(model, classes, is_ordinal, has_true_negatives) for model in models]


def _resolve_task(
    model: ModelRows, classes: StudyClasses, is_ordinal: bool, has_true_negatives: bool
) -> Task:
    class_names = classes.names
    unscored_labels = classes.unscored_labels
    positive_index = classes.positive_index
    if classes.label_sets is not None:
        return MultilabelTask(classes=class_names, label_sets=classes.label_sets)
    if model.token_counts is not None:
        return EntityTask(classes=class_names, unscored_labels=unscored_labels, tokens=model.token_counts)
    if not has_true_negatives:
        return DetectionTask(classes=class_names, unscored_labels=unscored_labels)
    if is_ordinal and positive_index is not None:
        return OrdinalBinaryTask(classes=class_names, positive_class=positive_index)
    if is_ordinal:
        return OrdinalTask(classes=class_names)
    if positive_index is not None:
        return BinaryTask(classes=class_names, unscored_labels=unscored_labels, positive_class=positive_index)
    return MulticlassTask(classes=class_names, unscored_labels=unscored_labels)


def _has_true_negatives(models: Sequence[ModelRows], classes: StudyClasses) -> bool:
    """Return False if the background's diagonal cell was not counted, as in a detector's matrix.

    A count in one model shows that it was counted for all models with as many samples of the background.
    """
    for label in classes.unscored_labels:
        if label == INVALID_LABEL:
            continue
        supports = [_count_actual_samples(model, classes, label) for model in models]
        counted_supports = {
            support
            for model, support in zip(models, supports, strict=True)
            if has_diagonal_count(model, classes.label_mapping, label)
        }
        if not counted_supports.issuperset(supports):
            return False
    return True


def _count_actual_samples(model: ModelRows, classes: StudyClasses, class_name: str) -> int:
    """Return the number of samples of `model` whose actual class is `class_name`."""
    labels = [label for label, name in classes.label_mapping.class_by_label.items() if name == class_name]
    return int(model.samples.batch.counts[model.samples.actual_column.mask_values(labels)].sum())
