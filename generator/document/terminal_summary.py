"""The report's numbers without their derivations, for a terminal."""

from collections.abc import Iterator

from ..i18n.prose import Block, Paragraph, ParagraphStyle, SpanStyle, to_span
from .blocks import build_paragraph
from .context import ReportContext
from .findings import format_finding
from .model_contexts import format_result_title, list_model_contexts
from .pooling import describe_pooling
from .remarks import describe_positive_class, describe_threshold
from .sections.breakdowns import build_breakdown_table
from .sections.class_table import build_class_table, build_featured_class_tables
from .sections.comparison import (
    build_opening_table,
    describe_comparison,
    describe_top_model,
    list_overview_findings,
)
from .sections.design import describe_design
from .sections.overall import build_overall_table
from .sections.requirements import build_requirements_blocks


def iter_terminal_blocks(context: ReportContext) -> Iterator[Block]:
    """Yield the requirements, the tables and findings of each result, and the comparison of the results.

    Of many results, only the focused ones have their own tables, as do those that `--focus` names.
    """
    analysis = context.analysis
    yield from build_requirements_blocks(context)
    shows_all = not context.layout.has_many_results and not context.options.focus
    for model_context in list_model_contexts(context):
        if shows_all or model_context.model in context.focused_models:
            yield from _iter_model_blocks(model_context)
    if len(analysis.models) == 1:
        return
    yield build_paragraph(context.translator, "comparison.title", ParagraphStyle.SUBHEADING)
    yield build_opening_table(context)
    if analysis.test_sets is not None:
        for finding in list_overview_findings(context):
            yield Paragraph([run for run in finding if to_span(run).style is not SpanStyle.CROSS_REFERENCE])
        return
    yield Paragraph(describe_top_model(context))
    for comparison in analysis.ranked_comparisons:
        yield Paragraph(describe_comparison(context, comparison))


def _iter_model_blocks(context: ReportContext) -> Iterator[Block]:
    translator = context.translator
    if context.namespace.is_qualified:
        yield Paragraph(format_result_title(context), ParagraphStyle.SUBHEADING)
    remarks = translator.join_sentences(
        describe_positive_class(context), describe_threshold(context), *describe_design(context)
    )
    if remarks:
        yield Paragraph(remarks)
    if pooling := describe_pooling(context, "pooled.tables"):
        yield Paragraph(pooling)
    if featured_class_tables := build_featured_class_tables(context):
        yield from featured_class_tables
    else:
        yield build_class_table(context, range(context.task.class_count), include_averages=True)
    yield build_overall_table(context)
    for breakdown in context.model.breakdowns:
        yield build_breakdown_table(context, breakdown)
    if pooling := describe_pooling(context, "pooled.findings"):
        yield Paragraph(pooling)
    for finding in context.model.findings:
        yield Paragraph(format_finding(context, finding))
