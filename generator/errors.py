"""Errors that a user can correct, and the formatting helpers that their messages share."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
lazy import difflib
lazy import shlex

_UNPRINTABLE_CHARACTER = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MAX_QUOTED_LENGTH = 60
_MAX_LISTED_CHOICES = 40


class InputError(ValueError):
    """An error in the user's files or options.

    Attributes:
        location: The file, line or key that has the error. Empty if it has no location.
        message: What is wrong.
        hint: How to correct it.
    """

    def __init__(self, location: str, message: str, hint: str = "") -> None:
        super().__init__(location, message, hint)
        self.location = location
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        first_line = f"{self.location}: {self.message}" if self.location else self.message
        return "\n".join(escape_unprintable(line) for line in (first_line, self.hint) if line)


class Resolution(NamedTuple):
    """One way to resolve an ambiguous input: raw `options`, and the `condition` under which they apply."""

    options: Mapping[str, object]
    condition: str = ""

    def __str__(self) -> str:
        return " ".join([*format_arguments(self.options), self.condition]).strip()


class AmbiguousInputError(InputError):
    """The input has several valid interpretations. On a terminal, the command prompts for a resolution."""

    def __init__(
        self, location: str, message: str, resolutions: Sequence[Resolution], extra_hint: str = ""
    ) -> None:
        alternatives = ", or ".join(map(str, resolutions))
        super().__init__(location, message, f"Add {alternatives}. {extra_hint}".strip())
        self.resolutions = resolutions
        # Unpickling calls the constructor with `args`.
        self.args = (location, message, resolutions, extra_hint)


def format_flag(option_name: str) -> str:
    """Return the command-line flag of an option: `top_k` gives `--top-k`."""
    return "--" + option_name.replace("_", "-")


def format_arguments(options: Mapping[str, object]) -> Iterator[str]:
    """Yield each option as it is typed in a shell. A list value repeats its flag."""
    for name, value in options.items():
        for item in value if isinstance(value, list) else [value]:
            if item is True:
                yield format_flag(name)
                continue
            # After a space, a value that starts with a hyphen would be parsed as a flag.
            separator = "=" if str(item).startswith("-") else " "
            yield f"{format_flag(name)}{separator}{quote_for_shell(str(item))}"


def quote_for_shell(argument: str) -> str:
    """Return `argument` quoted for a POSIX shell, if it needs quotes."""
    return argument if re.fullmatch(r"[\w.,=/-]+", argument) else shlex.quote(argument)


def join_option_values(items: Iterable[str]) -> str:
    """Return `items` as the value of a comma-separated option, quoted as in CSV."""
    return ",".join(
        '"' + item.replace('"', '""') + '"' if re.search('[,"]', item) else item for item in items
    )


def escape_unprintable(text: str) -> str:
    """Return `text` with escape sequences for control characters, which terminals obey and XML forbids."""
    return _UNPRINTABLE_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def quote_value(text: str) -> str:
    """Return `text` in single quotes, truncated to 60 characters."""
    if len(text) > _MAX_QUOTED_LENGTH:
        text = text[: _MAX_QUOTED_LENGTH - 3] + "..."
    return f"'{text}'"


def format_values(items: Iterable[str], max_count: int = 8) -> str:
    """Return the first `max_count` items in quotes, followed by the number of omitted ones."""
    values = list(items)
    listing = ", ".join(map(quote_value, values[:max_count]))
    omitted_count = len(values) - max_count
    return f"{listing} and {omitted_count:,} more" if omitted_count > 0 else listing


def suggest_choice(value: str, choices: Iterable[str]) -> str:
    """Return a hint that names the choice closest to a mistyped `value`, or else lists the choices."""
    candidates = list(choices)
    if matches := difflib.get_close_matches(value, candidates, n=1):
        return f"Did you mean {quote_value(matches[0])}?"
    return f"Choose from {format_values(candidates, _MAX_LISTED_CHOICES)}."
