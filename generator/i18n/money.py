"""Amounts of money, as each language writes them."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from babel.numbers import format_compact_decimal, get_currency_symbol

from ..formula.tree import Exact
from .translator import Translator

_MIN_COMPACT_AMOUNT = 1_000_000
_SIGNIFICANT_DIGITS = 3
_FOUR_DIGITS = re.compile(r"^\d{4}(?!\d)")


@dataclass(frozen=True)
class MoneyFormatter:
    """Formats amounts in the ISO 4217 `currency` or, if it is None, as bare numbers."""

    translator: Translator
    currency: str | None

    def format_amount(self, amount: Exact | float, decimal_places: int = 0) -> str:
        """Return `amount` in full, such as 2,796,000円."""
        return self._add_currency(
            self.translator.format_decimal(abs(Fraction(amount)), decimal_places), amount < 0
        )

    def add_currency(self, number: str) -> str:
        """Return the formatted `number` with the currency, which follows any minus sign."""
        return self._add_currency(number.removeprefix("−"), number.startswith("−"))

    def format_rate(self, amount: Exact) -> str:
        """Return a cost that the user entered, with its own digits."""
        return self._add_currency(self.translator.numerals.format_shortest(float(amount)), is_negative=False)

    def format_compact(self, amount: Exact | float, decimal_places: int = 0) -> str:
        """Return `amount` to three significant digits from a million up, such as 1,420万円 or Rp14,2 juta."""
        magnitude = abs(Fraction(amount))
        if magnitude < _MIN_COMPACT_AMOUNT:
            return self.format_amount(amount, decimal_places)
        unit = 10 ** (math.floor(math.log10(magnitude)) + 1 - _SIGNIFICANT_DIGITS)
        rounded = math.floor(magnitude / unit + Fraction(1, 2)) * unit
        text = format_compact_decimal(rounded, format_type="long", locale=self._locale, fraction_digits=2)
        # CLDR leaves 1420万 without a group separator.
        text = _FOUR_DIGITS.sub(lambda match: self.translator.format_integer(int(match[0])), text)
        return self._add_currency(text.replace(" ", "\u00a0"), amount < 0)

    @property
    def _locale(self) -> str:
        return self.translator.translate_to_string("language.locale").replace("-", "_")

    def _add_currency(self, number: str, is_negative: bool) -> str:
        translate = self.translator.translate_to_string
        sign = "−" if is_negative else ""
        if self.currency is None:
            return sign + number
        if self.currency == translate("money.local_currency"):
            return sign + translate("money.local" if number[-1].isdigit() else "money.compact", amount=number)
        symbol = get_currency_symbol(self.currency, self._locale.partition("_")[0])
        separator = "\u00a0" if symbol[-1].isalpha() else ""
        return sign + symbol + separator + number
