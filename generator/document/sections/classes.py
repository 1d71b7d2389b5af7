"""The section on the classes: each class's counts, and the derivations of its metrics."""

from collections.abc import Callable, Iterable, Mapping

from ...i18n.prose import (
    Block,
    Bullets,
    Cell,
    ListStyle,
    Paragraph,
    ParagraphStyle,
    Span,
    SpanStyle,
    TableKind,
    TableNode,
    Text,
    to_plain_text,
)
from ...i18n.translator import Translator
from ...metrics import scored
from ...metrics.metric import IntervalFamily, Metric, Outcome
from ..author_notes import render_note
from ..blocks import build_paragraph, build_section, join_paragraph
from ..context import ReportContext
from ..derivations import build_class_derivation, select_forms
from ..findings import build_proportion_placeholders
from ..introductions import introduce_node
from ..nodes import Collapsible, Section, SectionStyle
from ..presentation import ClassLayout
from .class_counts import build_class_counts_group, build_class_counts_line
from .class_table import build_class_table, build_outcome_table, describe_omitted_small_classes
from .error_samples import build_error_samples

_CLASSES_PER_PAGE = 50
# With many classes, a printed report derives the metrics of this many of the weakest.
_MAX_PRINTED_CLASSES = 30


def build_classes_section(context: ReportContext) -> list[Block]:
    """Return the classes section in the layout that the task's presentation names."""
    section = _BUILDERS_BY_LAYOUT[context.presentation.class_layout](context)
    if not context.task.has_confusion_matrix:
        # The samples otherwise follow the matrix.
        section.blocks[:0] = build_error_samples(context)
    return [section]


def build_class_appendix(context: ReportContext) -> list[Block]:
    """Return the tables of all classes for a printed report that derives only some. Otherwise empty."""
    layout = context.layout
    if not layout.is_print or not layout.has_many_classes or layout.is_brief:
        return []
    class_indices = range(context.task.class_count)
    tables: list[Block] = [
        *introduce_node(context, build_class_table(context, class_indices), "cite.classes"),
        *introduce_node(
            context, build_outcome_table(context, class_indices, include_total=True), "cite.counts"
        ),
    ]
    title = context.namespace.add_model_name(context.translator.translate("classes.every"))
    return [Section(context.namespace.build_id("every-class"), title, tables, SectionStyle.COMPACT)]


def describe_metric_symbols(translator: Translator, metric: Metric) -> Text:
    """Return what the symbols in a score-based class metric stand for. Empty for any other metric."""
    if metric not in scored.PER_CLASS_METRICS:
        return []
    return translator.translate(f"metric.{metric.id}.symbols")


def describe_class_metric(context: ReportContext, metric: Metric, class_index: int) -> Text:
    """Return a sentence that states `metric` in terms of a class's counts.

    If the value is undefined or the language has no such sentence, return `describe_metric_symbols`.
    The same applies if the derivation shows only the alternative form, which has no counts.
    """
    translator, amounts = context.translator, context.amounts
    key = f"reading.{metric.id}"
    scope = context.model.inputs.class_scopes[class_index]
    shows_counts = any(form is metric for form in select_forms(context, metric, scope))
    if not scope.is_defined(metric) or not shows_counts or not translator.has_message(key):
        return describe_metric_symbols(translator, metric)
    if metric.interval_family is IntervalFamily.PROPORTION:
        return translator.translate(key, **build_proportion_placeholders(context, metric, class_index))

    count_placeholders: dict[str, str | int] = {}
    for outcome in (Outcome.TP, Outcome.FP, Outcome.FN):
        count = context.counts.outcome_counts[outcome][class_index]
        # An integer lets the translator choose the plural form of its unit.
        count_placeholders[outcome.value] = (
            amounts.format_amount(count) if amounts.is_weighted else int(count)
        )
    estimate = context.model.estimate_per_class(metric)[class_index]
    value = context.numbers.build_cell(estimate, digits=amounts.choose_decimal_places(metric)).text
    label = context.class_names.build_label(class_index)
    return translator.translate(key, label=label, value=value, **count_placeholders)


def _build_event_class_section(context: ReportContext) -> Section:
    """Return the derivations for the event class. Its counts are in the matrix section."""
    class_index = context.presentation.event_class
    blocks = [
        *_build_unobserved_note(context, class_index),
        # The other class has no section, so the author's remarks on it appear here too.
        *_render_author_remarks(context, context.task.classes),
        *_build_metric_derivations(context, class_index, is_first=True),
    ]
    title = context.translator.translate(
        "classes.two_title", label=context.class_names.build_label(class_index)
    )
    return Section(context.class_names.build_section_id(class_index), title, blocks, SectionStyle.DERIVATIONS)


def _build_all_classes_section(context: ReportContext) -> Section:
    layout, presentation = context.layout, context.presentation
    paragraph_keys = list(presentation.class_note_keys)
    if not layout.is_brief:
        paragraph_keys.insert(0, presentation.class_intro_key)
    blocks: list[Block] = [build_paragraph(context.translator, key) for key in paragraph_keys]
    if not layout.has_many_classes:
        blocks += _build_class_sections(context, range(context.task.class_count))
    elif layout.is_screen:
        blocks += _build_paginated_classes(context)
    else:
        blocks += _build_weakest_classes(context)
    return build_section(context, "classes", "classes.title", blocks)


def _build_paginated_classes(context: ReportContext) -> list[Block]:
    """Return an index of pages, then the pages, with `_CLASSES_PER_PAGE` classes each."""
    class_count = context.task.class_count
    pages = []
    for page_number, start in enumerate(range(0, class_count, _CLASSES_PER_PAGE), 1):
        stop = min(start + _CLASSES_PER_PAGE, class_count)
        pages.append(_build_page(context, page_number, range(start, stop)))
    links: list[list[Block]] = [
        [Paragraph([Span(to_plain_text(page.title), link=f"#{page.id}")])] for page in pages
    ]
    introduction = build_paragraph(context.translator, "classes.split", k=class_count)
    return [introduction, Bullets(links, ListStyle.INDEX), *pages]


def _build_page(context: ReportContext, page_number: int, class_indices: range) -> Section:
    translator, names = context.translator, context.class_names.display_names
    page_id = context.namespace.build_id(f"classes-{page_number}")
    name_range = translator.translate_to_string(
        "classes.range", first=names[class_indices[0]], last=names[class_indices[-1]]
    )
    title = to_plain_text(context.namespace.add_model_name([name_range]))
    blocks = [
        *introduce_node(context, build_class_table(context, class_indices), "cite.some_classes"),
        Collapsible(translator.translate("classes.counts"), [build_outcome_table(context, class_indices)]),
        *_build_class_sections(context, class_indices),
    ]
    return Section(page_id, [title], blocks, page=page_id)


def _build_weakest_classes(context: ReportContext) -> list[Block]:
    """Return the sections of the weakest classes, then of any others that the author has remarks on."""
    translator, task = context.translator, context.task
    weakest_classes = context.model.select_weakest_classes(_MAX_PRINTED_CLASSES)
    annotated_classes = [
        class_index
        for class_index, label in enumerate(task.classes)
        if label in context.metadata.remarks and class_index not in weakest_classes
    ]
    introduction = join_paragraph(
        translator,
        translator.translate("classes.shortened", k=len(weakest_classes), all=task.class_count),
        describe_omitted_small_classes(context, weakest_classes),
    )
    return [introduction, *_build_class_sections(context, [*weakest_classes, *annotated_classes])]


def _build_class_sections(context: ReportContext, class_indices: Iterable[int]) -> list[Block]:
    return [
        _build_class_section(context, class_index, is_first=position == 0)
        for position, class_index in enumerate(class_indices)
    ]


def _build_class_section(context: ReportContext, class_index: int, is_first: bool) -> Section:
    blocks = [
        *_build_unobserved_note(context, class_index),
        *_render_author_remarks(context, [context.task.classes[class_index]]),
    ]
    if context.layout.is_brief:
        blocks.append(build_class_counts_line(context, class_index))
    else:
        blocks.append(build_class_counts_group(context, class_index))
    blocks += _build_metric_derivations(context, class_index, is_first)
    section_id = context.class_names.build_section_id(class_index)
    return Section(section_id, [_format_class_heading(context, class_index)], blocks, SectionStyle.CLASS)


def _format_class_heading(context: ReportContext, class_index: int) -> Span:
    name = context.class_names.display_names[class_index]
    # A bare number would look like a section number.
    if name.isdecimal():
        return Span(context.translator.translate_to_string("classes.numbered", label=name), SpanStyle.LABEL)
    return context.class_names.build_label(class_index)


def _build_unobserved_note(context: ReportContext, class_index: int) -> list[Block]:
    if context.counts.is_observed[class_index]:
        return []
    return [build_paragraph(context.translator, "classes.unseen", ParagraphStyle.ASIDE)]


def _render_author_remarks(context: ReportContext, labels: Iterable[str]) -> list[Block]:
    remarks = context.metadata.remarks
    return [*render_note(context, remarks[label]) for label in labels if label in remarks]


def _build_metric_derivations(context: ReportContext, class_index: int, is_first: bool) -> list[Block]:
    """Return the derivations of a class's main metrics, then its secondary metrics in a collapsible block.

    Except on a screen, the fractions are restated in words only if the class `is_first`.
    """
    layout, selection = context.layout, context.metric_selection
    section_id = context.class_names.build_section_id(class_index)
    is_restated = not layout.is_brief and (is_first or layout.is_screen)
    blocks: list[Block] = []
    for metric in selection.main_metrics:
        interpretation = describe_class_metric(context, metric, class_index) if is_restated else []
        blocks.append(
            build_class_derivation(context, metric, class_index, interpretation, f"{section_id}-{metric.id}")
        )
    summary = context.translator.translate("classes.more", n=len(selection.secondary_metrics))
    return blocks + layout.build_collapsible(summary, lambda: _build_secondary_metrics(context, class_index))


def _build_secondary_metrics(context: ReportContext, class_index: int) -> list[Block]:
    """Return their derivations or, with many classes and no `--workings all`, a table of their values."""
    metrics = context.metric_selection.secondary_metrics
    if not metrics:
        return []
    if not context.layout.has_many_classes or context.options.workings == "all":
        return [
            build_class_derivation(
                context, metric, class_index, describe_metric_symbols(context.translator, metric)
            )
            for metric in metrics
        ]
    head = [Cell(heading) for heading in context.metric_names.build_headings("table.metric", "table.value")]
    rows = [
        [
            Cell(context.metric_names.build_link(metric)),
            context.numbers.build_cell(context.model.estimate_per_class(metric)[class_index]),
        ]
        for metric in metrics
    ]
    return [TableNode([head], rows, kind=TableKind.LIST)]


_BUILDERS_BY_LAYOUT: Mapping[ClassLayout, Callable[[ReportContext], Section]] = {
    ClassLayout.ALL_CLASSES: _build_all_classes_section,
    ClassLayout.EVENT_CLASS: _build_event_class_section,
}
