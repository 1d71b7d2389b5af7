"""The section on decisions: candidate thresholds, the expected cost and the net benefit."""

from ...analysis.extremes import exceeds_default_strategies
from ...analysis.thresholds import THRESHOLD_METRICS, OperatingPoint
from ...figures.charts import DecisionCurve
from ...formula.rounding import to_decimal_fraction
from ...i18n.prose import Block, Cell, Span, SpanStyle
from ...metrics import overall
from ...metrics.metric import Outcome
from ...stats.estimate import Estimate
from ..blocks import build_figure, build_section, join_paragraph, omit_column_names
from ..context import ReportContext
from ..derivations import build_overall_derivation
from ..interpretations import describe_range
from ..introductions import introduce_node
from ..remarks import describe_threshold
from ..tables import build_number_table
from .costs import build_cost_section, build_gains_section
from .slider import build_threshold_slider


def build_decisions_section(context: ReportContext) -> list[Block]:
    """Return the subsections that apply. A single one stands alone, without a parent section."""
    subsections = [
        *_build_thresholds_section(context),
        *build_cost_section(context),
        *(build_gains_section(context) if _should_show_gains(context) else []),
        *_build_net_benefit_section(context),
    ]
    if len(subsections) <= 1:
        return subsections
    return [build_section(context, "decisions", "decisions.title", subsections)]


def format_benefit_axis_labels(context: ReportContext) -> tuple[str, str]:
    """Return the labels of the x and y axes of a decision curve."""
    return (
        context.translator.translate_to_string("decisions.risk"),
        context.metric_names.format_plain_title(overall.NET_BENEFIT),
    )


def _should_show_gains(context: ReportContext) -> bool:
    """Return whether gains apply: at full detail, or in place of the decision curve of a standard report."""
    is_decision = bool(context.evaluation.costs or context.model.inputs.risk_threshold)
    return context.layout.is_full or (is_decision and not _should_show_decision_curve(context))


def _should_show_decision_curve(context: ReportContext) -> bool:
    return context.layout.is_full or context.options.terms == "clinical"


def _build_thresholds_section(context: ReportContext) -> list[Block]:
    translator, scores = context.translator, context.model.scores
    if scores is None or not scores.operating_points:
        return []
    event_class = context.presentation.event_class
    note = translator.translate(
        "scores.thresholds_note",
        label=context.class_names.build_label(event_class),
        positives=context.amounts.format_amount(context.counts.support[event_class]),
        negatives=context.amounts.format_amount(context.counts.support[1 - event_class]),
    )
    head = context.metric_names.build_headings(
        "scores.threshold", "scores.misses", "scores.alarms", *THRESHOLD_METRICS
    )
    if context.evaluation.costs:
        head += context.metric_names.build_headings(context.model.cost_metrics.total)
    rows = [_build_threshold_row(context, point) for point in scores.operating_points]
    caption = translator.translate("scores.thresholds_title")
    table = build_number_table(context, head, rows, caption, name="thresholds", notes=[note])
    ranges = [
        describe_range(context, metric, [point.estimates[metric] for point in scores.operating_points])
        for metric in THRESHOLD_METRICS[:2]
    ]
    introduction = join_paragraph(
        translator,
        translator.translate("scores.thresholds_intro"),
        describe_threshold(omit_column_names(context)) or translator.translate("scores.caution"),
    )
    blocks = [
        introduction,
        *introduce_node(context, table, "cite.thresholds", *ranges),
        *build_threshold_slider(context, scores),
    ]
    return [build_section(context, "thresholds", "scores.thresholds", blocks)]


def _build_threshold_row(context: ReportContext, point: OperatingPoint) -> list[Cell]:
    """Return the errors and metrics at `point`. The threshold that made the predictions is bold."""
    applied_threshold = context.evaluation.threshold
    is_applied = applied_threshold is not None and applied_threshold.display_value == point.threshold
    threshold_text = Span(
        context.translator.numerals.format_shortest(point.threshold),
        SpanStyle.STRONG if is_applied else SpanStyle.NONE,
    )
    cost_cells = []
    if point.total_cost is not None:
        digits = context.amounts.choose_decimal_places(context.model.cost_metrics.total)
        cost_cells.append(context.numbers.build_cell(point.total_cost, digits=digits))
    return context.numbers.build_row(
        Cell([threshold_text], estimate=Estimate(to_decimal_fraction(point.threshold))),
        context.amounts.build_cell(point.counts[Outcome.FN]),
        context.amounts.build_cell(point.counts[Outcome.FP]),
        *point.estimates.values(),
        *cost_cells,
    )


def _build_net_benefit_section(context: ReportContext) -> list[Block]:
    translator, model = context.translator, context.model
    risk_threshold = model.inputs.risk_threshold
    if not risk_threshold:
        return []
    treat_all_benefit = context.numbers.format_number(model.treat_all_net_benefit)
    interpretation = translator.join_sentences(
        translator.translate("metric.net_benefit.symbols"),
        translator.translate("decisions.benefit_of_all", value=treat_all_benefit),
    )
    blocks = [
        build_overall_derivation(context, overall.NET_BENEFIT, interpretation),
        *_build_decision_curve(context, float(risk_threshold)),
    ]
    return [build_section(context, "benefit", "decisions.benefit", blocks)]


def _build_decision_curve(context: ReportContext, risk_threshold: float) -> list[Block]:
    """Return the decision curve, marked at `risk_threshold`. Empty unless the scores are probabilities."""
    translator, model = context.translator, context.model
    if model.scores is None or not model.scores.decision_curve or not _should_show_decision_curve(context):
        return []
    net_benefit = model.estimate_overall(overall.NET_BENEFIT).number or 0
    chart = DecisionCurve(
        model.scores.decision_curve,
        marked_point=(risk_threshold, net_benefit),
        curve_names=[
            translator.translate_to_string(f"decisions.{name}") for name in ("model", "all", "none")
        ],
        axis_labels=format_benefit_axis_labels(context),
    )
    caption, note = translator.translate("decisions.curve"), translator.translate("decisions.curve_note")
    key = "result.beneficial" if exceeds_default_strategies(model) else "result.not_beneficial"
    finding = translator.translate(key, risk=context.numbers.format_exact_percent(risk_threshold))
    figure = build_figure(context, chart, "decision-curve", caption, note)
    return introduce_node(context, figure, "cite.decision_curve", finding)
