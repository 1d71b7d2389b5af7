"""Parsers that find classification reports in aligned text, in a table's cells and in nested mappings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile, zip_longest

from ...cells import format_cell
from ..table import Row
from .report import Field, Report, ReportRow, Summary, detect_field, detect_summary

# Returns the location of a line number.
type LocationFormatter = Callable[[int], str]

_NUMBER = re.compile(r"\d[\d.,]*(?:e[-+]?\d+)? ?%?|\.\d+|nan", re.IGNORECASE)
_TEXT_HEADER = re.compile(r"precision\s+recall\s+f1[-_ ]?(?:score)?\s+support\b", re.IGNORECASE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_HORIZONTAL_RULE = re.compile(r"[\s\-=_*─]*")
_LABEL_COLUMN_NAME = re.compile(r"class|label|categor", re.IGNORECASE)
_MAX_TITLE_LENGTH = 60
# The rows that follow the classes in `output_dict`.
_FINAL_SUMMARIES = (Summary.ACCURACY, Summary.MACRO, Summary.WEIGHTED)


# Aligned text


def parse_text_reports(text: str, format_location: LocationFormatter) -> list[Report]:
    """Return the reports that are printed in `text`, whatever surrounds them."""
    lines = _COLOUR_CODE.sub("", text).split("\n")
    reports = []
    title = ""
    for line_index, line in enumerate(lines):
        # Tab-separated cells are parsed as a table.
        header = None if "\t" in line else _TEXT_HEADER.search(line)
        heading = line[: header.start()] if header else line
        if not _HORIZONTAL_RULE.fullmatch(heading) and not (header and title):
            title = heading.strip(" \t:=-#*")[:_MAX_TITLE_LENGTH]
        if header:
            report = Report(title, keeps_trailing_zeros=True)
            extra_column_count = len(line[header.end() :].split())
            _add_text_rows(report, lines, line_index + 1, extra_column_count, format_location)
            reports.append(report)
    return [report for report in reports if report.classes]


def _add_text_rows(
    report: Report,
    lines: Sequence[str],
    start_index: int,
    extra_column_count: int,
    format_location: LocationFormatter,
) -> None:
    """Add the rows from `lines[start_index]` on, up to the last summary or the first line of other text."""
    for line_index in range(start_index, len(lines)):
        line = lines[line_index]
        if _HORIZONTAL_RULE.fullmatch(line):
            continue
        label, cells = _split_text_row(line, extra_column_count)
        if not label:
            label, cells = _split_text_row(line, 0)
        is_past_summaries = Summary.WEIGHTED in report.summaries and not detect_summary(label)
        if not label or is_past_summaries:
            return
        report.add_row(
            ReportRow(label, dict(zip(Field, cells, strict=True)), format_location(line_index + 1))
        )


def _split_text_row(line: str, extra_column_count: int) -> tuple[str, list[str]]:
    """Return the label and the four cells of `line`. The label is empty if `line` is not a report's row."""
    column_count = len(Field) + extra_column_count
    label, *cells = line.strip().rsplit(maxsplit=column_count)
    if len(cells) == column_count and all(map(_NUMBER.fullmatch, cells)):
        return label, cells[: len(Field)]
    # The accuracy is printed under F1, with or without the support.
    is_accuracy = detect_summary(label) is Summary.ACCURACY and len(cells) in (1, 2)
    if is_accuracy and all(map(_NUMBER.fullmatch, cells)):
        return label, ["", "", *cells, ""][: len(Field)]
    return "", []


# Tables


def is_report_header(cells: Sequence[str]) -> bool:
    """Return whether `cells` name each field of a report."""
    return any(detect_field(cell) is Field.SUPPORT for cell in cells if "upport" in cell.lower()) and (
        set(map(detect_field, cells)) >= set(Field)
    )


def parse_table_reports(rows: Sequence[Row], format_location: LocationFormatter) -> list[Report]:
    """Return the reports in the non-blank `rows` of a table, which has a row or a column for each class."""
    reports = []
    for row_index, row in enumerate(rows):
        if is_report_header(row.cells):
            title = rows[row_index - 1].cells[0] if row_index else ""
            body = list(takewhile(lambda row: not is_report_header(row.cells), rows[row_index + 1 :]))
            reports += _parse_table_body(row.cells, body, title, format_location)
        elif row_index and detect_field(row.cells[0][:_MAX_TITLE_LENGTH]) is Field.PRECISION:
            # `pandas.DataFrame(output_dict)` has a row for each field.
            block = rows[row_index - 1 : row_index + len(Field)]
            header, *columns = zip_longest(*(block_row.cells for block_row in block), fillvalue="")
            if is_report_header(header):
                body = [Row(row.line_number, column) for column in columns]
                reports += _parse_table_body(header, body, "", format_location)
    return [report for report in reports if report.classes]


def _parse_table_body(
    header: Sequence[str], rows: Sequence[Row], title: str, format_location: LocationFormatter
) -> list[Report]:
    """Return the reports in the `rows` under `header`. Another starts wherever a label repeats."""
    if rows and len(rows[0].cells) == len(header) + 1:
        header = ["", *header]
    index_by_field = {field: index for index, name in enumerate(header) if (field := detect_field(name))}
    padded_rows = [Row(number, [*cells, *[""] * (len(header) - len(cells))]) for number, cells in rows]
    rows = [row for row in padded_rows if any(row.cells[index] for index in index_by_field.values())]
    label_index = _find_label_column(header, rows, min(index_by_field.values()))
    labels = _generate_labels(rows) if label_index is None else [row.cells[label_index] for row in rows]

    reports: list[Report] = []
    seen_labels: set[str] = set()
    for label, row in zip(labels, rows, strict=True):
        if not reports or label in seen_labels:
            leading_cells = " ".join(row.cells[: label_index or 0])
            reports.append(Report(leading_cells or title, has_generated_labels=label_index is None))
            seen_labels = set()
        seen_labels.add(label)
        cells = {field: row.cells[index] for field, index in index_by_field.items()}
        reports[-1].add_row(ReportRow(label, cells, format_location(row.line_number)))
    return reports


def _find_label_column(header: Sequence[str], rows: Sequence[Row], first_field_index: int) -> int | None:
    """Return the index of the column of class names, or None if the table has none."""
    candidates = [index for index, name in enumerate(header) if not detect_field(name)]
    for index in candidates:
        if any(detect_summary(row.cells[index]) for row in rows):
            return index
    for index in reversed(candidates):
        if _LABEL_COLUMN_NAME.match(header[index]):
            return index
    has_labels = first_field_index > 0 and any(row.cells[first_field_index - 1] for row in rows)
    return first_field_index - 1 if has_labels else None


def _generate_labels(rows: Sequence[Row]) -> list[str]:
    """Return labels for a table saved with `index=False`, whose accuracy row repeats one value."""
    labels = [str(index) for index in range(len(rows))]
    accuracy_index = len(rows) - len(_FINAL_SUMMARIES)
    if accuracy_index > 0 and len(set(rows[accuracy_index].cells) - {""}) == 1:
        labels[accuracy_index:] = _FINAL_SUMMARIES
    return labels


# Mappings


def iter_mapping_reports(value: object, name: str, key_path: str = "") -> Iterator[Report]:
    """Yield each `output_dict` that is `value` or is nested in it. `name` is that of the input."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            if isinstance(item, Mapping):
                yield from iter_mapping_reports(item, name, f"{key_path}[{index}]")
    if not isinstance(value, Mapping):
        return
    report = Report(key_path)
    for key, item in value.items():
        label = format_cell(key)
        item_path = f"{key_path}.{label}".lstrip(".")
        location = f"{name}, {item_path}"
        if cells := _extract_cells(item):
            confused_with = item.get("confused_with")
            errors = confused_with if isinstance(confused_with, Mapping) else {}
            report.add_row(ReportRow(label, cells, location, errors))
        elif detect_summary(label) is Summary.ACCURACY and isinstance(item, int | float):
            cells = dict.fromkeys(Field, "") | {Field.F1: format_cell(item)}
            report.add_row(ReportRow(label, cells, location))
        else:
            yield from iter_mapping_reports(item, name, item_path)
    if len(report.classes) > 1 or (report.classes and report.summaries.keys() - {Summary.ACCURACY}):
        yield report


def _extract_cells(value: object) -> dict[Field, str]:
    """Return the cells of `value` if it is a mapping with a scalar for every field, and otherwise none."""
    if not isinstance(value, Mapping):
        return {}
    cells = {
        field: format_cell(item)
        for key, item in value.items()
        if (field := detect_field(str(key))) and not isinstance(item, list | Mapping)
    }
    return cells if len(cells) == len(Field) else {}
