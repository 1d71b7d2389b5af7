"""The YAML front matter of a Markdown file, which holds a model card's licence, tags and datasets."""

import re
from pathlib import Path

_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(---[ \t]*\r?\n(?:.*\n)*?---)[ \t]*(?:\r?\n|\Z)")


def read_front_matter(path: Path) -> bytes:
    """Return the front matter of the Markdown file at `path` and a blank line, or no bytes without one."""
    if path.suffix.lower() != ".md" or not path.is_file():
        return b""
    match = _FRONT_MATTER.match(path.read_bytes())
    return match[1] + b"\n\n" if match else b""
