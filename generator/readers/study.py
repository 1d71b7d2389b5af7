"""The entry points of the readers: from files, or from a table in memory, to a Study."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import PurePath

from ..config.column_specs import FILE_NAME_COLUMN
from ..config.options import ReadOptions
from ..data.study import Source, Study
from ..errors import InputError, format_flag
from ..workers import open_thread_pool
from .assemble.class_results.reader import get_plain_table, read_class_results
from .assemble.matrix import pool_matrices, read_matrix
from .assemble.models import derive_distinct_names
from .assemble.pipeline import assemble_study
from .assemble.samples import Samples, read_samples
from .assemble.stored_models import assemble_with_stored_models
from .assemble.truth import join_truth
from .context import ReadContext
from .detect.grid import Grid
from .detect.layout import detect_matrix, is_recognisable
from .detect.partitioned_table import PartitionedTable
from .detect.schema import Schema
from .formats.files import STANDARD_INPUT, compute_checksum, ensure_regular_file, open_table
from .formats.metrics_json import MetricsTable, open_metrics_table
from .formats.partitions import PartFile, list_part_files
from .formats.scan import build_no_rows_error
from .formats.table import Table
from .masks.paths import is_mask_input
lazy from .masks.study import read_mask_files

_STANDARD_INPUT_NAME = "stdin"
# The options that need one row per sample, and so do not apply to a confusion matrix.
_SAMPLE_LEVEL_OPTIONS = (
    "by",
    "model",
    "where",
    "examples",
    "images",
    "score",
    "multilabel",
    "count",
    "entities",
    "weight",
    "cluster",
    "stratum",
    "run",
    "fold",
    "tune_on",
    "aggregate",
)

# A table, and the values of the columns that its path adds to each of its rows.
type _TablePart = tuple[Table, Mapping[str, str]]


@dataclass(frozen=True)
class _InputFile:
    """An open file: its table, and its SHA-256 digest, which is computed on another thread."""

    table: Table
    checksum: Future[str]


def read_files(paths: Sequence[str], context: ReadContext, public_names: Mapping[str, str]) -> Study:
    """Return the study in `paths`.

    Each file or directory is one model, unless the options declare them parts, runs, folds or test sets.
    `public_names` maps each path, and that of --truth, to the name that the report shows for it.
    """
    if is_mask_input(paths, context.options.truth):
        return read_mask_files(paths, context, public_names)
    part_files_by_input = _group_part_files(paths, context.options)
    has_multiple_inputs = len(part_files_by_input) > 1
    inputs: list[Samples | MetricsTable] = []
    sources: list[Source] = []
    with ExitStack() as exit_stack, open_thread_pool(1) as executor:
        truth_path = context.options.truth
        truth_file = _open_input_file(truth_path, context, exit_stack, executor) if truth_path else None
        truth_table = get_plain_table(truth_file.table) if truth_file else None
        # Pooled paths form a single input, which is named after the first path.
        for input_name, part_files in zip(paths, part_files_by_input, strict=False):
            files = [_open_input_file(part.path, context, exit_stack, executor) for part in part_files]
            non_empty_parts = []
            for file, part in zip(files, part_files, strict=True):
                # A metrics.json has its own models, even where the options combine the other files.
                if isinstance(file.table, MetricsTable):
                    inputs.append(file.table)
                    sources.append(_build_source(file, len(file.table.models), public_names))
                elif file.table.head:
                    non_empty_parts.append((file.table, part.partition))
            files = [file for file in files if not isinstance(file.table, MetricsTable)]
            if not files:
                continue
            has_test_set_files = len(paths) > 1 and context.options.test_set_column == FILE_NAME_COLUMN
            if has_test_set_files and (count_sets := _read_counts_by_file(files)):
                inputs += count_sets
                for file, samples in zip(files, count_sets, strict=True):
                    sources += _build_sources([file], samples, public_names)
                continue
            samples = _read_input(input_name, non_empty_parts, truth_table, has_multiple_inputs)
            if len(files) > 1 and not has_test_set_files:
                context.add_count_note("pooled_files", len(files))
            inputs.append(samples)
            sources += _build_sources(files, samples, public_names)
        sample_sets = [samples for samples in inputs if isinstance(samples, Samples)]
        if truth_file and sample_sets:
            truth_name = public_names.get(truth_file.table.name, truth_file.table.name)
            sources.append(Source(truth_name, truth_file.checksum.result(), sample_sets[0].row_count))
    if len(sample_sets) < len(inputs):
        return assemble_with_stored_models(inputs, sources, context)
    return assemble_study(sample_sets, sources, context)


def read_table(table: Table, schema: Schema | None = None) -> Study:
    """Return the study in an in-memory `table`. If `schema` is None, the layout and columns are detected."""
    if not table.head:
        raise build_no_rows_error(table.name)
    if schema is None:
        samples = _read_input(table.name, [(table, {})], truth_table=None, has_multiple_inputs=False)
    else:
        samples = read_samples(table, has_multiple_files=False, schema=schema)
    return assemble_study([samples], [], table.context)


def _group_part_files(paths: Sequence[str], options: ReadOptions) -> list[list[PartFile]]:
    """Return the part files of each path, or a single list if the options combine all paths."""
    part_files_by_path = [list_part_files(path, options.pool) for path in paths]
    if len(paths) > 1 and FILE_NAME_COLUMN in (options.run, options.fold, options.test_set_column):
        named_part_files = [
            PartFile(part.path, {**part.partition, FILE_NAME_COLUMN: name})
            for name, part_files in zip(derive_distinct_names(paths), part_files_by_path, strict=True)
            for part in part_files
        ]
        return [named_part_files]
    if options.pool:
        return [[*part_files for part_files in part_files_by_path]]
    return part_files_by_path


def _open_input_file(
    path: str, context: ReadContext, exit_stack: ExitStack, executor: Executor
) -> _InputFile:
    """Open `path` and submit its checksum to `executor`. A copy of a pipe lasts until `exit_stack` closes."""
    regular_path = exit_stack.enter_context(ensure_regular_file(path))
    name = _STANDARD_INPUT_NAME if path == STANDARD_INPUT else path
    table = open_metrics_table(regular_path, name, context) or open_table(
        regular_path, name, context, is_recognisable
    )
    return _InputFile(table, executor.submit(compute_checksum, regular_path))


def _build_sources(
    files: Sequence[_InputFile], samples: Samples, public_names: Mapping[str, str]
) -> list[Source]:
    """Return a Source for each of the `files` from which `samples` were read."""
    sources = []
    for file in files:
        path = file.table.name
        row_count = samples.row_count if len(files) == 1 else samples.row_count_by_file.get(path, 0)
        sources.append(_build_source(file, row_count, public_names))
    return sources


def _build_source(file: _InputFile, row_count: int, public_names: Mapping[str, str]) -> Source:
    path = file.table.name
    return Source(public_names.get(path, PurePath(path).name), file.checksum.result(), row_count)


def _read_input(
    name: str, parts: Sequence[_TablePart], truth_table: Table | None, has_multiple_inputs: bool
) -> Samples:
    """Return the samples of the input `name`, whose `parts` hold class results, matrices or samples."""
    if not parts:
        raise build_no_rows_error(name)
    _, first_partition = parts[0]
    if not first_partition and (samples := _read_counts(name, [table for table, _ in parts])):
        return samples

    parts = [(get_plain_table(table), partition) for table, partition in parts]
    first_table, _ = parts[0]
    is_single_file = len(parts) == 1 and first_table.name in (name, _STANDARD_INPUT_NAME)
    table = first_table if is_single_file else PartitionedTable(name, parts)
    samples = read_samples(join_truth(table, truth_table) if truth_table else table, has_multiple_inputs)
    _add_column_notes(samples.schema, first_table.context)
    if isinstance(table, PartitionedTable):
        return replace(samples, row_count_by_file=table.row_counts_by_file)
    return samples


def _read_counts(name: str, tables: Sequence[Table]) -> Samples | None:
    """Return the sum of the class results or matrices in `tables`, or None if the first holds samples."""
    if samples := read_class_results(name, tables):
        return samples
    plain_tables = [get_plain_table(table) for table in tables]
    first_grid = detect_matrix(plain_tables[0])
    return _read_matrices(name, plain_tables, first_grid) if first_grid else None


def _read_counts_by_file(files: Sequence[_InputFile]) -> list[Samples]:
    """Return the class results or the matrix of each of `files`, or nothing if the first holds samples."""
    count_sets: list[Samples] = []
    for file in files:
        if not file.table.head:
            raise build_no_rows_error(file.table.name)
        samples = _read_counts(file.table.name, [file.table])
        if samples is None and not count_sets:
            return []
        if samples is None:
            message = f"expected counts, as in the first file, {files[0].table.name}."
            raise InputError(file.table.name, message, "Save every test set in the same layout.")
        count_sets.append(samples)
    return count_sets


def _add_column_notes(schema: Schema, context: ReadContext) -> None:
    context.add_note("actual_column", column=schema.actual)
    for column in schema.predicted:
        context.add_note("predicted_column", column=column)
    for column in schema.by:
        context.add_note("by_column", column=column)


def _read_matrices(name: str, tables: Sequence[Table], first_grid: Grid) -> Samples:
    """Return the sum of the confusion matrices in `tables`. `first_grid` is the matrix of the first one."""
    first_table, *other_tables = tables
    _reject_sample_level_options(first_table.context.options, first_table.name)
    matrices = [read_matrix(first_grid, first_table)]
    if not other_tables:
        return matrices[0]
    for table in other_tables:
        grid = detect_matrix(table)
        if grid is None:
            message = f"expected a confusion matrix, as in the first part, {first_table.name}."
            raise InputError(table.name, message, "Save every part in the same layout.")
        matrices.append(read_matrix(grid, table))
    row_count_by_file = {matrix.name: matrix.row_count for matrix in matrices}
    return replace(pool_matrices(name, matrices), row_count_by_file=row_count_by_file)


def _reject_sample_level_options(options: ReadOptions, location: str) -> None:
    """Raise InputError if an option is set that does not apply to a confusion matrix."""
    for option_name in _SAMPLE_LEVEL_OPTIONS:
        if options.get_value(option_name):
            raise InputError(
                location,
                f"{format_flag(option_name)} needs one row per sample, but the input is a confusion matrix.",
                "Remove the option, or name the columns with --actual and --predicted.",
            )
