"""The numbers, tables, figures and page of a `Result`."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import metrics

import evalsheet
from evalsheet.figures.text_grid import TextGrid
from support import ABC, expand_matrix

ORDER = np.random.default_rng(0).permutation(np.sum(ABC))
ACTUAL, PREDICTED = (np.array(labels)[ORDER] for labels in expand_matrix(ABC))
SITES = np.where(np.arange(len(ACTUAL)) < 70, "north", "south")


def compute_site_recalls(site):
    return metrics.recall_score(ACTUAL[site == SITES], PREDICTED[site == SITES], average=None)


def list_texts(axes):
    return {item.text for grid in axes.findobj(TextGrid) for item in grid.items}


def test_metrics_are_flat_floats_with_valid_keys():
    names = np.array(["cat", "a/b", "a_b"])
    values = evalsheet.evaluate(names[ACTUAL], names[PREDICTED]).metrics
    assert values["accuracy"] == pytest.approx(metrics.accuracy_score(ACTUAL, PREDICTED))
    expected = metrics.recall_score(ACTUAL, PREDICTED, average=None)
    assert [values[f"recall/{key}"] for key in ("cat", "a_b_", "a_b")] == pytest.approx(expected)
    assert {type(value) for value in values.values()} == {float}


@pytest.mark.parametrize(
    ("rule", "expected"), [(None, True), ("accuracy>=0.7", True), ("accuracy>=0.8", False)]
)
def test_passed_follows_the_requirements(rule, expected):
    assert evalsheet.evaluate(ACTUAL, PREDICTED, require=rule).passed is expected


def test_to_frame_keeps_every_test_set():
    result = evalsheet.evaluate(ACTUAL, {"old": PREDICTED, "new": ACTUAL}, test_set=SITES)
    frame = result.to_frame().sort_index()
    assert frame.index.names == ["model", "test_set", "class"]
    for site in ("north", "south"):
        assert frame.loc[("old", site), "recall"].tolist() == pytest.approx(compute_site_recalls(site))
        assert result.metrics[f"old/{site}/recall/0"] == pytest.approx(compute_site_recalls(site)[0])


def test_to_frame_has_overall_and_group_levels():
    result = evalsheet.evaluate(ACTUAL, PREDICTED, groups={"site": SITES})
    [row] = result.to_frame(intervals=True, level="overall").to_dict("records")
    assert row["mcc"] == pytest.approx(metrics.matthews_corrcoef(ACTUAL, PREDICTED))
    assert row["mcc_low"] < row["mcc"] < row["mcc_high"]
    group = result.to_frame(level="group").loc[("site", "north")]
    assert [group["n"], group["macro_recall"]] == pytest.approx([70, compute_site_recalls("north").mean()])


def test_get_misclassified_has_the_callers_index_and_the_most_confident_first():
    frame = pd.DataFrame(
        {"actual": [0, 1, 1, 0, 1], "score": [0.6, 0.1, 0.8, 0.2, 0.3], "text": list("vwxyz")}, list("abcde")
    )
    for result in (
        evalsheet.evaluate(frame.actual, scores=frame.score, examples=frame.text),
        evalsheet.read(frame, examples="text"),
    ):
        assert list(result.get_misclassified()["text"].items()) == [("b", "w"), ("e", "z"), ("a", "v")]


def test_get_misclassified_has_positions_for_arrays_and_refuses_a_matrix():
    errors = evalsheet.evaluate(ACTUAL, PREDICTED).get_misclassified()
    assert sorted(errors.index) == np.flatnonzero(ACTUAL != PREDICTED).tolist()
    with pytest.raises(evalsheet.InputError, match="only counts"):
        evalsheet.from_matrix(ABC, rows="actual").get_misclassified()


def test_get_misclassified_counts_the_rows_of_a_file(write_file):
    errors = evalsheet.read(write_file("actual,predicted\na,b\na,b\na,a\nb,b\n")).get_misclassified()
    assert errors.to_dict("records") == [{"actual": "a", "predicted": "b", "count": 2}]


def test_to_html_equals_the_saved_page(tmp_path):
    result = evalsheet.from_matrix(ABC, rows="actual", detail="brief")
    assert result.to_html("ja") == result.save(tmp_path / "page.html", "ja").read_text("utf-8")


@pytest.mark.parametrize("normalize", ["true", "pred", "all"])
def test_plot_normalizes_as_scikit_learn_does(normalize):
    axes = evalsheet.evaluate(ACTUAL, PREDICTED).plot(normalize=normalize)
    expected = metrics.confusion_matrix(ACTUAL, PREDICTED, normalize=normalize)
    assert {f"{value:.3f}" for value in expected.flat if value} <= list_texts(axes)


def test_plot_applies_cmap_and_saves_at_300_dpi(tmp_path):
    axes = evalsheet.from_matrix([[9, 0], [0, 9]], rows="actual").plot(cmap="Greens")
    axes.figure.savefig(tmp_path / "matrix.png")
    with Image.open(tmp_path / "matrix.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert (np.asarray(image) == matplotlib.colormaps["Greens"](1.0, bytes=True)).all(
            axis=2
        ).mean() > 0.05


def test_plot_keeps_text_legible_under_cmap():
    [grid] = evalsheet.from_matrix([[9, 1], [0, 8]], rows="actual").plot(cmap="viridis").findobj(TextGrid)
    colours = {item.position: item.style.get_color() for item in grid.items}
    assert (colours[0, 0], colours[0, 1]) == ("black", "white")


def test_plot_selects_a_test_set():
    axes = evalsheet.evaluate(ACTUAL, PREDICTED, test_set=SITES).plot(test_set="south", normalize="true")
    assert {f"{value:.3f}" for value in compute_site_recalls("south")} <= list_texts(axes)


def test_plot_states_that_folds_are_pooled():
    axes = evalsheet.evaluate(ACTUAL, PREDICTED, folds=np.arange(len(ACTUAL)) % 3).plot()
    assert [text.get_text() for text in axes.figure.texts] == ["pooled over 3 folds"]


def test_report_cites_the_misclassified_file_only_if_it_is_written(tmp_path):
    result = evalsheet.evaluate(["a", "b", "b"], ["a", "b", "a"], examples=["first", "second", "third"])
    page = result.to_html()
    assert "third" in page
    assert "misclassified.csv" not in page
    result.save(tmp_path, lang="en", format="html")
    assert "lists every error" in (tmp_path / "en" / "index.html").read_text("utf-8")
    assert "third" in (tmp_path / "misclassified.csv").read_text("utf-8")
