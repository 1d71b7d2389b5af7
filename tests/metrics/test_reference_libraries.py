"""Count-based metrics, compared with scikit-learn and PyCM."""

from functools import partial

import numpy as np
import pycm
import pytest
from sklearn import metrics

import evalsheet
from support import expand_matrix, generate_matrix, get_model_json

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
parametrize_seed = pytest.mark.parametrize("seed", range(40))
SKLEARN_SCORERS = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "fbeta": partial(metrics.fbeta_score, beta=2),
    "jaccard": metrics.jaccard_score,
}
PYCM_NAMES = {
    "tp": "TP",
    "fp": "FP",
    "fn": "FN",
    "tn": "TN",
    "support": "P",
    "precision": "PPV",
    "recall": "TPR",
    "specificity": "TNR",
    "npv": "NPV",
    "f1": "F1",
    "fbeta": "F2",
    "fpr": "FPR",
    "fnr": "FNR",
    "fdr": "FDR",
    "for": "FOR",
    "accuracy": "ACC",
    "balanced_accuracy": "AUC",
    "prevalence": "PRE",
    "jaccard": "J",
    "mcc": "MCC",
    "youden": "Y",
    "markedness": "MK",
    "gmean": "GM",
    "lr_pos": "PLR",
    "lr_neg": "NLR",
}
PYCM_UNDEFINED = "None"


def get_overall_values(result):
    return {metric_id: entry["value"] for metric_id, entry in get_model_json(result)["overall"].items()}


def compute_overall_values(y_true, y_pred, **options):
    labels = sorted({*y_true, *y_pred})
    return get_overall_values(evalsheet.evaluate(y_true, y_pred, labels=labels, **options))


def convert_to_label_sets(indicator_matrix):
    labels = np.array(list("abcd"))
    return [list(labels[row]) for row in indicator_matrix]


@parametrize_seed
def test_overall_metrics_match_scikit_learn(seed):
    y_true, y_pred = expand_matrix(generate_matrix(seed))
    expected = {
        "accuracy": metrics.accuracy_score(y_true, y_pred),
        "error_rate": metrics.zero_one_loss(y_true, y_pred),
        "balanced_accuracy": metrics.balanced_accuracy_score(y_true, y_pred),
        "kappa": metrics.cohen_kappa_score(y_true, y_pred),
    }
    for metric_id, scorer in SKLEARN_SCORERS.items():
        for average in ("macro", "micro", "weighted"):
            expected[f"{average}_{metric_id}"] = scorer(y_true, y_pred, average=average)
    values = compute_overall_values(y_true, y_pred)
    assert {metric_id: values[metric_id] for metric_id in expected} == pytest.approx(expected)
    if len(set(y_pred)) > 1:
        assert values["mcc"] == pytest.approx(metrics.matthews_corrcoef(y_true, y_pred))
    else:
        assert values["mcc"] is None


@parametrize_seed
def test_skipping_undefined_values_matches_scikit_learn(seed):
    y_true, y_pred = expand_matrix(generate_matrix(seed))
    values = compute_overall_values(y_true, y_pred, undefined="skip")
    for metric_id in ("precision", "recall"):
        for average in ("macro", "weighted"):
            expected = SKLEARN_SCORERS[metric_id](y_true, y_pred, average=average, zero_division=np.nan)
            assert values[f"{average}_{metric_id}"] == pytest.approx(expected)


@parametrize_seed
def test_class_metrics_and_undefined_values_match_pycm(seed):
    matrix = generate_matrix(seed)
    nested_counts = {index: dict(enumerate(row)) for index, row in enumerate(matrix.tolist())}
    reference = pycm.ConfusionMatrix(matrix=nested_counts)
    model = get_model_json(evalsheet.from_matrix(matrix, rows="actual", totals="keep"))
    for label, entries in model["per_class"].items():
        for metric_id, pycm_name in PYCM_NAMES.items():
            entry = entries[metric_id]
            value = entry["value"] if isinstance(entry, dict) else entry
            expected = reference.class_stat[pycm_name][int(label)]
            assert value == (None if expected == PYCM_UNDEFINED else pytest.approx(expected)), metric_id
        expected_odds_ratio = reference.DOR[int(label)]
        if expected_odds_ratio != PYCM_UNDEFINED:
            assert entries["dor"]["value"] == pytest.approx(expected_odds_ratio)
    assert model["overall"]["no_information_rate"]["value"] == pytest.approx(reference.NIR)
    assert model["baseline"]["p"] == pytest.approx(reference.PValue, abs=1e-9)


@parametrize_seed
def test_ordinal_metrics_match_scikit_learn(seed):
    matrix = generate_matrix(seed)
    y_true, y_pred = expand_matrix(matrix)
    values = get_overall_values(evalsheet.from_matrix(matrix, rows="actual", ordinal=True, totals="keep"))
    for weights in ("linear", "quadratic"):
        expected = metrics.cohen_kappa_score(y_true, y_pred, weights=weights, labels=np.arange(len(matrix)))
        assert values[f"kappa_{weights}"] == pytest.approx(expected)
    assert values["mae"] == pytest.approx(metrics.mean_absolute_error(y_true, y_pred))
    assert values["within_one"] == pytest.approx(np.mean(np.abs(np.subtract(y_true, y_pred)) <= 1))


@parametrize_seed
def test_multilabel_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y_true = rng.random((40, 4)) < 0.4
    y_pred = y_true ^ (rng.random(y_true.shape) < 0.2)
    expected = {
        "exact_match": metrics.accuracy_score(y_true, y_pred),
        "hamming_loss": metrics.hamming_loss(y_true, y_pred),
    }
    for average in ("samples", "micro", "macro", "weighted"):
        expected[f"{average}_f1"] = metrics.f1_score(y_true, y_pred, average=average)
    label_sets = (convert_to_label_sets(y_true), convert_to_label_sets(y_pred))
    indicator_matrices = (y_true.astype(int), y_pred.astype(int))
    for inputs in (label_sets, indicator_matrices):
        values = get_overall_values(evalsheet.evaluate(*inputs))
        assert {metric_id: values[metric_id] for metric_id in expected} == pytest.approx(expected)


def test_large_counts_do_not_overflow():
    model = get_model_json(evalsheet.from_matrix(np.array([[9, 1], [1, 9]]) * 10**12, rows="actual"))
    assert model["overall"]["mcc"]["value"] == model["per_class"]["0"]["mcc"]["value"] == 0.8


def test_declared_class_without_samples_is_listed_but_not_averaged():
    y_true = list("aabb")
    y_pred = list("abbb")
    model = get_model_json(evalsheet.evaluate(y_true, y_pred, labels=["a", "b", "c"]))
    assert model["per_class"]["c"]["support"] == 0
    expected = metrics.f1_score(y_true, y_pred, average="macro")
    assert model["overall"]["macro_f1"]["value"] == pytest.approx(expected)
