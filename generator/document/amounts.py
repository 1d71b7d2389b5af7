"""Formats the amounts whose precision depends on the data: counts, sums of weights, areas and costs."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ..analysis.model import ModelAnalysis
from ..formula.exact import Undefined
from ..formula.rounding import count_decimal_places
from ..formula.tree import Exact, Named
from ..i18n.number_formatter import NumberFormatter
from ..i18n.prose import Cell, to_plain_text
from ..metrics import per_class
from ..metrics.costs import MONEY_METRIC_IDS
from ..stats.estimate import Estimate

# Sums of weights with more decimal places than this are rounded.
_MAX_EXACT_DECIMAL_PLACES = 2
# The number of significant digits of the total weight and of the total area.
_TOTAL_SIGNIFICANT_DIGITS = 5
# Keeps a total that is a power of 10 up to floating-point error in the magnitude of that power.
_LOG_TOLERANCE = 1e-9


@dataclass(frozen=True)
class AmountFormatter:
    """Formats the entries of the confusion matrix of `model`: counts, or sums of weights."""

    numbers: NumberFormatter
    model: ModelAnalysis

    @cached_property
    def is_weighted(self) -> bool:
        return self.model.matrix.is_weighted

    @property
    def is_rounded(self) -> bool:
        """Whether the amounts have more decimal places than are shown."""
        return count_decimal_places(self._common_unit, _MAX_EXACT_DECIMAL_PLACES) is None

    @cached_property
    def decimal_places(self) -> int:
        """The decimal places that the amounts have or, if they are rounded, enough for their total."""
        if not self.is_rounded:
            return count_decimal_places(self._common_unit) or 0
        magnitude = math.floor(math.log10(self.model.matrix.total) + _LOG_TOLERANCE)
        return max(_TOTAL_SIGNIFICANT_DIGITS - 1 - magnitude, 1)

    @cached_property
    def _common_unit(self) -> Fraction:
        """The largest unit fraction that divides every cell of the matrix."""
        matrix = self.model.matrix
        denominators = (amount.denominator for amount in matrix.to_exact_list(matrix.cell_counts))
        return Fraction(1, math.lcm(*denominators))

    def format_amount(self, amount: Exact | float) -> str:
        """Return `amount`, a count or a sum of weights, as text."""
        if self.is_weighted:
            return to_plain_text(self.build_cell(amount).text)
        return self.numbers.translator.format_integer(int(amount))

    def build_cell(self, amount: Exact | float) -> Cell:
        """Return the table cell of `amount`, a count or a sum of weights."""
        if not self.is_weighted:
            return self.numbers.build_count_cell(amount)
        estimate = Estimate(self.model.matrix.to_exact(float(amount)))
        return self.numbers.build_cell(estimate, digits=self.decimal_places)

    def choose_decimal_places(self, metric: Named) -> int | None:
        """Return the decimal places of an area or a cost, fewer the larger it is. None means the default."""
        if metric.id in MONEY_METRIC_IDS:
            cost_metrics = self.model.cost_metrics
            is_total = metric.id != cost_metrics.expected.id
            cost = self.model.estimate_overall(
                cost_metrics.total if is_total else cost_metrics.expected
            ).value
            assert not isinstance(cost, Undefined)
            if is_total and cost.denominator == 1:
                return 0
            return max(self.numbers.digits - math.floor(math.log10(max(cost, 1))), 0)
        if metric is per_class.AREA and (total_area := self.model.evaluation.design.total_area):
            return max(_TOTAL_SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(total_area)), 0)
        return None
