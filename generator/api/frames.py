"""A result's numbers as a flat mapping and as DataFrames."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

lazy import pandas

from ..analysis.export import build_class_columns
from ..analysis.model import ModelAnalysis
from ..analysis.performance import Performance
from ..analysis.requirements import to_real_number
from ..errors import InputError
from ..metrics.metric import Measure
from ..stats.estimate import Estimate

# MLflow allows only these characters in a key, besides the slash, and no component that is a relative path.
_INVALID_KEY_CHARACTER = re.compile(r"[^\w. -]|^\.(?=\.?$)")


def collect_metrics(models: Sequence[ModelAnalysis]) -> dict[str, float]:
    """Return the reported value of every metric, by `[model/][test set/]metric[/class]`.

    A metric of the positive class also has a key without the class, unless an overall metric has that id.
    """
    level_names = _list_level_values(models)
    keys_by_level = [_build_key_components(names) for names in level_names.values()]
    metrics = {}
    for index, model in enumerate(models):
        names = [names[index] for names in level_names.values()]
        prefix = "".join(f"{keys[name]}/" for keys, name in zip(keys_by_level, names, strict=True))
        measures = {metric.id: Measure(metric) for metric in model.overall_metrics}
        class_keys = _build_key_components(model.classes).values()
        for metric in model.class_metrics:
            if model.task.positive_index is not None:
                measures.setdefault(metric.id, Measure(metric, model.task.positive_index))
            measures |= {f"{metric.id}/{key}": Measure(metric, code) for code, key in enumerate(class_keys)}
        for key, measure in measures.items():
            metrics[prefix + key] = _to_float(model.estimate_reported_measure(measure))
    return metrics


def _build_key_components(names: Iterable[str]) -> dict[str, str]:
    """Return a distinct component of a key for each of `names`. A name that is valid is its own."""
    components = {name: _INVALID_KEY_CHARACTER.sub("_", name) for name in names}
    used_components = {name for name, component in components.items() if name == component}
    for name in [name for name in components if name not in used_components]:
        while components[name] in used_components:
            components[name] += "_"
        used_components.add(components[name])
    return components


def _to_float(estimate: Estimate) -> float:
    return float(to_real_number(estimate.value))


def _list_level_values(models: Sequence[ModelAnalysis]) -> dict[str, list[str]]:
    """Return each model's name and its test set, by level, for the levels in which `models` differ."""
    values_by_level = {
        "model": [model.evaluation.name for model in models],
        "test_set": [model.evaluation.test_set or "" for model in models],
    }
    return {level: values for level, values in values_by_level.items() if len(set(values)) > 1}


def concatenate_frames(
    models: Sequence[ModelAnalysis], frames: Sequence[pandas.DataFrame]
) -> pandas.DataFrame:
    """Return the `frames` of `models` as one, indexed by model and by test set where those vary."""
    values_by_level = _list_level_values(models)
    if not values_by_level:
        return frames[0]
    keys = list(zip(*values_by_level.values(), strict=True))
    return pandas.concat(frames, keys=keys, names=list(values_by_level))


def build_frame(models: Sequence[ModelAnalysis], level: str, has_intervals: bool) -> pandas.DataFrame:
    """Return the metrics of `models` at `level`. The name of the column axis says what is pooled."""
    if level not in _FRAME_BUILDERS:
        raise InputError("", f"level= can't be {level!r}.", 'Give "class", "overall" or "group".')
    frames = [_FRAME_BUILDERS[level](model, has_intervals) for model in models]
    frame = concatenate_frames(models, frames)
    if level == "overall" and len(models) > 1:
        frame = frame.droplevel(-1)
    bases = dict.fromkeys(str(part.columns.name) for part in frames if part.columns.name)
    return frame.rename_axis(columns="; ".join(bases) or None)


def _describe_pooling(model: ModelAnalysis) -> str | None:
    breakdown = model.fold_breakdown or model.run_breakdown
    return f"pooled over {len(breakdown.groups)} {breakdown.role}s" if breakdown else None


def _build_class_frame(model: ModelAnalysis, has_intervals: bool) -> pandas.DataFrame:
    index = pandas.Index(model.classes, name="class")
    frame = pandas.DataFrame(build_class_columns(model, has_intervals), index)
    return frame.rename_axis(columns=_describe_pooling(model))


def _build_overall_frame(model: ModelAnalysis, has_intervals: bool) -> pandas.DataFrame:
    row = _build_row(model, model.estimate_reported_measure, has_intervals)
    frame = pandas.DataFrame([row], pandas.Index([model.evaluation.name], name="model"))
    ids_by_basis: dict[str | None, list[str]] = {}
    for metric in model.overall_metrics:
        breakdown = model.find_mean_breakdown(Measure(metric))
        basis = (
            f"mean of {len(breakdown.groups)} {breakdown.role}s" if breakdown else _describe_pooling(model)
        )
        ids_by_basis.setdefault(basis, []).append(metric.id)
    main_basis, *other_bases = sorted(ids_by_basis, key=lambda basis: -len(ids_by_basis[basis]))
    exceptions = "".join(f" ({', '.join(ids_by_basis[basis])}: {basis})" for basis in other_bases)
    return frame.rename_axis(columns=main_basis and main_basis + exceptions)


def _build_group_frame(model: ModelAnalysis, has_intervals: bool) -> pandas.DataFrame:
    if not model.group_breakdowns:
        raise InputError("", 'level="group" needs groups.', "Pass groups= to evaluate, or by= to read.")
    rows = {
        (breakdown.column_name, name): {
            "n": int(group.unweighted_matrix.sample_count),
            **_build_row(group, group.estimate_measure, has_intervals),
        }
        for breakdown in model.group_breakdowns
        for name, group in breakdown.groups.items()
    }
    index = pandas.MultiIndex.from_tuples(list(rows), names=["by", "group"])
    return pandas.DataFrame(list(rows.values()), index).rename_axis(columns=_describe_pooling(model))


def _build_row(
    performance: Performance, estimate_measure: Callable[[Measure], Estimate], has_intervals: bool
) -> dict[str, float]:
    """Return the overall metrics and, if there is a positive class, its metrics, by column name."""
    measures = [Measure(metric) for metric in performance.overall_metrics]
    if (positive_index := performance.task.positive_index) is not None:
        measures += [Measure(metric, positive_index) for metric in performance.class_metrics]
    row: dict[str, float] = {}
    for measure in measures:
        if (name := measure.metric.id) in row:
            continue
        estimate = estimate_measure(measure)
        row[name] = _to_float(estimate)
        if has_intervals:
            row[f"{name}_low"], row[f"{name}_high"] = estimate.interval or (math.nan, math.nan)
    return row


_FRAME_BUILDERS: Mapping[str, Callable[[ModelAnalysis, bool], pandas.DataFrame]] = {
    "class": _build_class_frame,
    "overall": _build_overall_frame,
    "group": _build_group_frame,
}
