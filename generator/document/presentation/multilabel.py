"""The presentation of samples that have any number of labels."""

from typing import override

from ...analysis.model import ModelAnalysis
from ...metrics.metric import Measure
from .base import HandoutRates, LeadRate, Presentation
from .parts import OverallPart


class MultilabelPresentation(Presentation):
    """Shows a two-by-two table for each label, and no confusion matrix."""

    omitted_method_topics = frozenset({"pairwise_auc"})
    omitted_sections = frozenset({"matrix"})

    class_count_key = "facts.labels"
    negative_class_key = "classes.without"
    handout_intro_key = "handout.tested_labels"

    @property
    @override
    def overall_parts(self) -> tuple[OverallPart, ...]:
        return (
            OverallPart.CLASS_COUNTS,
            OverallPart.COUNT_METRICS,
            OverallPart.LABEL_OVERLAPS,
            OverallPart.AVERAGES,
        )

    @property
    @override
    def class_intro_key(self) -> str:
        return "classes.intro"

    @override
    def select_handout_rates(self, model: ModelAnalysis) -> HandoutRates:
        """Return the exact match rate, which has no majority-class baseline."""
        exact_match = Measure(model.primary_metric)
        lead = LeadRate(exact_match, "handout.right_labels")
        return HandoutRates({"handout.model": exact_match}, lead)
