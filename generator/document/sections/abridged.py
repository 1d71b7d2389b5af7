"""A result outside the report's focus: its confusion matrix and its tables, without calculations."""

from collections.abc import Collection

from ...i18n.prose import Block, Cell, Paragraph, ParagraphStyle
from ...metrics import per_class
from ...metrics.metric import AverageKind
from ...stats.estimate import Estimate
from ..blocks import omit_column_names
from ..context import ReportContext
from ..interpretations import describe_class_extremes
from ..introductions import build_introduction, introduce_node, merge_paragraphs
from ..nodes import BlockGroup
from ..presentation import MatrixLayout
from ..remarks import describe_threshold
from ..tables import build_number_table
from .breakdowns import introduce_breakdown_table
from .class_table import build_abridged_class_table, introduce_class_table
from .confusions import build_confusions_section
from .design import describe_design
from .matrix_views import build_count_figure, build_count_table

_COMPACT_METRICS = (per_class.PRECISION, per_class.RECALL, per_class.F1)
# In ems, of the columns that depend on the class names.
_MAX_SIDE_BY_SIDE_WIDTH = 32


def build_abridged_blocks(context: ReportContext, section_names: Collection[str]) -> list[Block]:
    """Return the short forms of those sections in `section_names` that have one."""
    blocks: list[Block] = []
    remarks = [describe_threshold(omit_column_names(context))] if "summary" in section_names else []
    if "design" in section_names and context.model.cluster_count is not None:
        remarks += describe_design(omit_column_names(context))
    if text := context.translator.join_sentences(*remarks):
        blocks.append(Paragraph(text, ParagraphStyle.ASIDE))
    has_class_table = "table" in section_names or (
        "classes" in section_names and bool(context.presentation.featured_classes)
    )
    if "matrix" in section_names and has_class_table and _fits_side_by_side(context):
        blocks += _build_side_by_side_tables(context)
    else:
        if "matrix" in section_names:
            blocks += _build_matrix_blocks(context)
        if has_class_table:
            blocks += introduce_class_table(context, build_abridged_class_table(context))
    if "groups" in section_names:
        blocks += [*introduce_breakdown_table(context, item) for item in context.model.group_breakdowns]
    return blocks


def _fits_side_by_side(context: ReportContext) -> bool:
    """Return whether a printed line has room for the matrix and a table of precision, recall and F1."""
    layout, names = context.layout, context.class_names.display_names
    is_multiclass = context.presentation.matrix_layout is MatrixLayout.ALL_CLASSES
    if not is_multiclass or not layout.is_print or layout.is_full or context.options.metrics:
        return False
    name_width = max(context.fonts.measure_width(name, 1) for name in names)
    column_width = max(name_width, len(context.amounts.format_amount(context.counts.total)) / 2, 2) + 1
    # The matrix has a column of names and one of totals, and the other table has one of names.
    return column_width * (len(names) + 3) <= _MAX_SIDE_BY_SIDE_WIDTH


def _build_side_by_side_tables(context: ReportContext) -> list[Block]:
    """Return the matrix beside the classes' precision, recall and F1, without intervals."""
    model, numbers, translator = context.model, context.numbers, context.translator
    columns = [model.estimate_per_class(metric) for metric in _COMPACT_METRICS]
    rows = [
        [
            context.class_names.build_link_cell(index),
            *(_build_value_cell(context, estimates[index]) for estimates in columns),
        ]
        for index in range(context.task.class_count)
    ]
    averages = [
        _build_value_cell(context, model.estimate_overall(model.define_average(AverageKind.MACRO, metric)))
        for metric in _COMPACT_METRICS
    ]
    foot = [numbers.build_row(translator.translate("average.macro.name"), *averages)]
    head = context.metric_names.build_headings("table.class", *_COMPACT_METRICS)
    table = build_number_table(context, head, rows, translator.translate("glance.title"), foot, "classes")
    matrix = build_count_table(context)
    introduction = merge_paragraphs(
        translator,
        build_introduction(context, matrix, "cite.matrix"),
        build_introduction(context, table, "cite.classes", describe_class_extremes(context, per_class.F1)),
    )
    return [introduction, BlockGroup([matrix, table], is_side_by_side=True)]


def _build_value_cell(context: ReportContext, estimate: Estimate) -> Cell:
    return context.numbers.build_cell(Estimate(estimate.value, is_rate=estimate.is_rate))


def _build_matrix_blocks(context: ReportContext) -> list[Block]:
    layout = context.layout
    if context.presentation.matrix_layout is MatrixLayout.CLASS_COUNTS:
        return []
    if not layout.fits_matrix_table:
        return build_confusions_section(context)
    # The paper kit adds the matrix as a table for every result.
    if layout.is_paper:
        return [] if layout.has_many_results else [build_count_figure(context)]
    matrix = build_count_table(context) if layout.is_small_matrix else build_count_figure(context)
    return introduce_node(context, matrix, "cite.matrix")
