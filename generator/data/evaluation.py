"""One model's validated predictions on one test set."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from .arrays import FloatArray, IntArray, RowSelector
from .column import Column
from .design import Design
from .sample_details import SampleDetails
from .scores import DecisionThreshold, Scores
from .tasks import Task

# The cost of each cell of the confusion matrix: rows actual, columns predicted.
type CostMatrix = tuple[tuple[Fraction, ...], ...]


@dataclass(frozen=True)
class ColumnCosts:
    """Costs that differ between samples. The cost matrix has 0 in the cells that they apply to.

    Attributes:
        values: The cost of misclassifying a sample of each row. It is 0 in a class that has no column.
        column_names: The input column, by the index of the actual class whose errors it prices.
    """

    values: FloatArray
    column_names: Mapping[int, str]

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Evaluation:
    """One model's predictions on one test set. A row stands for `count` identical samples.

    Attributes:
        name: The model's name.
        task: What is evaluated. It defines the labels that `actual` and `predicted` index.
        actual: Each row's actual label code.
        predicted: Each row's predicted label code.
        count: The number of samples that each row stands for.
        groups: The `--by` columns, by name.
        examples: The `--examples` columns, by name.
        details: What else `--examples` and `--images` show of each row.
        threshold: The threshold that made `predicted` from `scores`, if any did.
        costs: The cost matrix. Empty without `--cost`.
        column_costs: The costs from columns, if `--cost` names any.
        test_set: The name of the test set or period, or None if the study has a single, unnamed one.
    """

    name: str
    task: Task
    actual: IntArray
    predicted: IntArray
    count: IntArray
    scores: Scores | None = None
    groups: Mapping[str, Column] = frozendict()
    examples: Mapping[str, Column] = frozendict()
    details: SampleDetails = field(default_factory=SampleDetails)
    design: Design = field(default_factory=Design)
    threshold: DecisionThreshold | None = None
    costs: CostMatrix = ()
    test_set: str | None = None
    column_costs: ColumnCosts | None = None

    @property
    def row_weights(self) -> IntArray | FloatArray:
        """What each row adds to the confusion matrix: its count times its sample weight."""
        return self.count if self.design.weights is None else self.count * self.design.weights

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(
            self,
            actual=self.actual[rows],
            predicted=self.predicted[rows],
            count=self.count[rows],
            scores=None if self.scores is None else self.scores[rows],
            groups={name: column[rows] for name, column in self.groups.items()},
            examples={name: column[rows] for name, column in self.examples.items()},
            details=self.details[rows],
            design=self.design[rows],
            column_costs=None if self.column_costs is None else self.column_costs[rows],
        )
