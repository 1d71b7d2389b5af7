"""The length of a report, and the options that select its content."""

import pypdf
import pytest

import evalsheet
from support import ABC, PATIENTS, ROOT, STUDIES, extract_pdf_text, run_command

MULTICLASS_RESULT = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C")
BINARY_RESULT = evalsheet.evaluate(
    PATIENTS.actual.map({0: "benign", 1: "malignant"}), scores=PATIENTS.a, positive="malignant"
)


def list_section_ids(root):
    return [section.attributes["id"] for section in root.find_first("main").children]


@pytest.mark.parametrize(
    ("build_result", "detail", "max_page_count"),
    [
        (lambda: MULTICLASS_RESULT, "brief", 3),
        (lambda: MULTICLASS_RESULT, "standard", 8),
        (lambda: BINARY_RESULT, "standard", 9),
        (
            lambda: evalsheet.read(
                [ROOT / "examples/digits/logistic.csv", ROOT / "examples/digits/forest.csv"]
            ),
            "standard",
            32,
        ),
    ],
)
def test_pdf_page_count_is_within_the_limit(build_result, detail, max_page_count, tmp_path):
    assert (
        len(pypdf.PdfReader(build_result().save(tmp_path / "report.pdf", detail=detail)).pages)
        <= max_page_count
    )


def test_binary_report_has_one_table_and_one_derivation_section(render_page):
    root = render_page(BINARY_RESULT)
    assert list_section_ids(root)[:4] == ["summary", "matrix", "class-2", "overall"]
    assert root.find_first(id="class-2-lr_pos") and "ROC AUC" in root.find_first(class_name="headlines").text
    assert not root.find_all(id="class-1") and "Macro" not in root.find_first("main").text


def test_metrics_and_sections_options_select_the_content(render_page):
    root = render_page(MULTICLASS_RESULT, metrics="jaccard,kappa", sections="table,classes,overall")
    assert list_section_ids(root) == ["glance", "classes", "overall"]
    assert [element.text for element in root.find_first(id="glance").find_first("thead").find_all("th")] == [
        "Class",
        "Support",
        "Jaccard index",
    ]
    assert [
        element.attributes["id"] for element in root.find_first(id="class-1").find_all(class_name="working")
    ] == ["class-1-jaccard"]
    assert root.find_all(id="kappa") and not root.find_all(id="mcc")
    with pytest.raises(evalsheet.InputError, match="Did you mean 'kappa'"):
        render_page(MULTICLASS_RESULT, metrics="kapa")


def test_percent_option_applies_to_rates_but_not_to_kappa(render_page):
    root = render_page(MULTICLASS_RESULT, percent=True)
    assert [step.text for step in root.find_first(id="class-1-precision").find_all("math")[-2:]] == [
        "≈0.8197",
        "=81.97%",
    ]
    assert (
        root.find_first(id="glance").find_first("td").text == "65"
        and "81.97%" in root.find_first(id="glance").text
    )
    assert "%" not in root.find_first(id="kappa").find_all("math")[-1].text


def test_visible_tables_are_numbered_consecutively(render_page):
    numbers = [
        label.text
        for label in render_page(STUDIES["folds"]()).find_all("b")
        if label.text.startswith("Table")
    ]
    assert numbers == [f"Table {n}" for n in range(1, len(numbers) + 1)] != []


def test_table_note_explains_how_undefined_values_enter_averages(render_page):
    root = render_page(evalsheet.evaluate(list("aabbc"), list("aabbb")))
    assert "counts as 0 in an average" in root.find_first(id="glance").text


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        ("ja", "患者", "患者151例"),
        ("ko", "환자", "환자 151명"),
        ("ja", "画像", "画像151枚"),
        ("ja", ["犬", "頭"], "犬151頭"),
    ],
)
def test_sample_noun_uses_its_counter_word(language, word, expected, render_page):
    assert expected in render_page(MULTICLASS_RESULT, language, sample=word).find_first("main").text


@pytest.mark.parametrize(("language", "polite_ending"), [("ja", "ます。"), ("ko", "습니다.")])
@pytest.mark.parametrize("study", ["weighted patients", "folds", "decisions"])
def test_only_the_handout_uses_polite_verb_endings(language, polite_ending, study, render_page, tmp_path):
    result = STUDIES[study]()
    assert polite_ending not in render_page(result, language).find_first("main").text
    assert polite_ending in extract_pdf_text(
        result.save(tmp_path / "handout.pdf", language, format="handout")
    )


def test_indonesian_italicises_english_metric_names(render_page):
    root = render_page(MULTICLASS_RESULT, "id")
    assert root.find_first(id="class-1-recall").find_first("em").text == "Recall"
    assert "Recall" in [
        element.text for element in root.find_first(id="glance").find_first("thead").find_all("em")
    ]


def test_terminal_output_follows_the_lang_option():
    assert "適合率" in run_command("metrics", ROOT / "examples/rhizomes.csv", "--lang", "ja").stdout
