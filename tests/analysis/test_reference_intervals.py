"""Intervals and p-values against stored results of R's survey and pROC, and against SciPy and statsmodels.

The R lines follow this setup, and `s` is the design under test:

    d <- transform(read.csv("tests/data/patients.csv"), pa = as.numeric(a >= .5),
                   ok = as.numeric((a >= .5) == actual), ok_b = as.numeric((b >= .5) == actual),
                   loss = -log(ifelse(actual == 1, a, 1 - a)))
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import confint_proportions_2indep

import evalsheet
from evalsheet.metrics.metric import Measure
from evalsheet.metrics.overall import ACCURACY as ACCURACY_METRIC
from support import PATIENTS, generate_model_predictions, get_model_json

ACTUAL = PATIENTS.actual
PREDICTIONS = {name: (PATIENTS[name] >= 0.5).astype(int) for name in "ab"}
DESIGNS = {
    # svydesign(~1, weights = ~w, data = d)
    "weights": {"sample_weight": PATIENTS.w},
    # svydesign(~patient, weights = ~1, data = d)
    "clusters": {"clusters": PATIENTS.patient},
    # svydesign(~patient, weights = ~w, data = d)
    "both": {"sample_weight": PATIENTS.w, "clusters": PATIENTS.patient},
    # svydesign(~patient, strata = ~region, weights = ~w, data = d)
    "strata": {"sample_weight": PATIENTS.w, "clusters": PATIENTS.patient, "strata": PATIENTS.region},
}
# confint(svyciprop(~ok, s, method = "beta")); degf(s)
ACCURACY = {
    "weights": (0.608867, 0.78127548, 223),
    "clusters": (0.61023135, 0.77354285, 59),
    "both": (0.58251989, 0.8013655, 59),
    "strata": (0.58057579, 0.80279805, 57),
}
# The same, on subset(s, actual == 1)
RECALL = {
    "weights": (0.50187157, 0.79799844, 87),
    "clusters": (0.51039631, 0.73017392, 43),
    "both": (0.48191934, 0.81235207, 43),
    "strata": (0.48031596, 0.81348252, 41),
}
# The same, on subset(s, actual == 0)
SPECIFICITY = {
    "weights": (0.61654499, 0.82381849, 135),
    "clusters": (0.63185003, 0.83451889, 51),
    "both": (0.58827155, 0.84299074, 51),
    "strata": (0.58541132, 0.8448467, 49),
}
# exp(confint(svycontrast(svymean(~loss, s), quote(log(loss))), df = degf(s)))
LOG_LOSS = {
    "weights": (0.4661606, 0.60670606),
    "clusters": (0.47173121, 0.63800808),
    "both": (0.44995005, 0.62856413),
    "strata": (0.44875509, 0.63023789),
}
# m <- svymean(~ok + actual + pa, s)
# k <- svycontrast(m, quote(1 - (1 - ok) / (actual * (1 - pa) + pa * (1 - actual))))
# tanh(atanh(coef(k)) + c(-1, 1) * qt(.975, degf(s)) * SE(k) / (1 - coef(k)^2))
KAPPA = {
    "weights": (0.20663143, 0.54602251),
    "clusters": (0.1996643, 0.51213701),
    "both": (0.15496867, 0.58242128),
    "strata": (0.15142993, 0.58481077),
}
# m <- svymean(~I(ok_b - ok), s); confint(m, df = degf(s)); 2 * pt(-abs(coef(m) / SE(m)), degf(s))
ACCURACY_DIFFERENCE = {
    "weights": (-0.19582548, -0.010038195, 0.030033968),
    "clusters": (-0.17855629, -0.044657997, 0.0014755874),
    "both": (-0.21103914, 0.0051754563, 0.061631128),
    "strata": (-0.21296532, 0.0071016419, 0.066168003),
}
# m <- svymean(~I(ok - 1 + actual), s); pt(-coef(m) / SE(m), degf(s))
MAJORITY_P_VALUE = {
    "weights": 0.017467568,
    "clusters": 0.046155563,
    "both": 0.053096893,
    "strata": 0.055705905,
}


def approx(expected):
    return pytest.approx(expected, rel=1e-5)


def get_difference(result, metric_id):
    """Return the limits and the p-value of the first comparison's difference in `metric_id`."""
    comparison = result.to_dict()["comparisons"][0]
    return *comparison["b_minus_a"][metric_id]["ci"], comparison["tests"][metric_id]["p"]


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_under_a_design_match_survey(design):
    result = evalsheet.evaluate(ACTUAL, scores=PATIENTS.a, **DESIGNS[design])
    model = get_model_json(result)
    overall, positive_class = model["overall"], model["per_class"]["1"]
    entries = (overall["accuracy"], positive_class["recall"], positive_class["specificity"])
    for entry, expected in zip(entries, (ACCURACY, RECALL, SPECIFICITY), strict=True):
        assert (*entry["ci"], entry["df"]) == approx(expected[design])
        assert entry["method"] == "korn_graubard"
    assert overall["log_loss"]["ci"] == approx(LOG_LOSS[design])
    assert overall["kappa"]["ci"] == approx(KAPPA[design])
    assert result._analysis.models[0].baseline.majority_p_value == approx(MAJORITY_P_VALUE[design])


@pytest.mark.parametrize("design", DESIGNS)
def test_difference_under_a_design_matches_survey(design):
    result = evalsheet.evaluate(ACTUAL, PREDICTIONS, **DESIGNS[design])
    assert get_difference(result, "accuracy") == approx(ACCURACY_DIFFERENCE[design])


def test_auc_difference_matches_proc_and_calibration_slope_matches_glm(read_content):
    result = read_content(PATIENTS[["actual", "a", "b"]].to_csv(index=False), score=["a", "b"])
    # roc.test(roc(d$actual, d$b), roc(d$actual, d$a))
    assert get_difference(result, "roc_auc") == approx((-0.19682864, -0.082332454, 1.7641106e-06))
    # confint.default(glm(actual ~ qlogis(a), binomial, d)), which stops iterating earlier
    slope = get_model_json(result)["overall"]["calibration_slope"]
    assert slope["ci"] == pytest.approx((0.58209075, 1.1293272), rel=1e-4)


def test_mean_and_difference_over_runs_match_obuchowski_rockette():
    runs_a = pd.concat([PATIENTS.a >= 0.5, PATIENTS.b >= 0.5, PATIENTS.a >= 0.3]).to_numpy(int)
    runs_b = pd.concat([PATIENTS.b >= threshold for threshold in (0.7, 0.8, 0.9)]).to_numpy(int)
    runs, ids = np.divmod(np.arange(len(runs_a)), len(ACTUAL))
    result = evalsheet.evaluate(np.tile(ACTUAL, 3), {"a": runs_a, "b": runs_b}, runs=runs, ids=ids)
    model = result._analysis.models[0]
    mean = model.run_breakdown.estimate_mean(Measure(ACCURACY_METRIC))
    # x and y have a column of correctness for each run of a and of b.
    # m <- colMeans(x); C <- cov(x) / nrow(x); v <- var(m) / 3 + max(mean(C[upper.tri(C)]), 0)
    # df <- v^2 / ((var(m) / 3)^2 / 2); p <- mean(m)
    # plogis(qlogis(p) + c(-1, 1) * qt(.975, df) * sqrt(v) / (p * (1 - p)))
    assert (*mean.interval, mean.degrees_of_freedom) == approx((0.52818073, 0.76502184, 3.5947801))
    # C <- cov(cbind(x, y)) / nrow(x); up <- upper.tri(diag(3)); s2 <- c(var(m), var(colMeans(y))) / 3
    # v <- sum(s2) + max(mean(C[1:3, 1:3][up]) + mean(C[4:6, 4:6][up]) - 2 * mean(C[1:3, 4:6]), 0)
    # df <- v^2 / sum(s2^2 / 2); mean(y) - mean(x) + c(-1, 1) * qt(.975, df) * sqrt(v)
    assert get_difference(result, "accuracy") == approx((-0.15111029, 0.079681722, 0.46957905))


def test_difference_over_folds_matches_the_corrected_t_test():
    result = evalsheet.evaluate(ACTUAL, PREDICTIONS, folds=np.arange(len(ACTUAL)) % 5)
    # f <- tapply(d$ok_b - d$ok, fold, mean); se <- sd(f) * sqrt(1 / 5 + 1 / 4)
    # mean(f) + c(-1, 1) * qt(.975, 4) * se; 2 * pt(-abs(mean(f)) / se, 4)
    assert get_difference(result, "accuracy") == approx((-0.20365705, -0.019373249, 0.028299458))


def estimate_accuracy_gap(**design):
    """Return the difference in accuracy between the odd and the even rows, and its p-value."""
    result = evalsheet.evaluate(ACTUAL, PREDICTIONS["a"], groups=np.arange(len(ACTUAL)) % 2, **design)
    model = result._analysis.models[0]
    tests = model.group_breakdowns[0].test_groups(Measure(ACCURACY_METRIC))
    return tests.estimate_difference(1, 0), tests.p_values[1, 0]


def test_gap_between_groups_that_share_clusters_matches_svyttest():
    difference, _ = estimate_accuracy_gap(clusters=PATIENTS.patient)
    # t <- svyttest(ok ~ half, s); t$estimate; t$estimate / t$statistic
    assert (difference.number, difference.standard_error) == approx((-0.035714286, 0.065302964))


def test_gap_between_independent_groups_matches_scipy_and_statsmodels():
    difference, p_value = estimate_accuracy_gap()
    table = pd.crosstab(np.arange(len(ACTUAL)) % 2, ACTUAL.eq(PREDICTIONS["a"])).to_numpy()
    assert p_value == approx(stats.chi2_contingency(table, lambda_="log-likelihood").pvalue)
    counts = (table[1, 1], table[1].sum(), table[0, 1], table[0].sum())
    assert difference.interval == approx(confint_proportions_2indep(*counts, method="newcomb"))


def test_association_of_three_classes_matches_the_null_variance_of_kappa():
    table = np.array([[12, 8, 6], [7, 11, 9], [5, 8, 14]])
    n = table.sum()
    expected_count = table.sum(axis=0) @ table.sum(axis=1) / n
    standard_error = (n - expected_count) * cohens_kappa(table).std_kappa0 * np.sqrt(n / (n - 1))
    z = (abs(table.trace() - expected_count) - 0.5) / standard_error
    baseline = evalsheet.from_matrix(table, rows="actual")._analysis.models[0].baseline
    assert baseline.chance_p_value == approx(2 * stats.norm.sf(z))


@pytest.mark.parametrize("unpaired", [False, True])
def test_exact_intervals_change_no_p_value(unpaired):
    actual, predictions = generate_model_predictions(1)
    p_values = []
    for ci in ("wilson", "exact"):
        result = evalsheet.evaluate(actual, predictions, groups=np.arange(300) % 2, ci=ci, unpaired=unpaired)
        analysis = result._analysis
        tests = [*comparison.tests for comparison in analysis.comparisons]
        tests += analysis.models[0].group_breakdowns[0].gaps
        p_values.append([test.p_value for test in tests])
    assert p_values[0] == p_values[1]
    assert None not in p_values[0]


@pytest.mark.parametrize("design", [{}, DESIGNS["both"]])
def test_one_quantity_has_one_interval(design):
    model = get_model_json(evalsheet.evaluate(ACTUAL, PREDICTIONS["a"], beta=1, **design))
    overall, positive_class = model["overall"], model["per_class"]["1"]
    for metric_id in ("balanced_accuracy", "macro_recall", "macro_specificity"):
        assert overall[metric_id]["ci"] == approx(positive_class["balanced_accuracy"]["ci"])
    assert overall["mcc"]["ci"] == approx(positive_class["mcc"]["ci"])
    assert positive_class["fbeta"]["ci"] == positive_class["f1"]["ci"]


def test_perfect_weighted_model_has_the_interval_of_its_sample_size():
    model = get_model_json(evalsheet.evaluate(ACTUAL, ACTUAL, **DESIGNS["weights"]))
    assert model["overall"]["accuracy"]["ci"] == approx((0.025 ** (1 / len(ACTUAL)), 1))
    assert model["overall"]["kappa"]["ci_withheld"] == "no_variance"


def test_maps_without_a_false_positive_have_no_negative_variance():
    rng = np.random.default_rng(0)
    for _ in range(20):
        correct_count, error_count, forest_area, crop_area = rng.integers(5, 90, 4)
        matrix = [[50, error_count], [0, correct_count]]
        areas = f"forest={forest_area * 97},crop={crop_area * 7}"
        result = evalsheet.from_matrix(matrix, rows="actual", labels="forest,crop", areas=areas)
        precision = get_model_json(result)["per_class"]["forest"]["precision"]
        assert (precision["se"], *precision["ci"]) == approx((0, 0.025 ** (1 / 50), 1))


def test_clustered_auc_matches_the_survey_total_of_its_placements():
    # psi <- outer(a[p], a[!p], function(x, y) (x > y) + (x == y) / 2); auc <- mean(psi)
    # u[p] <- (rowMeans(psi) - auc) / sum(p); u[!p] <- (colMeans(psi) - auc) / sum(!p)
    # se <- SE(svytotal(~u, design)); plogis(qlogis(auc) + c(-1, 1) * qt(0.975, 59) * se / auc / (1 - auc))
    result = evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a, clusters=PATIENTS.patient)
    auc = get_model_json(result)["per_class"]["1"]["roc_auc"]
    assert [auc["se"], *auc["ci"]] == pytest.approx([0.039899176, 0.683069899, 0.842414762], abs=1e-7)
