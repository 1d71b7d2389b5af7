"""Detection of the actual and predicted label columns. Names select candidates, and values confirm them."""

from collections.abc import Collection, Iterable, Sequence

from ...errors import AmbiguousInputError, InputError, Resolution, format_values, quote_value
from .. import names
from ..cells import parse_label
from ..name_patterns import NameKind, Role
from ..names import MatchStrength
from .header import is_generic_label_name
from .inspector import ColumnInspector
from .label_errors import build_undetected_labels_error, validate_header
from .list_cells import collect_member_labels
from .schema import Schema
from .score_candidates import (
    detect_score_candidates,
    is_class_indicator,
    resolve_score_option,
    select_score_list,
)
from .score_labels import find_score_label_columns
from .score_lists import contains_score_lists

_MAX_CLASS_NAME_LENGTH = 60
_MAX_CLASS_NAME_SPACES = 3
_MAX_RESOLUTIONS = 8


def detect_labels_and_scores(inspector: ColumnInspector, available_names: list[str]) -> Schema:
    """Return a schema with the label and score columns, from the options or else from `available_names`."""
    options = inspector.options
    predicted = tuple(dict.fromkeys(map(inspector.resolve_name, options.predicted)))
    requested_scores = resolve_score_option(inspector)
    available_names = _exclude_names(available_names, {*predicted, *requested_scores})

    list_columns = [
        name
        for name in (*requested_scores, *predicted, *available_names)
        if contains_score_lists(inspector.values[name])
    ]
    predicted = tuple(_exclude_names(predicted, list_columns))
    requested_scores = tuple(_exclude_names(requested_scores, list_columns))
    available_names = _exclude_names(available_names, list_columns)
    label_column_by_list = find_score_label_columns(inspector, available_names, list_columns)
    available_names = _exclude_names(available_names, label_column_by_list.values())
    continuous_names = {name for name in (*available_names, *predicted) if inspector.is_continuous(name)}

    if options.actual:
        actual = inspector.resolve_name(options.actual)
    else:
        actual = _detect_actual_column(inspector, available_names, predicted, continuous_names)
    if actual in predicted:
        message = f"column {quote_value(actual)} can't be both actual and predicted."
        raise InputError(inspector.table.name, message, "Pass different columns to --actual and --predicted.")
    validate_header(inspector, actual)
    actual_labels = set(map(parse_label, inspector.values[actual]))
    available_names = _exclude_names(available_names, [actual])
    if any(label.startswith("[") for label in actual_labels):
        # Beside actual label sets, a list of labels is a predicted set.
        available_names += dict.fromkeys(label_column_by_list.values())
        label_column_by_list = {}

    # A continuous column holds scores whatever its name, unless the class labels are decimals too.
    if inspector.is_continuous(actual):
        continuous_names = {
            name
            for name in continuous_names
            if name not in predicted and not names.match_role(name, Role.PREDICTED)
        }
    if not predicted:
        candidates = [
            name
            for name in available_names
            if name not in continuous_names and not is_class_indicator(inspector, name, actual_labels)
        ]
        predicted_name = _detect_predicted_column(inspector, candidates, actual)
        predicted = (predicted_name,) if predicted_name else ()
    elif continuous_names.issuperset(predicted) and not requested_scores and len(actual_labels) <= 2:
        # `--predicted` names the scores of a binary classifier.
        requested_scores = predicted
        predicted = ()
    if requested_scores:
        return Schema(actual, predicted, requested_scores)

    available_names = _exclude_names(available_names, predicted)
    class_labels = collect_member_labels(actual_labels, options.multilabel) | set(options.labels)
    scores = detect_score_candidates(inspector, available_names, class_labels, continuous_names)
    if not (predicted or scores or list_columns):
        predicted = (_find_lone_label_column(inspector, available_names, actual),)
    score_list = select_score_list(inspector, list_columns, has_predictions=bool(predicted))
    return Schema(actual, predicted, scores, score_list, label_column_by_list.get(score_list or ""))


def select_label_column(
    inspector: ColumnInspector,
    role: Role,
    candidates: Iterable[str],
    counterparts: Sequence[str] = (),
    allow_generic_name: bool = True,
) -> str | None:
    """Return the column that holds the labels of `role`, or None if no name matches.

    Args:
        inspector: The table's columns.
        role: The role to fill.
        candidates: The columns to select from.
        counterparts: The columns of the opposite role, whose labels the result should share.
        allow_generic_name: Whether a name without a role, such as `label`, matches.

    Raises:
        AmbiguousInputError: Columns with different contents match equally well.
    """
    strengths = _match_candidates(role, candidates, counterparts, allow_generic_name)
    if len(strengths) < 2:
        return next(iter(strengths), None)

    counterpart_labels = {*inspector.collect_labels(name) for name in counterparts}
    confirmed_names = [
        name for name in strengths if _has_label_overlap(inspector.collect_labels(name), counterpart_labels)
    ]
    if confirmed_names:
        strengths = {
            name: strength
            for name, strength in strengths.items()
            if name in confirmed_names or strength > MatchStrength.WEAK or not _is_free_text(inspector, name)
        }
    max_strength = max(strengths.values())
    best_names = [name for name, strength in strengths.items() if strength == max_strength]
    best_names = [name for name in best_names if name in confirmed_names] or best_names
    best_name = best_names[0]
    if not all(inspector.is_one_to_one(best_name, name) for name in best_names[1:]):
        raise _build_ambiguous_labels_error(inspector, role, best_names)

    if best_name in confirmed_names:
        return best_name
    # A table may hold the same labels twice, as names and as codes. Prefer the counterparts' encoding.
    return next((name for name in confirmed_names if inspector.is_one_to_one(name, best_name)), best_name)


def _exclude_names(column_names: Iterable[str], excluded_names: Collection[str]) -> list[str]:
    return [name for name in column_names if name not in excluded_names]


def _match_candidates(
    role: Role, candidates: Iterable[str], counterparts: Iterable[str], allow_generic_name: bool
) -> dict[str, MatchStrength]:
    """Return the `candidates` whose names match `role`, each with the strength of its match."""
    counterpart_stems = {names.extract_stem(name) for name in counterparts} - {()}
    strengths = {}
    for name in candidates:
        strength = names.match_role(name, role)
        if names.extract_stem(name) in counterpart_stems:
            if strength:
                strength = max(strength, MatchStrength.CODED)
            elif role is Role.ACTUAL and not names.detect_role(name) and not _is_score_name(name):
                # `x` holds the actual labels if `x_predicted` exists.
                strength = MatchStrength.PAIRED
        if allow_generic_name and is_generic_label_name(name):
            strength = max(strength, MatchStrength.WEAK)
        if strength:
            strengths[name] = strength
    return strengths


def _is_score_name(name: str) -> bool:
    return names.matches_kind(NameKind.SCORE, name) or names.parse_score_affix(name) is not None


def _has_label_overlap(first_labels: set[str], second_labels: set[str]) -> bool:
    """Return whether at least half of the smaller set, which must not be empty, is in the other set."""
    smaller_size = min(len(first_labels), len(second_labels))
    return smaller_size > 0 and 2 * len(first_labels & second_labels) >= smaller_size


def _is_free_text(inspector: ColumnInspector, name: str) -> bool:
    return not inspector.has_low_cardinality(name) or any(
        len(value) > _MAX_CLASS_NAME_LENGTH or value.count(" ") > _MAX_CLASS_NAME_SPACES
        for value in inspector.values[name]
    )


def _detect_actual_column(
    inspector: ColumnInspector,
    available_names: list[str],
    predicted: Sequence[str],
    continuous_names: set[str],
) -> str:
    """Return the actual column among `available_names`. `predicted` holds the columns of `--predicted`."""
    prediction_names = [name for name in available_names if names.match_role(name, Role.PREDICTED)]
    counterparts = _exclude_names(predicted or prediction_names, continuous_names)
    actual = None
    if not counterparts:
        # A generic `label` column may then be the prediction, so an explicit name takes precedence.
        actual = select_label_column(inspector, Role.ACTUAL, available_names, allow_generic_name=False)
    if actual is None:
        actual = select_label_column(inspector, Role.ACTUAL, available_names, counterparts)
    if actual is None:
        raise build_undetected_labels_error(inspector)
    return actual


def _detect_predicted_column(inspector: ColumnInspector, candidates: list[str], actual: str) -> str | None:
    """Return the predicted column. A generic `label` qualifies only if the role of `actual` is explicit."""
    predicted = select_label_column(inspector, Role.PREDICTED, candidates, [actual], allow_generic_name=False)
    is_actual_explicit = inspector.options.actual or names.detect_role(actual)
    if predicted is not None or not is_actual_explicit:
        return predicted
    candidates = [name for name in candidates if not _is_recoded_actual(inspector, name, actual)]
    return select_label_column(inspector, Role.PREDICTED, candidates, [actual])


def _find_lone_label_column(inspector: ColumnInspector, candidates: list[str], actual: str) -> str:
    """Return the only column, such as `judge_label`, that is named as labels and has those of `actual`."""
    actual_labels = inspector.collect_labels(actual)
    matches = [
        name for name in candidates if _has_label_overlap(inspector.collect_labels(name), actual_labels)
    ]
    matches = [name for name in matches if names.has_label_word(name)]
    if names.detect_role(actual) is not Role.ACTUAL or len(matches) != 1 or names.detect_role(matches[0]):
        raise build_undetected_labels_error(inspector)
    if inspector.is_one_to_one(matches[0], actual):
        # A copy of the actual labels would be a model without errors.
        raise build_undetected_labels_error(inspector)
    return matches[0]


def _is_recoded_actual(inspector: ColumnInspector, name: str, actual: str) -> bool:
    """Return whether column `name` holds the labels of `actual` in another encoding."""
    return (
        names.matches_kind(NameKind.LABEL, name)
        and inspector.is_one_to_one(name, actual)
        and inspector.collect_labels(name).isdisjoint(inspector.collect_labels(actual))
    )


def _build_ambiguous_labels_error(
    inspector: ColumnInspector, role: Role, column_names: Sequence[str]
) -> AmbiguousInputError:
    message = f"columns {format_values(column_names)} could each hold the {role} labels."
    resolutions = [Resolution({role.value: name}) for name in column_names[:_MAX_RESOLUTIONS]]
    extra_hint = "Repeat --predicted to compare models." if role is Role.PREDICTED else ""
    return AmbiguousInputError(inspector.table.name, message, resolutions, extra_hint)
