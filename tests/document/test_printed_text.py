"""Sentences that depend on the medium, and the PDF's rebuild command."""

import pytest

from support import extract_pdf_text, run_command

RESULTS = "actual,first,second\n" + "a,a,a\na,b,a\nb,b,a\nb,b,b\nb,a,b\n" * 4
OPTIONS = ["--predicted", "first", "--lang", "en"]


def test_standard_print_does_not_describe_the_omitted_f1_form_or_colours(write_file, tmp_path):
    run_command("build", write_file(RESULTS), *OPTIONS, "--format", "html,pdf", "-o", tmp_path / "out")
    assert "is computed from TP" in (tmp_path / "out/en/index.html").read_text()
    text = " ".join(extract_pdf_text(tmp_path / "out/en/report.pdf").split())
    assert "is computed from TP" not in text
    assert "same colours" not in text


def test_pdf_command_wraps_at_spaces(write_file, tmp_path):
    rules = [*("--require", f"errors<={10**power}") for power in range(2, 14)]
    run_command("build", write_file(RESULTS), *OPTIONS, *rules, "--format", "pdf", "-o", tmp_path / "out")
    assert extract_pdf_text(tmp_path / "out/en/report.pdf").split().count("--require") == 12


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["first"], "The column “first” holds the predictions."),
        (["first", "second"], "The columns “first”, “second” hold the predictions."),
    ],
)
def test_one_sentence_lists_the_predicted_columns(columns, expected, write_file, tmp_path):
    options = [*(f"--predicted={column}" for column in columns), "--lang", "en", "--format", "md"]
    run_command("build", write_file(RESULTS), *options, "-o", tmp_path / "out")
    text = (tmp_path / "out/en/report.md").read_text()
    assert expected in text
    assert text.count(" the predictions.") == 1
