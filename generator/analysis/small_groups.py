"""The merging of groups that are so small that their name and results could identify a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.arrays import IntArray
from ..data.labels import MERGED_GROUP_LABEL
from .performance import Performance


@dataclass(frozen=True)
class MergedGroup:
    """The union of the groups of a column that are below `--min-group-size`.

    Attributes:
        performance: The results on their rows.
        group_count: The number of groups that were merged.
        is_withheld: Whether the union is below the minimum too. No output may then show `performance`.
    """

    performance: Performance
    group_count: int
    is_withheld: bool


def merge_small_groups(
    groups: Mapping[str, Performance], row_indices: Sequence[IntArray], pooled: Performance
) -> tuple[dict[str, Performance], list[IntArray], MergedGroup | None]:
    """Return the groups that can be published, their row indices, and the union of any small groups.

    `row_indices` has the rows of each of `groups` in `pooled`. Unless it is withheld, the union is also the
    last of the published groups, under `MERGED_GROUP_LABEL`.
    """
    if not any(map(_is_below_minimum, groups.values())):
        return dict(groups), list(row_indices), None
    published_groups = {}
    published_rows = []
    small_group_rows = []
    for (name, group), rows in zip(groups.items(), row_indices, strict=True):
        # A group that has the reserved name would be overwritten, so it joins the union.
        if _is_below_minimum(group) or name == MERGED_GROUP_LABEL:
            small_group_rows.append(rows)
        else:
            published_groups[name] = group
            published_rows.append(rows)

    merged_rows = np.sort(np.concatenate(small_group_rows))
    performance = pooled.select_rows(merged_rows)
    merged_group = MergedGroup(performance, len(small_group_rows), is_withheld=_is_below_minimum(performance))
    if not merged_group.is_withheld:
        published_groups[MERGED_GROUP_LABEL] = performance
        published_rows.append(merged_rows)
    return published_groups, published_rows, merged_group


def _is_below_minimum(group: Performance) -> bool:
    """Return whether `group` has fewer samples or fewer clusters than `--min-group-size`."""
    clusters = group.evaluation.design.clusters
    min_size = group.options.min_group_size
    return group.sample_count < min_size or (clusters is not None and len(np.unique(clusters)) < min_size)
