"""Sentences that cite a table or a figure by its number, which is assigned after they are built."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..i18n.prose import Block, Bullets, Paragraph, Span, SpanStyle, TableNode, Text, to_plain_text
from ..i18n.translator import PlaceholderValue, Translator
from .nodes import FigureNode, walk_blocks

type CaptionedNode = TableNode | FigureNode
# A node, or the result of `build_table_id` or `build_figure_id` for one that is built elsewhere.
type ReferenceTarget = CaptionedNode | str


@dataclass(slots=True)
class _ConditionalText(Span):
    """A run that becomes `content` if all references in that resolve, and otherwise `fallback`.

    A document without numbers, such as the handout, shows `text`, which is `fallback` without styles.
    """

    content: Text = field(default_factory=list)
    fallback: Text = field(default_factory=list)


def build_table_id(name: str) -> str:
    """Return the id of the table whose file `name` is passed, which includes its model's prefix."""
    return f"table-{name}"


def build_figure_id(name: str) -> str:
    """Return the id of the figure whose file `name` is passed, which includes its model's prefix."""
    return f"figure-{name}"


def build_target_id(node: CaptionedNode) -> str:
    """Return what references identify `node` by. Without a name, it is valid within this process only."""
    name = node.name or f"@{id(node)}"
    return build_table_id(name) if isinstance(node, TableNode) else build_figure_id(name)


def build_reference(target: ReferenceTarget) -> Span:
    """Return a placeholder for the label of `target`, such as "Table 3", for use in `select_if_numbered`."""
    target_id = target if isinstance(target, str) else build_target_id(target)
    return Span("", SpanStyle.REFERENCE, f"#{target_id}")


def select_if_numbered(content: Text, fallback: Text | None = None) -> Text:
    """Return text that becomes `content` if each node that it cites has a number, else `fallback`.

    A node has no number if it is collapsed, or if the format or `--sections` omits it.
    """
    fallback = fallback or []
    return [_ConditionalText(to_plain_text(fallback), content=content, fallback=fallback)]


def cite_node(
    translator: Translator,
    target: ReferenceTarget,
    key: str,
    fallback: Text | None = None,
    /,
    **placeholders: PlaceholderValue,
) -> Text:
    """Return the message `key` with the label of `target` as `{ref}`, or `fallback` if that has no number."""
    sentence = translator.translate(key, ref=build_reference(target), **placeholders)
    return select_if_numbered(sentence, fallback)


def resolve_references(
    translator: Translator, blocks: Iterable[Block], nodes_by_target_id: Mapping[str, CaptionedNode]
) -> None:
    """Replace the references in the paragraphs and notes of `blocks` by the labels of their nodes.

    A paragraph that has no text left is removed from its parent.
    """
    resolver = _ReferenceResolver(translator, nodes_by_target_id)
    for block in walk_blocks(blocks):
        if isinstance(block, TableNode | FigureNode):
            block.notes = resolver.resolve_text(block.notes)
        elif isinstance(block, Bullets):
            for item in block.items:
                resolver.resolve_paragraphs(item)
            block.items = [item for item in block.items if item]
        elif children := getattr(block, "blocks", None):
            resolver.resolve_paragraphs(children)


class _ReferenceResolver:
    def __init__(self, translator: Translator, nodes_by_target_id: Mapping[str, CaptionedNode]) -> None:
        self._nodes_by_target_id = nodes_by_target_id
        self._separator = translator.translate_to_string("format.between_sentences")

    def resolve_paragraphs(self, blocks: list[Block]) -> None:
        """Resolve the paragraphs among `blocks` in place, and remove those that become empty."""
        for index in reversed(range(len(blocks))):
            block = blocks[index]
            if isinstance(block, Paragraph) and block.text:
                block.text = self.resolve_text(block.text)
                if not block.text:
                    del blocks[index]

    def resolve_text(self, text: Text) -> Text:
        """Return `text` with its references resolved, and no separator left over from an omitted sentence."""
        if not any(map(_is_unresolved, text)):
            return text
        runs: Text = []
        for run in self._iter_resolved_runs(text):
            if run != self._separator or (runs and runs[-1] != self._separator):
                runs.append(run)
        return runs[:-1] if runs[-1:] == [self._separator] else runs

    def _iter_resolved_runs(self, text: Text) -> Iterator[Span | str]:
        for run in text:
            if isinstance(run, _ConditionalText):
                is_resolvable = all(self._has_target(part) for part in run.content)
                yield from self._iter_resolved_runs(run.content if is_resolvable else run.fallback)
            elif isinstance(run, Span) and _is_unresolved(run):
                node = self._nodes_by_target_id[run.link[1:]]
                yield Span(node.number, SpanStyle.REFERENCE, f"#{node.id}")
            else:
                yield run

    def _has_target(self, run: Span | str) -> bool:
        """Return False if `run` is a reference to a node that has no number."""
        is_reference = isinstance(run, Span) and run.style == SpanStyle.REFERENCE
        return not is_reference or (isinstance(run, Span) and run.link[1:] in self._nodes_by_target_id)


def _is_unresolved(run: Span | str) -> bool:
    if isinstance(run, str):
        return False
    return isinstance(run, _ConditionalText) or (run.style == SpanStyle.REFERENCE and not run.text)
