"""The cost matrix that `--cost` specifies."""

import math
from collections.abc import Sequence

from ...config.option_parsers import COST_ASSIGNMENT_PATTERN, find_cost_columns, parse_number_or_nan
from ...config.options import ReadOptions
from ...data.evaluation import CostMatrix
from ...data.labels import INVALID_LABEL
from ...errors import InputError, format_values, quote_value
from ...formula.rounding import to_decimal_fraction
from ..cells import normalize_spelling, parse_label
from ..context import ReadContext
from ..detect.blocks import find_largest_block
from ..detect.grid import EMPTY_CELLS
from ..formats.files import ensure_regular_file, open_table
from ..name_patterns import Role

# Costs by the normalized spellings of the actual and the predicted label.
type CostByCell = dict[tuple[str, str], float]


def build_cost_matrix(
    axis_labels: Sequence[str], positive_index: int | None, options: ReadOptions
) -> CostMatrix:
    """Return the cost of each cell of the confusion matrix, or an empty tuple without `--cost`.

    An invalid answer costs as much as the most expensive valid answer in its row.
    """
    if not options.cost:
        if options.currency:
            raise InputError(
                "", "--currency needs the costs.", "Add --cost fp=1,fn=20, with your own numbers."
            )
        return ()
    if options.cost_file:
        cost_by_cell = _read_cost_file(options.cost_file, options.encoding)
    else:
        cost_by_cell = _parse_binary_costs(options.cost, axis_labels, positive_index)

    labels = [label for label in axis_labels if label != INVALID_LABEL]
    _validate_costs(cost_by_cell, labels, options.cost_file or "")
    spellings = [normalize_spelling(label) for label in labels]
    rows = []
    for actual in spellings:
        row = [to_decimal_fraction(cost_by_cell[actual, predicted]) for predicted in spellings]
        if INVALID_LABEL in axis_labels:
            row.append(max(row))
        rows.append(tuple(row))
    return tuple(rows)


def _validate_costs(cost_by_cell: CostByCell, labels: Sequence[str], location: str) -> None:
    """Raise unless every pair of `labels` has a cost, and all costs are finite and non-negative."""
    spellings = [normalize_spelling(label) for label in labels]
    incomplete_labels = [
        label
        for label, actual in zip(labels, spellings, strict=True)
        if not all((actual, predicted) in cost_by_cell for predicted in spellings)
    ]
    if incomplete_labels:
        message = f"--cost is missing costs for {format_values(incomplete_labels)}."
        raise InputError(location, message, "Give every class a row and a column.")
    if not all(0 <= cost < math.inf for cost in cost_by_cell.values()):
        message = "--cost has a value that is not a finite, non-negative number."
        raise InputError(location, message, "Write --cost fp=1,fn=20, or a matrix of numbers.")


def _parse_binary_costs(text: str, axis_labels: Sequence[str], positive_index: int | None) -> CostByCell:
    """Return the four costs that `text`, such as `fp=1,fn=20`, specifies. That of a column is 0."""
    assignments = COST_ASSIGNMENT_PATTERN.findall(text)
    costs = {outcome.lower(): parse_number_or_nan(cost) for outcome, cost in assignments}
    costs |= dict.fromkeys(find_cost_columns(text), 0.0)
    if len(costs) < text.count("="):
        message = f"--cost {quote_value(text)} has other keys than one fp and one fn."
        raise InputError("", message, "Write --cost fp=1,fn=20, or give a file with a matrix of costs.")
    if positive_index is None or len(costs) < 2:
        raise InputError(
            "",
            "--cost needs both fp and fn, and two classes, one of them positive.",
            "Write --cost fp=1,fn=20 and name the --positive class, or give a file with a matrix of costs.",
        )
    positive = normalize_spelling(axis_labels[positive_index])
    negative = normalize_spelling(axis_labels[1 - positive_index])
    return {
        (positive, positive): 0.0,
        (negative, negative): 0.0,
        (negative, positive): costs["fp"],
        (positive, negative): costs["fn"],
    }


def _read_cost_file(file_name: str, encoding: str) -> CostByCell:
    """Return the costs in a file that holds a labelled matrix. An empty diagonal cell costs 0."""
    # A separate context keeps this file's notes out of the report.
    context = ReadContext(ReadOptions(encoding=encoding))
    with ensure_regular_file(file_name) as path:
        table = open_table(path, file_name, context, bool)
        grid = find_largest_block(list(table.iter_non_blank_rows()))
    if not (grid and grid.row_labels and grid.column_labels and len(grid.row_roles) == 1):
        raise InputError(
            file_name,
            "can't tell which cell of this table is the cost of which actual and predicted class.",
            "Label both axes, with actual \\ predicted in the corner if the rows are the actual classes.",
        )

    row_labels = [normalize_spelling(parse_label(label)) for label in grid.row_labels]
    column_labels = [normalize_spelling(parse_label(label)) for label in grid.column_labels]
    cost_by_cell = {}
    for row_label, cells in zip(row_labels, grid.cells, strict=True):
        for column_label, cell in zip(column_labels, cells, strict=False):
            key = (row_label, column_label) if Role.ACTUAL in grid.row_roles else (column_label, row_label)
            is_empty_diagonal = cell in EMPTY_CELLS and row_label == column_label
            cost_by_cell[key] = 0.0 if is_empty_diagonal else parse_number_or_nan(cell)
    return cost_by_cell
