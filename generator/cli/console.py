"""Reading and analysing the inputs on a terminal, with prompts, a progress bar and notices."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext

import click
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from ..analysis.study import Analysis, analyse_study
from ..config.build_config import BuildConfig
from ..config.command_line import build_public_names
from ..config.option_syntax import PROJECT_SYNTAX
from ..config.options import OPTION_SPECS, Options
from ..config.project import resolve_build_config
from ..data.study import Study
from ..document.presentation import resolve_presentation
from ..errors import (
    AmbiguousInputError,
    InputError,
    Resolution,
    escape_unprintable,
    format_arguments,
    quote_for_shell,
    quote_value,
)
from ..i18n.catalog import load_catalog
from ..i18n.translator import Translator
from ..readers.context import ProgressCallback, ReadContext
from ..readers.study import read_files
from .column_table import TABULATED_NOTE_KEYS, format_column_table

_PROGRESS_DELAY_SECONDS = 0.7
_MAX_INVALID_ANSWERS_LISTED = 3


def analyse_interactively(
    files: tuple[str, ...], raw_options: Mapping[str, object]
) -> tuple[BuildConfig, list[Analysis]]:
    """Return the build's configuration and analyses.

    With one report on a terminal, prompt on AmbiguousInputError and retry with the selected options.
    """
    added_arguments: list[str] = []
    while True:
        config = resolve_build_config(files, raw_options)
        try:
            analyses = analyse_reports(config)
            break
        except AmbiguousInputError as error:
            if not (sys.stdin.isatty() and sys.stderr.isatty()) or len(config.reports) > 1:
                raise
            resolution = _prompt_for_resolution(error)
            arguments = list(format_arguments(resolution.options))
            if all(argument in added_arguments for argument in arguments):
                raise
        added_arguments += arguments
        raw_options = {**raw_options, **_merge_resolution(resolution, config.reports[0].options)}
    if added_arguments:
        command = " ".join(["evalsheet", *map(quote_for_shell, sys.argv[1:]), *added_arguments])
        print(escape_unprintable(f"Next time, run: {command}"), file=sys.stderr)
    return config, analyses


def _prompt_for_resolution(error: AmbiguousInputError) -> Resolution:
    """Return the resolution that the user selects, or raise `error` if they select none."""
    print(InputError(error.location, error.message), file=sys.stderr)
    for number, choice in enumerate([*error.resolutions, "None of these: stop"], 1):
        print(escape_unprintable(f"  {number}. {choice}"), file=sys.stderr)
    selection: int = click.prompt("Which", type=click.IntRange(1, len(error.resolutions) + 1), err=True)
    if selection > len(error.resolutions):
        raise error
    return error.resolutions[selection - 1]


def _merge_resolution(resolution: Resolution, options: Options) -> dict[str, object]:
    """Return the raw options of `resolution`. A repeatable option keeps its values in `options` too."""
    raw_options = dict(resolution.options)
    for name, value in resolution.options.items():
        if OPTION_SPECS[name].is_repeatable:
            raw_options[name] = [*options.get_value(name), *OPTION_SPECS[name].parse_value(value)]
    return raw_options


def analyse_reports(config: BuildConfig) -> list[Analysis]:
    """Return each report's analysis. The errors of a project name its keys and not flags."""
    with PROJECT_SYNTAX.rewrite_errors() if config.project_file else nullcontext():
        return _analyse_with_notices(config)


def _analyse_with_notices(config: BuildConfig) -> list[Analysis]:
    """Return each report's analysis, printing to standard error what was inferred, merged or dropped."""
    for code in dict.fromkeys([*report.options.lang for report in config.reports]):
        _, warnings = load_catalog(code, config.resources)
        for warning in warnings:
            print(warning, file=sys.stderr)
    analyses = []
    for report in config.reports:
        with _open_progress_bar() as on_progress:
            context = ReadContext(report.options, on_progress, config.resources.project_directory)
            study = read_files(report.inputs, context, build_public_names(report.inputs, report.options))
        analyses.append(analyse_study(study, report.options))
        _print_reading_notices(study, context, report.slug)
    return analyses


def _print_reading_notices(study: Study, context: ReadContext, slug: str) -> None:
    task = next(iter(study.evaluations.values())).task
    translator = Translator("en", variants=resolve_presentation(task).message_variants)
    if slug:
        print(f"{slug}:", file=sys.stderr)
    if context.column_readings:
        print(format_column_table(context.column_readings, study.notes), file=sys.stderr)
    for note in study.notes:
        if not (context.column_readings and note.key in TABULATED_NOTE_KEYS):
            print(translator.translate_to_string(f"note.{note.key}", **note.placeholders), file=sys.stderr)
    if answers := context.invalid_answer_counts.most_common(_MAX_INVALID_ANSWERS_LISTED):
        listing = ", ".join(f"{quote_value(answer)} ({count:,})" for answer, count in answers)
        notice = f"Commonest invalid answers: {listing}. --map counts one as a class."
        print(escape_unprintable(notice), file=sys.stderr)


@contextmanager
def _open_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a callback that shows a progress bar on a terminal after `_PROGRESS_DELAY_SECONDS`."""
    start_time = time.monotonic()
    bar: Progress | None = None

    def update_progress(file_name: str, fraction_read: float) -> None:
        nonlocal bar
        if bar is None:
            if not sys.stderr.isatty() or time.monotonic() - start_time <= _PROGRESS_DELAY_SECONDS:
                return
            columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
            bar = exit_stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            bar.add_task("", total=1)
        description = f"Reading {escape_unprintable(file_name)}"
        bar.update(bar.task_ids[0], completed=fraction_read, description=description)

    with ExitStack() as exit_stack:
        yield update_progress
