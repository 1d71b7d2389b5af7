"""The artists that each chart adds to its Axes."""

import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.patches import PathPatch
from sklearn.calibration import calibration_curve
from sklearn.metrics import auc, average_precision_score, precision_recall_fscore_support, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import evalsheet
from evalsheet.figures.charts import Waffles
from evalsheet.figures.palette import LIGHT_COLOURS
from evalsheet.figures.render import plot_chart
from evalsheet.figures.style import ChartStyle
from evalsheet.figures.text_grid import TextGrid
from evalsheet.formula.numerals import Numerals
from evalsheet.i18n.fonts import Fonts
from support import ABC, expand_matrix

RESULT = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C")
RNG = np.random.default_rng(0)
Y_TRUE = RNG.integers(2, size=120)
Y_PROB = (0.6 * RNG.random(120) + 0.35 * Y_TRUE).round(3)


def get_texts(labels):
    return [label.get_text() for label in labels]


def convert_to_strip_values(ax, strip_index, x_coordinates):
    """Return the values at `x_coordinates`, interpolated between the ticks of one dot plot strip."""
    strip_ticks = np.floor(ax.get_xticks()) == strip_index
    tick_values = np.array(get_texts(ax.get_xticklabels()), dtype=float)
    return np.interp(x_coordinates, ax.get_xticks()[strip_ticks], tick_values[strip_ticks])


def test_heatmap_shades_and_labels_each_cell_with_actual_classes_as_rows():
    ax = RESULT.plot("matrix")
    assert ax.collections[0].get_array().tolist() == ABC
    text_by_position = {item.position: item.text for grid in ax.findobj(TextGrid) for item in grid.items}
    assert [[int(text_by_position[column, row]) for column in range(3)] for row in range(3)] == ABC
    assert get_texts(ax.get_yticklabels()) == ["A", "B", "C", "Total"]
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Actual", "Predicted")


def test_dot_plot_draws_each_value_and_its_interval():
    ax = RESULT.plot("classes")
    marker_coordinates = [line.get_xdata() for line in ax.lines if len(line.get_xdata())]
    precision, recall, f1, _ = precision_recall_fscore_support(*expand_matrix(ABC), average=None)
    for strip_index, expected in enumerate([precision, recall, f1]):
        values = convert_to_strip_values(ax, strip_index, marker_coordinates[strip_index])
        assert values == pytest.approx(expected)

    recall_index = 1
    interval_collections = [artist for artist in ax.collections if isinstance(artist, LineCollection)]
    segments = np.array(interval_collections[recall_index].get_segments())
    expected_limits = proportion_confint(np.diag(ABC), np.sum(ABC, axis=1), method="wilson")
    limits = convert_to_strip_values(ax, recall_index, segments[:, :, 0].T)
    assert limits == pytest.approx(np.array(expected_limits))


@pytest.mark.parametrize(("kind", "compute_area"), [("roc", roc_auc_score), ("pr", average_precision_score)])
def test_area_under_drawn_curve_equals_its_metric(kind, compute_area):
    curve = evalsheet.evaluate(Y_TRUE, scores=Y_PROB).plot(kind).lines[1]
    assert auc(*curve.get_data()) == pytest.approx(compute_area(Y_TRUE, Y_PROB))


def test_calibration_curve_connects_its_bins():
    observed, predicted = calibration_curve(Y_TRUE, Y_PROB - 1e-9, n_bins=10, strategy="uniform")
    curve = evalsheet.evaluate(Y_TRUE, scores=Y_PROB).plot("calibration").lines[1]
    assert np.array(curve.get_data()) == pytest.approx(np.array([predicted, observed]), abs=1e-6)


def test_large_matrix_is_drawn_as_one_square_per_cell_and_one_marker_per_class():
    matrix = np.diag(np.arange(10, 50))
    matrix[3, 30] = 13
    result = evalsheet.from_matrix(matrix, rows="actual", labels=[f"c{index}" for index in range(40)])
    overview = result.plot("matrix")
    assert set(get_texts(overview.get_yticklabels())[:2]) == {"c3", "c30"}
    paths = [patch.get_path() for patch in overview.patches if isinstance(patch, PathPatch)]
    assert sum(len(path.to_polygons()) for path in paths) == 41
    assert [26, pytest.approx(2 / 3)] in result.plot("f1-by-support").lines[0].get_xydata().tolist()


def test_waffle_has_a_filled_marker_for_each_correct_prediction():
    style = ChartStyle(LIGHT_COLOURS, Fonts(), Numerals())
    correct, incorrect = plot_chart(Waffles([("title", 76)], ("right", "wrong")), style).lines
    assert (len(correct.get_xdata()), len(incorrect.get_xdata())) == (76, 24)
    assert incorrect.get_markerfacecolor() == LIGHT_COLOURS["paper"]
    assert correct.get_markerfacecolor() != LIGHT_COLOURS["paper"]


@pytest.mark.parametrize("prefix", ["Diabetic retinopathy", "x" * 200])
@pytest.mark.parametrize("kind", ["matrix", "classes"])
def test_long_labels_stay_distinct(prefix, kind):
    labels = [f"{prefix} ({grade} NPDR)" for grade in ("mild", "moderate", "severe")]
    ax = evalsheet.from_matrix(ABC, rows="actual", labels=labels).plot(kind)
    assert len(set(get_texts(ax.get_yticklabels())[:3])) == 3
    if kind == "matrix":
        assert len(set(get_texts(ax.get_xticklabels())[:3])) == 3


@pytest.mark.parametrize(("suffix", "signature"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_chart_is_drawn_on_existing_axes(suffix, signature, tmp_path):
    figure = Figure()
    left_ax, right_ax = figure.subplots(1, 2)
    assert RESULT.plot("matrix", ax=left_ax, lang="ja") is left_ax
    assert left_ax.get_xlabel() == "予測"
    assert not right_ax.findobj(TextGrid)
    path = tmp_path / f"figure.{suffix}"
    figure.savefig(path)
    assert path.read_bytes().startswith(signature)


def test_unavailable_chart_raises_input_error():
    with pytest.raises(evalsheet.InputError, match="no figure 'roc'"):
        RESULT.plot("roc")


def test_curves_of_several_models_share_one_figure():
    scores = {"a": Y_PROB, "b": Y_PROB[::-1]}
    predictions = {name: y_prob >= 0.5 for name, y_prob in scores.items()}
    ax = evalsheet.evaluate(Y_TRUE, predictions, scores=scores).plot("roc")
    expected = [roc_auc_score(Y_TRUE, y_prob) for y_prob in scores.values()]
    assert [auc(*line.get_data()) for line in ax.lines[1:]] == pytest.approx(expected)


def test_decision_curve_draws_model_treat_all_and_treat_none():
    ax = evalsheet.evaluate(Y_TRUE, scores=Y_PROB, threshold=0.3).plot("decision")
    model_line, treat_all_line, treat_none_line, _ = ax.lines
    thresholds = model_line.get_xdata()
    odds = thresholds / (1 - thresholds)
    y_pred = thresholds[:, None] <= Y_PROB
    expected = (y_pred * Y_TRUE).mean(axis=1) - (y_pred * (1 - Y_TRUE)).mean(axis=1) * odds
    assert model_line.get_ydata() == pytest.approx(expected)
    assert treat_all_line.get_ydata() == pytest.approx(Y_TRUE.mean() - (1 - Y_TRUE.mean()) * odds)
    assert not treat_none_line.get_ydata().any()


def test_figure_is_registered_with_pyplot_only_in_a_notebook(monkeypatch):
    pyplot.close("all")
    RESULT.plot("matrix")
    assert not pyplot.get_fignums()
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert RESULT.plot("matrix").figure is pyplot.gcf()
    pyplot.close("all")


def test_uninstalled_font_is_skipped(monkeypatch, tmp_path):
    missing_font = FontEntry(str(tmp_path / "missing.ttf"), name="A removed font")
    monkeypatch.setattr(fontManager, "ttflist", [missing_font, *fontManager.ttflist])
    ax = evalsheet.from_matrix(ABC, rows="actual", labels=["ᚠ", "b", "c"]).plot("matrix")
    assert get_texts(ax.get_yticklabels())[:3] == ["ᚠ", "b", "c"]
