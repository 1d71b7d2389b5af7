"""Files as Hugging Face, Delta Lake, Arrow and NumPy write them."""

import json
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from sklearn.metrics import roc_auc_score

import evalsheet
from evalsheet.errors import InputError
from evalsheet.readers.formats.batch import convert_narrow_floats
from evalsheet.readers.formats.dialect import Dialect
from evalsheet.readers.formats.files import ensure_regular_file
from support import format_csv, get_cell_counts, get_model_json

CLASSES = np.array(["billing", "delivery", "refund"])


def generate_probabilities(row_count=60):
    """Return class indices, and probabilities of `CLASSES` that favour them."""
    rng = np.random.default_rng(0)
    actual = rng.integers(3, size=row_count)
    return actual, np.array([rng.dirichlet(1 + 2 * np.eye(3)[index]) for index in actual])


def assert_auc_matches(result, actual, probabilities, labels=CLASSES):
    per_class = get_model_json(result)["per_class"]
    for index, label in enumerate(labels):
        expected = roc_auc_score(actual == index, probabilities[:, index])
        assert per_class[label]["roc_auc"]["value"] == pytest.approx(expected)


def build_zero_shot_frame(actual, probabilities):
    orders = np.argsort(-probabilities)
    return pd.DataFrame(
        {
            "label": CLASSES[actual],
            "candidate_labels": [CLASSES.tolist()] * len(actual),
            "labels": CLASSES[orders].tolist(),
            "scores": np.take_along_axis(probabilities, orders, axis=1).tolist(),
        }
    )


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("options", [{}, {"labels": "refund,billing,delivery"}])
def test_zero_shot_scores_follow_the_labels_of_their_row(file_format, options, read_content):
    actual, probabilities = generate_probabilities()
    frame = build_zero_shot_frame(actual, probabilities)
    content = {
        "jsonl": frame.to_json(orient="records", lines=True),
        "csv": frame.to_csv(index=False),
        "parquet": frame.to_parquet(),
    }[file_format]
    assert_auc_matches(read_content(content, **options), actual, probabilities)


def test_sorted_scores_without_their_labels_are_not_used(read_content):
    actual, probabilities = generate_probabilities()
    frame = build_zero_shot_frame(actual, probabilities)[["label", "scores"]]
    frame["predicted"] = CLASSES[probabilities.argmax(axis=1)]
    model = get_model_json(read_content(frame.to_csv(index=False), labels=",".join(CLASSES)))
    assert "roc_auc" not in model["per_class"]["billing"]


@pytest.mark.parametrize("column_names", [["p_billing", "p_delivery", "p_refund"], ["p_billing"], ["score"]])
def test_invalid_answer_keeps_the_scores(column_names, read_content):
    actual, probabilities = generate_probabilities()
    labels = CLASSES
    predicted_indices = probabilities.argmax(axis=1)
    if len(column_names) == 1:
        labels, actual = CLASSES[:2], np.minimum(actual, 1)
        predicted_indices = (probabilities[:, 0] < 0.5).astype(int)
    predicted = ["sorry", *labels[predicted_indices[1:]]]
    rows = zip(labels[actual], predicted, *probabilities.T[: len(column_names)], strict=True)
    content = format_csv([("actual", "predicted", *column_names), *rows])
    assert_auc_matches(read_content(content, labels=",".join(labels)), actual, probabilities, labels[:1])


def write_delta_table(directory, *commits):
    """Write each commit's actions to the log, and for each added file one row whose labels are its stem."""
    (directory / "_delta_log").mkdir()
    for version, actions in enumerate(commits):
        (directory / f"_delta_log/{version:020}.json").write_text("\n".join(map(json.dumps, actions)))
        for action in actions:
            if "add" in action:
                path = directory / action["add"]["path"].replace("%20", " ")
                path.parent.mkdir(exist_ok=True)
                parquet.write_table(pa.table({"actual": [path.stem], "predicted": [path.stem]}), path)
    return directory


def build_add_action(path, **fields):
    return {"add": {"path": path, "partitionValues": {}, **fields}}


def test_delta_table_counts_only_live_files(tmp_path):
    def add_file(name, site):
        return build_add_action(f"site={site}/{name}.parquet", partitionValues={"site": site})

    write_delta_table(
        tmp_path,
        [add_file("old", "a"), add_file("cat", "a"), add_file("fox", "b")],
        [{"remove": {"path": "site=a/old.parquet"}}, add_file("big%20dog", "a")],
    )
    expected = {("cat", "cat"): 1, ("big dog", "big dog"): 1}
    assert get_cell_counts(evalsheet.read(tmp_path)) == expected | {("fox", "fox"): 1}
    assert get_cell_counts(evalsheet.read(tmp_path / "site=a")) == expected
    assert get_cell_counts(evalsheet.read(tmp_path, where="site=a")) == expected
    with pytest.raises(InputError, match="not in the latest version"):
        evalsheet.read(sorted(tmp_path.glob("*/*.parquet")), pool=True)


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (build_add_action("b.parquet", deletionVector={"cardinality": 1}), "deletion vectors"),
        ({"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}, "column mapping"),
        ({"protocol": {"readerFeatures": ["catalogManaged"]}}, "catalogManaged"),
        ([], "can't be parsed"),
    ],
)
def test_unsupported_delta_table_is_refused_with_an_export_line(action, reason, tmp_path):
    write_delta_table(tmp_path, [build_add_action("a.parquet")], [action])
    with pytest.raises(InputError, match=rf"(?s){reason}.*write\.parquet"):
        evalsheet.read(tmp_path)


def test_delta_table_with_expired_commits_is_refused(tmp_path):
    write_delta_table(tmp_path, [build_add_action("a.parquet")], [build_add_action("b.parquet")])
    (tmp_path / f"_delta_log/{0:020}.json").unlink()
    with pytest.raises(InputError, match="every commit"):
        evalsheet.read(tmp_path)


def test_parquet_extension_types_are_read(tmp_path):
    actual, probabilities = generate_probabilities()
    columns = {
        "id": pa.array([uuid.UUID(int=index).bytes for index in range(60)], pa.uuid()),
        "metadata": pa.array(["{}"] * 60, pa.json_()),
        "is_new": pa.array([0, 1] * 30, pa.int8()).cast(pa.bool8()),
        "actual": actual,
        "scores": pa.FixedShapeTensorArray.from_numpy_ndarray(probabilities.astype(np.float32)),
    }
    parquet.write_table(pa.table(columns), tmp_path / "results.parquet")
    result = evalsheet.read(tmp_path / "results.parquet", by="is_new", id="id")
    assert_auc_matches(result, actual, probabilities, "012")


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("is_list", [False, True])
def test_narrow_float_reaches_an_equal_threshold(dtype, is_list, tmp_path):
    scores = np.array([0.9, 0.9, 0.2, 0.6], dtype)
    column = list(np.column_stack([1 - scores, scores])) if is_list else scores
    parquet.write_table(pa.table({"actual": [1, 1, 0, 0], "score": column}), tmp_path / "results.parquet")
    result = evalsheet.read(tmp_path / "results.parquet", threshold=0.9)
    assert get_cell_counts(result) == {("0", "0"): 2, ("1", "1"): 2}


def test_float32_array_reaches_an_equal_threshold():
    result = evalsheet.evaluate([1, 1, 0, 0], scores=np.float32([0.7, 0.9, 0.2, 0.6]), threshold=0.7)
    assert get_cell_counts(result) == {("0", "0"): 2, ("1", "1"): 2}


def test_widened_floats_equal_their_shortest_decimals():
    rng = np.random.default_rng(0)
    values = np.float32([*rng.random(5000), *np.arange(1001) / 1000, -3.3, np.inf, np.nan])
    assert convert_narrow_floats(values) == pytest.approx(
        values.astype(str).astype(float), rel=0, abs=0, nan_ok=True
    )


@pytest.mark.parametrize("truth_form", ["codes", "one-hot", "names"])
def test_npy_of_probabilities_keeps_every_row(truth_form, tmp_path):
    actual, probabilities = generate_probabilities()
    truth = {"codes": actual, "one-hot": np.eye(3)[actual], "names": CLASSES[actual]}[truth_form]
    np.save(tmp_path / "truth.npy", truth)
    np.save(tmp_path / "scores.npy", probabilities)
    result = evalsheet.read(tmp_path / "scores.npy", truth=tmp_path / "truth.npy", labels=",".join(CLASSES))
    assert get_model_json(result)["n"] == 60
    assert_auc_matches(result, actual, probabilities)
    with pytest.raises(InputError, match="truth="):
        evalsheet.read(tmp_path / "scores.npy")


def test_npy_of_label_columns_has_no_header(tmp_path):
    np.save(tmp_path / "labels.npy", [[1, 2], [1, 1], [2, 2], [2, 2], [1, 1]])
    assert get_model_json(evalsheet.read(tmp_path / "labels.npy", actual="1", predicted="2"))["n"] == 5


def test_npy_over_the_cell_limit_is_refused(tmp_path):
    np.lib.format.open_memmap(tmp_path / "large.npy", "w+", np.int8, (8000, 8000))
    with pytest.raises(InputError, match="8,000 × 8,000"):
        evalsheet.read(tmp_path / "large.npy", rows="actual")


def test_background_is_not_scored_when_labels_name_it(tmp_path):
    np.save(tmp_path / "matrix.npy", [[80.0, 2, 15], [3, 60, 9], [12, 18, 0]])
    result = evalsheet.read(tmp_path / "matrix.npy", rows="predicted", labels="person,car,background")
    assert get_model_json(result)["classes"] == ["person", "car"]


@pytest.mark.parametrize("is_lines", [True, False])
def test_json_key_is_a_column_wherever_it_first_occurs(is_lines, read_content):
    records = [{"actual": "a", "predicted": "a"}] * 9000 + [{"actual": "b", "predicted": "b", "site": "x"}]
    content = "\n".join(map(json.dumps, records)) if is_lines else json.dumps(records)
    assert get_cell_counts(read_content(content, where="site=x")) == {("b", "b"): 1}


def test_os_error_of_another_file_is_not_attributed_to_the_input(write_file, tmp_path):
    with pytest.raises(FileNotFoundError), ensure_regular_file(str(write_file("a"))):
        (tmp_path / "other.csv").read_text()
    with pytest.raises(InputError, match="missing"), ensure_regular_file(str(tmp_path / "missing.csv")):
        pass


def test_wide_rows_are_parsed_in_linear_memory():
    rows = [['a, "b"\nc', "", *map(str, range(5000))]] * 3
    text = format_csv(rows)
    pool = pa.proxy_memory_pool(pa.default_memory_pool())
    default_pool = pa.default_memory_pool()
    pa.set_memory_pool(pool)
    try:
        assert Dialect(",").parse_rows(text) == rows
    finally:
        pa.set_memory_pool(default_pool)
    assert 0 < pool.max_memory() < 100 * len(text)
