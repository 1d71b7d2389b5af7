"""The choice between the results in an input, and the options that apply to them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ....data.tasks import ClassCounts
from ....errors import AmbiguousInputError, InputError, Resolution, format_flag, format_values, quote_value
from ...cells import parse_label
from ...context import ReadContext
from ...detect.blocks import find_matrices
from ...detect.grid import Grid
from ...detect.layout import has_label_header
from ...formats.class_reports.report import Report
from ...formats.class_reports.scan import OneVsRestTables, scan_table
from ...formats.class_reports.sources import ClassResultTable
from ...formats.memory_tables import GridTable
from ...formats.table import Table
from ...limits import MAX_CLASSES, MAX_SAMPLES, build_class_limit_error
from ...name_patterns import Role
from ..matrix import read_matrix
from ..samples import Samples
from .rates import InconsistentReportError, ReportRates, parse_rates, strip_padding
from .recovery import matches_rates, recover_counts
from .results import CellCounts, ClassResults, convert_to_samples, infer_cells, pool_results, sum_cells

_MAX_RESOLUTIONS = 12
_MIN_UNPADDED_DECIMAL_PLACES = 2
_MAX_SEARCHED_ROWS = 20_000
# The options that need one row per sample.
_ROW_OPTIONS = (
    *("actual", "predicted", "score", "count", "id", "truth", "where", "model", "by", "examples", "entities"),
    "images",
    *("weight", "cluster", "stratum", "run", "fold", "threshold", "tune_on"),
)
# The options that need the cells of the confusion matrix, or that only apply where those are known.
_CELL_OPTIONS = ("map", "ignore", "background", "ordinal", "areas", "cost", "positive", "prevalence")
_SAVE_LABELS_HINT = "Remove the option, or save the actual and predicted labels."


def read_class_results(name: str, tables: Sequence[Table]) -> Samples | None:
    """Return the sum of the per-class results in `tables`, or None if the first is to be read otherwise."""
    first_table, *other_tables = tables
    results = _read_table(first_table)
    if results is None:
        return None
    parts = [results]
    for table in other_tables:
        part = _read_table(table)
        if part is None:
            message = f"expected per-class results, as in the first part, {first_table.name}."
            raise InputError(table.name, message, "Save every part in the same layout.")
        parts.append(part)
    results = pool_results(parts, name)

    if results.cells is None:
        _reject_options(_CELL_OPTIONS, "the cells of the confusion matrix", first_table)
    samples = convert_to_samples(results, name if other_tables else first_table.name)
    row_count_by_file = {table.name: len(part.labels) for table, part in zip(tables, parts, strict=True)}
    return replace(samples, row_count_by_file=row_count_by_file)


def get_plain_table(table: Table) -> Table:
    """Return `table` as an input without per-class results would be read."""
    return (table.plain_table if isinstance(table, ClassResultTable) else None) or table


def _reject_options(option_names: Sequence[str], requirement: str, table: Table) -> None:
    for option_name in option_names:
        value = table.context.options.get_value(option_name)
        # A threshold of 0 is set too.
        if value or isinstance(value, float):
            message = (
                f"{format_flag(option_name)} needs {requirement}, but the input has only per-class results."
            )
            raise InputError(table.name, message, _SAVE_LABELS_HINT)


def _read_table(table: Table) -> ClassResults | None:
    """Return the per-class results in `table`, or None if it has none, or has labels or a matrix to read."""
    options = table.context.options
    candidates = table.candidates if isinstance(table, ClassResultTable) else scan_table(table)
    plain_table = get_plain_table(table)
    if not candidates or has_label_header(plain_table):
        return None
    if options.actual and any(options.actual in row.cells for row in plain_table.head):
        return None

    if candidates.reports:
        results = _read_reports(candidates.reports, candidates.table_stacks, plain_table)
    elif len(candidates.table_stacks) == 1 and not options.matrix and options.rows != Role.PREDICTED:
        results = _read_table_stack(candidates.table_stacks[0], table, has_fallback=plain_table is not table)
    elif plain_table is table:
        message = "expected one output of multilabel_confusion_matrix, whose rows are the actual classes."
        raise InputError(table.name, message, "Omit --rows and --matrix, and save one array in each file.")
    else:
        return None
    if results is not None:
        _reject_options(_ROW_OPTIONS, "one row per sample", table)
    return results


# Classification reports


def _read_reports(
    reports: Sequence[Report], table_stacks: Sequence[OneVsRestTables], table: Table
) -> ClassResults | None:
    """Return the results of one of `reports`, or None if a matrix in `table` is to be read instead."""
    context = table.context
    grids = find_matrices(table, _MAX_SEARCHED_ROWS)
    if grids and (context.options.rows or context.options.matrix):
        return None
    _reject_options(("rows", "multilabel"), "a confusion matrix or one row per sample", table)
    distinct_reports = list({_build_report_key(report): report for report in reports}.values())
    if grids and len(distinct_reports) > 1:
        return None
    report = _select_report(distinct_reports, table)
    labels = _parse_labels(report, table.name)
    rates = parse_rates(report)

    for cells in _iter_matrix_cells(grids, labels, table.name, context):
        counts = sum_cells(cells, len(labels))
        if matches_rates(counts, rates):
            context.add_note("report_matches_matrix")
            return ClassResults(labels, counts, cells, report.has_generated_labels)
    for counts in filter(None, map(_convert_tables, table_stacks)):
        if matches_rates(counts, rates):
            context.add_note("one_vs_rest_tables")
            return ClassResults(labels, counts, infer_cells(counts), report.has_generated_labels)
    # A matrix with named axes is another result, and needs no report to be read.
    if any(grid.row_roles for grid in grids) and not table_stacks:
        return None
    return _recover_results(report, labels, rates, table)


def _recover_results(
    report: Report, labels: tuple[str, ...], rates: ReportRates, table: Table
) -> ClassResults:
    try:
        counts = recover_counts(rates, table.name)
    except InconsistentReportError:
        # A rate of 0.43 may have been printed as 43.0%.
        unpadded_rates = parse_rates(strip_padding(report))
        if not _MIN_UNPADDED_DECIMAL_PLACES <= unpadded_rates.decimal_places < rates.decimal_places:
            raise
        counts = recover_counts(unpadded_rates, table.name)
    table.context.add_note("counts_recovered")
    cells = _collect_confused_cells(report, counts) or infer_cells(counts)
    return ClassResults(labels, counts, cells, report.has_generated_labels)


def _build_report_key(report: Report) -> tuple[object, ...]:
    """Return a key that is equal for copies of one report."""
    return tuple((row.label, *row.cells.values()) for row in report.classes)


def _select_report(reports: Sequence[Report], table: Table) -> Report:
    """Return the only one of `reports`, or the one whose number or title `--matrix` gives."""
    selector = table.context.options.matrix
    if selector is None and len(reports) == 1:
        return reports[0]
    numbers = range(1, len(reports) + 1)
    matches = [number for number in numbers if str(number) == selector]
    if selector and not matches:
        titles = [report.title.casefold() for report in reports]
        matches = [number for number in numbers if selector.casefold() == titles[number - 1]]
        matches = matches or [number for number in numbers if selector.casefold() in titles[number - 1]]
    if len(matches) == 1:
        table.context.add_note("selected_report", i=matches[0], n=len(reports))
        return reports[matches[0] - 1]

    message = f"the number of classification reports in the input is {len(reports)}"
    if selector:
        message += f", and --matrix {quote_value(selector)} doesn't match exactly one"
    resolutions = [
        Resolution({"matrix": str(number)}, f"({report.title or report.classes[0].location})")
        for number, report in enumerate(reports[:_MAX_RESOLUTIONS], 1)
    ]
    raise AmbiguousInputError(table.name, f"{message}.", resolutions, "To compare them, save each in a file.")


def _parse_labels(report: Report, location: str) -> tuple[str, ...]:
    labels = tuple(parse_label(row.label) for row in report.classes)
    if len(labels) > MAX_CLASSES:
        raise build_class_limit_error(location)
    if invalid_labels := [label for label, count in Counter(labels).items() if count > 1 or not label]:
        message = (
            f"this classification report has an empty or repeated label: {format_values(invalid_labels)}."
        )
        raise InputError(location, message, "Name each class once.")
    return labels


def _iter_matrix_cells(
    grids: Sequence[Grid], labels: Sequence[str], name: str, context: ReadContext
) -> Iterator[CellCounts]:
    """Yield the cells of each valid matrix in `grids` of the size of `labels`, in each orientation."""
    for grid in grids:
        for role in grid.row_roles if len(grid.row_roles) == 1 else Role:
            # A separate context keeps the notes of a matrix that is not used out of the report.
            trial_context = ReadContext(replace(context.options, rows=role.value))
            with suppress(InputError):
                samples = read_matrix(grid, GridTable(name, trial_context, []))
                matrix_labels = list(dict.fromkeys(samples.matrix_labels))
                if len(matrix_labels) == len(labels):
                    order = labels if set(labels) == set(matrix_labels) else matrix_labels
                    yield _index_cells(samples, order)


def _index_cells(samples: Samples, labels: Sequence[str]) -> CellCounts:
    index_by_label = {label: index for index, label in enumerate(labels)}
    actual, predicted = (
        samples.batch.text_columns[name].map_to_indices(index_by_label).tolist()
        for name in samples.schema.label_columns
    )
    return dict(zip(zip(actual, predicted, strict=True), samples.batch.counts.tolist(), strict=True))


def _collect_confused_cells(report: Report, counts: ClassCounts) -> CellCounts | None:
    """Return the confusion matrix if Rasa's `confused_with` accounts for every error, and otherwise None."""
    index_by_label = {row.label: index for index, row in enumerate(report.classes)}
    cells = {(index, index): tp for index, tp in enumerate(counts.tp) if tp}
    for actual, row in enumerate(report.classes):
        for label, count in row.confused_with.items():
            if label in index_by_label and isinstance(count, int) and count > 0:
                cells[actual, index_by_label[label]] = count
    return cells if sum_cells(cells, len(counts.tp)) == counts else None


# One-vs-rest tables


def _convert_tables(tables: OneVsRestTables) -> ClassCounts | None:
    """Return the counts in `tables`, or None unless each has the same valid number of samples."""
    totals = {sum(table) for table in tables}
    if len(totals) > 1 or not 0 < max(totals) <= MAX_SAMPLES:
        return None
    _, fp, fn, tp = zip(*tables, strict=True)
    return ClassCounts(tp, fp, fn, totals.pop())


def _read_table_stack(tables: OneVsRestTables, table: Table, has_fallback: bool) -> ClassResults | None:
    """Return the results in `tables`, or None if they are separate matrices and `has_fallback`."""
    counts = _convert_tables(tables)
    if counts is None:
        if has_fallback:
            return None
        message = "the 2×2 tables differ in their totals, so they are not one-vs-rest tables of each class."
        raise InputError(table.name, message, "Save each confusion matrix in a separate file.")
    if len(tables) > MAX_CLASSES:
        raise build_class_limit_error(table.name)
    is_multilabel = bool(table.context.options.multilabel)
    if not counts.is_single_label and not is_multilabel:
        resolutions = [Resolution({"multilabel": "|"}, "if they are from multilabel_confusion_matrix")]
        if has_fallback:
            resolutions.append(Resolution({"matrix": "1"}, "to read the first as a confusion matrix"))
        message = (
            f"these {len(tables)} 2×2 tables may be one-vs-rest tables of each class in multi-label data, "
            "or the confusion matrices of several folds or models."
        )
        raise AmbiguousInputError(table.name, message, resolutions)
    table.context.add_note("one_vs_rest_tables")
    counts = replace(counts, is_multilabel=is_multilabel)
    labels = tuple(map(str, range(len(tables))))
    return ClassResults(labels, counts, infer_cells(counts), has_generated_labels=True)
