"""The role of each column in a table of samples."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Self

from ..formats.table import ColumnRequest, Header


class ColumnRole(StrEnum):
    """What a column is used for. The value is the name of the `Schema` field that holds such columns.

    Columns are read in the order of these members.
    """

    ACTUAL = auto()
    PREDICTED = auto()
    SCORE_LIST = auto()
    SCORE_LABELS = auto()
    COUNT = auto()
    ID = auto()
    MODEL = auto()
    TEST_SET = auto()
    SENTENCE = auto()
    CLUSTERS = auto()
    STRATUM = auto()
    RUN = auto()
    FOLD = auto()
    TUNING = auto()
    BY = auto()
    COSTS = auto()
    EXAMPLES = auto()
    IMAGES = auto()
    WHERE = auto()
    TEST_SET_CANDIDATES = auto()
    SPLITS = auto()
    SETTINGS = auto()
    CANDIDATE_COLUMNS = auto()
    SCORES = auto()
    WEIGHT = auto()


_NUMERIC_ROLES = (ColumnRole.SCORES, ColumnRole.WEIGHT)
_TEXT_ROLES = tuple(role for role in ColumnRole if role not in _NUMERIC_ROLES)


class UnusedReason(StrEnum):
    """What a column without a role contains. The terminal prints the value."""

    EMPTY = "empty"
    CONSTANT = "constant"
    IDENTIFIER = "an id"
    NUMERIC = "numbers"
    CATEGORICAL = "a few values"
    TEXT = "text"


@dataclass(frozen=True)
class RowFilter:
    """A `--where` or `--tune-on` condition: `column=value` if `is_included`, otherwise `column!=value`."""

    column: str
    value: str
    is_included: bool


@dataclass(frozen=True)
class Schema:
    """The columns of a table of samples, by role.

    Attributes:
        actual: The actual labels.
        predicted: The predicted labels, one column for each model.
        scores: Columns that may hold scores. They are matched to classes once the classes are known.
        score_list: The column that holds all of a sample's scores in one cell.
        score_labels: The column that lists the classes of `score_list`, in the order of each row.
        count: The number of samples that each row represents.
        id: The sample id, which pairs the rows of different models or runs.
        id_parts: The columns whose values together make `id`, if that is not a column of the table.
        model: The name of each row's model.
        test_set: The name of each row's test set or, with `--period`, its date.
        test_set_candidates: Columns that look like test sets. The selected rows must all have the same value.
        cut_points: The limits of the ranges of each `--by` column that has them.
        sentence: The sentence that each token belongs to.
        by: The columns of `--by`.
        costs: The columns of `--cost`, in the order in which it names them.
        examples: The columns of `--examples`.
        images: The column of `--images`.
        where: The conditions of `--where`.
        splits: Columns that name a data split. The selected rows must all have the same value.
        settings: Columns that name a model or its setting. The selected rows must all have the same value.
        candidate_columns: Unselected columns that may also hold predictions.
        weight: The sample weights.
        clusters: Id columns with repeated values, the most likely cluster id first.
        stratum: The sampling stratum.
        run: The training run.
        fold: The cross-validation fold.
        tuning: The condition of `--tune-on`.
        is_ordered: Whether row order is significant, as it is with one token in each row.
        evidence: What the values showed about a detected column, for the terminal.
        unused_columns: The remaining columns, each with the reason why it cannot affect the results.
    """

    actual: str
    predicted: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    score_list: str | None = None
    score_labels: str | None = None
    count: str | None = None
    id: str | None = None
    id_parts: tuple[str, ...] = ()
    model: str | None = None
    sentence: str | None = None
    by: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    images: str | None = None
    where: tuple[RowFilter, ...] = ()
    splits: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    candidate_columns: tuple[str, ...] = ()
    weight: str | None = None
    clusters: tuple[str, ...] = ()
    stratum: str | None = None
    run: str | None = None
    fold: str | None = None
    tuning: RowFilter | None = None
    test_set: str | None = None
    test_set_candidates: tuple[str, ...] = ()
    cut_points: Mapping[str, tuple[str, ...]] = frozendict()
    is_ordered: bool = False
    evidence: Mapping[str, str] = frozendict()
    unused_columns: Mapping[str, UnusedReason] = frozendict()

    @property
    def label_columns(self) -> tuple[str, ...]:
        """The actual column, followed by the predicted columns."""
        return self.actual, *self.predicted

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The distinct columns that are read as text."""
        return tuple(dict.fromkeys(self.list_columns(*_TEXT_ROLES)))

    def list_columns(self, *roles: ColumnRole) -> tuple[str, ...]:
        """Return the names of the columns that have `roles`, in the order of `roles`."""
        columns_by_role: dict[ColumnRole, Iterable[str | None]] = {
            ColumnRole.ACTUAL: [self.actual],
            ColumnRole.PREDICTED: self.predicted,
            ColumnRole.SCORE_LIST: [self.score_list],
            ColumnRole.SCORE_LABELS: [self.score_labels],
            ColumnRole.COUNT: [self.count],
            ColumnRole.ID: self.id_parts or [self.id],
            ColumnRole.MODEL: [self.model],
            ColumnRole.TEST_SET: [self.test_set],
            ColumnRole.TEST_SET_CANDIDATES: self.test_set_candidates,
            ColumnRole.SENTENCE: [self.sentence],
            ColumnRole.CLUSTERS: self.clusters,
            ColumnRole.STRATUM: [self.stratum],
            ColumnRole.RUN: [self.run],
            ColumnRole.FOLD: [self.fold],
            ColumnRole.TUNING: [self.tuning.column] if self.tuning else [],
            ColumnRole.BY: self.by,
            ColumnRole.COSTS: self.costs,
            ColumnRole.EXAMPLES: self.examples,
            ColumnRole.IMAGES: [self.images],
            ColumnRole.WHERE: [row_filter.column for row_filter in self.where],
            ColumnRole.SPLITS: self.splits,
            ColumnRole.SETTINGS: self.settings,
            ColumnRole.CANDIDATE_COLUMNS: self.candidate_columns,
            ColumnRole.SCORES: self.scores,
            ColumnRole.WEIGHT: [self.weight],
        }
        return tuple(name for role in roles for name in columns_by_role[role] if name)

    def with_evidence(self, evidence: Mapping[str, str]) -> Self:
        """Return a copy with `evidence` added."""
        return replace(self, evidence={**self.evidence, **evidence})

    def filter_unassigned(self, names: Iterable[str]) -> list[str]:
        """Return the columns in `names` that have no role."""
        assigned = set(self.list_columns(*ColumnRole))
        return [name for name in names if name not in assigned]

    def build_request(self, header: Header) -> ColumnRequest:
        """Return the request that reads every column with a role from the rows below `header`."""
        needs_row_order = bool(self.id or self.examples or self.images or self.score_list or self.is_ordered)
        return ColumnRequest(header, self.text_columns, self.list_columns(*_NUMERIC_ROLES), needs_row_order)
