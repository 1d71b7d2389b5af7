"""Writes the sheet that compares several models or test sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...analysis.test_sets import TestSetAnalysis
from ...errors import escape_unprintable
from ...i18n.prose import to_plain_text
from ...metrics.metric import Measure
from ..context import ReportContext
from ..remarks import describe_positive_class
from ..sections.comparison.measures import list_common_measures, select_lead_measure
from .nodes import CellStyle, Position, Sheet, SheetCell, format_address


@dataclass(frozen=True)
class ModelSheet:
    """The finished `sheet` of the model of `context`, and the position of each metric on it."""

    context: ReportContext
    sheet: Sheet
    positions: Mapping[Measure, Position]

    def build_reference_cell(self, measure: Measure) -> SheetCell:
        """Return a cell for another sheet, whose formula refers to `measure` on this one."""
        position = self.positions[measure]
        return replace(self.sheet.cells[position], formula=f"='{self.sheet.name}'!{format_address(position)}")


def write_comparison_tables(context: ReportContext, sheet: Sheet, model_sheets: Sequence[ModelSheet]) -> None:
    """Append the tables of all results to `sheet`, with references to their values on `model_sheets`."""
    translator, test_sets = context.translator, context.analysis.test_sets
    sentences = [describe_positive_class(context)]
    if context.model.replicate_breakdowns:
        sentences.append(translator.translate("sheet.pooled"))
    sheet.append_line(translator.join_sentences(*sentences))

    # A column stays if any sheet has its measure, as with an AUC that only some models have.
    measures = [
        measure
        for measure in list_common_measures(context)
        if any(measure in model_sheet.positions for model_sheet in model_sheets)
    ]
    if test_sets is not None and len(test_sets.series) > 1:
        _write_test_set_table(context, sheet, test_sets, model_sheets)
    sheet.append_line(translator.translate("comparison.title"), CellStyle.HEADING)
    head_row = sheet.next_row
    for column, measure in enumerate(measures, 1):
        metric_name = to_plain_text(context.metric_names.format_measure_title(measure))
        sheet.set_cell((head_row, column), SheetCell(metric_name, CellStyle.HEAD))
    for row, model_sheet in enumerate(model_sheets, head_row + 1):
        result_name = escape_unprintable(context.format_result_name(model_sheet.context.model))
        sheet.set_cell((row, 0), SheetCell(result_name, CellStyle.NAME))
        for column, measure in enumerate(measures, 1):
            if measure in model_sheet.positions:
                sheet.set_cell((row, column), model_sheet.build_reference_cell(measure))


def _write_test_set_table(
    context: ReportContext, sheet: Sheet, test_sets: TestSetAnalysis, model_sheets: Sequence[ModelSheet]
) -> None:
    """Append the lead measure, with a row for each test set and a column for each model."""
    measure = select_lead_measure(context)
    if not all(measure in model_sheet.positions for model_sheet in model_sheets):
        return
    sheets_by_model = {model_sheet.context.model: model_sheet for model_sheet in model_sheets}
    metric_title = context.metric_names.format_measure_title(measure)
    title = context.translator.translate_to_string(f"{context.axis_key}.table", metric=metric_title)
    sheet.append_line(title.rstrip(".。"), CellStyle.HEADING)
    head_row = sheet.next_row
    for row, name in enumerate(test_sets.analyses, head_row + 1):
        sheet.set_cell((row, 0), SheetCell(context.class_names.format_value(name), CellStyle.NAME))
        for column, series in enumerate(test_sets.series, 1):
            if name in series.results:
                sheet.set_cell(
                    (row, column), sheets_by_model[series.results[name]].build_reference_cell(measure)
                )
    for column, series in enumerate(test_sets.series, 1):
        sheet.set_cell((head_row, column), SheetCell(escape_unprintable(series.name), CellStyle.HEAD))
