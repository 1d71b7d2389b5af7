"""`evaluate`: the Result of arrays with one entry for each sample."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack

from ..config.build_config import ReportConfig
from ..readers.arguments import SampleArrays, build_samples_table
from ..readers.formats.python_objects import find_index
from ..readers.study import read_table
from .argument_types import Values
from .boundary import expose_keywords, parse_settings
from .keywords import ArrayKeywords
from .misclassified import RowSource
from .result import Result
from .scopes import ARRAY_SCOPE


@expose_keywords(ARRAY_SCOPE)
def evaluate(
    y_true: Values,
    y_pred: Values | Mapping[str, Values] | None = None,
    *,
    scores: Values | Mapping[Any, Any] | None = None,
    groups: Values | Mapping[str, Values] | None = None,
    sample_weight: Values | None = None,
    clusters: Values | None = None,
    strata: Values | None = None,
    runs: Values | None = None,
    folds: Values | None = None,
    ids: Values | None = None,
    test_set: Values | None = None,
    period: Values | None = None,
    period_unit: Literal["day", "week", "month", "quarter", "year"] | None = None,
    examples: Values | Mapping[str, Values] | None = None,
    **settings: Unpack[ArrayKeywords],
) -> Result:
    """Evaluate predictions, or scores, against the true labels.

    Args:
        y_true: The true labels, one-hot rows, label sets or lists of B-/I- tags.
        y_pred: The predictions, or a dict or DataFrame of them by model.
        scores: The positive class's score, or one column for each class, or a dict of those by model.
        groups: The subgroups to break the results down by, or a dict of them by name. A name such as
            "age:40,65" gives ranges. scikit-learn's `groups` are `clusters` here.
        sample_weight: The weight of each sample.
        clusters: Which samples belong together, such as a patient's. They widen the intervals.
        strata: The strata that were sampled apart.
        runs: The seed or repeat of each prediction.
        folds: The cross-validation fold of each prediction.
        ids: Which rows are the same sample, across runs, folds or test sets.
        test_set: The test set of each sample. Each is reported apart.
        period: The date of each sample. Each period is reported apart.
        period_unit: The length of a period. Default: "month".
        examples: What to publish of the misclassified samples, or a dict of such arrays by name.

    Returns:
        The Result, which a notebook displays as the report.

    Raises:
        InputError: An argument is invalid or ambiguous.

    Example:
        >>> evalsheet.evaluate(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"]).metrics["accuracy"]
        0.75
    """
    raw_metadata, options = parse_settings(settings)
    design = {
        "sample_weight": sample_weight,
        "clusters": clusters,
        "strata": strata,
        "runs": runs,
        "folds": folds,
        "ids": ids,
        "test_set": test_set,
        "period": period,
    }
    design = {name: values for name, values in design.items() if values is not None}
    arrays = SampleArrays(y_true, y_pred, scores, groups, examples, design, period_unit)
    table, schema = build_samples_table(arrays, options)
    index = find_index(
        {
            "y_true": y_true,
            "y_pred": y_pred,
            "scores": scores,
            "groups": groups,
            "examples": examples,
            **design,
        }
    )
    row_source = RowSource(table, schema, index)
    return Result(read_table(table, schema), ReportConfig((), options), raw_metadata, row_source)
