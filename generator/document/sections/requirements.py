"""The table of the `--require` rules, and whether each is met."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from ...analysis.requirements import Requirement, RequirementStatus
from ...errors import escape_unprintable
from ...formula.exact import Undefined, Value
from ...i18n.prose import (
    Block,
    Cell,
    Paragraph,
    ParagraphStyle,
    Span,
    SpanStyle,
    TableKind,
    TableNode,
    Text,
)
from ...i18n.translator import Translator
from ...stats.estimate import IntervalMethod, WithheldReason
from ..context import ReportContext
from ..pooling import describe_pooling, describe_value_basis

_OPERATOR_SYMBOLS = {">=": "≥", "<=": "≤"}
# A rule on more classes, groups and test sets than this lists its worst results, and counts the others.
_MAX_ROWS_PER_RULE = 12
_WORST_ROW_COUNT = 6
_INTERVAL_COLUMN_INDEX = 2
_STATUS_ORDER = (RequirementStatus.FAILED, RequirementStatus.UNSURE, RequirementStatus.MET)
_MEAN_DIFFERENCE_METHODS = (
    IntervalMethod.OBUCHOWSKI_ROCKETTE,
    IntervalMethod.NADEAU_BENGIO,
    IntervalMethod.MOVER,
)


def build_requirements_blocks(context: ReportContext) -> list[Block]:
    """Return the table of all models' requirements and any legend. Empty without `--require`."""
    translator, requirements = context.translator, context.analysis.requirements
    if not requirements:
        return []
    interval_heading = translator.translate_to_string(
        "format.interval", level=context.numbers.confidence_label, bounds=""
    )
    headings = [
        *context.metric_names.build_headings("requirements.rule", "table.value"),
        interval_heading.strip(),
        translator.translate_to_string("requirements.status"),
    ]
    requirements_by_rule = defaultdict(list)
    for requirement in requirements:
        requirements_by_rule[requirement.rule, requirement.model.evaluation.name].append(requirement)
    rows = [*_build_rule_rows(context, items) for items in requirements_by_rule.values()]
    head = [Cell(heading) for heading in headings]
    if context.options.no_intervals:
        for row in (head, *rows):
            del row[_INTERVAL_COLUMN_INDEX]
    table = TableNode([head], rows, kind=TableKind.TEXT)
    return [table, *_build_legend(context, requirements)]


def _build_rule_rows(context: ReportContext, requirements: Sequence[Requirement]) -> list[list[Cell]]:
    """Return a row for each of the `requirements` of one rule and model or, of many, for the worst."""
    if len(requirements) <= _MAX_ROWS_PER_RULE:
        return [_build_row(context, requirement) for requirement in requirements]
    worst_first = sorted(requirements, key=_compute_severity_key)
    rows = [_build_row(context, requirement) for requirement in worst_first[:_WORST_ROW_COUNT]]
    remaining_counts = Counter(requirement.status for requirement in worst_first[_WORST_ROW_COUNT:])
    for status, count in remaining_counts.items():
        text = context.translator.translate("requirements.others", n=count)
        rows.append([Cell(text), Cell("–"), Cell("–"), _build_status_cell(context.translator, status)])
    return rows


def _compute_severity_key(requirement: Requirement) -> tuple[int, float]:
    """Return a sort key that puts failures first, and then the values that are furthest from passing."""
    value = 0 if requirement.is_withheld else requirement.cited_value.estimate.number or 0
    return _STATUS_ORDER.index(requirement.status), value if ">" in requirement.operator else -value


def _build_legend(context: ReportContext, requirements: Sequence[Requirement]) -> list[Block]:
    """Return a paragraph on differences, withheld values and undecided requirements, if there are any."""
    translator = context.translator
    sentences = []
    if any(requirement.is_delta for requirement in requirements):
        baseline_name = escape_unprintable(context.options.baseline or "")
        sentences.append(translator.translate("requirements.delta", name=baseline_name))
    if any(
        item.is_delta and item.cited_value.estimate.method is IntervalMethod.MOVER for item in requirements
    ):
        sentences.append(translator.translate("requirements.stored"))
    keys = {key for requirement in requirements if (key := _select_legend_key(requirement))}
    sentences += [translator.translate(key) for key in sorted(keys)]
    return [Paragraph(translator.join_sentences(*sentences), ParagraphStyle.ASIDE)] if sentences else []


def _select_legend_key(requirement: Requirement) -> str | None:
    if requirement.is_withheld:
        return "requirements.withheld"
    if requirement.status is not RequirementStatus.UNSURE:
        return None
    if requirement.lacks_samples:
        return "requirements.no_samples"
    estimate = requirement.cited_value.estimate
    if estimate.interval:
        return "requirements.key"
    is_small_sample = estimate.withheld_reason is WithheldReason.TOO_FEW_SAMPLES
    return "requirements.no_interval" if is_small_sample else "requirements.unknown_interval"


def _build_row(context: ReportContext, requirement: Requirement) -> list[Cell]:
    context = context.with_model(requirement.model)
    translator = context.translator
    rule = _format_rule(context, requirement)
    if basis := _describe_basis(context, requirement):
        rule = translator.translate("pooled.qualified", text=rule, basis=basis)
    if names := _list_result_names(context, requirement):
        rule = translator.translate("format.fact", name=" / ".join(names), value=rule)
    value_text = interval_text = "–"
    if not requirement.is_withheld:
        value_text = _format_signed_value(context, requirement, requirement.cited_value.estimate.value)
        interval_text = _format_interval(context, requirement)
    return [
        Cell(rule),
        Cell(value_text),
        Cell(interval_text),
        _build_status_cell(translator, requirement.status),
    ]


def _build_status_cell(translator: Translator, status: RequirementStatus) -> Cell:
    return Cell(
        [Span(translator.translate_to_string(f"requirements.{status}"), SpanStyle.STRONG)], role=status.value
    )


def _describe_basis(context: ReportContext, requirement: Requirement) -> Text:
    """Return whether the value is a mean or is pooled, or no text without runs or folds."""
    measure, group = requirement.cited_value.measure, requirement.group
    if group is not None:
        is_replicate = group.column_name not in [
            breakdown.column_name for breakdown in context.model.group_breakdowns
        ]
        if is_replicate:
            return []
        if measure is not None:
            return describe_pooling(context, "pooled.basis")
    # A difference is that of the means only if its test is over runs or folds.
    is_mean_difference = requirement.cited_value.estimate.method in _MEAN_DIFFERENCE_METHODS
    if requirement.is_delta and measure is not None and not is_mean_difference:
        return []
    return describe_value_basis(context, measure)


def _list_result_names(context: ReportContext, requirement: Requirement) -> list[str]:
    """Return the model, the test set and the group of `requirement`, where the report has several."""
    evaluation, group = requirement.model.evaluation, requirement.group
    names = []
    if any(model.evaluation.name != evaluation.name for model in context.analysis.models):
        names.append(escape_unprintable(evaluation.name))
    if evaluation.test_set is not None:
        names.append(context.class_names.format_value(evaluation.test_set))
    if group is not None:
        names.append(
            f"{escape_unprintable(group.column_name)} = {context.class_names.format_value(group.value)}"
        )
    return names


def _format_rule(context: ReportContext, requirement: Requirement) -> Text:
    """Return the rule with its metric's translated name. A rule on a count stays as it was written."""
    measure = requirement.cited_value.measure
    if measure is None:
        rule = escape_unprintable(requirement.rule)
        if requirement.class_label is None:
            return [rule]
        class_label = context.class_names.build_label(context.model.classes.index(requirement.class_label))
        return context.translator.translate("classes.of_model", label=rule, model=class_label)
    name = context.metric_names.format_title(measure.metric)
    if measure.class_index is not None:
        class_label = context.class_names.build_label(measure.class_index)
        name = context.translator.translate("classes.of_model", label=name, model=class_label)
    if measure.metric.is_rate:
        limit = context.numbers.format_exact_percent(float(requirement.limit))
    else:
        number = context.translator.numerals.format_shortest(float(requirement.limit))
        limit = context.create_number_formatter(measure.metric).add_currency(number)
    operator = _OPERATOR_SYMBOLS.get(requirement.operator, requirement.operator)
    return [*(["Δ\u00a0"] if requirement.is_delta else []), *name, f" {operator}\u00a0{limit}"]


def _format_signed_value(context: ReportContext, requirement: Requirement, value: Value | float) -> str:
    """Return `_format_value`, with a plus sign before a positive difference."""
    is_gain = requirement.is_delta and not isinstance(value, Undefined) and value > 0
    return ("+" if is_gain else "") + _format_value(context, requirement, value)


def _format_value(context: ReportContext, requirement: Requirement, value: Value | float) -> str:
    """Return `value` as a percentage, a decimal or a count, with enough digits to show whether it passes."""
    estimate, measure = requirement.cited_value
    numbers = context.numbers
    if estimate.is_rate or isinstance(value, Undefined):
        formatter = numbers.with_digits_for(requirement.is_satisfied_by, value, is_percent=True)
        return formatter.format_percent(value)
    if measure is None:
        return numbers.with_digits_for(requirement.is_satisfied_by, value).format_mean_count(Fraction(value))
    numbers = context.create_number_formatter(measure.metric)
    return numbers.with_digits_for(requirement.is_satisfied_by, value).format_number(value)


def _format_interval(context: ReportContext, requirement: Requirement) -> str:
    estimate = requirement.cited_value.estimate
    if estimate.interval is None:
        return "–"
    lower_bound, upper_bound = estimate.interval
    if upper_bound == math.inf:
        formatter = context.numbers.with_digits_for(requirement.is_satisfied_by, lower_bound)
        return formatter.format_bounds(estimate)
    # A dash between signed limits would read as a minus sign.
    return context.translator.translate_to_string(
        "requirements.signed_range" if requirement.is_delta or lower_bound < 0 else "format.range",
        low=_format_signed_value(context, requirement, lower_bound),
        high=_format_signed_value(context, requirement, upper_bound),
    )
