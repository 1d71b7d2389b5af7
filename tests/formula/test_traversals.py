"""Consistency of the traversals of a formula: exact value, array value, gradient and notation."""

import numpy as np
import pytest

from evalsheet.formula.arrays import ArrayScope
from evalsheet.formula.exact import Scope, Undefined
from evalsheet.formula.math_nodes import format_linear
from evalsheet.formula.notation import typeset_formula
from evalsheet.formula.numerals import Numerals
from evalsheet.formula.tree import Var, square
from evalsheet.metrics import per_class

parametrize_metric = pytest.mark.parametrize(
    "metric", [*per_class.MAIN_METRICS, *per_class.SECONDARY_METRICS], ids=lambda metric: metric.id
)
OUTCOME_NAMES = ("tp", "fp", "fn", "tn")


def build_inputs(outcome_counts):
    return {**dict(zip(OUTCOME_NAMES, outcome_counts, strict=True)), "beta": 2}


@parametrize_metric
def test_array_evaluation_matches_exact_evaluation_on_all_small_tables(metric):
    tables = np.indices((3, 3, 3, 3)).reshape(4, -1)
    exact_values = [Scope(build_inputs(counts)).evaluate(metric) for counts in tables.T.tolist()]
    expected = [np.nan if isinstance(value, Undefined) else float(value) for value in exact_values]
    np.testing.assert_allclose(ArrayScope(build_inputs(tables)).evaluate(metric), expected, atol=1e-12)


@parametrize_metric
def test_gradient_matches_finite_differences(metric):
    inputs = build_inputs([50.0, 11.0, 15.0, 75.0])
    gradient = ArrayScope(inputs).compute_gradient(metric)
    step = 1e-4
    for name in OUTCOME_NAMES:
        upper = ArrayScope(inputs | {name: inputs[name] + step}).evaluate(metric)
        lower = ArrayScope(inputs | {name: inputs[name] - step}).evaluate(metric)
        assert gradient.get(name, 0) == pytest.approx((upper - lower) / (2 * step), abs=1e-7)


def test_brackets_appear_only_where_precedence_requires_them():
    a, b, c = [Var(name, name) for name in "abc"]
    formulas = [a - (b + c), a + b * c, (a + b) * c, square(a + b)]
    texts = [format_linear(typeset_formula(formula, Numerals(), str)) for formula in formulas]
    assert texts == ["a − (b + c)", "a + b × c", "(a + b) × c", "(a + b)²"]
