"""All results that a report shows for one model."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import override

import numpy as np

from ..config.options import Options
from ..data.design import DesignRole
from ..data.evaluation import Evaluation
from ..formula.exact import Scope, Value
from ..formula.tree import Exact, Named
from ..metrics import overall, per_class
from ..metrics.costs import SAVING
from ..metrics.metric import AverageKind, Measure, Metric
from ..stats.estimate import Estimate
from .baseline import Baseline, compute_baseline
from .breakdowns import (
    Breakdown,
    GroupBreakdown,
    ReplicateBreakdown,
    build_group_breakdowns,
    build_replicate_breakdowns,
)
from .citations import resolve_ranking_measure
from .design import DesignSummary, summarize_design
from .findings import Finding, build_baseline_finding, select_findings
from .limits import MIN_SUPPORT_TO_RANK
from .matrix_views import MatrixViews
from .performance import Performance
from .savings import Saving, compute_saving
from .scores import ScoreAnalysis, analyse_scores
from .tokens import TokenAnalysis, analyse_tokens

_MAX_HANDOUT_CLASSES = 5


class ModelAnalysis(Performance):
    """One model of a study. Its significance tests are corrected for the study's `model_count`.

    `baseline_model` is the other model that savings refer to, and `is_paired` whether they share samples.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        options: Options,
        model_count: int = 1,
        baseline_model: ModelAnalysis | None = None,
        is_paired: bool = True,
    ) -> None:
        super().__init__(evaluation, options)
        self._baseline_model = baseline_model
        self._is_paired = is_paired
        self._model_count = model_count

    @cached_property
    def baseline(self) -> Baseline | None:
        """The tests against chance and the majority class, if they apply."""
        return compute_baseline(self, self._model_count)

    @cached_property
    def design_summary(self) -> DesignSummary:
        """The sizes of the design and its effect on precision."""
        return summarize_design(self, self.run_breakdown, self.fold_breakdown)

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings of the summary, by descending importance."""
        return select_findings(self, self.baseline, self.group_breakdowns)

    @cached_property
    def baseline_finding(self) -> Finding:
        """The finding that compares the model with guessing."""
        return build_baseline_finding(self, self.baseline)

    @cached_property
    def matrix_views(self) -> MatrixViews:
        """The views of the confusion matrix."""
        return MatrixViews(self)

    @cached_property
    def scores(self) -> ScoreAnalysis | None:
        """The curves, calibration bins and thresholds, if the model has scores."""
        scores = self.evaluation.scores
        return None if scores is None else analyse_scores(self, scores)

    @cached_property
    def token_analysis(self) -> TokenAnalysis | None:
        """The entity and token metrics, if the task has tokens."""
        return analyse_tokens(self)

    # Costs

    @cached_property
    def constant_model(self) -> ModelAnalysis:
        """The model that predicts the cheapest class for every sample."""
        predicted = np.full_like(self.evaluation.predicted, self.best_constant_prediction.class_index)
        evaluation = replace(self.evaluation, predicted=predicted, scores=None, threshold=None, groups={})
        return ModelAnalysis(evaluation, self.options)

    @cached_property
    def saving(self) -> Saving:
        """The saving over the baseline model or, without one, over `constant_model`. It needs costs."""
        baseline_model = self if self.is_baseline_model else self._baseline_model
        return compute_saving(self, baseline_model, self._is_paired)

    @override
    def estimate_overall(self, metric: Metric) -> Estimate:
        """Return the estimate of an overall `metric`, including the saving."""
        return self.saving.estimate if metric is SAVING else super().estimate_overall(metric)

    def get_overall_scope(self, quantity: Named) -> Scope:
        """Return the inputs of an overall `quantity`."""
        return self.saving.scope if quantity is SAVING else self.inputs.overall_scope

    # Breakdowns

    @cached_property
    def breakdowns(self) -> tuple[Breakdown, ...]:
        """The results by each `--by` column, then by the run and fold columns that are not among those."""
        breakdown_by_name = {
            breakdown.column_name: breakdown
            for breakdown in (*self.group_breakdowns, *build_replicate_breakdowns(self))
        }
        column_names = dict.fromkeys([*self.evaluation.groups, *breakdown_by_name])
        return tuple(breakdown_by_name[name] for name in column_names)

    @cached_property
    def group_breakdowns(self) -> tuple[GroupBreakdown, ...]:
        """The results by each `--by` column, except for the run and fold columns."""
        return build_group_breakdowns(self, self._model_count)

    @property
    def replicate_breakdowns(self) -> tuple[ReplicateBreakdown, ...]:
        """The results by run and by fold, where the design has them."""
        return tuple(breakdown for breakdown in self.breakdowns if isinstance(breakdown, ReplicateBreakdown))

    @property
    def run_breakdown(self) -> ReplicateBreakdown | None:
        """The results of each run, if there are several."""
        return self._find_replicate_breakdown(DesignRole.RUN)

    @property
    def fold_breakdown(self) -> ReplicateBreakdown | None:
        """The results of each cross-validation fold, if there are several."""
        return self._find_replicate_breakdown(DesignRole.FOLD)

    def _find_replicate_breakdown(self, role: DesignRole) -> ReplicateBreakdown | None:
        return next((breakdown for breakdown in self.replicate_breakdowns if breakdown.role is role), None)

    # The values that headlines, requirements, citations and rankings use

    @property
    @override
    def ranking_measure(self) -> Measure:
        """The measure that ranks models: that of `--rank-by`, else the expected cost, else the task's."""
        if self.options.rank_by:
            return resolve_ranking_measure(self, self.options.rank_by)
        return Measure(self.cost_metrics.expected) if self.evaluation.costs else super().ranking_measure

    @property
    def is_baseline_model(self) -> bool:
        """Whether `--baseline` names this model."""
        return self.evaluation.name == self.options.baseline

    def find_mean_breakdown(self, measure: Measure) -> ReplicateBreakdown | None:
        """Return the folds, or else the runs, whose mean is reported for `measure`. None means pooled.

        There is no mean if a replicate has no value. A fold that lacks a class, as in leave-one-out, has no
        comparable value either.
        """
        for breakdown in (self._complete_fold_breakdown, self.run_breakdown):
            if breakdown is not None and breakdown.collect_values(measure):
                return breakdown
        return None

    @cached_property
    def _complete_fold_breakdown(self) -> ReplicateBreakdown | None:
        """`fold_breakdown`, if each fold has samples of every class that has any."""
        folds = self.fold_breakdown
        is_present = self.matrix.support > 0
        if folds is None or not all(fold.matrix.support[is_present].all() for fold in folds.groups.values()):
            return None
        return folds

    def estimate_reported_measure(self, measure: Measure) -> Estimate:
        """Return the mean of `measure` with the mean's interval or, without a mean, the pooled estimate."""
        breakdown = self.find_mean_breakdown(measure)
        mean = breakdown.estimate_mean(measure) if breakdown else None
        return mean or self.estimate_measure(measure)

    def compute_mean_count(self, pooled_count: int) -> Exact:
        """Return the mean count in one run. The folds of a run partition its samples, so they add up."""
        run_count = len(self.run_breakdown.groups) if self.run_breakdown else 1
        quotient, remainder = divmod(pooled_count, run_count)
        return Fraction(pooled_count, run_count) if remainder else quotient

    # Values that accompany a metric

    @property
    def treat_all_net_benefit(self) -> Exact:
        """The net benefit of predicting the positive class for every sample."""
        positive_index = self.task.positive_index
        assert positive_index is not None
        total = self.matrix.total
        positive_count = self.matrix.to_exact(self.matrix.support[positive_index])
        inputs = {
            "found": positive_count,
            "alarms": total - positive_count,
            "n": total,
            "risk": self.inputs.risk_threshold or 0,
        }
        return Scope(inputs).evaluate_defined(overall.NET_BENEFIT)

    def find_undefined_classes(self, kind: AverageKind, metric: Metric) -> list[int]:
        """Return the classes that have a weight in an average of `metric`, but no value."""
        if kind is AverageKind.MICRO:
            return []
        has_weight = self.matrix.is_observed if kind is AverageKind.MACRO else self.matrix.support > 0
        estimates = self.estimate_per_class(metric)
        class_indices = np.flatnonzero(has_weight).tolist()
        return [class_index for class_index in class_indices if estimates[class_index].number is None]

    def compute_alternative_average(self, kind: AverageKind, metric: Metric) -> Value:
        """Return an average of `metric` under the other value of `--undefined`."""
        context = replace(self._metric_context, skip_undefined=not self._metric_context.skip_undefined)
        return self.inputs.overall_scope.evaluate(self.task.define_average(kind, metric, context))

    @property
    def unlabelled_sample_count(self) -> int:
        """The number of multi-label samples that have neither an actual nor a predicted label."""
        overlap_scopes = self.inputs.overall_scope.series["overlaps"]
        is_empty_group = np.array([not scope.is_defined(per_class.F1) for scope in overlap_scopes])
        is_empty_cell = is_empty_group[self.inputs.overlap_groups.cell_group_indices]
        return int(self.unweighted_matrix.cell_counts[is_empty_cell].sum())

    # The handout's classes

    @cached_property
    def handout_classes(self) -> list[int]:
        """The classes with errors that a handout lists, by ascending F1. Small classes are selected last."""
        matrix = self.unweighted_matrix
        candidates = dict.fromkeys([*self._classes_by_priority, *range(matrix.class_count)])
        with_errors = [index for index in candidates if matrix.fn[index] or matrix.fp[index]]
        f1_estimates = self.estimate_per_class(per_class.F1)
        return sorted(with_errors[:_MAX_HANDOUT_CLASSES], key=lambda index: f1_estimates[index].number or 0)

    @property
    def handout_example_class(self) -> int | None:
        """The class whose recall a handout derives, or None if no class has samples."""
        matrix = self.matrix
        with_false_negatives = [index for index in self.handout_classes if matrix.fn[index]]
        # A class whose errors are mainly false positives is a poor example of recall.
        with_false_negatives.sort(key=lambda index: matrix.fp[index] > 2 * matrix.fn[index])
        candidates = (self.task.positive_index, *with_false_negatives, *self._classes_by_priority)
        return next((index for index in candidates if index is not None and matrix.support[index]), None)

    @property
    def _classes_by_priority(self) -> list[int]:
        """`classes_by_f1`, with the classes below `MIN_SUPPORT_TO_RANK` moved to the end."""
        support = self.unweighted_matrix.support
        return sorted(self.classes_by_f1, key=lambda index: support[index] < MIN_SUPPORT_TO_RANK)
