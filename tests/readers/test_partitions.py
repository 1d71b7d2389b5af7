"""Partitioned directories, as Spark's partitionBy and DuckDB's PARTITION_BY write them."""

from collections import Counter
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

import evalsheet
from support import get_cell_counts, get_model_json

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "actual": RNG.choice(["cat", "hot dog", "a/b"], 200),
        "predicted": RNG.choice(["cat", "hot dog", "a/b"], 200),
        "site": RNG.choice(["north", "south"], 200),
        "split": RNG.choice(["train", "test"], 200),
    }
)
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
}


def write_partitions(frame, columns, directory, file_format="csv"):
    """Write `frame` to `directory`, partitioned by `columns`, and return `directory`."""
    for values, part in frame.groupby(columns):
        segments = [f"{name}={quote(value, ' ')}" for name, value in zip(columns, values, strict=True)]
        partition_directory = directory.joinpath(*segments)
        partition_directory.mkdir(parents=True)
        WRITERS[file_format](part.drop(columns=columns), partition_directory / f"part-00000.{file_format}")
    (directory / "_SUCCESS").touch()
    return directory


def count_label_pairs(frame):
    return Counter(zip(frame.actual, frame.predicted, strict=True))


@pytest.mark.parametrize("file_format", WRITERS)
@pytest.mark.parametrize("columns", [["site"], ["site", "actual"]])
@pytest.mark.parametrize("has_count_column", [False, True])
def test_directory_name_becomes_column(file_format, columns, has_count_column, tmp_path):
    frame = FRAME.drop(columns="split")
    if has_count_column:
        frame = frame.value_counts().reset_index()
    result = evalsheet.read(write_partitions(frame, columns, tmp_path, file_format), by="site")
    assert get_cell_counts(result) == count_label_pairs(FRAME)
    groups = get_model_json(result)["groups"]["site"]
    assert {name: group["n"] for name, group in groups.items()} == Counter(FRAME.site)


def test_train_and_test_partitions_require_where(tmp_path):
    directory = write_partitions(FRAME, ["split"], tmp_path)
    with pytest.raises(evalsheet.InputError, match='where="split=test"'):
        evalsheet.read(directory)
    result = evalsheet.read(directory, where="split=test")
    assert get_cell_counts(result) == count_label_pairs(FRAME[FRAME.split == "test"])


def test_train_partition_is_detected_next_to_unknown_split_name(tmp_path):
    frame = FRAME.replace({"split": {"test": "heldback"}})
    with pytest.raises(evalsheet.InputError, match="mixes 'heldback', 'train'"):
        evalsheet.read(write_partitions(frame, ["split"], tmp_path))


def test_stage_partitions_without_split_values_are_pooled(tmp_path):
    frame = FRAME.drop(columns="split").rename(columns={"site": "stage"})
    result = evalsheet.read(write_partitions(frame, ["stage"], tmp_path))
    assert get_cell_counts(result) == count_label_pairs(FRAME)


def test_invalid_row_raises_with_part_file_and_line_number(write_file, tmp_path):
    write_file("actual,predicted\na,a\n", "out/site=a/part-0.csv")
    write_file("actual,predicted\na,a\nb\n", "out/site=b/part-0.csv")
    with pytest.raises(evalsheet.InputError, match=r"site=b.part-0\.csv, line 3"):
        evalsheet.read(tmp_path / "out")


def test_null_partition_is_missing_value(write_file, tmp_path):
    write_file("predicted\na\n", "out/actual=a/part-0.csv")
    write_file("predicted\na\n", "out/actual=__HIVE_DEFAULT_PARTITION__/part-0.csv")
    with pytest.raises(evalsheet.InputError, match="missing="):
        evalsheet.read(tmp_path / "out")


@pytest.mark.parametrize(
    ("extra_path", "message"),
    [("old/part-0.csv", "subdirectories that are not partitions"), ("part-0.csv", "same columns")],
)
def test_file_outside_partitions_raises(extra_path, message, write_file, tmp_path):
    write_file("actual,predicted\na,a\n", "out/site=a/part-0.csv")
    write_file("actual,predicted\na,b\n", f"out/{extra_path}")
    with pytest.raises(evalsheet.InputError, match=message):
        evalsheet.read(tmp_path / "out")
