"""The conclusions across test sets or periods, as sentences."""

from collections.abc import Sequence

from ....analysis.breakdowns import GroupGap
from ....analysis.leaders import find_top_result, sort_best_first
from ....analysis.model import ModelAnalysis
from ....analysis.test_sets import ModelSeries, PeriodChange, TestSetAnalysis
from ....i18n.prose import Text, to_plain_text
from ....metrics.metric import Measure
from ...context import ReportContext
from ...findings import format_largest_difference
from ...pooling import describe_pooling
from .conclusions import format_reported_value
from .measures import select_lead_measure
from .names import format_model_name, format_result_name, format_test_set_name


def describe_top_result(context: ReportContext, test_sets: TestSetAnalysis) -> Text:
    """Return the lead value in the latest period, or else the best result and, of one model, the worst."""
    translator = context.translator
    top_result = find_top_result(context.analysis)
    measure = select_lead_measure(context) if len(test_sets.series) == 1 else top_result.ranking_measure
    metric_name = context.metric_names.format_measure(measure)
    if test_sets.axis.is_periodic:
        period_name = format_test_set_name(context, test_sets.axis.names[-1])
        value = format_reported_value(context, top_result, measure)
        sentence = translator.translate("periods.latest", name=period_name, metric=metric_name, value=value)
        return _add_model_name(context, test_sets, top_result, sentence)
    groups = sort_best_first(context.analysis.models, measure)
    if not groups:
        return []
    ends = [("test_sets.best", groups[0])]
    if len(groups) == 1:
        ends = [("test_sets.equal", groups[0])]
    elif len(test_sets.series) == 1:
        ends.append(("test_sets.worst", groups[-1]))
    return translator.join_sentences(
        *(
            translator.translate(
                key,
                names=tuple(to_plain_text(format_result_name(context, model)) for model in models),
                metric=metric_name,
                value=format_reported_value(context, models[0], measure, has_interval=len(models) == 1),
            )
            for key, models in ends
        )
    )


def describe_mean_ranks(context: ReportContext, test_sets: TestSetAnalysis) -> Text:
    """Return the models with the best mean rank and the outcome of the rank test, where those exist."""
    translator, numbers = context.translator, context.numbers
    if not test_sets.mean_ranks:
        return []
    best_rank = min(test_sets.mean_ranks.values())
    ranking = translator.translate(
        f"{context.axis_key}.best_rank",
        names=tuple(name for name, rank in test_sets.mean_ranks.items() if rank == best_rank),
        n=len(test_sets.analyses),
        rank=translator.format_decimal(best_rank, 2),
    )
    test = test_sets.rank_test
    if test is None or context.options.no_intervals:
        return ranking
    evidence = translator.translate(
        f"overview.{test.method}",
        statistic=translator.format_decimal(test.statistic, 2 if test.degrees_of_freedom else 1),
        df=test.degrees_of_freedom or 0,
        p=numbers.format_p_value(test.p_value),
    )
    is_significant = test.p_value < 1 - context.options.confidence
    key = "overview.ranks_differ" if is_significant else "overview.ranks_alike"
    return translator.join_sentences(ranking, translator.translate(key, evidence=evidence))


def list_test_set_findings(context: ReportContext, test_sets: TestSetAnalysis) -> list[Text]:
    """Return all significant gaps or changes, else the top model's smallest p-value, and caveats."""
    translator = context.translator
    top_name = find_top_result(context.analysis).evaluation.name
    has_tests = not context.options.no_intervals
    findings = []
    for series in sorted(test_sets.series if has_tests else (), key=lambda series: series.name != top_name):
        model = next(iter(series.results.values()))
        model_context = context.with_model(model)
        if test_sets.axis.is_periodic:
            text = _describe_changes(model_context, series, is_top_model=series.name == top_name)
        else:
            text = _describe_gaps(model_context, series.gaps, is_top_model=series.name == top_name)
        if text:
            text = translator.join_sentences(text, describe_pooling(model_context))
            findings.append(_add_model_name(context, test_sets, model, text))

    caveat_keys = []
    if has_tests and test_sets.axis.may_overlap:
        caveat_keys.append("overlap")
    elif has_tests and not findings:
        caveat_keys.append("untested")
    if any(series.has_different_classes for series in test_sets.series):
        caveat_keys.append("different_classes")
    return findings + [translator.translate(f"{context.axis_key}.{key}") for key in caveat_keys]


def _describe_gaps(context: ReportContext, gaps: Sequence[GroupGap], is_top_model: bool) -> Text:
    """Return the significant `gaps`. Without any, the top model gets a sentence on the first."""
    if significant_gaps := [gap for gap in gaps if gap.is_significant]:
        sentences = [
            _describe_gap(context, gap, "test_sets.also" if index else "test_sets.gap", [])
            for index, gap in enumerate(significant_gaps)
        ]
        return context.translator.join_sentences(*sentences)
    if not gaps or not is_top_model:
        return []
    return _describe_gap(context, gaps[0], "test_sets.no_gap", [gap.measure for gap in gaps])


def _describe_gap(context: ReportContext, gap: GroupGap, key: str, measures: Sequence[Measure]) -> Text:
    numbers = context.create_number_formatter(gap.measure.metric)
    high, low = numbers.format_unequal_pair(gap.best_estimate, gap.worst_estimate)
    return context.translator.translate(
        key,
        best=format_test_set_name(context, gap.best_group),
        worst=format_test_set_name(context, gap.worst_group),
        high=high,
        low=low,
        metric=context.metric_names.format_measure(gap.measure),
        metrics=context.metric_names.format_measures(measures),
        evidence=numbers.format_evidence(
            gap.difference if measures else -gap.difference, gap.p_value, is_adjusted=True
        ),
        most=format_largest_difference(numbers, gap.difference),
    )


def _describe_changes(context: ReportContext, series: ModelSeries, is_top_model: bool) -> Text:
    """Return the significant changes in the latest period. Without any, the top model gets the first."""
    changes = series.latest_changes
    if significant_changes := [change for change in changes if change.is_significant]:
        sentences = [
            _describe_change(
                context,
                series,
                change,
                "periods.lower" if (change.difference.number or 0) < 0 else "periods.higher",
            )
            for change in significant_changes
        ]
        return context.translator.join_sentences(*sentences)
    if not changes or not is_top_model:
        return []
    return _describe_change(context, series, changes[0], "periods.no_change")


def _describe_change(context: ReportContext, series: ModelSeries, change: PeriodChange, key: str) -> Text:
    numbers = context.create_number_formatter(change.measure.metric)
    latest, earlier = numbers.format_unequal_pair(change.latest, change.earlier)
    return context.translator.translate(
        key,
        name=format_test_set_name(context, series.axis.names[-1]),
        latest=latest,
        earlier=earlier,
        metric=context.metric_names.format_measure(change.measure),
        metrics=context.metric_names.format_measures([item.measure for item in series.latest_changes]),
        evidence=numbers.format_evidence(change.difference, change.p_value, is_adjusted=True),
        most=format_largest_difference(numbers, change.difference),
    )


def _add_model_name(
    context: ReportContext, test_sets: TestSetAnalysis, model: ModelAnalysis, text: Text
) -> Text:
    """Return `text` after the name of `model`, if there are several models."""
    if len(test_sets.series) == 1:
        return text
    name = context.translator.translate("format.quoted", text=format_model_name(model))
    return context.translator.translate("format.fact", name=name, value=text)
