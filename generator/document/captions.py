"""Adds the names of the model and the test set to captions."""

from collections.abc import Iterable

from ..i18n.prose import Block, TableNode
from .context import ReportContext
from .nodes import FigureNode, walk_blocks


def find_model_name(context: ReportContext) -> str:
    """Return the name of the context's model, or "" for a single model that the author did not name."""
    models = context.analysis.models
    if len({model.evaluation.name for model in models}) > 1:
        return context.evaluation.name
    author_name = context.metadata.model_name.get_with_fallback(context.translator.code)
    return author_name or (context.evaluation.name if context.options.name else "")


def qualify_captions(
    context: ReportContext, blocks: Iterable[Block], model_name: str = "", test_set: str | None = None
) -> None:
    """Add `model_name` and `test_set`, where not empty, to each caption in `blocks`, in place."""
    if not model_name and not test_set:
        return
    if not test_set:
        key = "caption.of_model"
    else:
        key = "caption.of_model_on_test_set" if model_name else "caption.on_test_set"
    for block in walk_blocks(blocks):
        if isinstance(block, TableNode | FigureNode) and block.caption:
            block.caption = context.translator.translate(
                key, title=block.caption, model=model_name, test_set=test_set or ""
            )


def qualify_model_captions(context: ReportContext, blocks: Iterable[Block]) -> None:
    """Add the context's model and its test set to each caption in `blocks`, in place."""
    qualify_captions(context, blocks, find_model_name(context), context.evaluation.test_set)
