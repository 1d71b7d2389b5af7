"""scikit-learn's classification report and one-vs-rest tables, checked against the labels behind them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import classification_report, multilabel_confusion_matrix

import evalsheet
from evalsheet.errors import AmbiguousInputError
from support import ABC, expand_matrix, get_model_json

LABELS = ["brown spot", "healthy, young", "type 2"]
Y_TRUE, Y_PRED = expand_matrix(ABC, LABELS)
OTHER_Y_TRUE, OTHER_Y_PRED = expand_matrix([[60, 2, 3], [1, 46, 2], [2, 1, 34]], LABELS)
TEXT = classification_report(Y_TRUE, Y_PRED)
OTHER_TEXT = classification_report(OTHER_Y_TRUE, OTHER_Y_PRED)
OUTPUT_DICT = classification_report(Y_TRUE, Y_PRED, output_dict=True)
FRAME = pd.DataFrame(OUTPUT_DICT).T
# TP, FP and FN of each class of ABC.
EXPECTED_COUNTS = [[50, 11, 15], [40, 10, 9], [25, 15, 12]]
LABEL_SETS = np.random.default_rng(0).random((2, 40, 3)) < 0.4

FILES = {
    "text": ("report.txt", TEXT),
    "Windows text": ("report.txt", "\ufeff" + TEXT.replace("\n", "\r\n")),
    "late in a log": ("train.log", 'epoch 1, "loss 0.5\n' * 500 + f"Test set: {TEXT}\nseed 1 2 3 4\n"),
    "printed twice": ("report.txt", TEXT + TEXT),
    "code block": ("README.md", f"# Results\n\n```\n{TEXT}```\n"),
    "JSON": ("report.json", json.dumps(OUTPUT_DICT)),
    "nested JSON": (
        "run.json",
        json.dumps({"loss": [0.5, 0.4], "lr": [0.1], "test": {"report": OUTPUT_DICT}}),
    ),
    "text in JSON": ("run.json", json.dumps({"accuracy": 0.76, "report": TEXT})),
    "printed dict": ("report.txt", f"Report: {OUTPUT_DICT}\n"),
    "CSV": ("report.csv", FRAME.to_csv()),
    "rounded CSV": ("report.csv", FRAME.round(2).to_csv()),
    "transposed CSV": ("report.csv", FRAME.T.to_csv()),
    "decimal commas": ("report.csv", FRAME.round(3).to_csv(sep=";", decimal=",")),
    "reordered columns": ("report.csv", FRAME.iloc[:, ::-1].to_csv(index_label="class")),
    "no summary rows": ("report.csv", FRAME[:3].to_csv()),
    "padded percentages": ("report.csv", re.sub(r"\b0\.(\d\d)\b", r"\1.0%", TEXT)),
    "tab-separated": ("report.tsv", FRAME.to_csv(sep="\t")),
    "colours and no-break spaces": (
        "log.txt",
        "\x1b[32m" + TEXT.replace("  ", "\xa0 ").replace("\n", "\x1b[0m\n"),
    ),
    "an extra column": ("report.txt", FRAME.assign(specificity=0.9).to_string()),
    "printed frame": ("report.txt", FRAME.to_string()),
}


def list_counts(result, model_index=0):
    per_class = result.to_dict()["models"][model_index]["per_class"]
    return [[record["tp"], record["fp"], record["fn"]] for record in per_class.values()]


def list_sklearn_counts(y_true, y_pred, **options):
    tables = multilabel_confusion_matrix(y_true, y_pred, **options).tolist()
    return [[tp, fp, fn] for (_, fp), (fn, tp) in tables]


@pytest.mark.parametrize("name", FILES)
def test_every_saved_form_gives_the_true_counts(name, read_content):
    file_name, content = FILES[name]
    result = read_content(content, file_name)
    assert list_counts(result) == EXPECTED_COUNTS
    model = get_model_json(result)
    assert (model["classes"], model["n"]) == (LABELS, 151)
    assert "cells" not in model


@pytest.mark.parametrize("source", [OUTPUT_DICT, FRAME, FRAME.T, FRAME.reset_index()])
def test_read_accepts_output_dict_and_its_frames(source):
    result = evalsheet.read(source)
    assert (get_model_json(result)["classes"], list_counts(result)) == (LABELS, EXPECTED_COUNTS)


def test_csv_without_index_has_numbered_classes(read_content):
    result = read_content(FRAME.to_csv(index=False), labels="a,b,c")
    assert (get_model_json(result)["classes"], list_counts(result)) == (["a", "b", "c"], EXPECTED_COUNTS)


def generate_report(rng):
    """Return the text of a random report, and its true counts by label."""
    class_count = int(rng.integers(2, 7))
    sample_count = int(10 ** rng.uniform(0.7, 3.5))
    y_true = rng.choice(class_count, sample_count, p=rng.dirichlet(np.ones(class_count)))
    y_pred = np.where(rng.random(sample_count) < rng.random(), y_true, rng.choice(class_count, sample_count))
    labels = np.union1d(y_true, y_pred)
    if rng.random() < 0.2:
        labels = np.arange(1, class_count + 1)
    options = {"labels": labels, "zero_division": [0, 1, np.nan][rng.integers(3)]}
    decimal_places = int(rng.integers(1, 5))
    if rng.random() < 0.6:
        text = classification_report(y_true, y_pred, digits=decimal_places, **options)
    else:
        frame = pd.DataFrame(classification_report(y_true, y_pred, output_dict=True, **options)).T
        text = frame.round(max(decimal_places, 2) ** int(rng.integers(1, 3))).to_csv()
    return text, list_sklearn_counts(y_true, y_pred, labels=labels), sample_count


@pytest.mark.filterwarnings("ignore")
def test_counts_recovered_from_random_reports_are_the_true_ones(write_file):
    rng = np.random.default_rng(26)
    recovered_count = 0
    for _ in range(150):
        text, expected_counts, sample_count = generate_report(rng)
        try:
            result = evalsheet.read(write_file(text, "report.txt"))
        except evalsheet.InputError as error:
            assert "digits" in str(error) or "supports sum to 0" in str(error), text
            continue
        recovered_count += 1
        frame = result.to_frame()
        assert frame[["tp", "fp", "fn"]].to_numpy().tolist() == expected_counts, text
        totals = frame[["tp", "fp", "fn", "tn"]].sum(axis=1, skipna=False).dropna()
        assert (totals == sample_count).all(), text
    assert recovered_count > 75


def assert_agrees_unless_withheld(partial, complete, withheld_paths, path=""):
    """Assert that each value in `partial` equals that in `complete`, and collect the withheld intervals."""
    if isinstance(partial, dict):
        if partial.get("ci_withheld") == "unknown_cells":
            assert partial == {"value": complete["value"], "ci": None, "ci_withheld": "unknown_cells"}
            withheld_paths.append(path)
            return
        for key in partial.keys() & complete.keys():
            assert_agrees_unless_withheld(partial[key], complete[key], withheld_paths, f"{path}/{key}")
    elif isinstance(partial, list) and partial and isinstance(partial[0], dict):
        for item, complete_item in zip(partial, complete, strict=True):
            assert_agrees_unless_withheld(item, complete_item, withheld_paths, path)
    else:
        assert partial == pytest.approx(complete), path


def test_every_number_equals_that_of_the_full_matrix_or_is_withheld(write_file):
    def read_models(contents, **options):
        paths = [
            write_file(content, name) for name, content in zip(("a.txt", "b.txt"), contents, strict=True)
        ]
        return evalsheet.read(paths, **options).to_dict()

    partial = read_models([TEXT, OTHER_TEXT])
    label_pairs = [(Y_TRUE, Y_PRED), (OTHER_Y_TRUE, OTHER_Y_PRED)]
    matrices = [pd.crosstab(*map(np.array, pair)).to_csv(index_label="actual") for pair in label_pairs]
    complete = read_models(matrices, rows="actual")

    withheld_paths = []
    for model, complete_model in zip(partial["models"], complete["models"], strict=True):
        assert not model.keys() & {"cells", "confusions"}
        for key in ("per_class", "overall", "baseline"):
            assert_agrees_unless_withheld(model[key], complete_model[key], withheld_paths, key)
    for key in ("b_minus_a", "per_class"):
        differences = [document["comparisons"][0][key] for document in (partial, complete)]
        assert_agrees_unless_withheld(*differences, withheld_paths, f"difference/{key}")
    assert {"overall/kappa", "overall/mcc", "overall/macro_f1"} <= set(withheld_paths)
    assert not {"overall/accuracy", "overall/balanced_accuracy", "overall/micro_f1"} & set(withheld_paths)
    assert not [path for path in withheld_paths if path.startswith("per_class")]


def test_two_classes_determine_every_cell(read_content):
    text = classification_report(*expand_matrix([[30, 6], [4, 20]], ["no", "yes"]))
    model = get_model_json(read_content(text, cost="fp=1,fn=10"))
    assert model["cells"] == [[0, 0, 30], [0, 1, 6], [1, 0, 4], [1, 1, 20]]
    assert model["positive"] == "yes"
    assert model["overall"]["expected_cost"]["value"] == pytest.approx(46 / 60)


@pytest.mark.parametrize("printed_recall", ["0.87", "0.88"])
def test_rounding_interval_is_closed(printed_recall, read_content):
    text = f"  precision recall f1-score support\na 1.00 {printed_recall} 0.93 8\nb 0.50 1.00 0.67 1\n"
    text += "accuracy 0.89 9\n"
    assert list_counts(read_content(text)) == [[7, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize("transpose", [False, True])
def test_report_names_and_orients_a_matching_matrix(transpose, read_content):
    matrix = np.array(ABC) * 100
    text = classification_report(*expand_matrix(matrix, LABELS))
    model = get_model_json(read_content(f"{text}\n{matrix.T if transpose else matrix}\n", "report.txt"))
    assert model["classes"] == LABELS
    assert [count for *_, count in model["cells"]] == matrix.ravel().tolist()


def test_label_columns_take_precedence_over_a_report(read_content):
    content = json.dumps({"y_true": list(Y_TRUE), "y_pred": list(Y_PRED), "report": OUTPUT_DICT})
    assert "cells" in get_model_json(read_content(content, "run.json"))


def test_several_reports_in_a_file_need_a_choice(read_content):
    content = f"Training\n{OTHER_TEXT}\nTest\n{TEXT}"
    with pytest.raises(AmbiguousInputError, match=r"--matrix 1 \(Training\), or --matrix 2 \(Test\)"):
        read_content(content)
    assert list_counts(read_content(content, matrix="test")) == EXPECTED_COUNTS


def test_pooled_reports_add_their_counts(write_file):
    result = evalsheet.read([write_file(TEXT, "a.txt"), write_file(OTHER_TEXT, "b.txt")], pool=True)
    assert list_counts(result) == list_sklearn_counts([*Y_TRUE, *OTHER_Y_TRUE], [*Y_PRED, *OTHER_Y_PRED])


def test_labels_option_reorders_the_counts(read_content):
    result = read_content(TEXT, labels=LABELS[::-1])
    assert list_counts(result) == EXPECTED_COUNTS[::-1]


def test_report_on_some_labels_has_no_true_negatives(read_content):
    model = get_model_json(read_content(classification_report(Y_TRUE, Y_PRED, labels=LABELS[:2])))
    assert model["per_class"]["brown spot"]["fp"] == 11
    assert model["per_class"]["brown spot"]["tn"] is None
    assert model["overall"]["accuracy"]["value"] is None


REFUSALS = {
    "several solutions": (
        classification_report(*expand_matrix(np.array(ABC) * 10, LABELS)),
        r"several sets of counts.*\n.*digits=6",
    ),
    "too many candidates": (
        "precision recall f1-score support\na 0.80 0.80 0.80 900000000\nb 0.80 0.80 0.80 900000000\n"
        "accuracy 0.80 1800000000\n",
        "too few digits",
    ),
    "no correct prediction": (
        classification_report(*expand_matrix([[9, 2, 3], [4, 0, 2], [3, 3, 0]], ["a", "b", "c"])),
        "false positives of 'b', 'c'",
    ),
    "wrong accuracy": (json.dumps(OUTPUT_DICT | {"accuracy": 0.9}), "inconsistent.*the accuracy 0.9"),
    "wrong F1": (TEXT.replace("0.79", "0.59", 1), "line 3: the report is inconsistent.*F1 0.59"),
    "missing class": (FRAME[1:].to_csv(), "support of 'macro avg' is 151, but.*86"),
    "cut off": (TEXT.partition("type 2")[0], "line 4: .*classes may be missing"),
    "weights": (
        classification_report(Y_TRUE, Y_PRED, sample_weight=np.full(151, 0.25)),
        "expected a count of samples.\n.*sample_weight",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_report_without_exactly_one_solution_is_refused(name, read_content):
    content, pattern = REFUSALS[name]
    with pytest.raises(evalsheet.InputError, match=pattern):
        read_content(content)


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"by": "sex"}, "--by needs one row per sample"),
        ({"threshold": 0}, "--threshold needs one row per sample"),
        ({"ordinal": True}, "--ordinal needs the cells"),
        ({"ignore": "type 2"}, "--ignore needs the cells"),
        ({"labels": ["brown spot=x", "healthy, young=x", "type 2=y"]}, "merging or dropping classes"),
    ],
)
def test_option_that_needs_rows_or_cells_is_refused(options, pattern, read_content):
    with pytest.raises(evalsheet.InputError, match=pattern):
        read_content(TEXT, **options)


def test_one_vs_rest_tables_are_read_from_text_npy_and_memory(read_content, tmp_path):
    tables = multilabel_confusion_matrix(Y_TRUE, Y_PRED)
    np.save(tmp_path / "tables.npy", tables)
    results = [
        *(read_content(text) for text in (str(tables), repr(tables), json.dumps({"mcm": tables.tolist()}))),
        evalsheet.read(tmp_path / "tables.npy"),
        evalsheet.from_matrix(tables),
    ]
    assert [list_counts(result) for result in results] == [EXPECTED_COUNTS] * len(results)


def test_one_vs_rest_tables_of_label_sets_need_confirmation(tmp_path):
    tables = multilabel_confusion_matrix(*LABEL_SETS)
    with pytest.raises(AmbiguousInputError, match="multilabel="):
        evalsheet.from_matrix(tables)
    result = evalsheet.from_matrix(tables, multilabel="|")
    assert list_counts(result) == list_sklearn_counts(*LABEL_SETS)
    overall = get_model_json(result)["overall"]
    assert overall["hamming_loss"]["value"] == pytest.approx((LABEL_SETS[0] != LABEL_SETS[1]).mean())
    assert not overall.keys() & {"accuracy", "exact_match"}
    assert "Samples: 40" in result.save(tmp_path / "report.md", "en").read_text()


def test_page_says_what_was_recovered_and_what_is_withheld(read_content, tmp_path):
    text = read_content(TEXT).save(tmp_path / "report.md", "en").read_text()
    assert "counts were recovered from a classification report" in text
    assert "not which class each error was predicted as" in text
    assert "too few samples, overall or in a class" not in text
    assert "depends on counts that the input does not determine" in text
    assert "confused most" not in text
