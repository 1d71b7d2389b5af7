"""`cross_validate` against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, model_selection
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB

import evalsheet
from support import get_model_json

FEATURES, LABELS = datasets.make_classification(150, 5, flip_y=0.2, random_state=0)
PATIENTS = np.arange(150) // 3
ESTIMATORS = {"bayes": GaussianNB(), "ridge": RidgeClassifier()}


@pytest.mark.parametrize(
    ("cv", "groups", "expected_design"),
    [
        (model_selection.KFold(4), None, {"folds": 4}),
        (3, None, {"folds": 3}),
        (model_selection.GroupKFold(3), PATIENTS, {"folds": 3, "clusters": 50}),
        (model_selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), None, {"runs": 2}),
    ],
)
def test_means_equal_those_of_scikit_learn(cv, groups, expected_design):
    result = evalsheet.cross_validate(ESTIMATORS, FEATURES, LABELS, cv=cv, groups=groups)
    assert result.to_dict()["models"][0]["design"].items() >= {"samples": 150, **expected_design}.items()
    metric_ids = ["accuracy", "balanced_accuracy", "roc_auc"]
    for name, estimator in ESTIMATORS.items():
        expected = model_selection.cross_validate(
            estimator, FEATURES, LABELS, cv=cv, groups=groups, scoring=metric_ids
        )
        for metric_id in metric_ids:
            assert result.metrics[f"{name}/{metric_id}"] == pytest.approx(
                expected[f"test_{metric_id}"].mean()
            )


def test_misclassified_rows_have_the_index_of_the_features():
    frame = pd.DataFrame(FEATURES, index=np.arange(150) + 1000)
    result = evalsheet.cross_validate(GaussianNB(), frame, LABELS, by={"site": PATIENTS % 2})
    predicted = model_selection.cross_val_predict(GaussianNB(), frame, LABELS)
    assert sorted(result.get_misclassified().index) == frame.index[predicted != LABELS].tolist()
    assert list(get_model_json(result)["groups"]["site"]) == ["0", "1"]
