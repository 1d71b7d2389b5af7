"""Decoding of a text file, optionally gzipped, in blocks of complete lines."""

import gzip
import io
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError, quote_value
from ..context import ProgressCallback
from ..limits import MAX_LINE_LENGTH

# Block sizes are in characters. A preview block serves to read the first rows of a file.
BLOCK_SIZE = 2_000_000
PREVIEW_BLOCK_SIZE = 20_000

_BYTE_ORDER_MARK = "\ufeff"
_ENCODINGS_HINT = (
    "Excel writes cp932 in Japan, cp949 in Korea, cp1252 in the West and utf-16 for Unicode Text."
)


def build_unreadable_file_error(name: str, error: OSError) -> InputError:
    """Return the InputError for an `error` that occurred while the file `name` was opened or read."""
    return InputError(name, f"can't read the file ({error.strerror}).", "Check its name and permissions.")


@dataclass(frozen=True)
class TextStream:
    """The text file at `path`, which error messages call `name`. Each read starts at the beginning."""

    path: Path
    name: str
    is_gzipped: bool
    encoding: str
    on_progress: ProgressCallback

    def iter_blocks(self, block_size: int = BLOCK_SIZE) -> Iterator[str]:
        """Yield the text in blocks of `block_size` characters, each extended to the end of its last line."""
        try:
            for index, block in enumerate(self._iter_decoded_blocks(block_size)):
                # NUL characters indicate a binary file, or UTF-16 decoded as UTF-8.
                if "\0" in block:
                    raise UnicodeError
                yield block.removeprefix(_BYTE_ORDER_MARK) if index == 0 else block
        except LookupError:
            message = f"--encoding {quote_value(self.encoding)} is not a known text encoding."
            raise InputError("", message, _ENCODINGS_HINT) from None
        except UnicodeError:
            hint = f"Name its encoding with --encoding, or save it as UTF-8. {_ENCODINGS_HINT}"
            raise InputError(self.name, f"the file is not valid {self.encoding} text.", hint) from None
        except EOFError, gzip.BadGzipFile, zlib.error:
            message = "the gzip data is truncated or damaged."
            raise InputError(self.name, message, "Copy or save the file again.") from None
        except OSError as error:
            raise build_unreadable_file_error(self.name, error) from None

    def _iter_decoded_blocks(self, block_size: int) -> Iterator[str]:
        file_size = self.path.stat().st_size
        with self.path.open("rb") as raw_file:
            binary_file = gzip.GzipFile(fileobj=raw_file) if self.is_gzipped else raw_file
            text_file = io.TextIOWrapper(binary_file, self.encoding)
            while block := text_file.read(block_size):
                rest_of_line = text_file.readline(MAX_LINE_LENGTH)
                if len(rest_of_line) == MAX_LINE_LENGTH:
                    message = f"a line is longer than the limit of {MAX_LINE_LENGTH:,} characters."
                    raise InputError(self.name, message, "Save one sample per line, as CSV or JSON Lines.")
                self.on_progress(self.name, raw_file.tell() / file_size)
                yield block + rest_of_line

    def read_first_block(self) -> str:
        """Return the first preview block that is not only whitespace, or '' if there is none."""
        return next((block for block in self.iter_blocks(PREVIEW_BLOCK_SIZE) if not block.isspace()), "")

    def read_text(self, max_length: float = math.inf) -> str:
        """Return the complete text. Raise InputError if it has more than `max_length` characters."""
        blocks = []
        length = 0
        for block in self.iter_blocks():
            blocks.append(block)
            length += len(block)
            if length > max_length:
                message = f"the text exceeds the limit of {max_length:,} characters for a printed table."
                raise InputError(self.name, message, "Save it as CSV.")
        return "".join(blocks)
