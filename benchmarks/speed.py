"""Time whole processes on fresh inputs, as Markdown tables: speed.py [peers] [languages] [scale] [paths].

Memory is the peak of the process and its children together, sampled in a run of its own. It needs Linux.
"""

import compileall
import math
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import numpy as np

import evalsheet

PEER_TIMEOUT_SECONDS = 60
RNG = np.random.default_rng()
ENVIRONMENT = {**os.environ, "MPLBACKEND": "agg"}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": ENVIRONMENT}


def measure_duration(command, timeout=None):
    """Return the wall-clock seconds of `command`, or infinity if it exceeds `timeout`."""
    start = time.perf_counter()
    try:
        subprocess.run(command, check=True, timeout=timeout, capture_output=True, env=ENVIRONMENT)
    except subprocess.TimeoutExpired:
        return math.inf
    return time.perf_counter() - start


def measure_best_durations(commands, round_count=9, time_budget_seconds=45):
    """Return each command's best time. Rounds are interleaved, so that machine load affects all alike."""
    best = dict.fromkeys(commands, math.inf)
    start = time.perf_counter()
    for _ in range(round_count):
        best = {
            name: min(best[name], measure_duration(command, PEER_TIMEOUT_SECONDS))
            for name, command in commands.items()
        }
        if time.perf_counter() - start > time_budget_seconds:
            break
    return best


def measure_peak_memory(command):
    """Return the peak proportional set size of `command` and its children, formatted in MB."""
    process = subprocess.Popen(command, **QUIET)
    peak = 0
    while process.poll() is None:
        with suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *children))
            peak = max(peak, sum(int(text.split("Pss:")[1].split()[0]) for text in rollups))
        time.sleep(0.02)
    return f"{peak / 1024:,.0f} MB"


def make_build_command(file, *options):
    output = file.with_name("report")
    return [sys.executable, "-m", "evalsheet", "build", file, "-o", output, "--lang", "en", *options]


def print_row(*cells):
    texts = (
        cell
        if isinstance(cell, str)
        else f"{cell:.2f} s"
        if cell < math.inf
        else f"over {PEER_TIMEOUT_SECONDS} s"
        for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))


def compare_with_peers(directory):
    print_heading("rows × classes", "fastest peer", "its time", "evalsheet", "share", "memory")
    cases = [
        (1_000, 3, None, ""),
        (1_000_000, 10, None, ""),
        (10_000_000, 20, None, ""),
        (50_000, 1_000, None, ""),
        (1_000_000, 10, inputs.with_numbered_scores, ", with scores"),
        (1_000_000, 9, inputs.to_tags, ", tagged tokens"),
        (10_000_000, 20, inputs.number_classes, ", numbered, with ids"),
        (1_000_000, 1_000, inputs.shuffle_predictions, ", random answers"),
    ]
    script = Path(__file__).with_name("peers.py")
    for rows, classes, transform, description in cases:
        frame = inputs.generate_predictions(rows, classes, RNG)
        file = inputs.save_frame(
            transform(frame, RNG) if transform else frame,
            directory / f"results.{'jsonl' if transform is inputs.to_tags else 'csv'}",
        )
        required_peer = {inputs.with_numbered_scores: "sklearn", inputs.to_tags: "seqeval"}.get(transform)
        # scikit-learn needs minutes for a million rows of words, so there it runs only if PyCM can't.
        peer_names = (
            [required_peer] if required_peer else ["pycm", "sklearn"] if rows < 1_000_000 else ["pycm"]
        )
        commands = {peer: [sys.executable, script, peer, file, directory] for peer in peer_names}
        peer_times = measure_best_durations(commands | {"evalsheet": make_build_command(file)})
        evalsheet_time = peer_times.pop("evalsheet")
        fastest = min(peer_times, key=peer_times.get)
        time_ratio = (
            f"{evalsheet_time / peer_times[fastest]:.2f}"
            if peer_times[fastest] < math.inf
            else f"under {evalsheet_time / PEER_TIMEOUT_SECONDS:.2f}"
        )
        print_row(
            f"{rows:,} × {classes:,}{description}",
            fastest,
            peer_times[fastest],
            evalsheet_time,
            time_ratio,
            measure_peak_memory(make_build_command(file)),
        )


def measure_languages(directory):
    print_heading("rows × classes", "one language", "four", "ratio")
    for rows, classes in ((1_000, 3), (5_000, 10), (5_000, 30), (50_000, 1_000)):
        file = inputs.save_frame(inputs.generate_predictions(rows, classes, RNG), directory / "results.csv")
        commands = {1: make_build_command(file), 4: make_build_command(file, "--lang", "id,ko,ja")}
        one, four = measure_best_durations(commands).values()
        print_row(f"{rows:,} × {classes:,}", one, four, f"{four / one:.2f}")


def measure_scale(directory):
    print_heading("rows × classes", "time", "memory")
    for rows, classes, copies in ((10_000_000, 20, 10), (250_000, 5_000, 1), (1_050_000, 21_000, 1)):
        file = inputs.save_frame(inputs.generate_predictions(rows, classes, RNG), directory / "results.csv")
        body = file.read_bytes().partition(b"\n")[2]
        with file.open("ab") as stream:
            stream.writelines([body] * (copies - 1))
        print_row(
            f"{rows * copies:,} × {classes:,}",
            measure_duration(make_build_command(file)),
            measure_peak_memory(make_build_command(file)),
        )


def measure_paths(directory):
    models = {"predicted": [f"m{i}" for i in range(5)]}
    cases = {
        "HTML": (10_000, 10, None, "csv", {}),
        "PDF": (10_000, 10, None, "csv", {"format": ["pdf"]}),
        "PDF, every class worked": (10_000, 100, None, "csv", {"format": ["pdf"]}),
        "PDF, the weakest worked": (50_000, 1_000, None, "csv", {"format": ["pdf"]}),
        "handout": (10_000, 10, None, "csv", {"format": ["handout"]}),
        "paper kit": (10_000, 10, None, "csv", {"format": ["paper"]}),
        "Word": (10_000, 10, None, "csv", {"format": ["docx"]}),
        "Excel": (10_000, 10, None, "csv", {"format": ["xlsx"]}),
        "Markdown": (10_000, 10, None, "csv", {"format": ["md"]}),
        "HTML of more rows": (100_000, 10, None, "csv", {}),
        "weights": (100_000, 10, inputs.with_weights, "csv", {}),
        "clusters of ten": (100_000, 10, inputs.with_clusters, "csv", {}),
        "five seeds": (100_000, 10, inputs.with_runs, "csv", {}),
        "three models, five folds": (
            100_000,
            10,
            inputs.with_folds,
            "csv",
            {"predicted": models["predicted"][:3]},
        ),
        "a tuned threshold": (
            100_000,
            2,
            inputs.with_scores,
            "csv",
            {"positive": ["class_1"], "threshold": ["cost"], "cost": ["fp=1,fn=5"]},
        ),
        "10 score columns": (100_000, 10, inputs.with_scores, "csv", {}),
        "1,000 score columns": (5_000, 1_000, inputs.with_scores, "csv", {}),
        "five models": (100_000, 10, inputs.with_models, "csv", models),
        "50 groups": (100_000, 10, inputs.with_groups, "csv", {"by": ["site"]}),
        "multi-label": (100_000, 20, inputs.to_label_sets, "csv", {"multilabel": "|"}),
        "xlsx input": (20_000, 10, None, "xlsx", {}),
        "JSON Lines": (100_000, 10, None, "jsonl", {}),
        "Parquet": (1_000_000, 10, None, "parquet", {}),
    }
    print_heading("path", "rows × classes", "command", "Python", "10 × the rows: command", "Python")
    for name, (rows, classes, transform, suffix, options) in cases.items():
        times = []
        for size in (rows, 10 * rows):
            frame = inputs.generate_predictions(size, classes, RNG)
            file = inputs.save_frame(
                transform(frame, RNG) if transform else frame, directory / f"results.{suffix}"
            )
            flags = [f"--{option}={value}" for option, values in options.items() for value in values]
            keywords = {key: values[0] if len(values) == 1 else values for key, values in options.items()}
            script = (
                f"import evalsheet; evalsheet.read({str(file)!r}, "
                f"**{keywords}).save({str(directory / 'report')!r}, 'en')"
            )
            times += measure_best_durations(
                {"command": make_build_command(file, *flags), "Python": [sys.executable, "-c", script]}, 3, 10
            ).values()
        print_row(name, f"{rows:,} × {classes:,}", *times)


BENCHMARKS = {
    "peers": compare_with_peers,
    "languages": measure_languages,
    "scale": measure_scale,
    "paths": measure_paths,
}

if __name__ == "__main__":
    # As pip does on installing, so that no run pays for compiling.
    compileall.compile_dir(Path(evalsheet.__file__).parent, quiet=1)
    for name, run_benchmark in BENCHMARKS.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            with TemporaryDirectory() as temporary_directory:
                run_benchmark(Path(temporary_directory))
