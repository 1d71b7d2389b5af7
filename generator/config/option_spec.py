"""The declaration of one option: its help text, and how a raw value is validated."""

import csv
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class OptionGroup(StrEnum):
    """A group of options. The value is its heading in `--help`."""

    COLUMNS = "Which columns"
    CLASSES = "Classes"
    FILES = "Files and rows"
    MODELS = "Models and groups"
    DESIGN = "Study design"
    DECISIONS = "Decisions"
    STATISTICS = "Statistics"
    OUTPUT = "Output"


@dataclass(frozen=True)
class OptionSpec:
    """How an option is documented and parsed.

    Attributes:
        metavar: The name of its value in `--help`. By default, `choices` are listed.
        parse: Converts one raw value, or raises ValueError with a description of the expected one.
        is_repeatable: Whether the flag may be given several times, each with one value.
        is_comma_separated: Whether one argument holds several values.
        accepts_mapping: Whether a mapping is a single value, which `parse` converts.
    """

    group: OptionGroup
    help: str
    default: object
    metavar: str = ""
    parse: Callable[[Any], object] = str
    choices: tuple[str, ...] = ()
    is_repeatable: bool = False
    is_comma_separated: bool = False
    accepts_mapping: bool = False

    @property
    def placeholder(self) -> str:
        """The text that stands for the value in `--help`."""
        return self.metavar or "|".join(self.choices)

    @property
    def is_flag(self) -> bool:
        """Whether the option takes no value on the command line."""
        return self.default is False

    def parse_value(self, raw_value: object) -> Any:
        """Return `raw_value` as `Options` stores it, or raise ValueError with the expected value."""
        if not (self.is_repeatable or self.is_comma_separated):
            return self._parse_item(raw_value)
        values = tuple(map(self._parse_item, self._split_items(raw_value)))
        if not values and self.default:
            raise ValueError("at least one")
        return values

    def _split_items(self, raw_value: object) -> Iterable[object]:
        if isinstance(raw_value, Mapping):
            return [f"{key}={value}" for key, value in raw_value.items()]
        if isinstance(raw_value, str) and self.is_comma_separated:
            items = next(csv.reader([raw_value], skipinitialspace=True), [])
            return [item.strip() for item in items]
        if isinstance(raw_value, str) or not isinstance(raw_value, Iterable):
            return [raw_value]
        return raw_value

    def _parse_item(self, raw_item: object) -> object:
        if isinstance(raw_item, list | tuple) or (isinstance(raw_item, dict) and not self.accepts_mapping):
            raise ValueError("a single value")
        value = self.parse(raw_item)
        if self.choices and value not in self.choices:
            raise ValueError(" or ".join(self.choices))
        return value
