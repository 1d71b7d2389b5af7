"""Detection of the columns that may hold scores, before the classes are known."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ...errors import AmbiguousInputError, Resolution, format_values
from .. import names
from ..cells import normalize_text, parse_label
from ..name_patterns import NameKind, Role
from .inspector import ColumnInspector

_PREFIXED_NAME_PATTERN = re.compile(r"(.+[_.: ])(.+)")
_BINARY_VALUES = frozenset(("0", "1", "0.0", "1.0"))


def match_score_columns(pattern: str, column_names: Iterable[str]) -> list[str]:
    """Return the `column_names` that `pattern` matches: exactly, else as a prefix, else once normalised."""
    candidates = list(column_names)
    if pattern in candidates:
        return [pattern]
    prefix = pattern.rstrip("*")
    if prefix_matches := [name for name in candidates if name.startswith(prefix)]:
        return prefix_matches
    return [name for name in candidates if names.normalize_name(name) == names.normalize_name(pattern)]


def resolve_score_option(inspector: ColumnInspector) -> tuple[str, ...]:
    """Return the distinct columns that `--score` selects. Raise if one of its values matches no column."""
    column_names = []
    for pattern in inspector.options.score:
        column_names += match_score_columns(pattern, inspector.names) or [inspector.resolve_name(pattern)]
    return tuple(dict.fromkeys(column_names))


def split_last_word(name: str) -> tuple[str, str] | None:
    """Return `name` split after its last separator, such as ("out_", "cat"), or None if it has none."""
    match = _PREFIXED_NAME_PATTERN.fullmatch(name)
    return (match[1], match[2]) if match else None


def is_class_indicator(inspector: ColumnInspector, name: str, labels: set[str]) -> bool:
    """Return whether column `name`, like `pred_cat`, holds 0 or 1 as the score of one of `labels`."""
    affix = names.parse_score_affix(name)
    if affix is None or affix.label not in labels or affix.label.isdecimal():
        return False
    return inspector.values[name] <= {"0", "1"}


def detect_score_candidates(
    inspector: ColumnInspector, available_names: list[str], labels: set[str], continuous_names: set[str]
) -> tuple[str, ...]:
    """Return the `available_names` that may hold scores for the classes in `labels`.

    A column of only 0 and 1 qualifies if it is named after a class, or named like a continuous score column.
    """
    numeric_names = [
        name
        for name in available_names
        if name in continuous_names or inspector.values[name] <= _BINARY_VALUES
    ]
    class_keys = set(map(normalize_text, labels))
    if any(_is_class_name(name, class_keys) for name in continuous_names):
        # The columns are named by class alone, so any numeric column may be that of an unseen class.
        score_names = set(numeric_names)
    else:
        score_names = {
            name
            for name in continuous_names
            if names.matches_kind(NameKind.SCORE, name) or names.match_role(name, Role.PREDICTED)
        }
        score_names |= _find_output_columns(continuous_names, class_keys)
        score_names |= _find_affixed_columns(numeric_names, continuous_names, class_keys)
    return tuple(name for name in numeric_names if name in score_names and inspector.values[name])


def _is_class_name(name: str, class_keys: set[str]) -> bool:
    spellings = (name, names.strip_class_prefix(name))
    return any(normalize_text(parse_label(spelling)) in class_keys for spelling in spellings)


def _find_output_columns(continuous_names: set[str], class_keys: set[str]) -> set[str]:
    """Return the columns with a model-output prefix, such as `out_`, that occurs once with every class."""
    prefix_by_name = {}
    class_count_by_prefix: Counter[str] = Counter()
    for name in continuous_names:
        if name_parts := split_last_word(name):
            prefix, last_word = name_parts
            prefix_by_name[name] = prefix
            if normalize_text(last_word) in class_keys:
                class_count_by_prefix[prefix] += 1
    return {
        name
        for name, prefix in prefix_by_name.items()
        if class_count_by_prefix[prefix] == len(class_keys) > 1
        and names.matches_kind(NameKind.OUTPUT, prefix)
    }


def _find_affixed_columns(
    numeric_names: Sequence[str], continuous_names: set[str], class_keys: set[str]
) -> set[str]:
    """Return the columns with a score affix that name a class or share a continuous column's affix."""
    affix_by_name = {name: affix for name in numeric_names if (affix := names.parse_score_affix(name))}
    continuous_families = {affix.family for name, affix in affix_by_name.items() if name in continuous_names}
    return {
        name
        for name, affix in affix_by_name.items()
        if affix.family in continuous_families or normalize_text(affix.label) in class_keys
    }


def select_score_list(
    inspector: ColumnInspector, list_columns: list[str], has_predictions: bool
) -> str | None:
    """Return the one of `list_columns` that holds the scores, preferring probabilities to logits.

    If the table `has_predictions`, the column must be named as scores, which excludes an embedding.
    """
    score_names = [
        name
        for name in list_columns
        if names.matches_kind(NameKind.SCORE, name)
        or names.detect_role(name)
        or name in inspector.options.score
    ]
    probability_names = [name for name in score_names if names.matches_kind(NameKind.PROBABILITY, name)]
    candidates = probability_names or score_names
    if not has_predictions:
        candidates = candidates or list_columns
        if len(candidates) > 1:
            message = f"columns {format_values(candidates)} could each hold the scores."
            resolutions = [Resolution({"score": name}) for name in candidates]
            raise AmbiguousInputError(inspector.table.name, message, resolutions)
    return candidates[0] if len(candidates) == 1 else None
