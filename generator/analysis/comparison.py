"""The comparison of each pair of models."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from ..config.options import Options
from ..data.study import Study
from ..errors import InputError, quote_value, suggest_choice
from ..formula.exact import Undefined
from ..metrics import per_class
from ..metrics.metric import AverageKind, Direction, Measure, Metric
from ..stats.estimate import Estimate
from ..stats.significance import adjust_holm
from .changes import ClassChanges, compute_class_changes
from .citations import resolve_ranking_measure
from .differences import compute_max_difference
from .model import ModelAnalysis
from .model_tests import ModelTest, run_model_test

# Stands for infinity among ranking values, so that the difference of any two is defined.
_MAX_RANKING_VALUE = sys.float_info.max / 4


@dataclass(frozen=True)
class Comparison:
    """The differences `b` − `a`. `untested_differences` are reported without a p-value."""

    a: ModelAnalysis
    b: ModelAnalysis
    is_paired: bool
    tests: tuple[ModelTest, ...]
    untested_differences: dict[Metric, Estimate]

    @cached_property
    def class_changes(self) -> ClassChanges:
        """The per-class differences."""
        return compute_class_changes(self.a, self.b, self.is_paired)

    def swap_models(self) -> Comparison:
        """Return the same comparison with `a` and `b` exchanged."""
        tests = tuple(test.swap_models() for test in self.tests)
        differences = {metric: -difference for metric, difference in self.untested_differences.items()}
        return Comparison(self.b, self.a, self.is_paired, tests, differences)

    @property
    def significant_tests(self) -> list[ModelTest]:
        """The tests that are significant after Holm's correction, by ascending adjusted p-value."""
        significance_level = 1 - self.a.options.confidence
        tests = [test for test in self.tests if test.adjusted_p_value < significance_level]
        return sorted(tests, key=lambda test: test.adjusted_p_value)

    @property
    def strongest_test(self) -> ModelTest:
        """The test with the smallest p-value, or the first test if none has a p-value.

        Of tests with equal p-values, one with an interval is preferred.
        """
        return min(
            self.tests,
            key=lambda test: (test.p_value is None, test.p_value or 0, test.difference.interval is None),
        )

    @property
    def ranking_test(self) -> ModelTest:
        """The test of the measure that ranks the models."""
        return next(test for test in self.tests if test.measure == self.a.ranking_measure)

    @property
    def least_certain_test(self) -> ModelTest | None:
        """The test whose interval reaches furthest from 0, or None if no test has an interval."""
        tests = [test for test in self.tests if test.difference.interval]
        return max(tests, key=lambda test: compute_max_difference(test.difference).number or 0, default=None)

    def list_significant_leads(self, model: ModelAnalysis) -> list[ModelTest]:
        """Return the significant tests in which `model` leads. `ranking_test` is first, if it is one."""
        tests = [test for test in self.significant_tests if self.get_leading_model(test) is model]
        return sorted(tests, key=lambda test: test is not self.ranking_test)

    def get_leading_model(self, test: ModelTest) -> ModelAnalysis:
        """Return the model with the better value in `test`, or `a` in a tie."""
        return self.b if _apply_direction(test.difference.number or 0, test.measure) > 0 else self.a

    @property
    def better_model(self) -> ModelAnalysis | None:
        """The model that leads in every significant test and does not rank lower, if there is one."""
        leaders = {self.get_leading_model(test) for test in self.significant_tests}
        if len(leaders) != 1:
            return None
        leader = leaders.pop()
        other = self.b if leader is self.a else self.a
        return leader if compute_ranking_value(leader) >= compute_ranking_value(other) else None


def compute_ranking_value(model: ModelAnalysis) -> float:
    """Return the value that ranks `model`, which is highest for the best model.

    It is the reported value of the ranking measure, negated for a loss. An undefined value ranks last.
    """
    measure = model.ranking_measure
    value = model.estimate_reported_measure(measure).value
    if isinstance(value, Undefined):
        return _apply_direction(_MAX_RANKING_VALUE, measure) if value.is_infinite else -_MAX_RANKING_VALUE
    return _apply_direction(float(value), measure)


def _apply_direction(value: float, measure: Measure) -> float:
    """Return `value`, negated if lower values of `measure` are better."""
    return -value if measure.metric.direction is Direction.LOWER else value


def check_comparison_options(models: Sequence[ModelAnalysis], study: Study, options: Options) -> None:
    """Raise InputError if `--baseline` or `--rank-by` does not apply to the `models` of `study`."""
    if options.rank_by:
        for model in models:
            resolve_ranking_measure(model, options.rank_by)
    if options.baseline is None:
        return
    location = f"--baseline {quote_value(options.baseline)}"
    stored_names = [result.name for result in study.stored_results]
    names = dict.fromkeys([*(model.evaluation.name for model in models), *stored_names])
    if options.baseline not in names:
        message = f"There is no model {quote_value(options.baseline)}."
        raise InputError(location, message, suggest_choice(options.baseline, names))
    if len(names) == 1:
        message = "The baseline is the only model; expected at least one other to compare with it."
        raise InputError(location, message, "Add another file or another --predicted column.")


def compare_models(models: Sequence[ModelAnalysis], is_paired: bool) -> tuple[Comparison, ...]:
    """Return the comparison of each pair of `models`, with one Holm correction over all their tests.

    If one of them is the baseline, the pairs are that model, as `a`, with each of the others.
    """
    baseline_pairs = [(a, b) for a in models if a.is_baseline_model for b in models if b is not a]
    comparisons = [_compare_pair(a, b, is_paired) for a, b in baseline_pairs or combinations(models, 2)]
    p_values = [
        test.p_value for comparison in comparisons for test in comparison.tests if test.p_value is not None
    ]
    adjusted_p_values = iter(adjust_holm(p_values))
    adjusted_comparisons = []
    for comparison in comparisons:
        tests = tuple(
            test if test.p_value is None else replace(test, adjusted_p_value=next(adjusted_p_values))
            for test in comparison.tests
        )
        adjusted_comparisons.append(replace(comparison, tests=tests))
    return tuple(adjusted_comparisons)


def _compare_pair(a: ModelAnalysis, b: ModelAnalysis, is_paired: bool) -> Comparison:
    """Return the comparison on the measures that both models test and on the ranking measure, unadjusted."""
    shared_measures = [measure for measure in a.tested_measures if measure in b.tested_measures]
    if a.ranking_measure not in shared_measures:
        shared_measures.append(a.ranking_measure)
    tests = tuple(run_model_test(a, b, measure, is_paired) for measure in shared_measures)
    untested_differences = {}
    macro_f1 = Measure(a.define_average(AverageKind.MACRO, per_class.F1))
    if macro_f1 not in shared_measures:
        untested_differences[macro_f1.metric] = run_model_test(a, b, macro_f1, is_paired).difference
    return Comparison(a, b, is_paired, tests, untested_differences)
