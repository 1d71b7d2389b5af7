"""Parsing of the project file, `evalsheet.toml`, into a BuildConfig."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
lazy import difflib

from ..errors import InputError, quote_value, suggest_choice
from .build_config import BuildConfig, ReportConfig
from .metadata import ALL_LANGUAGES
from .metadata_parser import METADATA_KEYS, parse_metadata
from .options import OPTION_SPECS, Options
from .resources import Resources, read_text

PROJECT_FILE_NAME = "evalsheet.toml"
FORMAT_VERSION = 1

_REPORT_KEYS = ("slug", *OPTION_SPECS, *METADATA_KEYS, "input")
_TOP_LEVEL_KEYS = ("format_version", "output", "report", *_REPORT_KEYS)
# A report's entries in these tables are merged with the inherited entries.
_MERGED_KEYS = ("class_names", "notes", "remarks")
_UNKNOWN_KEY_HINT = "Each option of evalsheet build --help is a key, with _ in place of -."
_WINDOWS_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)

type _TomlTable = dict[str, Any]


def resolve_build_config(files: tuple[str, ...], raw_options: Mapping[str, object]) -> BuildConfig:
    """Return the build that a command's arguments describe.

    `files` are results files or one project file. If it is empty, the project in the working directory is
    used. `raw_options` override a project's options.
    """
    require_input(files)
    is_project = not files or (len(files) == 1 and files[0].endswith(".toml"))
    if not is_project:
        return BuildConfig((ReportConfig(files, Options.from_raw(raw_options)),))
    config = load_project(Path(files[0] if files else PROJECT_FILE_NAME))
    reports = [
        replace(report, options=report.options.with_raw_options(raw_options)) for report in config.reports
    ]
    return replace(config, reports=tuple(reports))


def require_input(files: Sequence[str]) -> None:
    """Raise InputError if `files` is empty and the working directory has no project file."""
    if not files and not Path(PROJECT_FILE_NAME).exists():
        hint = "Name a results file (evalsheet build results.csv), or start a project with evalsheet init."
        raise InputError("", f"no file was named, and there is no {PROJECT_FILE_NAME} here.", hint)


def load_project(path: Path) -> BuildConfig:
    """Return the validated contents of the project file at `path`."""
    location = str(path)
    resources = Resources(path.parent)
    try:
        top_level = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = "Correct that line. Text and non-Latin keys need quotes."
        raise InputError(location, f"this isn't valid TOML: {error}.", hint) from None
    _validate_keys(top_level, _TOP_LEVEL_KEYS, location)
    _validate_version(top_level.pop("format_version", None), location)
    output_directory = path.parent / str(top_level.pop("output", "report"))
    site_metadata = parse_metadata(top_level, resources, location)

    report_tables = _collect_report_tables(top_level, location)
    is_site = len(report_tables) > 1 or any("slug" in table for table in report_tables.values())
    inherited = _select_inherited_keys(top_level) if is_site else top_level
    reports = tuple(
        _parse_report(_merge_tables(inherited, table), is_site, resources, report_location)
        for report_location, table in report_tables.items()
    )
    _validate_unique_slugs(reports, resources, location)
    return BuildConfig(reports, output_directory, site_metadata, path)


def _collect_report_tables(top_level: _TomlTable, location: str) -> dict[str, _TomlTable]:
    """Return each report's table by its location. A top-level `input` that none inherits is a report too."""
    tables = top_level.get("report", [])
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        hint = "Start each report with the line [[report]]."
        raise InputError(location, "`report` must be a list of tables.", hint)
    report_tables = {f"{location}, report {number}": table for number, table in enumerate(tables, 1)}
    for report_location, table in report_tables.items():
        _validate_keys(table, _REPORT_KEYS, report_location)
    if not tables or ("input" in top_level and all("input" in table for table in tables)):
        top_level_report: _TomlTable = {key: top_level[key] for key in ("slug", "title") if key in top_level}
        return {location: top_level_report} | report_tables
    if "slug" in top_level:
        raise InputError(
            location, "the top-level `slug` belongs to no report.", "Move it under a [[report]]."
        )
    return report_tables


def _select_inherited_keys(top_level: _TomlTable) -> _TomlTable:
    """Return what a site's reports inherit. The top-level title and introduction belong to its index."""
    notes = {topic: note for topic, note in top_level.get("notes", {}).items() if topic != "introduction"}
    return {key: value for key, value in top_level.items() if key not in ("title", "slug")} | {"notes": notes}


def _merge_tables(inherited: _TomlTable, report_table: _TomlTable) -> _TomlTable:
    """Return `inherited` overridden by `report_table`.

    A class's names are merged by language. A note is replaced in all languages, so that they agree.
    """
    merged = inherited | report_table
    for key in _MERGED_KEYS:
        if key in inherited and isinstance(report_table.get(key), dict):
            merged[key] = inherited[key] | report_table[key]
    class_names = merged.get("class_names")
    for label, inherited_names in inherited.get("class_names", {}).items():
        if isinstance(class_names, dict) and isinstance(class_names[label], dict):
            if not isinstance(inherited_names, dict):
                inherited_names = {ALL_LANGUAGES: inherited_names}
            class_names[label] = inherited_names | class_names[label]
    return merged


def _validate_keys(table: _TomlTable, valid_keys: Sequence[str], location: str) -> None:
    for key in table:
        if key not in valid_keys:
            matches = difflib.get_close_matches(key, valid_keys, n=1)
            hint = suggest_choice(key, matches) if matches else _UNKNOWN_KEY_HINT
            raise InputError(location, f"there is no key {quote_value(key)}.", hint)


def _validate_version(version: object, location: str) -> None:
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            location, f"format_version {version} is from a newer evalsheet.", "Upgrade evalsheet."
        )
    if version != FORMAT_VERSION:
        hint = f"Start the file with the line format_version = {FORMAT_VERSION}."
        raise InputError(location, "format_version is missing or unknown.", hint)


def _validate_unique_slugs(reports: Sequence[ReportConfig], resources: Resources, location: str) -> None:
    """Raise InputError if a slug equals another slug or a language code, ignoring case."""
    slugs = [report.slug.casefold() for report in reports]
    language_codes = [code.casefold() for code in resources.list_languages()]
    for slug in slugs:
        if slugs.count(slug) > 1 or slug in language_codes:
            message = f"the directory name {quote_value(slug)} is taken by another report or a language."
            raise InputError(location, message, "Give each report a unique `slug`.")


def _parse_report(table: _TomlTable, is_site: bool, resources: Resources, location: str) -> ReportConfig:
    """Return a report's configuration, with its paths resolved from the project's directory."""

    def resolve_path(name: str) -> str:
        return str(resources.resolve_path(name))

    inputs = [table["input"]] if isinstance(table.get("input"), str) else table.get("input")
    if not (inputs and isinstance(inputs, list) and all(isinstance(name, str) for name in inputs)):
        hint = 'Add a line such as input = "results.csv".'
        raise InputError(location, "`input` doesn't name a results file.", hint)
    raw_options = {
        key: value for key, value in table.items() if key in OPTION_SPECS and key not in METADATA_KEYS
    }
    options = Options.from_raw(raw_options, location)
    # `images` names a directory with masks, and otherwise a column.
    has_image_directory = bool(options.truth) and resources.resolve_path(options.truth or "").is_dir()
    options = replace(
        options,
        truth=resolve_path(options.truth) if options.truth else options.truth,
        images=resolve_path(options.images) if has_image_directory and options.images else options.images,
        font=tuple(map(resolve_path, options.font)),
        cost=resolve_path(options.cost_file) if options.cost_file else options.cost,
    )
    slug = _parse_slug(table.get("slug"), inputs[0], location) if is_site else ""
    return ReportConfig(
        tuple(map(resolve_path, inputs)), options, parse_metadata(table, resources, location), slug
    )


def _parse_slug(raw_slug: object, input_path: str, location: str) -> str:
    """Return a valid directory name: `raw_slug`, or by default the stem of `input_path`."""
    if raw_slug is None:
        slug = re.sub(r"[^\w-]+", "-", Path(input_path).name.partition(".")[0])
        if _WINDOWS_DEVICE_NAME.fullmatch(slug):
            return f"{slug}-report"
    else:
        slug = str(raw_slug)
    if _WINDOWS_DEVICE_NAME.fullmatch(slug):
        message = f"{quote_value(slug)} is not a valid directory name on Windows."
        raise InputError(location, message, "Choose another `slug`.")
    if not re.fullmatch(r"\w[\w-]{0,79}", slug):
        hint = "Set `slug` to at most 80 letters, digits and hyphens."
        raise InputError(location, f"{quote_value(slug)} is not a valid directory name.", hint)
    return slug
