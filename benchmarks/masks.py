"""Time a report on masks of 1,024 × 2,048 with 19 classes against two Pillow loops: masks.py [MASK_COUNT].

CPU seconds are those of a process and of the children that it waited for. It needs Linux.
"""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import speed
from PIL import Image

DEFAULT_MASK_COUNT = 500
SIZE = (2_048, 1_024)
CLASS_COUNT = 19
PEER_LOOP = """
import sys
from pathlib import Path
import numpy as np
from PIL import Image
{imports}
matrix = 0
for path in sorted(Path(sys.argv[1]).iterdir()):
    actual = np.asarray(Image.open(Path(sys.argv[2], path.name))).ravel()
    predicted = np.asarray(Image.open(path)).ravel()
    matrix += {count}
print(matrix.sum())
"""
PEER_SCRIPTS = {
    "scikit-learn loop": PEER_LOOP.format(
        imports="from sklearn.metrics import confusion_matrix",
        count=f"confusion_matrix(actual, predicted, labels=range({CLASS_COUNT}))",
    ),
    "bincount loop": PEER_LOOP.format(
        imports="",
        count=f"np.bincount({CLASS_COUNT} * actual.astype(np.intp) + predicted, minlength={CLASS_COUNT**2})",
    ),
}


def save_masks(directory, mask_count, rng):
    """Write masks of 32-pixel regions. A prediction is shifted, and has 10% of its regions redrawn."""
    for name in ("truth", "predicted"):
        (directory / name).mkdir()
    for index in range(mask_count):
        truth = rng.integers(CLASS_COUNT, size=(32, 64), dtype=np.uint8)
        redrawn = rng.integers(CLASS_COUNT, size=truth.shape, dtype=np.uint8)
        predicted = np.where(rng.random(truth.shape) < 0.1, redrawn, truth)
        for name, regions, shift in (("truth", truth, 0), ("predicted", predicted, 2)):
            pixels = np.roll(Image.fromarray(regions).resize(SIZE, Image.Resampling.NEAREST), shift, axis=1)
            Image.fromarray(pixels).save(directory / name / f"{index}.png")


def measure_durations(command):
    """Return the wall-clock and the CPU seconds of `command`."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall_seconds = speed.measure_duration(command)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_seconds, end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def compare_with_loops(directory, mask_count):
    save_masks(directory, mask_count, np.random.default_rng(0))
    predicted, truth = directory / "predicted", directory / "truth"
    commands = {
        name: [sys.executable, "-c", script, predicted, truth] for name, script in PEER_SCRIPTS.items()
    }
    commands["evalsheet"] = speed.make_build_command(predicted, "--truth", truth)
    speed.print_heading(f"{mask_count:,} masks", "time", "CPU time")
    for name, command in commands.items():
        speed.print_row(name, *measure_durations(command))
    print(f"\nevalsheet's peak memory: {speed.measure_peak_memory(commands['evalsheet'])}")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_directory:
        compare_with_loops(
            Path(temporary_directory), int(sys.argv[1]) if sys.argv[1:] else DEFAULT_MASK_COUNT
        )
