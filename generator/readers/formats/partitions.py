"""Directories of part files, as Spark and DuckDB write them. A subdirectory `site=a` defines a column."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from ...errors import AmbiguousInputError, InputError, Resolution, format_values
from .delta import find_delta_root, list_live_files
from .files import STANDARD_INPUT

# Hidden files, and markers such as Spark's _SUCCESS.
_IGNORED_NAME = re.compile(r"\..*|_[^=]*")
_PART_FILE_NAME = re.compile(
    r"(?i)(?<![a-z])(part|chunk|shard|batch|rank|data)[-_. ]?\d|\d-of-\d|^[\da-f_-]*\d[\da-f_-]*(\.|$)"
)
_NULL_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class PartFile:
    """A file's `path`, and in `partition` the value of each column that its parent directories define."""

    path: str
    partition: Mapping[str, str]


def list_part_files(path: str, allows_pooling: bool) -> list[PartFile]:
    """Return the part files in the directory `path`, or `path` itself if it is not a directory.

    Unless `allows_pooling`, several files in one directory must be named like parts.
    """
    if path == STANDARD_INPUT:
        return [PartFile(path, {})]
    if not Path(path).is_dir():
        if allows_pooling:
            _reject_removed_file(path)
        return [PartFile(path, {})]
    if delta_root := find_delta_root(Path(path)):
        part_files = _list_delta_part_files(path, delta_root)
    else:
        part_files = list(_iter_part_files(Path(path), {}, allows_pooling))
    if not part_files:
        hint = "Name a results file, or a directory of part files."
        raise InputError(path, "the directory is empty.", hint)
    if len({tuple(part.partition) for part in part_files}) > 1:
        message = "the part files are not all partitioned by the same columns."
        raise InputError(path, message, "Save the results again, to an empty directory.")
    return part_files


def _list_delta_part_files(path: str, delta_root: Path) -> list[PartFile]:
    """Return the live files under the directory `path`, which is in the Delta table at `delta_root`."""
    directory = Path(path).resolve()
    return [
        PartFile(str(path / file_path.relative_to(directory)), partition)
        for file_path, partition in sorted(list_live_files(delta_root, path).items())
        if file_path.is_relative_to(directory)
    ]


def _reject_removed_file(path: str) -> None:
    """Raise InputError if the file `path` is one that a Delta table has overwritten or deleted."""
    delta_root = find_delta_root(Path(path).parent)
    if delta_root and Path(path).resolve() not in list_live_files(delta_root, path):
        message = "the file is not in the latest version of its Delta table."
        raise InputError(path, message, "Name the table's directory instead of its files.")


def _iter_part_files(
    directory: Path, partition: Mapping[str, str], allows_pooling: bool
) -> Iterator[PartFile]:
    """Yield the files under `directory` recursively. `partition` has the columns of its own path."""
    entries = sorted(path for path in directory.iterdir() if not _IGNORED_NAME.fullmatch(path.name))
    subdirectories = [path for path in entries if path.is_dir()]
    files = [path for path in entries if not path.is_dir()]
    if unexpected_names := [path.name for path in subdirectories if "=" not in path.name]:
        raise InputError(
            str(directory),
            f"the directory has subdirectories that are not partitions: {format_values(unexpected_names)}.",
            "Name one directory of part files, or several with --pool.",
        )
    if len(files) > 1 and not allows_pooling and not all(_PART_FILE_NAME.search(path.name) for path in files):
        raise AmbiguousInputError(
            str(directory),
            f"can't determine whether {format_values(path.name for path in files)} are parts of one result.",
            [Resolution({"pool": True}, "to count them together")],
            "To compare them as models, name the files.",
        )
    for path in files:
        yield PartFile(str(path), partition)
    for subdirectory in subdirectories:
        column, value = map(unquote, subdirectory.name.split("=", 1))
        if value == _NULL_PARTITION_VALUE:
            value = ""
        yield from _iter_part_files(subdirectory, {**partition, column: value}, allows_pooling)
