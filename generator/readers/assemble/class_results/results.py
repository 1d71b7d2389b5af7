"""The counts of named classes, and their conversion to the rows that assembly reads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....data.column import Column
from ....data.tasks import ClassCounts
from ....errors import InputError
from ...detect.schema import Schema
from ...formats.batch import Batch
from ..samples import Samples
from .tasks import ClassCountSamples

# The non-zero cells of a confusion matrix, by the indices of the actual and the predicted class.
type CellCounts = Mapping[tuple[int, int], int]


@dataclass(frozen=True)
class ClassResults:
    """The `counts` of `labels`. `cells` is None unless the input determines the confusion matrix."""

    labels: tuple[str, ...]
    counts: ClassCounts
    cells: CellCounts | None
    has_generated_labels: bool = False


def infer_cells(counts: ClassCounts) -> CellCounts | None:
    """Return the confusion matrix if one class takes part in every error, as with two classes; else None.

    That class's row then holds the other classes' FP, and its column their FN.
    """
    if not counts.is_single_label:
        return None
    error_counts = [fp + fn for fp, fn in zip(counts.fp, counts.fn, strict=True)]
    if sum(counts.fn) not in error_counts:
        return None
    shared_index = error_counts.index(sum(counts.fn))
    cells = {}
    for index, (tp, fp, fn) in enumerate(zip(counts.tp, counts.fp, counts.fn, strict=True)):
        cells[shared_index, index] = fp
        cells[index, shared_index] = fn
        cells[index, index] = tp
    return {cell: count for cell, count in cells.items() if count}


def sum_cells(cells: CellCounts, class_count: int) -> ClassCounts:
    """Return the counts of each class in the confusion matrix `cells`."""
    tp, fp, fn = ([0] * class_count for _ in range(3))
    for (actual, predicted), count in cells.items():
        if actual == predicted:
            tp[actual] += count
        else:
            fn[actual] += count
            fp[predicted] += count
    return ClassCounts(tuple(tp), tuple(fp), tuple(fn), sum(cells.values()))


def pool_results(parts: Sequence[ClassResults], location: str) -> ClassResults:
    """Return the sum of `parts`, whose classes are matched by label."""
    if len({(part.counts.is_single_label, part.counts.sample_count is None) for part in parts}) > 1:
        message = "the parts can't be pooled: only some of them cover every sample with one class."
        raise InputError(location, message, "Save every part with the same labels.")
    labels = tuple(dict.fromkeys([*part.labels for part in parts]))
    index_by_label = {label: index for index, label in enumerate(labels)}
    totals = np.zeros((3, len(labels)), dtype=np.int64)
    cells = Counter[tuple[int, int]]()
    for part in parts:
        indices = [index_by_label[label] for label in part.labels]
        totals[:, indices] += (part.counts.tp, part.counts.fp, part.counts.fn)
        for (actual, predicted), count in (part.cells or {}).items():
            cells[indices[actual], indices[predicted]] += count
    tp, fp, fn = map(tuple, totals.tolist())
    sample_count = sum(part.counts.sample_count or 0 for part in parts) or None
    return ClassResults(
        labels,
        ClassCounts(tp, fp, fn, sample_count),
        cells if all(part.cells for part in parts) else None,
        all(part.has_generated_labels for part in parts),
    )


def convert_to_samples(results: ClassResults, name: str) -> Samples:
    """Return a counted row for each cell of `results` or, without cells, a placeholder for each class."""
    labels = results.labels
    cells = results.cells or {(index, index): 1 for index in range(len(labels))}
    actual_codes, predicted_codes = np.array(list(cells), dtype=np.int64).T
    columns = {"actual": Column(labels, actual_codes), "predicted": Column(labels, predicted_codes)}
    return ClassCountSamples(
        name=name,
        format_location=lambda _: name,
        schema=Schema("actual", ("predicted",)),
        batch=Batch(columns, {}, np.array(list(cells.values()), dtype=np.int64), actual_codes + 1),
        row_count=len(labels),
        matrix_labels=labels,
        has_generated_labels=results.has_generated_labels,
        counts_without_cells=None if results.cells else results.counts,
    )
