"""The number of pixels with each pair of an actual and a predicted label, in one image."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import IntArray, encode_keys
from ...errors import InputError
from .decoding import Mask

# A mask with more labels is a photograph or a map of scores.
MAX_LABELS_PER_MASK = 2_000
# The temporary arrays of a chunk fit in a processor's cache.
_CHUNK_PIXELS = 2**18

# The pixel count of each actual and predicted label.
type PixelCounts = Counter[tuple[str, str]]


def count_label_pairs(truth: Mask, prediction: Mask) -> PixelCounts:
    """Return the confusion matrix of two masks. Its memory use does not depend on their size.

    Raises:
        InputError: The shapes differ, or a mask does not hold labels.
    """
    if truth.codes.shape != prediction.codes.shape:
        raise InputError(
            prediction.location,
            f"the mask has the shape {prediction.codes.shape}, but {truth.location} has {truth.codes.shape}.",
            "Save each prediction as one label a pixel, at the size of its true mask.",
        )
    chunks = np.nditer(
        [truth.codes, prediction.codes], ["external_loop", "buffered"], buffersize=_CHUNK_PIXELS
    )
    code_counts = Counter[tuple[int, int]]()
    for actual, predicted in chunks:
        # Neighbouring pixels mostly have the same labels, so runs are counted and not pixels.
        is_run_start = np.ones(len(actual), dtype=bool)
        np.not_equal(actual[1:], actual[:-1], out=is_run_start[1:])
        is_run_start[1:] |= predicted[1:] != predicted[:-1]
        run_starts = np.flatnonzero(is_run_start)
        actual_codes, actual_indices = _encode_codes(actual[run_starts], truth)
        predicted_codes, predicted_indices = _encode_codes(predicted[run_starts], prediction)
        cell_counts = np.bincount(
            actual_indices * len(predicted_codes) + predicted_indices, np.diff(run_starts, append=len(actual))
        )
        cells = np.flatnonzero(cell_counts)
        rows, columns = np.divmod(cells, len(predicted_codes))
        pairs = zip(actual_codes[rows].tolist(), predicted_codes[columns].tolist(), strict=True)
        code_counts.update(dict(zip(pairs, cell_counts[cells].astype(np.int64).tolist(), strict=True)))
    return Counter(
        {
            (truth.format_label(actual_code), prediction.format_label(predicted_code)): count
            for (actual_code, predicted_code), count in code_counts.items()
        }
    )


def _encode_codes(codes: NDArray[Any], mask: Mask) -> tuple[NDArray[Any], IntArray]:
    """Return a sorted array that includes all of `codes`, and the index of each code in it."""
    if codes.dtype == np.uint8:
        return np.arange(int(codes.max()) + 1), codes.astype(np.int64)
    if codes.dtype.kind == "f" and (is_invalid := ~np.isfinite(codes) | (codes != np.rint(codes))).any():
        raise InputError(
            mask.location,
            f"the mask contains {codes[is_invalid][0]:g}; expected integer labels.",
            "Convert probabilities to labels with a threshold or argmax, and resize by nearest neighbour.",
        )
    integers = codes.astype(np.int64)
    minimum = integers.min()
    offsets, indices = encode_keys(integers - minimum)
    if len(offsets) > MAX_LABELS_PER_MASK:
        raise InputError(
            mask.location,
            f"the mask exceeds the limit of {MAX_LABELS_PER_MASK:,} distinct values.",
            "Check that it is a mask and not a photograph, and that it was resized by nearest neighbour.",
        )
    return offsets + minimum, indices
