"""The section on overall metrics, assembled from the parts that the task's presentation lists."""

from collections.abc import Callable, Mapping

from ....i18n.prose import Block
from ....metrics import overall, per_class
from ...blocks import build_paragraph, build_section, join_paragraph
from ...context import ReportContext
from ...derivations import build_class_derivation
from ...introductions import build_introduction, merge_paragraphs
from ...nodes import Section
from ...presentation import OverallPart
from ..class_table import build_outcome_table
from .averages import build_averages_section
from .count_metrics import (
    build_count_metric_derivations,
    build_label_overlap_table,
    build_two_by_two_derivations,
)
from .ordinal import build_ordinal_section
from .tokens import build_token_section


def build_overall_section(context: ReportContext) -> list[Block]:
    """Return the section on overall metrics."""
    blocks = [*_BUILDERS_BY_PART[part](context) for part in context.presentation.overall_parts]
    return [build_section(context, "overall", "overall.title", blocks)]


def _build_class_counts(context: ReportContext) -> list[Block]:
    """Return the introduction and, unless there are many classes, the table of counts that it refers to."""
    sample_count = context.raw_counts.sample_count
    if context.layout.has_many_classes:
        return [build_paragraph(context.translator, "overall.intro_many", n=sample_count)]
    table = build_outcome_table(context, range(context.task.class_count), include_total=True)
    introduction = merge_paragraphs(
        context.translator,
        build_paragraph(context.translator, "overall.intro", n=sample_count),
        build_introduction(context, table, "cite.counts"),
    )
    return [introduction, table]


def _build_baseline_section(context: ReportContext) -> list[Block]:
    """Return an untitled section on the tests against chance and the majority class, if they were run."""
    if context.options.no_intervals:
        return []
    translator, numbers, baseline = context.translator, context.numbers, context.model.baseline
    if baseline is None:
        return []
    counts = context.counts.full_axis
    tests = translator.translate(
        "overall.baseline_tests",
        share=numbers.format_percent(context.model.estimate_overall(overall.NO_INFORMATION_RATE).value),
        x=context.amounts.format_amount(counts.support.max()),
        m=context.amounts.format_amount(counts.total),
        p=numbers.format_p_value(baseline.majority_p_value),
        chance_p=numbers.format_p_value(baseline.chance_p_value),
    )
    sentences = [tests]
    model_count = len(context.test_set_analysis.models)
    if model_count > 1:
        level = numbers.build_p_value_cell(baseline.significance_level).text
        sentences.append(translator.translate("overall.baseline_models", n=model_count, level=level))
    return [Section(context.namespace.build_id("baseline"), [], [join_paragraph(translator, *sentences)])]


def _build_prevalence_section(context: ReportContext) -> list[Block]:
    """Return the derivations of the predictive values at `--prevalence`. Empty without that option."""
    assumed_prevalence = context.options.prevalence
    if not assumed_prevalence:
        return []
    class_index = context.presentation.event_class
    observed_prevalence = context.model.estimate_per_class(per_class.PREVALENCE)[class_index]
    introduction = build_paragraph(
        context.translator,
        "overall.prevalence_intro",
        label=context.class_names.build_label(class_index),
        here=context.numbers.format_percent(observed_prevalence.value),
        assumed=context.numbers.format_exact_percent(assumed_prevalence),
    )
    derivations = [
        build_class_derivation(context, metric, class_index)
        for metric in per_class.PREVALENCE_ADJUSTED_METRICS
    ]
    return [build_section(context, "prevalence", "overall.prevalence", [introduction, *derivations])]


_BUILDERS_BY_PART: Mapping[OverallPart, Callable[[ReportContext], list[Block]]] = {
    OverallPart.CLASS_COUNTS: _build_class_counts,
    OverallPart.COUNT_METRICS: build_count_metric_derivations,
    OverallPart.TWO_BY_TWO_METRICS: build_two_by_two_derivations,
    OverallPart.LABEL_OVERLAPS: build_label_overlap_table,
    OverallPart.BASELINE_TESTS: _build_baseline_section,
    OverallPart.AVERAGES: build_averages_section,
    OverallPart.TOKEN_METRICS: build_token_section,
    OverallPart.ORDINAL_METRICS: build_ordinal_section,
    OverallPart.ASSUMED_PREVALENCE: _build_prevalence_section,
}
