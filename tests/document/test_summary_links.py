"""The headlines of an ordinal report, and cross-references to sections that were left out."""

import numpy as np
from sklearn import metrics

import evalsheet
from support import ABC, PATIENTS


def test_ordinal_headlines_have_weighted_kappa_and_mean_absolute_error(render_page):
    rng = np.random.default_rng(0)
    y_true = rng.integers(5, size=200)
    y_pred = np.clip(y_true + rng.integers(-2, 3, size=200), 0, 4)
    root = render_page(evalsheet.evaluate(y_true, y_pred, ordinal=True))
    values = {
        item.find_first("dt").text: item.find_first("dd").text
        for item in root.find_first(class_name="headlines").children
    }
    expected_kappa = metrics.cohen_kappa_score(y_true, y_pred, weights="quadratic")
    assert values["Quadratic weighted kappa"] == f"{expected_kappa:.3f}"
    assert values["Mean absolute error"] == f"{metrics.mean_absolute_error(y_true, y_pred):.3f}"


def test_cross_references_to_omitted_sections_are_dropped(render_page):
    result = evalsheet.from_matrix(ABC, rows="actual")
    assert render_page(result).find_all(class_name="see")
    assert not render_page(result, sections="summary").find_all(class_name="see")
    scored_result = evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a)
    assert "ring marks" not in render_page(scored_result, sections="decisions").text
    assert "ring follows" not in render_page(scored_result, sections="scores").text
