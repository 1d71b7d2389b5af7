"""A model's results for each value of a column: its groups, runs or folds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..data.arrays import IntArray, count_distinct
from ..data.column import Column
from ..data.design import DesignRole
from ..formula.exact import Scope, Undefined
from ..formula.tree import Exact
from ..metrics.metric import IntervalFamily, Measure
from ..stats.estimate import Estimate, IntervalMethod
from .group_tests import GroupTests, Partition
from .performance import Performance
from .replicate_means import (
    ReplicateMean,
    RunCovariance,
    build_replicate_mean,
    compute_fold_variance,
    compute_run_covariance,
    compute_run_variance,
)
from .replicates import ReplicateSummary, summarize_replicates
from .small_groups import MergedGroup, merge_small_groups

# A report marks a group with fewer samples as small.
MIN_GROUP_SIZE = 30


@dataclass(frozen=True)
class GroupGap:
    """The reported difference in `measure` between two groups.

    `p_value` is Bonferroni-corrected for all pairs of groups that were candidates.
    """

    measure: Measure
    best_group: str
    worst_group: str
    best_estimate: Estimate
    worst_estimate: Estimate
    difference: Estimate
    p_value: float
    is_significant: bool


@dataclass(frozen=True)
class Breakdown:
    """The performance for each value of a column, in `groups`, and on all rows, in `pooled`.

    `row_indices` has the rows of each group in `pooled`.
    """

    column_name: str
    groups: dict[str, Performance]
    pooled: Performance
    row_indices: list[IntArray]

    def test_groups(self, measure: Measure) -> GroupTests:
        """Return the tests of `measure` between all pairs of `groups`, in their order."""
        return GroupTests(list(self.groups.values()), measure, Partition(self.pooled, self.row_indices))

    @cached_property
    def has_missing_classes(self) -> bool:
        """Whether the groups are compared on averages, and a group lacks a class that another one has."""
        if not self.pooled.task.has_class_averages:
            return False
        is_present = self.pooled.matrix.support > 0
        return any(not group.matrix.support[is_present].all() for group in self.groups.values())

    @property
    def tested_measures(self) -> list[Measure]:
        """The measures that are comparable between groups. Averages over different classes are not."""
        measures = self.pooled.tested_measures
        return measures[:1] if self.has_missing_classes else measures

    @property
    def names_worst_first(self) -> list[str]:
        """The names of the groups, by ascending value of the first tested measure."""
        measure = self.tested_measures[0]
        return sorted(self.groups, key=lambda name: self.groups[name].estimate_measure(measure).number or 0)


@dataclass(frozen=True)
class GroupBreakdown(Breakdown):
    """The groups of a `--by` column. `family_size` counts the tests between groups in the entire study."""

    family_size: int = 1
    # The groups below `--min-group-size`, which `groups` has only as their union or not at all.
    merged_group: MergedGroup | None = None

    @cached_property
    def gaps(self) -> list[GroupGap]:
        """A gap for each measure that could be tested.

        The significant ones are first, by descending size. The others follow by ascending p-value.
        """
        if len(self.groups) < 2:
            return []
        gaps = [
            find_gap(self.groups, self.test_groups(measure), measure, self.family_size)
            for measure in self.tested_measures
        ]
        return sorted(
            filter(None, gaps),
            key=lambda gap: (0 if gap.is_significant else gap.p_value, -(gap.difference.number or 0)),
        )


def find_gap(
    groups: Mapping[str, Performance], tests: GroupTests, measure: Measure, family_size: int
) -> GroupGap | None:
    """Return the gap of the lowest group that is significantly below another, else the smallest p-value.

    The lowest of all groups is often a small one, which is extreme by chance. `tests` are those of
    `measure` between `groups`, and `family_size` is the number of tests to correct for.
    """
    significance_level = 1 - next(iter(groups.values())).options.confidence
    # The group of a row is compared with the lower or equal group of a column.
    differences = tests.values[:, None] - tests.values
    p_values = np.where(differences >= 0, tests.p_values, np.nan)
    if np.isnan(p_values).all():
        return None
    is_significant = p_values * family_size < significance_level
    worst_values = np.where(is_significant, tests.values, np.inf)
    pair_index = np.lexsort((-differences.ravel(), p_values.ravel(), worst_values.ravel()))[0]
    best_index, worst_index = divmod(int(pair_index), len(groups))
    names = list(groups)
    p_value = min(float(tests.p_values[best_index, worst_index]) * family_size, 1.0)
    return GroupGap(
        measure=measure,
        best_group=names[best_index],
        worst_group=names[worst_index],
        best_estimate=groups[names[best_index]].estimate_measure(measure),
        worst_estimate=groups[names[worst_index]].estimate_measure(measure),
        difference=tests.estimate_difference(best_index, worst_index),
        p_value=p_value,
        is_significant=p_value < significance_level,
    )


@dataclass(frozen=True)
class ReplicateBreakdown(Breakdown):
    """The runs or the cross-validation folds of a model. `role` is `RUN` or `FOLD`."""

    role: DesignRole
    _means: dict[Measure, ReplicateMean | None] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def folds_per_run(self) -> int:
        """For a breakdown by fold, the k of k-fold cross-validation."""
        runs = self.pooled.evaluation.design.runs
        run_count = 1 if runs is None else count_distinct(runs.codes)
        return max(round(len(self.groups) / run_count), 2)

    def estimate_mean(self, measure: Measure) -> Estimate | None:
        """Return the mean of `measure` with the mean's interval, or None if a replicate has no value."""
        mean = self._compute_mean(measure)
        return mean.estimate if mean else None

    def build_mean_scope(self, measure: Measure) -> Scope | None:
        """Return the inputs of the derivation of `estimate_mean(measure)`."""
        mean = self._compute_mean(measure)
        return mean.scope if mean else None

    def compute_run_covariance(self, measure: Measure) -> RunCovariance:
        """Return the covariance of `measure` between the runs, which is due to their shared samples."""
        return compute_run_covariance(
            list(self.groups.values()), Partition(self.pooled, self.row_indices), measure
        )

    def _compute_mean(self, measure: Measure) -> ReplicateMean | None:
        if measure not in self._means:
            summary = self.summarize_measure(measure)
            self._means[measure] = self._build_mean(measure, summary) if summary else None
        return self._means[measure]

    def _build_mean(self, measure: Measure, summary: ReplicateSummary) -> ReplicateMean:
        if measure.metric.interval_family is IntervalFamily.NONE:
            return ReplicateMean(Estimate(summary.mean, is_rate=measure.metric.is_rate), summary.scope)
        inputs: dict[str, float]
        if self.role is DesignRole.FOLD:
            inputs = {"folds": self.folds_per_run}
            variance = compute_fold_variance(summary, self.folds_per_run)
            method = IntervalMethod.NADEAU_BENGIO
        else:
            inputs = {"covariance": max(self.compute_run_covariance(measure).between_runs, 0.0)}
            variance = compute_run_variance([summary], inputs["covariance"])
            method = IntervalMethod.OBUCHOWSKI_ROCKETTE
        return build_replicate_mean(self.pooled, measure, summary, variance, method, inputs)

    def collect_values(self, measure: Measure) -> list[Exact] | None:
        """Return each replicate's value, or None if one is undefined or there is only one replicate.

        The folds' values of a total are parts of it, not estimates of it, so there are none.
        """
        if measure.metric.is_total and self.role is DesignRole.FOLD:
            return None
        values = []
        for replicate in self.groups.values():
            value = replicate.evaluate_measure(measure)
            if isinstance(value, Undefined):
                return None
            values.append(value)
        return values if len(values) > 1 else None

    def summarize_measure(self, measure: Measure) -> ReplicateSummary | None:
        """Return the mean and the standard deviation of `collect_values(measure)`, if it has values."""
        values = self.collect_values(measure)
        return summarize_replicates(values) if values else None


def is_small_group(group: Performance) -> bool:
    """Return whether `group` has fewer than `MIN_GROUP_SIZE` samples."""
    return group.sample_count < MIN_GROUP_SIZE


def build_replicate_breakdowns(performance: Performance) -> tuple[ReplicateBreakdown, ...]:
    """Return the breakdowns by run and by fold that exist, in the order of the design's columns."""
    design = performance.evaluation.design
    columns = {DesignRole.RUN: design.runs, DesignRole.FOLD: design.folds}
    breakdown_by_name = {}
    for role, name in design.column_names.items():
        column = columns.get(role)
        if column is not None:
            replicates, row_indices = _split_by_column(performance, column, is_single_run=True)
            breakdown_by_name[name] = ReplicateBreakdown(name, replicates, performance, row_indices, role)
    return tuple(breakdown_by_name.values())


def build_group_breakdowns(performance: Performance, model_count: int) -> tuple[GroupBreakdown, ...]:
    """Return a breakdown for each `--by` column that is not the run or the fold column.

    One Bonferroni correction covers the pairs of groups in every column, measure and model.
    """
    column_names = performance.evaluation.design.column_names
    replicate_columns = {column_names.get(DesignRole.RUN), column_names.get(DesignRole.FOLD)}
    breakdowns = [
        _build_group_breakdown(performance, name, column)
        for name, column in performance.evaluation.groups.items()
        if name not in replicate_columns
    ]
    tests_per_model = sum(
        math.comb(len(breakdown.groups), 2) * len(breakdown.tested_measures) for breakdown in breakdowns
    )
    return tuple(replace(breakdown, family_size=model_count * tests_per_model) for breakdown in breakdowns)


def _build_group_breakdown(performance: Performance, name: str, column: Column) -> GroupBreakdown:
    all_groups, all_row_indices = _split_by_column(performance, column, is_single_run=False)
    groups, row_indices, merged_group = merge_small_groups(all_groups, all_row_indices, performance)
    return GroupBreakdown(name, groups, performance, row_indices, merged_group=merged_group)


def _split_by_column(
    performance: Performance, column: Column, is_single_run: bool
) -> tuple[dict[str, Performance], list[IntArray]]:
    """Return the performance and the row indices of each value of `column`, in the order of its codes."""
    row_order = np.argsort(column.codes, kind="stable")
    group_starts = np.flatnonzero(np.diff(column.codes[row_order])) + 1
    row_indices = np.split(row_order, group_starts)
    groups = {column.get_value(rows[0]): performance.select_rows(rows, is_single_run) for rows in row_indices}
    return groups, row_indices
