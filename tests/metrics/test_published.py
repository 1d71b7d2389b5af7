"""Metrics, compared with values printed in papers and by reference tools."""

import numpy as np
import pytest

import evalsheet
from support import get_model_json


def parse_approx(text):
    """Return a `pytest.approx` that matches any value that rounds to the decimal `text`."""
    decimal_places = len(text.partition(".")[2])
    return pytest.approx(float(text), abs=0.5001 * 10**-decimal_places)


def compute_positive_class_metrics(matrix, **options):
    result = evalsheet.from_matrix(matrix, rows="predicted", labels=["positive", "negative"], **options)
    return get_model_json(result)["per_class"]["positive"]


def test_wikipedia_screening_example():
    entries = compute_positive_class_metrics([[20, 180], [10, 1820]])
    published_values = {
        "prevalence": "0.0148",
        "accuracy": "0.9064",
        "precision": "0.10",
        "fdr": "0.900",
        "for": "0.0055",
        "npv": "0.9945",
        "recall": "0.667",
        "fnr": "0.333",
        "fpr": "0.090",
        "specificity": "0.91",
        "lr_pos": "7.41",
        "lr_neg": "0.366",
        "dor": "20.2",
        "f1": "0.174",
    }
    for metric_id, text in published_values.items():
        assert entries[metric_id]["value"] == parse_approx(text), metric_id


def test_epir_example_from_scott_2008():
    entries = compute_positive_class_metrics([[670, 202], [74, 640]], ci="exact")
    published_estimates = {
        "recall": ["0.90", "0.88", "0.92"],
        "specificity": ["0.76", "0.73", "0.79"],
        "lr_pos": ["3.75", "3.32", "4.24"],
    }
    for metric_id, texts in published_estimates.items():
        entry = entries[metric_id]
        assert [entry["value"], *entry["ci"]] == [parse_approx(text) for text in texts]


@pytest.mark.parametrize(
    ("successes", "trials", "method", "lower", "upper"),
    [
        (81, 263, "wilson", "0.2553", "0.3662"),
        (15, 148, "wilson", "0.0624", "0.1605"),
        (0, 20, "wilson", "0.0000", "0.1611"),
        (1, 29, "wilson", "0.0061", "0.1718"),
        (15, 148, "exact", "0.0578", "0.1617"),
        (0, 20, "exact", "0.0000", "0.1684"),
        (1, 29, "exact", "0.0009", "0.1776"),
    ],
)
def test_proportion_intervals_from_newcombe_1998(successes, trials, method, lower, upper):
    entries = compute_positive_class_metrics([[successes, 1], [trials - successes, 1]], ci=method)
    assert entries["recall"]["ci"] == [parse_approx(lower), parse_approx(upper)]


def test_kappa_and_its_variance_from_fleiss_cohen_and_everitt_1969():
    result = evalsheet.from_matrix([[106, 10, 4], [22, 28, 10], [2, 12, 6]], rows="actual")
    kappa = get_model_json(result)["overall"]["kappa"]
    assert kappa["value"] == parse_approx("0.429")
    lower, upper = kappa["ci"]
    assert upper - lower == pytest.approx(2 * 1.96 * 0.002885**0.5, rel=0.01)


def test_kappas_from_sas_output():
    result = evalsheet.from_matrix([[0, 4, 1], [0, 8, 0], [0, 1, 5]], rows="actual", ordinal=True)
    overall = get_model_json(result)["overall"]
    assert overall["kappa"]["value"] == parse_approx("0.4842")
    assert overall["kappa_linear"]["value"] == parse_approx("0.4701")


def test_cavo_paired_data_from_fagerland_lydersen_and_laake():
    pair_counts = [59, 6, 16, 80]
    predictions = {"b": np.repeat([1, 0, 1, 0], pair_counts), "a": np.repeat([1, 1, 0, 0], pair_counts)}
    (comparison,) = evalsheet.evaluate(np.ones(161, int), predictions).to_dict()["comparisons"]
    assert comparison["mcnemar"]["p"] == parse_approx("0.034690")
    difference = comparison["b_minus_a"]["accuracy"]
    assert difference["value"] == parse_approx("-0.0621")
    assert difference["ci"] == [parse_approx("-0.1186"), parse_approx("-0.0046")]


def test_averages_from_scikit_learn_user_guide():
    result = evalsheet.from_matrix([[2, 0, 0], [1, 0, 1], [0, 2, 0]], rows="actual", beta=0.5)
    overall = get_model_json(result)["overall"]
    # The guide truncates its values.
    published_prefixes = {
        "macro_precision": "0.22",
        "micro_recall": "0.33",
        "weighted_f1": "0.26",
        "macro_fbeta": "0.23",
    }
    for metric_id, prefix in published_prefixes.items():
        assert str(overall[metric_id]["value"]).startswith(prefix)


def test_average_precision_from_scikit_learn_user_guide():
    model = get_model_json(evalsheet.evaluate([0, 0, 1, 1], scores=[0.1, 0.4, 0.35, 0.8]))
    assert str(model["per_class"]["1"]["average_precision"]["value"]).startswith("0.83")


def test_log_loss_from_scikit_learn_user_guide():
    y_prob = [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.01, 0.99]]
    model = get_model_json(evalsheet.evaluate([0, 0, 1, 1], scores=y_prob))
    assert str(model["overall"]["log_loss"]["value"]).startswith("0.1738")
