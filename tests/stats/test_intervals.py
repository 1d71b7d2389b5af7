"""Confidence intervals: their invariants, and comparisons with statsmodels, SciPy and direct computation."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import evalsheet
from evalsheet.stats.significance import compute_binomial_tail
from support import ABC, expand_matrix, generate_matrix, get_model_json

SIGNED_METRIC_PREFIXES = ("mcc", "kappa", "youden", "markedness")
UNBOUNDED_METRIC_IDS = ("lr_pos", "lr_neg", "dor", "mae")


def evaluate_matrix(matrix, **options):
    """Return the JSON of the model for a confusion `matrix` whose rows are the actual classes."""
    return get_model_json(evalsheet.from_matrix(matrix, rows="actual", **options))


def replace_null_with_infinity(value):
    return np.inf if value is None else value


@pytest.mark.parametrize("seed", range(40))
def test_interval_is_within_range_has_positive_width_and_contains_estimate(seed):
    scale = 30 if seed % 2 else 1
    model = evaluate_matrix(generate_matrix(seed) * scale, ordinal=True, totals="keep")
    entries = [*group.items() for group in (model["overall"], *model["per_class"].values())]
    entries_with_interval = [
        (metric_id, entry) for metric_id, entry in entries if isinstance(entry, dict) and entry.get("ci")
    ]
    assert entries_with_interval
    for metric_id, entry in entries_with_interval:
        lower, upper = map(replace_null_with_infinity, entry["ci"])
        minimum = -1 if metric_id.startswith(SIGNED_METRIC_PREFIXES) else 0
        maximum = np.inf if metric_id in UNBOUNDED_METRIC_IDS else 1
        assert minimum <= lower < upper <= maximum, metric_id
        assert lower - 1e-12 <= replace_null_with_infinity(entry["value"]) <= upper + 1e-12, metric_id


@pytest.mark.parametrize(("ci", "statsmodels_method"), [("wilson", "wilson"), ("exact", "beta")])
def test_proportion_and_f1_intervals_match_statsmodels_at_custom_level(ci, statsmodels_method):
    entries = evaluate_matrix(ABC, ci=ci, confidence=0.9)["per_class"]["0"]
    assert entries["precision"]["ci"] == pytest.approx(proportion_confint(50, 61, 0.1, statsmodels_method))
    jaccard_limits = proportion_confint(50, 76, 0.1, statsmodels_method)
    assert entries["f1"]["ci"] == pytest.approx([2 * limit / (1 + limit) for limit in jaccard_limits])


def test_youden_and_balanced_accuracy_intervals_match_statsmodels():
    entries = evaluate_matrix(ABC)["per_class"]["0"]
    expected = np.array(confint_proportions_2indep(50, 65, 11, 86, method="newcomb"))
    assert entries["youden"]["ci"] == pytest.approx(expected)
    assert entries["balanced_accuracy"]["ci"] == pytest.approx((expected + 1) / 2)


def test_ratio_intervals_match_statsmodels():
    entries = evaluate_matrix(ABC)["per_class"]["0"]
    assert entries["dor"]["ci"] == pytest.approx(Table2x2([[50, 15], [11, 75]]).oddsratio_confint())
    expected = confint_proportions_2indep(50, 65, 11, 86, method="score", compare="ratio", correction=False)
    assert entries["lr_pos"]["ci"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("metric_id", "weights"), [("kappa", None), ("kappa_linear", "linear"), ("kappa_quadratic", "quadratic")]
)
def test_kappa_interval_matches_statsmodels_on_large_sample(metric_id, weights):
    matrix = np.array(ABC) * 1000
    reference = cohens_kappa(matrix, wt=weights)
    entry = evaluate_matrix(matrix, ordinal=True)["overall"][metric_id]
    assert entry["ci"] == pytest.approx([reference.kappa_low, reference.kappa_upp], abs=2e-5)


def test_macro_f1_interval_matches_bootstrap():
    matrix = np.array(ABC) * 20
    rng = np.random.default_rng(0)
    resamples = rng.multinomial(matrix.sum(), matrix.ravel() / matrix.sum(), 20_000).reshape(-1, 3, 3)
    f1 = 2 * np.einsum("nkk->nk", resamples) / (resamples.sum(axis=1) + resamples.sum(axis=2))
    expected = np.quantile(f1.mean(axis=1), [0.025, 0.975])
    assert evaluate_matrix(matrix)["overall"]["macro_f1"]["ci"] == pytest.approx(expected, abs=1e-3)


def test_auc_interval_matches_pairwise_delong_computation():
    rng = np.random.default_rng(0)
    y_true = rng.integers(2, size=400)
    scores = (y_true + rng.normal(size=400)).round(1)
    concordance = (np.sign(scores[y_true == 1, None] - scores[y_true == 0]) + 1) / 2
    auc = concordance.mean()
    standard_error = np.hypot(stats.sem(concordance.mean(axis=0)), stats.sem(concordance.mean(axis=1)))
    logit_limits = stats.norm.interval(0.95, stats.logistic.ppf(auc), standard_error / (auc * (1 - auc)))
    expected = stats.logistic.cdf(logit_limits)
    model = get_model_json(evalsheet.evaluate(y_true, scores=scores, threshold=0.5))
    assert model["per_class"]["1"]["roc_auc"]["ci"] == pytest.approx(expected, abs=3e-4)


def test_21_samples_give_an_interval_for_accuracy_but_not_for_macro_f1():
    result = evalsheet.evaluate(*expand_matrix([[4, 1, 2], [2, 5, 0], [0, 0, 7]]))
    overall = get_model_json(result)["overall"]
    assert overall["macro_f1"]["ci"] is None
    assert overall["accuracy"]["ci"] == pytest.approx(proportion_confint(16, 21, method="wilson"))


def test_sample_without_errors_has_mover_intervals_and_no_wald_intervals():
    overall = evaluate_matrix([[500, 0], [0, 500]])["overall"]
    lower, upper = overall["macro_f1"]["ci"]
    assert 0.98 < lower < upper == 1
    for metric_id in ("kappa", "mcc"):
        assert (overall[metric_id]["ci"], overall[metric_id]["ci_withheld"]) == (None, "no_variance")


@pytest.mark.parametrize("trials", [1, 20, 1000, 10**7])
def test_binomial_tail_matches_scipy(trials):
    for successes in {0, 1, trials // 3, int(trials * 0.4002), trials // 2, trials}:
        expected = stats.binom.sf(successes - 1, trials, 0.4)
        assert compute_binomial_tail(successes, trials, Fraction(2, 5)) == pytest.approx(expected, rel=1e-6)


def test_predictive_values_at_assumed_prevalence_follow_bayes_rule():
    entries = evaluate_matrix([[90, 10], [5, 95]], labels=["yes", "no"], prevalence=0.01)["per_class"]["yes"]
    # Of 10,000 samples 100 are positive, so TP = 90, FN = 10, FP = 495 and TN = 9,405.
    assert entries["precision_at_prevalence"]["value"] == pytest.approx(90 / 585)
    assert entries["npv_at_prevalence"]["value"] == pytest.approx(9405 / 9415)


def test_likelihood_ratio_and_predictive_value_have_lower_limit_without_false_positives():
    entries = evaluate_matrix([[45, 5], [0, 100]], labels="yes,no", prevalence=0.001)["per_class"]["yes"]
    lower, _ = confint_proportions_2indep(
        45, 50, 1e-9, 100, method="score", compare="ratio", correction=False
    )
    assert entries["lr_pos"]["ci"] == [pytest.approx(lower, rel=1e-3), None]
    assert entries["precision_at_prevalence"]["ci"] == pytest.approx([lower / (lower + 999), 1], rel=1e-3)
