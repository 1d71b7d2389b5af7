"""The terminal's table of columns: each one's role, and the evidence for it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..data.study import ReadingNote
from ..errors import escape_unprintable
from ..readers.context import ColumnReading
from ..readers.detect.column_readings import UNUSED_TITLE

# The notes that say no more than the table does.
TABULATED_NOTE_KEYS = frozenset(
    {"counted"}
    | {
        f"{role}_column"
        for role in ("actual", "predicted", "models", "by", "weight", "cluster", "stratum", "run", "fold")
    }
)
_HEADINGS = ("Column", "Role", "Evidence")
_MAX_NAME_LENGTH = 40
# Columns with one reading share a row, which names as many as fit in this width.
_MAX_NAMES_WIDTH = 44


def format_column_table(readings: Mapping[str, ColumnReading], notes: Sequence[ReadingNote]) -> str:
    """Return the table of `readings`, corrected by the `notes` on what was done with the columns."""
    names_by_reading = defaultdict[ColumnReading, list[str]](list)
    for name, reading in _correct_readings(readings, notes):
        shortened_name = name if len(name) <= _MAX_NAME_LENGTH else name[: _MAX_NAME_LENGTH - 3] + "..."
        names_by_reading[reading].append(escape_unprintable(shortened_name))
    sorted_readings = sorted(names_by_reading, key=lambda reading: reading.role == UNUSED_TITLE)
    rows = [_HEADINGS] + [
        (_join_names(names_by_reading[reading]), reading.role, escape_unprintable(reading.evidence))
        for reading in sorted_readings
    ]
    name_width = max(_measure_width(names) for names, _, _ in rows)
    role_width = max(len(role) for _, role, _ in rows)
    return "\n".join(
        f"{names}{' ' * (name_width - _measure_width(names))}  {role:{role_width}}  {evidence}"
        for names, role, evidence in rows
    )


def _correct_readings(
    readings: Mapping[str, ColumnReading], notes: Sequence[ReadingNote]
) -> Iterator[tuple[str, ColumnReading]]:
    """Yield `readings`, with the candidates for clusters and scores as assembly has decided them."""
    cluster_names = _collect_column_names(notes, ["cluster_column"])
    score_names = _collect_column_names(
        notes, ["scores_classes", "scores_labels", "scores_positive", "scores_confidence"]
    )
    # A list of scores is expanded to columns with other names.
    has_expanded_scores = not score_names <= readings.keys()
    for name, reading in readings.items():
        if name in cluster_names and reading.role == "sample ids":
            yield name, reading._replace(role="clusters")
        elif reading.role == "clusters" and name not in cluster_names:
            yield name, ColumnReading(UNUSED_TITLE, "an id")
        elif reading.role == "scores" and name not in score_names and not has_expanded_scores:
            yield name, ColumnReading(UNUSED_TITLE, "not this model's scores")
        else:
            yield name, reading


def _collect_column_names(notes: Iterable[ReadingNote], keys: Sequence[str]) -> set[str]:
    """Return the columns that the notes with `keys` name."""
    column_names: set[str] = set()
    for note in notes:
        if note.key in keys:
            value = note.placeholders.get("columns") or note.placeholders["column"]
            column_names.update(value if isinstance(value, tuple) else [str(value)])
    return column_names


def _join_names(column_names: Sequence[str]) -> str:
    """Return the first of `column_names` that fit in a cell, and the number of the others."""
    listed_count = 1
    while listed_count < len(column_names):
        if _measure_width(", ".join(column_names[: listed_count + 1])) > _MAX_NAMES_WIDTH:
            break
        listed_count += 1
    listing = ", ".join(column_names[:listed_count])
    omitted_count = len(column_names) - listed_count
    return f"{listing} and {omitted_count:,} more" if omitted_count else listing


def _measure_width(text: str) -> int:
    """Return the number of terminal cells that `text` takes."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
