"""Validation of an author's settings, from a project file or from Python."""

import datetime
import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, quote_value, suggest_choice
from .metadata import ALL_LANGUAGES, IMAGE_MEDIA_TYPES, NOTE_TOPICS, AuthorNote, ReportMetadata, Translated
from .resources import Resources, read_text

METADATA_KEYS = (
    "title",
    "model_name",
    "dataset",
    "authors",
    "date",
    "sample",
    "class_names",
    "notes",
    "remarks",
    "sign_off",
    "logo",
    "accent",
)

# Takes a raw value and its dotted key.
type _Parser[T] = Callable[[object, str], T]


def parse_metadata(table: Mapping[str, object], resources: Resources, location: str) -> ReportMetadata:
    """Return the metadata in `table`, ignoring keys outside `METADATA_KEYS`. Errors name `location`."""
    parser = _MetadataParser(resources, location)
    parse_translated_text = parser.make_translated_parser(parser.parse_text)
    parse_translated_note = parser.make_translated_parser(parser.parse_note)
    parsers: dict[str, _Parser[Any]] = {
        "title": parse_translated_text,
        "model_name": parse_translated_text,
        "dataset": parse_translated_text,
        "authors": _make_list_parser(parser.parse_text),
        "date": parser.parse_date,
        "sample": parser.make_translated_parser(parser.parse_noun_forms),
        "class_names": parser.make_table_parser(parse_translated_text),
        "notes": parser.make_table_parser(parse_translated_note, NOTE_TOPICS),
        "remarks": parser.make_table_parser(parse_translated_note),
        "sign_off": _make_list_parser(parse_translated_text),
        "logo": parser.parse_logo,
        "accent": parser.parse_colour,
    }
    return ReportMetadata(**{key: parsers[key](value, key) for key, value in table.items() if key in parsers})


def _make_list_parser[T](parse_item: _Parser[T]) -> _Parser[tuple[T, ...]]:
    """Return a parser of a list of items, or of a single one."""

    def parse_list(value: object, key: str) -> tuple[T, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(parse_item(item, key) for item in items)

    return parse_list


@dataclass(frozen=True)
class _MetadataParser:
    """Each `parse_` method takes a raw value and its dotted key, and raises InputError if it is invalid."""

    resources: Resources
    location: str

    def _build_error(self, key: str, expected: str) -> InputError:
        return InputError(self.location, f"the value of {quote_value(key)} is invalid.", f"Give {expected}.")

    def parse_text(self, value: object, key: str) -> str:
        if not isinstance(value, str) or not value.strip():
            raise self._build_error(key, "text in double quotes")
        return value

    def parse_date(self, value: object, key: str) -> datetime.date | str:
        return value if isinstance(value, datetime.date) else self.parse_text(value, key)

    def parse_noun_forms(self, value: object, key: str) -> tuple[str, ...]:
        forms = _make_list_parser(self.parse_text)(value, key)
        if len(forms) not in (1, 2):
            raise self._build_error(key, 'a word, or its singular and plural: ["biopsy", "biopsies"]')
        return forms

    def parse_note(self, value: object, key: str) -> AuthorNote:
        """Return a note from its Markdown text, or from the file that `value` names."""
        text = self.parse_text(str(value) if isinstance(value, Path) else value, key)
        path = self.resources.resolve_path(text)
        if isinstance(value, Path) or _is_note_file_name(text, path):
            root_directory = self.resources.project_directory or path.parent
            return AuthorNote(read_text(path), str(path), path.parent, root_directory)
        directory = self.resources.resolve_path("")
        return AuthorNote(text, f"{self.location}, {key}" if self.location else key, directory, directory)

    def parse_logo(self, value: object, key: str) -> Path:
        path = self.resources.resolve_path(str(value))
        if path.suffix.lower() not in IMAGE_MEDIA_TYPES:
            raise self._build_error(key, "the name of an SVG, PNG or JPEG file")
        if not path.is_file():
            raise InputError(
                str(path), "the logo file does not exist.", f"Check the value of {quote_value(key)}."
            )
        return path

    def parse_colour(self, value: object, key: str) -> str:
        """Return a hexadecimal colour with six digits."""
        colour = str(value)
        if re.fullmatch(r"#[0-9a-fA-F]{3}", colour):
            return "#" + "".join(2 * digit for digit in colour[1:])
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
            raise self._build_error(key, 'a colour such as "#17569c"')
        return colour

    def make_table_parser[T](
        self, parse_item: _Parser[T], valid_names: Sequence[str] = ()
    ) -> _Parser[dict[str, T]]:
        """Return a parser of a table, whose keys must be among `valid_names` if there are any."""

        def parse_table(value: object, key: str) -> dict[str, T]:
            if not isinstance(value, Mapping):
                raise self._build_error(key, "a table of keys and values")
            for name in value:
                if valid_names and name not in (*valid_names, ALL_LANGUAGES):
                    message = f"there is no key {quote_value(f'{key}.{name}')}."
                    raise InputError(self.location, message, suggest_choice(str(name), valid_names))
            return {
                unicodedata.normalize("NFC", str(name)): parse_item(item, f"{key}.{name}")
                for name, item in value.items()
            }

        return parse_table

    def make_translated_parser[T](self, parse_item: _Parser[T]) -> _Parser[Translated[T]]:
        """Return a parser of one value for all languages, or of a table of values by language."""
        parse_table = self.make_table_parser(parse_item, self.resources.list_languages())

        def parse_translated(value: object, key: str) -> Translated[T]:
            if value and isinstance(value, Mapping):
                return Translated(parse_table(value, key))
            return Translated({ALL_LANGUAGES: parse_item(value, key)})

        return parse_translated


def _is_note_file_name(text: str, path: Path) -> bool:
    """Return whether `text` is the name of a Markdown file, and not a sentence that ends in one."""
    if not text.endswith(".md") or "\n" in text:
        return False
    # A sentence has a space or, in Japanese, kana directly before the file name.
    is_sentence = re.search(r"^[^/\\]*\s|[\u3000-\u30ff][A-Za-z]", text)
    return not is_sentence or os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a long sentence)
