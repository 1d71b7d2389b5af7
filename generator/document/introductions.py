"""The paragraphs that cite each table and figure by its number."""

from collections.abc import Iterator, Sequence

from ..i18n.prose import Block, Bullets, Paragraph, Span, SpanStyle, TableNode, Text
from ..i18n.translator import PlaceholderValue, Translator
from .context import ReportContext
from .nodes import BlockGroup, FigureNode, walk_blocks
from .references import CaptionedNode, build_reference, select_if_numbered


def build_introduction(
    context: ReportContext,
    node: CaptionedNode,
    key: str,
    /,
    *findings: Text,
    **placeholders: PlaceholderValue,
) -> Paragraph:
    """Return the message `key`, which cites `node` as `{ref}`, followed by the non-empty `findings`.

    The paragraph is removed from a document in which `node` has no number.
    """
    translator = context.translator
    citation = translator.translate(key, ref=build_reference(node), **placeholders)
    return Paragraph(select_if_numbered(translator.join_sentences(citation, *findings)))


def introduce_node(
    context: ReportContext,
    node: CaptionedNode,
    key: str,
    /,
    *findings: Text,
    **placeholders: PlaceholderValue,
) -> list[Block]:
    """Return `node` after the paragraph of `build_introduction`."""
    return [build_introduction(context, node, key, *findings, **placeholders), node]


def merge_paragraphs(translator: Translator, *paragraphs: Paragraph) -> Paragraph:
    """Return the text of `paragraphs` as one paragraph."""
    return Paragraph(translator.join_sentences(*(paragraph.text for paragraph in paragraphs)))


def cite_remaining_nodes(translator: Translator, blocks: Sequence[Block]) -> None:
    """Insert a sentence with its caption before each numbered node in `blocks` that no paragraph cites.

    The references in `blocks` must have been resolved.
    """
    cited_links = {
        run.link
        for block in walk_blocks(blocks)
        if isinstance(block, Paragraph)
        for run in block.text
        if isinstance(run, Span) and run.style == SpanStyle.REFERENCE
    }
    for parent in list(walk_blocks(blocks)):
        children = getattr(parent, "blocks", None)
        if not children or _is_side_by_side(parent):
            continue
        for index in reversed(range(len(children))):
            sentences = [
                translator.translate(
                    "cite.default",
                    ref=Span(node.number, SpanStyle.REFERENCE, f"#{node.id}"),
                    title=node.caption,
                )
                for node in _iter_numbered_nodes(children[index])
                if f"#{node.id}" not in cited_links
            ]
            if sentences:
                children.insert(index, Paragraph(translator.join_sentences(*sentences)))


def remove_screen_links(blocks: Sequence[Block]) -> None:
    """Remove the "See why" link that ends any paragraph or list item in `blocks`, and the space before it."""
    for block in walk_blocks(blocks):
        if isinstance(block, Bullets):
            remove_screen_links([*item for item in block.items])
        if not isinstance(block, Paragraph) or not block.text:
            continue
        last_run = block.text[-1]
        if isinstance(last_run, Span) and last_run.style == SpanStyle.CROSS_REFERENCE:
            block.text = block.text[:-2]


def _is_side_by_side(block: Block) -> bool:
    return isinstance(block, BlockGroup) and block.is_side_by_side


def _iter_numbered_nodes(block: Block) -> Iterator[CaptionedNode]:
    """Yield `block`, or the columns of a side-by-side group, if they are numbered tables or figures."""
    candidates = block.blocks if isinstance(block, BlockGroup) and block.is_side_by_side else [block]
    for candidate in candidates:
        if isinstance(candidate, TableNode | FigureNode) and candidate.number:
            yield candidate
