"""Token-level metrics of an entity task."""

import pytest
from sklearn.metrics import precision_recall_fscore_support

import evalsheet
from support import get_model_json


def test_json_has_token_metrics_equal_to_scikit_learn():
    actual = ["B-PER", "I-PER", "O", "B-LOC", "O", "O", "B-LOC", "I-LOC"]
    predicted = ["B-PER", "O", "O", "B-PER", "B-LOC", "B-PER", "B-LOC", "I-LOC"]
    entity_tags = ["B-PER", "I-PER", "B-LOC", "I-LOC"]
    expected = precision_recall_fscore_support(actual, predicted, labels=entity_tags, average="micro")
    tokens = get_model_json(evalsheet.evaluate([actual], [predicted], entities=True))["tokens"]
    assert [tokens[name]["value"] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
