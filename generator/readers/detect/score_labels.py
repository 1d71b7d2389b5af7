"""Detection of a column that labels each row's own scores.

Hugging Face's zero-shot pipeline returns `labels` and `scores`, both sorted by that row's scores.
"""

from collections.abc import Sequence

from .. import names
from ..cells import parse_label
from ..name_patterns import NameKind, Role
from .inspector import ColumnInspector
from .list_cells import parse_list
from .score_lists import parse_score_list

_MAX_INSPECTED_VALUES = 100


def find_score_label_columns(
    inspector: ColumnInspector, available_names: Sequence[str], score_list_names: Sequence[str]
) -> dict[str, str]:
    """Return the column that lists the classes of each of `score_list_names`, where there is one."""
    if not score_list_names:
        return {}
    candidates = [
        name
        for name in available_names
        if name != inspector.options.actual
        and _is_label_list_name(name)
        and inspector.has_multiple_values(name)
    ]
    length_by_candidate = {name: _measure_label_lists(inspector, name) for name in candidates}
    label_column_by_list = {}
    for list_name in score_list_names:
        lengths = {len(parse_score_list(cell)) for cell in _sample_values(inspector, list_name)}
        matches = [name for name, length in length_by_candidate.items() if lengths == {length}]
        # `labels` belongs to the scores, and `candidate_labels` is the pipeline's input.
        if matches:
            label_column_by_list[list_name] = min(matches, key=len)
    return label_column_by_list


def _is_label_list_name(name: str) -> bool:
    role = names.detect_role(name)
    has_label_word = any(names.matches_kind(NameKind.LABEL, word) for word in names.split_words(name))
    return role is Role.PREDICTED or (role is None and has_label_word)


def _sample_values(inspector: ColumnInspector, name: str) -> list[str]:
    return sorted(inspector.values[name])[:_MAX_INSPECTED_VALUES]


def _measure_label_lists(inspector: ColumnInspector, name: str) -> int | None:
    """Return the common length of the lists of distinct labels in column `name`, or None if it has none."""
    label_lists = [
        [parse_label(item) for item in parse_list(cell) or ()] for cell in _sample_values(inspector, name)
    ]
    lengths = {len(labels) for labels in label_lists}
    has_duplicates = any(len(set(labels)) < len(labels) for labels in label_lists)
    is_one_hot = {*labels for labels in label_lists} <= {"0", "1", "False", "True"}
    if len(lengths) != 1 or min(lengths) < 2 or has_duplicates or is_one_hot:
        return None
    return lengths.pop()
