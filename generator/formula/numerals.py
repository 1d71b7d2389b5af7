"""Decimal numbers as text, with the separators of a language."""

from typing import NamedTuple

from .rounding import count_decimal_places, to_decimal_fraction

# Enough for the shortest decimal of any float.
_MAX_FLOAT_DECIMAL_PLACES = 400


class Numerals(NamedTuple):
    """The separators with which a language writes numbers."""

    decimal_separator: str = "."
    group_separator: str = ","

    def format_units(self, units: int, decimal_places: int) -> str:
        """Return `units / 10**decimal_places` with exactly `decimal_places` decimal places."""
        if units < 0:
            return "−" + self.format_units(-units, decimal_places)
        integer_part, fractional_part = divmod(units, 10**decimal_places)
        if integer_part < 1000:
            integer_text = str(integer_part)
        else:
            integer_text = f"{integer_part:,}".replace(",", self.group_separator)
        if not decimal_places:
            return integer_text
        return integer_text + self.decimal_separator + str(fractional_part).zfill(decimal_places)

    def format_shortest(self, value: float, scale: int = 1) -> str:
        """Return `value * scale` unrounded, so that a number from the user keeps the digits that it had."""
        decimal = to_decimal_fraction(float(value)) * scale
        decimal_places = count_decimal_places(decimal, _MAX_FLOAT_DECIMAL_PLACES) or 0
        return self.format_units(int(decimal * 10**decimal_places), decimal_places)
