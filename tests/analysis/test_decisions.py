"""Findings, calibration, thresholds, costs and requirements."""

import csv

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn import metrics

import evalsheet
from support import (
    ABC,
    PATIENTS,
    expand_matrix,
    extract_pdf_text,
    format_csv,
    format_predictions_csv,
    get_model_json,
    run_command,
)

Y_TRUE = PATIENTS.actual
Y_PROB = PATIENTS.a


def list_finding_keys(result):
    return [finding["key"] for finding in get_model_json(result)["findings"]]


def test_calibration_of_the_positive_class_agrees_with_statsmodels():
    overall = get_model_json(evalsheet.evaluate(Y_TRUE, scores=Y_PROB))["overall"]
    slope_fit = sm.GLM(Y_TRUE, sm.add_constant(logit(Y_PROB)), sm.families.Binomial()).fit()
    intercept_fit = sm.GLM(Y_TRUE, np.ones(len(Y_PROB)), sm.families.Binomial(), offset=logit(Y_PROB)).fit()
    assert (overall["calibration_slope"]["value"], overall["calibration_slope"]["se"]) == pytest.approx(
        (slope_fit.params.iloc[1], slope_fit.bse.iloc[1]), rel=1e-4
    )
    assert overall["calibration_intercept"]["value"] == pytest.approx(intercept_fit.params.iloc[0])
    assert overall["observed_expected"]["value"] == pytest.approx(Y_TRUE.sum() / Y_PROB.sum())


def test_doubled_probabilities_give_the_risk_too_high_finding():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0, 0.4, 3000)
    result = evalsheet.evaluate(rng.random(3000) < risk, scores=2 * risk)
    assert "risk_too_high" in list_finding_keys(result)
    assert get_model_json(result)["overall"]["ece"]["value"] == pytest.approx(0.2, abs=0.02)


def test_similarity_scores_have_no_calibration_metrics(read_content):
    model_json = get_model_json(
        read_content(
            format_csv([("actual", "cosine"), *zip(Y_TRUE, Y_PROB, strict=True)]),
            score="cosine",
            threshold=0.5,
        )
    )
    assert "ece" not in model_json["overall"] and model_json["per_class"]["1"]["roc_auc"]["value"] > 0.7


def test_net_benefit_agrees_with_dcurves():
    model_json = get_model_json(evalsheet.evaluate(Y_TRUE, scores=Y_PROB, threshold=0.2))
    # The model's net benefit and that of treating all, from dcurves 1.1.7:
    # dca(PATIENTS, "actual", ["a"], thresholds=list(expected_curve))
    expected_curve = {
        0.04: (0.369791667, 0.367559524),
        0.12: (0.315543831, 0.310064935),
        0.2: (0.275669643, 0.241071429),
        0.32: (0.219537815, 0.107142857),
        0.4: (0.168154762, -0.011904762),
        0.56: (0.031655844, -0.37987013),
        0.72: (0.001913265, -1.168367347),
    }
    curve = {
        round(risk, 6): (net_benefit, treat_all_benefit)
        for risk, net_benefit, treat_all_benefit in model_json["decision_curve"]
    }
    for risk, expected in expected_curve.items():
        assert curve[risk] == pytest.approx(expected)
    assert model_json["overall"]["net_benefit"]["value"] == pytest.approx(expected_curve[0.2][0])


@pytest.mark.parametrize("rule", ["recall>=0.9", "specificity>=80%", "youden", "f1", "cost"])
def test_threshold_rule_agrees_with_a_search_of_the_scikit_learn_curve(rule):
    fpr, tpr, thresholds = (
        values[1:] for values in metrics.roc_curve(Y_TRUE, Y_PROB, drop_intermediate=False)
    )
    _, fp, fn, tp, _ = metrics.confusion_matrix_at_thresholds(Y_TRUE, Y_PROB)
    expected = {
        "recall>=0.9": thresholds[tpr >= 0.9].max(),
        "specificity>=80%": thresholds[fpr <= 0.2].min(),
        "youden": thresholds[np.argmax(tpr - fpr)],
        "f1": thresholds[np.argmax(2 * tp / (2 * tp + fp + fn))],
        "cost": thresholds[np.argmin(fp + 4 * fn)],
    }[rule]
    model_json = get_model_json(
        evalsheet.evaluate(Y_TRUE, scores=Y_PROB, threshold=rule, cost={"fp": 1, "fn": 4})
    )
    assert model_json["threshold"]["value"] == expected
    assert model_json["overall"]["expected_cost"]["value"] == pytest.approx(
        (metrics.confusion_matrix(Y_TRUE, expected <= Y_PROB) * [[0, 1], [4, 0]]).sum() / len(Y_PROB)
    )


def test_threshold_is_tuned_and_reported_on_separate_rows(render_page):
    is_tuning_row = PATIENTS.patient <= 30
    frame = pd.DataFrame({"split": np.where(is_tuning_row, "val", "test"), "actual": Y_TRUE, "score": Y_PROB})
    result = evalsheet.read(frame, threshold="recall>=1", tune_on="split=val")
    assert (get_model_json(result)["n"], get_model_json(result)["threshold"]["value"]) == (
        (~is_tuning_row).sum(),
        Y_PROB[is_tuning_row & (Y_TRUE == 1)].min(),
    )
    assert "optimistic" not in render_page(result).find_first("main").text
    assert (
        "optimistic"
        in render_page(evalsheet.evaluate(Y_TRUE, scores=Y_PROB, threshold="f1"))
        .find_first(id="summary")
        .text
    )


def test_cost_matrix_gives_expected_cost_and_best_constant_prediction(write_file):
    costs = write_file("actual \\ predicted,A,B,C\nA,0,1,2\nB,5,0,1\nC,9,3,0\n", "costs.csv")
    model_json = get_model_json(evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C", cost=costs))
    assert model_json["overall"]["expected_cost"]["value"] == pytest.approx((5 + 20 + 20 + 5 + 63 + 15) / 151)
    assert model_json["best_constant"] == {"class": "B", "cost": pytest.approx((65 + 3 * 37) / 151)}


@pytest.mark.parametrize(
    ("rule", "status", "code"),
    [
        ("accuracy>=0.6", "met", 0),
        ("recall[A]>=75%", "unsure", 0),
        ("fpr[A]<0.1", "failed", 1),
        ("n>100", "met", 0),
    ],
)
def test_requirement_status_sets_the_exit_code_and_the_report_is_written(
    rule, status, code, write_file, tmp_path
):
    process = run_command(
        "build",
        write_file(format_predictions_csv(ABC, list("ABC"))),
        "--require",
        rule,
        "--lang",
        "en",
        "--format",
        "md",
        cwd=tmp_path,
    )
    assert process.returncode == code
    assert f'"status": "{status}"' in (tmp_path / "report/metrics.json").read_text("utf-8")


def test_recall_gap_is_found_at_equal_accuracy_and_stated_in_the_handout(tmp_path):
    actual, predicted = np.hstack([expand_matrix([[190, 10], [30, 30]]), expand_matrix([[163, 37], [3, 57]])])
    result = evalsheet.evaluate(actual, predicted, groups={"sex": ["F"] * 260 + ["M"] * 260})
    gap = get_model_json(result)["gaps"]["sex"]
    assert (gap["metric"], gap["worst"], gap["clear"], gap["value"]) == (
        "recall",
        "F",
        True,
        pytest.approx(0.45),
    )
    assert "Results differ by sex" in extract_pdf_text(
        result.save(tmp_path / "handout.pdf", format="handout")
    )


def test_numeric_group_column_is_binned_into_ranges():
    groups = get_model_json(evalsheet.evaluate(Y_TRUE, scores=Y_PROB, groups={"age": 20 + PATIENTS.patient}))[
        "groups"
    ]["age"]
    assert 3 <= len(groups) <= 5 and sum(group["n"] for group in groups.values()) == len(Y_TRUE)


def test_validation_rows_are_pooled_only_with_the_pool_option(read_content):
    content = "split,actual,predicted\n" + "val,a,a\nval,b,b\ntest,a,b\ntest,b,b\n" * 5
    with pytest.raises(evalsheet.InputError, match="--pool"):
        read_content(content, by="split")
    assert get_model_json(read_content(content, by="split", pool=True))["n"] == 20


@pytest.mark.parametrize(("flip", "key"), [(False, "beats_chance"), (True, "inverted")])
def test_rare_class_detector_differs_from_chance(flip, key):
    actual, predicted = np.array(expand_matrix([[3700, 200], [15, 85]]))
    assert list_finding_keys(evalsheet.evaluate(actual, predicted ^ flip))[0] == key


def test_misclassified_csv_is_sorted_by_confidence_and_escapes_formulas(read_content, tmp_path):
    content = "id,text,other,actual,prob\n7,=1+1,x,1,0.4\n8,fine,x,1,0.9\n9,@cmd,x,0,0.95\n10,ok,x,0,0.1\n"
    read_content(content, examples=["id", "text"]).save(tmp_path / "out", "en")
    rows = list(csv.DictReader((tmp_path / "out/misclassified.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["id"], row["text"], row["score"]) for row in rows] == [
        ("9", "'@cmd", "0.95"),
        ("7", "'=1+1", "0.6"),
    ]
    assert "other" not in rows[0]


def read_with_tuning_split(read_content, patients, **settings):
    """Return the result of tuning the threshold on the first half of the rows, and the scores."""
    risk = np.random.default_rng(0).random(len(Y_TRUE)) * 0.6 + 0.4 * Y_TRUE
    split = np.where(np.arange(len(Y_TRUE)) < len(Y_TRUE) / 2, "val", "test")
    rows = [("patient", "split", "actual", "score"), *zip(patients, split, Y_TRUE, risk, strict=True)]
    return read_content(format_csv(rows), threshold="recall>=0.9", tune_on="split=val", **settings), risk


def test_clusters_shared_with_the_tuning_rows_are_reported(read_content, render_page):
    disjoint_patients, shared_patients = np.arange(len(Y_TRUE)) // 4, np.arange(len(Y_TRUE)) % 20
    assert (
        "optimistic"
        not in render_page(read_with_tuning_split(read_content, disjoint_patients)[0])
        .find_first(id="summary")
        .text
    )
    assert (
        "20 patients have samples both"
        in render_page(read_with_tuning_split(read_content, shared_patients)[0]).find_first(id="summary").text
    )


def test_shortened_threshold_gives_the_same_predictions(read_content, render_page):
    result, risk = read_with_tuning_split(read_content, np.arange(len(Y_TRUE)))
    threshold = get_model_json(result)["threshold"]
    assert threshold["value"] in set(risk) and len(str(threshold["written"])) < 9
    assert ((risk >= threshold["written"]) == (risk >= threshold["value"])).all()
    assert str(threshold["value"])[:12] not in render_page(result).text


def test_model_costlier_than_a_constant_prediction_gets_the_costly_finding(tmp_path):
    """Two false negatives cost 2,000, and predicting all 100 samples as positive would cost 90."""
    result = evalsheet.from_matrix([[85, 5], [2, 8]], rows="actual", labels="no,yes", cost="fp=1,fn=1000")
    assert "costly" in list_finding_keys(result)
    text = " ".join(
        extract_pdf_text(result.save(tmp_path / "out", "en", format="handout") / "en/handout.pdf").split()
    )
    assert "20.05 per sample" in text and "saves nothing" in text and "costs 1,915 more" in text
    assert "costly" not in list_finding_keys(
        evalsheet.from_matrix([[85, 5], [2, 8]], rows="actual", labels="no,yes", cost="fp=1,fn=2")
    )


def test_requirement_over_runs_applies_to_the_mean():
    actual, runs = np.tile([0, 0, 1, 1], 2), np.repeat([1, 2], 4)
    predicted = [1, 1, 1, 1, 0, 0, 1, 0]
    model_json = get_model_json(
        evalsheet.evaluate(actual, predicted, runs=runs, ids=np.tile(range(4), 2), require="precision>=0.7")
    )
    assert (model_json["requirements"][0]["value"], model_json["requirements"][0]["status"]) == (
        0.75,
        "unsure",
    )


def test_rows_without_a_score_are_dropped_only_with_missing_drop(read_content):
    text = "actual,score\n1,0.9\n0,0.2\n1,\n0,0.7\n"
    with pytest.raises(evalsheet.InputError, match="--missing drop"):
        read_content(text, score="score")
    result_json = read_content(text, score="score", missing="drop").to_dict()
    assert result_json["models"][0]["n"] == 3 and "scoreless" in [
        note["key"] for note in result_json["notes"]
    ]
