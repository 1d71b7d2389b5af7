"""The index page of a site of reports."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from ..config.metadata import ReportMetadata
from ..errors import InputError, escape_unprintable
from ..i18n.prose import Block, Paragraph, ParagraphStyle, Span, TableNode, Text, apply_link, to_plain_text
from ..i18n.translator import Translator
from .author_notes import format_citation, render_note_with, wrap_citation
from .context import ReportContext
from .model_contexts import find_best_model_context
from .nodes import Document, Headlines, Section, SectionStyle
from .sections.comparison import build_opening_table
from .sections.headlines import build_headlines
from .sections.method import describe_input_changes
from .sections.requirements import build_requirements_blocks
from .title_block import build_titled_document


@dataclass(frozen=True)
class Listing:
    """One report in the index.

    Attributes:
        context: The report's context, in the language of the index.
        downloads: The URLs of its files, by format.
        is_translated: Whether the report itself exists in the language of the index.
    """

    context: ReportContext
    url: str
    downloads: Mapping[str, str]
    is_translated: bool


def build_site_index(metadata: ReportMetadata, listings: Mapping[str, Listing]) -> Document:
    """Return the index of `listings`, whose keys are the reports' slugs."""
    first_context = next(iter(listings.values())).context
    translator = first_context.translator
    blocks: list[Block] = []
    if introduction := metadata.notes.get("introduction"):
        blocks += render_note_with(introduction, translator, partial(_format_site_citation, listings))
    for number, listing in enumerate(listings.values(), 1):
        blocks.append(_build_listing_section(f"report-{number}", listing))

    title = metadata.title.get_with_fallback(translator.code) or translator.translate_to_string("site.title")
    return Document(
        translator,
        first_context.fonts,
        title=escape_unprintable(title),
        description=translator.translate_to_string("site.description", n=len(listings)),
        facts=[],
        blocks=blocks,
        logo=metadata.logo,
        accent=metadata.accent,
    )


def format_download_label(translator: Translator, key: str, url: str) -> str:
    """Return the label of a download: the message `page.<key>`, or else the file name at the end of `url`."""
    if translator.has_message(f"page.{key}"):
        return translator.translate_to_string(f"page.{key}")
    return url.rpartition("/")[2]


def _build_listing_section(section_id: str, listing: Listing) -> Section:
    """Return a report's title, facts, caveats, headline metrics, requirements and downloads."""
    context = listing.context
    report = build_titled_document(context, [])
    best_context = find_best_model_context(context)

    facts_line = " · ".join(filter(None, (report.byline, report.facts_line)))
    blocks: list[Block] = [Paragraph([facts_line], ParagraphStyle.ASIDE)]
    if remarks := _describe_listing(
        listing, report.description, context.format_result_name(best_context.model)
    ):
        blocks.append(Paragraph(remarks))
    # The names link to sections that the index does not have, so they are reduced to plain text.
    headlines = [
        replace(headline, name=[to_plain_text(headline.name)]) for headline in build_headlines(best_context)
    ]
    downloads: Text = [
        Span(format_download_label(context.translator, key, url), link=url)
        for key, url in listing.downloads.items()
    ]
    blocks.append(Headlines(headlines))
    test_sets = context.analysis.test_sets
    if test_sets is not None and not test_sets.axis.is_periodic:
        blocks.append(_build_unlinked_table(context))
    blocks += build_requirements_blocks(context)
    blocks.append(Paragraph(downloads, ParagraphStyle.DOWNLOADS))
    return Section(section_id, apply_link([report.title], listing.url), blocks, SectionStyle.LISTING)


def _build_unlinked_table(context: ReportContext) -> TableNode:
    """Return the report's opening table, without its links to the report's sections."""
    table = build_opening_table(context.with_new_footnotes())
    for heading, *_ in table.rows:
        heading.text = to_plain_text(heading.text)
    return table


def _describe_listing(listing: Listing, description: str, best_model_name: str) -> Text:
    """Return the sentences on a report's language, the changes to its input, and its comparison."""
    context = listing.context
    translator = context.translator
    sentences: list[Text] = []
    if not listing.is_translated:
        sentences.append(translator.translate("site.other_language"))
    sentences += describe_input_changes(context)
    if len(context.analysis.models) > 1:
        sentences += [[description], translator.translate("site.best", name=best_model_name)]
    return translator.join_sentences(*sentences)


def _format_site_citation(listings: Mapping[str, Listing], citation: str, location: str) -> str:
    """Return the number that `citation` names. It needs a report's slug unless all reports agree on it."""
    slug, _, report_citation = citation.partition(":")
    if slug.strip() in listings and report_citation:
        return format_citation(listings[slug.strip()].context, report_citation, location)
    distinct_values = {format_citation(listing.context, citation, location) for listing in listings.values()}
    if len(distinct_values) > 1:
        example = wrap_citation(f" {next(iter(listings))}: {citation.strip()} ")
        message = f"The reports differ in {wrap_citation(citation)}."
        raise InputError(location, message, f"Name one report, as in {example}.")
    return distinct_values.pop()
