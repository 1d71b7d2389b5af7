"""The classes that all models of a study share, and the encoding of labels as their indices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...config.options import ReadOptions
from ...data.arrays import IntArray, sum_by_group
from ...data.column import Column
from ...data.evaluation import CostMatrix
from ...data.labels import INVALID_LABEL
from ...errors import InputError, quote_value
from ..context import ReadContext
from ..detect.class_scores import ColumnByClass, match_class_columns
from ..detect.label_scores import match_label_columns
from .class_order import order_classes
from .costs import build_cost_matrix
from .label_checks import validate_labels
from .label_sets import split_label_set
from .labels import LabelMapping, build_label_mapping
from .models import ModelRows
from .samples import Samples
from .special_classes import resolve_background_class, resolve_positive_index


@dataclass(frozen=True)
class StudyClasses:
    """The classes of a study.

    Attributes:
        names: The classes that have metrics, in order.
        unscored_labels: The background class and `INVALID_LABEL`, where they exist.
        costs: The cost matrix. Empty without `--cost`.
        label_sets: The distinct sets of class indices in multi-label data; otherwise None.
    """

    names: tuple[str, ...]
    label_mapping: LabelMapping
    positive_index: int | None = None
    unscored_labels: tuple[str, ...] = ()
    costs: CostMatrix = ()
    label_sets: tuple[frozenset[int], ...] | None = None

    @property
    def predictable_labels(self) -> tuple[str, ...]:
        """The labels that a model can have scores for: the classes and the background."""
        return tuple(name for name in (*self.names, *self.unscored_labels) if name != INVALID_LABEL)

    def encode_labels(self, column: Column) -> IntArray:
        """Return each row's index in the classes and unscored labels or, if multi-label, in `label_sets`."""
        if self.label_sets is None:
            return column.map_to_indices(self._index_by_label)
        code_by_set = {label_set: code for code, label_set in enumerate(self.label_sets)}
        code_by_cell = {cell: code_by_set[self.parse_label_set(cell)] for cell in column.list_used_values()}
        return column.map_to_indices(code_by_cell)

    def parse_label_set(self, cell: str) -> frozenset[int]:
        """Return the class indices of the labels in a multi-label `cell`, without the invalid labels."""
        return frozenset(self._index_by_label[label] for label in split_label_set(cell)) - {-1}

    @cached_property
    def _index_by_label(self) -> dict[str, int]:
        """Each label's axis index. A label outside the classes has that of `INVALID_LABEL`, or else -1."""
        index_by_name = {name: index for index, name in enumerate((*self.names, *self.unscored_labels))}
        invalid_index = index_by_name.get(INVALID_LABEL, -1)
        return {
            label: index_by_name.get(name, invalid_index)
            for label, name in self.label_mapping.class_by_label.items()
        }


def resolve_classes(
    models: Sequence[ModelRows],
    is_multilabel: bool,
    renames: Mapping[str, str],
    location: str,
    context: ReadContext,
) -> tuple[StudyClasses, list[ColumnByClass]]:
    """Return the classes of `models` and, for each model, its score column for each class.

    `renames` holds the assignments of `--map`, which also apply to the labels in the names of score columns.
    """
    has_generated_labels = all(model.samples.has_generated_labels for model in models)
    actual_columns = [_list_labels(model.samples, model.samples.schema.actual) for model in models]
    predicted_columns = [
        _list_labels(model.samples, model.predicted_name) for model in models if model.predicted_name
    ]
    mapping = build_label_mapping(actual_columns, predicted_columns, has_generated_labels, location, context)
    if not mapping.class_by_label:
        raise InputError(location, "every label cell is empty.", "Check --actual and --predicted.")
    actual_classes = {mapping.class_by_label[label] for labels in actual_columns for label in labels}

    class_columns_by_model = _match_score_columns(models, mapping, actual_classes, renames, is_multilabel)
    if is_multilabel:
        scored_classes = {*class_columns for class_columns in class_columns_by_model}
        classes = _resolve_multilabel_classes(
            models, mapping, actual_classes | scored_classes, location, context
        )
        return classes, class_columns_by_model
    classes = _resolve_single_label_classes(
        models, mapping, actual_classes, class_columns_by_model, has_generated_labels, location, context
    )
    return classes, class_columns_by_model


def _resolve_single_label_classes(
    models: Sequence[ModelRows],
    mapping: LabelMapping,
    actual_classes: set[str],
    class_columns_by_model: Sequence[ColumnByClass],
    has_generated_labels: bool,
    location: str,
    context: ReadContext,
) -> StudyClasses:
    options = context.options
    background = resolve_background_class(models, mapping, location, context)
    for model in models:
        if model.token_counts is None:
            validate_labels(model.samples, model.predicted_name, mapping, background, options)

    # A score column can add a class that no row has.
    scored_classes = {*class_columns for class_columns in class_columns_by_model}
    observed_classes = {*mapping.class_by_label.values(), *scored_classes} - {background}
    invalid_answers = _find_invalid_answers(observed_classes, mapping, actual_classes | scored_classes)
    _record_invalid_answers("invalid", invalid_answers, models, mapping, context)
    ordered_classes = _order_model_classes(
        observed_classes - invalid_answers, models, mapping, location, options
    )
    class_names = tuple(name for name in ordered_classes if name != background)

    unscored_labels = []
    if background:
        unscored_labels.append(background)
    if invalid_answers:
        unscored_labels.append(INVALID_LABEL)
    if options.ordinal and unscored_labels:
        message = f"{quote_value(unscored_labels[0])} has no position among ordered classes."
        raise InputError(location, message, "Rename such predictions with --map, or omit --ordinal.")

    positive_index = None
    if not background:
        positive_index = resolve_positive_index(
            class_names, mapping, class_columns_by_model, has_generated_labels, location, context
        )
    _validate_options(options, len(class_names), positive_index, not background, location)
    if options.ordinal:
        context.add_note("ordinal", labels=class_names)
    costs = build_cost_matrix((*class_names, *unscored_labels), positive_index, options)
    return StudyClasses(class_names, mapping, positive_index, tuple(unscored_labels), costs)


def _resolve_multilabel_classes(
    models: Sequence[ModelRows],
    mapping: LabelMapping,
    known_classes: set[str],
    location: str,
    context: ReadContext,
) -> StudyClasses:
    options = context.options
    observed_classes = {*mapping.class_by_label.values(), *known_classes}
    invalid_answers = _find_invalid_answers(observed_classes, mapping, known_classes)
    _record_invalid_answers("invalid_labels", invalid_answers, models, mapping, context)
    class_names = _order_model_classes(observed_classes - invalid_answers, models, mapping, location, options)
    _validate_options(options, len(class_names), None, False, location)
    classes = StudyClasses(class_names, mapping)
    return replace(classes, label_sets=_collect_label_sets(models, classes))


def _list_labels(samples: Samples, name: str) -> list[str]:
    """Return the sorted labels of the column `name`. A matrix's axis includes labels that have no samples."""
    column = samples.batch.text_columns[name]
    cells = column.values if samples.is_matrix else column.list_used_values()
    return sorted({*split_label_set(cell) for cell in cells})


def _match_score_columns(
    models: Sequence[ModelRows],
    mapping: LabelMapping,
    actual_classes: set[str],
    renames: Mapping[str, str],
    is_multilabel: bool,
) -> list[ColumnByClass]:
    """Return each model's score column for each class. An invalid answer needs no column."""
    aliases = {old: mapping.class_by_label.get(new, new) for old, new in renames.items()}
    class_by_label = mapping.class_by_label | aliases
    invalid_answers = _find_invalid_answers(set(class_by_label.values()), mapping, actual_classes)
    valid_class_by_label = {
        label: name for label, name in class_by_label.items() if name not in invalid_answers
    }
    match_columns = match_label_columns if is_multilabel else match_class_columns
    return [match_columns(model.score_columns, valid_class_by_label, model.score_pattern) for model in models]


def _find_invalid_answers(
    observed_classes: set[str], mapping: LabelMapping, known_classes: set[str]
) -> set[str]:
    """Return the predictions outside `--labels` and `known_classes`. Without that option there are none."""
    if not mapping.declared_classes:
        return set()
    return observed_classes - known_classes - set(mapping.declared_classes)


def _record_invalid_answers(
    note_key: str,
    invalid_answers: set[str],
    models: Sequence[ModelRows],
    mapping: LabelMapping,
    context: ReadContext,
) -> None:
    """Add the note `note_key` if there are `invalid_answers`, and count each for the terminal."""
    if not invalid_answers:
        return
    context.add_note(note_key)
    answer_counts = Counter[str]()
    for model in models:
        if not model.predicted_name:
            continue
        batch = model.samples.batch
        answers = batch.text_columns[model.predicted_name]
        sample_counts = sum_by_group(answers.codes, batch.counts, len(answers.values)).tolist()
        for answer, sample_count in zip(answers.values, sample_counts, strict=True):
            if sample_count and mapping.class_by_label.get(answer) in invalid_answers:
                answer_counts[answer] += sample_count
    context.invalid_answer_counts = answer_counts


def _order_model_classes(
    class_names: set[str],
    models: Sequence[ModelRows],
    mapping: LabelMapping,
    location: str,
    options: ReadOptions,
) -> tuple[str, ...]:
    matrix_labels = [*model.samples.matrix_labels for model in models]
    return order_classes(class_names, mapping, matrix_labels, options.ordinal, location)


def _validate_options(
    options: ReadOptions,
    class_count: int,
    positive_index: int | None,
    has_one_class_per_sample: bool,
    location: str,
) -> None:
    """Raise if `--prevalence` or `--cost` does not apply to the classes."""
    if options.prevalence and positive_index is None:
        hint = "Add --positive LABEL." if class_count == 2 else "Omit --prevalence."
        raise InputError(location, "--prevalence needs two classes, one of them positive.", hint)
    if options.cost and not has_one_class_per_sample:
        raise InputError(location, "--cost needs one class a sample.", "Omit --cost.")


def _collect_label_sets(models: Sequence[ModelRows], classes: StudyClasses) -> tuple[frozenset[int], ...]:
    """Return the distinct label sets by first occurrence: for each model, predicted and then actual."""
    label_sets: list[frozenset[int]] = []
    for model in models:
        for name in (model.predicted_name, model.samples.schema.actual):
            if name:
                cells = model.samples.batch.text_columns[name].list_used_values()
                label_sets += map(classes.parse_label_set, cells)
    return tuple(dict.fromkeys(label_sets))
