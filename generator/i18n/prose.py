"""Format-neutral text: styled inline runs, and the block nodes that Markdown can express.

Templates read the field names and the enum values of this module, and stylesheets use the values as classes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ..stats.estimate import Estimate


class SpanStyle(StrEnum):
    """The presentation of an inline run."""

    NONE = ""
    STRONG = "strong"
    EMPHASIS = "emph"
    CODE = "code"
    LABEL = "label"
    MUTED = "muted"
    GLOSS = "gloss"
    CROSS_REFERENCE = "see"
    LINE_BREAK = "break"
    IMAGE = "picture"
    CITATION = "cite"
    # The label of a table or a figure, such as "Table 3".
    REFERENCE = "ref"
    TP = "tp"
    FP = "fp"
    FN = "fn"
    TN = "tn"


class ParagraphStyle(StrEnum):
    """The presentation of a `Paragraph`."""

    NONE = ""
    LEAD = "lead"
    ASIDE = "aside"
    SUBHEADING = "subheading"
    COUNT = "count"
    CODE = "code"
    QUOTE = "quote"
    ENTRY = "entry"
    DOWNLOADS = "downloads"


class ListStyle(StrEnum):
    """The presentation of `Bullets`."""

    PLAIN = "plain"
    NUMBERED = "numbered"
    FINDINGS = "findings"
    INDEX = "index"
    REFERENCES = "references"


class TableKind(StrEnum):
    """The layout of a `TableNode`."""

    NUMBERS = "numbers"
    MATRIX = "matrix"
    TEXT = "text"
    LIST = "list"
    FORM = "form"


@dataclass(slots=True)
class Span:
    """An inline run with a style or a link.

    A `link` of the form `#id` is internal. For an image, `link` is its path and `text` is its alt text.
    """

    text: str
    style: SpanStyle = SpanStyle.NONE
    link: str = ""


type Text = list[Span | str]


def to_span(run: Span | str) -> Span:
    """Return `run` as a `Span`."""
    return Span(run) if isinstance(run, str) else run


def to_plain_text(text: Text | str) -> str:
    """Return the characters of `text`, without styles or links."""
    if isinstance(text, str):
        return text
    return "".join(run if isinstance(run, str) else run.text for run in text)


def merge_spans(text: Text | str) -> list[Span]:
    """Return the non-empty runs of `text` as spans, with adjacent ones of equal style and link merged."""
    runs = [text] if isinstance(text, str) else text
    spans: list[Span] = []
    for span in map(to_span, runs):
        if spans and _can_merge(spans[-1], span):
            spans[-1] = Span(spans[-1].text + span.text, span.style, span.link)
        elif span.text:
            spans.append(span)
    return spans


def _can_merge(left: Span, right: Span) -> bool:
    is_atomic = right.style in (SpanStyle.IMAGE, SpanStyle.REFERENCE)
    return left.style == right.style and left.link == right.link and not is_atomic


def join_texts(parts: Iterable[Text], separator: str) -> Text:
    """Return the concatenation of `parts`, with `separator` between them."""
    text: Text = []
    for index, part in enumerate(parts):
        if index > 0:
            text.append(separator)
        text += part
    return text


def apply_link(text: Text, link: str) -> Text:
    """Return a copy of `text` in which every run links to `link`. An empty `link` removes the links."""
    return [Span(span.text, span.style, link) for span in map(to_span, text)]


class Block:
    """The base class of block-level nodes. A writer has one rule for each subclass."""

    __slots__ = ()


@dataclass(slots=True)
class Paragraph(Block):
    """A paragraph of inline text."""

    text: Text
    style: ParagraphStyle = ParagraphStyle.NONE


@dataclass(slots=True)
class Bullets(Block):
    """A list whose items are sequences of blocks. `start` is the first number of a numbered list."""

    items: list[list[Block]]
    style: ListStyle = ListStyle.PLAIN
    start: int = 1


class RoundedNumber(NamedTuple):
    """A displayed number, `units / 10**decimal_places`, followed by a percent sign if `is_percent`."""

    units: int
    decimal_places: int
    is_percent: bool = False


@dataclass(slots=True)
class Cell:
    """A table cell.

    Attributes:
        note: A second line in smaller type.
        role: Space-separated CSS classes that mark, for example, an outcome count, a total or a zero.
        shade: The heat level of the background.
        span: The number of columns that the cell covers.
        estimate: The unrounded value of a numeric cell.
        rounded: That value as `text` shows it.
        pad: The number of digit widths to append, so that the column aligns on the decimal separator.
    """

    text: Text | str
    note: str = ""
    role: str = ""
    shade: int = 0
    span: int = 1
    estimate: Estimate | None = None
    rounded: RoundedNumber | None = None
    pad: int = 0

    @property
    def value(self) -> float | None:
        """The unrounded number, or None if the cell has none."""
        return self.estimate.number if self.estimate else None


@dataclass(slots=True)
class TableNode(Block):
    """A table. The first cell of each row is its header.

    Attributes:
        caption: A short title.
        notes: The explanations that are shown under the table.
        number: The table's label in the document, such as "Table 3".
        id: The target of references to it. Assigned with `number`.
        name: The stem of its file in the paper kit.
    """

    head: list[list[Cell]]
    rows: list[list[Cell]]
    foot: Sequence[list[Cell]] = ()
    caption: Text = field(default_factory=list)
    kind: TableKind = TableKind.NUMBERS
    number: str = ""
    name: str = ""
    sortable: bool = True
    notes: Text = field(default_factory=list)
    id: str = ""


type ProseBlock = Paragraph | Bullets | TableNode
