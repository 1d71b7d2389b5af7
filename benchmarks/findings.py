"""Measures each verdict's false-positive rate, and its power beside that of the textbook test.

    python benchmarks/findings.py [--repetitions 1000]

The exit status is 1 if a false-positive rate is above 6%.
"""

import argparse
import sys

import numpy as np
from scipy import stats

import evalsheet
from evalsheet.analysis.findings.finding import FindingKey

MAX_FALSE_POSITIVE_RATE = 0.06
SIGNIFICANCE_LEVEL = 0.05
MISCALIBRATION_KEYS = {
    *(FindingKey.RISK_TOO_HIGH, FindingKey.RISK_TOO_LOW, FindingKey.OVERCONFIDENT, FindingKey.UNDERCONFIDENT)
}


def build_analysis(*arguments, **options):
    """Return the analysis of `evalsheet.evaluate`, which computes only the results that are read."""
    return evalsheet.evaluate(*arguments, **options)._analysis


def draw_predictions(actual, accuracy, rng, class_count=2):
    """Return predictions that equal `actual` with the probability `accuracy`."""
    wrong_labels = (actual + rng.integers(1, class_count, len(actual))) % class_count
    return np.where(rng.random(len(actual)) < accuracy, actual, wrong_labels)


def has_group_gap(analysis):
    return any(
        gap.is_significant for breakdown in analysis.models[0].group_breakdowns for gap in breakdown.gaps
    )


def has_model_difference(analysis):
    return any(comparison.significant_tests for comparison in analysis.comparisons)


# Each study returns whether the verdict is raised, and the p-value of the textbook test of the one quantity
# that `effect` changes. An `effect` of 0 is the null hypothesis.


def simulate_groups(rng, effect):
    """Groups differ: accuracy 0.90 and 0.78, 400 samples, two columns | Fisher's exact test"""
    actual, group = rng.integers(2, size=(2, 400))
    predicted = draw_predictions(actual, 0.9 - 0.12 * effect * group, rng)
    analysis = build_analysis(actual, predicted, groups={"group": group, "noise": rng.integers(4, size=400)})
    table = stats.contingency.crosstab(group, actual == predicted).count
    return has_group_gap(analysis), stats.fisher_exact(table).pvalue


def simulate_clustered_groups(rng, effect):
    """Groups differ: 0.85 and 0.68, 60 patients of 10 images | Welch's test of the patients"""
    patient = np.repeat(np.arange(60), 10)
    site = np.arange(60) % 2
    actual = rng.integers(2, size=600)
    predicted = draw_predictions(actual, (rng.beta(4.25, 0.75, 60) * (1 - 0.2 * effect * site))[patient], rng)
    accuracies = (actual == predicted).reshape(60, 10).mean(axis=1)
    textbook_test = stats.ttest_ind(accuracies[site == 0], accuracies[site == 1], equal_var=False)
    return has_group_gap(
        build_analysis(actual, predicted, groups=site[patient], clusters=patient)
    ), textbook_test.pvalue


def simulate_chance(rng, effect):
    """Unlike chance: accuracy 0.60, 200 samples | Fisher's exact test"""
    actual = rng.integers(2, size=200)
    predicted = draw_predictions(actual, 0.5 + 0.1 * effect, rng)
    baseline = build_analysis(actual, predicted).models[0].baseline
    table = stats.contingency.crosstab(actual, predicted).count
    return baseline.is_above_chance or baseline.is_inverted, stats.fisher_exact(table).pvalue


def simulate_models(rng, effect):
    """Models differ: 0.80 and 0.88, 300 samples | McNemar's exact test"""
    actual = rng.integers(3, size=300)
    a, b = (draw_predictions(actual, accuracy, rng, 3) for accuracy in (0.8, 0.8 + 0.08 * effect))
    only_b_count = int(((b == actual) & (a != actual)).sum())
    textbook_test = stats.binomtest(only_b_count, int(((a == actual) != (b == actual)).sum()))
    return has_model_difference(build_analysis(actual, {"a": a, "b": b})), textbook_test.pvalue


def simulate_clustered_models(rng, effect):
    """Models differ: 0.91 and 0.96, 30 patients of 20 images | Paired t test of the patients"""
    patient = np.repeat(np.arange(30), 20)
    actual = rng.integers(2, size=600)
    error_rates = rng.beta(2, 20, 30)[patient]
    a, b = (draw_predictions(actual, 1 - factor * error_rates, rng) for factor in (1, 1 - 0.55 * effect))
    textbook_test = stats.ttest_rel(*((labels == actual).reshape(30, 20).mean(axis=1) for labels in (a, b)))
    return has_model_difference(
        build_analysis(actual, {"a": a, "b": b}, clusters=patient)
    ), textbook_test.pvalue


def simulate_runs(rng, effect):
    """Models differ: 0.80 and 0.86, five seeds on 300 samples | Welch's test of the seeds"""
    seeds, ids = np.divmod(np.arange(1500), 300)
    actual = rng.integers(3, size=300)[ids]
    a, b = (
        draw_predictions(actual, accuracy + rng.normal(0, 0.015, 5)[seeds], rng, 3)
        for accuracy in (0.8, 0.8 + 0.06 * effect)
    )
    accuracies = [(labels == actual).reshape(5, 300).mean(axis=1) for labels in (a, b)]
    analysis = build_analysis(actual, {"a": a, "b": b}, runs=seeds, ids=ids)
    return has_model_difference(analysis), stats.ttest_ind(*accuracies, equal_var=False).pvalue


def simulate_folds(rng, effect):
    """Models differ: 0.75 and 0.87, ten folds of 50 | Corrected resampled t test"""
    actual = rng.integers(3, size=500)
    a, b = (draw_predictions(actual, accuracy, rng, 3) for accuracy in (0.75, 0.75 + 0.12 * effect))
    differences = ((b == actual).astype(int) - (a == actual)).reshape(10, 50).mean(axis=1)
    t = differences.mean() / differences.std(ddof=1) / np.sqrt(1 / 10 + 1 / 9)
    analysis = build_analysis(actual, {"a": a, "b": b}, folds=np.arange(500) // 50)
    return has_model_difference(analysis), 2 * stats.t.sf(abs(t), 9)


def simulate_calibration(rng, effect):
    """Miscalibrated: 20% fewer events than predicted, 500 samples | z test of observed − expected"""
    y_prob = rng.beta(1, 3, 500)
    y_true = rng.random(500) < y_prob * (1 - 0.2 * effect)
    findings = build_analysis(y_true, scores=y_prob).models[0].findings
    z = (y_true - y_prob).sum() / np.sqrt((y_prob * (1 - y_prob)).sum())
    return any(finding.key in MISCALIBRATION_KEYS for finding in findings), 2 * stats.norm.sf(abs(z))


def draw_test_sets(rng, accuracies, size):
    """Return `size` two-class predictions for each of `accuracies`, with the set's number under `part`."""
    part = np.repeat(np.arange(len(accuracies)), size)
    actual = (rng.random(len(part)) < 0.3).astype(int)
    return {
        "part": part,
        "actual": actual,
        "predicted": draw_predictions(actual, np.array(accuracies)[part], rng),
    }


def compare_last_part(columns):
    """Return the p-value of Fisher's test of the accuracy in the last part against all other parts."""
    is_last = columns["part"] == columns["part"].max()
    return stats.fisher_exact(
        stats.contingency.crosstab(is_last, columns["actual"] == columns["predicted"]).count
    ).pvalue


def simulate_periods(rng, effect):
    """The latest period differs: 0.90 and 0.82, six periods of 300 | Fisher's exact test"""
    columns = draw_test_sets(rng, [0.9] * 5 + [0.9 - 0.08 * effect], 300)
    [series] = evalsheet.read(columns, period="part")._analysis.test_sets.series
    return any(change.is_significant for change in series.latest_changes), compare_last_part(columns)


def simulate_test_sets(rng, effect):
    """Test sets differ: 0.90 and 0.80, two of 300 | Fisher's exact test"""
    columns = draw_test_sets(rng, [0.9, 0.9 - 0.1 * effect], 300)
    [series] = evalsheet.read(columns, test_set="part")._analysis.test_sets.series
    return any(gap.is_significant for gap in series.gaps), compare_last_part(columns)


STUDIES = [
    *(simulate_groups, simulate_clustered_groups, simulate_chance, simulate_models),
    *(simulate_clustered_models, simulate_runs, simulate_folds, simulate_calibration),
    *(simulate_periods, simulate_test_sets),
]


def measure_rates(study, effect, repetition_count):
    """Return the proportions of repetitions in which the verdict, and the textbook test, are significant."""
    results = np.array([study(np.random.default_rng(seed), effect) for seed in range(repetition_count)])
    return results[:, 0].mean(), (results[:, 1] < SIGNIFICANCE_LEVEL).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=1000, help="studies for each rate")
    repetition_count = parser.parse_args().repetitions
    print("| verdict and effect | textbook test | false positives | power | textbook power |")
    print("|---|---|--:|--:|--:|")
    false_positive_rates = []
    for study in STUDIES:
        false_positive_rate, _ = measure_rates(study, 0, repetition_count)
        power, textbook_power = measure_rates(study, 1, repetition_count)
        false_positive_rates.append(false_positive_rate)
        print(
            f"| {study.__doc__} | {false_positive_rate:.1%} | {power:.0%} | {textbook_power:.0%} |",
            flush=True,
        )
    sys.exit(int(max(false_positive_rates) > MAX_FALSE_POSITIVE_RATE))


if __name__ == "__main__":
    main()
