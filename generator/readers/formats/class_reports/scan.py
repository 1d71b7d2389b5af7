"""The search for per-class results in a file's text, a mapping, an array or a table's cells."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from ...limits import MAX_CLASSES
from ..printouts import strip_line_prefixes
from ..table import RowUnit, Table, format_row_location
from .parsers import is_report_header, iter_mapping_reports, parse_table_reports, parse_text_reports
from .report import Report

# TN, FP, FN and TP of each class, in the order of `multilabel_confusion_matrix`.
type OneVsRestTables = list[tuple[int, int, int, int]]

_MAX_SEARCHED_ROWS = MAX_CLASSES + 1_000
_MAX_HEADER_CELLS = 50
_COUNT = r"(\d{1,16})(?:\.0*)?"
_TABLE_ROW = rf"\[\s*{_COUNT}[\s,]+{_COUNT}\s*\]"
_TWO_BY_TWO = re.compile(rf"\[\s*{_TABLE_ROW}[\s,]*{_TABLE_ROW}\s*\]")
_TWO_BY_TWO_STACK = re.compile(rf"\[(?:\s*+{_TWO_BY_TWO.pattern},?){{2,}}+\s*\]")
# `print(output_dict)`: a dict of flat dicts and numbers.
_PRINTED_DICT = re.compile(r"\{(?:[^{}]*+\{[^{}]*+\})++[^{}]*+\}")
_NUMPY_SCALAR = re.compile(r"np\.(?:float|int|str_)\d*\(([^()]*)\)")


@dataclass(frozen=True)
class ClassResultCandidates:
    """The classification reports in an input, and its arrays of shape (classes, 2, 2)."""

    reports: Sequence[Report] = ()
    table_stacks: Sequence[OneVsRestTables] = ()

    def __bool__(self) -> bool:
        return bool(self.reports or self.table_stacks)


def scan_text(text: str, name: str) -> ClassResultCandidates:
    """Return the per-class results in `text`, which may be a log, JSON or a printed dict."""
    reports = []
    if _has_field_names(text):
        reports = _parse_reports(text, name)
    stacks = _TWO_BY_TWO_STACK.finditer(text) if "[" in text else ()
    table_stacks = [
        [(int(tn), int(fp), int(fn), int(tp)) for tn, fp, fn, tp in _TWO_BY_TWO.findall(stack[0])]
        for stack in stacks
    ]
    return ClassResultCandidates(reports, table_stacks)


def _has_field_names(text: str) -> bool:
    lowercase_text = text.lower()
    return all(word in lowercase_text for word in ("support", "recall", "precision"))


def _parse_reports(text: str, name: str) -> list[Report]:
    with suppress(ValueError, RecursionError):
        document = json.loads(text)
        # JSON may also hold the printed report, as a string.
        printed_reports = [*parse_text_reports(item, lambda _: name) for item in _iter_strings(document)]
        return list(iter_mapping_reports(document, name)) or printed_reports

    text = strip_line_prefixes(text)
    if reports := parse_text_reports(text, partial(format_row_location, name, RowUnit.LINE)):
        return reports
    for printed_dict in filter(_has_field_names, _PRINTED_DICT.findall(text)):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            literal = re.sub(r"(?<=: )nan\b", "None", _NUMPY_SCALAR.sub(r"\1", printed_dict))
            reports += iter_mapping_reports(ast.literal_eval(literal), name)
    return reports


def _iter_strings(value: object) -> Iterator[str]:
    """Yield `value` if it is text of several lines, or else each such text in its nested objects."""
    if isinstance(value, str) and "\n" in value:
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from _iter_strings(item)


def scan_table(table: Table) -> ClassResultCandidates:
    """Return the classification reports in the cells of `table`, if its head has the header of one."""
    first_cells = [row.cells[0] for row in table.head]
    has_header = any(is_report_header(row.cells[:_MAX_HEADER_CELLS]) for row in table.head)
    if not has_header and not is_report_header(first_cells):
        return ClassResultCandidates()
    rows = list(islice(table.iter_non_blank_rows(), _MAX_SEARCHED_ROWS))
    return ClassResultCandidates(parse_table_reports(rows, table.format_location))
