"""`--aggregate`: one prediction for each cluster, such as a patient, from the rows of its samples."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ...config.column_specs import parse_period_spec
from ...data.arrays import BoolArray, FloatArray, IntArray, encode_keys
from ...data.design import DesignRole
from ...data.scores import ScoreKind, Scores
from ...errors import InputError, quote_value
from ..context import ReadContext
from .drafts import EvaluationDraft, select_draft_rows
from .periods import build_period_column


class Aggregation(StrEnum):
    """A value of `--aggregate`."""

    MEAN = "mean"
    MAX = "max"
    VOTE = "vote"


@dataclass(frozen=True)
class _Units:
    """The rows that become one sample: a cluster within one run, test set and side of `--tune-on`.

    Attributes:
        column_name: The column of the clusters.
        unit_of_row: The index of each row's unit.
        first_rows: The index of each unit's first row.
    """

    column_name: str
    unit_of_row: IntArray
    first_rows: IntArray

    def sum_values(self, values: IntArray | FloatArray) -> FloatArray:
        """Return the sum of the rows' `values` in each unit."""
        return np.bincount(self.unit_of_row, values, len(self.first_rows))

    def find_max(self, values: BoolArray | FloatArray) -> FloatArray:
        """Return the maximum of the rows' `values` in each unit."""
        maxima = np.full(len(self.first_rows), -np.inf)
        np.maximum.at(maxima, self.unit_of_row, values)
        return maxima


def aggregate_scores(
    draft: EvaluationDraft, cluster_codes: dict[str, int], context: ReadContext
) -> EvaluationDraft:
    """Return one row a cluster with the mean or maximum of its scores, from which predictions follow.

    `draft` is returned unchanged unless the aggregation is `mean` or `max` and there are scores to rank by.
    """
    method = context.options.aggregate
    if method not in (Aggregation.MEAN, Aggregation.MAX):
        return draft
    scores = draft.evaluation.scores
    if scores is None or scores.kind is ScoreKind.CONFIDENCE:
        if method == Aggregation.MAX and draft.evaluation.task.positive_index is not None:
            return draft
        hint = "Name their columns with --score, or use --aggregate vote."
        raise InputError(draft.model.samples.name, f"--aggregate {method} needs scores.", hint)

    draft = _drop_uncounted_rows(draft, cluster_codes, context)
    assert draft.evaluation.scores is not None
    units = _find_units(draft, context)
    if method == Aggregation.MEAN:
        scores = _average_scores(draft.evaluation.scores, draft.evaluation.count, units)
    else:
        scores = _find_max_scores(draft.evaluation.scores, draft.evaluation.task.positive_index, units)
    context.add_note(f"aggregated_{method}", column=units.column_name)
    aggregated = _collapse_units(draft, units, cluster_codes, context)
    # The file's predictions are those of single rows, so the aggregated scores decide.
    schema = replace(aggregated.model.samples.schema, candidate_columns=())
    model = replace(
        aggregated.model, predicted_name=None, samples=replace(aggregated.model.samples, schema=schema)
    )
    return replace(aggregated, model=model, evaluation=replace(aggregated.evaluation, scores=scores))


def aggregate_predictions(
    draft: EvaluationDraft, cluster_codes: dict[str, int], context: ReadContext
) -> EvaluationDraft:
    """Return one row a cluster with the majority's prediction or, for `max`, positive if any row is.

    `draft` is returned unchanged without `--aggregate`, or if `aggregate_scores` has aggregated it.
    """
    method = context.options.aggregate
    if method is None or draft.is_aggregated:
        return draft
    draft = _drop_uncounted_rows(draft, cluster_codes, context)
    units = _find_units(draft, context)
    evaluation = draft.evaluation
    positive_index = evaluation.task.positive_index
    predicted = _count_votes(evaluation.predicted, evaluation.count, positive_index, units)
    if method == Aggregation.MAX and positive_index is not None:
        predicted[units.find_max(evaluation.predicted == positive_index) > 0] = positive_index
    context.add_note(
        "aggregated_any" if method == Aggregation.MAX else "aggregated_vote", column=units.column_name
    )
    aggregated = _collapse_units(draft, units, cluster_codes, context)
    # The scores of single rows describe no cluster's prediction.
    return replace(aggregated, evaluation=replace(aggregated.evaluation, predicted=predicted, scores=None))


def _drop_uncounted_rows(
    draft: EvaluationDraft, cluster_codes: dict[str, int], context: ReadContext
) -> EvaluationDraft:
    """Return `draft` without the rows of count 0, which must not make a cluster positive."""
    if draft.evaluation.count.all():
        return draft
    return select_draft_rows(draft, np.flatnonzero(draft.evaluation.count), cluster_codes, context)


def _find_units(draft: EvaluationDraft, context: ReadContext) -> _Units:
    """Return the units of `draft`, or raise InputError if it has no clusters of single-label samples."""
    samples = draft.model.samples
    design = draft.evaluation.design
    if not draft.evaluation.task.has_confusion_matrix or draft.model.token_counts is not None:
        raise InputError(samples.name, "--aggregate needs one label a row.", "Remove the option.")
    column_name = design.column_names.get(DesignRole.CLUSTER)
    if column_name is None or design.clusters is None:
        message = "--aggregate needs a column of clusters whose values repeat."
        raise InputError(samples.name, message, "Name it with --cluster, as in --cluster patient_id.")

    key_parts = [draft.tuning_mask.astype(np.int64)]
    if design.runs is not None:
        key_parts.append(design.runs.codes)
    if (test_set_name := samples.schema.test_set) and context.options.period:
        unit = parse_period_spec(context.options.period).unit
        key_parts.append(build_period_column(samples, test_set_name, unit).codes)
    elif test_set_name:
        key_parts.append(samples.batch.text_columns[test_set_name].codes)
    unit_of_row = design.clusters
    for codes in key_parts:
        _, unit_of_row = encode_keys(unit_of_row * (codes.max() + 1) + codes)
    _, first_rows = np.unique(unit_of_row, return_index=True)
    return _Units(column_name, unit_of_row, first_rows)


def _collapse_units(
    draft: EvaluationDraft, units: _Units, cluster_codes: dict[str, int], context: ReadContext
) -> EvaluationDraft:
    """Return a draft with one sample for each unit, which has the cluster as its id."""
    evaluation = draft.evaluation
    samples = draft.model.samples
    schema = samples.schema
    for name in (*schema.by, schema.fold, schema.stratum):
        if name:
            _require_constant(
                draft, units, samples.batch.text_columns[name].codes, f"column {quote_value(name)}"
            )
    if evaluation.design.weights is not None:
        _require_constant(draft, units, evaluation.design.weights, "the weight")
    if evaluation.column_costs is not None:
        _require_constant(draft, units, evaluation.column_costs.values, "the cost")
    positive_index = evaluation.task.positive_index
    actual = evaluation.actual[units.first_rows]
    if positive_index is None:
        _require_constant(draft, units, evaluation.actual, "the actual label")
    else:
        actual[units.find_max(evaluation.actual == positive_index) > 0] = positive_index
        if (actual[units.unit_of_row] != evaluation.actual).any():
            context.add_note("aggregated_positive")

    single_samples = replace(
        samples,
        schema=replace(schema, id=units.column_name, clusters=(), count=None),
        batch=replace(samples.batch, counts=np.ones_like(samples.batch.counts)),
    )
    single_draft = replace(draft, model=replace(draft.model, samples=single_samples), is_aggregated=True)
    collapsed = select_draft_rows(single_draft, units.first_rows, cluster_codes, context)
    return replace(collapsed, evaluation=replace(collapsed.evaluation, actual=actual))


def _require_constant(
    draft: EvaluationDraft, units: _Units, values: IntArray | FloatArray, description: str
) -> None:
    """Raise InputError if `values`, which `description` names, differ within a unit."""
    is_different = values != values[units.first_rows][units.unit_of_row]
    if is_different.any():
        samples = draft.model.samples
        raise InputError(
            samples.locate_first_row(is_different),
            f"{description} differs between rows with the same {quote_value(units.column_name)}, so "
            "--aggregate can't give them one value.",
            "Make it the same in all rows of a cluster, or remove --aggregate.",
        )


def _average_scores(scores: Scores, counts: IntArray, units: _Units) -> Scores:
    sample_counts = units.sum_values(counts)
    means = [units.sum_values(column * counts) / sample_counts for column in scores.values.T]
    # Rounding keeps the mean of 0.3 and 0.7, or of equal scores, on a threshold that it equals.
    return replace(scores, values=np.asfortranarray(np.round(np.column_stack(means), 14)))


def _find_max_scores(scores: Scores, positive_index: int | None, units: _Units) -> Scores:
    """Return the positive class's highest score in each unit or, without one, each class's highest."""
    if positive_index is not None:
        maxima = units.find_max(scores.compute_class_scores(positive_index))
        return Scores(ScoreKind.SINGLE_CLASS, maxima[:, None], scores.are_probabilities, positive_index)
    maxima = np.column_stack([units.find_max(column) for column in scores.values.T])
    # The maxima of several classes don't add up to 1.
    are_probabilities = scores.are_probabilities and scores.kind is ScoreKind.SINGLE_CLASS
    return replace(scores, values=np.asfortranarray(maxima), are_probabilities=are_probabilities)


def _count_votes(
    predicted: IntArray, counts: IntArray, positive_index: int | None, units: _Units
) -> IntArray:
    """Return each unit's commonest prediction. A tie goes to the positive class, or else to the first."""
    label_count = int(predicted.max()) + 1
    keys, key_of_row = encode_keys(units.unit_of_row * label_count + predicted)
    unit_indices, labels = np.divmod(keys, label_count)
    votes = np.bincount(key_of_row, counts)
    order = np.lexsort((labels, labels != positive_index, -votes, unit_indices))
    _, winner_positions = np.unique(unit_indices[order], return_index=True)
    winners: IntArray = labels[order[winner_positions]]
    return winners
