"""Assembly of a study in which some inputs are a `metrics.json`.

A stored model whose counts determine its intervals is analysed again, like a confusion matrix. Any other can
only be the baseline of `delta_` requirements, which then use its stored estimates.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import numpy as np

from ...config.column_specs import FILE_NAME_COLUMN
from ...config.options import ReadOptions
from ...data.labels import INVALID_LABEL
from ...data.study import Source, Study
from ...errors import InputError, format_flag, quote_value
from ..cells import compute_natural_sort_key
from ..context import ReadContext
from ..detect.schema import Schema
from ..formats.batch import Batch, to_text_column
from ..formats.metrics_json import MetricsTable, StoredModel
from .class_results.results import ClassResults, convert_to_samples
from .models import derive_distinct_names
from .pipeline import assemble_study
from .samples import Samples

_METRICS_FILE_STEM = "metrics"
# The options that apply to the other inputs only, and are refused without one.
_ROW_OPTIONS = (
    *("actual", "predicted", "score", "count", "id", "truth", "where", "model", "by", "examples", "entities"),
    "images",
    *("weight", "cluster", "stratum", "run", "fold", "tune_on", "aggregate", "test_set", "period"),
    *("multilabel", "map", "rows", "matrix", "pool"),
)
# With these, the other inputs are evaluated in a way that stored counts can't be.
_INCOMPATIBLE_OPTIONS = ("entities", "multilabel", "aggregate")


@dataclass(frozen=True)
class _StoredInput:
    """The `results` of one model in `table`, one for each test set, and its `name` in the report."""

    table: MetricsTable
    results: Sequence[StoredModel]
    name: str


def assemble_with_stored_models(
    inputs: Sequence[Samples | MetricsTable], sources: Sequence[Source], context: ReadContext
) -> Study:
    """Return the study of `inputs`, of which at least one is a `metrics.json`."""
    items = _split_stored_models(inputs, context.options)
    stored_inputs = [item for item in items if isinstance(item, _StoredInput)]
    has_other_inputs = len(stored_inputs) < len(items)
    if not has_other_inputs:
        _reject_row_options(context.options, stored_inputs[0].table.name)

    sample_sets = []
    for item in items:
        if isinstance(item, Samples):
            sample_sets.append(item)
            continue
        _validate_stored_input(item, context.options, has_other_inputs)
        if obstacle := _find_obstacle(item, context.options, has_other_inputs):
            _register_reference(item, obstacle, len(items), context)
        else:
            context.add_note("stored_counts", name=item.name)
            sample_sets.append(_convert_stored_input(item))
    if not has_other_inputs:
        context.options = _restore_label_options(stored_inputs[0].results[0], context.options)

    study = assemble_study(sample_sets, sources, context)
    stored_results = [
        replace(model.result, name=item.name) for item in stored_inputs for model in item.results
    ]
    study = replace(study, stored_results=tuple(stored_results))
    if (axis := study.test_set_axis) is None:
        return study
    tables = [item.table for item in stored_inputs]
    axis = replace(
        axis,
        is_periodic=axis.is_periodic if has_other_inputs else all(table.is_periodic for table in tables),
        may_overlap=axis.may_overlap or any(table.may_overlap for table in tables),
    )
    if axis.is_periodic and not has_other_inputs:
        axis = replace(axis, names=tuple(sorted(axis.names, key=compute_natural_sort_key)))
    return replace(study, test_set_axis=axis)


# Names


def _split_stored_models(
    inputs: Sequence[Samples | MetricsTable], options: ReadOptions
) -> list[Samples | _StoredInput]:
    """Return `inputs` with each `metrics.json` divided into its models, which have distinct names."""
    items: list[Samples | _StoredInput] = []
    for source in inputs:
        if isinstance(source, Samples):
            items.append(source)
            continue
        results_by_name: dict[str, list[StoredModel]] = {}
        for model in source.models:
            results_by_name.setdefault(model.result.name, []).append(model)
        items += [_StoredInput(source, results, name) for name, results in results_by_name.items()]

    file_names = derive_distinct_names([item.name for item in items if isinstance(item, Samples)])
    name_counts = Counter([*file_names, *(item.name for item in items if isinstance(item, _StoredInput))])
    for index, item in enumerate(items):
        if isinstance(item, Samples):
            continue
        if len(options.name) == len(items):
            items[index] = replace(item, name=options.name[index])
        elif len(inputs) > 1:
            items[index] = replace(
                item, name=_choose_name(item, name_counts[item.name] > 1, options.baseline)
            )
    _validate_distinct_names(items, file_names)
    return items


def _choose_name(item: _StoredInput, is_name_taken: bool, baseline_name: str | None) -> str:
    """Return the name of a stored model among other inputs: the stored one, or its file's or directory's."""
    file_name = PurePath(item.table.name.removesuffix(".gz")).stem
    is_named_by_directory = file_name == _METRICS_FILE_STEM
    if is_named_by_directory:
        file_name = Path(item.table.name).absolute().parent.name
    if len(item.results) < len(item.table.models):
        return f"{file_name} / {item.name}" if is_name_taken else item.name
    if is_name_taken or baseline_name == file_name:
        return file_name
    return file_name if is_named_by_directory and baseline_name != item.name else item.name


def _validate_distinct_names(items: Sequence[Samples | _StoredInput], file_names: Sequence[str]) -> None:
    stored_inputs = [item for item in items if isinstance(item, _StoredInput)]
    name_counts = Counter([*file_names, *(item.name for item in stored_inputs)])
    for item in stored_inputs:
        if name_counts[item.name] > 1:
            message = f"two models have the name {quote_value(item.name)}."
            raise InputError(item.table.name, message, "Give --name once for each model, in order.")


# What a stored model can be used for


def _reject_row_options(options: ReadOptions, location: str) -> None:
    option_names = [name for name in _ROW_OPTIONS if options.get_value(name)]
    if options.threshold is not None:
        option_names.append("threshold")
    if option_names:
        message = f"{format_flag(option_names[0])} needs one row per sample, but a metrics.json has counts."
        raise InputError(location, message, "Remove the option, or give the file of predictions.")


def _validate_stored_input(item: _StoredInput, options: ReadOptions, has_other_inputs: bool) -> None:
    """Raise InputError if `item` does not fit the way that `options` combine and divide the other inputs."""
    if not has_other_inputs:
        return
    combines_files = options.pool or FILE_NAME_COLUMN in (options.run, options.fold, options.test_set_column)
    if combines_files and item.name != options.baseline:
        message = "a metrics.json can't be pooled with other files, or be one of their runs or test sets."
        raise InputError(
            item.table.name, message, f"To compare with it, add --baseline {quote_value(item.name)}."
        )
    has_test_sets = item.results[0].result.test_set is not None
    if has_test_sets and not options.test_set_column:
        message = f"this metrics.json has results by {quote_value(item.table.test_set_column)}."
        raise InputError(
            item.table.name, message, "Divide the other inputs too, with --test-set or --period."
        )
    if options.test_set_column and not has_test_sets:
        message = "this metrics.json has a single test set, but the other inputs have several."
        raise InputError(item.table.name, message, "Build it with the same --test-set or --period.")


def _find_obstacle(item: _StoredInput, options: ReadOptions, has_other_inputs: bool) -> str | None:
    """Return why `item` can't be analysed from its counts, as a clause, or None if it can."""
    features = dict.fromkeys([*model.design_features for model in item.results])
    if features:
        return f"its intervals depend on its {' and '.join(features)}, and a metrics.json has only totals"
    model = item.results[0]
    if model.cells is None and (has_other_inputs or model.result.test_set is not None):
        return "it has no confusion matrix"
    if not has_other_inputs:
        return None
    if options.test_set_column == FILE_NAME_COLUMN:
        return "the other inputs are one file for each test set"
    for name in _INCOMPATIBLE_OPTIONS:
        if options.get_value(name):
            return f"{format_flag(name)} needs one row per sample"
    if INVALID_LABEL in model.unscored_labels and not options.labels:
        return "it has invalid answers, which need --labels"
    if set(model.unscored_labels) - {INVALID_LABEL, options.background}:
        return "it has a background class, which needs --background"
    return None


def _register_reference(item: _StoredInput, obstacle: str, model_count: int, context: ReadContext) -> None:
    """Note that only requirements use `item`, or raise InputError with `obstacle` if none does."""
    options = context.options
    has_delta_rule = any("delta_" in rule for rule in options.require)
    if item.name != options.baseline or not has_delta_rule or model_count == 1:
        raise InputError(
            item.table.name,
            f"the model {quote_value(item.name)} can't be analysed from its counts: {obstacle}.",
            f"Give its file of predictions. Or compare new results with its stored estimates: add "
            f"--baseline {quote_value(item.name)} and a rule such as --require 'delta_macro_f1>=-0.01'.",
        )
    context.add_note("stored_baseline", name=item.name)
    context.options = replace(options, name=tuple(name for name in options.name if name != item.name))


def _restore_label_options(model: StoredModel, options: ReadOptions) -> ReadOptions:
    """Return `options` with the positive class, the order and the unscored labels of `model` as defaults."""
    needs_labels = model.is_ordinal or INVALID_LABEL in model.unscored_labels
    background = next((label for label in model.unscored_labels if label != INVALID_LABEL), None)
    return replace(
        options,
        positive=options.positive or model.positive_label,
        ordinal=options.ordinal or model.is_ordinal,
        labels=options.labels or (model.classes if needs_labels else ()),
        background=options.background or background,
        similar_labels=options.similar_labels or "keep",
    )


def _convert_stored_input(item: _StoredInput) -> Samples:
    """Return a counted row for each cell of each test set of `item`."""
    first_model = item.results[0]
    location = item.table.name
    if first_model.cells is None:
        assert first_model.class_counts is not None
        results = ClassResults(first_model.classes, first_model.class_counts, cells=None)
        return replace(convert_to_samples(results, location), stored_model_name=item.name)

    rows = [
        (labels[actual], labels[predicted], model.result.test_set or "", count)
        for model in item.results
        for labels in [(*model.classes, *model.unscored_labels)]
        for (actual, predicted), count in (model.cells or {}).items()
    ]
    actual_labels, predicted_labels, test_sets, counts = zip(*rows, strict=True)
    columns = {"actual": to_text_column(actual_labels), "predicted": to_text_column(predicted_labels)}
    test_set_column = None
    if first_model.result.test_set is not None:
        test_set_column = item.table.test_set_column
        columns[test_set_column] = to_text_column(test_sets)
    return Samples(
        name=location,
        format_location=lambda _: location,
        schema=Schema("actual", ("predicted",), test_set=test_set_column),
        batch=Batch(columns, {}, np.array(counts, dtype=np.int64), np.arange(1, len(rows) + 1)),
        row_count=len(rows),
        matrix_labels=first_model.classes,
        stored_model_name=item.name,
    )
