"""An evaluation during assembly: how it is built from a model's rows, and how it is finalized."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...data.arrays import BoolArray, IntArray, RowSelector
from ...data.column import Column
from ...data.evaluation import Evaluation
from ...data.tasks import Task
from ...errors import InputError
from ..context import ReadContext
from ..detect.class_scores import ColumnByClass, build_no_predictions_error
from .classes import StudyClasses
from .cost_columns import read_column_costs
from .designs import build_design
from .groups import build_groups
from .models import ModelRows
from .sample_details import build_sample_details
from .samples import Samples
from .scores import build_scores
from .selection import mask_tuning_rows, validate_tuning_rows

# The limit on samples × score columns after counted rows are expanded.
MAX_EXPANDED_SCORES = 50_000_000


@dataclass(frozen=True)
class EvaluationDraft:
    """An evaluation together with the data that only assembly needs.

    Attributes:
        model: The rows that `evaluation` was built from. Indexing the draft leaves them unchanged.
        evaluation: The evaluation so far. If the model has no column of predictions, `predicted` equals
            `actual` until `decide_predictions` has run.
        tuning_mask: The rows of `evaluation` that `--tune-on` reserves for selecting the threshold.
        sample_ids: The id of each row of `evaluation`, or None without an id column.
        input_predictions: The label codes in the model's column of predictions, or None without one.
        is_aggregated: Whether `--aggregate` has made each row stand for a cluster.
    """

    model: ModelRows
    evaluation: Evaluation
    tuning_mask: BoolArray
    sample_ids: Column | None
    input_predictions: IntArray | None
    is_aggregated: bool = False

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(
            self,
            evaluation=self.evaluation[rows],
            tuning_mask=self.tuning_mask[rows],
            sample_ids=None if self.sample_ids is None else self.sample_ids[rows],
            input_predictions=None if self.input_predictions is None else self.input_predictions[rows],
        )


def build_draft(
    model: ModelRows,
    task: Task,
    classes: StudyClasses,
    class_columns: ColumnByClass,
    cluster_codes: dict[str, int],
    context: ReadContext,
) -> EvaluationDraft:
    """Return a draft with one row for each row of `model`, and the labels, scores and design as read.

    `class_columns` names the model's score column for each class. `cluster_codes` is shared by all models,
    and gains this model's clusters.
    """
    samples = model.samples
    schema = samples.schema
    columns = samples.batch.text_columns
    counts = samples.batch.counts

    actual = classes.encode_labels(samples.actual_column)
    predicted = classes.encode_labels(columns[model.predicted_name]) if model.predicted_name else None
    scores = build_scores(model, class_columns, actual, predicted, classes, context)
    if predicted is None and scores is None:
        raise build_no_predictions_error(samples.name, model.score_columns, classes.names)

    tuning_mask = mask_tuning_rows(samples)
    validate_tuning_rows(samples, tuning_mask, context.options)

    evaluation = Evaluation(
        name=model.name,
        task=task,
        actual=actual,
        predicted=actual if predicted is None else predicted,
        count=counts,
        scores=scores,
        groups=_build_group_columns(samples, tuning_mask, context),
        examples={name: columns[name] for name in schema.examples},
        details=build_sample_details(model),
        design=build_design(model, cluster_codes, context),
        costs=classes.costs,
        column_costs=read_column_costs(samples, actual, task.positive_index, context.options),
    )
    return EvaluationDraft(
        model, evaluation, tuning_mask, columns[schema.id] if schema.id else None, predicted
    )


def select_draft_rows(
    draft: EvaluationDraft, rows: IntArray, cluster_codes: dict[str, int], context: ReadContext
) -> EvaluationDraft:
    """Return `draft` restricted to `rows`, with its design and groups recomputed from that subset.

    The rows of `draft` must still be those of its model.
    """
    model = draft.model.select_rows(rows)
    samples = model.samples
    selected = draft[rows]
    # Notes on the rows were added when they were first read, and counts must not add up twice.
    silent_context = ReadContext(context.options)
    evaluation = replace(
        selected.evaluation,
        count=samples.batch.counts,
        groups=_build_group_columns(samples, selected.tuning_mask, silent_context),
        design=build_design(model, cluster_codes, silent_context),
    )
    sample_ids = samples.batch.text_columns[samples.schema.id] if samples.schema.id else None
    return replace(selected, model=model, evaluation=evaluation, sample_ids=sample_ids)


def _build_group_columns(samples: Samples, tuning_mask: BoolArray, context: ReadContext) -> dict[str, Column]:
    """Return the `--by` columns as groups, by name."""
    columns = samples.batch.text_columns
    reported_counts = samples.batch.counts * ~tuning_mask
    return {
        name: build_groups(
            columns[name],
            reported_counts,
            name,
            samples.schema.cut_points.get(name, ()),
            samples.name,
            context,
        )
        for name in samples.schema.by
    }


def drop_tuning_rows(draft: EvaluationDraft) -> EvaluationDraft:
    """Return `draft` without the rows that `--tune-on` reserves."""
    return draft[~draft.tuning_mask] if draft.tuning_mask.any() else draft


def finalize_draft(draft: EvaluationDraft, location: str) -> Evaluation:
    """Return the evaluation without zero-weight rows. With scores, each row is repeated `count` times."""
    evaluation = replace(draft.evaluation, test_set=draft.model.test_set)
    has_weight = evaluation.row_weights > 0
    if not has_weight.all():
        evaluation = evaluation[has_weight]
    if evaluation.scores is None or not (evaluation.count > 1).any():
        return evaluation

    score_count = evaluation.count.sum() * evaluation.scores.values.shape[1]
    if score_count > MAX_EXPANDED_SCORES:
        message = f"the counted rows expand to {score_count:,} scores; the limit is {MAX_EXPANDED_SCORES:,}."
        raise InputError(location, message, "Remove the score columns from the file.")
    expanded = evaluation[np.repeat(np.arange(len(evaluation.count)), evaluation.count)]
    return replace(expanded, count=np.ones_like(expanded.count))
