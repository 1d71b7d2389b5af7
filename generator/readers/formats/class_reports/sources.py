"""Tables for the inputs that hold per-class results, which are found before any cell is split."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from ....errors import InputError
from ...context import ReadContext
from ..memory_tables import GridTable
from ..stream import TextStream
from ..table import RowUnit, Table
from .parsers import iter_mapping_reports
from .scan import ClassResultCandidates, scan_text

# A larger file is not searched. The indented JSON of a report on 25,000 classes has about 4 MB.
MAX_SEARCHED_BYTES = 5_000_000
_MEMORY_INPUT_NAME = "data"


class ClassResultTable(GridTable):
    """An input with per-class results.

    Attributes:
        candidates: The results.
        plain_table: The input as any other would be read, if that is possible. It may hold a matrix.
    """

    def __init__(
        self,
        name: str,
        context: ReadContext,
        candidates: ClassResultCandidates,
        plain_table: Table | None = None,
    ) -> None:
        super().__init__(name, context, [[name]], RowUnit.LINE)
        self.candidates = candidates
        self.plain_table = plain_table


def open_text_with_results(
    stream: TextStream, context: ReadContext, open_plain_table: Callable[[TextStream, ReadContext], Table]
) -> Table:
    """Return the table that `open_plain_table` gives, within a ClassResultTable if the text has results."""
    candidates = ClassResultCandidates()
    if stream.path.stat().st_size <= MAX_SEARCHED_BYTES:
        # The plain table reports any error in the text.
        with suppress(InputError):
            candidates = scan_text(stream.read_text(MAX_SEARCHED_BYTES), stream.name)
    if not candidates:
        return open_plain_table(stream, context)
    plain_table = None
    with suppress(InputError):
        table = open_plain_table(stream, context)
        plain_table = table if table.head else None
    return ClassResultTable(stream.name, context, candidates, plain_table)


def convert_output_dict(mapping: Mapping[object, object], context: ReadContext) -> Table | None:
    """Return the table of the `output_dict` in `mapping`, or None if it has none."""
    nested_items = {key: value for key, value in mapping.items() if not isinstance(value, list)}
    reports = list(iter_mapping_reports(nested_items, _MEMORY_INPUT_NAME))
    return ClassResultTable(_MEMORY_INPUT_NAME, context, ClassResultCandidates(reports)) if reports else None


def convert_table_stack(array: np.ndarray, name: str, context: ReadContext) -> Table | None:
    """Return the table of `array` if it holds counts in the shape (classes, 2, 2), and otherwise None."""
    if array.shape[1:] != (2, 2) or array.dtype.kind not in "iuf":
        return None
    candidates = scan_text(json.dumps(array.tolist()), name)
    return ClassResultTable(name, context, candidates) if candidates else None
