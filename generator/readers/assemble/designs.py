"""A model's sampling design, read from its columns: weights, clusters, strata, runs and folds."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...data.arrays import BoolArray, FloatArray, IntArray, count_distinct, encode_keys
from ...data.column import Column
from ...data.design import Design, DesignRole
from ...errors import InputError, quote_value
from .. import names
from ..context import ReadContext
from ..name_patterns import NameKind
from .groups import sort_groups
from .models import ModelRows
from .samples import Samples
from .selection import EMPTY_DESIGN_VALUES

# caret names the fold and the repetition in one column, as in Fold1.Rep2.
_CARET_RESAMPLE = re.compile(r"(?i)(?P<fold>.+)\.(?P<run>rep\d+)")
_CARET_RUN_NAME = "Rep"
# The exclusive bounds of the maximum weight.
_MIN_WEIGHT_SCALE = 1e-100
_MAX_WEIGHT_SCALE = 1e100


@dataclass(frozen=True)
class _DesignColumn:
    """A column of the design. `name` is empty if the report does not mention the column."""

    name: str
    column: Column


def build_design(model: ModelRows, cluster_codes: dict[str, int], context: ReadContext) -> Design:
    """Return the design that the columns of `model` specify. `areas.py` adds the weights of `--areas`.

    `cluster_codes` numbers the clusters of all models alike, and gains this model's clusters.
    """
    samples = model.samples
    schema = samples.schema
    resampling = _find_runs_and_folds(samples)
    runs = resampling.get(DesignRole.RUN)
    weights = _read_weights(samples, context)
    rows_per_sample = Fraction(1) if runs is None else _compute_rows_per_sample(model, runs.column)
    clusters = _find_clusters(model, runs is not None, context)

    column_names = {role: entry.name for role, entry in resampling.items()}
    if schema.weight:
        column_names[DesignRole.WEIGHT] = schema.weight
    if schema.stratum:
        column_names[DesignRole.STRATUM] = schema.stratum
    if clusters is not None and clusters.name:
        column_names[DesignRole.CLUSTER] = clusters.name

    sorted_columns = {
        role: sort_groups(entry.column, entry.name, samples.name) for role, entry in resampling.items()
    }
    return Design(
        weights=weights,
        clusters=None if clusters is None else _encode_clusters(clusters.column, cluster_codes),
        strata=samples.batch.text_columns[schema.stratum].codes if schema.stratum else None,
        runs=sorted_columns.get(DesignRole.RUN),
        folds=sorted_columns.get(DesignRole.FOLD),
        column_names=column_names,
        rows_per_sample=rows_per_sample,
        copy_count=int(rows_per_sample) if clusters is None and rows_per_sample > 1 else 1,
        clusters_are_patients=clusters is not None and names.matches_kind(NameKind.PATIENT, clusters.name),
    )


def add_design_notes(design: Design, context: ReadContext) -> None:
    """Add a note for each column that has a role in `design`."""
    for role, name in design.column_names.items():
        context.add_note(f"{role}_column", column=name)


def validate_cluster_nesting(design: Design, location: str) -> None:
    """Raise if a cluster of `design` has samples in more than one stratum."""
    if design.strata is None or design.clusters is None:
        return
    cluster_stratum_pairs = design.clusters * (design.strata.max() + 1) + design.strata
    if count_distinct(cluster_stratum_pairs) > count_distinct(design.clusters):
        raise InputError(
            location,
            "some clusters have samples in several strata.",
            "Give the weights with --weight and omit the strata, or add --no-cluster.",
        )


def _find_runs_and_folds(samples: Samples) -> dict[DesignRole, _DesignColumn]:
    """Return the run and fold columns that have more than one value."""
    columns = samples.batch.text_columns
    resampling = {}
    for role, name in ((DesignRole.RUN, samples.schema.run), (DesignRole.FOLD, samples.schema.fold)):
        if name and len(columns[name].list_used_values()) > 1:
            resampling[role] = _DesignColumn(name, columns[name])

    runs = resampling.get(DesignRole.RUN)
    folds = resampling.get(DesignRole.FOLD)
    if folds is None:
        return resampling
    if runs is not None:
        resampling[DesignRole.FOLD] = _DesignColumn(folds.name, _combine_folds(runs.column, folds.column))
    elif (caret_runs := _extract_caret_runs(folds.column)) is not None:
        resampling[DesignRole.RUN] = _DesignColumn(_CARET_RUN_NAME, caret_runs)
    return resampling


def _combine_folds(runs: Column, folds: Column) -> Column:
    """Return the folds as `run / fold`, since each run of a repeated cross-validation has separate folds."""
    fold_count = len(folds.values)
    pair_keys, codes = encode_keys(runs.codes * fold_count + folds.codes)
    run_codes, fold_codes = np.divmod(pair_keys, fold_count)
    values = [
        f"{runs.values[run_code]} / {folds.values[fold_code]}"
        for run_code, fold_code in zip(run_codes, fold_codes, strict=True)
    ]
    return Column(values, codes)


def _extract_caret_runs(folds: Column) -> Column | None:
    """Return the repetitions in caret's fold names, or None unless every name has one and they differ."""
    run_names = []
    for value in folds.values:
        match = _CARET_RESAMPLE.fullmatch(value)
        if match is None:
            return None
        run_names.append(match["run"])
    runs = folds.rename_values(run_names)
    return runs if len(runs.values) > 1 else None


def _compute_rows_per_sample(model: ModelRows, runs: Column) -> Fraction:
    """Return the mean number of runs that predicted a sample. Without sample ids, every run is assumed to."""
    samples = model.samples
    run_count = Fraction(len(runs.list_used_values()))
    if not samples.schema.id or model.sentence_indices is not None:
        return run_count
    sample_count = len(samples.batch.text_columns[samples.schema.id].list_used_values())
    return min(Fraction(len(samples.batch), sample_count), run_count)


def _read_weights(samples: Samples, context: ReadContext) -> FloatArray | None:
    """Return the validated weight column, or None without one."""
    name = samples.schema.weight
    if name is None:
        return None
    weights = samples.batch.number_columns[name]
    is_invalid = ~(np.isfinite(weights) & (weights >= 0))
    if is_invalid.any():
        raise InputError(
            samples.locate_first_row(is_invalid),
            f"column {quote_value(name)} has no valid weight in this row.",
            "Give every row a finite, non-negative number.",
        )
    max_weight = weights.max()
    if not _MIN_WEIGHT_SCALE < max_weight < _MAX_WEIGHT_SCALE:
        message = (
            f"the maximum weight in column {quote_value(name)} is {max_weight:g}; "
            "expected a value between 1e-100 and 1e100."
        )
        raise InputError(samples.name, message, "Rescale the weights.")
    context.add_count_note("weightless", int(samples.batch.counts[weights == 0].sum()))
    return weights


def _find_clusters(model: ModelRows, has_runs: bool, context: ReadContext) -> _DesignColumn | None:
    """Return the first id column that repeats within the rows of `model`, or None if none does.

    With several runs, the sample id repeats. It then forms clusters, which the report does not mention.
    """
    samples = model.samples
    schema = samples.schema
    run_linking_id = schema.id if has_runs else None
    if model.sentence_indices is not None and not context.options.cluster:
        if run_linking_id:
            return _DesignColumn("", samples.batch.text_columns[run_linking_id])
        sentence_indices, codes = encode_keys(model.sentence_indices)
        return _DesignColumn("", Column([str(index) for index in sentence_indices.tolist()], codes))

    candidate_names = list(schema.clusters)
    if run_linking_id and run_linking_id not in candidate_names:
        candidate_names.append(run_linking_id)
    for name in candidate_names:
        column = _read_cluster_column(samples, name, is_requested=name == context.options.cluster)
        cluster_count = len(column.list_used_values())
        if cluster_count < 2:
            raise InputError(
                samples.name,
                f"every row has the same {quote_value(name)}; a variance needs at least 2 clusters.",
                "Add --no-cluster to treat the rows as independent.",
            )
        if cluster_count < samples.batch.counts.sum():
            is_implicit = name == run_linking_id and not names.is_subject(name)
            return _DesignColumn("" if is_implicit else name, column)
    return None


def _read_cluster_column(samples: Samples, name: str, is_requested: bool) -> Column:
    """Return the column `name`. An empty cell is an error, unless the column is an id that never repeats."""
    column = samples.batch.text_columns[name]
    is_empty = column.mask_values(EMPTY_DESIGN_VALUES)
    if not is_empty.any():
        return column
    has_repeats = len(column[~is_empty].list_used_values()) < samples.count_samples(~is_empty)
    if is_requested or has_repeats:
        message = f"the cluster column {quote_value(name)} is empty in this row."
        hint = "Give every row its cluster" + ("." if is_requested else ", or add --no-cluster.")
        raise InputError(samples.locate_first_row(is_empty), message, hint)
    return _assign_singleton_clusters(column, is_empty)


def _assign_singleton_clusters(column: Column, mask: BoolArray) -> Column:
    """Return `column` with a new, unique value in each row of `mask`."""
    # No cell contains a NUL, so these values can't collide with a real id.
    singleton_values = [f"\0{row_index}" for row_index in np.flatnonzero(mask)]
    singleton_codes = len(column.values) + np.cumsum(mask) - 1
    return Column([*column.values, *singleton_values], np.where(mask, singleton_codes, column.codes))


def _encode_clusters(column: Column, cluster_codes: dict[str, int]) -> IntArray:
    """Return each row's code in `cluster_codes`, after adding the values of `column` that it lacks."""
    for value in column.values:
        cluster_codes.setdefault(value, len(cluster_codes))
    return column.map_to_indices(cluster_codes)
