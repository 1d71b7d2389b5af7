"""Resolves the name by which a note or a requirement cites a number: `model: test set: metric[class]`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError, quote_value, suggest_choice
from ..metrics import per_class
from ..metrics.metric import Direction, Measure, Metric
from ..stats.estimate import Estimate
lazy from .model import ModelAnalysis

CITATION_PATTERN = r"\s*(?:(?P<qualifier>[^\[]+?)\s*:\s*)?(?P<id>\w+)\s*(?:\[(?P<label>.*)\])?\s*"
_METRIC_ALIASES = {
    "sensitivity": "recall",
    "ppv": "precision",
    "auc": "roc_auc",
    "iou": "jaccard",
    "miou": "macro_jaccard",
    "dice": "f1",
    "mean_dice": "macro_f1",
    "pixel_accuracy": "accuracy",
}


class CitedValue(NamedTuple):
    """The value of a citation. `measure` is None for a count."""

    estimate: Estimate
    measure: Measure | None = None


class ModelSelection(NamedTuple):
    """The results that a qualifier names, and whether it names their model and their test set."""

    models: list[ModelAnalysis]
    names_model: bool = False
    names_test_set: bool = False


def select_cited_models(
    qualifier: str | None, models: Sequence[ModelAnalysis], location: str
) -> ModelSelection:
    """Return those of `models` that `qualifier` names: by model, by test set, or as `model: test set`.

    A name may itself contain a colon, so `qualifier` is compared with the known names and is not split.

    Raises:
        InputError: `qualifier` names nothing, or both a model and a test set.
    """
    if not qualifier:
        return ModelSelection(list(models))
    by_model = [model for model in models if model.evaluation.name == qualifier]
    by_test_set = [model for model in models if model.evaluation.test_set == qualifier]
    if by_model and by_test_set and by_model != by_test_set:
        message = f"{quote_value(qualifier)} is the name of both a model and a test set."
        raise InputError(location, message, "Name both, as in 'model: test set: accuracy'.")
    if by_model or by_test_set:
        return ModelSelection(by_model or by_test_set, bool(by_model), bool(by_test_set))

    named_results = [(model, model.evaluation.name, model.evaluation.test_set) for model in models]
    test_sets = [test_set for _, _, test_set in named_results if test_set is not None]
    for template in ("{0}:{1}", "{1}:{0}"):
        for model, name, test_set in named_results:
            if test_set is not None and _strip_colons(template.format(name, test_set)) == _strip_colons(
                qualifier
            ):
                return ModelSelection([model], names_model=True, names_test_set=True)
    message = f"There is no {'model or test set' if test_sets else 'model'} {quote_value(qualifier)}."
    known_names = dict.fromkeys([*(name for _, name, _ in named_results), *test_sets])
    raise InputError(location, message, suggest_choice(qualifier, known_names))


def _strip_colons(text: str) -> str:
    """Return `text` without the whitespace around its colons."""
    return ":".join(part.strip() for part in text.split(":"))


def has_measure(model: ModelAnalysis, measure: Measure) -> bool:
    """Return whether `measure` applies to `model`, which may lack the scores or the classes for it."""
    metrics = model.overall_metrics if measure.class_index is None else _index_class_metrics(model).values()
    return measure.metric in metrics


def resolve_citation(model: ModelAnalysis, metric_id: str, label: str | None, location: str) -> CitedValue:
    """Return the metric or count `metric_id` of the class `label`, or of the model if `label` is None.

    A class metric without a `label` is that of the positive class. Over runs, the value is their mean.

    Raises:
        InputError: `metric_id` or `label` is unknown. The error has this `location`.
    """
    metric_id = _METRIC_ALIASES.get(metric_id, metric_id)
    if label is None:
        return _resolve_unlabelled_citation(model, metric_id, location)
    if label.strip() not in model.classes:
        message = f"There is no class {quote_value(label)}."
        raise InputError(location, message, suggest_choice(label, model.classes))
    return _resolve_class_citation(model, metric_id, model.classes.index(label.strip()), location)


def resolve_ranking_measure(model: ModelAnalysis, rank_by: str) -> Measure:
    """Return the measure that the value of `--rank-by` names.

    Raises:
        InputError: `model` has no such metric, or no value of it is better than another.
    """
    location = f"--rank-by {quote_value(rank_by)}, model {quote_value(model.evaluation.name)}"
    hint = "Name a metric such as macro_f1, log_loss or 'recall[spam]'."
    match = re.fullmatch(CITATION_PATTERN, rank_by)
    if match is None or match["qualifier"]:
        raise InputError(location, "The value is malformed; expected a metric id.", hint)
    measure = resolve_citation(model, match["id"], match["label"], location).measure
    if measure is None or measure.metric.direction is Direction.NONE:
        message = f"{quote_value(match['id'])} cannot rank models; expected a metric of their performance."
        raise InputError(location, message, hint)
    return measure


def _resolve_unlabelled_citation(model: ModelAnalysis, metric_id: str, location: str) -> CitedValue:
    matrix = model.unweighted_matrix
    counts = {"n": matrix.sample_count, "right": matrix.correct_count, "errors": matrix.error_count}
    if metric_id in counts:
        return CitedValue(Estimate(model.compute_mean_count(int(counts[metric_id]))))
    overall_metrics = {metric.id: metric for metric in model.overall_metrics}
    if metric_id in overall_metrics:
        return _resolve_measure(model, Measure(overall_metrics[metric_id]))

    message = f"There is no overall metric or count {quote_value(metric_id)}."
    if metric_id not in _index_class_metrics(model):
        raise InputError(location, message, suggest_choice(metric_id, [*counts, *overall_metrics]))
    if model.task.positive_index is None:
        raise InputError(location, message, f"Name a class, as in {metric_id}[{model.classes[0]}].")
    return _resolve_class_citation(model, metric_id, model.task.positive_index, location)


def _resolve_class_citation(
    model: ModelAnalysis, metric_id: str, class_index: int, location: str
) -> CitedValue:
    matrix = model.unweighted_matrix
    counts = {outcome.value: matrix.outcome_counts[outcome] for outcome in model.task.outcomes}
    counts["support"] = matrix.support
    if metric_id in counts:
        return CitedValue(Estimate(model.compute_mean_count(int(counts[metric_id][class_index]))))
    class_metrics = _index_class_metrics(model)
    if metric_id not in class_metrics:
        message = f"There is no per-class metric or count {quote_value(metric_id)}."
        raise InputError(location, message, suggest_choice(metric_id, [*counts, *class_metrics]))
    return _resolve_measure(model, Measure(class_metrics[metric_id], class_index))


def _index_class_metrics(model: ModelAnalysis) -> dict[str, Metric]:
    """Return the class metrics that can be cited, by id."""
    metrics = list(model.class_metrics)
    if model.options.prevalence:
        metrics += per_class.PREVALENCE_ADJUSTED_METRICS
    return {metric.id: metric for metric in metrics}


def _resolve_measure(model: ModelAnalysis, measure: Measure) -> CitedValue:
    return CitedValue(model.estimate_reported_measure(measure), measure)
