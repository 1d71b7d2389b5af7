"""Resolution of the background class and the positive class."""

from collections.abc import Sequence

from ...data.labels import NO_ENTITY_LABEL
from ...errors import InputError, quote_value, suggest_choice
from .. import names
from ..context import ReadContext
from ..detect.class_scores import ColumnByClass
from ..name_patterns import NameKind
from .labels import LabelMapping
from .models import ModelRows


def resolve_background_class(
    models: Sequence[ModelRows], label_mapping: LabelMapping, location: str, context: ReadContext
) -> str | None:
    """Return the class that stands for no object: from `--background`, or inferred from its name."""
    if any(model.token_counts is not None for model in models):
        return NO_ENTITY_LABEL
    requested_label = context.options.background
    if requested_label is None:
        background = _infer_background_class(models, label_mapping)
    else:
        background = label_mapping.find_class(requested_label)
        if background is None:
            message = f"--background {quote_value(requested_label)} is not a label."
            raise InputError(location, message, suggest_choice(requested_label, label_mapping.class_by_label))
    if background is not None:
        context.add_note("background", label=background)
    return background


def has_diagonal_count(model: ModelRows, label_mapping: LabelMapping, class_name: str) -> bool:
    """Return whether some sample of `model` has `class_name` as both its actual and its predicted class."""
    batch = model.samples.batch
    labels = [label for label, name in label_mapping.class_by_label.items() if name == class_name]
    is_on_diagonal = model.samples.actual_column.mask_values(labels)
    if model.predicted_name:
        is_on_diagonal &= batch.text_columns[model.predicted_name].mask_values(labels)
    return bool(batch.counts[is_on_diagonal].any())


def resolve_positive_index(
    class_names: Sequence[str],
    label_mapping: LabelMapping,
    class_columns_by_model: Sequence[ColumnByClass],
    has_generated_labels: bool,
    location: str,
    context: ReadContext,
) -> int | None:
    """Return the index of the positive class, or None if there is none.

    It comes from `--positive`, the labels' meaning or a score column's name, never from the class order.
    """
    if context.options.positive is not None:
        return _find_requested_positive(context.options.positive, class_names, label_mapping, location)
    if len(class_names) != 2:
        return None
    positive_index = _infer_positive_from_labels(class_names, label_mapping, has_generated_labels)
    if positive_index is None:
        positive_index = _infer_positive_from_scores(class_names, class_columns_by_model)
    if positive_index is not None:
        context.add_note("positive", label=class_names[positive_index])
    return positive_index


def _infer_background_class(models: Sequence[ModelRows], label_mapping: LabelMapping) -> str | None:
    """Return the only class that is named like a background, if its diagonal cell is always 0."""
    class_names = set(label_mapping.class_by_label.values())
    candidates = [name for name in class_names if names.matches_kind(NameKind.BACKGROUND, name)]
    if len(candidates) != 1 or len(class_names) == 1 or not all(model.predicted_name for model in models):
        return None
    if any(has_diagonal_count(model, label_mapping, candidates[0]) for model in models):
        return None
    return candidates[0]


def _find_requested_positive(
    label: str, class_names: Sequence[str], label_mapping: LabelMapping, location: str
) -> int:
    """Return the index of the class that `--positive` names as `label`."""
    class_name = label_mapping.find_class(label) or label
    if class_name not in class_names:
        message = f"--positive {quote_value(label)} is not a class."
        raise InputError(location, message, suggest_choice(label, class_names))
    if len(class_names) != 2:
        if len(class_names) > 2:
            hint = "Omit --positive: every class is reported against the rest."
        else:
            hint = "Name both classes with --labels."
        raise InputError(location, f"--positive needs two classes, but there are {len(class_names):,}.", hint)
    return class_names.index(class_name)


def _infer_positive_from_labels(
    class_names: Sequence[str], label_mapping: LabelMapping, has_generated_labels: bool
) -> int | None:
    """Return the positive index that two `class_names`, or else their codes in the data, imply."""
    # The generated codes 0 and 1 of an unlabelled matrix have no meaning.
    if has_generated_labels and not label_mapping.declared_classes:
        return None
    positive_index = names.find_positive_index(*class_names)
    if positive_index is not None or has_generated_labels:
        return positive_index
    code_by_class: dict[str, str] = {}
    for code, class_name in label_mapping.class_by_label.items():
        code_by_class.setdefault(class_name, code)
    return names.find_positive_index(*(code_by_class.get(name, name) for name in class_names))


def _infer_positive_from_scores(
    class_names: Sequence[str], class_columns_by_model: Sequence[ColumnByClass]
) -> int | None:
    """Return the index of the class that a single score column, such as p_malignant, is named after."""
    scored_classes = {*class_columns for class_columns in class_columns_by_model if len(class_columns) == 1}
    return class_names.index(scored_classes.pop()) if len(scored_classes) == 1 else None
