"""The confidence of a multi-label model in its errors."""

import numpy as np

from ..data.arrays import FloatArray
from ..data.evaluation import Evaluation
from ..data.scores import Scores
from ..data.tasks import MultilabelTask


def score_label_errors(evaluation: Evaluation, scores: Scores) -> tuple[FloatArray, FloatArray]:
    """Return each row's score of its most confidently wrong label, and its margin over the threshold.

    Without a known threshold, the margin is measured from the middle of the range of the scores.
    """
    task = evaluation.task
    assert isinstance(task, MultilabelTask)
    values = scores.values
    threshold = evaluation.threshold.value if evaluation.threshold else (values.min() + values.max()) / 2
    is_predicted = task.membership_matrix[evaluation.predicted]
    is_wrong = is_predicted != task.membership_matrix[evaluation.actual]
    margins = np.where(is_wrong, np.where(is_predicted, values - threshold, threshold - values), -np.inf)
    cells = np.arange(len(values)), margins.argmax(axis=1)
    return values[cells], margins[cells]
