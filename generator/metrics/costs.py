"""The metrics of `--cost`, and cumulative gain and lift."""

from functools import cache
from typing import NamedTuple

from ..formula.tree import Expr, Named, Sum, Var
from .metric import Direction, IntervalFamily, Metric
from .overall import EXPECTED_COST, N

# A member of `costs` is a cell of the matrix with a non-zero cost.
_CELL_COST_SUM = Sum(Var("cost", "C") * Var("cell", "m"), over="costs", index="j")
# The sum of the costs that a column gives to the misclassified samples.
_COLUMN_COST_SUM = Var("column_cost", "A")
_RUN_COUNT = Var("run_count", "R")

SAVING = Metric(
    "saving",
    Var("reference_cost", "T_0") - Var("model_cost", "T"),
    interval_family=IntervalFamily.LINEAR,
    is_rate=False,
    # It ranks models as their costs do, but its reference differs between test sets.
    direction=Direction.NONE,
)

_CHECKED_COUNT = Var("checked", "m")
GAIN = Named("gain", Var("found", "TP", "tp") / Var("positives", "P"))
LIFT = Named("lift", GAIN / (_CHECKED_COUNT / N))

MONEY_METRIC_IDS = ("expected_cost", "total_cost", SAVING.id)


class CostMetrics(NamedTuple):
    """The cost of one sample on average, and of the whole test set."""

    expected: Metric
    total: Metric


def define_cost_metrics(has_cost_column: bool, has_runs: bool) -> CostMetrics:
    """Return the cost metrics, with only the terms that apply. Over runs, the total is that of one run."""
    return CostMetrics(_define_expected_cost(has_cost_column), _define_total_cost(has_cost_column, has_runs))


@cache
def _define_expected_cost(has_cost_column: bool) -> Metric:
    if not has_cost_column:
        return EXPECTED_COST
    return _declare_cost("expected_cost", (_CELL_COST_SUM + _COLUMN_COST_SUM) / N)


@cache
def _define_total_cost(has_cost_column: bool, has_runs: bool) -> Metric:
    cost_sum: Expr = _CELL_COST_SUM + _COLUMN_COST_SUM if has_cost_column else _CELL_COST_SUM
    return _declare_cost("total_cost", cost_sum / _RUN_COUNT if has_runs else cost_sum, is_total=True)


def _declare_cost(metric_id: str, formula: Expr, is_total: bool = False) -> Metric:
    return Metric(
        metric_id,
        formula,
        interval_family=IntervalFamily.LINEAR,
        is_rate=False,
        direction=Direction.LOWER,
        is_total=is_total,
    )


TOTAL_COST = _define_total_cost(False, False)
