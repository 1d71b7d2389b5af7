"""A Document as the JSON that the Typst templates read. Text that is passed as data can't become markup.

The keys are a public format, which docs/templates.md lists. Widths are estimates in ems, so that a template
can shrink wide content without laying it out twice.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple, assert_never

from ...document.nodes import (
    AnyBlock,
    BlockGroup,
    Collapsible,
    Derivation,
    Document,
    FigureNode,
    Headlines,
    Section,
    Slider,
    narrow_block,
    walk_blocks,
)
from ...figures import palette
from ...formula.math_nodes import MathKind, MathNode, format_linear
from ...i18n.prose import (
    Block,
    Bullets,
    Cell,
    Paragraph,
    Span,
    SpanStyle,
    TableNode,
    Text,
    apply_link,
    to_plain_text,
)
from ..node_names import get_node_name, reject_node
from ..widths import estimate_column_widths, estimate_math_width
from ..writer import SvgFigure

_LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT_CLASSES = ("R", "AL")

type JsonObject = dict[str, object]


class _StyledRun(NamedTuple):
    """A span, which is serialised as an array. An image's `link` is its name in `TypstSerialiser.images`."""

    text: str
    style: SpanStyle
    link: str


class TypstSerialiser:
    """Serialises one document.

    Attributes:
        images: The image files that the JSON refers to, by the name that it uses. Filled by serialising.
    """

    def __init__(self, document: Document, figures: Mapping[str, Future[SvgFigure]]) -> None:
        self._document = document
        self._figures = figures
        self.images: dict[str, Path] = {}
        self._link_targets = {
            block.id
            for block in walk_blocks(document.blocks)
            if isinstance(block, Section | Derivation | TableNode | FigureNode)
        }
        # Each distinct formula is serialised once, and steps refer to it by index.
        self._formula_indices: dict[MathNode, int] = {}

    def serialise_document(self) -> JsonObject:
        """Return the top-level object."""
        document = self._document
        translate = document.translator.translate_to_string
        # This also collects the formulas and the images.
        blocks = self._serialise_blocks(document.blocks)
        return {
            "title": document.title,
            "description": document.description,
            "authors": document.authors,
            "byline": document.byline,
            "facts": [(fact.name, fact.value) for fact in document.facts],
            "caveats": document.caveats,
            "language": _extract_language(translate("language.locale").replace("_", "-")),
            "contents": translate("page.contents"),
            "chapter": document.chapter,
            "has_contents": document.has_table_of_contents,
            "page": translate("format.page", n="#"),
            "fonts": [family.name for family in document.fonts.families],
            "colours": document.style.colours,
            "heat": palette.HEAT_OPACITIES,
            "first_dark": palette.FIRST_DARK_LEVEL,
            "blocks": blocks,
            "formulas": [self._serialise_formula(node) for node in self._formula_indices],
            "paper": document.paper_size,
            "logo": self._add_image("logo", document.logo) if document.logo else None,
        }

    def _serialise_blocks(self, blocks: Iterable[Block]) -> list[JsonObject]:
        """Return an object for each block. Every object has `blocks`, which is empty for a leaf."""
        return [
            {"node": get_node_name(block), "blocks": [], **self._serialise_fields(narrow_block(block))}
            for block in blocks
        ]

    def _serialise_fields(self, node: AnyBlock) -> JsonObject:
        match node:
            case Paragraph():
                return {"style": node.style, "text": self._serialise_text(node.text)}
            case Bullets():
                items = [self._serialise_blocks(item) for item in node.items]
                return {"style": node.style, "start": node.start, "items": items}
            case TableNode():
                return self._serialise_table(node)
            case Section():
                return {
                    "id": node.id,
                    "style": node.style,
                    "number": node.number,
                    "title": self._serialise_text(node.title),
                    "blocks": self._serialise_blocks(node.blocks),
                }
            case Derivation():
                return self._serialise_derivation(node)
            case FigureNode():
                return self._serialise_figure(node)
            case Headlines():
                return self._serialise_headlines(node)
            case Collapsible():
                return {
                    "summary": self._serialise_text(node.summary),
                    "blocks": self._serialise_blocks(node.blocks),
                }
            case BlockGroup():
                return {
                    "beside": node.is_side_by_side,
                    "language": _extract_language(node.language),
                    "blocks": self._serialise_blocks(node.blocks),
                }
            case Slider():
                return reject_node(node)
            case _:
                assert_never(node)

    def _serialise_table(self, table: TableNode) -> JsonObject:
        return {
            "number": table.number,
            "kind": table.kind,
            "id": table.id,
            "caption": self._serialise_text(table.caption),
            "notes": self._serialise_text(table.notes),
            "head": self._serialise_rows(table.head),
            "rows": self._serialise_rows(table.rows),
            "foot": self._serialise_rows(table.foot),
            "widths": estimate_column_widths(table, self._document.fonts),
        }

    def _serialise_rows(self, rows: Sequence[list[Cell]]) -> list[list[object]]:
        return [
            [
                (self._serialise_text(cell.text), cell.note, cell.role, cell.shade, cell.span, cell.pad)
                for cell in row
            ]
            for row in rows
        ]

    def _serialise_derivation(self, derivation: Derivation) -> JsonObject:
        chains = [
            [(relation, self._add_formula(node)) for relation, node in chain] for chain in derivation.chains
        ]
        subject: object
        if isinstance(derivation.subject, MathNode):
            subject = self._add_formula(derivation.subject)
        else:
            subject = self._serialise_text(derivation.subject)
        return {
            "id": derivation.id,
            "number": derivation.number,
            "outcome": self._serialise_text(derivation.outcome),
            "reading": self._serialise_text(derivation.interpretation),
            "subject": subject,
            "chains": chains,
        }

    def _serialise_figure(self, figure: FigureNode) -> JsonObject:
        svg, width, height = self._figures[figure.name].result()
        return {
            "number": figure.number,
            "alt": figure.alt,
            "id": figure.id,
            "caption": self._serialise_text(figure.caption),
            "notes": self._serialise_text(figure.notes),
            "svg": svg,
            "width": width,
            "height": height,
        }

    def _serialise_headlines(self, headlines: Headlines) -> JsonObject:
        return {
            "items": [
                (to_plain_text(item.name), item.value, item.interval, self._serialise_text(item.explanation))
                for item in headlines.items
            ],
            "names": [self._serialise_text(apply_link(item.name, "")) for item in headlines.items],
        }

    def _serialise_text(self, text: Text | str) -> list[str | _StyledRun]:
        """Return the runs of `text`. Adjacent plain or bold runs are merged, to keep words unbroken."""
        runs: list[str | _StyledRun] = []
        for run in [text] if isinstance(text, str) else text:
            if isinstance(run, Span):
                self._append_span(runs, run)
            elif runs and isinstance(runs[-1], str):
                runs[-1] += run
            elif run:
                runs.append(run)
        return runs

    def _append_span(self, runs: list[str | _StyledRun], span: Span) -> None:
        """Append `span` to `runs`. A link to a missing id is removed, and such a cross-reference omitted."""
        if span.style == SpanStyle.IMAGE:
            image_name = self._add_image(f"picture-{len(self.images)}", Path(span.link))
            runs.append(_StyledRun(span.text, span.style, image_name))
            return

        text = _append_direction_mark(span.text)
        previous_run = runs[-1] if runs else None
        if (
            isinstance(previous_run, _StyledRun)
            and previous_run.style == span.style == SpanStyle.STRONG
            and previous_run.link == span.link
        ):
            runs[-1] = _StyledRun(previous_run.text + text, span.style, span.link)
            return

        is_dangling = span.link.startswith("#") and span.link[1:] not in self._link_targets
        if not is_dangling:
            runs.append(_StyledRun(text, span.style, span.link))
        elif span.style != SpanStyle.CROSS_REFERENCE:
            runs.append(_StyledRun(text, span.style, ""))

    def _add_image(self, stem: str, path: Path) -> str:
        """Add `path` to `images`, and return the name that the template reads it by."""
        image_name = stem + path.suffix.lower()
        self.images[image_name] = path
        return image_name

    def _add_formula(self, node: MathNode) -> int:
        """Return the index of `node` in the document's formulas, adding it on first use."""
        return self._formula_indices.setdefault(node, len(self._formula_indices))

    def _serialise_formula(self, node: MathNode) -> tuple[object, str, float, float]:
        """Return a formula's tree, alternative text, width and ascent."""
        width = estimate_math_width(node, self._document.fonts)
        return _serialise_math_node(node), format_linear(node), width, _estimate_ascent(node)


def _extract_language(language_tag: str) -> str:
    """Return the primary subtag: `pt` for `pt-BR`."""
    return language_tag.partition("-")[0]


def _append_direction_mark(text: str) -> str:
    """Return `text` with a left-to-right mark after right-to-left text, to keep later numbers in order."""
    if text.isascii():
        return text
    if any(unicodedata.bidirectional(character) in _RIGHT_TO_LEFT_CLASSES for character in text):
        return text + _LEFT_TO_RIGHT_MARK
    return text


def _estimate_ascent(node: MathNode) -> float:
    """Return the number of text lines above the math axis of `node`."""
    if node.kind == MathKind.FRACTION:
        numerator, _ = node.children
        return 0.5 + _estimate_ascent(numerator) + _estimate_descent(numerator)
    return max(map(_estimate_ascent, node.children), default=0)


def _estimate_descent(node: MathNode) -> float:
    """Return the number of text lines below the math axis of `node`."""
    if node.kind == MathKind.FRACTION:
        _, denominator = node.children
        return 0.5 + _estimate_ascent(denominator) + _estimate_descent(denominator)
    return max(map(_estimate_descent, node.children), default=0)


def _serialise_math_node(node: MathNode) -> object:
    """Return (kind, text, role) for a token, and (kind, children) for any other node."""
    if node.children:
        return node.kind, [_serialise_math_node(child) for child in node.children]
    kind = "letter" if node.is_letter else node.kind
    return kind, node.text, node.role
