"""ROC, precision-recall, calibration and decision curves that overlay several results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....analysis.citations import has_measure
from ....analysis.model import ModelAnalysis
from ....analysis.scores import CurveKind, ScoreAnalysis
from ....figures.charts import BenefitCurves, Curves, Panel
from ....i18n.prose import Block, Text, to_plain_text
from ....metrics import scored
from ....metrics.metric import Measure
from ...blocks import build_figure, build_paragraph, build_section
from ...captions import qualify_captions
from ...context import ReportContext
from ...introductions import build_introduction, merge_paragraphs
from ...model_contexts import list_detailed_test_set_contexts
from ...nodes import BlockGroup, FigureNode
from ...pooling import describe_pooling
from ..calibration import format_reliability_axis_labels
from ..decisions import format_benefit_axis_labels
from ..ranking import AREA_METRICS, build_curve_panel, find_operating_point, format_curve_axis_labels
from .interpretations import describe_result_extremes
from .names import format_model_name, format_result_name, format_test_set_name

_MAX_OVERLAID_CURVES = 8

type ScoredModel = tuple[ModelAnalysis, ScoreAnalysis]


@dataclass(frozen=True)
class _Overlay:
    """The results of one set of figures, and the `notes` that end each caption."""

    context: ReportContext
    scored_models: Sequence[ScoredModel]
    unscored_models: Sequence[ModelAnalysis]
    notes: Sequence[Text]

    def format_name(self, model: ModelAnalysis) -> str:
        """Return the name of `model` in a legend."""
        if self.context.analysis.test_sets is None:
            return format_model_name(model).text
        return to_plain_text(format_result_name(self.context, model))


def build_curves_section(context: ReportContext) -> list[Block]:
    """Return the section of overlaid curves. Empty if no result has scores."""
    test_sets = context.analysis.test_sets
    is_small_grid = context.axis_key != "periods" and len(context.analysis.models) <= _MAX_OVERLAID_CURVES
    if test_sets is None or len(test_sets.series) == 1 or is_small_grid:
        blocks = _build_overlay_blocks(context)
    else:
        test_set_contexts = list_detailed_test_set_contexts(context)
        blocks = [*_build_test_set_overlay(test_set_context) for test_set_context in test_set_contexts]
        if blocks and len(test_set_contexts) < len(test_sets.analyses):
            names = tuple(_format_test_set(item) for item in test_set_contexts)
            blocks.insert(0, build_paragraph(context.translator, "overview.curves_of", names=names))
    return [build_section(context, "curves", "overview.curves", blocks)] if blocks else []


def _format_test_set(context: ReportContext) -> str:
    return format_test_set_name(context, context.evaluation.test_set or "").text


def _build_test_set_overlay(context: ReportContext) -> list[Block]:
    """Return the figures of the models on one test set, which their captions name."""
    blocks = _build_overlay_blocks(context)
    qualify_captions(context, blocks, test_set=_format_test_set(context))
    return blocks


def _build_overlay_blocks(context: ReportContext) -> list[Block]:
    """Return the figures of the results in `context.analysis`, two to a row where they are narrow."""
    overlay = _select_overlay(context)
    if overlay is None:
        return []
    blocks: list[Block] = []
    if class_indices := _list_curve_classes(overlay):
        figures_by_kind = {kind: _build_ranking_figure(overlay, class_indices, kind) for kind in CurveKind}
        introductions = [
            build_introduction(context, figure, f"cite.{kind}", _describe_areas(overlay, kind))
            for kind, figure in figures_by_kind.items()
        ]
        blocks.append(merge_paragraphs(context.translator, *introductions))
        blocks.append(BlockGroup(list(figures_by_kind.values()), is_side_by_side=len(class_indices) == 1))
    figures_by_key = {
        "cite.reliability": _build_calibration_figure(overlay),
        "cite.decision_curve": _build_benefit_figure(overlay),
    }
    figures: list[Block] = [*nodes for nodes in figures_by_key.values()]
    introductions = [
        build_introduction(context, node, key) for key, nodes in figures_by_key.items() for node in nodes
    ]
    if introductions:
        blocks.append(merge_paragraphs(context.translator, *introductions))
    return blocks + ([BlockGroup(figures, is_side_by_side=True)] if len(figures) == 2 else figures)


def _select_overlay(context: ReportContext) -> _Overlay | None:
    """Return the results to draw: of too many, the focused ones and then the best or the latest."""
    translator, analysis = context.translator, context.analysis
    is_periodic = analysis.test_sets is not None and analysis.test_sets.axis.is_periodic
    # The latest period has the first line style, which is the most prominent.
    models = analysis.models[::-1] if is_periodic else analysis.models
    scored_models = [(model, model.scores) for model in models if model.scores]
    if not scored_models:
        return None
    notes = [describe_pooling(context)]
    if len(scored_models) > _MAX_OVERLAID_CURVES:
        candidates = dict.fromkeys(
            [*context.focused_models, *(models if is_periodic else analysis.ranked_models)]
        )
        drawn_models = [model for model in candidates if model in models and model.scores][
            :_MAX_OVERLAID_CURVES
        ]
        key = "overview.latest_curves" if is_periodic else "overview.best_curves"
        key = "overview.some_curves" if context.options.focus else key
        notes.append(translator.translate(key, k=len(drawn_models), n=len(scored_models)))
        scored_models = [(model, scores) for model, scores in scored_models if model in drawn_models]
    return _Overlay(context, scored_models, [model for model in models if not model.scores], notes)


def _list_curve_classes(overlay: _Overlay) -> list[int]:
    """Return the classes with a panel: those of the result that has curves for the most classes."""
    class_lists = [list(scores.curves) for _, scores in overlay.scored_models]
    return max(class_lists, key=len)


def _build_ranking_figure(overlay: _Overlay, class_indices: Sequence[int], kind: CurveKind) -> FigureNode:
    context, translator = overlay.context, overlay.context.translator
    reference_model, reference_scores = max(overlay.scored_models, key=lambda item: len(item[1].curves))
    panels = []
    for class_index in class_indices:
        panel = build_curve_panel(context.with_model(reference_model), reference_scores, kind, class_index)
        curves = [
            scores.curves[class_index].get_points(kind) if class_index in scores.curves else []
            for _, scores in overlay.scored_models
        ]
        points = [find_operating_point(model, kind, class_index) for model in overlay.unscored_models]
        panels.append(replace(panel, curves=curves, marked_points=[], series_points=points))

    has_one_test_set = context.analysis.test_sets is None
    if has_one_test_set:
        caption = [translator.translate(f"comparison.{kind}")]
    else:
        caption = [translator.translate(f"overview.{kind}")]
        if kind is CurveKind.PRECISION_RECALL:
            # The precision of random ranking is the prevalence, which differs between test sets.
            panels = [replace(panel, reference_line=[]) for panel in panels]
    if any(panel.reference_line for panel in panels):
        caption.append(translator.translate("overview.chance_line"))
    if overlay.unscored_models:
        caption.append(translator.translate("overview.points"))
    if not context.layout.is_small_matrix:
        model_name = overlay.format_name(reference_model)
        caption.append(translator.translate("overview.lowest_classes", k=len(panels), name=model_name))
    if any(not curve for panel in panels for curve in panel.curves):
        caption.append(translator.translate("overview.missing_curves"))

    scored_models = [model for model, _ in overlay.scored_models]
    chart = Curves(
        panels,
        format_curve_axis_labels(context.metric_names, kind),
        [overlay.format_name(model) for model in (*scored_models, *overlay.unscored_models)],
        [_format_area(context, model, kind) for model in scored_models],
    )
    return build_figure(context, chart, f"{kind}-curves", *caption, *overlay.notes)


def _select_area_measure(model: ModelAnalysis, kind: CurveKind) -> Measure | None:
    """Return the area under the positive class's curve or, without that class, the macro ROC AUC or None."""
    if model.task.positive_index is not None:
        return Measure(AREA_METRICS[kind], model.task.positive_index)
    return Measure(scored.MACRO_ROC_AUC) if kind is CurveKind.ROC else None


def _describe_areas(overlay: _Overlay, kind: CurveKind) -> Text:
    """Return which of the drawn results have the largest and the smallest area under their curves."""
    models = [model for model, _ in overlay.scored_models]
    measure = _select_area_measure(models[0], kind)
    return describe_result_extremes(overlay.context, models, measure, is_pooled=True) if measure else []


def _format_area(context: ReportContext, model: ModelAnalysis, kind: CurveKind) -> str:
    """Return the area under the positive class's curve or the macro AUC, in parentheses. Empty without it."""
    measure = _select_area_measure(model, kind)
    if measure is None or not has_measure(model, measure):
        return ""
    value = context.numbers.format_estimate(model.estimate_measure(measure))
    return context.translator.translate_to_string(f"overview.legend_{measure.metric.id}", value=value)


def _build_calibration_figure(overlay: _Overlay) -> list[FigureNode]:
    """Return the reliability curves, if two or more results have probabilities."""
    context = overlay.context
    binned_models = [(model, scores.bins) for model, scores in overlay.scored_models if scores.bins]
    if len(binned_models) < 2:
        return []
    curves = [
        [(float(item.mean_probability), item.observed_rate.number or 0) for item in bins]
        for _, bins in binned_models
    ]
    panel = Panel("", curves, reference_line=[(0, 0), (1, 1)], marked_points=[], has_vertex_markers=True)
    names = [overlay.format_name(model) for model, _ in binned_models]
    chart = Curves([panel], format_reliability_axis_labels(context), names)
    caption = context.translator.translate("overview.calibration")
    notes = [
        context.translator.translate("overview.calibration_note"),
        *_describe_omitted_results(overlay, len(names)),
        *overlay.notes,
    ]
    return [build_figure(context, chart, "calibration-curves", caption, *notes)]


def _build_benefit_figure(overlay: _Overlay) -> list[FigureNode]:
    """Return the decision curves, if two or more results have probabilities and a risk threshold."""
    context, translator = overlay.context, overlay.context.translator
    curves_by_model = {
        model: scores.decision_curve
        for model, scores in overlay.scored_models
        if scores.decision_curve and model.inputs.risk_threshold
    }
    if len(curves_by_model) < 2:
        return []
    names = [
        *map(overlay.format_name, curves_by_model),
        translator.translate_to_string("decisions.all"),
        translator.translate_to_string("decisions.none"),
    ]
    chart = BenefitCurves(list(curves_by_model.values()), names, format_benefit_axis_labels(context))
    caption = [translator.translate("overview.benefit")]
    if context.analysis.test_sets is not None:
        caption.append(translator.translate("overview.treat_all"))
    notes = [*_describe_omitted_results(overlay, len(curves_by_model)), *overlay.notes]
    return [build_figure(context, chart, "decision-curves", *caption, *notes)]


def _describe_omitted_results(overlay: _Overlay, drawn_count: int) -> list[Text]:
    """Return a sentence if fewer than all results of `overlay` are drawn, for lack of probabilities."""
    if drawn_count == len(overlay.scored_models) + len(overlay.unscored_models):
        return []
    return [overlay.context.translator.translate("overview.no_probabilities")]
