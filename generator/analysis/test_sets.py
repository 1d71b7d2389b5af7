"""What follows from several test sets or periods: means, ranks, and the tests between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..data.concatenation import concatenate_evaluations
from ..data.study import TestSetAxis
from ..formula.exact import Undefined
from ..metrics.metric import Measure
from ..stats.estimate import Estimate
from ..stats.rank_tests import RankTest, compute_ranks, run_rank_test
from .breakdowns import GroupGap, find_gap
from .comparison import compute_ranking_value
from .group_tests import GroupTests
from .model import ModelAnalysis
from .performance import Performance
from .replicates import ReplicateSummary, summarize_replicates
lazy from .study import Analysis

MIN_TEST_SETS_FOR_MEANS = 3
MIN_TEST_SETS_FOR_RANK_TEST = 5


@dataclass(frozen=True)
class PeriodChange:
    """The latest period's value of `measure` against that of all earlier periods together.

    `difference` is `latest` minus `earlier`. `p_value` is Bonferroni-corrected for all measures and models.
    """

    measure: Measure
    latest: Estimate
    earlier: Estimate
    difference: Estimate
    p_value: float
    is_significant: bool


@dataclass(frozen=True)
class ModelSeries:
    """One model's results on each of its test sets, by name and in order.

    `model_count` is the number of models in the study, which the corrections of p-values allow for.
    """

    name: str
    results: Mapping[str, ModelAnalysis]
    axis: TestSetAxis
    model_count: int

    @cached_property
    def has_different_classes(self) -> bool:
        """Whether a class has samples in some of the test sets and not in others."""
        presence = np.array([result.matrix.support > 0 for result in self.results.values()])
        return bool((presence != presence[0]).any())

    def summarize_measure(self, measure: Measure) -> ReplicateSummary | None:
        """Return the mean of `measure` over three test sets or more, if the model has a value on each."""
        values = []
        for result in self.results.values():
            value = result.estimate_reported_measure(measure).value
            if not isinstance(value, Undefined):
                values.append(value)
        if len(values) < max(len(self.axis.names), MIN_TEST_SETS_FOR_MEANS):
            return None
        return summarize_replicates(values)

    @cached_property
    def gaps(self) -> list[GroupGap]:
        """For each tested measure, the gap between two test sets as independent samples, by p-value.

        It is empty if the test sets may overlap, and for periods, which have `latest_changes`.
        """
        if self.axis.may_overlap or self.axis.is_periodic or len(self.results) < 2:
            return []
        measures = self._tested_measures
        family_size = self.model_count * len(measures) * math.comb(len(self.results), 2)
        results = list(self.results.values())
        gaps = [
            find_gap(self.results, GroupTests(results, measure), measure, family_size) for measure in measures
        ]
        return sorted(filter(None, gaps), key=lambda gap: gap.p_value)

    @cached_property
    def latest_changes(self) -> list[PeriodChange]:
        """For each tested measure, the test of the latest period against the earlier ones, by p-value."""
        latest = self.results.get(self.axis.names[-1])
        earlier_results = list(self.results.values())[:-1]
        if not self.axis.is_periodic or self.axis.may_overlap or latest is None or not earlier_results:
            return []
        # Counts that were recovered without their cells have no rows to concatenate.
        if any(result.task.class_counts for result in self.results.values()):
            return []
        earlier_rows = concatenate_evaluations([result.evaluation for result in earlier_results])
        earlier = Performance(earlier_rows, latest.options)
        changes = [self._compare_latest(latest, earlier, measure) for measure in self._tested_measures]
        return sorted(filter(None, changes), key=lambda change: change.p_value)

    def _compare_latest(
        self, latest: Performance, earlier: Performance, measure: Measure
    ) -> PeriodChange | None:
        """Return the change in `measure`, or None if the samples are too few to test it."""
        tests = GroupTests([latest, earlier], measure)
        unadjusted_p_value = float(tests.p_values[0, 1])
        if math.isnan(unadjusted_p_value):
            return None
        p_value = min(unadjusted_p_value * self.model_count * len(self._tested_measures), 1.0)
        return PeriodChange(
            measure,
            latest.estimate_measure(measure),
            earlier.estimate_measure(measure),
            tests.estimate_difference(0, 1),
            p_value,
            is_significant=p_value < 1 - latest.options.confidence,
        )

    @cached_property
    def _tested_measures(self) -> list[Measure]:
        """The measures that all test sets have. Averages over different classes are not comparable."""
        first, *other_results = self.results.values()
        measures = [
            measure
            for measure in first.tested_measures
            if all(measure in result.tested_measures for result in other_results)
        ]
        if first.task.has_class_averages and self.has_different_classes:
            measures = measures[:1]
        return [*measures, Measure(first.cost_metrics.expected)] if first.evaluation.costs else measures


@dataclass(frozen=True)
class TestSetAnalysis:
    """The results of a study with two test sets or more. `analyses` has each one's, as it would be alone."""

    axis: TestSetAxis
    analyses: Mapping[str, Analysis]

    @cached_property
    def series(self) -> list[ModelSeries]:
        """The results of each model, in input order."""
        results_by_model: dict[str, dict[str, ModelAnalysis]] = {}
        for test_set, analysis in self.analyses.items():
            for model in analysis.models:
                results_by_model.setdefault(model.evaluation.name, {})[test_set] = model
        return [
            ModelSeries(name, results, self.axis, len(results_by_model))
            for name, results in results_by_model.items()
        ]

    @property
    def latest_analysis(self) -> Analysis:
        """The analysis of the last test set, which for periods is the headline."""
        return self.analyses[self.axis.names[-1]]

    @cached_property
    def mean_ranks(self) -> dict[str, Fraction]:
        """Each model's mean rank by name, over three test sets or more that have all of several models."""
        if len(self._ranking_values) < MIN_TEST_SETS_FOR_MEANS:
            return {}
        rank_sums = compute_ranks(np.array(self._ranking_values)).sum(axis=0).tolist()
        return {
            series.name: Fraction(rank_sum) / len(self._ranking_values)
            for series, rank_sum in zip(self.series, rank_sums, strict=True)
        }

    @cached_property
    def rank_test(self) -> RankTest | None:
        """The test of the models' ranks, over five test sets or more that don't overlap."""
        if len(self._ranking_values) < MIN_TEST_SETS_FOR_RANK_TEST or self.axis.may_overlap:
            return None
        return run_rank_test(np.array(self._ranking_values))

    @cached_property
    def _ranking_values(self) -> Sequence[Sequence[float]]:
        """A row for each test set with a value for each model, which is highest for the best.

        It is empty if there is one model, or if a model lacks a test set.
        """
        if len(self.series) < 2 or any(len(series.results) < len(self.analyses) for series in self.series):
            return []
        return [
            [compute_ranking_value(series.results[test_set]) for series in self.series]
            for test_set in self.analyses
        ]
