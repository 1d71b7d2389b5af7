"""The order in which the rules run, and the limit on the number of findings."""

from collections.abc import Sequence

from ..baseline import Baseline
from ..breakdowns import GroupBreakdown
from ..limits import MAX_CLASSES_FULL_MATRIX
from ..performance import Performance
from .class_rules import (
    detect_absent_classes,
    detect_confused_pairs,
    detect_misleading_accuracy,
    detect_sink_and_pairs,
    detect_weakest_class,
)
from .finding import Finding, FindingKey
from .overall_rules import (
    build_baseline_finding,
    detect_high_cost,
    detect_invalid_answers,
    detect_miscalibration,
    detect_small_samples,
    select_gap_findings,
)

MAX_FINDING_COUNT = 6

_OPENING_RULES = (detect_high_cost, detect_invalid_answers)
_CLASS_RULES = (detect_misleading_accuracy, detect_absent_classes, detect_weakest_class)
_SMALL_MATRIX_RULES = (*_OPENING_RULES, *_CLASS_RULES, detect_confused_pairs)
# Among many classes, the confusions are more informative than any single class.
_LARGE_MATRIX_RULES = (*_OPENING_RULES, detect_sink_and_pairs, *_CLASS_RULES)


def select_findings(
    model: Performance, baseline: Baseline | None, group_breakdowns: Sequence[GroupBreakdown]
) -> list[Finding]:
    """Return up to `MAX_FINDING_COUNT` findings, by descending importance.

    The findings on calibration, groups and sample sizes are last, but the limit never drops them. The
    gaps of all `--by` columns count as one finding.
    """
    is_large = model.task.class_count > MAX_CLASSES_FULL_MATRIX
    findings = [build_baseline_finding(model, baseline)]
    for rule in _LARGE_MATRIX_RULES if is_large else _SMALL_MATRIX_RULES:
        findings += rule(model)
    if model.matrix.is_weighted:
        findings = _drop_repeated_recall(findings)

    closing_findings = list(detect_miscalibration(model))
    gap_findings = select_gap_findings(group_breakdowns)
    closing_findings += gap_findings
    closing_findings += detect_small_samples(model)
    max_count = MAX_FINDING_COUNT + len(gap_findings[1:])
    return findings[: max_count - len(closing_findings)] + closing_findings


def _drop_repeated_recall(findings: Sequence[Finding]) -> list[Finding]:
    """Drop `WEAKEST_BY_FN` for the class of `MISLEADING_ACCURACY`: with weights, both state its recall."""
    reported_classes = [
        finding.class_indices for finding in findings if finding.key is FindingKey.MISLEADING_ACCURACY
    ]
    return [
        finding
        for finding in findings
        if finding.key is not FindingKey.WEAKEST_BY_FN or finding.class_indices not in reported_classes
    ]
