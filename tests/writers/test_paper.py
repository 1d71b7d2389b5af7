"""The paper kit: tables as CSV, LaTeX and Markdown, figures, methods and the bibliography."""

import csv
import re
import struct
import zipfile

import numpy as np
import pytest
from markdown_it import MarkdownIt

import evalsheet
from evalsheet.document.context import build_context
from evalsheet.document.kit_methods import build_kit_methods
from evalsheet.i18n.prose import Cell, TableNode
from evalsheet.writers.latex import render_text
from evalsheet.writers.latex_tables import compute_table_layout
from support import (
    LANGUAGES,
    MARKUP_LABELS,
    PATIENTS,
    generate_model_predictions,
    get_cell_counts,
    parse_page,
    read_directory,
)

RESULT = evalsheet.evaluate(MARKUP_LABELS * 3, MARKUP_LABELS * 2 + MARKUP_LABELS[::-1], labels=MARKUP_LABELS)


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return RESULT.save(tmp_path_factory.mktemp("kit"), "en,id", format="paper")


def read_csv_rows(path, **dialect):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines(), **dialect))


def test_label_that_looks_like_a_formula_is_escaped_in_csv(output_directory):
    tables_directory = output_directory / "en/paper/tables"
    assert read_csv_rows(tables_directory / "classes.csv")[4][:4] == ["'=1+1", "3", "0.667", "[0.208, 0.939]"]
    for path in tables_directory.glob("*.csv"):
        cells = [*row for row in read_csv_rows(path)]
        assert not [cell for cell in cells if cell.startswith("=")], path.name


def test_indonesian_csv_has_semicolons_and_decimal_commas(output_directory):
    rows = read_csv_rows(output_directory / "id/paper/tables/classes.csv", delimiter=";")
    assert rows[1][:3] == ["$5-$10", "3", "0,667"]


def test_labels_are_escaped_in_latex(output_directory):
    table = (output_directory / "en/paper/tables/classes.tex").read_text("utf-8")
    for expected in (
        r"50\%\_a\&b &",
        r"\$5-\$10 &",
        r"\textbackslash{}x",
        r"{*}a{*} \#b {[}c{]}",
        r"\toprule",
    ):
        assert expected in table


def test_labels_are_escaped_in_markdown(output_directory, write_file):
    source = (output_directory / "en/paper/tables/classes.md").read_text("utf-8")
    html = MarkdownIt().enable("table").render(source)
    # The first row is the header, and the last three are averages.
    class_rows = parse_page(write_file(html, "table.html")).find_all("tr")[1:-3]
    assert [row.children[0].text for row in class_rows] == MARKUP_LABELS


def test_wide_figure_spans_two_columns_at_300_dpi_and_no_type_3_font(output_directory):
    figures_directory = output_directory / "en/paper/figures"
    (png_width,) = struct.unpack(">I", (figures_directory / "classes.png").read_bytes()[16:20])
    text_width_inches = 180 / 25.4
    assert png_width == round(text_width_inches * 300)
    assert b"/Type3" not in (figures_directory / "classes.pdf").read_bytes()
    assert (figures_directory / "classes.svg").read_text("utf-8").startswith("<svg")


def test_methods_cite_exactly_the_bibliography_entries(output_directory):
    methods = (output_directory / "en/paper/methods-details.tex").read_text("utf-8")
    bibliography = (output_directory / "en/paper/references.bib").read_text("utf-8")
    cited_keys = ",".join(re.findall(r"\\citep\{([\w,]+)\}", methods)).split(",")
    assert "wilson1927" in cited_keys
    assert sorted(set(cited_keys)) == re.findall(r"@article\{(\w+),", bibliography)


@pytest.mark.parametrize("language", LANGUAGES)
def test_confusion_matrix_csv_round_trips(language, tmp_path):
    result = evalsheet.from_matrix([[1500, 2], [30, 40]], rows="actual", labels="a,b")
    result.save(tmp_path, language, format="paper")
    reloaded_result = evalsheet.read(tmp_path / language / "paper/tables/confusion-matrix.csv")
    assert get_cell_counts(reloaded_result) == get_cell_counts(result)


def test_model_comparison_has_a_table(tmp_path):
    result = evalsheet.evaluate(list("aabb"), {"old": list("abab"), "new": list("aabb")})
    result.save(tmp_path, "en", format="paper")
    _header, *rows = read_csv_rows(tmp_path / "en/paper/tables/comparison.csv")
    assert [row[:3] for row in rows] == [["old", "4", "0.500"], ["new", "4", "1.000"]]


def test_latex_cell_includes_interval_and_long_labels_wrap(tmp_path):
    labels = ["Staffordshire bullterrier, Staffordshire bull terrier", "pug"]
    evalsheet.from_matrix([[2, 1], [1, 2]], rows="actual", labels=labels).save(tmp_path, "en", format="paper")
    classes_table = (tmp_path / "en/paper/tables/classes.tex").read_text("utf-8")
    confusions_table = (tmp_path / "en/paper/tables/confusions.tex").read_text("utf-8")
    assert r"pug & 3 & 0.667 & {[}0.208, 0.939{]}" in classes_table.replace("~", " ")
    assert rf"\parbox[t]{{14em}}{{\raggedright\strut {labels[0]}\strut}} & pug" in confusions_table


def test_files_are_named_after_models_classes_and_columns_and_zip_contains_all(tmp_path):
    y_true, predictions = generate_model_predictions(0, accuracies=(0.7, 0.8))
    result = evalsheet.evaluate(
        y_true, predictions, groups={"Site": np.arange(300) % 2}, labels="cat,dog,fox"
    )
    result.save(tmp_path, "en", format="paper")
    files = read_directory(tmp_path / "en/paper")
    expected_names = {
        "tables/m1-by-site.tex",
        "tables/m0-matrix-of-dog.tex",
        "figures/m0-confusion-matrix.pdf",
    }
    assert expected_names <= files.keys()
    assert rb"\textcolor[HTML]" in files["tables/m0-matrix-of-dog.tex"]
    assert b"(predicted fox)" in files["workings.tex"].replace(b"~", b" ")
    with zipfile.ZipFile(tmp_path / "en/paper.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files


@pytest.fixture(scope="module")
def clinical_result(tmp_path_factory):
    """Two models with weights, patients, groups, a filter and a tuned threshold."""
    directory = tmp_path_factory.mktemp("clinical")
    table = PATIENTS.rename(columns={"patient": "patient_id", "w": "col_weight", "region": "col_region"})
    table["col_split"] = np.where(table.patient_id % 3, "test", "val")
    table["col_keep"] = np.where(table.patient_id % 10, "yes", "no")
    for name in ("a", "b"):
        table.rename(columns={name: "score"}).drop(columns=list({"a", "b"} - {name})).to_csv(
            directory / f"{name}.csv", index=False
        )
    return evalsheet.read(
        [directory / "a.csv", directory / "b.csv"],
        score="score",
        cluster="patient_id",
        weight="col_weight",
        by="col_region",
        where="col_keep=yes",
        threshold="youden",
        tune_on="col_split=val",
    )


@pytest.fixture(scope="module")
def clinical_directory(clinical_result, tmp_path_factory):
    return clinical_result.save(tmp_path_factory.mktemp("clinical-kit"), "en", format="paper")


@pytest.mark.parametrize("language", LANGUAGES)
def test_methods_name_no_column_and_leave_brackets_to_the_citation_style(language, clinical_result):
    context = build_context(clinical_result._analysis, clinical_result._report.metadata, language)
    methods = build_kit_methods(context)
    source = render_text(methods.paragraph) + render_text(methods.details)
    assert not re.search(r"patient\\_id|col\\_", source)
    assert r"~\citep{korn1998,parker2017}" in source
    assert not re.search(r"[(（]\\cite", source)


def test_methods_paragraph_of_a_complex_design_is_short(clinical_directory):
    paragraph = (clinical_directory / "en/paper/methods.md").read_text("utf-8")
    assert r"\providecommand{\citep}{\cite}" in (clinical_directory / "en/paper/methods.tex").read_text(
        "utf-8"
    )
    assert "within-patient correlation" in paragraph
    assert len(re.sub(r"\([^()]*\d{4}\w?\)", "", paragraph).split()) <= 150


def test_readme_lists_six_files_and_main_document_starts_with_them(clinical_directory):
    directory = clinical_directory / "en/paper"
    paths = re.findall(r"^- `(.+?)`", (directory / "README.md").read_text("utf-8"), re.MULTILINE)
    assert paths == [
        "tables/comparison.tex",
        "tables/a-classes.tex",
        "figures/a-confusion-matrix.tex",
        "figures/roc-curves.tex",
        "methods.tex",
        "references.bib",
    ]
    assert all((directory / path).is_file() for path in paths)
    inputs = re.findall(r"\\input\{(.+?)\}", (directory / "main.tex").read_text("utf-8"))
    assert {f"{name}.tex" for name in inputs[:5]} == set(paths[:5])
    assert r"\begin{figure}" in (directory / "figures/roc-curves.tex").read_text("utf-8")


def test_wide_table_spans_two_columns_and_no_table_is_scaled(output_directory):
    sources = {path.stem: path.read_text("utf-8") for path in output_directory.glob("en/paper/tables/*.tex")}
    assert r"\begin{table*}" in sources["classes"]
    assert not re.search(r"resizebox|scriptsize|\\small\b|longtable", "".join(sources.values()))


@pytest.mark.parametrize(("row_count", "column_count"), [(1, 2), (3, 12), (90, 3), (70, 25)])
def test_layout_has_every_cell_once_within_the_page(row_count, column_count):
    rows = [
        [Cell(f"{row}.{column}", note="[0.100, 0.900]" * (column % 2)) for column in range(column_count)]
        for row in range(row_count)
    ]
    layout = compute_table_layout(TableNode([[Cell("heading") for _ in range(column_count)]], rows))
    part_rows = [[*part.rows for part in parts] for parts in layout.floats]
    values = [item.cell.text for rows_of_float in part_rows for row in rows_of_float for item in row[1:]]
    assert sorted(values) == sorted(cell.text for row in rows for cell in row[1:])
    # ACL's page is 160 mm wide at 11 pt, and a float of 40 lines leaves room for its caption and notes.
    assert layout.width <= 160 / 25.4 * 72.27 / 11
    assert max(map(len, part_rows)) <= 40
    assert layout.is_wide == (column_count > 3)


def test_greek_letter_is_a_command_and_another_script_cannot_be_dropped(tmp_path):
    labels = ["α-thalassaemia", "CO₂", "кошка"]
    evalsheet.evaluate(labels, labels, detail="brief").save(tmp_path, "en", format="paper")
    source = (tmp_path / "en/paper/tables/classes.tex").read_text("utf-8")
    for expected in (r"\ensuremath{\alpha}-thalassaemia", r"CO\ensuremath{{}_2}", r"\tracinglostchars=3"):
        assert expected in source
    assert "add_fallback" in (tmp_path / "en/paper/main.tex").read_text("utf-8")
