"""Writes the confusion matrix to a model's sheet, and the tables that are laid out like it or read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...formula.rounding import count_decimal_places, to_decimal_fraction
from ...formula.spreadsheet import Addresses
from ..context import ReportContext
from .cells import FIRST_VALUE_COLUMN, LABEL_COLUMN, CellFactory
from .nodes import CellStyle, Position, Sheet, SheetCell, format_address, format_sum


@dataclass(frozen=True)
class MatrixRange:
    """The location of a table of actual by predicted classes. Any totals are directly below and beside it."""

    first_row: int
    row_count: int
    column_count: int

    @property
    def total_row(self) -> int:
        return self.first_row + self.row_count

    @property
    def total_column(self) -> int:
        return FIRST_VALUE_COLUMN + self.column_count

    @property
    def first_cell(self) -> Position:
        return self.first_row, FIRST_VALUE_COLUMN

    @property
    def address(self) -> str:
        """The range of the cells, without headings and totals."""
        return format_address(self.first_cell, (self.total_row - 1, self.total_column - 1))

    def format_column_sum(self, column: int) -> str:
        """Return the formula of the total of the sheet's `column`."""
        return "=" + format_sum((self.first_row, column), (self.total_row - 1, column))

    def format_row_sum(self, row: int) -> str:
        """Return the formula of the total of the sheet's `row`."""
        return "=" + format_sum((row, FIRST_VALUE_COLUMN), (row, self.total_column - 1))


class MatrixTables:
    """Appends tables of actual by predicted classes to `sheet`, with the classes in `class_order`."""

    def __init__(self, context: ReportContext, sheet: Sheet, class_order: Sequence[int]) -> None:
        self._context = context
        self._sheet = sheet
        self._factory = CellFactory(context)
        self._class_order = class_order
        self._actual_classes = class_order[: context.model.matrix_views.row_count]

    def write_confusion_matrix(self) -> MatrixRange:
        """Write the confusion matrix as editable counts, with totals, and return its location."""
        amounts = self._context.counts.full_axis.to_dense()

        def build_cell(actual: int, predicted: int) -> SheetCell:
            return self._factory.build_amount_cell(amounts[actual, predicted], CellStyle.INPUT)

        matrix = self._write_table("matrix.title", build_cell, self._actual_classes)
        self._write_totals(matrix)
        return matrix

    def write_area_matrix(self) -> tuple[MatrixRange, str]:
        """Write a map's sample counts and mapped areas, then the matrix of area proportions that they give.

        Returns:
            The location of the matrix of proportions, and the expression for the total area.
        """
        samples = self._write_samples_and_areas()
        area_row = samples.total_row + 1
        total_area = format_sum((area_row, FIRST_VALUE_COLUMN), (area_row, samples.total_column - 1))
        proportions = self._context.counts.full_axis.to_dense()
        offsets = {class_index: offset for offset, class_index in enumerate(self._class_order)}

        def build_cell(actual: int, predicted: int) -> SheetCell:
            column = FIRST_VALUE_COLUMN + offsets[predicted]
            count = format_address((samples.first_row + offsets[actual], column))
            stratum_size = format_address((samples.total_row, column))
            stratum_area = format_address((area_row, column))
            formula = f"=IF({stratum_size}=0,0,{count}/{stratum_size}*{stratum_area}/{total_area})"
            return self._factory.build_amount_cell(proportions[actual, predicted], formula=formula)

        matrix = self._write_table("sheet.shares", build_cell, self._actual_classes)
        self._write_totals(matrix)
        return matrix, total_area

    def write_costs(self, matrix: MatrixRange) -> tuple[Addresses, MatrixRange]:
        """Write the editable costs, and return the series that pairs it with `matrix`, and its range."""
        costs = self._context.evaluation.costs

        def build_cell(actual: int, predicted: int) -> SheetCell:
            cost = costs[actual][predicted]
            return SheetCell(float(cost), CellStyle.INPUT, decimal_places=count_decimal_places(cost) or 0)

        scored_classes = self._class_order[: self._context.task.class_count]
        cost_matrix = self._write_table("decisions.cost", build_cell, scored_classes)
        scored_rows = MatrixRange(matrix.first_row, cost_matrix.row_count, matrix.column_count)
        return Addresses({"cost": cost_matrix.address, "cell": scored_rows.address}), cost_matrix

    def _write_table(
        self, heading_key: str, build_cell: Callable[[int, int], SheetCell], actual_classes: Sequence[int]
    ) -> MatrixRange:
        """Write a row for each of `actual_classes`. `build_cell` takes an actual and a predicted class."""
        sheet = self._sheet
        translator = self._context.translator
        sheet.append_line(translator.translate(heading_key), CellStyle.HEADING)
        head_row = sheet.next_row
        actual_axis = translator.translate_to_string("axis.actual")
        predicted_axis = translator.translate_to_string("axis.predicted")
        corner_cell = SheetCell(f"{actual_axis} ↓  {predicted_axis} →", CellStyle.HEAD)
        sheet.set_cell((head_row, LABEL_COLUMN), corner_cell)
        for column, predicted in enumerate(self._class_order, FIRST_VALUE_COLUMN):
            sheet.set_cell((head_row, column), self._factory.build_class_cell(predicted, CellStyle.HEAD))
        for row, actual in enumerate(actual_classes, head_row + 1):
            sheet.set_cell((row, LABEL_COLUMN), self._factory.build_class_cell(actual, CellStyle.LABEL))
            for column, predicted in enumerate(self._class_order, FIRST_VALUE_COLUMN):
                sheet.set_cell((row, column), build_cell(actual, predicted))
        return MatrixRange(head_row + 1, len(actual_classes), len(self._class_order))

    def _write_totals(self, matrix: MatrixRange) -> None:
        """Write the row totals, the column totals and the grand total of the confusion `matrix`."""
        sheet = self._sheet
        factory = self._factory
        counts = self._context.counts.full_axis
        head_position = (matrix.first_row - 1, matrix.total_column)
        sheet.set_cell(head_position, factory.build_message_cell("axis.total", CellStyle.HEAD))
        sheet.set_cell(
            (matrix.total_row, LABEL_COLUMN), factory.build_message_cell("axis.total", CellStyle.LABEL)
        )
        for row, actual in enumerate(self._actual_classes, matrix.first_row):
            cell = factory.build_amount_cell(counts.support[actual], formula=matrix.format_row_sum(row))
            sheet.set_cell((row, matrix.total_column), cell)
        column_totals = [counts.predicted_counts[predicted] for predicted in self._class_order]
        for column, total in enumerate([*column_totals, counts.total], FIRST_VALUE_COLUMN):
            cell = factory.build_amount_cell(total, formula=matrix.format_column_sum(column))
            sheet.set_cell((matrix.total_row, column), cell)

    def _write_samples_and_areas(self) -> MatrixRange:
        """Write the unweighted matrix, its column totals and, below them, each stratum's mapped area."""
        sheet = self._sheet
        factory = self._factory
        counts = self._context.raw_counts.full_axis
        sample_counts = counts.to_dense()

        def build_cell(actual: int, predicted: int) -> SheetCell:
            return SheetCell(int(sample_counts[actual, predicted]), CellStyle.INPUT)

        samples = self._write_table("sheet.samples", build_cell, self._actual_classes)
        area_row = samples.total_row + 1
        sheet.set_cell(
            (samples.total_row, LABEL_COLUMN), factory.build_message_cell("axis.total", CellStyle.LABEL)
        )
        sheet.set_cell((area_row, LABEL_COLUMN), factory.build_message_cell("sheet.mapped", CellStyle.LABEL))
        for column, predicted in enumerate(self._class_order, FIRST_VALUE_COLUMN):
            stratum_size = int(counts.predicted_counts[predicted])
            size_cell = SheetCell(stratum_size, formula=samples.format_column_sum(column))
            sheet.set_cell((samples.total_row, column), size_cell)
            area = self._context.evaluation.design.areas[self._context.task.axis_labels[predicted]]
            decimal_places = count_decimal_places(to_decimal_fraction(area)) or 0
            sheet.set_cell(
                (area_row, column), SheetCell(area, CellStyle.INPUT, decimal_places=decimal_places)
            )
        return samples
