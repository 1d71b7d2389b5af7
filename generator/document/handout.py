"""The briefing as a handout: one page, with one chart."""

from ..figures.charts import Trend
from ..i18n.prose import Block, Paragraph, ParagraphStyle
from .briefing.content import build_briefing
from .briefing.nodes import Topic
from .context import ReportContext
from .nodes import Document, FigureNode, Headlines, Section


def build_handout(context: ReportContext) -> Document:
    """Return a document with a section for each topic. A section's first block is its label."""
    briefing = build_briefing(context)
    document = briefing.document
    has_trend = any(isinstance(topic.chart, Trend) for topic in briefing.topics)
    for topic in briefing.topics:
        label = Paragraph(document.translator.translate(f"handout.topic_{topic.kind}"), ParagraphStyle.ASIDE)
        blocks = [label, *_list_blocks(topic, has_trend)]
        document.blocks.append(Section(f"handout-{topic.kind}", topic.finding, blocks))
    document.blocks.append(Paragraph(briefing.basis, ParagraphStyle.ASIDE))
    return document


def _list_blocks(topic: Topic, has_trend: bool) -> list[Block]:
    """Return the blocks of `topic`. If the page has a trend line, that is its only chart."""
    blocks: list[Block] = [Headlines(topic.key_numbers)] if topic.key_numbers else []
    blocks += topic.blocks
    if topic.chart and isinstance(topic.chart, Trend) == has_trend:
        blocks.append(FigureNode(topic.chart, caption=[], alt=topic.chart_alt))
    return blocks
