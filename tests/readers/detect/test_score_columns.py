"""Assignment of score columns to classes and models."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import evalsheet
from support import get_cell_counts, get_model_json


def generate_two_models(class_count, seed=0):
    """Return a frame with two models' predictions, which differ in 8 rows, and the first model's scores."""
    rng = np.random.default_rng(seed)
    actual = rng.integers(class_count, size=200)
    scores = rng.dirichlet(np.ones(class_count), 200) + 0.5 * np.eye(class_count)[actual]
    scores /= scores.sum(axis=1, keepdims=True)
    predicted = scores.argmax(axis=1)
    other_predicted = np.where(np.arange(200) % 25, predicted, (predicted + 1) % class_count)
    return pd.DataFrame({"y_true": actual, "y_pred": predicted, "y_pred_rf": other_predicted}), scores


SCORE_LAYOUTS = {
    "positive": (2, lambda scores: {"y_prob": scores[:, 1]}),
    "two columns": (2, lambda scores: {"p_1": scores[:, 1], "p_0": scores[:, 0]}),
    "three columns": (
        3,
        lambda scores: {f"p_{class_index}": scores[:, class_index] for class_index in (2, 0, 1)},
    ),
}


@pytest.mark.parametrize("layout", SCORE_LAYOUTS)
@pytest.mark.parametrize("other_column", ["y_pred_rf", "forest"])
def test_scores_are_assigned_to_model_whose_predictions_they_explain(layout, other_column):
    class_count, build_columns = SCORE_LAYOUTS[layout]
    frame, scores = generate_two_models(class_count)
    frame = frame.assign(**build_columns(scores)).rename(columns={"y_pred_rf": other_column})
    overall = get_model_json(evalsheet.read(frame, predicted="y_pred"))["overall"]
    assert overall["log_loss"]["value"] == pytest.approx(log_loss(frame.y_true, scores))
    result = evalsheet.read(frame, predicted=other_column)
    assert "log_loss" not in get_model_json(result)["overall"]
    assert "which class or model" in result._repr_html_()


def test_score_option_overrides_consistency_check():
    frame, scores = generate_two_models(2)
    result = evalsheet.read(frame.assign(y_prob=scores[:, 1]), predicted="y_pred_rf", score="y_prob")
    auc = get_model_json(result)["per_class"]["1"]["roc_auc"]["value"]
    assert auc == pytest.approx(roc_auc_score(frame.y_true, scores[:, 1]))


@pytest.mark.parametrize("class_count", [2, 3])
def test_confidence_is_dropped_unless_other_prediction_column_is_a_recoding(class_count):
    frame, scores = generate_two_models(class_count)
    frame = frame.assign(confidence=scores.max(axis=1))
    assert "ece" not in get_model_json(evalsheet.read(frame, predicted="y_pred_rf"))["overall"]
    renamed = frame.assign(y_pred_rf=frame.y_pred.map(dict(enumerate("abc"))))
    assert "ece" in get_model_json(evalsheet.read(renamed, predicted="y_pred"))["overall"]


SUBMISSION = "id,cat,dog,fox\n3,0.2,0.7,0.1\n1,0.8,0.1,0.1\n2,0.1,0.6,0.3\n"


@pytest.mark.parametrize("hot_value", ["1", "1.0"])
def test_one_hot_truth_file_gives_actual_labels(hot_value, read_content, write_file):
    solution = write_file(
        f"id,fox,cat,dog,Usage\n1,0,{hot_value},0,A\n2,0,0,{hot_value},A\n3,{hot_value},0,0,B\n",
        "solution.csv",
    )
    assert get_cell_counts(read_content(SUBMISSION, truth=solution)) == {
        ("cat", "cat"): 1,
        ("dog", "dog"): 1,
        ("fox", "dog"): 1,
    }


@pytest.mark.parametrize("row", ["1,1,0", "0,0,0", "1,,0"])
def test_one_hot_row_without_exactly_one_class_raises(row, read_content, write_file):
    solution = write_file(f"id,cat,dog,fox\n1,1,0,0\n2,{row}\n3,0,0,1\n", "solution.csv")
    with pytest.raises(evalsheet.InputError, match=r"solution.csv, line 3.*one 1"):
        read_content(SUBMISSION, truth=solution)


def test_one_hot_predictions_are_decoded(read_content, write_file):
    solution = write_file("id,cat,dog\n1,1,0\n2,0,1\n", "solution.csv")
    result = read_content("id,cat,dog\n2,1,0\n1,1,0\n", truth=solution)
    assert get_cell_counts(result) == {("cat", "cat"): 1, ("dog", "cat"): 1}


def test_samples_joined_to_truth_are_not_detected_as_matrix(read_content, write_file):
    solution = write_file("id,label\n1,cat\n2,dog\n3,fox\n", "solution.csv")
    assert get_model_json(read_content(SUBMISSION, truth=solution))["n"] == 3


def test_scores_are_paired_with_predictions_by_name(read_content):
    content = (
        "actual,Prob_A,Pred_A,Prob_B,Pred_B\n1,0.9,1,0.8,1\n0,0.2,0,0.6,1\n1,0.4,0,0.7,1\n0,0.1,0,0.2,0\n"
    )
    models = read_content(content, predicted=["Pred_A", "Pred_B"]).to_dict()["models"]
    assert [model["overall"]["brier"]["value"] for model in models] == pytest.approx([0.105, 0.1325])


@pytest.mark.parametrize("shape", ["logits", "list", "list of logits", "pipeline"])
def test_logits_and_score_lists_give_equal_probabilities(shape, read_content, write_file):
    frame, scores = generate_two_models(3)
    logits = np.log(scores) + 5 * np.random.default_rng(0).normal(size=(200, 1))
    truth = frame[["y_true"]]
    if shape == "pipeline":
        output = [
            [{"label": f"LABEL_{class_index}", "score": row[class_index]} for class_index in np.argsort(-row)]
            for row in scores
        ]
        result = read_content(
            json.dumps(output), "output.json", truth=write_file(truth.to_csv(index=False), "truth.csv")
        )
    elif shape == "logits":
        result = read_content(truth.join(pd.DataFrame(logits).add_prefix("logit_")).to_csv(index=False))
    else:
        list_column = {"probs": scores.tolist()} if shape == "list" else {"logits": logits.tolist()}
        result = read_content(truth.assign(**list_column).to_json(orient="records", lines=True))
    overall = get_model_json(result)["overall"]
    assert overall["log_loss"]["value"] == pytest.approx(log_loss(frame.y_true, scores))
    assert overall["macro_roc_auc"]["value"] == pytest.approx(
        roc_auc_score(frame.y_true, scores, multi_class="ovr")
    )
