"""The PDF report and the handout, inspected with pypdfium2 and pypdf."""

import re
from collections import Counter

import numpy as np
import pypdf
import pypdfium2
import pytest

import evalsheet
from evalsheet.i18n.fonts import load_math_family
from evalsheet.writers.pdf import fonts as pdf_fonts
from support import (
    ABC,
    LANGUAGES,
    MARKUP_LABELS,
    extract_pdf_text,
    format_csv,
    parse_page,
    read_directory,
    run_command,
)

DECIMAL_PATTERN = re.compile(r"(?<![\d.,])0[.,]\d{3,}")
MODEL_CURVE_PATTERN = re.compile(r"#figure-(logistic|forest)-roc-curve")
A4_WIDTH_POINTS = 595


def extract_printed_text(element):
    """Return the text of the HTML `element` without what standard print omits.

    That is `details`, sliders, F1's derivation from counts, and a compared model's own curves.
    """
    if element.tag == "details" or element.attributes.get("class") == "slider":
        return ""
    links = element.find_all("a") if element.tag == "p" else []
    if any(MODEL_CURVE_PATTERN.match(link.attributes["href"]) for link in links):
        return ""
    nodes = element.nodes
    if re.search(r"class-\d+-f1$", element.attributes.get("id", "")):
        count_form = element.find_first(class_name="steps")
        interval = count_form.find_first(class_name="outcome")
        nodes = [interval if node is count_form else node for node in nodes]
    return " ".join(node if isinstance(node, str) else extract_printed_text(node) for node in nodes)


def normalize_whitespace(text):
    return " ".join(text.split())


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("report", ["rhizomes", "spam", "digits"])
def test_pdf_has_same_numbers_as_html(example_site, report, language):
    directory = example_site / report / language
    main_element = parse_page(directory / "index.html").find_first("main")
    html_numbers = DECIMAL_PATTERN.findall(extract_printed_text(main_element))
    pdf_numbers = DECIMAL_PATTERN.findall(extract_pdf_text(directory / "report.pdf"))
    assert len(html_numbers) > 40
    assert Counter(pdf_numbers) == Counter(html_numbers)


@pytest.mark.parametrize("language", LANGUAGES)
def test_labels_are_printed_verbatim(language, tmp_path):
    path = evalsheet.evaluate(MARKUP_LABELS, MARKUP_LABELS[::-1]).save(tmp_path / "report.pdf", language)
    text = extract_pdf_text(path).replace(" ", "")
    assert [label for label in MARKUP_LABELS if label.replace(" ", "") not in text] == []


def test_pdf_has_language_and_bookmarks_and_declares_pdfa_and_pdfua(example_site):
    reader = pypdf.PdfReader(example_site / "rhizomes/ko/report.pdf")
    metadata = reader.root_object["/Metadata"].get_data().decode()
    assert "<pdfaid:part>2<" in metadata
    assert "<pdfuaid:part>1<" in metadata
    assert reader.root_object["/Lang"] == "ko"
    assert "요약" in reader.outline[0].title


@pytest.mark.parametrize("class_count", [2, 40, 150])
def test_handout_is_one_page_for_any_class_count(class_count, tmp_path):
    labels = [f"{'a very long name ' * 12}{index}" for index in range(class_count)]
    matrix = np.random.default_rng(0).integers(1, 9, (class_count, class_count))
    result = evalsheet.from_matrix(matrix, rows="actual", labels=labels)
    result.save(tmp_path, format="handout", paper="letter")
    for language in LANGUAGES:
        (page,) = pypdf.PdfReader(tmp_path / language / "handout.pdf").pages
        assert (page.mediabox.width, page.mediabox.height) == (612, 792)
    text = normalize_whitespace(extract_pdf_text(tmp_path / "en/handout.pdf"))
    assert "arithmetic behind every number" in text


def test_long_labels_and_large_counts_stay_within_margins(tmp_path):
    labels = [f"{'W' * 60}_{index}" for index in range(12)]
    matrix = np.random.default_rng(0).integers(10**10, 10**11, (12, 12))
    path = evalsheet.from_matrix(matrix, rows="actual", labels=labels).save(tmp_path / "report.pdf")
    x_coordinates = []
    for page in pypdfium2.PdfDocument(path):
        text_page = page.get_textpage()
        for index in range(text_page.count_rects()):
            left, _, right, _ = text_page.get_rect(index)
            x_coordinates += [left, right]
    assert min(x_coordinates) > 30
    assert max(x_coordinates) < A4_WIDTH_POINTS - 30


def test_101_classes_are_all_tabulated_and_lowest_30_are_derived(tmp_path):
    labels = [f"k{index}x" for index in range(101)]
    result = evalsheet.from_matrix(np.eye(101, dtype=int) * 5, rows="actual", labels=labels)
    text = normalize_whitespace(extract_pdf_text(result.save(tmp_path / "report.pdf")))
    assert "Calculations are given here for the 30 classes with the lowest F1" in text
    assert len(re.findall(r"Specificity ?=", text)) == 30
    assert len(set(re.findall(r"k\d+x", text))) == 101


def test_missing_glyphs_raise_input_error_unless_font_option_supplies_them(tmp_path, monkeypatch):
    load_fonts = pdf_fonts._load_fonts

    def load_without_system_fonts(directories, include_system_fonts):
        return load_fonts(directories, include_system_fonts=False)

    monkeypatch.setattr(pdf_fonts, "_load_fonts", load_without_system_fonts)
    result = evalsheet.evaluate(["ⴰⵎⵓⵛ", "dog"], ["ⴰⵎⵓⵛ", "ⴰⵎⵓⵛ"])
    with pytest.raises(evalsheet.InputError, match=r"(?s)ⴰⵎⵓⵛ.*font="):
        result.save(tmp_path / "report.pdf")
    font_path = load_math_family().regular.with_name("DejaVuSans.ttf")
    assert "ⴰⵎⵓⵛ" in extract_pdf_text(result.save(tmp_path / "report.pdf", font=font_path))


@pytest.mark.parametrize("grapheme", ["q\u0323\u0307", "ﾊﾞ"])
def test_wrapping_in_figures_keeps_combining_marks_with_their_letter(grapheme, tmp_path):
    labels = [grapheme * 100, "ﾊﾞｽ"]
    evalsheet.evaluate(labels, labels[::-1]).save(tmp_path, "en", format="html,pdf,paper")
    text_elements = parse_page(tmp_path / "en/index.html").find_all("text")
    lines = {element.text for element in text_elements if grapheme * 2 in element.text}
    assert lines
    assert {line.replace(grapheme, "").strip("#12\u00a0…") for line in lines} == {""}
    assert "ｽ" in extract_pdf_text(tmp_path / "en/report.pdf")


def test_output_is_reproducible_with_source_date_epoch(write_file, tmp_path):
    input_path = write_file(format_csv(ABC))
    options = ["--rows", "actual", "--lang", "ja", "--format", "pdf,handout,paper"]
    for hash_seed in ("1", "2"):
        environment = {"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": hash_seed}
        run_command("build", input_path, *options, "-o", tmp_path / hash_seed, env=environment, check=True)
    assert read_directory(tmp_path / "1") == read_directory(tmp_path / "2")
    assert pypdf.PdfReader(tmp_path / "1/ja/report.pdf").metadata.creation_date.year == 2023
