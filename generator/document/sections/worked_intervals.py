"""The derivations of a design's intervals from their standard errors, and of a mean over runs or folds."""

from typing import assert_never

from ...analysis.breakdowns import ReplicateBreakdown
from ...analysis.interval_terms import (
    BetaTerms,
    IntervalTerms,
    WaldTerms,
    build_wald_terms,
    list_design_interval_terms,
)
from ...data.design import DesignRole
from ...i18n.prose import Block, Paragraph, Text
from ...metrics import intervals
from ...metrics.differences import MEAN, STANDARD_DEVIATION
from ...metrics.metric import Measure
from ..blocks import join_paragraph
from ..context import ReportContext
from ..derivations import build_derivation
from ..pooling import build_mean_id, describe_pooling

# A standard error is small, and the steps after it need its significant digits.
_EXTRA_DIGITS = 2
_DEGREES_OF_FREEDOM_DIGITS = 2


def build_design_interval_blocks(context: ReportContext) -> list[Block]:
    """Return an interval of the design, derived from its standard error. Empty for independent samples."""
    if context.options.no_intervals:
        return []
    # With runs, the reported interval is that of their mean.
    if context.evaluation.design.is_iid or context.model.run_breakdown:
        return []
    blocks = []
    for terms in list_design_interval_terms(context.model):
        name = context.metric_names.format_measure(terms.measure)
        if terms.measure.class_index is not None:
            label = context.class_names.build_label(terms.measure.class_index)
            name = context.translator.translate("classes.of_model", label=name, model=label)
        if basis := describe_pooling(context, "pooled.basis"):
            name = context.translator.translate("pooled.qualified", text=name, basis=basis)
        blocks += _build_interval_blocks(context, terms, name)
    return blocks


def build_mean_blocks(context: ReportContext, breakdown: ReplicateBreakdown) -> list[Block]:
    """Return the derivation of each headline's mean over `breakdown`, and of the interval of the first."""
    model = context.model
    measures = [
        measure for measure in model.headline_measures if model.find_mean_breakdown(measure) is breakdown
    ]
    if not measures:
        return _build_mean_derivation(context, breakdown, Measure(model.primary_metric), is_headline=False)
    first_measure, *other_measures = measures
    return [
        *_build_mean_derivation(context, breakdown, first_measure, is_headline=True),
        *_build_mean_interval_blocks(context, breakdown, first_measure),
        *(
            *_build_mean_derivation(context, breakdown, measure, is_headline=True)
            for measure in other_measures
        ),
    ]


def _build_mean_derivation(
    context: ReportContext, breakdown: ReplicateBreakdown, measure: Measure, is_headline: bool
) -> list[Block]:
    """Return the derivation of the mean of `measure`, if it has one."""
    scope, estimate = breakdown.build_mean_scope(measure), breakdown.estimate_mean(measure)
    if scope is None or estimate is None:
        return []
    metric_name = context.metric_names.format_measure(measure)
    derivation = build_derivation(
        context,
        MEAN,
        scope,
        estimate,
        context.translator.translate("design.mean_symbols", metric=metric_name),
        build_mean_id(context, measure) if is_headline else "",
        is_rate=estimate.is_rate,
    )
    return [derivation]


def _build_mean_interval_blocks(
    context: ReportContext, breakdown: ReplicateBreakdown, measure: Measure
) -> list[Block]:
    """Return the derivations from the standard deviation of `measure` to the limits of its mean."""
    if context.options.no_intervals:
        return []
    translator = context.translator
    scope, estimate = breakdown.build_mean_scope(measure), breakdown.estimate_mean(measure)
    assert scope is not None and estimate is not None
    deviation_text = translator.translate("design.sd_symbols")
    blocks: list[Block] = [
        build_derivation(context, STANDARD_DEVIATION, scope, interpretation=deviation_text)
    ]
    if "se" not in scope.inputs:
        return blocks

    metric_name = context.metric_names.format_measure(measure)
    is_run = breakdown.role is DesignRole.RUN
    standard_error = intervals.RUN_STANDARD_ERROR if is_run else intervals.FOLD_STANDARD_ERROR
    text = translator.translate(f"design.{breakdown.role}_error_symbols", metric=metric_name)
    digits = context.numbers.digits + _EXTRA_DIGITS
    blocks.append(build_derivation(context, standard_error, scope, interpretation=text, digits=digits))
    if is_run and "df" in scope.inputs:
        text = translator.translate("design.hillis_symbols")
        formula, digits = intervals.RUN_DEGREES_OF_FREEDOM, _DEGREES_OF_FREEDOM_DIGITS
        blocks.append(build_derivation(context, formula, scope, interpretation=text, digits=digits))
    if terms := build_wald_terms(measure, estimate, context.model.interval_calculator):
        name = translator.translate("design.mean_metric", metric=metric_name)
        blocks += _build_interval_blocks(context, terms, name)
    return blocks


def _build_interval_blocks(context: ReportContext, terms: IntervalTerms, name: Text) -> list[Block]:
    """Return the inputs of the interval of the quantity called `name`, and the steps to its limits."""
    match terms:
        case WaldTerms():
            steps = _build_wald_steps(context, terms)
        case BetaTerms():
            steps = _build_beta_steps(context, terms)
        case _:
            assert_never(terms)
    return [_describe_inputs(context, terms, name), *steps]


def _describe_inputs(context: ReportContext, terms: IntervalTerms, name: Text) -> Paragraph:
    translator, inputs = context.translator, terms.scope.inputs
    digits = _choose_digits(context, terms) + _EXTRA_DIGITS
    introduction = translator.translate(
        "interval.introduction",
        level=context.numbers.confidence_label,
        metric=name,
        value=translator.format_decimal(inputs["value"], digits),
        se=translator.format_decimal(inputs["se"], digits),
    )
    critical_value = translator.format_decimal(inputs["t"], context.numbers.digits + _EXTRA_DIGITS)
    degrees_of_freedom = terms.estimate.degrees_of_freedom
    if degrees_of_freedom is None:
        return join_paragraph(
            translator, introduction, translator.translate("interval.normal", t=critical_value)
        )
    is_integer = degrees_of_freedom == int(degrees_of_freedom)
    count = translator.format_decimal(degrees_of_freedom, 0 if is_integer else _DEGREES_OF_FREEDOM_DIGITS)
    quantile = translator.translate("interval.student", df=count, t=critical_value)
    return join_paragraph(translator, introduction, quantile)


def _choose_digits(context: ReportContext, terms: IntervalTerms) -> int:
    """Return the decimal places of the limits of `terms`, as the rest of the report prints them."""
    digits = context.amounts.choose_decimal_places(terms.measure.metric)
    return context.numbers.digits if digits is None else digits


def _build_wald_steps(context: ReportContext, terms: WaldTerms) -> list[Block]:
    translator, scope = context.translator, terms.scope
    digits = _choose_digits(context, terms)
    steps: list[Block] = []
    if terms.is_logit:
        factor = translator.format_decimal(scope.inputs["factor"], digits + _EXTRA_DIGITS)
        text = translator.translate("interval.logit", factor=factor)
        margin = intervals.LOGIT_MARGIN
        steps.append(
            build_derivation(context, margin, scope, interpretation=text, digits=digits + _EXTRA_DIGITS)
        )
    for limit in intervals.LOGIT_LIMITS if terms.is_logit else intervals.SYMMETRIC_LIMITS:
        steps.append(build_derivation(context, limit, scope, digits=digits, is_rate=terms.estimate.is_rate))
    return steps


def _build_beta_steps(context: ReportContext, terms: BetaTerms) -> list[Block]:
    translator, numbers = context.translator, context.numbers
    steps: list[Block] = []
    if terms.scope.is_defined(intervals.EFFECTIVE_TRIALS):
        text = translator.translate("interval.effective_size")
        steps.append(build_derivation(context, intervals.EFFECTIVE_TRIALS, terms.scope, interpretation=text))
    low, high = map(numbers.format_exact_percent, terms.tail_probabilities)
    limits = translator.translate(
        "interval.beta",
        m=numbers.format_number(terms.trial_count),
        x=numbers.format_number(terms.success_count),
        low=low,
        high=high,
        bounds=numbers.format_bounds(terms.estimate),
    )
    replacement = translator.translate("interval.capped") if terms.is_size_replaced else []
    return [*steps, join_paragraph(translator, replacement, limits)]
