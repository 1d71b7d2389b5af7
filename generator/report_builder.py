"""The files of one report: each format in each language, and the data files."""

import gzip
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from .analysis.export import encode_metrics_json
from .analysis.limits import MAX_CLASSES_PER_PAGE
from .analysis.study import Analysis, analyse_study
from .config.build_config import BuildConfig, ReportConfig
from .config.command_line import format_build_command
from .config.resources import Resources
from .data.study import Study
from .document.context import ReportContext, build_context
from .document.misclassified import iter_misclassified_rows
from .i18n.translator import Translator
from .workers import InlineExecutor
from .writers.csv_text import encode_csv
from .writers.formats import FORMATS
from .writers.html.writer import INDEX_FILE_NAME
from .writers.writer import LanguageLink, OutputFile, PageLinks, WriterContext, resolve_files

# GitHub rejects a file of over 100 MB.
MAX_UNCOMPRESSED_JSON_BYTES = 95_000_000


@dataclass(frozen=True)
class ReportBuilder:
    """Renders one report of a build. `data_file_names` has the name of each data file by its link's key."""

    config: BuildConfig
    report: ReportConfig
    analysis: Analysis
    data_file_names: Mapping[str, str]

    def build_context(self, language_code: str) -> ReportContext:
        """Return the report's context in a language. It shows the slug unless the title is unique."""
        report = self.report
        command = format_build_command(report.inputs, report.options, self.analysis.study.redacted_filters)
        context = build_context(self.analysis, report.metadata, language_code, self.config.resources, command)
        title = _resolve_title(report, language_code)
        all_titles = [_resolve_title(other, language_code) for other in self.config.reports]
        return context if title and all_titles.count(title) == 1 else context.with_slug(report.slug)

    def list_download_urls(self, language_directory_url: str, report_directory_url: str) -> dict[str, str]:
        """Return the URL of each downloadable file by its link's key, given the URLs of its directories."""
        format_urls = {
            name: language_directory_url + output_format.file_name
            for name, output_format in FORMATS.items()
            if name in self.report.options.format and output_format.file_name != INDEX_FILE_NAME
        }
        data_urls = {key: report_directory_url + name for key, name in self.data_file_names.items()}
        return format_urls | data_urls

    def render_files(self, writer_context: WriterContext) -> Iterator[OutputFile]:
        """Yield the files of every language. With many classes, a worker process renders half of them."""
        language_codes = self.report.options.lang
        process_executor = writer_context.process_executor
        has_many_classes = self.analysis.models[0].task.class_count > MAX_CLASSES_PER_PAGE
        if len(language_codes) < 2 or not has_many_classes or isinstance(process_executor, InlineExecutor):
            yield from self.render_languages(language_codes, writer_context)
            return
        split_index = (len(language_codes) + 1) // 2
        worker_files = process_executor.submit(
            _render_in_worker,
            self.config,
            self.report,
            self.analysis.study,
            self.data_file_names,
            language_codes[split_index:],
        )
        # The worker is busy, so this process draws its own figures.
        local_context = replace(writer_context, process_executor=InlineExecutor())
        yield from self.render_languages(language_codes[:split_index], local_context)
        yield from worker_files.result()

    def render_languages(
        self, language_codes: Sequence[str], writer_context: WriterContext
    ) -> Iterator[OutputFile]:
        """Yield the files of every requested format in `language_codes`."""
        formats = [
            output_format for name, output_format in FORMATS.items() if name in self.report.options.format
        ]
        writers = [output_format.create_writer(writer_context) for output_format in formats]
        language_links = build_language_links(self.report.options.lang, writer_context.resources)
        for code in language_codes:
            context = self.build_context(code)
            home_url = f"../../{code}/{INDEX_FILE_NAME}" if self.report.slug else ""
            links = PageLinks(language_links, self.list_download_urls("", "../"), home_url)
            for output_format, writer in zip(formats, writers, strict=True):
                content = output_format.build_content(context.with_medium(output_format.medium))
                yield from move_to_directory(
                    code, writer.render_files(content, output_format.file_name, links)
                )


def _resolve_title(report: ReportConfig, language_code: str) -> str | None:
    return report.options.title or report.metadata.title.get_with_fallback(language_code)


def _render_in_worker(
    config: BuildConfig,
    report: ReportConfig,
    study: Study,
    data_file_names: Mapping[str, str],
    language_codes: Sequence[str],
) -> list[OutputFile]:
    """Return the files of some languages. An Analysis can't be pickled, so the worker repeats it."""
    builder = ReportBuilder(config, report, analyse_study(study, report.options), data_file_names)
    writer_context = WriterContext(config.resources, InlineExecutor(), InlineExecutor())
    files = resolve_files(builder.render_languages(language_codes, writer_context))
    return [OutputFile(path, content) for path, content in files]


def build_data_files(analysis: Analysis, report: ReportConfig) -> dict[str, OutputFile]:
    """Return `metrics.json` and, with `--examples`, `misclassified.csv`, by the key of each one's link."""
    metrics_json = encode_metrics_json(analysis)
    if len(metrics_json) > MAX_UNCOMPRESSED_JSON_BYTES:
        files = {"data": OutputFile("metrics.json.gz", gzip.compress(metrics_json, compresslevel=4, mtime=0))}
    else:
        files = {"data": OutputFile("metrics.json", metrics_json)}
    if report.options.examples or any(model.evaluation.examples for model in analysis.models):
        files["mistakes"] = OutputFile("misclassified.csv", encode_csv(iter_misclassified_rows(analysis)))
    return files


def build_language_links(language_codes: Iterable[str], resources: Resources) -> dict[str, LanguageLink]:
    """Return the link to each language's directory, from the directory of another language."""
    return {
        code: LanguageLink(Translator(code, resources).translate_to_string("language.name"), f"../{code}/")
        for code in language_codes
    }


def move_to_directory(directory: str, files: Iterable[OutputFile]) -> Iterator[OutputFile]:
    """Yield `files` with `directory` before their paths. An empty `directory` leaves them unchanged."""
    for file in files:
        yield OutputFile(f"{directory}/{file.path}", file.content) if directory else file
