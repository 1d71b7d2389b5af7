"""Workbooks are stripped of their stored results, edited, and recalculated by LibreOffice."""

import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest
from sklearn import metrics

import evalsheet
from support import ABC, MARKUP_LABELS, STUDIES, expand_matrix, generate_matrix

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
EDITED_MATRICES = {
    "other counts": [[7, 1, 0], [3, 19, 4], [2, 2, 11]],
    "an empty row": [[7, 1, 2], [0, 0, 0], [2, 2, 11]],
    "an empty column": [[7, 0, 2], [3, 0, 4], [2, 0, 11]],
    "an absent class": [[7, 0, 2], [0, 0, 0], [2, 0, 11]],
    "one cell": [[7, 0, 0], [0, 0, 0], [0, 0, 0]],
    "nothing": [[0, 0, 0]] * 3,
}
EDITED_AREAS = [700, 200, 100]
RESULT_BUILDERS = {
    **STUDIES,
    "label sets": lambda: evalsheet.evaluate([["a", "b"], ["b"], [], ["c"]], [["a"], ["b", "c"], [], ["c"]]),
    "many classes": lambda: evalsheet.evaluate(
        np.arange(500) % 103, np.arange(500) ** 2 % 103, labels=range(103)
    ),
    "empty classes": lambda: evalsheet.from_matrix(
        generate_matrix(3), rows="actual", totals="keep", ordinal=True, undefined="skip"
    ),
}
REFERENCE_FUNCTIONS = {
    "Precision": metrics.precision_score,
    "Recall": metrics.recall_score,
    "F1 score": metrics.f1_score,
    "Jaccard index": metrics.jaccard_score,
}


def find_first_count_cell(book):
    """Return the top left cell of the matrix ABC in `book`."""
    return next(cell for row in book.active for cell in row if cell.value == ABC[0][0])


def write_matrix(corner, matrix):
    """Overwrite the cells from `corner` with the counts in `matrix`."""
    for (row, column), count in np.ndenumerate(matrix):
        corner.offset(row, column).value = int(count)


def save_edited_matrices(directory):
    """Save a stripped workbook for each of EDITED_MATRICES and each value of `undefined`."""
    for undefined in ("zero", "skip"):
        result = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C", ordinal=True, undefined=undefined)
        book = openpyxl.load_workbook(result.save(directory / "start.xlsx"))
        corner = find_first_count_cell(book)
        for name, matrix in EDITED_MATRICES.items():
            write_matrix(corner, matrix)
            book.save(directory / f"stripped/{name} {undefined}.xlsx")


def save_edited_map(directory):
    """Save a map's stripped workbook with other counts and areas."""
    result = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C", areas="A=1,B=2,C=3")
    book = openpyxl.load_workbook(result.save(directory / "start.xlsx"))
    corner = find_first_count_cell(book)
    write_matrix(corner, EDITED_MATRICES["other counts"])
    # The areas are below the matrix and its row of totals.
    write_matrix(corner.offset(len(ABC) + 1, 0), [EDITED_AREAS])
    book.save(directory / "stripped/another map.xlsx")


@pytest.fixture(scope="module")
def workbook_directory(tmp_path_factory):
    """A directory with `built`, `stripped` and `recalculated`. Saving with openpyxl strips stored results."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice Calc")
    directory = tmp_path_factory.mktemp("workbooks")
    (directory / "stripped").mkdir()
    for name, build_result in RESULT_BUILDERS.items():
        path = build_result().save(directory / f"built/{name}.xlsx")
        openpyxl.load_workbook(path).save(directory / f"stripped/{name}.xlsx")
    save_edited_matrices(directory)
    save_edited_map(directory)
    profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    arguments = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        directory / "recalculated",
    ]
    subprocess.run([*arguments, *(directory / "stripped").iterdir()], check=True, capture_output=True)
    return directory


def read_cell_values(path):
    book = openpyxl.load_workbook(path, data_only=True)
    return {
        (sheet.title, cell.coordinate): cell.value
        for sheet in book
        for row in sheet
        for cell in row
        if cell.value is not None
    }


def read_rows_by_name(path):
    return {
        row[0]: row[2:]
        for row in openpyxl.load_workbook(path, data_only=True).active.iter_rows(values_only=True)
    }


@pytest.mark.parametrize("undefined", ["zero", "skip"])
@pytest.mark.parametrize("name", list(EDITED_MATRICES)[:4])
def test_edited_matrix_recalculates_to_scikit_learn_values(name, undefined, workbook_directory):
    rows, labels = (
        read_rows_by_name(workbook_directory / f"recalculated/{name} {undefined}.xlsx"),
        expand_matrix(EDITED_MATRICES[name]),
    )
    for title, score in REFERENCE_FUNCTIONS.items():
        zero_division = np.nan if undefined == "skip" and title != "Jaccard index" else 0
        assert rows[title][3:6] == pytest.approx(
            [
                score(*labels, average=kind, zero_division=zero_division)
                for kind in ("macro", "micro", "weighted")
            ]
        )
    recalls = metrics.recall_score(*labels, labels=range(3), average=None, zero_division=np.nan)
    assert list(rows["Recall"][:3]) == [
        "undefined: this class does not occur in the data" if np.isnan(recall) else pytest.approx(recall)
        for recall in recalls
    ]
    tables = metrics.multilabel_confusion_matrix(*labels)[:, 0]
    assert rows["Specificity"][3:5] == pytest.approx(
        [np.mean(tables[:, 0] / tables.sum(1)), tables[:, 0].sum() / tables.sum()]
    )
    expected = {
        "Accuracy": metrics.accuracy_score(*labels),
        "Balanced accuracy": metrics.balanced_accuracy_score(*labels),
        "Cohen’s kappa": metrics.cohen_kappa_score(*labels),
        "Matthews correlation coefficient": metrics.matthews_corrcoef(*labels),
        "Quadratic weighted kappa": metrics.cohen_kappa_score(*labels, labels=range(3), weights="quadratic"),
        "Mean absolute error": metrics.mean_absolute_error(*labels),
    }
    assert {title: rows[title][0] for title in expected} == pytest.approx(expected)


def test_edited_map_counts_and_areas_are_reweighted(workbook_directory):
    rows, counts = (
        read_rows_by_name(workbook_directory / "recalculated/another map.xlsx"),
        np.array(EDITED_MATRICES["other counts"]),
    )
    areas = counts / counts.sum(axis=0) * EDITED_AREAS
    assert rows["Area"][:3] == pytest.approx(areas.sum(axis=1))
    assert rows["Recall"][:3] == pytest.approx(areas.diagonal() / areas.sum(axis=1))


def test_fold_mean_and_standard_deviation_are_formulas(tmp_path):
    actual, folds = np.arange(30) % 3, np.arange(30) // 10
    predicted = np.where(np.isin(np.arange(30), [0, 10, 11, 20, 21, 22]), (actual + 1) % 3, actual)
    path = evalsheet.evaluate(actual, predicted, folds=folds).save(tmp_path / "report.xlsx")
    rows = {
        row[1]: row[2]
        for row in openpyxl.load_workbook(path, data_only=True).active.iter_rows(values_only=True)
    }
    assert (rows["Mean"], rows["Standard deviation"]) == pytest.approx((0.8, 0.1))
    assert any(str(cell.value).startswith("=STDEV(") for cell in openpyxl.load_workbook(path).active["C"])


def test_no_cell_is_an_error_and_undefined_cells_state_their_reason(workbook_directory):
    for path in (workbook_directory / "recalculated").iterdir():
        assert not [
            value for value in read_cell_values(path).values() if str(value).startswith(("#", "Err:"))
        ], path.name
    assert (
        read_rows_by_name(workbook_directory / "recalculated/one cell zero.xlsx")["Cohen’s kappa"][0]
        == "undefined: only one class is present and predicted"
    )
    assert read_rows_by_name(workbook_directory / "recalculated/other counts zero.xlsx")[
        "Positive likelihood ratio"
    ][0] == pytest.approx(7 / 8 / (5 / 41))


@pytest.mark.parametrize("name", RESULT_BUILDERS)
def test_stored_results_equal_recalculated_results(name, workbook_directory):
    stored = read_cell_values(workbook_directory / f"built/{name}.xlsx")
    assert read_cell_values(workbook_directory / f"recalculated/{name}.xlsx") == {
        cell: value if isinstance(value, str) else pytest.approx(value, abs=1e-9, rel=1e-9)
        for cell, value in stored.items()
    }


def test_only_inputs_are_constants_and_other_numbers_are_marked_as_stored(tmp_path):
    sheet = openpyxl.load_workbook(STUDIES["decisions"]().save(tmp_path / "report.xlsx")).active
    numbers = [cell for row in sheet for cell in row if cell.data_type == "n" and cell.value is not None]
    stored = {
        sheet.cell(cell.row, 1).value for cell in numbers if sheet.cell(cell.row, 2).value == "Stored value"
    }
    assert {"Area under the ROC curve", "Brier score"} <= stored and not {
        "Expected cost",
        "Net benefit",
    } & stored
    # Four counts and four costs.
    assert sum(sheet.cell(cell.row, 2).value != "Stored value" for cell in numbers) == 8


def test_formulas_are_short_and_use_only_portable_functions(tmp_path):
    result = evalsheet.from_matrix(ABC, rows="actual", ordinal=True, undefined="skip")
    rows = {
        row[0]: row
        for row in openpyxl.load_workbook(result.save(tmp_path / "report.xlsx")).active.iter_rows(
            values_only=True
        )
    }
    assert re.fullmatch(r'=IF\((C\d+)\+(C\d+)=0,"undefined: [^"]+",\1/\(\1\+\2\)\)', rows["Precision"][2])
    used = {
        name
        for row in rows.values()
        for cell in row
        if str(cell).startswith("=")
        for name in re.findall(r"([A-Z.]+)\(", cell)
    }
    assert used <= {
        "ABS",
        "COLUMN",
        "COUNTIFS",
        "IF",
        "ISTEXT",
        "MAX",
        "ROW",
        "SQRT",
        "SUM",
        "SUMIFS",
        "SUMPRODUCT",
    }


def test_labels_and_model_names_are_written_as_text(tmp_path):
    models = dict.fromkeys(["=a/b'", "x" * 40, "X" * 41, "History"], MARKUP_LABELS[::-1])
    book = openpyxl.load_workbook(evalsheet.evaluate(MARKUP_LABELS, models).save(tmp_path / "report.xlsx"))
    assert book.sheetnames == ["Comparison", "=a_b_", "x" * 31, "X" * 26 + " (2)", "History (2)"]
    assert {cell.value for row in book.worksheets[1] for cell in row if cell.data_type == "s"} >= set(
        MARKUP_LABELS
    )
