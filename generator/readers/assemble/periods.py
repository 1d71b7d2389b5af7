"""Dates as they are written in files, and the periods that they fall into."""

import datetime
import re
import unicodedata
from dataclasses import dataclass

from ...config.column_specs import PeriodUnit
from ...data.column import Column
from ...errors import InputError, quote_value
from .samples import Samples


@dataclass(frozen=True)
class _DateSpan:
    """What a cell names: the day, week, month, quarter or year that begins on `start`."""

    start: datetime.date
    unit: PeriodUnit


# A time of day and its zone. A date is the one that is written, in whichever zone.
_TIME_OF_DAY = re.compile(r"[T\s]+(?:午前|午後|오전|오후)?\s*\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年년]\s*(\d{1,2})\s*(?:[-/.月월]\s*(?:(\d{1,2})\s*[.日일]?)?)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(?:(\d\d)(\d\d)?)?[年년]?")
_YEAR_LAST = re.compile(r"(?:(\d{1,2})[-/.])?(\d{1,2})[-/.](\d{4})")
_QUARTER = re.compile(r"(?i)(?P<year>\d{4})[-\s]?Q(?P<quarter>[1-4])|Q(?P<first>[1-4])[-\s/]?(?P<last>\d{4})")
_WEEK = re.compile(r"(?i)(\d{4})-?W(\d\d?)")
_UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
_MONTH_NAME_FORMATS = ("%b %Y", "%B %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MAX_SEQUENCE_NUMBER_LENGTH = 3


def build_period_column(samples: Samples, column_name: str, unit: PeriodUnit | None) -> Column:
    """Return each row's period, under a name whose natural sort order is chronological.

    Without `unit`, dates fall into months, and weeks, quarters, years and sequence numbers stay as they are.
    """
    column = samples.batch.text_columns[column_name].drop_unused_values()
    column = column.rename_values(_strip_time_of_day(value) for value in column.values)
    if unit is None and all(_is_sequence_number(value) for value in column.values):
        return column.rename_values(str(int(value)) for value in column.values)

    is_day_first = _detect_day_first(column, samples, column_name)
    spans = []
    for value in column.values:
        span = _parse_span(value, is_day_first)
        if span is None:
            raise InputError(
                samples.locate_first_row(column.mask_values([value])),
                f"{quote_value(value)} in the --period column {quote_value(column_name)} is not a date.",
                "Write dates as 2026-12-31, 2026-12, 2026-W52, 2026-Q4 or 2026, or use --test-set.",
            )
        spans.append(span)

    longest_unit = max(span.unit for span in spans)
    if unit is None:
        unit = PeriodUnit.MONTH if longest_unit is PeriodUnit.DAY else longest_unit
    for value, span in zip(column.values, spans, strict=True):
        # A week can lie in two months, quarters or years.
        if span.unit > unit or (span.unit is PeriodUnit.WEEK and unit is not PeriodUnit.WEEK):
            raise InputError(
                samples.locate_first_row(column.mask_values([value])),
                f"{quote_value(value)} in column {quote_value(column_name)} lies in no single "
                f"{unit.name.lower()}.",
                f"Give full dates, or use --period {column_name}:{span.unit.name.lower()}.",
            )
    return column.rename_values(_format_period(span.start, unit) for span in spans)


def _strip_time_of_day(value: str) -> str:
    text = value if value.isascii() else unicodedata.normalize("NFKC", value)
    if unix_time := _UNIX_TIME.fullmatch(text):
        return datetime.datetime.fromtimestamp(int(unix_time[1]), datetime.UTC).date().isoformat()
    return _TIME_OF_DAY.sub("", text)


def _is_sequence_number(value: str) -> bool:
    return value.isdecimal() and len(value) <= _MAX_SEQUENCE_NUMBER_LENGTH


def _detect_day_first(column: Column, samples: Samples, column_name: str) -> bool:
    """Return whether dates such as 01/02/2026 start with the day, which a number above 12 must show."""
    matches = [match for value in column.values if (match := _YEAR_LAST.fullmatch(value)) and match[1]]
    if any(int(match[1]) > 12 for match in matches):
        return True
    if any(int(match[2]) > 12 for match in matches):
        return False
    for match in matches:
        if int(match[1]) != int(match[2]):
            raise InputError(
                samples.locate_first_row(column.mask_values([match[0]])),
                f"{quote_value(match[0])} in column {quote_value(column_name)} may start with the day or "
                "the month, and no date in the column shows which.",
                "Save the dates with the year first, as in 2026-12-31.",
            )
    return True


def _parse_span(text: str, is_day_first: bool) -> _DateSpan | None:
    """Return the span of time that `text` names, or None if it names no valid one."""
    try:
        if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return _build_span(match[1], match[2], match[3])
        if match := _YEAR_LAST.fullmatch(text):
            if match[1] is None or is_day_first:
                return _build_span(match[3], match[2], match[1])
            return _build_span(match[3], match[1], match[2])
        if match := _QUARTER.fullmatch(text):
            first_month = 3 * int(match["quarter"] or match["first"]) - 2
            start = datetime.date(int(match["year"] or match["last"]), first_month, 1)
            return _DateSpan(start, PeriodUnit.QUARTER)
        if match := _WEEK.fullmatch(text):
            return _DateSpan(datetime.date.fromisocalendar(int(match[1]), int(match[2]), 1), PeriodUnit.WEEK)
    except ValueError:
        return None
    return _parse_month_name(text)


def _build_span(year: str, month: str | None, day: str | None) -> _DateSpan:
    start = datetime.date(int(year), int(month or 1), int(day or 1))
    if day:
        return _DateSpan(start, PeriodUnit.DAY)
    return _DateSpan(start, PeriodUnit.MONTH if month else PeriodUnit.YEAR)


def _parse_month_name(text: str) -> _DateSpan | None:
    """Return the span of a date with an English month name, such as `31-Dec-2026`, or None."""
    words = " ".join(re.findall(r"\w+", text))
    for date_format in _MONTH_NAME_FORMATS:
        try:
            start = datetime.date.strptime(words, date_format)
        except ValueError:
            continue
        return _DateSpan(start, PeriodUnit.DAY if "%d" in date_format else PeriodUnit.MONTH)
    return None


def _format_period(date: datetime.date, unit: PeriodUnit) -> str:
    """Return the name of the period that contains `date`. Names of one unit sort chronologically."""
    match unit:
        case PeriodUnit.DAY:
            return date.isoformat()
        case PeriodUnit.WEEK:
            week_date = date.isocalendar()
            return f"{week_date.year:04}-W{week_date.week:02}"
        case PeriodUnit.MONTH:
            return f"{date.year:04}-{date.month:02}"
        case PeriodUnit.QUARTER:
            return f"{date.year:04}-Q{(date.month + 2) // 3}"
        case PeriodUnit.YEAR:
            return f"{date.year:04}"
