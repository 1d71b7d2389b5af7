"""The method section: the input, the conventions, the statistical methods, and how to rebuild the report."""

from collections.abc import Iterable, Sequence

from ...data.study import ReadingNote, Study
from ...errors import escape_unprintable
from ...formula.exact import Scope
from ...i18n.prose import Block, Bullets, ListStyle, Paragraph, ParagraphStyle, Span, SpanStyle, Text
from ...i18n.translator import Translator
from ...metrics.metric import Measure
from ...stats.intervals import WILSON_LIMITS
from ...version import VERSION
from ..blocks import build_paragraph, join_paragraph
from ..context import ReportContext
from ..derivations import build_derivation
from ..nodes import Section, SectionStyle
from ..remarks import describe_positive_class
from .method_topics import collect_references, describe_methods, format_reference

_MAX_LISTED_FILES = 20
_Z_DECIMAL_PLACES = 6
# The reading notes on something that was dropped, renamed or assumed.
_INPUT_CHANGE_NOTE_KEYS = {
    "where",
    "where_not",
    "where_withheld",
    "ignored",
    "missing_dropped",
    "missing_class",
    "scoreless",
    "stray_rows",
    "mapped",
    "merged",
    "pooled",
    "invalid",
    "invalid_labels",
    "background",
    "counts_recovered",
    "one_vs_rest_tables",
    "selected_report",
    "entities",
    "matrix",
    "from_threshold",
    "weightless",
    "predictions_replaced",
    "aggregated_mean",
    "aggregated_max",
    "aggregated_any",
    "aggregated_vote",
    "aggregated_positive",
}


def build_method_section(context: ReportContext) -> list[Block]:
    """Return the method section of the study."""
    translator = context.translator
    references = [format_reference(entry) for entry in collect_references(context).values()]
    blocks_by_name: dict[str, list[Block]] = {
        "input": _build_input_blocks(translator, context.analysis.study),
        "conventions": [_build_conventions_paragraph(context)],
        "intervals": _build_interval_blocks(context),
        "references": [_build_list(references, ListStyle.REFERENCES)] if references else [],
        "rebuild": _build_reproduction_blocks(translator, context.command),
    }
    subsections: list[Block] = [
        Section(f"method-{name}", translator.translate(f"method.{name}"), blocks)
        for name, blocks in blocks_by_name.items()
        if blocks
    ]
    style = SectionStyle.COMPACT if context.layout.is_print else SectionStyle.PLAIN
    return [Section("method", translator.translate("method.title"), subsections, style)]


def format_reading_note(translator: Translator, note: ReadingNote) -> Text:
    """Return `note` as a sentence."""
    return translator.translate(f"note.{note.key}", **note.placeholders)


def describe_input_changes(context: ReportContext) -> list[Text]:
    """Return the notes on what was dropped, renamed or assumed, which every output repeats."""
    notes = context.analysis.study.notes
    return [
        format_reading_note(context.translator, _rename_class(context, note))
        for note in notes
        if note.key in _INPUT_CHANGE_NOTE_KEYS
    ]


def _rename_class(context: ReportContext, note: ReadingNote) -> ReadingNote:
    """Return `note` with the displayed name of the class in its `label`, if it names one."""
    labels, label = context.task.axis_labels, note.placeholders.get("label")
    if not isinstance(label, str) or label not in labels:
        return note
    name = context.class_names.display_names[labels.index(label)]
    return ReadingNote(note.key, {**note.placeholders, "label": name})


def describe_conventions(context: ReportContext) -> list[Text]:
    """Return sentences on how the classes are averaged or, without averages, on which class is positive."""
    if not context.task.has_class_averages:
        return [describe_positive_class(context)]
    return [
        context.translator.translate("method.one_vs_rest"),
        context.translator.translate(f"method.undefined_{context.options.undefined}"),
    ]


def _build_input_blocks(translator: Translator, study: Study) -> list[Block]:
    """Return the list of input files with their checksums, and a paragraph of all reading notes."""
    items: list[Text] = [
        [
            *translator.translate("method.file", name=source.name, n=source.row_count),
            Span(f"SHA-256 {source.sha256}", SpanStyle.GLOSS),
        ]
        for source in study.sources[:_MAX_LISTED_FILES]
    ]
    if not study.sources:
        items.append(translator.translate("method.from_python"))
    elif len(study.sources) > _MAX_LISTED_FILES:
        items.append(translator.translate("method.more_files", n=len(study.sources) - _MAX_LISTED_FILES))
    notes = [format_reading_note(translator, note) for note in _merge_predicted_column_notes(study.notes)]
    return [_build_list(items, ListStyle.PLAIN), join_paragraph(translator, *notes)]


def _merge_predicted_column_notes(notes: Sequence[ReadingNote]) -> list[ReadingNote]:
    """Return `notes` with one note that lists the predicted columns, if there are several."""
    column_notes = [note for note in notes if note.key == "predicted_column"]
    if len(column_notes) < 2:
        return list(notes)
    column_names = tuple(str(note.placeholders["column"]) for note in column_notes)
    merged_notes = [note for note in notes if note not in column_notes]
    merged_notes.insert(
        notes.index(column_notes[0]), ReadingNote("predicted_columns", {"columns": column_names})
    )
    return merged_notes


def _build_conventions_paragraph(context: ReportContext) -> Paragraph:
    translator, options = context.translator, context.options
    sentences = [*describe_conventions(context), translator.translate("method.rounding", n=options.digits)]
    if options.percent:
        sentences.append(translator.translate("method.percent"))
    if options.no_intervals:
        return join_paragraph(translator, *sentences, *describe_methods(context))
    independence_key = (
        "method.independence" if context.evaluation.design.is_iid else "method.independent_units"
    )
    return join_paragraph(translator, *sentences, translator.translate(independence_key))


def _build_interval_blocks(context: ReportContext) -> list[Block]:
    if context.options.no_intervals:
        return []
    translator = context.translator
    methods = join_paragraph(translator, *describe_methods(context), translator.translate("method.too_few"))
    example = context.layout.build_collapsible(
        translator.translate("method.wilson_worked"), lambda: _build_wilson_example(context)
    )
    return [methods, *example]


def _build_wilson_example(context: ReportContext) -> list[Block]:
    """Return the derivation of the primary metric's Wilson interval. Empty if it has another interval."""
    translator, model = context.translator, context.model
    fraction = model.compute_sample_fraction(Measure(model.primary_metric))
    if fraction is None or context.options.ci != "wilson" or not context.evaluation.design.is_iid:
        return []
    z_score = model.interval_calculator.z
    introduction = translator.translate(
        "method.wilson_example",
        level=context.numbers.confidence_label,
        metric=context.metric_names.format_plain_term(model.primary_metric.id),
        x=fraction.numerator,
        m=fraction.denominator,
        z=translator.format_decimal(z_score, _Z_DECIMAL_PLACES),
    )
    if len(context.analysis.models) > 1:
        model_note = translator.translate("method.of_model", model=context.format_result_name(context.model))
        introduction = translator.join_sentences(introduction, model_note)
    scope = Scope({"x": fraction.numerator, "m": fraction.denominator, "z": z_score})
    return [Paragraph(introduction), *(build_derivation(context, limit, scope) for limit in WILSON_LIMITS)]


def _build_reproduction_blocks(translator: Translator, command: str) -> list[Block]:
    blocks: list[Block] = [build_paragraph(translator, "method.version", version=VERSION)]
    if command:
        blocks.append(build_paragraph(translator, "method.command"))
        blocks.append(Paragraph([escape_unprintable(command)], ParagraphStyle.CODE))
    return blocks


def _build_list(items: Iterable[Text], style: ListStyle) -> Bullets:
    return Bullets([[Paragraph(item)] for item in items], style)
