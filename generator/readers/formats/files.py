"""Opening a file as a Table. The format is detected from the content, since file names are unreliable."""

import hashlib
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..context import ReadContext
from ..limits import MAX_PRINTOUT_LENGTH
from .class_reports.sources import open_text_with_results
from .delimited import DelimitedTable
from .dialect_detection import detect_dialect
from .json_documents import parse_json_document
from .json_records import open_json_lines
from .memory_tables import GridTable
from .npy import read_npy
from .parquet import ParquetTable
from .printout_table import PrintoutTable
from .printouts import detect_printout_parser, has_pipe_table, parse_pipe_table, strip_code_fences
from .stream import TextStream, build_unreadable_file_error
from .table import Table
from .workbooks import read_workbook

STANDARD_INPUT = "-"

_MAGIC_LENGTH = 8
# A zip archive (xlsx, ods) or an OLE compound file (xls).
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_MAGIC = b"PAR1\x15"
_NPY_MAGIC = b"\x93NUMPY"
_GZIP_MAGIC = b"\x1f\x8b"

_MARKDOWN_SUFFIXES = frozenset((".md", ".markdown"))
_JSON_LINES_START = re.compile(r"\{.*\}[ \t]*\n\s*\{")
_JSON_DOCUMENT_START = re.compile(r'\{\s*"|\[\s*(\{|"|\[\s*["{])')
_LINE_BREAK_SEARCH_BYTES = 1_000_000


@contextmanager
def ensure_regular_file(path: str) -> Iterator[Path]:
    """Yield a path that can be read more than once: `path`, or a temporary copy of stdin or a pipe.

    An InputError names `path` if it can't be opened or copied. Errors in the `with` block pass unchanged.
    """
    with ExitStack() as exit_stack:
        regular_path = Path(path)
        try:
            if path != STANDARD_INPUT and regular_path.is_file():
                regular_path.open("rb").close()
            else:
                regular_path = Path(exit_stack.enter_context(TemporaryDirectory()), "input")
                _copy_stream(path, regular_path)
        except OSError as error:
            raise build_unreadable_file_error(path, error) from None
        yield regular_path


def _copy_stream(path: str, copy_path: Path) -> None:
    """Copy standard input, or the pipe at `path`, to `copy_path`."""
    with copy_path.open("wb") as copy_file:
        if path == STANDARD_INPUT:
            shutil.copyfileobj(sys.stdin.buffer, copy_file)
        else:
            with Path(path).open("rb") as pipe:
                shutil.copyfileobj(pipe, copy_file)


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 digest of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_table(
    path: Path, name: str, context: ReadContext, is_recognisable: Callable[[Table], bool]
) -> Table:
    """Return the table in the file at `path`, which error messages call `name`.

    `is_recognisable` selects the sheet of a workbook that has several.
    """
    with path.open("rb") as file:
        magic = file.read(_MAGIC_LENGTH)
    if magic.startswith(_WORKBOOK_MAGIC):
        context.has_workbook = True
        return read_workbook(path, name, context, is_recognisable)
    if magic.startswith(_PARQUET_MAGIC):
        return ParquetTable(path, name, context)
    if magic.startswith(_NPY_MAGIC):
        return read_npy(path, name, context)
    stream = TextStream(
        path,
        name,
        is_gzipped=magic.startswith(_GZIP_MAGIC),
        encoding=context.options.encoding,
        on_progress=context.on_progress,
    )
    return open_text_with_results(stream, context, _open_text_table)


def _open_text_table(stream: TextStream, context: ReadContext) -> Table:
    """Return the table in `stream`, which is JSON Lines, JSON, a printout or delimited text."""
    first_block = stream.read_first_block()
    if not first_block:
        return GridTable(stream.name, context, [])
    suffixes = Path(stream.name.lower()).suffixes
    has_json_suffix = ".json" in suffixes
    if has_json_suffix and not _can_have_multiple_lines(stream):
        return _read_json_document(stream, context)

    sample = strip_code_fences(first_block).lstrip()
    is_commented_json_lines = ".jsonl" in suffixes and sample.startswith(("#", "//"))
    if is_commented_json_lines or _JSON_LINES_START.match(sample):
        return open_json_lines(stream, context)
    if has_json_suffix or _JSON_DOCUMENT_START.match(sample):
        return _read_json_document(stream, context)
    if parse_printout := detect_printout_parser(sample):
        text = strip_code_fences(stream.read_text(MAX_PRINTOUT_LENGTH))
        return PrintoutTable(stream.name, context, text, parse_printout)
    if _MARKDOWN_SUFFIXES.intersection(suffixes):
        # Prose before a table need not be valid delimited text.
        text = strip_code_fences(stream.read_text(MAX_PRINTOUT_LENGTH))
        if has_pipe_table(text):
            return PrintoutTable(stream.name, context, text, parse_pipe_table)
    return DelimitedTable(stream, detect_dialect(sample), context)


def _read_json_document(stream: TextStream, context: ReadContext) -> Table:
    return parse_json_document(strip_code_fences(stream.read_text()), stream.name, context)


def _can_have_multiple_lines(stream: TextStream) -> bool:
    """Return False if the file starts with one very long line, or is a single line, as JSON often is."""
    if stream.is_gzipped:
        return True
    with stream.path.open("rb") as file:
        return b"\n" in file.read(_LINE_BREAK_SEARCH_BYTES).strip()
