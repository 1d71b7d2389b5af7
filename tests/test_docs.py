"""The documentation: its examples run, its links resolve, and its generated pages are current."""

import re
import shlex
import shutil
from contextlib import nullcontext

import generate
import pytest
from click.testing import CliRunner

import evalsheet
from evalsheet.cli import commands
from evalsheet.workers import InlineExecutor
from support import ROOT, get_cell_counts

PAGES = {path.name: path for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))}


def extract_code_blocks(name):
    """Return the language, the rest of the opening line, and the text of each fenced block in page `name`."""
    return re.findall(
        r"^```(\w+) ?([^\n]*)\n(.*?)^```", PAGES[name].read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def has_executable_block(name):
    return any(language in ("sh", "python", "toml") for language, _, _ in extract_code_blocks(name))


@pytest.mark.parametrize("name", sorted(filter(has_executable_block, PAGES)))
def test_documented_commands_scripts_and_projects_run(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("site"))
    monkeypatch.chdir(tmp_path)
    # A worker process would import matplotlib again, which this process has already loaded.
    monkeypatch.setattr(commands, "open_process_pool", lambda *_: nullcontext(InlineExecutor()))
    for language, _, text in extract_code_blocks(name):
        command_lines = []
        if language == "python":
            exec(text, {})
        elif language == "toml":
            (tmp_path / "evalsheet.toml").write_text(text, "utf-8")
            command_lines = ["evalsheet build"]
        elif language == "sh":
            command_lines = [line for line in text.splitlines() if re.match("evalsheet (?!serve)", line)]
        for command_line in command_lines:
            arguments = shlex.split(command_line)[1:]
            result = CliRunner().invoke(commands.command_group, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
    assert [path for path in tmp_path.iterdir() if path.name != "examples"]


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        (flags, text)
        for language, flags, text in extract_code_blocks("inputs.md")
        if language not in ("py", "r")
    ],
)
def test_documented_input_layouts_give_equal_counts(flags, text, write_file):
    result = evalsheet.read(write_file(text, "shape"), **dict(re.findall(r"--(\w+) (\S+)", flags)))
    assert get_cell_counts(result) == {("cat", "cat"): 1, ("dog", "cat"): 1, ("dog", "dog"): 1}


@pytest.mark.parametrize("name", generate.PAGE_BUILDERS)
def test_generated_reference_pages_are_current(name):
    assert PAGES[name].read_text("utf-8") == generate.render_page(name), "run make docs"


def test_internal_links_resolve():
    for path in PAGES.values():
        prose = re.sub("`.*?`", "", path.read_text("utf-8"))
        for file_name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = path.parent / (file_name or path.name)
            assert target.exists(), f"{path.name}: {file_name}"
            if anchor:
                text = target.read_text("utf-8").lower().replace(",", "")
                assert f"# {anchor.replace('-', ' ')}\n" in text, f"{path.name}: #{anchor}"
