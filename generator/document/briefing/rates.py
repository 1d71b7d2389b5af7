"""The topics on what a model catches and misses, and the worked fraction."""

from collections.abc import Callable

from ...analysis.findings import FindingKey
from ...figures.charts import Waffles
from ...formula.exact import Undefined
from ...formula.rounding import round_to_units
from ...i18n.prose import Block, Bullets, Paragraph, ParagraphStyle, TableNode, Text
from ...i18n.translator import Translator
from ...metrics import per_class
from ...metrics.metric import Measure
from ...stats.estimate import Estimate
from ..context import ReportContext
from ..derivations import build_class_derivation, build_overall_derivation
from ..findings import build_proportion_placeholders, format_finding
from ..nodes import Derivation, Headline
from ..pooling import describe_pooling, format_replicates
from ..presentation import LeadRate
from ..sections.costs import describe_gain
from ..tables import build_number_table
from .nodes import Topic, TopicKind
from .pictures import build_error_pictures

_MAX_FINDINGS = 2
_MIN_NOTABLE_LIFT = 2
# The findings that describe where a model fails.
_WEAKNESS_FINDING_KEYS = (
    FindingKey.INVALID,
    FindingKey.GROUP_GAP,
    FindingKey.RISK_TOO_HIGH,
    FindingKey.RISK_TOO_LOW,
    FindingKey.OVERCONFIDENT,
    FindingKey.UNDERCONFIDENT,
    FindingKey.NEVER_PREDICTED,
    FindingKey.SINK,
    FindingKey.PAIR,
    FindingKey.PAIRS,
    FindingKey.SMALL_CLASSES,
)


def describe_range(context: ReportContext, estimate: Estimate, format_bound: Callable[[float], str]) -> Text:
    """Return the interval of `estimate` in plain words, or no text if none is shown."""
    if estimate.interval is None or not context.numbers.has_intervals:
        return []
    low, high = map(format_bound, estimate.interval)
    return context.translator.translate("handout.expect", low=low, high=high)


def build_rates_topic(context: ReportContext) -> Topic:
    """Return how often the model is correct, as large numbers and as a chart."""
    translator, model, numbers = context.translator, context.model, context.numbers
    rates = context.presentation.select_handout_rates(model)
    estimates = {key: model.estimate_reported_measure(measure) for key, measure in rates.panels.items()}
    key_numbers = [
        Headline(
            translator.translate(f"{key}_label"),
            numbers.format_percent(estimate.value),
            "",
            describe_range(context, estimate, numbers.format_percent),
        )
        for key, estimate in estimates.items()
    ]
    panels = [_build_waffle_panel(translator, key, estimate) for key, estimate in estimates.items()]
    legend_labels = (
        translator.translate_to_string("handout.key_right"),
        translator.translate_to_string("handout.key_wrong"),
    )
    finding: Text = _describe_lead_value(context, rates.lead) if rates.lead else [panels[0][0]]
    blocks: list[Block] = []
    gains = model.scores.gains if model.scores else None
    if gains and gains.best_point.lift >= _MIN_NOTABLE_LIFT:
        blocks.append(Paragraph(describe_gain(context, gains.best_point)))
    return Topic(
        TopicKind.RATES,
        finding,
        key_numbers,
        blocks,
        Waffles(panels, legend_labels),
        chart_alt=translator.translate_to_string("format.within").join(title for title, _ in panels),
        calculations=[_derive_measure(context, measure) for measure in rates.panels.values()],
    )


def _derive_measure(context: ReportContext, measure: Measure) -> Derivation:
    if measure.class_index is None:
        return build_overall_derivation(context, measure.metric, describe_pooling(context))
    return build_class_derivation(context, measure.metric, measure.class_index, describe_pooling(context))


def _describe_lead_value(context: ReportContext, lead: LeadRate) -> Text:
    """Return the sentence on the reported value of `lead`: a mean over runs or folds, or a pooled value."""
    translator = context.translator
    replicates = context.model.find_mean_breakdown(lead.measure)
    if replicates is None:
        return translator.join_sentences(_describe_pooled_lead(context, lead), describe_pooling(context))
    class_index = lead.measure.class_index
    return translator.translate(
        f"{lead.value_key}_mean",
        share=context.numbers.format_percent(context.model.estimate_reported_measure(lead.measure).value),
        label="" if class_index is None else context.class_names.build_label(class_index),
        replicates=format_replicates(context, replicates),
    )


def _describe_pooled_lead(context: ReportContext, lead: LeadRate) -> Text:
    metric, class_index = lead.measure
    if class_index is not None:
        placeholders = build_proportion_placeholders(context, metric, class_index)
        return context.translator.translate(lead.value_key, **placeholders)
    return context.translator.translate(
        lead.value_key,
        x=int(context.raw_counts.correct_count),
        n=context.raw_counts.sample_count,
        share=context.numbers.format_percent(context.model.estimate_overall(metric).value),
    )


def _build_waffle_panel(translator: Translator, title_key: str, estimate: Estimate) -> tuple[str, int]:
    """Return a title, and how many of 100 dots are filled. Neither shows 0 or 100 unless that is exact."""
    proportion = 0 if isinstance(estimate.value, Undefined) else estimate.value
    units, decimal_places = round_to_units(proportion, 2)
    if decimal_places == 2:
        return translator.translate_to_string(title_key, n=units), units
    # Two decimal places would have rounded the proportion to 0 or 1.
    percentage = translator.numerals.format_units(units, decimal_places - 2)
    dot_count = 1 if proportion < 0.5 else 99
    return translator.translate_to_string(title_key, n=percentage), dot_count


def _build_error_table(context: ReportContext) -> TableNode:
    counts = context.raw_counts
    columns = (counts.support, counts.tp, counts.fn, counts.fp)
    rows = [
        context.numbers.build_row(
            [context.class_names.build_label(class_index)], *(column[class_index] for column in columns)
        )
        for class_index in context.presentation.select_handout_classes(context.model)
    ]
    head = context.metric_names.build_headings(
        "table.class", "handout.cases", "handout.found", "handout.missed", "handout.alarms"
    )
    return build_number_table(context, head, rows, caption=[])


def build_errors_topic(context: ReportContext) -> Topic:
    """Return the errors by class, and the main findings on where the model fails."""
    translator, counts = context.translator, context.raw_counts
    class_indices = context.presentation.select_handout_classes(context.model)
    if not counts.error_count or not class_indices:
        aside = Paragraph(translator.translate("handout.no_errors_caveat"))
        return Topic(TopicKind.ERRORS, translator.translate("handout.error_free"), blocks=[aside])
    class_index = class_indices[0]
    finding = translator.translate(
        "handout.errors" if context.presentation.featured_classes else "handout.weakest",
        label=context.class_names.build_label(class_index),
        fn=int(counts.fn[class_index]),
        fp=int(counts.fp[class_index]),
    )
    blocks: list[Block] = [_build_error_table(context)]
    if findings := [item for item in context.model.findings if item.key in _WEAKNESS_FINDING_KEYS]:
        blocks.append(
            Bullets([[Paragraph(format_finding(context, item))] for item in findings[:_MAX_FINDINGS]])
        )
    notes = translator.join_sentences(
        translator.translate("handout.alarm"),
        translator.translate("handout.unweighted") if context.amounts.is_weighted else [],
        describe_pooling(context),
    )
    blocks.append(Paragraph(notes, ParagraphStyle.ASIDE))
    calculation = _derive_measure(context, Measure(per_class.PRECISION, class_index))
    return Topic(
        TopicKind.ERRORS,
        finding,
        blocks=blocks,
        calculations=[calculation],
        pictures=build_error_pictures(context),
    )


def build_example_topic(context: ReportContext) -> Topic | None:
    """Return the derivation of one class's recall, or None if no class has samples."""
    class_index = context.model.handout_example_class
    if class_index is None:
        return None
    translator = context.translator
    recall = context.model.estimate_per_class(per_class.RECALL)[class_index]
    calculation = _derive_measure(context, Measure(per_class.RECALL, class_index))
    # The reader does not know TP or FN, so the symbolic first step is dropped.
    derivation = Derivation(translator.translate("handout.share_found"), [calculation.chains[0][1:]])
    finding = translator.translate(
        "handout.fraction",
        label=context.class_names.build_label(class_index),
        share=context.numbers.format_percent(recall.value),
    )
    aside = Paragraph(
        translator.join_sentences(translator.translate("handout.term"), describe_pooling(context)),
        ParagraphStyle.ASIDE,
    )
    return Topic(TopicKind.EXAMPLE, finding, blocks=[derivation, aside], calculations=[calculation])
