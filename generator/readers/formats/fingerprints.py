"""Hashing of ids to numbers between 0 and 1, so that a small sample of a long column reveals duplicates."""

import math

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
lazy from pyarrow import compute

from ...data.arrays import FloatArray
from .batch import Cells, to_text_column

# Only the last bytes of an id are hashed. A collision costs an exact check, never a wrong result.
_MAX_HASHED_BYTES = 128
_WORD_BYTES = 8
# 2**64 divided by the golden ratio, the odd multiplier of Fibonacci hashing.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def compute_fingerprints(cells: Cells | pa.Array) -> FloatArray:
    """Return a uniformly distributed number in [0, 1) for each of `cells`. Equal cells get equal numbers."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iu":
        return _hash_rows(cells.astype(np.uint64)[:, None])
    if isinstance(cells, pa.Array):
        return _hash_rows(_convert_strings_to_words(cells))
    column = to_text_column(cells)
    suffixes = [value.encode(errors="replace")[-_MAX_HASHED_BYTES:] for value in column.values]
    padded_suffixes = np.array(suffixes, f"S{_MAX_HASHED_BYTES}")
    words = padded_suffixes.view(np.uint64).reshape(-1, _MAX_HASHED_BYTES // _WORD_BYTES)
    return _hash_rows(words)[column.codes]


def _convert_strings_to_words(strings: pa.Array) -> NDArray[np.uint64]:
    """Return the last bytes of each of `strings` as a row of zero-padded 64-bit words."""
    max_byte_count = compute.max(compute.binary_length(strings)).as_py() or 1
    if max_byte_count > _MAX_HASHED_BYTES:
        strings = compute.binary_slice(strings.view(pa.binary()), -_MAX_HASHED_BYTES, 2**30).view(pa.string())
        max_byte_count = _MAX_HASHED_BYTES
    words_per_row = math.ceil(max_byte_count / _WORD_BYTES)
    padded_strings = compute.ascii_rpad(strings, words_per_row * _WORD_BYTES, "\0")
    _validity, _offsets, data_buffer = padded_strings.buffers()
    return np.frombuffer(data_buffer, np.uint64, len(strings) * words_per_row).reshape(-1, words_per_row)


def _hash_rows(words: NDArray[np.uint64]) -> FloatArray:
    """Return a multiplicative hash in [0, 1) of each row of `words`. Padding words contribute nothing."""
    odd_numbers = np.arange(1, 2 * words.shape[1], 2, dtype=np.uint64)
    word_hashes = words * (_HASH_MULTIPLIER * odd_numbers)
    row_hashes = ((word_hashes ^ (word_hashes >> 32)) * _HASH_MULTIPLIER).sum(axis=1)
    row_hashes = (row_hashes ^ (row_hashes >> 29)) * _HASH_MULTIPLIER
    # The top 53 bits fit exactly in a float.
    fingerprints: FloatArray = (row_hashes >> 11) / 2**53
    return fingerprints
