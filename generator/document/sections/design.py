"""The section on the study design and its effect on precision: weights, strata, clusters, runs and folds."""

from collections.abc import Mapping

from ...analysis.breakdowns import ReplicateBreakdown
from ...analysis.design import Stratum
from ...data.design import DesignRole
from ...i18n.prose import Block, TableNode, Text
from ...metrics import per_class
from ...metrics.differences import DESIGN_EFFECT, EFFECTIVE_SIZE, KISH_SIZE
from ...stats.estimate import Estimate
from ..blocks import build_section, join_paragraph, omit_column_names
from ..context import ReportContext
from ..derivations import build_derivation
from ..introductions import introduce_node
from ..nodes import Section
from ..tables import build_matrix_table, build_number_table
from .breakdowns import build_breakdown_plot, introduce_breakdown_table
from .matrix_views import list_axis_labels
from .worked_intervals import build_design_interval_blocks, build_mean_blocks

_MAX_FOLD_MATRICES = 20


def build_design_section(context: ReportContext) -> list[Block]:
    """Return the design section. Empty for one run on independent samples of equal weight."""
    sentences = describe_design(omit_column_names(context))
    if not sentences:
        return []
    summary = context.model.design_summary
    blocks: list[Block] = [join_paragraph(context.translator, *sentences)]
    if summary.strata:
        blocks += introduce_node(context, _build_strata_table(context, summary.strata), "cite.strata")
    if summary.kish_scope:
        interpretation = context.translator.translate("design.kish")
        blocks.append(
            build_derivation(context, KISH_SIZE, summary.kish_scope, interpretation=interpretation, digits=0)
        )
    blocks += _build_design_effect_derivations(context)
    blocks += build_design_interval_blocks(context)
    blocks += [
        _build_replicate_section(context, breakdown) for breakdown in context.model.replicate_breakdowns
    ]
    return [build_section(context, "design", "design.title", blocks)]


def collect_design_facts(context: ReportContext) -> dict[str, str]:
    """Return the title block's values on the design, by message key."""
    translator, design, summary = context.translator, context.evaluation.design, context.model.design_summary
    counts_by_key = {
        "facts.clusters": summary.cluster_count,
        "facts.strata": summary.stratum_count,
        "facts.runs": summary.run_count,
        "facts.folds": summary.fold_count,
    }
    facts = {
        key: translator.format_integer(count) for key, count in counts_by_key.items() if count is not None
    }
    if DesignRole.CLUSTER in design.column_names:
        facts["facts.clusters"] = translator.translate_to_string(
            "classes.of_model", label=facts["facts.clusters"], model=design.column_names[DesignRole.CLUSTER]
        )
    if design.weights is not None:
        if design.total_area:
            facts["facts.weights"] = translator.translate_to_string("facts.by_area")
        else:
            facts["facts.weights"] = design.column_names[DesignRole.WEIGHT]
    return facts


def describe_design(context: ReportContext) -> list[Text]:
    """Return sentences on the weights, strata, clusters, runs and folds that the evaluation has."""
    return [
        *_describe_weights(context),
        *_describe_strata(context),
        *_describe_clusters(context),
        *_describe_replicates(context),
    ]


def _describe_weights(context: ReportContext) -> list[Text]:
    design = context.evaluation.design
    if design.weights is None:
        return []
    if design.total_area:
        return [context.translator.translate("design.areas", area=design.total_area)]
    return [context.translator.translate("design.weights", column=design.column_names[DesignRole.WEIGHT])]


def _describe_strata(context: ReportContext) -> list[Text]:
    translator, design = context.translator, context.evaluation.design
    stratum_count = context.model.design_summary.stratum_count
    # With areas, the sentence on the weights covers the strata.
    if stratum_count is None or design.total_area:
        return []
    column_name = design.column_names[DesignRole.STRATUM]
    sentences = [translator.translate("design.strata", n=stratum_count, column=column_name)]
    if design.weights is None:
        sentences.append(translator.translate("design.proportional"))
    return sentences


def _describe_clusters(context: ReportContext) -> list[Text]:
    translator, summary = context.translator, context.model.design_summary
    if summary.cluster_count is None:
        return []
    if column_name := context.evaluation.design.column_names.get(DesignRole.CLUSTER):
        sentences = [translator.translate("design.clusters", n=summary.cluster_count, column=column_name)]
    else:
        sentences = [translator.translate("design.sentences", n=summary.cluster_count)]
    if summary.positive_cluster_count is not None:
        label = context.class_names.build_label(context.presentation.event_class)
        sentences.append(
            translator.translate("design.positive_clusters", n=summary.positive_cluster_count, label=label)
        )
    return sentences


def _describe_replicates(context: ReportContext) -> list[Text]:
    translator, summary = context.translator, context.model.design_summary
    sentences = []
    if summary.run_count is not None:
        key = "design.runs" if context.evaluation.design.rows_per_sample > 1 else "design.runs_apart"
        sentences.append(translator.translate(key, runs=summary.run_count, n=summary.sample_count))
    if summary.fold_count is not None:
        sentences.append(translator.translate("design.folds", n=summary.fold_count))
    return sentences


def _build_strata_table(context: ReportContext, strata: Mapping[str, Stratum]) -> TableNode:
    """Return the table that converts each stratum's sample count into a proportion of the area."""
    numbers, class_names = context.numbers, context.class_names
    display_names = dict(zip(context.task.axis_labels, class_names.display_names, strict=True))
    proportion_digits = context.amounts.decimal_places
    rows = []
    for name, stratum in strata.items():
        weight_digits = proportion_digits + len(str(stratum.sample_count))
        row = numbers.build_row(
            display_names.get(name) or class_names.format_value(name),
            context.translator.numerals.format_shortest(stratum.area),
            numbers.build_cell(Estimate(stratum.area_proportion), digits=proportion_digits),
            stratum.sample_count,
            numbers.build_cell(Estimate(stratum.sample_weight), digits=weight_digits),
        )
        rows.append(row)
    head = context.metric_names.build_headings(
        "design.stratum", per_class.AREA, "design.share", "table.count", "design.weight"
    )
    caption = context.translator.translate("design.strata_caption")
    note = context.translator.translate("design.strata_note")
    return build_number_table(context, head, rows, caption, name="strata", notes=[note])


def _build_design_effect_derivations(context: ReportContext) -> list[Block]:
    """Return the derivations of the design effect and the effective sample size, if they exist."""
    if context.options.no_intervals:
        return []
    translator, summary = context.translator, context.model.design_summary
    scope, effective_size = summary.design_effect_scope, summary.effective_sample_size
    if scope is None or effective_size is None:
        return []
    metric_name = context.metric_names.format_plain_term(context.model.primary_metric.id)
    effect_text = translator.translate("design.effect_symbols", metric=metric_name)
    size_text = translator.translate(
        "design.worth", n=context.raw_counts.sample_count, effective=effective_size
    )
    return [
        build_derivation(context, DESIGN_EFFECT, scope, interpretation=effect_text),
        build_derivation(context, EFFECTIVE_SIZE, scope, interpretation=size_text, digits=0),
    ]


def _build_replicate_section(context: ReportContext, breakdown: ReplicateBreakdown) -> Section:
    """Return the subsection on the runs or folds, which derives their mean and its interval."""
    blocks = introduce_breakdown_table(context, breakdown)
    if breakdown.role is DesignRole.RUN or not context.layout.is_print:
        blocks += introduce_node(context, build_breakdown_plot(context, breakdown), "cite.breakdown_plot")
    blocks += build_mean_blocks(context, breakdown)
    if breakdown.role is DesignRole.FOLD:
        blocks += _build_fold_matrices(context, breakdown)
    return build_section(context, f"{breakdown.role}s", f"design.{breakdown.role}_title", blocks)


def _build_fold_matrices(context: ReportContext, folds: ReplicateBreakdown) -> list[Block]:
    """Return each fold's confusion matrix in a collapsible block, if the matrices are few and small."""
    has_small_matrices = context.task.has_confusion_matrix and context.layout.is_small_matrix
    if not has_small_matrices or len(folds.groups) > _MAX_FOLD_MATRICES:
        return []
    return context.layout.build_collapsible(
        context.translator.translate("design.matrices"),
        lambda: [*_build_fold_matrix(context, folds, name) for name in folds.groups],
    )


def _build_fold_matrix(context: ReportContext, folds: ReplicateBreakdown, fold_name: str) -> list[Block]:
    matrix = folds.groups[fold_name].unweighted_matrix.to_dense().tolist()
    rows = [context.numbers.build_row(*row) for row in matrix[: context.model.matrix_views.row_count]]
    name = context.class_names.format_value(fold_name)
    caption = context.translator.translate("design.matrix", name=name)
    table = build_matrix_table(context, list_axis_labels(context.class_names), rows, caption)
    return introduce_node(context, table, "cite.fold_matrix", name=name)
