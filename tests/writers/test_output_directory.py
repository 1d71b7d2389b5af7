import errno
import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import count
from pathlib import Path

import pytest

from evalsheet import InputError
from evalsheet.writers.output_directory import MANIFEST_FILE_NAME, write_output_directory
from support import read_directory

OLD_FILES = {"index.html": b"old", "en/index.html": b"old en", "ja/index.html": b"old ja"}
NEW_FILES = {"index.html": b"new", "en/index.html": b"new en", "ko/index.html": b"new ko"}


@pytest.fixture
def output_directory(tmp_path):
    write_output_directory(tmp_path / "out", OLD_FILES.items())
    return tmp_path / "out"


def read_published_files(directory):
    return {name: data for name, data in read_directory(directory).items() if name != MANIFEST_FILE_NAME}


def test_rebuild_removes_only_generated_files(output_directory):
    (output_directory / "CNAME").write_bytes(b"mine")
    write_output_directory(output_directory, NEW_FILES.items())
    assert read_published_files(output_directory) == NEW_FILES | {"CNAME": b"mine"}
    assert not (output_directory / "ja").exists()


def test_unmanaged_file_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_bytes(b"my site")
    with pytest.raises(InputError, match=r"index\.html"):
        write_output_directory(tmp_path, NEW_FILES.items())
    assert read_directory(tmp_path) == {"index.html": b"my site"}


def test_modified_file_raises_instead_of_being_overwritten_or_removed(output_directory):
    (output_directory / "ja/index.html").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"overwrite .*changed since"):
        write_output_directory(output_directory, OLD_FILES.items())
    with pytest.raises(InputError, match=r"no longer generates 'ja/index\.html'"):
        write_output_directory(output_directory, NEW_FILES.items())
    assert read_published_files(output_directory) == OLD_FILES | {"ja/index.html": b"edited"}
    (output_directory / "ja/index.html").unlink()
    write_output_directory(output_directory, NEW_FILES.items())
    assert read_published_files(output_directory) == NEW_FILES


def test_manifest_entry_outside_output_directory_is_ignored(output_directory):
    outside_path = output_directory.parent / "outside"
    outside_path.write_bytes(b"x")
    manifest = {"files": {"../outside": [hashlib.sha256(b"x").hexdigest()]}}
    (output_directory / MANIFEST_FILE_NAME).write_text(json.dumps(manifest))
    write_output_directory(output_directory, OLD_FILES.items())
    assert outside_path.exists()


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("method_name", ["write_bytes", "replace"])
def test_error_at_any_step_preserves_previous_report(output_directory, monkeypatch, method_name, error):
    original_method = getattr(Path, method_name)
    for failing_index in count():
        call_indices = count()

        def raise_once(*args, failing_index=failing_index, call_indices=call_indices):
            if next(call_indices) == failing_index:
                raise error
            return original_method(*args)

        monkeypatch.setattr(Path, method_name, raise_once)
        try:
            write_output_directory(output_directory, NEW_FILES.items())
            break
        except KeyboardInterrupt, InputError:
            assert read_published_files(output_directory) == OLD_FILES
    assert failing_index >= len(NEW_FILES)
    assert read_published_files(output_directory) == NEW_FILES


KILLED_BUILD_SCRIPT = f"""
import itertools, os, pathlib, sys
from evalsheet.writers.output_directory import write_output_directory
call_indices, replace = itertools.count(), os.replace
os.replace = lambda *paths: os._exit(9) if next(call_indices) == 5 else replace(*paths)
write_output_directory(pathlib.Path(sys.argv[1]), {NEW_FILES}.items())
"""


def test_next_build_repairs_a_swap_that_was_killed(output_directory):
    assert subprocess.run([sys.executable, "-c", KILLED_BUILD_SCRIPT, output_directory]).returncode == 9
    assert (output_directory / "index.html").read_bytes() == NEW_FILES["index.html"]
    assert not (output_directory / "ko/index.html").exists()
    write_output_directory(output_directory, OLD_FILES.items())
    assert read_published_files(output_directory) == OLD_FILES


@pytest.mark.parametrize("is_case_sensitive", [True, False])
def test_slug_is_renamed_by_case_alone(fs, monkeypatch, is_case_sensitive):
    fs.is_case_sensitive = is_case_sensitive
    # An operating system lock needs a real file.
    monkeypatch.setattr("evalsheet.writers.output_directory.FileLock", lambda *_, **__: nullcontext())
    directory = Path("/out")
    write_output_directory(directory, [("Spam/en/index.html", b"old"), ("Spam/same.json", b"same")])
    new_files = {"spam/en/index.html": b"new", "spam/same.json": b"same"}
    write_output_directory(directory, new_files.items())
    assert read_published_files(directory) == new_files


def test_failed_first_build_leaves_no_directory(tmp_path):
    with pytest.raises(ZeroDivisionError):
        write_output_directory(tmp_path / "a/b", [("index.html", lambda: 1 / 0)])
    assert not list(tmp_path.iterdir())


def test_concurrent_builds_leave_one_complete_report(output_directory):
    builds = [OLD_FILES, NEW_FILES] * 4
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda files: write_output_directory(output_directory, files.items()), builds))
    assert read_published_files(output_directory) in (OLD_FILES, NEW_FILES)


def test_lock_file_is_world_writable_and_blocks_second_build(output_directory, monkeypatch):
    monkeypatch.setattr("evalsheet.writers.output_directory.LOCK_TIMEOUT_SECONDS", 0.1)

    def run_second_build():
        assert (output_directory / ".evalsheet-lock").stat().st_mode & 0o666 == 0o666
        with pytest.raises(InputError, match="another build"):
            write_output_directory(output_directory, OLD_FILES.items())
        return b"first"

    write_output_directory(output_directory, [("index.html", run_second_build)])
    assert read_published_files(output_directory) == {"index.html": b"first"}
