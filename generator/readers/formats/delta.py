"""Delta tables, whose directories keep overwritten files. The transaction log says which files are live.

See "Action Reconciliation" in Delta Lake's PROTOCOL.md.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...errors import InputError

_LOG_DIRECTORY_NAME = "_delta_log"
_COMMIT_FILE_PATTERN = "[0-9]" * 20 + ".json"
# Features that leave the meaning of a data file unchanged, unless an action or a table property uses them.
_SUPPORTED_READER_FEATURES = frozenset(
    ("timestampNtz", "vacuumProtocolCheck", "v2Checkpoint", "deletionVectors", "columnMapping")
)

type _Action = dict[str, Any]


def find_delta_root(directory: Path) -> Path | None:
    """Return the Delta table that `directory` is, or is a partition of. None if there is no such table."""
    root = directory.resolve()
    while not (root / _LOG_DIRECTORY_NAME).is_dir():
        if "=" not in root.name:
            return None
        root = root.parent
    return root


def list_live_files(root: Path, location: str) -> dict[Path, dict[str, str]]:
    """Return the partition values of each data file in the latest version of the Delta table at `root`.

    Raises:
        InputError: The files alone do not give the table's rows. The error names `location`.
    """
    partition_by_path: dict[Path, dict[str, str]] = {}
    try:
        for action in _iter_actions(root, location):
            if feature := _detect_unsupported_feature(action):
                raise _build_export_error(location, f"it uses {feature}")
            if removed_file := action.get("remove"):
                partition_by_path.pop(root / unquote(removed_file["path"]), None)
            if added_file := action.get("add"):
                partition = {name: value or "" for name, value in added_file["partitionValues"].items()}
                partition_by_path[root / unquote(added_file["path"])] = partition
    except InputError:
        raise
    except ValueError, KeyError, TypeError, AttributeError, OSError:
        raise _build_export_error(location, "its log can't be parsed") from None
    if not all(
        path.is_file() and ".." not in path.parts and path.is_relative_to(root) for path in partition_by_path
    ):
        raise _build_export_error(location, "its log lists files that are not in its directory")
    return partition_by_path


def _iter_actions(root: Path, location: str) -> Iterator[_Action]:
    """Yield the actions of every commit in order. Raise unless the versions are consecutive from 0."""
    commit_paths = sorted((root / _LOG_DIRECTORY_NAME).glob(_COMMIT_FILE_PATTERN))
    if not commit_paths or int(commit_paths[-1].stem) != len(commit_paths) - 1:
        raise _build_export_error(location, "its log no longer has every commit")
    for commit_path in commit_paths:
        yield from map(json.loads, filter(bytes.strip, commit_path.read_bytes().splitlines()))


def _detect_unsupported_feature(action: _Action) -> str | None:
    """Return the name of a feature in `action` that changes how data files are read, or None."""
    if (action.get("add") or {}).get("deletionVector"):
        return "deletion vectors"
    configuration = (action.get("metaData") or {}).get("configuration") or {}
    if configuration.get("delta.columnMapping.mode", "none") != "none":
        return "column mapping"
    reader_features = (action.get("protocol") or {}).get("readerFeatures") or ()
    return min(set(reader_features) - _SUPPORTED_READER_FEATURES, default=None)


def _build_export_error(location: str, reason: str) -> InputError:
    return InputError(
        location,
        f"can't read this Delta table, because {reason}.",
        'Export its rows: spark.read.format("delta").load(path).write.parquet("results")',
    )
