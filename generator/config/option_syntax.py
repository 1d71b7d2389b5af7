"""Rewrites the flags in an error as the keywords of Python or the keys of a project file.

Errors are written with the command's flags. Each other caller converts them once, at its boundary.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from ..errors import AmbiguousInputError, InputError, Resolution
from .options import OPTION_SPECS

# A quoted value is the user's text, and is matched only so that a flag inside it stays as it is.
_QUOTED = r"'[^'\n]*'"
_BARE_VALUE = r"(?!--)[^\s'(](?:\S*[^\s.,;:)])?"
_REFERENCE_PATTERN = re.compile(
    rf"(?<!\w){_QUOTED}|(?<![\w/.-])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
    rf"(?:(?P<separator>[ =])(?P<value>{_QUOTED}|{_BARE_VALUE}))?"
)
# In a hint, any word after a flag is its value, except these.
_CONNECTING_WORDS = frozenset(
    re.findall(r"\w+", "a and are as for has if in instead is name names needs on once or so to with without")
)
_PLACEHOLDERS = frozenset(spec.metavar for spec in OPTION_SPECS.values()) | {"T", "N"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")


@dataclass(frozen=True)
class OptionSyntax:
    """How a Python function writes an option.

    Attributes:
        array_names: The argument that takes an array in place of each option that names a column.
    """

    array_names: Mapping[str, str] = frozendict()

    def format_option(self, name: str, value: object = None) -> str:
        """Return the option `name` with `value`, or alone if `value` is None."""
        if name in self.array_names:
            return f"{self.array_names[name]}="
        if OPTION_SPECS[name].is_flag:
            return f"{name}=True"
        if value is None:
            return f"{name}="
        is_literal = isinstance(value, str) and (value in _PLACEHOLDERS or _NUMBER.fullmatch(value))
        return f"{name}={value if is_literal else json.dumps(value, ensure_ascii=False)}"

    def rewrite_text(self, text: str, is_hint: bool = False) -> str:
        """Return `text` with each flag, and the value that follows it, in this syntax."""

        def rewrite_reference(match: re.Match[str]) -> str:
            name = (match["flag"] or "").replace("-", "_")
            if name not in OPTION_SPECS:
                return match[0]
            value = match["value"]
            if value is None:
                return self.format_option(name)
            if match["separator"] == "=" or _is_option_value(name, value, is_hint):
                return self.format_option(name, value.removeprefix("'").removesuffix("'"))
            return f"{self.format_option(name)} {value}"

        return _REFERENCE_PATTERN.sub(rewrite_reference, text)

    def format_resolution(self, resolution: Resolution) -> str:
        """Return the options of `resolution` in this syntax, followed by its condition."""
        options = ", ".join(self.format_option(name, value) for name, value in resolution.options.items())
        return f"{options} {self.rewrite_text(resolution.condition)}".strip()

    @contextmanager
    def rewrite_errors(self) -> Iterator[None]:
        """Rewrite in place any InputError that the block raises."""
        try:
            yield
        except InputError as error:
            error.location = self.rewrite_text(error.location)
            error.message = self.rewrite_text(error.message)
            if isinstance(error, AmbiguousInputError):
                for resolution in sorted(error.resolutions, key=lambda item: -len(str(item))):
                    error.hint = error.hint.replace(str(resolution), self.format_resolution(resolution))
            error.hint = self.rewrite_text(error.hint, is_hint=True)
            error.args = (
                error.location,
                error.message,
                *(error.args[2:] if error.args[3:] else [error.hint]),
            )
            raise


class ProjectSyntax(OptionSyntax):
    """How a project file writes an option."""

    def format_option(self, name: str, value: object = None) -> str:
        """Return the TOML line that sets `name` to `value`, or the key alone if `value` is None."""
        if OPTION_SPECS[name].is_flag:
            return f"{name} = true"
        if value is None:
            return f"`{name}`"
        return super().format_option(name, value).replace("=", " = ", 1)


PYTHON_SYNTAX = OptionSyntax()
PROJECT_SYNTAX = ProjectSyntax()


def _is_option_value(name: str, word: str, is_hint: bool) -> bool:
    """Return whether `word`, which follows the flag of the option `name`, is its value and not prose."""
    spec = OPTION_SPECS[name]
    if spec.is_flag:
        return False
    is_lowercase_word = re.fullmatch("[a-z]+('t)?", word)
    if not is_lowercase_word or word in (*spec.choices, "files", "youden", "cost"):
        return True
    return is_hint and not spec.choices and word not in _CONNECTING_WORDS
