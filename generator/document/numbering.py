"""Assigns the numbers of a report's sections, tables, figures and equations."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ..i18n.prose import Block, TableNode
from .context import ReportContext
from .introductions import cite_remaining_nodes, remove_screen_links
from .nodes import Collapsible, Derivation, FigureNode, Section, walk_blocks
from .references import CaptionedNode, build_target_id, resolve_references

type FigurePredicate = Callable[[FigureNode], bool]


def number_sections(context: ReportContext, sections: Iterable[Block]) -> None:
    """Number `sections` from 1."""
    for number, section in enumerate(sections, 1):
        assert isinstance(section, Section)
        section.number = _format_number(context, number)


def number_tables_and_figures(
    context: ReportContext, blocks: Sequence[Block], is_figure_shown: FigurePredicate | None = None
) -> None:
    """Number those that have a caption, and resolve the references to them. Number a chapter's equations.

    Collapsed ones, and figures for which `is_figure_shown` is false, are skipped, so that the visible
    numbers have no gaps.
    """
    translator = context.translator
    collapsed_ids = _collect_collapsed_block_ids(blocks)
    counts_by_kind: Counter[str] = Counter()
    nodes_by_target_id: dict[str, CaptionedNode] = {}
    for block in walk_blocks(blocks):
        if not isinstance(block, TableNode | FigureNode) or not block.caption or id(block) in collapsed_ids:
            continue
        if isinstance(block, FigureNode) and is_figure_shown and not is_figure_shown(block):
            continue
        kind = "table" if isinstance(block, TableNode) else "figure"
        counts_by_kind[kind] += 1
        number = counts_by_kind[kind]
        block.number = translator.translate_to_string(f"format.{kind}", n=_format_number(context, number))
        target_id = build_target_id(block)
        has_unique_name = block.name and target_id not in nodes_by_target_id
        block.id = target_id if has_unique_name else f"{kind}-{number}"
        nodes_by_target_id.setdefault(target_id, block)
    resolve_references(translator, blocks, nodes_by_target_id)
    cite_remaining_nodes(translator, blocks)
    if not context.layout.is_screen:
        remove_screen_links(blocks)
    if context.options.chapter and context.layout.is_print:
        _number_equations(context, blocks)


def _number_equations(context: ReportContext, blocks: Sequence[Block]) -> None:
    derivations = [block for block in walk_blocks(blocks) if isinstance(block, Derivation)]
    for number, derivation in enumerate(derivations, 1):
        derivation.number = f"({_format_number(context, number)})"


def _format_number(context: ReportContext, number: int) -> str:
    """Return `number` after that of the chapter, if there is one: "4.2"."""
    chapter = context.options.chapter
    return f"{chapter}.{number}" if chapter else str(number)


def _collect_collapsed_block_ids(blocks: Sequence[Block]) -> set[int]:
    """Return the `id()` of each block inside a closed `Collapsible`."""
    block_ids: set[int] = set()
    for block in walk_blocks(blocks):
        if isinstance(block, Collapsible) and not block.is_open:
            block_ids.update(map(id, walk_blocks(block.blocks)))
    return block_ids
