"""The paper kit's methods: one short paragraph, and the details. Neither names a column of the input."""

from collections.abc import Mapping
from typing import NamedTuple

from ..i18n.prose import Text
from ..version import VERSION
from .context import ReportContext
from .model_contexts import list_model_contexts
from .remarks import describe_error_costs, describe_threshold
from .sections.design import describe_design
from .sections.method import describe_conventions, describe_input_changes
from .sections.method_topics import collect_topic_citations, describe_methods


class KitMethods(NamedTuple):
    """The `paragraph` for a paper's methods section, and the `details` for its supplement."""

    paragraph: Text
    details: Text


def build_kit_methods(context: ReportContext) -> KitMethods:
    """Return the methods of the kit. The details can be read without the paragraph."""
    translator = context.translator.with_overrides("kit")
    context = context.with_translator(translator)
    study_sentences = [
        _describe_samples(context),
        *describe_design(context),
        *describe_input_changes(context),
        describe_threshold(context),
    ]
    conventions = describe_conventions(context)
    paragraph = translator.join_sentences(*study_sentences, *conventions[:1], *_summarise_methods(context))
    details = translator.join_sentences(
        *study_sentences,
        describe_error_costs(context),
        *_describe_groups(context),
        *conventions,
        *describe_methods(context),
    )
    return KitMethods(paragraph, details)


def _describe_samples(context: ReportContext) -> Text:
    """Return the opening sentence, with the range of the sample counts if the results differ in them."""
    translator = context.translator
    class_count = context.task.class_count
    if context.analysis.test_sets is not None:
        test_set_count = len(context.analysis.test_set_analyses)
        return translator.translate(
            f"{context.axis_key}.paper", n=test_set_count, k=class_count, version=VERSION
        )
    sample_counts = sorted(result.raw_counts.sample_count for result in list_model_contexts(context))
    low, high = sample_counts[0], sample_counts[-1]
    if low == high:
        return translator.translate("method.paper", n=low, k=class_count, version=VERSION)
    sizes = translator.translate("format.range", low=low, high=high)
    return translator.translate("kit.unequal_sizes", sizes=sizes, version=VERSION)


def _describe_groups(context: ReportContext) -> list[Text]:
    """Return sentences on the `--by` columns, and on how numeric ones were cut into ranges."""
    if not context.model.group_breakdowns:
        return []
    sentences = [context.translator.translate("kit.groups")]
    if any(note.key == "ranges" for note in context.analysis.study.notes):
        sentences.append(context.translator.translate("kit.ranges"))
    return sentences


def _summarise_methods(context: ReportContext) -> list[Text]:
    """Return a sentence that lists the main interval methods, one for the tests, and their adjustment."""
    sources = collect_topic_citations(context)
    # With runs, the reported proportions have this method, and only those of a single run have the others.
    if "korn_graubard" in sources:
        sources = {topic: source for topic, source in sources.items() if topic not in ("wilson", "exact")}
    sentences = [_list_methods(context, "kit.intervals", "kit.interval", sources)]
    if context.analysis.comparisons:
        sentences.append(_list_methods(context, "kit.tests", "kit.test", sources))
    if "holm_all" in sources:
        sentences.append(context.translator.translate("method.holm_all", source=sources["holm_all"]))
    return sentences


def _list_methods(context: ReportContext, key: str, name_group: str, sources: Mapping[str, Text]) -> Text:
    """Return the message `key` with the topics that have a name in `name_group`. Empty if none has."""
    translator = context.translator
    names = [
        translator.translate(f"{name_group}.{topic}", source=source)
        for topic, source in sources.items()
        if translator.has_message(f"{name_group}.{topic}")
    ]
    if not names:
        return []
    methods = translator.join_items(names, last_separator_key="format.between_last")
    return translator.translate(key, level=context.numbers.confidence_label, methods=methods)
