"""Conversion of Arrow arrays. It uses DLPack where it can, because `to_numpy` imports pandas."""

from typing import Any

import numpy as np
import pyarrow as pa

from ...data.arrays import IntArray
from ...data.column import Column
from .batch import Cells


def convert_arrow_array(array: pa.Array) -> Cells:
    """Return a dictionary array of strings as a Column, and any other `array` as a NumPy array."""
    if isinstance(array, pa.DictionaryArray):
        return Column(*unpack_dictionary_array(array))
    cells: Cells = array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)
    return cells


def unpack_dictionary_array(array: pa.DictionaryArray) -> tuple[list[Any], IntArray]:
    """Return the distinct values of `array`, and each row's index among them. A null becomes ''."""
    values = array.dictionary.to_pylist()
    indices = array.indices
    if array.null_count:
        indices = indices.cast("int64").fill_null(len(values))
        values.append("")
    return values, np.from_dlpack(indices).astype(np.int64)
