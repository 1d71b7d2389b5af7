"""The subsection on calibration: the reliability diagram, its bins, and the calibration metrics."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...analysis.scores import CalibrationBin
from ...figures.charts import Curves, Panel
from ...i18n.prose import Block, TableNode, Text
from ...metrics import scored
from ...metrics.metric import Metric
from ...stats.estimate import Estimate
from ..blocks import build_figure, build_section, describe_interval_lines, join_paragraph
from ..context import ReportContext
from ..derivations import build_overall_derivation
from ..interpretations import describe_calibration_gap
from ..introductions import introduce_node
from ..nodes import FigureNode, Section
from ..tables import build_number_table

_DERIVED_METRICS = (scored.OBSERVED_EXPECTED, scored.ECE, scored.LOG_LOSS, scored.BRIER)


def build_calibration_section(context: ReportContext, bins: Sequence[CalibrationBin]) -> Section:
    """Return the calibration subsection for `bins`."""
    blocks: list[Block] = [
        join_paragraph(context.translator, _translate_task_message(context, "calibration_intro")),
        *introduce_node(context, _build_reliability_diagram(context, bins), "cite.reliability"),
        *introduce_node(
            context, _build_bin_table(context, bins), "cite.bins", describe_calibration_gap(context, bins)
        ),
    ]
    blocks += [
        build_overall_derivation(context, metric) for metric in _filter_available(context, _DERIVED_METRICS)
    ]
    if line_metrics := _filter_available(context, scored.CALIBRATION_LINE_METRICS):
        sentences = [_describe_line_metric(context, metric) for metric in line_metrics]
        blocks.append(join_paragraph(context.translator, *sentences))
    return build_section(context, "calibration", "scores.calibration", blocks)


def format_reliability_axis_labels(context: ReportContext) -> tuple[str, str]:
    """Return the labels of the x and y axes of a reliability diagram."""
    return (
        context.translator.translate_to_string("scores.stated"),
        context.translator.translate_to_string(f"{context.presentation.calibration_key_prefix}.observed"),
    )


def _translate_task_message(context: ReportContext, name: str) -> Text:
    """Return the calibration message `name` in the wording that the task's presentation chooses."""
    presentation = context.presentation
    return context.translator.translate(
        f"{presentation.calibration_key_prefix}.{name}",
        label=context.class_names.build_label(presentation.event_class),
    )


def _filter_available(context: ReportContext, metrics: Iterable[Metric]) -> list[Metric]:
    """Return those of `metrics` that the model has and that `--metrics` does not exclude."""
    requested_metrics = context.metric_selection.filter_requested(metrics)
    return [metric for metric in requested_metrics if metric in context.model.score_metrics]


def _build_reliability_diagram(context: ReportContext, bins: Sequence[CalibrationBin]) -> FigureNode:
    points = []
    error_bars = []
    histogram_bars = []
    for calibration_bin in bins:
        mean_probability = float(calibration_bin.mean_probability)
        observed_rate = calibration_bin.observed_rate
        points.append((mean_probability, observed_rate.number or 0))
        if observed_rate.interval:
            error_bars.append((mean_probability, *observed_rate.interval))
        bar_height = float(calibration_bin.size / context.counts.total)
        histogram_bars.append((calibration_bin.lower_edge, calibration_bin.upper_edge, bar_height))
    panel = Panel(
        title="",
        curves=[points],
        reference_line=[(0, 0), (1, 1)],
        marked_points=points,
        error_bars=error_bars,
        histogram_bars=histogram_bars,
    )
    axis_labels = format_reliability_axis_labels(context)
    caption = _translate_task_message(context, "diagram")
    notes = [
        context.translator.translate("scores.diagram_note"),
        describe_interval_lines(context) if error_bars else [],
    ]
    return build_figure(context, Curves([panel], axis_labels), "reliability", caption, *notes)


def _build_bin_table(context: ReportContext, bins: Sequence[CalibrationBin]) -> TableNode:
    translator, amounts = context.translator, context.amounts
    rows = [
        context.numbers.build_row(
            translator.translate_to_string(
                "format.range", low=calibration_bin.lower_edge, high=calibration_bin.upper_edge
            ),
            amounts.build_cell(calibration_bin.size),
            amounts.build_cell(calibration_bin.event_count),
            Estimate(calibration_bin.probability_sum),
            Estimate(calibration_bin.mean_probability, is_rate=True),
            replace(calibration_bin.observed_rate, is_rate=True),
        )
        for calibration_bin in bins
    ]
    key_prefix = context.presentation.calibration_key_prefix
    head = context.metric_names.build_headings(
        "scores.bin",
        "scores.bin_size",
        f"{key_prefix}.bin_right",
        "scores.bin_sum",
        "scores.stated",
        f"{key_prefix}.observed",
    )
    caption, note = translator.translate("scores.bins"), translator.translate("scores.bins_note")
    return build_number_table(context, head, rows, caption, name="calibration", notes=[note])


def _describe_line_metric(context: ReportContext, metric: Metric) -> Text:
    """Return a sentence with the calibration slope or intercept, and its interval if it has one."""
    estimate = context.model.estimate_overall(metric)
    value = context.numbers.format_estimate(estimate)
    if estimate.interval and context.numbers.has_intervals:
        value += f" {context.numbers.format_bounds(estimate)}"
    return context.translator.translate(f"risk.{metric.id}", value=value)
