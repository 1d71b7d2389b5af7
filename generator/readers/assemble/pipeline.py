"""The stages that turn sample rows into a validated `Study`, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...data.evaluation import Evaluation
from ...data.study import EvaluationKey, Source, Study
from ...errors import InputError
from ..context import ReadContext
from .aggregation import aggregate_predictions, aggregate_scores
from .areas import apply_area_weights, apply_tuning_weights
from .class_results.tasks import apply_class_counts
from .classes import StudyClasses, resolve_classes
from .decisions import decide_predictions
from .designs import add_design_notes, validate_cluster_nesting
from .drafts import EvaluationDraft, build_draft, finalize_draft
from .entities import convert_to_entities, has_entity_tags
from .filter_redaction import redact_filters
from .groups import validate_breakdown_size
from .label_scores import merge_label_sets
from .label_sets import normalize_label_sets
from .missing_values import drop_rows_without_scores, handle_missing_labels
from .models import ModelRows, split_models
from .pairing import link_unequal_rows, pair_models
from .renames import parse_renames, rename_predictions
from .samples import Samples
from .selection import drop_ignored_labels, select_rows, validate_ignored_labels
from .task_resolution import resolve_tasks
from .test_sets import (
    build_test_set_axis,
    group_by_test_set,
    split_draft,
    split_model_rows,
    validate_test_sets,
)


def assemble_study(sample_sets: Sequence[Samples], sources: Sequence[Source], context: ReadContext) -> Study:
    """Return the study of `sample_sets`, which hold one item for each input.

    The stages are: select rows, decide predictions, split off the tuning rows, split by test set, pair, and
    derive weights.
    """
    location = sample_sets[0].name
    if context.options.sheet and not context.has_workbook:
        raise InputError(location, "--sheet needs a workbook, but no input is one.", "Remove the option.")

    # Select each model's rows, and resolve the classes that all models share.
    renames = parse_renames(sample_sets, context)
    models, is_multilabel = _select_model_rows(sample_sets, renames, context)
    _validate_sample_counts(models)
    validate_test_sets(models, context)
    classes, class_columns_by_model = resolve_classes(models, is_multilabel, renames, location, context)

    tasks = resolve_tasks(models, classes, is_ordinal=context.options.ordinal)

    # Decide predictions. One model at a time, because the report lists the notes in the order of addition.
    drafts: list[EvaluationDraft] = []
    cluster_codes: dict[str, int] = {}
    for model, task, class_columns in zip(models, tasks, class_columns_by_model, strict=True):
        draft = build_draft(model, task, classes, class_columns, cluster_codes, context)
        if model.samples.schema.test_set is None and not context.options.aggregate:
            add_design_notes(draft.evaluation.design, context)
        draft = aggregate_scores(draft, cluster_codes, context)
        draft = apply_tuning_weights(draft, classes.label_mapping, context)
        draft = aggregate_predictions(decide_predictions(draft, classes, context), cluster_codes, context)
        drafts += split_draft(draft, cluster_codes, context)
    shared_evaluations = merge_label_sets([draft.evaluation for draft in drafts])
    drafts = [
        replace(draft, evaluation=shared) for draft, shared in zip(drafts, shared_evaluations, strict=True)
    ]
    validate_breakdown_size(shared_evaluations, location)

    # Each test set is assembled as it would be alone.
    drafts_by_test_set = group_by_test_set(drafts, context)
    evaluations: list[Evaluation] = []
    paired_test_sets = set()
    for name, test_set_drafts in drafts_by_test_set.items():
        test_set_evaluations, is_paired = _assemble_test_set(test_set_drafts, classes, context)
        evaluations += test_set_evaluations
        if is_paired:
            paired_test_sets.add(name)
    test_set_axis = build_test_set_axis(drafts_by_test_set, paired_test_sets, context)
    study = Study(
        _index_evaluations(evaluations),
        is_paired=len(paired_test_sets) == len(drafts_by_test_set),
        sources=tuple(sources),
        notes=tuple(context.notes),
        test_set_axis=test_set_axis,
    )
    return redact_filters(study, sample_sets, context.options)


def _assemble_test_set(
    drafts: list[EvaluationDraft], classes: StudyClasses, context: ReadContext
) -> tuple[list[Evaluation], bool]:
    """Pair the models of one test set and derive their weights. Return them, and whether they are paired."""
    for draft in drafts:
        add_design_notes(draft.evaluation.design, context)
    drafts, is_paired = pair_models(drafts, context)
    drafts = apply_area_weights(drafts, is_paired, classes.label_mapping, context)
    for draft in drafts:
        validate_cluster_nesting(draft.evaluation.design, draft.model.samples.name)
    if is_paired:
        drafts = link_unequal_rows(drafts)
    evaluations = [finalize_draft(draft, draft.model.samples.name) for draft in drafts]
    sample_sets = [draft.model.samples for draft in drafts]
    return apply_class_counts(evaluations, sample_sets, classes, context), is_paired


def _select_model_rows(
    sample_sets: Sequence[Samples], renames: Mapping[str, str], context: ReadContext
) -> tuple[list[ModelRows], bool]:
    """Return each model's rows with the labels that are to be counted, and whether those are label sets."""
    sample_sets = [select_rows(samples, context) for samples in sample_sets]
    if all(has_entity_tags(samples, context) for samples in sample_sets):
        # Tokens are counted as the entities are formed, so the test sets are split first.
        models = [*split_model_rows(model, context) for model in split_models(sample_sets, context)]
        return [convert_to_entities(model, renames, context) for model in models], False

    sample_sets, is_multilabel = normalize_label_sets(sample_sets, context)
    validate_ignored_labels(sample_sets, context)
    sample_sets = [
        rename_predictions(drop_ignored_labels(samples, context), renames) for samples in sample_sets
    ]
    # In multi-label data an empty cell is the empty set, not a missing label.
    if not is_multilabel:
        sample_sets = [handle_missing_labels(samples, context) for samples in sample_sets]
    sample_sets = [drop_rows_without_scores(samples, context) for samples in sample_sets]
    return split_models(sample_sets, context), is_multilabel


def _validate_sample_counts(models: Sequence[ModelRows]) -> None:
    for model in models:
        if not model.samples.batch.counts.any():
            message = "there are no samples left to evaluate."
            raise InputError(model.samples.name, message, "Check the counts and labels.")


def _index_evaluations(evaluations: Sequence[Evaluation]) -> dict[EvaluationKey, Evaluation]:
    """Return `evaluations` by key, in order."""
    evaluation_by_key = {
        EvaluationKey(evaluation.name, evaluation.test_set): evaluation for evaluation in evaluations
    }
    assert len(evaluation_by_key) == len(evaluations), "split_models returns unique model names"
    return evaluation_by_key
