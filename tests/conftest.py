import inspect
import runpy
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

import evalsheet
from support import ROOT, parse_page, run_command


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail each test that would be skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def example_site(tmp_path_factory, worker_id):
    """The example site, as `make demo` builds it. Parallel workers share one."""
    base_directory = tmp_path_factory.getbasetemp()
    directory = (base_directory if worker_id == "master" else base_directory.parent) / "examples"
    with FileLock(directory.with_suffix(".lock")):
        if not (directory / "site/index.html").exists():
            shutil.copytree(
                ROOT / "examples", directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns("site")
            )
            runpy.run_path(directory / "digits/draw.py")
            process = run_command("build", cwd=directory)
            assert process.returncode == 0, process.stderr
    return directory / "site"


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, name="results.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def read_content(write_file):
    """A function that reads text as a file. Its errors keep the command's flags."""
    return lambda content, file_name="results.csv", **options: inspect.unwrap(evalsheet.read)(
        write_file(content, file_name), **options
    )


@pytest.fixture
def render_page(tmp_path):
    """A function that saves a result as HTML and returns the parsed page."""
    return lambda result, lang="en", **settings: parse_page(
        result.save(tmp_path / "page.html", lang, **settings)
    )


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        executable = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        if executable is None and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("needs Chromium")
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def open_page(browser):
    contexts, errors = [], []

    def open_page(url, **settings):
        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.requests = []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url if isinstance(url, str) else url.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
