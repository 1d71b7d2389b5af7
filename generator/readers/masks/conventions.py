"""The conventions of mask values: 255 as the foreground or as void, and grey colours as grey levels."""

import re
from collections.abc import Sequence

from ...config.options import ReadOptions
from ...errors import AmbiguousInputError, InputError, Resolution, format_values
from ..assemble.samples import Samples
from ..cells import compute_natural_sort_key, parse_label
from ..context import ReadContext

WHITE_LABELS = ("255", "#ffffff")
_GREY_COLOUR = re.compile(r"#(..)\1\1")
_BINARY_CODINGS = ({"0", "1"}, {"0", "255"})
# A binary truth with more labels in the prediction indicates scores or interpolation.
_MAX_UNKNOWN_BINARY_LABELS = 4


def apply_conventions(sample_sets: Sequence[Samples], context: ReadContext) -> list[Samples]:
    """Return each model's pixels with the labels of both masks in one coding.

    Raises:
        InputError: The codings can't be matched, or a value may mark void pixels.
    """
    sample_sets = [_match_foreground(samples, context) for samples in _convert_grey_colours(sample_sets)]
    if not context.options.labels and not context.options.map:
        for samples in sample_sets:
            _validate_coding(samples)
    _check_void_label(sample_sets, context.options)
    return sample_sets


def _list_labels(samples: Samples) -> list[set[str]]:
    """Return the actual labels, and the predicted labels."""
    return [set(samples.batch.text_columns[name].values) for name in samples.schema.label_columns]


def _convert_grey_colours(sample_sets: Sequence[Samples]) -> Sequence[Samples]:
    """Return `sample_sets` with colours as grey levels, if all are grey and other masks have levels."""
    labels = {*labels for samples in sample_sets for labels in _list_labels(samples)}
    colours = {label for label in labels if label.startswith("#")}
    if colours == labels or not all(map(_GREY_COLOUR.fullmatch, colours)):
        return sample_sets
    levels = {colour: str(int(colour[1:3], 16)) for colour in colours}
    return [_rename_labels(samples, samples.schema.label_columns, levels) for samples in sample_sets]


def _match_foreground(samples: Samples, context: ReadContext) -> Samples:
    """Return `samples` with the truth's foreground code, if one side codes it as 1 and the other as 255."""
    actual, predicted = _list_labels(samples)
    options = context.options
    has_both_codings = actual != predicted and actual in _BINARY_CODINGS and predicted in _BINARY_CODINGS
    if not has_both_codings or options.ignore or options.map:
        return samples
    context.add_note("mask_foreground")
    return _rename_labels(samples, samples.schema.predicted, {max(predicted): max(actual)})


def _rename_labels(samples: Samples, column_names: Sequence[str], renames: dict[str, str]) -> Samples:
    columns = {name: samples.batch.text_columns[name] for name in column_names}
    return samples.with_text_columns(
        {
            name: column.rename_values(renames.get(label, label) for label in column.values)
            for name, column in columns.items()
        }
    )


def _validate_coding(samples: Samples) -> None:
    actual, predicted = _list_labels(samples)
    if len({label.startswith("#") for label in actual | predicted}) > 1:
        raise InputError(
            samples.name,
            "some masks have RGB colours, and others have grey levels or palette indices.",
            "Save all masks in one mode, or name both codings, as in --labels '0=road,#804080=road'.",
        )
    unknown_labels = sorted(predicted - actual, key=compute_natural_sort_key)
    if len(actual) <= 2 and len(unknown_labels) > _MAX_UNKNOWN_BINARY_LABELS:
        raise InputError(
            samples.name,
            f"the true masks are binary, but the predictions contain {format_values(unknown_labels, 3)}.",
            "Convert probabilities to labels with a threshold, and resize by nearest neighbour.",
        )


def _check_void_label(sample_sets: Sequence[Samples], options: ReadOptions) -> None:
    """Raise if, among more than two values, only the truth has 255 and no option says what it is."""
    actual = _list_labels(sample_sets[0])[0]
    predicted = {*_list_labels(samples)[1] for samples in sample_sets}
    mentioned_labels = [
        *options.ignore,
        options.background or "",
        *(item.partition("=")[0] for item in options.labels),
        *(item.partition("=")[2] for item in options.map),
    ]
    void_labels = (actual - predicted).intersection(WHITE_LABELS)
    void_labels -= {parse_label(label).lower() for label in mentioned_labels}
    if void_labels and len(actual | predicted) > 2:
        label = min(void_labels)
        raise AmbiguousInputError(
            sample_sets[0].name,
            f"only the true masks contain {label}, which usually marks void pixels.",
            [Resolution({"ignore": label}, "to exclude those pixels")],
            "If it is a class, list every class with --labels.",
        )
