"""The selection and ordering of confused classes."""

import numpy as np
import pytest

from evalsheet.analysis.confusion_matrix import ConfusionMatrix, MatrixCells
from evalsheet.analysis.confusions import (
    ConfusedPair,
    find_confused_pairs,
    order_by_confusion,
    select_largest_cells,
)
from evalsheet.data.evaluation import Evaluation
from evalsheet.data.tasks import MulticlassTask
from support import generate_matrix


@pytest.mark.parametrize("seed", range(10))
def test_order_by_confusion_keeps_each_family_of_classes_adjacent(seed):
    rng = np.random.default_rng(seed)
    family = rng.integers(6, size=40)
    pairs = [ConfusedPair(a, b, 1, 0) for a in range(40) for b in range(a) if family[a] == family[b]]
    order = order_by_confusion(40, [pairs[i] for i in rng.permutation(len(pairs))])
    assert sorted(order) == list(range(40))
    assert np.count_nonzero(np.diff(family[order])) == len(set(family)) - 1


def test_select_largest_cells_spreads_ties_evenly_over_classes():
    tied_cells = [(row, column, 1) for row in range(10) for column in range(10, 30)]
    cells = MatrixCells(*np.array([(9, 0, 5), (8, 0, 2), *tied_cells]).T)
    selected = select_largest_cells(cells, 42)
    assert selected.count.tolist() == [5, 2] + [1] * 40
    assert np.bincount(selected.actual[2:]).tolist() == [4] * 10
    assert len(select_largest_cells(cells, 300)) == 202


@pytest.mark.parametrize("seed", range(20))
def test_confused_pair_counts_both_directions_with_the_larger_first(seed):
    matrix = generate_matrix(seed)
    actual, predicted = np.indices(matrix.shape).reshape(2, -1)[:, matrix.ravel() > 0]
    task = MulticlassTask(classes=tuple(map(str, range(len(matrix)))))
    evaluation = Evaluation("", task, actual, predicted, matrix[matrix > 0])
    pairs = find_confused_pairs(ConfusionMatrix(evaluation))
    pair_counts = np.triu(matrix + matrix.T, 1)
    assert [pair.count for pair in pairs] == sorted(pair_counts[pair_counts > 0], reverse=True)
    assert all(
        pair.forward_count
        == matrix[pair.first, pair.second]
        >= matrix[pair.second, pair.first]
        == pair.backward_count
        for pair in pairs
    )
