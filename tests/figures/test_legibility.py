"""Tick counts, overlapping labels and the size of the confusion matrix."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import evalsheet
from support import ABC, PATIENTS

RNG = np.random.default_rng(0)
SKEWED_MATRIX = np.diag(np.geomspace(2_000, 400_000, 40).astype(int)) + 1
RESULT_BUILDERS = {
    "binary": lambda: evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a, threshold=0.3),
    "multiclass": lambda: evalsheet.evaluate(np.arange(140) % 7, scores=RNG.dirichlet([1] * 7, 140)),
    "percent": lambda: evalsheet.from_matrix(ABC, rows="actual", labels="jahe,kunyit,lengkuas", percent=True),
    "skewed": lambda: evalsheet.from_matrix(SKEWED_MATRIX, rows="actual"),
}


def list_overlapping_texts(figure):
    """Return the pairs of visible texts that are less than 1 pt apart."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent(renderer).padded(0.5)) for text in texts]
    return [(a, b) for (a, a_box), (b, b_box) in combinations(boxes, 2) if a_box.overlaps(b_box)]


@pytest.mark.parametrize(
    ("result_name", "kind", "language"),
    [
        ("binary", "roc", "id"),
        ("binary", "calibration", "ja"),
        ("binary", "decision", "ko"),
        ("multiclass", "roc", "id"),
        ("percent", "classes", "id"),
        ("percent", "matrix", "ja"),
        ("skewed", "f1-by-support", "en"),
    ],
)
def test_labels_do_not_touch(result_name, kind, language):
    assert list_overlapping_texts(RESULT_BUILDERS[result_name]().plot(kind, lang=language).figure) == []


def test_each_strip_of_a_dot_plot_has_at_least_four_ticks():
    ax = evalsheet.from_matrix(ABC, rows="actual").plot("classes")
    assert len(ax.get_xticks()) >= 3 * 4


@pytest.mark.parametrize("class_count", [2, 3, 5, 10])
def test_confusion_matrix_is_at_least_7_cm_wide(class_count):
    ax = evalsheet.from_matrix(np.eye(class_count, dtype=int) + 1, rows="actual").plot("matrix")
    assert ax.get_position().width * ax.figure.get_figwidth() * 2.54 >= 7


def test_single_curve_has_six_ticks_on_each_axis():
    ax = RESULT_BUILDERS["binary"]().plot("roc")
    assert (len(ax.get_xticks()), len(ax.get_yticks())) == (6, 6)
