"""The exact recovery of each class's counts from the rounded rates of a classification report.

Each class has candidates: the integer pairs (TP, predicted) that round to its rates. Every summary bounds a
sum over the classes. A depth-first search with bounds propagation finds up to two solutions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....data.arrays import BoolArray, FloatArray, IntArray
from ....data.tasks import ClassCounts
from ....errors import InputError, format_values, quote_value
from ...formats.class_reports.report import RATE_FIELDS, Field, Summary
from .rates import InconsistentReportError, Rate, ReportRates, RowRates

# The limit on the candidates of all classes together.
MAX_CANDIDATES = 300_000
# The limit on the candidates that a search examines, summed over its steps.
_MAX_SEARCH_COST = 10_000_000
# The fixed cost of a step, in candidates.
_STEP_COST = 1_000
# Stands for no upper bound on a class's predictions. It exceeds `MAX_SAMPLES`, and fits in an int64.
_UNBOUNDED = 1e16
_SUM_TOLERANCE = 1e-12

_CHECK_HINT = "Check the numbers against scikit-learn's output, or save the actual and predicted labels."
_SAVE_LABELS_HINT = "save the confusion matrix, or the actual and predicted labels."


class _CandidateRanges(NamedTuple):
    """One class's candidates: for each of `tp`, the closed range of the number of predictions."""

    tp: IntArray
    min_predicted: IntArray
    max_predicted: IntArray


@dataclass(frozen=True)
class _Candidates:
    """The candidates of all classes as parallel arrays, sorted by `class_indices`."""

    class_indices: IntArray
    tp: IntArray
    predicted: IntArray
    support: IntArray


class _Constraint(NamedTuple):
    """The `terms` of a solution's candidates sum to between `low` and `high`. Errors use `description`."""

    description: str
    terms: FloatArray
    low: float
    high: float


class _SearchLimitError(Exception):
    """The candidates exceed `MAX_CANDIDATES`, or their search exceeds `_MAX_SEARCH_COST`."""


def recover_counts(report: ReportRates, location: str) -> ClassCounts:
    """Return the only counts that give the rates of `report`.

    Raises:
        InputError: No counts give them, several do, or there are too many candidates to decide.
    """
    try:
        candidates = _list_candidates(report, location)
        constraints = _build_constraints(report, candidates)
        solutions = _find_solutions(candidates, constraints, report.declares_single_label)
    except _SearchLimitError:
        message = "the rates of this classification report have too few digits to determine its counts."
        raise InputError(location, message, _suggest_more_digits(report)) from None
    if not solutions:
        raise _build_contradiction_error(candidates, constraints, location)
    if len(solutions) > 1:
        raise _build_ambiguity_error(report, candidates, solutions, location)

    tp = candidates.tp[solutions[0]]
    counts = ClassCounts(
        tp=tuple(tp.tolist()),
        fp=tuple((candidates.predicted[solutions[0]] - tp).tolist()),
        fn=tuple((candidates.support[solutions[0]] - tp).tolist()),
        sample_count=sum(report.supports),
    )
    has_partial_labels = report.summaries.keys() & {Summary.MICRO, Summary.SAMPLES}
    if has_partial_labels or not counts.is_single_label:
        return ClassCounts(counts.tp, counts.fp, counts.fn, sample_count=None)
    return counts


def matches_rates(counts: ClassCounts, report: ReportRates) -> bool:
    """Return whether `counts` give the support and the rates of each class of `report`."""
    if [tp + fn for tp, fn in zip(counts.tp, counts.fn, strict=True)] != report.supports:
        return False
    for tp, fp, support, row in zip(counts.tp, counts.fp, report.supports, report.classes, strict=True):
        for field, rate in row.rates.items():
            numerator, denominator = _compute_fraction(field, tp, tp + fp, support)
            if denominator and not rate.low <= numerator / denominator <= rate.high:
                return False
    return True


def _compute_fraction[T: (int, IntArray)](field: Field, tp: T, predicted: T, support: T) -> tuple[T, T]:
    """Return the numerator and the denominator of the rate `field`."""
    if field is Field.F1:
        return 2 * tp, predicted + support
    return tp, predicted if field is Field.PRECISION else support


# Candidates


def _list_candidates(report: ReportRates, location: str) -> _Candidates:
    """Return every candidate of every class."""
    class_ranges = []
    remaining_count = MAX_CANDIDATES
    for row, support in zip(report.classes, report.supports, strict=True):
        class_ranges.append(_list_class_ranges(row, support, remaining_count))
        remaining_count -= len(class_ranges[-1].tp)
    min_totals = [int(ranges.min_predicted.min()) for ranges in class_ranges]
    max_totals = [int(ranges.max_predicted.max()) for ranges in class_ranges]
    min_sum, max_sum = sum(min_totals), sum(max_totals)

    # The bounds on all predictions narrow each class's. A class with precision 0 has no other upper bound.
    min_predictions, max_predictions = _compute_prediction_bounds(report, class_ranges)
    if min_sum > max_predictions or max_sum < min_predictions:
        bound = f"at least {min_sum:,}" if min_sum > max_predictions else f"at most {max_sum:,}"
        message = (
            f"the report is inconsistent: the classes' precisions imply {bound} predictions, which "
            f"contradicts its summary rows and its total support of {sum(report.supports):,}."
        )
        raise InconsistentReportError(location, message, _CHECK_HINT)
    lows, highs = [], []
    for ranges, min_total, max_total in zip(class_ranges, min_totals, max_totals, strict=True):
        lows.append(np.maximum(ranges.min_predicted, max(min_predictions - (max_sum - max_total), 0)))
        highs.append(
            np.minimum(ranges.max_predicted, min(max_predictions - (min_sum - min_total), max_total))
        )

    range_starts = np.concatenate(lows)
    range_sizes = np.maximum(np.concatenate(highs) - range_starts + 1, 0)
    if range_sizes.sum(dtype=float) > MAX_CANDIDATES:
        raise _SearchLimitError
    range_classes = np.repeat(np.arange(len(class_ranges)), [len(ranges.tp) for ranges in class_ranges])
    range_indices = np.repeat(np.arange(len(range_sizes)), range_sizes)
    offsets = np.arange(len(range_indices)) - (np.cumsum(range_sizes) - range_sizes)[range_indices]
    class_indices = range_classes[range_indices]
    return _Candidates(
        class_indices=class_indices,
        tp=np.concatenate([ranges.tp for ranges in class_ranges])[range_indices],
        predicted=range_starts[range_indices] + offsets,
        support=np.array(report.supports, dtype=np.int64)[class_indices],
    )


def _compute_prediction_bounds(
    report: ReportRates, class_ranges: Sequence[_CandidateRanges]
) -> tuple[int, int]:
    """Return the lowest and the highest number of predictions that the summaries allow."""
    if report.declares_single_label:
        return sum(report.supports), sum(report.supports)
    micro = report.summaries.get(Summary.MICRO)
    precision = micro.rates.get(Field.PRECISION) if micro else None
    if precision is None or precision.low <= 0:
        return 0, int(_UNBOUNDED)
    return 0, math.floor(sum(int(ranges.tp.max()) for ranges in class_ranges) / precision.low)


def _list_class_ranges(row: RowRates, support: int, max_count: int) -> _CandidateRanges:
    """Return the candidates of one class, with at most `max_count` values of TP.

    Under `zero_division`, an undefined rate is printed as 0, 1 or NaN.
    """
    min_tp, max_tp = 0, support
    if recall := row.rates.get(Field.RECALL):
        min_tp = max(math.ceil(recall.low * support), 0)
        max_tp = min(math.floor(recall.high * support), support)
    if max_tp - min_tp >= max_count:
        raise _SearchLimitError
    tp = np.arange(min_tp, max_tp + 1)

    low, high = tp.astype(float), np.full(len(tp), _UNBOUNDED)
    if precision := row.rates.get(Field.PRECISION):
        min_denominator, max_denominator = _compute_denominator_bounds(tp, precision)
        low, high = np.maximum(low, min_denominator), np.minimum(high, max_denominator)
    else:
        # `zero_division=np.nan` prints NaN for a class that is never predicted.
        high = np.zeros(len(tp))
    if f1 := row.rates.get(Field.F1):
        min_denominator, max_denominator = _compute_denominator_bounds(2 * tp, f1)
        low, high = np.maximum(low, min_denominator - support), np.minimum(high, max_denominator - support)

    is_possible = low <= high
    if not is_possible.any():
        rates = ", ".join(f"{field} {rate.text}" for field, rate in row.rates.items())
        message = (
            f"the report is inconsistent: no counts give the class {quote_value(row.row.label)} {rates} "
            f"and support {support:,}."
        )
        raise InconsistentReportError(row.row.location, message, _CHECK_HINT)
    return _CandidateRanges(
        tp[is_possible], low[is_possible].astype(np.int64), high[is_possible].astype(np.int64)
    )


def _compute_denominator_bounds(numerators: IntArray, rate: Rate) -> tuple[FloatArray, FloatArray]:
    """Return the lowest and the highest integer by which each of `numerators` divides to `rate`."""
    lowest = np.ceil(numerators / rate.high)
    if rate.low <= 0:
        return lowest, np.full(len(numerators), _UNBOUNDED)
    return lowest, np.floor(numerators / rate.low)


# Constraints


def _build_constraints(report: ReportRates, candidates: _Candidates) -> list[_Constraint]:
    """Return the constraints that the summaries of `report` put on `candidates`."""
    constraints = []
    if report.declares_single_label:
        sample_count = sum(report.supports)
        description = f"the total support {sample_count:,}"
        constraints.append(
            _Constraint(description, candidates.predicted.astype(float), sample_count, sample_count)
        )
    for summary, row in report.summaries.items():
        for field, rate in row.rates.items():
            constraints += _build_summary_constraints(report, candidates, summary, field, rate)
    return constraints


def _build_summary_constraints(
    report: ReportRates, candidates: _Candidates, summary: Summary, field: Field, rate: Rate
) -> list[_Constraint]:
    """Return the constraints of the `rate` in the row `summary` and the column `field`."""
    total_support = sum(report.supports)
    if summary is Summary.ACCURACY:
        terms = candidates.tp / total_support
        return [_Constraint(f"the accuracy {rate.text}", terms, rate.low, rate.high)]

    description = f"the {summary} {field} {rate.text}"
    numerators, denominators = _compute_fraction(
        field, candidates.tp, candidates.predicted, candidates.support
    )
    if summary is Summary.MICRO:
        return [
            _Constraint(description, (numerators - rate.low * denominators) / total_support, 0, math.inf),
            _Constraint(description, (numerators - rate.high * denominators) / total_support, -math.inf, 0),
        ]
    # The mean over samples does not follow from the counts, and a mean that skips NaN has other weights.
    if summary is Summary.SAMPLES or any(field not in row.rates for row in report.classes):
        return []
    printed_values = np.array([row.rates[field].value for row in report.classes])
    values = np.divide(
        numerators, denominators, out=printed_values[candidates.class_indices], where=denominators > 0
    )
    weights = 1 / len(report.classes) if summary is Summary.MACRO else candidates.support / total_support
    return [_Constraint(description, values * weights, rate.low, rate.high)]


# Search


def _find_solutions(
    candidates: _Candidates, constraints: Sequence[_Constraint], is_single_label: bool
) -> list[IntArray]:
    """Return up to two solutions. A solution has the index of one candidate for each class."""
    terms = np.array([constraint.terms for constraint in constraints]).reshape(-1, len(candidates.tp))
    lows = np.array([constraint.low for constraint in constraints])[:, None] - _SUM_TOLERANCE
    highs = np.array([constraint.high for constraint in constraints])[:, None] + _SUM_TOLERANCE
    class_count = int(candidates.class_indices[-1]) + 1

    solutions: list[IntArray] = []
    stack = [np.arange(len(candidates.tp))]
    cost = 0
    while stack and len(solutions) < 2:
        indices = stack.pop()
        cost += len(indices) + _STEP_COST
        if cost > _MAX_SEARCH_COST:
            raise _SearchLimitError
        class_indices = candidates.class_indices[indices]
        sizes = np.bincount(class_indices, minlength=class_count)
        if not sizes.all():
            continue
        starts = np.cumsum(sizes) - sizes

        remaining_terms = terms[:, indices]
        min_sums = remaining_terms + _sum_other_classes(np.minimum, remaining_terms, starts, class_indices)
        max_sums = remaining_terms + _sum_other_classes(np.maximum, remaining_terms, starts, class_indices)
        is_possible = ((min_sums <= highs) & (max_sums >= lows)).all(axis=0)
        if is_single_label:
            is_possible &= _mask_coverable_false_positives(candidates, indices, starts)

        if not is_possible.all():
            stack.append(indices[is_possible])
        elif len(indices) == class_count:
            solutions.append(indices)
        else:
            # Halve the candidates of the class that has the most.
            start, size = starts[sizes.argmax()], sizes.max()
            middle = start + size // 2
            stack += [
                np.delete(indices, slice(start, middle)),
                np.delete(indices, slice(middle, start + size)),
            ]
    return solutions


def _sum_other_classes(
    extreme: np.ufunc, terms: FloatArray, starts: IntArray, class_indices: IntArray
) -> FloatArray:
    """Return, for each row and candidate of `terms`, the sum of the other classes' `extreme` terms."""
    class_extremes = extreme.reduceat(terms, starts, axis=1)
    sums: FloatArray = (class_extremes.sum(axis=1, keepdims=True) - class_extremes)[:, class_indices]
    return sums


def _mask_coverable_false_positives(
    candidates: _Candidates, indices: IntArray, starts: IntArray
) -> BoolArray:
    """Return which of the candidates at `indices` have no more FP than the other classes can have FN."""
    tp = candidates.tp[indices]
    false_negatives = (candidates.support[indices] - tp).astype(float)[None, :]
    other_sums = _sum_other_classes(np.maximum, false_negatives, starts, candidates.class_indices[indices])
    is_coverable: BoolArray = candidates.predicted[indices] - tp <= other_sums[0]
    return is_coverable


# Errors


def _suggest_more_digits(report: ReportRates) -> str:
    """Return a hint with enough digits to separate rates that differ by one sample."""
    decimal_places = max(len(str(sum(report.supports))) + 2, report.decimal_places + 1)
    return (
        f"Print more digits, as in classification_report(y_true, y_pred, digits={decimal_places}), or "
        f"{_SAVE_LABELS_HINT}"
    )


def _build_ambiguity_error(
    report: ReportRates, candidates: _Candidates, solutions: Sequence[IntArray], location: str
) -> InputError:
    """Return the error for a report with several `solutions`, with a class in which two of them differ."""
    first, second = solutions
    class_indices = np.flatnonzero(first != second).tolist()
    labels = [report.classes[class_index].row.label for class_index in class_indices]
    if not candidates.tp[first[class_indices]].any() and not candidates.tp[second[class_indices]].any():
        return InputError(
            location,
            f"the false positives of {format_values(labels)} can't be recovered from this classification "
            "report: precision is 0 for any number of them, so more digits would not help.",
            _SAVE_LABELS_HINT.capitalize(),
        )
    alternatives = [
        f"TP = {candidates.tp[index]:,} and FP = {candidates.predicted[index] - candidates.tp[index]:,}"
        for index in (first[class_indices[0]], second[class_indices[0]])
    ]
    message = (
        f"several sets of counts round to this classification report: {quote_value(labels[0])} may have "
        f"{', or '.join(alternatives)}."
    )
    return InputError(location, message, _suggest_more_digits(report))


def _build_contradiction_error(
    candidates: _Candidates, constraints: Sequence[_Constraint], location: str
) -> InputError:
    """Return the error for a report without a solution. It names the constraints that rule all out."""
    starts = np.flatnonzero(np.diff(candidates.class_indices, prepend=-1))
    descriptions = [
        constraint.description
        for constraint in constraints
        if np.minimum.reduceat(constraint.terms, starts).sum() > constraint.high + _SUM_TOLERANCE
        or np.maximum.reduceat(constraint.terms, starts).sum() < constraint.low - _SUM_TOLERANCE
    ]
    descriptions = descriptions or [constraint.description for constraint in constraints]
    message = (
        f"the report is inconsistent: the classes' {', '.join(RATE_FIELDS)} and support contradict "
        f"{', '.join(dict.fromkeys(descriptions))}."
    )
    return InconsistentReportError(location, message, _CHECK_HINT)
