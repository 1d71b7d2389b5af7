"""The full report: the registered sections and the author's notes, in order and numbered."""

from collections.abc import Iterable, Sequence

from ..errors import escape_unprintable
from ..figures.charts import Heatmap
from ..i18n.prose import Block, Cell, TableKind, TableNode, to_plain_text
from ..i18n.translator import Translator
from .author_notes import render_note
from .captions import qualify_model_captions
from .context import ReportContext
from .model_contexts import build_model_section_id, format_result_title, is_abridged, list_model_contexts
from .nodes import ClassEntry, Collapsible, Document, Section, SectionStyle
from .numbering import number_sections, number_tables_and_figures
from .pooling import label_pooled_blocks
from .sections.abridged import build_abridged_blocks
from .sections.classes import build_class_appendix
from .sections.registry import SectionScope, SectionSpec, select_sections
from .title_block import build_titled_document

_OPENING_NOTE_TOPICS = ("introduction", "data", "intended_use")
_CLOSING_NOTE_TOPICS = ("limitations", "conclusion")
_CALCULATION_SECTIONS = ("classes", "overall")
_NOTE_ID_PREFIX = "notes-"
# At standard detail, a report with more class sections than this has a table of contents.
_MAX_CLASS_SECTIONS_WITHOUT_CONTENTS = 8


def build_report(context: ReportContext) -> Document:
    """Return the report: results first, then definitions and methods."""
    document = _build_unnumbered_report(context)
    number_tables_and_figures(context, document.blocks)
    return document


def _build_unnumbered_report(context: ReportContext) -> Document:
    """Return the report before its tables and figures are numbered and the references to them resolved."""
    context = context.with_new_footnotes()
    model_contexts = list_model_contexts(context)

    blocks = _build_results(context, model_contexts)
    blocks += _build_note_sections(context, _CLOSING_NOTE_TOPICS)
    blocks += _build_sections(context, select_sections(context, SectionScope.STUDY), blocks)
    blocks += _build_sign_off_section(context)
    number_sections(context, blocks)
    blocks += _build_appendix(context.translator, model_contexts)

    document = build_titled_document(context, blocks)
    document.has_table_of_contents = _needs_table_of_contents(context)
    document.chapter = context.options.chapter
    document.classes = [*_list_class_entries(model_context) for model_context in model_contexts]
    return document


def build_collapsed_report(context: ReportContext) -> Document:
    """Return the report for Markdown, which shows no figures but heatmaps.

    At brief detail it fits one screen: all sections are collapsed except the first and the author's notes.
    """
    document = _build_unnumbered_report(context)
    if context.layout.is_brief:
        document.blocks[1:] = [_collapse_section(block) for block in document.blocks[1:]]
    number_tables_and_figures(context, document.blocks, lambda figure: isinstance(figure.chart, Heatmap))
    return document


def _collapse_section(block: Block) -> Block:
    if isinstance(block, Section) and not block.id.startswith(_NOTE_ID_PREFIX):
        return Collapsible(block.title, block.blocks)
    return block


def _build_results(context: ReportContext, model_contexts: Sequence[ReportContext]) -> list[Block]:
    """Return the sections of the only result, or the overview, a section for each result, and the tests."""
    if len(model_contexts) == 1:
        return _build_sections_around_notes(context, SectionScope.MODEL)
    blocks = _build_sections_around_notes(context, SectionScope.OVERVIEW)
    for model_context in model_contexts:
        blocks += _build_model_section(model_context)
    return blocks + _build_sections(context, select_sections(context, SectionScope.COMPARISON))


def _build_sections_around_notes(context: ReportContext, scope: SectionScope) -> list[Block]:
    """Return the sections of `scope`, with the author's opening notes after the summary."""
    specs = select_sections(context, scope)
    return [
        *_build_sections(context, [spec for spec in specs if spec.precedes_notes]),
        *_build_note_sections(context, _OPENING_NOTE_TOPICS),
        *_build_sections(context, [spec for spec in specs if not spec.precedes_notes]),
    ]


def _build_sections(
    context: ReportContext, specs: Iterable[SectionSpec], preceding_blocks: Sequence[Block] = ()
) -> list[Block]:
    blocks = []
    for spec in specs:
        section_blocks = spec.build_blocks(context, preceding_blocks)
        if spec.scope is SectionScope.MODEL and spec.is_pooled:
            label_pooled_blocks(context, section_blocks)
        if spec.scope is SectionScope.MODEL:
            qualify_model_captions(context, section_blocks)
        blocks += section_blocks
    return blocks


def _build_model_section(context: ReportContext) -> list[Block]:
    """Return one section that holds all of a model's sections, or nothing if none was requested."""
    specs = select_sections(context, SectionScope.MODEL)
    blocks = (
        _build_abridged_result(context, specs) if is_abridged(context) else _build_sections(context, specs)
    )
    if not blocks:
        return []
    section_id = build_model_section_id(context, context.model)
    title = format_result_title(context)
    has_separate_page = context.layout.is_screen and context.layout.has_subpages
    return [
        Section(section_id, title, blocks, SectionStyle.MODEL, page=section_id if has_separate_page else "")
    ]


def _build_abridged_result(context: ReportContext, specs: Sequence[SectionSpec]) -> list[Block]:
    """Return the tables of a result outside the focus. A screen adds its calculations."""
    blocks = build_abridged_blocks(context, [spec.name for spec in specs])
    label_pooled_blocks(context, blocks)
    qualify_model_captions(context, blocks)
    if context.layout.is_screen:
        blocks += _build_sections(context, [spec for spec in specs if spec.name in _CALCULATION_SECTIONS])
    return blocks


def _build_note_sections(context: ReportContext, topics: Iterable[str]) -> list[Block]:
    notes = context.metadata.notes
    return [
        Section(
            f"{_NOTE_ID_PREFIX}{topic}",
            context.translator.translate(f"notes.{topic}"),
            render_note(context, notes[topic]),
        )
        for topic in topics
        if topic in notes
    ]


def _build_sign_off_section(context: ReportContext) -> list[Block]:
    """Return a form with a row for each role that signs the report, or nothing if there are no roles."""
    translator = context.translator
    role_names = [role.get_with_fallback(translator.code) or "" for role in context.metadata.sign_off]
    if not role_names:
        return []
    columns = ("role", "name", "date", "signature")
    head = [Cell(translator.translate_to_string(f"sign_off.{column}")) for column in columns]
    rows = [[Cell(escape_unprintable(name)), Cell(""), Cell(""), Cell("")] for name in role_names]
    form = TableNode([head], rows, kind=TableKind.FORM)
    return [Section("sign-off", translator.translate("sign_off.title"), [form])]


def _build_appendix(translator: Translator, model_contexts: Iterable[ReportContext]) -> list[Block]:
    blocks = []
    for model_context in model_contexts:
        model_blocks = build_class_appendix(model_context)
        label_pooled_blocks(model_context, model_blocks)
        qualify_model_captions(model_context, model_blocks)
        blocks += model_blocks
    if not blocks:
        return []
    return [Section("appendix", translator.translate("classes.appendix"), blocks, number="A")]


def _needs_table_of_contents(context: ReportContext) -> bool:
    if context.layout.is_brief or context.options.chapter:
        return False
    result_count = len(context.focused_models if context.layout.is_print else context.analysis.models)
    class_section_count = result_count * context.task.class_count
    return context.layout.is_full or class_section_count > _MAX_CLASS_SECTIONS_WITHOUT_CONTENTS


def _list_class_entries(context: ReportContext) -> list[ClassEntry]:
    class_names = context.class_names
    entries = []
    for class_index, label in enumerate(context.task.classes):
        name = context.namespace.add_model_name([class_names.display_names[class_index]])
        entries.append(ClassEntry(to_plain_text(name), class_names.build_section_id(class_index), label))
    return entries
