"""Labels the results of a model with runs or folds as their mean, or as pooled."""

from collections.abc import Sequence

from ..analysis.breakdowns import ReplicateBreakdown
from ..i18n.prose import Block, TableNode, Text
from ..metrics.metric import Measure
from .context import ReportContext
from .nodes import FigureNode, Section, walk_blocks


def format_replicates(context: ReportContext, breakdown: ReplicateBreakdown) -> Text:
    """Return the number of runs or folds in `breakdown`, such as "5 runs"."""
    return context.translator.translate(f"pooled.{breakdown.role}s", n=len(breakdown.groups))


def build_mean_id(context: ReportContext, measure: Measure) -> str:
    """Return the id of the derivation of the reported mean of `measure`."""
    return context.namespace.build_id(f"mean-{measure.metric.id}")


def describe_pooling(context: ReportContext, key: str = "pooled.sentence") -> Text:
    """Return the message `key` on what the model's matrix pools, or no text if it has no runs or folds."""
    # In repeated cross-validation each run has separate folds, so the folds cover the runs.
    breakdown = context.model.fold_breakdown or context.model.run_breakdown
    if breakdown is None:
        return []
    return context.translator.translate(key, replicates=format_replicates(context, breakdown))


def describe_value_basis(context: ReportContext, measure: Measure | None) -> Text:
    """Return "mean of 5 runs" or "pooled over 5 runs" for the reported `measure`, or for a count if None."""
    model = context.model
    breakdown = model.run_breakdown if measure is None else model.find_mean_breakdown(measure)
    if breakdown is None:
        return describe_pooling(context, "pooled.basis")
    return describe_mean(context, breakdown)


def describe_mean(context: ReportContext, breakdown: ReplicateBreakdown) -> Text:
    """Return the phrase for a mean over `breakdown`, such as "mean of 5 runs"."""
    return context.translator.translate("pooled.mean", replicates=format_replicates(context, breakdown))


def label_pooled_blocks(context: ReportContext, blocks: Sequence[Block]) -> None:
    """Mark `blocks` as pooled, in place, if the model has runs or folds.

    The label goes on whatever is read separately: each of `blocks` that is a section, each section that has
    its own page, and each table and figure that has its own file or is outside a section.
    """
    translator = context.translator
    sentence = describe_pooling(context)
    if not sentence:
        return
    top_level_ids = set(map(id, blocks))
    for block in walk_blocks(blocks):
        if isinstance(block, Section) and block.title and (id(block) in top_level_ids or block.page):
            block.title = translator.translate("pooled.title", title=block.title)
        elif isinstance(block, TableNode | FigureNode) and (block.name or id(block) in top_level_ids):
            block.notes = translator.join_sentences(block.notes, sentence)
