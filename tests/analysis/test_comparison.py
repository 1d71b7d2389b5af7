"""Paired and unpaired comparisons of models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import evalsheet
from support import generate_model_predictions, get_model_json


@pytest.mark.parametrize(("seed", "size"), [(0, 30), (1, 300), (2, 300), (3, 5000)])
def test_mid_p_and_holm_agree_with_statsmodels(seed, size):
    actual, models = generate_model_predictions(seed, size)
    comparisons = evalsheet.evaluate(actual, models).to_dict()["comparisons"]
    for pair in comparisons:
        table = metrics.confusion_matrix(models[pair["a"]] != actual, models[pair["b"]] != actual)
        only_a, only_b = table[0, 1], table[1, 0]
        point_probability = stats.binom.pmf(only_a, only_a + only_b, 0.5)
        assert (pair["mcnemar"]["only_a"], pair["mcnemar"]["only_b"]) == (only_a, only_b)
        assert pair["mcnemar"]["p"] == pytest.approx(
            mcnemar(table).pvalue - point_probability / (1 + (only_a == only_b))
        )
    adjusted = multipletests([pair["mcnemar"]["p"] for pair in comparisons], method="holm")[1]
    assert [pair["mcnemar"]["p_holm"] for pair in comparisons] == pytest.approx(adjusted)


def test_macro_f1_difference_interval_agrees_with_a_paired_bootstrap():
    actual, models = generate_model_predictions(0, 2000, (0.7, 0.8))
    models["m1"][:1000] = models["m0"][:1000]
    joint_counts = np.bincount(actual * 9 + models["m0"] * 3 + models["m1"], minlength=27)
    resamples = np.random.default_rng(0).multinomial(2000, joint_counts / 2000, 20_000).reshape(-1, 3, 3, 3)
    a, b = (
        (2 * np.einsum("nkk->nk", m) / (m.sum(1) + m.sum(2))).mean(1)
        for m in (resamples.sum(3), resamples.sum(2))
    )
    (comparison,) = evalsheet.evaluate(actual, models).to_dict()["comparisons"]
    assert comparison["b_minus_a"]["macro_f1"]["ci"] == pytest.approx(
        np.quantile(b - a, [0.025, 0.975]), abs=2e-3
    )


def test_delong_test_agrees_with_pairwise_computation():
    rng = np.random.default_rng(0)
    actual, shared = rng.integers(2, size=200), rng.normal(size=200)
    scores = {
        name: stats.logistic.cdf(shift * actual + shared + rng.normal(size=200)).round(2)
        for name, shift in (("a", 1), ("b", 1.5))
    }
    a, b = (
        (np.sign(model_scores[actual == 1, None] - model_scores[actual == 0]) + 1) / 2
        for model_scores in scores.values()
    )
    z = (b - a).mean() / np.hypot(stats.sem((b - a).mean(axis=0)), stats.sem((b - a).mean(axis=1)))
    predicted = {name: (model_scores >= 0.5).astype(int) for name, model_scores in scores.items()}
    (comparison,) = evalsheet.evaluate(actual, predicted, scores=scores).to_dict()["comparisons"]
    assert comparison["delong"]["p"] == pytest.approx(2 * stats.norm.sf(abs(z)))


def test_files_are_paired_by_id_regardless_of_row_order(write_file):
    old = write_file("id,actual,predicted\n1,a,a\n2,a,b\n3,b,a\n", "old.csv")
    new = write_file("id,actual,predicted\n3,b,b\n2,a,a\n1,a,b\n", "new.csv")
    (comparison,) = evalsheet.read([old, new]).to_dict()["comparisons"]
    assert (comparison["a"], comparison["mcnemar"]["only_a"], comparison["mcnemar"]["only_b"]) == (
        "old",
        1,
        2,
    )


def test_paired_files_with_different_actual_labels_raise(write_file):
    files = [write_file(f"id,actual,predicted\n1,a,a\n2,{label},b\n", f"{label}.csv") for label in "ab"]
    with pytest.raises(evalsheet.InputError, match="'2' has another actual label"):
        evalsheet.read(files)


def test_files_without_ids_are_unpaired_and_the_report_states_it(write_file, render_page):
    result = evalsheet.read(
        [write_file("actual,predicted\na,a\nb,a\n", name) for name in ("one.csv", "two.csv")]
    )
    assert result.to_dict()["comparisons"][0]["mcnemar"] is None
    text = render_page(result).find_first("main").text
    assert "No column of ids was found: name one with --id" in text
    assert "McNemar" not in text


def test_tie_is_reported_as_not_significant_and_not_as_equal(render_page):
    summary = (
        render_page(evalsheet.evaluate(list("aabb"), {"one": list("abbb"), "two": list("aaab")}))
        .find_first(id="summary")
        .text
    )
    assert "did not differ significantly" in summary and "could not be ruled out" in summary
    assert "the same" not in summary


def test_groups_and_folds_agree_with_pandas():
    actual, models = generate_model_predictions(0)
    frame = pd.DataFrame({"is_correct": actual == models["m0"], "fold": np.arange(300) % 5})
    model_json = get_model_json(evalsheet.evaluate(actual, models["m0"], groups=frame["fold"]))
    accuracies = frame.groupby("fold")["is_correct"].mean()
    assert [
        group["overall"]["accuracy"]["value"] for group in model_json["groups"]["fold"].values()
    ] == pytest.approx(accuracies.tolist())
    summary = model_json["folds"]["fold"]["accuracy"]
    assert (summary["mean"], summary["sd"], summary["pooled"]) == pytest.approx(
        (accuracies.mean(), accuracies.std(), frame["is_correct"].mean())
    )


def test_model_with_zero_recall_of_a_rare_class_is_not_the_better_one(render_page):
    actual = np.arange(4000) < 100
    detector = (np.arange(4000) < 85) | (np.arange(4000) > 3700)
    result = evalsheet.evaluate(actual, {"constant": actual & False, "detector": detector})
    assert result.to_dict()["comparisons"][0]["better"] != "a"
    findings = render_page(result).find_first(class_name="findings").text
    assert (
        "“detector” ranked first by balanced accuracy, at 0.887" in findings
        and "It was also better in recall: 0.850 against 0.000" in findings
        and "the cost of each kind of error" in findings
    )


def test_only_the_top_two_models_are_compared_by_class(render_page):
    actual, models = generate_model_predictions(0, 900, (0.8, 0.5, 0.9))
    pairs = [
        section
        for section in render_page(evalsheet.evaluate(actual, models))
        .find_first(id="comparison")
        .find_all("section")
        if section.find_all("table")
    ]
    assert [section.children[0].text for section in pairs] == ["“m2” and “m0”"]


def test_report_states_the_number_of_unpaired_ids(write_file, render_page):
    old, new = (
        write_file("id,actual,predicted\n1,a,a\n2,a,b\n3,b,a\n", "old.csv"),
        write_file("id,actual,predicted\n3,b,b\n2,a,a\n", "new.csv"),
    )
    assert "one id is not in every model’s rows" in render_page(evalsheet.read([old, new])).text


@pytest.mark.parametrize("folds", [None, np.arange(300) % 5])
def test_model_order_does_not_change_the_comparison(folds, render_page):
    rng = np.random.default_rng(0)
    actual = rng.integers(3, size=300)
    models = {
        name: np.where(rng.random(300) < accuracy, actual, (actual + 1) % 3)
        for name, accuracy in (("good", 0.9), ("poor", 0.7))
    }
    forward_text, reversed_text = (
        render_page(evalsheet.evaluate(actual, dict(order), folds=folds)).find_first(id="pair-1").text
        for order in (models.items(), reversed(models.items()))
    )
    assert forward_text == reversed_text
