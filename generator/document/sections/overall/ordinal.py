"""The subsection on ordered classes: the distances between classes, and the metrics weighted by them."""

from fractions import Fraction

from ....i18n.prose import Block, Cell, TableNode
from ...blocks import build_paragraph, build_section
from ...context import ReportContext
from ...derivations import build_overall_derivation
from ...introductions import introduce_node
from ...tables import build_matrix_table, build_number_table
from ..matrix_views import list_axis_labels

_MAX_SHADE = 5


def build_ordinal_section(context: ReportContext) -> list[Block]:
    """Return the subsection on ordered classes. Empty if the task has no ordinal metrics."""
    task, class_names = context.task, context.class_names
    if not task.ordinal_metrics:
        return []
    introduction = build_paragraph(
        context.translator,
        "overall.ordered_intro",
        first=class_names.build_label(0),
        last=class_names.build_label(task.class_count - 1),
    )
    blocks: list[Block] = [introduction]
    if context.layout.is_small_matrix:
        blocks += introduce_node(context, _build_weight_matrix(context), "cite.penalties")
    blocks += introduce_node(context, _build_distance_table(context), "cite.distances")
    for metric in context.metric_selection.filter_requested(task.ordinal_metrics):
        blocks.append(build_overall_derivation(context, metric))
    return [build_section(context, "ordered", "overall.ordered", blocks)]


def _build_weight_matrix(context: ReportContext) -> TableNode:
    """Return the linear and the quadratic weight of each cell of the matrix."""
    class_indices = range(context.task.class_count)
    cells = [
        [_build_weight_cell(abs(actual - predicted)) for predicted in class_indices]
        for actual in class_indices
    ]
    caption = context.translator.translate("overall.weights")
    note = context.translator.translate("overall.weights_note")
    return build_matrix_table(context, list_axis_labels(context.class_names), cells, caption, notes=[note])


def _build_weight_cell(distance: int) -> Cell:
    return Cell(f"{distance} ({distance**2})", shade=min(distance, _MAX_SHADE))


def _build_distance_table(context: ReportContext) -> TableNode:
    """Return the observed and the expected number of samples at each distance."""
    rows = []
    for distance, scope in enumerate(context.model.inputs.overall_scope.series["distances"]):
        observed_cell = context.amounts.build_cell(scope.inputs["observed"])
        expected = scope.inputs["expected"]
        # A `Fraction` is formatted as a decimal, and an integer as a count.
        if context.amounts.is_weighted:
            expected = Fraction(expected)
        rows.append(context.numbers.build_row(distance, distance**2, observed_cell, expected))
    caption = context.translator.translate("overall.distances")
    note = context.translator.translate("overall.distances_note")
    return build_number_table(context, ["d", "d²", "O", "E"], rows, caption, notes=[note])
