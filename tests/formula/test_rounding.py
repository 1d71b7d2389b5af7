"""Rounding and formatting of displayed numbers."""

import random
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest

import evalsheet
from evalsheet.i18n.translator import Translator

ENGLISH = Translator("en")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Fraction(13, 16), "0.813"),
        (Fraction(-13, 16), "−0.813"),
        (Fraction(9996, 10000), "0.9996"),
        (Fraction(-9996, 10000), "−0.9996"),
        (Fraction(4, 10000), "0.0004"),
        (1, "1.000"),
        (0, "0.000"),
        (Fraction(24691, 20), "1,234.550"),
    ],
)
def test_ties_round_away_from_zero_and_no_value_rounds_to_zero_or_one(value, expected):
    assert ENGLISH.format_decimal(value, 3) == expected


def test_rounding_matches_decimal_module():
    rng = random.Random(0)
    for _ in range(2000):
        numerator = rng.randint(20, 780)
        denominator = rng.choice([800, 1600, 977])
        expected = (Decimal(numerator) / denominator).quantize(Decimal("0.001"), ROUND_HALF_UP)
        assert ENGLISH.format_decimal(Fraction(numerator, denominator), 3) == str(expected)


def test_percentage_has_same_digits_as_decimal(render_page):
    result = evalsheet.from_matrix([[7, 2], [1, 6]], rows="actual")
    page = render_page(result, notes={"data": "{{ accuracy }}, {{ accuracy % }}"})
    assert "0.813, 81.3%" in page.text


def test_indonesian_swaps_decimal_and_group_separators():
    assert Translator("id").format_decimal(Fraction(24691, 20), 2) == "1.234,55"
