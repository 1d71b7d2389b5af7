"""Parsers for the tables and matrices that tools print for a person to read."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from .dialect import Dialect

type TextRows = list[list[str]]

# A horizontal rule of a Markdown or ASCII table.
_TABLE_RULE = re.compile(r"[\s|+]*(?:[:\-=─]{2,}[\s|+]*)+|\s*\|(?:\s*:?-+:?\s*\|)+\s*")
_NESTED_LIST = re.compile(r"\[\s*((?:\[[^\[\]]*\][\s,]*|\.\.\.[\s,]*){2,})\]")
_ARRAY_START = re.compile(r"\s*(?:array\(|tensor\()?\[\s*\[")
# A row of Weka's matrix, which ends with the actual class: `49 1 0 | a = setosa`.
_WEKA_ROW = re.compile(r"([\d. ]+)\| *\w+ = (.+)")
_WEKA_HEADER_SUFFIX = "<-- classified as"
_R_MATRIX_HEADER = re.compile(r"^ *\[,1\]", re.MULTILINE)
_R_MATRIX_INDEX = re.compile(r"\[,\d+\]|\[\d+,\]")
# The prefix that a logger or knitr adds to each line.
_LINE_PREFIX = re.compile(
    r"(?m)^(?:##|#>|\[?\d{2,4}[-/:]\d\d[-/:]\d\d[^\n]{0,80}?(?:INFO|DEBUG|WARNING)\b[\]:| -]?(?: ?[-:|] )?) ?"
)
_VERTICAL_BORDER = re.compile("[|│┃║]")
_HORIZONTAL_BORDER = re.compile(r"(?m)^[ \t|+]*+[-=_─-╿][-=_─-╿ \t|+:]{2,}+$")
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)

# Patterns are tried only on the start of a line, which bounds their backtracking.
_MAX_RULE_LENGTH = 200
_MAX_WEKA_ROW_LENGTH = 2000
_RULE_SEARCH_LINES = 20
_MAX_TITLE_LENGTH = 200


def strip_code_fences(text: str) -> str:
    """Return `text` with the fences of Markdown code blocks replaced by empty lines."""
    return _CODE_FENCE.sub("", text) if "```" in text else text


def strip_line_prefixes(text: str) -> str:
    """Return `text` without the prefixes that a logger or knitr adds to its lines."""
    return _LINE_PREFIX.sub("", text)


def strip_table_borders(text: str) -> str:
    """Return `text` with an empty line for each horizontal rule, and a wide gap for each vertical bar."""
    return _VERTICAL_BORDER.sub("  ", _HORIZONTAL_BORDER.sub("", text))


def has_pipe_table(text: str) -> bool:
    """Return whether a line of `text` is the horizontal rule of a Markdown or ASCII table."""
    return "|" in text and any("|" in line and _is_table_rule(line) for line in text.split("\n"))


def detect_printout_parser(sample: str) -> Callable[[str], TextRows] | None:
    """Return the parser for text that starts with `sample`, or None if it is in no known printed layout."""
    lines = sample.splitlines()
    if _WEKA_HEADER_SUFFIX in sample or any(
        _WEKA_ROW.fullmatch(line[:_MAX_WEKA_ROW_LENGTH]) for line in lines
    ):
        return _parse_weka_matrix
    if _R_MATRIX_HEADER.search(sample):
        return _parse_r_matrix
    if _ARRAY_START.match(sample):
        return _parse_bracketed_rows
    if has_pipe_table("\n".join(lines[:_RULE_SEARCH_LINES])):
        return parse_pipe_table
    return None


def parse_aligned_text(text: str, dialect: Dialect) -> TextRows:
    """Return the cells of each line, split at the gaps of `dialect`. Quotes are ordinary characters."""
    tab_separated_text = replace(dialect, uses_quotes=False).replace_gaps(text)
    return [line.split("\t") for line in tab_separated_text.split("\n")]


def parse_nested_lists(text: str) -> TextRows:
    """Return the rows of each list of lists in `text`, after an empty row and a title row.

    The title consists of the words on the last non-empty line before the list.
    """
    rows: TextRows = []
    for match in _NESTED_LIST.finditer(text):
        preceding_text = text[max(match.start() - _MAX_TITLE_LENGTH, 0) : match.start()]
        _, _, preceding_line = preceding_text.strip().rpartition("\n")
        title = " ".join(re.findall(r"[^\W\d_]\w*", preceding_line))
        rows += [[], [title], *_parse_bracketed_rows(match[1])]
    return rows


def _parse_bracketed_rows(text: str) -> TextRows:
    """Return a row for each innermost list, since NumPy wraps a long row over several lines.

    An empty row follows the end of each outer list.
    """
    rows: TextRows = []
    for items, outer_bracket in re.findall(r"\[([^\[\]]*)\](\s*\])?", text):
        rows.append(re.findall(r"[^\s,]+", items))
        if outer_bracket:
            rows.append([])
    return rows


def _parse_r_matrix(text: str) -> TextRows:
    """Return the cells of each line, without R's indices such as `[,1]` and `[1,]`."""
    return [line.split() for line in _R_MATRIX_INDEX.sub("", text).split("\n")]


def _parse_weka_matrix(text: str) -> TextRows:
    """Return a row for each line. The line above a matrix is replaced by a header of its class labels."""
    rows: TextRows = []
    for is_matrix, lines in groupby(text.split("\n"), lambda line: bool(_WEKA_ROW.fullmatch(line))):
        if not is_matrix:
            rows += [[line.strip(" =")] for line in lines]
            continue
        matrix_rows = _WEKA_ROW.findall("\n".join(lines))
        if rows:
            rows.pop()
        rows.append(["actual", *(label for _, label in matrix_rows)])
        rows += [[label, *counts.split()] for counts, label in matrix_rows]
    return rows


def _is_table_rule(line: str) -> bool:
    return bool(_TABLE_RULE.fullmatch(line[:_MAX_RULE_LENGTH]))


def parse_pipe_table(text: str) -> TextRows:
    """Return a row for each line of a Markdown or ASCII table. A horizontal rule gives an empty row."""
    return [[] if _is_table_rule(line) else _parse_pipe_row(line) for line in text.split("\n")]


def _parse_pipe_row(line: str) -> list[str]:
    """Return the cells between the unescaped pipes of `line`, without bold or code markup."""
    without_outer_pipes = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    cells = [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", without_outer_pipes)]
    return [re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell) for cell in cells]
