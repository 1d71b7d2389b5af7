"""The confusion matrix as figures and tables: counts, proportions, a submatrix and an overview."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...analysis.confusion_matrix import ConfusionMatrix
from ...analysis.limits import MAX_CLASSES_FULL_MATRIX
from ...analysis.matrix_views import MAX_OVERVIEW_CELLS, MatrixAxis
from ...figures.charts import Chart, Heatmap, Overview
from ...figures.palette import compute_heat_level
from ...formula.tree import Exact
from ...i18n.prose import Block, Cell, Span, TableNode, Text
from ...i18n.translator import Translator
from ...stats.estimate import Estimate
from ..blocks import build_figure
from ..class_names import ClassNames
from ..context import ReportContext
from ..interpretations import describe_correct_count
from ..introductions import introduce_node
from ..nodes import FigureNode
from ..references import CaptionedNode
from ..tables import build_matrix_table

# None stands for a cell whose row or column total is 0.
type ProportionMatrix = Sequence[Sequence[Fraction | None]]


def list_axis_labels(class_names: ClassNames) -> list[Span]:
    """Return the label of each column of the matrix: the classes, then any unscored labels."""
    return [class_names.build_label(index) for index in range(len(class_names.display_names))]


def describe_cell_unit(context: ReportContext) -> Text:
    """Return what a cell of a weighted matrix holds. Empty if it holds a number of samples."""
    if not context.amounts.is_weighted:
        return []
    key = "matrix.shares_of_area" if context.evaluation.design.total_area else "matrix.of_weights"
    return context.translator.translate(key)


def build_count_figure(context: ReportContext) -> FigureNode:
    """Return the heatmap of the full matrix, with row and column totals."""
    translator, format_amount = context.translator, context.amounts.format_amount
    counts = context.counts.full_axis
    values = counts.to_dense().tolist()[: context.model.matrix_views.row_count]
    heatmap = _build_count_heatmap(context, range(counts.class_count), values)

    cell_texts = [
        [*row_texts, format_amount(row_total)]
        for row_texts, row_total in zip(heatmap.cell_texts, counts.support.tolist(), strict=False)
    ]
    if not context.task.has_true_negatives:
        background_index = context.task.class_count
        cell_texts[background_index][background_index] = "–"
    cell_texts.append([format_amount(total) for total in (*counts.predicted_counts.tolist(), counts.total)])

    chart = replace(heatmap, cell_texts=cell_texts, total_label=translator.translate_to_string("axis.total"))
    return _build_full_matrix_figure(
        context, chart, translator.translate("matrix.counts"), translator.translate("matrix.counts_note")
    )


def build_most_confused_figure(context: ReportContext) -> list[Block]:
    """Return the heatmap of the most confused classes of a large matrix. Empty if none is confused."""
    class_indices = context.model.matrix_views.most_confused_classes
    if not class_indices:
        return []
    chart = _build_count_heatmap(context, class_indices, context.counts.to_dense(class_indices).tolist())
    caption = context.translator.translate("matrix.close_up", k=len(class_indices))
    note = context.translator.translate("matrix.close_up_note")
    figure = build_figure(context, chart, "most-confused", caption, note, describe_cell_unit(context))
    return introduce_node(context, figure, "cite.close_up", k=len(class_indices))


def build_overview_figure(context: ReportContext) -> FigureNode:
    """Return a figure of a large matrix's largest cells, with confused classes next to each other."""
    translator = context.translator
    class_order, cells = context.model.matrix_views.overview
    caption = translator.translate("matrix.overview", k=len(class_order))
    notes = [
        translator.translate("matrix.overview_note"),
        translator.translate("matrix.stretched"),
    ]
    if len(context.counts.error_cells) > MAX_OVERVIEW_CELLS:
        notes.append(translator.translate("matrix.thinned", n=MAX_OVERVIEW_CELLS))
    names = [context.class_names.display_names[class_index] for class_index in class_order]
    chart = Overview(names, cells, _translate_axis_titles(translator))
    return _build_full_matrix_figure(context, chart, caption, translator.join_sentences(*notes))


def build_change_heatmap(
    context: ReportContext, class_indices: Sequence[int], changes: Sequence[Sequence[int]]
) -> Heatmap:
    """Return the heatmap of `changes`, the signed differences between two models' counts."""

    def format_change(change: float) -> str:
        sign = "+" if change > 0 else ""
        return sign + context.translator.format_integer(int(change))

    return _build_heatmap(context, class_indices, changes, format_change, zero_text="")


def build_count_table(context: ReportContext) -> TableNode:
    """Return the full matrix with its totals as a table."""
    return _build_table_with_totals(
        context, context.counts, context.amounts.build_cell, "matrix.counts", "confusion-matrix"
    )


def build_unweighted_count_table(context: ReportContext) -> list[Block]:
    """Return the table of sample counts that accompanies a weighted matrix. Empty without weights."""
    if not context.amounts.is_weighted:
        return []
    table = _build_table_with_totals(
        context, context.raw_counts, context.numbers.build_count_cell, "matrix.raw", "unweighted-matrix"
    )
    return introduce_node(context, table, "cite.raw", describe_correct_count(context))


def build_proportion_view(context: ReportContext, axis: MatrixAxis) -> list[Block]:
    """Return a collapsible block with the matrix normalised by the totals of its rows or columns."""
    summary = context.translator.translate(f"matrix.{axis}")
    return context.layout.build_collapsible(
        summary, lambda: introduce_node(context, _build_proportion_block(context, axis), f"cite.{axis}")
    )


def _build_proportion_block(context: ReportContext, axis: MatrixAxis) -> CaptionedNode:
    layout = context.layout
    proportions = context.model.matrix_views.compute_proportions(axis)
    caption = context.translator.translate(f"matrix.{axis}_caption")
    note = context.translator.translate(f"matrix.{axis}_note")
    if layout.is_screen or (layout.is_print and layout.is_small_matrix):
        cells = [[_build_proportion_cell(context, proportion) for proportion in row] for row in proportions]
        return build_matrix_table(
            context, list_axis_labels(context.class_names), cells, caption, notes=[note]
        )
    return FigureNode(
        _build_proportion_heatmap(context, proportions),
        caption,
        alt=context.translator.translate_to_string(f"matrix.{axis}"),
        name=context.namespace.build_file_name(f"shares-of-{axis}"),
        notes=note,
    )


def _build_proportion_cell(context: ReportContext, proportion: Fraction | None) -> Cell:
    return Cell(
        _format_proportion(context, proportion),
        role="" if proportion else "zero",
        shade=compute_heat_level(float(proportion or 0)),
    )


def _build_proportion_heatmap(context: ReportContext, proportions: ProportionMatrix) -> Heatmap:
    if context.layout.is_small_matrix:
        cell_texts = [[_format_proportion(context, proportion) for proportion in row] for row in proportions]
    else:
        cell_texts = [[""] * len(row) for row in proportions]
    return Heatmap(
        context.class_names.display_names,
        values=[[float(proportion or 0) for proportion in row] for row in proportions],
        max_value=1,
        cell_texts=cell_texts,
        axis_labels=_translate_axis_titles(context.translator),
        scale_labels=("0", "1"),
    )


def _format_proportion(context: ReportContext, proportion: Fraction | None) -> str:
    if proportion:
        return context.numbers.format_estimate(Estimate(proportion, is_rate=True))
    if not context.layout.is_small_matrix:
        return ""
    return "–" if proportion is None else "0"


def _build_count_heatmap(
    context: ReportContext, class_indices: Sequence[int], values: Sequence[Sequence[float]]
) -> Heatmap:
    # In a large matrix, printed zeros would hide the errors.
    zero_text = "0" if len(values) <= MAX_CLASSES_FULL_MATRIX else ""
    return _build_heatmap(context, class_indices, values, context.amounts.format_amount, zero_text)


def _build_heatmap(
    context: ReportContext,
    class_indices: Sequence[int],
    values: Sequence[Sequence[float]],
    format_value: Callable[[float], str],
    zero_text: str,
) -> Heatmap:
    """Return a heatmap whose scale starts at 0 or, if any of `values` is negative, is symmetric about 0."""
    max_value = np.abs(values).max().item() or 1
    min_value = -max_value if np.min(values) < 0 else 0
    return Heatmap(
        [context.class_names.display_names[class_index] for class_index in class_indices],
        values,
        max_value,
        cell_texts=[[format_value(value) if value else zero_text for value in row] for row in values],
        axis_labels=_translate_axis_titles(context.translator),
        scale_labels=(format_value(min_value), format_value(max_value)),
    )


def _build_full_matrix_figure(context: ReportContext, chart: Chart, caption: Text, notes: Text) -> FigureNode:
    alt_text = context.translator.translate_to_string(
        "matrix.alt",
        k=context.task.class_count,
        right=int(context.raw_counts.correct_count),
        n=context.raw_counts.sample_count,
    )
    return FigureNode(
        chart, caption, alt_text, name=context.namespace.build_file_name("confusion-matrix"), notes=notes
    )


def _build_table_with_totals(
    context: ReportContext,
    matrix: ConfusionMatrix,
    build_cell: Callable[[Exact | float], Cell],
    caption_key: str,
    file_name: str,
) -> TableNode:
    counts = matrix.full_axis
    rows = counts.to_dense()[: context.model.matrix_views.row_count]
    cells = [
        [build_cell(value) for value in (*row, row_total)]
        for row, row_total in zip(rows, counts.support, strict=False)
    ]
    caption = context.translator.translate(caption_key)
    table = build_matrix_table(context, list_axis_labels(context.class_names), cells, caption)

    total_label = context.translator.translate_to_string("axis.total")
    axis_row, label_row = table.head
    axis_row.append(Cell(""))
    label_row.append(Cell(total_label))
    table.foot = [
        [Cell(total_label), *(build_cell(total) for total in (*counts.predicted_counts, counts.total))]
    ]
    table.name = context.namespace.build_file_name(file_name)
    return table


def _translate_axis_titles(translator: Translator) -> tuple[str, str]:
    return translator.translate_to_string("axis.predicted"), translator.translate_to_string("axis.actual")
