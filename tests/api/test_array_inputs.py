"""The arrays and tables that `evaluate` and `read` accept, and the checks of their design."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics

import evalsheet
from support import get_model_json

GENERATOR = np.random.default_rng(0)
ACTUAL = GENERATOR.integers(0, 3, 120)
PREDICTED = np.where(GENERATOR.random(120) < 0.7, ACTUAL, GENERATOR.integers(0, 3, 120))
ACCURACY = pytest.approx(metrics.accuracy_score(ACTUAL, PREDICTED))
IS_POSITIVE = (ACTUAL > 0).astype(int)
SCORES = 0.3 * IS_POSITIVE + 0.7 * GENERATOR.random(120)


@pytest.mark.parametrize(
    "masks", [ACTUAL.reshape(10, 12), ACTUAL.reshape(10, 12).tolist(), IS_POSITIVE.reshape(2, 5, 12)]
)
def test_masks_are_refused(masks):
    with pytest.raises(evalsheet.InputError, match=r"evaluate_masks.*\.ravel\(\)"):
        evalsheet.evaluate(masks, masks)


def test_indicator_rows_stay_multilabel():
    actual, predicted = IS_POSITIVE.reshape(30, 4), (PREDICTED > 0).astype(int).reshape(30, 4)
    expected = metrics.f1_score(actual, predicted, average="macro")
    assert evalsheet.evaluate(actual, predicted).metrics["macro_f1"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "outputs",
    [{"y_pred": PREDICTED}, {"y_pred": np.eye(3)[PREDICTED]}, {"scores": 0.1 + 0.7 * np.eye(3)[PREDICTED]}],
)
def test_one_hot_y_true_is_decoded(outputs):
    result = evalsheet.evaluate(np.eye(3)[ACTUAL], labels=["c", "a", "b"], **outputs)
    assert result.metrics["accuracy"] == ACCURACY
    expected = metrics.recall_score(ACTUAL, PREDICTED, average=None)
    assert [result.metrics[f"recall/{label}"] for label in "cab"] == pytest.approx(expected)


def test_multilabel_keeps_one_hot_rows_as_label_sets():
    result = evalsheet.evaluate(np.eye(3, dtype=int)[ACTUAL], np.eye(3, dtype=int)[PREDICTED], multilabel=";")
    assert result.metrics["exact_match"] == ACCURACY


@pytest.mark.parametrize("build_table", [pl.DataFrame, pa.table])
def test_polars_and_arrow_tables_and_columns_are_accepted(build_table):
    table = build_table({"actual": ACTUAL, "predicted": PREDICTED})
    assert evalsheet.read(table).metrics["accuracy"] == ACCURACY
    assert evalsheet.evaluate(table["actual"], table["predicted"]).metrics["accuracy"] == ACCURACY


def test_ids_that_repeat_across_folds_are_runs():
    ids = np.tile(np.arange(120), 2)
    folds = np.concatenate([np.arange(120) % 3, 3 + np.arange(120) // 40])
    result = evalsheet.evaluate(ACTUAL[ids], PREDICTED[ids], ids=ids, folds=folds)
    design = get_model_json(result)["design"]
    assert (design["samples"], design["runs"]) == (120, 2)
    assert result.metrics["accuracy"] == ACCURACY
    with pytest.raises(evalsheet.InputError, match=r"(?s)ids= occurs 2 times.*runs=.*clusters="):
        evalsheet.evaluate(ACTUAL[ids], PREDICTED[ids], ids=ids)


def test_many_small_groups_suggest_clusters():
    with pytest.raises(evalsheet.InputError, match="Did you mean clusters="):
        evalsheet.evaluate(ACTUAL, PREDICTED, groups=np.arange(120) // 2)


def test_scores_of_all_or_some_models_are_accepted():
    expected = pytest.approx(metrics.roc_auc_score(IS_POSITIVE, SCORES))
    result = evalsheet.evaluate(IS_POSITIVE, scores={"old": SCORES**2, "new": SCORES})
    assert result.metrics["new/roc_auc"] == expected
    predictions = {"rule": (PREDICTED > 0).astype(int), "new": (SCORES > 0.5).astype(int)}
    result = evalsheet.evaluate(IS_POSITIVE, predictions, scores={"new": SCORES})
    assert result.metrics["new/roc_auc"] == expected
    assert "rule/roc_auc" not in result.metrics


def test_ordered_categoricals_keep_their_order():
    levels = ["low", "medium", "high"]
    actual, predicted = (
        pd.Categorical.from_codes(codes, levels, ordered=True) for codes in (ACTUAL, PREDICTED)
    )
    result = evalsheet.evaluate(actual, predicted, groups={"dose": predicted[::-1]})
    assert result.to_frame().index.tolist() == levels
    assert result.to_frame(level="group").loc["dose"].index.tolist() == levels
    frame = pd.DataFrame({"actual": actual, "predicted": predicted})
    assert evalsheet.read(frame).to_frame().index.tolist() == levels


def test_period_is_an_array():
    dates = ["2024-01-15"] * 60 + ["2024-05-15"] * 60
    result = evalsheet.evaluate(ACTUAL, PREDICTED, period=dates, period_unit="quarter")
    expected = [metrics.accuracy_score(ACTUAL[rows], PREDICTED[rows]) for rows in (slice(60), slice(60, 120))]
    assert result.to_frame(level="overall")["accuracy"].tolist() == pytest.approx(expected)


def test_read_refuses_truth_with_a_data_frame(write_file):
    frame = pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTED})
    with pytest.raises(evalsheet.InputError, match="truth= needs a file"):
        evalsheet.read(frame, truth=write_file("actual\n" + "0\n" * 120))
