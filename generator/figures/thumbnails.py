"""Thumbnails of users' pictures, as temporary files that every writer can embed."""

import hashlib
import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
lazy from tempfile import TemporaryDirectory

lazy from PIL import Image, ImageOps

from .images import JPEG_MEDIA_TYPE, PNG_MEDIA_TYPE, load_image

_JPEG_QUALITY = 85


def find_local_file(name: str, root_directories: Sequence[Path]) -> Path | None:
    """Return the regular file `name` if, with its links resolved, it is under one of `root_directories`.

    A relative `name` is tried from each of them, then from the working directory.
    """
    if "\0" in name:
        return None
    roots = [directory.resolve() for directory in root_directories]
    for base_directory in (*roots, Path.cwd()):
        path = (base_directory / name.strip().replace("\\", "/")).resolve()
        if any(map(path.is_relative_to, roots)) and path.is_file():
            return path
    return None


def create_thumbnail(path: Path, size: int) -> Path:
    """Return a file with the raster image at `path`, without metadata, centred on a square of `size` pixels.

    Raises:
        InputError: The image can't be read or decoded.
    """
    image: Image.Image = Image.open(
        io.BytesIO(load_image(path, max_size=size, media_type=JPEG_MEDIA_TYPE).data)
    )
    if max(image.size) < size:
        # A small image is enlarged from its exact pixels, without the artefacts of JPEG.
        exact_image = Image.open(io.BytesIO(load_image(path, media_type=PNG_MEDIA_TYPE).data))
        if exact_image.mode in ("L", "RGB"):
            image = exact_image.convert("RGB")
    square = ImageOps.pad(image, (size, size), Image.Resampling.NEAREST, color="white")
    return store_picture(square)


def store_picture(image: Image.Image) -> Path:
    """Return a JPEG file of the RGB `image`, which lasts until the process exits."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=_JPEG_QUALITY)
    path = Path(_open_picture_directory().name, f"{hashlib.sha256(buffer.getvalue()).hexdigest()}.jpg")
    if not path.exists():
        path.write_bytes(buffer.getvalue())
    return path


@cache
def _open_picture_directory() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="evalsheet-")
