"""Parsers of raw option values. Each raises ValueError with a description of the expected value."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

lazy from babel.numbers import is_currency

# A `--threshold` target such as `recall>=0.9`. The groups are the metric and its minimum.
THRESHOLD_TARGET_PATTERN = re.compile(
    r"(recall|sensitivity|specificity|precision|ppv|npv) *(?:>=?|≥) *([\d.,]+%?)"
)
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?\s*%?")
# One `fp=...` or `fn=...` of `--cost`. The groups are the outcome, and its cost or its column.
COST_ASSIGNMENT_PATTERN = re.compile(r"(?i)(f[pn])\s*=\s*(.*?)\s*(?=,\s*f\w*\s*=|$)")
_THRESHOLD_RULES = ("youden", "f1", "cost")


def parse_number(text: str) -> float:
    """Return the number in `text`, which may have a percent sign, thousands separators or a decimal comma.

    Commas before groups of three digits separate thousands, as in 1,000. Any other is decimal, as in 0,950.
    """
    text = text.strip()
    text = text.replace(",", "" if _GROUPED_NUMBER.fullmatch(text) else ".")
    # An exponent avoids the rounding error of a division by 100.
    return float(text[:-1] + "e-2" if text.endswith("%") else text)


def parse_number_or_nan(text: str) -> float:
    """Return `parse_number(text)`, or NaN if it raises ValueError."""
    try:
        return parse_number(text)
    except ValueError:
        return math.nan


@dataclass(frozen=True)
class NumberParser:
    """Parses a finite number that satisfies `is_valid`. `expected` describes such numbers."""

    expected: str
    is_valid: Callable[[float], bool]
    number_type: type[int] | type[float] = float

    def __call__(self, raw_value: object) -> float:
        try:
            value = parse_number(str(raw_value))
        except ValueError:
            raise ValueError(self.expected) from None
        if not (math.isfinite(value) and self.is_valid(value)) or self.number_type(value) != value:
            raise ValueError(self.expected)
        return self.number_type(value)


_TARGET_PARSER = NumberParser("a target from 0 to 1, as in 'recall>=0.9'", lambda target: 0 < target <= 1)
_THRESHOLD_PARSER = NumberParser(
    "a number, youden, f1, cost, or a target such as 'recall>=0.9'", math.isfinite
)


def parse_boolean(raw_value: object) -> bool:
    """Return `raw_value` if it is a bool."""
    if not isinstance(raw_value, bool):
        raise ValueError("true or false")
    return raw_value


def parse_path(raw_value: object) -> str:
    """Return a path as a string."""
    if not isinstance(raw_value, str | os.PathLike):
        raise ValueError("the name of a file")
    return str(raw_value)


def parse_costs(raw_value: object) -> str:
    """Serialize a mapping as `fp=1,fn=20`, or a path as a string. The costs are not validated."""
    if isinstance(raw_value, Mapping):
        return ",".join(f"{key}={value}" for key, value in raw_value.items())
    return parse_path(raw_value)


def find_cost_columns(costs: str) -> dict[str, str]:
    """Return the column that `costs`, such as `fp=1500,fn=amount`, names for `fp` or `fn`."""
    assignments = COST_ASSIGNMENT_PATTERN.findall(costs)
    return {
        outcome.lower(): value
        for outcome, value in assignments
        if value[:1].isalpha() and value.lower() not in ("nan", "inf") and "=" not in value
    }


def parse_currency(raw_value: object) -> str:
    """Return an ISO 4217 currency code in upper case."""
    code = str(raw_value).strip().upper()
    if not is_currency(code):
        raise ValueError("a three-letter currency code, such as USD, JPY, KRW or IDR")
    return code


def parse_assignment(raw_value: object) -> str:
    """Return the text of a `KEY=VALUE` pair."""
    text = str(raw_value)
    if not re.fullmatch(".+=.+", text):
        raise ValueError("pairs with commas between, such as a=1,b=2")
    return text


def parse_threshold(raw_value: object) -> float | str:
    """Return a fixed threshold as a float, or a rule that selects one as lowercase text."""
    text = str(raw_value).strip().lower()
    if text in _THRESHOLD_RULES:
        return text
    if target_match := THRESHOLD_TARGET_PATTERN.fullmatch(text):
        _TARGET_PARSER(target_match[2])
        return text
    return _THRESHOLD_PARSER(raw_value)
