"""Option values that name a column and say how to divide it: `--period COL:unit` and `--by COL:cuts`."""

import math
from enum import IntEnum
from typing import NamedTuple

from .option_parsers import parse_number

# As the value of --run, --fold, --test-set or --period, this names a column that holds each row's file name.
FILE_NAME_COLUMN = "files"


class PeriodUnit(IntEnum):
    """The length of a period, from the shortest. `--period` takes a name in lowercase."""

    DAY = 1
    WEEK = 2
    MONTH = 3
    QUARTER = 4
    YEAR = 5


class PeriodSpec(NamedTuple):
    """The value of `--period`. `unit` is None if it names none."""

    column_name: str
    unit: PeriodUnit | None


class GroupSpec(NamedTuple):
    """A value of `--by`. `cut_points` are numbers as they were typed, in ascending order."""

    column_name: str
    cut_points: tuple[str, ...] = ()


def parse_period_spec(text: str) -> PeriodSpec:
    """Return the column and the unit in `COL[:unit]`."""
    column_name, _, unit_name = text.rpartition(":")
    if column_name and unit_name.strip().upper() in PeriodUnit.__members__:
        return PeriodSpec(column_name, PeriodUnit[unit_name.strip().upper()])
    return PeriodSpec(text, None)


def parse_group_spec(text: str) -> GroupSpec:
    """Return the column and the cut points in `COL[:40,65]`. Without such numbers, `text` is the column."""
    column_name, _, suffix = text.rpartition(":")
    try:
        text_by_number = {parse_number(item): item.strip() for item in suffix.split(",")}
    except ValueError:
        return GroupSpec(text)
    if not column_name or not all(map(math.isfinite, text_by_number)):
        return GroupSpec(text)
    return GroupSpec(column_name, tuple(text_by_number[number] for number in sorted(text_by_number)))
