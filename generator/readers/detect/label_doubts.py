"""Tests of whether the columns that names propose as the actual and predicted labels really hold them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data.arrays import BoolArray, IntArray
from ...data.column import Column, encode_values
from ...errors import AmbiguousInputError, Resolution, format_values, quote_value
from .. import names
from ..cells import normalize_spelling, parse_label
from ..name_patterns import NameKind, Role
from ..names import MatchStrength
from .inspector import ColumnInspector
from .row_samples import RowSample, RowSampler
from .schema import Schema
from .value_tests import Agreement, compute_label_agreement, compute_score_agreement

_BINARY_LABELS = {"0", "1"}
_DEFAULT_THRESHOLD = 0.5
# On fewer rows a good model often makes no error. The second limit applies if no other column could be meant.
_MIN_THRESHOLDED_ROWS = 10
_MIN_LONE_THRESHOLDED_ROWS = 50
_MAX_RESOLUTIONS = 5


def _normalize_label(label: str) -> str:
    """Return `label` with normalised spelling, and a word for yes or no as 1 or 0."""
    polarity = names.detect_polarity(label)
    return normalize_spelling(label) if polarity is None else str(int(polarity))


def _collect_labels(inspector: ColumnInspector, name: str) -> set[str]:
    labels = map(parse_label, inspector.values[name])
    return {_normalize_label(label) for label in labels if not names.is_missing(label)}


def _are_same_labels(first: set[str], second: set[str]) -> bool:
    """Return whether two sets share two labels or more, and most of their labels."""
    shared_count = len(first & second)
    return shared_count > 1 and 3 * shared_count >= 2 * max(len(first), len(second))


def _parse_score_labels(score_names: Sequence[str]) -> list[str]:
    """Return the class that each of several score columns names, or an empty list unless all name one."""
    affixes = [names.parse_score_affix(name) for name in score_names]
    labels = [affix.label if affix else name for affix, name in zip(affixes, score_names, strict=True)]
    families = {affix.family if affix else "" for affix in affixes}
    if len(labels) < 2 or len(families) > 1:
        return []
    return [_normalize_label(parse_label(names.strip_class_prefix(label))) for label in labels]


class _ModelOutput:
    """What a model says about the rows of `sample`: labels, given or from the top score, or a lone score."""

    def __init__(self, sample: RowSample, predicted_name: str | None, score_names: Sequence[str]) -> None:
        score_names = [name for name in score_names if name in sample]
        if predicted_name is None and score_names:
            score_sums = np.sum([sample.get_numbers(name) for name in score_names], axis=0)
            sample = sample[np.isfinite(score_sums)]
        self.sample = sample
        self.labels: Column | None = None
        self.scores = None
        if predicted_name is not None:
            self.labels = self.read_labels(predicted_name)
        elif score_labels := _parse_score_labels(score_names):
            top_indices = np.argmax([sample.get_numbers(name) for name in score_names], axis=0)
            self.labels = Column(score_labels, top_indices)
        elif len(score_names) == 1:
            self.scores = sample.get_numbers(score_names[0])

    @property
    def is_available(self) -> bool:
        return len(self.sample) > 0 and (self.labels is not None or self.scores is not None)

    def read_labels(self, name: str) -> Column:
        column = self.sample.get_labels(name)
        return column.rename_values(map(_normalize_label, column.values))

    def compute_agreement(self, name: str) -> Agreement:
        """Return how well column `name` agrees with the model."""
        column = self.read_labels(name)
        if self.labels is not None:
            return compute_label_agreement(*_share_codes(column, self.labels))
        assert self.scores is not None
        return compute_score_agreement(self.scores, column.codes == np.bincount(column.codes).argmax())

    def mask_matches(self, name: str) -> BoolArray:
        """Return the mask of the rows in which column `name` has the model's label."""
        assert self.labels is not None
        column_codes, model_codes = _share_codes(self.read_labels(name), self.labels)
        is_match: BoolArray = column_codes == model_codes
        return is_match

    def is_source_of(self, name: str, threshold: float | None) -> bool:
        """Return whether column `name` follows from the model in every row. None allows any `threshold`."""
        if self.labels is not None:
            return bool(self.mask_matches(name).all())
        assert self.scores is not None
        codes = self.read_labels(name).codes
        is_top_class = codes == codes[self.scores.argmax()]
        lowest_top_score = self.scores[is_top_class].min()
        highest_other_score = self.scores[~is_top_class].max(initial=-np.inf)
        if threshold is None:
            return bool(highest_other_score <= lowest_top_score)
        return bool(is_top_class.all() or highest_other_score <= threshold <= lowest_top_score)


def _share_codes(first: Column, second: Column) -> tuple[IntArray, IntArray]:
    """Return the codes of two columns in one encoding."""
    _, codes = encode_values([*first.values, *second.values])
    return codes[first.codes], codes[len(first.values) + second.codes]


def confirm_label_columns(inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema) -> Schema:
    """Return `schema` with the label columns that pass their tests, or raise AmbiguousInputError."""
    if sampler is None or inspector.options.entities or inspector.options.multilabel:
        return schema
    _validate_actual_column(inspector, sampler, schema)
    schema = _confirm_predicted_column(inspector, sampler, schema)
    _validate_lone_score(inspector, sampler, schema)
    return schema


def _validate_actual_column(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> None:
    """Raise AmbiguousInputError if the values put the detected actual column in doubt."""
    options = inspector.options
    actual = schema.actual
    if options.actual or options.truth or names.is_explicit_actual(actual):
        return
    is_prediction_in_doubt = _is_prediction_in_doubt(inspector, sampler, schema)
    if is_prediction_in_doubt:
        schema = replace(schema, predicted=())
    predicted_name = schema.predicted[0] if schema.predicted else None
    alternatives = _list_alternatives(inspector, sampler, schema)
    if not alternatives:
        # The first rows rule out most columns, which saves a scan.
        head = _ModelOutput(sampler.get_head(), None, schema.scores)
        if (
            predicted_name
            or is_prediction_in_doubt
            or not head.is_available
            or not head.is_source_of(actual, _DEFAULT_THRESHOLD)
        ):
            return
    output = _ModelOutput(sampler.get_sample(), predicted_name, schema.scores)
    if not output.is_available:
        return
    alternatives = [name for name in alternatives if not _is_recoding(output, name, actual)]
    if predicted_name is None and not is_prediction_in_doubt:
        _reject_derived_labels(inspector, output, schema, alternatives)
    _reject_unrelated_labels(inspector, output, schema, alternatives)


def _is_prediction_in_doubt(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> bool:
    """Return whether a column such as `label` was taken as the predictions, but the scores don't give it."""
    if inspector.options.predicted or not (schema.predicted and schema.scores):
        return False
    (predicted,) = schema.predicted
    if names.detect_role(predicted):
        return False
    output = _ModelOutput(sampler.get_sample(), None, schema.scores)
    return output.is_available and not output.is_source_of(predicted, threshold=None)


def _list_alternatives(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> list[str]:
    """Return the unassigned columns that have the labels of the actual column, or those of the model."""
    label_sets = [_collect_labels(inspector, name) for name in schema.label_columns[:2]]
    label_sets.append(set(_parse_score_labels(schema.scores)))
    if len(schema.scores) == 1 and not schema.predicted:
        label_sets.append(_BINARY_LABELS)
    return [
        name
        for name in schema.filter_unassigned(sampler.sampled_names)
        if inspector.has_low_cardinality(name)
        and not names.match_role(name, Role.PREDICTED)
        and not names.matches_kind(NameKind.CORRECTNESS, name)
        and any(_are_same_labels(_collect_labels(inspector, name), labels) for labels in label_sets)
    ]


def _is_recoding(output: _ModelOutput, first_name: str, second_name: str) -> bool:
    """Return whether two columns correspond one to one in the sampled rows."""
    first_codes, second_codes = map(output.sample.get_codes, (first_name, second_name))
    pairs = set(zip(first_codes.tolist(), second_codes.tolist(), strict=True))
    return len(pairs) == len(np.unique(first_codes)) == len(np.unique(second_codes))


def _reject_derived_labels(
    inspector: ColumnInspector, output: _ModelOutput, schema: Schema, alternatives: Sequence[str]
) -> None:
    """Raise if the actual column of a table without predictions seems to hold the predictions."""
    actual = schema.actual
    labels = output.read_labels(actual)
    label_count = len(labels.list_used_values())
    if label_count < 2 or len(output.sample) < _MIN_THRESHOLDED_ROWS:
        return
    agreements = {
        name: compute_label_agreement(*_share_codes(output.read_labels(name), labels))
        for name in alternatives
    }
    alternatives = sorted(alternatives, key=agreements.__getitem__, reverse=True)
    related_names = [name for name in alternatives if agreements[name].is_significant]

    is_lone_score = output.scores is not None
    has_enough_rows = bool(alternatives) or len(output.sample) >= _MIN_LONE_THRESHOLDED_ROWS
    threshold = None if related_names else _DEFAULT_THRESHOLD
    if has_enough_rows and (label_count == 2 or not is_lone_score) and output.is_source_of(actual, threshold):
        reason = "follows from the scores in every row, as predictions do"
    elif output.scores is not None and alternatives and output.scores.min() >= 1 / label_count:
        is_confidence = output.scores.max() <= 1 and not inspector.options.score
        if not is_confidence or inspector.options.threshold is not None:
            return
        reason = f"may hold the predictions, with their confidence in {quote_value(schema.scores[0])}"
    else:
        return

    alternatives = (related_names or alternatives)[:_MAX_RESOLUTIONS]
    resolutions = [Resolution({"actual": name, "predicted": actual}) for name in alternatives]
    resolutions.append(Resolution({"actual": actual}, "if it does hold the actual labels"))
    extra_hint = "" if alternatives else "If they are in another file, add --truth FILE."
    message = f"column {quote_value(actual)} is named like the actual labels, but {reason}."
    raise AmbiguousInputError(inspector.table.name, message, resolutions, extra_hint)


def _reject_unrelated_labels(
    inspector: ColumnInspector, output: _ModelOutput, schema: Schema, alternatives: Sequence[str]
) -> None:
    """Raise if one of `alternatives` fits the model's output, and the actual column does not."""
    actual = schema.actual
    actual_labels = _collect_labels(inspector, actual)
    if output.labels is None and len(actual_labels) > 2:
        alternatives = [name for name in alternatives if len(_collect_labels(inspector, name)) == 2]
    has_foreign_labels = output.labels is not None and actual_labels.isdisjoint(output.labels.values)
    if has_foreign_labels and (inspector.options.labels or inspector.options.map):
        return

    agreement = output.compute_agreement(actual)
    agreements = {name: output.compute_agreement(name) for name in alternatives}
    alternatives = sorted(alternatives, key=agreements.__getitem__, reverse=True)
    source = "predictions" if schema.predicted else "scores"
    better_names = [name for name in alternatives if agreements[name].is_clearly_above(agreement)]
    flagged_names = [
        name
        for name in alternatives
        if agreements[name].value > agreement.value and _is_correctness_flag(output, actual, name)
    ]
    if flagged_names:
        candidates = flagged_names
        reason = f"only says whether {quote_value(candidates[0])} equals the prediction"
    elif has_foreign_labels and not schema.predicted and output.labels is not None:
        score_labels = set(output.labels.values)
        candidates = [
            name for name in alternatives if _are_same_labels(_collect_labels(inspector, name), score_labels)
        ]
        reason = f"the score columns name the values of {format_values(candidates)}"
    elif names.match_role(actual, Role.ACTUAL) is MatchStrength.COMPOUND:
        # A name such as `gold_member` is weak evidence, so any column that fits better is a candidate.
        candidates = [name for name in alternatives if agreements[name].value > agreement.value]
        reason = f"{format_values(candidates)} agrees better with the {source}"
    else:
        candidates = better_names if agreement.is_at_chance else []
        reason = f"agrees with the {source} at about chance, and {format_values(candidates)} clearly better"
    if not candidates:
        return
    resolutions = [Resolution({"actual": name}) for name in candidates[:_MAX_RESOLUTIONS]]
    resolutions.append(Resolution({"actual": actual}, "if it does hold them"))
    message = f"column {quote_value(actual)} is named like the actual labels, but {reason}."
    raise AmbiguousInputError(inspector.table.name, message, resolutions)


def _is_correctness_flag(output: _ModelOutput, flag_name: str, name: str) -> bool:
    """Return whether column `flag_name` is true in exactly the rows where column `name` is the prediction."""
    flags = output.read_labels(flag_name)
    if output.labels is None or len(output.sample) < _MIN_THRESHOLDED_ROWS:
        return False
    is_binary = set(flags.list_used_values()) == _BINARY_LABELS
    return is_binary and np.array_equal(flags.mask_values(["1"]), output.mask_matches(name))


def _confirm_predicted_column(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> Schema:
    """Return `schema`, without its predicted column if that is plainly a feature beside the model's scores.

    Raises:
        AmbiguousInputError: It agrees with the actual labels at chance, and a column with a weaker name does
            clearly better.
    """
    if inspector.options.predicted or not schema.predicted:
        return schema
    (predicted,) = schema.predicted
    if names.match_role(predicted, Role.PREDICTED) is MatchStrength.STRONG:
        return schema
    alternatives = [
        name
        for name in schema.filter_unassigned(sampler.feature_names)
        if names.match_role(name, Role.PREDICTED) and inspector.has_low_cardinality(name)
    ]
    if not (alternatives or schema.scores):
        return schema
    sample = sampler.get_sample()
    truth = _ModelOutput(sample, schema.actual, ())
    if not truth.is_available or not (agreement := truth.compute_agreement(predicted)).is_at_chance:
        return schema

    if better_names := [
        name for name in alternatives if truth.compute_agreement(name).is_clearly_above(agreement)
    ]:
        message = (
            f"column {quote_value(predicted)} is named like the predictions, but agrees with the actual "
            f"labels at about chance, and {format_values(better_names)} clearly better."
        )
        resolutions = [Resolution({"predicted": name}) for name in (*better_names, predicted)]
        raise AmbiguousInputError(inspector.table.name, message, resolutions)

    scores = _ModelOutput(sample, None, schema.scores)
    is_feature = (
        scores.is_available
        and scores.compute_agreement(predicted).is_at_chance
        and scores.compute_agreement(schema.actual).is_clearly_above(agreement)
    )
    return replace(schema, predicted=()) if is_feature else schema


def _validate_lone_score(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> None:
    """Raise if the score column that its name makes the first choice is at chance, and another is not."""
    score_names = [name for name in schema.scores if names.matches_kind(NameKind.SCORE, name)]
    preferred_names = [name for name in score_names if names.matches_kind(NameKind.PROBABILITY, name)]
    if inspector.options.score or len(score_names) < 2 or len(preferred_names) != 1:
        return
    outputs = {name: _ModelOutput(sampler.get_sample(), None, [name]) for name in score_names}
    if len(_collect_labels(inspector, schema.actual)) != 2 or not all(
        output.is_available for output in outputs.values()
    ):
        return
    agreements = {name: output.compute_agreement(schema.actual) for name, output in outputs.items()}
    (preferred,) = preferred_names
    better_names = [name for name in score_names if agreements[name].is_clearly_above(agreements[preferred])]
    if agreements[preferred].is_at_chance and better_names:
        message = (
            f"column {quote_value(preferred)} is named like the scores, but ranks the actual labels at about "
            f"chance, and {format_values(better_names)} clearly better."
        )
        resolutions = [Resolution({"score": name}) for name in (*better_names, preferred)]
        raise AmbiguousInputError(inspector.table.name, message, resolutions)
