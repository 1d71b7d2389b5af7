"""The `build` and `metrics` commands, run as subprocesses."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from evalsheet.config.options import OPTION_SPECS
from evalsheet.errors import format_flag
from support import ABC, LANGUAGES, format_predictions_csv, read_directory, run_command

RESULTS_CSV = format_predictions_csv(ABC, ["A", "B", "猫"])


def test_default_build_writes_all_languages_and_same_json_as_metrics(write_file, tmp_path):
    process = run_command("build", write_file(RESULTS_CSV), cwd=tmp_path)
    assert "actual labels  its name" in process.stderr
    output_files = read_directory(tmp_path / "report")
    assert output_files.keys() == {
        ".evalsheet.json",
        "index.html",
        "metrics.json",
        *(f"{code}/index.html" for code in LANGUAGES),
    }
    assert (
        run_command("metrics", "results.csv", "--json", cwd=tmp_path).stdout
        == output_files["metrics.json"].decode()
    )


def test_metrics_reads_stdin_without_heavy_imports():
    process = run_command("metrics", "-", input=RESULTS_CSV, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ["A", "65", "0.820", "0.769", "0.872", "0.833", "0.794"] in [
        line.split() for line in process.stdout.splitlines()
    ]
    assert not {"matplotlib", "pandas", "typst"} & set(process.stderr.split())


def test_terminal_output_escapes_control_codes_and_markup():
    process = run_command(
        "metrics", "-", input=format_predictions_csv([[2, 1], [1, 2]], ["\x1b[31mred", "[bold]:smile:"])
    )
    assert "\x1b" not in process.stdout
    assert r"\x1b[31mred" in process.stdout and "[bold]:smile:" in process.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["build", "nowhere.csv"], "nowhere.csv: can't read the file"),
        (["build"], "evalsheet init"),
        (["build", "results.csv", "--lang", "jp"], "there is no language 'jp'"),
        (["build", "results.csv", "--lang", ""], "--lang"),
        (["build", "results.csv", "--format", "doc"], "Did you mean 'docx'?"),
        (["build", "results.csv", "-o", "results.csv/x"], "choose another output directory with -o"),
        (["build", "results.csv", "-o", "out.pdf"], "the output must be a directory"),
        (["build", "results.csv", "-o", "a", "-o", "b"], "--output is given 2 times"),
        (["build", "results.csv", "--font", "results.csv"], "not a font"),
        (["metrics", "results.csv", "--actual", "actaul"], "Did you mean 'actual'?"),
        (["metrics", "results.csv", "--confidence", "95"], "such as 0.95 or 95%"),
        (["metrics", "results.csv", "--postive", "A"], "--positive"),
    ],
)
def test_usage_error_exits_2_with_hint_and_no_traceback(args, message, write_file, tmp_path):
    write_file(RESULTS_CSV)
    process = run_command(*args, cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr and "Traceback" not in process.stderr
    assert read_directory(tmp_path).keys() == {"results.csv"}


@pytest.mark.parametrize(
    "env", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp437"}]
)
def test_non_utf8_console_encoding_does_not_change_results(env, write_file, tmp_path):
    input_path = write_file(RESULTS_CSV)
    assert json.loads(run_command("metrics", input_path, "--json", env=env).stdout)["models"][0][
        "classes"
    ] == [
        "A",
        "B",
        "猫",
    ]
    assert "0.820" in run_command("metrics", input_path, env=env, errors="replace").stdout
    assert run_command("build", input_path, "--format", "html,handout", cwd=tmp_path, env=env).returncode == 0
    assert "猫" in (tmp_path / "report/en/index.html").read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_sigint_keeps_previous_report_and_prints_no_traceback(write_file, tmp_path):
    run_command("build", write_file(RESULTS_CSV), cwd=tmp_path)
    previous_files = read_directory(tmp_path / "report")
    large_input = write_file("actual,predicted\n" + "".join(f"c{index},c{index}\n" for index in range(3000)))
    arguments = [sys.executable, "-m", "evalsheet", "build", large_input]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not (tmp_path / "report/.evalsheet-stage/new").exists() and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert read_directory(tmp_path / "report") == previous_files


def test_help_lists_groups_options_and_examples():
    text = run_command("build", "--help").stdout
    assert all(f"{spec.group}:" in text and format_flag(name) in text for name, spec in OPTION_SPECS.items())
    assert "evalsheet build results.csv" in text


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_full_stdout_device_reports_error_without_traceback(write_file):
    with Path("/dev/full").open("w") as full_device:
        arguments = [sys.executable, "-m", "evalsheet", "metrics", write_file(RESULTS_CSV), "--json"]
        process = subprocess.run(arguments, stdout=full_device, stderr=subprocess.PIPE)
    assert process.returncode != 0
    assert b"No space left" in process.stderr and b"Traceback" not in process.stderr


def test_non_unicode_console_uses_ascii_table_borders(write_file):
    process = run_command(
        "metrics",
        write_file("actual,predicted\na,a\nb,a\nb,b\n"),
        env={"PYTHONIOENCODING": "cp1252"},
        errors="replace",
    )
    assert "-----" in process.stdout and "\\u" not in process.stdout
