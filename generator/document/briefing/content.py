"""Assembles the briefing on the model that ranks first, in the latest period if there are periods."""

from dataclasses import replace

from ...analysis.findings import FindingCaveat, FindingKey
from ...analysis.requirements import RequirementStatus
from ...errors import InputError, escape_unprintable
from ...i18n import markdown
from ...i18n.prose import Block, Cell, Paragraph, ParagraphStyle, TableKind, TableNode, Text, to_plain_text
from ..author_notes import render_note
from ..context import ReportContext
from ..findings import format_finding
from ..model_contexts import find_best_model_context
from ..nodes import BlockGroup, Fact
from ..sections.design import describe_design
from ..sections.method import describe_input_changes
from ..sections.requirements import build_requirements_blocks
from ..title_block import build_titled_document
from .money import build_money_topic, describe_choice, describe_constant, describe_subset
from .nodes import Briefing, Topic, TopicKind
from .rates import build_errors_topic, build_example_topic, build_rates_topic
from .trend import build_trend_topic

MAX_CONCLUSION_CHARACTERS = 600
_WARNING_KEYS = (FindingKey.LIKE_CHANCE, FindingKey.INVERTED, FindingKey.ONE_CLASS)
_WARNING_CAVEATS = (FindingCaveat.NEAR_BASELINE, FindingCaveat.BELOW_BASELINE)


def build_briefing(context: ReportContext) -> Briefing:
    """Return the topics that apply, in plain language."""
    study_context = context.with_translator(context.translator.to_plain_language())
    model_context = find_best_model_context(study_context)
    builders = (
        _build_conclusion_topic,
        _build_requirements_topic,
        build_money_topic,
        build_rates_topic,
        build_errors_topic,
        build_trend_topic,
        build_example_topic,
        _build_approval_topic,
    )
    topics = [topic for build_topic in builders if (topic := build_topic(model_context))]
    document = build_titled_document(study_context, [])
    # A file name means nothing to this reader, and the counts of the title block are in `basis`.
    translator, metadata = study_context.translator, context.metadata
    names = {"facts.model": metadata.model_name, "facts.data": metadata.dataset}
    document.facts = [
        Fact(translator.translate_to_string(key), escape_unprintable(value))
        for key, name in names.items()
        if (value := name.get_with_fallback(translator.code))
    ]
    document.caveats = ""
    return Briefing(document, topics, _describe_basis(model_context))


def _build_conclusion_topic(context: ReportContext) -> Topic | None:
    """Return the author's conclusion, the choice of a model and any warning, or None without all three."""
    choice, certainty = describe_choice(context)
    # A warning comes first, since the best of several models may still be useless.
    statements = [text for text in (*_list_warnings(context), choice, certainty) if text]
    if statements and (subset := describe_subset(context)):
        statements.append(subset)
    blocks = _render_conclusion(context)
    if not (statements or blocks):
        return None
    if len(statements) > 1:
        blocks.append(Paragraph(context.translator.join_sentences(*statements[1:]), ParagraphStyle.ASIDE))
    return Topic(TopicKind.CONCLUSION, statements[0] if statements else [], blocks=blocks)


def _render_conclusion(context: ReportContext) -> list[Block]:
    """Return the blocks of `notes.conclusion` as one group, or raise InputError if it can't fit the page."""
    note = context.metadata.notes.get("conclusion")
    if note is None:
        return []
    blocks = render_note(context, note)
    lengths: list[int] = []

    def measure_text(text: Text) -> Text:
        lengths.append(len(to_plain_text(text)))
        return text

    last_block = blocks[-1]
    markdown.map_texts(last_block.blocks if isinstance(last_block, BlockGroup) else blocks, measure_text)
    if sum(lengths) > MAX_CONCLUSION_CHARACTERS:
        translation = note.get_with_fallback(context.translator.code)
        raise InputError(
            translation.location if translation else "notes.conclusion",
            f"The conclusion has {sum(lengths):,} characters; the limit in the handout and the slides is "
            f"{MAX_CONCLUSION_CHARACTERS}.",
            "Shorten it, and move the details to notes.introduction.",
        )
    return [BlockGroup(blocks)]


def _list_warnings(context: ReportContext) -> list[Text]:
    """Return the reasons to doubt that the model is of any use."""
    translator, model = context.translator, context.model
    finding = model.baseline_finding
    warnings = []
    if finding.key in _WARNING_KEYS:
        warnings.append(format_finding(context, replace(finding, caveat=None)))
    elif finding.caveat in _WARNING_CAVEATS and not context.presentation.featured_classes:
        warnings.append(translator.translate("handout.no_better"))
    if context.evaluation.costs and not model.is_cheaper_than_constant:
        reference = describe_constant(context, model.best_constant_prediction.class_index)
        warnings.append(translator.translate("handout.unprofitable", reference=reference))
    return warnings


def _build_requirements_topic(context: ReportContext) -> Topic | None:
    """Return the requirements on the context's model, or None if it has none."""
    analysis = context.analysis
    requirements = [
        item for item in analysis.requirements if item.model.evaluation.name == context.evaluation.name
    ]
    if not requirements:
        return None
    statuses = [requirement.status for requirement in requirements]
    if RequirementStatus.FAILED in statuses:
        status = RequirementStatus.FAILED
    else:
        status = RequirementStatus.UNSURE if RequirementStatus.UNSURE in statuses else RequirementStatus.MET
    finding = context.translator.translate(
        f"handout.status_{status}", x=statuses.count(status), n=len(statuses)
    )
    blocks = build_requirements_blocks(
        replace(context, analysis=replace(analysis, requirements=tuple(requirements)))
    )
    return Topic(TopicKind.REQUIREMENTS, finding, blocks=blocks)


def _build_approval_topic(context: ReportContext) -> Topic | None:
    """Return a form with a box for each role that signs, or None if there are no roles."""
    translator = context.translator
    names = [role.get_with_fallback(translator.code) or "" for role in context.metadata.sign_off]
    if not names:
        return None
    head = [Cell(escape_unprintable(name)) for name in names]
    form = TableNode(
        [head], [[Cell(translator.translate("handout.signature")) for _ in names]], kind=TableKind.FORM
    )
    return Topic(TopicKind.APPROVAL, [], blocks=[form])


def _describe_basis(context: ReportContext) -> Text:
    """Return what was tested, and everything that qualifies the results."""
    translator, class_count = context.translator, context.task.class_count
    scope: Text = []
    if len(context.analysis.models) > 1:
        scope = translator.translate("handout.subject", name=context.format_result_name(context.model))
    introduction = translator.translate(
        context.presentation.handout_intro_key,
        n=context.raw_counts.sample_count,
        k=class_count,
        labels=context.class_names.format_labels(range(class_count)),
    )
    level = translator.translate("handout.level", level=context.numbers.confidence_label)
    return translator.join_sentences(
        scope,
        introduction,
        *describe_design(context),
        *describe_input_changes(context),
        *_list_threshold_caveats(context),
        level if context.numbers.has_intervals else [],
        translator.translate("handout.caveat"),
    )


def _list_threshold_caveats(context: ReportContext) -> list[Text]:
    """Return a sentence for each way in which tuning the threshold makes the results optimistic."""
    threshold = context.evaluation.threshold
    if threshold is None:
        return []
    caveats = []
    if threshold.rule and not threshold.tuning_filter:
        caveats.append(context.translator.translate("decisions.optimistic"))
    if threshold.shared_cluster_count:
        caveats.append(context.translator.translate("decisions.shared", n=threshold.shared_cluster_count))
    return caveats
