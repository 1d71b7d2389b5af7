"""The section that tabulates and plots all classes, and the per-class tables that other sections share."""

from collections.abc import Sequence

import numpy as np

from ...analysis.confusion_matrix import CountArray
from ...data.arrays import BoolArray
from ...figures.charts import DotPlot, Scatter, Strip
from ...i18n.prose import Block, Cell, Paragraph, Span, TableNode, Text
from ...metrics import per_class, scored
from ...metrics.averages import AVERAGED_METRICS
from ...metrics.metric import AverageKind
from ..amounts import AmountFormatter
from ..blocks import build_figure, build_section, describe_interval_lines
from ..context import ReportContext
from ..interpretations import describe_class_extremes, describe_weakest_class_confusion
from ..introductions import introduce_node
from ..nodes import FigureNode, Section, SectionStyle
from ..tables import build_number_table, build_outcome_headings

_PLOTTED_METRICS = (per_class.PRECISION, per_class.RECALL, per_class.F1)
_WEAKEST_CLASS_COUNT = 20
# A table of more classes makes a page of over 1 MB.
_MAX_SORTABLE_CLASSES = 2_000


def build_class_table_section(context: ReportContext) -> list[Block]:
    """Return the section with the table and the plots of the classes' main metrics."""
    if context.layout.fits_matrix_table:
        class_indices = range(context.task.class_count)
        blocks = introduce_class_table(
            context, build_class_table(context, class_indices, include_averages=True)
        )
        if not context.layout.is_brief:
            plot = _build_dot_plot(context, class_indices, "glance.plot")
            blocks += introduce_node(
                context, plot, "cite.class_plot", describe_class_extremes(context, per_class.RECALL)
            )
    else:
        blocks = _build_weakest_class_blocks(context)
    return [build_section(context, "glance", "glance.title", blocks)]


def introduce_class_table(context: ReportContext, table: TableNode) -> list[Block]:
    """Return `table` after a paragraph on the best class, the weakest, and what that is confused with."""
    main_metrics = context.metric_selection.main_metrics
    if per_class.F1 in main_metrics:
        findings = [describe_class_extremes(context, per_class.F1), describe_weakest_class_confusion(context)]
    else:
        findings = [describe_class_extremes(context, metric) for metric in main_metrics[:1]]
    is_abridged = context.layout.has_many_classes and len(table.rows) < context.task.class_count
    return introduce_node(context, table, "cite.weakest" if is_abridged else "cite.classes", *findings)


def describe_omitted_small_classes(context: ReportContext, weakest_classes: list[int]) -> Text:
    """Return a sentence if classes too small to rank score lower than `weakest_classes`. Otherwise empty."""
    if weakest_classes == context.model.classes_by_f1[: len(weakest_classes)]:
        return []
    return context.translator.translate("finding.smaller_left_out")


def build_class_table(
    context: ReportContext,
    class_indices: Sequence[int],
    caption_key: str = "glance.caption",
    include_averages: bool = False,
) -> TableNode:
    """Return a table of the support and main metrics of `class_indices`.

    With `include_averages` it ends with the averages over all classes, and has a file name for the paper kit.
    """
    translator, numbers = context.translator, context.numbers
    metrics = context.metric_selection.main_metrics
    columns = [
        (context.model.estimate_per_class(metric), context.amounts.choose_decimal_places(metric))
        for metric in metrics
    ]
    rows = [
        [
            context.class_names.build_link_cell(class_index),
            numbers.build_count_cell(context.raw_counts.support[class_index]),
            *(numbers.build_cell(estimates[class_index], digits=digits) for estimates, digits in columns),
        ]
        for class_index in class_indices
    ]
    head = context.metric_names.build_headings("table.class", "table.support", *metrics)
    caption = translator.translate(caption_key, k=len(class_indices))
    notes = [translator.translate("glance.support_note")]
    if not include_averages:
        return build_number_table(context, head, rows, caption, notes=notes)

    foot = [_build_average_row(context, kind) for kind in context.task.average_kinds]
    if foot and _has_undefined_average_terms(context):
        notes.append(translator.translate(f"method.undefined_{context.options.undefined}"))
    return build_number_table(context, head, rows, caption, foot, name="classes", notes=notes)


def build_abridged_class_table(context: ReportContext) -> TableNode:
    """Return the table of the featured classes, of all classes or, of many, of the weakest."""
    if featured_classes := context.presentation.featured_classes:
        return build_class_table(context, featured_classes)
    if context.layout.has_many_classes and not context.layout.is_paper:
        weakest_classes = context.model.select_weakest_classes(_WEAKEST_CLASS_COUNT)
        return build_class_table(context, weakest_classes, "glance.weakest", include_averages=True)
    return build_class_table(context, range(context.task.class_count), include_averages=True)


def build_featured_class_tables(context: ReportContext) -> list[TableNode]:
    """Return a table of metrics for each featured class, for the paper kit and the terminal."""
    return [
        _build_single_class_table(context, class_index)
        for class_index in context.presentation.featured_classes
    ]


def build_outcome_table(
    context: ReportContext, class_indices: Sequence[int], include_total: bool = False
) -> TableNode:
    """Return a table of the counts of `class_indices`, which are the terms of each sum over the classes.

    With `include_total` it ends with the unscored labels and the totals, and is part of the paper kit.
    """
    translator, numbers, task = context.translator, context.numbers, context.task
    # Only the metrics that use true negatives sum over the unscored labels.
    counts = context.counts.full_axis if task.has_true_negatives else context.counts
    columns = [
        *(counts.outcome_counts[outcome] for outcome in task.outcomes),
        counts.support,
        counts.predicted_counts,
    ]
    rows = [_build_outcome_row(context, columns, class_index) for class_index in class_indices]
    head = [
        translator.translate_to_string("table.class"),
        *build_outcome_headings(task.outcomes),
        "r = TP + FN",
        "c = TP + FP",
    ]
    caption = translator.translate("overall.terms")
    if not include_total:
        return build_number_table(context, head, rows, caption)

    # The sums over the classes, as in a micro average, exclude the unscored labels. Those over the rows of
    # the matrix, as in kappa, include them.
    is_class = np.arange(counts.class_count) < task.class_count
    unscored_indices = np.flatnonzero(counts.is_observed & ~is_class).tolist()

    def build_total_row(key: str, is_summed: BoolArray) -> list[Cell]:
        totals = [_build_total_cell(context.amounts, column[is_summed]) for column in columns]
        return numbers.build_row(translator.translate_to_string(key), *totals)

    foot = []
    if unscored_indices:
        foot.append(build_total_row("overall.class_total", counts.is_observed & is_class))
        foot += [_build_outcome_row(context, columns, index) for index in unscored_indices]
    foot.append(build_total_row("axis.total", counts.is_observed))
    notes = [] if counts.is_observed[is_class].all() else [translator.translate("overall.unseen_terms")]
    return build_number_table(context, head, rows, caption, foot, name="counts", notes=notes)


def _build_outcome_row(context: ReportContext, columns: Sequence[CountArray], index: int) -> list[Cell]:
    cells = [context.amounts.build_cell(column[index]) for column in columns]
    return context.numbers.build_row(context.class_names.build_link_cell(index), *cells)


def _build_total_cell(amounts: AmountFormatter, values: CountArray) -> Cell:
    if amounts.is_weighted:
        return amounts.build_cell(values.sum())
    # Python integers cannot overflow.
    return amounts.build_cell(sum(values.tolist()))


def _build_average_row(context: ReportContext, kind: AverageKind) -> list[Cell]:
    model, numbers = context.model, context.numbers
    name = context.translator.translate_to_string(f"average.{kind}.name")
    target_id = context.namespace.build_id(f"{kind}_precision")
    row = [
        Cell([Span(name, link=f"#{target_id}")]),
        numbers.build_count_cell(context.raw_counts.support.sum()),
    ]
    for metric in context.metric_selection.main_metrics:
        if metric in AVERAGED_METRICS:
            row.append(numbers.build_cell(model.estimate_overall(model.define_average(kind, metric))))
        else:
            row.append(Cell(""))
    return row


def _has_undefined_average_terms(context: ReportContext) -> bool:
    return any(
        context.model.find_undefined_classes(AverageKind.MACRO, metric)
        for metric in context.metric_selection.main_metrics
        if metric in AVERAGED_METRICS
    )


def _build_single_class_table(context: ReportContext, class_index: int) -> TableNode:
    translator, selection = context.translator, context.metric_selection
    score_metrics = [metric for metric in selection.secondary_metrics if metric in scored.PER_CLASS_METRICS]
    metrics = [*selection.main_metrics, *score_metrics]
    caption = translator.translate("classes.two_caption", label=context.class_names.build_label(class_index))
    notes = []
    if prevalence := context.options.prevalence:
        metrics += per_class.PREVALENCE_ADJUSTED_METRICS
        assumption = translator.translate(
            "overall.assumed", assumed=context.numbers.format_exact_percent(prevalence)
        )
        notes.append(assumption)
    rows = [
        context.numbers.build_row(
            context.metric_names.format_title(metric), context.model.estimate_per_class(metric)[class_index]
        )
        for metric in metrics
    ]
    head = context.metric_names.build_headings("table.metric", "table.value")
    return build_number_table(context, head, rows, caption, name="classes", notes=notes)


def _build_weakest_class_blocks(context: ReportContext) -> list[Block]:
    """Return the section's blocks when there are too many classes to plot them all."""
    translator, layout = context.translator, context.layout
    weakest_classes = context.model.select_weakest_classes(_WEAKEST_CLASS_COUNT)
    omission_note = describe_omitted_small_classes(context, weakest_classes)
    dot_plot = _build_dot_plot(context, weakest_classes, "glance.weakest_plot")
    dot_plot.notes = translator.join_sentences(dot_plot.notes, omission_note)
    if layout.has_many_classes and not layout.is_paper:
        table = build_class_table(context, weakest_classes, "glance.weakest", include_averages=True)
        table.notes = translator.join_sentences(table.notes, omission_note)
    else:
        table = build_class_table(context, range(context.task.class_count), include_averages=True)
    return [
        *introduce_node(context, dot_plot, "cite.class_plot"),
        *introduce_node(context, _build_support_scatter(context), "cite.spread"),
        *introduce_class_table(context, table),
        *_build_full_table_page(context),
    ]


def _build_full_table_page(context: ReportContext) -> list[Block]:
    """Return a link to a separate page with a sortable table of all classes, and that page, if it applies."""
    translator, layout, class_count = context.translator, context.layout, context.task.class_count
    if not layout.is_screen or not layout.has_many_classes or class_count > _MAX_SORTABLE_CLASSES:
        return []
    page_id = context.namespace.build_id("every-class")
    title = context.namespace.add_model_name(translator.translate("classes.every"))
    table = build_class_table(context, range(class_count), include_averages=True)
    link = Span(translator.translate_to_string("glance.every", k=class_count), link=f"#{page_id}")
    return [Paragraph([link]), Section(page_id, title, [table], SectionStyle.CLASS_TABLE, page=page_id)]


def _build_dot_plot(context: ReportContext, class_indices: Sequence[int], caption_key: str) -> FigureNode:
    strips = []
    for metric in _PLOTTED_METRICS:
        estimates = context.model.estimate_per_class(metric)
        title = context.metric_names.format_plain_title(metric, short=True)
        strips.append(Strip(title, [estimates[class_index] for class_index in class_indices]))
    row_names = [context.class_names.display_names[class_index] for class_index in class_indices]
    chart = DotPlot(row_names, strips, is_percent=context.options.percent)
    caption = context.translator.translate(caption_key, k=len(class_indices))
    return build_figure(context, chart, "classes", caption, describe_interval_lines(context))


def _build_support_scatter(context: ReportContext) -> FigureNode:
    """Return the scatter plot of F1 against support, for the classes that have samples."""
    translator = context.translator
    supports = context.raw_counts.support.tolist()
    f1_estimates = context.model.estimate_per_class(per_class.F1)
    points = [
        (support, f1.number or 0) for support, f1 in zip(supports, f1_estimates, strict=True) if support
    ]
    axis_labels = (
        translator.translate_to_string("glance.support_axis"),
        context.metric_names.format_plain_title(per_class.F1),
    )
    return build_figure(
        context,
        Scatter(points, axis_labels),
        "f1-by-support",
        translator.translate("glance.spread"),
        translator.translate("glance.spread_note"),
    )
