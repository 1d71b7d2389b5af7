"""The entry points for masks: from files or from arrays to a Study. Images are streamed."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ...data.study import Source, Study
from ...errors import InputError, quote_value
from ...workers import map_in_threads
from ..context import ReadContext
from ..formats.files import compute_checksum
from .assembly import PixelTable, assemble_mask_study, reject_table_options
from .counting import PixelCounts, count_label_pairs
from .decoding import Mask, convert_mask, load_mask
from .paths import pair_mask_files
lazy from .overlays import add_overlays

_MAX_THREAD_COUNT = 4
_DEFAULT_MODEL_NAME = "model"
_ARRAY_HINT = "Pass an array of shape (images, height, width), or an iterable of one array for each image."


def read_mask_files(paths: Sequence[str], context: ReadContext, public_names: Mapping[str, str]) -> Study:
    """Return the study of the predicted masks in `paths`, one for each model, against those of `--truth`."""
    options = context.options
    if not options.truth:
        hint = "Add --truth DIRECTORY with the true masks."
        raise InputError(paths[0], "segmentation masks need true masks to be compared with.", hint)
    reject_table_options(options, paths[0])
    if options.images:
        _validate_image_directory(options.images, paths, context.project_directory)
    files_by_image, other_files = pair_mask_files(options.truth, paths)
    if other_files:
        context.add_note("other_mask_files", n=len(other_files))

    tables = [PixelTable(path) for path in paths]
    # A directory's checksum is that of the listing that sha256sum prints for its masks.
    digests = [hashlib.sha256() for _ in (options.truth, *paths)]
    thread_count = min(os.process_cpu_count() or 1, _MAX_THREAD_COUNT)
    results = map_in_threads(_count_image, files_by_image.values(), thread_count)
    for image_number, (model_counts, checksum_lines) in enumerate(results, 1):
        for table, counts in zip(tables, model_counts, strict=True):
            table.add_image(counts)
        for digest, line in zip(digests, checksum_lines, strict=True):
            digest.update(line)
        context.on_progress(paths[0], image_number / len(files_by_image))

    truth_source, *model_sources = [
        Source(public_names[path], digest.hexdigest(), len(files_by_image))
        for path, digest in zip((options.truth, *paths), digests, strict=True)
    ]
    study, label_indices = assemble_mask_study(tables, [*model_sources, truth_source], context)
    if options.images:
        return add_overlays(study, files_by_image, label_indices, Path(options.images))
    return study


def _validate_image_directory(directory: str, paths: Sequence[str], project_directory: Path | None) -> None:
    """Raise InputError unless `directory` resolves to under `project_directory` or a parent of `paths`."""
    roots = [*(Path(path).resolve().parent for path in paths), *filter(None, [project_directory])]
    if not any(Path(directory).resolve().is_relative_to(root.resolve()) for root in roots):
        message = "--images is under neither the predicted masks' parent directory nor the project's."
        hint = "Copy the pictures' directory next to that of the predicted masks, or next to evalsheet.toml."
        raise InputError(directory, message, hint)


def _count_image(paths: Sequence[Path]) -> tuple[list[PixelCounts], list[bytes]]:
    """Return each model's counts and each file's checksum line. The first of `paths` is the true mask."""
    truth = load_mask(paths[0])
    counts = [count_label_pairs(truth, load_mask(path)) for path in paths[1:]]
    return counts, [os.fsencode(f"{compute_checksum(path)}  {path.name}\n") for path in paths]


def read_mask_arrays(y_true: Any, y_pred: Any, context: ReadContext) -> Study:
    """Return the study of the masks in `y_pred`, which may map model names to masks, against `y_true`."""
    reject_table_options(context.options, "")
    for name in ("truth", "images"):
        if context.options.get_value(name):
            hint = "For directories of masks, use read(predicted_directory, truth=...)."
            raise InputError("", f"{name}= needs mask files, but y_true and y_pred are arrays.", hint)
    is_named = isinstance(y_pred, Mapping)
    masks_by_model = y_pred if is_named else {_DEFAULT_MODEL_NAME: y_pred}
    if not masks_by_model:
        raise InputError("y_pred", "the mapping has no models.", "Map each model's name to its masks.")
    locations = ["y_true", *(f"y_pred[{name!r}]" if is_named else "y_pred" for name in masks_by_model)]
    iterators = map(_iter_masks, [y_true, *masks_by_model.values()], locations, strict=True)

    tables = [PixelTable(str(name), has_model_name=True) for name in masks_by_model]
    image_count = 0
    # A generator may reuse its buffer, so each image is counted before the next one is requested.
    for masks in zip_longest(*iterators):
        if None in masks:
            message = f"there are only {image_count:,} masks, but another argument has more."
            raise InputError(locations[masks.index(None)], message, "Pass one mask for each image.")
        for table, prediction in zip(tables, masks[1:], strict=True):
            table.add_image(count_label_pairs(masks[0], prediction))
        image_count += 1
    if not image_count:
        raise InputError("y_true", "there are no masks.", _ARRAY_HINT)
    study, _ = assemble_mask_study(tables, [], context)
    return study


def _iter_masks(masks: Any, location: str) -> Iterator[Mask]:
    """Yield the masks of an iterable or of an array's first axis. A 2-D array or an image is one mask."""
    if isinstance(masks, Image.Image) or getattr(masks, "ndim", None) == 2:
        masks = [masks]
    if isinstance(masks, str | Mapping) or not isinstance(masks, Iterable):
        raise InputError(
            location, f"expected masks, but the type is {quote_value(type(masks).__name__)}.", _ARRAY_HINT
        )
    for index, item in enumerate(masks):
        item_location = f"{location}[{index}]"
        if isinstance(item, str | os.PathLike):
            yield load_mask(Path(item))
        elif isinstance(item, Image.Image) or np.ndim(item) >= 2:
            yield convert_mask(item, item_location)
        else:
            message = f"the mask has {np.ndim(item)} dimensions; expected at least 2."
            raise InputError(item_location, message, _ARRAY_HINT)
