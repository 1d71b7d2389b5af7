"""What `--examples` and `--images` show of a sample, besides its labels and scores."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from .arrays import IntArray, RowSelector
from .column import Column


class EntitySpans(NamedTuple):
    """The index of the first and of the last token of each entity, in order, and its type."""

    first_indices: IntArray
    last_indices: IntArray
    types: Column


class Passage(NamedTuple):
    """Consecutive words: an entity of `entity_type` or, if that is empty, the text around entities."""

    text: str
    entity_type: str = ""


@dataclass(frozen=True)
class TaggedText:
    """All tokens of an entity task, with the spans of both sides. `column_name` is that of the `words`."""

    column_name: str
    words: Column
    sentence_indices: IntArray
    actual: EntitySpans
    predicted: EntitySpans

    def mark_overlapping(
        self, spans: EntitySpans, first_index: int, last_index: int, context_size: int
    ) -> list[Passage]:
        """Return the sentence of a span, in which the `spans` that overlap it are separate passages.

        At most `context_size` words are kept on either side of the span.
        """
        sentence_index = self.sentence_indices[first_index]
        sentence_start, sentence_end = np.searchsorted(
            self.sentence_indices, [sentence_index, sentence_index + 1]
        ).tolist()
        start = max(sentence_start, first_index - context_size)
        end = min(sentence_end, last_index + 1 + context_size)
        passages = [Passage("…")] if start > sentence_start else []
        is_overlapping = (spans.first_indices <= last_index) & (spans.last_indices >= first_index)
        for span_index in np.flatnonzero(is_overlapping).tolist():
            span_start, span_end = spans.first_indices[span_index], spans.last_indices[span_index] + 1
            passages.append(Passage(self._join_words(start, span_start)))
            passages.append(
                Passage(self._join_words(span_start, span_end), spans.types.get_value(span_index))
            )
            start = span_end
        passages.append(Passage(self._join_words(start, end)))
        if max(start, end) < sentence_end:
            passages.append(Passage("…"))
        return [passage for passage in passages if passage.text]

    def _join_words(self, start: int, end: int) -> str:
        return " ".join(map(self.words.get_value, range(start, end)))


@dataclass(frozen=True)
class SampleDetails:
    """The details of an evaluation's rows. Each is None unless an option asks for it.

    Attributes:
        answers: Each row's prediction as it was written.
        picture_paths: The cells of the `--images` column.
        input_directory: The directory of the results file.
        span_bounds: The first and last token index of each row in `tagged_text`.
    """

    answers: Column | None = None
    picture_paths: Column | None = None
    input_directory: Path = Path()
    tagged_text: TaggedText | None = None
    span_bounds: IntArray | None = None

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(
            self,
            answers=None if self.answers is None else self.answers[rows],
            picture_paths=None if self.picture_paths is None else self.picture_paths[rows],
            span_bounds=None if self.span_bounds is None else self.span_bounds[rows],
        )
