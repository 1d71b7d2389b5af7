"""Inline text and tables in GitHub Flavored Markdown, with user text escaped."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ..i18n.prose import Span, SpanStyle, TableKind, TableNode, Text, merge_spans, to_plain_text

_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|:(?=\w+:|//)|#(?!\d)|(?<=www)\.")
# GitHub detects mentions and issue numbers after it has parsed escapes, so only an element prevents them.
_GITHUB_REFERENCE = re.compile(r"(?<!\w)@(?=\w)|#(?=\d)")
_BLOCK_MARKER = re.compile(r"^\s*(\d+(?=[.)](?:\s|$))|(?=[-+=]))")
_EXTERNAL_URL = re.compile("https?:|mailto:", re.IGNORECASE)
# The Markdown delimiter and the equivalent HTML tag.
_EMPHASIS_MARKUP = {SpanStyle.STRONG: ("**", "b"), SpanStyle.EMPHASIS: ("*", "i")}


def escape_text(text: str) -> str:
    """Return `text` with everything escaped that GitHub would parse as inline markup or as a link."""
    escaped_text = _SPECIAL_CHARACTER.sub(r"\\\g<0>", text)
    escaped_text = _GITHUB_REFERENCE.sub(r"<span>\g<0></span>", escaped_text)
    # On Hugging Face, two backslashes and a parenthesis open a formula.
    return escaped_text.replace(r"\\(", r"\\&#40;")


def escape_line_start(markdown: str) -> str:
    """Return `markdown` with a leading list marker or heading underline escaped."""
    return _BLOCK_MARKER.sub(r"\1\\", markdown)


def render_inline(text: Text | str, get_image_url: Callable[[Path], str] = lambda path: path.name) -> str:
    """Return styled `text` without its cross-references. `get_image_url` maps an image file to its URL."""
    spans = [span for span in merge_spans(text) if span.style != SpanStyle.CROSS_REFERENCE]
    fragments = [""]
    for span, next_span in zip(spans, [*spans[1:], Span("")], strict=False):
        adjacent_characters = fragments[-1][-1:] + next_span.text[:1]
        fragments.append(_render_span(span, adjacent_characters, get_image_url))
    return "".join(fragments).rstrip()


def _render_span(span: Span, adjacent_characters: str, get_image_url: Callable[[Path], str]) -> str:
    markdown = escape_text(span.text)
    if span.style in _EMPHASIS_MARKUP:
        markdown = _apply_emphasis(markdown, span.style, adjacent_characters)
    elif span.style == SpanStyle.CODE:
        markdown = f"<code>{markdown}</code>" if re.search("[`|]", span.text) else f"`{span.text}`"
    elif span.style == SpanStyle.IMAGE:
        markdown = f"![{markdown}]({get_image_url(Path(span.link))})"
    elif span.style in (SpanStyle.LINE_BREAK, SpanStyle.GLOSS):
        markdown = f"<br>{markdown.strip()}"
    if _EXTERNAL_URL.match(span.link):
        return f"[{markdown}](<{span.link}>)"
    return markdown


def _apply_emphasis(markdown: str, style: SpanStyle, adjacent_characters: str) -> str:
    """Return `markdown` between asterisks or, where they wouldn't be parsed as emphasis, in an HTML tag."""
    delimiter, tag = _EMPHASIS_MARKUP[style]
    if _allows_asterisks(markdown, adjacent_characters):
        return f"{delimiter}{markdown}{delimiter}"
    return f"<{tag}>{markdown}</{tag}>"


def _allows_asterisks(markdown: str, adjacent_characters: str) -> bool:
    """Return whether asterisks would flank `markdown`: with a letter inside them, or with none outside."""
    if markdown != markdown.strip() or "*" in adjacent_characters:
        return False
    return (markdown[0] + markdown[-1]).isalnum() or not re.search(r"\w", adjacent_characters)


def format_pipe_table(rows: Sequence[Sequence[str]], right_aligned_columns: Collection[int] = ()) -> str:
    """Return a table of Markdown cells. The first of `rows` is the header."""
    header, *body = rows
    delimiter_row = ["--:" if index in right_aligned_columns else ":--" for index in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, delimiter_row, *body))


def flatten_header(table: TableNode) -> list[str]:
    """Return one heading for each column. A matrix's corner names both axes, as the readers expect."""
    headings = [to_plain_text(cell.text) for cell in table.head[-1]]
    if table.kind == TableKind.MATRIX:
        column_axis_name = to_plain_text(table.head[0][1].text)
        headings[0] += f" \\ {column_axis_name}"
    return headings


def render_table(table: TableNode, render_text: Callable[[Text | str], str] = render_inline) -> str:
    """Return `table` without its caption. `render_text` renders the text of each cell."""
    header = [escape_text(heading) for heading in flatten_header(table)]
    rows = [
        [f"{render_text(cell.text)} {cell.note}".rstrip() for cell in row]
        for row in (*table.rows, *table.foot)
    ]
    numeric_columns = []
    if table.kind not in (TableKind.TEXT, TableKind.FORM):
        numeric_columns = [
            index for index, cell in enumerate(table.head[-1]) if index > 0 and cell.role != "words"
        ]
    return format_pipe_table([header, *rows], numeric_columns)
