"""The misclassified rows of the most frequent confusions, for `--examples` and `--images`."""

from typing import NamedTuple

from ..data.arrays import IntArray
from .model import ModelAnalysis


class ErrorGroup(NamedTuple):
    """The rows with one `actual` and one `predicted` label code, by descending confidence."""

    actual: int
    predicted: int
    row_indices: IntArray


def list_error_groups(model: ModelAnalysis) -> list[ErrorGroup]:
    """Return the rows of each of the most frequent confusions, or pairs of label sets."""
    evaluation = model.evaluation
    rows = model.matrix_views.misclassified.row_indices
    actual, predicted = evaluation.actual[rows], evaluation.predicted[rows]
    return [
        ErrorGroup(cell.actual, cell.predicted, rows[(actual == cell.actual) & (predicted == cell.predicted)])
        for cell in model.matrix_views.top_error_cells
    ]
