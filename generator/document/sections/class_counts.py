"""One class's TP, FP, FN and TN: the matrix coloured by outcome, and the sums that give the counts."""

from collections.abc import Mapping, Sequence

from ...analysis.confusion_matrix import CountArray
from ...data.arrays import IntArray
from ...i18n.prose import Block, Cell, Paragraph, ParagraphStyle, Span, SpanStyle, TableNode, Text, join_texts
from ...metrics.metric import Outcome
from ..amounts import AmountFormatter
from ..context import ReportContext
from ..namespace import build_slug
from ..nodes import BlockGroup
from ..tables import build_matrix_table

# A sum over the cells of a large matrix names this many, and pools the remainder.
_MAX_NAMED_TERMS = 8


def build_class_counts_group(
    context: ReportContext, class_index: int, caption: Text | None = None
) -> BlockGroup:
    """Return the matrix coloured by the outcomes of a class, next to the sums that give its counts."""
    table = _build_coloured_matrix(context, class_index)
    table.caption = caption or []
    if context.layout.is_paper:
        label = context.class_names.build_label(class_index)
        table.caption = context.translator.translate("classes.matrix", label=label)
        slug = build_slug(context.task.classes, class_index, "class")
        table.name = context.namespace.build_file_name(f"matrix-of-{slug}")
    equations: list[Block] = [
        _build_count_equation(context, class_index, outcome) for outcome in context.task.outcomes
    ]
    return BlockGroup([table, BlockGroup(equations)], is_side_by_side=True)


def build_class_counts_line(context: ReportContext, class_index: int) -> Paragraph:
    """Return the counts of a class on one line, such as "TP = 5, FP = 2, FN = 1, TN = 12"."""
    equations: list[Text] = [
        [_format_outcome_symbol(outcome), " = ", _format_outcome_count(context, class_index, outcome)]
        for outcome in context.task.outcomes
    ]
    separator = context.translator.translate_to_string("format.within")
    return Paragraph(join_texts(equations, separator), ParagraphStyle.COUNT)


def build_two_by_two_table(
    context: ReportContext, labels: Sequence[Span], cells: Mapping[Outcome, Cell]
) -> TableNode:
    """Return `cells` as a matrix without a caption. `labels` name the positive and the negative class."""
    rows = [[cells[Outcome.TP], cells[Outcome.FN]], [cells[Outcome.FP], cells[Outcome.TN]]]
    return build_matrix_table(context, labels, rows, [], allow_numbering=False)


def _build_coloured_matrix(context: ReportContext, class_index: int) -> TableNode:
    """Return the full matrix if there is one and it is small, otherwise the one-vs-rest table."""
    if context.task.has_confusion_matrix and context.layout.is_small_matrix:
        return _build_full_matrix(context, class_index)
    cells = {
        outcome: _build_outcome_cell(context, counts[class_index], outcome)
        for outcome, counts in context.counts.outcome_counts.items()
    }
    negative_label = Span(context.translator.translate_to_string(context.presentation.negative_class_key))
    return build_two_by_two_table(
        context, [context.class_names.build_label(class_index), negative_label], cells
    )


def _build_full_matrix(context: ReportContext, class_index: int) -> TableNode:
    axis_order = list(context.task.axis_order)
    count_rows = context.counts.to_dense(axis_order).tolist()[: context.model.matrix_views.row_count]
    cells = [
        [
            _build_outcome_cell(context, count, _classify_cell(actual, predicted, class_index))
            for predicted, count in zip(axis_order, counts, strict=True)
        ]
        for actual, counts in zip(axis_order, count_rows, strict=False)
    ]
    labels = [context.class_names.build_label(index) for index in axis_order]
    return build_matrix_table(context, labels, cells, [])


def _classify_cell(actual: int, predicted: int, class_index: int) -> Outcome:
    if actual == class_index:
        return Outcome.TP if predicted == class_index else Outcome.FN
    return Outcome.FP if predicted == class_index else Outcome.TN


def _build_outcome_cell(context: ReportContext, count: float, outcome: Outcome) -> Cell:
    """Return a cell in the colour of `outcome`, or a muted one if the task does not count that outcome."""
    if outcome in context.task.outcomes:
        role = outcome.value if count else f"{outcome} zero"
        return Cell(context.amounts.format_amount(count), note=outcome.upper(), role=role)
    if count and context.layout.is_small_matrix:
        return Cell(context.amounts.format_amount(count), role="zero")
    return Cell("–", role="zero")


def _build_count_equation(context: ReportContext, class_index: int, outcome: Outcome) -> Paragraph:
    definition = Span(context.translator.translate_to_string(f"classes.{outcome}"), SpanStyle.GLOSS)
    equation = [
        _format_outcome_symbol(outcome),
        _choose_equals_sign(context.amounts),
        *_format_count_expression(context, class_index, outcome),
        definition,
    ]
    return Paragraph(equation, ParagraphStyle.COUNT)


def _format_count_expression(context: ReportContext, class_index: int, outcome: Outcome) -> Text:
    """Return how the class's count of `outcome` follows from the cells of the matrix."""
    counts = context.counts
    result = _format_outcome_count(context, class_index, outcome)
    match outcome:
        case Outcome.TP:
            return [result]
        case Outcome.FP:
            cells = counts.false_positive_cells[class_index]
            return _format_cell_sum(context, cells.actual, cells.count, "classes.actually", result)
        case Outcome.FN:
            cells = counts.false_negative_cells[class_index]
            return _format_cell_sum(context, cells.predicted, cells.count, "classes.predicted_as", result)
        case Outcome.TN:
            expression: Text = [context.amounts.format_amount(counts.total)]
            for subtracted_outcome in (Outcome.TP, Outcome.FP, Outcome.FN):
                expression += [" − ", _format_outcome_count(context, class_index, subtracted_outcome)]
            return [*expression, _choose_equals_sign(context.amounts), result]


def _format_cell_sum(
    context: ReportContext, other_classes: IntArray, cell_counts: CountArray, term_key: str, total: Span
) -> Text:
    """Return the sum of `cell_counts`, each term named after its entry in `other_classes`.

    The cells come largest first. Next to a full matrix, the terms follow its class order instead.
    """
    translator, amounts, class_names = context.translator, context.amounts, context.class_names
    cell_count = len(cell_counts)
    if cell_count == 0:
        return [total]
    if cell_count == 1:
        return translator.translate(term_key, n=total, label=class_names.build_label(int(other_classes[0])))

    # Pooling a single remaining cell would not shorten the sum.
    names_all_cells = context.layout.is_small_matrix or cell_count <= _MAX_NAMED_TERMS + 1
    named_count = cell_count if names_all_cells else _MAX_NAMED_TERMS
    named_cells = list(
        zip(other_classes[:named_count].tolist(), cell_counts[:named_count].tolist(), strict=True)
    )
    if context.layout.is_small_matrix:
        named_cells.sort()
    terms = [
        translator.translate(
            term_key, n=amounts.format_amount(count), label=class_names.build_label(other_class)
        )
        for other_class, count in named_cells
    ]
    if not names_all_cells:
        pooled_counts = cell_counts[named_count:]
        pooled_amount = amounts.format_amount(pooled_counts.sum())
        terms.append(translator.translate("classes.further", n=pooled_amount, k=len(pooled_counts)))
    return [*join_texts(terms, " + "), _choose_equals_sign(amounts), total]


def _format_outcome_symbol(outcome: Outcome) -> Span:
    return Span(outcome.upper(), SpanStyle(outcome))


def _format_outcome_count(context: ReportContext, class_index: int, outcome: Outcome) -> Span:
    count = context.counts.outcome_counts[outcome][class_index]
    return Span(context.amounts.format_amount(count), SpanStyle(outcome))


def _choose_equals_sign(amounts: AmountFormatter) -> str:
    """Return "≈" if sums of weights are shown rounded, otherwise "=", between spaces."""
    return " ≈ " if amounts.is_weighted and amounts.is_rounded else " = "
