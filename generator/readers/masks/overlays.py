"""The images with the lowest mIoU, drawn under their true and predicted masks."""

import colorsys
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...data.arrays import IntArray
from ...data.overlays import MaskOverlay
from ...data.study import Study
from ...data.tasks import SegmentationTask
from ...errors import InputError
from ...figures.images import PNG_MEDIA_TYPE, load_image
from ...figures.thumbnails import store_picture
from ...stats.overlaps import ImageOverlaps
from .assembly import LabelIndices
from .decoding import Mask, load_mask
from .paths import IMAGE_SUFFIXES, index_files

_MAX_IMAGE_COUNT = 4
# Over all models. It keeps a page under 3 MB.
_MAX_TOTAL_IMAGE_COUNT = 24
# Three of these fit across a page of Word.
_THUMBNAIL_SIZE = 185
_SWATCH_HEIGHT = 12
_MASK_OPACITY = 0.6
_MAX_ASPECT_RATIO_ERROR = 0.05
_PLAIN_GREY = 200
_ERROR_COLOUR = (230, 20, 40)
# Okabe and Ito's colours, which are distinct under colour blindness.
_CLASS_COLOURS = ("009e73", "f0e442", "d55e00", "0072b2", "cc79a7", "56b4e9", "e69f00")
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def add_overlays(
    study: Study,
    files_by_image: Mapping[str, Sequence[Path]],
    label_indices: Sequence[LabelIndices],
    directory: Path,
) -> Study:
    """Return `study` with each model's worst images drawn on the pictures in `directory`.

    `files_by_image` has each image's true mask followed by each model's, and `label_indices` is by model.
    """
    if not directory.is_dir():
        hint = "With masks, --images names the directory of the pictures that were segmented."
        raise InputError(str(directory), "there is no such directory.", hint)
    picture_paths, _ = index_files(directory, IMAGE_SUFFIXES)
    # A symbolic link must not publish a file from elsewhere.
    picture_paths = {
        name: path
        for name, path in picture_paths.items()
        if path.resolve().is_relative_to(directory.resolve())
    }
    max_count = min(_MAX_IMAGE_COUNT, _MAX_TOTAL_IMAGE_COUNT // len(study.evaluations))
    names = list(files_by_image)
    evaluations = {}
    for model_index, (key, evaluation) in enumerate(study.evaluations.items()):
        overlays = []
        for index, mean_iou in (
            ImageOverlaps.from_evaluation(evaluation).select_worst_images(max_count).items()
        ):
            name = names[index]
            truth_path, *predicted_paths = files_by_image[name]
            masks = [load_mask(truth_path), load_mask(predicted_paths[model_index])]
            actual, predicted = _sample_worst_slice(masks, label_indices[model_index])
            overlays.append(_draw_overlay(name, mean_iou, actual, predicted, picture_paths.get(name)))
        assert isinstance(evaluation.task, SegmentationTask)
        evaluations[key] = replace(evaluation, task=replace(evaluation.task, overlays=tuple(overlays)))
    return replace(study, evaluations=evaluations)


def _draw_overlay(
    name: str, mean_iou: float, actual: IntArray, predicted: IntArray, picture_path: Path | None
) -> MaskOverlay:
    background = _load_background(picture_path, actual.shape)
    is_evaluated = actual >= 0
    label_indices = np.union1d(actual[is_evaluated], predicted[is_evaluated]).tolist()
    colours = np.array([_select_colour(index) for index in range(max(label_indices, default=0) + 1)])

    def draw_labels(labels: IntArray) -> Path:
        blended = (
            _MASK_OPACITY * colours[np.where(is_evaluated, labels, 0)] + (1 - _MASK_OPACITY) * background
        )
        return _store_pixels(np.where(is_evaluated[..., None], blended, background))

    is_error = is_evaluated & (actual != predicted)
    swatch_colours = _MASK_OPACITY * colours + (1 - _MASK_OPACITY) * background.mean()
    return MaskOverlay(
        name,
        mean_iou,
        draw_labels(actual),
        draw_labels(predicted),
        _store_pixels(np.where(is_error[..., None], _ERROR_COLOUR, background)),
        has_picture=picture_path is not None,
        swatches={
            index: _store_pixels(np.full((_SWATCH_HEIGHT, _THUMBNAIL_SIZE, 3), swatch_colours[index]))
            for index in label_indices
        },
    )


def _sample_worst_slice(masks: Sequence[Mask], label_indices: LabelIndices) -> list[IntArray]:
    """Return the label indices of both `masks` at thumbnail size, in the 2-D slice with the most errors.

    A label that is not evaluated has the index -1.
    """
    *slice_shape, height, width = np.atleast_2d(masks[0].codes).shape
    scale = _THUMBNAIL_SIZE / max(height, width)
    rows, columns = (
        np.linspace(0, length, max(round(length * scale), 1), endpoint=False).astype(int)
        for length in (height, width)
    )

    def sample_slice(slice_index: tuple[int, ...]) -> list[IntArray]:
        labels = []
        for mask, index_by_label in zip(masks, label_indices, strict=True):
            pixels = np.atleast_2d(mask.codes)[slice_index][np.ix_(rows, columns)]
            codes, code_indices = np.unique(pixels, return_inverse=True)
            labels.append(
                np.array([index_by_label.get(mask.format_label(int(code)), -1) for code in codes])[
                    code_indices
                ]
            )
        return labels

    slices = map(sample_slice, np.ndindex(*slice_shape))
    return max(slices, key=lambda labels: np.count_nonzero((labels[0] >= 0) & (labels[0] != labels[1])))


def _load_background(path: Path | None, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the picture at `path` in grey with `shape`, or a plain grey without a path."""
    height, width = shape
    if path is None:
        return np.full((height, width, 1), _PLAIN_GREY, np.uint8)
    thumbnail = load_image(path, max_size=_THUMBNAIL_SIZE, media_type=PNG_MEDIA_TYPE)
    picture: Image.Image = Image.open(io.BytesIO(thumbnail.data))
    if abs(picture.width * height / (picture.height * width) - 1) > _MAX_ASPECT_RATIO_ERROR:
        hint = "Give --images the pictures as they were cropped and rotated for the model."
        raise InputError(str(path), "the picture's aspect ratio differs from that of its masks.", hint)
    # Medical images have 16 bits and seldom use all of them, so the levels are stretched.
    levels = np.asarray(picture.convert("F").resize((width, height), Image.Resampling.BILINEAR))
    return (255 * levels / max(float(levels.max()), 1)).astype(np.uint8)[..., None]


def _select_colour(label_index: int) -> tuple[float, ...]:
    """Return the RGB colour of a label. Past the fixed colours, hues are a golden angle apart."""
    if label_index < len(_CLASS_COLOURS):
        return tuple(bytes.fromhex(_CLASS_COLOURS[label_index]))
    return colorsys.hsv_to_rgb(label_index * _GOLDEN_RATIO % 1, 0.9, 255 if label_index % 2 else 140)


def _store_pixels(pixels: NDArray[np.generic]) -> Path:
    return store_picture(Image.fromarray(pixels.astype(np.uint8)))
