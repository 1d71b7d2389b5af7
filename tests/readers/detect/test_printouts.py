"""Detection of a confusion matrix in other tools' printouts, logs and workbooks."""

import json

import openpyxl
import pytest

import evalsheet
from evalsheet.errors import AmbiguousInputError
from support import get_cell_counts

LOG_LINES = "epoch 1 loss 0.52\nepoch 2 loss 0.31\n"
NAMED_AXES = {
    "caret": "Confusion Matrix and Statistics\n\n          Reference\nPrediction no yes\n       no  30   4\n"
    "       yes  6  20\n\n   Accuracy : 0.8333\n     95% CI : (0.7148, 0.9171)\n      Kappa : 0.6575\n",
    "RapidMiner": "accuracy: 83.33%\nConfusionMatrix:\nTrue:\tno\tyes\nno:\t30\t4\nyes:\t6\t20\n"
    "kappa: 0.658\n",
    "RapidMiner's table": ",true no,true yes,class precision\npred. no,30,4,88.24%\n"
    "pred. yes,6,20,76.92%\nclass recall,83.33%,83.33%,\n",
    "SPSS": "Classification Table,,,\n,Predicted,,\nObserved,no,yes,Percentage Correct\n"
    "no,30,6,83.3\nyes,4,20,83.3\nOverall Percentage,,,83.3\n",
    "rates beside": ",Predicted,,,Accuracy,83.33\nActual,no,yes,,Precision,76.92\n"
    "no,30,6,,Recall,83.33\nyes,4,20,,F1,80.0\n",
    "rates below": "actual \\ predicted,no,yes\nno,30,6\nyes,4,20\n,,\nSensitivity,0.8333,\n"
    "Specificity,0.8333,\n",
    "a total with an unrecognised name": "actual \\ predicted,no,yes,Banyaknya\nno,30,6,36\nyes,4,20,24\n",
    "a rate before the total": "actual \\ predicted,no,yes,PA,N\nno,30,6,83,36\nyes,4,20,83,24\nUA,88,77,,\n",
    "with percentages": "actual \\ predicted,no,yes\nno,30 (83.3%),6 (16.7%)\nyes,4 (16.7%),20 (83.3%)\n",
    "Spark's crosstab": "actual_predicted,yes,no\nyes,20,4\nno,6,30\n",
    "a crosstab in a log": LOG_LINES * 300
    + "Predicted  no  yes\nActual\nno         30    6\nyes         4   20\n"
    + LOG_LINES,
    "four counts in JSON": '{"test": {"TP": 20, "FP": 6, "FN": 4, "TN": 30, "f1": 0.8}}',
    "four counts in a row": "tn,fp,fn,tp\n30,6,4,20\n",
    "four counts in a log": "done\nTP: 20  FP: 6\nFN: 4  TN: 30\n",
}
UNNAMED_AXES = {
    "a list in a log": LOG_LINES + "[0.1 0.9]\nConfusion matrix: [[30  6]\n [ 4 20]]\n",
    "bare rows in a log": LOG_LINES + "Confusion matrix:\n30 6\n4 20\nfinished\n",
    "a list in a cell": 'metric,value\naccuracy,0.83\nmatrix,"[[30, 6], [4, 20]]"\n',
    "deep in JSON": '{"run": {"scores": [0.1], "eval": {"counts": [[30, 6], [4, 20]]}}}',
    "objects in JSON": '{"no": {"no": 30, "yes": 6}, "yes": {"no": 4, "yes": 20}}',
}
WEKA_TEMPLATE = "=== {} ===\n\n  a  b   <-- classified as\n {} |  a = no\n  4 20 |  b = yes\n\n"
MULTIPLE_MATRICES = {
    "Weka": (WEKA_TEMPLATE.format("Training", "36  0") + WEKA_TEMPLATE.format("Test", "30  6"), "test"),
    "JSON": (json.dumps({"train_cm": [[36, 0], [4, 20]], "test_cm": [[30, 6], [4, 20]]}), "test"),
    "side by side": ("actual,no,yes,,actual,no,yes\nno,36,0,,no,30,6\nyes,4,20,,yes,4,20\n", "2"),
    "stacked": ("36,0\n4,20\n\n30,6\n4,20\n", "2"),
    "one row per model": ("model,TP,FP,FN,TN\nold,20,0,4,36\nnew,20,6,4,30\n", "new"),
}


def list_counts(result):
    return [count for _, count in sorted(get_cell_counts(result).items())]


@pytest.mark.parametrize("name", NAMED_AXES)
def test_matrix_with_named_axes_needs_no_options(name, read_content):
    assert list_counts(read_content(NAMED_AXES[name])) == [30, 6, 4, 20]


@pytest.mark.parametrize("name", UNNAMED_AXES)
def test_matrix_with_unnamed_axes_requires_rows_option(name, read_content):
    with pytest.raises(AmbiguousInputError, match="--rows"):
        read_content(UNNAMED_AXES[name])
    assert list_counts(read_content(UNNAMED_AXES[name], rows="actual")) == [30, 6, 4, 20]


@pytest.mark.parametrize("name", MULTIPLE_MATRICES)
def test_multiple_matrices_require_matrix_option(name, read_content):
    content, selector = MULTIPLE_MATRICES[name]
    with pytest.raises(AmbiguousInputError, match=r"(?s)2 matrices.*--matrix 1.*--matrix 2"):
        read_content(content, rows="actual")
    assert list_counts(read_content(content, rows="actual", matrix=selector)) == [30, 6, 4, 20]


def test_ambiguous_joined_corner_requires_rows_option(read_content):
    with pytest.raises(AmbiguousInputError, match="--rows"):
        read_content("label_prediction,0,1\n0,30,6\n1,4,20\n")


def write_workbook(path, value_by_address):
    """Save a 2 × 2 matrix at `path`, with the cells in `value_by_address` overwritten."""
    workbook = openpyxl.Workbook()
    for row in (["actual \\ predicted", "a", "b"], ["a", 50, 3], ["b", 7, 40]):
        workbook.active.append(row)
    for address, value in value_by_address.items():
        workbook.active[address] = value
    workbook.save(path)
    return path


@pytest.mark.parametrize("cell", ["#REF!", "=1+2"])
def test_error_cell_or_uncalculated_formula_raises(cell, tmp_path):
    with pytest.raises(evalsheet.InputError, match=r"row 2.*error"):
        evalsheet.read(write_workbook(tmp_path / "book.xlsx", {"C2": cell}))


def test_oversized_sheet_error_names_last_cell(tmp_path):
    with pytest.raises(evalsheet.InputError, match="CQ1048576"):
        evalsheet.read(write_workbook(tmp_path / "book.xlsx", {"CQ1048576": " "}))
