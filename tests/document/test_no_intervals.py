"""`--no-intervals`."""

import json
import re

import pytest

from support import run_command

INFERENCE = re.compile(
    r"interval|\bCI\b|significan|\bp\s[≈<=]|p-value|\[\d\.\d+, \d|†|Holm|McNemar", re.IGNORECASE
)


@pytest.mark.parametrize("models", [["a"], ["a", "b"]])
def test_report_has_no_interval_or_test_and_json_keeps_them(models, write_file, tmp_path):
    rows = [
        f"{model},{index},{'xyz'[index % 3]},{'xyz'[(index + (index % step == 0)) % 3]},{'FM'[index % 2]}"
        for model, step in zip(models, (7, 2), strict=False)
        for index in range(120)
    ]
    path = write_file("\n".join(["model,id,actual,predicted,sex", *rows]))
    output_directory = tmp_path / "out"
    options = ["--model", "model", "--by", "sex", "--lang", "en", "--format", "md", "--no-intervals"]
    run_command("build", path, *options, "-o", output_directory)
    text = (output_directory / "en/report.md").read_text()
    assert [
        line for line in text.splitlines() if INFERENCE.search(line) and "--no-intervals" not in line
    ] == []
    assert '"ci": [' in json.dumps(json.loads((output_directory / "metrics.json").read_text()))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--cluster", "patient"], "came from 12 patients."),
        (["--run", "run"], "2 runs on the same 24 samples"),
        (["--period", "month"], "The sample was small"),
    ],
)
def test_design_and_requirements_have_no_interval(options, expected, write_file, tmp_path):
    rows = [
        f"{run},{index},{index % 2},{(index + (index % (5 + run) == 0)) % 2},{index // 2},"
        f"2024-0{1 + index // 12}-01,{'FM'[index < 4]}"
        for run in range(2 if "--run" in options else 1)
        for index in range(24)
    ]
    path = write_file("\n".join(["run,id,actual,predicted,patient,month,sex", *rows]))
    shared_options = ["--by", "sex", "--require", "accuracy>=0.7", "--format", "md", "--no-intervals"]
    run_command("build", path, *options, *shared_options, "--lang", "en", "-o", tmp_path / "out")
    text = (tmp_path / "out/en/report.md").read_text()
    assert expected in text
    assert "| Requirement | Value | Result |" in text
    assert [
        line for line in text.splitlines() if INFERENCE.search(line) and "--no-intervals" not in line
    ] == []
