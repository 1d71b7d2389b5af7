"""The pixel counts of each model and image, as a validated Study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from ...config.options import OPTION_SPECS, ReadOptions
from ...data.arrays import IntArray, count_distinct
from ...data.column import Column
from ...data.design import Design
from ...data.evaluation import Evaluation
from ...data.labels import INVALID_LABEL
from ...data.study import EvaluationKey, Source, Study
from ...data.tasks.segmentation import SegmentationTask
from ...errors import InputError, format_flag
from ..assemble.classes import StudyClasses, resolve_classes
from ..assemble.models import ModelRows, split_models
from ..assemble.renames import parse_renames, rename_predictions
from ..assemble.samples import Samples
from ..assemble.selection import drop_ignored_labels, validate_ignored_labels
from ..cells import parse_label
from ..context import ReadContext
from ..detect.schema import Schema
from ..formats.batch import Batch
from .conventions import WHITE_LABELS, apply_conventions
from .counting import PixelCounts

_ACTUAL_COLUMN = "truth"
_PREDICTED_COLUMN = "prediction"
# The copy of a label column with this prefix is never renamed.
_RAW_PREFIX = "raw_"
SUPPORTED_OPTIONS = (
    *("truth", "labels", "map", "ignore", "background", "positive"),
    *("name", "baseline", "rank_by", "require", "images"),
)

# The index on the matrix's axes of each evaluated label of the true masks, and of the predicted masks.
type LabelIndices = tuple[dict[str, int], dict[str, int]]


@dataclass
class PixelTable:
    """One model's confusion matrix of each image, as rows of (image, actual, predicted, count).

    `name` is the path of the masks or, with `has_model_name`, the model's name.
    """

    name: str
    has_model_name: bool = False
    _code_by_label: dict[str, int] = field(default_factory=dict)
    _image_rows: list[IntArray] = field(default_factory=list)

    def add_image(self, counts: PixelCounts) -> None:
        """Append the next image's `counts`."""
        codes = self._code_by_label
        rows = [
            (len(self._image_rows), *(codes.setdefault(label, len(codes)) for label in labels), count)
            for labels, count in counts.items()
        ]
        self._image_rows.append(np.array(rows, dtype=np.int64))

    def to_samples(self) -> Samples:
        """Return the rows as samples whose line numbers are the indices of their images."""
        image_indices, actual, predicted, counts = np.concatenate(self._image_rows).T
        labels = list(self._code_by_label)
        columns = {
            _ACTUAL_COLUMN: Column(labels, actual).drop_unused_values(),
            _PREDICTED_COLUMN: Column(labels, predicted).drop_unused_values(),
        }
        columns |= {_RAW_PREFIX + name: column for name, column in columns.items()}
        return Samples(
            self.name,
            lambda image_index: self.name,
            Schema(_ACTUAL_COLUMN, (_PREDICTED_COLUMN,)),
            Batch(columns, {}, counts, image_indices),
            row_count=len(self._image_rows),
            last_line=-1,
        )


def reject_table_options(options: ReadOptions, location: str) -> None:
    """Raise InputError if an option is set that applies only to a table of results."""
    for option in fields(ReadOptions):
        is_set = options.get_value(option.name) != OPTION_SPECS[option.name].default
        if is_set and option.name not in SUPPORTED_OPTIONS:
            message = f"{format_flag(option.name)} does not apply to segmentation masks."
            raise InputError(location, message, "Remove the option.")
    if options.positive and options.background:
        raise InputError(location, "--positive contradicts --background.", "Remove one of them.")


def assemble_mask_study(
    tables: Sequence[PixelTable], sources: Iterable[Source], context: ReadContext
) -> tuple[Study, list[LabelIndices]]:
    """Return the study of `tables`, which have the same images in order, and each model's label indices."""
    location = tables[0].name
    sample_sets = apply_conventions([table.to_samples() for table in tables], context)
    renames = parse_renames(sample_sets, context)
    validate_ignored_labels(sample_sets, context)
    # The models share their true masks, so the ignored pixels are counted for the first one only.
    contexts = [context, *(ReadContext(context.options) for _ in tables[1:])]
    sample_sets = [
        rename_predictions(drop_ignored_labels(samples, model_context), renames)
        for samples, model_context in zip(sample_sets, contexts, strict=True)
    ]
    first_samples = sample_sets[0]
    if not len(first_samples.batch):
        raise InputError(location, "--ignore excludes every pixel.", "Check its value.")
    image_count = count_distinct(first_samples.batch.line_numbers)
    context.add_count_note("void_images", first_samples.row_count - image_count)

    models = split_models(sample_sets, context)
    if tables[0].has_model_name and not context.options.name:
        models = [replace(model, name=table.name) for model, table in zip(models, tables, strict=True)]
    classes, _ = resolve_classes(models, False, renames, location, context)
    classes = _exclude_ignored_predictions(classes, context)
    if not classes.names:
        raise InputError(location, "every pixel is background.", "Check the masks, or omit --background.")
    task = SegmentationTask(
        image_count=image_count,
        classes=classes.names,
        unscored_labels=classes.unscored_labels,
        foreground_index=_find_foreground(classes),
    )
    if len(models) > 1:
        context.add_note("paired_by_image")
    evaluations = {EvaluationKey(model.name): _build_evaluation(model, task, classes) for model in models}
    study = Study(evaluations, len(models) > 1, tuple(sources), tuple(context.notes))
    return study, list(map(_index_raw_labels, models, evaluations.values(), strict=True))


def _index_raw_labels(model: ModelRows, evaluation: Evaluation) -> LabelIndices:
    def index_column(name: str, indices: IntArray) -> dict[str, int]:
        column = model.samples.batch.text_columns[_RAW_PREFIX + name]
        codes, first_rows = np.unique(column.codes, return_index=True)
        return {
            column.values[code]: int(indices[row])
            for code, row in zip(codes.tolist(), first_rows, strict=True)
        }

    return index_column(_ACTUAL_COLUMN, evaluation.actual), index_column(
        _PREDICTED_COLUMN, evaluation.predicted
    )


def _exclude_ignored_predictions(classes: StudyClasses, context: ReadContext) -> StudyClasses:
    """Return `classes` without the labels of `--ignore`. A prediction of one is an invalid answer."""
    ignored_names = {classes.label_mapping.find_class(parse_label(label)) for label in context.options.ignore}
    names = tuple(name for name in classes.names if name not in ignored_names)
    if names == classes.names:
        return classes
    context.add_note("invalid")
    unscored_labels = tuple(dict.fromkeys([*classes.unscored_labels, INVALID_LABEL]))
    return replace(classes, names=names, unscored_labels=unscored_labels, positive_index=None)


def _find_foreground(classes: StudyClasses) -> int | None:
    """Return the index of the positive class or, of two classes without one, that of 255."""
    if classes.positive_index is not None or len(classes.names) != 2 or classes.unscored_labels:
        return classes.positive_index
    white_names = [classes.label_mapping.class_by_label.get(label) for label in WHITE_LABELS]
    return next((index for index, name in enumerate(classes.names) if name in white_names), None)


def _build_evaluation(model: ModelRows, task: SegmentationTask, classes: StudyClasses) -> Evaluation:
    batch = model.samples.batch
    return Evaluation(
        name=model.name,
        task=task,
        actual=classes.encode_labels(batch.text_columns[_ACTUAL_COLUMN]),
        predicted=classes.encode_labels(batch.text_columns[_PREDICTED_COLUMN]),
        count=batch.counts,
        design=Design(clusters=batch.line_numbers),
    )
