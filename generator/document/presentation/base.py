"""The presentation of multiclass and ordinal tasks, which the other families override."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ...analysis.limits import MAX_CLASSES_FULL_MATRIX
from ...analysis.model import ModelAnalysis
from ...data.tasks import Task
from ...metrics import overall
from ...metrics.metric import Measure, Metric
from .parts import ClassLayout, MatrixLayout, OverallPart, RankingPart


@dataclass(frozen=True)
class LeadRate:
    """The measure that a handout states first, with the message key of its value."""

    measure: Measure
    value_key: str


@dataclass(frozen=True)
class HandoutRates:
    """The rates on a handout.

    Attributes:
        panels: The measure of each waffle chart, by the message key of its title.
        lead: The rate that is stated first. If None, the baseline finding comes first.
    """

    panels: Mapping[str, Measure]
    lead: LeadRate | None


@dataclass(frozen=True)
class Presentation:
    """The choices of wording and content that depend on the task. The defaults suit multiclass tasks.

    Attributes:
        omitted_sections: The names, as in `--sections`, of the sections that the report never has.
        omitted_overall_metrics: The metrics that the table of overall metrics leaves out.
        omitted_method_topics: The topics that the description of the methods leaves out.
        shows_alternative_forms: Whether F1 is also derived from precision and recall.
        message_variants: The catalog tables whose messages replace the default wording.
        class_count_key: The title block's name for the number of classes.
        negative_class_key: The name of the second row and column of a one-vs-rest table.
        class_note_keys: Paragraphs that follow the introduction of the classes section.
        calibration_key_prefix: The catalog table with the calibration messages.
        handout_intro_key: The handout's sentence on what was tested.
    """

    task: Task

    matrix_layout: ClassVar[MatrixLayout] = MatrixLayout.ALL_CLASSES
    class_layout: ClassVar[ClassLayout] = ClassLayout.ALL_CLASSES
    ranking_parts: ClassVar[tuple[RankingPart, ...]] = (
        RankingPart.CURVES,
        RankingPart.CLASS_TABLE,
        RankingPart.EXAMPLE_CLASS_NOTE,
        RankingPart.CLASS_DERIVATIONS,
        RankingPart.AVERAGES,
    )

    omitted_sections: ClassVar[frozenset[str]] = frozenset()
    omitted_overall_metrics: ClassVar[tuple[Metric, ...]] = ()
    omitted_method_topics: ClassVar[frozenset[str]] = frozenset()
    shows_alternative_forms: ClassVar[bool] = True

    message_variants: ClassVar[tuple[str, ...]] = ()
    class_count_key: ClassVar[str] = "facts.classes"
    negative_class_key: ClassVar[str] = "classes.rest"
    class_note_keys: ClassVar[tuple[str, ...]] = ()
    calibration_key_prefix: ClassVar[str] = "scores"
    handout_intro_key: ClassVar[str] = "handout.tested"

    @property
    def featured_classes(self) -> tuple[int, ...]:
        """The classes that the report is about. Empty if it treats all classes alike."""
        return ()

    @property
    def event_class(self) -> int:
        """The class that thresholds and predicted risks refer to."""
        return 0

    @property
    def overall_parts(self) -> tuple[OverallPart, ...]:
        """The parts of the section on overall metrics, in order."""
        return (
            OverallPart.CLASS_COUNTS,
            OverallPart.COUNT_METRICS,
            OverallPart.BASELINE_TESTS,
            OverallPart.AVERAGES,
            OverallPart.ORDINAL_METRICS,
        )

    @property
    def class_intro_key(self) -> str:
        """The introduction of the classes section, which says whether each class shows the full matrix."""
        if self.task.class_count <= MAX_CLASSES_FULL_MATRIX:
            return "classes.intro"
        return "classes.intro_collapsed"

    def list_sample_counts(self, models: Sequence[ModelAnalysis]) -> list[int]:
        """Return the distinct test set sizes of `models` for the title block, in ascending order."""
        return sorted({model.sample_count for model in models})

    def select_handout_classes(self, model: ModelAnalysis) -> Sequence[int]:
        """Return the classes in the handout's table of errors."""
        return model.handout_classes

    def select_handout_rates(self, model: ModelAnalysis) -> HandoutRates:
        """Return the rates on the handout: accuracy, next to that of predicting the majority class."""
        accuracy = Measure(model.primary_metric)
        panels = {"handout.model": accuracy, "handout.guessing": Measure(overall.NO_INFORMATION_RATE)}
        return HandoutRates(panels, LeadRate(accuracy, "handout.right"))
