"""Conversion of tag sequences to entity spans, by the rules of conlleval and seqeval."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...data.arrays import BoolArray, IntArray, RowSelector, encode_keys
from ...data.column import Column
from ...data.labels import NO_ENTITY_LABEL
from ...data.sample_details import EntitySpans, SampleDetails, TaggedText
from ...data.tasks import SpanCounts, TokenCounts
from ...errors import InputError, format_values
from ..cells import is_number
from ..context import ReadContext
from ..detect.tags import OUTSIDE_PREFIX, Tag, contains_tag_sequences, is_tag_set, parse_tag, split_tags
from ..formats.batch import to_text_column
from .models import ModelRows
from .sample_details import find_word_column
from .samples import Samples

# Hugging Face gives this label to the tokens that are not evaluated.
_PADDING_TAG = "-100"
_OPENING_PREFIXES = ("B", "S", "U")
_CLOSING_PREFIXES = ("E", "S", "L", "U")
_MAX_EXPANDED_SENTENCES = 5_000_000


@dataclass(frozen=True)
class _Tokens:
    """Each token's actual and predicted tag, the index of its input row, and the index of its sentence."""

    actual: Column
    predicted: Column
    row_indices: IntArray
    sentence_indices: IntArray

    def __getitem__(self, rows: RowSelector) -> Self:
        return type(self)(
            self.actual[rows], self.predicted[rows], self.row_indices[rows], self.sentence_indices[rows]
        )


@dataclass(frozen=True)
class _Spans:
    """The indices of each entity's first and last token, and the type of every token, which is '' for O."""

    first_indices: IntArray
    last_indices: IntArray
    token_types: Column

    @property
    def keys(self) -> IntArray:
        """A number for each entity that identifies its span: first index × token count + last index."""
        return self.first_indices * len(self.token_types.codes) + self.last_indices

    @property
    def types(self) -> Column:
        """The type of each entity."""
        return self.token_types[self.first_indices]

    def mask_containing(self, token_mask: BoolArray) -> BoolArray:
        """Return the mask of the entities that contain a token of `token_mask`."""
        cumulative_counts = np.append(0, np.cumsum(token_mask))
        is_containing: BoolArray = (
            cumulative_counts[self.last_indices + 1] > cumulative_counts[self.first_indices]
        )
        return is_containing


def has_entity_tags(samples: Samples, context: ReadContext) -> bool:
    """Return whether `samples` are evaluated as entities: by `--entities`, or as sequences of tags."""
    if not samples.schema.predicted:
        return False
    if context.options.entities:
        return True
    if context.options.multilabel:
        return False
    return contains_tag_sequences(samples.actual_column.values)


def convert_to_entities(model: ModelRows, renames: Mapping[str, str], context: ReadContext) -> ModelRows:
    """Return `model` with one row for each span that is an actual or a predicted entity.

    The row's labels are the span's entity types, with `NO_ENTITY_LABEL` on a side that lacks the span.
    """
    samples = model.samples if model.samples.schema.is_ordered else _expand_sentences(model.samples)
    predicted_name = model.predicted_name
    assert predicted_name is not None
    tokens = _read_tokens(samples, predicted_name)
    word_column = find_word_column(samples, np.bincount(tokens.row_indices, minlength=len(samples.batch)))
    is_evaluated = ~tokens.actual.mask_values({_PADDING_TAG, *context.options.ignore})
    tokens = tokens[is_evaluated]
    renamed_tags = tokens.predicted.rename_values(renames.get(tag, tag) for tag in tokens.predicted.values)
    tokens = replace(tokens, predicted=renamed_tags)
    _validate_tags(tokens.actual, samples.name)

    actual_spans = _extract_spans(tokens.actual, tokens.sentence_indices)
    predicted_spans = _extract_spans(tokens.predicted, tokens.sentence_indices)
    span_keys, _ = encode_keys(np.append(actual_spans.keys, predicted_spans.keys))
    if len(span_keys) == 0:
        raise InputError(
            samples.name, "there are no entities: every tag is O.", "Check --actual and --predicted."
        )

    first_token_indices = span_keys // len(tokens.row_indices)
    span_samples = samples[tokens.row_indices[first_token_indices]].with_text_columns(
        {
            samples.schema.actual: _lookup_types(span_keys, actual_spans),
            predicted_name: _lookup_types(span_keys, predicted_spans),
        }
    )
    context.add_note("entities")
    details = None
    if word_column:
        column_name, words = word_column
        sides = [
            EntitySpans(spans.first_indices, spans.last_indices, spans.types)
            for spans in (actual_spans, predicted_spans)
        ]
        details = SampleDetails(
            tagged_text=TaggedText(column_name, words[is_evaluated], tokens.sentence_indices, *sides),
            span_bounds=np.column_stack(np.divmod(span_keys, len(tokens.row_indices))),
        )
    return replace(
        model,
        samples=replace(span_samples, schema=replace(samples.schema, predicted=(predicted_name,), scores=())),
        score_columns={},
        entity_details=details,
        sentence_indices=tokens.sentence_indices[first_token_indices],
        token_counts=_count_tokens(tokens, actual_spans, predicted_spans, _count_evaluated_rows(samples)),
    )


def _expand_sentences(samples: Samples) -> Samples:
    """Return `samples` with one row a sentence. Sentences with equal tags are still separate clusters."""
    counts = samples.batch.counts
    if (counts == 1).all():
        return samples
    if samples.schema.count and counts.sum() > _MAX_EXPANDED_SENTENCES:
        message = f"the counts exceed the limit of {_MAX_EXPANDED_SENTENCES:,} sentences."
        raise InputError(samples.name, message, "Add --no-count if each row is one sentence.")
    batch = samples.batch[np.repeat(np.arange(len(counts)), counts)]
    return replace(samples, batch=replace(batch, counts=np.ones_like(batch.counts)))


def _read_tokens(samples: Samples, predicted_name: str) -> _Tokens:
    """Return the tokens of `samples`, whose rows are either single tokens or sentences."""
    actual = samples.actual_column
    predicted = samples.batch.text_columns[predicted_name]
    row_indices = np.arange(len(samples.batch))
    if samples.schema.is_ordered:
        return _Tokens(actual, predicted, row_indices, _number_sentences(samples))

    actual_sequences = _split_sequences(actual)
    predicted_sequences = _split_sequences(predicted)
    actual_lengths = np.array([len(tags) for tags in actual_sequences])
    predicted_lengths = np.array([len(tags) for tags in predicted_sequences])
    is_mismatched = actual_lengths != predicted_lengths
    if is_mismatched.any():
        index = is_mismatched.argmax()
        raise InputError(
            samples.locate_first_row(is_mismatched),
            f"there are {actual_lengths[index]} actual tags and {predicted_lengths[index]} predicted ones.",
            "Give every token one actual and one predicted tag.",
        )
    token_row_indices = np.repeat(row_indices, actual_lengths)
    return _Tokens(
        actual=to_text_column([*tags for tags in actual_sequences]),
        predicted=to_text_column([*tags for tags in predicted_sequences]),
        row_indices=token_row_indices,
        sentence_indices=token_row_indices,
    )


def _split_sequences(column: Column) -> list[list[str]]:
    sequences = [split_tags(cell) for cell in column.values]
    return [sequences[code] for code in column.codes.tolist()]


def _number_sentences(samples: Samples) -> IntArray:
    """Return each token row's sentence index. A blank line or a new sentence id starts a sentence."""
    batch = samples.batch
    is_start = np.diff(batch.line_numbers, prepend=-1) > 1
    if samples.schema.sentence:
        sentence_ids = batch.text_columns[samples.schema.sentence]
        # Some files name a sentence on its first row only.
        is_start |= (np.diff(sentence_ids.codes, prepend=-1) != 0) & ~sentence_ids.mask_values([""])
    return np.cumsum(is_start) - 1


def _validate_tags(actual: Column, location: str) -> None:
    """Raise if the `actual` tags are numeric codes, which carry no prefix or entity type."""
    tags = actual.list_used_values()
    if all(map(is_number, tags)) and not is_tag_set({*tags, OUTSIDE_PREFIX}):
        message = f"--entities needs tags such as B-PER, not {format_values(tags, 3)}."
        raise InputError(location, message, "Save the names of the tags.")


def _parse_lenient_tag(tag: str) -> Tag:
    """Return the parts of `tag`. An empty tag is O, and a type without a prefix continues a span."""
    return parse_tag(tag or OUTSIDE_PREFIX) or Tag("I", tag)


def _extract_spans(tags: Column, sentence_indices: IntArray) -> _Spans:
    """Return the entities that `tags` mark. No entity crosses a sentence boundary."""
    parsed_tags = [_parse_lenient_tag(tag) for tag in tags.values]
    prefixes = tags.rename_values(prefix for prefix, _ in parsed_tags)
    types = tags.rename_values(entity_type for _, entity_type in parsed_tags)
    is_inside = ~prefixes.mask_values([OUTSIDE_PREFIX])
    is_opening = prefixes.mask_values(_OPENING_PREFIXES)
    can_be_continued = is_inside & ~prefixes.mask_values(_CLOSING_PREFIXES)

    token_count = len(is_inside)
    has_same_type = np.diff(types.codes) == 0
    has_same_sentence = np.diff(sentence_indices) == 0
    continues_previous = np.zeros(token_count, dtype=bool)
    continues_previous[1:] = can_be_continued[:-1] & ~is_opening[1:] & has_same_type & has_same_sentence
    is_continued_by_next = np.append(continues_previous[1:], False)

    first_indices = np.flatnonzero(is_inside & ~continues_previous)
    last_indices = np.flatnonzero(is_inside & ~is_continued_by_next)
    return _Spans(first_indices, last_indices, types)


def _lookup_types(sorted_keys: IntArray, spans: _Spans) -> Column:
    """Return the type that `spans` has for each of `sorted_keys`, or `NO_ENTITY_LABEL` where it has none."""
    no_entity_code = len(spans.types.values)
    codes = np.full(len(sorted_keys), no_entity_code)
    codes[np.searchsorted(sorted_keys, spans.keys)] = spans.types.codes
    return Column([*spans.types.values, NO_ENTITY_LABEL], codes)


def _count_evaluated_rows(samples: Samples) -> IntArray:
    """Return the number of samples of each row, which is 0 for a row that a weight of 0 excludes."""
    batch = samples.batch
    if samples.schema.weight is None:
        return batch.counts
    return np.where(batch.number_columns[samples.schema.weight] > 0, batch.counts, 0)


def _count_spans(spans: _Spans, other_spans: _Spans, token_weights: IntArray) -> SpanCounts:
    """Return the number of `spans` by their best match in `other_spans`, weighted by their first token."""
    types, other_types = spans.token_types, other_spans.token_types
    code_by_type = {entity_type: code for code, entity_type in enumerate(types.values)}
    has_same_span = np.isin(spans.keys, other_spans.keys)
    overlaps_same_type = spans.mask_containing(types.codes == other_types.map_to_indices(code_by_type))
    overlaps_any_type = spans.mask_containing(~other_types.mask_values([""]))
    weights = token_weights[spans.first_indices]
    return SpanCounts(
        same_span=int(weights[has_same_span].sum()),
        same_type_overlap=int(weights[~has_same_span & overlaps_same_type].sum()),
        other_type_overlap=int(weights[~has_same_span & ~overlaps_same_type & overlaps_any_type].sum()),
        no_overlap=int(weights[~overlaps_any_type].sum()),
    )


def _count_tokens(
    tokens: _Tokens, actual_spans: _Spans, predicted_spans: _Spans, row_counts: IntArray
) -> TokenCounts:
    """Return the token-level counts. `row_counts` holds the number of samples of each input row."""
    counts = row_counts[tokens.row_indices]
    actual_code_by_tag = {tag: code for code, tag in enumerate(tokens.actual.values)}
    is_correct = tokens.actual.codes == tokens.predicted.map_to_indices(actual_code_by_tag)
    is_actual_entity = ~tokens.actual.mask_values([OUTSIDE_PREFIX])
    is_predicted_entity = ~tokens.predicted.mask_values([OUTSIDE_PREFIX])

    def sum_counts(mask: BoolArray) -> int:
        return int(counts[mask].sum())

    return TokenCounts(
        token_count=int(counts.sum()),
        correct_count=sum_counts(is_correct),
        tp=sum_counts(is_correct & is_actual_entity),
        fp=sum_counts(~is_correct & is_predicted_entity),
        fn=sum_counts(~is_correct & is_actual_entity),
        actual_spans=_count_spans(actual_spans, predicted_spans, counts),
        predicted_spans=_count_spans(predicted_spans, actual_spans, counts),
    )
