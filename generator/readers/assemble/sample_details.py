"""Collection of what `--examples` and `--images` show of each row."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...data.arrays import IntArray
from ...data.column import Column
from ...data.sample_details import SampleDetails
from ..detect.list_cells import parse_list
from ..formats.batch import to_text_column
from .models import ModelRows
from .samples import Samples


def build_sample_details(model: ModelRows) -> SampleDetails:
    """Return the details of the rows of `model` that its schema asks for."""
    samples = model.samples
    columns = samples.batch.text_columns
    details = model.entity_details or SampleDetails()
    if samples.schema.examples and model.predicted_name:
        details = replace(details, answers=columns[model.predicted_name])
    if samples.schema.images:
        input_path = Path(samples.name).absolute()
        input_directory = input_path if input_path.is_dir() else input_path.parent
        details = replace(
            details, picture_paths=columns[samples.schema.images], input_directory=input_directory
        )
    return details


def find_word_column(samples: Samples, token_counts: IntArray) -> tuple[str, Column] | None:
    """Return the name and the tokens of the `--examples` column that has a word for every tag, if any.

    `token_counts` holds the number of tags in each row. Of several columns, the most varied is the text.
    """
    words_by_name = {}
    for name in samples.schema.examples:
        column = samples.batch.text_columns[name]
        if samples.schema.is_ordered:
            words_by_name[name] = column
            continue
        word_lists = [parse_list(cell) or cell.split() for cell in column.values]
        if np.array_equal(np.array([len(words) for words in word_lists])[column.codes], token_counts):
            words_by_name[name] = to_text_column([*word_lists[code] for code in column.codes.tolist()])
    return max(words_by_name.items(), key=_count_distinct_words, default=None)


def _count_distinct_words(named_column: tuple[str, Column]) -> int:
    """Return the number of distinct values without digits, which ids and positions have."""
    _, column = named_column
    return sum(not any(map(str.isdigit, value)) for value in column.values)
