"""The most frequent confusions, and examples of them."""

from ...analysis.matrix_views import TopConfusion
from ...i18n.prose import Block, Cell
from ..context import ReportContext
from ..interpretations import describe_top_confusion
from ..introductions import introduce_node
from ..nodes import Section
from ..tables import build_number_table
from .error_samples import build_error_samples

_HEADING_KEYS = ("axis.actual", "axis.predicted", "table.count", "matrix.of_class", "matrix.of_errors")


def build_confusions_section(context: ReportContext) -> list[Block]:
    """Return an untitled section with the top confusions and their examples. Empty without errors."""
    translator, confusions = context.translator, context.model.matrix_views.top_confusions
    if not confusions:
        return []
    caption = translator.translate("matrix.confusions_title")
    notes = [translator.translate("matrix.confusions_note", n=int(context.raw_counts.error_count))]
    if context.amounts.is_weighted:
        notes.append(translator.translate("matrix.by_weight"))
    head = [translator.translate_to_string(key) for key in _HEADING_KEYS]
    rows = [_build_confusion_row(context, confusion) for confusion in confusions]
    table = build_number_table(context, head, rows, caption, name="confusions", notes=notes)
    predicted_heading = table.head[0][1]
    predicted_heading.role = "words"
    blocks = introduce_node(context, table, "cite.confusions", describe_top_confusion(context))
    return [Section(context.namespace.build_id("confusions"), [], [*blocks, *build_error_samples(context)])]


def _build_confusion_row(context: ReportContext, confusion: TopConfusion) -> list[Cell]:
    numbers, task = context.numbers, context.task
    # Without true negatives, the size of the background is unknown.
    is_row_total_known = confusion.actual < task.class_count or task.has_true_negatives
    return numbers.build_row(
        context.class_names.build_link_cell(confusion.actual),
        Cell([context.class_names.build_label(confusion.predicted)], role="words"),
        confusion.count,
        numbers.build_percent_cell(confusion.class_proportion) if is_row_total_known else "–",
        numbers.build_percent_cell(confusion.error_proportion),
    )
