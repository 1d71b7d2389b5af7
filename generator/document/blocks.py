"""Builds paragraphs, figures and sections from messages."""

from collections.abc import Iterable

from ..figures.charts import Chart
from ..i18n.prose import Block, Paragraph, ParagraphStyle, Text, to_plain_text
from ..i18n.translator import PlaceholderValue, Translator
from .chart_intervals import remove_intervals
from .context import ReportContext
from .nodes import FigureNode, Section


def build_paragraph(
    translator: Translator,
    key: str,
    style: ParagraphStyle = ParagraphStyle.NONE,
    /,
    **placeholders: PlaceholderValue,
) -> Paragraph:
    """Return the message `key`, filled with `placeholders`, as a paragraph."""
    return Paragraph(translator.translate(key, **placeholders), style)


def join_paragraph(translator: Translator, *sentences: Text) -> Paragraph:
    """Return the non-empty `sentences` as one paragraph."""
    return Paragraph(translator.join_sentences(*sentences))


def build_figure(context: ReportContext, chart: Chart, name: str, caption: Text, *notes: Text) -> FigureNode:
    """Return the figure of `chart`, saved as `name`. `caption` and `notes` are also its alt text."""
    if context.options.no_intervals:
        chart = remove_intervals(chart)
    note_text = context.translator.join_sentences(*notes)
    alt_text = " ".join(to_plain_text(text) for text in (caption, note_text) if text)
    return FigureNode(chart, caption, alt_text, name=context.namespace.build_file_name(name), notes=note_text)


def describe_interval_lines(context: ReportContext) -> Text:
    """Return the note on a figure's error bars. Empty if the document has no intervals."""
    if not context.numbers.has_intervals:
        return []
    return context.translator.translate("table.interval_lines", level=context.numbers.confidence_label)


def omit_column_names(context: ReportContext) -> ReportContext:
    """Return `context` with messages that name no input column, unless it is for a screen."""
    if context.layout.is_screen:
        return context
    return context.with_translator(context.translator.with_overrides("kit"))


def build_section(
    context: ReportContext,
    local_id: str,
    key: str,
    blocks: Iterable[Block],
    /,
    **placeholders: PlaceholderValue,
) -> Section:
    """Return a section of the context's model, titled with the message `key`."""
    title = context.translator.translate(key, **placeholders)
    return Section(context.namespace.build_id(local_id), title, list(blocks))
