"""The section on the confusion matrix: which views it has, and a guide to reading it."""

from collections.abc import Callable, Mapping

from ...analysis.confusion_matrix import ConfusionMatrix, MatrixCell
from ...analysis.matrix_views import MatrixAxis
from ...data.labels import INVALID_LABEL
from ...i18n.prose import Block, Paragraph, TableNode, Text
from ..blocks import build_paragraph, build_section, join_paragraph
from ..context import ReportContext
from ..interpretations import describe_correct_count
from ..introductions import build_introduction, introduce_node, merge_paragraphs
from ..presentation import MatrixLayout
from ..references import CaptionedNode
from .class_counts import build_class_counts_group
from .class_table import build_outcome_table
from .confusions import build_confusions_section
from .error_samples import build_error_samples
from .matrix_views import (
    build_count_figure,
    build_most_confused_figure,
    build_overview_figure,
    build_proportion_view,
    build_unweighted_count_table,
    describe_cell_unit,
)

# The guide's example of an error comes from this many of the largest error cells.
_MAX_EXAMPLE_CANDIDATES = 20


def build_matrix_section(context: ReportContext) -> list[Block]:
    """Return the matrix section in the layout that the task's presentation names."""
    build_blocks = _BUILDERS_BY_LAYOUT[context.presentation.matrix_layout]
    return [build_section(context, "matrix", "matrix.title", build_blocks(context))]


def _build_event_class_blocks(context: ReportContext) -> list[Block]:
    caption = context.translator.translate("matrix.counts")
    counts_group = build_class_counts_group(context, context.presentation.event_class, caption)
    table = counts_group.blocks[0]
    assert isinstance(table, TableNode)
    blocks = [
        _introduce_matrix(context, table),
        counts_group,
        *build_unweighted_count_table(context),
        *build_error_samples(context),
    ]
    if context.layout.is_paper:
        blocks += introduce_node(context, build_count_figure(context), "cite.matrix")
    return blocks


def _build_all_classes_blocks(context: ReportContext) -> list[Block]:
    translator = context.translator
    if not context.layout.fits_matrix_table:
        overview = build_overview_figure(context)
        return [
            *build_confusions_section(context),
            merge_paragraphs(
                translator, build_paragraph(translator, "matrix.axes"), _build_reading_guide(context)
            ),
            *build_most_confused_figure(context),
            _introduce_matrix(context, overview),
            overview,
        ]
    figure = build_count_figure(context)
    introduction = _introduce_matrix(context, figure)
    count_blocks = [figure, *build_unweighted_count_table(context)]
    if context.layout.is_brief:
        return [introduction, *count_blocks]
    return [
        merge_paragraphs(translator, introduction, _build_reading_guide(context)),
        *count_blocks,
        *build_proportion_view(context, MatrixAxis.ROWS),
        *build_proportion_view(context, MatrixAxis.COLUMNS),
        *build_confusions_section(context),
    ]


def _build_class_count_blocks(context: ReportContext) -> list[Block]:
    """Return why the matrix is unknown and, unless another section follows with them, the classes' counts."""
    blocks: list[Block] = [build_paragraph(context.translator, "matrix.unknown_cells")]
    if context.layout.is_brief and not context.layout.has_many_classes:
        blocks.append(build_outcome_table(context, range(context.task.class_count)))
    return blocks


def _introduce_matrix(context: ReportContext, node: CaptionedNode) -> Paragraph:
    """Return the paragraph that cites the matrix `node` and, without weights, gives its correct count."""
    finding = [] if context.amounts.is_weighted else describe_correct_count(context)
    return build_introduction(context, node, "cite.matrix", finding)


def _build_reading_guide(context: ReportContext) -> Paragraph:
    """Return a paragraph on two cells as examples or, with weights, on the unit of the cells."""
    translator = context.translator
    if context.amounts.is_weighted:
        return Paragraph(describe_cell_unit(context))
    sentences = _describe_example_cells(context)
    sentences += _describe_unscored_labels(context)
    if not context.counts.error_count:
        sentences.append(translator.translate("matrix.no_errors"))
    return join_paragraph(translator, *sentences)


def _describe_example_cells(context: ReportContext) -> list[Text]:
    """Return a sentence on a diagonal cell and one on an error cell, from the same row if possible."""
    translator, class_names, counts = context.translator, context.class_names, context.counts
    error_cell = _find_example_error_cell(counts)
    if error_cell is not None and counts.tp[error_cell.actual]:
        class_index = error_cell.actual
    else:
        class_index = int(counts.tp.argmax())
    label = class_names.build_label(class_index)
    sentences = [translator.translate("matrix.diagonal", label=label, n=int(counts.tp[class_index]))]
    if error_cell is not None:
        sentence = translator.translate(
            "matrix.off_diagonal",
            label=class_names.build_label(error_cell.actual),
            other=class_names.build_label(error_cell.predicted),
            n=error_cell.count,
        )
        sentences.append(sentence)
    return sentences


def _find_example_error_cell(counts: ConfusionMatrix) -> MatrixCell | None:
    """Return the largest error cell between two scored classes, or None."""
    for cell in counts.error_cells[:_MAX_EXAMPLE_CANDIDATES]:
        if max(cell.actual, cell.predicted) < counts.class_count:
            return cell
    return None


def _describe_unscored_labels(context: ReportContext) -> list[Text]:
    sentences = []
    for axis_index, label in enumerate(context.task.unscored_labels, context.task.class_count):
        key = "matrix.invalid" if label == INVALID_LABEL else "matrix.background"
        sentences.append(context.translator.translate(key, label=context.class_names.build_label(axis_index)))
    return sentences


_BUILDERS_BY_LAYOUT: Mapping[MatrixLayout, Callable[[ReportContext], list[Block]]] = {
    MatrixLayout.ALL_CLASSES: _build_all_classes_blocks,
    MatrixLayout.EVENT_CLASS: _build_event_class_blocks,
    MatrixLayout.CLASS_COUNTS: _build_class_count_blocks,
}
