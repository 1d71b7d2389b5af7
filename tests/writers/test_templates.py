"""Errors in a project's templates, and the node names that templates depend on."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from evalsheet import InputError
from evalsheet.build import build_reports
from evalsheet.cli.console import analyse_reports
from evalsheet.config.project import resolve_build_config
from evalsheet.config.resources import Resources
from evalsheet.document.nodes import AnyBlock, Slider
from evalsheet.i18n.fonts import Fonts
from evalsheet.workers import InlineExecutor
from evalsheet.writers.formats import FORMATS
from evalsheet.writers.node_names import NodeName, get_node_name
from evalsheet.writers.pdf.compiler import submit_compilation
from evalsheet.writers.writer import WriterContext
from support import ABC, format_predictions_csv, run_command

EXTENDING_PAGE = '{% extends "built-in/page.html" %}{% block footer %}Our lab{% endblock %}'
# The format that uses each Jinja template.
JINJA_TEMPLATES = {
    "html/page.html": "html",
    "latex/methods.tex": "paper",
    "docx/footer.xml": "docx",
}
# A line with an error, and the text that its message must contain.
JINJA_ERRORS = {
    "recursion": (
        "{% macro loop_forever() %}{{ loop_forever() }}{% endmacro %}{{ loop_forever() }}",
        "Recursion",
    ),
    "type": ("{{ 1 + 'a' }}", "TypeError"),
    "variable": ("{{ nonsense }}", "'nonsense' is undefined"),
    "message key": ("{{ translate('no.such.key') }}", "no.such.key"),
    "filter": ("{{ 1 | nonsense }}", "nonsense"),
    "syntax": ("{% if %}", "TemplateSyntaxError"),
    "missing include": ("{% include 'missing.txt' %}", "missing.txt"),
}
TYPST_ERRORS = {
    "recursion": ("#let loop-forever() = loop-forever(); #loop-forever()", "call depth"),
    "type": ('#(1 + "a")', "cannot add"),
    "variable": ("#nonsense", "unknown variable: nonsense"),
    "key": ("#json(bytes(sys.inputs.document)).nonsense", "nonsense"),
    "syntax": ("#let (", "unclosed delimiter"),
}


@pytest.fixture
def build_project(write_file, tmp_path):
    """A function that builds a small project in `tmp_path`, in one format."""

    def build_project(format_name):
        write_file(format_predictions_csv(ABC))
        project_path = write_file('format_version = 1\ninput = "results.csv"', "evalsheet.toml")
        raw_options = {"lang": "en", "detail": "brief", "format": format_name}
        config = resolve_build_config((str(project_path),), raw_options)
        build_reports(config, analyse_reports(config))

    return build_project


@pytest.fixture
def get_build_error(build_project):
    def get_build_error(format_name):
        with pytest.raises(InputError) as error_info:
            build_project(format_name)
        return error_info.value

    return get_build_error


def to_latex_delimiters(source):
    for default, latex in (("{%", "<%"), ("%}", "%>"), ("{{", "<<"), ("}}", ">>")):
        source = source.replace(default, latex)
    return source


@pytest.mark.parametrize("error_name", JINJA_ERRORS)
@pytest.mark.parametrize("template_name", JINJA_TEMPLATES)
def test_jinja_error_names_file_and_line(write_file, get_build_error, template_name, error_name):
    source, expected_text = JINJA_ERRORS[error_name]
    if template_name.startswith("latex/"):
        source = to_latex_delimiters(source)
    path = write_file(f"first line\n{source}\n", f"templates/{template_name}")
    error = get_build_error(JINJA_TEMPLATES[template_name])
    assert error.location == f"{path}, line 2"
    assert expected_text in error.message


@pytest.mark.parametrize("error_name", TYPST_ERRORS)
def test_typst_error_names_file_and_line(write_file, get_build_error, error_name):
    source, expected_text = TYPST_ERRORS[error_name]
    path = write_file(f"// first line\n{source}\n", "templates/pdf/handout.typ")
    error = get_build_error("handout")
    assert error.location == f"{path}, line 2"
    assert expected_text in error.message


@pytest.mark.parametrize(
    ("template_name", "format_name"),
    [
        *JINJA_TEMPLATES.items(),
        ("html/theme.css", "html"),
        ("pdf/handout.typ", "handout"),
        ("pdf/drawing.typ", "handout"),
    ],
)
def test_invalid_utf8_names_file_and_line(write_file, get_build_error, template_name, format_name):
    path = write_file("first line\ncafé\n".encode("latin-1"), f"templates/{template_name}")
    error = get_build_error(format_name)
    assert error.location == f"{path}, line 2"
    assert "UTF-8" in error.message


def test_template_that_extends_itself_names_file(write_file, get_build_error):
    path = write_file('{% extends "page.html" %}', "templates/html/page.html")
    assert get_build_error("html").location == f"{path}, line 1"


def test_invalid_argument_to_built_in_filter_names_calling_line(write_file, get_build_error):
    path = write_file("\n{{ 5 | render_text(page) }}", "templates/html/page.html")
    assert get_build_error("html").location == f"{path}, line 2"


def test_missing_jinja_macro_names_override_that_lacks_it(write_file, get_build_error):
    write_file(EXTENDING_PAGE, "templates/html/page.html")
    path = write_file("{# No macros. #}", "templates/html/blocks.html")
    error = get_build_error("html")
    assert error.location == str(path)
    assert "render_blocks" in error.message


def test_missing_typst_function_names_override_that_lacks_it(write_file, get_build_error):
    write_file("// Unused by the handout.", "templates/pdf/a.typ")
    path = write_file("// No functions.", "templates/pdf/blocks.typ")
    error = get_build_error("handout")
    assert error.location == str(path)
    assert "apply-styles" in error.message


@pytest.mark.parametrize(
    ("template_name", "source"),
    [("footer.xml", "<w:p {{ namespaces }}><w:r></w:p>"), ("styles.xml", "<w:styles {{ namespaces }}/>")],
)
def test_unusable_docx_xml_names_file(write_file, get_build_error, template_name, source):
    write_file('{% include "built-in/settings.xml" %}', "templates/docx/settings.xml")
    path = write_file(source, f"templates/docx/{template_name}")
    assert get_build_error("docx").location == str(path)


def test_multipage_figure_template_names_file(write_file, get_build_error):
    path = write_file("One #pagebreak() Two", "templates/pdf/figure.typ")
    assert get_build_error("paper").location == str(path)


@pytest.mark.parametrize(
    ("template_name", "format_name", "source"),
    [
        ("html/page.html", "html", '\n{{ 1 + "a" if document.translator.code == "id" else "" }}'),
        (
            "pdf/handout.typ",
            "handout",
            '#set document(title: "x")\n#assert(json(bytes(sys.inputs.document)).language != "id")',
        ),
    ],
)
def test_error_in_worker_process_has_no_traceback(write_file, tmp_path, template_name, format_name, source):
    """Above 100 classes, a worker process writes the second language."""
    write_file(format_predictions_csv(np.eye(101, dtype=int)))
    write_file(
        f'format_version = 1\ninput = "results.csv"\nlang = ["en", "id"]\nformat = ["{format_name}"]',
        "evalsheet.toml",
    )
    write_file(source, f"templates/{template_name}")
    process = run_command("build", "--detail", "brief", cwd=tmp_path)
    assert process.returncode == 2
    assert f"{template_name}, line 2: template error" in process.stderr
    assert "Traceback" not in process.stderr


@pytest.mark.parametrize("page_source", [None, EXTENDING_PAGE, "{{ page.render_text('text') }}"])
def test_internal_error_is_not_attributed_to_template(write_file, build_project, monkeypatch, page_source):
    def raise_internal_error(*args):
        raise ZeroDivisionError("internal error")

    monkeypatch.setattr("evalsheet.writers.html.page.Page.render_text", raise_internal_error)
    if page_source:
        write_file(page_source, "templates/html/page.html")
    with pytest.raises(ZeroDivisionError, match="internal error"):
        build_project("html")


def test_typst_error_that_built_in_templates_share_names_no_template(write_file, tmp_path):
    built_in_source = Resources().read_resource("templates/pdf/picture.typ")
    write_file(built_in_source, "templates/pdf/picture.typ")
    context = WriterContext(Resources(tmp_path), InlineExecutor(), InlineExecutor())
    with pytest.raises(InputError, match="Typst failed") as error_info:
        submit_compilation(context, "picture.typ", {"svg": "not SVG"}, Fonts(), output_format="png").result()
    assert "template" not in str(error_info.value)
    assert ".typ" not in str(error_info.value)


def test_every_node_type_has_stable_public_name():
    names = {
        node_type.__name__: get_node_name(object.__new__(node_type))
        for node_type in get_args(AnyBlock.__value__)
    }
    assert set(names.values()) == set(NodeName)
    assert names == {
        "Paragraph": "paragraph",
        "Bullets": "bullets",
        "TableNode": "table",
        "Section": "section",
        "Derivation": "working",
        "FigureNode": "figure",
        "Headlines": "headlines",
        "Collapsible": "fold",
        "BlockGroup": "group",
        "Slider": "slider",
    }


@pytest.mark.parametrize("format_name", ["pdf", "docx", "md"])
def test_print_format_rejects_slider_instead_of_dropping_it(build_project, monkeypatch, format_name):
    output_format = FORMATS[format_name]

    def build_document_with_slider(context):
        document = output_format.build_content(context)
        document.blocks.append(Slider("Threshold", ["0.5"], [[]], 0))
        return document

    monkeypatch.setitem(
        FORMATS, format_name, replace(output_format, build_content=build_document_with_slider)
    )
    with pytest.raises(TypeError, match="no rule for a 'slider' node"):
        build_project(format_name)
