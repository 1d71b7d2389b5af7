"""The interface of a task, with the defaults for a task that reports every class against the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...formula.tree import collect_input_names
from ...metrics import per_class, scored
from ...metrics.averages import define_average
from ...metrics.metric import AverageKind, Measure, Metric, Outcome
from ..arrays import IntArray
from ..labels import INVALID_LABEL
from ..overlays import MaskOverlay

# The formula inputs that include the true negatives.
_TRUE_NEGATIVE_INPUTS = frozenset({"tn", "n"})


@dataclass(frozen=True)
class SpanCounts:
    """The actual or the predicted entities, each counted once by its best match on the other side.

    Attributes:
        same_span: An entity of any type has the same first and last token.
        same_type_overlap: Otherwise, an entity of the same type shares a token.
        other_type_overlap: Otherwise, an entity of another type shares a token.
        no_overlap: No entity shares a token.
    """

    same_span: int
    same_type_overlap: int
    other_type_overlap: int
    no_overlap: int


@dataclass(frozen=True)
class TokenCounts:
    """The counts of the tags behind an entity task. `tp`, `fp` and `fn` count the tags other than O."""

    token_count: int
    correct_count: int
    tp: int
    fp: int
    fn: int
    actual_spans: SpanCounts
    predicted_spans: SpanCounts


@dataclass(frozen=True)
class ClassCounts:
    """Each class's TP, FP and FN, without the cells that they are sums of.

    Attributes:
        sample_count: The number of samples, or None if it is unknown.
        is_multilabel: Whether the user has declared that a sample can have several labels.
    """

    tp: tuple[int, ...]
    fp: tuple[int, ...]
    fn: tuple[int, ...]
    sample_count: int | None
    is_multilabel: bool = False

    @property
    def is_single_label(self) -> bool:
        """Whether some confusion matrix of `sample_count` samples in these classes has these counts."""
        error_count = sum(self.fn)
        has_equal_totals = sum(self.fp) == error_count and sum(self.tp) + error_count == self.sample_count
        # An error is an FN of one class and an FP of another.
        fits_off_diagonal = all(fp + fn <= error_count for fp, fn in zip(self.fp, self.fn, strict=True))
        return has_equal_totals and fits_off_diagonal and not self.is_multilabel

    @property
    def error_count(self) -> int:
        """The number of misclassified samples or, unless `is_single_label`, of wrong and missing labels."""
        return sum(self.fn) if self.is_single_label else sum(self.fp) + sum(self.fn)


@dataclass(frozen=True, kw_only=True)
class MetricContext:
    """What the choice of metrics depends on besides the task.

    Attributes:
        skip_undefined: Whether an average omits undefined terms instead of counting them as 0.
        has_ranking_scores: Whether the model has a score for each class, and therefore an AUC.
    """

    skip_undefined: bool
    has_ranking_scores: bool


class OutcomeCells(NamedTuple):
    """Parallel arrays: the cell `cell_indices[i]` counts as one outcome for the class `class_indices[i]`."""

    cell_indices: IntArray
    class_indices: IntArray


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    """What an evaluation's labels mean, and how its predictions are scored.

    Attributes:
        classes: The labels that have metrics.
        unscored_labels: The labels that follow the classes on the matrix's axes but have no metrics:
            a background, then `INVALID_LABEL`.
    """

    classes: tuple[str, ...]
    unscored_labels: tuple[str, ...] = ()

    # Labels

    @property
    def class_count(self) -> int:
        """The number of classes, without the unscored labels."""
        return len(self.classes)

    @cached_property
    def axis_labels(self) -> tuple[str, ...]:
        """The classes, followed by the unscored labels."""
        return *self.classes, *self.unscored_labels

    @property
    def axis_order(self) -> tuple[int, ...]:
        """The indices of `axis_labels` in the order in which a table of the matrix lists them."""
        return tuple(range(len(self.axis_labels)))

    @property
    def code_labels(self) -> tuple[str, ...]:
        """The label of each code in an evaluation's `actual` and `predicted`."""
        return self.axis_labels

    @property
    def code_count(self) -> int:
        """The number of distinct codes that `actual` and `predicted` can hold."""
        return len(self.axis_labels)

    @property
    def positive_index(self) -> int | None:
        """The index of the positive class, or None if the task has none."""
        return None

    @property
    def has_invalid_answers(self) -> bool:
        """Whether the last label on the axis collects the predictions that are not among the classes."""
        return INVALID_LABEL in self.unscored_labels

    @property
    def has_ordered_classes(self) -> bool:
        """Whether the distance between two class indices measures the size of an error."""
        return False

    @property
    @abstractmethod
    def is_partition(self) -> bool:
        """Whether every actual and predicted label is exactly one of the classes."""

    # Counts

    @property
    @abstractmethod
    def has_confusion_matrix(self) -> bool:
        """Whether each sample is in one cell of a matrix of `axis_labels` by `axis_labels`."""

    @property
    def has_label_sets(self) -> bool:
        """Whether a label code stands for a set of classes."""
        return False

    @property
    def class_counts(self) -> ClassCounts | None:
        """Each class's counts, if the input has those but not the predicted label of each sample."""
        return None

    @property
    def is_two_by_two(self) -> bool:
        """Whether the positive class's TP, FP, FN and TN are the cells of the matrix."""
        return False

    @property
    def has_true_negatives(self) -> bool:
        """Whether the true negatives, and therefore the number of samples, are known."""
        return True

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """The counts that are known for each class."""
        if self.has_true_negatives:
            return tuple(Outcome)
        return Outcome.TP, Outcome.FP, Outcome.FN

    @property
    def token_counts(self) -> TokenCounts | None:
        """The counts of tokens, if the samples are entities that were extracted from tags."""
        return None

    @property
    def mask_overlays(self) -> tuple[MaskOverlay, ...]:
        """The pictures of the worst images, if the samples are pixels and `--images` is set."""
        return ()

    @abstractmethod
    def find_outcome_cells(self, actual: IntArray, predicted: IntArray) -> dict[Outcome, OutcomeCells]:
        """Return the cells that count as each class's TP, FP and FN, in that order.

        `actual` and `predicted` hold the label codes of each cell.
        """

    def encode_against_rest(self, actual: IntArray, class_index: int) -> tuple[IntArray, int]:
        """Return codes for the rows of `actual` in which one code marks `class_index`, and that code."""
        return actual, class_index

    # Metrics

    @property
    def has_baseline(self) -> bool:
        """Whether accuracy exists, and can be tested against chance and the majority class."""
        return self.has_confusion_matrix and self.has_true_negatives

    @property
    def has_class_averages(self) -> bool:
        """Whether a report shows every class and their averages, rather than the positive class alone."""
        return self.positive_index is None

    @property
    def average_kinds(self) -> tuple[AverageKind, ...]:
        """The averages that a report's tables list."""
        return tuple(AverageKind) if self.has_class_averages else ()

    @property
    def main_average_kinds(self) -> tuple[AverageKind, ...]:
        """The averages whose precision and recall a report derives at every level of detail."""
        return (AverageKind.MACRO,)

    @property
    def main_class_metrics(self) -> tuple[Metric, ...]:
        """The class metrics that a report derives at every level of detail."""
        return self.filter_metrics(per_class.MAIN_METRICS)

    @property
    def summary_class_metrics(self) -> tuple[Metric, ...]:
        """The class metrics whose averages of every kind a report derives and tabulates."""
        return (per_class.F1,)

    @property
    def image_metrics(self) -> tuple[Metric, ...]:
        """The class metrics that are means over images. Empty unless the samples are pixels."""
        return ()

    @property
    def ordinal_metrics(self) -> tuple[Metric, ...]:
        """The overall metrics that depend on the order of the classes."""
        return ()

    @property
    def ranking_metrics(self) -> tuple[Metric, ...]:
        """The overall metrics that need a score for each class."""
        return scored.RANKING_METRICS

    def filter_metrics(self, metrics: Iterable[Metric]) -> tuple[Metric, ...]:
        """Return the `metrics` whose inputs are known in this task."""
        if self.has_true_negatives:
            return tuple(metrics)
        return tuple(metric for metric in metrics if not collect_input_names(metric) & _TRUE_NEGATIVE_INPUTS)

    def is_variance_known(self, metric: Metric) -> bool:
        """Return whether the input determines the variance of an overall `metric`."""
        return True

    def define_average(self, kind: AverageKind, metric: Metric, context: MetricContext) -> Metric:
        """Return the average of a class `metric` over this task's classes."""
        return define_average(kind, metric, context.skip_undefined, self.is_partition)

    @abstractmethod
    def list_count_metrics(self, context: MetricContext) -> tuple[Metric, ...]:
        """Return the overall metrics that are computed from counts, except for the averages."""

    @abstractmethod
    def select_primary_metric(self, context: MetricContext) -> Metric:
        """Return the proportion of fully correct samples or, where that is unknown, its substitute."""

    def select_ranking_measure(self, context: MetricContext) -> Measure:
        """Return the measure that ranks models. Ignoring a rare class must not improve it."""
        return self._define_macro_f1(context)

    @abstractmethod
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        """Return the four measures that open a report."""

    def list_significance_test_measures(self, context: MetricContext) -> list[Measure]:
        """Return the measures whose differences between models or groups are tested, by importance."""
        measures = [Measure(self.select_primary_metric(context)), self._define_macro_f1(context)]
        if context.has_ranking_scores:
            measures.append(Measure(scored.MACRO_ROC_AUC))
        return measures

    def list_comparison_table_measures(self, context: MetricContext) -> list[Measure]:
        """Return the columns of a table of models or groups: the tested measures, then untested ones."""
        return [
            *self.list_significance_test_measures(context),
            Measure(self.define_average(AverageKind.MACRO, per_class.RECALL, context)),
            Measure(self.define_average(AverageKind.MACRO, per_class.PRECISION, context)),
        ]

    def _define_macro_f1(self, context: MetricContext) -> Measure:
        return Measure(self.define_average(AverageKind.MACRO, per_class.F1, context))
