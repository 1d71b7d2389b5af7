"""The files that `evalsheet init` creates."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..config.project import PROJECT_FILE_NAME
from ..config.resources import Resources
from ..errors import InputError, quote_value


def create_project(directory: Path) -> list[Path]:
    """Copy the starter project into `directory`, and return the paths of the new files."""
    [template_directory] = Resources().find_layers("templates/project")
    file_names = (PROJECT_FILE_NAME, "example-results.csv")
    return _copy_files({directory / name: template_directory / name for name in file_names})


def create_language(directory: Path, code: str) -> list[Path]:
    """Copy the built-in language `code`, or else English, into a project, and return the new paths."""
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", code):
        raise InputError("", f"{quote_value(code)} is not a language code.", "Give one such as fr or pt-BR.")
    resources = Resources()
    [source_directory] = resources.find_layers(f"templates/locales/{code}") or resources.find_layers(
        "templates/locales/en"
    )
    target_directory = directory / "templates/locales" / code
    return _copy_files({target_directory / path.name: path for path in sorted(source_directory.iterdir())})


def _copy_files(source_by_target: Mapping[Path, Path]) -> list[Path]:
    """Copy each source to its target and return the targets. Nothing is written if any target exists."""
    for target in source_by_target:
        if target.exists():
            raise InputError(str(target), "this file already exists.", "Edit it, or name another directory.")
    for target, source in source_by_target.items():
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())
        except OSError as error:
            raise InputError(
                str(target), f"can't write here ({error.strerror}).", "Name another directory."
            ) from None
    return list(source_by_target)
