"""Detection of the columns that no option names but that affect the results if they are ignored.

These are data splits and further predictions. Any other column is classified as unused.
"""

from collections.abc import Iterable

from .. import names
from ..cells import normalize_text
from ..name_patterns import NameKind, Role
from .inspector import ColumnInspector
from .sample_ids import is_saved_index
from .schema import ColumnRole, Schema, UnusedReason

_SPLIT_FLAG_KINDS = (NameKind.TRAINING, NameKind.HELD_OUT)
_TEST_SPLIT_PREFIXES = ("test", "uji", "테스트", "テスト")
_MAX_CANDIDATE_COLUMNS = 20


def find_held_out_value(name: str, values: Iterable[str]) -> str | None:
    """Return the one of `values` that marks the rows to evaluate, or None if column `name` is not a split."""
    sorted_values = sorted(set(values) - {""})
    value_by_polarity = {names.detect_polarity(value): value for value in sorted_values}
    if set(value_by_polarity) == {True, False} and names.matches_any_kind(_SPLIT_FLAG_KINDS, name):
        return _select_held_out_flag(name, value_by_polarity[True], value_by_polarity[False])

    split_value_count = sum(names.matches_kind(NameKind.SPLIT_VALUE, value) for value in sorted_values)
    if len(sorted_values) == split_value_count == 1:
        # The other rows may be empty, and belong to another split.
        (value,) = sorted_values
        is_split = names.matches_kind(NameKind.SPLIT, name) or names.matches_kind(NameKind.TRAINING, value)
        return value if is_split else None
    required_count = 1 if names.matches_kind(NameKind.SPLIT, name) else 2
    if len(sorted_values) < 2 or split_value_count < required_count:
        return None
    held_out_values = [value for value in sorted_values if not names.matches_kind(NameKind.TRAINING, value)]
    for value in held_out_values:
        if names.normalize_name(value).startswith(_TEST_SPLIT_PREFIXES):
            return value
    return held_out_values[-1] if held_out_values else sorted_values[-1]


def _select_held_out_flag(name: str, true_value: str, false_value: str) -> str | None:
    """Return the held-out value of a Boolean column with a `name` such as `is_train` or `is_test`."""
    # A column named `test` that holds 0 and 1 is more often the result of a test.
    if names.normalize_name(name) == "test" and normalize_text(true_value) != "true":
        return None
    return true_value if names.matches_kind(NameKind.HELD_OUT, name) else false_value


def detect_split_columns(inspector: ColumnInspector, schema: Schema) -> tuple[str, ...]:
    """Return the columns that assign rows to data splits, such as training and test."""
    unassigned_names = schema.filter_unassigned(inspector.names)
    candidates = dict.fromkeys((*unassigned_names, *schema.list_columns(ColumnRole.BY, ColumnRole.TUNING)))
    return tuple(
        name
        for name in candidates
        if name not in (schema.test_set, *schema.test_set_candidates)
        and inspector.has_low_cardinality(name)
        and find_held_out_value(name, inspector.values[name])
    )


def detect_candidate_columns(inspector: ColumnInspector, schema: Schema) -> tuple[str, ...]:
    """Return the unassigned columns that may hold predictions, if the scores were detected automatically.

    The scores may belong to such a column, or it may hold the predictions that the user intends.
    """
    if not (schema.scores or schema.score_list) or inspector.options.score:
        return ()
    reference_name = schema.predicted[0] if schema.predicted else schema.actual
    class_labels = inspector.collect_labels(schema.actual) | inspector.collect_labels(reference_name)
    # Once a predicted column has been detected by name, only another such name makes a candidate.
    can_match_by_values = not schema.predicted or bool(inspector.options.predicted)

    def is_prediction_like(name: str) -> bool:
        if schema.predicted and names.match_role(name, Role.PREDICTED):
            return True
        return (
            can_match_by_values
            and bool(inspector.values[name])
            and inspector.has_low_cardinality(name)
            and inspector.collect_labels(name) <= class_labels
        )

    candidate_columns = [
        name
        for name in schema.filter_unassigned(inspector.names)
        if is_prediction_like(name)
        and not inspector.is_continuous(name)
        and not inspector.is_one_to_one(name, reference_name)
    ]
    return tuple(candidate_columns[:_MAX_CANDIDATE_COLUMNS])


def classify_unused_column(inspector: ColumnInspector, name: str) -> UnusedReason:
    """Return what column `name`, which has no role, contains."""
    if not inspector.values[name]:
        return UnusedReason.EMPTY
    if not inspector.has_multiple_values(name):
        return UnusedReason.CONSTANT
    if is_saved_index(inspector, name) or names.is_id(name):
        return UnusedReason.IDENTIFIER
    if inspector.is_numeric(name):
        return UnusedReason.NUMERIC
    if inspector.has_low_cardinality(name):
        return UnusedReason.CATEGORICAL
    return UnusedReason.TEXT
