"""The stages of a build: from analyses to documents, to files, to the output directory."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from .analysis.export import encode_metrics_json
from .analysis.focus import select_focused_results
from .analysis.study import Analysis
from .caches import clear_caches_on_exit
from .config.build_config import BuildConfig, ReportConfig
from .config.command_line import format_build_command
from .config.resources import Resources
from .document.context import build_context
from .document.layout import Medium
from .document.site import Listing, build_site_index
from .document.title_block import build_titled_document
from .errors import InputError, quote_value, suggest_choice
from .report_builder import ReportBuilder, build_data_files, build_language_links, move_to_directory
from .workers import InlineExecutor, open_thread_pool
from .writers.formats import FORMATS
from .writers.html.writer import INDEX_FILE_NAME, HtmlWriter
from .writers.output_directory import write_output_directory
from .writers.writer import OutputFile, PageLinks, WriterContext, resolve_files

SINGLE_FILE_SUFFIXES = {
    ".json",
    *(Path(output_format.file_name).suffix for output_format in FORMATS.values()),
} - {".zip"}
_FILE_SUFFIXES = (*SINGLE_FILE_SUFFIXES, ".csv", ".tex", ".png", ".zip")
_MAX_THREAD_COUNT = 4


@clear_caches_on_exit()
def build_reports(
    config: BuildConfig, analyses: Sequence[Analysis], process_executor: Executor | None = None
) -> list[str]:
    """Write the output directory, and return the paths of its files.

    `analyses` has one item for each report of `config`. Figures are drawn in `process_executor`, or by
    default in this process.
    """
    output_directory = config.output_directory
    if output_directory.suffix.lower() in _FILE_SUFFIXES and not output_directory.is_dir():
        hint = "Name a directory, and choose its contents with --format."
        raise InputError(
            str(output_directory), "the output must be a directory, but this names a file.", hint
        )
    _validate_config(config, analyses)
    with open_thread_pool(min(os.cpu_count() or 1, _MAX_THREAD_COUNT)) as thread_executor:
        writer_context = WriterContext(
            config.resources, process_executor or InlineExecutor(), thread_executor
        )
        return write_output_directory(output_directory, _render_all_files(config, analyses, writer_context))


@clear_caches_on_exit()
def render_single_file(
    suffix: str, report: ReportConfig, analysis: Analysis
) -> tuple[bytes, dict[str, bytes]]:
    """Return the report in its first language as one file with `suffix`, and its images by file name."""
    if suffix == ".json":
        return encode_metrics_json(analysis), {}
    _validate_config(BuildConfig((report,)), [analysis])
    # Of several formats with this suffix, a requested one comes first.
    candidates = [FORMATS[name] for name in (*report.options.format, *FORMATS)]
    output_format = next(candidate for candidate in candidates if candidate.file_name.endswith(suffix))
    command = format_build_command(report.inputs, report.options, analysis.study.redacted_filters)
    context = build_context(analysis, report.metadata, report.options.lang[0], command=command)
    # A single file has no further pages, so a report of many classes or results is shortened as in print.
    medium = Medium.PRINT if context.layout.has_subpages else output_format.medium
    content = output_format.build_content(replace(context.with_medium(medium), has_data_files=False))
    with open_thread_pool() as thread_executor:
        writer = output_format.create_writer(WriterContext(Resources(), InlineExecutor(), thread_executor))
        files = dict(resolve_files(writer.render_files(content, output_format.file_name, PageLinks())))
    return files.pop(output_format.file_name), files


def _validate_config(config: BuildConfig, analyses: Sequence[Analysis]) -> None:
    """Raise InputError for an unknown format, metric, class or result in `--focus`.

    Reports inherit shared settings, so a class or a metric need only occur in one of them.
    """
    models = [*analysis.models for analysis in analyses]
    class_labels = dict.fromkeys([*model.classes for model in models])
    metric_ids = sorted(
        {metric.id for model in models for metric in (*model.class_metrics, *model.overall_metrics)}
    )
    for report, analysis in zip(config.reports, analyses, strict=True):
        select_focused_results(analysis, report.options.focus)
        for name in report.options.format:
            if name not in FORMATS:
                raise InputError(
                    "", f"there is no format {quote_value(name)}.", suggest_choice(name, FORMATS)
                )
        for metric_id in report.options.metrics:
            if metric_id not in metric_ids:
                message = f"these results have no metric {quote_value(metric_id)}."
                raise InputError("", message, suggest_choice(metric_id, metric_ids))
        for key, table in (
            ("class_names", report.metadata.class_names),
            ("remarks", report.metadata.remarks),
        ):
            for label in table:
                if label not in class_labels:
                    message = (
                        f"the key {quote_value(f'{key}.{label}')} matches nothing: the results have no class "
                        f"{quote_value(label)}."
                    )
                    hint = f"Correct or remove it. {suggest_choice(label, class_labels)}"
                    raise InputError(str(config.project_file or ""), message, hint)


def _render_all_files(
    config: BuildConfig, analyses: Sequence[Analysis], writer_context: WriterContext
) -> Iterator[OutputFile]:
    """Yield the files of every report, and then the pages that link to them."""
    builders = []
    for report, analysis in zip(config.reports, analyses, strict=True):
        data_files = build_data_files(analysis, report)
        builder = ReportBuilder(
            config, report, analysis, {key: file.path for key, file in data_files.items()}
        )
        builders.append(builder)
        yield from move_to_directory(
            report.slug, chain(builder.render_files(writer_context), data_files.values())
        )
    first_report = config.reports[0]
    if first_report.slug:
        yield from _render_site_indexes(config, builders, HtmlWriter(writer_context))
    elif "html" in first_report.options.format:
        entries = [
            (
                build_titled_document(builders[0].build_context(code), []),
                builders[0].list_download_urls(f"{code}/", ""),
            )
            for code in first_report.options.lang
        ]
        yield OutputFile(INDEX_FILE_NAME, lambda: HtmlWriter(writer_context).render_landing_page(entries))


def _render_site_indexes(
    config: BuildConfig, builders: Sequence[ReportBuilder], html_writer: HtmlWriter
) -> Iterator[OutputFile]:
    """Yield an index of all reports in each language that any of them has, and the landing page."""
    language_codes = dict.fromkeys([*report.options.lang for report in config.reports])
    links = PageLinks(build_language_links(language_codes, config.resources))
    indexes = []
    for code in language_codes:
        listings = {builder.report.slug: _build_listing(builder, code) for builder in builders}
        index = build_site_index(config.metadata, listings)
        indexes.append(index)
        yield from move_to_directory(code, html_writer.render_files(index, INDEX_FILE_NAME, links))
    yield OutputFile(INDEX_FILE_NAME, html_writer.render_landing_page([(index, {}) for index in indexes]))


def _build_listing(builder: ReportBuilder, language_code: str) -> Listing:
    """Return a report's entry in an index. A report that lacks the language is linked in its first one."""
    options = builder.report.options
    is_translated = language_code in options.lang
    report_url = f"../{quote(builder.report.slug)}/"
    language_url = f"{report_url}{language_code if is_translated else options.lang[0]}/"
    main_format = FORMATS["html" if "html" in options.format else options.format[0]]
    return Listing(
        builder.build_context(language_code),
        language_url + main_format.file_name,
        builder.list_download_urls(language_url, report_url),
        is_translated,
    )
