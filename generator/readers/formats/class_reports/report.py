"""A classification report as it is printed, before any count is recovered."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Field(StrEnum):
    """A column of a report. The value is its name in error messages."""

    PRECISION = "precision"
    RECALL = "recall"
    F1 = "F1"
    SUPPORT = "support"


RATE_FIELDS = (Field.PRECISION, Field.RECALL, Field.F1)


class Summary(StrEnum):
    """A row of a report that is not a class. The value is scikit-learn's name for it."""

    ACCURACY = "accuracy"
    MICRO = "micro avg"
    MACRO = "macro avg"
    WEIGHTED = "weighted avg"
    SAMPLES = "samples avg"
    # The weighted average, before scikit-learn 0.20.
    TOTAL = "avg / total"


_FIELD_BY_NAME = {
    "precision": Field.PRECISION,
    "recall": Field.RECALL,
    "f1": Field.F1,
    "f1score": Field.F1,
    "fscore": Field.F1,
    "support": Field.SUPPORT,
}
_SUMMARY_BY_NAME = {
    "accuracy": Summary.ACCURACY,
    "overallaccuracy": Summary.ACCURACY,
    "avgtotal": Summary.TOTAL,
    **{
        summary.name.lower() + suffix: summary
        for summary in (Summary.MICRO, Summary.MACRO, Summary.WEIGHTED, Summary.SAMPLES)
        for suffix in ("avg", "average")
    },
}


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def detect_field(name: str) -> Field | None:
    """Return the field that a column or key `name` denotes, or None."""
    return _FIELD_BY_NAME.get(_normalize_name(name))


def detect_summary(label: str) -> Summary | None:
    """Return the summary that a row's `label` denotes, or None for a class."""
    return _SUMMARY_BY_NAME.get(_normalize_name(label))


@dataclass(frozen=True)
class ReportRow:
    """One row of a report. An absent cell is an empty string.

    Attributes:
        location: The row's location, for error messages.
        confused_with: The number of errors by predicted class, which Rasa adds.
    """

    label: str
    cells: Mapping[Field, str]
    location: str
    confused_with: Mapping[str, object] = frozendict()


@dataclass
class Report:
    """The rows of one report.

    Attributes:
        title: The heading or the JSON key that identifies the report in its file.
        keeps_trailing_zeros: Whether every rate has all its decimal places, as in printed text.
        has_generated_labels: Whether the input has no class names, so that they are numbered from 0.
    """

    title: str
    keeps_trailing_zeros: bool = False
    has_generated_labels: bool = False
    classes: list[ReportRow] = field(default_factory=list)
    summaries: dict[Summary, ReportRow] = field(default_factory=dict)

    def add_row(self, row: ReportRow) -> None:
        """Add `row` as a summary or as a class, according to its label."""
        summary = detect_summary(row.label)
        if summary is None:
            self.classes.append(row)
            return
        # A class can be named "accuracy". It then precedes the summary of that name.
        if summary in self.summaries:
            self.classes.append(self.summaries[summary])
        self.summaries[summary] = row

    def iter_rate_cells(self, rows: Iterable[ReportRow] | None = None) -> Iterator[str]:
        """Yield the non-empty precision, recall and F1 cells of `rows`. The default is every row."""
        for row in [*self.classes, *self.summaries.values()] if rows is None else rows:
            yield from filter(None, (row.cells[rate_field] for rate_field in RATE_FIELDS))
