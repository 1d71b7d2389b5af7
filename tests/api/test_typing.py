"""mypy accepts right calls of the Python interface and rejects wrong ones."""

import re
from pathlib import Path

from mypy import api

ROOT = Path(__file__).parents[2]
RIGHT_CALLS = [
    'evaluate([0, 1], scores=[0.2, 0.9], threshold=0.5, ci="exact").metrics["accuracy"] + 1',
    'read("results.csv", by="site", require=["accuracy>=0.9"]).save("report", lang="ko")',
    'from_matrix([[8, 2], [1, 9]], rows="actual", labels=["a", "b"]).to_frame(level="overall")',
]
WRONG_CALLS = [
    "evaluate([0, 1], scores=[0.2, 0.9], treshold=0.5)",
    'evaluate([0, 1], [0, 1], ci="bogus")',
    "evaluate([0, 1], [0, 1], weight=[1, 2])",
    'read("results.csv", ci="bogus")',
    'from_matrix([[8, 2], [1, 9]], rows="actual", threshold=0.5)',
]


def test_mypy_rejects_only_the_wrong_calls(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    # The package's directory is `generator`, and mypy doesn't follow an editable install's import hook.
    lines = ["from generator import evaluate, from_matrix, read", *RIGHT_CALLS, *WRONG_CALLS]
    script_path = tmp_path / "calls.py"
    script_path.write_text("\n".join(lines), "utf-8")
    output, errors, _ = api.run([str(script_path)])
    line_numbers = re.findall(r"calls\.py:(\d+): error", output)
    assert {lines[int(number) - 1] for number in line_numbers} == set(WRONG_CALLS), output + errors
