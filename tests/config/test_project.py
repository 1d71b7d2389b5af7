"""Projects with one report: metadata, validation of keys, and overrides of templates and languages."""

import gzip

import pytest

from evalsheet import InputError
from evalsheet.build import build_reports
from evalsheet.cli.console import analyse_reports
from evalsheet.config.project import resolve_build_config
from support import ABC, extract_pdf_text, format_predictions_csv, parse_page, run_command

BASE_TOML = 'format_version = 1\ninput = "data/results.csv"\n'
LOGO_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><rect width="4" height="1"/></svg>'
METADATA_TOML = """title = "Mail"
authors = ["Research group"]
date = 2027-01-04
sample = "email"
logo = "logo.svg"
accent = "#fc0"
sign_off = ["Reviewer"]
class_names.A = { en = "urgent" }
notes.intended_use = "use.md"
remarks.B = "F1 is {{ f1[B] }}."
"""


@pytest.fixture
def build_project(write_file, tmp_path):
    """A function that builds a project outside the working directory and returns its page in one language."""
    write_file(format_predictions_csv(ABC, ["A", "B", "*C*"]), "data/results.csv")

    def build_project(toml, language="en", **raw_options):
        project_path = write_file(toml, "evalsheet.toml")
        config = resolve_build_config((str(project_path),), {"lang": language, **raw_options})
        build_reports(config, analyse_reports(config))
        return parse_page(tmp_path / "report" / language / "index.html")

    return build_project


def test_init_writes_buildable_project_and_refuses_to_overwrite(tmp_path):
    assert run_command("init", tmp_path).returncode == 0
    assert run_command("build", cwd=tmp_path).returncode == 0
    page = parse_page(tmp_path / "report/ko/index.html")
    assert page.find_first(id="class-1").children[0].text == "cat"
    assert "already exists" in run_command("init", tmp_path).stderr


def test_metadata_appears_in_html_and_pdf(build_project, write_file, tmp_path):
    write_file(LOGO_SVG, "logo.svg")
    write_file(
        "# Scope\n\nIt finds **{{ recall[*C*] % }}** of {{ support[*C*] }}. "
        "<script>x</script> [a](javascript:b)\n\n| k | v |\n|-|-|\n| n | {{n}} |",
        "use.md",
    )
    page = build_project(BASE_TOML + METADATA_TOML, format="html,pdf")
    expected_phrases = [
        "Research group",
        "4 January 2027",
        "emails of class “",
        "Reviewer",
        "F1 is 0.808.",
        "finds 67.6% of 37. <script>x</script> [a](javascript:b)",
    ]
    pdf_text = " ".join(extract_pdf_text(tmp_path / "report/en/report.pdf").split())
    for text in (page.find_first("body").text, pdf_text):
        assert [phrase for phrase in expected_phrases if phrase not in text] == []
    assert "Of the 65 emails of class “urgent”" in page.text
    assert page.find_first("img").attributes["src"].startswith("data:image/svg+xml")


def test_missing_translation_falls_back_to_first_language_with_notice(build_project):
    page = build_project(BASE_TOML + 'notes.data = { id = "Data uji.", en = "Test data." }', "ja")
    note = page.find_first(id="notes-data")
    assert note.find_first(lang="id").text.strip() == "Data uji."
    assert "日本語" in note.find_first(class_name="aside").text


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (BASE_TOML + 'titel = "x"', "(?s)no key 'titel'.*Did you mean 'title'"),
        (BASE_TOML + 'notes.limitation = "x"', "Did you mean 'limitations'"),
        (BASE_TOML + 'title = { jp = "x" }', "title.jp"),
        (BASE_TOML + 'class_names.D = "x"', r"evalsheet\.toml: the key 'class_names.D'.*no class 'D'"),
        (BASE_TOML + 'slug = "CON"', "not a valid directory name on Windows"),
        (BASE_TOML + 'notes.data = "{{ recal[A] }}"', "Did you mean 'recall'"),
        (BASE_TOML + 'notes.data = "missing.md"', "missing.md: can't read"),
        (BASE_TOML + "zzzzqq = 1", "(?s)no key 'zzzzqq'.*is a key, with _ in place of -"),
        (BASE_TOML + 'rank_by = "bogus"', 'rank_by = "bogus"'),
        (BASE_TOML + "digits = 99", "from 1 to 10"),
        (BASE_TOML + 'accent = "red; }"', "a colour such as"),
        (BASE_TOML + "title = x", "line 3"),
        (BASE_TOML + "[[report]]\n[[report]]", "slug"),
        (BASE_TOML + '[[report]]\nslug = "../up"\n[[report]]', "not a valid directory name"),
        ('input = "x.csv"', "format_version = 1"),
        ("format_version = 2", "newer evalsheet"),
    ],
)
def test_invalid_project_raises_with_key(build_project, toml, message):
    with pytest.raises(InputError, match=message):
        build_project(toml)


def test_command_line_options_override_project(build_project):
    page = build_project(BASE_TOML + 'digits = 2\ntitle = "Old"', digits=4, title="New")
    assert page.find_first("h1").text == "New"
    assert page.find_first(class_name="value").text == "0.7616"


def test_project_overrides_template_and_appends_styles(build_project, write_file):
    write_file(
        '{% extends "built-in/page.html" %}{% block footer %}Our lab{% endblock %}',
        "templates/html/page.html",
    )
    write_file("h1 { color: teal }", "static/custom.css")
    page = build_project(BASE_TOML)
    assert page.find_first("footer").text == "Our lab"
    assert page.find_first("style").text.endswith("h1 { color: teal }")


def test_undefined_template_variable_raises_with_line_number(build_project, write_file):
    write_file("\n{{ nonsense }}", "templates/html/page.html")
    with pytest.raises(InputError, match=r"page\.html, line 2.*nonsense"):
        build_project(BASE_TOML)


def test_locale_directory_adds_language(build_project, tmp_path):
    run_command("init", tmp_path, "--language", "de", check=True)
    catalog_path = tmp_path / "templates/locales/de/messages.toml"
    english_catalog = catalog_path.read_text("utf-8")
    german_catalog = english_catalog.replace('locale = "en-GB"', 'locale = "de"')
    catalog_path.write_text(german_catalog.replace('"Summary"', '"Überblick"'), "utf-8")
    page = build_project(BASE_TOML, "de", format="html,pdf")
    assert "Überblick" in page.find_first("h2").text
    assert "Überblick" in extract_pdf_text(tmp_path / "report/de/report.pdf")
    assert page.find_first(class_name="value").text == "0,762"


def test_catalog_with_missing_and_obsolete_messages_builds_with_warnings(build_project, write_file, capsys):
    catalog = (
        '[language]\nlocale = "de"\n[summary]\ntitle = "Überblick"\nobsolete = "x"\npositive = "{labl}"\n'
    )
    write_file(catalog, "templates/locales/de/messages.toml")
    text = build_project(BASE_TOML, "de").text
    assert "Überblick" in text
    assert "See why" in text
    warnings = capsys.readouterr().err
    assert "'summary.obsolete' was ignored" in warnings
    assert "'labl'" in warnings
    assert "Falling back to English for 'language.name'" in warnings


def test_oversized_metrics_json_is_gzipped_and_linked(build_project, tmp_path, monkeypatch):
    build_project(BASE_TOML)
    metrics_json = (tmp_path / "report/metrics.json").read_bytes()
    monkeypatch.setattr("evalsheet.report_builder.MAX_UNCOMPRESSED_JSON_BYTES", len(metrics_json) - 1)
    build_project(BASE_TOML)
    assert gzip.decompress((tmp_path / "report/metrics.json.gz").read_bytes()) == metrics_json
    assert '"../metrics.json.gz"' in (tmp_path / "report/en/index.html").read_text("utf-8")
    assert not (tmp_path / "report/metrics.json").exists()
