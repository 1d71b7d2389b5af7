"""Matching of score columns to classes, which is by name and never by position."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...data.arrays import FloatArray, IntArray
from ...data.scores import ScoreKind, Scores
from ...errors import InputError, format_values
from .. import names
from ..cells import normalize_text, parse_label
from ..context import ReadContext
from ..name_patterns import NameKind
from .score_candidates import split_last_word

# The values of each numeric column, by column name.
type NumericColumns = Mapping[str, FloatArray]
# The name of each class's score column.
type ColumnByClass = dict[str, str]

# The largest error of a probability that is rounded to two decimal places.
MAX_ROUNDING_ERROR = 0.005
_MAX_ROW_SUM_ERROR = 0.05
_FLOAT_TOLERANCE = 1e-6
# Margins, distances and similarities are comparable between rows. Logits are comparable only within a row.
_ABSOLUTE_SCORE_PATTERN = re.compile("decision|margin|dist|cos|sim")


class _ClassResolver:
    """Resolves the label in a column's name to a class, given the class of each known label."""

    def __init__(self, class_by_label: Mapping[str, str]) -> None:
        self.classes = set(class_by_label.values())
        self._class_by_label = class_by_label
        self._classes_by_normalized_label = defaultdict[str, set[str]](set)
        for label, class_name in class_by_label.items():
            self._classes_by_normalized_label[names.normalize_name(label)].add(class_name)

    def resolve_label(self, label: str) -> str:
        """Return the class that `label` matches, or the parsed `label` if it matches none."""
        for spelling in (parse_label(label), names.strip_class_prefix(label)):
            if spelling in self._class_by_label:
                return self._class_by_label[spelling]
            matches = self._classes_by_normalized_label.get(names.normalize_name(spelling), ())
            if len(matches) == 1:
                return next(iter(matches))
        return parse_label(label)

    def parse_column_name(self, column_name: str, prefix: str) -> tuple[str, str]:
        """Return the family and the class of a column. The family is its affix, or "" if it has none."""
        family, label = "", column_name
        if prefix and column_name != prefix and column_name.startswith(prefix):
            family, label = prefix, column_name.removeprefix(prefix).lstrip(" _.:")
        elif column_name not in self._class_by_label and (affix := names.parse_score_affix(column_name)):
            family, label = affix
        class_name = self.resolve_label(label)
        if class_name not in self.classes and (name_parts := split_last_word(column_name)):
            name_prefix, last_word = name_parts
            last_word_class = self.resolve_label(last_word)
            if last_word_class in self.classes:
                return name_prefix, last_word_class
        return family, class_name


def group_column_families(
    column_names: Iterable[str], class_by_label: Mapping[str, str], prefix: str
) -> dict[str, ColumnByClass]:
    """Return the column of each class, by the affix that a family of columns shares."""
    resolver = _ClassResolver(class_by_label)
    families = defaultdict[str, ColumnByClass](dict)
    for column_name in column_names:
        family_name, class_name = resolver.parse_column_name(column_name, prefix)
        families[family_name].setdefault(class_name, column_name)
    return families


def match_class_columns(
    numbers: NumericColumns, class_by_label: Mapping[str, str], prefix: str = ""
) -> ColumnByClass:
    """Return the one family of columns that is named after the classes, such as `p_cat` and `p_dog`.

    The result may add a class that no row has. With two classes it may hold just one column. It is empty if
    no family or several match. `prefix` is a `--score` value that the column names may start with.
    """
    classes = set(class_by_label.values())
    families = group_column_families(numbers, class_by_label, prefix)
    complete_families = [
        _select_class_columns(family, classes, numbers, has_affix=bool(family_name))
        for family_name, family in families.items()
        if classes <= family.keys()
    ]
    complete_families = [family for family in complete_families if len(family) > 1]
    if len(complete_families) > 1:
        complete_families = [
            family
            for family in complete_families
            if _is_probability_matrix(_stack_columns(numbers, family.values()))
        ]
    if len(complete_families) == 1:
        return complete_families[0]

    class_columns = [
        (class_name, column_name)
        for family in families.values()
        for class_name, column_name in family.items()
        if class_name in classes
    ]
    return dict(class_columns) if len(class_columns) == 1 and len(classes) == 2 else {}


def _select_class_columns(
    family: ColumnByClass, classes: set[str], numbers: NumericColumns, has_affix: bool
) -> ColumnByClass:
    """Return the columns of `family` that belong to `classes`, and those of classes that no row has.

    A column of the second kind is kept if the probabilities need it to sum to 1, or if the family is logits.
    """
    known_columns = {class_name: column for class_name, column in family.items() if class_name in classes}
    extra_columns = {
        class_name: column
        for class_name, column in family.items()
        if class_name not in classes and is_in_unit_interval(numbers[column])
    }
    extended_columns = known_columns | extra_columns
    if extra_columns and _is_probability_matrix(_stack_columns(numbers, extended_columns.values())):
        return extended_columns
    if has_affix and not all(is_in_unit_interval(numbers[column]) for column in known_columns.values()):
        logit_columns = {
            class_name: column
            for class_name, column in family.items()
            if not names.matches_kind(NameKind.CONFIDENCE, class_name)
        }
        return logit_columns | known_columns
    return known_columns


def _stack_columns(numbers: NumericColumns, column_names: Iterable[str]) -> FloatArray:
    return np.array([numbers[name] for name in column_names]).T


def is_in_unit_interval(values: FloatArray) -> bool:
    """Return whether all `values` other than NaN are between 0 and 1."""
    return bool(np.nanmin(values, initial=0) >= 0 and np.nanmax(values, initial=0) <= 1)


def _is_probability_matrix(values: FloatArray) -> bool:
    """Return whether `values` are between 0 and 1 and each row sums to 1, within rounding error."""
    tolerance = min(MAX_ROUNDING_ERROR * values.shape[1], _MAX_ROW_SUM_ERROR) + _FLOAT_TOLERANCE
    return is_in_unit_interval(values) and not (np.abs(values.sum(axis=1) - 1) > tolerance).any()


def split_by_prediction(values: FloatArray, y_pred: IntArray) -> list[FloatArray]:
    """Return the `values` of the rows that are predicted as class 0, and of those predicted as class 1."""
    return [values[y_pred == class_index] for class_index in (0, 1)]


def find_dominant_classes(scores_by_class: Sequence[FloatArray]) -> list[int]:
    """Return the indices of those of two classes whose minimum score is at least the other's maximum.

    The list is empty if a class has no scores, and has both indices if all scores are equal.
    """
    if not all(map(len, scores_by_class)):
        return []
    return [
        class_index
        for class_index in (0, 1)
        if scores_by_class[class_index].min() >= scores_by_class[1 - class_index].max()
    ]


def can_explain_predictions(
    numbers: NumericColumns, column_names: Sequence[str], y_pred: IntArray, class_count: int
) -> bool:
    """Return whether `y_pred` follows from `column_names`, in class order, by a threshold or the maximum."""
    if class_count == 2:
        values = numbers[column_names[0]]
        if len(column_names) > 1:
            values = values - numbers[column_names[1]]
        return bool(find_dominant_classes(split_by_prediction(values, y_pred)))
    if len(column_names) != class_count:
        return False
    # An invalid answer has no score.
    is_valid = y_pred < class_count
    scores = _stack_columns(numbers, column_names)[is_valid]
    predicted_class_scores = scores[np.arange(len(scores)), y_pred[is_valid]]
    return bool((predicted_class_scores == scores.max(axis=1)).all())


def build_per_class_scores(
    numbers: NumericColumns, column_by_class: ColumnByClass, classes: Sequence[str], context: ReadContext
) -> Scores | None:
    """Return the scores of `classes`, with softmax applied to logits, or None if a class has no column."""
    if not set(classes) <= column_by_class.keys():
        return None
    column_names = tuple(column_by_class[class_name] for class_name in classes)
    context.add_note("scores_classes", columns=column_names)
    values = _stack_columns(numbers, column_names)
    if _is_probability_matrix(values):
        return Scores(ScoreKind.PER_CLASS, values, are_probabilities=True)

    first_name = normalize_text(column_names[0])
    minimum, maximum = values.min(), values.max()
    are_logits = "logit" in first_name or (bool(maximum <= 0) and _is_probability_matrix(np.exp(values)))
    are_absolute = _ABSOLUTE_SCORE_PATTERN.search(first_name) or (minimum >= -1 and maximum <= 1)
    if are_logits or (minimum < 0 and not are_absolute):
        context.add_note("softmax")
        return Scores(ScoreKind.PER_CLASS, _apply_softmax(values), are_probabilities=are_logits)
    return Scores(ScoreKind.PER_CLASS, values, are_probabilities=False)


def _apply_softmax(values: FloatArray) -> FloatArray:
    exponentials = np.exp(values - values.max(axis=1, keepdims=True))
    probabilities: FloatArray = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities


def build_no_predictions_error(location: str, numbers: NumericColumns, classes: Sequence[str]) -> InputError:
    """Return the error for a table with neither predictions nor a score in `numbers` for each class."""
    message = (
        f"there is no column of predictions, and columns {format_values(numbers)} don't provide "
        f"one score for each of the classes {format_values(classes)}."
    )
    hint = (
        "Select scores with --score COL, name the predictions with --predicted COL, "
        "or name codes with --labels 0=cat."
    )
    return InputError(location, message, hint)
