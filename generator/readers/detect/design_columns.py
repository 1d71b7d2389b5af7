"""Detection of the columns that describe the study design: weights, strata, folds, runs and settings."""

import re
from collections.abc import Mapping
from dataclasses import replace

from ...errors import AmbiguousInputError, Resolution, format_values, quote_for_shell, quote_value
from .. import names
from ..cells import parse_label
from ..name_patterns import NameKind
from .auxiliary_columns import find_held_out_value
from .inspector import ColumnInspector
from .repeats import Repeat, detect_repeats, find_unique_key
from .row_samples import RowSampler
from .sample_ids import detect_id_column
from .schema import Schema

_FOLD_VALUE_PATTERN = re.compile(r"(?i)(fold|lipatan|폴드|フォールド)[ _-]?\d+(\.rep\d+)?")
_RUN_VALUE_PATTERN = re.compile(r"(?i)(seed|run|rep(eat)?|trial|[sr])?[ _=-]?\d+")
_WEIGHT_KINDS = (NameKind.WEIGHT, NameKind.SAMPLE_WEIGHT)
_MAX_WEIGHT_RESOLUTIONS = 5


def assign_design_columns(inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema) -> Schema:
    """Return `schema` with the detected weights, folds, runs and settings, and the id that links the runs.

    Without a `sampler` only the first rows are known, and the names decide provisionally.
    """
    schema = replace(
        schema,
        weight=schema.weight or _detect_weight_column(inspector, schema),
        fold=schema.fold or _detect_fold_column(inspector, schema),
    )
    _reject_unweighted_strata(inspector, schema)
    if sampler is None:
        repeats = {name: Repeat() for name in _list_run_candidates(inspector, schema)}
    else:
        repeats = detect_repeats(inspector, sampler, schema)
    schema = replace(schema, run=schema.run or _detect_run_column(inspector, schema, repeats))
    schema = _reassign_repeated_fold(inspector, schema, repeats)
    schema = replace(
        schema, settings=(*schema.settings, *_detect_setting_columns(inspector, schema, repeats))
    )
    schema = schema.with_evidence({name: repeat.describe() for name, repeat in repeats.items()})
    return _assign_run_linking_id(inspector, sampler, schema, repeats)


def _detect_weight_column(inspector: ColumnInspector, schema: Schema) -> str | None:
    """Return the one column with a name like `sample_weight`. A name such as `weight` is ambiguous."""
    if inspector.options.no_weight or inspector.options.areas:
        return None
    candidates = [
        name
        for name in schema.filter_unassigned(inspector.names)
        if names.matches_any_kind(_WEIGHT_KINDS, name)
        and inspector.is_numeric(name)
        and inspector.has_multiple_values(name)
    ]
    if not candidates:
        return None
    explicit_names = [name for name in candidates if names.matches_kind(NameKind.SAMPLE_WEIGHT, name)]
    if len(explicit_names) == 1:
        return explicit_names[0]
    message = f"can't determine whether column {format_values(candidates)} holds sample weights."
    resolutions = [
        Resolution({"weight": name}, "to apply it") for name in candidates[:_MAX_WEIGHT_RESOLUTIONS]
    ]
    resolutions.append(Resolution({"no_weight": True}, "if all samples have equal weight"))
    raise AmbiguousInputError(inspector.table.name, message, resolutions)


def _reject_unweighted_strata(inspector: ColumnInspector, schema: Schema) -> None:
    """Raise if there are strata but no weights, because strata are seldom sampled in proportion to size."""
    if schema.weight or schema.stratum or inspector.options.no_weight or inspector.options.areas:
        return
    for name in schema.filter_unassigned(inspector.names):
        if names.matches_kind(NameKind.STRATUM, name) and inspector.has_multiple_values(name):
            raise AmbiguousInputError(
                inspector.table.name,
                f"column {quote_value(name)} looks like sampling strata, but their sizes are not specified.",
                [Resolution({"no_weight": True}, "if all samples have equal weight")],
                f"Otherwise add --stratum {quote_for_shell(name)} with --areas or --weight.",
            )


def _list_grouping_columns(inspector: ColumnInspector, schema: Schema) -> list[str]:
    """Return the `--by` columns and the unassigned columns that divide the rows into a few groups."""
    return [
        name
        for name in (*schema.by, *schema.filter_unassigned(inspector.names))
        if inspector.has_multiple_values(name) and inspector.has_low_cardinality(name)
    ]


def _detect_fold_column(inspector: ColumnInspector, schema: Schema) -> str | None:
    """Return the first column whose name or whose values denote cross-validation folds."""
    for name in _list_grouping_columns(inspector, schema):
        if inspector.is_continuous(name):
            continue
        values = inspector.values[name]
        if _has_fold_name(name, values) or all(map(_FOLD_VALUE_PATTERN.fullmatch, values)):
            return name
    return None


def _has_fold_name(name: str, values: set[str]) -> bool:
    """Return whether `name` denotes folds, unless its `values` show it to be a split or a flag."""
    if not names.matches_kind(NameKind.FOLD, name) or find_held_out_value(name, values):
        return False
    return names.normalize_name(name) != "cv" or len(values) > 2


def _list_run_candidates(inspector: ColumnInspector, schema: Schema) -> list[str]:
    """Return the columns that have the name of a seed or a run, and numbers for values."""
    return [
        name
        for name in _list_grouping_columns(inspector, schema)
        if names.is_run(name)
        and all(_RUN_VALUE_PATTERN.fullmatch(parse_label(value)) for value in inspector.values[name])
    ]


def _detect_run_column(
    inspector: ColumnInspector, schema: Schema, repeats: Mapping[str, Repeat]
) -> str | None:
    """Return the first column that is named like a run, and under whose values the samples repeat."""
    if inspector.options.pool:
        return None
    return next((name for name in _list_run_candidates(inspector, schema) if name in repeats), None)


def _reassign_repeated_fold(
    inspector: ColumnInspector, schema: Schema, repeats: Mapping[str, Repeat]
) -> Schema:
    """Return `schema` with its detected fold column as runs or a setting, if the samples repeat under it."""
    name = schema.fold
    options = inspector.options
    if name is None or name not in repeats or options.fold:
        return schema
    if schema.run or options.pool:
        return replace(schema, fold=None, settings=(name,))
    if repeats[name].is_conclusive:
        return replace(schema, fold=None, run=name)
    raise AmbiguousInputError(
        inspector.table.name,
        f"column {quote_value(name)} is named like folds, but has {repeats[name].describe()}.",
        [
            Resolution({"run": name}, "if each fold's model predicted the same samples"),
            Resolution({"fold": name}, "if each fold has other samples"),
        ],
    )


def _detect_setting_columns(
    inspector: ColumnInspector, schema: Schema, repeats: Mapping[str, Repeat]
) -> list[str]:
    """Return the columns that must not be pooled unasked: the samples repeat, or the name says they may."""
    run_names = _list_run_candidates(inspector, schema)
    has_subjects = bool(schema.clusters) or any(map(names.is_subject, inspector.names))

    def has_setting_name(name: str) -> bool:
        if names.matches_kind(NameKind.MODEL, name):
            return inspector.has_low_cardinality(name) or inspector.has_duplicates(name)
        # The trials or repetitions of a subject are different samples.
        is_within_subject = has_subjects and "seed" not in names.normalize_name(name)
        is_proposed = names.matches_kind(NameKind.RUN, name) or "seed" in names.split_words(name)
        return is_proposed and name in run_names and not is_within_subject and inspector.has_duplicates(name)

    return [
        name
        for name in schema.filter_unassigned(inspector.names)
        if inspector.has_multiple_values(name) and (name in repeats or has_setting_name(name))
    ]


def _assign_run_linking_id(
    inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema, repeats: Mapping[str, Repeat]
) -> Schema:
    """Return `schema` with the id that says which rows of different runs are one sample, if it has runs."""
    if schema.run is None:
        return schema
    named_id = detect_id_column(inspector)
    repeat = repeats.get(schema.run)
    if inspector.options.id or sampler is None:
        return replace(schema, id=named_id)
    if repeat is None:
        return replace(schema, id=named_id or find_unique_key(inspector, sampler, schema))
    if repeat.key_names:
        id_parts = repeat.key_names if len(repeat.key_names) > 1 else ()
        return replace(schema, id=" + ".join(repeat.key_names), id_parts=id_parts)
    # An id that is different in every row numbers the rows, not the samples.
    return replace(schema, id=named_id if named_id and inspector.has_duplicates(named_id) else None)
