"""Thumbnails of the images that a segmentation model predicted worst."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class MaskOverlay:
    """One image as three JPEG files: under its true mask, under its predicted mask, and with its errors.

    Attributes:
        has_picture: False if the image's file is missing, so that the masks are on a plain background.
        swatches: A JPEG file of the colour of each label in the masks, by its index on the matrix's axes.
    """

    name: str
    mean_iou: float
    actual: Path
    predicted: Path
    errors: Path
    has_picture: bool
    swatches: Mapping[int, Path]
