"""Renders the author's Markdown notes, with each citation replaced by the number that it names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..analysis.citations import CITATION_PATTERN, resolve_citation, select_cited_models
from ..analysis.model import ModelAnalysis
from ..config.metadata import IMAGE_MEDIA_TYPES, AuthorNote, Translated
from ..errors import InputError, escape_unprintable, quote_value, suggest_choice
from ..formula.exact import Undefined
from ..i18n import markdown
from ..i18n.prose import Block, ParagraphStyle, Span, SpanStyle, Text, merge_spans
from ..i18n.translator import Translator
from .blocks import build_paragraph
from .context import ReportContext
from .nodes import BlockGroup

# Takes the text between a citation's braces and the note's location, and returns the formatted number.
type CitationFormatter = Callable[[str, str], str]

_MAX_IMAGE_BYTES = 20_000_000
_BRACED_CITATION = re.compile(r"\{\{(.+?)\}\}")
_CITATION_PARTS = re.compile(CITATION_PATTERN + r"(?P<percent>%)?\s*")
# While the Markdown is parsed, a citation is replaced by its index between these private-use characters, so
# that a class label in it is not parsed as markup.
_MARKER_START = "\ue000"
_MARKER_END = "\ue001"
_CITATION_MARKER = re.compile(f"{_MARKER_START}([0-9]+){_MARKER_END}")
# Paired models have the same samples, so these counts are equal in all of them.
_SHARED_COUNT_IDS = ("n", "support")


def render_note(context: ReportContext, note: Translated[AuthorNote]) -> list[Block]:
    """Return the blocks of `note`, with citations resolved in the analysis of `context`."""
    return render_note_with(note, context.translator, partial(format_citation, context))


def render_note_with(
    note: Translated[AuthorNote], translator: Translator, citation_formatter: CitationFormatter
) -> list[Block]:
    """Return the blocks of `note`, with citations resolved by `citation_formatter`.

    A note that is missing in the translator's language is shown in its first language, after a notice.
    """
    if translation := note.get_for_language(translator.code):
        return _parse_note(translation, citation_formatter)
    language_code, fallback = next(iter(note.values.items()))
    notice = build_paragraph(translator, "notes.untranslated", ParagraphStyle.ASIDE)
    return [notice, BlockGroup(_parse_note(fallback, citation_formatter), language=language_code)]


def _parse_note(note: AuthorNote, citation_formatter: CitationFormatter) -> list[Block]:
    citations: list[str] = []

    def replace_with_marker(match: re.Match[str]) -> str:
        citations.append(match[1])
        return f"{_MARKER_START}{len(citations) - 1}{_MARKER_END}"

    source = _BRACED_CITATION.sub(replace_with_marker, note.source.replace(_MARKER_START, ""))
    resolver = _TextResolver(note, citations, citation_formatter)
    return markdown.map_texts(markdown.parse_blocks(source), resolver.resolve_text)


@dataclass(frozen=True)
class _TextResolver:
    """Resolves the citation markers and image paths in the parsed text of `note`."""

    note: AuthorNote
    citations: list[str]
    citation_formatter: CitationFormatter

    def resolve_text(self, text: Text) -> Text:
        return [self._resolve_run(run) for run in text]

    def _resolve_run(self, run: Span | str) -> Span | str:
        if isinstance(run, str):
            return self._expand_markers(run, is_code=False)
        text = self._expand_markers(run.text, is_code=run.style == SpanStyle.CODE)
        link = run.link
        if run.style == SpanStyle.IMAGE:
            link = str(_resolve_image_path(self.note, link))
        return Span(text, run.style, link)

    def _expand_markers(self, text: str, is_code: bool) -> str:
        """Return printable `text` with a number for each marker or, if `is_code`, the citation's source."""

        def expand_marker(match: re.Match[str]) -> str:
            citation = self.citations[int(match[1])]
            if is_code:
                return wrap_citation(citation)
            return self.citation_formatter(citation, self.note.location)

        lines = _CITATION_MARKER.sub(expand_marker, text).expandtabs(4).split("\n")
        return "\n".join(map(escape_unprintable, lines))


def list_image_paths(note: AuthorNote) -> list[Path]:
    """Return the paths of the images in `note`, whether or not they exist."""
    paths: list[Path] = []

    def collect_paths(text: Text) -> Text:
        paths.extend(
            note.directory / span.link for span in merge_spans(text) if span.style == SpanStyle.IMAGE
        )
        return text

    markdown.map_texts(markdown.parse_blocks(note.source), collect_paths)
    return paths


def _resolve_image_path(note: AuthorNote, relative_path: str) -> Path:
    """Return the absolute path of an image in `note`, or raise InputError if it cannot be embedded."""
    path = (note.directory / relative_path).resolve()
    image = f"The image {quote_value(relative_path)}"
    if not path.is_relative_to(note.root_directory.resolve()):
        message = f"{image} is outside the project directory."
        raise InputError(note.location, message, "Copy it into that directory.")
    if path.suffix.lower() not in IMAGE_MEDIA_TYPES:
        message = f"{image} is not SVG, PNG or JPEG."
        raise InputError(note.location, message, "Convert it to one of those formats.")
    if not path.is_file():
        message = f"{image} does not exist."
        raise InputError(note.location, message, "Use a path relative to the note's directory.")
    if path.stat().st_size > _MAX_IMAGE_BYTES:
        message = f"{image} exceeds the size limit of {_MAX_IMAGE_BYTES // 1_000_000} MB."
        raise InputError(note.location, message, "Save it at a smaller size.")
    return path


def format_citation(context: ReportContext, citation: str, location: str) -> str:
    """Return the number that `citation` names, as `model: test set: metric[class] %`.

    Raises:
        InputError: At `location`, if `citation` is malformed or names an unknown model, metric or class.
    """
    parts = _CITATION_PARTS.fullmatch(citation)
    if parts is None:
        message = f"Cannot parse the citation {quote_value(citation)}."
        raise InputError(location, message, "Write {{ accuracy }} or {{ recall[cat] }}.")
    model = _find_cited_model(context, parts, location)
    citation_location = f"{location}, {wrap_citation(citation)}"
    estimate, measure = resolve_citation(model, parts["id"], parts["label"], citation_location)
    if measure is None:
        # A value without a measure is a count, which is always defined.
        assert not isinstance(estimate.value, Undefined)
        return context.numbers.format_mean_count(estimate.value)
    if parts["percent"]:
        return context.numbers.format_percent(estimate.value)
    return context.numbers.format_number(estimate.value)


def _find_cited_model(context: ReportContext, parts: re.Match[str], location: str) -> ModelAnalysis:
    """Return the result that a citation names.

    Within the sections of a result, that result supplies the model or test set that the citation omits.
    Elsewhere the test set defaults to the latest period.
    """
    study, qualifier = context.analysis.study, parts["qualifier"]
    selection = select_cited_models(
        qualifier, context.analysis.models, f"{location}, {wrap_citation(parts.string)}"
    )
    candidates = selection.models
    axis = study.test_set_axis
    if context.namespace.is_qualified:
        candidates = [
            model
            for model in candidates
            if (selection.names_model or model.evaluation.name == context.evaluation.name)
            and (selection.names_test_set or model.evaluation.test_set == context.evaluation.test_set)
        ]
    elif axis is not None and axis.is_periodic and not selection.names_test_set:
        candidates = [model for model in candidates if model.evaluation.test_set == axis.names[-1]]

    test_sets = {model.evaluation.test_set for model in candidates}
    is_paired = study.is_paired if axis is None else test_sets <= axis.paired_names
    is_shared_count = is_paired and len(test_sets) == 1 and parts["id"] in _SHARED_COUNT_IDS
    if len(candidates) == 1 or is_shared_count:
        return candidates[0]
    names = [
        ": ".join(filter(None, (model.evaluation.name, model.evaluation.test_set, parts["id"])))
        for model in selection.models
    ]
    missing_name = "no known model" if axis is None else "no single model and test set"
    message = f"The citation {wrap_citation(parts.string)} names {missing_name}."
    raise InputError(location, message, suggest_choice(qualifier or "", names))


def wrap_citation(citation: str) -> str:
    """Return `citation` in double braces, as it appears in a note."""
    return "{{" + citation + "}}"
