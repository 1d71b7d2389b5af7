"""Ordinary files that must be read, and printouts that have lost their counts."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import evalsheet
from evalsheet.errors import InputError
from support import format_csv, get_cell_counts, get_model_json

EXPECTED_COUNTS = {("no", "no"): 30, ("no", "yes"): 6, ("yes", "no"): 4, ("yes", "yes"): 20}
PROSE = "## Notes\n\n- One line, of prose.\n" * 40
PIPE_TABLE = "| actual \\ predicted | no | yes |\n|---|--:|--:|\n| no | 30 | 6 |\n| yes | 4 | 20 |\n"
LARGE_MATRIX = np.eye(70, dtype=int) * 40 + 1


@pytest.mark.parametrize(
    ("content", "file_name"),
    [
        (PROSE + PIPE_TABLE, "notes.txt"),
        (f'{PROSE * 30}"An open quote\n\n{PIPE_TABLE}', "README.md"),
        (
            "| a | b |\n|---|---|\n| x | y |\n\n```\n     no  yes\nno   30    6\nyes   4   20\n```\n",
            "README.md",
        ),
        ("Confusion matrix\n       no  yes\nno  |  30    6\nyes |   4   20\n", "log.txt"),
        ("    | no yes\n----+-------\n no | 30   6\nyes |  4  20\n", "log.txt"),
        ("    | no yes\n----|-------\n no | 30   6\nyes |  4  20\n", "log.txt"),
        ("    │ no yes\n────┼───────\n no │ 30   6\nyes │  4  20\n", "log.txt"),
        ("actual  no  yes\nno |  30  6\nyes |  4  20\n", "log.txt"),
        ("        Predicted\nActual  no  yes\nno|  30  6\nyes|  4  20\n", "log.txt"),
    ],
    ids=range(9),
)
def test_printed_matrix_is_found(content, file_name, read_content):
    assert get_cell_counts(read_content(content, file_name, rows="actual")) == EXPECTED_COUNTS


def test_leftover_labels_under_a_matrix_add_no_column(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [[None, "no", "yes"], ["no", 30, 6], ["yes", 4, 20], [], [], [None, None, "no", "yes"]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "matrix.xlsx")
    assert get_cell_counts(evalsheet.read(tmp_path / "matrix.xlsx", rows="actual")) == EXPECTED_COUNTS


def test_outcome_keys_may_repeat_their_abbreviation(read_content):
    counts = {"true_negative_TN": 30, "false_positive_FP": 6, "FN_false_negative": 4, "true_positive_TP": 20}
    positive_class = get_model_json(read_content(json.dumps(counts)))["per_class"]["positive"]
    assert [positive_class[key] for key in ("tn", "fp", "fn", "tp")] == [30, 6, 4, 20]


def test_classified_label_names_the_predictions(read_content):
    result = read_content("Classified Label,True Label\na,a\na,b\nb,b\n")
    assert get_cell_counts(result) == {("a", "a"): 1, ("b", "a"): 1, ("b", "b"): 1}


@pytest.mark.parametrize("rows", [["1,1", "2,other", "other,other"], ["1,1", "2,1", "unknown,2"]])
def test_three_rows_may_mix_words_and_numbers(rows, read_content):
    result = read_content("\n".join(["actual,predicted", *rows]))
    assert get_cell_counts(result) == {tuple(row.split(",")): 1 for row in rows}


@pytest.mark.parametrize(
    "content",
    [
        str(LARGE_MATRIX),
        f"Confusion matrix:\n{LARGE_MATRIX!r}",
        f"Confusion matrix:\n{LARGE_MATRIX.astype(float)}",
        pd.DataFrame(LARGE_MATRIX).to_string(max_rows=10, max_cols=10),
        pd.DataFrame(LARGE_MATRIX).to_string(max_rows=10),
    ],
    ids=range(5),
)
def test_truncated_matrix_is_refused(content, read_content):
    with pytest.raises(InputError, match="set_printoptions"):
        read_content(content, rows="actual")


@pytest.mark.parametrize("content", ["[[1.23e+06 3.46e+03]\n [8.00e+00 9.31e+05]]", "1.23E+11,35\n8,931\n"])
def test_rounded_counts_are_refused(content, read_content):
    with pytest.raises(InputError, match="rounded"):
        read_content(content, rows="actual")


@pytest.mark.parametrize(
    "content",
    [format_csv([[f"{count:.18e}" for count in row] for row in ([1e5, 3], [2, 7])]), "1e+05,3\n2,7\n"],
)
def test_exact_scientific_notation_is_read(content, read_content):
    assert get_model_json(read_content(content, rows="actual"))["n"] == 100_012


@pytest.mark.parametrize(
    "content",
    [
        "Mean IoU: 0.71\n\nClass   IoU   Dice\nroad   0.81   0.89\nroof   0.61   0.76\n",
        '{"accuracy": 0.9, "f1": 0.8}',
    ],
)
def test_rates_without_counts_are_named_as_the_cause(content, read_content):
    with pytest.raises(InputError, match="rates, but no counts"):
        read_content(content)


def test_metric_column_beside_scores_is_no_table_of_rates(read_content):
    result = read_content("label,score,iou\n1,0.9,0.5\n0,0.2,0.6\n1,0.4,0.7\n0,0.1,0.8\n")
    assert get_model_json(result)["n"] == 4
