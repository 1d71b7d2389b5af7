"""Detection of the columns that identify or number the samples."""

from .. import names
from ..formats.scan import MAX_PROFILED_VALUES
from ..name_patterns import NameKind
from .inspector import ColumnInspector

_NON_SAMPLE_ID_KINDS = (NameKind.MODEL, NameKind.RUN, NameKind.FOLD)
# The four counts of a small binary matrix may be 1 to 4 by chance.
_MIN_CONSECUTIVE_INDEX_VALUES = 5


def detect_id_column(inspector: ColumnInspector) -> str | None:
    """Return the column by which rows are paired. A subject's id is the last resort."""
    if inspector.options.id:
        return inspector.resolve_name(inspector.options.id)
    candidates = [
        name
        for name in inspector.names
        if (names.is_id(name) or names.matches_kind(NameKind.ID, name))
        and not names.detect_role(name)
        and not names.matches_any_kind(_NON_SAMPLE_ID_KINDS, name)
    ]
    return max(candidates, key=_rank_id_name, default=None)


def _rank_id_name(name: str) -> tuple[bool, bool, bool]:
    """Return a sort key that is highest for the name of a sample id."""
    is_subject_id = names.matches_kind(NameKind.SUBJECT, name)
    return names.is_id(name), names.matches_kind(NameKind.ID, name), not is_subject_id


def list_sample_id_columns(inspector: ColumnInspector) -> list[str]:
    """Return the columns that identify a sample. A subject's id or a cluster's does not."""
    options = inspector.options
    if options.id:
        id_names = [inspector.resolve_name(options.id)]
    else:
        id_names = [name for name in inspector.names if all(_rank_id_name(name))]
    return [name for name in id_names if name != options.cluster]


def is_saved_index(inspector: ColumnInspector, name: str) -> bool:
    """Return whether `name` is a first column of row numbers that is unnamed or has a name such as `No`."""
    return (
        name == inspector.names[0]
        and names.matches_kind(NameKind.INDEX, name)
        and all(map(str.isdecimal, inspector.values[name]))
    )


def is_row_sequence(inspector: ColumnInspector, name: str) -> bool:
    """Return whether column `name` holds 1 to n or 0 to n − 1, in any order. May scan the table."""
    values = inspector.values[name]
    if inspector.profile is None or not all(map(str.isdecimal, values)):
        return False
    row_count = inspector.profile.row_count
    if len(values) < max(_MIN_CONSECUTIVE_INDEX_VALUES, min(row_count, MAX_PROFILED_VALUES)):
        return False
    return max(map(float, values)) <= row_count and not inspector.has_duplicates(name)
