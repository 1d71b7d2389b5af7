"""The author's description of a report: its title, class names and notes, in each language."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

# The key in `Translated.values` of a value that applies to every language.
ALL_LANGUAGES = ""
IMAGE_MEDIA_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
NOTE_TOPICS = ("introduction", "data", "intended_use", "limitations", "conclusion")


@dataclass(frozen=True)
class Translated[T]:
    """A value by language code, in the order that the author wrote them."""

    values: Mapping[str, T] = frozendict()

    def get_for_language(self, language_code: str) -> T | None:
        """Return the value for a language or for all languages, or None if there is neither."""
        return self.values.get(language_code, self.values.get(ALL_LANGUAGES))

    def get_with_fallback(self, language_code: str) -> T | None:
        """Return the value for a language, falling back to the author's first language."""
        return self.get_for_language(language_code) or next(iter(self.values.values()), None)


@dataclass(frozen=True)
class AuthorNote:
    """A note's Markdown `source`, and the `location` that its errors name.

    Image paths are relative to `directory`, and must resolve inside `root_directory`.
    """

    source: str
    location: str
    directory: Path
    root_directory: Path


@dataclass(frozen=True)
class ReportMetadata:
    """The author's settings. The field names are keys of the project file.

    `sample` is the noun for one sample, optionally with its plural. `remarks` are notes by class label.
    `sign_off` lists the roles that sign the report.
    """

    title: Translated[str] = field(default_factory=Translated)
    model_name: Translated[str] = field(default_factory=Translated)
    dataset: Translated[str] = field(default_factory=Translated)
    authors: tuple[str, ...] = ()
    date: datetime.date | str | None = None
    sample: Translated[tuple[str, ...]] = field(default_factory=Translated)
    class_names: Mapping[str, Translated[str]] = frozendict()
    notes: Mapping[str, Translated[AuthorNote]] = frozendict()
    remarks: Mapping[str, Translated[AuthorNote]] = frozendict()
    sign_off: tuple[Translated[str], ...] = ()
    logo: Path | None = None
    accent: str | None = None
