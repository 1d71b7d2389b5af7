"""The groups that a requirement with `by COLUMN` applies to."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import IntArray
from ..data.labels import MERGED_GROUP_LABEL
from ..errors import InputError, quote_value, suggest_choice
from .breakdowns import GroupBreakdown
from .model import ModelAnalysis
from .performance import drop_breakdown_columns


@dataclass(frozen=True)
class RequirementGroup:
    """The rows of a model that have `value` in the column `column_name`.

    Attributes:
        value: The name of the group, or `MERGED_GROUP_LABEL` for the union of the small groups.
        result: The results on those rows, with the intervals of the table of groups.
        is_withheld: Whether the group is too small for any of its numbers to be published.
    """

    column_name: str
    value: str
    row_indices: IntArray
    result: ModelAnalysis
    is_withheld: bool = False


def list_requirement_groups(model: ModelAnalysis, column_name: str, location: str) -> list[RequirementGroup]:
    """Return groups that cover all rows of `model`. Raise InputError if it has no such `--by` column."""
    breakdowns = {breakdown.column_name: breakdown for breakdown in model.breakdowns}
    if column_name not in breakdowns:
        message = f"The model {quote_value(model.evaluation.name)} has no groups {quote_value(column_name)}."
        hint = f"Add --by {quote_value(column_name)}."
        if breakdowns:
            hint = f"{suggest_choice(column_name, breakdowns)} For another column, add --by."
        raise InputError(location, message, hint)

    breakdown = breakdowns[column_name]
    groups = [
        RequirementGroup(column_name, value, rows, ModelAnalysis(group.evaluation, model.options))
        for (value, group), rows in zip(breakdown.groups.items(), breakdown.row_indices, strict=True)
    ]
    merged_group = breakdown.merged_group if isinstance(breakdown, GroupBreakdown) else None
    if merged_group is not None and merged_group.is_withheld:
        other_rows = np.setdiff1d(
            np.arange(len(model.evaluation.count)), [*rows for rows in breakdown.row_indices]
        )
        result = ModelAnalysis(merged_group.performance.evaluation, model.options)
        groups.append(RequirementGroup(column_name, MERGED_GROUP_LABEL, other_rows, result, is_withheld=True))
    return groups


def select_pairable_rows(model: ModelAnalysis, group: RequirementGroup) -> ModelAnalysis:
    """Return the results of `model` on `group`, with the cluster codes that pair it with another model."""
    evaluation = drop_breakdown_columns(model.evaluation)[group.row_indices]
    return ModelAnalysis(replace(evaluation, design=replace(evaluation.design, areas={})), model.options)
