"""The nodes of a Document, other than prose. Writers depend on these types and not on metrics."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, cast

from ..figures import palette
from ..figures.charts import Chart
from ..figures.style import ChartStyle
from ..formula.math_nodes import MathNode
from ..formula.steps import Relation
from ..i18n.fonts import Fonts
from ..i18n.prose import Block, Bullets, Paragraph, TableNode, Text
from ..i18n.translator import Translator

# One step of a derivation: = or ≈, and the expression that follows it.
type TypesetStep = tuple[Relation, MathNode]


class SectionStyle(StrEnum):
    """The kind of a section. The values are CSS classes, and templates compare with them."""

    PLAIN = ""
    # All results of one of several models.
    MODEL = "model"
    # The counts and derivations of one class.
    CLASS = "class"
    # A glossary entry.
    DEFINITION = "definition"
    # Set in smaller type.
    COMPACT = "compact"
    # One report in the index of a site.
    LISTING = "listing"
    # The derivations of the positive class.
    DERIVATIONS = "workings"
    # The table of all classes, on a separate page.
    CLASS_TABLE = "every"


@dataclass(slots=True)
class Section(Block):
    """A titled list of blocks. In HTML, a section with a `page` name is written as a separate page."""

    id: str
    title: Text
    blocks: list[Block]
    style: SectionStyle = SectionStyle.PLAIN
    number: str = ""
    page: str = ""


@dataclass(slots=True)
class Derivation(Block):
    """The computation of one quantity, step by step.

    Attributes:
        subject: The quantity's name or symbol.
        chains: The steps from formula to value, for each form of the formula.
        outcome: The interval, or the reason why the value is undefined.
        interpretation: What the value or the formula's symbols mean.
        number: Its label in a printed chapter, such as "(4.1)".
    """

    subject: Text | MathNode
    chains: Sequence[Sequence[TypesetStep]]
    outcome: Text = field(default_factory=list)
    interpretation: Text = field(default_factory=list)
    id: str = ""
    number: str = ""


@dataclass(slots=True)
class FigureNode(Block):
    """A chart with its alt text. The other attributes are those of a `TableNode`."""

    chart: Chart
    caption: Text
    alt: str
    number: str = ""
    name: str = ""
    notes: Text = field(default_factory=list)
    id: str = ""


@dataclass(slots=True)
class Headline:
    """One prominently displayed metric, with a short `explanation` of its value."""

    name: Text
    value: str
    interval: str
    explanation: Text


@dataclass(slots=True)
class Headlines(Block):
    """A row of headline metrics."""

    items: list[Headline]


@dataclass(slots=True)
class Collapsible(Block):
    """Blocks that a screen initially hides behind `summary`, unless `is_open`."""

    summary: Text
    blocks: list[Block]
    is_open: bool = False


@dataclass(slots=True)
class BlockGroup(Block):
    """Related blocks.

    Attributes:
        is_side_by_side: Whether they are set in columns where there is room.
        language: The code of their language, if it differs from the document's.
    """

    blocks: list[Block]
    is_side_by_side: bool = False
    language: str = ""


@dataclass(slots=True)
class Slider(Block):
    """A screen control that shows the blocks of one of its `steps` at a time. `values` label the steps."""

    label: str
    values: list[str]
    steps: list[list[Block]]
    initial_step: int
    note: Text = field(default_factory=list)


type AnyBlock = (
    Paragraph
    | Bullets
    | TableNode
    | Section
    | Derivation
    | FigureNode
    | Headlines
    | Collapsible
    | BlockGroup
    | Slider
)
_BLOCK_UNION = AnyBlock.__value__


def narrow_block(block: Block) -> AnyBlock:
    """Return `block` typed as the closed union of block nodes, which a writer can match exhaustively.

    Raises:
        TypeError: If the class of `block` is missing from `AnyBlock`.
    """
    if not isinstance(block, _BLOCK_UNION):
        raise TypeError(f"{type(block)} is not a member of AnyBlock.")
    return cast("AnyBlock", block)


def walk_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield `blocks` and the contents of their sections, collapsibles and groups, in document order."""
    for block in blocks:
        yield block
        if isinstance(block, Section | Collapsible | BlockGroup):
            yield from walk_blocks(block.blocks)


class Fact(NamedTuple):
    """One entry of the title block, such as the number of samples."""

    name: str
    value: str


class ClassEntry(NamedTuple):
    """A class's displayed `name`, the id of its section, and its `label` in the input."""

    name: str
    section_id: str
    label: str


@dataclass
class Document:
    """A title block and a list of blocks, in one language.

    Attributes:
        classes: The index of all classes of all models.
        caveats: What was dropped or assumed while the input was read.
        chapter: The value of `--chapter`. In print, a chapter has no title block.
    """

    translator: Translator
    fonts: Fonts
    title: str
    description: str
    facts: list[Fact]
    blocks: list[Block]
    authors: Sequence[str] = ()
    byline: str = ""
    logo: Path | None = None
    accent: str | None = None
    classes: Sequence[ClassEntry] = ()
    has_table_of_contents: bool = True
    paper_size: str = "a4"
    caveats: str = ""
    chapter: int | None = None

    @property
    def facts_line(self) -> str:
        """All `facts` on one line."""
        return " · ".join(
            self.translator.translate_to_string("format.fact", name=fact.name, value=fact.value)
            for fact in self.facts
        )

    @property
    def style(self) -> ChartStyle:
        """The colours, fonts and numerals of the document's charts."""
        colours = palette.with_accent(palette.LIGHT_COLOURS, self.accent)
        return ChartStyle(colours, self.fonts, self.translator.numerals)
