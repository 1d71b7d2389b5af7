"""Detection of a matrix's orientation from the text in its corner and from affixes on its labels.

Every result is the role of the rows. A role that the file assigns to the columns is inverted.
"""

import re
from collections.abc import Iterable

from .. import names
from ..name_patterns import NameKind, Role
from ..names import MatchStrength

type AxisLabels = list[str] | None

_OPPOSITE_ROLE = {Role.ACTUAL: Role.PREDICTED, Role.PREDICTED: Role.ACTUAL}
# Japanese and Korean fonts show a backslash as a yen or won sign.
_CORNER_SEPARATOR = re.compile(r"[\\/|＼／¥￥₩\n]|(?<=[↓→])\s+(?=\w)")
_COLUMN_AXIS_MARKER = re.compile(r"→|\bcol(umn)?s?\b", re.IGNORECASE)
_AXIS_WORD = re.compile(r"\b(rows?|col(umn)?s?)\b", re.IGNORECASE)
_MARGIN_KINDS = (NameKind.TOTAL, NameKind.RATE, NameKind.MARGIN)


def collect_roles(cells: Iterable[str]) -> set[Role]:
    """Return the roles that `cells` name."""
    return {role for cell in cells if (role := names.detect_role(cell))}


def invert_roles(roles: set[Role]) -> set[Role]:
    """Return the roles of the other axis, given the `roles` of one axis."""
    return {_OPPOSITE_ROLE[role] for role in roles}


def parse_corner(corner: str) -> set[Role]:
    """Return the row roles that the top-left cell of a matrix states.

    The only name in `corner`, or the first of two, describes the rows unless it is marked as the columns'.
    """
    axis_names = [part for part in _CORNER_SEPARATOR.split(corner) if names.normalize_name(part)]
    if len(axis_names) == 1:
        joined_roles = _parse_joined_names(corner)
        if joined_roles is not None:
            return joined_roles
    if len(axis_names) not in (1, 2):
        return set()

    column_axis_flags = [bool(_COLUMN_AXIS_MARKER.search(axis_name)) for axis_name in axis_names]
    if column_axis_flags == [False, False]:
        column_axis_flags = [False, True]
    row_roles: set[Role] = set()
    for axis_name, is_column_axis in zip(axis_names, column_axis_flags, strict=True):
        roles = collect_roles([_AXIS_WORD.sub("", axis_name)])
        row_roles |= invert_roles(roles) if is_column_axis else roles
    return row_roles


def _parse_joined_names(corner: str) -> set[Role] | None:
    """Return the row roles of a corner in Spark's `rows_columns` form, or None if it has another form.

    The set is empty for a corner such as `label_prediction`, which may be either one name or two.
    """
    for underscore in re.finditer("_", corner):
        row_name, column_name = corner[: underscore.start()], corner[underscore.end() :]
        column_strength = sum(names.match_role(column_name, role) for role in Role)
        if column_strength > MatchStrength.COMPOUND and names.normalize_name(row_name) != "y":
            row_roles = collect_roles([row_name])
            return row_roles if row_roles == invert_roles(collect_roles([column_name])) else set()
    return None


def strip_axis_affixes(
    row_labels: AxisLabels, column_labels: AxisLabels
) -> tuple[AxisLabels, AxisLabels, set[Role]]:
    """Return both axes' labels without affixes such as `true:`, and the row roles that the affixes state.

    An affix that both axes share is part of the class names, and is kept.
    """
    row_roles, stripped_row_labels = _strip_role_affix(row_labels)
    column_roles, stripped_column_labels = _strip_role_affix(column_labels)
    if row_roles == column_roles:
        return row_labels, column_labels, set()
    return stripped_row_labels, stripped_column_labels, row_roles | invert_roles(column_roles)


def _strip_role_affix(labels: AxisLabels) -> tuple[set[Role], AxisLabels]:
    """Return the one role that is affixed to all class `labels`, if any, and the labels without it."""
    roles: set[Role] = set()
    stripped_labels = []
    for label in labels or ():
        if affix := names.parse_axis_affix(label):
            roles.add(affix.role)
            stripped_labels.append(affix.label)
        elif names.matches_any_kind(_MARGIN_KINDS, label):
            stripped_labels.append(label)
        else:
            return set(), labels
    if len(roles) != 1:
        return set(), labels
    return roles, stripped_labels
