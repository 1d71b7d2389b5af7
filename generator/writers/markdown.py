"""A Document as one Markdown file that GitHub and Hugging Face render."""

import hashlib
import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from textwrap import indent
from typing import assert_never

from ..document.nodes import (
    BlockGroup,
    Collapsible,
    Derivation,
    Document,
    FigureNode,
    Headlines,
    Section,
    SectionStyle,
    Slider,
    narrow_block,
    walk_blocks,
)
from ..figures.charts import Heatmap
from ..figures.images import load_image
from ..formula.math_nodes import MathNode, format_linear
from ..i18n.prose import Block, Bullets, ListStyle, Paragraph, ParagraphStyle, TableNode, Text, to_plain_text
from .markdown_math import render_math_blocks
from .markdown_text import escape_line_start, escape_text, format_pipe_table, render_inline, render_table
from .node_names import reject_node
from .writer import OutputFile, PageLinks, WriterContext

# GitHub rejects every formula after a page reaches this many braces.
_MAX_BRACES_PER_PAGE = 2_000
# GitHub drops a job summary of over 1 MiB. The margin is for the text that a workflow adds.
_MAX_FILE_BYTES = 1_000_000
# How many sibling sections of each style are kept. The first entry with which the file fits is used.
_SECTION_LIMITS: tuple[Mapping[SectionStyle, int], ...] = (
    {},
    {SectionStyle.CLASS: 30},
    {SectionStyle.CLASS: 1},
    {SectionStyle.CLASS: 1, SectionStyle.COMPACT: 0},
    {SectionStyle.MODEL: 0, SectionStyle.CLASS: 0, SectionStyle.COMPACT: 0},
)
_MAX_HEADING_LEVEL = 6


class MarkdownWriter:
    """Renders a Document as GitHub Flavored Markdown."""

    def __init__(self, context: WriterContext) -> None:
        """Ignore `context`, since this format has neither templates nor drawn figures."""

    def render_files(self, document: Document, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the Markdown file, then the author's images, since GitHub doesn't display data URIs."""
        for section_limits in _SECTION_LIMITS:
            renderer = _MarkdownRenderer(document, section_limits)
            content = renderer.render_document().encode()
            if len(content) <= _MAX_FILE_BYTES:
                break
        yield OutputFile(file_name, content)
        for image_name, data in renderer.images.items():
            yield OutputFile(image_name, data)


class _MarkdownRenderer:
    """Renders one document, and collects the `images` that it refers to, by file name.

    In the methods, `level` is the level of the next heading, and `use_math` allows LaTeX math blocks.
    """

    def __init__(self, document: Document, section_limits: Mapping[SectionStyle, int]) -> None:
        self._document = document
        self._section_limits = section_limits
        self.images: dict[str, bytes] = {}

    def render_document(self) -> str:
        """Return the title block, followed by the body."""
        document = self._document
        title_lines = [
            escape_line_start(escape_text(line))
            for line in (document.byline, document.facts_line, document.caveats)
            if line
        ]
        body = self._render_blocks(document.blocks, level=2, use_math=_is_within_brace_limit(document))
        return "\n\n".join([f"# {escape_text(document.title)}", *title_lines, body]) + "\n"

    def _render_text(self, text: Text | str) -> str:
        return render_inline(text, self._add_image)

    def _add_image(self, path: Path) -> str:
        """Add the image at `path` to `images`, and return its file name."""
        data = load_image(path).data
        file_name = f"picture-{hashlib.sha256(data).hexdigest()[:10]}{path.suffix.lower()}"
        self.images[file_name] = data
        return file_name

    def _render_blocks(self, blocks: Iterable[Block], level: int, use_math: bool) -> str:
        fragments = (self._render_block(block, level, use_math) for block in self._limit_sections(blocks))
        return "\n\n".join(filter(None, fragments))

    def _limit_sections(self, blocks: Iterable[Block]) -> list[Block]:
        """Return `blocks` with one notice in place of the sections that exceed their style's limit."""
        kept_blocks: list[Block] = []
        section_counts: Counter[SectionStyle] = Counter()
        omitted_count = notice_index = 0
        for block in blocks:
            if isinstance(block, Section) and block.style in self._section_limits:
                section_counts[block.style] += 1
                if section_counts[block.style] > self._section_limits[block.style]:
                    omitted_count += 1
                    notice_index = len(kept_blocks)
                    continue
            kept_blocks.append(block)
        if omitted_count:
            notice = self._document.translator.translate("page.omitted", n=omitted_count)
            kept_blocks.insert(notice_index, Paragraph(notice, ParagraphStyle.QUOTE))
        return kept_blocks

    def _render_block(self, block: Block, level: int, use_math: bool) -> str:
        match node := narrow_block(block):
            case Section():
                return self._render_section(node, level, use_math)
            case BlockGroup():
                return self._render_blocks(node.blocks, level, use_math)
            case Collapsible():
                return self._render_collapsible(node, level, use_math)
            case Paragraph():
                return self._render_paragraph(node, level)
            case Bullets():
                return self._render_list(node, level)
            case Headlines():
                return self._render_headlines(node)
            case TableNode():
                return self._render_table(node)
            case FigureNode():
                return self._render_figure(node)
            case Derivation():
                return self._render_derivation(node, use_math)
            case Slider():
                return reject_node(node)
            case _:
                assert_never(node)

    def _render_section(self, section: Section, level: int, use_math: bool) -> str:
        if not section.title:
            return self._render_blocks(section.blocks, level, use_math)
        body = self._render_blocks(section.blocks, level + 1, use_math)
        return f"{_format_heading_marker(level)}{self._render_text(section.title)}\n\n{body}"

    def _render_collapsible(self, collapsible: Collapsible, level: int, use_math: bool) -> str:
        if collapsible.is_open:
            return self._render_blocks(collapsible.blocks, level, use_math)
        summary = html.escape(to_plain_text(collapsible.summary))
        # GitHub doesn't render math inside a details element.
        body = self._render_blocks(collapsible.blocks, level + 1, use_math=False)
        return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"

    def _render_paragraph(self, paragraph: Paragraph, level: int) -> str:
        if paragraph.style == ParagraphStyle.CODE:
            code = to_plain_text(paragraph.text)
            longest_backtick_run = max(re.findall("`+", code), key=len, default="")
            fence = "```" + longest_backtick_run
            return f"{fence}\n{code}\n{fence}"
        line = escape_line_start(self._render_text(paragraph.text))
        if paragraph.style == ParagraphStyle.SUBHEADING:
            return _format_heading_marker(level) + line
        if paragraph.style == ParagraphStyle.QUOTE:
            return f"> {line}"
        return line

    def _render_list(self, bullets: Bullets, level: int) -> str:
        items = []
        for number, item_blocks in enumerate(bullets.items, bullets.start):
            marker = f"{number}. " if bullets.style == ListStyle.NUMBERED else "- "
            body = self._render_blocks(item_blocks, level, use_math=False)
            items.append(marker + indent(body, " " * len(marker)).lstrip())
        return "\n".join(items)

    def _render_headlines(self, headlines: Headlines) -> str:
        translate = self._document.translator.translate_to_string
        header = [translate("table.metric"), translate("table.value"), ""]
        rows = [
            [
                self._render_text(headline.name),
                f"**{escape_text(headline.value)}** {headline.interval}".rstrip(),
                self._render_text(headline.explanation),
            ]
            for headline in headlines.items
        ]
        return format_pipe_table([header, *rows])

    def _render_table(self, table: TableNode) -> str:
        return self._add_caption_and_notes(table, render_table(table, self._render_text))

    def _add_caption_and_notes(self, node: TableNode | FigureNode, body: str) -> str:
        label = f"**{node.number}** " if node.number else ""
        caption = escape_line_start(label + self._render_text(node.caption))
        notes = escape_line_start(self._render_text(node.notes))
        return "\n\n".join(filter(None, [caption, body, notes]))

    def _render_figure(self, figure: FigureNode) -> str:
        """Return a heatmap as a table. Markdown omits every other kind of figure."""
        if not isinstance(figure.chart, Heatmap):
            return ""
        return self._add_caption_and_notes(figure, _render_heatmap(figure.chart))

    def _render_derivation(self, derivation: Derivation, use_math: bool) -> str:
        """Return `derivation` as a math block if it will render as one, and otherwise as plain text."""
        remarks = [self._render_text(derivation.outcome), self._render_text(derivation.interpretation)]
        remark_line = " ".join(filter(None, remarks))
        if use_math and (math_blocks := render_math_blocks(derivation)):
            return f"{math_blocks}\n\n{escape_line_start(remark_line)}".rstrip()

        if isinstance(derivation.subject, MathNode):
            subject = format_linear(derivation.subject)
        else:
            subject = to_plain_text(derivation.subject)
        lines = []
        for chain in derivation.chains:
            steps = [f"{relation} {format_linear(node)}" for relation, node in chain]
            lines.append(escape_text(" ".join([subject, *steps])))
        return "<br>".join(filter(None, [*lines, remark_line]))


def _is_within_brace_limit(document: Document) -> bool:
    """Return whether GitHub would render all derivations of `document` as math."""
    brace_count = 0
    for block in walk_blocks(document.blocks):
        if isinstance(block, Derivation):
            brace_count += (render_math_blocks(block) or "").count("{") + len(block.chains)
            if brace_count > _MAX_BRACES_PER_PAGE:
                return False
    return True


def _format_heading_marker(level: int) -> str:
    return "#" * min(level, _MAX_HEADING_LEVEL) + " "


def _render_heatmap(chart: Heatmap) -> str:
    """Return the cell texts of `chart` as a table with a bold diagonal."""
    class_row_count = len(chart.values)
    total_labels = [chart.total_label] if chart.total_label else []
    row_names = [*chart.class_names[:class_row_count], *total_labels]
    rows = []
    for row_index, (row_name, texts) in enumerate(zip(row_names, chart.cell_texts, strict=True)):
        cells = [escape_text(row_name)]
        for column_index, text in enumerate(texts):
            is_diagonal = column_index == row_index and row_index < class_row_count
            cells.append(f"**{text}**" if is_diagonal and text else text)
        rows.append(cells)

    column_axis_name, row_axis_name = chart.axis_labels
    headings = [f"{row_axis_name} \\ {column_axis_name}", *chart.class_names, *total_labels]
    header = [escape_text(heading) for heading in headings]
    return format_pipe_table([header, *rows], right_aligned_columns=range(1, len(header)))
