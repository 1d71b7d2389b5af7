"""Pairing of models: the same samples in the same order, or in the same clusters, for every model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ...data.arrays import IntArray
from ...data.column import Column
from ...data.study import ReadingNote
from ...errors import AmbiguousInputError, InputError, Resolution, format_values, quote_value
from ..cells import compute_natural_sort_key
from ..context import ReadContext
from .drafts import EvaluationDraft
from .id_matching import match_ids

# The lowest and highest actual label code of each id. They differ if, say, a patient has several samples.
type LabelRangeById = Mapping[str, tuple[int, int]]


def pair_models(drafts: list[EvaluationDraft], context: ReadContext) -> tuple[list[EvaluationDraft], bool]:
    """Return `drafts` with their samples matched where possible, and whether they are paired.

    With several models, a note records how they were paired or why they were not.
    """
    if len(drafts) == 1:
        if context.options.unpaired:
            message = "--unpaired needs several models, but the input has one."
            raise InputError(drafts[0].model.samples.name, message, "Add --model COL, or omit --unpaired.")
        return drafts, False
    if context.options.unpaired:
        _add_unpaired_notes(ReadingNote("unpaired_on_purpose", {}), context)
        return drafts, False
    if all(draft.model.row_source == drafts[0].model.row_source for draft in drafts):
        context.add_note("paired_by_row")
        return drafts, True
    return _pair_by_id(drafts, context)


def link_unequal_rows(drafts: list[EvaluationDraft]) -> list[EvaluationDraft]:
    """Return the paired `drafts`, with a cluster for each row if their reported rows will differ.

    A row of weight 0 is dropped. If only some models drop it, the row index no longer identifies a sample.
    """
    if any(draft.evaluation.design.clusters is not None for draft in drafts):
        return drafts
    masks = [draft.evaluation.row_weights > 0 for draft in drafts]
    if all(np.array_equal(mask, masks[0]) for mask in masks):
        return drafts
    return [_replace_clusters(draft, np.arange(len(masks[0]))) for draft in drafts]


def _pair_by_id(drafts: list[EvaluationDraft], context: ReadContext) -> tuple[list[EvaluationDraft], bool]:
    if any(draft.model.samples.is_matrix for draft in drafts):
        # A matrix or a classification report can't have ids, so there is no advice to give.
        context.add_note("unpaired")
        return drafts, False
    id_columns = [draft.sample_ids for draft in drafts if draft.sample_ids is not None]
    if len(id_columns) < len(drafts) or any(draft.model.samples.schema.count for draft in drafts):
        _add_unpaired_notes(ReadingNote("unpaired_no_ids", {}), context)
        return drafts, False

    first_model = drafts[0].model
    id_name = first_model.samples.schema.id or ""
    label_ranges = [
        compute_label_ranges(ids, draft.evaluation.actual)
        for ids, draft in zip(id_columns, drafts, strict=True)
    ]
    # The rows of an entity task are the spans that either side has, so they differ between models.
    has_entities = first_model.token_counts is not None
    if not has_entities and (unmatched_ids := _compare_samples(drafts, label_ranges, id_name)):
        if context.options.id:
            raise InputError(
                first_model.samples.name,
                f"these ids are not in every model's rows: {format_values(unmatched_ids)}.",
                "Give all models the same samples, or add --unpaired.",
            )
        reason = ReadingNote("unpaired_ids_differ", {"n": len(unmatched_ids), "column": id_name})
        _add_unpaired_notes(reason, context)
        return drafts, False

    paired_drafts = _align_samples(drafts, id_columns, label_ranges, has_entities)
    context.add_note("paired_by_id", column=id_name)
    return paired_drafts, True


def _add_unpaired_notes(reason: ReadingNote, context: ReadContext) -> None:
    context.add_note("unpaired")
    context.add_note(reason.key, **reason.placeholders)


def compute_label_ranges(ids: Column, actual: IntArray) -> LabelRangeById:
    """Return the range of the `actual` codes of each id that has a row."""
    lowest = np.full(len(ids.values), np.iinfo(np.int64).max)
    highest = np.full(len(ids.values), -1)
    np.minimum.at(lowest, ids.codes, actual)
    np.maximum.at(highest, ids.codes, actual)
    return {
        sample_id: (low, high)
        for sample_id, low, high in zip(ids.values, lowest.tolist(), highest.tolist(), strict=True)
        if high >= 0
    }


def _compare_samples(
    drafts: Sequence[EvaluationDraft], label_ranges: Sequence[LabelRangeById], id_name: str
) -> list[str]:
    """Compare each model's samples with the first model's, and return the first unmatched ids, sorted.

    Raises:
        AmbiguousInputError: Two models have the same ids, but different actual labels for one.
    """
    first_samples = drafts[0].model.samples
    first_ranges = label_ranges[0]
    for draft, ranges in zip(drafts[1:], label_ranges[1:], strict=True):
        if unmatched_ids := ranges.keys() ^ first_ranges.keys():
            return sorted(unmatched_ids, key=compute_natural_sort_key)
        for sample_id, label_range in ranges.items():
            if label_range != first_ranges[sample_id]:
                rows = first_samples.batch.text_columns[id_name].mask_values([sample_id])
                raise AmbiguousInputError(
                    first_samples.locate_first_row(rows),
                    f"the sample {quote_value(sample_id)} has another actual label for the model "
                    f"{quote_value(draft.model.name)}.",
                    [Resolution({"unpaired": True}, "if the models were tested on different samples")],
                    "Or correct the label.",
                )
    return []


def _align_samples(
    drafts: list[EvaluationDraft],
    id_columns: Sequence[Column],
    label_ranges: Sequence[LabelRangeById],
    has_entities: bool,
) -> list[EvaluationDraft]:
    """Return `drafts` with shared clusters or, if no model has clusters, with their rows in one order."""
    has_clusters = [draft.evaluation.design.clusters is not None for draft in drafts]
    if all(has_clusters) and not has_entities:
        return drafts

    has_unique_ids = all(
        len(ranges) == len(ids.codes) for ranges, ids in zip(label_ranges, id_columns, strict=True)
    )
    if not any(has_clusters) and has_unique_ids:
        location = drafts[0].model.samples.name
        return [
            draft[match_ids(id_columns[0], ids, location, location)]
            for draft, ids in zip(drafts, id_columns, strict=True)
        ]

    # One model may have several runs and another just one. A sample's rows then form a cluster in all models.
    all_ids = dict.fromkeys(chain.from_iterable(label_ranges))
    cluster_by_id = {sample_id: code for code, sample_id in enumerate(all_ids)}
    return [
        _replace_clusters(draft, ids.map_to_indices(cluster_by_id))
        for draft, ids in zip(drafts, id_columns, strict=True)
    ]


def _replace_clusters(draft: EvaluationDraft, clusters: IntArray) -> EvaluationDraft:
    design = replace(draft.evaluation.design, clusters=clusters)
    return replace(draft, evaluation=replace(draft.evaluation, design=design))
