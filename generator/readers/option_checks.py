"""The check for options that contradict each other, of which one would otherwise be ignored."""

from itertools import combinations

from ..config.options import ReadOptions
from ..errors import InputError, format_flag, quote_value

_EXCLUSIVE_OPTIONS = (
    ("count", "no_count"),
    ("weight", "no_weight"),
    ("areas", "no_weight"),
    ("cluster", "no_cluster"),
    ("entities", "multilabel"),
    ("test_set", "period"),
    ("aggregate", "no_cluster"),
)
# One column can't have two of these roles. It can hold both the clusters and the folds.
_EXCLUSIVE_COLUMN_OPTIONS = ("actual", "count", "weight", "model", "run", "fold", "test_set", "period")


def validate_option_combination(options: ReadOptions) -> None:
    """Raise InputError if two of `options` contradict each other."""
    for first, second in _EXCLUSIVE_OPTIONS:
        if options.get_value(first) and options.get_value(second):
            message = f"{format_flag(first)} contradicts {format_flag(second)}."
            raise InputError("", message, "Remove one of them.")
    for first, second in combinations(_EXCLUSIVE_COLUMN_OPTIONS, 2):
        if (name := options.get_value(first)) and name == options.get_value(second):
            message = f"{format_flag(first)} and {format_flag(second)} both name {quote_value(name)}."
            raise InputError("", message, "Give each a column of its own, or remove one of them.")
