"""The labels of a Word file's tables, figures and equations, which continue those of the base document."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...document.nodes import Derivation, Document, FigureNode
from ...i18n.prose import Block, TableNode
from ..node_names import NodeName, get_node_name
from .chapter import InsertionPoint, LabelFormat

_EQUATION_SEQUENCE_NAME = "Equation"


class Label(NamedTuple):
    """A label such as "Table 4.3". `instruction` is that of the field which holds `number`."""

    format: LabelFormat
    number: int
    instruction: str

    @property
    def text(self) -> str:
        chapter = self.format.chapter + self.format.separator if self.format.chapter else ""
        return f"{self.format.prefix}{chapter}{self.number}{self.format.suffix}"


def assign_labels(
    document: Document, blocks: Iterable[Block], insertion_point: InsertionPoint
) -> dict[int, Label]:
    """Return the label of each of `blocks` that has one, by `id()`. Equations have one only in a chapter."""
    formats = _resolve_formats(document, insertion_point)
    is_chapter = bool(document.chapter or insertion_point.heading_level)
    counts: Counter[NodeName] = Counter()
    labels = {}
    for block in blocks:
        has_number = isinstance(block, TableNode | FigureNode) and block.number
        if has_number or (is_chapter and isinstance(block, Derivation)):
            node_name = get_node_name(block)
            counts[node_name] += 1
            label_format = formats[node_name]
            number = label_format.last_number + counts[node_name]
            labels[id(block)] = Label(label_format, number, _format_instruction(label_format, number))
    return labels


def _resolve_formats(document: Document, insertion_point: InsertionPoint) -> dict[NodeName, LabelFormat]:
    """Return the format of each type of label."""
    chapter = str(document.chapter or "")
    separator = "."
    formats = {}
    for node_name in (NodeName.TABLE, NodeName.FIGURE):
        key = f"format.{node_name}"
        prefix, _, suffix = document.translator.translate_to_string(key, n="#").partition("#")
        word = (prefix + suffix).strip()
        english_word = document.translator.english.translate_to_string(key, n="").strip()
        default = LabelFormat(prefix, suffix, word.replace(" ", "_"), chapter, separator)
        label_format = formats[node_name] = insertion_point.continue_labels(default, [word, english_word])
        # A type of label that the base document lacks is numbered like the preceding type.
        separator = label_format.separator
        if label_format.chapter.isdecimal():
            chapter = label_format.chapter
    default = LabelFormat("(", ")", _EQUATION_SEQUENCE_NAME, chapter, separator)
    formats[NodeName.DERIVATION] = insertion_point.continue_labels(default, [])
    return formats


def _format_instruction(label_format: LabelFormat, number: int) -> str:
    """Return the instruction of the SEQ field whose result is `number`."""
    instruction = f"SEQ {label_format.sequence_name} \\* ARABIC"
    if label_format.needs_reset and number == label_format.last_number + 1:
        return f"{instruction} \\r {number}"
    return f"{instruction} \\s {label_format.restart_level}" if label_format.restart_level else instruction
