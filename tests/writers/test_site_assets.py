"""A project's stylesheet assets and template blocks reach every page."""

import io

import pytest
from PIL import Image

from evalsheet import InputError
from evalsheet.config.resources import Resources
from evalsheet.writers.html.css_assets import load_stylesheet
from support import ABC, format_predictions_csv, run_command

PAGE_TEMPLATE = """{% extends "built-in/page.html" %}
{% block head %}<meta name="robots" content="noindex">{% endblock %}
{% block footer %}R&amp;D 研究室 · {{ super() }}{% endblock %}"""
MEASURE_BACKGROUND = """async (element) => {
    const image = new Image();
    image.src = getComputedStyle(element).backgroundImage.slice(5, -2);
    await image.decode();
    return image.naturalWidth;
}"""


def test_stylesheet_assets_and_blocks_reach_every_page(write_file, open_page, tmp_path):
    buffer = io.BytesIO()
    Image.new("RGB", (7, 3), "white").save(buffer, "PNG")
    write_file(buffer.getvalue(), "static/img/my banner.png")
    write_file('@import "../custom.css"; footer { color: rgb(1, 2, 3) }', "static/parts/footer.css")
    write_file(
        '@import "parts/footer.css"; /* url(unused.png) */ h1 { background: url("img/my%20banner.png?v=2") }',
        "static/custom.css",
    )
    write_file(PAGE_TEMPLATE, "templates/html/page.html")
    write_file(format_predictions_csv(ABC))
    write_file(
        'format_version = 1\ninput = "results.csv"\nlang = "en,id"\nsections = "table"', "evalsheet.toml"
    )
    process = run_command("build", cwd=tmp_path)
    assert process.returncode == 0, process.stderr

    for page_name in ("index.html", "en/index.html"):
        page = open_page(tmp_path / "report" / page_name)
        footer = page.locator("footer")
        assert footer.inner_text().startswith("R&D 研究室 · ") and "evalsheet" in footer.inner_text()
        assert footer.evaluate("element => getComputedStyle(element).color") == "rgb(1, 2, 3)"
        assert page.locator("h1").evaluate(MEASURE_BACKGROUND) == 7
        assert page.locator("meta[name=robots]").count() == 1


@pytest.mark.parametrize(
    ("url", "problem"),
    [("a.png", "does not exist"), ("../../a.png", "is outside"), ("../results.csv", "is not an image")],
)
def test_invalid_stylesheet_reference_is_refused_by_name(write_file, tmp_path, url, problem):
    write_file(f"h1 {{ background: url({url}) }}", "static/custom.css")
    with pytest.raises(InputError, match=f"custom.css: the file '{url}' {problem}"):
        load_stylesheet(Resources(tmp_path), "static/custom.css")


def test_import_keeps_its_media_query(write_file, tmp_path):
    write_file("a {}", "static/print.css")
    write_file("@import url('print.css') print; b {}", "static/custom.css")
    assert load_stylesheet(Resources(tmp_path), "static/custom.css") == "@media print {\na {}\n} b {}"


def test_non_relative_urls_are_unchanged(write_file, tmp_path):
    css = """a { mask: url(#m), url(/a.png), url("data:,it's"); content: "url(a.png)" }"""
    write_file(css, "static/custom.css")
    assert load_stylesheet(Resources(tmp_path), "static/custom.css") == css
