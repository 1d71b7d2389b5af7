"""Builds the Derivation of a formula for a set of inputs."""

from ..formula import notation
from ..formula.exact import Scope, Undefined, Value
from ..formula.math_nodes import MathNode, build_number_node
from ..formula.steps import Relation, derive_steps
from ..formula.tree import Named
from ..i18n.prose import Span, SpanStyle, Text
from ..i18n.translator import capitalize_first
from ..metrics.metric import Metric
from ..stats.estimate import Estimate
from .context import ReportContext
from .nodes import Derivation, TypesetStep


def typeset_formula(context: ReportContext, quantity: Named) -> MathNode:
    """Return the formula of `quantity` in symbols and translated metric names."""
    if quantity not in context.formula_cache:

        def translate_name(metric_id: str) -> str:
            return capitalize_first(context.metric_names.format_plain_term(metric_id))

        numerals = context.translator.numerals
        context.formula_cache[quantity] = notation.typeset_formula(quantity.formula, numerals, translate_name)
    return context.formula_cache[quantity]


def build_derivation(
    context: ReportContext,
    quantity: Named,
    scope: Scope,
    estimate: Estimate | None = None,
    interpretation: Text | None = None,
    id: str = "",
    digits: int | None = None,
    is_rate: bool = False,
) -> Derivation:
    """Return the derivation of `quantity` from the inputs in `scope`.

    The interval of `estimate` follows the result. `digits` overrides the number of decimal places.
    `is_rate` says that `--percent` applies to `quantity`, although it is not a metric.
    """
    metric = quantity if isinstance(quantity, Metric) else None
    is_percent = context.numbers.use_percent and (metric.is_rate if metric else is_rate)
    decimal_places = context.numbers.digits if digits is None else digits

    chains = [
        _build_chain(context, form, scope, decimal_places, is_percent, use_decimals=form is not quantity)
        for form in select_forms(context, quantity, scope)
    ]

    subject: Text | MathNode
    if quantity.symbol:
        subject = notation.typeset_formula(quantity, context.translator.numerals, str)
    else:
        subject = context.metric_names.build_link(quantity)
    outcome = _describe_outcome(context, scope.evaluate(quantity), estimate, digits)
    return Derivation(subject, chains, outcome, interpretation or [], id)


def build_class_derivation(
    context: ReportContext, metric: Metric, class_index: int, interpretation: Text | None = None, id: str = ""
) -> Derivation:
    """Return the derivation of `metric` for one class of the context's model."""
    scope = context.model.inputs.class_scopes[class_index]
    estimate = context.model.estimate_per_class(metric)[class_index]
    digits = context.amounts.choose_decimal_places(metric)
    return build_derivation(context, metric, scope, estimate, interpretation, id, digits)


def build_overall_derivation(
    context: ReportContext, metric: Metric, interpretation: Text | None = None
) -> Derivation:
    """Return the derivation of an overall `metric`. The default `interpretation` defines its symbols."""
    symbols_key = f"metric.{metric.id}.symbols"
    if interpretation is None and context.translator.has_message(symbols_key):
        interpretation = context.translator.translate(symbols_key, k=context.options.top_k)
    return build_derivation(
        context,
        metric,
        context.model.get_overall_scope(metric),
        context.model.estimate_overall(metric),
        interpretation,
        context.namespace.build_id(metric.id),
        context.amounts.choose_decimal_places(metric),
    )


def select_forms(context: ReportContext, quantity: Named, scope: Scope) -> list[Named]:
    """Return the formulas to derive `quantity` by. Standard print has the alternative form alone."""
    layout = context.layout
    if not context.presentation.shows_alternative_forms:
        return [quantity]
    alternative_form = quantity.alternative_form if isinstance(quantity, Metric) else None
    if alternative_form is None or layout.is_brief or not scope.is_defined(alternative_form):
        return [quantity]
    return [quantity, alternative_form] if layout.is_screen or layout.is_full else [alternative_form]


def _build_chain(
    context: ReportContext,
    quantity: Named,
    scope: Scope,
    decimal_places: int,
    is_percent: bool,
    use_decimals: bool = False,
) -> list[TypesetStep]:
    """Return the steps from the formula of `quantity` to its value, and to its percentage if `is_percent`."""
    # `--percent` shows one more digit than a decimal has.
    digits = decimal_places + 1 if is_percent else decimal_places
    worked_steps = derive_steps(quantity, scope, digits, use_decimals)
    chain: list[TypesetStep] = [
        (Relation.EQUAL, typeset_formula(context, quantity)),
        *notation.typeset_steps(worked_steps, context.translator.numerals),
    ]
    if is_percent and scope.is_defined(quantity):
        chain.append((Relation.EQUAL, build_number_node(context.numbers.format_percent(worked_steps.value))))
    return chain


def _describe_outcome(
    context: ReportContext, value: Value, estimate: Estimate | None, digits: int | None
) -> Text:
    """Return why `value` is undefined, if it is, and the interval of `estimate`, if it has one."""
    outcome: Text = []
    if isinstance(value, Undefined):
        key = "working.infinite" if value.is_infinite else "working.undefined"
        reason = context.translator.translate(f"reason.{value.reason}")
        outcome += context.translator.translate(key, reason=reason)
    if estimate and estimate.interval and not context.options.no_intervals:
        if outcome:
            outcome.append(" ")
        outcome.append(Span(context.numbers.format_interval(estimate, digits), SpanStyle.MUTED))
    return outcome
