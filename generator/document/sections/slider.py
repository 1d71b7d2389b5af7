"""The threshold slider. Every step is derived here, so that the page's script holds no formula."""

from ...analysis.scores import ScoreAnalysis
from ...analysis.thresholds import THRESHOLD_METRICS, OperatingPoint
from ...formula.exact import Scope
from ...i18n.prose import Block, Cell, Span, SpanStyle, Text
from ..context import ReportContext
from ..derivations import build_derivation
from ..nodes import Slider
from .class_counts import build_two_by_two_table

_MAX_MODELS_WITH_SLIDER = 3


def has_slider(context: ReportContext, scores: ScoreAnalysis) -> bool:
    """Return whether the model's table of thresholds has a slider."""
    if not context.layout.is_screen or not scores.slider_points:
        return False
    return len(context.analysis.models) <= _MAX_MODELS_WITH_SLIDER


def build_marker_reference(context: ReportContext, key: str, section_name: str) -> Text:
    """Return the message `key` as a cross-reference, which is omitted if its section is."""
    link = f"#{context.namespace.build_id(section_name)}"
    return [Span(context.translator.translate_to_string(key), SpanStyle.CROSS_REFERENCE, link)]


def build_threshold_slider(context: ReportContext, scores: ScoreAnalysis) -> list[Block]:
    """Return the slider, or an empty list if the model has none."""
    if not has_slider(context, scores):
        return []
    translator = context.translator
    format_threshold = translator.numerals.format_shortest
    if context.evaluation.threshold is None:
        scope_note = translator.translate("scores.slider_scope_labels")
    else:
        scope_note = translator.translate(
            "scores.slider_scope", threshold=format_threshold(scores.slider_start)
        )
    marker_note = build_marker_reference(context, "scores.slider_marker", "ranking")
    thresholds = [point.threshold for point in scores.slider_points]
    slider = Slider(
        label=translator.translate_to_string("scores.threshold"),
        values=[format_threshold(threshold) for threshold in thresholds],
        steps=[_build_slider_step(context, point) for point in scores.slider_points],
        initial_step=thresholds.index(scores.slider_start),
        note=translator.join_sentences(scope_note, marker_note),
    )
    return [slider]


def _build_slider_step(context: ReportContext, point: OperatingPoint) -> list[Block]:
    event_class = context.presentation.event_class
    labels = [context.class_names.build_label(event_class), context.class_names.build_label(1 - event_class)]
    cells = {
        outcome: Cell(context.amounts.format_amount(count), note=outcome.upper(), role=outcome.value)
        for outcome, count in point.counts.items()
    }
    scope = Scope({outcome.value: count for outcome, count in point.counts.items()})
    derivations = [build_derivation(context, metric, scope) for metric in THRESHOLD_METRICS]
    return [build_two_by_two_table(context, labels, cells), *derivations]
