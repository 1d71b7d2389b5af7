"""The sample weights that `--areas` derives from the mapped area of each stratum."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...config.option_parsers import parse_number_or_nan
from ...data.arrays import FloatArray, IntArray, sum_by_group
from ...data.column import Column
from ...errors import InputError, format_values, quote_value
from ..cells import normalize_spelling, parse_label
from ..context import ReadContext
from .drafts import EvaluationDraft
from .labels import LabelMapping


def apply_area_weights(
    drafts: Sequence[EvaluationDraft], is_paired: bool, label_mapping: LabelMapping, context: ReadContext
) -> list[EvaluationDraft]:
    """Return `drafts` with the weights and strata of `--areas`, or unchanged without that option.

    Each sample represents an equal part of its stratum's area. The strata are the `--stratum` column, or else
    the classes of the map. A sample that several models share was drawn once, so they all use the strata of
    the first. `drafts` must have their final predictions, and no tuning rows.
    """
    if not context.options.areas:
        return list(drafts)
    weighted_drafts = []
    for draft in drafts:
        _validate_draft(draft)
        strata = _select_strata(draft)
        if not draft.model.samples.schema.stratum:
            source = _find_stratifying_draft(draft, drafts, is_paired)
            if source is not draft:
                strata = _copy_strata(source, draft)
                context.add_note("strata_of_model", name=source.model.name)
        weighted_drafts.append(_add_weights(draft, strata, label_mapping, context))
    context.add_note("areas")
    return weighted_drafts


def apply_tuning_weights(
    draft: EvaluationDraft, label_mapping: LabelMapping, context: ReadContext
) -> EvaluationDraft:
    """Return `draft` with the weights of `--areas` under which a rule selects the threshold.

    The rows that select it represent the entire area. With only scores and no `--stratum`, the strata depend
    on the threshold, and `draft` is returned unchanged.
    """
    options = context.options
    has_strata = draft.model.samples.schema.stratum or draft.model.predicted_name
    if not (options.areas and isinstance(options.threshold, str) and has_strata):
        return draft
    _validate_draft(draft)
    evaluation = draft.evaluation
    strata = _select_strata(draft)
    area_by_spelling = _parse_areas(
        options.areas, None if draft.model.samples.schema.stratum else label_mapping
    )
    counts = evaluation.count * draft.tuning_mask if draft.tuning_mask.any() else evaluation.count
    sample_counts = sum_by_group(strata.codes, counts, len(strata.values))
    _validate_sizes(area_by_spelling)
    stratum_weights = _list_areas(area_by_spelling, strata) / np.maximum(sample_counts, 1)
    design = replace(evaluation.design, weights=stratum_weights[strata.codes])
    return replace(draft, evaluation=replace(evaluation, design=design))


def _validate_draft(draft: EvaluationDraft) -> None:
    if draft.model.samples.schema.weight or not draft.evaluation.task.has_confusion_matrix:
        message = "--areas needs one label a sample, and derives the weights itself."
        raise InputError("", message, "Omit --weight.")


def _add_weights(
    draft: EvaluationDraft, strata: Column, label_mapping: LabelMapping, context: ReadContext
) -> EvaluationDraft:
    """Return `draft` with `strata`, and with weights that sum to each stratum's proportion of the area."""
    evaluation = draft.evaluation
    samples = draft.model.samples
    are_strata_classes = not samples.schema.stratum
    sample_counts = sum_by_group(strata.codes, evaluation.count, len(strata.values))
    area_by_spelling = _parse_areas(context.options.areas, label_mapping if are_strata_classes else None)
    _validate_areas(area_by_spelling, strata.values, sample_counts, are_strata_classes, samples.name)

    areas = _list_areas(area_by_spelling, strata)
    stratum_weights = areas / areas.sum() / np.maximum(sample_counts, 1)
    design = replace(
        evaluation.design,
        weights=stratum_weights[strata.codes],
        strata=strata.codes,
        areas=dict(zip(strata.values, areas.tolist(), strict=True)),
    )
    return replace(draft, evaluation=replace(evaluation, design=design))


def _list_areas(area_by_spelling: Mapping[str, float], strata: Column) -> FloatArray:
    """Return the area of each value of `strata`, or 0 if it has none."""
    return np.array([area_by_spelling.get(normalize_spelling(name), 0) for name in strata.values])


def _select_strata(draft: EvaluationDraft) -> Column:
    """Return the stratum of each row of `draft`: its `--stratum` value, or else its class on the map."""
    evaluation = draft.evaluation
    samples = draft.model.samples
    if samples.schema.stratum and evaluation.design.strata is not None:
        return Column(samples.batch.text_columns[samples.schema.stratum].values, evaluation.design.strata)
    # The sample was drawn from the map in the input, even if --threshold has replaced its classes.
    map_classes = evaluation.predicted if draft.input_predictions is None else draft.input_predictions
    return Column(evaluation.task.axis_labels, map_classes)


def _find_stratifying_draft(
    draft: EvaluationDraft, drafts: Sequence[EvaluationDraft], is_paired: bool
) -> EvaluationDraft:
    """Return the first of `drafts` that has the samples of `draft`."""
    return next(other for other in drafts if is_paired or other.model.row_source == draft.model.row_source)


def _copy_strata(source: EvaluationDraft, target: EvaluationDraft) -> Column:
    """Return the stratum that `source` gives to the sample in each row of `target`."""
    strata = _select_strata(source)
    if source.model.row_source == target.model.row_source:
        return strata
    assert source.sample_ids is not None and target.sample_ids is not None, "the models are paired by id"
    source_ids = source.sample_ids
    id_stratum_pairs = set(zip(source_ids.codes.tolist(), strata.codes.tolist(), strict=True))
    stratum_by_id = {source_ids.values[id_code]: stratum for id_code, stratum in id_stratum_pairs}
    if len(stratum_by_id) < len(id_stratum_pairs):
        message = f"the model {quote_value(source.model.name)} predicts several classes for one id."
        raise InputError(source.model.samples.name, message, "Name the strata of --areas with --stratum.")
    return Column(strata.values, target.sample_ids.map_to_indices(stratum_by_id))


def _parse_areas(assignments: Sequence[str], label_mapping: LabelMapping | None) -> dict[str, float]:
    """Return the `LABEL=SIZE` assignments by normalized spelling. `label_mapping` resolves class labels."""
    area_by_spelling = {}
    for assignment in assignments:
        label, _, size = assignment.rpartition("=")
        class_name = None if label_mapping is None else label_mapping.find_class(label)
        area_by_spelling[normalize_spelling(class_name or parse_label(label))] = parse_number_or_nan(size)
    return area_by_spelling


def _validate_areas(
    area_by_spelling: Mapping[str, float],
    stratum_names: Sequence[str],
    sample_counts: IntArray,
    are_strata_classes: bool,
    location: str,
) -> None:
    """Raise unless exactly the sampled strata have a non-zero area, and all areas are valid numbers."""
    sampled_strata = {
        normalize_spelling(name): name
        for name, sample_count in zip(stratum_names, sample_counts, strict=True)
        if sample_count
    }
    spellings_with_area = {spelling for spelling, area in area_by_spelling.items() if area}
    if unmatched_spellings := sampled_strata.keys() ^ spellings_with_area:
        unmatched_names = sorted(sampled_strata.get(spelling, spelling) for spelling in unmatched_spellings)
        hint = f"Give --areas a size for each of {format_values(sampled_strata.values())}"
        hint += ", or name other strata with --stratum." if are_strata_classes else "."
        message = f"{format_values(unmatched_names)} must have both an area and samples."
        raise InputError(location, message, hint)
    _validate_sizes(area_by_spelling)


def _validate_sizes(area_by_spelling: Mapping[str, float]) -> None:
    if not all(0 <= area < math.inf for area in area_by_spelling.values()):
        message = "--areas has a size that is not a finite, non-negative number."
        raise InputError("", message, "Write the sizes without thousands separators.")
