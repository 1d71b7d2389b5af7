"""Printed text, which has no fixed layout and can be split into cells in several ways."""

from collections.abc import Callable, Iterator
from typing import override

from ..context import ReadContext
from .dialect import WHITESPACE_DIALECT, WIDE_GAP_DIALECT
from .memory_tables import GridTable
from .printouts import (
    TextRows,
    has_pipe_table,
    parse_aligned_text,
    parse_nested_lists,
    parse_pipe_table,
    strip_line_prefixes,
    strip_table_borders,
)
from .table import RowUnit, Table


class PrintoutTable(GridTable):
    """The rows that `parse_printout` finds in `text`."""

    def __init__(
        self, name: str, context: ReadContext, text: str, parse_printout: Callable[[str], TextRows]
    ) -> None:
        super().__init__(name, context, parse_printout(text), RowUnit.LINE)
        self._text = text
        self._is_pipe_table = parse_printout is parse_pipe_table

    @override
    def iter_alternative_tables(self) -> Iterator[Table]:
        # A document with a pipe table may have its matrix elsewhere, as in a code block.
        if self._is_pipe_table:
            yield from iter_printout_tables(self._text, self.name, self.context)


def iter_printout_tables(text: str, name: str, context: ReadContext) -> Iterator[Table]:
    """Yield `text` split into cells in each layout in which a matrix may be printed."""
    text = strip_line_prefixes(text)
    aligned_dialects = (WIDE_GAP_DIALECT, WHITESPACE_DIALECT)
    for dialect in aligned_dialects:
        yield GridTable(name, context, parse_aligned_text(text, dialect), RowUnit.LINE)
    yield GridTable(name, context, parse_nested_lists(text))
    if has_pipe_table(text):
        yield GridTable(name, context, parse_pipe_table(text), RowUnit.LINE)
    borderless_text = strip_table_borders(text)
    if borderless_text != text:
        for dialect in aligned_dialects:
            yield GridTable(name, context, parse_aligned_text(borderless_text, dialect), RowUnit.LINE)
