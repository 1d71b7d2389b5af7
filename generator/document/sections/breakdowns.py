"""The table and the dot plot of a breakdown by group, run or fold."""

from collections.abc import Collection, Sequence

from ...analysis.breakdowns import (
    MIN_GROUP_SIZE,
    Breakdown,
    GroupBreakdown,
    ReplicateBreakdown,
    is_small_group,
)
from ...analysis.performance import Performance
from ...analysis.replicates import ReplicateSummary
from ...data.labels import MERGED_GROUP_LABEL
from ...errors import escape_unprintable
from ...figures.charts import DotPlot, Strip
from ...i18n.prose import Block, Cell, Span, SpanStyle, TableNode, Text
from ...metrics.metric import Measure, Metric
from ...stats.estimate import Estimate
from ..blocks import build_figure, describe_interval_lines
from ..context import ReportContext
from ..interpretations import describe_extremes
from ..introductions import introduce_node
from ..metric_names import MetricNames
from ..namespace import build_slug
from ..nodes import FigureNode
from ..tables import build_number_table

_MAX_PLOTTED_GROUPS = 40
_MAX_PLOTTED_MEASURES = 3


def build_breakdown_table(context: ReportContext, breakdown: Breakdown) -> TableNode:
    """Return a table with a row for each group, run or fold of `breakdown`, above the pooled results."""
    if isinstance(breakdown, ReplicateBreakdown):
        return _build_replicate_table(context, breakdown)
    return _build_group_table(context, breakdown)


def introduce_breakdown_table(context: ReportContext, breakdown: Breakdown) -> list[Block]:
    """Return the table of `breakdown`, after a paragraph on its highest and its lowest result."""
    measure = breakdown.tested_measures[0]
    estimates = {name: group.estimate_measure(measure) for name, group in breakdown.groups.items()}
    metric_name = context.metric_names.format_measure(measure)
    key = f"cite.{breakdown.role}" if isinstance(breakdown, ReplicateBreakdown) else "cite.group"
    finding = describe_extremes(context, metric_name, estimates, context.class_names.format_value)
    return introduce_node(context, build_breakdown_table(context, breakdown), key, finding)


def list_small_groups(breakdown: Breakdown) -> list[str]:
    """Return the names of the groups that have fewer than `MIN_GROUP_SIZE` samples."""
    return [name for name, group in breakdown.groups.items() if is_small_group(group)]


def list_replicate_statistics(summary: ReplicateSummary, metric: Metric) -> tuple[Estimate, Estimate]:
    """Return the mean and the standard deviation in `summary`, on the scale of `metric`."""
    return (
        Estimate(summary.mean, is_rate=metric.is_rate),
        Estimate(summary.standard_deviation, is_rate=metric.is_rate),
    )


def build_statistics_rows(
    context: ReportContext, columns: Sequence[tuple[ReplicateBreakdown, Measure]], blank_cell_count: int = 0
) -> list[list[Cell]]:
    """Return a row of means and a row of standard deviations, with a cell for each of `columns`.

    `blank_cell_count` empty cells follow each row's heading.
    """
    means: list[Estimate | str] = []
    standard_deviations: list[Estimate | str] = []
    for breakdown, measure in columns:
        if summary := breakdown.summarize_measure(measure):
            _, standard_deviation = list_replicate_statistics(summary, measure.metric)
            means.append(breakdown.estimate_mean(measure) or "–")
            standard_deviations.append(standard_deviation)
        else:
            means.append("–")
            standard_deviations.append("–")
    blanks = [""] * blank_cell_count
    return [
        context.numbers.build_row(context.translator.translate_to_string(key), *blanks, *values)
        for key, values in (("groups.mean", means), ("groups.sd", standard_deviations))
    ]


def build_strip(
    metric_names: MetricNames,
    measure: Measure,
    performances: Sequence[Performance],
    reference: float | None = None,
) -> Strip:
    """Return the panel of a dot plot that shows `measure` for each of `performances`."""
    estimates = [performance.estimate_measure(measure) for performance in performances]
    return Strip(metric_names.format_plain_title(measure.metric, short=True), estimates, reference)


def build_breakdown_plot(
    context: ReportContext, breakdown: Breakdown, small_groups: Collection[str] = ()
) -> FigureNode:
    """Return a dot plot of the groups, or of the worst if there are many. `small_groups` get hollow dots."""
    translator = context.translator
    is_truncated = len(breakdown.groups) > _MAX_PLOTTED_GROUPS
    names = breakdown.names_worst_first[:_MAX_PLOTTED_GROUPS] if is_truncated else list(breakdown.groups)
    groups = [breakdown.groups[name] for name in names]
    strips = [
        build_strip(context.metric_names, measure, groups, context.model.estimate_measure(measure).number)
        for measure in breakdown.tested_measures[:_MAX_PLOTTED_MEASURES]
    ]
    hollow_rows = [index for index, name in enumerate(names) if name in small_groups]
    row_names = [context.class_names.format_value(name) for name in names]
    chart = DotPlot(row_names, strips, hollow_rows, context.options.percent)

    notes = [describe_interval_lines(context), translator.translate("groups.pooled_line")]
    if hollow_rows or any(estimate.is_interval_withheld for strip in strips for estimate in strip.estimates):
        notes.append(translator.translate("groups.hollow"))
    if is_truncated:
        notes.append(translator.translate("groups.lowest", n=_MAX_PLOTTED_GROUPS))
    return build_figure(
        context, chart, _build_file_name(context, breakdown), _build_caption(context, breakdown), *notes
    )


def _build_group_table(context: ReportContext, breakdown: Breakdown) -> TableNode:
    translator = context.translator
    small_groups = set(list_small_groups(breakdown))
    rows = [
        _build_group_row(context, _format_row_name(context, name, is_small=name in small_groups), group)
        for name, group in breakdown.groups.items()
    ]
    if (
        isinstance(breakdown, GroupBreakdown)
        and breakdown.merged_group
        and breakdown.merged_group.is_withheld
    ):
        rows.append(_build_withheld_row(context, breakdown.merged_group.performance))
    pooled_row = _build_group_row(context, translator.translate("groups.pooled"), context.model)

    size_headings = [translator.translate("table.count")]
    if context.model.cluster_count is not None:
        size_headings.insert(0, translator.translate("facts.clusters"))
    for class_index in context.presentation.featured_classes:
        label = context.class_names.build_label(class_index)
        size_headings.append(translator.translate("format.quoted", text=label))

    caption = _build_caption(context, breakdown)
    notes = _list_table_notes(context, breakdown)
    if small_groups:
        notes.append(translator.translate("groups.small", n=MIN_GROUP_SIZE))
    head = _build_head(context, breakdown, size_headings)
    return build_number_table(
        context, head, rows, caption, [pooled_row], _build_file_name(context, breakdown), notes
    )


def _list_sizes(group: Performance) -> list[int]:
    """Return the number of clusters, if there are clusters, and the number of samples."""
    return [size for size in (group.cluster_count, group.sample_count) if size is not None]


def _build_withheld_row(context: ReportContext, merged_group: Performance) -> list[Cell]:
    """Return a row with only the size of `merged_group`, so that the rows add up to the pooled one."""
    withheld_count = len(context.presentation.featured_classes) + len(context.model.compared_measures)
    name = _format_row_name(context, MERGED_GROUP_LABEL)
    return context.numbers.build_row(name, *_list_sizes(merged_group), *["–"] * withheld_count)


def _build_group_row(context: ReportContext, name: Text, group: Performance) -> list[Cell]:
    sizes = _list_sizes(group)
    # A group's sensitivity can be judged only with the number of cases that it rests on.
    sizes += [group.count_class_samples(class_index) for class_index in context.presentation.featured_classes]
    return context.numbers.build_row(name, *sizes, *_estimate_compared_measures(context, group))


def _build_replicate_table(context: ReportContext, breakdown: ReplicateBreakdown) -> TableNode:
    """Return the runs or folds without intervals, above their mean, standard deviation and pooled results."""
    translator, numbers, model = context.translator, context.numbers, context.model
    rows = []
    for name, replicate in breakdown.groups.items():
        values = [
            Estimate(estimate.value, is_rate=estimate.is_rate)
            for estimate in _estimate_compared_measures(context, replicate)
        ]
        rows.append(numbers.build_row(_format_row_name(context, name), replicate.sample_count, *values))
    columns = [(breakdown, measure) for measure in model.compared_measures]
    foot = [
        *build_statistics_rows(context, columns, blank_cell_count=1),
        numbers.build_row(
            translator.translate("groups.pooled"),
            model.sample_count,
            *_estimate_compared_measures(context, model),
        ),
    ]
    head = _build_head(context, breakdown, [translator.translate("table.count")])
    caption = _build_caption(context, breakdown)
    return build_number_table(
        context,
        head,
        rows,
        caption,
        foot,
        _build_file_name(context, breakdown),
        _list_table_notes(context, breakdown),
    )


def _estimate_compared_measures(context: ReportContext, performance: Performance) -> list[Estimate]:
    return [performance.estimate_measure(measure) for measure in context.model.compared_measures]


def _format_row_name(context: ReportContext, name: str, is_small: bool = False) -> Text:
    return [Span(context.class_names.format_value(name), SpanStyle.LABEL), " ‡" if is_small else ""]


def _build_head(
    context: ReportContext, breakdown: Breakdown, size_headings: Sequence[Text]
) -> list[Text | str]:
    metrics = [measure.metric for measure in context.model.compared_measures]
    return [
        escape_unprintable(breakdown.column_name),
        *size_headings,
        *context.metric_names.build_headings(*metrics),
    ]


def _build_caption(context: ReportContext, breakdown: Breakdown) -> Text:
    if isinstance(breakdown, ReplicateBreakdown):
        return context.translator.translate(f"design.{breakdown.role}_caption")
    return context.translator.translate("groups.caption", column=breakdown.column_name)


def _list_table_notes(context: ReportContext, breakdown: Breakdown) -> list[Text]:
    translator = context.translator
    sentences = []
    if breakdown.has_missing_classes:
        sentences.append(translator.translate("groups.uneven"))
    if isinstance(breakdown, GroupBreakdown) and breakdown.merged_group:
        key = "groups.merged" if breakdown.pooled.cluster_count is None else "groups.merged_clusters"
        sentences.append(translator.translate(key, n=context.options.min_group_size))
        if breakdown.merged_group.is_withheld:
            sentences.append(translator.translate("groups.merged_withheld"))
    return sentences


def _build_file_name(context: ReportContext, breakdown: Breakdown) -> str:
    column_names = [other.column_name for other in context.model.breakdowns]
    return f"by-{build_slug(column_names, column_names.index(breakdown.column_name), 'column')}"
