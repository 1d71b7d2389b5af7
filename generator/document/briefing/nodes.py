"""The content model that the handout and the slides share."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from ...figures.charts import Trend, Waffles
from ...figures.images import EncodedImage
from ...i18n.prose import Block, Text
from ..nodes import Derivation, Document, Headline


class TopicKind(StrEnum):
    """What a topic is about. The values end the ids of the handout's sections and the keys of its labels."""

    CONCLUSION = auto()
    REQUIREMENTS = auto()
    MONEY = auto()
    MODELS = auto()
    RATES = auto()
    ERRORS = auto()
    TREND = auto()
    EXAMPLE = auto()
    APPROVAL = auto()


@dataclass(frozen=True)
class Picture:
    """An image without metadata. `caption` is also its alt text."""

    image: EncodedImage
    caption: str


@dataclass
class Topic:
    """One section of the handout, or one slide.

    Attributes:
        finding: The title, which states the result.
        key_numbers: The numbers that are set large.
        blocks: Paragraphs, lists, tables and derivations.
        calculations: The arithmetic, for the speaker notes.
        pictures: Images that a slide shows in a row.
    """

    kind: TopicKind
    finding: Text
    key_numbers: list[Headline] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    chart: Waffles | Trend | None = None
    chart_alt: str = ""
    calculations: list[Derivation] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


@dataclass(frozen=True)
class Briefing:
    """The `topics` in order. `document` has the title block, and `basis` says what was tested."""

    document: Document
    topics: list[Topic]
    basis: Text
