"""The presentation of segmentation masks."""

from typing import ClassVar, override

from ...analysis.model import ModelAnalysis
from ...metrics import per_class
from ...metrics.metric import AverageKind, Measure
from .base import HandoutRates, LeadRate, Presentation


class SegmentationPresentation(Presentation):
    """Words samples as pixels, the Jaccard index as IoU and F1 as Dice. The means include any background."""

    shows_alternative_forms: ClassVar[bool] = False
    message_variants: ClassVar[tuple[str, ...]] = ("segmentation",)

    @override
    def select_handout_rates(self, model: ModelAnalysis) -> HandoutRates:
        """Return mIoU, and then pixel accuracy, which large classes dominate."""
        mean_iou = Measure(model.define_average(AverageKind.MACRO, per_class.JACCARD))
        panels = {"handout.overlap": mean_iou, "handout.pixels": Measure(model.primary_metric)}
        return HandoutRates(panels, LeadRate(mean_iou, "handout.mean_overlap"))


class ForegroundPresentation(SegmentationPresentation):
    """States that the means exclude the class of `--background`."""

    message_variants = ("segmentation", "foreground")
