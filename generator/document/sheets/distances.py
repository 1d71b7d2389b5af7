"""Writes the table of distances from the diagonal, which the metrics of ordered classes read."""

from collections.abc import Sequence
from typing import NamedTuple

from ...formula.exact import Scope
from ...formula.spreadsheet import Addresses
from ..context import ReportContext
from .cells import FIRST_VALUE_COLUMN, LABEL_COLUMN, CellFactory
from .matrices import MatrixRange
from .nodes import CellStyle, Sheet, SheetCell, format_address


class DistanceAddresses(NamedTuple):
    """The ranges of the `series` of distances, and the single cells that are overall `inputs`."""

    series: Addresses
    inputs: dict[str, str]


def write_distance_table(
    context: ReportContext, sheet: Sheet, matrix: MatrixRange, distance_scopes: Sequence[Scope]
) -> DistanceAddresses:
    """Append the observed and expected amounts at each distance from the diagonal of `matrix`.

    `distance_scopes` has the amounts, for the distances 0, 1, 2 and so on.
    """
    sheet.append_line(context.translator.translate("overall.ordered"), CellStyle.HEADING)
    sheet.append_line(context.translator.translate("overall.distances_note"))
    distance_row = sheet.next_row
    rows = {"distance": distance_row, "observed": distance_row + 1, "expected": distance_row + 2}
    for row, symbol in zip(rows.values(), ("d", "O", "E"), strict=True):
        sheet.set_cell((row, LABEL_COLUMN), SheetCell(symbol, CellStyle.LABEL))

    factory = CellFactory(context)
    summands = {"observed": matrix.address, "expected": _format_margin_products(matrix)}
    for distance, scope in enumerate(distance_scopes):
        column = FIRST_VALUE_COLUMN + distance
        sheet.set_cell((distance_row, column), SheetCell(distance, CellStyle.HEAD))
        mask = _format_distance_mask(matrix, format_address((distance_row, column)))
        for name, summand in summands.items():
            cell = factory.build_amount_cell(scope.inputs[name], formula=f"=SUMPRODUCT({mask}*{summand})")
            sheet.set_cell((rows[name], column), cell)

    last_column = FIRST_VALUE_COLUMN + len(distance_scopes) - 1
    ranges = {
        name: format_address((row, FIRST_VALUE_COLUMN), (row, last_column)) for name, row in rows.items()
    }
    inputs = {
        "on_diagonal": format_address((rows["observed"], FIRST_VALUE_COLUMN)),
        "one_off": format_address((rows["observed"], FIRST_VALUE_COLUMN + 1)),
    }
    return DistanceAddresses(Addresses(ranges), inputs)


def _format_margin_products(matrix: MatrixRange) -> str:
    """Return the array expression of row total times column total, for each cell of `matrix`."""
    row_totals = format_address(
        (matrix.first_row, matrix.total_column), (matrix.total_row - 1, matrix.total_column)
    )
    column_totals = format_address(
        (matrix.total_row, FIRST_VALUE_COLUMN), (matrix.total_row, matrix.total_column - 1)
    )
    return f"{row_totals}*{column_totals}"


def _format_distance_mask(matrix: MatrixRange, distance_address: str) -> str:
    """Return the array expression that is true for the cells of `matrix` at a distance from its diagonal."""
    cells = matrix.address
    corner = format_address(matrix.first_cell)
    return f"(ABS(ROW({cells})-ROW({corner})-COLUMN({cells})+COLUMN({corner}))={distance_address})"
