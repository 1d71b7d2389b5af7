"""The scores of multi-label data, and the label sets that a threshold on them predicts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data.column import encode_values
from ...data.evaluation import Evaluation
from ...data.scores import DecisionThreshold, ScoreKind, Scores
from ...data.tasks import MultilabelTask
from ..context import ReadContext
from ..detect.class_scores import ColumnByClass, NumericColumns


def build_label_scores(
    numbers: NumericColumns, column_by_class: ColumnByClass, classes: Sequence[str], context: ReadContext
) -> Scores | None:
    """Return the scores of `classes` as they were read, or None if a label has no column."""
    if not set(classes) <= column_by_class.keys():
        return None
    column_names = tuple(column_by_class[class_name] for class_name in classes)
    context.add_note("scores_labels", columns=column_names)
    values = np.array([numbers[name] for name in column_names]).T
    return Scores(ScoreKind.PER_LABEL, values, are_probabilities=False)


def derive_label_sets(evaluation: Evaluation, scores: Scores, threshold: float) -> Evaluation:
    """Return `evaluation` with the labels that score at least `threshold` as each row's prediction.

    Sets that are new to the task are appended to its `label_sets`, so the existing codes keep their meaning.
    """
    task = evaluation.task
    assert isinstance(task, MultilabelTask)
    is_predicted = scores.values >= threshold
    packed_rows = np.ascontiguousarray(np.packbits(is_predicted, axis=1))
    row_keys = packed_rows.view(f"V{packed_rows.shape[1]}").ravel()
    _, first_rows, pattern_codes = np.unique(row_keys, return_index=True, return_inverse=True)
    predicted_sets = [frozenset(np.flatnonzero(row).tolist()) for row in is_predicted[first_rows]]
    label_sets, set_codes = encode_values([*task.label_sets, *predicted_sets])
    return replace(
        evaluation,
        task=replace(task, label_sets=tuple(label_sets)),
        predicted=set_codes[task.code_count :][pattern_codes],
        threshold=DecisionThreshold(threshold, display_value=threshold),
    )


def merge_label_sets(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Return `evaluations` with one task, so that a predicted code is the same label set in all of them."""
    tasks = [evaluation.task for evaluation in evaluations if isinstance(evaluation.task, MultilabelTask)]
    if len(tasks) < 2 or not any(evaluation.threshold for evaluation in evaluations):
        return list(evaluations)
    label_sets, set_codes = encode_values([*task.label_sets for task in tasks])
    shared_task = replace(tasks[0], label_sets=tuple(label_sets))
    codes_by_task = np.split(set_codes, np.cumsum([task.code_count for task in tasks[:-1]]))
    return [
        replace(evaluation, task=shared_task, predicted=codes[evaluation.predicted])
        for evaluation, codes in zip(evaluations, codes_by_task, strict=True)
    ]
