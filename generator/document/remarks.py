"""Sentences on the positive class, the threshold and the costs, which several documents share."""

from ..analysis.citations import resolve_citation
from ..config.option_parsers import THRESHOLD_TARGET_PATTERN, parse_number
from ..data.scores import DecisionThreshold
from ..formula.exact import Undefined, Value
from ..i18n.money import MoneyFormatter
from ..i18n.prose import Text
from ..i18n.translator import PlaceholderValue, Translator
from ..metrics.metric import Metric
from .context import ReportContext


def describe_positive_class(context: ReportContext) -> Text:
    """Return the sentence that names the positive class, or no text if there is none."""
    positive_index = context.task.positive_index
    if positive_index is None:
        return []
    label = context.class_names.build_label(positive_index)
    return context.translator.translate("summary.positive", label=label)


def describe_threshold(context: ReportContext) -> Text:
    """Return which rule selected the threshold, on which rows, and whether it missed its target.

    The text is empty unless a rule selected the threshold.
    """
    translator = context.translator
    threshold = context.evaluation.threshold
    if threshold is None or not threshold.rule:
        return []
    rule, shortfall = _describe_rule(context, threshold)
    selection = translator.translate("decisions.picked", threshold=threshold.display_value, rule=rule)
    return translator.join_sentences(selection, *_describe_tuning_rows(translator, threshold), shortfall)


def _describe_rule(context: ReportContext, threshold: DecisionThreshold) -> tuple[Text, Text]:
    """Return the phrase for the rule of `threshold`, and a sentence if the reported rows miss its target."""
    translator = context.translator
    target_match = THRESHOLD_TARGET_PATTERN.fullmatch(threshold.rule)
    if target_match is None:
        return translator.translate(f"decisions.by_{threshold.rule}"), []

    estimate, measure = resolve_citation(context.model, target_match[1], None, "")
    assert measure is not None
    metric_name = context.metric_names.format_plain_term(measure.metric.id, short=False)
    target = parse_number(target_match[2])
    target_text = context.numbers.format_exact_percent(target)
    rule = translator.translate("decisions.by_target", metric=metric_name, target=target_text)

    shortfall: Text = []
    if threshold.tuning_filter and estimate.number is not None and estimate.number < target:
        formatter = context.numbers.with_digits_for(
            lambda rate: float(rate) < target, estimate.value, is_percent=True
        )
        value = formatter.format_percent(estimate.value)
        shortfall = translator.translate("decisions.short", metric=metric_name, value=value)
    return rule, shortfall


def _describe_tuning_rows(translator: Translator, threshold: DecisionThreshold) -> list[Text]:
    """Return the sentences on the rows that selected `threshold`, and on their overlap with the report's."""
    if threshold.tuning_filter:
        sample_count = threshold.tuning_sample_count
        sentences = [translator.translate("decisions.tuned", rows=threshold.tuning_filter, n=sample_count)]
    else:
        sentences = [translator.translate("decisions.optimistic")]
    if threshold.shared_cluster_count:
        sentences.append(translator.translate("decisions.shared", n=threshold.shared_cluster_count))
    return sentences


def build_cost_placeholders(context: ReportContext) -> dict[str, PlaceholderValue]:
    """Return the model's expected `cost`, and the cost `value` of always predicting the cheapest `label`."""
    constant_prediction = context.model.best_constant_prediction
    metric = context.model.cost_metrics.expected
    return {
        "cost": format_money(context, metric, context.model.estimate_overall(metric).value),
        "value": format_money(context, metric, constant_prediction.mean_cost),
        "label": context.class_names.build_label(constant_prediction.class_index),
    }


def format_money(
    context: ReportContext, metric: Metric, amount: Value | float, is_compact: bool = False
) -> str:
    """Return an `amount` of the cost `metric` with its currency. `is_compact` rounds millions."""
    if isinstance(amount, Undefined):
        return context.numbers.format_number(amount)
    money = MoneyFormatter(context.translator, context.options.currency)
    decimal_places = context.amounts.choose_decimal_places(metric) or 0
    return (money.format_compact if is_compact else money.format_amount)(amount, decimal_places)


def format_cell_cost(context: ReportContext, actual: int, predicted: int) -> str:
    """Return the cost of one sample in a cell of the matrix: an amount, or the column that holds it."""
    column_costs = context.evaluation.column_costs
    if column_costs is not None and actual != predicted and actual in column_costs.column_names:
        return context.translator.translate_to_string(
            "money.column", column=column_costs.column_names[actual]
        )
    money = MoneyFormatter(context.translator, context.options.currency)
    return money.format_rate(context.evaluation.costs[actual][predicted])


def describe_error_costs(context: ReportContext) -> Text:
    """Return the costs of a false negative and a false positive, if only those two cost anything."""
    costs = context.evaluation.costs
    positive_index = context.task.positive_index
    if not costs or positive_index is None:
        return []
    negative_index = 1 - positive_index
    if costs[positive_index][positive_index] or costs[negative_index][negative_index]:
        return []
    return context.translator.translate(
        "decisions.two_costs",
        fn=format_cell_cost(context, positive_index, negative_index),
        fp=format_cell_cost(context, negative_index, positive_index),
    )
