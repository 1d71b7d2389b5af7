"""Parses the text of a `--require` rule."""

import re
from dataclasses import dataclass
from fractions import Fraction

from ..config.option_parsers import parse_number
from ..errors import InputError, quote_value
from ..formula.rounding import to_decimal_fraction
from .citations import CITATION_PATTERN

_RULE_PATTERN = re.compile(
    CITATION_PATTERN
    + r"(?P<operator>[<>]=?|[≤≥])\s*(?P<limit>[-+−]?[\d.,]+\s*%?)(?:\s+(?i:by)\s+(?P<column>\S.*?))?\s*"
)
_OPERATOR_ALIASES = {"≥": ">=", "≤": "<="}
_DELTA_PREFIX = "delta_"


@dataclass(frozen=True)
class Rule:
    """The parts of `text`, which reads `qualifier: delta_metric[label] operator limit by column`.

    `qualifier` names a model, a test set or both. `operator` is in ASCII.
    """

    text: str
    qualifier: str | None
    is_delta: bool
    metric_id: str
    label: str | None
    operator: str
    limit: Fraction
    limit_text: str
    group_column: str | None

    @property
    def location(self) -> str:
        """The rule as the location of an error."""
        return _format_location(self.text)


def parse_rule(text: str) -> Rule:
    """Return the parts of the rule `text`, or raise InputError if it is malformed."""
    syntax_error = InputError(
        _format_location(text),
        "The rule is malformed; expected a metric, a comparison operator and a number.",
        "Write it in quotes, as in 'accuracy>=0.9', 'recall[spam]>=90%' or 'accuracy>=0.8 by sex'.",
    )
    match = _RULE_PATTERN.fullmatch(text)
    if match is None:
        raise syntax_error
    try:
        limit = to_decimal_fraction(parse_number(match["limit"].replace("−", "-")))
    except ValueError:
        raise syntax_error from None
    return Rule(
        text=text,
        qualifier=match["qualifier"],
        is_delta=match["id"].startswith(_DELTA_PREFIX),
        metric_id=match["id"].removeprefix(_DELTA_PREFIX),
        label=match["label"],
        operator=_OPERATOR_ALIASES.get(match["operator"], match["operator"]),
        limit=limit,
        limit_text=match["limit"].strip(),
        group_column=match["column"],
    )


def _format_location(rule_text: str) -> str:
    return f"--require {quote_value(rule_text)}"
