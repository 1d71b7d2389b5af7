"""Serialises the items of `comparisons`."""

from collections.abc import Sequence

from ...metrics.metric import IntervalFamily
from ...stats.significance import adjust_holm
from ..comparison import Comparison
from ..model_tests import ComparisonMethod, ModelTest
from .estimates import JsonObject, serialize_estimate, serialize_estimates
from .test_sets import serialize_test_set_name


def serialize_comparisons(comparisons: Sequence[Comparison]) -> list[JsonObject]:
    """Return a record for each comparison.

    `mcnemar` is the test of the primary metric, and `delong` that of the AUC. The `p_holm` in each is
    corrected for that test on all pairs of models, and for no other test.
    """
    mcnemar_records = [_serialize_mcnemar(_get_primary_test(comparison)) for comparison in comparisons]
    delong_records = [_serialize_delong(_find_auc_test(comparison)) for comparison in comparisons]
    _add_holm_p_values(mcnemar_records)
    _add_holm_p_values(delong_records)
    return list(map(_serialize_comparison, comparisons, mcnemar_records, delong_records, strict=True))


def _get_primary_test(comparison: Comparison) -> ModelTest:
    return next(test for test in comparison.tests if test.measure.metric is comparison.a.primary_metric)


def _find_auc_test(comparison: Comparison) -> ModelTest | None:
    for test in comparison.tests:
        if test.measure.metric.interval_family is IntervalFamily.AUC:
            return test
    return None


def _serialize_mcnemar(test: ModelTest) -> dict[str, float] | None:
    if test.method is not ComparisonMethod.MCNEMAR:
        return None
    assert test.scope is not None and test.p_value is not None
    counts = test.scope.inputs
    return {
        "only_a": int(counts["only_a"]),
        "only_b": int(counts["only_b"]),
        "n": int(counts["n"]),
        "p": test.p_value,
    }


def _serialize_delong(test: ModelTest | None) -> dict[str, float] | None:
    if test is None or test.delong_p_value is None:
        return None
    return {"p": test.delong_p_value}


def _add_holm_p_values(records: Sequence[dict[str, float] | None]) -> None:
    """Set `p_holm` in each of `records` that is not None."""
    tests = [record for record in records if record is not None]
    for test, adjusted_p_value in zip(tests, adjust_holm([test["p"] for test in tests]), strict=True):
        test["p_holm"] = adjusted_p_value


def _serialize_comparison(
    comparison: Comparison, mcnemar_record: dict[str, float] | None, delong_record: dict[str, float] | None
) -> JsonObject:
    significant_tests = comparison.significant_tests
    record: JsonObject = {
        "a": comparison.a.evaluation.name,
        "b": comparison.b.evaluation.name,
        **serialize_test_set_name(comparison.a),
        "paired": comparison.is_paired,
        "better": _serialize_better_model(comparison),
        "b_minus_a": _serialize_differences(comparison),
        "tests": {
            _format_test_key(comparison, test): _serialize_test(
                test, is_significant=test in significant_tests
            )
            for test in comparison.tests
        },
        "mcnemar": mcnemar_record,
        "delong": delong_record,
    }
    primary_test = _get_primary_test(comparison)
    if primary_test.replicate_p_value is not None:
        key = "across_runs" if primary_test.method is ComparisonMethod.RUNS else "across_folds"
        record[key] = {"metric": primary_test.measure.metric.id, "p": primary_test.replicate_p_value}
    record["per_class"] = {
        comparison.a.classes[class_index]: serialize_estimates(differences)
        for class_index, differences in comparison.class_changes.differences.items()
    }
    record["matrix"] = comparison.class_changes.matrix
    return record


def _serialize_better_model(comparison: Comparison) -> str | None:
    better_model = comparison.better_model
    if better_model is None:
        return None
    return "a" if better_model is comparison.a else "b"


def _serialize_differences(comparison: Comparison) -> JsonObject:
    """Return the differences by metric id. That of the AUC is also under `macro_roc_auc` in every task."""
    record: JsonObject = {
        _format_test_key(comparison, test): serialize_estimate(test.difference) for test in comparison.tests
    }
    record |= serialize_estimates(comparison.untested_differences)
    if auc_test := _find_auc_test(comparison):
        record["macro_roc_auc"] = serialize_estimate(auc_test.difference)
    return record


def _format_test_key(comparison: Comparison, test: ModelTest) -> str:
    """Return the metric id of `test`, followed by its class in brackets unless that is the positive class."""
    metric, class_index = test.measure
    if class_index is None or class_index == comparison.a.task.positive_index:
        return metric.id
    return f"{metric.id}[{comparison.a.classes[class_index]}]"


def _serialize_test(test: ModelTest, is_significant: bool) -> JsonObject:
    return {
        "method": test.method.value,
        "p": test.p_value,
        "p_holm": None if test.p_value is None else test.adjusted_p_value,
        "clear": is_significant,
    }
