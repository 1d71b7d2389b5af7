"""Rounding for display. No other module rounds a printed number."""

from fractions import Fraction

from .tree import Exact, Number


def round_to_units(value: Exact | float, digits: int) -> tuple[int, int]:
    """Return `(units, decimal_places)` such that `value` rounds to `units / 10**decimal_places`.

    Ties round away from zero, as in a calculation by hand. `decimal_places` is `digits`, or more if `value`
    would otherwise round to 0 or ±1 without being equal to it.
    """
    numerator, denominator = value.as_integer_ratio()
    magnitude = abs(numerator)
    is_zero_or_one = magnitude in (0, denominator)
    decimal_places = digits
    while True:
        scale = 10**decimal_places
        units = (2 * magnitude * scale + denominator) // (2 * denominator)
        if is_zero_or_one or units not in (0, scale):
            return (units if numerator >= 0 else -units), decimal_places
        decimal_places += 1


def round_to_number(value: Exact | float, digits: int) -> Number:
    """Return a `Number` node for `value`, rounded to `digits` decimal places as by `round_to_units`."""
    units, decimal_places = round_to_units(value, digits)
    return Number(Fraction(units, 10**decimal_places), decimal_places=decimal_places)


def count_decimal_places(value: Exact, limit: int = 12) -> int | None:
    """Return the number of decimal places of `value`, or None if it has more than `limit`."""
    denominator = value.denominator
    if denominator == 1:
        return 0
    for decimal_places in range(limit + 1):
        if 10**decimal_places % denominator == 0:
            return decimal_places
    return None


def to_decimal_fraction(value: float) -> Fraction:
    """Return the shortest decimal that parses to `value`: 0.1 gives 1/10, not its binary approximation."""
    return Fraction(repr(value))
