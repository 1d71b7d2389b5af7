"""Which inputs are masks, and which files belong to the same image."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...errors import InputError, format_values
from ..cells import compute_natural_sort_key

LOSSLESS_SUFFIXES = (".png", ".tif", ".tiff")
JPEG_SUFFIXES = (".jpg", ".jpeg")
NPY_SUFFIX = ".npy"
# Image formats that are listed, so that a mask in one of them is refused by name and not skipped.
_OTHER_IMAGE_SUFFIXES = (".bmp", ".gif", ".webp", ".avif")
IMAGE_SUFFIXES = (*LOSSLESS_SUFFIXES, *JPEG_SUFFIXES, *_OTHER_IMAGE_SUFFIXES)


def is_mask_input(paths: Sequence[str], truth_path: str | None) -> bool:
    """Return whether `truth_path` is a directory, or `paths[0]` is an image or holds only images."""
    if truth_path and Path(truth_path).is_dir():
        return True
    path = Path(paths[0])
    entries = list(path.glob("[!.]*")) if path.is_dir() else [path]
    return bool(entries) and all(entry.suffix.lower() in IMAGE_SUFFIXES for entry in entries)


def index_files(directory: Path, suffixes: Sequence[str]) -> tuple[dict[str, Path], list[Path]]:
    """Return the visible files under `directory` that have one of `suffixes` by image name, and the others.

    An image's name is its file's stem or, if a stem repeats, its relative path without the suffix.

    Raises:
        InputError: Two files differ only in their suffixes.
    """
    files = [
        path
        for path in directory.rglob("*", recurse_symlinks=True)
        if not path.is_dir() and not any(part.startswith(".") for part in path.relative_to(directory).parts)
    ]
    matches = [path for path in files if path.suffix.lower() in suffixes]
    matches.sort(key=lambda path: compute_natural_sort_key(path.as_posix()))
    has_unique_stems = len({path.stem for path in matches}) == len(matches)
    path_by_name: dict[str, Path] = {}
    for path in matches:
        name = path.stem if has_unique_stems else path.relative_to(directory).with_suffix("").as_posix()
        if path_by_name.setdefault(name, path) != path:
            message = f"{format_values([path_by_name[name].name, path.name])} have the same stem."
            raise InputError(str(directory), message, "Keep one file for each image.")
    return path_by_name, sorted(set(files) - set(matches))


def pair_mask_files(
    truth_path: str, predicted_paths: Sequence[str]
) -> tuple[dict[str, tuple[Path, ...]], list[Path]]:
    """Return each image's true mask followed by its predicted masks, and the files that are not masks.

    The paths are all directories, or all files of one image.

    Raises:
        InputError: A path is missing or has no masks, or a mask has no counterpart.
    """
    paths = [Path(path) for path in (truth_path, *predicted_paths)]
    for path in paths:
        if not path.exists():
            raise InputError(str(path), "there is no such file or directory.", "Check its name.")
    if not any(path.is_dir() for path in paths):
        return {paths[0].stem: tuple(paths)}, []

    indexes: list[dict[str, Path]] = []
    other_files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            hint = "Name two directories of masks or, for a table of results, two files."
            raise InputError(str(path), "this is a file, but the other input is a directory.", hint)
        path_by_name, skipped_files = index_files(path, (*IMAGE_SUFFIXES, NPY_SUFFIX))
        if not path_by_name:
            hint = "Save the masks as PNG, TIFF or .npy. For a table of results, --truth names a file."
            raise InputError(str(path), "the directory has no masks.", hint)
        indexes.append(path_by_name)
        other_files += skipped_files
    for path, index in zip(paths[1:], indexes[1:], strict=True):
        _reject_unmatched_files(index, indexes[0], path, paths[0])
        _reject_unmatched_files(indexes[0], index, paths[0], path)
    return {name: tuple(index[name] for index in indexes) for name in indexes[0]}, other_files


def _reject_unmatched_files(
    index: Mapping[str, Path], other_index: Mapping[str, Path], directory: Path, other_directory: Path
) -> None:
    if file_names := [path.name for name, path in index.items() if name not in other_index]:
        raise InputError(
            str(directory),
            f"these masks have no file with the same stem in {other_directory}: {format_values(file_names)}.",
            "Give each image a true and a predicted mask with the same name.",
        )
