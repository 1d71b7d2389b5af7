"""A mask file or array as an array of label codes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from ...errors import InputError
from .paths import NPY_SUFFIX

# Over all pages of a file. It is below the size at which Pillow warns of a decompression bomb.
MAX_IMAGE_PIXELS = 80_000_000
# An array is memory-mapped and not decoded, so it can be larger.
MAX_ARRAY_PIXELS = 2_000_000_000
_OPAQUE_ALPHA = "ff"
_FORMAT_HINT = "Save the original masks as PNG, TIFF or .npy."


@dataclass(frozen=True)
class Mask:
    """The label code of each pixel. With `has_colours`, a code's little-endian bytes are RGBA."""

    location: str
    codes: NDArray[Any]
    has_colours: bool = False

    def format_label(self, code: int) -> str:
        """Return `code` as a decimal integer, or as `#rrggbb` with its alpha if it is not opaque."""
        if not self.has_colours:
            return str(code)
        return "#" + code.to_bytes(4, "little").hex().removesuffix(_OPAQUE_ALPHA)


def load_mask(path: Path) -> Mask:
    """Return the mask in a PNG, TIFF or .npy file. The pages of a TIFF are the slices of one volume.

    Raises:
        InputError: The file is damaged, has another format, or exceeds its limit on pixels.
    """
    location = str(path)
    try:
        if path.suffix.lower() == NPY_SUFFIX:
            return convert_mask(np.lib.format.open_memmap(path, "r"), location)
        with Image.open(path) as image:
            return convert_mask(image, location)
    except InputError:
        raise
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise _build_size_error(location, MAX_IMAGE_PIXELS) from None
    # Pillow reports some malformed files as a SyntaxError.
    except OSError, SyntaxError, ValueError, EOFError:
        raise InputError(location, "can't decode this mask.", _FORMAT_HINT) from None


def convert_mask(source: object, location: str) -> Mask:
    """Return a Pillow image or an array of numbers as a mask, without its axes of length 1."""
    if isinstance(source, Image.Image):
        return _decode_image(source, location)
    codes = np.asarray(source)
    if codes.dtype.kind not in "biuf":
        message = f"the mask has the data type {codes.dtype}; expected integer labels."
        raise InputError(location, message, "Encode the classes as integers, and name them with --labels.")
    if not codes.size:
        raise InputError(location, f"the mask has the shape {codes.shape}, and so no pixels.")
    if codes.size > MAX_ARRAY_PIXELS:
        raise _build_size_error(location, MAX_ARRAY_PIXELS)
    return Mask(location, np.atleast_1d(codes.squeeze()))


def _decode_image(image: Image.Image, location: str) -> Mask:
    if image.format in ("JPEG", "MPO") or "jpeg" in str(image.info.get("compression")):
        raise InputError(location, "the mask is a JPEG, whose compression changes labels.", _FORMAT_HINT)
    if image.format not in (None, "PNG", "TIFF"):
        raise InputError(location, f"the mask is in the unsupported format {image.format}.", _FORMAT_HINT)
    if sum(page.width * page.height for page in ImageSequence.Iterator(image)) > MAX_IMAGE_PIXELS:
        raise _build_size_error(location, MAX_IMAGE_PIXELS)
    pages = [_decode_page(page) for page in ImageSequence.Iterator(image)]
    codes = pages[0] if len(pages) == 1 else np.stack(pages)
    return Mask(location, np.atleast_1d(codes.squeeze()), has_colours=len(image.getbands()) > 1)


def _decode_page(page: Image.Image) -> NDArray[Any]:
    """Return the grey levels, palette indices or packed colours of `page`."""
    if len(page.getbands()) > 1:
        return np.asarray(page.convert("RGBA")).view("<u4")[..., 0]
    return np.asarray(page.convert("L") if page.mode == "1" else page)


def _build_size_error(location: str, max_pixels: int) -> InputError:
    return InputError(
        location, f"the mask exceeds the limit of {max_pixels:,} pixels.", "Split it into tiles."
    )
