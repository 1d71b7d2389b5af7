"""A preview server on the loopback interface that rebuilds when the source files change."""

import sys
import threading
import time
import traceback
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, override
from urllib.parse import urlsplit

from ..build import build_reports
from ..config.build_config import BuildConfig
from ..config.options import Options
from ..config.project import PROJECT_FILE_NAME, require_input, resolve_build_config
from ..errors import InputError
from ..figures.jobs import load_matplotlib
from ..workers import CachingExecutor, open_process_pool
from ..writers.html.preview import render_preview_overlay
from ..writers.html.writer import INDEX_FILE_NAME
from .console import analyse_reports
from .watch import list_source_paths, watch_paths

_LOOPBACK_ADDRESS = "127.0.0.1"
# Pages poll this path, and reload when its content changes.
_BUILD_ID_PATH = "/.build"


class _PreviewServer(ThreadingHTTPServer):
    """`build_id` identifies the latest build, and `error_message` is non-empty if that build failed."""

    build_id = ""
    error_message = ""

    def publish_build(self, error_message: str) -> None:
        """Record a finished build and print its outcome. The first one starts the server."""
        is_first_build = not self.build_id
        self.error_message = error_message
        self.build_id = str(time.time_ns())
        if error_message:
            print(error_message, file=sys.stderr)
        if is_first_build:
            threading.Thread(target=self.serve_forever, daemon=True).start()
            url = f"http://{_LOOPBACK_ADDRESS}:{self.server_port}/"
            print(f"Previewing at {url} until you press Ctrl-C.", flush=True)
        elif not error_message:
            print("Rebuilt.", flush=True)


class _PreviewHandler(SimpleHTTPRequestHandler):
    """Serves the preview. Every HTML response, even a 404, reloads after the next build."""

    server: _PreviewServer
    # Without these, the types depend on the operating system's registry.
    extensions_map = {".md": "text/markdown", ".csv": "text/csv", ".tex": "text/plain", ".bib": "text/plain"}  # noqa: RUF012

    @override
    def parse_request(self) -> bool:
        """Reject any Host but the loopback interface, which prevents DNS rebinding."""
        if not super().parse_request():
            return False
        is_local = urlsplit(f"//{self.headers.get('Host', '')}").hostname in (_LOOPBACK_ADDRESS, "localhost")
        if not is_local:
            self.send_error(HTTPStatus.FORBIDDEN)
        return is_local

    @override
    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        if urlsplit(self.path).path.endswith("/"):
            path /= INDEX_FILE_NAME
        if self.path == _BUILD_ID_PATH:
            self._send_html(HTTPStatus.OK, self.server.build_id.encode())
        elif path.exists() and path.suffix != ".html":
            super().do_GET()
        else:
            self._send_page(path)

    def _send_page(self, path: Path) -> None:
        """Send the page at `path` with the reload script, and with any error over it."""
        build_id = self.server.build_id
        error_message = self.server.error_message
        heading = "The build failed" if error_message else "No such page"
        file_names = []
        if path.is_file():
            status = HTTPStatus.OK
            page = path.read_bytes()
        else:
            status = HTTPStatus.NOT_FOUND
            page = b""
            if not error_message:
                error_message = "The latest build has no page at this address."
                file_names = _list_entry_files(Path(self.directory))
        overlay = render_preview_overlay(build_id, heading, error_message, file_names)
        self._send_html(status, page + overlay.encode(errors="backslashreplace"))

    def _send_html(self, status: HTTPStatus, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)

    @override
    def guess_type(self, path: str | PathLike[str]) -> str:
        """Return the media type of `path`, with the charset if it is text. Every text file is UTF-8."""
        media_type = super().guess_type(path)
        is_text = media_type.startswith("text/") or media_type.endswith(("/json", "+xml"))
        return f"{media_type}; charset=utf-8" if is_text else media_type

    @override
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    @override
    def log_message(self, format: str, *args: Any) -> None:
        """Log no requests, which would hide the build's messages."""


def _list_entry_files(output_directory: Path) -> list[str]:
    """Return the relative paths of the index pages or, in a build without HTML, of all files."""
    paths = [path.relative_to(output_directory) for path in output_directory.rglob("*") if path.is_file()]
    # The manifest and the staging directory are hidden.
    paths = [path for path in paths if not path.parts[0].startswith(".")]
    index_paths = [path for path in paths if path.name == INDEX_FILE_NAME]
    return [
        path.as_posix() for path in sorted(index_paths or paths, key=lambda path: (len(path.parts), path))
    ]


def serve_preview(files: tuple[str, ...], raw_options: Mapping[str, object], port: int) -> None:
    """Serve the report until interrupted. It is built in a temporary directory, not the published one."""
    require_input(files)
    # An invalid option can't be corrected by editing a file, so it ends the command.
    Options.from_raw(raw_options)
    with (
        open_process_pool(2, load_matplotlib) as process_pool,
        TemporaryDirectory(prefix="evalsheet-") as directory,
        _bind_server(port, directory) as server,
    ):
        try:
            # Most edits change no figure.
            _rebuild_on_changes(files, raw_options, Path(directory), CachingExecutor(process_pool), server)
        finally:
            if server.build_id:
                server.shutdown()


def _rebuild_on_changes(
    files: tuple[str, ...],
    raw_options: Mapping[str, object],
    output_directory: Path,
    process_executor: Executor,
    server: _PreviewServer,
) -> None:
    """Build, wait for a change, and repeat. A file is always watched before it is read."""
    watched_paths = {Path(name) for name in files or [PROJECT_FILE_NAME]}
    while True:
        with watch_paths(watched_paths) as changes:
            config = None
            error_message = ""
            try:
                config = replace(resolve_build_config(files, raw_options), output_directory=output_directory)
                source_paths = list_source_paths(config)
            except InputError as error:
                error_message = str(error)
                # Only the error names a file that keeps the project from loading.
                source_paths = (
                    watched_paths | {Path(error.location)} if Path(error.location).suffix else watched_paths
                )
            if source_paths != watched_paths:
                watched_paths = source_paths
                continue
            if config:
                error_message = _try_build(config, process_executor)
            server.publish_build(error_message)
            next(changes)


def _try_build(config: BuildConfig, process_executor: Executor) -> str:
    """Build the reports, and return the error message, which is empty on success."""
    try:
        build_reports(config, analyse_reports(config), process_executor)
    except InputError as error:
        return str(error)
    except BrokenExecutor:
        raise
    except Exception:
        return traceback.format_exc()
    return ""


def _bind_server(port: int, directory: str) -> _PreviewServer:
    try:
        return _PreviewServer((_LOOPBACK_ADDRESS, port), partial(_PreviewHandler, directory=directory))
    except OSError as error:
        message = f"can't listen on port {port} ({error.strerror})."
        raise InputError("", message, "Choose another with --port.") from None
