"""Reading templates, and locating an error among the templates that a project overrides.

A traceback can't show whose error it is: a project's template calls evalsheet's code, and a built-in template
calls a project's macros. So a failed job is run again with only the built-in templates. If that run fails
too, its error propagates. Otherwise `build_template_error` names the project's file.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

_HINT = "Correct the template, or remove it to use the built-in one."


class TemplateFrame(NamedTuple):
    """A template's line in the call stack of an error."""

    path: Path
    line_number: int


def read_template(path: Path) -> str:
    """Return the source of a template. Raise InputError if it is unreadable or not UTF-8."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        message = f"the template is not valid UTF-8 (byte 0x{error.object[error.start]:02X})."
        raise InputError(f"{path}, line {line_number}", message, "Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(str(path), f"can't read the template ({error.strerror}).", _HINT) from None


def build_template_error(
    description: str,
    frames: Sequence[TemplateFrame],
    project_paths: Sequence[Path],
    run_without: Callable[[Collection[Path]], object],
) -> InputError:
    """Return the InputError for a job that fails only with the project's templates.

    Args:
        description: The text of the original error.
        frames: The template lines in the error's call stack, innermost first.
        project_paths: The project's files that the job used, the likeliest cause first.
        run_without: Runs the job again without the given project files.
    """
    location = _locate_error(frames, project_paths, run_without)
    return InputError(location, f"template error: {description.rstrip('.')}.", _HINT)


def _locate_error(
    frames: Sequence[TemplateFrame],
    project_paths: Sequence[Path],
    run_without: Callable[[Collection[Path]], object],
) -> str:
    """Return the file that caused the error, with its line number if the file is in `frames`."""
    if frames and frames[0].path in project_paths:
        faulty_path: Path | None = frames[0].path
    else:
        faulty_path = _find_faulty_path(project_paths, run_without)
    if faulty_path is None:
        return ", ".join(map(str, project_paths))
    for frame in frames:
        if frame.path == faulty_path:
            return f"{frame.path}, line {frame.line_number}"
    return str(faulty_path)


def _find_faulty_path(
    project_paths: Sequence[Path], run_without: Callable[[Collection[Path]], object]
) -> Path | None:
    """Return the first path without which the job succeeds, or None if no single file is the cause."""
    if len(project_paths) == 1:
        return project_paths[0]
    for path in project_paths:
        with suppress(Exception):
            run_without([path])
            return path
    return None
