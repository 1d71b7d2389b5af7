"""The derivations of the overall metrics that come from counts, such as accuracy, kappa and exact match."""

from collections.abc import Callable
from dataclasses import replace

from ....i18n.prose import Block, Text
from ....metrics import overall, per_class
from ....metrics.metric import Metric, Outcome
from ...context import ReportContext
from ...derivations import build_derivation, build_overall_derivation
from ...introductions import introduce_node
from ...tables import build_number_table, build_outcome_headings

# Collapsible, unless `--metrics` names them.
_SECONDARY_METRICS = (overall.ERROR_RATE, overall.NO_INFORMATION_RATE)
_OVERLAP_OUTCOMES = (Outcome.TP, Outcome.FP, Outcome.FN)


def build_count_metric_derivations(context: ReportContext) -> list[Block]:
    """Return the derivations of the count metrics from sums over the classes."""
    return _build_derivations(context, _derive_from_sums)


def build_two_by_two_derivations(context: ReportContext) -> list[Block]:
    """Return the derivations of the count metrics from TP, FP, FN and TN, where a metric has such a form."""
    return _build_derivations(context, _derive_from_outcomes)


def build_label_overlap_table(context: ReportContext) -> list[Block]:
    """Return the terms of the sample-averaged F1: a row for each combination of TP, FP and FN."""
    rows = [
        context.numbers.build_row(
            number,
            *(int(scope.inputs[outcome]) for outcome in _OVERLAP_OUTCOMES),
            context.amounts.build_cell(scope.inputs["alike"]),
            scope.evaluate(per_class.F1),
        )
        for number, scope in enumerate(context.model.inputs.overall_scope.series["overlaps"], 1)
    ]
    head = ["j", *build_outcome_headings(_OVERLAP_OUTCOMES), "m", "F1"]
    caption = context.translator.translate("overall.overlaps_caption")
    note = context.translator.translate("overall.overlaps_note")
    return introduce_node(
        context, build_number_table(context, head, rows, caption, notes=[note]), "cite.overlaps"
    )


def _build_derivations(
    context: ReportContext, derive_metric: Callable[[ReportContext, Metric], list[Block]]
) -> list[Block]:
    """Return `derive_metric` of each main metric, then the secondary metrics in a collapsible block."""
    blocks: list[Block] = []
    secondary_metrics: list[Metric] = []
    for metric in context.metric_selection.filter_requested(context.model.count_metrics):
        if metric in _SECONDARY_METRICS and not context.options.metrics:
            secondary_metrics.append(metric)
        elif metric not in overall.ORDINAL_METRICS:
            blocks += derive_metric(context, metric)
    return blocks + context.layout.build_collapsible(
        context.translator.translate("classes.more", n=len(secondary_metrics)),
        lambda: [build_overall_derivation(context, metric) for metric in secondary_metrics],
    )


def _derive_from_sums(context: ReportContext, metric: Metric) -> list[Block]:
    """Return the derivations of the intermediate quantities of `metric`, then its own."""
    scope = context.model.inputs.overall_scope
    quantities = overall.INTERMEDIATE_QUANTITIES.get(metric, ())
    interpretation = _describe_samples_f1(context) if metric.id == "samples_f1" else None
    return [
        *(build_derivation(context, quantity, scope) for quantity in quantities),
        build_overall_derivation(context, metric, interpretation),
    ]


def _derive_from_outcomes(context: ReportContext, metric: Metric) -> list[Block]:
    binary_form = overall.BINARY_FORMS.get(metric)
    if binary_form is None:
        return _derive_from_sums(context, metric)
    model = context.model
    derivation = build_derivation(
        context,
        binary_form,
        model.inputs.class_scopes[context.presentation.event_class],
        model.estimate_overall(metric),
        id=context.namespace.build_id(metric.id),
    )
    return [replace(derivation, subject=context.metric_names.build_link(metric))]


def _describe_samples_f1(context: ReportContext) -> Text:
    """Return what the symbols mean and, if samples have no labels, the value under each `--undefined`."""
    translator, numbers = context.translator, context.numbers
    sentences = [translator.translate("metric.samples_f1.symbols")]
    if unlabelled_count := context.model.unlabelled_sample_count:
        scope = context.model.inputs.overall_scope
        sentence = translator.translate(
            "overall.empty_samples",
            n=unlabelled_count,
            zero=numbers.format_number(scope.evaluate(overall.define_samples_f1(skip_undefined=False))),
            skip=numbers.format_number(scope.evaluate(overall.define_samples_f1(skip_undefined=True))),
        )
        sentences.append(sentence)
    return translator.join_sentences(*sentences)
