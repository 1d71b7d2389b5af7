"""`read` and `from_matrix`: the Result of a file, a DataFrame or a confusion matrix."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

from ..config.build_config import ReportConfig
from ..config.command_line import build_public_names
from ..config.options import Options, ReadOptions
from ..data.study import Study
from ..errors import InputError, format_flag
from ..readers import names
from ..readers.array_labels import apply_category_order
from ..readers.context import ReadContext
from ..readers.formats.python_objects import (
    convert_arrow_objects,
    convert_frame,
    convert_matrix,
    find_index,
    is_pandas,
    list_ordered_categories,
)
from ..readers.name_patterns import Role
from ..readers.study import read_files, read_table
from .argument_types import ArrowStream, FilePath, Values
from .boundary import expose_keywords, parse_settings
from .keywords import MatrixKeywords, ReadKeywords
from .misclassified import RowSource
from .result import Result
from .scopes import MATRIX_SCOPE, READ_SCOPE

_FILE_OPTIONS = ("encoding", "truth", "no_header")


@expose_keywords(READ_SCOPE)
def read(
    path: FilePath | Iterable[FilePath] | ArrowStream | Mapping[Any, Any], **settings: Unpack[ReadKeywords]
) -> Result:
    """Evaluate a results file or a table, whose columns are detected as the command detects them.

    Args:
        path: A file, several files to compare, a table of pandas, Polars or Arrow, a dict of columns, or the
            `output_dict` of scikit-learn's `classification_report`.

    Returns:
        The Result, which a notebook displays as the report.

    Raises:
        InputError: The input or a keyword is invalid or ambiguous.

    Example:
        >>> evalsheet.read({"actual": [0, 1, 1, 0], "predicted": [0, 1, 0, 0]}).metrics["recall/1"]
        0.5
    """
    raw_metadata, options = parse_settings(settings)
    source = convert_arrow_objects(path)
    if is_pandas(source) or isinstance(source, Mapping):
        _reject_file_options(options)
        context = ReadContext(_apply_actual_order(source, options))
        table = convert_frame(source, context)
        study = read_table(table)
        has_rows = _has_sample_rows(study)
        row_source = RowSource(table, None, find_index({"data": source})) if has_rows else None
        return Result(study, ReportConfig((), options), raw_metadata, row_source, has_rows)
    paths = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    if not (paths and all(isinstance(item, str | os.PathLike) for item in paths)):
        message = "read takes a path, a list of paths or one DataFrame."
        raise InputError("", message, "For arrays, use evaluate or from_matrix.")
    files = tuple(str(Path(item).expanduser()) for item in paths)
    study = read_files(files, ReadContext(options), build_public_names(files, options))
    return Result(study, ReportConfig(files, options), raw_metadata, has_rows=_has_sample_rows(study))


def _has_sample_rows(study: Study) -> bool:
    """Return whether `study` was read from samples, and not from matrices or reports."""
    has_class_counts = any(item.task.class_counts is not None for item in study.evaluations.values())
    return not has_class_counts and any(note.key == "actual_column" for note in study.notes)


def _apply_actual_order(frame: Any, options: Options) -> ReadOptions:
    """Return `options` with the order of the actual labels, if their column is an ordered categorical."""
    for name, column in frame.items():
        is_actual = name == options.actual if options.actual else names.detect_role(str(name)) is Role.ACTUAL
        if is_actual and (categories := list_ordered_categories(column)):
            # The predicted columns are not detected yet, so every category is a class.
            return apply_category_order(column, [], categories, options)
    return options


def _reject_file_options(options: Options) -> None:
    for name in options.collect_non_defaults():
        if name in _FILE_OPTIONS:
            message = f"{format_flag(name)} needs a file, but the input is a table in memory."
            hint = "Merge the true labels into the table." if name == "truth" else "Remove it."
            raise InputError("", message, hint)


@expose_keywords(MATRIX_SCOPE)
def from_matrix(
    m: Values, rows: Literal["actual", "predicted"] | None = None, **settings: Unpack[MatrixKeywords]
) -> Result:
    """Evaluate a confusion matrix of counts.

    Args:
        m: Nested lists, an array, or a DataFrame with its labels.
        rows: What the rows are, unless a DataFrame's axes are named. scikit-learn's are "actual".

    Returns:
        The Result, which a notebook displays as the report.

    Raises:
        InputError: The matrix or a keyword is invalid or ambiguous.

    Example:
        >>> evalsheet.from_matrix([[8, 2], [1, 9]], rows="actual", labels=["a", "b"]).metrics["recall/a"]
        0.8
    """
    raw_metadata, options = parse_settings({"rows": rows, **settings})
    study = read_table(convert_matrix(convert_arrow_objects(m), ReadContext(options)))
    return Result(study, ReportConfig((), options), raw_metadata, has_rows=False)
