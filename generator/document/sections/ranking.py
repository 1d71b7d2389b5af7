"""The subsection on ranking: ROC and precision-recall curves, and their areas."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ...analysis.limits import MAX_CLASSES_PER_FIGURE
from ...analysis.model import ModelAnalysis
from ...analysis.scores import CurveKind, ScoreAnalysis
from ...figures.charts import Curves, Panel, Points
from ...i18n.prose import Block
from ...metrics import per_class, scored
from ...metrics.metric import Metric
from ..blocks import build_figure, build_paragraph, build_section
from ..context import ReportContext
from ..derivations import build_class_derivation, build_overall_derivation
from ..interpretations import describe_class_extremes
from ..introductions import build_introduction, introduce_node, merge_paragraphs
from ..metric_names import MetricNames
from ..nodes import BlockGroup, FigureNode, Section
from ..presentation import RankingPart
from ..tables import build_number_table
from .classes import describe_metric_symbols
from .slider import build_marker_reference, has_slider

# The metrics on the x and y axes.
_AXIS_METRICS: Mapping[CurveKind, tuple[Metric, Metric]] = {
    CurveKind.ROC: (per_class.FPR, per_class.RECALL),
    CurveKind.PRECISION_RECALL: (per_class.RECALL, per_class.PRECISION),
}
AREA_METRICS = {CurveKind.ROC: scored.ROC_AUC, CurveKind.PRECISION_RECALL: scored.AVERAGE_PRECISION}


def build_ranking_section(context: ReportContext, scores: ScoreAnalysis) -> Section:
    """Return the subsection with the parts that the task's presentation lists."""
    blocks: list[Block] = [build_paragraph(context.translator, "scores.ranking_intro")]
    for part in context.presentation.ranking_parts:
        blocks += _BUILDERS_BY_PART[part](context, scores)
    return build_section(context, "ranking", "scores.ranking", blocks)


def format_curve_axis_labels(metric_names: MetricNames, kind: CurveKind) -> tuple[str, str]:
    """Return the labels of the x and y axes of a curve."""
    x_metric, y_metric = _AXIS_METRICS[kind]
    return metric_names.format_plain_title(x_metric), metric_names.format_plain_title(y_metric, short=True)


def build_curve_panel(
    context: ReportContext, scores: ScoreAnalysis, kind: CurveKind, class_index: int
) -> Panel:
    """Return a class's curve, with the line of random scores and the point of the model's predictions."""
    model = context.model
    if kind is CurveKind.ROC:
        reference_line = [(0.0, 0.0), (1.0, 1.0)]
    else:
        prevalence = model.estimate_per_class(per_class.PREVALENCE)[class_index].number or 0
        reference_line = [(0.0, prevalence), (1.0, prevalence)]
    marked_points = find_operating_point(model, kind, class_index)
    is_featured = class_index in context.presentation.featured_classes
    title = "" if is_featured else context.class_names.display_names[class_index]
    return Panel(title, [scores.curves[class_index].get_points(kind)], reference_line, marked_points)


def find_operating_point(model: ModelAnalysis, kind: CurveKind, class_index: int) -> Points:
    """Return the point of the predictions of `model` on a curve's axes, or no point if it is undefined."""
    x, y = (model.estimate_per_class(metric)[class_index].number for metric in _AXIS_METRICS[kind])
    return [] if x is None or y is None else [(x, y)]


def _build_curves(context: ReportContext, scores: ScoreAnalysis) -> list[Block]:
    layout = context.layout
    # The comparison section already has the curves of all models in one figure.
    is_redundant = layout.is_print and not layout.is_full and context.namespace.is_qualified
    if not scores.curves or is_redundant:
        return []
    figures = {kind: _build_curve_figure(context, scores, kind) for kind in CurveKind}
    explanation = context.translator.translate("scores.curve_intro")
    introductions = [
        build_introduction(
            context,
            figure,
            f"cite.{kind}",
            explanation if kind is CurveKind.ROC else [],
            describe_class_extremes(context, AREA_METRICS[kind]),
        )
        for kind, figure in figures.items()
    ]
    return [
        merge_paragraphs(context.translator, *introductions),
        BlockGroup(list(figures.values()), is_side_by_side=len(scores.curves) == 1),
    ]


def _build_curve_figure(context: ReportContext, scores: ScoreAnalysis, kind: CurveKind) -> FigureNode:
    translator = context.translator
    panels = [build_curve_panel(context, scores, kind, class_index) for class_index in scores.curves]
    if has_slider(context, scores):
        step_points = [
            [point.estimates[metric].number or 0 for metric in _AXIS_METRICS[kind]]
            for point in scores.slider_points
        ]
        panels = [replace(panels[0], step_points=step_points)]
    notes = [translator.translate("scores.curve_note")]
    if threshold := context.evaluation.threshold:
        notes.append(translator.translate("scores.marked", threshold=threshold.display_value))
    elif not context.layout.is_small_matrix:
        notes.append(translator.translate("scores.lowest", k=len(panels)))
    if has_slider(context, scores):
        notes.append(build_marker_reference(context, "scores.ring", "thresholds"))
    chart = Curves(panels, format_curve_axis_labels(context.metric_names, kind))
    return build_figure(context, chart, f"{kind}-curve", translator.translate(f"scores.{kind}"), *notes)


def _build_class_table(context: ReportContext, scores: ScoreAnalysis) -> list[Block]:
    """Return the table of the areas under each class's curves or, with many classes, the lowest."""
    translator, class_count = context.translator, context.task.class_count
    columns = {
        context.metric_names.format_plain_title(metric, short=True): context.model.estimate_per_class(metric)
        for metric in scored.PER_CLASS_METRICS
    }
    if class_count > 2 and scores.pairwise_aucs:
        columns[translator.translate_to_string("scores.pairwise")] = scores.pairwise_aucs
    if context.layout.has_many_classes:
        class_indices = scores.classes_by_auc[:MAX_CLASSES_PER_FIGURE]
        caption_key = "scores.table_lowest"
    else:
        class_indices = list(range(class_count))
        caption_key = "scores.table"
    rows = [
        context.numbers.build_row(
            context.class_names.build_link_cell(class_index),
            context.raw_counts.support[class_index],
            *(estimates[class_index] for estimates in columns.values()),
        )
        for class_index in class_indices
    ]
    head = [*context.metric_names.build_headings("table.class", "table.support"), *columns]
    table = build_number_table(
        context, head, rows, translator.translate(caption_key, k=len(rows)), name="ranking"
    )
    return introduce_node(context, table, "cite.ranking")


def _select_example_class(scores: ScoreAnalysis) -> int | None:
    """Return the class whose areas are derived: the first that has curves."""
    return next(iter(scores.curves), None)


def _build_example_class_note(context: ReportContext, scores: ScoreAnalysis) -> list[Block]:
    class_index = _select_example_class(scores)
    if class_index is None:
        return []
    label = context.class_names.build_label(class_index)
    return [build_paragraph(context.translator, "scores.worked_for", label=label)]


def _build_class_derivations(context: ReportContext, scores: ScoreAnalysis) -> list[Block]:
    class_index = _select_example_class(scores)
    if class_index is None:
        return []
    return [
        build_class_derivation(
            context, metric, class_index, describe_metric_symbols(context.translator, metric)
        )
        for metric in scored.PER_CLASS_METRICS
    ]


def _build_averages(context: ReportContext, _scores: ScoreAnalysis) -> list[Block]:
    """Return the derivations of the ranking metrics over all classes, all but the first collapsible."""
    ranking_metrics = (*context.task.ranking_metrics, scored.TOP_K_ACCURACY)
    first_metric, *other_metrics = [
        metric for metric in context.model.score_metrics if metric in ranking_metrics
    ]
    return [
        build_paragraph(context.translator, "scores.over_classes"),
        build_overall_derivation(context, first_metric),
        *context.layout.build_collapsible(
            context.translator.translate("classes.more", n=len(other_metrics)),
            lambda: [build_overall_derivation(context, metric) for metric in other_metrics],
        ),
    ]


_BUILDERS_BY_PART: Mapping[RankingPart, Callable[[ReportContext, ScoreAnalysis], list[Block]]] = {
    RankingPart.CURVES: _build_curves,
    RankingPart.CLASS_TABLE: _build_class_table,
    RankingPart.EXAMPLE_CLASS_NOTE: _build_example_class_note,
    RankingPart.CLASS_DERIVATIONS: _build_class_derivations,
    RankingPart.AVERAGES: _build_averages,
}
