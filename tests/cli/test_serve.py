"""The `serve` command: live reloading, error pages and host validation."""

import re
import signal
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

PROJECT_TOML = 'format_version = 1\nlang = "en"\ndetail = "brief"\n'
REBUILD_TIMEOUT_MS = 30_000
RESULTS_CSV = "actual,predicted\n" + "a,a\nb,b\nb,a\n"


@pytest.fixture
def server_address(write_file, tmp_path):
    """Start a preview server whose first build fails, and yield its host and port."""
    write_file(PROJECT_TOML + 'input = "data/mine.csv"', "evalsheet.toml")
    arguments = [sys.executable, "-m", "evalsheet", "serve", "--port", "0"]
    with subprocess.Popen(
        arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
        server.send_signal(signal.SIGINT)
    assert server.returncode == 130 and not (tmp_path / "report").exists()


def test_preview_shows_build_errors_and_recovers(server_address, write_file, open_page, tmp_path):
    page = open_page(f"http://{server_address}/en/")

    def assert_page_contains(text):
        expect(page.locator("main")).to_contain_text(text, timeout=REBUILD_TIMEOUT_MS)
        expect(page.get_by_role("alert")).to_have_count(0)

    def assert_alert_contains(text):
        expect(page.get_by_role("alert")).to_contain_text(text, timeout=REBUILD_TIMEOUT_MS)
        expect(page.get_by_role("alert")).to_have_count(1)

    def write_project(extra_settings):
        write_file(f'{PROJECT_TOML}input = "data/mine.csv"\n{extra_settings}', "evalsheet.toml")

    assert_alert_contains("mine.csv: can't read the file")
    write_file("actual,predicted\na,a\n<b>x</b>,\n", "data/mine.csv")
    assert_alert_contains("line 3")
    write_file(RESULTS_CSV, "data/mine.csv")
    assert_page_contains("2 of 3 correct")

    write_project('notes.data = "notes/data.md"')
    assert_alert_contains("data.md: can't read")
    write_file("First ![x](x.svg)", "notes/data.md")
    assert_alert_contains("'x.svg' does not exist")
    write_file('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "notes/x.svg")
    assert_page_contains("First")

    write_project("<not toml>")
    assert_alert_contains("isn't valid TOML")
    write_project('slug = "moved"')
    assert_page_contains("2 of 3 correct")
    page.get_by_role("link", name="Classifier evaluation report").click()
    write_project("")
    assert_alert_contains("no page at this address")
    missing_url = page.url
    page.get_by_role("link", name="en/index.html").press("Enter")
    assert_page_contains("Summary")
    page.goto(missing_url)
    write_project('slug = "moved"')
    assert_page_contains("Summary")

    write_file("{{ 1 / 0 }}", "templates/html/page.html")
    assert_alert_contains("ZeroDivisionError")
    (tmp_path / "templates/html/page.html").unlink()
    assert_page_contains("Summary")


def test_preview_notices_new_files_and_sends_charsets(server_address, write_file, open_page):
    def assert_page_contains(text):
        expect(page.locator("body")).to_contain_text(text, timeout=REBUILD_TIMEOUT_MS)

    settings = 'format_version = 1\ninput = "data/mine.csv"\nformat = "html,md"\nsections = "table"\n'
    write_file(RESULTS_CSV, "data/mine.csv")
    write_file(f'{settings}lang = "en"\nnotes.data = "my note.md"', "evalsheet.toml")
    page = open_page(f"http://{server_address}/en/")
    assert_page_contains("my note.md")
    write_file("First version", "my note.md")
    assert_page_contains("First version")
    write_file("Second version", "my note.md")
    assert_page_contains("Second version")

    for path, media_type in [("en/report.md", "text/markdown"), ("metrics.json", "application/json")]:
        response = page.request.get(f"http://{server_address}/{path}")
        assert response.headers["content-type"] == f"{media_type}; charset=utf-8"

    write_file(f'{settings}lang = "en,de"', "evalsheet.toml")
    expect(page.get_by_role("alert")).to_contain_text("'de'", timeout=REBUILD_TIMEOUT_MS)
    for name in ("Deutsch", "Hochdeutsch"):
        write_file(f'[language]\nname = "{name}"\nlocale = "de"', "templates/locales/de/messages.toml")
        assert_page_contains(name)


def test_preview_rejects_non_local_host_header(server_address):
    connection = HTTPConnection(server_address)
    connection.request("GET", "/.build", headers={"Host": "elsewhere.test"})
    assert connection.getresponse().status == 403
