"""Installation from a wheel and from a Git URL, outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT, parse_page


@pytest.mark.parametrize("install_method", ["wheel", "git"])
def test_installed_package_initializes_and_builds_project(install_method, tmp_path):
    def run_process(*arguments, cwd=tmp_path, **run_options):
        subprocess.run(arguments, cwd=cwd, check=True, capture_output=True, **run_options)

    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "site", "build", "*.egg-info", "__pycache__")
    )
    pip = [sys.executable, "-m", "pip"]
    if install_method == "wheel":
        run_process(*pip, "wheel", "--no-deps", "--no-build-isolation", source)
        (package,) = tmp_path.glob("*.whl")
    else:
        for arguments in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "copy"],
        ):
            run_process("git", *arguments, cwd=source)
        package = f"git+{source.as_uri()}"
    run_process(*pip, "install", "--no-deps", "--no-build-isolation", "--target", target, package)
    shutil.rmtree(source)

    env = os.environ | {"PYTHONPATH": str(target)}
    run_process(
        sys.executable,
        "-c",
        f"import evalsheet.templates as t; assert t.__file__.startswith({str(target)!r})",
        env=env,
    )
    run_process(sys.executable, "-m", "evalsheet", "init", env=env)
    run_process(
        sys.executable,
        "-m",
        "evalsheet",
        "build",
        "--format",
        "html,pdf,handout,paper,docx,xlsx,md",
        "--lang",
        "ja",
        env=env,
    )
    assert parse_page(tmp_path / "report/ja/index.html").find_first("h1").text == "分類モデルの評価レポート"
