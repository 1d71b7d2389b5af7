"""Checks for labels that are probably not classes: scores, ids, padding, tags, joined labels or free text.

A `--labels` that lists every class turns them off.
"""

import numpy as np

from ...config.options import LabelOptions
from ...errors import (
    AmbiguousInputError,
    InputError,
    Resolution,
    format_values,
    join_option_values,
    quote_for_shell,
    quote_value,
)
from ..cells import compute_natural_sort_key, is_fraction, is_number, parse_label
from ..detect.tags import is_tag_set
from .coding_checks import check_coding, check_declared_spellings, check_offset
from .label_pairs import OVERRIDE_HINT, LabelPairs
from .labels import LabelMapping
from .samples import Samples

_LABEL_SEPARATORS = "|;,+/& "
# These are so rare inside a label that one known part suffices.
_UNAMBIGUOUS_SEPARATORS = "|;"
_PADDING_LABELS = {"-100", "[PAD]", "<pad>", "<PAD>", "PAD"}
# Codes that mark a sample as unlabelled, if they are far from the classes and never predicted.
_UNLABELLED_CODES = {"-1", "-9", "-99", "-999", "99", "255", "999"}
_MAX_FRACTIONAL_LABELS = 20
_MAX_UNKNOWN_NUMBERS = 4
_MIN_ID_COUNT = 20
_MIN_ID_UNIQUENESS = 0.9
# A suggested `--labels` lists at most this many classes.
_MAX_LISTED_CLASSES = 30


def validate_labels(
    samples: Samples,
    predicted_name: str | None,
    label_mapping: LabelMapping,
    background: str | None,
    options: LabelOptions,
) -> None:
    """Raise if one model's labels are probably not what the user intended.

    `predicted_name` is the model's column of predictions, or None if they follow from scores.
    """
    pairs = LabelPairs.from_samples(samples, predicted_name, label_mapping)
    if label_mapping.declared_classes:
        declared_labels = list(label_mapping.declared_classes)
        if background:
            declared_labels.append(background)
        check_declared_spellings(pairs, declared_labels)
        return

    if not samples.is_matrix:
        _check_continuous_values(pairs)
        _check_score_values(pairs)
        _check_id_values(pairs)
        _check_padding(pairs)
        _check_entity_tags(pairs)
        check_joined_labels(pairs.all_labels, pairs.location)
        _check_truncated_file(pairs)
        check_offset(pairs)
    if options.similar_labels != "keep" or not pairs.shared_labels:
        check_coding(pairs)
    if not samples.is_matrix:
        _check_free_text(pairs)


def _check_continuous_values(pairs: LabelPairs) -> None:
    """Raise if a label column holds many fractional numbers."""
    for name, labels in pairs.labels_by_column:
        fraction_count = sum(map(is_fraction, labels))
        are_fractions_common = fraction_count > max(2, len(pairs.counts) / 2)
        are_labels_unmatched = 2 * len(pairs.unknown_labels) > len(labels)
        if fraction_count > _MAX_FRACTIONAL_LABELS or (are_fractions_common and are_labels_unmatched):
            raise InputError(
                pairs.location,
                f"column {quote_value(name)} holds continuous values, such as "
                f"{format_values(sorted(labels)[:3])}, not classes.",
                f"Give scores with --score, and labels with --actual and --predicted. {OVERRIDE_HINT}",
            )


def _check_score_values(pairs: LabelPairs) -> None:
    """Raise if the predictions for two classes are numbers that look like scores."""
    if len(pairs.actual_labels) > 2:
        return
    numbers = [label for label in pairs.unknown_labels if is_number(label)]
    has_new_fractions = any(map(is_fraction, numbers)) and not any(map(is_fraction, pairs.actual_labels))
    are_all_numbers = len(numbers) == len(pairs.unknown_labels)
    if len(numbers) > _MAX_UNKNOWN_NUMBERS or (has_new_fractions and are_all_numbers):
        name = pairs.predicted_name
        raise InputError(
            pairs.location,
            f"column {quote_value(name)} holds values such as {format_values(numbers[:3])}, which look like "
            "scores.",
            f"Add --score {quote_for_shell(name)} --threshold T, such as 50 for percentages. {OVERRIDE_HINT}",
        )


def _check_id_values(pairs: LabelPairs) -> None:
    """Raise if nearly every row has a different label, and under half of the labels are in both columns."""
    min_label_count = max(_MIN_ID_COUNT, _MIN_ID_UNIQUENESS * pairs.counts.total() / pairs.replication_factor)
    for name, labels in pairs.labels_by_column:
        if len(labels) >= min_label_count and 2 * len(pairs.shared_labels) < len(labels):
            raise InputError(
                pairs.location,
                f"column {quote_value(name)} has {len(labels):,} different values, like ids rather than "
                "classes.",
                f"Name the label columns with --actual and --predicted. {OVERRIDE_HINT}",
            )


def _check_padding(pairs: LabelPairs) -> None:
    """Raise if an actual label is a padding token, or a code for an unlabelled sample."""
    padding_labels = pairs.actual_labels & _PADDING_LABELS
    class_codes = {
        int(label) for label in pairs.all_labels - _UNLABELLED_CODES if label.isascii() and label.isdecimal()
    }
    if len(class_codes) > 1 and not pairs.unknown_labels:
        plausible_codes = range(2 * max(class_codes))
        unpredicted_codes = (pairs.actual_labels - pairs.predicted_labels) & _UNLABELLED_CODES
        padding_labels |= {label for label in unpredicted_codes if int(label) not in plausible_codes}
    if padding_labels:
        label = min(padding_labels)
        raise AmbiguousInputError(
            pairs.location,
            f"the actual label {quote_value(label)} looks like padding, or the marker of an unlabelled "
            "sample.",
            [Resolution({"ignore": label}, "to exclude those rows")],
            OVERRIDE_HINT,
        )


def _check_entity_tags(pairs: LabelPairs) -> None:
    """Raise if the labels are the tags of a sequence-labelling task."""
    if is_tag_set(pairs.all_labels):
        raise AmbiguousInputError(
            pairs.location,
            f"the labels are tags such as {quote_value(min(pairs.all_labels))}, and token-level counts "
            "overstate a model's performance.",
            [Resolution({"entities": True}, "to count whole entities")],
            "To count tokens, list every tag with --labels.",
        )


def check_joined_labels(labels: set[str], location: str) -> None:
    """Raise if one of `labels` consists of other labels and a separator."""
    for separator in _LABEL_SEPARATORS:
        for label in sorted(label for label in labels if separator in label):
            parts = {parse_label(part) for part in label.split(separator)}
            if separator in _UNAMBIGUOUS_SEPARATORS:
                are_parts_labels = not parts.isdisjoint(labels)
            else:
                are_parts_labels = parts <= labels
            if len(parts) > 1 and are_parts_labels:
                raise AmbiguousInputError(
                    location,
                    f"{quote_value(label)} looks like several labels joined, since its parts also occur "
                    "alone.",
                    [Resolution({"multilabel": separator})],
                    OVERRIDE_HINT,
                )


def _check_truncated_file(pairs: LabelPairs) -> None:
    """Raise if the last row has a label that occurs nowhere else and is a prefix of another label."""
    samples = pairs.samples
    for row_index in np.flatnonzero(samples.batch.line_numbers == samples.last_line).tolist():
        for name in (samples.schema.actual, pairs.predicted_name):
            last_label = samples.batch.text_columns[name].get_value(row_index)
            occurrence_count = sum(count * pair.count(last_label) for pair, count in pairs.counts.items())
            # Class 1 is not a truncated class 10.
            if occurrence_count != 1 or last_label[-1:].isdecimal():
                continue
            completions = [label for label in pairs.all_labels - {last_label} if label.startswith(last_label)]
            if completions:
                raise InputError(
                    samples.format_location(samples.last_line),
                    f"the file ends on {quote_value(last_label)}, which looks like "
                    f"{quote_value(min(completions))} cut off.",
                    f"Save the file again. {OVERRIDE_HINT}",
                )


def _check_free_text(pairs: LabelPairs) -> None:
    """Raise if the predictions include sentences or many unknown labels, as a language model's answers do."""
    actual_labels = pairs.actual_labels
    if len(actual_labels) <= 1:
        return
    unknown_labels = pairs.unknown_labels
    if unknown_labels and all(map(is_number, actual_labels)):
        unknown_labels = [label for label in unknown_labels if not is_number(label)]
    max_word_count = max(len(label.split()) for label in actual_labels)
    sentences = [label for label in unknown_labels if len(label.split()) > max_word_count + 1]
    # With very many classes, some are predicted that happen to have no actual sample.
    has_many_classes = len(actual_labels) > _MAX_LISTED_CLASSES
    max_unknown_count = len(actual_labels) if has_many_classes else 2
    if not sentences and len(unknown_labels) <= max_unknown_count:
        return

    examples = dict.fromkeys([*sentences, *unknown_labels])
    message = f"{len(unknown_labels):,} of the answers are not actual labels: {format_values(examples, 3)}."
    if has_many_classes:
        hint = "List the classes with --labels. Any other answer then counts as invalid."
        raise InputError(pairs.location, message, hint)
    labels_value = join_option_values(sorted(actual_labels, key=compute_natural_sort_key))
    resolution = Resolution({"labels": labels_value}, "to count them as invalid answers")
    raise AmbiguousInputError(pairs.location, message, [resolution], "If they are classes, list them too.")
