"""Writes the results of each run or fold to a model's sheet."""

from dataclasses import replace

from ...analysis.breakdowns import ReplicateBreakdown
from ...errors import escape_unprintable
from ..context import ReportContext
from .cells import FIRST_VALUE_COLUMN, LABEL_COLUMN, CellFactory
from .nodes import CellStyle, Sheet, SheetCell, format_address


def write_replicate_table(context: ReportContext, sheet: Sheet, breakdown: ReplicateBreakdown) -> None:
    """Append the stored values of `breakdown`, with formulas for their mean and standard deviation."""
    summaries = {
        measure: summary
        for measure in context.model.compared_measures
        if (summary := breakdown.summarize_measure(measure))
    }
    if not summaries:
        return

    factory = CellFactory(context)
    sheet.append_line(context.translator.translate(f"design.{breakdown.role}_title"), CellStyle.HEADING)
    head_row = sheet.next_row
    mean_row = head_row + 1 + len(breakdown.groups)
    sheet.set_cell(
        (head_row, LABEL_COLUMN), SheetCell(escape_unprintable(breakdown.column_name), CellStyle.HEAD)
    )
    for row, name in enumerate(breakdown.groups, head_row + 1):
        sheet.set_cell(
            (row, LABEL_COLUMN), SheetCell(context.class_names.format_value(name), CellStyle.LABEL)
        )
    sheet.set_cell((mean_row, LABEL_COLUMN), factory.build_message_cell("groups.mean", CellStyle.LABEL))
    sheet.set_cell((mean_row + 1, LABEL_COLUMN), factory.build_message_cell("groups.sd", CellStyle.LABEL))

    for column, (measure, summary) in enumerate(summaries.items(), FIRST_VALUE_COLUMN):
        metric_name = context.metric_names.format_plain_title(measure.metric, short=True)
        sheet.set_cell((head_row, column), SheetCell(metric_name, CellStyle.HEAD))
        rounded = factory.round_value(0, measure.metric.is_rate)
        template = SheetCell(0, decimal_places=rounded.decimal_places, is_percent=rounded.is_percent)
        for row, value in enumerate(breakdown.collect_values(measure) or (), head_row + 1):
            sheet.set_cell((row, column), replace(template, value=float(value), style=CellStyle.STORED))

        value_range = format_address((head_row + 1, column), (mean_row - 1, column))
        mean_cell = replace(template, value=float(summary.mean), formula=f"=AVERAGE({value_range})")
        deviation_cell = replace(
            template, value=float(summary.standard_deviation), formula=f"=STDEV({value_range})"
        )
        sheet.set_cell((mean_row, column), mean_cell)
        sheet.set_cell((mean_row + 1, column), deviation_cell)
