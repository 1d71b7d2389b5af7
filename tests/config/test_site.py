"""Projects with several reports, and the Markdown and images of their notes."""

import io
import re
import zipfile

import pypdf
import pytest
from PIL import Image

from evalsheet import InputError
from evalsheet.build import build_reports
from evalsheet.cli.console import analyse_reports
from evalsheet.config.project import resolve_build_config
from support import ABC, extract_pdf_text, format_predictions_csv, parse_page, read_directory, run_command

BASE_TOML = 'format_version = 1\nlang = "en"\ndetail = "brief"\n'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="10"><rect width="40" height="10"/></svg>'
PNG_SIZE = (3000, 500)


@pytest.fixture
def build_site(write_file, tmp_path):
    """A function that builds a project, and returns a function that parses the page in a subdirectory."""
    write_file(format_predictions_csv(ABC, list("ABC")), "one.csv")
    write_file(format_predictions_csv([[5, 1], [2, 4]], list("AB")), "two.csv")

    def build_site(toml):
        project_path = write_file(BASE_TOML + toml, "evalsheet.toml")
        config = resolve_build_config((str(project_path),), {})
        build_reports(config, analyse_reports(config))
        return lambda subdirectory: parse_page(tmp_path / "report" / subdirectory / "index.html")

    return build_site


def format_two_reports(first_keys="", second_keys="", first_input="one.csv"):
    """Return the TOML of two reports, each with its additional keys."""
    return (
        f'[[report]]\ninput = "{first_input}"\n{first_keys}\n[[report]]\ninput = "two.csv"\n{second_keys}\n'
    )


def generate_png():
    buffer = io.BytesIO()
    Image.new("RGB", PNG_SIZE, "teal").save(buffer, "png")
    return buffer.getvalue()


def assert_contains_all(text, phrases):
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_report_inherits_and_extends_notes_and_class_names(build_site):
    top_level_toml = (
        'notes.limitations = "Not for clinical use."\n'
        'notes.introduction = "Welcome."\n'
        'class_names = { A = "apple", B = "pear" }\n'
    )
    reports_toml = format_two_reports(
        'notes.data = "Mine."\nclass_names.C = "plum"\nclass_names.A.ko = "사과"', 'class_names.B = "quince"'
    )
    load_page = build_site(top_level_toml + reports_toml)
    assert_contains_all(load_page("one/en").text, ["Not for clinical use.", "Mine.", "apple", "pear", "plum"])
    assert_contains_all(load_page("two/en").text, ["Not for clinical use.", "apple", "quince"])
    assert "Welcome." in load_page("en").text
    assert "Welcome." not in load_page("one/en").text


def test_index_lists_each_report_with_date_metrics_requirements_and_downloads(build_site):
    first_keys = 'format = ["pdf", "paper"]\ndate = 2027-01-04\nrequire = "accuracy>=0.9"'
    load_page = build_site(format_two_reports(first_keys, 'lang = "ja"'))
    first_entry, second_entry = load_page("en").find_all("section")
    assert_contains_all(first_entry.text, ["4 January 2027", "Samples: 151", "0.762", "Not met"])
    assert [link.attributes["href"] for link in first_entry.find_all("a")] == [
        "../one/en/report.pdf",
        "../one/en/report.pdf",
        "../one/en/paper.zip",
        "../one/metrics.json",
    ]
    assert "not available in English" in second_entry.text
    assert second_entry.find_first("a").attributes["href"] == "../two/ja/index.html"
    assert first_entry.find_first("h2").text == "Classifier evaluation report (one)"
    assert second_entry.find_first("h2").text == "Classifier evaluation report (two)"
    assert len(load_page("ja").find_all("section")) == 2


def test_introduction_cites_metrics_by_report_slug(build_site):
    toml = 'notes.introduction = "{{ one: n }} and {{ two: accuracy }}."\n' + format_two_reports()
    load_page = build_site(toml)
    assert "151 and 0.750." in load_page("en").text


def test_ambiguous_citation_in_introduction_raises(build_site):
    with pytest.raises(InputError, match=r"(?s)The reports differ in.*\{\{ one: n \}\}"):
        build_site('notes.introduction = "{{ n }}"\n' + format_two_reports())


def test_slug_is_stable_and_removed_report_is_deleted(build_site, tmp_path):
    build_site(format_two_reports('slug = "kept"'))
    load_page = build_site('[[report]]\ninput = "one.csv"\nslug = "kept"')
    assert load_page("kept/en").find_first("h1")
    report_link = load_page("en").find_first("h2").find_first("a")
    assert report_link.attributes["href"] == "../kept/en/index.html"
    assert not (tmp_path / "report/two").exists()


def test_default_slug_avoids_windows_device_name(build_site, write_file):
    write_file(format_predictions_csv(ABC), "con.csv")
    load_page = build_site(format_two_reports(first_input="con.csv"))
    assert load_page("con-report/en").find_first("h1")


def test_starter_project_builds_with_other_results_and_second_report(tmp_path, write_file):
    run_command("init", tmp_path, check=True)
    write_file(format_predictions_csv([[5, 1], [2, 4]], ["ham", "spam"]), "example-results.csv")
    starter_toml = (tmp_path / "evalsheet.toml").read_text("utf-8")
    active_toml, commented_header, commented_keys = starter_toml.partition("# [[report]]")
    write_file(active_toml + (commented_header + commented_keys).replace("# ", ""), "evalsheet.toml")
    run_command("build", "--lang", "en", cwd=tmp_path, check=True)
    for slug in ("example-results", "second"):
        assert not re.search("photo|made up", parse_page(tmp_path / "report" / slug / "en/index.html").text)


def test_note_image_is_embedded_in_every_format(build_site, write_file, tmp_path):
    png = generate_png()
    write_file(png, "notes/set up.png")
    write_file(SVG, "flow.svg")
    write_file("![The setup](<set up.png>)\n\nIn line: ![flow](../flow.svg)", "notes/data.md")
    load_page = build_site(
        'input = "one.csv"\nformat = "html,pdf,docx,xlsx,md"\nnotes.data = "notes/data.md"'
    )
    output_directory = tmp_path / "report/en"

    html_images = load_page("en").find_all("img")
    assert [(image.attributes["alt"], image.attributes["src"][:14]) for image in html_images] == [
        ("The setup", "data:image/png"),
        ("flow", "data:image/svg"),
    ]
    pdf_pages = pypdf.PdfReader(output_directory / "report.pdf").pages
    assert [image.image.size for pdf_page in pdf_pages for image in pdf_page.images] == [PNG_SIZE]
    for extension in ("docx", "xlsx"):
        with zipfile.ZipFile(output_directory / f"report.{extension}") as archive:
            assert png in map(archive.read, archive.namelist())
    markdown = (output_directory / "report.md").read_text("utf-8")
    image_path = re.search(r"!\[The setup\]\((.*)\)", markdown)[1]
    assert (output_directory / image_path).read_bytes() == png
    # No output reveals the project's local path.
    output_files = read_directory(output_directory)
    assert not [name for name, data in output_files.items() if tmp_path.name.encode() in data]


@pytest.mark.parametrize(
    ("image_path", "message"),
    [
        ("../x.png", "outside the project"),
        ("missing.png", "does not exist"),
        ("one.csv", "not SVG, PNG or JPEG"),
    ],
)
def test_invalid_note_image_raises(image_path, message, build_site):
    with pytest.raises(InputError, match=rf"notes\.data.*{message}"):
        build_site(f'input = "one.csv"\nnotes.data = "![x]({image_path})"')


def test_notes_keep_list_start_line_breaks_and_trailing_file_name(build_site, tmp_path):
    load_page = build_site(
        'input = "one.csv"\n'
        'format = "html,pdf,md"\n'
        'notes.data = "3. third\\n4. fourth  \\nbroken"\n'
        'notes.limitations = "For details see README.md"\n'
        'notes.intended_use = "詳細はREADME.md"'
    )
    page = load_page("en")
    data_note = page.find_first(id="notes-data")
    assert data_note.find_first("ol").attributes["start"] == "3"
    assert data_note.find_all("br")
    assert_contains_all(page.text, ["For details see README.md", "詳細はREADME.md"])
    assert "3. third\n4. fourth\nbroken" in extract_pdf_text(tmp_path / "report/en/report.pdf")
    assert "3. third\n4. fourth<br>broken" in (tmp_path / "report/en/report.md").read_text("utf-8")
