"""The entry point of the command."""

import gc
import io
import os
import sys
import traceback
from concurrent.futures import BrokenExecutor

import click

from ..errors import InputError
from .commands import command_group
from .exit_status import ExitStatus


def main() -> None:
    """Run the command in `sys.argv`, and turn its errors into messages and exit statuses."""
    # No large matrices are multiplied, and starting BLAS's threads is slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's default pool retains freed memory, which NumPy then can't reuse.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A build allocates many objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    # A run needs only some readers, sections and writers, so each of our imports waits for its first use.
    sys.set_lazy_imports_filter(lambda importer, name, fromlist: (importer or "").startswith("evalsheet."))
    sys.set_lazy_imports("all")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        command_group(prog_name="evalsheet", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(ExitStatus.INVALID_INPUT)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(ExitStatus.INVALID_INPUT)
    except OSError as error:
        print(InputError(error.filename or "", f"{error.strerror or error}."), file=sys.stderr)
        sys.exit(ExitStatus.INVALID_INPUT)
    except click.Abort:
        sys.exit(ExitStatus.INTERRUPTED)
    except BrokenExecutor:
        print("A worker process was terminated, possibly for lack of memory.", file=sys.stderr)
        sys.exit(ExitStatus.CRASHED)
    except Exception:
        traceback.print_exc()
        sys.exit(ExitStatus.CRASHED)
