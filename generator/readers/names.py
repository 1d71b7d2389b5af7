"""Classification of column names and labels, by the patterns in `name_patterns`."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ..metrics.metric import Outcome
from .cells import normalize_text
from .limits import MAX_COLUMNS
from .name_patterns import (
    CODE_WORDS,
    EXPLICIT_ACTUAL_WORDS,
    FILLER_WORDS,
    KIND_PATTERNS,
    LABEL_WORDS,
    MISSING_VALUE_MARKERS,
    NEGATIVE_LABELS,
    OUTCOME_PATTERNS,
    POSITIVE_LABELS,
    ROLE_ALIASES,
    ROLE_WORDS,
    RUN_WORDS,
    SCORE_WORDS,
    SUBJECT_WORDS,
    WEAK_ROLE_WORDS,
    NameKind,
    Role,
)

# The cells of a binary confusion matrix in row-major order.
OUTCOME_ORDER = (Outcome.TN, Outcome.FP, Outcome.FN, Outcome.TP)

# A name of this length or more is free text, and is truncated or rejected before matching.
_NAME_LENGTH_LIMIT = 80
_AFFIX_SEPARATOR = r"[\s:：_=.\-(（\[]"
_ANY_KIND_PATTERN = "|".join(KIND_PATTERNS.values())
_NON_STEM_WORDS = "|".join([*ROLE_WORDS.values(), SCORE_WORDS, "y"])
# With one of these words, a name such as `pred_time` or `is_true` is not that of a label column.
_NON_LABEL_WORDS = f"{SCORE_WORDS}|time|ms|correct|is"

_NUMBERING_WORDS = "id|idx|index|no|nr|num|number|code|key"

# Large enough for several lookups of every name in the widest table.
_cache_by_name = lru_cache(maxsize=4 * MAX_COLUMNS)


class MatchStrength(IntEnum):
    """How strongly a column's name indicates a role. A full match outranks a match of one word."""

    NONE = 0
    # The name contains a role word among unknown words: `bert_pred`.
    COMPOUND = 1
    # The name also has other meanings: `target`.
    WEAK = 2
    # The name has no role word, but has the stem of a column in the other role: `x` next to `x_pred`.
    PAIRED = 3
    # The name is that of encoded labels: `pred_id`.
    CODED = 4
    # The name is unambiguous: `y_true`.
    STRONG = 5


class AxisAffix(NamedTuple):
    """A matrix label, split into the role that its prefix or suffix names and the class label."""

    role: Role
    label: str


class ScoreAffix(NamedTuple):
    """A score column's name, split into its `family`, with `*` in place of the class, and the class label."""

    family: str
    label: str


@_cache_by_name
def split_words(name: str) -> tuple[str, ...]:
    """Return the normalized words of `name`, without the suffix, such as ` (2)`, of a duplicate header."""
    without_suffix = re.sub(r" \(\d+\)$", "", name)
    camel_case_split = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", without_suffix)
    return tuple(re.findall(r"[^\W_]+", normalize_text(camel_case_split)))


@_cache_by_name
def normalize_name(name: str) -> str:
    """Return the words of `name` concatenated: `True Label` and `true_label` give `truelabel`."""
    return "".join(split_words(name))


@_cache_by_name
def matches_kind(kind: NameKind, name: str) -> bool:
    """Return whether `name` matches the pattern of `kind`."""
    return len(name) < _NAME_LENGTH_LIMIT and bool(re.fullmatch(KIND_PATTERNS[kind], normalize_name(name)))


def matches_any_kind(kinds: Iterable[NameKind], name: str) -> bool:
    """Return whether `name` matches at least one of `kinds`."""
    return any(matches_kind(kind, name) for kind in kinds)


def is_id(name: str) -> bool:
    """Return whether `name` is that of an id column of any entity. A saved index or a label id is not."""
    words = split_words(name)
    has_id_word = bool(words) and (words[0] == "id" or words[-1] in ("id", "uid", "uuid"))
    if not (has_id_word or matches_any_kind((NameKind.ID, NameKind.SUBJECT), name)):
        return False
    return not matches_any_kind((NameKind.INDEX, NameKind.LABEL), name)


def _ends_with_word(name: str, pattern: str) -> bool:
    """Return whether the last word of `name`, apart from words such as `id` and `no`, matches `pattern`."""
    words = [word for word in split_words(name) if not re.fullmatch(_NUMBERING_WORDS, word)]
    return bool(words and re.fullmatch(pattern, words[-1]))


def is_run(name: str) -> bool:
    """Return whether `name` proposes training runs, as `seed` and `cv_seed` do."""
    return matches_kind(NameKind.RUN, name) or _ends_with_word(name, RUN_WORDS)


def is_subject(name: str) -> bool:
    """Return whether `name` proposes the id of a person, animal or cluster, as `user` and `base_pid` do."""
    return matches_kind(NameKind.SUBJECT, name) or _ends_with_word(name, SUBJECT_WORDS)


def is_explicit_subject(name: str) -> bool:
    """Return whether `name` can only be a subject's id, like `patient_id`. `user` may be a category."""
    has_id_suffix = bool(re.fullmatch(".{2,}ids?", normalize_name(name)))
    return matches_kind(NameKind.PATIENT, name) or (matches_kind(NameKind.SUBJECT, name) and has_id_suffix)


def is_explicit_actual(name: str) -> bool:
    """Return whether `name` can only be that of the actual labels, like `y_true`."""
    pattern = f"(?:{FILLER_WORDS})*(?:{EXPLICIT_ACTUAL_WORDS})(?:{FILLER_WORDS}|{CODE_WORDS})*"
    return len(name) < _NAME_LENGTH_LIMIT and bool(re.fullmatch(pattern, normalize_name(name)))


def has_label_word(name: str) -> bool:
    """Return whether a word of `name` means label or class, as in `fine_label`."""
    return _contains_word(name, LABEL_WORDS)


def has_code_word(name: str) -> bool:
    """Return whether the last word of `name` marks its numbers as codes, as in `farm_no`."""
    return any(re.fullmatch(_NUMBERING_WORDS, word) for word in split_words(name)[-1:])


def is_known(name: str) -> bool:
    """Return whether `name` indicates a role or matches any kind."""
    if detect_role(name):
        return True
    return bool(re.fullmatch(_ANY_KIND_PATTERN, normalize_name(name)[:_NAME_LENGTH_LIMIT]))


def detect_outcome(name: str) -> Outcome | None:
    """Return the outcome that a `name` such as `TP` or `true_positive_TP` denotes, or None."""
    without_parentheses = re.sub(r"\(.*\)", "", name[:_NAME_LENGTH_LIMIT])
    normalized_name = normalize_name(without_parentheses)
    for outcome, pattern in OUTCOME_PATTERNS.items():
        if re.fullmatch(f"(?:n|num)?(?:{pattern}){{1,2}}(?:count)?", normalized_name):
            return outcome
    return None


def extract_stem(name: str) -> tuple[str, ...]:
    """Return the words of `name` that denote no role or score, so `Prob_X` and `Pred_X` have one stem."""
    return tuple(word for word in split_words(name) if not re.fullmatch(_NON_STEM_WORDS, word))


def detect_polarity(label: str) -> bool | None:
    """Return True if `label` means yes or positive, False if it means no or negative, and otherwise None."""
    normalized_label = normalize_text(label)
    if normalized_label in POSITIVE_LABELS:
        return True
    if normalized_label in NEGATIVE_LABELS:
        return False
    return None


def find_positive_index(first_label: str, second_label: str) -> int | None:
    """Return the index, 0 or 1, of the positive label if the other one is negative, and otherwise None."""
    polarities = [detect_polarity(first_label), detect_polarity(second_label)]
    if True in polarities and False in polarities:
        return polarities.index(True)
    return None


def is_missing(label: str) -> bool:
    """Return whether `label` is a marker that some tool writes for a missing value."""
    return label in MISSING_VALUE_MARKERS


@_cache_by_name
def match_role(name: str, role: Role) -> MatchStrength:
    """Return how strongly `name` indicates `role`. A name that mentions both roles indicates neither."""
    if not name or len(name) >= _NAME_LENGTH_LIMIT or name.isdecimal():
        return MatchStrength.NONE
    for strength, role_words, filler_words in (
        (MatchStrength.STRONG, f"{ROLE_WORDS[role]}|{ROLE_ALIASES[role]}", FILLER_WORDS),
        (MatchStrength.CODED, ROLE_WORDS[role], f"{FILLER_WORDS}|{CODE_WORDS}"),
        (MatchStrength.WEAK, WEAK_ROLE_WORDS[role], FILLER_WORDS),
    ):
        if re.fullmatch(f"(?:{filler_words})*(?:{role_words})(?:{filler_words})*", normalize_name(name)):
            return strength
    mentioned_roles = [candidate for candidate in Role if _contains_word(name, ROLE_WORDS[candidate])]
    if mentioned_roles == [role] and not _contains_word(name, _NON_LABEL_WORDS):
        return MatchStrength.COMPOUND
    return MatchStrength.NONE


def _contains_word(name: str, pattern: str) -> bool:
    """Return whether a word of `name` matches `pattern`."""
    for word in split_words(name):
        if word.isascii():
            match = re.fullmatch(pattern, word)
        else:
            # Korean and Japanese join words without spaces, so a substring is enough.
            match = re.search(pattern, re.sub("[a-z]", "", word))
        if match:
            return True
    return False


@_cache_by_name
def detect_role(name: str) -> Role | None:
    """Return the first role that `name` indicates with any strength, or None."""
    return next((role for role in Role if match_role(name, role)), None)


def parse_axis_affix(label: str) -> AxisAffix | None:
    """Split a `label` such as `true:cat` or `cat (predicted)`. Return None if it names no role."""
    boundary = f"(?:{_AFFIX_SEPARATOR}+|(?<![a-z])|(?=[0-9]))"
    for role in Role:
        role_word = f"(?:{ROLE_WORDS[role]}|{WEAK_ROLE_WORDS[role]})"
        prefix_pattern = rf"{role_word}(?:{_AFFIX_SEPARATOR}*(?:as|label|값|値|は))?{boundary}(.+?)"
        suffix_pattern = rf"(.+?){_AFFIX_SEPARATOR}+{role_word}[)）\]]?"
        for pattern in (prefix_pattern, suffix_pattern):
            if match := re.fullmatch(pattern, label, re.IGNORECASE):
                return AxisAffix(role, _strip_unmatched_bracket(match[1]))
    return None


def _strip_unmatched_bracket(text: str) -> str:
    """Return `text` without a final closing bracket that has no opening one."""
    return text[:-1] if re.fullmatch(r"[^(（\[]+[)）\]]", text) else text


@_cache_by_name
def parse_score_affix(name: str) -> ScoreAffix | None:
    """Split a `name` such as `prob_cat` into `prob_*` and `cat`. Return None if it has no score affix."""
    score_word = rf"(?:{SCORE_WORDS}|{ROLE_WORDS[Role.PREDICTED]})"
    prefix_pattern = (
        rf"\.?(?:y{_AFFIX_SEPARATOR}?)?{score_word}(?:{_AFFIX_SEPARATOR}{score_word})?"
        r"(?:[\s:：_=.(（\[]+|(?=[0-9])|(?<=[^\x00-\x7f]))(.+?)[)）\]]?"
    )
    suffix_pattern = rf"(.+?)(?:{_AFFIX_SEPARATOR}+|の|(?<=[^\x00-\x7f])){score_word}[)）]?"
    for pattern in (prefix_pattern, suffix_pattern):
        if match := re.fullmatch(pattern, name, re.IGNORECASE):
            label_start, label_end = match.span(1)
            return ScoreAffix(family=f"{name[:label_start]}*{name[label_end:]}", label=match[1])
    return None


def strip_class_prefix(label: str) -> str:
    """Return `label` without a leading `class` or `label`: `class_3` gives `3`."""
    return re.sub(r"(?i)^(class|label)[ _]?", "", label)
