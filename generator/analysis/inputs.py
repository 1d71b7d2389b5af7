"""The inputs of every formula, collected from an Evaluation as exact scopes and as array scopes."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..config.options import Options
from ..data.arrays import BoolArray, FloatArray, IntArray, count_distinct
from ..data.evaluation import Evaluation
from ..data.scores import ScoreKind, Scores
from ..formula.arrays import ArrayScope
from ..formula.exact import Scope
from ..formula.rounding import to_decimal_fraction
from ..formula.tree import Exact
from ..metrics.metric import Outcome
from ..stats.calibration import FittedCoefficient, compute_losses, extract_forecasts, fit_calibration_line
from ..stats.overlaps import ImageOverlaps
from ..stats.ranking import Ranking, compute_ranking, mask_top_k
from ..stats.variance import VarianceEstimator
from ..workers import map_in_threads
from .confusion_matrix import ConfusionMatrix, CountArray
from .series import (
    OverlapGroups,
    SeriesColumns,
    build_bin_series,
    build_cost_series,
    build_distance_series,
    group_by_overlap,
)

_OUTCOME_NAMES = tuple(outcome.value for outcome in Outcome)
# Sorting releases the GIL, but threads are only faster above this number of rows.
_MAX_SINGLE_THREAD_ROWS = 20_000


class MetricInputs:
    """The inputs of one evaluation's formulas. The keys of its mappings are formula input names.

    Attributes:
        parameters: The inputs that come from options and do not depend on the samples.
        rankings: Each class's ranking. Empty unless the model has a score for each class.
        image_overlaps: The IoU and Dice in each image, if the samples are pixels.
        auc_variances, average_precision_variances: The variance of each class's ranking metrics.
    """

    def __init__(self, evaluation: Evaluation, options: Options) -> None:
        self.evaluation = evaluation
        self.options = options
        self.matrix = ConfusionMatrix(evaluation)
        self.parameters = {
            "beta": _to_exact_parameter(options.beta),
            "assumed_prevalence": _to_exact_parameter(options.prevalence),
            "area": _to_exact_parameter(evaluation.design.total_area),
        }
        self.image_overlaps = (
            ImageOverlaps.from_evaluation(evaluation) if evaluation.task.image_metrics else None
        )
        self.rankings: list[Ranking] = []
        self.auc_variances = np.zeros(self.matrix.class_count)
        self.average_precision_variances = np.zeros(self.matrix.class_count)
        if evaluation.scores is not None and evaluation.scores.kind is not ScoreKind.CONFIDENCE:
            self._compute_rankings(evaluation.scores)

    @cached_property
    def variance_estimator(self) -> VarianceEstimator:
        """The estimator for the evaluation's rows under its design."""
        return VarianceEstimator.from_design(self.evaluation.design, self.evaluation.count)

    def _compute_rankings(self, scores: Scores) -> None:
        """Set `rankings`, `auc_variances` and `average_precision_variances`."""
        actual = self.evaluation.actual
        weights = self.evaluation.design.weights
        estimator = self.variance_estimator

        def rank_class(class_index: int) -> Ranking:
            class_scores = scores.compute_ranking_scores(class_index)
            codes, class_code = self.evaluation.task.encode_against_rest(actual, class_index)
            ranking, precision_influence = compute_ranking(
                class_scores, codes, class_code, weights, self.evaluation.design.is_iid
            )
            auc_influence = ranking.auc_influence.astype(np.float64)
            self.auc_variances[class_index] = estimator.compute_variance(auc_influence)
            self.average_precision_variances[class_index] = estimator.compute_variance(precision_influence)
            return ranking

        class_indices = range(self.matrix.class_count)
        if len(actual) > _MAX_SINGLE_THREAD_ROWS:
            self.rankings = list(map_in_threads(rank_class, class_indices))
        else:
            self.rankings = list(map(rank_class, class_indices))

    # Exact scopes

    @cached_property
    def class_scopes(self) -> list[Scope]:
        """Each class's scope. Classes with equal inputs share one, and so its values and derivations."""
        class_counts = _list_exact_outcome_counts(self.matrix)
        if self._other_class_inputs:
            return list(map(self._build_class_scope, class_counts, self._other_class_inputs, strict=True))
        scope_by_counts = {counts: self._build_class_scope(counts) for counts in set(class_counts)}
        return [scope_by_counts[counts] for counts in class_counts]

    @cached_property
    def _other_class_inputs(self) -> Sequence[Mapping[str, int | float]]:
        """Each class's inputs that do not follow from its four counts. Empty if there are none."""
        if self.image_overlaps:
            return self.image_overlaps.class_inputs
        return [ranking.inputs for ranking in self.rankings]

    def _build_class_scope(
        self, outcome_counts: Sequence[Exact], other_inputs: Mapping[str, int | float] = frozendict()
    ) -> Scope:
        counts = dict(zip(_OUTCOME_NAMES, outcome_counts, strict=True))
        return Scope({**counts, **self.parameters, **other_inputs})

    @cached_property
    def overall_scope(self) -> Scope:
        """The scope of the overall metrics. Its `rows` series is `classes` plus the unscored labels."""
        class_members = list(compress(self.class_scopes, self.matrix.is_observed))
        full_axis = self.matrix.full_axis
        if full_axis is self.matrix:
            row_members = class_members
        else:
            row_counts = compress(_list_exact_outcome_counts(full_axis), full_axis.is_observed)
            row_members = [self._build_class_scope(counts) for counts in row_counts]
        series = {"classes": class_members, "rows": row_members}
        for name, columns in self._series_columns.items():
            members = zip(*columns.values(), strict=True)
            series[name] = [Scope(dict(zip(columns, member, strict=True))) for member in members]
        return Scope(self._overall_inputs, series)

    # Array scopes

    @cached_property
    def _class_columns(self) -> dict[str, CountArray]:
        """The inputs that have a value for each class."""
        columns = {outcome.value: counts for outcome, counts in self.matrix.outcome_counts.items()}
        if other_inputs := self._other_class_inputs:
            for name in other_inputs[0]:
                columns[name] = np.array([inputs[name] for inputs in other_inputs], float)
        return columns

    @cached_property
    def class_array_scope(self) -> ArrayScope:
        """The scope that evaluates a class metric for all classes at once."""
        return ArrayScope({**self._class_columns, **_to_floats(self.parameters)})

    @cached_property
    def overall_array_scope(self) -> ArrayScope:
        """`overall_scope` in floating point, for gradients."""
        series = {name: _build_series_scope(columns) for name, columns in self._series_columns.items()}
        is_observed = self.matrix.is_observed
        observed_columns = {name: column[is_observed] for name, column in self._class_columns.items()}
        series["classes"] = ArrayScope({**observed_columns, **_to_floats(self.parameters)})
        full_axis = self.matrix.full_axis
        series["rows"] = ArrayScope(
            {
                outcome.value: counts[full_axis.is_observed]
                for outcome, counts in full_axis.outcome_counts.items()
            }
        )
        return ArrayScope(_to_floats(self._overall_inputs), series)

    # The terms of the overall inputs

    @cached_property
    def cell_indicators(self) -> dict[str, BoolArray]:
        """For each overall input that is a sum of cells, the mask of those cells."""
        task = self.evaluation.task
        actual = self.matrix.actual
        predicted = self.matrix.predicted
        is_correct = actual == predicted
        indicators = {
            "n": np.ones(len(actual), dtype=bool),
            "largest_support": actual == self.matrix.full_axis.support.argmax(),
            "exact": is_correct,
            "on_diagonal": is_correct,
            "one_off": self.cell_distances == 1,
        }
        if task.has_invalid_answers:
            indicators["invalid"] = predicted == len(task.axis_labels) - 1
        if task.positive_index is not None:
            is_predicted_positive = predicted == task.positive_index
            indicators["found"] = is_predicted_positive & is_correct
            indicators["alarms"] = is_predicted_positive & ~is_correct
        return indicators

    @cached_property
    def row_terms(self) -> dict[str, FloatArray | BoolArray]:
        """For each overall input that is a sum over the rows' scores, the term of each row."""
        scores = self.evaluation.scores
        if scores is None or scores.kind is ScoreKind.CONFIDENCE:
            return {}
        actual = self.evaluation.actual
        top_k = self.options.top_k
        terms: dict[str, FloatArray | BoolArray] = {}
        if scores.kind is ScoreKind.PER_CLASS and self.matrix.class_count > max(top_k, 2):
            terms["in_top_k"] = mask_top_k(scores.values, actual, top_k)
        if scores.are_probabilities:
            terms.update(compute_losses(scores.to_probability_matrix(), actual))
            if self.evaluation.task.positive_index is not None:
                terms["stated"], terms["happened"] = self.forecasts
        return terms

    @property
    def has_positive_probabilities(self) -> bool:
        """Whether each row has a probability of the positive class."""
        return "stated" in self.row_terms

    @cached_property
    def forecasts(self) -> tuple[FloatArray, BoolArray]:
        """`y_prob` and `y_true`: each row's probability of an event, and whether the event occurred."""
        return extract_forecasts(self.evaluation)

    @cached_property
    def calibration_fits(self) -> dict[str, FittedCoefficient]:
        """The value and the row influences of each calibration coefficient that has an estimate."""
        if not self.has_positive_probabilities:
            return {}
        y_prob, y_true = self.forecasts
        return fit_calibration_line(y_prob, y_true, self.evaluation.row_weights)

    @property
    def risk_threshold(self) -> Fraction | None:
        """The probability above which a positive prediction has a net benefit.

        It follows from the costs or else from `--threshold`, and is None without either.
        """
        costs = self.evaluation.costs
        positive = self.evaluation.task.positive_index
        if positive is not None and costs:
            negative = 1 - positive
            false_positive_cost = costs[negative][positive] - costs[negative][negative]
            false_negative_cost = costs[positive][negative] - costs[positive][positive]
            if false_positive_cost > 0 and false_negative_cost > 0:
                return false_positive_cost / (false_positive_cost + false_negative_cost)
            return None
        threshold = self.evaluation.threshold
        if threshold is None or self.options.threshold is None or not self.has_positive_probabilities:
            return None
        return to_decimal_fraction(threshold.display_value) if 0 < threshold.display_value < 1 else None

    @cached_property
    def cell_costs(self) -> NDArray[np.object_]:
        """The exact cost of one sample in each cell."""
        costs = self.evaluation.costs
        cells = zip(self.matrix.actual.tolist(), self.matrix.predicted.tolist(), strict=True)
        return np.array([costs[actual][predicted] for actual, predicted in cells], object)

    @cached_property
    def incurred_column_costs(self) -> FloatArray:
        """For each row, the cost from a column if it is misclassified, and otherwise 0."""
        evaluation = self.evaluation
        assert evaluation.column_costs is not None
        return np.where(evaluation.actual == evaluation.predicted, 0.0, evaluation.column_costs.values)

    def sum_row_costs(self, row_costs: FloatArray) -> Exact:
        """Return the weighted sum of `row_costs` as a decimal, without the error of binary fractions."""
        return _to_exact_parameter(float(f"{self.evaluation.row_weights @ row_costs:.14g}"))

    @cached_property
    def run_count(self) -> Exact:
        """The number of runs whose predictions are pooled in the matrix."""
        design = self.evaluation.design
        return design.rows_per_sample if design.runs is None else count_distinct(design.runs.codes)

    @property
    def cell_distances(self) -> IntArray:
        """Each cell's distance from the diagonal."""
        distances: IntArray = np.abs(self.matrix.actual - self.matrix.predicted)
        return distances

    @cached_property
    def overlap_groups(self) -> OverlapGroups:
        """The samples of a multi-label task, grouped by their numbers of TP, FP and FN labels."""
        return group_by_overlap(self.matrix)

    @cached_property
    def _overall_inputs(self) -> dict[str, Exact | float]:
        """The scalar inputs of the overall formulas."""
        matrix = self.matrix
        row_weights = self.evaluation.row_weights
        inputs: dict[str, Exact | float] = {}
        for name, cell_mask in self.cell_indicators.items():
            inputs[name] = matrix.sum_exact(matrix.cell_counts[cell_mask])
        for name, terms in self.row_terms.items():
            total = np.matmul(row_weights, terms).item()
            inputs[name] = matrix.to_exact(total) if terms.dtype == bool else float(total)
        for name, coefficient in self.calibration_fits.items():
            inputs[name] = coefficient.value
        if self.evaluation.costs:
            inputs["run_count"] = self.run_count
        if self.evaluation.column_costs is not None:
            inputs["column_cost"] = self.sum_row_costs(self.incurred_column_costs)
        inputs.update(self.parameters)
        inputs["labels"] = int(matrix.is_observed.sum())
        inputs["risk"] = self.risk_threshold or 0
        return inputs

    @cached_property
    def _series_columns(self) -> dict[str, SeriesColumns]:
        """The series that exist in this evaluation, apart from `classes` and `rows`."""
        evaluation = self.evaluation
        series = {}
        if evaluation.task.has_label_sets:
            series["overlaps"] = self.overlap_groups.columns
        if evaluation.task.has_ordered_classes:
            series["distances"] = build_distance_series(self.matrix, self.cell_distances)
        if evaluation.costs:
            series["costs"] = build_cost_series(self.matrix, self.cell_costs)
        if evaluation.scores is not None and evaluation.scores.are_probabilities:
            y_prob, y_true = self.forecasts
            series["bins"] = build_bin_series(self.matrix, y_prob, y_true, evaluation.row_weights)
        return series


def _to_exact_parameter(value: float | None) -> Exact:
    """Return `value` as the decimal that was typed, or 0 for None."""
    fraction = to_decimal_fraction(value or 0.0)
    # Integer arithmetic is much faster than that of fractions.
    return fraction.numerator if fraction.denominator == 1 else fraction


def _list_exact_outcome_counts(matrix: ConfusionMatrix) -> list[tuple[Exact, ...]]:
    """Return (TP, FP, FN, TN) for each class."""
    columns = [matrix.to_exact_list(counts) for counts in matrix.outcome_counts.values()]
    return list(zip(*columns, strict=True))


def _to_floats(inputs: Mapping[str, Exact | float]) -> dict[str, float]:
    return {name: float(value) for name, value in inputs.items()}


def _build_series_scope(columns: SeriesColumns) -> ArrayScope:
    return ArrayScope({name: np.array(column, float) for name, column in columns.items()})
