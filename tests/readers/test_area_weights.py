"""Weights from `--areas`, and studies whose models differ in their rows or their background counts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, recall_score

import evalsheet

AREAS = {0: 9000, 1: 1000}
AREAS_OPTION = "0=9000,1=1000"


@pytest.fixture
def frame():
    rng = np.random.default_rng(5)
    actual = rng.integers(2, size=200)
    score = np.clip(0.3 + 0.4 * actual + rng.normal(0, 0.25, 200), 0.01, 0.99)
    columns = {
        "id": [f"s{index}" for index in range(200)],
        "actual": actual,
        "score": score,
        "first": (score >= 0.5).astype(int),
        "second": np.where(rng.random(200) < 0.8, actual, 1 - actual),
        "zone": rng.integers(2, size=200),
        "split": rng.choice(["val", "test"], 200),
    }
    return pd.DataFrame(columns)


def compute_weights(strata):
    return strata.map(AREAS) / strata.map(strata.value_counts())


def stack_models(frame):
    """Return a row for each sample and model, with the second model's rows in reverse order."""
    first = frame[["id", "actual"]].assign(model="first", predicted=frame["first"])
    second = frame[["id", "actual"]].assign(model="second", predicted=frame["second"])
    return pd.concat([first, second[::-1]], ignore_index=True)


def test_strata_are_the_classes_that_the_scores_give(frame):
    model = evalsheet.read(frame[["actual", "score"]], areas=AREAS_OPTION).to_dict()["models"][0]
    expected = recall_score(frame.actual, frame["first"], sample_weight=compute_weights(frame["first"]))
    assert model["per_class"]["1"]["recall"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize("is_stacked", [False, True])
def test_two_maps_share_the_weights_of_the_first(frame, is_stacked):
    if is_stacked:
        result = evalsheet.read(stack_models(frame), model="model", areas=AREAS_OPTION)
    else:
        columns = ["first", "second"]
        result = evalsheet.read(frame[["actual", *columns]], predicted=columns, areas=AREAS_OPTION)
    data = result.to_dict()
    expected = accuracy_score(frame.actual, frame.second, sample_weight=compute_weights(frame["first"]))
    assert data["models"][1]["overall"]["accuracy"]["value"] == pytest.approx(expected)
    assert "strata_of_model" in [note["key"] for note in data["notes"]]


def test_stratum_sizes_exclude_the_tuning_rows(frame):
    result = evalsheet.read(
        frame[["actual", "score", "zone", "split"]],
        stratum="zone",
        areas=AREAS_OPTION,
        threshold="youden",
        tune_on="split=val",
    )
    reported = frame[frame.split == "test"]
    area = result.to_dict()["models"][0]["per_class"]["1"]["area"]["value"]
    assert area == pytest.approx(compute_weights(reported.zone) @ reported.actual)


def test_weight_of_zero_in_one_model_keeps_the_pairing(frame):
    rows = stack_models(frame).assign(w=1.0)
    rows.loc[:9, "w"] = 0
    comparison = evalsheet.read(rows, model="model", weight="w").to_dict()["comparisons"][0]
    is_first_correct = (frame["first"] == frame.actual).to_numpy()[10:]
    is_second_correct = (frame.second == frame.actual).to_numpy()
    influences = (is_second_correct - is_second_correct.mean()) / 200
    influences[10:] -= (is_first_correct - is_first_correct.mean()) / 190
    difference = comparison["b_minus_a"]["accuracy"]
    assert difference["value"] == pytest.approx(is_second_correct.mean() - is_first_correct.mean())
    assert difference["se"] == pytest.approx(np.sqrt(200 / 199 * influences @ influences))


def test_models_on_the_same_rows_all_have_true_negatives():
    actual = ["a", "b", "bg", "bg"] * 10
    predictions = {"first": ["a", "b", "bg", "a"] * 10, "second": ["a", "b", "b", "a"] * 10}
    models = evalsheet.evaluate(actual, predictions, background="bg").to_dict()["models"]
    assert [model["overall"]["accuracy"]["value"] for model in models] == [0.75, 0.5]
