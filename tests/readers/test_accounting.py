"""Every column and row is accounted for, whatever the file's size and row order."""

import io
import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import evalsheet
from evalsheet.cli import main
from evalsheet.errors import AmbiguousInputError
from support import extract_pdf_text, get_cell_counts, get_model_json, run_command

HEADER = "actual,predicted\n"
TEXT_ROWS = "cat,cat\n" * 8 + "cat,dog\n" * 2 + "dog,cat\n" + "dog,dog\n" * 9
DIGIT_ROWS = TEXT_ROWS.replace("cat", "0").replace("dog", "1")
# Two values of a setting. Each misclassifies 2 of the same 20 images.
SETTING_ROWS = "".join(
    f"img{index},{alpha},{'ab'[index % 2]},{'ab'[(index + (index % 10 == alpha)) % 2]}\n"
    for alpha in (0, 1)
    for index in range(20)
)
REPLICATION_COUNT = 400


class AmbiguousCase(NamedTuple):
    """A file, a pattern for its error, and the expected counts after the error's first resolution."""

    content: str
    error_pattern: str
    sample_count: int
    correct_count: int


AMBIGUOUS_CASES = {
    "count_column_with_unknown_name": AmbiguousCase(
        "actual,predicted,cnt_rows\na,a,40\na,b,3\nb,a,7\nb,b,50\n", "--count", 100, 90
    ),
    "counts_by_group": AmbiguousCase(
        "site,actual,predicted,k\nx,a,a,40\nx,a,b,3\nx,b,b,7\ny,a,a,9\ny,b,b,41\n", "--count", 100, 97
    ),
    "prediction_column_with_unknown_name": AmbiguousCase(
        "actual,call,prob\n1,1,0.9\n1,0,0.6\n0,0,0.2\n0,0,0.3\n", "--predicted", 4, 3
    ),
    "training_flag": AmbiguousCase(
        "actual,predicted,in_train\na,a,1\nb,b,1\na,b,0\nb,b,0\n", "--where in_train=0", 2, 1
    ),
    "setting_column": AmbiguousCase("image,alpha," + HEADER + SETTING_ROWS, "--model alpha", 20, 18),
    "nan_among_numbers": AmbiguousCase(HEADER + DIGIT_ROWS + "nan,nan\n", "--missing", 21, 18),
    "na_from_r": AmbiguousCase(HEADER + TEXT_ROWS + "cat,NA\n", "--missing", 21, 17),
    "padding": AmbiguousCase(HEADER + DIGIT_ROWS + "-100,0\n-100,1\n", "--ignore=-100", 20, 17),
    "leading_zeros": AmbiguousCase(HEADER + "1,01\n2,02\n2,01\n", "--map", 3, 2),
    "label_prefix": AmbiguousCase(HEADER + "0,LABEL_0\n1,LABEL_1\n1,LABEL_0\n", "--map", 3, 2),
    "different_binary_coding": AmbiguousCase(HEADER + "0,-1\n1,1\n1,-1\n", "--map=-1=0,1=1", 3, 2),
    "code_offset": AmbiguousCase(HEADER + "1,0\n2,1\n3,2\n3,0\n", "off by one", 4, 3),
    "substituted_label": AmbiguousCase(HEADER + "a,a\nb,b\n" + "cat,kucing\n" * 5, "--map kucing=cat", 7, 7),
    "free_text": AmbiguousCase(
        HEADER + TEXT_ROWS + "cat,I cannot tell from this\n", "--labels cat,dog", 21, 17
    ),
    "units_row": AmbiguousCase(HEADER + "[-],[-]\n" + TEXT_ROWS, "--totals drop", 20, 17),
    "unknown_footer": AmbiguousCase(HEADER + TEXT_ROWS + "Checked,2024\n", "--totals drop", 20, 17),
    "inverted_score": AmbiguousCase("actual,p_0\n0,0.1\n0,0.2\n1,0.9\n1,0.4\n", "--positive 1", 4, 3),
    "weak_column_name": AmbiguousCase(
        "gold_member,outcome,prediction\n0,1,1\n1,1,1\n1,0,0\n0,0,0\n", "--actual outcome", 4, 4
    ),
}


def generate_row_variants(content):
    """Yield `content` as is, reversed, shuffled and replicated, each with its number of copies of a row."""
    header, *rows = content.splitlines(keepends=True)
    shuffled_rows = np.random.default_rng(0).permutation(rows).tolist()
    for reordered_rows in (rows, rows[::-1], shuffled_rows):
        yield header + "".join(reordered_rows), 1
    yield header + "".join(sorted(rows * REPLICATION_COUNT)), REPLICATION_COUNT


@pytest.mark.parametrize("case", AMBIGUOUS_CASES.values(), ids=AMBIGUOUS_CASES)
def test_ambiguity_and_its_resolution_are_independent_of_row_order_and_size(case, read_content):
    for content, copy_count in generate_row_variants(case.content):
        with pytest.raises(AmbiguousInputError, match=case.error_pattern) as error_info:
            read_content(content)
        model = get_model_json(read_content(content, **error_info.value.resolutions[0].options))
        assert model["n"] == case.sample_count * copy_count
        assert model["overall"]["accuracy"]["value"] == case.correct_count / case.sample_count


@pytest.mark.parametrize("seed", range(25))
def test_row_order_size_and_unrelated_columns_do_not_affect_the_matrix(seed, read_content):
    rng = np.random.default_rng(seed)
    random_row_count = rng.choice([30, 120, 700])
    classes = [["0", "1"], ["cat", "dog", "fox"], list("01234")][seed % 3]
    actual = np.append(classes * 2, rng.choice(classes, random_row_count))
    row_count = len(actual)
    predicted = np.where(rng.random(row_count) < 0.7, actual, rng.choice(classes, row_count))
    predicted[: len(classes)] = classes
    unrelated_columns = {
        "sample_id": rng.permutation(row_count) + 1000,
        "text": [f"a remark, number {index}" for index in rng.permutation(row_count)],
        "age": rng.integers(18, 90, row_count),
        "smoker": rng.integers(2, size=row_count),
        "city": rng.choice(["Busan", "Osaka", "Medan"], row_count),
        "height": rng.normal(170, 9, row_count).round(1),
        "gold_member": rng.integers(2, size=row_count),
    }
    included_columns = {name: values for name, values in unrelated_columns.items() if rng.random() < 0.6}
    frame = pd.DataFrame({"label": actual, "prediction": predicted} | included_columns)
    frame = frame[rng.permutation(frame.columns)]
    expected = Counter(zip(actual, predicted, strict=True))

    for variant in (frame, frame[::-1], frame.sort_values(list(frame.columns)), frame.sort_values("label")):
        assert get_cell_counts(read_content(variant.to_csv(index=seed % 2))) == expected
    replicated_result = read_content(pd.concat([frame] * 30).to_csv(index=False))
    assert get_cell_counts(replicated_result) == {cell: 30 * count for cell, count in expected.items()}


def test_score_column_with_long_prefix_of_zeros_is_detected(read_content):
    model = get_model_json(read_content("y_true,y_pred\n" + "0,0.0\n" * 2000 + "0,0.6\n1,0.7\n1,1.0\n"))
    assert model["per_class"]["1"]["roc_auc"]["value"] == 1


@pytest.mark.parametrize(
    "non_data_rows", ["Total,20\nAccuracy,0.85\n,\n", "----,----\n", "Actual,Predicted\n", "Mean,0.55\n"]
)
@pytest.mark.parametrize("rows", [TEXT_ROWS, DIGIT_ROWS], ids=["text", "digits"])
@pytest.mark.parametrize("insertion_index", [0, 7, 20])
def test_non_data_rows_are_skipped_at_any_position(non_data_rows, rows, insertion_index, read_content):
    lines = rows.splitlines(keepends=True)
    lines.insert(insertion_index, non_data_rows)
    result = read_content(HEADER + "".join(lines))
    assert sorted(get_cell_counts(result).values()) == [1, 2, 8, 9]
    assert {"stray_rows", "repeated_header"} & {note["key"] for note in result.to_dict()["notes"]}


def test_reordered_repeated_header_raises_with_line_number(read_content):
    with pytest.raises(evalsheet.InputError, match="line 4: the header is repeated"):
        read_content("actual,p_a,p_b\na,0.9,0.1\nb,0.2,0.8\nactual,p_b,p_a\na,0.1,0.9\n")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("label,prediction,true_positive\n1,1,1\n0,0,0\n0,1,0\n0,0,0\n", {}),
        ("id,topic,topic_predicted\n1,a,a\n2,b,a\n3,b,b\n4,a,a\n", {}),
        ("label,label_name,pred\n0,a,a\n1,b,a\n1,b,b\n0,a,a\n", {}),
        (HEADER + "+1,1\n-1,-1\n-1,1\n+1,1\n", {}),
        (HEADER + "not spam,not_spam\nspam,spam\nspam,not_spam\nspam,spam\n", {}),
        (HEADER + "0,1\n0,1\n1,-1\n1,1\n", {"map": {-1: 1, 1: 0}}),
        ("split," + HEADER + "train,a,b\nval,a,a\nval,b,b\ntest,b,b\ntest,a,b\n", {"where": "split!=train"}),
        ('actual,predicted,count\n"24\\" tv","24\\" tv",3\n"24\\" tv",pc,1\n', {}),
        ("actual,p_1\n0,0.1\n0,0.6\n1,0.7\n1,0.8\n", {}),
    ],
)
def test_values_resolve_ambiguous_names(content, options, read_content):
    model = get_model_json(read_content(content, **options))
    assert (model["n"], model["overall"]["accuracy"]["value"]) == (4, 3 / 4)


def test_explicit_column_names_do_not_disable_label_checks(read_content):
    with pytest.raises(evalsheet.InputError, match="none in common"):
        read_content("species,guess\ncat,0\ndog,1\n", actual="species", predicted="guess")


def test_where_rejects_unsupported_operator(read_content):
    with pytest.raises(evalsheet.InputError, match="can't parse --where"):
        read_content("age," + HEADER + "50,a,a\n60,b,a\n", where="age>=50")


def test_truth_join_prefers_id_column_to_saved_index(read_content, write_file):
    truth_path = write_file(",customer,label\n0,7,a\n1,8,b\n2,9,b\n", "truth.csv")
    result = read_content(",customer,prediction\n0,9,b\n1,8,b\n2,7,a\n", truth=truth_path)
    assert get_cell_counts(result) == {("a", "a"): 1, ("b", "b"): 2}


def test_directory_of_models_is_pooled_only_on_request(write_file):
    write_file(HEADER + TEXT_ROWS, "runs/resnet18.csv")
    directory = write_file(HEADER + TEXT_ROWS, "runs/resnet50.csv").parent
    with pytest.raises(AmbiguousInputError, match="pool=True"):
        evalsheet.read(directory)
    assert get_model_json(evalsheet.read(directory, pool=True))["n"] == 40


@pytest.mark.parametrize(
    ("requested_names", "expected_names"),
    [
        (["m", "m", "m"], ["m", "m (2)", "m (3)"]),
        (["m", "m (2)", "m"], ["m", "m (2)", "m (3)"]),
        (["m", "m", "m (2)"], ["m", "m (2)", "m (2) (2)"]),
    ],
)
def test_model_names_are_unique(requested_names, expected_names, read_content):
    content = "actual,x,y,z\na,a,a,b\nb,b,a,a\nb,b,b,b\n"
    result = read_content(content, predicted=["x", "y", "z"], name=requested_names)
    assert [model["name"] for model in result.to_dict()["models"]] == expected_names


def test_ordinal_scale_includes_absent_grade(read_content):
    model = get_model_json(read_content(HEADER + "1,1\n2,4\n4,4\n5,2\n", ordinal=True))
    assert (model["classes"], model["overall"]["mae"]["value"]) == (list("12345"), 5 / 4)


def test_ignored_samples_are_reported_in_every_output(read_content, tmp_path):
    output_directory = tmp_path / "out"
    result = read_content(HEADER + DIGIT_ROWS + "-100,0\n" * 3, ignore=-100)
    result.save(output_directory, "en", format="html,handout,paper")
    for name in ("metrics.json", "en/index.html", "en/paper/methods.md"):
        assert "leaves out 3 samples" in (output_directory / name).read_text("utf-8")
    assert "leaves out 3 samples" in extract_pdf_text(output_directory / "en/handout.pdf")


def test_single_valued_option_cannot_be_repeated(write_file):
    process = run_command("metrics", write_file(HEADER + TEXT_ROWS), "--positive", "cat", "--positive", "dog")
    assert (process.returncode, process.stderr.split(".")[0]) == (2, "--positive is given 2 times")


def test_terminal_prompts_for_resolution_and_prints_full_command(write_file, monkeypatch, capsys):
    arguments = ["evalsheet", "metrics", str(write_file(",a,b\na,5,1\nb,2,7\n"))]
    stdin = io.StringIO("2\n")
    monkeypatch.setattr(sys, "argv", arguments)
    monkeypatch.setattr(sys, "stdin", stdin)
    for stream in (stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    main()
    stderr = capsys.readouterr().err
    assert "2. --rows predicted (caret, yardstick)" in stderr
    assert f"Next time, run: {' '.join(arguments)} --rows predicted" in stderr
