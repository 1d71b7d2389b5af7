"""Formats numbers, intervals and p-values, so that a quantity has the same digits everywhere in a report."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import SupportsInt

from ..caches import cache_per_build
from ..formula.exact import Undefined, Value
from ..formula.numerals import Numerals
from ..formula.rounding import count_decimal_places, round_to_units, to_decimal_fraction
from ..formula.tree import Exact
from ..stats.estimate import Estimate
from .prose import Cell, RoundedNumber, Text, to_plain_text
from .translator import Translator
lazy from .money import MoneyFormatter

# A `SupportsInt` that is none of the other types is a count.
type RowValue = Cell | Text | str | Estimate | Fraction | Undefined | SupportsInt

# The number of digits by which a percentage moves the decimal separator.
_PERCENT_SHIFT = 2
_MIN_P_VALUE_DIGITS = 3
# A float has no more significant digits than this.
_MAX_EXTRA_DIGITS = 17
_WITHHELD_INTERVAL_MARK = "†"


@dataclass(frozen=True)
class NumberFormatter:
    """Formats numbers as text and as table cells.

    Attributes:
        translator: Supplies the separators and the messages under `format`.
        digits: The default number of decimal places.
        use_percent: Whether rates are written as percentages, as with `--percent`.
        confidence_level: The level of all intervals, such as 0.95.
        has_intervals: False with `--no-intervals`, which omits intervals and p-values.
        currency: The ISO 4217 code with which decimals and their bounds are written, if they are money.
    """

    translator: Translator
    digits: int
    use_percent: bool
    confidence_level: float
    has_intervals: bool = True
    currency: str | None = None

    def with_digits_for(
        self, verdict: Callable[..., object], *values: Value | float, is_percent: bool = False
    ) -> NumberFormatter:
        """Return a formatter with enough digits that `verdict` of the printed `values` is that of `values`.

        So 79.99% does not print as 80.0% where it fails a limit of 80%. `is_percent` says that the values are
        printed as percentages.
        """
        finite_values = [
            value for value in values if not isinstance(value, Undefined) and math.isfinite(value)
        ]
        if len(finite_values) < len(values):
            return self
        for extra_digits in range(_MAX_EXTRA_DIGITS):
            formatter = replace(self, digits=self.digits + extra_digits) if extra_digits else self
            printed_values = [formatter._round_as_printed(value, is_percent) for value in finite_values]
            if verdict(*printed_values) == verdict(*finite_values):
                return formatter
        return self

    # Text

    def format_mean_count(self, count: Exact) -> str:
        """Return `count`, with decimal places only if it is a mean that is not an integer."""
        if count.denominator == 1:
            return self.translator.format_integer(int(count))
        digits = count_decimal_places(count, self.digits) or max(self.digits, 1)
        return self.translator.format_decimal(count, digits)

    def format_unequal_pair(self, first: Estimate, second: Estimate) -> tuple[str, str]:
        """Return both values as in a sentence, with more digits if they differ but would print equal."""
        is_percent = first.is_rate and (self.use_percent or self.translator.is_plain_language)
        formatter = self.with_digits_for(operator.eq, first.value, second.value, is_percent=is_percent)
        return formatter.format_in_sentence(first), formatter.format_in_sentence(second)

    def format_number(self, value: Value | float, signed: bool = False) -> str:
        """Return `value` as a decimal, or the word for an undefined one. `signed` adds a plus sign."""
        if isinstance(value, Undefined):
            key = "format.infinite" if value.is_infinite else "format.undefined"
            return self.translator.translate_to_string(key)
        sign = "+" if signed and value > 0 else ""
        return sign + self.add_currency(self.translator.format_decimal(value, self.digits))

    def add_currency(self, number: str) -> str:
        """Return the formatted `number` with `currency`, or unchanged if that is None."""
        return (
            MoneyFormatter(self.translator, self.currency).add_currency(number) if self.currency else number
        )

    def format_percent(self, value: Value | float) -> str:
        """Return the proportion `value` as a percentage, or the word for an undefined one."""
        if isinstance(value, Undefined):
            return self.format_number(value)
        return self._format_rounded_percent(self._round_percent(value))

    def format_exact_percent(self, proportion: float) -> str:
        """Return an option's `proportion` as a percentage, with the digits that the user entered."""
        percentage = self.translator.numerals.format_shortest(proportion, 100)
        return self.translator.translate_to_string("format.percent", value=percentage)

    def format_estimate(self, estimate: Estimate, signed: bool = False) -> str:
        """Return the value of `estimate` as its table cell shows it, without the interval."""
        return to_plain_text(self.build_cell(estimate, signed).text)

    def format_in_sentence(self, estimate: Estimate) -> str:
        """Return the value of `estimate` on the scale of the difference that follows it in a sentence.

        Plain language states no difference, and writes every rate as a percentage.
        """
        if estimate.is_rate and self.translator.is_plain_language:
            return self.format_percent(estimate.value)
        return self.format_estimate(estimate)

    def format_p_value(self, p_value: float) -> str:
        """Return `p_value` with its symbol and relation, such as "p = 0.042" or "p < 0.001"."""
        cell = self.build_p_value_cell(p_value)
        if cell.rounded is None:
            # The cell's text is an inequality.
            return f"p\u00a0{cell.text}"
        return f"p\u00a0=\u00a0{cell.text}"

    def format_evidence(self, difference: Estimate, p_value: float | None, is_adjusted: bool) -> Text:
        """Return `difference` with its interval and `p_value`, for use inside parentheses.

        `is_adjusted` says that `p_value` is corrected for multiple tests. The interval never is.
        """
        translate = self.translator.translate_to_string
        interval = self.format_interval(difference)
        if interval and is_adjusted and p_value is not None:
            interval = translate("format.unadjusted", interval=interval)
        parts = [
            translate("format.difference", value=self.format_estimate(difference, signed=True)),
            interval,
        ]
        if p_value is not None and self.has_intervals:
            p_text = self.format_p_value(p_value)
            parts.append(translate("format.adjusted", p=p_text) if is_adjusted else p_text)
        return [translate("format.within").join(filter(None, parts))]

    # Intervals

    @cached_property
    def confidence_label(self) -> str:
        """The confidence level as a percentage, such as "95%"."""
        return self.format_exact_percent(self.confidence_level)

    def format_bounds(self, estimate: Estimate, digits: int | None = None) -> str:
        """Return the bounds of the interval of `estimate` in brackets, or "" if it has none."""
        if estimate.interval is None or not self.has_intervals:
            return ""
        is_percent = estimate.is_rate and self.use_percent
        if digits is None:
            digits = self.digits + 1 if is_percent else self.digits
        shift = _PERCENT_SHIFT if is_percent else 0
        bounds = _format_bound_pair(estimate.interval, digits, shift, self.translator.numerals)
        low, high = map(self.add_currency, bounds)
        # A comma cannot separate two numbers that contain commas.
        if "," in low + high and "," in self._bounds_template:
            return f"[{self.translator.translate_to_string('format.range', low=low, high=high)}]"
        return self._bounds_template.format(low, high)

    def format_interval(self, estimate: Estimate, digits: int | None = None) -> str:
        """Return the confidence level and the bounds of `estimate`, or "" if it has no interval."""
        if estimate.interval is None or not self.has_intervals:
            return ""
        return self._interval_template.format(self.format_bounds(estimate, digits))

    @cached_property
    def _bounds_template(self) -> str:
        return self.translator.translate_to_string("format.bounds", low="{0}", high="{1}")

    @cached_property
    def _interval_template(self) -> str:
        level = self.confidence_label
        return self.translator.translate_to_string("format.interval", level=level, bounds="{0}")

    # Table cells

    def build_cell(self, estimate: Estimate, signed: bool = False, digits: int | None = None) -> Cell:
        """Return the cell of `estimate`, with its interval as the note.

        `signed` marks a difference: it has a plus sign, and a rate is then in percentage points.
        """
        if estimate.is_interval_withheld and self.has_intervals:
            note = _WITHHELD_INTERVAL_MARK
        else:
            note = self.format_bounds(estimate, digits)
        value = estimate.value
        if isinstance(value, Undefined):
            return Cell(self.format_number(value), note, "undefined", estimate=estimate)

        if estimate.is_rate and self.use_percent:
            rounded = self._round_percent(value)
            text = (
                self._format_percentage_points(rounded) if signed else self._format_rounded_percent(rounded)
            )
        else:
            rounded = RoundedNumber(*round_to_units(value, self.digits if digits is None else digits))
            text = self.add_currency(self._format_rounded(rounded))
        sign = "+" if signed and value > 0 else ""
        return Cell(sign + text, note, estimate=estimate, rounded=rounded)

    def build_percent_cell(self, proportion: Exact | float) -> Cell:
        """Return the cell of `proportion` as a percentage."""
        rounded = self._round_percent(proportion)
        text = self._format_rounded_percent(rounded)
        return Cell(text, estimate=Estimate(Fraction(proportion)), rounded=rounded)

    def build_p_value_cell(self, p_value: float) -> Cell:
        """Return the cell of `p_value`. Within the last decimal place of 0 or 1, it shows an inequality."""
        digits = max(self.digits, _MIN_P_VALUE_DIGITS)
        resolution = 10.0**-digits
        estimate = Estimate(Fraction(p_value))
        numerals = self.translator.numerals
        if p_value < resolution:
            return Cell(f"<\u00a0{numerals.format_units(1, digits)}", estimate=estimate)
        if p_value > 1 - resolution:
            return Cell(f">\u00a0{numerals.format_units(10**digits - 1, digits)}", estimate=estimate)
        significance_level = 1 - to_decimal_fraction(self.confidence_level)
        formatter = replace(self, digits=digits, currency=None).with_digits_for(
            lambda p: p < significance_level, p_value
        )
        return formatter.build_cell(estimate)

    def build_count_cell(self, count: SupportsInt) -> Cell:
        """Return the cell of the integer `count`."""
        return self.build_cell(Estimate(int(count)), digits=0)

    def build_row(self, *values: RowValue) -> list[Cell]:
        """Return a table row with one cell for each of `values`."""
        return [self._convert_to_cell(value) for value in values]

    def _convert_to_cell(self, value: RowValue) -> Cell:
        if isinstance(value, Cell):
            return value
        if isinstance(value, Estimate):
            return self.build_cell(value)
        if isinstance(value, list | str):
            return Cell(value)
        if isinstance(value, Fraction | Undefined):
            return self.build_cell(Estimate(value))
        return self.build_count_cell(value)

    # Rounding

    def _round_as_printed(self, value: Exact | float, is_percent: bool) -> Fraction:
        """Return the number that a reader sees when `value` is printed as a percentage or as a decimal."""
        if is_percent:
            rounded = self._round_percent(value)
            return Fraction(rounded.units, 10 ** (rounded.decimal_places + _PERCENT_SHIFT))
        units, decimal_places = round_to_units(value, self.digits)
        return Fraction(units, 10**decimal_places)

    def _round_percent(self, proportion: Exact | float) -> RoundedNumber:
        """Round to the digits of a decimal, so that 0.813 is 81.3% everywhere. `use_percent` adds a digit."""
        digits = self.digits + 1 if self.use_percent else self.digits
        units, decimal_places = round_to_units(proportion, max(digits, _PERCENT_SHIFT))
        return RoundedNumber(units, decimal_places - _PERCENT_SHIFT, is_percent=True)

    def _format_rounded(self, rounded: RoundedNumber) -> str:
        return self.translator.numerals.format_units(rounded.units, rounded.decimal_places)

    def _format_rounded_percent(self, rounded: RoundedNumber) -> str:
        return self.translator.translate_to_string("format.percent", value=self._format_rounded(rounded))

    def _format_percentage_points(self, rounded: RoundedNumber) -> str:
        return self.translator.translate_to_string("format.points", value=self._format_rounded(rounded))


@cache_per_build
def _format_bound_pair(
    interval: tuple[float, float], digits: int, shift: int, numerals: Numerals
) -> tuple[str, str]:
    """Return both bounds of `interval`, with more than `digits` decimal places if they would print equal."""
    low = _format_bound(interval[0], digits, shift, numerals)
    high = _format_bound(interval[1], digits, shift, numerals)
    if low == high:
        return _format_bound_pair(interval, digits + 1, shift, numerals)
    return low, high


def _format_bound(bound: float, digits: int, shift: int, numerals: Numerals) -> str:
    """Return `bound` rounded to `digits` decimal places, then multiplied by 10 ** `shift`."""
    if bound == math.inf:
        return "∞"
    units, decimal_places = round_to_units(bound, max(digits, shift))
    return numerals.format_units(units, decimal_places - shift)
