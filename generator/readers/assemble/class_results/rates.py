"""The numbers of a classification report: exact supports, and each rate's rounding interval."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

from ....errors import InputError, quote_value
from ...cells import parse_counts
from ...formats.class_reports.report import RATE_FIELDS, Field, Report, ReportRow, Summary
from ...limits import MAX_SAMPLES

# Widens every interval, to cover the floating-point error of scikit-learn and of the search.
_TOLERANCE = 1e-12
# scikit-learn's default. Rates of only 0 and 1 without their trailing zeros show no precision themselves.
_DEFAULT_DECIMAL_PLACES = 2
_UNDEFINED_CELLS = ("", "nan")
_TRAILING_ZEROS = re.compile(r"([.,]\d*?)0+(?= ?%?$)")
_COPY_HINT = "Save the report as scikit-learn returns it, or save the actual and predicted labels."


@dataclass(frozen=True)
class Rate:
    """A printed rate, and the closed interval of the values that round to it."""

    text: str
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class RowRates:
    """The numbers in `row`. `rates` lacks the fields that are empty or NaN."""

    row: ReportRow
    rates: dict[Field, Rate]


@dataclass(frozen=True)
class ReportRates:
    """The numbers of a report. `supports` has an entry for each of `classes`."""

    classes: list[RowRates]
    supports: list[int]
    summaries: dict[Summary, RowRates]
    decimal_places: int

    @property
    def declares_single_label(self) -> bool:
        """Whether the summary rows are those that scikit-learn prints for single-label data."""
        if self.summaries.keys() & {Summary.MICRO, Summary.SAMPLES}:
            return False
        return bool(self.summaries.keys() - {Summary.TOTAL})


class InconsistentReportError(InputError):
    """No counts give the numbers of a classification report."""


def strip_padding(report: Report) -> Report:
    """Return `report` without the trailing zeros of its rates, which may have been added after rounding."""

    def strip_row(row: ReportRow) -> ReportRow:
        cells = {field: _TRAILING_ZEROS.sub(r"\1", row.cells[field]) for field in RATE_FIELDS}
        return replace(row, cells={**row.cells, **cells})

    summaries = {summary: strip_row(row) for summary, row in report.summaries.items()}
    return replace(report, classes=list(map(strip_row, report.classes)), summaries=summaries)


def parse_rates(report: Report) -> ReportRates:
    """Return the numbers of `report`.

    Raises:
        InputError: A cell is not a rate or a support, or the supports contradict their total.
    """
    is_percent = any((_parse_decimal(cell) or 0) > 1 for cell in report.iter_rate_cells(report.classes))
    class_decimal_places = _count_decimal_places(report, report.classes, is_percent)
    # Summaries may have been added with fewer or more digits than the classes have.
    summary_decimal_places = _count_decimal_places(report, report.summaries.values(), is_percent)
    if not report.keeps_trailing_zeros and summary_decimal_places > class_decimal_places:
        summary_decimal_places = max(class_decimal_places, _count_least_decimal_places(report, is_percent))

    supports = [_parse_support(row) for row in report.classes]
    _validate_total_support(report, sum(supports))
    return ReportRates(
        classes=[_parse_row(row, class_decimal_places, is_percent) for row in report.classes],
        supports=supports,
        summaries={
            summary: _parse_row(row, summary_decimal_places, is_percent)
            for summary, row in report.summaries.items()
        },
        decimal_places=class_decimal_places,
    )


def _parse_decimal(cell: str, is_percent: bool = False) -> Decimal | None:
    """Return the finite number in `cell` with all its printed digits, or None."""
    try:
        number = Decimal(unicodedata.normalize("NFKC", cell).removesuffix("%").replace(",", "."))
        if not number.is_finite():
            return None
        is_scaled = cell.endswith("%") or is_percent
        return number.scaleb(-2) if is_scaled else number
    except InvalidOperation, ArithmeticError:
        return None


def _list_decimals(report: Report, rows: Iterable[ReportRow], is_percent: bool) -> list[Decimal]:
    numbers = (_parse_decimal(cell, is_percent) for cell in report.iter_rate_cells(rows))
    return [number for number in numbers if number is not None]


def _count_decimal_places(report: Report, rows: Iterable[ReportRow], is_percent: bool) -> int:
    """Return the largest number of decimal places in `rows`, since CSV and JSON drop trailing zeros."""
    numbers = _list_decimals(report, rows, is_percent)
    decimal_places = max((-int(number.as_tuple().exponent) for number in numbers), default=0)
    if not report.keeps_trailing_zeros and all(number in (0, 1) for number in numbers):
        return max(decimal_places, _DEFAULT_DECIMAL_PLACES)
    return max(decimal_places, 0)


def _count_least_decimal_places(report: Report, is_percent: bool) -> int:
    """Return the decimal places of the summary row that has the fewest."""
    return min(_count_decimal_places(report, [row], is_percent) for row in report.summaries.values())


def _parse_row(row: ReportRow, decimal_places: int, is_percent: bool) -> RowRates:
    half_width = 0.5 * 10.0**-decimal_places + _TOLERANCE
    rates = {}
    for field in RATE_FIELDS:
        cell = row.cells[field]
        if cell.lower() in _UNDEFINED_CELLS:
            continue
        number = _parse_decimal(cell, is_percent)
        if number is None or not 0 <= number <= 1:
            message = f"the {field} of {quote_value(row.label)} is {quote_value(cell)}; expected a rate."
            raise InputError(row.location, message, _COPY_HINT)
        value = float(number)
        rates[field] = Rate(cell, value, value - half_width, value + half_width)
    return RowRates(row, rates)


def _parse_count(cell: str) -> int | None:
    """Return the integer in `cell`, or None. A zero fraction is never a group of thousands."""
    digits = re.sub(r"\.0+$", "", cell)
    return parse_counts([digits])[digits]


def _parse_support(row: ReportRow) -> int:
    cell = row.cells[Field.SUPPORT]
    support = _parse_count(cell)
    if support is None or not 0 <= support <= MAX_SAMPLES:
        raise InputError(
            row.location,
            f"the support of {quote_value(row.label)} is {quote_value(cell)}; expected a count of samples.",
            "Save the report without sample_weight, or save the labels and the weights.",
        )
    return support


def _validate_total_support(report: Report, total_support: int) -> None:
    """Raise InputError if a summary row states another total, as it does if a class's row is missing."""
    if not 0 < total_support <= MAX_SAMPLES:
        message = f"the supports sum to {total_support:,}; expected 1 to {MAX_SAMPLES:,}."
        raise InputError(report.classes[0].location, message, _COPY_HINT)
    if report.keeps_trailing_zeros and not report.summaries:
        message = "the classification report ends here, without its averages, so classes may be missing."
        raise InputError(report.classes[-1].location, message, _COPY_HINT)
    for summary, row in report.summaries.items():
        stated_total = _parse_count(row.cells[Field.SUPPORT])
        # pandas repeats the accuracy in the support column.
        if stated_total is None or (summary is Summary.ACCURACY and stated_total <= 1):
            continue
        if stated_total != total_support:
            raise InputError(
                row.location,
                f"the report is inconsistent: the support of {quote_value(row.label)} is {stated_total:,}, "
                f"but the classes' supports sum to {total_support:,}.",
                _COPY_HINT,
            )
