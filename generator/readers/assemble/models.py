"""Division of the inputs' rows and columns into models, each with a unique name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import NamedTuple, Self

import numpy as np

from ...config.column_specs import FILE_NAME_COLUMN
from ...data.arrays import IntArray
from ...data.column import Column
from ...data.labels import EMPTY_LABEL
from ...data.sample_details import SampleDetails
from ...data.tasks import TokenCounts
from ...errors import InputError
from .. import names
from ..context import ReadContext
from ..detect.class_scores import NumericColumns, match_class_columns
from ..detect.score_candidates import match_score_columns
from ..limits import MAX_MODELS, validate_text_length
from .label_sets import split_label_set
from .samples import Samples

# The name of a model whose files are named after its test sets.
_DEFAULT_MODEL_NAME = "model"


class RowSource(NamedTuple):
    """Identifies a set of rows: an input, and a value of its model column (empty without one)."""

    input_index: int
    model_value: str


@dataclass(frozen=True)
class ModelRows:
    """One model's rows and columns.

    Attributes:
        predicted_name: The name of the column of predictions, or None if they follow from the scores.
        score_columns: The columns that may hold this model's scores.
        score_pattern: The `--score` value for this model, or an empty string.
        has_matching_score_names: Whether the score columns are named after the column of predictions.
        row_source: Models with an equal source have the same rows.
        sentence_indices: Each row's sentence, if the rows are entity spans.
        token_counts: The token-level counts, if the rows are entity spans.
        entity_details: The sentences that `--examples` shows, if the rows are entity spans.
        test_set: The name of the rows' test set, once they are divided by test set.
    """

    name: str
    samples: Samples
    predicted_name: str | None
    score_columns: NumericColumns
    score_pattern: str
    has_matching_score_names: bool
    row_source: RowSource
    sentence_indices: IntArray | None = None
    token_counts: TokenCounts | None = None
    entity_details: SampleDetails | None = None
    test_set: str | None = None

    def select_rows(self, rows: IntArray) -> Self:
        """Return the model with only `rows`, which must not be entity spans, and only the values in them."""
        samples = self.samples[rows]
        columns = {name: column.drop_unused_values() for name, column in samples.batch.text_columns.items()}
        score_columns = {name: values[rows] for name, values in self.score_columns.items()}
        return replace(self, samples=samples.with_text_columns(columns), score_columns=score_columns)


@dataclass(frozen=True)
class _ModelColumns:
    """One model's columns. `name_suffix` is empty unless the input has columns for several models."""

    name_suffix: str
    predicted_name: str | None
    score_names: Sequence[str]
    score_pattern: str
    has_matching_score_names: bool


def split_models(sample_sets: Sequence[Samples], context: ReadContext) -> list[ModelRows]:
    """Return the models in `sample_sets`, in input order. Their names are unique."""
    location = sample_sets[0].name
    file_names = iter(
        derive_distinct_names([samples.name for samples in sample_sets if not samples.stored_model_name])
    )
    input_names = [samples.stored_model_name or next(file_names) for samples in sample_sets]
    if context.options.test_set_column == FILE_NAME_COLUMN:
        if len(sample_sets) > 1:
            return _assign_matrices_to_test_sets(sample_sets, input_names, context)
        input_names = [_DEFAULT_MODEL_NAME]
    models = []
    for input_index, samples in enumerate(sample_sets):
        models += _split_input(samples, input_index, input_names[input_index], len(sample_sets) > 1, context)
    _validate_model_count(len(models), location)
    validate_text_length((model.name for model in models), "model's name", location)

    model_names = context.options.name or [model.name for model in models]
    if len(model_names) != len(models):
        message = f"--name is given {len(model_names)} times for {len(models)} models."
        raise InputError("", message, "Give one name for each model.")
    unique_names = _deduplicate_names(model_names)
    return [replace(model, name=name) for model, name in zip(models, unique_names, strict=True)]


def _assign_matrices_to_test_sets(
    sample_sets: Sequence[Samples], file_names: Sequence[str], context: ReadContext
) -> list[ModelRows]:
    """Return one model's rows in each of `sample_sets`, which hold the counts of one test set each."""
    models = []
    for samples, file_name in zip(sample_sets, file_names, strict=True):
        column = Column([file_name], np.zeros(len(samples.batch), np.int64))
        samples = replace(samples, schema=replace(samples.schema, test_set=FILE_NAME_COLUMN))
        models += split_models([samples.with_text_columns({FILE_NAME_COLUMN: column})], context)
    return models


def derive_distinct_names(paths: Sequence[str]) -> list[str]:
    """Return each file's stem or, if distinct files share a stem, the path components that differ."""
    stems = [PurePath(path.removesuffix(".gz")).stem for path in paths]
    if len(set(stems)) == len(set(paths)):
        return stems

    components = [
        (*Path(path).absolute().parent.parts, stem) for path, stem in zip(paths, stems, strict=True)
    ]
    for depth in range(2, max(map(len, components)) + 1):
        suffixes = [path_components[-depth:] for path_components in components]
        if len(set(suffixes)) == len(set(components)):
            break
    common_components = set(suffixes[0]).intersection(*suffixes)
    return [
        "/".join(component for component in suffix if component not in common_components) or suffix[-1]
        for suffix in suffixes
    ]


def _deduplicate_names(model_names: Iterable[str]) -> list[str]:
    """Return `model_names` with the first free suffix of ` (2)`, ` (3)`... on each name that is taken."""
    unique_names: list[str] = []
    for name in model_names:
        unique_name = name
        occurrence = 1
        while unique_name in unique_names:
            occurrence += 1
            unique_name = f"{name} ({occurrence})"
        unique_names.append(unique_name)
    return unique_names


def _validate_model_count(model_count: int, location: str) -> None:
    if model_count > MAX_MODELS:
        raise InputError(
            location,
            f"there are {model_count:,} models; the limit is {MAX_MODELS}.",
            "Select some with --where, or add --pool if they are parts of one result.",
        )


def _split_input(
    samples: Samples, input_index: int, input_name: str, has_multiple_inputs: bool, context: ReadContext
) -> list[ModelRows]:
    """Return one model for each combination of a value of the model column and a set of model columns."""
    samples_by_value = _split_rows(samples, context)
    column_sets = _split_columns(samples, context)
    name_prefix = input_name if has_multiple_inputs else ""
    models = []
    for model_value, model_samples in samples_by_value.items():
        for columns in column_sets:
            name_parts = [part for part in (name_prefix, model_value, columns.name_suffix) if part]
            model = ModelRows(
                name=" / ".join(name_parts) or input_name,
                samples=model_samples,
                predicted_name=columns.predicted_name,
                score_columns={
                    name: model_samples.batch.number_columns[name] for name in columns.score_names
                },
                score_pattern=columns.score_pattern,
                has_matching_score_names=columns.has_matching_score_names,
                row_source=RowSource(input_index, model_value),
            )
            models.append(model)
    return models


def _split_rows(samples: Samples, context: ReadContext) -> dict[str, Samples]:
    """Return the rows for each value of the model column in input order, or all rows under an empty key."""
    name = samples.schema.model
    if not name:
        return {"": samples}
    context.add_note("models_column", column=name)
    column = samples.batch.text_columns[name]
    values = column.list_used_values()
    _validate_model_count(len(values), samples.name)
    samples_by_value = {value or EMPTY_LABEL: samples[column.mask_values([value])] for value in values}
    return dict(sorted(samples_by_value.items(), key=lambda item: item[1].batch.line_numbers.min()))


def _split_columns(samples: Samples, context: ReadContext) -> list[_ModelColumns]:
    """Return the columns of each model that shares the rows of `samples`."""
    schema = samples.schema
    score_patterns = context.options.score
    if not _has_columns_per_model(samples, score_patterns):
        return [_select_single_model_columns(samples, score_patterns)]

    if score_patterns:
        predicted_names: Sequence[str | None] = schema.predicted or [None] * len(score_patterns)
        if len(score_patterns) != len(predicted_names):
            message = f"--score is given {len(score_patterns)} times for {len(predicted_names)} models."
            raise InputError("", message, "Give one --score for each --predicted, in the same order.")
        return [
            _ModelColumns(
                name_suffix=predicted_name or pattern,
                predicted_name=predicted_name,
                score_names=match_score_columns(pattern, schema.scores) if pattern else (),
                score_pattern=pattern,
                has_matching_score_names=False,
            )
            for predicted_name, pattern in zip(predicted_names, score_patterns, strict=True)
        ]

    score_names_by_column = {name: _match_score_names(name, samples) for name in schema.predicted}
    if schema.scores and not any(score_names_by_column.values()):
        context.add_note("scores_left_out", columns=schema.scores)
    return [
        _ModelColumns(
            name_suffix=name,
            predicted_name=name,
            score_names=score_names_by_column[name],
            score_pattern="",
            has_matching_score_names=bool(score_names_by_column[name]),
        )
        for name in schema.predicted
    ]


def _select_single_model_columns(samples: Samples, score_patterns: Sequence[str]) -> _ModelColumns:
    """Return the columns of the only model. Several `score_patterns` name one column for each class."""
    schema = samples.schema
    predicted_name = schema.predicted[0] if schema.predicted else None
    score_pattern = score_patterns[0] if len(score_patterns) == 1 else ""
    matching_names = []
    if predicted_name is not None and not score_patterns:
        matching_names = _match_score_names(predicted_name, samples)

    score_names: Sequence[str]
    if score_pattern:
        score_names = match_score_columns(score_pattern, schema.scores)
    else:
        score_names = matching_names or schema.scores
    return _ModelColumns(
        name_suffix="",
        predicted_name=predicted_name,
        score_names=score_names,
        score_pattern=score_pattern,
        has_matching_score_names=bool(matching_names),
    )


def _has_columns_per_model(samples: Samples, score_patterns: Sequence[str]) -> bool:
    """Return whether there are several columns of predictions, or else one `--score` column a model."""
    schema = samples.schema
    if schema.predicted:
        return len(schema.predicted) > 1
    if len(score_patterns) <= 1 or len(score_patterns) != len(schema.scores):
        return False
    class_by_label = {label: label for label in samples.actual_column.list_used_values()}
    has_column_per_class = len(match_class_columns(samples.batch.number_columns, class_by_label)) > 1
    return not has_column_per_class


def _match_score_names(predicted_name: str, samples: Samples) -> list[str]:
    """Return the score columns named after a column of predictions: `Prob_X` or `p_X_cat` for `Pred_X`."""
    stem = names.extract_stem(predicted_name)
    if not stem or not samples.schema.scores:
        return []
    labels = {*split_label_set(cell) for cell in samples.actual_column.values}
    allowed_suffixes = {(), *map(names.split_words, labels)}
    matching_names = []
    for name in samples.schema.scores:
        score_stem = names.extract_stem(name)
        if score_stem[: len(stem)] == stem and score_stem[len(stem) :] in allowed_suffixes:
            matching_names.append(name)
    return matching_names
