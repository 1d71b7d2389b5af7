"""Ambiguous and invalid inputs: each raises a specific error, and the suggested option resolves it."""

import json
import unicodedata
import zipfile

import pandas as pd
import pytest

import evalsheet
from evalsheet.readers.formats import workbooks
from support import get_cell_counts, get_model_json

HEADER = "actual,predicted\n"
# The file content, the message pattern, the options that resolve it, and the resulting sample count.
AMBIGUOUS_INPUTS = {
    "orientation": (",a,b\na,5,1\nb,2,7\n", "--rows actual", {"rows": "predicted"}, 15),
    "unknown columns": ("foo,bar\na,a\nb,a\n", "'foo', 'bar'", {"actual": "foo", "predicted": "bar"}, 2),
    "two candidates": ("gold,truth,pred\na,a,a\nb,a,a\nb,b,b\n", "--actual", {"actual": "gold"}, 3),
    "no header": ("a,a\nb,a\na,b\n", "--no-header", {"no_header": True, "actual": "1", "predicted": "2"}, 3),
    "empty label": (HEADER + "a,a\nb,\nb,b\n", "(?s)line 3.*--missing", {"missing": "drop"}, 2),
    "empty label kept": (HEADER + "a,a\nb,\nb,b\n", "--missing", {"missing": "class"}, 3),
    "case": (HEADER + "A,a\na,a\nb,b\n", "--similar-labels", {"similar_labels": "merge"}, 3),
    "nothing in common": (HEADER + "cat,0\ndog,1\n", "none in common", {"labels": "0=cat,1=dog"}, 2),
    "off by one": (HEADER + "1,0\n2,1\n3,2\n" * 4, "off by one", {"labels": "0,1,2,3"}, 12),
    "splits": ("split," + HEADER + "train,a,a\ntest,a,b\ntest,b,b\n", "--where", {"where": "split=test"}, 2),
    "splits pooled": ("split," + HEADER + "train,a,a\ntest,a,b\ntest,b,b\n", "--pool", {"pool": True}, 3),
    "models": ("arm," + HEADER + "x,a,a\ny,a,b\ny,b,b\nx,b,b\n", "--model", {"model": "arm"}, 2),
    "joined labels": (HEADER + "a|b,a\nb,b\n", "--multilabel", {"multilabel": "|"}, 2),
    "encoding": (
        (HEADER + "猫,猫\n犬,猫\n").encode("cp932"),
        "cp932.*cp949.*utf-16",
        {"encoding": "cp932"},
        2,
    ),
    "inexact totals": ("actual,a,b,Total\na,50,10,60\nb,20,70,91\n", "--totals", {"totals": "drop"}, 150),
    "unknown scored class": ("actual,score\ncat,0.2\ndog,0.9\n", "--positive", {"positive": "dog"}, 2),
    "inverted score": (
        "actual,p_negative\n0,0.9\n1,0.2\n",
        "other class's",
        {"positive": "0", "score": "p_negative"},
        2,
    ),
    "ambiguous count column": (
        "id,n," + HEADER + "1,5,a,a\n2,7,a,a\n3,1,b,b\n",
        "--no-count",
        {"no_count": True},
        3,
    ),
}
# The file content and the message pattern.
INVALID_INPUTS = {
    "empty": ("", "empty"),
    "only a header": (HEADER, "only a header"),
    "truncated row": (HEADER + "a,a\nb\nb,b\n", "line 3.*truncated"),
    "extra cell": (HEADER + "a,a\nb,b,c\nb,b\n", "line 3.*3 cells"),
    "open quote": (HEADER + 'a,a\n"b,b\nb,b\n', "line 3.*quote"),
    "proportions": ("actual,a,b\na,0.9,0.1\nb,0.25,0.75\n", "proportions"),
    "text in a matrix": ("actual,a,b,c\na,9,n/a,1\nb,2,7,1\nc,1,1,5\n", "'n/a' is not a count"),
    "text in a JSON matrix": (
        '{"labels": ["a", "b"], "matrix": [["n/a", 1], [2, 7]]}',
        "'n/a' is not a count",
    ),
    "missing count": ("actual,a,b\na,9,\nb,0,7\n", "line 2: a cell of the matrix has no count"),
    "missing diagonal count": ("actual,a,b\na,9,1\nb,2,\n", "line 3: a cell of the matrix has no count"),
    "negative": ("actual,a,b\na,9,-1\nb,2,7\n", "'-1' is not a count"),
    "ids": (HEADER + "".join(f"row{i},a\n" for i in range(40)), "like ids"),
    "regression": (HEADER + "".join(f"{i}.5,{i}.25\n" for i in range(40)), "continuous"),
    "long label": (HEADER + "a" * 501 + ",b\nb,b\n", "limit of 500"),
    "too many classes": (HEADER + "".join(f"c{i},c{i}\n" for i in range(25_001)), "25,000"),
    "deep JSON": ('{"a":{"b":' * 2500 + "1" + "}}" * 2500, "limit"),
    "unequal lists": ('{"y_true": [1, 0, 1], "y_pred": [1, 0]}', "differ in length"),
}


@pytest.mark.parametrize("name", AMBIGUOUS_INPUTS)
def test_ambiguous_input_raises_until_resolved_by_option(name, read_content):
    content, message, options, sample_count = AMBIGUOUS_INPUTS[name]
    with pytest.raises(evalsheet.InputError, match=message):
        read_content(content)
    assert get_model_json(read_content(content, **options))["n"] == sample_count


@pytest.mark.parametrize("name", INVALID_INPUTS)
def test_invalid_input_raises_with_specific_message(name, read_content):
    with pytest.raises(evalsheet.InputError, match=INVALID_INPUTS[name][1]):
        read_content(INVALID_INPUTS[name][0])


@pytest.mark.parametrize(
    ("rows", "message"), [("1,a\n1,b\n", "repeated: '1'"), ("1,a\n3,b\n", "not in .*'3'")]
)
def test_truth_join_requires_one_to_one_ids(rows, message, read_content, write_file):
    with pytest.raises(evalsheet.InputError, match=message):
        read_content("id,label\n" + rows, truth=write_file("id,label\n1,a\n2,b\n", "solution.csv"))


def test_truth_join_matches_differently_named_id_columns_by_value(read_content, write_file):
    truth = write_file("id,label\n1,a\n2,b\n", "solution.csv")
    assert get_cell_counts(read_content("pid,prediction\n2,b\n1,a\n", truth=truth)) == {
        ("a", "a"): 1,
        ("b", "b"): 1,
    }
    with pytest.raises(evalsheet.InputError, match="its ids are in 'image_id'"):
        read_content("image_id,prediction\nx2,b\nx1,a\n", truth=truth)


def test_two_candidate_sheets_require_sheet_option(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as workbook:
        for name, repeat_count in (("dev", 2), ("final", 3)):
            pd.DataFrame({"actual": [1, 2] * repeat_count, "predicted": [1, 1] * repeat_count}).to_excel(
                workbook, sheet_name=name
            )
    with pytest.raises(evalsheet.InputError, match="sheet="):
        evalsheet.read(path)
    assert get_cell_counts(evalsheet.read(path, sheet="final")) == {("1", "1"): 3, ("2", "1"): 3}


def test_workbook_over_uncompressed_size_limit_raises(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 10**6)
    with zipfile.ZipFile(path := tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/worksheets/sheet1.xml", b" " * (10**6 + 1))
    with pytest.raises(evalsheet.InputError, match="limit of 1 MB"):
        evalsheet.read(path)


@pytest.mark.parametrize(
    ("rows", "options", "classes"),
    [
        ("1.0,1\n02,02\n3.10,3.10\n", {}, ["1", "02", "3.10"]),
        ("c10,c2\nc2,c10\n", {}, ["c2", "c10"]),
        ("Cat,cat\nDog,dog.\n", {}, ["Cat", "Dog"]),
        (f"고양이,{unicodedata.normalize('NFD', '고양이')}\n개, 개 \n", {}, ["개", "고양이"]),
        ("True,1\nFalse,0\n", {}, ["False", "True"]),
        ("0,0\n2,2\n", {"labels": "ant,bee,cow"}, ["ant", "bee", "cow"]),
        ("b,a\na,a\n", {"labels": "b,a"}, ["b", "a"]),
        ("T-shirt/top,Coat\nCoat,Coat\n", {}, ["Coat", "T-shirt/top"]),
    ],
)
def test_labels_are_normalised_and_ordered(rows, options, classes, read_content):
    assert get_model_json(read_content(HEADER + rows, **options))["classes"] == classes


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ("0 1", "1"),
        ("ya tidak", "ya"),
        ("음성 양성", "양성"),
        ("陽性 陰性", "陽性"),
        ("ham spam", None),
        ("1 2", None),
    ],
)
def test_positive_class_is_inferred_only_from_polar_labels(labels, positive):
    assert get_model_json(evalsheet.evaluate(labels.split(), labels.split()))["positive"] == positive


def test_generated_labels_have_no_positive_class():
    assert get_model_json(evalsheet.from_matrix([[5, 1], [2, 7]], rows="actual"))["positive"] is None


def test_empty_pivot_table_cells_are_zero(read_content):
    assert get_cell_counts(
        read_content("# Saved: today\n# By: us\nactual \\ predicted,a,b\na,9,\nb,2,7\n")
    ) == {
        ("a", "a"): 9,
        ("b", "a"): 2,
        ("b", "b"): 7,
    }


def test_unprintable_labels_produce_valid_html_and_json(read_content, render_page, tmp_path):
    result = read_content(r'{"y_true": ["a\u0000", "\ud800"], "y_pred": ["a\u0000", "a\u0000"]}')
    assert json.loads(result.save(tmp_path / "numbers.json").read_bytes()) == result.to_dict()
    assert r"\ud800" in render_page(result).find_first(id="classes").text


def test_class_named_total_is_kept(read_content):
    assert get_model_json(read_content("actual,Partial,Total\nPartial,9,2\nTotal,1,30\n"))["classes"] == [
        "Partial",
        "Total",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "actual,p_1,p_0\n0,0.1,0.9\n0,0.6,0.4\n1,0.35,0.65\n1,0.8,0.2\n",
        "actual,prediction\n0,0.1\n0,0.6\n1,0.35\n1,0.8\n",
        "actual;prob\n0;0,1\n0;0,6\n1;0,35\n1;0,8\n",
        "actual,probability\n0,10%\n0,60%\n1,35.0%\n1,80%\n",
        "actual,predicted,score\n0,0,0.9\n0,1,0.6\n1,0,0.65\n1,1,0.8\n",
    ],
)
def test_score_column_formats_give_equal_metrics(content, read_content):
    model_json = get_model_json(read_content(content))
    assert model_json["per_class"]["1"]["roc_auc"]["value"] == 0.75
    assert model_json["overall"]["brier"]["value"] == pytest.approx((0.01 + 0.36 + 0.4225 + 0.04) / 4)


def test_comment_in_json_lines_raises_invalid_json(read_content):
    with pytest.raises(evalsheet.InputError, match="line 1: invalid JSON"):
        read_content('// exported\n{"actual": "a", "predicted": "b"}\n', "results.jsonl")


def test_sheet_without_a_workbook_is_refused(read_content):
    with pytest.raises(evalsheet.InputError, match="--sheet needs a workbook"):
        read_content("actual,predicted\na,a\nb,a\n", sheet="Results")
