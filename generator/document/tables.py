"""Builds the kinds of table that several sections use."""

from collections.abc import Sequence

from ..i18n.prose import Cell, Span, SpanStyle, TableKind, TableNode, Text
from ..metrics.metric import Outcome
from ..stats.estimate import WithheldReason
from .context import ReportContext

# The widest row of class names that a matrix shows, in ems.
_MAX_HEADER_WIDTH = 34


def build_number_table(
    context: ReportContext,
    head: Sequence[Text | str],
    rows: list[list[Cell]],
    caption: Text,
    foot: Sequence[list[Cell]] = (),
    name: str = "",
    notes: Sequence[Text] = (),
) -> TableNode:
    """Return a table of numbers, aligned on the decimal separator.

    Footnotes on its intervals follow the sentences of `notes`. With a `name`, the paper kit saves it.
    """
    all_rows = [*rows, *foot]
    _align_decimal_separators(all_rows)
    footnotes = _collect_footnotes(context, all_rows) if caption and context.numbers.has_intervals else []
    note_text = context.translator.join_sentences(*notes, *footnotes)
    file_name = context.namespace.build_file_name(name) if name else ""
    return TableNode([[Cell(text) for text in head]], rows, foot, caption, name=file_name, notes=note_text)


def _align_decimal_separators(rows: Sequence[list[Cell]]) -> None:
    """Set the `pad` of each decimal to the number of digits that it lacks relative to its column."""
    for column in zip(*rows, strict=True):
        decimals = [
            (cell, cell.rounded.decimal_places)
            for cell in column
            if cell.rounded and cell.rounded.decimal_places
        ]
        max_decimal_places = max((decimal_places for _, decimal_places in decimals), default=0)
        for cell, decimal_places in decimals:
            cell.pad = max_decimal_places - decimal_places


def get_withheld_message_key(message_group: str, reason: WithheldReason) -> str:
    """Return the key of the message in `message_group` that explains a withheld interval."""
    name = "too_few" if reason is WithheldReason.TOO_FEW_SAMPLES else f"withheld_{reason}"
    return f"{message_group}.{name}"


def _collect_footnotes(context: ReportContext, rows: Sequence[list[Cell]]) -> list[Text]:
    """Return the footnotes that `rows` need, and record them in `context.footnotes`."""
    estimates = [cell.estimate for row in rows for cell in row if cell.estimate]
    footnote_keys = []
    if any(estimate.interval for estimate in estimates):
        footnote_keys.append("table.intervals")
    reasons = {estimate.withheld_reason for estimate in estimates}
    footnote_keys += [
        get_withheld_message_key("table", reason) for reason in WithheldReason if reason in reasons
    ]

    footnotes = []
    for key in footnote_keys:
        # A report shows each footnote once, but each table of the paper kit is read separately.
        if key not in context.footnotes or context.layout.is_paper:
            footnotes.append(context.translator.translate(key, level=context.numbers.confidence_label))
            context.footnotes.add(key)
    return footnotes


def build_matrix_table(
    context: ReportContext,
    names: Sequence[Span],
    cells: Sequence[list[Cell]],
    caption: Text,
    allow_numbering: bool = True,
    notes: Sequence[Text] = (),
) -> TableNode:
    """Return a table with actual classes in rows and predicted classes in columns.

    If `names` are too wide for the columns and `allow_numbering` is set, the classes are numbered. `cells`
    may have fewer rows than there are `names`.
    """
    column_headings: list[Text] = [[name] for name in names]
    row_headings = column_headings
    if allow_numbering and _measure_header_width(context, names) > _MAX_HEADER_WIDTH:
        # A column that has no corresponding row keeps its name.
        column_headings = [
            [f"#{number}"] if number <= len(cells) else [name] for number, name in enumerate(names, 1)
        ]
        row_headings = [
            [Span(f"#{number}\u00a0", SpanStyle.MUTED), name] for number, name in enumerate(names, 1)
        ]

    translate = context.translator.translate_to_string
    head = [
        [Cell(""), Cell(translate("axis.predicted"), role="axis", span=len(names))],
        [Cell(translate("axis.actual"), role="axis"), *map(Cell, column_headings)],
    ]
    rows = [[Cell(heading), *row] for heading, row in zip(row_headings, cells, strict=False)]
    note_text = context.translator.join_sentences(*notes)
    return TableNode(head, rows, caption=caption, kind=TableKind.MATRIX, notes=note_text)


def _measure_header_width(context: ReportContext, names: Sequence[Span]) -> float:
    """Return the width in ems of equally wide columns headed by `names`, with 1 em of padding each."""
    column_width = max(context.fonts.measure_width(name.text, 1) + 1 for name in names)
    return column_width * len(names)


def build_outcome_headings(outcomes: Sequence[Outcome]) -> list[Text | str]:
    """Return TP, FP, FN or TN for each of `outcomes`, in its colour."""
    return [[Span(outcome.upper(), SpanStyle(outcome))] for outcome in outcomes]


def build_text_table(
    head: Sequence[Text | str], rows: Sequence[Sequence[Text | str]], caption: Text
) -> TableNode:
    """Return a table whose cells are all text."""
    head_cells = [Cell(text) for text in head]
    row_cells = [[Cell(text) for text in row] for row in rows]
    return TableNode([head_cells], row_cells, caption=caption, kind=TableKind.TEXT)
