"""Evaluates the `--require` rules for each model, test set, group and class that they apply to."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from ..data.study import Study
from ..errors import InputError, quote_value
from ..formula.exact import Undefined, Value
from ..formula.tree import Exact
from ..metrics.costs import SAVING
from ..stats.estimate import Estimate
from .baseline_differences import BaselineReference, estimate_delta, find_baseline, pair_groups
from .citations import CitedValue, has_measure, resolve_citation, select_cited_models
from .model import ModelAnalysis
from .requirement_groups import RequirementGroup, list_requirement_groups
from .rules import Rule, parse_rule

_EVERY_CLASS = "*"
_OPERATORS: dict[str, Callable[[Exact | float, Fraction], bool]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}


class RequirementStatus(StrEnum):
    """The result of a requirement. The values are written to `metrics.json`, and are message keys."""

    # A count passes, or a metric's estimate and both limits of its interval do.
    MET = "met"
    # The estimate passes, but a limit does not, or there is no interval.
    UNSURE = "unsure"
    FAILED = "failed"


@dataclass(frozen=True)
class Requirement:
    """One rule applied to one `model`: `cited_value` `operator` `limit`.

    Attributes:
        cited_value: The value that is tested. If `is_delta`, it is the model's minus the baseline's.
        class_label: The class, if the rule applies to every class.
        group: The group, if the rule applies to every group.
        lacks_samples: Whether one of those has no value because a class has no samples in it.
    """

    parsed_rule: Rule
    model: ModelAnalysis
    cited_value: CitedValue
    class_label: str | None = None
    group: RequirementGroup | None = None
    lacks_samples: bool = False

    @property
    def rule(self) -> str:
        """The rule as it was written."""
        return self.parsed_rule.text

    @property
    def operator(self) -> str:
        """The comparison operator, in ASCII."""
        return self.parsed_rule.operator

    @property
    def limit(self) -> Fraction:
        return self.parsed_rule.limit

    @property
    def is_delta(self) -> bool:
        """Whether the rule is on the difference from the baseline."""
        return self.parsed_rule.is_delta

    @property
    def is_withheld(self) -> bool:
        """Whether the group is so small that only `status` may be published."""
        return self.group is not None and self.group.is_withheld

    def is_satisfied_by(self, value: Exact | float) -> bool:
        """Return whether `value` is on the required side of `limit`."""
        return _OPERATORS[self.operator](value, self.limit)

    @property
    def status(self) -> RequirementStatus:
        """Whether the estimate and its interval satisfy the rule."""
        estimate = self.cited_value.estimate
        if self.lacks_samples:
            return RequirementStatus.UNSURE
        if not self.is_satisfied_by(to_real_number(estimate.value)):
            return RequirementStatus.FAILED
        if self.cited_value.measure is None:
            return RequirementStatus.MET
        if estimate.interval and all(map(self.is_satisfied_by, estimate.interval)):
            return RequirementStatus.MET
        return RequirementStatus.UNSURE


def to_real_number(value: Value) -> Exact | float:
    """Return `value` if it is defined, and otherwise infinity or NaN."""
    if isinstance(value, Undefined):
        return math.inf if value.is_infinite else math.nan
    return value


def evaluate_requirements(
    rules: Sequence[str], models: Sequence[ModelAnalysis], study: Study
) -> tuple[Requirement, ...]:
    """Return the requirements that `rules` put on the `models` of `study`.

    Raises:
        InputError: A rule is malformed, or cites an unknown model, test set, metric, class or column.
    """
    requirements: list[Requirement] = []
    for rule in map(parse_rule, rules):
        for model in _select_models(rule, models, study):
            baseline = find_baseline(model, models, study, rule) if rule.is_delta else None
            requirements += _evaluate_rule(rule, model, baseline)
    return tuple(requirements)


def _select_models(rule: Rule, models: Sequence[ModelAnalysis], study: Study) -> list[ModelAnalysis]:
    """Return the results that `rule` applies to.

    Unless the rule names them, it leaves out the baseline, and all periods but the latest.
    """
    selection = select_cited_models(rule.qualifier, models, rule.location)
    selected = selection.models
    if rule.is_delta or not selection.names_model:
        selected = [model for model in selected if not model.is_baseline_model]
    axis = study.test_set_axis
    if axis is not None and axis.is_periodic and not selection.names_test_set:
        selected = [model for model in selected if model.evaluation.test_set == axis.names[-1]]
    if not selected:
        message = "The rule applies to no result. It skips the baseline, and all periods but the latest."
        raise InputError(
            rule.location, message, "Name another model or test set, as in 'model: test set: recall>=0.9'."
        )
    return selected


def _evaluate_rule(
    rule: Rule, model: ModelAnalysis, baseline: BaselineReference | None
) -> Iterator[Requirement]:
    """Yield the requirement of each class and group of `model` that `rule` covers."""
    is_every_class = (rule.label or "").strip() == _EVERY_CLASS and _EVERY_CLASS not in model.classes
    if rule.metric_id == SAVING.id and (rule.group_column or rule.is_delta):
        message = "The saving is already a difference, and only a whole test set has one."
        raise InputError(rule.location, message, "Use total_cost or expected_cost in this rule.")
    groups = list_requirement_groups(model, rule.group_column, rule.location) if rule.group_column else []
    # The results on each group, with the baseline on the same group.
    parts: Sequence[tuple[ModelAnalysis, BaselineReference | None]] = [
        (group.result, None) for group in groups
    ]
    if groups and baseline is not None:
        parts = pair_groups(model, groups, baseline, rule)

    for label in model.classes if is_every_class else [rule.label]:
        cited_value = resolve_citation(model, rule.metric_id, label, rule.location)
        _validate_limit(rule, cited_value)
        requirement = Requirement(rule, model, cited_value, class_label=label if is_every_class else None)
        if not groups:
            yield _apply_baseline(requirement, model, baseline, label)
        for group, (result, group_baseline) in zip(groups, parts, strict=True):
            group_value = _resolve_group_value(result, cited_value, rule, label)
            yield _apply_baseline(
                replace(requirement, cited_value=group_value, group=group), result, group_baseline, label
            )


def _resolve_group_value(
    result: ModelAnalysis, cited_value: CitedValue, rule: Rule, label: str | None
) -> CitedValue:
    """Return what a model's `cited_value` is in the `result` of a group. A count is that of one run."""
    measure = cited_value.measure
    if measure is None:
        count = resolve_citation(result, rule.metric_id, label, rule.location).estimate.value
        assert not isinstance(count, Undefined)
        return CitedValue(Estimate(count / result.evaluation.design.rows_per_sample))
    if not has_measure(result, measure):
        return CitedValue(Estimate(Undefined("zero_divisor")), measure)
    return CitedValue(result.estimate_measure(measure), measure)


def _apply_baseline(
    requirement: Requirement, result: ModelAnalysis, baseline: BaselineReference | None, label: str | None
) -> Requirement:
    """Return `requirement`, which cites `result`, with any `baseline` subtracted from its value."""
    cited_value = requirement.cited_value
    is_expanded = requirement.class_label is not None or requirement.group is not None
    if is_expanded and _is_missing_samples(result, cited_value):
        return replace(requirement, lacks_samples=True)
    if baseline is None or (cited_value.measure and not has_measure(result, cited_value.measure)):
        return requirement
    delta = estimate_delta(result, baseline, cited_value, requirement.parsed_rule, label)
    return replace(requirement, cited_value=CitedValue(delta, cited_value.measure))


def _is_missing_samples(result: ModelAnalysis, cited_value: CitedValue) -> bool:
    """Return whether `cited_value` is undefined, and `result` has no samples in or outside its class."""
    estimate, measure = cited_value
    if measure is None or not math.isnan(to_real_number(estimate.value)):
        return False
    matrix = result.unweighted_matrix
    if measure.class_index is None:
        return not matrix.support.all()
    return int(matrix.support[measure.class_index]) in (0, matrix.sample_count)


def _validate_limit(rule: Rule, cited_value: CitedValue) -> None:
    """Raise InputError if the limit of `rule` on a proportion is a percentage without its sign."""
    measure = cited_value.measure
    magnitude = abs(rule.limit) if rule.is_delta else rule.limit
    # A difference of proportions is never below -1, so a limit of -1 means one percentage point.
    if (
        measure is not None
        and measure.metric.is_rate
        and (magnitude > 1 or (rule.is_delta and magnitude == 1))
    ):
        message = (
            f"The limit is {rule.limit_text}, but {quote_value(measure.metric.id)} is a "
            "proportion from 0 to 1."
        )
        raise InputError(rule.location, message, f"Write {rule.limit_text}% for a percentage.")
