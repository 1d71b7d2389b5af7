"""The summary of one model: its headline metrics, and its findings as sentences."""

from ...analysis.findings import Finding
from ...i18n.prose import Block, Bullets, ListStyle, Paragraph, ParagraphStyle, Span, SpanStyle, Text
from ...i18n.translator import Translator
from ..blocks import build_section, omit_column_names
from ..context import ReportContext
from ..findings import format_finding
from ..nodes import Headlines
from ..pooling import describe_pooling
from ..references import build_figure_id, build_table_id, cite_node
from ..remarks import describe_positive_class, describe_threshold
from .headlines import build_headlines
from .requirements import build_requirements_blocks

# A finding with one of these anchors links to a derivation in the section of its first class.
_CLASS_ANCHORS = ("recall", "precision")


def build_model_summary(context: ReportContext) -> list[Block]:
    """Return the summary section of the context's model."""
    blocks: list[Block] = []
    # With several models, the requirements are in the comparison's summary.
    if not context.namespace.is_qualified:
        blocks += build_requirements_blocks(context)
    remarks = context.translator.join_sentences(
        describe_positive_class(context), describe_threshold(omit_column_names(context))
    )
    if remarks:
        blocks.append(Paragraph(remarks, ParagraphStyle.ASIDE))
    findings = [_format_linked_finding(context, finding) for finding in context.model.findings]
    blocks.append(Headlines(build_headlines(context)))
    if pooling := describe_pooling(context, "pooled.findings"):
        blocks.append(Paragraph(pooling, ParagraphStyle.ASIDE))
    blocks.append(build_finding_list(findings))
    return [build_section(context, "summary", "summary.title", blocks)]


def build_finding_list(findings: list[Text]) -> Bullets:
    """Return a list with an item for each of `findings`."""
    return Bullets([[Paragraph(finding)] for finding in findings], ListStyle.FINDINGS)


def append_cross_reference(translator: Translator, text: Text, target_id: str) -> Text:
    """Return `text` followed by a link to the block with the id `target_id`, which only a screen shows."""
    link = Span(translator.translate_to_string("summary.see"), SpanStyle.CROSS_REFERENCE, f"#{target_id}")
    return [*text, " ", link]


def _format_linked_finding(context: ReportContext, finding: Finding) -> Text:
    if not context.layout.is_screen:
        return context.translator.join_sentences(
            format_finding(context, finding), _cite_evidence(context, finding)
        )
    if finding.anchor in _CLASS_ANCHORS:
        target_id = f"{context.class_names.build_section_id(finding.class_indices[0])}-{finding.anchor}"
    else:
        target_id = context.namespace.build_id(finding.anchor)
    return append_cross_reference(context.translator, format_finding(context, finding), target_id)


def _cite_evidence(context: ReportContext, finding: Finding) -> Text:
    """Return a sentence that cites the table or the figure behind `finding`. Empty if there is none."""
    build_file_name = context.namespace.build_file_name
    target_ids_by_anchor = {
        **dict.fromkeys(_CLASS_ANCHORS, build_table_id(build_file_name("classes"))),
        "confusions": build_table_id(build_file_name("confusions")),
        "calibration": build_figure_id(build_file_name("reliability")),
    }
    target_id = target_ids_by_anchor.get(finding.anchor)
    return cite_node(context.translator, target_id, "cite.see") if target_id else []
