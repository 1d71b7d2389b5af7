"""Serialises one item of `models`."""

from collections.abc import Sequence

import numpy as np

from ...data.design import DesignRole
from ...data.scores import DecisionThreshold
from ...metrics.metric import Outcome
from ..design import Stratum
from ..findings import Finding
from ..matrix_views import TopConfusion
from ..model import ModelAnalysis
from ..requirements import Requirement
from ..tokens import EntityMatch, TokenAnalysis
from .breakdowns import (
    serialize_gaps,
    serialize_groups,
    serialize_merged_groups,
    serialize_replicate_summaries,
)
from .estimates import JsonObject, serialize_estimate, serialize_performance
from .scores import serialize_scores
from .test_sets import serialize_test_set_name

_REPLICATE_KEYS = {DesignRole.RUN: "runs", DesignRole.FOLD: "folds"}
# The formula series that are published, and the keys of each member.
_SERIES_KEYS = {"distances": ("distance", "observed", "expected"), "overlaps": ("tp", "fp", "fn", "alike")}


def serialize_model(model: ModelAnalysis, requirements: Sequence[Requirement]) -> JsonObject:
    """Return the record of `model`, including the `requirements` that apply to it."""
    task = model.task
    record: JsonObject = {
        "name": model.evaluation.name,
        **serialize_test_set_name(model),
        "classes": list(task.classes),
        "positive": None if task.positive_index is None else task.classes[task.positive_index],
        "design": _serialize_design(model),
        **serialize_performance(model),
        "groups": {breakdown.column_name: serialize_groups(breakdown) for breakdown in model.breakdowns},
        "gaps": {
            breakdown.column_name: serialize_gaps(breakdown)
            for breakdown in model.group_breakdowns
            if breakdown.gaps
        },
        "findings": [_serialize_finding(finding, task.axis_labels) for finding in model.findings],
    }
    if merged_groups := serialize_merged_groups(model.group_breakdowns):
        record["small_groups"] = merged_groups
    for breakdown in model.replicate_breakdowns:
        summaries = serialize_replicate_summaries(breakdown)
        record[_REPLICATE_KEYS[breakdown.role]] = {breakdown.column_name: summaries}
    record |= _serialize_decisions(model)
    if strata := model.design_summary.strata:
        record["strata"] = {name: _serialize_stratum(stratum) for name, stratum in strata.items()}
    model_requirements = [requirement for requirement in requirements if requirement.model is model]
    if model_requirements:
        record["requirements"] = [_serialize_requirement(requirement) for requirement in model_requirements]
    record |= _serialize_series(model)
    if task.has_confusion_matrix:
        record |= _serialize_matrix(model)
    if task.has_baseline:
        record["baseline"] = _serialize_baseline(model)
    if task.unscored_labels:
        record["unscored"] = list(task.unscored_labels)
    if model.token_analysis is not None:
        record["tokens"] = _serialize_tokens(model.token_analysis)
        record["entities"] = {
            "actual": _serialize_entity_matches(model.token_analysis.actual_matches),
            "predicted": _serialize_entity_matches(model.token_analysis.predicted_matches),
        }
    if model.scores is not None:
        record |= serialize_scores(model.scores, task)
    return record


def _serialize_design(model: ModelAnalysis) -> JsonObject:
    summary = model.design_summary
    sizes = {
        "samples": summary.sample_count,
        "clusters": summary.cluster_count,
        "strata": summary.stratum_count,
        "runs": summary.run_count,
        "folds": summary.fold_count,
    }
    return {
        **{key: size for key, size in sizes.items() if size is not None},
        "effective_samples": summary.effective_sample_size,
        "positive_clusters": summary.positive_cluster_count,
        "columns": {role.value: name for role, name in model.evaluation.design.column_names.items()},
    }


def _serialize_finding(finding: Finding, axis_labels: Sequence[str]) -> JsonObject:
    return {"key": finding.key.value, "classes": [axis_labels[index] for index in finding.class_indices]}


def _serialize_decisions(model: ModelAnalysis) -> JsonObject:
    """Return `threshold`, `best_constant` and `net_benefit_of_all`, where they exist."""
    record: JsonObject = {}
    if model.evaluation.threshold is not None:
        record["threshold"] = _serialize_threshold(model.evaluation.threshold)
    if model.evaluation.costs:
        constant = model.best_constant_prediction
        record["best_constant"] = {"class": model.classes[constant.class_index], "cost": constant.mean_cost}
    if model.inputs.risk_threshold:
        record["net_benefit_of_all"] = model.treat_all_net_benefit
    return record


def _serialize_threshold(threshold: DecisionThreshold) -> JsonObject:
    return {
        "value": threshold.value,
        "written": threshold.display_value,
        "rule": threshold.rule,
        "tuned_on": threshold.tuning_filter,
        "tuning_samples": threshold.tuning_sample_count,
        "shared_clusters": threshold.shared_cluster_count,
    }


def _serialize_stratum(stratum: Stratum) -> JsonObject:
    return {
        "area": stratum.area,
        "share": stratum.area_proportion,
        "samples": stratum.sample_count,
        "weight": stratum.sample_weight,
    }


def _serialize_requirement(requirement: Requirement) -> JsonObject:
    record: JsonObject = {"rule": requirement.rule, "status": requirement.status.value}
    if requirement.class_label is not None:
        record["class"] = requirement.class_label
    if requirement.group is not None:
        record |= {"by": requirement.group.column_name, "group": requirement.group.value}
    if requirement.is_delta:
        record["baseline"] = requirement.model.options.baseline
    if requirement.is_withheld:
        return record | {"value": None, "withheld": True}
    return record | serialize_estimate(requirement.cited_value.estimate)


def _serialize_series(model: ModelAnalysis) -> JsonObject:
    """Return `distances` for ordered classes, and `overlaps` for label sets."""
    series = model.inputs.overall_scope.series
    return {
        name: [{key: member.inputs[key] for key in keys} for member in series[name]]
        for name, keys in _SERIES_KEYS.items()
        if name in series
    }


def _serialize_matrix(model: ModelAnalysis) -> JsonObject:
    """Return `cells`, `cell_weights` if there are weights, and `confusions`."""
    matrix = model.matrix
    cells = np.column_stack([matrix.actual, matrix.predicted, model.unweighted_matrix.cell_counts])
    record: JsonObject = {"cells": cells.tolist()}
    if matrix.is_weighted:
        record["cell_weights"] = matrix.cell_counts.tolist()
    record["confusions"] = [_serialize_confusion(cell) for cell in model.matrix_views.top_confusions]
    return record


def _serialize_confusion(confusion: TopConfusion) -> JsonObject:
    return {
        "actual": confusion.actual,
        "predicted": confusion.predicted,
        "count": confusion.count,
        "of_class": confusion.class_proportion,
        "of_errors": confusion.error_proportion,
        "examples": confusion.examples,
    }


def _serialize_baseline(model: ModelAnalysis) -> JsonObject:
    majority_label = model.task.axis_labels[model.majority_class]
    baseline = model.baseline
    if baseline is None:
        # Only one actual label occurs, so no model can exceed the majority class.
        return {"class": majority_label, "p": 1.0, "beats_chance": False, "chance_p": None}
    return {
        "class": majority_label,
        "p": baseline.majority_p_value,
        "beats_chance": baseline.is_above_chance,
        "chance_p": baseline.chance_p_value,
    }


def _serialize_entity_matches(counts: dict[EntityMatch, int]) -> JsonObject:
    return {
        "correct": counts[EntityMatch.CORRECT],
        "type_error": counts[EntityMatch.TYPE_ERROR],
        "boundary_error": counts[EntityMatch.BOUNDARY_ERROR],
        "type_and_boundary_error": counts[EntityMatch.TYPE_AND_BOUNDARY_ERROR],
        "no_overlap": counts[EntityMatch.NO_OVERLAP],
    }


def _serialize_tokens(analysis: TokenAnalysis) -> JsonObject:
    tokens = analysis.tokens
    return {
        "n": analysis.token_count,
        "right": analysis.correct_count,
        "tp": tokens.counts[Outcome.TP],
        "fp": tokens.counts[Outcome.FP],
        "fn": tokens.counts[Outcome.FN],
        "precision": serialize_estimate(tokens.precision),
        "recall": serialize_estimate(tokens.recall),
        "f1": serialize_estimate(tokens.f1),
    }
