"""The subsection on one pair of models: the conclusion, and the derivation of the tests behind it."""

import math
from dataclasses import replace

from ....analysis.comparison import Comparison
from ....analysis.differences import build_difference_scope
from ....analysis.model_tests import ComparisonMethod, ModelTest
from ....i18n.prose import Block, Paragraph
from ....metrics.differences import CORRECTED_T, MEAN, PAIRED_DIFFERENCE, STANDARD_DEVIATION, VALUE_DIFFERENCE
from ....stats.significance import build_mcnemar_formula
from ...blocks import build_paragraph
from ...context import ReportContext
from ...derivations import build_derivation
from ...nodes import Derivation, Section
from .class_changes import build_class_change_blocks
from .conclusions import describe_comparison
from .names import build_pair_id, build_pair_placeholders, format_model_name

# The derivation of a smaller p-value would consist mostly of leading zeros.
_MIN_DERIVED_P_VALUE = 1e-8
_MIN_P_VALUE_DIGITS = 3
# The mean and the standard deviation of the folds' differences are small, and their ratio is taken next.
_EXTRA_FOLD_DIGITS = 2


def build_pair_section(context: ReportContext, comparison: Comparison, is_leading_pair: bool) -> Section:
    """Return the subsection on `comparison`. The leading pair, of the two best models, gets more detail."""
    translator = context.translator
    conclusion = describe_comparison(context, comparison)
    blocks: list[Block] = [Paragraph(conclusion)]

    has_tests = not context.options.no_intervals
    derived_tests = (
        _select_derived_tests(comparison, max_count=2 if is_leading_pair else 1) if has_tests else []
    )
    for test in derived_tests:
        if test.method is ComparisonMethod.MCNEMAR:
            blocks += _build_mcnemar_blocks(context, comparison, test)
        else:
            blocks += _build_corrected_t_blocks(context, comparison, test)

    strongest_test = comparison.strongest_test if has_tests else comparison.ranking_test
    if (
        has_tests
        and strongest_test.method is ComparisonMethod.RUNS
        and strongest_test.replicate_p_value is not None
    ):
        metric_name = context.metric_names.format_measure(strongest_test.measure)
        p_value = context.numbers.format_p_value(strongest_test.replicate_p_value)
        blocks.append(build_paragraph(translator, "comparison.runs", metric=metric_name, p=p_value))
    if not derived_tests and strongest_test.difference.number is not None:
        blocks.append(_build_difference_derivation(context, comparison, strongest_test))

    if is_leading_pair and context.task.has_class_averages:
        blocks += build_class_change_blocks(context, comparison)
    # The title names the higher-ranked model, `b`, first.
    title = translator.translate(
        "comparison.pair", a=format_model_name(comparison.b), b=format_model_name(comparison.a)
    )
    return Section(build_pair_id(context, comparison), title, blocks)


def _select_derived_tests(comparison: Comparison, max_count: int) -> list[ModelTest]:
    """Return up to `max_count` significant tests with a derivation, else the one with the lowest p-value."""
    derivable_tests = [test for test in comparison.tests if test.scope is not None]
    if not derivable_tests:
        return []
    if significant_tests := [test for test in derivable_tests if test in comparison.significant_tests]:
        return significant_tests[:max_count]
    return [min(derivable_tests, key=lambda test: test.p_value or 0)]


def _build_mcnemar_blocks(context: ReportContext, comparison: Comparison, test: ModelTest) -> list[Block]:
    """Return the derivation of McNemar's exact test. Empty if there are no discordant samples."""
    assert test.scope is not None and test.p_value is not None
    translator = context.translator
    only_a_count = int(test.scope.inputs["only_a"])
    only_b_count = int(test.scope.inputs["only_b"])
    discordant_count = only_a_count + only_b_count
    if discordant_count == 0:
        return []
    introduction = translator.translate(
        "comparison.discordant",
        **build_pair_placeholders(comparison),
        only_a=only_a_count,
        only_b=only_b_count,
        n=int(test.scope.inputs["n"]),
        metric=context.metric_names.format_measure(test.measure),
    )
    blocks: list[Block] = [
        Paragraph(introduction),
        build_derivation(context, PAIRED_DIFFERENCE, test.scope, replace(test.difference, is_rate=False)),
        build_paragraph(translator, "comparison.coin", n=discordant_count, m=min(only_a_count, only_b_count)),
    ]
    if test.p_value >= _MIN_DERIVED_P_VALUE:
        formula, scope = build_mcnemar_formula(only_a_count, only_b_count)
        digits = _choose_p_value_digits(test.p_value, context.options.digits)
        blocks.append(build_derivation(context, formula, scope, digits=digits))
    return blocks


def _choose_p_value_digits(p_value: float, requested_digits: int) -> int:
    """Return the decimal places for `p_value`. One below the last of them gets two significant digits."""
    digits = max(requested_digits, _MIN_P_VALUE_DIGITS)
    if p_value < 10.0**-digits:
        return 1 - math.floor(math.log10(p_value))
    return digits


def _build_corrected_t_blocks(context: ReportContext, comparison: Comparison, test: ModelTest) -> list[Block]:
    """Return the derivation of Nadeau and Bengio's corrected t-test over the folds."""
    assert test.scope is not None and test.p_value is not None
    translator = context.translator
    fold_count = int(test.scope.inputs["parts"])
    digits = context.options.digits + _EXTRA_FOLD_DIGITS
    introduction = translator.translate(
        "comparison.folds",
        n=fold_count,
        metric=context.metric_names.format_measure(test.measure),
        **build_pair_placeholders(comparison),
    )
    deviation_text = translator.translate("design.sd_symbols")
    result_text = translator.translate(
        "comparison.t", n=fold_count - 1, p=context.numbers.format_p_value(test.p_value)
    )
    return [
        Paragraph(introduction),
        build_derivation(context, MEAN, test.scope, digits=digits),
        build_derivation(
            context, STANDARD_DEVIATION, test.scope, interpretation=deviation_text, digits=digits
        ),
        build_derivation(context, CORRECTED_T, test.scope, interpretation=result_text),
    ]


def _build_difference_derivation(
    context: ReportContext, comparison: Comparison, test: ModelTest
) -> Derivation:
    """Return the subtraction of the two models' values, for a test that has no derivation."""
    scope = build_difference_scope(
        test.estimate_compared_value(comparison.b), test.estimate_compared_value(comparison.a)
    )
    interpretation = context.translator.translate(
        "comparison.values",
        metric=context.metric_names.format_measure(test.measure),
        **build_pair_placeholders(comparison),
    )
    return build_derivation(
        context, VALUE_DIFFERENCE, scope, replace(test.difference, is_rate=False), interpretation
    )
