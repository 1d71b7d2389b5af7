"""Every option, declared once for the command line, the project file and Python."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from ..errors import InputError, format_flag, quote_value, suggest_choice
from .column_specs import parse_period_spec
from .option_parsers import (
    NumberParser,
    find_cost_columns,
    parse_assignment,
    parse_boolean,
    parse_costs,
    parse_currency,
    parse_path,
    parse_threshold,
)
from .option_spec import OptionGroup, OptionSpec

SECTIONS = (
    "summary",
    "matrix",
    "table",
    "classes",
    "overall",
    "design",
    "scores",
    "decisions",
    "comparison",
    "groups",
    "meanings",
    "method",
)


def _define_option(
    default: object, group: OptionGroup, help: str, metavar: str = "", **spec_fields: Any
) -> Any:
    """Return a dataclass field whose metadata holds the option's `OptionSpec`."""
    if default is False:
        spec_fields["parse"] = parse_boolean
    return field(default=default, metadata={"spec": OptionSpec(group, help, default, metavar, **spec_fields)})


class _OptionSet:
    """The base of the option groups. Code takes the narrowest group that it needs."""

    def get_value(self, name: str) -> Any:
        """Return the value of the option `name`, for code that treats several options alike."""
        return getattr(self, name)


@dataclass(frozen=True)
class ColumnOptions(_OptionSet):
    """Which column has which role."""

    actual: str | None = _define_option(None, OptionGroup.COLUMNS, "The column of true labels.", "COL")
    predicted: tuple[str, ...] = _define_option(
        (),
        OptionGroup.COLUMNS,
        "The column of predictions. Repeat it to compare models.",
        "COL",
        is_repeatable=True,
    )
    score: tuple[str, ...] = _define_option(
        (),
        OptionGroup.COLUMNS,
        "A column of scores, or the prefix of one column a class. With several --predicted, one for each.",
        "COL",
        is_repeatable=True,
    )
    count: str | None = _define_option(
        None, OptionGroup.COLUMNS, "The column that says how many samples a row stands for.", "COL"
    )
    no_count: bool = _define_option(
        False, OptionGroup.COLUMNS, "Each row is one sample, whatever its columns are called."
    )
    id: str | None = _define_option(
        None, OptionGroup.COLUMNS, "The column that identifies a sample, to join or pair by.", "COL"
    )
    no_header: bool = _define_option(
        False, OptionGroup.COLUMNS, "The first row is a sample. Columns are called 1, 2, 3..."
    )
    rows: str | None = _define_option(
        None,
        OptionGroup.COLUMNS,
        "The file is a confusion matrix, and its rows are these.",
        choices=("actual", "predicted"),
    )

    matrix: str | None = _define_option(
        None, OptionGroup.COLUMNS, "Which of a file's matrices to read.", "N|NAME"
    )


@dataclass(frozen=True)
class LabelOptions(_OptionSet):
    """How labels become classes."""

    labels: tuple[str, ...] = _define_option(
        (),
        OptionGroup.CLASSES,
        "The classes in order, or names for codes: 0=cat,1=dog. Any other prediction is no valid answer.",
        "A,B,C",
        is_comma_separated=True,
    )
    map: tuple[str, ...] = _define_option(
        (),
        OptionGroup.CLASSES,
        "Rename predictions.",
        "FROM=TO,...",
        parse=parse_assignment,
        is_comma_separated=True,
    )
    ignore: tuple[str, ...] = _define_option(
        (),
        OptionGroup.CLASSES,
        "Leave out the rows with this actual label. Repeatable.",
        "LABEL",
        is_repeatable=True,
    )
    background: str | None = _define_option(
        None, OptionGroup.CLASSES, "The label for nothing, which is not scored.", "LABEL"
    )
    entities: bool = _define_option(
        False, OptionGroup.CLASSES, "The labels are B-/I- tags. Count whole entities."
    )
    positive: str | None = _define_option(
        None, OptionGroup.CLASSES, "The positive class of a two-class problem.", "LABEL"
    )
    missing: str | None = _define_option(
        None,
        OptionGroup.CLASSES,
        "Leave out rows with an empty label or score, or make that label a class.",
        choices=("drop", "class"),
    )
    similar_labels: str | None = _define_option(
        None, OptionGroup.CLASSES, "What to do with labels such as Cat and cat.", choices=("merge", "keep")
    )
    multilabel: str | None = _define_option(
        None, OptionGroup.CLASSES, "A cell holds several labels, joined by SEP.", "SEP"
    )
    ordinal: bool = _define_option(
        False, OptionGroup.CLASSES, "The classes are ordered, by --labels or by number."
    )


@dataclass(frozen=True)
class FileOptions(_OptionSet):
    """How a file is opened, and which of its rows are used."""

    encoding: str = _define_option("utf-8", OptionGroup.FILES, "The encoding of a text file.", "NAME")
    sheet: str | None = _define_option(None, OptionGroup.FILES, "The sheet of a workbook.", "NAME")
    truth: str | None = _define_option(
        None, OptionGroup.FILES, "A separate file that holds the true labels.", "FILE", parse=parse_path
    )
    where: tuple[str, ...] = _define_option(
        (),
        OptionGroup.FILES,
        "Use only the rows with this value or, with !=, without it. Repeatable.",
        "COL=VALUE",
        is_repeatable=True,
    )
    pool: bool = _define_option(
        False, OptionGroup.FILES, "Count splits, models or files together, on purpose."
    )
    totals: str | None = _define_option(
        None,
        OptionGroup.FILES,
        "Whether a row or column that looks like a total is one.",
        choices=("drop", "keep"),
    )


@dataclass(frozen=True)
class ModelOptions(_OptionSet):
    """How rows divide into models and groups."""

    model: str | None = _define_option(
        None, OptionGroup.MODELS, "The column that says which model a row is from.", "COL"
    )
    test_set: str | None = _define_option(
        None,
        OptionGroup.MODELS,
        "The column of test sets, or `files` if each is a file. Each is reported apart.",
        "COL",
    )
    period: str | None = _define_option(
        None,
        OptionGroup.MODELS,
        "The column of dates, or `files`. The unit is day, week, month (the default), quarter or year.",
        "COL[:UNIT]",
    )
    aggregate: str | None = _define_option(
        None,
        OptionGroup.MODELS,
        "Make one prediction for each cluster, such as a patient.",
        choices=("mean", "max", "vote"),
    )
    name: tuple[str, ...] = _define_option(
        (),
        OptionGroup.MODELS,
        "What to call the model. With several, one for each, in order.",
        "TEXT",
        is_repeatable=True,
    )
    unpaired: bool = _define_option(
        False, OptionGroup.MODELS, "The models saw different samples, whatever their ids say."
    )
    baseline: str | None = _define_option(
        None,
        OptionGroup.MODELS,
        "Compare the other models with this one, which is exempt from requirements.",
        "NAME",
    )
    rank_by: str | None = _define_option(
        None, OptionGroup.MODELS, "Rank models by this metric. A loss or a cost ranks lowest first.", "METRIC"
    )
    by: tuple[str, ...] = _define_option(
        (),
        OptionGroup.MODELS,
        "Break the results down by this column, or by its ranges, as in age:40,65. Repeatable.",
        "COL",
        is_repeatable=True,
    )
    min_group_size: int = _define_option(
        5,
        OptionGroup.MODELS,
        "Merge groups of fewer samples or clusters, and don't name them. 1 names every group.",
        "N",
        parse=NumberParser("a whole number from 1", lambda size: size >= 1, int),
    )
    examples: tuple[str, ...] = _define_option(
        (),
        OptionGroup.MODELS,
        "Publish this column for the misclassified samples. Repeatable.",
        "COL",
        is_repeatable=True,
    )
    images: str | None = _define_option(
        None,
        OptionGroup.MODELS,
        "Publish thumbnails of the worst errors: the column of picture paths or, for masks, their directory.",
        "COL|DIRECTORY",
    )

    @property
    def test_set_column(self) -> str | None:
        """The column that `test_set` or `period` names."""
        return parse_period_spec(self.period).column_name if self.period else self.test_set


@dataclass(frozen=True)
class DesignOptions(_OptionSet):
    """The sampling design."""

    weight: str | None = _define_option(None, OptionGroup.DESIGN, "The column of sample weights.", "COL")
    no_weight: bool = _define_option(
        False, OptionGroup.DESIGN, "Every sample counts the same, whatever the columns are called."
    )
    cluster: str | None = _define_option(
        None,
        OptionGroup.DESIGN,
        "The column that says which samples belong together, such as a patient's.",
        "COL",
    )
    no_cluster: bool = _define_option(
        False, OptionGroup.DESIGN, "The samples are independent, though an id repeats."
    )
    stratum: str | None = _define_option(
        None, OptionGroup.DESIGN, "The column of the strata that were sampled apart.", "COL"
    )
    areas: tuple[str, ...] = _define_option(
        (),
        OptionGroup.DESIGN,
        "A map's area of each class, or of each stratum.",
        "LABEL=SIZE,...",
        parse=parse_assignment,
        is_comma_separated=True,
    )
    run: str | None = _define_option(
        None, OptionGroup.DESIGN, "The column of seeds or repeats, or `files` if each is a file.", "COL"
    )
    fold: str | None = _define_option(
        None, OptionGroup.DESIGN, "The column of cross-validation folds, or `files`.", "COL"
    )


@dataclass(frozen=True)
class DecisionOptions(_OptionSet):
    """The decision threshold, costs and requirements."""

    threshold: float | str | None = _define_option(
        None,
        OptionGroup.DECISIONS,
        "Predict positive from this score up, or pick it by youden, f1, cost or a target such as "
        "'recall>=0.9'.",
        "T|RULE",
        parse=parse_threshold,
    )
    tune_on: str | None = _define_option(
        None, OptionGroup.DECISIONS, "Pick the threshold on these rows, and report the others.", "COL=VALUE"
    )
    cost: str | None = _define_option(
        None,
        OptionGroup.DECISIONS,
        "What a false positive and a false negative cost, each a number or a column, or a matrix of costs. "
        "Costs rank the models.",
        "fp=1,fn=COL|FILE",
        parse=parse_costs,
        accepts_mapping=True,
    )
    currency: str | None = _define_option(
        None,
        OptionGroup.DECISIONS,
        "The currency of the costs, such as USD or JPY.",
        "CODE",
        parse=parse_currency,
    )
    require: tuple[str, ...] = _define_option(
        (),
        OptionGroup.DECISIONS,
        "A requirement such as 'recall[spam]>=0.9'. Repeatable. A failed one gives exit status 1.",
        "RULE",
        is_repeatable=True,
    )

    @property
    def cost_file(self) -> str | None:
        """The path in `cost`, or None if `cost` is absent or lists the costs itself."""
        if not self.cost or re.match(r"\s*f[pn]\s*=", self.cost, re.IGNORECASE):
            return None
        return self.cost

    @property
    def cost_columns(self) -> dict[str, str]:
        """The column that `cost` names for `fp` or `fn`, by that key."""
        return find_cost_columns(self.cost) if self.cost and not self.cost_file else {}


@dataclass(frozen=True)
class StatisticsOptions(_OptionSet):
    """How metrics and intervals are computed and named."""

    beta: float = _define_option(
        2.0,
        OptionGroup.STATISTICS,
        "How many times more recall counts than precision in F-beta.",
        "B",
        parse=NumberParser("a number from 0.01 to 100", lambda beta: 0.01 <= beta <= 100),
    )
    undefined: str = _define_option(
        "zero", OptionGroup.STATISTICS, "How an undefined value enters an average.", choices=("zero", "skip")
    )
    ci: str = _define_option(
        "wilson", OptionGroup.STATISTICS, "The interval for proportions.", choices=("wilson", "exact")
    )
    confidence: float = _define_option(
        0.95,
        OptionGroup.STATISTICS,
        "The level of every interval.",
        "LEVEL",
        parse=NumberParser(
            "a level from 0.5 to 0.9999, such as 0.95 or 95%", lambda level: 0.5 <= level <= 0.9999
        ),
    )
    prevalence: float | None = _define_option(
        None,
        OptionGroup.STATISTICS,
        "Also give predictive values where the positive class is this common.",
        "P",
        parse=NumberParser("a share between 0 and 1, such as 0.02 or 2%", lambda value: 0 < value < 1),
    )
    top_k: int = _define_option(
        2,
        OptionGroup.STATISTICS,
        "The k of top-k accuracy.",
        "K",
        parse=NumberParser("a whole number from 1", lambda k: k >= 1, int),
    )
    digits: int = _define_option(
        3,
        OptionGroup.STATISTICS,
        "Decimals shown. With --percent, 3 gives 81.97%.",
        "N",
        parse=NumberParser("a whole number from 1 to 10", lambda digits: 1 <= digits <= 10, int),
    )
    terms: str = _define_option(
        "ml",
        OptionGroup.STATISTICS,
        "Say recall (ml), sensitivity (clinical) or producer's accuracy (map), and so on.",
        choices=("ml", "clinical", "map"),
    )


@dataclass(frozen=True)
class OutputOptions(_OptionSet):
    """What is written."""

    lang: tuple[str, ...] = _define_option(
        ("en", "id", "ko", "ja"), OptionGroup.OUTPUT, "The languages.", "LIST", is_comma_separated=True
    )
    format: tuple[str, ...] = _define_option(
        ("html",),
        OptionGroup.OUTPUT,
        "Any of html, pdf, docx, xlsx, md, handout, pptx and paper.",
        "LIST",
        is_comma_separated=True,
    )
    detail: str = _define_option(
        "standard", OptionGroup.OUTPUT, "How much the report holds.", choices=("brief", "standard", "full")
    )
    metrics: tuple[str, ...] = _define_option(
        (), OptionGroup.OUTPUT, "Show and work just these metrics.", "ID,...", is_comma_separated=True
    )
    sections: tuple[str, ...] = _define_option(
        (),
        OptionGroup.OUTPUT,
        f"Just these of {', '.join(SECTIONS)}.",
        "NAME,...",
        is_comma_separated=True,
        choices=SECTIONS,
    )
    focus: tuple[str, ...] = _define_option(
        (),
        OptionGroup.OUTPUT,
        "Print the calculations of this model, test set or 'model: test set', or of all. Repeatable.",
        "NAME|all",
        is_repeatable=True,
    )
    percent: bool = _define_option(False, OptionGroup.OUTPUT, "Write rates as percentages.")
    no_intervals: bool = _define_option(
        False, OptionGroup.OUTPUT, "Leave intervals and tests out of the documents. metrics.json keeps them."
    )
    chapter: int | None = _define_option(
        None,
        OptionGroup.OUTPUT,
        "Write Word and PDF as a chapter: Table N.1, equation (N.1), no title block.",
        "N",
        parse=NumberParser("a whole number from 1 to 99", lambda chapter: 1 <= chapter <= 99, int),
    )
    title: str | None = _define_option(None, OptionGroup.OUTPUT, "The report's title.", "TEXT")
    paper: str = _define_option("a4", OptionGroup.OUTPUT, "The page size.", choices=("a4", "letter"))
    font: tuple[str, ...] = _define_option(
        (), OptionGroup.OUTPUT, "A font for labels in other scripts. Repeatable.", "FILE", is_repeatable=True
    )
    workings: str = _define_option(
        "main",
        OptionGroup.OUTPUT,
        "Above 100 classes, work the five main metrics or all.",
        choices=("main", "all"),
    )


@dataclass(frozen=True)
class ReadOptions(DecisionOptions, DesignOptions, ModelOptions, FileOptions, LabelOptions, ColumnOptions):
    """The options that the readers use."""

    # Declared in StatisticsOptions. The readers check that it has a positive class to apply to.
    prevalence: float | None = None


@dataclass(frozen=True)
class Options(OutputOptions, StatisticsOptions, ReadOptions):
    """All options of a report. `from_raw` builds an instance from unvalidated values."""

    @classmethod
    def from_raw(cls, raw_options: Mapping[str, object], location: str = "") -> Self:
        """Return the defaults, overridden by `raw_options` as in `with_raw_options`."""
        return cls().with_raw_options(raw_options, location)

    def with_raw_options(self, raw_options: Mapping[str, object], location: str = "") -> Self:
        """Return a copy with the validated `raw_options`. A value of None leaves its option unchanged.

        `location` is the project file that the values come from, if any.
        """
        values = {}
        for name, raw_value in raw_options.items():
            if name not in OPTION_SPECS:
                message = f"there is no option {quote_value(name)}."
                raise InputError(location, message, suggest_choice(name, OPTION_SPECS))
            if raw_value is None:
                continue
            try:
                values[name] = OPTION_SPECS[name].parse_value(raw_value)
            except ValueError as expected:
                display_name = name if location else format_flag(name)
                message = f"{display_name} can't be {quote_value(str(raw_value))}."
                raise InputError(location, message, f"Give {expected}.") from None
        return replace(self, **values)

    def collect_non_defaults(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, in the order of their declaration."""
        return {
            name: self.get_value(name)
            for name, spec in OPTION_SPECS.items()
            if self.get_value(name) != spec.default
        }


_OPTION_SETS = (
    ColumnOptions,
    LabelOptions,
    FileOptions,
    ModelOptions,
    DesignOptions,
    DecisionOptions,
    StatisticsOptions,
    OutputOptions,
)
OPTION_SPECS: dict[str, OptionSpec] = {
    option.name: option.metadata["spec"] for option_set in _OPTION_SETS for option in fields(option_set)
}


def format_default(name: str) -> str:
    """Return an option's default as it would be typed, or an empty string if the option is off by default."""
    default = OPTION_SPECS[name].default or ""
    return ",".join(default) if isinstance(default, tuple) else str(default).removesuffix(".0")
