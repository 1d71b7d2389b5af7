"""The last page of a PDF never holds a single line."""

from pypdf import PdfReader

from support import ABC, format_predictions_csv, run_command

# The page is 3 points shorter than the last section, so only the last line overflows.
OVERFLOWING_TEMPLATE = """#import "blocks.typ": *
#show: apply-styles
#let body = render-blocks(doc.blocks.slice(-1), 1, ends-document: true)
#context page(width: 166mm, height: measure(body, width: 166mm).height - 3pt, margin: 0pt, body)
"""


def test_closing_section_moves_to_the_last_page_whole(write_file, tmp_path):
    write_file(format_predictions_csv(ABC))
    write_file(
        'format_version = 1\ninput = "results.csv"\nlang = "en"\nsections = "method"', "evalsheet.toml"
    )
    write_file(OVERFLOWING_TEMPLATE, "templates/pdf/report.typ")
    process = run_command("build", "--format", "pdf", cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    _, last_page = PdfReader(tmp_path / "report/en/report.pdf").pages
    text = last_page.extract_text()
    assert "evalsheet build" in text and len(text.splitlines()) >= 4
