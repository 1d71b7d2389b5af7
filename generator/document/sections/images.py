"""The section on a segmentation's results by image: the spread of each class's IoU and Dice."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import batched

from ...analysis.limits import MAX_CLASSES_PER_FIGURE
from ...figures.charts import DotPlot, Strip
from ...i18n.prose import Block, TableNode
from ...metrics.segmentation import IMAGE_METRICS
from ...stats.estimate import Estimate
from ...stats.overlaps import ImageOverlaps
from ..blocks import build_figure, build_section, join_paragraph
from ..context import ReportContext
from ..introductions import introduce_node
from ..nodes import FigureNode
from ..pictures import build_picture_cell, build_picture_table
from ..references import cite_node
from ..tables import build_number_table


def build_images_section(context: ReportContext) -> list[Block]:
    """Return the section on the results by image. Empty unless the samples are pixels."""
    overlaps, translator = context.model.inputs.image_overlaps, context.translator
    if overlaps is None:
        return []
    class_indices = [index for index, count in enumerate(overlaps.scored_counts.tolist()) if count]
    if len(class_indices) > MAX_CLASSES_PER_FIGURE:
        class_indices = context.model.select_weakest_classes(MAX_CLASSES_PER_FIGURE)
    figure = _build_spread_plot(context, overlaps, class_indices)
    table = _build_image_count_table(context, overlaps)
    introduction = join_paragraph(
        translator,
        translator.translate("by_image.intro"),
        cite_node(translator, table, "by_image.cite_table"),
        cite_node(translator, figure, "by_image.cite_figure"),
    )
    return [
        build_section(
            context,
            "by-image",
            "by_image.title",
            [introduction, table, figure, *_build_overlay_blocks(context)],
        )
    ]


def _build_overlay_blocks(context: ReportContext) -> list[Block]:
    """Return the table of the worst images, which ends with the colour of each class. Empty without any."""
    overlays, translator = context.task.mask_overlays, context.translator
    if not overlays:
        return []
    translate = translator.translate_to_string
    rows = []
    for overlay in overlays:
        mean_iou = context.numbers.format_estimate(Estimate(Fraction(overlay.mean_iou), is_rate=True))
        captions = (
            translate("by_image.actual", name=overlay.name),
            translate("by_image.predicted", value=mean_iou),
            translate("by_image.errors"),
        )
        paths = (overlay.actual, overlay.predicted, overlay.errors)
        rows.append(list(map(build_picture_cell, paths, captions, captions, strict=True)))
    head = context.metric_names.build_headings("axis.actual", "axis.predicted", "by_image.errors")
    swatches = {**overlay.swatches for overlay in overlays}
    names = context.class_names.display_names
    legend = [build_picture_cell(swatches[index], names[index], names[index]) for index in sorted(swatches)]
    rows += map(list, batched(legend, len(head), strict=False))

    notes = [translator.translate("by_image.worst_note")]
    if missing_names := tuple(overlay.name for overlay in overlays if not overlay.has_picture):
        notes.append(translator.translate("by_image.missing", names=missing_names))
    caption = translator.translate("by_image.worst_title")
    table = build_picture_table(context, head, rows, "worst-images", caption, *notes)
    return introduce_node(context, table, "by_image.cite_worst")


def _build_image_count_table(context: ReportContext, overlaps: ImageOverlaps) -> TableNode:
    """Return a table of the images that each class's means include and skip, with those means."""
    numbers = context.numbers
    rows = [
        [
            context.class_names.build_link_cell(index),
            numbers.build_count_cell(overlaps.scored_counts[index]),
            numbers.build_count_cell(overlaps.skipped_counts[index]),
            *(
                numbers.build_cell(context.model.estimate_per_class(metric)[index])
                for metric in IMAGE_METRICS
            ),
        ]
        for index in range(context.task.class_count)
    ]
    head = context.metric_names.build_headings(
        "table.class", "by_image.scored", "by_image.skipped", *IMAGE_METRICS
    )
    return build_number_table(
        context, head, rows, context.translator.translate("by_image.table"), name="by-image"
    )


def _build_spread_plot(
    context: ReportContext, overlaps: ImageOverlaps, class_indices: Sequence[int]
) -> FigureNode:
    """Return box plots of the images' values for `class_indices`, with a dot at each mean."""
    translator = context.translator
    strips = []
    for metric in IMAGE_METRICS:
        estimates = context.model.estimate_per_class(metric)
        strips.append(
            Strip(
                context.metric_names.format_plain_title(metric, short=True),
                [Estimate(estimates[index].value, is_rate=True) for index in class_indices],
                boxes=[overlaps.compute_quartiles(metric.id, index) for index in class_indices],
            )
        )
    row_names = [context.class_names.display_names[index] for index in class_indices]
    notes = [translator.translate("by_image.figure_note")]
    if not context.layout.fits_matrix_table:
        notes.append(translator.translate("by_image.weakest", k=len(class_indices)))
    chart = DotPlot(row_names, strips, is_percent=context.options.percent)
    return build_figure(context, chart, "image-spread", translator.translate("by_image.figure"), *notes)
