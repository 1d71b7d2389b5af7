"""Builds the workbook: the comparison, a sheet for each model, and the author's notes."""

import re
from collections.abc import Sequence

from ...errors import escape_unprintable
from ...i18n.translator import Translator
from ..context import ReportContext
from ..model_contexts import list_model_contexts
from ..nodes import Document
from ..remarks import describe_threshold
from ..sections.design import describe_design
from ..sections.method import describe_conventions, describe_input_changes
from ..title_block import build_titled_document
from .comparison import ModelSheet, write_comparison_tables
from .costs import link_baseline_costs
from .model import should_show_matrix, write_model_tables
from .nodes import CellStyle, Sheet, Workbook
from .notes import write_notes

# Excel's rules for the name of a sheet.
_MAX_SHEET_NAME_LENGTH = 31
_FORBIDDEN_NAME_CHARACTER = re.compile(r"[][:*?/\\'\U00010000-\U0010ffff]")
_RESERVED_SHEET_NAME = "history"
_NAME_SUFFIX_LENGTH = len(" (99)")

_NOTES_COLUMN_WIDTHS = (110,)
_COMPARISON_COLUMN_WIDTHS = (30, 16)
_MATRIX_COLUMN_WIDTHS = (36, 38, 16)
_CLASS_LIST_COLUMN_WIDTHS = (36, 20)


def build_workbook(context: ReportContext) -> Workbook:
    """Return the workbook of all models of the analysis of `context`."""
    translator = context.translator
    document = build_titled_document(context, [])
    # The fixed sheets are named first, so that it is a model's name that gets a suffix in a collision.
    used_names = {_RESERVED_SHEET_NAME}
    notes_sheet = _create_sheet(
        translator.translate_to_string("sheet.notes"), _NOTES_COLUMN_WIDTHS, used_names
    )
    comparison_sheet = None
    if len(context.analysis.models) > 1:
        name = translator.translate_to_string("comparison.title")
        comparison_sheet = _create_sheet(name, _COMPARISON_COLUMN_WIDTHS, used_names)

    model_sheets = [
        _build_model_sheet(model_context, document, used_names)
        for model_context in list_model_contexts(context)
    ]
    link_baseline_costs(model_sheets)
    sheets = [model_sheet.sheet for model_sheet in model_sheets]
    if comparison_sheet:
        comparison_sheet.append_line(document.title, CellStyle.TITLE)
        write_comparison_tables(context, comparison_sheet, model_sheets)
        _append_stored_values_notice(translator, comparison_sheet)
        sheets.insert(0, comparison_sheet)
    write_notes(context, notes_sheet)
    if notes_sheet.cells:
        sheets.append(notes_sheet)
    return Workbook(document, sheets)


def _build_model_sheet(context: ReportContext, document: Document, used_names: set[str]) -> ModelSheet:
    """Return the sheet of the context's model, under the title and facts of `document`."""
    translator = context.translator
    if context.namespace.is_qualified:
        name = context.format_result_name(context.model, separator=" · ")
    else:
        name = translator.translate_to_string("facts.model")
    column_widths = _MATRIX_COLUMN_WIDTHS if should_show_matrix(context) else _CLASS_LIST_COLUMN_WIDTHS
    sheet = _create_sheet(name, column_widths, used_names)

    sheet.append_line(context.namespace.add_model_name([document.title]), CellStyle.TITLE)
    sheet.append_line(document.facts_line)
    caveats = translator.join_sentences(
        *describe_input_changes(context),
        *describe_design(context),
        *describe_conventions(context),
        describe_threshold(context),
    )
    sheet.append_line(caveats)
    positions = write_model_tables(context, sheet)
    _append_stored_values_notice(translator, sheet)
    return ModelSheet(context, sheet, positions)


def _create_sheet(name: str, column_widths: Sequence[int], used_names: set[str]) -> Sheet:
    """Return an empty sheet with the valid, unused name closest to `name`, and add that to `used_names`.

    `used_names` are case-folded, since Excel compares names without case.
    """
    stem = _FORBIDDEN_NAME_CHARACTER.sub("_", escape_unprintable(name)).strip() or "_"
    sheet_name = stem[:_MAX_SHEET_NAME_LENGTH]
    number = 1
    while sheet_name.casefold() in used_names:
        number += 1
        sheet_name = f"{stem[: _MAX_SHEET_NAME_LENGTH - _NAME_SUFFIX_LENGTH]} ({number})"
    used_names.add(sheet_name.casefold())
    return Sheet(sheet_name, column_widths)


def _append_stored_values_notice(translator: Translator, sheet: Sheet) -> None:
    """Explain the style of stored values after an empty row, if `sheet` has any."""
    if sheet.has_stored_values:
        sheet.next_row += 1
        sheet.append_line(translator.translate("sheet.stored_intro"))
