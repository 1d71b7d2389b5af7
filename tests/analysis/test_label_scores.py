"""The scores of multi-label data, against scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evalsheet
from evalsheet import InputError
from support import get_model_json, parse_page

LABELS = ["edema", "mass", "nodule"]


def generate_scores(seed, size=200, label_count=3):
    """Return indicators of the actual labels, and scores with ties."""
    rng = np.random.default_rng(seed)
    y_true = rng.random((size, label_count)) < rng.uniform(0.2, 0.5, label_count)
    scores = 1 / (1 + np.exp(-rng.normal(1.6 * y_true - 0.8)))
    return y_true.astype(int), scores.round(2)


def build_frame(y_true, scores, prefix="p_"):
    actual = ["|".join(np.array(LABELS)[row == 1]) for row in y_true]
    columns = {prefix + label: column for label, column in zip(LABELS, scores.T, strict=True)}
    return pd.DataFrame({"id": range(len(actual)), "actual": actual, **columns})


def assert_matches_scikit_learn(record, y_true, scores, threshold=0.5, weights=None):
    y_pred = scores >= threshold
    expected_overall = {
        "macro_average_precision": metrics.average_precision_score(y_true, scores, sample_weight=weights),
        "macro_roc_auc": metrics.roc_auc_score(y_true, scores, sample_weight=weights),
        "micro_f1": metrics.f1_score(y_true, y_pred, average="micro", sample_weight=weights),
        "exact_match": metrics.accuracy_score(y_true, y_pred, sample_weight=weights),
    }
    assert {key: record["overall"][key]["value"] for key in expected_overall} == pytest.approx(
        expected_overall
    )
    for key, compute_score in [
        ("roc_auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
    ]:
        expected = compute_score(y_true, scores, average=None, sample_weight=weights)
        assert [entry[key]["value"] for entry in record["per_class"].values()] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_arrays_agree_with_scikit_learn(seed):
    y_true, scores = generate_scores(seed, label_count=2 + 2 * seed)
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(y_true)) if seed % 2 else None
    indicators = y_true.astype(bool) if seed % 3 else y_true
    result = evalsheet.evaluate(indicators, scores=scores, threshold=0.4, sample_weight=weights)
    assert_matches_scikit_learn(get_model_json(result), y_true, scores, 0.4, weights)


@pytest.mark.parametrize("layout", ["p_", "", "list", "mapping", "logit_"])
def test_files_agree_with_scikit_learn(tmp_path, layout):
    y_true, scores = generate_scores(1)
    options = {}
    if layout == "logit_":
        scores, options = 8 * scores - 4, {"threshold": 0}
    frame = build_frame(y_true, scores, layout)
    if layout == "list":
        frame = frame[["id", "actual"]].assign(scores=list(map(json.dumps, scores.tolist())))
        options = {"labels": LABELS}
    elif layout == "mapping":
        cells = [json.dumps(dict(zip(LABELS, row, strict=True))) for row in scores.tolist()]
        frame = frame[["id", "actual"]].assign(scores=cells)
    frame.to_csv(tmp_path / "scores.csv", index=False)
    record = get_model_json(evalsheet.read(tmp_path / "scores.csv", multilabel="|", **options))
    assert_matches_scikit_learn(record, y_true, scores, options.get("threshold", 0.5))


def test_frames_are_matched_by_column_name():
    y_true, scores = generate_scores(2)
    score_frame = pd.DataFrame(scores, columns=LABELS)[LABELS[::-1]]
    result = evalsheet.evaluate(pd.DataFrame(y_true, columns=LABELS), scores=score_frame)
    assert_matches_scikit_learn(get_model_json(result), y_true, scores)


def test_list_of_one_probability_matrix_for_each_label():
    y_true, scores = generate_scores(9)
    matrices = [np.column_stack([1 - column, column]) for column in scores.T]
    assert_matches_scikit_learn(get_model_json(evalsheet.evaluate(y_true, scores=matrices)), y_true, scores)


def test_predictions_are_kept_unless_a_threshold_is_set():
    y_true, scores = generate_scores(3)
    y_pred = (scores >= 0.7).astype(int)
    for options, threshold in [({}, 0.7), ({"threshold": 0.2}, 0.2)]:
        result = evalsheet.evaluate(y_true, y_pred, scores=scores, **options)
        assert_matches_scikit_learn(get_model_json(result), y_true, scores, threshold)


def test_label_without_samples_has_false_positives_and_no_average_precision():
    y_true, scores = generate_scores(4)
    y_true[:, 1] = 0
    record = get_model_json(evalsheet.read(build_frame(y_true, scores), multilabel="|"))
    assert record["per_class"]["mass"]["fp"] == (scores[:, 1] >= 0.5).sum()
    expected = metrics.average_precision_score(y_true[:, ::2], scores[:, ::2])
    assert record["overall"]["macro_average_precision"]["value"] == pytest.approx(expected)


def test_models_with_different_predicted_sets_share_their_codes(tmp_path):
    y_true, scores = generate_scores(5, size=12)
    scores_by_name = {"a": scores, "b": scores[:, ::-1]}
    for name, model_scores in scores_by_name.items():
        build_frame(y_true, model_scores).to_csv(tmp_path / f"{name}.csv", index=False)
    result = evalsheet.read([tmp_path / "a.csv", tmp_path / "b.csv"], multilabel="|")
    for record in result.to_dict()["models"]:
        assert_matches_scikit_learn(record, y_true, scores_by_name[record["name"]])
    assert len({model.task.label_sets for model in result._analysis.models}) == 1


def test_standard_error_of_map_agrees_with_the_jackknife():
    y_true, scores = generate_scores(6, size=150)
    replicates = [
        metrics.average_precision_score(np.delete(y_true, row, 0), np.delete(scores, row, 0))
        for row in range(len(y_true))
    ]
    expected = np.sqrt((len(y_true) - 1) * np.var(replicates))
    record = get_model_json(evalsheet.evaluate(y_true, scores=scores))
    assert record["overall"]["macro_average_precision"]["se"] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("scale", "options", "message"),
    [
        (1, {"threshold": "youden"}, "multi-label"),
        (1, {"threshold": 3}, "from 0 to 1"),
        (9, {}, "threshold="),
    ],
)
def test_unusable_threshold_is_refused(scale, options, message):
    y_true, scores = generate_scores(7)
    with pytest.raises(InputError, match=message):
        evalsheet.read(build_frame(y_true, scale * scores), multilabel="|", **options)


def test_report_has_curves_and_derives_map(tmp_path):
    y_true, scores = generate_scores(8, size=60)
    path = evalsheet.evaluate(y_true, scores=scores).save(tmp_path / "report.html", lang="en")
    section = parse_page(path).find_first(id="ranking")
    assert len(section.find_all("figure")) >= 2
    assert section.find_all(id="macro_average_precision")
    assert "Hand and Till" not in parse_page(path).text
