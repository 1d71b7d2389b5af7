"""The summary of a report on several models or test sets."""

from collections import defaultdict

from ....analysis.findings import Finding, FindingKey, select_gap_findings
from ....analysis.leaders import find_top_result
from ....analysis.model import ModelAnalysis
from ....analysis.study import Analysis
from ....i18n.prose import Block, ParagraphStyle, Text
from ...blocks import build_paragraph, build_section
from ...context import ReportContext
from ...findings import format_finding
from ...introductions import introduce_node
from ...model_contexts import build_model_section_id, find_best_model_context
from ...nodes import Headlines
from ...pooling import describe_pooling
from ..headlines import build_headlines
from ..requirements import build_requirements_blocks
from ..summary import append_cross_reference, build_finding_list
from .conclusions import (
    describe_comparison,
    describe_leading_comparison,
    describe_other_leads,
    describe_top_model,
)
from .interpretations import describe_result_extremes
from .measures import select_lead_measure
from .names import build_pair_id, format_result_name, format_test_set_name
from .plots import build_opening_chart
from .tables import build_opening_table
from .test_sets import describe_mean_ranks, describe_top_result, list_test_set_findings

_MAX_SUMMARIZED_PAIRS = 3
_MAX_MODELS_PER_COLUMN = 2
_MAX_SUMMARIZED_TEST_SETS = 4
_MAX_OPENING_ROWS = 12


def build_comparison_summary(context: ReportContext) -> list[Block]:
    """Return the summary section: the requirements, the table and the chart of all results, and findings."""
    table = build_opening_table(context)
    table_blocks = introduce_node(context, table, "cite.results", _describe_opening_table(context))
    blocks = [
        *introduce_node(context, build_opening_chart(context), "cite.results_plot"),
        build_finding_list(list_overview_findings(context)),
    ]
    # A long table would push the findings off the first pages.
    blocks = table_blocks + blocks if len(table.rows) <= _MAX_OPENING_ROWS else blocks + table_blocks
    blocks = [*build_requirements_blocks(context), *_build_latest_headlines(context), *blocks]
    return [build_section(context, "summary", "summary.title", blocks)]


def describe_results(context: ReportContext) -> Text:
    """Return the main conclusion on several results, in a sentence or two."""
    test_sets = context.analysis.test_sets
    return (
        describe_leading_comparison(context) if test_sets is None else describe_top_result(context, test_sets)
    )


def list_overview_findings(context: ReportContext) -> list[Text]:
    """Return the top result, and the differences between test sets, models and groups."""
    analysis, test_sets = context.analysis, context.analysis.test_sets
    if test_sets is None:
        findings = _list_model_findings(context)
    else:
        findings = [
            describe_top_result(context, test_sets),
            describe_mean_ranks(context, test_sets),
            *list_test_set_findings(context, test_sets),
            *(describe_test_set(context, item) for item in list_summarized_test_sets(context)),
        ]
        if test_sets.axis.is_periodic:
            analysis = test_sets.latest_analysis
    top_result = find_top_result(context.analysis)
    findings.append(_format_model_finding(context, top_result, top_result.baseline_finding))
    findings += [
        _format_model_finding(context, model, finding) for model, finding in _select_gap_findings(analysis)
    ]
    return [finding for finding in findings if finding]


def list_summarized_test_sets(context: ReportContext) -> list[Analysis]:
    """Return the test sets whose comparison of models is in the summary: the latest period, or all of few."""
    test_sets = context.analysis.test_sets
    if test_sets is not None and test_sets.axis.is_periodic:
        return [test_sets.latest_analysis]
    analyses = context.analysis.test_set_analyses
    return analyses if len(analyses) <= _MAX_SUMMARIZED_TEST_SETS else []


def describe_test_set(context: ReportContext, analysis: Analysis) -> Text:
    """Return the top model and every significant lead in one test set's `analysis`. Empty for one model."""
    if not analysis.comparisons:
        return []
    context = context.with_test_set(analysis)
    translator = context.translator
    text = translator.join_sentences(
        describe_leading_comparison(context),
        *(
            describe_other_leads(context, model, analysis.ranked_comparisons[1:])
            for model in analysis.ranked_models
        ),
        [] if analysis.study.is_paired else translator.translate("note.unpaired"),
    )
    name = translator.translate(
        "format.quoted", text=format_test_set_name(context, context.evaluation.test_set or "")
    )
    return translator.translate("format.fact", name=name, value=text)


def _describe_opening_table(context: ReportContext) -> Text:
    """Return the highest and the lowest result. Empty for test sets, whose first finding ranks them."""
    test_sets = context.analysis.test_sets
    if test_sets is not None and not test_sets.axis.is_periodic:
        return []
    measure = context.model.ranking_measure if test_sets is None else select_lead_measure(context)
    return describe_result_extremes(context, context.analysis.models, measure)


def _build_latest_headlines(context: ReportContext) -> list[Block]:
    """Return the headline metrics of the latest period's top model. Empty without periods."""
    test_sets = context.analysis.test_sets
    if test_sets is None or not test_sets.axis.is_periodic:
        return []
    best_context = find_best_model_context(context)
    name = format_result_name(context, best_context.model)
    label = build_paragraph(context.translator, "periods.headlines", ParagraphStyle.ASIDE, name=name)
    return [label, Headlines(build_headlines(best_context))]


def _list_model_findings(context: ReportContext) -> list[Text]:
    """Return the top model and every significant lead, on the only test set."""
    translator, analysis = context.translator, context.analysis
    pair_count = min(len(analysis.models) - 1, _MAX_SUMMARIZED_PAIRS)
    findings = [describe_top_model(context)]
    for index, comparison in enumerate(analysis.ranked_comparisons[:pair_count]):
        conclusion = describe_comparison(context, comparison, is_brief=index > 0)
        findings.append(append_cross_reference(translator, conclusion, build_pair_id(context, comparison)))
    for model in analysis.ranked_models:
        if leads := describe_other_leads(context, model, analysis.ranked_comparisons[pair_count:]):
            findings.append(
                append_cross_reference(translator, leads, context.namespace.build_id("comparison"))
            )
    if not analysis.study.is_paired:
        findings.append(translator.translate("note.unpaired"))
    return findings


def _select_gap_findings(analysis: Analysis) -> list[tuple[ModelAnalysis, Finding]]:
    """Return each column's significant gaps in the highest-ranked models or, without any, the first gap."""
    model_findings = [
        (model, finding)
        for model in analysis.ranked_models
        for finding in select_gap_findings(model.group_breakdowns)
    ]
    findings_by_column = defaultdict(list)
    for model, finding in model_findings:
        if finding.key is FindingKey.GROUP_GAP:
            findings_by_column[finding.placeholders["column"]].append((model, finding))
    significant_findings = [*findings[:_MAX_MODELS_PER_COLUMN] for findings in findings_by_column.values()]
    return significant_findings or model_findings[:1]


def _format_model_finding(context: ReportContext, model: ModelAnalysis, finding: Finding) -> Text:
    """Return `finding` after the name of `model`, with a link to that model's section."""
    translator, model_context = context.translator, context.with_model(model)
    name = translator.translate("format.quoted", text=format_result_name(context, model))
    if basis := describe_pooling(model_context, "pooled.basis"):
        name = translator.translate("pooled.qualified", text=name, basis=basis)
    text = translator.translate("format.fact", name=name, value=format_finding(model_context, finding))
    return append_cross_reference(translator, text, build_model_section_id(context, model))
