"""The command that reproduces a report, and the file names that it publishes."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import format_arguments, join_option_values, quote_for_shell
from .options import OPTION_SPECS, Options

_PATH_OPTIONS = ("truth", "font", "cost", "images")
_FILTER_OPTIONS = ("where", "tune_on")
_METRICS_FILE_NAMES = ("metrics.json", "metrics.json.gz")
# These select output files, and change no number.
_OMITTED_OPTIONS = ("lang", "format")


def build_public_names(inputs: Sequence[str], options: Options) -> dict[str, str]:
    """Return the name to publish for each input path and each path in `options`.

    Directories are removed, except those that distinguish files with the same name, and the one that
    names the model of a `metrics.json` among other inputs.
    """
    paths = [*inputs, *filter(None, (options.truth, options.cost_file, *options.font))]
    if options.images and Path(options.images).is_dir():
        paths.append(options.images)
    parts_by_path = {path: Path(os.path.normpath(Path(path).absolute())).parts for path in paths}
    public_names = {}
    for path, parts in parts_by_path.items():
        same_name_paths = {other for other in parts_by_path.values() if other[-1] == parts[-1]}
        depth = 2 if len(inputs) > 1 and parts[-1] in _METRICS_FILE_NAMES else 1
        while len({other[-depth:] for other in same_name_paths}) < len(same_name_paths):
            depth += 1
        public_names[path] = "/".join(parts[-depth:])
    return public_names


def format_build_command(inputs: Sequence[str], options: Options, redacted_filters: Mapping[str, str]) -> str:
    """Return the command that gives the same numbers from the files under their public names.

    A filter in `redacted_filters` is replaced by its entry. The command is empty for data passed from Python,
    which has no `inputs`.
    """
    if not inputs:
        return ""
    public_names = build_public_names(inputs, options)
    arguments: dict[str, object] = {}
    for name, value in options.collect_non_defaults().items():
        if name in _OMITTED_OPTIONS:
            continue
        values = list(value) if isinstance(value, tuple) else [value]
        if name in _PATH_OPTIONS:
            values = [public_names.get(path, path) for path in values]
        if name in _FILTER_OPTIONS:
            values = [redacted_filters.get(text, text) for text in values]
        arguments[name] = join_option_values(values) if OPTION_SPECS[name].is_comma_separated else values
    # A file name that starts with a hyphen would be parsed as a flag.
    file_names = [quote_for_shell(re.sub("^-(?=.)", "./-", public_names[path])) for path in inputs]
    return " ".join(["evalsheet", "build", *file_names, *format_arguments(arguments)])
