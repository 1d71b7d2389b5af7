"""The rules about single classes and about the confusions between classes."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ...metrics import overall, per_class
from ...stats.estimate import Estimate
from ..confusion_matrix import CountArray
from ..limits import MAX_CLASSES_FULL_MATRIX, MIN_SUPPORT_TO_RANK
from ..performance import Performance
from .finding import Finding, FindingCaveat, FindingKey, FindingValue

# Accuracy is misleading if it exceeds balanced accuracy by this much.
_MIN_ACCURACY_EXCESS = 0.1
_MAX_LISTED_PAIRS = 4
_MIN_SINK_SOURCE_COUNT = 5


def detect_misleading_accuracy(model: Performance) -> Iterator[Finding]:
    """Yield a finding if accuracy hides the significantly lower recall of a minority class."""
    if not model.task.has_baseline:
        return
    accuracy = model.estimate_overall(overall.ACCURACY)
    accuracy_value = accuracy.number or 0
    balanced_accuracy = model.estimate_overall(overall.BALANCED_ACCURACY).number or 0
    if accuracy_value - balanced_accuracy < _MIN_ACCURACY_EXCESS:
        return

    matrix = model.unweighted_matrix
    recalls = model.inputs.class_array_scope.evaluate(per_class.RECALL)
    class_index = int(np.lexsort((-matrix.support, recalls))[0])
    support = int(matrix.support[class_index])
    is_minority = 2 * support <= matrix.support.max()
    large_class_count = np.count_nonzero(matrix.support >= MIN_SUPPORT_TO_RANK)
    is_negligible = support < MIN_SUPPORT_TO_RANK and large_class_count > 1
    if not is_minority or is_negligible:
        return

    if _get_upper_limit(model.estimate_per_class(per_class.RECALL)[class_index]) < accuracy_value:
        placeholders = {
            "accuracy": accuracy.value,
            "share": Fraction(recalls[class_index]),
            "n": int(matrix.tp[class_index]),
            "support": support,
        }
        yield Finding(FindingKey.MISLEADING_ACCURACY, "recall", [class_index], placeholders)


def _get_upper_limit(estimate: Estimate) -> float:
    """Return the upper limit of a proportion's interval, or 1 if it has none."""
    return estimate.interval[1] if estimate.interval else 1


def detect_absent_classes(model: Performance) -> Iterator[Finding]:
    """Yield a finding on the classes that are never predicted, and one on those that are only predicted."""
    support = model.unweighted_matrix.support
    predicted_counts = model.unweighted_matrix.predicted_counts
    yield from _detect_zero_counts(FindingKey.NEVER_PREDICTED, "precision", predicted_counts, support)
    yield from _detect_zero_counts(FindingKey.NEVER_PRESENT, "recall", support, predicted_counts)


def _detect_zero_counts(
    key: FindingKey, anchor: str, counts: CountArray, opposite_counts: CountArray
) -> Iterator[Finding]:
    """Yield a finding on the classes that are 0 in `counts` only, by descending `opposite_counts`."""
    class_indices = np.flatnonzero((counts == 0) & (opposite_counts > 0)).tolist()
    if class_indices:
        class_indices.sort(key=lambda class_index: -opposite_counts[class_index])
        yield Finding(key, anchor, class_indices, {"n": int(opposite_counts[class_indices].sum())})


def detect_weakest_class(model: Performance) -> Iterator[Finding]:
    """Yield a finding on the errors of the positive class or, without one, of the class with lowest F1."""
    matrix = model.unweighted_matrix
    if not matrix.error_count:
        return
    if model.task.positive_index is not None:
        yield from _describe_class_errors(model, FindingKey.POSITIVE, model.task.positive_index)
        return

    candidates = [index for index in model.classes_by_f1 if matrix.support[index] >= MIN_SUPPORT_TO_RANK]
    if len(candidates) < 2:
        return
    f1_estimates = model.estimate_per_class(per_class.F1)
    class_index = candidates[0]
    if f1_estimates[class_index].value == f1_estimates[candidates[-1]].value:
        return

    caveat = None
    if class_index != model.classes_by_f1[0]:
        caveat = FindingCaveat.SMALLER_LEFT_OUT
    elif _get_upper_limit(f1_estimates[class_index]) >= (f1_estimates[candidates[1]].number or 0):
        caveat = FindingCaveat.CLOSE_CALL
    is_mainly_missed = model.matrix.fn[class_index] >= model.matrix.fp[class_index]
    key = FindingKey.WEAKEST_BY_FN if is_mainly_missed else FindingKey.WEAKEST_BY_FP
    yield from _describe_class_errors(model, key, class_index, caveat)


def _describe_class_errors(
    model: Performance, key: FindingKey, class_index: int, caveat: FindingCaveat | None = None
) -> Iterator[Finding]:
    """Yield the finding `key` with a class's counts, unless its recall or its precision is undefined."""
    matrix = model.unweighted_matrix
    if not matrix.support[class_index] or not matrix.predicted_counts[class_index]:
        return
    placeholders: dict[str, FindingValue] = {
        "fn": int(matrix.fn[class_index]),
        "fp": int(matrix.fp[class_index]),
        "support": int(matrix.support[class_index]),
        "predictions": int(matrix.predicted_counts[class_index]),
        "share": model.estimate_per_class(per_class.RECALL)[class_index].value,
        "trusted": model.estimate_per_class(per_class.PRECISION)[class_index].value,
        # `n` selects the plural form.
        "n": int(matrix.fn[class_index]),
    }
    anchor = "precision" if key is FindingKey.WEAKEST_BY_FP else "recall"
    yield Finding(key, anchor, [class_index], placeholders, caveat)


def detect_confused_pairs(model: Performance) -> Iterator[Finding]:
    """Yield a finding on the most confused pair of classes or, in a tie or a large matrix, on several."""
    matrix = model.matrix
    pairs = model.confused_pairs
    if matrix.is_observed.sum() < 3 or not pairs or model.unweighted_matrix.error_count < 2:
        return
    top_pair = pairs[0]
    if top_pair.count < 2 and not matrix.is_weighted:
        return
    error_count = matrix.error_count
    is_tied = len(pairs) > 1 and pairs[1].count == top_pair.count
    if is_tied or matrix.class_count > MAX_CLASSES_FULL_MATRIX:
        listed_pairs = [(pair, pair.count / error_count) for pair in pairs[:_MAX_LISTED_PAIRS]]
        yield Finding(
            FindingKey.PAIRS, "confusions", placeholders={"errors": error_count}, pairs=listed_pairs
        )
    else:
        placeholders = {"n": top_pair.count, "errors": error_count, "share": top_pair.count / error_count}
        yield Finding(FindingKey.PAIR, "confusions", [top_pair.first, top_pair.second], placeholders)


def detect_sink_and_pairs(model: Performance) -> Iterator[Finding]:
    """Yield a finding on a sink class, and one on the confused pairs unless they all include the sink."""
    sink_finding = _find_sink(model)
    if sink_finding is not None:
        yield sink_finding
        sink_index = sink_finding.class_indices[0]
        listed_pairs = model.confused_pairs[:_MAX_LISTED_PAIRS]
        if all(sink_index in (pair.first, pair.second) for pair in listed_pairs):
            return
    yield from detect_confused_pairs(model)


def _find_sink(model: Performance) -> Finding | None:
    """Return a finding if one class's false positives are a third of all errors and have many sources.

    No source class may contribute more than half of them.
    """
    matrix = model.matrix
    class_index = int(matrix.fp.argmax())
    source_counts = matrix.false_positive_cells[class_index].count.tolist()
    if len(source_counts) < _MIN_SINK_SOURCE_COUNT:
        return None
    false_positive_count = sum(source_counts)
    if 3 * false_positive_count < matrix.error_count or 2 * source_counts[0] > false_positive_count:
        return None
    placeholders = {
        "n": false_positive_count,
        "errors": matrix.error_count,
        "share": false_positive_count / matrix.error_count,
        "k": len(source_counts),
    }
    return Finding(FindingKey.SINK, "precision", [class_index], placeholders)
