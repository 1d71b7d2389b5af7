"""Views of a confusion matrix: proportions, top confusions, misclassified rows and an overview."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.arrays import FloatArray, IntArray
from ..data.scores import ScoreKind
from .confusion_matrix import MatrixCell
from .confusions import order_by_confusion, select_largest_cells, select_most_confused
from .label_errors import score_label_errors
from .limits import MAX_CLASSES_FULL_MATRIX
from .performance import Performance

# The maximum number of off-diagonal cells in an overview.
MAX_OVERVIEW_CELLS = 2000
_MAX_OVERVIEW_DIAGONAL_CELLS = 500
_MAX_CLOSE_UP_CLASSES = 14
_MAX_EXAMPLES_PER_CELL = 3
_TOP_CONFUSIONS_OF_SMALL_MATRIX = 5
_TOP_CONFUSIONS_OF_LARGE_MATRIX = 12


class MatrixAxis(StrEnum):
    """The totals by which a matrix is normalised. The values are parts of message keys and file names."""

    ROWS = "rows"
    COLUMNS = "columns"


@dataclass(frozen=True)
class TopConfusion:
    """One of the largest off-diagonal cells.

    Attributes:
        count: The unweighted number of samples.
        class_proportion: The cell's weighted proportion of the class `actual`.
        error_proportion: Its weighted proportion of all errors.
        examples: The values of the `--examples` columns in a few of its rows.
    """

    actual: int
    predicted: int
    count: int
    class_proportion: Fraction
    error_proportion: Fraction
    examples: list[list[str]]


class MisclassifiedRows(NamedTuple):
    """The misclassified rows of an evaluation.

    Attributes:
        row_indices: Their indices, by descending confidence.
        scores: The score of the prediction in every row of the evaluation. None without scores.
    """

    row_indices: IntArray
    scores: FloatArray | None


class MatrixOverview(NamedTuple):
    """A sparse picture of a large matrix.

    Attributes:
        class_order: The class index at each position on the axes.
        cells: The row position, the column position and the proportion of the row of each cell.
    """

    class_order: list[int]
    cells: list[tuple[int, int, float]]


class MatrixViews:
    """The views of one model's matrix, including its unscored labels. Each is computed on first use."""

    def __init__(self, performance: Performance) -> None:
        self._performance = performance
        self._matrix = performance.matrix.full_axis

    @property
    def row_count(self) -> int:
        """The number of rows to show. The label of invalid answers has a column but no row."""
        axis_size = self._matrix.class_count
        return axis_size - 1 if self._performance.task.has_invalid_answers else axis_size

    def compute_proportions(self, axis: MatrixAxis) -> list[list[Fraction | None]]:
        """Return each cell divided by the total of its row or its column, or None where that total is 0."""
        matrix = self._matrix
        dense = matrix.to_dense()
        totals = matrix.support[:, None] if axis == MatrixAxis.ROWS else matrix.predicted_counts[None, :]
        rows = np.stack(np.broadcast_arrays(dense, totals), axis=-1).tolist()
        return [
            [
                Fraction(matrix.to_exact(count), matrix.to_exact(total)) if total else None
                for count, total in row
            ]
            for row in rows[: self.row_count]
        ]

    @cached_property
    def top_confusions(self) -> list[TopConfusion]:
        """The description of each of `top_error_cells`. Empty if the task has no confusion matrix."""
        if not self._performance.task.has_confusion_matrix:
            return []
        return [self._describe_confusion(cell) for cell in self.top_error_cells]

    @property
    def top_error_cells(self) -> list[MatrixCell]:
        """The largest off-diagonal cells, by descending weight."""
        is_small = self._matrix.class_count <= MAX_CLASSES_FULL_MATRIX
        max_count = _TOP_CONFUSIONS_OF_SMALL_MATRIX if is_small else _TOP_CONFUSIONS_OF_LARGE_MATRIX
        return list(self._matrix.mismatched_cells[:max_count])

    def _describe_confusion(self, cell: MatrixCell) -> TopConfusion:
        matrix = self._matrix
        unweighted = self._performance.unweighted_matrix
        is_same_cell = (unweighted.actual == cell.actual) & (unweighted.predicted == cell.predicted)
        weight = matrix.to_exact(cell.count)
        return TopConfusion(
            actual=cell.actual,
            predicted=cell.predicted,
            count=int(unweighted.cell_counts[is_same_cell].sum()),
            class_proportion=Fraction(weight, matrix.to_exact(matrix.support[cell.actual])),
            error_proportion=Fraction(weight, matrix.error_count),
            examples=self._select_examples(cell),
        )

    def _select_examples(self, cell: MatrixCell) -> list[list[str]]:
        """Return the `--examples` values of the most confident rows in `cell`."""
        evaluation = self._performance.evaluation
        if not evaluation.examples:
            return []
        rows = self.misclassified.row_indices
        is_in_cell = (evaluation.actual[rows] == cell.actual) & (evaluation.predicted[rows] == cell.predicted)
        return [
            [column.get_value(row_index) for column in evaluation.examples.values()]
            for row_index in rows[is_in_cell][:_MAX_EXAMPLES_PER_CELL].tolist()
        ]

    @cached_property
    def misclassified(self) -> MisclassifiedRows:
        """The misclassified rows, by descending confidence or, without scores, in input order."""
        evaluation = self._performance.evaluation
        scores = evaluation.scores
        row_indices = np.flatnonzero(evaluation.actual != evaluation.predicted)
        if scores is None:
            return MisclassifiedRows(row_indices, None)

        if scores.kind is ScoreKind.PER_LABEL:
            label_scores, margins = score_label_errors(evaluation, scores)
            return MisclassifiedRows(
                row_indices[np.argsort(-margins[row_indices], kind="stable")], label_scores
            )
        score_matrix = scores.values
        if scores.are_probabilities and scores.kind is ScoreKind.SINGLE_CLASS:
            score_matrix = scores.to_probability_matrix()
        column_indices = np.minimum(evaluation.predicted, score_matrix.shape[1] - 1)
        prediction_scores = score_matrix[np.arange(len(score_matrix)), column_indices]

        confidences = prediction_scores
        if evaluation.threshold is not None and not scores.are_probabilities:
            confidences = np.abs(prediction_scores - evaluation.threshold.value)
        order = np.argsort(-confidences[row_indices], kind="stable")
        return MisclassifiedRows(row_indices[order], prediction_scores)

    @cached_property
    def most_confused_classes(self) -> list[int]:
        """The classes of a close-up of a large matrix, in the order of its axes."""
        return select_most_confused(self._performance.confused_pairs, _MAX_CLOSE_UP_CLASSES)

    @cached_property
    def overview(self) -> MatrixOverview:
        """The diagonal and the largest errors, on axes that keep confused classes adjacent."""
        matrix = self._matrix
        class_order = order_by_confusion(matrix.class_count, self._performance.confused_pairs)
        positions = {class_index: position for position, class_index in enumerate(class_order)}
        diagonal_cells = [
            MatrixCell(class_index, class_index, count)
            for class_index, count in enumerate(matrix.tp.tolist())
            if count
        ]
        diagonal_step = matrix.class_count // _MAX_OVERVIEW_DIAGONAL_CELLS + 1
        error_cells = select_largest_cells(matrix.error_cells, MAX_OVERVIEW_CELLS)
        support = matrix.support.tolist()
        cells = [
            (positions[cell.actual], positions[cell.predicted], cell.count / support[cell.actual])
            for cell in (*diagonal_cells[::diagonal_step], *error_cells)
        ]
        return MatrixOverview(class_order, cells)
