"""The section on scores: how well they rank the samples, and how well they are calibrated."""

from ...i18n.prose import Block
from ..blocks import build_section
from ..context import ReportContext
from .calibration import build_calibration_section
from .ranking import build_ranking_section


def build_scores_section(context: ReportContext) -> list[Block]:
    """Return the scores section. Empty if the model has no scores."""
    scores = context.model.scores
    if scores is None:
        return []
    subsections: list[Block] = []
    if context.model.inputs.rankings:
        subsections.append(build_ranking_section(context, scores))
    if scores.bins:
        subsections.append(build_calibration_section(context, scores.bins))
    return [build_section(context, "scores", "scores.title", subsections)]
