"""The statistical methods that a report uses, and the works that they cite."""

import tomllib
from functools import cache

from ...config.resources import Resources
from ...i18n.prose import Span, SpanStyle, Text, join_texts
from ...metrics import overall, scored
from ...stats.estimate import IntervalMethod
from ..context import ReportContext
from .method_usage import MethodUsage, collect_method_usage

# The BibTeX fields of a work, and under "cite" its citation in the text.
type BibliographyEntry = dict[str, str]

# A topic is a sentence under `method` in the catalog. The topics are in the order of their sentences.
_CITATION_KEYS_BY_TOPIC: dict[str, tuple[str, ...]] = {
    "linearisation": ("binder1983",),
    "wilson": ("wilson1927",),
    "exact": ("clopper1934",),
    "korn_graubard": ("korn1998", "parker2017"),
    "f1_interval": ("lam2023",),
    "koopman": ("koopman1984",),
    "log_ratios": (),
    "bayes": (),
    "youden": ("newcombe1998a",),
    "delong": ("delong1988",),
    "glm": (),
    "wald": ("takahashi2022",),
    "mover_average": ("zou2008",),
    "run_mean": ("obuchowski1995", "hillis2007"),
    "unlinked_runs": (),
    "fold_mean": ("nadeau2003",),
    "agreement": ("cohen1960", "fleiss1969", "gorodkin2004"),
    "ordinal": ("cohen1968",),
    "pairwise_auc": ("hand2001",),
    "calibration": ("brier1950", "guo2017"),
    "risk": ("vancalster2019",),
    "benefit": ("vickers2006",),
    "areas": ("olofsson2014",),
    "chance_g": (),
    "chance_z": (),
    "chance_design": ("rao1992",),
    "majority_binomial": (),
    "chance_bonferroni": (),
    "mcnemar": ("fagerland2013", "newcombe1998b"),
    "paired_auc": (),
    "folds": ("nadeau2003",),
    "paired_wald": (),
    "g_test": ("newcombe1998a",),
    "g_test_effective": ("rao1992", "newcombe1998a"),
    "independent_wald": (),
    "welch": (),
    "holm_all": ("holm1979",),
    "gaps_bonferroni": (),
    "within_test_sets": (),
    "test_set_gaps": (),
    "latest_period": (),
    "mean_ranks": ("demsar2006",),
    "friedman": ("friedman1937",),
    "wilcoxon": ("wilcoxon1945",),
}
# The topics that describe a metric, and neither an interval nor a test.
_METRIC_TOPICS = {"agreement", "ordinal", "pairwise_auc", "calibration", "risk", "benefit", "areas"}
# The topics that describe the interval of a metric. The Wald methods share the topic "wald".
_TOPICS_BY_METHOD = {
    IntervalMethod.WILSON: ("wilson",),
    IntervalMethod.CLOPPER_PEARSON: ("exact",),
    IntervalMethod.KORN_GRAUBARD: ("korn_graubard",),
    IntervalMethod.WILSON_JACCARD: ("wilson", "f1_interval"),
    IntervalMethod.CLOPPER_PEARSON_JACCARD: ("exact", "f1_interval"),
    IntervalMethod.KORN_GRAUBARD_JACCARD: ("korn_graubard", "f1_interval"),
    IntervalMethod.KOOPMAN: ("koopman",),
    IntervalMethod.KOOPMAN_BAYES: ("koopman", "bayes"),
    IntervalMethod.WALD_LOG_BAYES: ("bayes",),
    IntervalMethod.NEWCOMBE: ("youden",),
    IntervalMethod.DELONG_LOGIT: ("delong",),
    IntervalMethod.WALD_GLM: ("glm",),
    IntervalMethod.MOVER: ("mover_average",),
    IntervalMethod.OBUCHOWSKI_ROCKETTE: ("run_mean",),
    IntervalMethod.NADEAU_BENGIO: ("fold_mean",),
}
_WALD_METHODS = (
    IntervalMethod.WALD_LOGIT,
    IntervalMethod.WALD_FISHER_Z,
    IntervalMethod.WALD_LOG,
    IntervalMethod.WALD,
)
# The topics that describe a difference, by the method of its interval.
_TOPIC_BY_PAIRED_METHOD = {
    IntervalMethod.NEWCOMBE_PAIRED: "mcnemar",
    IntervalMethod.DELONG: "paired_auc",
    IntervalMethod.WALD: "paired_wald",
    IntervalMethod.OBUCHOWSKI_ROCKETTE: "run_mean",
    IntervalMethod.NADEAU_BENGIO: "folds",
}
_TOPIC_BY_UNPAIRED_METHOD = _TOPIC_BY_PAIRED_METHOD | {
    IntervalMethod.NEWCOMBE: "g_test",
    IntervalMethod.NEWCOMBE_EFFECTIVE: "g_test_effective",
    IntervalMethod.WALD: "independent_wald",
}


def describe_methods(context: ReportContext) -> list[Text]:
    """Return a sentence for each method that the report uses."""
    level = context.numbers.confidence_label
    risk_threshold = context.numbers.format_number(context.model.inputs.risk_threshold or 0)
    usage = collect_method_usage(context)
    scale_names = [
        context.translator.translate(f"method.scale_{method}")
        for method in _WALD_METHODS
        if method in usage.metric_methods
    ]
    scales = join_texts(scale_names, context.translator.translate_to_string("method.scale_separator"))
    return [
        context.translator.translate(
            f"method.{topic}", level=level, source=source, risk=risk_threshold, scales=scales
        )
        for topic, source in collect_topic_citations(context).items()
    ]


def collect_topic_citations(context: ReportContext) -> dict[str, Text]:
    """Return the citations of each topic that the report uses. A citation links to its bibliography key."""
    bibliography = _load_bibliography()
    citations_by_topic = {}
    for topic in _list_topics(context, collect_method_usage(context)):
        citations: list[Text] = [
            [Span(bibliography[key]["cite"], SpanStyle.CITATION, f"#{key}")]
            for key in _CITATION_KEYS_BY_TOPIC[topic]
        ]
        citations_by_topic[topic] = join_texts(citations, "; ")
    return citations_by_topic


def collect_references(context: ReportContext) -> dict[str, BibliographyEntry]:
    """Return the works that `describe_methods` cites, sorted by citation key."""
    keys = [*_CITATION_KEYS_BY_TOPIC[topic] for topic in _list_topics(context, collect_method_usage(context))]
    return {key: _load_bibliography()[key] for key in sorted(keys)}


def format_reference(entry: BibliographyEntry) -> Text:
    """Return `entry` as an item of the list of references."""
    authors = entry["author"].replace(" and ", "; ")
    year = entry["cite"].rpartition(" ")[2]
    location = entry["volume"]
    if "pages" in entry:
        location += ", " + entry["pages"].replace("--", "–")
    return [
        f"{authors} ({year}). {entry['title']}. ",
        Span(entry["journal"], SpanStyle.EMPHASIS),
        f" {location}.",
    ]


@cache
def _load_bibliography() -> dict[str, BibliographyEntry]:
    return tomllib.loads(Resources().read_resource("templates/references.toml"))


def _list_topics(context: ReportContext, usage: MethodUsage) -> list[str]:
    """Return the topics behind what the report shows. For the paper kit, that is only its tables."""
    topics = {*_TOPICS_BY_METHOD.get(method, ()) for method in usage.metric_methods}
    topics |= {_TOPIC_BY_PAIRED_METHOD[method] for method in usage.paired_methods}
    topics |= {_TOPIC_BY_UNPAIRED_METHOD[method] for method in usage.unpaired_methods}
    has_design = not all(model.evaluation.design.is_iid for model in context.analysis.models)
    tests = [*comparison.tests for comparison in context.analysis.comparisons]
    is_used = {
        "wald": not usage.metric_methods.isdisjoint(_WALD_METHODS),
        "log_ratios": "koopman" in topics and context.options.ci == "exact",
        "linearisation": has_design,
        "areas": context.evaluation.design.total_area is not None,
        "unlinked_runs": "run_mean" in topics
        and any(model.evaluation.design.copy_count > 1 for model in context.analysis.models),
        "welch": "independent_wald" in topics and has_design,
        "holm_all": sum(test.p_value is not None for test in tests) > 1,
        "gaps_bonferroni": usage.has_group_tests,
        **_detect_metric_topics(context),
        **_detect_test_set_topics(context),
        **_detect_baseline_topics(context),
    }
    topics |= {topic for topic in is_used if is_used[topic]}
    topics -= context.presentation.omitted_method_topics
    if context.options.no_intervals:
        topics &= _METRIC_TOPICS
    return [topic for topic in _CITATION_KEYS_BY_TOPIC if topic in topics]


def _detect_metric_topics(context: ReportContext) -> dict[str, bool]:
    task, models = context.task, context.analysis.models
    score_metrics = {*model.score_metrics for model in models}
    has_auc = scored.MACRO_ROC_AUC in score_metrics
    agreement_metrics = context.metric_selection.filter_requested([overall.KAPPA, overall.MCC])
    return {
        "agreement": task.has_baseline and bool(agreement_metrics),
        "ordinal": bool(task.ordinal_metrics),
        "pairwise_auc": has_auc and task.class_count > 2,
        "calibration": scored.ECE in score_metrics,
        "risk": scored.OBSERVED_EXPECTED in score_metrics,
        "benefit": any(model.inputs.risk_threshold for model in models),
    }


def _detect_test_set_topics(context: ReportContext) -> dict[str, bool]:
    test_sets = context.analysis.test_sets
    if test_sets is None:
        return {}
    topics = {
        "within_test_sets": bool(context.analysis.comparisons),
        "test_set_gaps": any(series.gaps for series in test_sets.series),
        "latest_period": any(series.latest_changes for series in test_sets.series),
        "mean_ranks": bool(test_sets.mean_ranks),
    }
    if test_sets.rank_test is not None:
        topics[test_sets.rank_test.method] = True
    return topics


def _detect_baseline_topics(context: ReportContext) -> dict[str, bool]:
    models = [model for model in context.analysis.models if model.baseline is not None]
    if context.layout.is_paper or not models:
        return {}
    uses_g_test = {model.baseline.uses_g_test for model in models if model.baseline}
    is_iid = {model.evaluation.design.is_iid for model in models}
    return {
        "chance_g": True in uses_g_test,
        "chance_z": False in uses_g_test,
        "majority_binomial": True in is_iid,
        "chance_design": False in is_iid,
        "chance_bonferroni": bool(context.analysis.comparisons),
    }
