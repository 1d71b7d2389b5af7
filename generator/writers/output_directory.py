"""Updates of the output directory. Files are staged and then swapped in, so an exception changes nothing.

A process that is killed during the swap leaves files of both builds, which the next build replaces.
A manifest stores the checksum of each written file. Only a file that still matches it is replaced or removed.
"""

import hashlib
import json
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError, format_values
from .writer import OutputFile, resolve_files

MANIFEST_FILE_NAME = ".evalsheet.json"
LOCK_TIMEOUT_SECONDS = 120
_LOCK_FILE_NAME = ".evalsheet-lock"
_STAGING_DIRECTORY_NAME = ".evalsheet-stage"
# The entry of the staging directory that holds the new content.
_STAGED_NAME = "new"
# Stands for the checksum of a directory or a symbolic link, and matches no file.
_NOT_A_FILE = "not a file"

# The accepted SHA-256 checksums of each relative path.
type Manifest = Mapping[str, list[str]]


def write_output_directory(output_directory: Path, files: Iterable[OutputFile]) -> list[str]:
    """Replace the generated files in `output_directory` with `files`, and return their relative paths."""
    with _convert_os_errors(output_directory), _open_staging_directory(output_directory) as staging_directory:
        new_manifest = {}
        for relative_path, data in resolve_files(files):
            staged_path = staging_directory / _STAGED_NAME / relative_path
            staged_path.parent.mkdir(parents=True, exist_ok=True)
            staged_path.write_bytes(data)
            new_manifest[relative_path] = [hashlib.sha256(data).hexdigest()]
        _swap_files(output_directory, staging_directory, new_manifest)
    return list(new_manifest)


def write_file_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path`. An existing file is unchanged if writing fails."""
    with _convert_os_errors(path), _open_staging_directory(path.parent) as staging_directory:
        staged_path = staging_directory / _STAGED_NAME
        staged_path.write_bytes(data)
        staged_path.replace(path)


@contextmanager
def _convert_os_errors(path: Path) -> Iterator[None]:
    """Convert an OSError to an InputError that names `path`."""
    try:
        yield
    except OSError as error:
        message = f"can't write to this path ({error.strerror}). Any earlier report is unchanged."
        hint = "Free some disk space, or choose another output directory with -o."
        raise InputError(str(path), message, hint) from None


@contextmanager
def _open_staging_directory(output_directory: Path) -> Iterator[Path]:
    """Lock `output_directory` and yield an empty subdirectory, since a rename can't cross file systems."""
    staging_directory = output_directory / _STAGING_DIRECTORY_NAME
    lock_path = output_directory / _LOCK_FILE_NAME
    created_directories = [
        path for path in (output_directory, *output_directory.parents) if not path.exists()
    ]
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
        # The mode lets any user acquire a lock file that a killed build left behind.
        with FileLock(lock_path, timeout=LOCK_TIMEOUT_SECONDS, mode=0o666):
            try:
                shutil.rmtree(staging_directory, ignore_errors=True)
                staging_directory.mkdir()
                yield staging_directory
            finally:
                shutil.rmtree(staging_directory, ignore_errors=True)
                # The lock file is deleted while it is held, so a waiting build retries with a new one.
                with suppress(OSError):
                    lock_path.unlink()
    except Timeout:
        message = f"another build still has this directory locked after {LOCK_TIMEOUT_SECONDS} seconds."
        raise InputError(str(output_directory), message, "Try again when it has finished.") from None
    finally:
        _remove_empty_directories(created_directories)


def _remove_empty_directories(directories: Iterable[Path]) -> None:
    for directory in directories:
        with suppress(OSError):
            directory.rmdir()


def _swap_files(output_directory: Path, staging_directory: Path, new_manifest: Manifest) -> None:
    """Move the staged files into `output_directory` and remove the stale ones. An error undoes every move."""
    stored_manifest = _read_manifest(output_directory)
    case_renames = _find_case_renames(output_directory, stored_manifest, new_manifest)
    old_manifest: dict[str, list[str]] = {}
    for name, stored_checksums in stored_manifest.items():
        old_manifest.setdefault(case_renames.get(name, name), []).extend(stored_checksums)
    checksums = {name: _compute_checksum(output_directory / name) for name in {*old_manifest, *new_manifest}}
    managed_names = {name for name, checksum in checksums.items() if checksum in old_manifest.get(name, ())}
    unmanaged_names = {name for name, checksum in checksums.items() if checksum} - managed_names
    changed_names = [name for name in new_manifest if checksums[name] not in new_manifest[name]]
    stale_names = managed_names - new_manifest.keys()

    _reject_unmanaged_files(
        output_directory,
        names_to_overwrite=[name for name in changed_names if name in unmanaged_names],
        names_to_remove=sorted(unmanaged_names - new_manifest.keys()),
    )

    # Both versions are managed until the swap completes, in case the process is killed during it.
    merged_manifest = {name: [*old_manifest.get(name, ()), *new_manifest.get(name, ())] for name in checksums}
    _write_manifest(output_directory, staging_directory, {**stored_manifest, **merged_manifest})
    with ExitStack() as rollback:
        _apply_case_renames(output_directory, case_renames, rollback)
        for index, name in enumerate((*stale_names, *changed_names)):
            target_path = output_directory / name
            if name in managed_names:
                _move_with_rollback(target_path, staging_directory / str(index), rollback)
            if name in new_manifest:
                target_path.parent.mkdir(parents=True, exist_ok=True)
                _move_with_rollback(staging_directory / _STAGED_NAME / name, target_path, rollback)
        _write_manifest(output_directory, staging_directory, new_manifest)
        rollback.pop_all()
    _remove_empty_directories(
        output_directory / parent for name in stale_names for parent in Path(name).parents[:-1]
    )


def _find_case_renames(
    output_directory: Path, old_manifest: Manifest, new_manifest: Manifest
) -> dict[str, str]:
    """Return the new name of each old name that is the same file, as on a case-insensitive file system."""
    new_names_by_key = {_normalize_name(name): name for name in new_manifest}
    renames = {}
    for old_name in old_manifest.keys() - new_manifest.keys():
        if new_name := new_names_by_key.get(_normalize_name(old_name)):
            with suppress(FileNotFoundError):
                if (output_directory / old_name).samefile(output_directory / new_name):
                    renames[old_name] = new_name
    return renames


def _normalize_name(name: str) -> str:
    """Return `name` without the differences of case and of Unicode normalisation that APFS ignores."""
    return unicodedata.normalize("NFD", name).casefold()


def _apply_case_renames(output_directory: Path, case_renames: Mapping[str, str], rollback: ExitStack) -> None:
    """Give each file and its directories their new spelling, since a web server is case-sensitive."""
    path_pairs = {
        (output_directory / old_path, output_directory / new_path)
        for old_name, new_name in case_renames.items()
        for old_path, new_path in zip(
            (Path(old_name), *Path(old_name).parents), (Path(new_name), *Path(new_name).parents), strict=True
        )
        if old_path.name != new_path.name
    }
    for old_path, new_path in sorted(path_pairs):
        rollback.callback(new_path.rename, old_path)
        old_path.rename(new_path)


def _reject_unmanaged_files(
    output_directory: Path, names_to_overwrite: list[str], names_to_remove: list[str]
) -> None:
    """Raise InputError if the build would overwrite or remove a file that doesn't match the manifest."""
    if names_to_overwrite:
        message = (
            f"the build would overwrite {format_values(names_to_overwrite)}, "
            "which evalsheet didn't write or which has changed since the last build."
        )
        hint = "Move the file, or choose another output directory with -o."
        raise InputError(str(output_directory), message, hint)
    if names_to_remove:
        message = (
            f"the build no longer generates {format_values(names_to_remove)}, "
            "which has changed since the last build and would stay published."
        )
        hint = "Delete the file, or move it out of the output directory."
        raise InputError(str(output_directory), message, hint)


def _move_with_rollback(source: Path, destination: Path, rollback: ExitStack) -> None:
    """Move a file. The undo step is registered first, so that an interrupt can't fall between the two."""

    def restore_source() -> None:
        if not source.exists():
            destination.replace(source)

    rollback.callback(restore_source)
    source.replace(destination)


def _read_manifest(output_directory: Path) -> Manifest:
    """Return the manifest without any path outside `output_directory`. A missing or invalid one is empty."""
    resolved_directory = output_directory.resolve()
    try:
        entries = json.loads((output_directory / MANIFEST_FILE_NAME).read_bytes())["files"]
        return {
            name: list(checksums)
            for name, checksums in entries.items()
            if (output_directory / name).resolve().is_relative_to(resolved_directory)
        }
    except FileNotFoundError, ValueError, LookupError, TypeError, AttributeError:
        return {}


def _write_manifest(output_directory: Path, staging_directory: Path, manifest: Manifest) -> None:
    staged_path = staging_directory / MANIFEST_FILE_NAME
    staged_path.write_text(json.dumps({"files": dict(sorted(manifest.items()))}, indent=0), "utf-8")
    staged_path.replace(output_directory / MANIFEST_FILE_NAME)


def _compute_checksum(path: Path) -> str:
    """Return the SHA-256 checksum of a file, or an empty string if `path` doesn't exist."""
    if path.is_symlink() or path.is_dir():
        return _NOT_A_FILE
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""
