"""The subsection on the macro, micro and weighted averages."""

from collections.abc import Iterable

from ....i18n.prose import Block, Paragraph, Text
from ....metrics import per_class
from ....metrics.averages import AVERAGED_METRICS
from ....metrics.metric import AverageKind, Metric
from ...blocks import build_section, join_paragraph
from ...context import ReportContext
from ...derivations import build_overall_derivation

# A kind of average, and the class metric that it averages.
type Average = tuple[AverageKind, Metric]


def build_averages_section(context: ReportContext) -> list[Block]:
    """Return the main averages' derivations, and the others collapsible. Empty if `--metrics` names none."""
    averages = _list_requested_averages(context)
    main_averages = [average for average in averages if _is_main_average(context, *average)]
    if not main_averages:
        return []
    secondary_averages = [average for average in averages if average not in main_averages]
    blocks = [
        _build_introduction(context),
        *_build_derivations(context, main_averages),
        *context.layout.build_collapsible(
            context.translator.translate("overall.more_averages"),
            lambda: _build_derivations(context, secondary_averages),
        ),
    ]
    return [build_section(context, "averages", "meaning.averages", blocks)]


def _list_requested_averages(context: ReportContext) -> list[Average]:
    return [
        (kind, metric)
        for metric in context.task.filter_metrics(AVERAGED_METRICS)
        for kind in AverageKind
        if context.metric_selection.filter_requested([context.model.define_average(kind, metric)])
    ]


def _is_main_average(context: ReportContext, kind: AverageKind, metric: Metric) -> bool:
    if context.options.metrics or metric in context.task.summary_class_metrics:
        return True
    return kind in context.task.main_average_kinds and metric in (per_class.PRECISION, per_class.RECALL)


def _build_introduction(context: ReportContext) -> Paragraph:
    translator = context.translator
    sentences = [translator.translate("overall.averages_intro")]
    unobserved_classes = [
        class_index
        for class_index, is_observed in enumerate(context.counts.is_observed.tolist())
        if not is_observed
    ]
    if unobserved_classes:
        labels = context.class_names.format_labels(unobserved_classes)
        sentences.append(translator.translate("overall.unseen", labels=labels))
    return join_paragraph(translator, *sentences)


def _build_derivations(context: ReportContext, averages: Iterable[Average]) -> list[Block]:
    return [
        build_overall_derivation(
            context,
            context.model.define_average(kind, metric),
            _describe_undefined_terms(context, kind, metric),
        )
        for kind, metric in averages
    ]


def _describe_undefined_terms(context: ReportContext, kind: AverageKind, metric: Metric) -> Text:
    """Return how undefined class values were treated, and the average under the other `--undefined`."""
    class_indices = context.model.find_undefined_classes(kind, metric)
    if not class_indices:
        return []
    key = "overall.undefined_skipped" if context.options.undefined == "skip" else "overall.undefined_as_zero"
    return context.translator.translate(
        key,
        labels=context.class_names.format_labels(class_indices),
        value=context.numbers.format_number(context.model.compute_alternative_average(kind, metric)),
    )
