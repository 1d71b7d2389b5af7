"""`cross_validate`: from scikit-learn estimators to a Result. No other module imports scikit-learn."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
lazy import pandas
lazy from sklearn import model_selection
lazy from sklearn.utils import _safe_indexing, get_tags

from ..data.arrays import IntArray
from ..errors import InputError
from ..readers.formats.python_objects import convert_arrow_objects, find_index, is_pandas, mark_positional
from ..readers.limits import MAX_GROUPS
from .argument_types import Values
from .arrays import evaluate
from .boundary import expose_keywords
from .keywords import ArrayKeywords
from .result import Result
from .scopes import CROSS_VALIDATION_SCOPE

_DEFAULT_FOLD_COUNT = 5

# The indices of the training rows and of the test rows.
type _Split = tuple[IntArray, IntArray]


@expose_keywords(CROSS_VALIDATION_SCOPE)
def cross_validate(
    estimators: Any,
    X: Any,
    y: Values,
    *,
    cv: Any = None,
    groups: Values | None = None,
    by: Values | Mapping[str, Values] | None = None,
    sample_weight: Values | None = None,
    examples: Values | Mapping[str, Values] | None = None,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
    **settings: Unpack[ArrayKeywords],
) -> Result:
    """Cross-validate scikit-learn classifiers on the same splits, and evaluate their test predictions.

    Args:
        estimators: An estimator, or a dict of them by name. Each is cloned for each split.
        X: The features.
        y: The true labels.
        cv: A number of folds, a splitter, or pairs of training and test indices. Default: 5 folds. A number
            gives stratified folds, which keep each of `groups` whole.
        groups: Which samples belong together, such as a patient's. They are the clusters of the intervals.
        by: The subgroups to break the results down by, or a dict of them by name.
        sample_weight: The weight of each sample in the metrics. To weight the fit, use `params`.
        examples: What to publish of the misclassified samples, or a dict of such arrays by name.
        n_jobs: The number of fits to run in parallel.
        params: The keywords of each estimator's `fit`.

    Returns:
        The Result. Its `metrics` are means over the folds. Splits whose test sets overlap are runs.

    Raises:
        InputError: An argument is invalid or ambiguous.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> round(evalsheet.cross_validate(GaussianNB(), *load_iris(return_X_y=True)).metrics["accuracy"], 3)
        0.953
    """
    if not isinstance(estimators, Mapping):
        estimators = {type(estimators).__name__: estimators}
    if not (estimators and all(hasattr(estimator, "predict") for estimator in estimators.values())):
        raise InputError("estimators", "expected a classifier.", "Pass one, or a dict of them by name.")
    labels = convert_arrow_objects(y)
    index = find_index(
        {
            "X": X,
            "y": labels,
            "groups": groups,
            "by": by,
            "sample_weight": sample_weight,
            "examples": examples,
        }
    )
    labels = labels if is_pandas(labels) else np.asarray(labels)
    splits = _build_splits(cv, X, labels, groups)
    test_rows = np.concatenate([test for _, test in splits])

    predictions, scores = {}, {}
    for name, estimator in estimators.items():
        fitted_estimators = model_selection.cross_validate(
            estimator,
            X,
            labels,
            cv=splits,
            scoring=_skip_scoring,
            n_jobs=n_jobs,
            params=params and dict(params),
            return_estimator=True,
            error_score="raise",
        )["estimator"]
        fits = [
            (fitted, _select_test_features(fitted, X, split))
            for fitted, split in zip(fitted_estimators, splits, strict=True)
        ]
        predictions[name] = np.concatenate([fitted.predict(features) for fitted, features in fits])
        if labels.ndim == 1 and (class_scores := _predict_scores(fits, np.unique(labels))):
            scores[name] = class_scores

    def select_test_rows(values: Any, name: str) -> Any:
        return _select_rows(convert_arrow_objects(values), test_rows, len(labels), name)

    # The index lets `get_misclassified` refer to the rows of `X`.
    y_true = (pandas.Series if labels.ndim == 1 else pandas.DataFrame)(labels).iloc[test_rows]
    y_true.attrs.clear()
    y_true.index = pandas.Index(test_rows) if index is None else index[test_rows]
    folds = np.repeat(np.arange(1, len(splits) + 1), [len(test) for _, test in splits])
    has_repeats = len(np.unique(test_rows)) < len(test_rows)
    # Leave-one-out and the like have no meaningful value for a fold, so their predictions are pooled.
    has_folds = has_repeats or len(splits) <= min(MAX_GROUPS, len(test_rows) - 1)
    result: Result = inspect.unwrap(evaluate)(
        y_true,
        predictions,
        scores=scores or None,
        groups=select_test_rows(by, "by"),
        sample_weight=select_test_rows(sample_weight, "sample_weight"),
        clusters=select_test_rows(groups, "groups"),
        examples=select_test_rows(examples, "examples"),
        folds=folds if has_folds else None,
        ids=test_rows if has_repeats else None,
        **settings,
    )
    return result


def _skip_scoring(estimator: Any, features: Any, labels: Any) -> float:
    """Stand in for the scorer, which would predict every test set a second time."""
    return 0.0


def _build_splits(cv: Any, features: Any, labels: Any, groups: Any) -> list[_Split]:
    """Return the splits once, so that all estimators share them even if `cv` shuffles without a seed."""
    if groups is not None and (cv is None or isinstance(cv, int | np.integer)):
        splitter_type = (
            model_selection.StratifiedGroupKFold if labels.ndim == 1 else model_selection.GroupKFold
        )
        cv = splitter_type(cv or _DEFAULT_FOLD_COUNT)
    splitter = model_selection.check_cv(cv, labels, classifier=True)
    positions = np.arange(len(labels))
    return [(positions[train], positions[test]) for train, test in splitter.split(features, labels, groups)]


def _select_test_features(estimator: Any, features: Any, split: _Split) -> Any:
    """Return the test rows of `features`. A precomputed kernel keeps only the training columns."""
    train, test = split
    test_features = _safe_indexing(features, test)
    is_kernel = get_tags(estimator).input_tags.pairwise
    return _safe_indexing(test_features, train, axis=1) if is_kernel else test_features


def _predict_scores(fits: Sequence[tuple[Any, Any]], classes: Any) -> dict[Any, Any]:
    """Return the probabilities or else the decision values by class, or nothing if there are none."""
    if all(hasattr(estimator, "predict_proba") for estimator, _ in fits):
        # A class that is absent from a training set has probability 0.
        frames = [
            pandas.DataFrame(estimator.predict_proba(features), columns=estimator.classes_)
            for estimator, features in fits
        ]
        probabilities = np.concatenate([frame.reindex(columns=classes, fill_value=0) for frame in frames])
        return dict(zip(classes, probabilities.T, strict=True))
    has_values = all(
        hasattr(estimator, "decision_function")
        and len(estimator.classes_) == len(classes)
        # One-versus-one values belong to pairs of classes.
        and "ovo" not in [value for value in estimator.get_params().values() if isinstance(value, str)]
        for estimator, _ in fits
    )
    if not has_values:
        return {}
    values = np.concatenate([estimator.decision_function(features) for estimator, features in fits])
    return {classes[1]: values} if values.ndim == 1 else dict(zip(classes, values.T, strict=True))


def _select_rows(values: Any, rows: IntArray, sample_count: int, name: str) -> Any:
    """Return the `rows` of an array, or of each array in a mapping or DataFrame, without an index."""
    if values is None:
        return None
    if isinstance(values, Mapping) or (is_pandas(values) and values.ndim == 2):
        return {key: _select_rows(column, rows, sample_count, name) for key, column in values.items()}
    if len(values) != sample_count:
        message = f"the lengths differ: y has {sample_count:,}, {name} has {len(values):,}."
        raise InputError("", message, "Give each sample one entry in each array.")
    return mark_positional(pandas.Series(values).iloc[rows])
