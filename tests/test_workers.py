"""Worker processes: their output, their death, and use inside the caller's own pool."""

import subprocess
import sys

import numpy as np
import pytest

import evalsheet
from evalsheet.analysis.limits import MAX_CLASSES_PER_PAGE
from evalsheet.workers import CachingExecutor, InlineExecutor
from support import ABC, extract_pdf_text, format_predictions_csv, read_directory, run_command

LARGE_CLASS_COUNT = MAX_CLASSES_PER_PAGE + 1
LARGE_MATRIX = 3 * np.eye(LARGE_CLASS_COUNT, dtype=int) + np.eye(LARGE_CLASS_COUNT, k=1, dtype=int)
FORKING_PROGRAM = """
import multiprocessing, evalsheet
def save(name):
    evalsheet.evaluate(["a", "b"], ["a", "a"]).save(name)
save("first.pdf")
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply_async(save, ["second.pdf"]).get(60)
"""
DYING_WORKER_PROGRAM = """
import os, sys
from evalsheet.cli import commands, main
def exit_worker():
    os._exit(9)
commands.load_matplotlib = exit_worker
main()
"""
requires_fork = pytest.mark.skipif(sys.platform != "linux", reason="needs the fork start method")


@pytest.mark.parametrize(("matrix", "languages"), [(ABC, "en"), (LARGE_MATRIX, "en,ko")])
def test_worker_process_and_inline_builds_are_identical(matrix, languages, write_file, tmp_path):
    results = write_file(format_predictions_csv(matrix, [f"c{index}" for index in range(len(matrix))]))
    run_command("build", results, "--lang", languages, "-o", tmp_path / "worker", check=True)
    evalsheet.read(results).save(tmp_path / "inline", languages)
    assert read_directory(tmp_path / "worker") == read_directory(tmp_path / "inline")


@requires_fork
def test_dead_worker_ends_the_build_with_status_3(write_file, tmp_path):
    results = write_file(format_predictions_csv(ABC))
    command = [sys.executable, "-c", DYING_WORKER_PROGRAM, "build", results, "-o", tmp_path / "report"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.returncode == 3
    assert "worker process was terminated" in process.stderr
    assert "Traceback" not in process.stderr
    assert not (tmp_path / "report/index.html").exists()


def test_caching_executor_runs_equal_calls_once():
    calls = []
    executor = CachingExecutor(InlineExecutor(), max_size=2)
    for argument in ([1], [2], [1], [3], [1]):
        executor.submit(calls.append, argument)
    assert calls == [[1], [2], [3], [1]]


@requires_fork
def test_forked_process_can_save_a_second_pdf(tmp_path):
    subprocess.run([sys.executable, "-c", FORKING_PROGRAM], cwd=tmp_path, check=True)
    assert extract_pdf_text(tmp_path / "second.pdf") == extract_pdf_text(tmp_path / "first.pdf")
