"""The table of all misclassified samples."""

from collections.abc import Iterator

from ..analysis.model import ModelAnalysis
from ..analysis.study import Analysis


def iter_misclassified_rows(analysis: Analysis) -> Iterator[list[str | float]]:
    """Yield a header, then each model's misclassified rows in order of decreasing confidence.

    Of the input's other columns, only those that `--examples` names are included.
    """
    axis = analysis.study.test_set_axis
    axis_headings = [] if axis is None else ["period" if axis.is_periodic else "test_set"]
    yield [
        "model",
        *axis_headings,
        "actual",
        "predicted",
        "score",
        "count",
        *analysis.models[0].evaluation.examples,
    ]
    for model in analysis.models:
        yield from _iter_model_rows(model)


def _iter_model_rows(model: ModelAnalysis) -> Iterator[list[str | float]]:
    evaluation = model.evaluation
    labels = evaluation.task.code_labels
    row_indices, scores = model.matrix_views.misclassified
    for row_index in row_indices.tolist():
        score: str | float = "" if scores is None else float(f"{scores[row_index]:.6g}")
        yield [
            evaluation.name,
            *([] if evaluation.test_set is None else [evaluation.test_set]),
            labels[evaluation.actual[row_index]],
            labels[evaluation.predicted[row_index]],
            score,
            int(evaluation.count[row_index]),
            *(column.get_value(row_index) for column in evaluation.examples.values()),
        ]
