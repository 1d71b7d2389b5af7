"""The slides, and the content that they share with the handout."""

import io
import zipfile

import pptx
import pytest
from pptx.util import Pt

from support import extract_pdf_text, run_command

# A misses 4 and wrongly flags 40, which costs 8,000. B misses 10 and wrongly flags 2, which costs 10,200.
ROWS = {"1,1,1": 30, "1,1,0": 6, "1,0,0": 4, "0,1,1": 2, "0,1,0": 38, "0,0,0": 120}
PROJECT = """format_version = 1
input = "results.csv"
predicted = ["=A<b>", "B"]
baseline = "B"
cost = "fp=100,fn=1000"
currency = "JPY"
lang = "en,ja"
format = "handout,pptx"
require = ["recall>=0.5"]
sign_off = ["Head of risk"]
notes.conclusion = "{}"
"""


def build_project(directory, conclusion="Adopt it in **July**."):
    rows = "".join(f"{row}\n" * count for row, count in ROWS.items())
    (directory / "results.csv").write_text("actual,=A<b>,B\n" + rows, "utf-8")
    (directory / "evalsheet.toml").write_text(PROJECT.format(conclusion), "utf-8")
    return run_command("build", cwd=directory)


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("slides")
    process = build_project(directory)
    assert process.returncode == 0, process.stderr
    return directory / "report"


def test_handout_has_its_topics_in_order(output_directory):
    text = " ".join(extract_pdf_text(output_directory / "en/handout.pdf").split())
    phrases = [
        "Adopt it in July",
        "“=A<b>” has the lowest cost",
        "All requirements are met",
        "saves ¥2,200",
        "¥10,200",
        "36 out of 40",
        "Head of risk",
    ]
    positions = [text.index(phrase) for phrase in phrases]
    assert positions == sorted(positions)
    assert "results.csv" not in text


def test_slides_state_findings_and_keep_the_arithmetic_in_notes(output_directory):
    presentation = pptx.Presentation(output_directory / "en/slides.pptx")
    slides = {slide.shapes.title.text: slide for slide in presentation.slides}
    assert 5 <= len(slides) <= 7
    assert presentation.slide_width * 9 == presentation.slide_height * 16
    money_slide = slides["The model saves ¥2,200 compared with “B”."]
    assert "10,200 − 8,000" in money_slide.notes_slide.notes_text_frame.text
    (table,) = [shape.table for shape in money_slide.shapes if shape.has_table]
    assert table.cell(1, 0).text == "=A<b>"
    (chart,) = [shape for slide in slides.values() for shape in slide.shapes if shape.has_chart]
    assert chart.chart.series[0].values == (90, 47)
    assert "90 of every 100" in chart._element.xpath(".//p:cNvPr/@descr")[0]


def test_japanese_slides_name_their_language_and_font(output_directory):
    xml = zipfile.ZipFile(output_directory / "ja/slides.pptx").read("ppt/slides/slide2.xml").decode()
    assert xml.count("<a:r>") == xml.count('lang="ja-JP"') == xml.count('<a:ea typeface="Yu Gothic"') > 0


def test_template_lends_its_master_but_not_its_slides(tmp_path):
    template = pptx.Presentation()
    template.slide_width = Pt(800)
    template.slides.add_slide(template.slide_layouts[0]).shapes.title.text = "Confidential"
    (tmp_path / "templates/pptx").mkdir(parents=True)
    template.save(tmp_path / "templates/pptx/slides.pptx")
    assert build_project(tmp_path).returncode == 0
    data = (tmp_path / "report/en/slides.pptx").read_bytes()
    assert pptx.Presentation(io.BytesIO(data)).slide_width == Pt(800)
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert not any(b"Confidential" in archive.read(name) for name in archive.namelist())


def test_long_conclusion_is_refused_with_the_limit(tmp_path):
    process = build_project(tmp_path, "word " * 130)
    assert process.returncode == 2
    assert "the limit in the handout and the slides is 600" in process.stderr


def test_threshold_note_has_the_displayed_class_name(tmp_path):
    (tmp_path / "results.csv").write_text("actual,score\n" + "raw_pos,0.9\nraw_neg,0.2\n" * 9, "utf-8")
    project = 'format_version = 1\ninput = "results.csv"\nlang = "en"\nformat = "handout"\nthreshold = 0.4\n'
    project += 'positive = "raw_pos"\nclass_names = { raw_pos = "Fraud", raw_neg = "Genuine" }\n'
    (tmp_path / "evalsheet.toml").write_text(project, "utf-8")
    run_command("build", cwd=tmp_path, check=True)
    text = extract_pdf_text(tmp_path / "report/en/handout.pdf")
    assert "0.4" in text and "Fraud" in text and "raw_" not in text


def test_conclusion_and_money_slides_name_the_reported_period(tmp_path):
    rows = "2026-05-10,1,1\n2026-05-10,0,0\n2026-06-10,1,0\n2026-06-10,0,1\n" * 20
    (tmp_path / "results.csv").write_text("date,actual,predicted\n" + rows, "utf-8")
    options = ["--period", "date:month", "--cost", "fp=1,fn=5", "--lang", "en", "--format", "pptx"]
    run_command("build", "results.csv", *options, cwd=tmp_path, check=True)
    _, conclusion_slide, money_slide, *_ = pptx.Presentation(tmp_path / "report/en/slides.pptx").slides
    for slide in (conclusion_slide, money_slide):
        text = " ".join(shape.text for shape in slide.shapes if shape.has_text_frame)
        assert "These figures are for “2026-06”." in text
