"""A Word report inside a chapter of a project's template."""

import re

import docx
import pytest
from docx.shared import RGBColor

from support import run_command


@pytest.mark.parametrize(
    ("caption", "expected_label", "expected_equation"),
    [("Table 4.3 Data", "Table 4.4 ", "(4.1)"), ("<Table 4-1> Data", "<Table 4-2> ", "(4-1)")],
)
def test_chapter_continues_template(caption, expected_label, expected_equation, tmp_path):
    template = docx.Document()
    template.styles["Heading 2"].font.color.rgb = RGBColor(0, 0, 0)
    template.add_heading("Chapter IV", 1)
    template.add_paragraph(caption, "Caption")
    template.add_paragraph("Table 4.9 is only cited here.")
    template.add_heading("4.2 Results", 2)
    template.add_paragraph("{{ report }}")
    (tmp_path / "templates/docx").mkdir(parents=True)
    template.save(tmp_path / "templates/docx/report.docx")
    rows = [f"{'xyz'[index % 3]},{'xyz'[index % 7 % 3]}" for index in range(60)]
    (tmp_path / "results.csv").write_text("\n".join(["actual,predicted", *rows]))
    project_file = tmp_path / "evalsheet.toml"
    project_file.write_text('format_version = 1\ninput = "results.csv"\nchapter = 4\n')

    run_command("build", project_file, "--lang", "en", "--format", "docx", "-o", tmp_path / "out")

    report = docx.Document(tmp_path / "out/en/report.docx")
    paragraphs = [(paragraph.style.name, paragraph.text) for paragraph in report.paragraphs[4:]]
    assert paragraphs[0] == ("Heading 3", "4.2.1 Summary")
    assert not {"Title", "Heading 1", "Heading 2"} & {style for style, _ in paragraphs}
    table_captions = [text for style, text in paragraphs if style == "Caption" and "Table" in text[:6]]
    assert table_captions[0].startswith(expected_label)
    equations = [table.cell(0, 1).text for table in report.tables if table.style.name == "Equation Table"]
    assert equations[0] == expected_equation
    colours = re.findall(r'w:(?:color w:val|fill)="(\w{6})"', report.element.xml)
    assert colours
    assert all(colour == colour[:2] * 3 for colour in colours)
