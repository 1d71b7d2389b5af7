"""The order of the classes, and the complete scale of ordinal grades."""

import math
from collections.abc import Collection, Iterable
from fractions import Fraction

from ...data.labels import EMPTY_LABEL
from ...errors import InputError, format_values
from ...formula.rounding import to_decimal_fraction
from ..cells import compute_natural_sort_key, format_cell, is_number, parse_number
from ..limits import MAX_CLASSES, MAX_ORDINAL_CLASSES, build_class_limit_error
from .labels import LabelMapping


def order_classes(
    class_names: Collection[str],
    label_mapping: LabelMapping,
    matrix_labels: Iterable[str],
    is_ordinal: bool,
    location: str,
) -> tuple[str, ...]:
    """Return `class_names` in the order of `--labels`, then of `matrix_labels`, then in natural order.

    Declared classes, and the grades of a numeric ordinal scale, are included even if the data lacks them.
    """
    matrix_classes = [label_mapping.class_by_label[label] for label in matrix_labels]
    leading_classes = dict.fromkeys(label_mapping.declared_classes)
    leading_classes |= dict.fromkeys(name for name in matrix_classes if name in class_names)

    is_numeric_scale = is_ordinal and not label_mapping.declared_classes and all(map(is_number, class_names))
    if is_numeric_scale:
        leading_classes = {}
    elif is_ordinal and not leading_classes:
        message = f"--ordinal needs the order of {format_values(sorted(class_names))}."
        raise InputError(location, message, "List them from lowest to highest, as in --labels low,mid,high.")

    remaining_classes = sorted(
        (name for name in class_names if name not in leading_classes),
        key=lambda name: (name == EMPTY_LABEL, compute_natural_sort_key(name)),
    )
    if is_numeric_scale:
        remaining_classes = _fill_scale(remaining_classes)
    ordered_classes = (*leading_classes, *remaining_classes)

    if len(ordered_classes) > MAX_CLASSES:
        raise build_class_limit_error(location)
    if is_ordinal and EMPTY_LABEL in remaining_classes:
        message = "an empty label has no position among ordered classes."
        raise InputError(location, message, "Use --missing drop with --ordinal.")
    if is_ordinal and len(ordered_classes) > MAX_ORDINAL_CLASSES:
        raise InputError(
            location, f"--ordinal has a limit of {MAX_ORDINAL_CLASSES:,} classes.", "Omit --ordinal."
        )
    return ordered_classes


def _fill_scale(grades: list[str]) -> list[str]:
    """Return the evenly spaced scale from the lowest to the highest of `grades`, with the missing ones."""
    grade_by_value = {
        to_decimal_fraction(parse_number(grade)): grade
        for grade in grades
        if math.isfinite(parse_number(grade))
    }
    if len(grade_by_value) < len(grades) or len(grade_by_value) < 2:
        return grades
    lowest = min(grade_by_value)
    step = _infer_step(grade_by_value.keys())
    # A capped scale still exceeds the limit by one grade, so the caller rejects it.
    step_count = min(int((max(grade_by_value) - lowest) / step), MAX_ORDINAL_CLASSES)
    scale = [lowest + index * step for index in range(step_count + 1)]
    return [grade_by_value.get(value, format_cell(float(value))) for value in scale]


def _infer_step(values: Collection[Fraction]) -> Fraction:
    """Return the largest step that reaches all `values`. For integers it is 1, unless all are 5s, 10s..."""
    lowest = min(values)
    denominator = math.lcm(*(value.denominator for value in values))
    step = Fraction(math.gcd(*(int((value - lowest) * denominator) for value in values)), denominator)
    is_round_step = step % 5 == 0 and lowest % step == 0
    if denominator == 1 and not is_round_step:
        return Fraction(1)
    return step
