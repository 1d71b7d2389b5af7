"""The samples, sampling units and degrees of freedom behind an estimate."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import sparse

from ...data.arrays import BoolArray, IntArray, count_distinct
from ...metrics.metric import Outcome
from ...stats.variance import VarianceEstimator
from ..inputs import MetricInputs

ACTUAL_POSITIVES = frozenset({Outcome.TP, Outcome.FN})
ACTUAL_NEGATIVES = frozenset({Outcome.FP, Outcome.TN})


class DomainSize(NamedTuple):
    """The size of a subset of the samples. A field is a number, or an array with an entry for each class.

    Attributes:
        sample_count: Its samples. A sample that several runs predicted counts once.
        unit_count: Its clusters or, without clusters, its samples.
        degrees_of_freedom: Its units minus its strata, as R's `degf`. None for independent samples.
    """

    sample_count: Any
    unit_count: Any
    degrees_of_freedom: Any


class DomainSizeCalculator:
    """Measures subsets of one evaluation's samples."""

    def __init__(self, inputs: MetricInputs) -> None:
        self._inputs = inputs
        self._matrix = inputs.matrix.unweighted
        self._design = inputs.evaluation.design
        self._class_domains: dict[frozenset[Outcome], DomainSize] = {}

    @cached_property
    def merged_rows(self) -> tuple[VarianceEstimator, IntArray]:
        """An estimator for influences that depend only on a row's cell, and the cell of each of its rows."""
        return self._inputs.variance_estimator.merge_rows(self._matrix.row_cell_indices)

    @cached_property
    def full_domain(self) -> DomainSize:
        """The domain of all samples."""
        return self.measure_cells(np.ones(len(self._matrix.cell_counts), dtype=bool))

    def count_samples(self, row_count: Any) -> Any:
        """Return the number of distinct samples behind `row_count` predictions of all runs."""
        return row_count / float(self._design.rows_per_sample)

    def measure_cells(self, cell_mask: BoolArray) -> DomainSize:
        """Return the domain of the samples in the cells of `cell_mask`."""
        row_count = self._matrix.cell_counts[cell_mask].sum()
        if self._design.is_iid:
            return DomainSize(row_count, row_count, None)
        estimator, cell_of_row = self.merged_rows
        row_mask = cell_mask[cell_of_row]
        if estimator.clusters is None:
            unit_count = self.count_samples(row_count)
        else:
            unit_count = count_distinct(estimator.clusters[row_mask])
        stratum_count = count_distinct(estimator.strata[row_mask])
        return DomainSize(self.count_samples(row_count), unit_count, unit_count - stratum_count)

    def measure_outcomes(self, outcomes: frozenset[Outcome]) -> DomainSize:
        """Return, for each class, the domain of the samples that have one of `outcomes`."""
        if outcomes not in self._class_domains:
            self._class_domains[outcomes] = self._measure_outcomes(outcomes)
        return self._class_domains[outcomes]

    def _measure_outcomes(self, outcomes: frozenset[Outcome]) -> DomainSize:
        row_counts = sum(self._matrix.outcome_counts[outcome] for outcome in outcomes)
        if self._design.is_iid:
            return DomainSize(row_counts, row_counts, None)
        estimator, _ = self.merged_rows
        if estimator.clusters is None:
            unit_counts = self.count_samples(row_counts)
        else:
            unit_counts = self._count_groups(estimator.clusters, outcomes)
        stratum_counts = 1 if self._design.strata is None else self._count_groups(estimator.strata, outcomes)
        return DomainSize(self.count_samples(row_counts), unit_counts, unit_counts - stratum_counts)

    def _count_groups(self, group_of_row: IntArray, outcomes: frozenset[Outcome]) -> IntArray:
        """Return, for each class, the number of groups that have a merged row with one of `outcomes`."""
        _, cell_of_row = self.merged_rows
        class_count = self._matrix.class_count
        # True negatives are not stored, so a domain that includes them is counted by its complement.
        is_complement = Outcome.TN in outcomes
        counted_outcomes = set(Outcome) - outcomes if is_complement else outcomes

        cell_by_class = sparse.csr_array((len(self._matrix.cell_counts), class_count))
        for outcome in counted_outcomes:
            cells, classes = self._matrix.outcome_cells[outcome]
            cell_by_class += sparse.csr_array((np.ones(len(cells)), (cells, classes)), cell_by_class.shape)
        group_by_cell = sparse.csr_array((np.ones(len(cell_of_row)), (group_of_row, cell_of_row)))
        group_by_class = (group_by_cell @ cell_by_class).tocoo()
        if not is_complement:
            return np.bincount(group_by_class.col, minlength=class_count)
        group_sizes = np.bincount(group_of_row)
        is_outside_domain = group_by_class.data == group_sizes[group_by_class.row]
        return len(group_sizes) - np.bincount(group_by_class.col[is_outside_domain], minlength=class_count)
