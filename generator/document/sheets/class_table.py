"""Writes each class's counts and metrics, and their averages, to a model's sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...formula.exact import Scope
from ...formula.spreadsheet import Addresses
from ...formula.tree import Expr, Named, Var, collect_input_names
from ...metrics.averages import AVERAGED_METRICS
from ...metrics.metric import AverageKind, Measure, Metric, Outcome
from ..context import ReportContext
from .cells import FIRST_VALUE_COLUMN, OBSERVED_FLAG, CellFactory
from .matrices import MatrixRange
from .nodes import CellStyle, Position, Sheet, SheetCell, format_address

# The inputs of a class that has no actual or predicted sample.
_UNOBSERVED_CLASS_SCOPE = Scope({"tp": 0, "fp": 0, "fn": 0, "tn": 1, "beta": 1})
# The captions precede the table's values, so they have negative offsets.
_CLASS_NAME_OFFSET = -1
_QUANTITY_NAME_OFFSET = -2
_NOTATION_OFFSET = -1


@dataclass(frozen=True)
class ClassTable:
    """The table of `quantities` by classes. A class's offset is its index in `class_order`.

    Attributes:
        head_row: The row below the table's heading.
        matrix: The confusion matrix on the sheet. With one, each class is a column below its column of the
            matrix. Without one, each class is a row and its counts are editable.
        shared_inputs: The address or constant of each input that is the same for all classes.
    """

    context: ReportContext
    sheet: Sheet
    class_order: Sequence[int]
    quantities: Sequence[Var | Named]
    head_row: int
    matrix: MatrixRange | None
    shared_inputs: Mapping[str, str]

    @cached_property
    def _factory(self) -> CellFactory:
        return CellFactory(self.context)

    @property
    def _class_name_style(self) -> CellStyle:
        return CellStyle.HEAD if self.matrix else CellStyle.NAME

    @cached_property
    def _recomputed_quantities(self) -> list[Named]:
        """The quantities whose inputs are all on the sheet, so that formulas may refer to their cells."""
        variable_names = {quantity.name for quantity in self.quantities if isinstance(quantity, Var)}
        input_names = variable_names | self.shared_inputs.keys()
        return [
            quantity
            for quantity in self.quantities
            if isinstance(quantity, Named) and collect_input_names(quantity) <= input_names
        ]

    def build_addresses(self, first_offset: int, last_offset: int) -> Addresses:
        """Return the ranges of the classes from `first_offset` to `last_offset`, or one class's cells."""
        ranges = {
            quantity: format_address(
                self._locate_cell(offset, first_offset), self._locate_cell(offset, last_offset)
            )
            for offset, quantity in enumerate(self.quantities)
        }
        inputs = dict(self.shared_inputs)
        inputs |= {
            quantity.name: address for quantity, address in ranges.items() if isinstance(quantity, Var)
        }
        quantities: dict[Expr, str] = {quantity: ranges[quantity] for quantity in self._recomputed_quantities}
        return Addresses(
            inputs, quantities, mask_range=ranges[OBSERVED_FLAG], masked_scope=_UNOBSERVED_CLASS_SCOPE
        )

    def write_classes(self) -> dict[Measure, Position]:
        """Write the heading and every class, and return the position of each class metric."""
        heading = self._factory.build_message_cell("classes.title", CellStyle.HEADING)
        self.sheet.set_cell((self.head_row - 1, 0), heading)
        positions: dict[Measure, Position] = {}
        for class_offset in range(len(self.class_order)):
            positions |= self._write_class(class_offset)
        self._write_captions()
        return positions

    def write_averages(self, overall_addresses: Addresses) -> dict[Measure, Position]:
        """Write each kind of average after the classes, and return the position of each average."""
        model = self.context.model
        positions: dict[Measure, Position] = {}
        for class_offset, kind in enumerate(AverageKind, len(self.class_order)):
            name_cell = self._factory.build_message_cell(f"average.{kind}.name", self._class_name_style)
            self.sheet.set_cell(self._locate_cell(_CLASS_NAME_OFFSET, class_offset), name_cell)
            for quantity_offset, quantity in enumerate(self.quantities):
                if isinstance(quantity, Metric) and quantity in AVERAGED_METRICS:
                    average = model.define_average(kind, quantity)
                    position = self._locate_cell(quantity_offset, class_offset)
                    cell = self._factory.build_quantity_cell(
                        average, overall_addresses, model.inputs.overall_scope
                    )
                    self.sheet.set_cell(position, cell)
                    positions[Measure(average)] = position
        return positions

    def _locate_cell(self, quantity_offset: int, class_offset: int) -> Position:
        if self.matrix:
            return self.head_row + 1 + quantity_offset, FIRST_VALUE_COLUMN + class_offset
        return self.head_row + 2 + class_offset, 1 + quantity_offset

    def _write_class(self, class_offset: int) -> dict[Measure, Position]:
        """Write one class, and return the positions of its metrics. An unscored label has only counts."""
        class_index = self.class_order[class_offset]
        is_scored = class_index < self.context.task.class_count
        addresses = self.build_addresses(class_offset, class_offset)
        count_formulas = self._build_count_formulas(class_offset, addresses.inputs)
        scope = (
            self.context.model.inputs.class_scopes[class_index]
            if is_scored
            else self._build_unscored_scope(class_index)
        )

        name_cell = self._factory.build_class_cell(class_index, self._class_name_style)
        self.sheet.set_cell(self._locate_cell(_CLASS_NAME_OFFSET, class_offset), name_cell)
        positions: dict[Measure, Position] = {}
        for quantity_offset, quantity in enumerate(self.quantities):
            if not is_scored and (isinstance(quantity, Metric) or quantity is OBSERVED_FLAG):
                continue
            if isinstance(quantity, Named):
                cell = self._factory.build_quantity_cell(quantity, addresses, scope)
            else:
                cell = self._build_variable_cell(quantity, class_index, scope, count_formulas)
            position = self._locate_cell(quantity_offset, class_offset)
            self.sheet.set_cell(position, cell)
            if isinstance(quantity, Metric):
                positions[Measure(quantity, class_index)] = position
        return positions

    def _write_captions(self) -> None:
        """Write each quantity's name and notation. The first class's cell shows whether it is stored."""
        for quantity_offset, quantity in enumerate(self.quantities):
            value_cell = self.sheet.cells[self._locate_cell(quantity_offset, 0)]
            name_cell, notation_cell = self._factory.build_caption_cells(quantity, value_cell)
            self.sheet.set_cell(self._locate_cell(quantity_offset, _QUANTITY_NAME_OFFSET), name_cell)
            self.sheet.set_cell(self._locate_cell(quantity_offset, _NOTATION_OFFSET), notation_cell)

    def _build_unscored_scope(self, class_index: int) -> Scope:
        counts = self.context.counts.full_axis
        return Scope(
            {
                outcome: counts.to_exact(values[class_index])
                for outcome, values in counts.outcome_counts.items()
            }
        )

    def _build_variable_cell(
        self, variable: Var, class_index: int, scope: Scope, count_formulas: Mapping[str, str]
    ) -> SheetCell:
        """Return the cell of an outcome or of `OBSERVED_FLAG`. An outcome without a formula is editable."""
        formula = count_formulas.get(variable.name, "")
        if variable is OBSERVED_FLAG:
            return SheetCell(int(self.context.counts.full_axis.is_observed[class_index]), formula=formula)
        style = CellStyle(variable.role) if formula else CellStyle.INPUT
        return self._factory.build_amount_cell(scope.inputs[variable.name], style, formula)

    def _build_count_formulas(self, class_offset: int, inputs: Mapping[str, str]) -> dict[str, str]:
        """Return the formulas of a class's derived counts, by variable name. `inputs` are its addresses."""
        tp = inputs[Outcome.TP]
        fp = inputs[Outcome.FP]
        fn = inputs[Outcome.FN]
        formulas: dict[str, str] = {
            Outcome.TN: f"={inputs['n']}-{tp}-{fp}-{fn}",
            OBSERVED_FLAG.name: f"=IF({tp}+{fp}+{fn}>0,1,0)",
        }
        if self.matrix is None:
            return formulas

        row = self.matrix.first_row + class_offset
        column = FIRST_VALUE_COLUMN + class_offset
        formulas[Outcome.FP] = f"={format_address((self.matrix.total_row, column))}-{tp}"
        if class_offset < self.matrix.row_count:
            formulas[Outcome.TP] = f"={format_address((row, column))}"
            formulas[Outcome.FN] = f"={format_address((row, self.matrix.total_column))}-{tp}"
        else:
            # "No valid answer" is never an actual label, so the matrix has no row for it.
            formulas[Outcome.TP] = "=0"
            formulas[Outcome.FN] = "=0"
        return formulas
