"""Schema inference for a table of samples: assigns a role to every column, and reads the data rows."""

import re
from collections.abc import Callable
from dataclasses import replace

from ...config.column_specs import GroupSpec, parse_group_spec
from ...errors import InputError, quote_value
from .. import names
from ..cells import parse_label
from ..formats.batch import Batch
from ..formats.scan import ColumnProfile, build_no_rows_error
from ..formats.table import ColumnRequest, Table
from ..name_patterns import NameKind
from .auxiliary_columns import classify_unused_column, detect_candidate_columns, detect_split_columns
from .cluster_columns import assign_cluster_columns
from .column_readings import describe_columns
from .count_column import detect_count_column
from .design_columns import assign_design_columns
from .header import detect_header
from .inspector import ColumnInspector
from .label_columns import detect_labels_and_scores
from .label_doubts import confirm_label_columns
from .non_data_rows import detect_non_data_values
from .row_samples import RowSampler
from .sample_ids import detect_id_column
from .schema import RowFilter, Schema
from .tags import is_tag_sequence
from .test_set_columns import assign_test_set_candidates

_FILTER_PATTERN = re.compile(r"(.+?)\s*(!=|==|[<>~]=?|=)(.*)", re.DOTALL)
_SUPPORTED_OPERATORS = ("=", "==", "!=")


def detect_and_read(table: Table, has_several_files: bool) -> tuple[Schema, Batch, ColumnProfile]:
    """Return the schema of `table`, its data rows, and the profile of its columns.

    A provisional schema from the first rows selects the columns to read. The table is read again if it has
    non-data rows, or if the full scan changes the schema.
    """
    inspector = ColumnInspector(table, detect_header(table))
    header = inspector.header
    if table.head[-1].line_number <= header.line_number:
        raise build_no_rows_error(table.name)

    while True:
        provisional_schema = _try_infer_schema(inspector, has_several_files)
        if provisional_schema is None:
            request = ColumnRequest(header, ())
            batch = inspector.read_rows(request)
            break
        request = provisional_schema.build_request(header)
        batch = _read_schema_columns(inspector, provisional_schema)
        skipped_values = detect_non_data_values(inspector, provisional_schema, batch)
        if not skipped_values:
            break
        for name, values in inspector.skipped_values.items():
            skipped_values.setdefault(name, set()).update(values)
        inspector = ColumnInspector(table, header, skipped_values)

    schema = _infer_schema(inspector, has_several_files)
    profile = inspector.profile
    assert profile is not None
    if schema.build_request(header) != request or not profile.is_complete:
        batch = _read_schema_columns(inspector, schema)
    table.context.column_readings |= describe_columns(schema, inspector.options)
    return schema, batch, profile


def _read_schema_columns(inspector: ColumnInspector, schema: Schema) -> Batch:
    # A multi-label cell holds a set of labels, so the limit on classes does not apply to its values.
    label_names = () if inspector.options.multilabel else schema.label_columns
    return inspector.read_rows(schema.build_request(inspector.header), label_names)


def _try_infer_schema(inspector: ColumnInspector, has_several_files: bool) -> Schema | None:
    """Return None instead of raising, because a full scan may resolve what the first rows cannot."""
    try:
        return _infer_schema(inspector, has_several_files)
    except InputError:
        return None


def _infer_schema(inspector: ColumnInspector, has_several_files: bool) -> Schema:
    """Return the schema that follows from the options and from the values that `inspector` has seen."""
    options = inspector.options
    schema = _build_initial_schema(inspector)
    # Any column can be shown as an example, so that role must not exclude a column from detection.
    example_columns = schema.examples
    schema = replace(schema, examples=())

    has_complete_profile = inspector.profile is not None and inspector.profile.is_complete
    sampler = RowSampler(inspector, schema) if has_complete_profile else None
    for assign_roles in _ROLE_DETECTORS:
        schema = assign_roles(inspector, sampler, schema)
    schema = replace(
        schema,
        candidate_columns=detect_candidate_columns(inspector, schema),
        examples=example_columns,
        images=inspector.resolve_name(options.images) if options.images else None,
    )

    has_paired_models = (has_several_files or schema.model) and not options.unpaired
    # Ids also show whether test sets share samples.
    if (has_paired_models or schema.test_set) and not schema.run:
        schema = replace(schema, id=detect_id_column(inspector))
    unused_columns = {
        name: classify_unused_column(inspector, name) for name in schema.filter_unassigned(inspector.names)
    }
    return replace(schema, unused_columns=unused_columns)


def _assign_row_unit(inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema) -> Schema:
    """Return `schema` with the column that makes a row part of a sentence, or several samples."""
    options = inspector.options
    if options.entities and not any(map(is_tag_sequence, inspector.values[schema.actual])):
        return replace(schema, sentence=_detect_sentence_column(inspector), is_ordered=True)
    if inspector.profile or options.count:
        return replace(schema, count=detect_count_column(inspector, schema))
    return schema


def _assign_splits(inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema) -> Schema:
    return replace(schema, splits=detect_split_columns(inspector, schema))


# Each step returns the schema with further roles, or raises a question. The first question is the one that is
# asked, so the labels come first. The sampler is None while only the first rows are known.
_ROLE_DETECTORS: tuple[Callable[[ColumnInspector, RowSampler | None, Schema], Schema], ...] = (
    confirm_label_columns,
    _assign_row_unit,
    assign_test_set_candidates,
    _assign_splits,
    assign_design_columns,
    assign_cluster_columns,
)


def _build_initial_schema(inspector: ColumnInspector) -> Schema:
    """Return a schema with the columns that the options name, and the label and score columns."""
    options = inspector.options

    def resolve_optional(name: str | None) -> str | None:
        return inspector.resolve_name(name) if name else None

    model = resolve_optional(options.model)
    weight = resolve_optional(options.weight)
    stratum = resolve_optional(options.stratum)
    run = resolve_optional(options.run)
    fold = resolve_optional(options.fold)
    test_set = resolve_optional(options.test_set_column)
    # A column's own name may end like cut points.
    group_specs = [
        GroupSpec(text) if text in inspector.names else parse_group_spec(text) for text in options.by
    ]
    by = tuple(inspector.resolve_name(spec.column_name) for spec in group_specs)
    costs = tuple(map(inspector.resolve_name, options.cost_columns.values()))
    examples = tuple(map(inspector.resolve_name, options.examples))
    clusters = (inspector.resolve_name(options.cluster),) if options.cluster else ()
    where = tuple(_parse_row_filter(text, inspector, "--where") for text in options.where)
    tuning = _parse_row_filter(options.tune_on, inspector, "--tune-on") if options.tune_on else None

    # A map is often sampled by its predicted class, so the stratum column may also hold labels.
    reserved_names = {
        model,
        test_set,
        weight,
        run,
        fold,
        *by,
        *costs,
        *clusters,
        *(row_filter.column for row_filter in where),
    }
    available_names = [name for name in inspector.names if name not in reserved_names]
    return replace(
        detect_labels_and_scores(inspector, available_names),
        model=model,
        weight=weight,
        stratum=stratum,
        run=run,
        fold=fold,
        test_set=test_set,
        by=by,
        cut_points={
            name: spec.cut_points for name, spec in zip(by, group_specs, strict=True) if spec.cut_points
        },
        costs=costs,
        examples=examples,
        clusters=clusters,
        where=where,
        tuning=tuning,
    )


def _detect_sentence_column(inspector: ColumnInspector) -> str | None:
    return next((name for name in inspector.names if names.matches_kind(NameKind.SENTENCE, name)), None)


def _parse_row_filter(text: str, inspector: ColumnInspector, flag: str) -> RowFilter:
    """Parse `text`, the value of the option `flag`, as `column=value` or `column!=value`."""
    if match := _FILTER_PATTERN.fullmatch(text):
        name, operator, value = match.groups()
        if operator in _SUPPORTED_OPERATORS:
            return RowFilter(inspector.resolve_name(name.strip()), parse_label(value), operator != "!=")
        # `<`, `>` and `~` are valid only as part of a column's name.
        name, _, value = text.partition("=")
        if name in inspector.names:
            return RowFilter(inspector.resolve_name(name.strip()), parse_label(value), is_included=True)
    hint = "Expected COLUMN=VALUE or COLUMN!=VALUE, such as split=test or split!=train."
    raise InputError("", f"can't parse {flag} {quote_value(text)}.", hint)
