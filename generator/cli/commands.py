"""The commands. Their stages are imported lazily, since start-up dominates a small run."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..errors import escape_unprintable
from ..figures.jobs import load_matplotlib
from ..version import VERSION
from ..workers import open_process_pool
from .exit_status import ExitStatus
from .parameters import GroupedCommand, add_report_options, add_single_option, collect_raw_options
lazy from ..analysis.export import encode_metrics_json
lazy from ..analysis.requirements import Requirement, RequirementStatus
lazy from ..analysis.study import Analysis
lazy from ..build import build_reports
lazy from ..document.context import build_context
lazy from ..writers.terminal import render_terminal_text
lazy from .console import analyse_interactively
lazy from .serve import serve_preview
lazy from .starter import create_language, create_project


def _describe_requirement(requirement: Requirement) -> str:
    """Return a sentence on a `requirement` that is not met with confidence."""
    evaluation, group = requirement.model.evaluation, requirement.group
    subject = f"the requirement {requirement.rule}"
    if evaluation.test_set is not None:
        subject += f" on {evaluation.test_set}"
    if requirement.class_label is not None:
        subject += f" for the class {requirement.class_label}"
    if group is not None:
        subject += f" in the group {group.value}"
    if requirement.lacks_samples and not requirement.is_withheld:
        return f"{evaluation.name} can't be tested on {subject}: a class has no samples."
    verb = "fails" if requirement.status is RequirementStatus.FAILED else "passes, but not with confidence,"
    value = requirement.cited_value.estimate.number
    value_text = "undefined" if value is None else f"{value:.6g}"
    if requirement.is_withheld:
        value_text = "withheld"
    return f"{evaluation.name} {verb} {subject}: the value is {value_text}."


def _check_requirements(analyses: Sequence[Analysis]) -> None:
    """Print the requirements that are not met with confidence, and exit with status 1 if one failed."""
    has_failure = False
    for requirement in [*analysis.requirements for analysis in analyses]:
        if requirement.status is RequirementStatus.MET:
            continue
        has_failure |= requirement.status is RequirementStatus.FAILED
        print(escape_unprintable(_describe_requirement(requirement)), file=sys.stderr)
    if has_failure:
        sys.exit(ExitStatus.REQUIREMENT_FAILED)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="evalsheet")
def command_group() -> None:
    """Turn a classifier's results into a report that shows the arithmetic behind every metric.

    \b
    evalsheet build results.csv      write the report to report/
    evalsheet metrics results.csv    see the numbers here
    """


@command_group.command(cls=GroupedCommand)
@add_single_option("-o", "--output", type=Path, metavar="DIR", help="The output directory. Default: report.")
@add_report_options(include_output=True)
def build(files: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Write the report on a results file, or on the project in evalsheet.toml.

    A FILE holds predictions or a confusion matrix; - is standard input. Several files are compared as models.

    \b
    evalsheet build results.csv
    evalsheet build results.csv --lang en --format html,pdf,docx,xlsx
    evalsheet build matrix.csv --rows actual --labels cat,dog,fox
    evalsheet build results.csv --predicted baseline --predicted ours --by site
    """
    # Importing matplotlib takes as long as all the rest of a small report.
    with open_process_pool(1, load_matplotlib) as process_executor:
        config, analyses = analyse_interactively(files, collect_raw_options(options))
        config = replace(config, output_directory=output or config.output_directory)
        file_paths = build_reports(config, analyses, process_executor)
    entry_point = "index.html" if "index.html" in file_paths else ""
    entry_path = escape_unprintable(str(config.output_directory / entry_point))
    print(f"Wrote {len(file_paths):,} files. Open {entry_path}")
    _check_requirements(analyses)


@command_group.command(cls=GroupedCommand)
@click.option("--json", "as_json", is_flag=True, help="Print every number, unrounded, as JSON.")
@add_report_options(include_output=False)
def metrics(files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print the metrics, without building a report.

    \b
    evalsheet metrics results.csv
    evalsheet metrics results.csv --positive spam --json > metrics.json
    """
    config, analyses = analyse_interactively(files, collect_raw_options(options))
    for report, analysis in zip(config.reports, analyses, strict=True):
        if as_json:
            # One line a report, in UTF-8 whatever the console's encoding.
            sys.stdout.buffer.write(encode_metrics_json(analysis))
        else:
            code = report.options.lang[0] if options["lang"] else "en"
            context = build_context(analysis, report.metadata, code, config.resources)
            text = render_terminal_text(context, sys.stdout.isatty(), sys.stdout.encoding)
            print(f"\n{report.slug}\n{text}" if report.slug else text, end="")
        sys.stdout.flush()
    _check_requirements(analyses)


@command_group.command(cls=GroupedCommand)
@click.argument("directory", type=Path, default=".")
@add_single_option(
    "--language", metavar="CODE", help="Instead, start a new language from a copy of the English one."
)
def init(directory: Path, language: str | None) -> None:
    """Start a project: a commented evalsheet.toml that builds as it stands.

    \b
    evalsheet init my-report
    evalsheet init --language fr
    """
    created_paths = create_language(directory, language) if language else create_project(directory)
    for path in created_paths:
        print(f"Wrote {escape_unprintable(str(path))}")


@command_group.command(cls=GroupedCommand)
@add_single_option(
    "--port",
    type=click.IntRange(0, 65535),
    default=[8000],
    metavar="N",
    help="0 picks a free one. Default: 8000.",
)
@add_report_options(include_output=True)
def serve(files: tuple[str, ...], port: int, **options: Any) -> None:
    """Preview the report on this machine, and rebuild it whenever its files change.

    \b
    evalsheet serve
    evalsheet serve results.csv --lang en
    """
    serve_preview(files, collect_raw_options(options), port)
