"""Derivations as display math that renders both on GitHub (MathJax) and on Hugging Face (KaTeX).

Only `$$` delimits math on both. GitHub parses the text between the delimiters as Markdown first and Hugging
Face does not, so a formula must hold nothing that Markdown would change.
"""

import re
from itertools import starmap

from ..document.nodes import Derivation
from . import latex

# GitHub rejects a formula with this many braces.
_MAX_BRACES_PER_FORMULA = 100
_MARKDOWN_SAFE_EQUIVALENTS = {
    # An underscore between spaces can't delimit emphasis.
    "_{": " _ {",
    "<": r"\lt ",
    ">": r"\gt ",
    # Markdown would remove the backslash, and a bare percent sign starts a comment.
    r"\%": r"\text{％}",
}
# A Markdown escape or delimiter, an automatic link or mention, or a command or group inside \text.
_UNSUPPORTED_SYNTAX = re.compile(r"\\[^a-zA-Z]|[*\[\]@]|:\w+:|://|www\.|\\text\{[^{}\\]*[{\\]")


def render_math_blocks(derivation: Derivation) -> str | None:
    """Return a `$$` block for each chain of `derivation`, or None if one of them would not render."""
    subject = latex.render_subject(derivation)
    blocks = []
    for chain in derivation.chains:
        source = " ".join([subject, *starmap(latex.render_step, chain)])
        for syntax, equivalent in _MARKDOWN_SAFE_EQUIVALENTS.items():
            source = source.replace(syntax, equivalent)
        if _UNSUPPORTED_SYNTAX.search(source) or source.count("{") >= _MAX_BRACES_PER_FORMULA:
            return None
        blocks.append(f"$$\n{source.rstrip()}\n$$")
    return "\n\n".join(blocks)
