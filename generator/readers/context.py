"""The state that all reading steps share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..config.options import ReadOptions
from ..data.study import PlaceholderValue, ReadingNote
from .option_checks import validate_option_combination

# Receives a file's name and the fraction of it that has been read.
type ProgressCallback = Callable[[str, float], None]

_COUNT_PLACEHOLDER = "n"


class ColumnReading(NamedTuple):
    """The `role` that a column was given, and the `evidence` for it."""

    role: str
    evidence: str


@dataclass
class ReadContext:
    """The options of one read, and the diagnostics that it collects.

    Attributes:
        options: The options that determine how the input is read.
        on_progress: Called as a file is read.
        project_directory: The directory of the project file, if there is one.
        notes: What was inferred, merged or dropped, for the terminal and the Method section.
        column_readings: The reading of each column, by name.
        invalid_answer_counts: The number of occurrences of each invalid answer.
        category_orders: The order of the values of each column that is an ordered categorical.
        has_workbook: Whether an input was a workbook, to which `--sheet` applies.

    Only the terminal shows `column_readings` and `invalid_answer_counts`, since a report is published.
    """

    options: ReadOptions
    on_progress: ProgressCallback = lambda file_name, fraction_read: None
    project_directory: Path | None = None
    notes: list[ReadingNote] = field(default_factory=list)
    column_readings: dict[str, ColumnReading] = field(default_factory=dict)
    invalid_answer_counts: Counter[str] = field(default_factory=Counter)
    category_orders: dict[str, list[str]] = field(default_factory=dict)
    has_workbook: bool = False
    _skipped_rows: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        validate_option_combination(self.options)

    def add_note(self, key: str, /, **placeholders: PlaceholderValue) -> None:
        """Add the note with the message `key`, unless an equal note exists."""
        note = ReadingNote(key, placeholders)
        if note not in self.notes:
            self.notes.append(note)

    def add_count_note(self, key: str, count: int, /, **placeholders: PlaceholderValue) -> None:
        """Add `count` to the placeholder `n` of the note with this `key` and `placeholders`.

        Counts therefore accumulate over files. The note is created by the first nonzero count.
        """
        for index, note in enumerate(self.notes):
            if note.key != key:
                continue
            previous_count = note.placeholders[_COUNT_PLACEHOLDER]
            is_same_note = note.placeholders == {**placeholders, _COUNT_PLACEHOLDER: previous_count}
            if is_same_note and isinstance(previous_count, int):
                total_count = previous_count + count
                self.notes[index] = ReadingNote(key, {**placeholders, _COUNT_PLACEHOLDER: total_count})
                return
        if count:
            self.add_note(key, **placeholders, n=count)

    def record_skipped_row(self, key: str, location: str) -> None:
        """Count the row at `location` in the note `key`, once, even if its file is read several times."""
        if (key, location) not in self._skipped_rows:
            self._skipped_rows.add((key, location))
            self.add_count_note(key, 1)
