"""The glossary: what the counts, the metrics, the averages and the intervals mean."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...formula.steps import Relation
from ...i18n.prose import (
    Block,
    Cell,
    Paragraph,
    ParagraphStyle,
    Span,
    SpanStyle,
    TableNode,
    Text,
    merge_spans,
)
from ...i18n.translator import Translator
from ...metrics import per_class
from ...metrics.metric import Metric, Outcome
from ..context import ReportContext
from ..derivations import typeset_formula
from ..layout import Layout
from ..nodes import Collapsible, Derivation, Section, SectionStyle, walk_blocks
from .class_counts import build_two_by_two_table


def build_glossary_section(context: ReportContext, preceding_blocks: Sequence[Block]) -> list[Block]:
    """Return the glossary of the main metrics, and of those linked from `preceding_blocks`."""
    translator, layout = context.translator, context.layout
    links = _collect_derivation_links(preceding_blocks)
    main_metrics = [
        metric for metric in context.metric_selection.main_metrics if metric in per_class.MAIN_METRICS
    ]
    other_metrics = [metric for metric in _list_linked_metrics(context, links) if metric not in main_metrics]

    blocks: list[Block] = [_build_topic_entry(context, "counts", _build_outcome_legend(context))]
    blocks += [_build_metric_entry(context, metric) for metric in main_metrics]
    if "#meaning-averages" in links:
        blocks.append(_build_topic_entry(context, "averages"))
    if not context.options.no_intervals:
        blocks.append(_build_topic_entry(context, "intervals"))

    other_entries: list[Block] = [_build_metric_entry(context, metric) for metric in other_metrics]
    if other_entries and layout.is_screen and not layout.is_full:
        blocks.append(Collapsible(translator.translate("meaning.others"), other_entries))
    else:
        blocks += other_entries
    return [Section("meaning", translator.translate("meaning.title"), blocks)]


def _collect_derivation_links(blocks: Sequence[Block]) -> set[str]:
    """Return the link targets in the subjects of the derivations among `blocks`."""
    links: set[str] = set()
    for block in walk_blocks(blocks):
        if isinstance(block, Derivation) and isinstance(block.subject, list):
            links.update(run.link for run in block.subject if isinstance(run, Span))
    return links


def _list_linked_metrics(context: ReportContext, links: Collection[str]) -> list[Metric]:
    """Return the metrics whose entry is among `links`, without the averages, which share one entry."""
    metrics: list[Metric] = []
    for model in context.analysis.models:
        metrics += [*model.class_metrics, *model.count_metrics, *model.score_metrics, *model.decision_metrics]
    return [
        metric
        for metric in dict.fromkeys(metrics)
        if metric.averaged_metric is None
        and f"#meaning-{context.metric_names.resolve_message_key(metric)}" in links
    ]


def _is_condensed(layout: Layout) -> bool:
    """Return whether an entry has only its first paragraph, as in print below full detail."""
    return not layout.is_screen and not layout.is_full


def _build_topic_entry(context: ReportContext, topic: str, illustrations: Sequence[Block] = ()) -> Section:
    translator = context.translator
    first_block, *other_blocks = translator.translate_explanation(
        topic, level=context.numbers.confidence_label
    )
    title = translator.translate(f"meaning.{topic}")
    return _build_entry(context, topic, title, [first_block, *illustrations, *other_blocks])


def _build_metric_entry(context: ReportContext, metric: Metric) -> Section:
    metric_names, options = context.metric_names, context.options
    key = metric_names.resolve_message_key(metric)
    blocks = list(context.translator.translate_explanation(key, beta=options.beta, k=options.top_k))
    if metric in per_class.MAIN_METRICS:
        formula_step = (Relation.EQUAL, typeset_formula(context, metric))
        blocks.insert(1, Derivation(metric_names.format_title(metric, short=True), [[formula_step]]))
    title = [*metric_names.format_title(metric), *_format_english_name(context, metric)]
    return _build_entry(context, key, title, blocks)


def _format_english_name(context: ReportContext, metric: Metric) -> Text:
    """Return the English name that follows a translated one. Empty if the translated name includes it."""
    translator, options = context.translator, context.options
    key = context.metric_names.resolve_message_key(metric)
    name = context.metric_names.format_plain_title(metric)
    full_english_name = translator.english.translate_to_string(
        f"metric.{key}.name", beta=options.beta, k=options.top_k
    )
    english_name = full_english_name.partition(" (")[0]
    ends_with_abbreviation = name.endswith((")", "）"))
    if ends_with_abbreviation or _normalize_name(english_name) in _normalize_name(name):
        return []
    return [Span(translator.translate_to_string("format.english", name=english_name), SpanStyle.MUTED)]


def _normalize_name(name: str) -> str:
    return name.casefold().replace("-", " ")


def _build_entry(context: ReportContext, key: str, title: Text, blocks: list[Block]) -> Section:
    first_block = blocks[0]
    if _is_condensed(context.layout) and isinstance(first_block, Paragraph):
        paragraph = _build_condensed_paragraph(context.translator, title, first_block.text)
        return Section(f"meaning-{key}", [], [paragraph], SectionStyle.DEFINITION)
    return Section(f"meaning-{key}", title, blocks, SectionStyle.DEFINITION)


def _build_condensed_paragraph(translator: Translator, title: Text, definition: Text) -> Paragraph:
    """Return `title` in bold, followed by `definition` with its bold removed."""
    bold_title: Text = [replace(span, style=span.style or SpanStyle.STRONG) for span in merge_spans(title)]
    regular_definition: Text = [
        run.text if isinstance(run, Span) and run.style is SpanStyle.STRONG else run for run in definition
    ]
    text = translator.translate("format.fact", name=bold_title, value=regular_definition)
    return Paragraph(text, ParagraphStyle.ENTRY)


def _build_outcome_legend(context: ReportContext) -> list[TableNode]:
    """Return the table that names TP, FP, FN and TN. Empty in a condensed glossary."""
    if _is_condensed(context.layout):
        return []
    translator = context.translator
    cells = {
        outcome: Cell(
            outcome.upper(), note=translator.translate_to_string(f"count.{outcome}"), role=outcome.value
        )
        for outcome in Outcome
    }
    labels = [
        Span(translator.translate_to_string(key)) for key in ("meaning.this_class", "meaning.another_class")
    ]
    return [build_two_by_two_table(context, labels, cells)]
