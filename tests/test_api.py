"""The Python interface: `evaluate`, `read`, `from_matrix` and `Result`."""

import json

import matplotlib
import numpy as np
import pandas as pd
import pytest

import evalsheet
from support import ABC, expand_matrix, get_cell_counts, get_model_json

ACTUAL, PREDICTED = expand_matrix(ABC)
EXPECTED_COUNTS = {(str(i), str(j)): count for (i, j), count in np.ndenumerate(ABC)}


class ArrayLike:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values)


ARRAY_CONVERTERS = [
    *(list, tuple, iter, np.array, pd.Series, pd.Categorical, pd.Index, pd.DataFrame, ArrayLike),
    lambda values: np.array(values, np.float32),
    lambda values: np.array(values).astype(str),
    lambda values: pd.Series(values, dtype="Int64"),
    lambda values: pd.Series(values).astype(str).astype("category"),
]


@pytest.mark.parametrize("convert", ARRAY_CONVERTERS)
def test_evaluate_accepts_array_like_inputs(convert):
    assert get_cell_counts(evalsheet.evaluate(convert(ACTUAL), convert(PREDICTED))) == EXPECTED_COUNTS


def test_read_and_from_matrix_accept_data_frames():
    frame = pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTED})
    assert (
        get_cell_counts(evalsheet.read(frame))
        == get_cell_counts(evalsheet.from_matrix(pd.crosstab(frame.predicted, frame.actual)))
        == EXPECTED_COUNTS
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: evalsheet.evaluate(pd.Series([0, 1]), pd.Series([0, 1], index=[1, 0])), "index differs"),
        (lambda: evalsheet.evaluate([0, 1], [0]), "lengths differ"),
        (lambda: evalsheet.evaluate([], []), "no rows"),
        (lambda: evalsheet.evaluate([0, 1]), "nothing to evaluate"),
        (lambda: evalsheet.evaluate([0, 1, 1], [0, np.nan, 1]), "missing"),
        (lambda: evalsheet.evaluate(["a", "b"], [0, 1]), "none in common"),
        (lambda: evalsheet.evaluate([0, 1], [[0.9, 0.1], [0.2, 0.8]]), "scores"),
        (lambda: evalsheet.evaluate(["a", "b"], scores=[[0.9, 0.1], [0.2, 0.8]]), "classes_"),
        (lambda: evalsheet.evaluate([0, 1], [0, 1], bta=1), "Did you mean 'beta'"),
        (lambda: evalsheet.from_matrix(ABC), "rows"),
        (lambda: evalsheet.evaluate([0, 1], scores=[[0.9, 0.1], [0.2, 0.8]], labels=[1, 0]), "look sorted"),
        (lambda: evalsheet.read(np.eye(2)), "from_matrix"),
    ],
)
def test_invalid_arguments_raise_input_error(call, message):
    with pytest.raises(evalsheet.InputError, match=message):
        call()


def test_score_columns_follow_labels_option_or_column_names():
    actual, scores = ["b", "a", "b"], np.array([[0.9, 0.1], [0.2, 0.8], [0.4, 0.6]])
    expected = {("b", "b"): 1, ("a", "a"): 1, ("b", "a"): 1}
    assert get_cell_counts(evalsheet.evaluate(actual, scores=scores, labels=np.array(["b", "a"]))) == expected
    assert (
        get_cell_counts(evalsheet.evaluate(actual, scores=pd.DataFrame(scores, columns=["b", "a"])))
        == expected
    )


def test_prediction_frame_is_several_models_unless_y_true_is_indicator_frame():
    frame = pd.DataFrame({"x": [0, 1, 1], "y": [0, 0, 1]})
    assert [model["name"] for model in evalsheet.evaluate([0, 1, 1], frame).to_dict()["models"]] == ["x", "y"]
    model_json = get_model_json(evalsheet.evaluate(frame, frame[["y", "x"]]))
    assert (model_json["classes"], model_json["overall"]["exact_match"]["value"]) == (["x", "y"], 1)


def test_to_frame_is_indexed_by_class_and_model():
    frame = evalsheet.evaluate(ACTUAL, PREDICTED).to_frame(intervals=True)
    assert frame.loc["0", ["tp", "precision", "precision_low"]].tolist() == pytest.approx(
        [50, 50 / 61, 0.7053], abs=1e-4
    )
    comparison_frame = evalsheet.evaluate(ACTUAL, {"ours": ACTUAL, "theirs": PREDICTED}).to_frame()
    assert comparison_frame.loc[("ours", "2"), ["recall", "lr_pos"]].tolist() == [1, np.inf]


def test_save_applies_output_options_without_mutating_result(tmp_path, render_page):
    result = evalsheet.evaluate(ACTUAL, PREDICTED)
    assert "0.81967" in render_page(result, digits=5, class_names={0: "zero"}).find_first(id="class-1").text
    assert json.loads(result.save(tmp_path / "numbers.json").read_text("utf-8")) == result.to_dict()
    assert get_model_json(result)["classes"] == ["0", "1", "2"]
    with pytest.raises(evalsheet.InputError, match="how data is read"):
        result.save(tmp_path, positive="1")


def test_matplotlib_rc_params_are_neither_used_nor_modified(tmp_path):
    result = evalsheet.from_matrix(ABC, rows="actual")
    default_html = result.save(tmp_path / "default.html").read_bytes()
    with matplotlib.rc_context(
        {"text.usetex": True, "svg.fonttype": "path", "lines.linewidth": 9, "path.sketch": (1, 9, 2)}
    ):
        original_params = matplotlib.rcParams.copy()
        assert result.save(tmp_path / "styled.html").read_bytes() == default_html
        assert dict.__eq__(matplotlib.rcParams, original_params)


def test_json_lists_only_nonzero_cells():
    result = evalsheet.from_matrix([[5, 0], [2, 7]], rows="actual", labels="a,b")
    assert sorted(result.to_dict()["models"][0]["cells"]) == [[0, 0, 5], [1, 0, 2], [1, 1, 7]]
