"""The misclassified samples as a DataFrame, indexed as the caller's input is."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import pandas

from ..analysis.model import ModelAnalysis
from ..analysis.study import Analysis
from ..data.evaluation import Evaluation
from ..errors import InputError
from ..readers.context import ReadContext
from ..readers.detect.schema import Schema
from ..readers.formats.memory_tables import ColumnsTable
from ..readers.formats.table import Table
from ..readers.study import read_table

_POSITION_COLUMN = "(position)"


@dataclass(frozen=True)
class RowSource:
    """An input in memory: its table, its schema unless that is detected, and any pandas index."""

    table: Table
    schema: Schema | None
    index: Any


def build_misclassified_frames(analysis: Analysis, source: RowSource | None) -> list[pandas.DataFrame]:
    """Return the misclassified rows of each model of `analysis`."""
    evaluations = [model.evaluation for model in analysis.models]
    if source is not None and not analysis.options.aggregate:
        positioned_evaluations = _read_with_positions(source)
        if list(map(_count_cells, positioned_evaluations)) != list(map(_count_cells, evaluations)):
            raise InputError("", "the input has changed since it was evaluated.", "Evaluate it again.")
        evaluations = positioned_evaluations
    index = source and source.index
    return [_build_frame(ModelAnalysis(evaluation, analysis.options), index) for evaluation in evaluations]


def _read_with_positions(source: RowSource) -> list[Evaluation]:
    """Read `source` again with each row's position as an example. The first read merges equal rows."""
    assert isinstance(source.table, ColumnsTable)
    options, schema = source.table.context.options, source.schema
    context = ReadContext(replace(options, examples=(*options.examples, _POSITION_COLUMN)))
    schema = schema and replace(schema, examples=(*schema.examples, _POSITION_COLUMN))
    return list(
        read_table(source.table.with_positions(_POSITION_COLUMN, context), schema).evaluations.values()
    )


def _count_cells(evaluation: Evaluation) -> Counter[tuple[str, str]]:
    labels = evaluation.task.code_labels
    counts = pandas.Series(evaluation.count).groupby([evaluation.actual, evaluation.predicted]).sum()
    cells = zip(counts.index.tolist(), counts.tolist(), strict=True)
    return Counter({(labels[actual], labels[predicted]): count for (actual, predicted), count in cells})


def _build_frame(model: ModelAnalysis, index: Any) -> pandas.DataFrame:
    evaluation = model.evaluation
    rows, scores = model.matrix_views.misclassified
    labels = np.array(evaluation.task.code_labels, dtype=object)
    columns: dict[str, Any] = {
        "actual": labels[evaluation.actual[rows]],
        "predicted": labels[evaluation.predicted[rows]],
    }
    if scores is not None:
        columns["score"] = scores[rows]
    if (evaluation.count > 1).any():
        columns["count"] = evaluation.count[rows]
    text_columns = {"run": evaluation.design.runs, "fold": evaluation.design.folds, **evaluation.examples}
    for name, column in text_columns.items():
        if column is not None:
            columns.setdefault(name, np.array(column.values, dtype=object)[column.codes[rows]])

    if _POSITION_COLUMN not in columns:
        return pandas.DataFrame(columns, pandas.RangeIndex(1, len(rows) + 1, name="rank"))
    positions = columns.pop(_POSITION_COLUMN).astype(np.int64)
    return pandas.DataFrame(columns, positions if index is None else index[positions])
