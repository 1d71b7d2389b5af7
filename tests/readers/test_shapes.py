"""One evaluation, saved in every supported shape, is read as the same counts."""

import gzip
import json
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import evalsheet
from evalsheet.readers.formats import delimited, json_records
from support import expand_matrix, format_csv, generate_matrix, get_cell_counts, get_model_json

LABELS = ["cat", "NA", "hot dog", "猫", "None", "a,b"]


def to_csv(frame, **csv_options):
    return frame.to_csv(**{"index": False, **csv_options})


def to_markdown(frame):
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def to_crosstab(frame, **crosstab_options):
    return pd.crosstab(frame.actual, frame.predicted, **crosstab_options)


def to_square_matrix(frame):
    labels = sorted({*frame.actual, *frame.predicted})
    return to_crosstab(frame).reindex(index=labels, columns=labels, fill_value=0)


def make_csv_serializer(*column_names):
    return lambda frame: to_csv(frame.set_axis(column_names, axis=1))


TEXT_SERIALIZERS = {
    "comma": to_csv,
    "semicolon, BOM, CRLF": lambda frame: "\ufeff" + to_csv(frame, sep=";", lineterminator="\r\n"),
    "tab, CR": lambda frame: to_csv(frame, sep="\t", lineterminator="\r"),
    "pipe": lambda frame: to_csv(frame, sep="|"),
    "space": lambda frame: to_csv(frame, sep=" "),
    "gzip": lambda frame: gzip.compress(to_csv(frame).encode()),
    "index": lambda frame: to_csv(frame, index=True),
    "title and blank rows": lambda frame: "Results of run 7\n\n" + to_csv(frame).replace("\n", "\n\n", 2),
    "trailing commas": lambda frame: to_csv(frame).replace("\n", ",\n"),
    "multi-line text": lambda frame: to_csv(frame.assign(text='He said "no",\nand left')),
    "Indonesian headers": make_csv_serializer("Kelas Aktual", "Prediksi"),
    "Korean headers": make_csv_serializer("정답", "예측"),
    "Japanese headers": make_csv_serializer("正解ラベル", "予測ラベル"),
    "label and pred": make_csv_serializer("label", "pred"),
    "true label and label": make_csv_serializer("True Label", "label"),
    "count column": lambda frame: to_csv(frame.value_counts().rename("n").reset_index()),
    "Markdown": to_markdown,
    "JSON records": lambda frame: frame.to_json(orient="records"),
    "JSON columns": lambda frame: json.dumps(frame.to_dict("list")),
    "JSON by index": lambda frame: frame.to_json(),
    "JSON split": lambda frame: frame.to_json(orient="split"),
    "JSON Lines": lambda frame: frame.to_json(orient="records", lines=True),
    "crosstab": lambda frame: to_crosstab(frame).to_csv(),
    "crosstab, transposed": lambda frame: to_crosstab(frame).T.to_csv(),
    "crosstab with margins": lambda frame: to_crosstab(frame, margins=True).to_csv(),
    "corner cell, reversed columns": lambda frame: (
        to_square_matrix(frame).iloc[:, ::-1].to_csv(index_label="actual \\ predicted")
    ),
    "axis prefixes": lambda frame: (
        to_square_matrix(frame).T.add_prefix("実際: ").add_prefix("予測: ", axis=0).to_csv(index_label="")
    ),
    "scientific notation": lambda frame: to_square_matrix(frame).astype(float).to_csv(float_format="%.6e"),
    "error rates": lambda frame: to_square_matrix(frame).assign(**{"class.error": 0.25}).to_csv(),
}
BINARY_WRITERS = {
    "results.xlsx": lambda frame, path: frame.to_excel(path),
    "matrix.xlsx": lambda frame, path: to_crosstab(frame, margins=True).to_excel(
        path, startrow=2, startcol=1
    ),
    "results.ods": lambda frame, path: frame.to_excel(path, index=False),
    "results.parquet": lambda frame, path: frame.to_parquet(path),
}
MATRIX_PRINTOUTS = {
    "Weka": "=== Confusion Matrix ===\n\n a b   <-- classified as\n 5 2 | a = 0\n 1 4 | b = 1\n",
    "R matrix": "     [,1] [,2]\n[1,]    5    2\n[2,]    1    4\n",
    "R table": "   pred\n    0 1\n  0 5 2\n  1 1 4\n",
    "randomForest": "  0 1 class.error\n0 5 2   0.2857143\n1 1 4   0.2000000\n",
    "MATLAB": "C =\n\n     5     2\n     1     4\n",
    "merged titles": "Table 1,,,\n,,Predicted,\n,,0,1\nActual,0,5,2\n,1,1,4\n",
    "merged titles, named classes": "Table 1,,,\n,,Predicted,\n,,a,b\nActual,a,5,2\n,b,1,4\n",
}
CORRUPTION_FRAGMENTS = [
    *(b"", b'"', b",", b"\n", b"\t", b"[", b"}", b"\xff", b"\0"),
    *(b"-1", b"1e999", b"null", b"|", b" ", b"0.5"),
]


def generate_samples(seed):
    """Return a shuffled frame of samples, and the count of each pair of actual and predicted label."""
    matrix = generate_matrix(seed)
    class_count = len(matrix)
    small_matrix = np.minimum(matrix, 4) + np.eye(class_count, dtype=int)
    actual, predicted = expand_matrix(small_matrix, LABELS[:class_count])
    frame = pd.DataFrame({"actual": actual, "predicted": predicted}).sample(frac=1, random_state=seed)
    return frame, Counter(zip(actual, predicted, strict=True))


def replace_random_bytes(data, rng):
    """Return `data` with a random range, often near its start, replaced by a random fragment."""
    start = rng.integers(min(len(data), rng.choice([60, 10_000])) + 1)
    fragment = CORRUPTION_FRAGMENTS[rng.integers(len(CORRUPTION_FRAGMENTS))]
    removed_length = rng.choice([0, 1, 5, 10_000], p=[0.4, 0.3, 0.2, 0.1])
    return data[:start] + fragment + data[start + removed_length :]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 20_000)
    monkeypatch.setattr(json_records, "BLOCK_SIZE", 20_000)


@pytest.mark.parametrize("shape", TEXT_SERIALIZERS)
def test_text_format_round_trips(shape, read_content):
    for seed in range(8):
        frame, expected = generate_samples(seed)
        assert get_cell_counts(read_content(TEXT_SERIALIZERS[shape](frame))) == expected


@pytest.mark.parametrize("file_name", BINARY_WRITERS)
def test_binary_format_round_trips(file_name, tmp_path):
    for seed in range(3):
        frame, expected = generate_samples(seed)
        BINARY_WRITERS[file_name](frame, tmp_path / file_name)
        assert get_cell_counts(evalsheet.read(tmp_path / file_name)) == expected


@pytest.mark.parametrize("seed", range(8))
def test_unlabeled_matrix_round_trips(seed, read_content, tmp_path):
    matrix = generate_matrix(seed)
    expected = {(str(row), str(column)): count for (row, column), count in np.ndenumerate(matrix) if count}
    options = {"rows": "actual", "totals": "keep"}
    for text in (
        str(matrix),
        repr(matrix),
        json.dumps(matrix.tolist()),
        format_csv(matrix),
        pd.DataFrame(matrix).to_csv(),
    ):
        assert get_cell_counts(read_content(text, **options)) == expected
    np.save(tmp_path / "m.npy", matrix)
    np.savetxt(tmp_path / "m.txt", matrix)
    for file_name in ("m.npy", "m.txt"):
        assert get_cell_counts(evalsheet.read(tmp_path / file_name, **options)) == expected


def test_truth_file_is_joined_by_id(read_content, write_file):
    truth_path = write_file("id,label\n1,a\n2,b\n3,b\n", "solution.csv")
    result = read_content("id,label\n3,a\n1,a\n2,b\n", truth=truth_path)
    assert get_cell_counts(result) == {("a", "a"): 1, ("b", "b"): 1, ("b", "a"): 1}


def test_truth_file_without_ids_is_joined_by_row(read_content, write_file):
    result = read_content("1\n1\n0\n", truth=write_file("1\n0\n0\n", "y.txt"))
    assert get_cell_counts(result) == {("1", "1"): 1, ("0", "1"): 1, ("0", "0"): 1}


def test_truth_file_with_pandas_index_is_joined(read_content, write_file):
    truth_path = write_file(",y_true\n0,0\n1,1\n2,0\n3,1\n", "truth.csv")
    result = read_content(",y_pred\n0,0\n1,1\n2,1\n3,1\n", truth=truth_path)
    assert get_cell_counts(result) == {("0", "0"): 1, ("0", "1"): 1, ("1", "1"): 2}


def test_truth_label_column_is_the_one_shared_with_predictions(read_content, write_file):
    truth_path = write_file("PassengerId,Survived,Usage\n1,0,Public\n2,1,Private\n", "solution.csv")
    result = read_content("PassengerId,Survived\n2,1\n1,1\n", truth=truth_path)
    assert get_cell_counts(result) == {("0", "1"): 1, ("1", "1"): 1}


def test_part_files_in_directory_are_summed(write_file, tmp_path):
    write_file("", "out/_SUCCESS")
    write_file("x", "out/.part-00000.csv.crc")
    write_file("actual,predicted,count\n", "out/part-00000.csv")
    write_file("actual,predicted,count\na,a,5\nb,a,1\n", "out/part-00001.csv")
    write_file("actual,predicted,count\na,a,2\nb,b,9\n", "out/part-00002.csv")
    result = evalsheet.read(tmp_path / "out")
    assert get_cell_counts(result) == {("a", "a"): 7, ("b", "a"): 1, ("b", "b"): 9}
    assert get_model_json(result)["name"] == "out"


@pytest.mark.parametrize("shape", ["comma", "index", "multi-line text", "trailing commas", "JSON Lines"])
def test_multi_block_file_gives_same_counts(shape, read_content, small_blocks):
    frame, expected = generate_samples(1)
    repeated_frame = pd.concat([frame] * 500, ignore_index=True)
    result = read_content(TEXT_SERIALIZERS[shape](repeated_frame))
    assert get_cell_counts(result) == {cell: 500 * count for cell, count in expected.items()}


@pytest.mark.parametrize(
    "labels", [("0", "1"), ("1", "01", "001"), ("1.1", "1.10", "2"), ("True", "False"), ("1", "nan", "inf")]
)
@pytest.mark.parametrize("has_scores", [False, True])
def test_numeric_labels_keep_their_text_in_multi_block_file(labels, has_scores, read_content, small_blocks):
    rng = np.random.default_rng(0)
    actual, predicted = rng.choice(labels, (2, 6000)).tolist()
    frame = pd.DataFrame({"id": range(6000), "actual": actual, "predicted": predicted})
    if has_scores:
        frame = frame.assign(confidence=rng.uniform(0.5, 1, 6000))
    result = read_content(to_csv(frame), actual="actual", predicted="predicted")
    assert get_cell_counts(result) == Counter(zip(actual, predicted, strict=True))
    assert sorted(get_model_json(result)["classes"]) == sorted(labels)


@pytest.mark.parametrize("has_id_column", [False, True])
@pytest.mark.parametrize("invalid_line", ["cat", "cat,dog,dog", "cat,"])
def test_invalid_row_in_later_block_raises_with_line_number(
    invalid_line, has_id_column, read_content, small_blocks
):
    lines = ["actual,predicted", *["cat,dog", "dog,dog", "cat,cat"] * 9000]
    lines[12_344] = invalid_line
    if has_id_column:
        id_cells = ["id", *range(1, len(lines))]
        lines = [f"{id_cell},{line}" for id_cell, line in zip(id_cells, lines, strict=True)]
    with pytest.raises(evalsheet.InputError, match="line 12345:"):
        read_content("\n".join(lines) + "\n")


@pytest.mark.parametrize("preceding_row_count", [1, 2_000, 300_000])
def test_quote_closed_inside_cell_raises_with_line_number(preceding_row_count, read_content):
    valid_rows = 'actual,predicted,note\n"cat",cat,"two\nlines"\n' + "dog,dog,0.7\n" * preceding_row_count
    with pytest.raises(evalsheet.InputError, match=f"line {preceding_row_count + 4}: a double quote"):
        read_content(valid_rows + '"cat"x,dog,0.7\ncat,cat,0.7\n')


@pytest.mark.parametrize("shape", TEXT_SERIALIZERS)
def test_corrupted_file_gives_result_or_input_error(shape, read_content):
    rng = np.random.default_rng(0)
    frame, _ = generate_samples(2)
    content = TEXT_SERIALIZERS[shape](frame)
    original_data = content if isinstance(content, bytes) else content.encode()
    for _ in range(40):
        data = original_data
        for _ in range(rng.integers(1, 4)):
            data = replace_random_bytes(data, rng)
        with suppress(evalsheet.InputError):
            assert sum(get_cell_counts(read_content(data)).values()) > 0


@pytest.mark.parametrize("name", MATRIX_PRINTOUTS)
def test_matrix_printout_is_parsed(name, read_content):
    cell_counts = get_cell_counts(read_content(MATRIX_PRINTOUTS[name], rows="actual"))
    assert list(cell_counts.values()) == [5, 2, 1, 4]
    assert {label for cell in cell_counts for label in cell} in ({"0", "1"}, {"a", "b"})


def test_aligned_table_allows_spaces_in_cells(read_content):
    result = read_content("True Label  Predicted Label\nhot dog     hot dog\nnot food    hot dog\n")
    assert get_cell_counts(result) == {("hot dog", "hot dog"): 1, ("not food", "hot dog"): 1}


@pytest.mark.parametrize(
    ("content", "options", "sample_count", "correct_count"),
    [
        ("actual,predicted,size\na,a,5\na,b,2\nb,b,4\n", {}, 11, 9),
        ("actual,predicted,0\na,a,5\na,b,2\nb,b,4\n", {}, 11, 9),
        ("actual,predicted,size\na,a,5\na,a,2\nb,a,4\n", {}, 3, 2),
        ("No,Actual,Predicted\n1,a,a\n2,b,b\n,,\n,Accuracy,1\n", {}, 2, 2),
        ('"","actual","predicted"\n"1",0,0\n"2",1,NA\n"3",1,1\n"4",0,1\n', {"missing": "drop"}, 3, 2),
        ("actual,predicted\nNA,NA\nEU,NA\nEU,\n", {"missing": "drop"}, 2, 1),
        ("actual,predicted\na|b,a\n,\n,\nb,\n", {"multilabel": "|"}, 4, 2),
        ("actual,predicted\n[0 1 1],[0 1 1]\n[1 0 0],[1 0 1]\n", {}, 2, 1),
        ("actual,predicted\n['a' 'b'],['b' 'a']\n['a'],[]\n", {}, 2, 1),
        (",0,1,actual\n0,0.9,0.1,0\n1,0.2,0.8,1\n2,0.6,0.4,1\n", {}, 3, 2),
        ("actual,class_0,class_1\n0,0.9,0.1\n1,0.2,0.8\n1,0.6,0.4\n", {}, 3, 2),
        ("label,fraud_probability\n0,0.1\n0,0.2\n1,0.8\n1,0.4\n", {}, 4, 3),
    ],
)
def test_sample_exports_of_other_tools_are_parsed(
    content, options, sample_count, correct_count, read_content
):
    model_json = get_model_json(read_content(content, **options))
    primary_metric = next(iter(model_json["overall"].values()))
    assert model_json["n"] == sample_count
    assert primary_metric["value"] == correct_count / sample_count
