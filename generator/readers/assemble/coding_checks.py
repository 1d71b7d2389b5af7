"""Checks for predictions that name the actual classes in another coding or spelling."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ...errors import (
    AmbiguousInputError,
    InputError,
    Resolution,
    format_values,
    join_option_values,
    quote_for_shell,
    quote_value,
)
from .. import names
from ..cells import compute_natural_sort_key, is_number, parse_number
from .label_pairs import OVERRIDE_HINT, LabelPairs

_CLASS_CODE = re.compile("0|[1-9][0-9]{0,7}")
# A suggested `--map` for an offset lists at most this many labels.
_MAX_LISTED_RENAMES = 30
# The search for similar labels is quadratic, so it is limited to this many on each side.
_MAX_COMPARED_LABELS = 1000
# A longer answer is a sentence, not another spelling of a class.
_MAX_VARIANT_WORD_COUNT = 3
_MIN_NORMALIZED_LENGTH = 3
_MIN_TRUNCATED_LENGTH = 4


def check_offset(pairs: LabelPairs) -> None:
    """Raise if one column numbers the classes from 0 and the other from 1."""
    if min(len(pairs.actual_labels), len(pairs.predicted_labels)) < 2:
        return
    if not all(map(_CLASS_CODE.fullmatch, pairs.all_labels)):
        return
    actual_codes = sorted(map(int, pairs.actual_labels))
    predicted_codes = sorted(map(int, pairs.predicted_labels))
    if {actual_codes[0], predicted_codes[0]} != {0, 1}:
        return
    offset = predicted_codes[0] - actual_codes[0]
    is_range_shifted = predicted_codes[-1] - actual_codes[-1] == offset
    if not is_range_shifted and _count_matches(pairs, offset) <= 3 * _count_matches(pairs, 0):
        return

    message = (
        f"the labels look off by one: actual ranges from {actual_codes[0]} to {actual_codes[-1]}, and "
        f"predicted from {predicted_codes[0]} to {predicted_codes[-1]}."
    )
    if len(predicted_codes) > _MAX_LISTED_RENAMES:
        hint = f"Number both columns the same way, or use --map. {OVERRIDE_HINT}"
        raise InputError(pairs.location, message, hint)
    raise _build_rename_error(pairs, message, {str(code): str(code - offset) for code in predicted_codes})


def check_coding(pairs: LabelPairs) -> None:
    """Raise if a label that is only predicted seems to be an actual class under another name."""
    if not pairs.unknown_labels:
        return
    unpredicted_labels = sorted(pairs.actual_labels - pairs.predicted_labels, key=compute_natural_sort_key)
    if max(len(pairs.unknown_labels), len(unpredicted_labels)) > _MAX_COMPARED_LABELS:
        if not pairs.shared_labels:
            raise _build_disjoint_labels_error(pairs)
        return

    _check_similar_labels(pairs, unpredicted_labels)
    if pairs.actual_labels and not pairs.shared_labels:
        raise _build_disjoint_labels_error(pairs)
    if len(pairs.actual_labels) == len(pairs.predicted_labels) == 2:
        raise _build_binary_coding_error(pairs)
    if len(pairs.unknown_labels) == len(unpredicted_labels) == 1:
        _check_substituted_label(pairs, unpredicted_labels[0], pairs.unknown_labels[0])


def check_declared_spellings(pairs: LabelPairs, declared_labels: Sequence[str]) -> None:
    """Raise if a prediction outside `declared_labels` seems to be another spelling of one of them.

    Any other such prediction is an invalid answer.
    """
    invalid_answers = sorted(pairs.predicted_labels - set(declared_labels), key=compute_natural_sort_key)
    if invalid_answers and pairs.predicted_labels.isdisjoint(declared_labels):
        raise _build_disjoint_labels_error(pairs)

    unpredicted_labels = [label for label in declared_labels if label not in pairs.predicted_labels]
    renames = {}
    for answer in invalid_answers[:_MAX_COMPARED_LABELS]:
        if len(answer.split()) > _MAX_VARIANT_WORD_COUNT:
            continue
        if similar_label := _find_similar_label(answer, unpredicted_labels):
            renames[answer] = similar_label
    if renames:
        answer, similar_label = next(iter(renames.items()))
        raise AmbiguousInputError(
            pairs.locate_prediction(answer),
            f"the prediction {quote_value(answer)} is not a class, but looks like "
            f"{quote_value(similar_label)}.",
            [_build_map_resolution(renames, "if they are the same")],
            "If it is an invalid answer, map it to any other word.",
        )


def _count_matches(pairs: LabelPairs, offset: int) -> int:
    """Return the number of samples whose predicted code equals their actual code plus `offset`."""
    return sum(
        count
        for (actual, predicted), count in pairs.counts.items()
        if actual in pairs.actual_labels
        and predicted in pairs.predicted_labels
        and int(predicted) - int(actual) == offset
    )


def _check_similar_labels(pairs: LabelPairs, unpredicted_labels: Sequence[str]) -> None:
    """Raise if an unknown prediction resembles an unpredicted label, or normalizes to any actual label."""
    label_by_normalized_name = {
        names.normalize_name(label): label for label in pairs.actual_labels if not is_number(label)
    }
    renames = {}
    for unknown_label in pairs.unknown_labels:
        similar_label = _find_similar_label(unknown_label, unpredicted_labels)
        normalized_name = names.normalize_name(unknown_label)
        if not similar_label and len(normalized_name) >= _MIN_NORMALIZED_LENGTH:
            similar_label = label_by_normalized_name.get(normalized_name)
        if similar_label:
            renames[unknown_label] = similar_label
    if renames:
        unknown_label, similar_label = next(iter(renames.items()))
        message = (
            f"the prediction {quote_value(unknown_label)} is not an actual label, but looks like "
            f"{quote_value(similar_label)}."
        )
        raise _build_rename_error(pairs, message, renames)


def _check_substituted_label(pairs: LabelPairs, unpredicted_label: str, unknown_label: str) -> None:
    """Raise if `unknown_label` is predicted mainly for the samples of `unpredicted_label`, and vice versa."""
    joint_count = pairs.counts[unpredicted_label, unknown_label]
    separate_count = sum(
        count
        for (actual, predicted), count in pairs.counts.items()
        if (actual == unpredicted_label) != (predicted == unknown_label)
    )
    if joint_count > 2 * separate_count and joint_count > pairs.replication_factor:
        message = (
            f"{quote_value(unpredicted_label)} is never predicted, and {quote_value(unknown_label)} is "
            "predicted instead."
        )
        raise _build_rename_error(pairs, message, {unknown_label: unpredicted_label})


def _find_similar_label(label: str, candidates: Iterable[str]) -> str | None:
    """Return the only one of `candidates` that is similar to `label`, or None if none or several are."""
    similar_labels = [candidate for candidate in candidates if _is_similar_label(candidate, label)]
    return similar_labels[0] if len(similar_labels) == 1 else None


def _is_similar_label(first: str, second: str) -> bool:
    """Return whether two labels differ only in format (`01`, `1`), an affix (`LABEL_1`) or truncation."""
    if is_number(first) and is_number(second):
        return parse_number(first) == parse_number(second)
    shorter_words, longer_words = sorted((names.split_words(first), names.split_words(second)), key=len)
    if not shorter_words:
        return False
    word_count = len(shorter_words)
    has_affix = shorter_words in (longer_words[:word_count], longer_words[-word_count:])
    has_same_letters = "".join(shorter_words) == "".join(longer_words)
    # A printout may truncate a long name.
    shorter, longer = sorted((first, second), key=len)
    is_truncated = (
        len(shorter) >= _MIN_TRUNCATED_LENGTH and longer.startswith(shorter) and not shorter[-1].isdecimal()
    )
    return has_affix or has_same_letters or is_truncated


def _build_map_resolution(renames: Mapping[str, str], condition: str = "") -> Resolution:
    return Resolution({"map": join_option_values(f"{old}={new}" for old, new in renames.items())}, condition)


def _build_rename_error(pairs: LabelPairs, message: str, renames: Mapping[str, str]) -> AmbiguousInputError:
    resolution = _build_map_resolution(renames, "if they are the same")
    return AmbiguousInputError(pairs.location, message, [resolution], OVERRIDE_HINT)


def _build_binary_coding_error(pairs: LabelPairs) -> AmbiguousInputError:
    """Return the error that offers both mappings: an outlier is -1 in scikit-learn, and 1 in most data."""
    actual_labels = sorted(pairs.actual_labels, key=compute_natural_sort_key)
    predicted_labels = sorted(pairs.predicted_labels, key=compute_natural_sort_key)
    resolutions = [
        _build_map_resolution(dict(zip(predicted_labels, targets, strict=True)))
        for targets in (actual_labels, actual_labels[::-1])
    ]
    message = (
        f"the actual labels are {format_values(actual_labels)} but the predictions are "
        f"{format_values(predicted_labels)}, which look like two codings."
    )
    return AmbiguousInputError(pairs.location, message, resolutions, OVERRIDE_HINT)


def _build_disjoint_labels_error(pairs: LabelPairs) -> InputError:
    actual_listing = format_values(sorted(pairs.actual_labels, key=compute_natural_sort_key), 4)
    predicted_listing = format_values(sorted(pairs.predicted_labels, key=compute_natural_sort_key), 4)
    example = quote_for_shell(pairs.unknown_labels[0] + "=NAME")
    return InputError(
        pairs.location,
        f"the actual labels ({actual_listing}) and the predicted labels ({predicted_listing}) have "
        "none in common.",
        f"Map each prediction to its class, as in --map={example},... {OVERRIDE_HINT}",
    )
