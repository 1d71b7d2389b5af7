"""Parsing of Markdown into prose nodes. Raw HTML stays text, and only HTTP(S) and mailto URLs are links."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePath
from typing import assert_never, cast
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from .prose import (
    Block,
    Bullets,
    Cell,
    ListStyle,
    Paragraph,
    ParagraphStyle,
    ProseBlock,
    Span,
    SpanStyle,
    TableKind,
    TableNode,
    Text,
    to_plain_text,
)

_EXTERNAL_URL_PATTERN = re.compile(r"https?://|mailto:", re.IGNORECASE)
_URL_SCHEME_PATTERN = re.compile(r"\w\w+:")
# Japanese and Chinese, which have no spaces between words.
_UNSPACED_SCRIPT_PATTERN = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_EAST_ASIAN_PATTERN = re.compile(f"{_UNSPACED_SCRIPT_PATTERN.pattern}|[가-힣]")


def _tokenize_emphasis(state: StateInline, silent: bool) -> bool:
    """Run markdown-it's emphasis rule, with relaxed flanking rules next to East Asian characters.

    CommonMark requires a space outside `**「x」**`, where these scripts have a letter.
    """
    start = state.pos
    previous_delimiter_count = len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    previous_character = state.src[start - 1 : start].strip()
    next_character = state.src[state.pos : state.pos + 1].strip()
    if state.src[start] == "*" and _EAST_ASIAN_PATTERN.search(previous_character + next_character):
        for delimiter in state.delimiters[previous_delimiter_count:]:
            delimiter.open = bool(next_character)
            delimiter.close = bool(previous_character)
    return True


def _is_allowed_url(url: str) -> bool:
    """Return whether `url` is an HTTP(S) or mailto URL, or a path with no scheme."""
    return bool(_EXTERNAL_URL_PATTERN.match(url)) or not _URL_SCHEME_PATTERN.match(url)


_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_PARSER.validateLink = _is_allowed_url  # type: ignore[method-assign]
_PARSER.inline.ruler.at("emphasis", _tokenize_emphasis)


@cache
def parse_inline(source: str) -> Text:
    """Return the runs of the inline Markdown `source`. The result is cached and must not be mutated."""
    return _convert_inline(_PARSER.parseInline(source)[0])


def parse_blocks(source: str) -> list[Block]:
    """Return the paragraphs, lists and tables of the Markdown `source`."""
    return _convert_blocks(iter(_PARSER.parse(source)))


def map_texts(blocks: list[Block], transform: Callable[[Text], Text]) -> list[Block]:
    """Return a copy of `blocks`, a result of `parse_blocks`, with `transform` applied to each text."""

    def map_rows(rows: list[list[Cell]]) -> list[list[Cell]]:
        return [[Cell(transform(list(cell.text))) for cell in row] for row in rows]

    def map_block(block: ProseBlock) -> Block:
        match block:
            case Paragraph():
                return replace(block, text=transform(block.text))
            case Bullets():
                return replace(block, items=[map_texts(item, transform) for item in block.items])
            case TableNode():
                return replace(block, head=map_rows(block.head), rows=map_rows(block.rows))
            case _:
                assert_never(block)

    return [map_block(cast("ProseBlock", block)) for block in blocks]


def _convert_blocks(
    tokens: Iterator[Token], closing_type: str = "", style: ParagraphStyle = ParagraphStyle.NONE
) -> list[Block]:
    """Consume `tokens` through the first of type `closing_type`. Their paragraphs get `style`."""
    blocks: list[Block] = []
    for token in tokens:
        if token.type == closing_type:
            break
        match token.type:
            case "inline":
                blocks.append(Paragraph(_convert_inline(token), style))
            case "heading_open":
                blocks += _convert_blocks(tokens, "heading_close", ParagraphStyle.SUBHEADING)
            case "blockquote_open":
                blocks += _convert_blocks(tokens, "blockquote_close", ParagraphStyle.QUOTE)
            case "fence" | "code_block":
                blocks.append(Paragraph([token.content.rstrip("\n")], ParagraphStyle.CODE))
            case "bullet_list_open" | "ordered_list_open":
                blocks.append(_convert_list(token, tokens))
            case "table_open":
                blocks.append(_convert_table(tokens))
    return blocks


def _convert_list(opening_token: Token, tokens: Iterator[Token]) -> Bullets:
    items = []
    while next(tokens).type == "list_item_open":
        items.append(_convert_blocks(tokens, "list_item_close"))
    style = ListStyle.NUMBERED if opening_token.tag == "ol" else ListStyle.PLAIN
    return Bullets(items, style, int(opening_token.attrs.get("start", 1)))


def _convert_table(tokens: Iterator[Token]) -> TableNode:
    rows: list[list[Cell]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(Cell(_convert_inline(token)))
    return TableNode(rows[:1], rows[1:], kind=TableKind.TEXT)


def _convert_inline(parent: Token) -> Text:
    """Return the runs of the inline tokens that are the children of `parent`."""
    tokens = [token for token in parent.children or [] if token.content or token.type != "text"]
    text: Text = []
    style_stack = [SpanStyle.NONE]
    external_url = ""
    local_path = ""

    def append_run(content: str, style: SpanStyle) -> None:
        if content:
            text.append(Span(content, style, external_url) if style or external_url else content)

    for index, token in enumerate(tokens):
        match token.type:
            case "strong_open":
                style_stack.append(SpanStyle.STRONG)
            case "em_open":
                style_stack.append(SpanStyle.EMPHASIS)
            case "strong_close" | "em_close":
                style_stack.pop()
            case "link_open":
                external_url, local_path = _classify_link(str(token.attrs["href"]))
            case "link_close":
                external_url = ""
                # A local file is not published with the report, so its path is shown in place of a link.
                if local_path:
                    append_run(f" ({local_path})", style_stack[-1])
            case "softbreak":
                append_run(_convert_soft_break(tokens, index), style_stack[-1])
            case "hardbreak":
                text.append(Span("\n", SpanStyle.LINE_BREAK))
            case "image":
                text.append(_convert_image(token))
            case "code_inline":
                append_run(token.content, SpanStyle.CODE)
            case _:
                append_run(token.content, style_stack[-1])
    return text


def _classify_link(url: str) -> tuple[str, str]:
    """Return `url` as `(external_url, local_path)`, of which at least one is empty."""
    if _EXTERNAL_URL_PATTERN.match(url):
        return url, ""
    return "", unquote(url)


def _convert_soft_break(tokens: Sequence[Token], index: int) -> str:
    """Return a space for the line break `tokens[index]`, or "" next to a Japanese or Chinese character."""
    preceding_text = "".join(token.content for token in tokens[:index])
    following_text = "".join(token.content for token in tokens[index:])
    return "" if _UNSPACED_SCRIPT_PATTERN.search(preceding_text[-1:] + following_text[:1]) else " "


def _convert_image(token: Token) -> Span:
    """Return an image span for a local file. A remote image becomes a link, as a page makes no requests."""
    alt_text = to_plain_text(_convert_inline(token))
    external_url, local_path = _classify_link(str(token.attrs["src"]))
    if external_url:
        return Span(alt_text or external_url, link=external_url)
    return Span(alt_text or PurePath(local_path).stem, SpanStyle.IMAGE, local_path)
