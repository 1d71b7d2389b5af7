"""The briefing as slides: one topic on each, after a title slide."""

from dataclasses import replace

from ...i18n.prose import Bullets, Paragraph
from ..context import ReportContext
from .content import build_briefing
from .nodes import Briefing, Topic, TopicKind

# The title slide comes before these.
_MAX_TOPIC_SLIDES = 6
_SUMMARISED_KINDS = (
    TopicKind.MONEY,
    TopicKind.RATES,
    TopicKind.ERRORS,
    TopicKind.REQUIREMENTS,
    TopicKind.TREND,
)


def build_slides(context: ReportContext) -> Briefing:
    """Return the briefing with a topic for each slide. The first summarises the others."""
    briefing = build_briefing(context)
    topics = {topic.kind: topic for topic in briefing.topics}
    findings = [topics[kind].finding for kind in _SUMMARISED_KINDS if kind in topics]
    summary = topics.pop(TopicKind.CONCLUSION, Topic(TopicKind.CONCLUSION, []))
    summary.finding = summary.finding or findings.pop(0)
    summary.blocks.append(Bullets([[Paragraph(finding)] for finding in findings]))
    if approval := topics.pop(TopicKind.APPROVAL, None):
        list(topics.values())[-1].blocks += approval.blocks
    if 1 + len(topics) > _MAX_TOPIC_SLIDES:
        errors = topics.pop(TopicKind.ERRORS)
        topics[TopicKind.RATES].blocks += errors.blocks
        topics[TopicKind.RATES].pictures += errors.pictures
    return replace(briefing, topics=[summary, *topics.values()])
