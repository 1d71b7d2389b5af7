"""Generate the option and metric reference pages, and the typed keywords, from the code.

Run it with `make docs`.
"""

from pathlib import Path

from keyword_types import render_keywords_module

from evalsheet.config.options import OPTION_SPECS, format_default
from evalsheet.errors import format_flag
from evalsheet.formula.math_nodes import format_linear
from evalsheet.formula.notation import typeset_formula
from evalsheet.formula.numerals import Numerals
from evalsheet.i18n.translator import Translator
from evalsheet.metrics import averages, costs, overall, per_class, scored, segmentation
from evalsheet.metrics.metric import AverageKind, IntervalFamily

GENERATED_NOTICE = "<!-- Written by docs/generate.py. -->"
KEYWORDS_PATH = Path(__file__).parent.parent / "generator/api/keywords.py"
INTERVAL_FAMILY_NAMES = {
    IntervalFamily.PROPORTION: "proportion",
    IntervalFamily.JACCARD_TRANSFORM: "through Jaccard",
    IntervalFamily.SAME_AS_ACCURACY: "that of accuracy",
    IntervalFamily.LIKELIHOOD_RATIO: "likelihood ratio",
    IntervalFamily.BAYES: "through a likelihood ratio",
    IntervalFamily.YOUDEN: "Youden's J",
    IntervalFamily.AUC: "logit",
    IntervalFamily.AREA: "linear",
    IntervalFamily.REGRESSION: "regression",
    IntervalFamily.IMAGE_MEAN: "logit, over images",
    IntervalFamily.LOGIT: "logit",
    IntervalFamily.FISHER_Z: "Fisher's z",
    IntervalFamily.LOG: "log",
    IntervalFamily.LINEAR: "linear",
    IntervalFamily.NONE: "none",
}
METRICS_BY_HEADING = {
    "A class against the rest": (*per_class.MAIN_METRICS, *per_class.SECONDARY_METRICS),
    "The positive class, with `--prevalence P`": per_class.PREVALENCE_ADJUSTED_METRICS,
    "A class, with `--areas`": [per_class.AREA],
    "A class, with masks": segmentation.IMAGE_METRICS,
    "Overall": (*overall.SINGLE_LABEL_METRICS, overall.INVALID_RATE),
    "Decisions": (overall.EXPECTED_COST, costs.TOTAL_COST, costs.SAVING, overall.NET_BENEFIT),
    "Averages": [
        averages.define_average(kind, metric) for metric in averages.AVERAGED_METRICS for kind in AverageKind
    ],
    "Ordered classes": overall.ORDINAL_METRICS,
    "Multi-label": (
        overall.EXACT_MATCH,
        overall.HAMMING_LOSS,
        overall.define_samples_f1(skip_undefined=False),
        scored.MACRO_AVERAGE_PRECISION,
    ),
    "A class, with scores": scored.PER_CLASS_METRICS,
    "Overall, with scores": (
        *scored.RANKING_METRICS,
        scored.TOP_K_ACCURACY,
        scored.LOG_LOSS,
        scored.BRIER,
        scored.ECE,
        scored.OBSERVED_EXPECTED,
        *scored.CALIBRATION_LINE_METRICS,
    ),
}


def format_table(header, rows):
    """Return a Markdown table with the cells of `header` and `rows`."""
    lines = []
    for cells in (header, ["---"] * len(header), *rows):
        escaped_cells = [cell.replace("|", r"\|") for cell in cells]
        lines.append(f"| {' | '.join(escaped_cells)} |")
    return "\n".join(lines)


def build_option_row(name, spec):
    """Return the usage, the help text and the default of option `name`."""
    usage = f"{format_flag(name)} {spec.placeholder}".strip()
    return [f"`{usage}`", spec.help, format_default(name)]


def build_options_page():
    """Return the Markdown blocks of the option reference."""
    blocks = [
        f"# Options\n\n{GENERATED_NOTICE}",
        "`build` and `serve` take all of these, and `metrics` all but most of those under Output. "
        "In the project file\n"
        "and in Python, `--top-k 3` is `top_k = 3`, and a repeatable option takes a list.",
    ]
    for group in dict.fromkeys(spec.group for spec in OPTION_SPECS.values()):
        rows = [build_option_row(name, spec) for name, spec in OPTION_SPECS.items() if spec.group == group]
        blocks += [f"## {group}", format_table(["option", "meaning", "default"], rows)]
    return blocks


def translate_metric_name(metric, translator):
    """Return the display name of `metric`. An average is named by its kind and the averaged metric."""
    if metric.averaged_metric:
        average_kind, _, _ = metric.id.partition("_")
        return f"{average_kind} {translate_metric_name(metric.averaged_metric, translator)}"
    return translator.translate_to_string(f"metric.{metric.id}.name", beta="`--beta`", k="k")


def build_metric_row(metric, translator):
    """Return the id, the name, the formula and the interval method of `metric`."""
    formula = format_linear(typeset_formula(metric.formula, Numerals(), str))
    name = translate_metric_name(metric, translator)
    return [f"`{metric.id}`", name, f"`{formula}`", INTERVAL_FAMILY_NAMES[metric.interval_family]]


def build_metrics_page():
    """Return the Markdown blocks of the metric reference."""
    translator = Translator("en")
    blocks = [
        f"# Metric reference\n\n{GENERATED_NOTICE}",
        "An id is the key in `metrics.json` and the name to cite in a note. "
        "n counts samples, K classes, and r and\n"
        "c are a class's row and column totals. A report explains the other symbols beside their working.\n"
        "[Methods](methods.md) describes the intervals.",
    ]
    for heading, metrics in METRICS_BY_HEADING.items():
        rows = [build_metric_row(metric, translator) for metric in metrics]
        blocks += [f"## {heading}", format_table(["id", "name", "formula", "interval"], rows)]
    return blocks


PAGE_BUILDERS = {"options.md": build_options_page, "metrics.md": build_metrics_page}


def render_page(file_name):
    """Return the Markdown text of the reference page `file_name`."""
    return "\n\n".join(PAGE_BUILDERS[file_name]()) + "\n"


if __name__ == "__main__":
    KEYWORDS_PATH.write_text(render_keywords_module(), "utf-8")
    for file_name in PAGE_BUILDERS:
        Path(__file__).with_name(file_name).write_text(render_page(file_name), "utf-8")
