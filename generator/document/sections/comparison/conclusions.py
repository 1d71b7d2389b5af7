"""The outcome of comparing models, as sentences."""

from collections.abc import Sequence

from ....analysis.comparison import Comparison
from ....analysis.model import ModelAnalysis
from ....analysis.model_tests import ComparisonMethod, ModelTest
from ....i18n.prose import Text
from ....metrics.metric import Direction, Measure
from ...context import ReportContext
from ...findings import format_largest_difference
from ...pooling import describe_mean, describe_pooling, describe_value_basis
from .names import format_model_name


def format_reported_value(
    context: ReportContext, model: ModelAnalysis, measure: Measure, has_interval: bool = True
) -> Text:
    """Return the reported value of `measure`, with its basis and its interval in parentheses."""
    translator, numbers = context.translator, context.create_number_formatter(measure.metric)
    estimate = model.estimate_reported_measure(measure)
    value: Text = [numbers.format_in_sentence(estimate)]
    qualifiers = [describe_value_basis(context.with_model(model), measure)]
    if has_interval and estimate.interval and numbers.has_intervals and not translator.is_plain_language:
        qualifiers.append([numbers.format_interval(estimate)])
    basis = translator.join_items([qualifier for qualifier in qualifiers if qualifier])
    return translator.translate("pooled.qualified", text=value, basis=basis) if basis else value


def describe_top_model(context: ReportContext) -> Text:
    """Return the sentences that name the top-ranked models with their value, and any baseline."""
    translator = context.translator
    top_models = context.analysis.top_models
    measure = top_models[0].ranking_measure
    value = format_reported_value(context, top_models[0], measure, has_interval=len(top_models) == 1)
    names = [translator.translate("format.quoted", text=format_model_name(model)) for model in top_models]
    sentence = translator.translate(
        "comparison.top" if len(top_models) == 1 else "comparison.tied",
        names=translator.join_items(names, last_separator_key="format.between_last"),
        metric=context.metric_names.format_measure(measure),
        value=value,
    )
    if baseline_model := context.analysis.baseline_model:
        baseline_sentence = translator.translate(
            "comparison.baseline", name=format_model_name(baseline_model)
        )
        return translator.join_sentences(sentence, baseline_sentence)
    return sentence


def describe_leading_comparison(context: ReportContext) -> Text:
    """Return the top-ranked model, and briefly how it compares with the next one."""
    comparison = context.analysis.ranked_comparisons[0]
    return context.translator.join_sentences(
        describe_top_model(context), describe_comparison(context, comparison, is_brief=True)
    )


def describe_comparison(context: ReportContext, comparison: Comparison, is_brief: bool = False) -> Text:
    """Return whether the higher-ranked model's lead is significant, then each significant lead of either.

    If `is_brief`, only a model's first lead has numbers.
    """
    if context.options.no_intervals:
        return _describe_test(context, comparison, comparison.ranking_test, "comparison.both_values")
    if not comparison.significant_tests:
        return _describe_no_difference(context, comparison, is_brief)

    sentences = []
    ranking_test = comparison.ranking_test
    if ranking_test.p_value is not None and ranking_test not in comparison.significant_tests:
        sentences.append(_describe_test(context, comparison, ranking_test, "comparison.lead_not_significant"))
    leads_by_model = [
        leads
        for model in context.analysis.ranked_models
        if (leads := comparison.list_significant_leads(model))
    ]
    for leads in leads_by_model:
        sentences += _describe_leads(context, comparison, leads, is_brief)
    if len(leads_by_model) > 1 and not context.evaluation.costs:
        sentences.append(context.translator.translate("comparison.trade_off"))
    return context.translator.join_sentences(*sentences)


def describe_other_leads(
    context: ReportContext, model: ModelAnalysis, comparisons: Sequence[Comparison]
) -> Text:
    """Return a sentence that lists the significant leads of `model` in `comparisons`, if it has any."""
    if context.options.no_intervals:
        return []
    translator = context.translator
    items = []
    for comparison in comparisons:
        if leads := comparison.list_significant_leads(model):
            trailing_model = comparison.a if model is comparison.b else comparison.b
            name = translator.translate("format.quoted", text=format_model_name(trailing_model))
            metrics = context.metric_names.format_measures([test.measure for test in leads])
            items.append(translator.translate("pooled.qualified", text=name, basis=metrics))
    if not items:
        return []
    others = translator.join_items(items, last_separator_key="format.between_last")
    return translator.translate("comparison.leads", ahead=format_model_name(model), others=others)


def _describe_leads(
    context: ReportContext, comparison: Comparison, leads: Sequence[ModelTest], is_brief: bool
) -> list[Text]:
    """Return the sentences on `leads`, the significant tests in which one model leads."""
    first_test, *other_tests = leads
    is_loss = first_test.measure.metric.direction is Direction.LOWER
    key = "comparison.lower" if is_loss else "comparison.higher"
    sentences = [_describe_test(context, comparison, first_test, key)]
    if not is_brief:
        sentences += [_describe_test(context, comparison, test, "comparison.also") for test in other_tests]
    elif other_tests:
        metrics = context.metric_names.format_measures([test.measure for test in other_tests])
        sentences.append(context.translator.translate("comparison.also_in", metrics=metrics))
    return sentences


def _describe_no_difference(context: ReportContext, comparison: Comparison, is_brief: bool) -> Text:
    """Return the sentences on a comparison without a significant test, and on what it does not rule out."""
    test = comparison.strongest_test
    if test.p_value is None:
        return _describe_test(context, comparison, test, "comparison.untested")
    if test.difference.interval is None:
        return _describe_test(context, comparison, test, "comparison.equal")
    sentences = [_describe_test(context, comparison, test, "comparison.no_difference")]
    least_certain_test = comparison.least_certain_test
    if least_certain_test is not None and least_certain_test is not test and not is_brief:
        sentences.append(_describe_test(context, comparison, least_certain_test, "comparison.widest"))
    return context.translator.join_sentences(*sentences)


def _describe_test_basis(context: ReportContext, comparison: Comparison, test: ModelTest) -> Text:
    """Return whether `test` compares means or pooled values, or no text without runs or folds."""
    model = comparison.b if comparison.b.replicate_breakdowns else comparison.a
    breakdowns = {ComparisonMethod.FOLDS: model.fold_breakdown, ComparisonMethod.RUNS: model.run_breakdown}
    if breakdown := breakdowns.get(test.method):
        return describe_mean(context, breakdown)
    return describe_pooling(context.with_model(model), "pooled.basis")


def _describe_test(context: ReportContext, comparison: Comparison, test: ModelTest, key: str) -> Text:
    """Return the message `key` on `test`, with the difference taken as leading model minus trailing model."""
    numbers, metric_names = context.create_number_formatter(test.measure.metric), context.metric_names
    leading_model = comparison.get_leading_model(test)
    if leading_model is comparison.b:
        trailing_model, difference = comparison.a, test.difference
    else:
        trailing_model, difference = comparison.b, -test.difference
    tested_measures = [other.measure for other in comparison.tests if other.p_value is not None]
    p_value = None if test.p_value is None else test.adjusted_p_value
    high, low = numbers.format_unequal_pair(
        test.estimate_compared_value(leading_model), test.estimate_compared_value(trailing_model)
    )
    evidence = numbers.format_evidence(difference, p_value, test.adjusted_p_value != test.p_value)
    if basis := _describe_test_basis(context, comparison, test):
        evidence = [*basis, context.translator.translate_to_string("format.within"), *evidence]
    return context.translator.translate(
        key,
        ahead=format_model_name(leading_model),
        behind=format_model_name(trailing_model),
        high=high,
        low=low,
        evidence=evidence,
        metric=metric_names.format_measure(test.measure),
        metrics=metric_names.format_measures(tested_measures),
        most=format_largest_difference(numbers, difference),
        n=len(tested_measures),
    )
