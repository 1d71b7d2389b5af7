"""The concatenation of one model's evaluations on disjoint samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .arrays import IntArray
from .design import Design
from .evaluation import Evaluation
from .sample_details import SampleDetails


def concatenate_evaluations(evaluations: Sequence[Evaluation]) -> Evaluation:
    """Return the rows of `evaluations` as one evaluation, without groups, examples, runs or folds.

    They must have the same labels and kind of scores. A cluster that occurs in several stays one cluster.
    """
    first = evaluations[0]
    scores = first.scores
    if scores is not None:
        values = np.concatenate([evaluation.scores.values for evaluation in evaluations if evaluation.scores])
        scores = replace(scores, values=np.asfortranarray(values))
    column_costs = first.column_costs
    if column_costs is not None:
        all_costs = [evaluation.column_costs.values for evaluation in evaluations if evaluation.column_costs]
        column_costs = replace(column_costs, values=np.concatenate(all_costs))
    return replace(
        first,
        column_costs=column_costs,
        actual=np.concatenate([evaluation.actual for evaluation in evaluations]),
        predicted=np.concatenate([evaluation.predicted for evaluation in evaluations]),
        count=np.concatenate([evaluation.count for evaluation in evaluations]),
        scores=scores,
        groups={},
        examples={},
        details=SampleDetails(),
        design=_concatenate_designs(evaluations),
        test_set=None,
    )


def _concatenate_designs(evaluations: Sequence[Evaluation]) -> Design:
    designs = [evaluation.design for evaluation in evaluations]
    weights = [design.weights for design in designs if design.weights is not None]
    strata: list[IntArray] = []
    for design in designs:
        if design.strata is not None:
            # Each evaluation was sampled separately, so its strata are distinct from the others'.
            strata.append(design.strata + (strata[-1].max() + 1 if strata else 0))
    design = Design(
        weights=np.concatenate(weights) if weights else None,
        strata=np.concatenate(strata) if strata else None,
        rows_per_sample=max(design.rows_per_sample for design in designs),
        copy_count=max(design.copy_count for design in designs),
    )
    if all(design.clusters is None for design in designs):
        return design
    return replace(design, clusters=_concatenate_clusters(evaluations))


def _concatenate_clusters(evaluations: Sequence[Evaluation]) -> IntArray:
    """Return the cluster codes of all rows. In an evaluation without clusters, each row is a new one."""
    all_clusters = [evaluation.design.clusters for evaluation in evaluations]
    next_code = max(int(clusters.max()) for clusters in all_clusters if clusters is not None) + 1
    codes = []
    for evaluation, clusters in zip(evaluations, all_clusters, strict=True):
        if clusters is None:
            clusters = np.arange(next_code, next_code + len(evaluation.count))
            next_code += len(clusters)
        codes.append(clusters)
    return np.concatenate(codes)
