"""Loading and validation of the message catalog in a language's directory."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from ..config.resources import Resources, read_text
from ..errors import InputError, escape_unprintable, format_values, quote_value, suggest_choice

# One string, or one for each plural category.
type Message = str | dict[str, str]
# Messages by dotted key. The key of an explanation is `explain.<its heading>`.
type Catalog = dict[str, Message]

# Matches `{name}` and `{name:unit}`.
PLACEHOLDER_PATTERN = re.compile(r"\{(\w+)(?::(\w+))?\}")
_EXPLANATION_HEADING_PATTERN = re.compile(r"^## +(\S+) *$", re.MULTILINE)
_PLURAL_CATEGORIES = {"zero", "one", "two", "few", "many", "other"}
# A key under one of these prefixes overrides the message that the rest of the key names.
_VARIANT_PREFIXES = ("clinical.", "map.", "homonym.", "plain.")
# Each language defines its own keys here: its reusable terms and units, and what its variants override.
_LANGUAGE_SPECIFIC_PREFIXES = (
    "terms.",
    "units.",
    "counters.",
    "after.",
    "runs.units.",
    "segmentation.terms.",
    "segmentation.units.",
    *_VARIANT_PREFIXES,
)
_NO_FALLBACK_PREFIXES = (*_VARIANT_PREFIXES, "terms.plural")
_MAX_LISTED_KEYS = 40


def load_catalog(code: str, resources: Resources) -> tuple[Catalog, list[str]]:
    """Return the messages of the language `code`, and warnings about the project's own directory for it.

    That directory may define a new language or override a few messages, and may predate this release. Its
    invalid messages are ignored, and missing ones fall back to English.

    Raises:
        InputError: If there is no language `code`, or one of its files is malformed.
    """
    available_codes = resources.list_languages()
    if code not in available_codes:
        raise InputError(
            "", f"there is no language {quote_value(code)}.", suggest_choice(code, available_codes)
        )
    resource_name = f"templates/locales/{code}"
    built_in_directories = Resources().find_layers(resource_name)
    built_in_messages = _read_built_in_catalog(built_in_directories[0]) if built_in_directories else {}
    project_directories = resources.find_layers(resource_name)[len(built_in_directories) :]
    if not project_directories:
        return dict(built_in_messages), []
    return _merge_project_catalog(built_in_messages, project_directories[0])


def _load_english_catalog() -> Catalog:
    catalog, _ = load_catalog("en", Resources())
    return catalog


def _merge_project_catalog(built_in_messages: Catalog, directory: Path) -> tuple[Catalog, list[str]]:
    """Return `built_in_messages` overridden by the valid messages in `directory`, and the warnings."""
    project_messages = _read_catalog(directory)
    fallback_messages = {
        key: message
        for key, message in _load_english_catalog().items()
        if not key.startswith(_NO_FALLBACK_PREFIXES)
    }
    full_catalog = fallback_messages | built_in_messages | project_messages
    errors = dict(find_message_errors(project_messages, full_catalog))
    valid_messages = {key: message for key, message in project_messages.items() if key not in errors}
    messages = built_in_messages | valid_messages

    warnings = [f"{quote_value(key)} was ignored: {error}." for key, error in errors.items()]
    missing_keys = [
        key
        for key in fallback_messages
        if key not in messages and not key.startswith(_LANGUAGE_SPECIFIC_PREFIXES)
    ]
    if missing_keys:
        warnings.append(f"Falling back to English for {format_values(missing_keys, _MAX_LISTED_KEYS)}.")
    located_warnings = [escape_unprintable(f"{directory}: {warning}") for warning in warnings]
    return fallback_messages | messages, located_warnings


def _read_catalog(directory: Path) -> Catalog:
    """Return the messages and the explanations in `directory`. Both files are optional."""
    catalog: Catalog = {}
    if (messages_path := directory / "messages.toml").exists():
        catalog |= _read_messages(messages_path)
    if (explanations_path := directory / "explanations.md").exists():
        catalog |= _read_explanations(explanations_path)
    return catalog


_read_built_in_catalog = cache(_read_catalog)


def _read_messages(path: Path) -> Catalog:
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(path), f"the file is not valid TOML: {error}.", "Correct that line.") from None
    return dict(_flatten_table(table, "", path))


def _read_explanations(path: Path) -> Catalog:
    """Return the body of each `## heading` section in `path`, under the key `explain.heading`."""
    _preamble, *parts = _EXPLANATION_HEADING_PATTERN.split(read_text(path))
    headings = parts[::2]
    bodies = parts[1::2]
    return {f"explain.{heading}": body.strip() for heading, body in zip(headings, bodies, strict=True)}


def _flatten_table(table: Mapping[str, object], key_prefix: str, path: Path) -> Iterator[tuple[str, Message]]:
    """Yield the dotted key and the message of each entry in a nested TOML `table`, read from `path`."""
    for name, value in table.items():
        key = key_prefix + name
        if isinstance(value, str):
            yield key, value
        elif not isinstance(value, dict):
            message = f"the value of {quote_value(key)} is not text; expected a TOML string."
            raise InputError(str(path), message, "Put it in double quotes.")
        elif _is_plural_table(value):
            yield key, value
        else:
            yield from _flatten_table(value, f"{key}.", path)


def _is_plural_table(table: Mapping[str, object]) -> bool:
    if not table or not table.keys() <= _PLURAL_CATEGORIES:
        return False
    return all(isinstance(form, str) for form in table.values())


def find_message_errors(messages: Catalog, full_catalog: Catalog) -> Iterator[tuple[str, str]]:
    """Yield the key and the error of each of `messages` that is incompatible with its English counterpart.

    `full_catalog` supplies the terms and the units that `messages` may refer to.
    """
    english = _load_english_catalog()
    for key, message in messages.items():
        if error := _find_message_error(key, message, full_catalog, english):
            yield key, error


def _find_message_error(key: str, message: Message, full_catalog: Catalog, english: Catalog) -> str | None:
    is_override = key.startswith((*_VARIANT_PREFIXES, "runs.units.")) and key not in english
    base_key = key.partition(".")[2] if is_override else key
    defining_catalog = full_catalog if key.startswith(_LANGUAGE_SPECIFIC_PREFIXES) else english
    if base_key not in defining_catalog:
        return "there is no message with this key"
    if isinstance(message, dict) and "other" not in message:
        return "it has no `other` plural form"

    expected_names = {"n"} if "units." in key else _collect_argument_names(english.get(base_key, ""), english)
    actual_names = _collect_argument_names(message, full_catalog)
    if unknown_names := actual_names - expected_names:
        return f"it has the unknown placeholder {format_values(sorted(unknown_names))}"
    if missing_names := expected_names - actual_names:
        return f"it lacks the placeholder {format_values(sorted(missing_names))}"

    units = {unit for _, unit in _find_placeholders(message) if unit}
    if unknown_units := {unit for unit in units if f"units.{unit}" not in full_catalog}:
        return f"the unit {format_values(sorted(unknown_units))} is not defined under [units]"
    return None


def _find_placeholders(message: Message) -> list[tuple[str, str]]:
    """Return the name and the unit, which may be empty, of each placeholder in any form of `message`."""
    text = message if isinstance(message, str) else " ".join(message.values())
    return PLACEHOLDER_PATTERN.findall(text)


def _collect_argument_names(message: Message, catalog: Catalog) -> set[str]:
    """Return the names of the placeholders in `message` that the caller fills, not terms of `catalog`."""
    return {
        name for name, _ in _find_placeholders(message) if f"terms.{name[0].lower()}{name[1:]}" not in catalog
    }
