"""All evaluations of a report, and the record of where they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from .evaluation import Evaluation
from .stored_results import StoredResult

type PlaceholderValue = str | int | float | tuple[str, ...]


@dataclass(frozen=True)
class ReadingNote:
    """Something that a reader inferred, merged or dropped. `key` names its message under `note`."""

    key: str
    placeholders: Mapping[str, PlaceholderValue] = frozendict()


@dataclass(frozen=True)
class Source:
    """An input file. `name` omits its directory, since reports are published."""

    name: str
    sha256: str
    row_count: int


class EvaluationKey(NamedTuple):
    """Identifies an evaluation in a study. `test_set` is None if the study has a single, unnamed test set."""

    model: str
    test_set: str | None = None


@dataclass(frozen=True)
class TestSetAxis:
    """The test sets or periods of a study, which are separate experiments.

    Attributes:
        column_name: The input column that names them.
        names: Their names: in chronological order if `is_periodic`, and otherwise in input order.
        paired_names: The test sets within which the models are paired.
        may_overlap: Whether they may share samples, so that they can't be tested as independent.
    """

    column_name: str
    names: tuple[str, ...]
    paired_names: frozenset[str]
    is_periodic: bool
    may_overlap: bool


@dataclass(frozen=True)
class Study:
    """The evaluations of a report, by test set and then by model in input order.

    If `is_paired`, the models of each test set share their clusters or, without clusters, their rows.
    """

    evaluations: Mapping[EvaluationKey, Evaluation]
    is_paired: bool
    sources: tuple[Source, ...]
    notes: tuple[ReadingNote, ...]
    # The form to publish of each `--where` and `--tune-on` condition whose value could identify a person.
    redacted_filters: Mapping[str, str] = frozendict()
    test_set_axis: TestSetAxis | None = None
    # The estimates in the inputs that are a `metrics.json`. A baseline may be here and not in `evaluations`.
    stored_results: tuple[StoredResult, ...] = ()

    def split_by_test_set(self) -> dict[str, Self]:
        """Return the study of each named test set alone, in order."""
        axis = self.test_set_axis
        if axis is None:
            return {}
        evaluations_by_name: dict[str | None, dict[EvaluationKey, Evaluation]] = {}
        for key, evaluation in self.evaluations.items():
            evaluations_by_name.setdefault(key.test_set, {})[key] = evaluation
        return {
            name: replace(
                self,
                evaluations=evaluations_by_name[name],
                is_paired=name in axis.paired_names,
                test_set_axis=None,
            )
            for name in axis.names
        }
