"""The command that a report prints reproduces its metrics."""

import json
import re
import shlex

import pytest

from support import ABC, PATIENTS, format_predictions_csv, run_command

PREDICTIONS_CSV = format_predictions_csv(ABC)
SCORES_CSV = PATIENTS.rename(columns={"a": "risk"}).drop(columns="b").to_csv(index=False)
# The content of each input file, and the arguments of the build.
SCENARIOS = {
    "files with the same name": (
        {"runs/a/p.csv": PREDICTIONS_CSV, "runs/b/p.csv": format_predictions_csv(ABC[::-1])},
        "runs/a/p.csv runs/b/p.csv",
    ),
    "truth file with the same name": (
        {"ours/t.csv": "id,pred\n1,a\n2,a\n", "gold/t.csv": "id,label\n2,b\n1,a\n"},
        "ours/t.csv --truth gold/t.csv",
    ),
    "directory of part files": (
        {"out/part-0.csv": PREDICTIONS_CSV, "out/part-1.csv": PREDICTIONS_CSV},
        "out/",
    ),
    "matrix whose name starts with a hyphen": (
        {"-m.csv": "5,1\n2,7\n"},
        """./-m.csv --rows predicted --labels '"a, b",it''s' --positive its""",
    ),
    "design and decision options": (
        {"d/s.csv": SCORES_CSV},
        "d/s.csv --score risk --weight w --cluster patient --where 'region!=w'"
        " --threshold 'recall>=0.8' --cost fp=1,fn=3",
    ),
    "label mapping and cost file": (
        {
            "p.csv": "actual,predicted\n0,-1\n1,1\n1,-1\n",
            "c/costs.csv": "actual \\ predicted,0,1\n0,0,1\n1,5,0\n",
        },
        "p.csv --map=-1=0 --cost c/costs.csv",
    ),
}


def copy_named_inputs(arguments, source_directory, target_directory):
    """Copy each path under `source_directory` that ends with an argument to that argument's path."""
    for argument in arguments:
        for source in source_directory.rglob("*"):
            if not source.as_posix().endswith(f"/{argument.removeprefix('./')}"):
                continue
            target = target_directory / argument
            target.parent.mkdir(parents=True, exist_ok=True)
            source.copy(target)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_printed_command_reproduces_metrics_from_public_file_names(scenario, write_file, tmp_path):
    content_by_path, arguments = SCENARIOS[scenario]
    for path, content in content_by_path.items():
        write_file(content, f"SECRET/{path}")
    author_directory = tmp_path / "SECRET"
    output_directory = tmp_path / "output"
    output_arguments = ["--lang", "en", "--format", "md", "-o", output_directory]
    run_command("build", *shlex.split(arguments), *output_arguments, cwd=author_directory, check=True)
    report = (output_directory / "en/report.md").read_text("utf-8")

    printed_arguments = shlex.split(re.search("^evalsheet build (.*)", report, re.MULTILINE)[1])
    reader_directory = tmp_path / "reader"
    copy_named_inputs(printed_arguments, author_directory, reader_directory)
    rerun = run_command("metrics", *printed_arguments, "--json", cwd=reader_directory, check=True)
    assert json.loads(rerun.stdout) == json.loads((output_directory / "metrics.json").read_bytes())
    assert "SECRET" not in report
    text_before_matrix = re.split("## Confusion|### Conf", report)[0]
    assert "(2)" not in text_before_matrix
