"""Text and formulas as LaTeX that needs only amsmath."""

import re
from itertools import starmap
from typing import assert_never

from ..caches import cache_per_build
from ..document.nodes import Derivation
from ..formula.math_nodes import MathKind, MathNode
from ..i18n.prose import Span, SpanStyle, Text, to_plain_text

_SYMBOL_COMMANDS = {
    "−": "-",
    "×": r"\times",
    "≈": r"\approx",
    "β": r"\beta",
    "Δ": r"\Delta",
    "Σ": r"\Sigma",
    "±": r"\pm",
    "∞": r"\infty",
    "≥": r"\geq",
    "≤": r"\leq",
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{character: f"\\ensuremath{{{command}}}" for character, command in _SYMBOL_COMMANDS.items()},
        # At the start of a table row, these would be parsed as arguments of the preceding \\.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        "\u00a0": "~",
        "\n": " ",
        "₊": r"\ensuremath{_+}",
        "₋": r"\ensuremath{_-}",
        "²": r"\ensuremath{^2}",
    }
)
# Within a formula's words, these are set in math mode, since MathJax expands no command inside \text.
_MATH_BY_CHARACTER = {
    **_SYMBOL_COMMANDS,
    **{character: character for character in "<>"},
    "%": r"\%",
    "₊": "{}_{+}",
    "₋": "{}_{-}",
    "²": "{}^{2}",
}
_MATH_CHARACTER = re.compile(f"([{re.escape(''.join(_MATH_BY_CHARACTER))}])")
_CITATION = r"\\citep\{(\w+)\}"
_BRACKETED_CITATIONS = re.compile(rf" ?[(（]{_CITATION}(?:; {_CITATION})*[)）]")
_STYLE_COMMANDS = {SpanStyle.STRONG: r"\textbf", SpanStyle.EMPHASIS: r"\emph", SpanStyle.CODE: r"\texttt"}


@cache_per_build
def escape_text(text: str) -> str:
    """Return `text` as literal LaTeX. `--` and `,,` are split to prevent their ligatures."""
    return text.translate(_ESCAPES).replace("--", "-{}-{}").replace(",,", ",{},{}")


def render_text(text: Text | str) -> str:
    """Return styled `text` for LaTeX's text mode."""
    if isinstance(text, str):
        return escape_text(text)
    return _BRACKETED_CITATIONS.sub(_merge_citations, "".join(map(_render_run, text)))


def _merge_citations(citations: re.Match[str]) -> str:
    """Return one `\\citep` for `citations`, so that the document's citation style supplies the brackets."""
    keys = re.findall(_CITATION, citations[0])
    return rf"~\citep{{{','.join(keys)}}}"


def _render_run(run: Span | str) -> str:
    if isinstance(run, str):
        return escape_text(run)
    if run.style == SpanStyle.CITATION:
        citation_key = run.link[1:]
        return rf"\citep{{{citation_key}}}"
    if run.style == SpanStyle.REFERENCE:
        return _render_reference(run)
    if command := _STYLE_COMMANDS.get(run.style):
        return f"{command}{{{escape_text(run.text)}}}"
    return escape_text(run.text)


def _render_reference(reference: Span) -> str:
    """Return a label such as "Table 3" with its number as a `\\ref` to `tab:<name>` or `fig:<name>`."""
    kind, _, name = reference.link[1:].partition("-")
    prefix, suffix = re.split(r"\d+(?:\.\d+)?", reference.text, maxsplit=1)
    return rf"{escape_text(prefix).replace(' ', '~')}\ref{{{kind[:3]}:{name}}}{escape_text(suffix)}"


@cache_per_build
def render_math(node: MathNode) -> str:
    """Return the formula `node` for LaTeX's math mode."""
    children = [render_math(child) for child in node.children]
    match node.kind:
        case MathKind.NUMBER:
            return node.text.replace(",", "{,}").replace("−", "-").replace("%", r"\%")
        case MathKind.SIGN:
            return _render_symbol(node.text)
        case MathKind.NAME:
            return _render_name(node)
        case MathKind.ROW:
            return " ".join(children)
        case MathKind.FRACTION:
            return rf"\frac{{{children[0]}}}{{{children[1]}}}"
        case MathKind.ROOT:
            return rf"\sqrt{{{children[0]}}}"
        case MathKind.POWER:
            return f"{{{children[0]}}}^{{{children[1]}}}"
        case MathKind.SUBSCRIPT:
            return f"{children[0]}_{{{children[1]}}}"
        case MathKind.BRACKETS:
            return rf"\left({children[0]}\right)"
        case MathKind.ABSOLUTE:
            return rf"\left|{children[0]}\right|"
        case MathKind.SUM:
            return rf"\sum {children[0]}"
        case _:
            assert_never(node.kind)


def _render_symbol(symbol: str) -> str:
    return _SYMBOL_COMMANDS.get(symbol, symbol)


def _render_name(node: MathNode) -> str:
    if node.is_letter:
        return _render_symbol(node.text)
    if node.text == "…":
        return r"\dots"
    return _render_words(node.text)


def _render_words(text: str) -> str:
    """Return plain `text` for math mode, with its mathematical symbols outside `\\text`."""
    parts = filter(None, _MATH_CHARACTER.split(text.replace("\u00a0", " ")))
    return (
        " ".join(_MATH_BY_CHARACTER.get(part) or rf"\text{{{escape_text(part)}}}" for part in parts) or "{}"
    )


def render_subject(derivation: Derivation) -> str:
    """Return the left-hand side of `derivation`, for math mode."""
    if isinstance(derivation.subject, MathNode):
        return render_math(derivation.subject)
    return _render_words(to_plain_text(derivation.subject))


@cache_per_build
def render_step(relation: str, node: MathNode) -> str:
    """Return `relation` followed by the formula `node`, for math mode."""
    return f"{_render_symbol(relation)} {render_math(node)}"


def render_derivation(derivation: Derivation) -> str:
    """Return `derivation` for display math, with one aligned line for each chain of steps."""
    subject = render_subject(derivation)
    lines = [" ".join(starmap(render_step, chain)) for chain in derivation.chains]
    if len(lines) == 1:
        return f"{subject} {lines[0]}"
    return rf"\begin{{aligned}} {subject} &" + r" \\ &".join(lines) + r" \end{aligned}"
