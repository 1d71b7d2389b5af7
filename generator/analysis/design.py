"""The sizes of a study's design, and the design's effect on precision."""

from dataclasses import dataclass
from fractions import Fraction

from ..data.arrays import count_distinct, sum_by_group
from ..data.design import DesignRole
from ..data.evaluation import Evaluation
from ..formula.exact import Scope
from ..formula.rounding import to_decimal_fraction
from ..metrics.differences import DESIGN_EFFECT, EFFECTIVE_SIZE
from .breakdowns import ReplicateBreakdown
from .performance import Performance


@dataclass(frozen=True)
class Stratum:
    """A stratum with a mapped area. `sample_weight` is `area_proportion` divided by `sample_count`."""

    area: float
    area_proportion: Fraction
    sample_count: int
    sample_weight: Fraction


@dataclass(frozen=True)
class DesignSummary:
    """A design in numbers. A field is None if the design lacks what it describes.

    Attributes:
        fold_count: The number of folds in one run.
        positive_cluster_count: The number of clusters that have a sample of the positive class.
        design_effect_scope: The inputs of `DESIGN_EFFECT` and `EFFECTIVE_SIZE` for the primary metric.
        kish_scope: The inputs of `KISH_SIZE`.
        strata: The strata that have an area and samples, by name.
    """

    sample_count: int
    cluster_count: int | None
    stratum_count: int | None
    run_count: int | None
    fold_count: int | None
    positive_cluster_count: int | None
    design_effect_scope: Scope | None
    kish_scope: Scope | None
    strata: dict[str, Stratum]

    @property
    def effective_sample_size(self) -> int | None:
        """The number of independent samples that would give the primary metric the same variance."""
        if self.design_effect_scope is None:
            return None
        return round(self.design_effect_scope.evaluate_defined(EFFECTIVE_SIZE))


def summarize_design(
    performance: Performance, runs: ReplicateBreakdown | None, folds: ReplicateBreakdown | None
) -> DesignSummary:
    """Return the summary of the design behind `performance`."""
    evaluation = performance.evaluation
    design = evaluation.design
    task = evaluation.task

    cluster_count = None
    positive_cluster_count = None
    # Clusters are reported if they are a column's values, sentences or images, not if they only link runs.
    has_reported_clusters = (
        DesignRole.CLUSTER in design.column_names or task.token_counts or task.image_metrics
    )
    if design.clusters is not None and has_reported_clusters:
        cluster_count = count_distinct(design.clusters)
        if task.positive_index is not None:
            positive_cluster_count = count_distinct(design.clusters[evaluation.actual == task.positive_index])

    run_count = len(runs.groups) if runs else None
    return DesignSummary(
        sample_count=performance.sample_count,
        cluster_count=cluster_count,
        stratum_count=None if design.strata is None else count_distinct(design.strata),
        run_count=run_count,
        fold_count=round(len(folds.groups) / (run_count or 1)) if folds else None,
        positive_cluster_count=positive_cluster_count,
        design_effect_scope=_build_design_effect_scope(performance),
        kish_scope=_build_kish_scope(evaluation),
        strata=_summarize_strata(evaluation),
    )


def _build_design_effect_scope(performance: Performance) -> Scope | None:
    design = performance.evaluation.design
    # Repeated runs have no design effect, since each sample is counted once.
    if design.is_iid or design.rows_per_sample != 1 or not performance.task.has_true_negatives:
        return None
    estimate = performance.estimate_overall(performance.primary_metric)
    if not estimate.standard_error or not estimate.number:
        return None
    inputs = {"se": estimate.standard_error, "share": estimate.number, "n": performance.matrix.sample_count}
    design_effect = float(Scope(inputs).evaluate_defined(DESIGN_EFFECT))
    return Scope({**inputs, "design_effect": design_effect})


def _build_kish_scope(evaluation: Evaluation) -> Scope | None:
    weights = evaluation.design.weights
    if weights is None or evaluation.design.total_area:
        return None
    # A sample that several runs predicted counts once.
    counts = evaluation.count / float(evaluation.design.rows_per_sample)
    weight_sum = float(counts @ weights)
    sum_of_squares = float(counts @ weights**2)
    return Scope({"weights": weight_sum, "squares": sum_of_squares})


def _summarize_strata(evaluation: Evaluation) -> dict[str, Stratum]:
    design = evaluation.design
    if design.strata is None or not design.total_area:
        return {}
    sample_counts = sum_by_group(design.strata, evaluation.count, len(design.areas)).tolist()
    total_area = sum(map(to_decimal_fraction, design.areas.values()))
    strata = {}
    for (name, area), sample_count in zip(design.areas.items(), sample_counts, strict=True):
        if sample_count:
            area_proportion = to_decimal_fraction(area) / total_area
            strata[name] = Stratum(area, area_proportion, sample_count, area_proportion / sample_count)
    return strata
