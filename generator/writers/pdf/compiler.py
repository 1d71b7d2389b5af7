"""Compiling a Typst template. Run as a program, this module compiles one pickled job from stdin."""

import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Collection, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

lazy import typst

from ...config.metadata import IMAGE_MEDIA_TYPES
from ...config.resources import Resources
from ...errors import InputError
from ...figures.images import load_image
from ...i18n.fonts import Fonts
from ..template_errors import TemplateFrame, build_template_error, read_template
from ..writer import WriterContext
from .fonts import resolve_typst_fonts

PIXELS_PER_INCH = 300
# Matches the file name and line number of each source excerpt in a Typst diagnostic.
_DIAGNOSTIC_LOCATION = re.compile(r"^ *┌─ (.+):(\d+):\d+$", re.MULTILINE)

type TypstFormat = Literal["pdf", "svg", "png"]
type PdfStandard = Literal["a-2a", "ua-1"]

# The id of the process that first ran Typst. Its threads don't survive a fork, so a child would deadlock.
_get_typst_process_id = cache(os.getpid)


@dataclass(frozen=True)
class TypstJob:
    """The inputs of one compilation.

    Attributes:
        template_name: The entry point, a file name in `templates/pdf/`.
        document_json: What the template receives as `sys.inputs.document`.
        images: The image files that the template can read, by the name that it uses.
    """

    resources: Resources
    template_name: str
    document_json: str
    fonts: Fonts
    images: Mapping[str, Path]
    output_format: TypstFormat
    pdf_standards: tuple[PdfStandard, ...]


class _CompilationError(Exception):
    """A failed compilation, with the template lines in its call stack, innermost first."""

    def __init__(self, message: str, frames: list[TemplateFrame]) -> None:
        super().__init__(message)
        self.frames = frames


def submit_compilation(
    context: WriterContext,
    template_name: str,
    data: Mapping[str, object],
    fonts: Fonts,
    *,
    images: Mapping[str, Path] = frozendict(),
    output_format: TypstFormat = "pdf",
    pdf_standards: tuple[PdfStandard, ...] = (),
) -> Future[bytes]:
    """Start compiling a template on a thread. `data` is passed as JSON; see TypstJob for the rest."""
    document_json = json.dumps(data, ensure_ascii=False)
    job = TypstJob(
        context.resources, template_name, document_json, fonts, images, output_format, pdf_standards
    )
    return context.thread_executor.submit(_dispatch_job, job)


def _dispatch_job(job: TypstJob) -> bytes:
    """Run `job` in this process or, if the process was forked after Typst had run, in a new one."""
    if _get_typst_process_id() == os.getpid():
        return _run_job(job)
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = pickle.loads(subprocess.check_output(command, input=pickle.dumps(job), env=environment))
    if isinstance(result, InputError):
        raise result
    return bytes(result)


def _run_job(job: TypstJob) -> bytes:
    """Return the output of `job`. An error in a project's template, image or font raises InputError."""
    try:
        return _compile_template(job)
    except _CompilationError as error:
        raise _convert_error(job, error) from None


def _convert_error(job: TypstJob, error: _CompilationError) -> InputError:
    """Convert `error` to InputError, blaming the project's templates if recompiling without them works."""
    _, *project_directories = job.resources.find_layers("templates/pdf")
    project_paths = [path for directory in project_directories for path in _list_files(directory)]
    if not project_paths:
        return _build_content_error(job, error)
    try:
        _compile_template(job, excluded_paths=project_paths)
    except _CompilationError as built_in_error:
        return _build_content_error(job, built_in_error)

    if "UTF-8" in str(error):
        # Typst reports where the file is imported. Reading it raises an error with the invalid line.
        for path in project_paths:
            if path.suffix == ".typ":
                read_template(path)
    return build_template_error(
        str(error), error.frames, project_paths, lambda excluded_paths: _compile_template(job, excluded_paths)
    )


def _build_content_error(job: TypstJob, error: _CompilationError) -> InputError:
    message = f"Typst failed to compile the {job.output_format.upper()} output: {error}."
    return InputError("", message, "Check the project's images and any --font.")


def _compile_template(job: TypstJob, excluded_paths: Collection[Path] = ()) -> bytes:
    """Compile `job` in a temporary directory, which is all that a template can read."""
    typst_fonts = resolve_typst_fonts(job.document_json, job.fonts)
    # The project's directory comes last, so its files override the built-in ones.
    template_paths = {
        path.name: path
        for directory in job.resources.find_layers("templates/pdf")
        for path in _list_files(directory)
        if path not in excluded_paths
    }
    with TemporaryDirectory(prefix="evalsheet-") as root_directory:
        for file_name, path in {**template_paths, **job.images}.items():
            is_image = path.suffix.lower() in IMAGE_MEDIA_TYPES
            data = load_image(path).data if is_image else path.read_bytes()
            Path(root_directory, file_name).write_bytes(data)
        try:
            output = typst.compile(
                Path(root_directory, job.template_name),
                font_paths=typst_fonts,
                sys_inputs={"document": job.document_json},
                timestamp=_read_source_date_epoch(),
                format=job.output_format,
                ppi=PIXELS_PER_INCH,
                pdf_standards=list(job.pdf_standards),
            )
        except typst.TypstError as error:
            raise _CompilationError(error.message, _parse_frames(error.diagnostic, template_paths)) from None
    if not isinstance(output, bytes):
        raise _CompilationError(f"an image must have 1 page, but this output has {len(output)}", [])
    return output


def _list_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.iterdir() if path.is_file())


def _parse_frames(diagnostic: str, template_paths: Mapping[str, Path]) -> list[TemplateFrame]:
    """Return the template lines that a Typst diagnostic cites, innermost first."""
    return [
        TemplateFrame(template_paths[Path(file_name).name], int(line_number))
        for file_name, line_number in _DIAGNOSTIC_LOCATION.findall(diagnostic)
        if Path(file_name).name in template_paths
    ]


def _read_source_date_epoch() -> int | None:
    """Return the timestamp of a reproducible build, or None for the current time."""
    value = os.environ.get("SOURCE_DATE_EPOCH", "")
    return int(value) if value.isdecimal() else None


def main() -> None:
    """Read a pickled TypstJob from stdin, and write its pickled output or InputError to stdout."""
    result: bytes | InputError
    try:
        result = _run_job(pickle.load(sys.stdin.buffer))
    except InputError as error:
        result = error
    sys.stdout.buffer.write(pickle.dumps(result))


if __name__ == "__main__":
    main()
