"""Matching of score columns to the labels of multi-label data, whose scores need not sum to 1."""

from collections.abc import Mapping

import numpy as np

from .. import names
from ..name_patterns import NameKind
from .class_scores import ColumnByClass, NumericColumns, group_column_families, is_in_unit_interval


def match_label_columns(
    numbers: NumericColumns, class_by_label: Mapping[str, str], prefix: str = ""
) -> ColumnByClass:
    """Return the one family of columns that has a score for every label, such as `p_cat` and `p_dog`.

    A family with an affix may add a label that no row has, since predicting it is a false positive.
    The result is empty if no family or several match. `prefix` is the value of `--score`.
    """
    classes = set(class_by_label.values())
    ranked_families = []
    for affix, family in group_column_families(numbers, class_by_label, prefix).items():
        if not classes <= family.keys():
            continue
        column_by_class = {
            class_name: column_name
            for class_name, column_name in family.items()
            if class_name in classes or (affix and not names.matches_kind(NameKind.CONFIDENCE, class_name))
        }
        columns = [numbers[name] for name in column_by_class.values()]
        is_continuous = not all(np.isin(values, (0, 1)).all() for values in columns)
        # Columns of 0 and 1 that are named by label alone repeat the actual labels.
        if is_continuous or affix:
            preference = (is_continuous, all(map(is_in_unit_interval, columns)))
            ranked_families.append((preference, column_by_class))
    best_preference = max((preference for preference, _ in ranked_families), default=None)
    best_families = [family for preference, family in ranked_families if preference == best_preference]
    return best_families[0] if len(best_families) == 1 else {}
