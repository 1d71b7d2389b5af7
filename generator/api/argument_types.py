"""The types of the arguments."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import ArrayLike


class ArrowStream(Protocol):
    """A table or a column of Polars, Arrow or pandas."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


type Values = ArrayLike | Iterable[Any] | ArrowStream
type FilePath = str | os.PathLike[str]
# A class label, or a column's name or number.
type Label = str | float
# One text for all languages, or one for each.
type Text = str | Mapping[str, str]
type Note = str | Path | Mapping[str, str | Path]
