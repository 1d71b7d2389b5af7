"""Significance tests of the difference between two models in one measure."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..data.arrays import FloatArray, count_distinct
from ..data.design import Design, DesignRole
from ..formula.exact import Scope
from ..formula.tree import Exact, collect_input_names
from ..metrics.metric import IntervalFamily, Measure
from ..stats.estimate import Estimate, IntervalMethod
from ..stats.intervals import compute_mover_interval
from ..stats.significance import build_mcnemar_formula, compute_p_value
from ..stats.variance import VarianceEstimator
from .differences import add_wald_interval, compute_wald_p_value
from .group_tests import GroupTests
from .influence import compute_row_influences, mask_counted_cells
from .model import ModelAnalysis
from .replicate_means import RunCovariance, compute_fold_variance, compute_run_variance
from .replicates import ReplicateSummary, summarize_replicates
from .uncertainty import is_proportion, resolve_equivalent_measure


class ComparisonMethod(StrEnum):
    """The test behind a p-value. The values are written to `metrics.json`."""

    MCNEMAR = "mcnemar"
    DELONG = "delong"
    # A Wald test of the paired influences, and a test of `GroupTests`.
    PAIRED = "paired"
    INDEPENDENT = "independent"
    RUNS = "runs"
    FOLDS = "folds"


@dataclass(frozen=True)
class ModelTest:
    """The difference b − a in one measure, and its test.

    Attributes:
        p_value: None if the difference is untested.
        adjusted_p_value: `p_value` after Holm's correction for all tests between models.
        scope: The inputs of the derivation of McNemar's test or of the corrected t test.
        replicate_p_value: The p-value from the runs or the folds alone.
    """

    measure: Measure
    difference: Estimate
    method: ComparisonMethod
    p_value: float | None = None
    adjusted_p_value: float = 1.0
    scope: Scope | None = None
    replicate_p_value: float | None = None

    def swap_models(self) -> ModelTest:
        """Return the same test for the difference a − b."""
        scope = self.scope
        if scope is not None and self.method is ComparisonMethod.MCNEMAR:
            swapped_counts = {"only_a": scope.inputs["only_b"], "only_b": scope.inputs["only_a"]}
            scope = Scope({**scope.inputs, **swapped_counts})
        elif scope is not None:
            members = [Scope({"value": -member.inputs["value"]}) for member in scope.series["parts"]]
            scope = Scope({**scope.inputs, "mean": -scope.inputs["mean"]}, {"parts": members})
        return replace(self, difference=-self.difference, scope=scope)

    @property
    def delong_p_value(self) -> float | None:
        """`p_value` if this is DeLong's test, and otherwise None."""
        return self.p_value if self.method is ComparisonMethod.DELONG else None

    def estimate_compared_value(self, model: ModelAnalysis) -> Estimate:
        """Return the value of `model` that this test compares: its mean for a test over folds or runs."""
        breakdowns = {
            ComparisonMethod.FOLDS: model.fold_breakdown,
            ComparisonMethod.RUNS: model.run_breakdown,
        }
        breakdown = breakdowns.get(self.method)
        mean = breakdown.estimate_mean(self.measure) if breakdown else None
        return mean or model.estimate_measure(self.measure)


def run_model_test(a: ModelAnalysis, b: ModelAnalysis, measure: Measure, is_paired: bool) -> ModelTest:
    """Return the test of `b` − `a` over their folds, else over their runs, else over their samples."""
    sample_test = run_sample_test(a, b, measure, is_paired)
    if sample_test.difference.standard_error is None:
        return sample_test
    fold_test = _run_fold_test(a, b, measure)
    if fold_test and not _has_clusters_across_folds(a):
        return fold_test
    test = _run_runs_test(a, b, sample_test, is_paired) or sample_test
    if fold_test and test is sample_test:
        return replace(test, replicate_p_value=fold_test.p_value)
    return test


def run_sample_test(a: ModelAnalysis, b: ModelAnalysis, measure: Measure, is_paired: bool) -> ModelTest:
    """Return the test of `b` − `a` that allows for the sampling error of the test set."""
    if not is_paired:
        tests = GroupTests([a, b], measure)
        p_value = float(tests.p_values[1, 0])
        difference = tests.estimate_difference(1, 0)
        return ModelTest(
            measure, difference, ComparisonMethod.INDEPENDENT, None if math.isnan(p_value) else p_value
        )

    estimates = [a.estimate_measure(measure), b.estimate_measure(measure)]
    difference = estimates[1] - estimates[0]
    if any(estimate.standard_error is None for estimate in estimates):
        return ModelTest(measure, difference, ComparisonMethod.PAIRED)
    is_iid = a.evaluation.design.is_iid and b.evaluation.design.is_iid
    if is_iid and (paired_counts := _count_paired_outcomes(a, b, measure)):
        return _run_mcnemar_test(a, measure, difference, paired_counts)

    influences = [compute_row_influences(measure, model.inputs) for model in (a, b)]
    variance = _compute_paired_variance(a, b, *influences)
    if reason := estimates[0].unreliable_variance_reason or estimates[1].unreliable_variance_reason:
        difference = replace(difference, standard_error=math.sqrt(variance), withheld_reason=reason)
        return ModelTest(measure, difference, ComparisonMethod.PAIRED)

    degrees_of_freedom = min(estimate.degrees_of_freedom or math.inf for estimate in estimates)
    is_delong = is_iid and measure.metric.interval_family is IntervalFamily.AUC
    interval_method = IntervalMethod.DELONG if is_delong else IntervalMethod.WALD
    difference = add_wald_interval(
        difference, measure.metric, a.interval_calculator, variance, degrees_of_freedom, interval_method
    )
    method = ComparisonMethod.DELONG if is_delong else ComparisonMethod.PAIRED
    return ModelTest(measure, difference, method, compute_wald_p_value(difference))


def _compute_paired_variance(
    a: ModelAnalysis, b: ModelAnalysis, influences_a: FloatArray, influences_b: FloatArray
) -> float:
    """Return the variance of `b` − `a`, which share their clusters or, without clusters, their rows."""
    weighted_a = influences_a * a.inputs.variance_estimator.sample_weights
    weighted_b = influences_b * b.inputs.variance_estimator.sample_weights
    design_a = a.evaluation.design
    design_b = b.evaluation.design
    if design_a.clusters is None or design_b.clusters is None:
        estimator = (b if design_a.is_iid else a).inputs.variance_estimator
        return replace(estimator, sample_weights=np.ones_like(weighted_a)).compute_variance(
            weighted_b - weighted_a
        )

    # The rows of both models are stacked, so that each cluster's total is its influence on the difference.
    strata = None
    if design_a.strata is not None and design_b.strata is not None:
        strata = np.append(design_a.strata, design_b.strata)
    stacked_design = Design(clusters=np.append(design_a.clusters, design_b.clusters), strata=strata)
    stacked_counts = np.append(a.evaluation.count, b.evaluation.count)
    estimator = VarianceEstimator.from_design(stacked_design, stacked_counts)
    return estimator.compute_variance(np.append(-weighted_a, weighted_b))


# McNemar's test


class _PairedCounts(NamedTuple):
    """The samples in a proportion's denominator, by the models whose numerator counts them."""

    both: int
    only_a: int
    only_b: int
    neither: int


def _count_paired_outcomes(a: ModelAnalysis, b: ModelAnalysis, measure: Measure) -> _PairedCounts | None:
    """Return the paired table, or None unless `measure` is a proportion of the same samples in both."""
    numerator_masks = []
    denominator_masks = []
    for model in (a, b):
        metric, class_index = resolve_equivalent_measure(measure, model.inputs)
        if (
            not is_proportion(metric, model.inputs)
            or collect_input_names(metric) & model.inputs.row_terms.keys()
        ):
            return None
        cell_of_row = model.matrix.row_cell_indices
        numerator_masks.append(mask_counted_cells(metric.numerator, model.inputs, class_index)[cell_of_row])
        denominator_masks.append(
            mask_counted_cells(metric.denominator, model.inputs, class_index)[cell_of_row]
        )
    if not np.array_equal(denominator_masks[0], denominator_masks[1]):
        return None
    counts = a.evaluation.count * denominator_masks[0]
    in_a, in_b = numerator_masks
    masks = (in_a & in_b, in_a & ~in_b, ~in_a & in_b, ~in_a & ~in_b)
    return _PairedCounts(*(int(counts[mask].sum()) for mask in masks))


def _run_mcnemar_test(
    a: ModelAnalysis, measure: Measure, difference: Estimate, counts: _PairedCounts
) -> ModelTest:
    """Return McNemar's mid-p test, with Newcombe's interval for paired proportions (his method 10)."""
    both, only_a, only_b, neither = counts
    total = sum(counts)

    # The phi coefficient, with Newcombe's continuity correction.
    determinant = both * neither - only_a * only_b
    corrected_determinant = max(determinant - total / 2, 0) if determinant > 0 else determinant
    margin_product = (both + only_a) * (both + only_b) * (neither + only_a) * (neither + only_b)
    phi = corrected_determinant / math.sqrt(margin_product) if margin_product else 0.0

    bounds_a = a.interval_calculator.compute_wilson_interval(both + only_a, total)
    bounds_b = a.interval_calculator.compute_wilson_interval(both + only_b, total)
    low, high = compute_mover_interval(
        (both + only_b) / total, bounds_b, (both + only_a) / total, bounds_a, phi
    )
    difference = replace(
        difference,
        interval=(float(low), float(high)),
        standard_error=math.sqrt(only_a + only_b - (only_b - only_a) ** 2 / total) / total,
        method=IntervalMethod.NEWCOMBE_PAIRED,
    )
    formula, formula_scope = build_mcnemar_formula(only_a, only_b)
    return ModelTest(
        measure,
        difference,
        ComparisonMethod.MCNEMAR,
        p_value=float(formula_scope.evaluate_defined(formula)),
        scope=Scope({"only_a": only_a, "only_b": only_b, "n": total}),
    )


# Runs


def _run_runs_test(
    a: ModelAnalysis, b: ModelAnalysis, sample_test: ModelTest, is_paired: bool
) -> ModelTest | None:
    """Return Obuchowski and Rockette's test of the means over runs, or None if neither model has a mean."""
    measure = sample_test.measure
    summaries = [model.run_breakdown and model.run_breakdown.summarize_measure(measure) for model in (a, b)]
    run_summaries = [summary for summary in summaries if summary]
    if not run_summaries:
        return None
    test = ModelTest(measure, sample_test.difference, ComparisonMethod.RUNS)
    difference = test.estimate_compared_value(b) - test.estimate_compared_value(a)
    if reason := sample_test.difference.unreliable_variance_reason:
        return replace(test, difference=replace(difference, withheld_reason=reason))

    covariance_a = _compute_run_covariance(a, measure, has_runs=bool(summaries[0]))
    covariance_b = _compute_run_covariance(b, measure, has_runs=bool(summaries[1]))
    if is_paired:
        # Cov₂(a) + Cov₂(b) − 2 Cov(a, b), where Var(b − a) = Var(a) + Var(b) − 2 Cov(a, b).
        test_set_variance = _compute_paired_variance(a, b, covariance_a.influences, covariance_b.influences)
        test_set_variance += sum(term.between_runs - term.of_mean for term in (covariance_a, covariance_b))
    else:
        test_set_variance = max(covariance_a.between_runs, 0) + max(covariance_b.between_runs, 0)
    variance, degrees_of_freedom = compute_run_variance(run_summaries, test_set_variance)
    difference = add_wald_interval(
        difference,
        measure.metric,
        a.interval_calculator,
        variance,
        degrees_of_freedom,
        IntervalMethod.OBUCHOWSKI_ROCKETTE,
    )
    welch_p_value = _compute_welch_p_value(difference.number or 0, run_summaries)
    return replace(
        test, difference=difference, p_value=compute_wald_p_value(difference), replicate_p_value=welch_p_value
    )


def _compute_run_covariance(model: ModelAnalysis, measure: Measure, has_runs: bool) -> RunCovariance:
    """Return the test set's share of the variance of `model`. For a single run, that is all of it."""
    if has_runs and model.run_breakdown:
        return model.run_breakdown.compute_run_covariance(measure)
    influences = compute_row_influences(measure, model.inputs)
    variance = model.inputs.variance_estimator.compute_variance(influences)
    return RunCovariance(variance, variance, influences)


def _compute_welch_p_value(difference: float, summaries: list[ReplicateSummary]) -> float:
    """Return the p-value of Welch's test on the runs' values, which takes the test set as fixed."""
    variance, degrees_of_freedom = compute_run_variance(summaries, test_set_variance=0)
    if not variance:
        return 0.0 if difference else 1.0
    return compute_p_value(difference / math.sqrt(variance), degrees_of_freedom)


# Folds


def _run_fold_test(a: ModelAnalysis, b: ModelAnalysis, measure: Measure) -> ModelTest | None:
    """Return Nadeau and Bengio's corrected t test.

    The result is None unless both models have a value in the same folds, and the differences vary.
    """
    differences = _compute_fold_differences(a, b, measure)
    if differences is None or a.fold_breakdown is None:
        return None
    summary = summarize_replicates(differences)
    folds_per_run = a.fold_breakdown.folds_per_run
    variance, degrees_of_freedom = compute_fold_variance(summary, folds_per_run)
    if not variance:
        return None
    difference = Estimate(summary.mean, is_rate=measure.metric.is_rate)
    difference = add_wald_interval(
        difference,
        measure.metric,
        a.interval_calculator,
        variance,
        degrees_of_freedom,
        IntervalMethod.NADEAU_BENGIO,
    )
    p_value = compute_wald_p_value(difference)
    scope = Scope({**summary.scope.inputs, "folds": folds_per_run}, summary.scope.series)
    return ModelTest(
        measure, difference, ComparisonMethod.FOLDS, p_value, scope=scope, replicate_p_value=p_value
    )


def _has_clusters_across_folds(model: ModelAnalysis) -> bool:
    """Return whether a run splits a cluster between folds, which the corrected t test does not allow for."""
    design = model.evaluation.design
    if DesignRole.CLUSTER not in design.column_names or design.clusters is None or design.folds is None:
        return False
    run_codes = 0 if design.runs is None else design.runs.codes
    code_count = len(design.folds.values)
    cluster_fold_count = count_distinct(design.clusters * code_count + design.folds.codes)
    return cluster_fold_count > count_distinct(design.clusters * code_count + run_codes)


def _compute_fold_differences(a: ModelAnalysis, b: ModelAnalysis, measure: Measure) -> list[Exact] | None:
    """Return `b` − `a` in each fold, or None unless both have a value in the same folds."""
    folds_a = a.fold_breakdown
    folds_b = b.fold_breakdown
    if folds_a is None or folds_b is None or folds_a.groups.keys() != folds_b.groups.keys():
        return None
    values_a = folds_a.collect_values(measure)
    values_b = folds_b.collect_values(measure)
    if values_a is None or values_b is None:
        return None
    value_b_by_fold = dict(zip(folds_b.groups, values_b, strict=True))
    return [value_b_by_fold[fold] - value_a for fold, value_a in zip(folds_a.groups, values_a, strict=True)]
