"""The title, byline and key facts that the report and the handout share."""

from ..config.metadata import ReportMetadata
from ..errors import escape_unprintable
from ..i18n.prose import Block, to_plain_text
from ..i18n.translator import Translator
from .context import ReportContext
from .nodes import Document, Fact
from .sections.comparison import describe_results
from .sections.design import collect_design_facts
from .sections.headlines import build_headlines
from .sections.method import describe_input_changes


def build_titled_document(context: ReportContext, blocks: list[Block]) -> Document:
    """Return a document with `blocks` under the study's title block."""
    translator, metadata = context.translator, context.metadata
    return Document(
        translator=translator,
        fonts=context.fonts,
        title=escape_unprintable(_resolve_title(context)),
        description=_describe_results(context),
        facts=_collect_facts(context),
        blocks=blocks,
        authors=_list_authors(metadata),
        byline=_format_byline(translator, metadata),
        logo=metadata.logo,
        accent=metadata.accent,
        paper_size=context.options.paper,
        caveats=to_plain_text(translator.join_sentences(*describe_input_changes(context))),
    )


def _resolve_title(context: ReportContext) -> str:
    """Return `--title`, else the project's title, else a default. A site's report may add its slug."""
    translator = context.translator
    default_key = "title.comparison" if _count_models(context) > 1 else "title.report"
    title = (
        context.options.title
        or context.metadata.title.get_with_fallback(translator.code)
        or translator.translate_to_string(default_key)
    )
    if context.slug:
        return translator.translate_to_string("classes.of_model", label=title, model=context.slug)
    return title


def _describe_results(context: ReportContext) -> str:
    """Return the main conclusion or, for one result, the headline metrics as one line."""
    if len(context.analysis.models) > 1:
        return to_plain_text(describe_results(context))
    headlines = [f"{to_plain_text(headline.name)} {headline.value}" for headline in build_headlines(context)]
    return context.translator.translate_to_string(
        "title.description",
        n=context.raw_counts.sample_count,
        k=context.task.class_count,
        numbers=" · ".join(headlines),
    )


def _collect_facts(context: ReportContext) -> list[Fact]:
    translator = context.translator
    model_key = "facts.model" if _count_models(context) == 1 else "facts.models"
    samples_key = "facts.samples" if context.analysis.test_sets is None else f"{context.axis_key}.size"
    count_name = translator.translate("facts.samples")
    values_by_key = {
        model_key: _describe_models(context),
        "facts.data": _describe_dataset(context),
        f"{context.axis_key}.plural": _describe_test_sets(context),
        samples_key: _format_sample_count(context),
        context.presentation.class_count_key: translator.format_integer(context.task.class_count),
        **_collect_shared_design_facts(context),
    }
    return [
        Fact(translator.translate_to_string(key, count_name=count_name), escape_unprintable(value))
        for key, value in values_by_key.items()
        if value
    ]


def _count_models(context: ReportContext) -> int:
    test_sets = context.analysis.test_sets
    return len(context.analysis.models if test_sets is None else test_sets.series)


def _describe_test_sets(context: ReportContext) -> str:
    """Return the number of test sets or periods, or an empty string if there is one."""
    test_sets = context.analysis.test_sets
    return "" if test_sets is None else context.translator.format_integer(len(test_sets.analyses))


def _collect_shared_design_facts(context: ReportContext) -> dict[str, str]:
    """Return the facts on the design that are the same for all test sets."""
    first_facts, *other_facts = [
        collect_design_facts(context.with_model(analysis.models[0]))
        for analysis in context.analysis.test_set_analyses
    ]
    return {
        key: value
        for key, value in first_facts.items()
        if all(facts.get(key) == value for facts in other_facts)
    }


def _describe_models(context: ReportContext) -> str:
    """Return the name that the author gave, else the number of models. Empty for one unnamed model."""
    models = context.analysis.models
    if model_name := context.metadata.model_name.get_with_fallback(context.translator.code):
        return model_name
    if (model_count := _count_models(context)) > 1:
        return context.translator.format_integer(model_count)
    return models[0].evaluation.name if context.options.name else ""


def _describe_dataset(context: ReportContext) -> str:
    """Return the name that the author gave, else that of the only input file, else an empty string."""
    if dataset_name := context.metadata.dataset.get_with_fallback(context.translator.code):
        return dataset_name
    sources = context.analysis.study.sources
    return sources[0].name if len(sources) == 1 else ""


def _format_sample_count(context: ReportContext) -> str:
    """Return the size of one test set, or a range if the test sets differ in size."""
    list_sample_counts = context.presentation.list_sample_counts
    sample_counts = sorted(
        {*list_sample_counts(analysis.models) for analysis in context.analysis.test_set_analyses}
    )
    if len(sample_counts) == 1:
        return context.translator.format_integer(sample_counts[0])
    return context.translator.translate_to_string(
        "format.range", low=sample_counts[0], high=sample_counts[-1]
    )


def _list_authors(metadata: ReportMetadata) -> list[str]:
    return [escape_unprintable(author) for author in metadata.authors]


def _format_byline(translator: Translator, metadata: ReportMetadata) -> str:
    authors = to_plain_text(translator.join_items([[author] for author in _list_authors(metadata)]))
    date = escape_unprintable(translator.format_date(metadata.date or ""))
    return " · ".join(filter(None, (authors, date)))
