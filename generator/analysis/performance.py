"""A model's metrics on a set of samples. Each metric is computed on first use."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..config.options import Options
from ..data.arrays import RowSelector, count_distinct
from ..data.design import DesignRole
from ..data.evaluation import Evaluation
from ..data.tasks import MetricContext
from ..formula.exact import Scope, Value
from ..metrics import overall, per_class, scored
from ..metrics.averages import AVERAGED_METRICS
from ..metrics.costs import SAVING, CostMetrics, define_cost_metrics
from ..metrics.metric import AverageKind, IntervalFamily, Measure, Metric
from ..stats.estimate import Estimate
from ..stats.intervals import IntervalCalculator
from .confusions import ConfusedPair, find_confused_pairs
from .inputs import MetricInputs
from .limits import MIN_SUPPORT_TO_RANK
from .savings import NO_SAVING
from .uncertainty import ClassEstimator, DomainSizeCalculator, OverallEstimator


class SampleFraction(NamedTuple):
    """A proportion as two unweighted sample counts."""

    numerator: int
    denominator: int


class ConstantPrediction(NamedTuple):
    """A class, and the mean cost of predicting it for every sample."""

    class_index: int
    mean_cost: Fraction


class Performance:
    """The metrics of one evaluation: a model's samples, or a group, run or fold of them."""

    def __init__(self, evaluation: Evaluation, options: Options) -> None:
        self.evaluation = evaluation
        self.options = options
        self.task = evaluation.task
        self.classes = evaluation.task.classes
        self.inputs = MetricInputs(evaluation, options)
        self.matrix = self.inputs.matrix
        self.unweighted_matrix = self.matrix.unweighted
        self.interval_calculator = IntervalCalculator(options.confidence, is_exact=options.ci == "exact")
        self.domains = DomainSizeCalculator(self.inputs)
        self._class_estimator = ClassEstimator(self.inputs, self.interval_calculator, self.domains)
        self.overall_estimator = OverallEstimator(
            self.inputs, self.interval_calculator, self.domains, self._class_estimator
        )
        self._metric_context = MetricContext(
            skip_undefined=options.undefined == "skip", has_ranking_scores=bool(self.inputs.rankings)
        )
        self._class_estimates: dict[Metric, list[Estimate]] = {}
        self._overall_estimates: dict[Metric, Estimate] = {}

    # Estimates

    def estimate_per_class(self, metric: Metric) -> list[Estimate]:
        """Return the estimate of a class `metric` for each class."""
        if metric not in self._class_estimates:
            self._class_estimates[metric] = self._compute_class_estimates(metric)
        return self._class_estimates[metric]

    def estimate_overall(self, metric: Metric) -> Estimate:
        """Return the estimate of an overall `metric`. Only a whole model has a saving."""
        if metric is SAVING:
            return NO_SAVING
        if metric not in self._overall_estimates:
            self._overall_estimates[metric] = self.overall_estimator.estimate_metric(metric)
        return self._overall_estimates[metric]

    def estimate_measure(self, measure: Measure) -> Estimate:
        """Return the estimate of an overall metric, or of one class's metric."""
        if measure.class_index is None:
            return self.estimate_overall(measure.metric)
        return self.estimate_per_class(measure.metric)[measure.class_index]

    def evaluate_measure(self, measure: Measure) -> Value:
        """Return the exact value of `measure`, without computing an interval."""
        if measure.metric is SAVING:
            return self.estimate_overall(SAVING).value
        if measure.class_index is None:
            return self.inputs.overall_scope.evaluate(measure.metric)
        return self.inputs.class_scopes[measure.class_index].evaluate(measure.metric)

    @cached_property
    def representative_classes(self) -> Sequence[int]:
        """For each class, the index of a class that has the same estimates.

        Classes that share a scope also share their intervals, unless their weights or clusters differ.
        """
        scopes = self.inputs.class_scopes
        if not self.evaluation.design.is_iid:
            return range(len(scopes))
        index_by_scope = {scope: index for index, scope in enumerate(scopes)}
        return [index_by_scope[scope] for scope in scopes]

    def _compute_class_estimates(self, metric: Metric) -> list[Estimate]:
        estimates = self._class_estimator.estimate_metric(metric, set(self.representative_classes))
        return [estimates[class_index] for class_index in self.representative_classes]

    def compute_sample_fraction(self, measure: Measure) -> SampleFraction | None:
        """Return the unweighted counts of a measure that is a proportion of samples, or else None.

        These measures are a class's proportions, accuracy, exact match, micro precision and micro recall.
        """
        matrix = self.unweighted_matrix
        metric = measure.metric
        if measure.class_index is not None:
            return self._compute_class_fraction(metric, measure.class_index)
        if metric in (overall.ACCURACY, overall.EXACT_MATCH):
            return SampleFraction(int(matrix.correct_count), matrix.sample_count)
        if metric is self.define_average(AverageKind.MICRO, per_class.PRECISION):
            return SampleFraction(int(matrix.tp.sum()), int(matrix.predicted_counts.sum()))
        if metric is self.define_average(AverageKind.MICRO, per_class.RECALL):
            return SampleFraction(int(matrix.tp.sum()), int(matrix.support.sum()))
        return None

    def _compute_class_fraction(self, metric: Metric, class_index: int) -> SampleFraction | None:
        if metric.interval_family is not IntervalFamily.PROPORTION:
            return None
        outcome_counts = self.unweighted_matrix.outcome_counts
        scope = Scope({outcome.value: int(counts[class_index]) for outcome, counts in outcome_counts.items()})
        return SampleFraction(
            int(scope.evaluate_defined(metric.numerator)), int(scope.evaluate_defined(metric.denominator))
        )

    # The metrics that apply

    def define_average(self, kind: AverageKind, metric: Metric) -> Metric:
        """Return the average of a class `metric` under this report's `--undefined` option."""
        return self.task.define_average(kind, metric, self._metric_context)

    @property
    def primary_metric(self) -> Metric:
        """The proportion of fully correct samples or, where that is unknown, its substitute."""
        return self.task.select_primary_metric(self._metric_context)

    @property
    def ranking_measure(self) -> Measure:
        """The measure that ranks models."""
        return self.task.select_ranking_measure(self._metric_context)

    @property
    def headline_measures(self) -> list[Measure]:
        """The four measures that open a report."""
        return self.task.list_headline_measures(self._metric_context)

    @property
    def tested_measures(self) -> list[Measure]:
        """The measures whose differences between models or groups are tested."""
        return self.task.list_significance_test_measures(self._metric_context)

    @property
    def compared_measures(self) -> list[Measure]:
        """The columns of a table of models or groups."""
        return self.task.list_comparison_table_measures(self._metric_context)

    @cached_property
    def class_metrics(self) -> tuple[Metric, ...]:
        """The metrics that are reported for each class."""
        metrics = [*per_class.MAIN_METRICS, *per_class.SECONDARY_METRICS, *self.task.image_metrics]
        if self.inputs.rankings:
            metrics += scored.PER_CLASS_METRICS
        if self.evaluation.design.total_area:
            metrics.append(per_class.AREA)
        return self.task.filter_metrics(metrics)

    @property
    def count_metrics(self) -> tuple[Metric, ...]:
        """The overall metrics that are computed from counts, except for the averages."""
        return self.task.list_count_metrics(self._metric_context)

    @property
    def score_metrics(self) -> tuple[Metric, ...]:
        """The overall metrics that the model's scores allow."""
        scope = self.inputs.overall_scope
        metrics: list[Metric] = []
        if self.inputs.rankings:
            metrics += self.task.ranking_metrics
        if "in_top_k" in scope.inputs:
            metrics.append(scored.TOP_K_ACCURACY)
        if "log_losses" in scope.inputs:
            metrics += [scored.LOG_LOSS, scored.BRIER]
        if "bins" in scope.series:
            metrics.append(scored.ECE)
        if self.inputs.has_positive_probabilities:
            metrics.append(scored.OBSERVED_EXPECTED)
        metrics += [metric for metric in scored.CALIBRATION_LINE_METRICS if metric.id in scope.inputs]
        return tuple(metrics)

    @property
    def cost_metrics(self) -> CostMetrics:
        """The expected and the total cost. They apply if the evaluation has costs."""
        return define_cost_metrics(self.evaluation.column_costs is not None, self.inputs.run_count != 1)

    @property
    def decision_metrics(self) -> tuple[Metric, ...]:
        """The overall metrics that need costs or a risk threshold."""
        metrics: list[Metric] = []
        if self.evaluation.costs:
            metrics += [*self.cost_metrics, SAVING]
        if self.inputs.risk_threshold:
            metrics.append(overall.NET_BENEFIT)
        return tuple(metrics)

    @cached_property
    def overall_metrics(self) -> tuple[Metric, ...]:
        """All overall metrics that apply, in the order of `metrics.json`."""
        averages = self.task.filter_metrics(
            self.define_average(kind, metric) for kind in AverageKind for metric in AVERAGED_METRICS
        )
        return *self.count_metrics, *averages, *self.score_metrics, *self.decision_metrics

    # Samples

    @property
    def sample_count(self) -> int:
        """The number of samples. A sample that several runs predicted counts once."""
        return self._count_per_run(self.matrix.sample_count)

    @property
    def actual_label_count(self) -> int:
        """The sum of the classes' supports in one run. In a detection task, it is the number of objects."""
        return self._count_per_run(int(self.unweighted_matrix.support.sum()))

    def count_class_samples(self, class_index: int) -> int:
        """Return the number of samples of a class. A sample that several runs predicted counts once."""
        return self._count_per_run(int(self.unweighted_matrix.support[class_index]))

    def _count_per_run(self, count_in_all_runs: int) -> int:
        return round(count_in_all_runs / self.evaluation.design.rows_per_sample)

    @property
    def cluster_count(self) -> int | None:
        """The number of clusters, or None if no column defines clusters."""
        design = self.evaluation.design
        if DesignRole.CLUSTER not in design.column_names:
            return None
        return self.sample_count if design.clusters is None else count_distinct(design.clusters)

    def select_rows(self, rows: RowSelector, is_single_run: bool = False) -> Performance:
        """Return the performance on `rows`. `is_single_run` means that no sample occurs twice in them."""
        evaluation = drop_breakdown_columns(self.evaluation)[rows]
        design = replace(evaluation.design, areas={})
        if is_single_run:
            design = replace(design, rows_per_sample=Fraction(1), copy_count=1)
        if design.clusters is not None and count_distinct(design.clusters) == evaluation.count.sum():
            # Clusters of one sample each are independent samples.
            design = replace(design, clusters=None)
        return Performance(replace(evaluation, design=design), self.options)

    # Constant predictions

    @property
    def majority_class(self) -> int:
        """The index of the most frequent actual label. It can be that of an unscored label."""
        return int(self.matrix.full_axis.support.argmax())

    @cached_property
    def best_constant_prediction(self) -> ConstantPrediction:
        """The class with the lowest mean cost as the prediction for every sample."""
        supports = self.matrix.to_exact_list(self.matrix.support)
        cost_rows = list(zip(supports, self.evaluation.costs, strict=True))
        column_costs = self.evaluation.column_costs
        candidates = []
        for class_index in range(self.task.class_count):
            total_cost = Fraction(sum(support * costs[class_index] for support, costs in cost_rows))
            if column_costs is not None:
                is_error = self.evaluation.actual != class_index
                total_cost += self.inputs.sum_row_costs(column_costs.values * is_error)
            candidates.append(ConstantPrediction(class_index, Fraction(total_cost, self.matrix.total)))
        return min(candidates, key=lambda candidate: candidate.mean_cost)

    @property
    def is_cheaper_than_constant(self) -> bool:
        """Whether the model's expected cost is below that of every constant prediction."""
        expected_cost = self.inputs.overall_scope.evaluate_defined(self.cost_metrics.expected)
        return expected_cost < self.best_constant_prediction.mean_cost

    # Weak classes

    @cached_property
    def classes_by_f1(self) -> list[int]:
        """The indices of the classes that have samples, by ascending F1 and then by descending support."""
        f1_values = self.inputs.class_array_scope.evaluate(per_class.F1)
        support = self.unweighted_matrix.support
        order = np.lexsort((-support, f1_values)).tolist()
        return [class_index for class_index in order if support[class_index]]

    def select_weakest_classes(self, max_count: int) -> list[int]:
        """Return up to `max_count` classes with low F1, by ascending F1.

        Classes that have no errors or fewer than `MIN_SUPPORT_TO_RANK` samples are selected last.
        """
        matrix = self.unweighted_matrix
        is_low_priority = ((matrix.support < MIN_SUPPORT_TO_RANK) | (matrix.fn + matrix.fp == 0)).tolist()
        by_priority = sorted(self.classes_by_f1, key=lambda class_index: is_low_priority[class_index])
        selected = set(by_priority[:max_count])
        return [class_index for class_index in self.classes_by_f1 if class_index in selected]

    @cached_property
    def confused_pairs(self) -> list[ConfusedPair]:
        """The pairs of classes that have errors between them, by descending error count."""
        return find_confused_pairs(self.matrix)


def drop_breakdown_columns(evaluation: Evaluation) -> Evaluation:
    """Return `evaluation` without its groups, examples, runs and folds, which no metric reads."""
    design = replace(evaluation.design, runs=None, folds=None)
    return replace(evaluation, groups={}, examples={}, design=design)
