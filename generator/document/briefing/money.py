"""The topics on money and on the choice between models."""

from ...analysis.leaders import find_headline_analysis
from ...analysis.model import ModelAnalysis
from ...errors import escape_unprintable
from ...formula.exact import Value
from ...i18n.prose import Block, Cell, Paragraph, ParagraphStyle, Span, SpanStyle, TableNode, Text
from ...metrics.costs import SAVING
from ..context import ReportContext
from ..derivations import build_overall_derivation
from ..nodes import Headline
from ..remarks import describe_error_costs, format_money
from .nodes import Topic, TopicKind
from .rates import describe_range

_MAX_LISTED_MODELS = 5


def describe_choice(context: ReportContext) -> tuple[Text, Text]:
    """Return which model ranks first, and whether its lead is significant. Both are empty for one model."""
    analysis, translator = find_headline_analysis(context.analysis), context.translator
    if len(analysis.models) == 1:
        return [], []
    metric = context.metric_names.format_measure(context.model.ranking_measure)
    if len(analysis.top_models) > 1:
        names = tuple(model.evaluation.name for model in analysis.top_models)
        return translator.translate("handout.choice_tied", names=names, metric=metric), []
    is_by_cost = context.model.ranking_measure.metric in context.model.cost_metrics
    choice = translator.translate(
        "handout.choice_cost" if is_by_cost else "handout.choice",
        name=context.evaluation.name,
        n=len(analysis.models),
        metric=metric,
    )
    if not context.numbers.has_intervals:
        return choice, []
    comparisons = [item for item in analysis.ranked_comparisons if context.model in (item.a, item.b)]
    closest = min(comparisons, key=lambda item: analysis.ranks[item.a] + analysis.ranks[item.b])
    other = closest.b if closest.a is context.model else closest.a
    is_significant = closest.ranking_test in closest.list_significant_leads(context.model)
    key = "handout.lead_clear" if is_significant else "handout.lead_unclear"
    return choice, translator.translate(key, name=other.evaluation.name)


def describe_subset(context: ReportContext) -> Text:
    """Return a sentence naming the reported period or test set, or no text if there is only one."""
    if len(find_headline_analysis(context.analysis).models) == len(context.analysis.models):
        return []
    return context.translator.translate("handout.subject", name=context.format_result_name(context.model))


def build_money_topic(context: ReportContext) -> Topic | None:
    """Return the saving and the total cost or, without costs, the table of several models."""
    translator, model = context.translator, context.model
    blocks = _build_model_table(context)
    if not context.evaluation.costs:
        finding = translator.translate(
            "handout.compared", n=len(find_headline_analysis(context.analysis).models)
        )
        return Topic(TopicKind.MODELS, finding, blocks=blocks) if blocks else None

    def format_amount(amount: Value | float) -> str:
        return format_money(context, SAVING, amount, is_compact=True)

    expected_cost, total_cost = model.cost_metrics
    total = format_amount(model.estimate_overall(total_cost).value)
    mean_cost = format_money(context, expected_cost, model.estimate_overall(expected_cost).value)
    mean_text = translator.translate("handout.mean_cost", cost=mean_cost)
    key_numbers = [Headline(translator.translate("handout.total_cost"), total, "", mean_text)]
    calculations = [build_overall_derivation(context, total_cost)]
    finding = translator.translate("handout.errors_cost", cost=total)
    saving = model.saving.estimate
    if saving.number is not None and not model.is_baseline_model:
        reference = describe_reference(context, model)
        key = "handout.saves" if saving.number > 0 else "handout.loses" if saving.number else "handout.even"
        finding = translator.translate(key, amount=format_amount(abs(saving.number)), reference=reference)
        reference_cost = format_amount(model.saving.scope.inputs["reference_cost"])
        saving_range = describe_range(context, saving, format_amount)
        key_numbers = [
            Headline(translator.translate("handout.saving"), format_amount(saving.value), "", saving_range),
            *key_numbers,
            Headline(
                translator.translate("handout.reference_cost", reference=reference), reference_cost, "", []
            ),
        ]
        calculations.append(build_overall_derivation(context, SAVING))
    assumptions = translator.join_sentences(
        describe_subset(context),
        translator.translate("handout.totals_runs" if model.inputs.run_count != 1 else "handout.totals"),
        describe_error_costs(context),
    )
    blocks.append(Paragraph(assumptions, ParagraphStyle.ASIDE))
    return Topic(TopicKind.MONEY, finding, key_numbers, blocks, calculations=calculations)


def describe_reference(context: ReportContext, model: ModelAnalysis) -> Text:
    """Return the phrase for what the saving of `model` is measured from."""
    saving = model.saving
    if saving.constant_class is None:
        return context.translator.translate("format.quoted", text=saving.reference.evaluation.name)
    return describe_constant(context, saving.constant_class)


def describe_constant(context: ReportContext, class_index: int) -> Text:
    """Return the phrase for predicting one class for every sample."""
    return context.translator.translate(
        "handout.constant", label=context.class_names.build_label(class_index)
    )


def _build_model_table(context: ReportContext) -> list[Block]:
    """Return a table of the highest-ranked models and the baseline. Empty for one model."""
    analysis, translator = find_headline_analysis(context.analysis), context.translator
    if len(analysis.models) == 1:
        return []
    models = [
        model
        for index, model in enumerate(analysis.ranked_models)
        if index < _MAX_LISTED_MODELS or model.is_baseline_model
    ]
    panels = context.presentation.select_handout_rates(context.model).panels
    measures = {key: measure for key, measure in panels.items() if key != "handout.guessing"}
    head = [translator.translate("facts.model"), *(translator.translate(f"{key}_label") for key in measures)]
    ranking_measure = context.model.ranking_measure
    has_ranking_column = ranking_measure not in measures.values() and (
        ranking_measure.metric not in context.model.cost_metrics
    )
    if has_ranking_column:
        head.append(context.metric_names.format_measure_title(ranking_measure))
    money_metrics = {}
    if context.evaluation.costs:
        money_metrics = {"handout.total_cost": None, "handout.saving": SAVING}
    head += map(translator.translate, money_metrics)

    rows = []
    for model in models:
        name = escape_unprintable(model.evaluation.name)
        if model.is_baseline_model:
            name = translator.translate_to_string("handout.baseline_name", name=name)
        row_measures = [*measures.values(), *([ranking_measure] if has_ranking_column else [])]
        texts = [
            name,
            *(
                context.numbers.format_in_sentence(model.estimate_reported_measure(measure))
                for measure in row_measures
            ),
        ]
        for metric in money_metrics.values():
            amount = model.estimate_overall(metric or model.cost_metrics.total).value
            texts.append("–" if metric and model.is_baseline_model else format_money(context, SAVING, amount))
        style = SpanStyle.STRONG if model in analysis.top_models else SpanStyle.LABEL
        rows.append([Cell([Span(text, style)]) for text in texts])
    return [TableNode([[Cell(heading) for heading in head]], rows)]
