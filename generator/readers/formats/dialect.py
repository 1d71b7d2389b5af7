"""Splitting of delimited text into rows and cells. pyarrow parses every file, whatever its size."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyarrow import csv
lazy from pyarrow import compute

from ...data.arrays import IntArray
from ...errors import InputError
from ..limits import MAX_COLUMNS

# The Arrow type of a dictionary-encoded text column.
TEXT_TYPE = pa.dictionary(pa.int32(), pa.string())

_QUOTED_CELL = '"[^"]*(?:""[^"]*)*"'
# Text that has none of these substrings separates its cells with single spaces.
_IRREGULAR_SPACING_MARKERS = ("  ", "\t", " \n", "\n ", '"')


@dataclass(frozen=True)
class Dialect:
    """A way to split text into cells. Methods expect text that ends with a newline.

    Attributes:
        separator: The character between cells.
        uses_quotes: Whether double quotes enclose cells, as opposed to being ordinary characters.
        gap_pattern: For whitespace-aligned text, the pattern that `replace_gaps` converts to a tab.
    """

    separator: str
    uses_quotes: bool = True
    gap_pattern: str = ""

    def replace_gaps(self, text: str) -> str:
        """Return `text` with its lines trimmed and a tab for each gap outside quotes, if it is aligned."""
        if not self.gap_pattern:
            return text
        # Most such files have single spaces, and substring searches are much faster than the patterns below.
        padded_text = f"\n{text}"
        has_regular_spacing = not any(marker in padded_text for marker in _IRREGULAR_SPACING_MARKERS)
        if has_regular_spacing and re.fullmatch(self.gap_pattern, " "):
            return text.replace(" ", "\t")
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text)
        if self._has_quotes(text):
            return re.sub(f'("[^"\n]*")|{self.gap_pattern}', lambda match: match[1] or "\t", text)
        return re.sub(self.gap_pattern, "\t", text)

    def _has_quotes(self, text: str) -> bool:
        return self.uses_quotes and '"' in text

    @cached_property
    def _row_pattern(self) -> str:
        """The pattern of a correctly quoted row. pyarrow would merge any other with the rows after it."""
        cell = f' *(?:{_QUOTED_CELL} *|[^" \\n{self.separator}][^\\n{self.separator}]*)?'
        return f"{cell}(?:[{self.separator}]{cell})*\\n"

    def split_complete_rows(self, text: str) -> tuple[str, str]:
        """Return the correctly quoted rows at the start of `text`, and the remainder.

        The remainder starts at the first row with a quote that does not close at the end of a cell.
        """
        if not self._has_quotes(text):
            return text, ""
        complete_rows, remainder = self._split_at_invalid_quote(text)
        if '\\"' in remainder:
            # Spark escapes a quote with a backslash instead of doubling it.
            requoted = re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), remainder)
            requoted_rows, _ = self._split_at_invalid_quote(requoted)
            complete_rows += requoted_rows
            remainder = skip_lines(remainder, requoted_rows.count("\n"))
        return complete_rows, remainder

    def _split_at_invalid_quote(self, text: str) -> tuple[str, str]:
        valid_prefix_pattern = rf"\A(?:{self._row_pattern})*"
        remainder = compute.replace_substring_regex(_to_arrow_array(text), valid_prefix_pattern, "")[
            0
        ].as_py()
        valid_rows = text[: len(text) - len(remainder)]
        if ' "' in valid_rows:
            # pyarrow recognizes a quote only as the first character of a cell.
            valid_rows = re.sub(f"(?<![^\\n{self.separator}]) *({_QUOTED_CELL})", r"\1", valid_rows)
        return valid_rows, remainder

    def split_rows(self, text: str) -> list[str]:
        """Return the source text of each row, with its newline. A row may span several lines."""
        return re.findall(self._row_pattern if self._has_quotes(text) else ".*\n", text)

    def remove_empty_lines(self, text: str) -> tuple[str, IntArray]:
        """Return `text` without empty lines between rows, and each row's zero-based line offset in `text`."""
        if self._has_quotes(text):
            matches = re.findall(f"(\n*)(?!\n)({self._row_pattern})", text.rstrip("\n") + "\n")
            # The line counts of the gaps and of the rows alternate, so each even total is a row's offset.
            line_counts = [*(len(empty_lines), row.count("\n")) for empty_lines, row in matches]
            line_offsets = np.cumsum(line_counts)[::2].astype(np.int64)
            return "".join(row for _, row in matches), line_offsets
        newline_positions = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n"))
        line_lengths = np.diff(newline_positions, prepend=-1)
        return re.sub("\n\n+", "\n", text).lstrip("\n"), np.flatnonzero(line_lengths > 1)

    def parse_columns(
        self, text: str, width: int, type_by_index: Mapping[int, pa.DataType], decimal_mark: str = "."
    ) -> tuple[dict[int, pa.Array], list[csv.InvalidRow]]:
        """Return the columns in `type_by_index` of the rows that have `width` cells, and the other rows."""
        ragged_rows: list[csv.InvalidRow] = []

        def skip_ragged_row(row: csv.InvalidRow) -> str:
            ragged_rows.append(row)
            return "skip"

        data = text.encode()
        type_by_name = {str(index): column_type for index, column_type in type_by_index.items()}
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(map(str, range(width)))
            ),
            csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if self.uses_quotes else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_ragged_row,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=type_by_name,
                include_columns=list(type_by_name),
                decimal_point=decimal_mark,
            ),
        )
        arrays = [column.combine_chunks() for column in table.columns]
        return dict(zip(type_by_index, arrays, strict=True)), ragged_rows

    def parse_rows(self, text: str) -> list[list[str]]:
        """Return the cells of each row of `text`, whatever its width. An empty line has no cells."""
        row_texts = self.split_rows(text)
        if not row_texts:
            return []
        row_indices_by_width = self._group_rows_by_width(text, len(row_texts))
        max_width = max(row_indices_by_width)
        if max_width > MAX_COLUMNS:
            message = f"a row has {max_width:,} cells, which exceeds the limit of {MAX_COLUMNS:,}."
            raise InputError("", message, "Save fewer columns.")
        # pyarrow parses only rows of one width at a time.
        cells_by_row_index: dict[int, list[str]] = {}
        for width, row_indices in row_indices_by_width.items():
            rows = self._parse_uniform_rows([row_texts[index] for index in row_indices], width)
            cells_by_row_index.update(zip(row_indices, rows, strict=True))
        return [[] if row == "\n" else cells_by_row_index[index] for index, row in enumerate(row_texts)]

    def _group_rows_by_width(self, text: str, row_count: int) -> dict[int, list[int]]:
        """Return the indices of the rows of `text` that have each number of cells."""
        # Parsing a single column makes pyarrow report the width of every wider row.
        _, wide_rows = self.parse_columns(text, 1, {0: TEXT_TYPE})
        row_indices_by_width = defaultdict(list)
        for row in wide_rows:
            row_indices_by_width[row.actual_columns].append(row.number - 1)
        if single_cell_indices := set(range(row_count)).difference(*row_indices_by_width.values()):
            row_indices_by_width[1] = sorted(single_cell_indices)
        return row_indices_by_width

    def _parse_uniform_rows(self, row_texts: Sequence[str], width: int) -> list[list[str]]:
        """Return the cells of `row_texts`, which all have `width` cells."""
        # pyarrow reserves a buffer of the text's size for each column, so the cells are parsed as one column.
        text = "".join(row_texts)
        if self._has_quotes(text):
            cell_pattern = f"((?:{_QUOTED_CELL})?[^\\n{self.separator}]*)[\\n{self.separator}]"
            cell_lines = "\n".join(re.findall(cell_pattern, text)) + "\n"
        else:
            cell_lines = text.replace(self.separator, "\n")
        arrays, _ = self.parse_columns(cell_lines, 1, {0: pa.string()})
        cells = arrays[0].to_pylist()
        return [cells[start : start + width] for start in range(0, len(cells), width)]


# Whitespace-aligned text whose cells may contain single spaces.
WIDE_GAP_DIALECT = Dialect("\t", gap_pattern=r"[ \t]{2,}")
WHITESPACE_DIALECT = Dialect("\t", gap_pattern=r"[ \t]+")
# Text in which a quote is a token of its own.
UNQUOTED_WHITESPACE_DIALECT = Dialect("\t", uses_quotes=False, gap_pattern=r"[ \t]+")


def skip_lines(text: str, line_count: int) -> str:
    """Return `text` without its first `line_count` lines."""
    return text.split("\n", line_count)[-1]


def _to_arrow_array(text: str) -> pa.Array:
    """Return an array whose only string is `text`. Unlike `pa.array`, this does not import pandas."""
    data = pa.py_buffer(text.encode())
    offsets = pa.py_buffer(np.array([0, data.size], np.int32))
    return pa.Array.from_buffers(pa.string(), 1, [None, offsets, data])
