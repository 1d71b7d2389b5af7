"""Metrics and curves that are computed from scores."""

import numpy as np
import pytest
from sklearn import metrics

import evalsheet
from support import get_model_json


def generate_tied_probabilities(seed, class_count):
    """Return labels and probabilities in eighths, so that ties are common and each row sums to exactly 1."""
    rng = np.random.default_rng(seed)
    actual = np.append(np.arange(class_count), rng.integers(class_count, size=120))
    probabilities = (np.eye(class_count)[actual] + 1) / (class_count + 1)
    return actual, rng.multinomial(8, probabilities) / 8


@pytest.mark.parametrize("seed", range(15))
def test_multiclass_scores_agree_with_scikit_learn(seed):
    actual, scores = generate_tied_probabilities(seed, 3 + seed % 3)
    model_json = get_model_json(evalsheet.evaluate(actual, scores=scores))
    expected = {
        "macro_roc_auc": metrics.roc_auc_score(actual, scores, multi_class="ovr"),
        "weighted_roc_auc": metrics.roc_auc_score(actual, scores, multi_class="ovr", average="weighted"),
        "hand_till_auc": metrics.roc_auc_score(actual, scores, multi_class="ovo"),
        "log_loss": metrics.log_loss(actual, scores),
        "brier": metrics.brier_score_loss(actual, scores),
        "top_k_accuracy": metrics.top_k_accuracy_score(actual, scores, k=2),
        "accuracy": metrics.accuracy_score(actual, scores.argmax(axis=1)),
    }
    assert {metric_id: model_json["overall"][metric_id]["value"] for metric_id in expected} == pytest.approx(
        expected
    )
    for class_index, column in enumerate(scores.T):
        class_json = model_json["per_class"][str(class_index)]
        assert class_json["roc_auc"]["value"] == pytest.approx(
            metrics.roc_auc_score(actual == class_index, column)
        )
        assert class_json["average_precision"]["value"] == pytest.approx(
            metrics.average_precision_score(actual == class_index, column)
        )


@pytest.mark.parametrize("seed", range(15))
def test_positive_class_scores_agree_with_scikit_learn(seed):
    actual, scores = generate_tied_probabilities(seed, 2)
    model_json = get_model_json(evalsheet.evaluate(actual, scores=scores[:, 1]))
    assert model_json["per_class"]["1"]["roc_auc"]["value"] == pytest.approx(
        metrics.roc_auc_score(actual, scores[:, 1])
    )
    assert model_json["per_class"]["1"]["recall"]["value"] == pytest.approx(
        metrics.recall_score(actual, scores[:, 1] >= 0.5)
    )
    assert model_json["overall"]["brier"]["value"] == pytest.approx(
        metrics.brier_score_loss(actual, scores[:, 1])
    )
    assert model_json["overall"]["log_loss"]["value"] == pytest.approx(metrics.log_loss(actual, scores[:, 1]))


def test_ece_agrees_with_manual_computation(read_content):
    # Correct predictions against summed confidence: 1 and 1.35 in the bin up to 0.7; 2 and 1.75 up to 0.9.
    model_json = get_model_json(
        read_content("actual,predicted,confidence\na,a,0.7\nb,c,0.65\nc,c,0.9\nb,b,0.85\n")
    )
    assert model_json["overall"]["ece"]["value"] == pytest.approx((0.35 + 0.25) / 4)


def test_class_without_samples_has_undefined_auc_and_the_report_builds(render_page):
    result = evalsheet.evaluate([0, 1, 0], scores=[[0.7, 0.2, 0.1], [0.2, 0.7, 0.1], [0.1, 0.2, 0.7]])
    assert get_model_json(result)["per_class"]["2"]["roc_auc"]["value"] is None
    assert "needs samples both in and outside" in render_page(result).find_first(id="class-3").text


def test_margins_require_a_threshold_and_have_no_calibration_metrics():
    arguments = {"y_true": [0, 1, 1, 0], "scores": [-2.0, 3.0, -0.5, 0.25]}
    with pytest.raises(evalsheet.InputError, match="threshold="):
        evalsheet.evaluate(**arguments)
    model_json = get_model_json(evalsheet.evaluate(**arguments, threshold=0))
    assert model_json["per_class"]["1"]["roc_auc"]["value"] == 0.75
    assert not {"log_loss", "brier", "ece"} & model_json["overall"].keys()


def test_class_with_zero_auc_is_first_in_the_ranking_table(render_page):
    scores = np.eye(101)
    scores[70, 70] = -1
    table = (
        render_page(evalsheet.evaluate(range(101), range(101), scores=scores))
        .find_first(id="ranking")
        .find_first("tbody")
    )
    assert [cell.text[:5] for cell in table.children[0].children[:3]] == ["70", "1", "0.000"]


def test_json_contains_thresholds_and_curves():
    actual, risk = [0, 0, 1, 1], [0.1, 0.6, 0.35, 0.8]
    model_json = get_model_json(evalsheet.evaluate(actual, scores=risk))
    row = next(row for row in model_json["thresholds"]["1"] if row["threshold"] == 0.5)
    assert [row[count] for count in ("tp", "fp", "fn", "tn")] == [1, 1, 1, 1]
    assert model_json["curves"]["1"]["roc"] == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
