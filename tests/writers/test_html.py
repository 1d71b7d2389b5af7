import hashlib
import re
import shlex
from urllib.parse import urldefrag

import numpy as np
import pytest

import evalsheet
from evalsheet.document.layout import Medium
from evalsheet.document.report import build_report
from evalsheet.writers.formats import FORMATS, OutputFormat
from evalsheet.writers.writer import OutputFile
from support import LANGUAGES, MARKUP_LABELS, format_predictions_csv, parse_page, read_directory, run_command


def test_labels_and_title_are_escaped(render_page):
    labels = [*MARKUP_LABELS, "</script><img src=x>", "</text>fill: #ffffff"]
    result = evalsheet.evaluate(
        labels, labels[1:] + labels[:1], groups={"<i>g</i>": ["<u>x</u>"] * len(labels)}
    )
    root = render_page(result, title="<script>alert(1)</script>")
    class_sections = root.find_all("section", class_name="class")
    assert {section.children[0].text for section in class_sections} == set(labels)
    assert {*labels[:5], labels[-1]} <= {element.text for element in root.find_first("svg").find_all("text")}
    assert root.find_first("h1").text == "<script>alert(1)</script>"
    assert len(root.find_all("script")) == 1
    assert not [element for tag in ("img", "i", "u") for element in root.find_all(tag)]


def test_report_omits_directory_names_ids_and_unused_columns(write_file, tmp_path):
    truth_path = write_file("id,label\nSECRET1,a\nSECRET2,b\n", "SECRET/truth.csv")
    results_path = write_file("id,pred,text\nSECRET1,b,SECRET words\nSECRET2,b,more\n", "SECRET/results.csv")
    options = ["--truth", truth_path, "--lang", "en", "--format", "html,paper", "-o", tmp_path / "out"]
    assert run_command("build", results_path, *options).returncode == 0
    assert not [
        name
        for name, data in read_directory(tmp_path / "out").items()
        if b"SECRET" in data or tmp_path.name.encode() in data
    ]


def test_examples_option_publishes_only_misclassified_rows(read_content, render_page):
    result = read_content("actual,predicted,text\na,b,<em>so</em> sorry\nb,b,fine\n", examples="text")
    text = render_page(result).find_first(id="confusions").text
    assert "<em>so</em> sorry" in text
    assert "fine" not in text


def test_method_section_has_checksum_and_reproducing_command(write_file, tmp_path):
    path = write_file("true label,guess,sample_weight\n0,0,2\n1,0,3\n1,1,1\n", "my results.csv")
    options = ["--labels", "no way,yes", "--beta", "0.5", "--title", "It's $HOME"]
    run_command("build", path, *options, "-o", tmp_path / "first", env={"PYTHONHASHSEED": "1"})
    method_section = parse_page(tmp_path / "first/en/index.html").find_first(id="method")
    assert hashlib.sha256(path.read_bytes()).hexdigest() in method_section.text
    assert "“sample_weight” holds the weights" in method_section.text
    _, *arguments = shlex.split(method_section.find_first("pre").text)
    run_command(*arguments, cwd=tmp_path, env={"PYTHONHASHSEED": "2"})
    assert read_directory(tmp_path / "report") == read_directory(tmp_path / "first")


def test_six_class_japanese_page_is_under_900_kb(tmp_path):
    labels = ["柴犬", "三毛猫", "兎", "金魚", "文鳥", "ハムスター"]
    result = evalsheet.from_matrix(
        np.arange(36).reshape(6, 6) + 90 * np.eye(6, dtype=int), rows="actual", labels=labels
    )
    assert result.save(tmp_path / "page.html", "ja").stat().st_size < 900_000


def find_broken_links(directory, pattern):
    """Return the file name and URL of each broken local link, and assert that each page's ids are unique."""
    pages = {path.resolve(): parse_page(path) for path in directory.glob(pattern)}
    ids_by_path = {
        path: [element.attributes["id"] for element in root.find_all() if "id" in element.attributes]
        for path, root in pages.items()
    }
    assert all(len(ids) == len(set(ids)) for ids in ids_by_path.values())
    broken_links = []
    for path, root in pages.items():
        for url in {element.attributes["href"] for element in (*root.find_all("a"), *root.find_all("link"))}:
            if re.match("https:|data:", url):
                continue
            relative_path, fragment = urldefrag(url)
            target_path = (path.parent / relative_path).resolve() if relative_path else path
            if not target_path.is_file() or (fragment and fragment not in ids_by_path[target_path]):
                broken_links.append((path.name, url))
    return broken_links


def test_site_links_are_relative_and_resolve(example_site):
    assert not find_broken_links(example_site, "**/*.html")


@pytest.mark.parametrize("language", LANGUAGES)
def test_page_declares_language_alternates_and_description(example_site, language):
    root = parse_page(example_site / "spam" / language / "index.html")
    assert root.find_first("html").attributes["lang"] == language
    alternates = root.find_all("link", rel="alternate")
    assert [link.attributes["hreflang"] for link in alternates] == list(LANGUAGES)
    assert "20" in root.find_first("meta", name="description").attributes["content"]


def test_many_classes_are_paginated_with_derivations_for_every_class(write_file, tmp_path):
    matrix = 9 * np.eye(130, dtype=int)
    matrix[77, 5] = 8
    evalsheet.read(write_file(format_predictions_csv(matrix))).save(tmp_path / "out", "en")
    assert not find_broken_links(tmp_path / "out", "en/*.html")
    assert "“77” with “5” (8)" in parse_page(tmp_path / "out/en/index.html").find_first(id="summary").text
    class_sections = [
        section
        for path in (tmp_path / "out/en").glob("classes-*")
        for section in parse_page(path).find_all("section", class_name="class")
    ]
    assert [len(section.find_all(class_name="working")) for section in class_sections] == [5] * 130


def test_each_model_with_many_classes_has_page_with_figures(tmp_path):
    actual = np.arange(303) % 101
    evalsheet.evaluate(actual, {"old": np.sort(actual), "new": actual}).save(tmp_path, "en")
    assert not find_broken_links(tmp_path, "en/*.html")
    main_element = parse_page(tmp_path / "en/index.html").find_first("main")
    assert main_element.find_first("a", href="model-2-report.html#model-2-matrix")
    model_page = parse_page(tmp_path / "en/model-2-report.html")
    assert "303 of 303 correct" in model_page.find_first(class_name="headlines").text
    assert len(model_page.find_all("svg")) == len(model_page.find_all(class_name="drawing")) == 3


class TitleWriter:
    """A minimal writer, whose file has only the document's title."""

    def __init__(self, context):
        pass

    def render_files(self, document, file_name, links):
        yield OutputFile(file_name, document.title.encode())


def test_newly_registered_format_is_written_and_linked_by_file_name(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "txt", OutputFormat(build_report, Medium.PRINT, TitleWriter, "report.txt"))
    evalsheet.evaluate(list("aab"), list("abb")).save(tmp_path, "en", format="html,txt", title="Pets")
    assert (tmp_path / "en/report.txt").read_text("utf-8") == "Pets"
    assert parse_page(tmp_path / "en/index.html").find_first("a", href="report.txt").text == "report.txt"
    assert parse_page(tmp_path / "index.html").find_first("a", href="en/report.txt").text == "report.txt"
