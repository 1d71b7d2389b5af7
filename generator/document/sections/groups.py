"""The section on the `--by` columns: each group's results, and whether the groups differ."""

from dataclasses import replace

from ...analysis.breakdowns import GroupBreakdown, GroupGap
from ...analysis.differences import build_difference_scope
from ...analysis.findings import build_gap_finding
from ...i18n.prose import Block, Paragraph
from ...metrics.differences import VALUE_DIFFERENCE
from ..blocks import build_paragraph, build_section, join_paragraph
from ..context import ReportContext
from ..derivations import build_derivation
from ..findings import format_finding
from ..introductions import introduce_node
from ..nodes import Derivation, Section
from .breakdowns import build_breakdown_plot, introduce_breakdown_table, list_small_groups


def build_groups_section(context: ReportContext) -> list[Block]:
    """Return the section with a subsection for each `--by` column. Empty if there is no such column."""
    breakdowns = context.model.group_breakdowns
    if not breakdowns:
        return []
    blocks: list[Block] = [build_paragraph(context.translator, "groups.intro")]
    for number, breakdown in enumerate(breakdowns, 1):
        blocks.append(_build_column_section(context, breakdown, number))
    return [build_section(context, "groups", "groups.title", blocks)]


def _build_column_section(context: ReportContext, breakdown: GroupBreakdown, number: int) -> Section:
    blocks = introduce_breakdown_table(context, breakdown)
    if breakdown.groups:
        plot = build_breakdown_plot(context, breakdown, list_small_groups(breakdown))
        blocks += introduce_node(context, plot, "cite.breakdown_plot")
    if breakdown.gaps:
        blocks.append(_describe_gaps(context, breakdown))
    if breakdown.gaps and not context.options.no_intervals:
        blocks.append(_build_gap_derivation(context, breakdown, breakdown.gaps[0]))
    return build_section(context, f"groups-{number}", "groups.by", blocks, column=breakdown.column_name)


def _describe_gaps(context: ReportContext, breakdown: GroupBreakdown) -> Paragraph:
    """Return a paragraph on the significant gaps or, if there are none, on the one closest to it."""
    significant_gaps = [gap for gap in breakdown.gaps if gap.is_significant]
    sentences = [
        format_finding(context, build_gap_finding(breakdown, gap))
        for gap in significant_gaps or breakdown.gaps[:1]
    ]
    return join_paragraph(context.translator, *sentences)


def _build_gap_derivation(context: ReportContext, breakdown: GroupBreakdown, gap: GroupGap) -> Derivation:
    interpretation = context.translator.translate(
        "groups.difference",
        metric=context.metric_names.format_measure(gap.measure),
        n=breakdown.family_size,
        best=context.class_names.format_value(gap.best_group),
        worst=context.class_names.format_value(gap.worst_group),
    )
    scope = build_difference_scope(gap.best_estimate, gap.worst_estimate)
    return build_derivation(
        context, VALUE_DIFFERENCE, scope, replace(gap.difference, is_rate=False), interpretation
    )
