"""Lookup of templates, static files and languages. A project's files override the built-in ones."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ..errors import InputError


@dataclass(frozen=True)
class Resources:
    """Resolves resource names such as `static/report.css`, in the package and in `project_directory`."""

    project_directory: Path | None = None

    def resolve_path(self, name: str) -> Path:
        """Return the path of a user's file, relative to the project or else to the working directory."""
        return (self.project_directory or Path()) / name

    def find_layers(self, name: str) -> list[Path]:
        """Return the existing files or directories for a resource: the built-in one, then the project's."""
        package, _, relative_path = name.partition("/")
        candidates = [Path(str(files(f"evalsheet.{package}")), relative_path)]
        if self.project_directory:
            candidates.append(self.project_directory / name)
        return [path for path in candidates if path.exists()]

    def list_languages(self) -> list[str]:
        """Return the codes of the built-in languages, followed by those that the project adds."""
        paths = (*sorted(root.iterdir()) for root in self.find_layers("templates/locales"))
        return list(dict.fromkeys(path.name for path in paths if path.is_dir() and path.name[0].isalpha()))

    def read_resource(self, name: str) -> str:
        """Return the text of a resource, preferring the project's. It is empty if the resource is missing."""
        layers = self.find_layers(name)
        return read_text(layers[-1]) if layers else ""


def read_text(path: Path) -> str:
    """Return the text of a UTF-8 file, or raise InputError."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError:
        raise InputError(str(path), "the file is not valid UTF-8.", "Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(str(path), f"can't read this file ({error.strerror}).", "Check its name.") from None
