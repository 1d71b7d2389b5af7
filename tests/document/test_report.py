"""The findings, sections and tables of a report."""

import re

import numpy as np
import pytest

import evalsheet
from support import ABC, LANGUAGES, STUDIES, expand_matrix, extract_pdf_text, get_model_json


def evaluate_matrix(matrix, labels="A,B,C", **options):
    return evalsheet.from_matrix(
        matrix, rows="actual", labels=labels.split(",")[: len(matrix)], totals="keep", **options
    )


@pytest.mark.parametrize(
    ("matrix", "expected_phrases", "unexpected_phrase"),
    [
        (
            ABC,
            [
                "significantly better than chance",
                "76.2% was significantly above",
                "lowest for class “C”",
                "“A” and “C” were confused most",
            ],
            "was small",
        ),
        (
            [[98, 0], [2, 0]],
            ["not perform significantly better", "98.0% masked poor performance", "never predicted “B”"],
            "lowest",
        ),
        (
            [[9750, 150], [0, 100]],
            ["performed significantly better", "zero recall for every other class"],
            "not perform",
        ),
        (
            [[6, 4], [4, 6]],
            ["not perform significantly better", "The sample was small"],
            "performed significantly",
        ),
        (
            [[90, 5, 5], [2, 98, 0], [3, 0, 0]],
            ["“C” had fewer than 10", "too small to assess"],
            "lowest for class “C”",
        ),
        ([[50, 0, 4], [0, 50, 0], [0, 0, 0]], ["4 predictions of “C”, all incorrect"], "never predicted"),
        ([[30, 0], [0, 30]], ["no errors", "accuracy was 94.0%"], "lowest"),
        ([[7, 0], [0, 0]], ["Only class “A” occurred"], "chance"),
    ],
)
def test_findings_contain_the_expected_phrases(matrix, expected_phrases, unexpected_phrase, render_page):
    findings = render_page(evaluate_matrix(matrix)).find_first(class_name="findings")
    assert [phrase for phrase in expected_phrases if phrase not in findings.text] == []
    assert unexpected_phrase not in findings.text
    assert len(findings.find_all("a")) == len(findings.children) <= 6


def test_section_order(render_page):
    section_ids = [
        section.attributes["id"] for section in render_page(evaluate_matrix(ABC)).find_first("main").children
    ]
    assert section_ids == ["summary", "matrix", "glance", "classes", "overall", "meaning", "method"]


def test_headlines_describe_the_positive_class(render_page):
    headlines = render_page(evaluate_matrix([[6, 1], [3, 10]], positive="A", terms="clinical")).find_first(
        class_name="headlines"
    )
    names, values = (headlines.find_all("dt"), headlines.find_all(class_name="value"))
    values_by_name = {name.text: value.text for name, value in zip(names, values, strict=True)}
    assert values_by_name == {
        "Sensitivity": "0.857",
        "Specificity": "0.769",
        "Positive predictive value": "0.667",
        "Accuracy": "0.800",
    }


def test_undefined_and_infinite_values_state_their_reasons(render_page):
    root = render_page(evaluate_matrix([[5, 0, 0], [0, 3, 0], [0, 1, 0]]))
    assert (
        "Undefined, because the model never predicted this class"
        in root.find_first(id="class-3-precision").text
    )
    assert "Infinite, because there are no false positives" in root.find_first(id="class-1").text
    assert (
        "counts as 0, as in scikit-learn. Leaving it out gives 0.875"
        in root.find_first(id="macro_precision").text
    )


def test_class_matrix_labels_each_cell_with_its_outcome(render_page):
    table = render_page(evaluate_matrix(ABC)).find_first(id="class-2").find_first("tbody")
    assert [[cell.text for cell in row.find_all("td")] for row in table.children] == [
        ["50TN", "5FP", "10TN"],
        ["4FN", "40TP", "5FN"],
        ["7TN", "5FP", "25TN"],
    ]


def test_largest_group_gap_is_a_finding_and_small_groups_are_marked(render_page):
    actual, predicted = (
        np.concatenate(parts)
        for parts in zip(
            expand_matrix([[45, 5], [5, 45]]), expand_matrix([[25, 25], [25, 25]]), ([0], [1]), strict=True
        )
    )
    root = render_page(
        evalsheet.evaluate(
            actual, predicted, groups={"site": ["north"] * 100 + ["south"] * 100 + ["tiny"]}, min_group_size=1
        )
    )
    assert (
        "0.900 for “north” and 0.500 for “south” (difference +0.400"
        in root.find_first(class_name="findings").text
    )
    assert "tiny ‡" in root.find_first(id="groups").text


def test_small_group_with_a_significant_gap_is_named(render_page):
    predicted = [1] * 90 + [0] * 10 + [1] * 91 + [0] * 9 + [0] * 25
    result = evalsheet.evaluate([1] * 225, predicted, groups={"site": ["A"] * 100 + ["B"] * 100 + ["C"] * 25})
    assert "0.000 for “C”" in render_page(result).find_first(class_name="findings").text


def test_equal_groups_rarely_give_a_significant_gap():
    rng, groups = np.random.default_rng(0), np.arange(2000) % 20
    results = (
        evalsheet.evaluate(np.ones(2000, bool), rng.random(2000) < 0.85, groups=groups) for _ in range(40)
    )
    assert sum("is a significant difference" in str(result) for result in results) <= 4


def test_handout_shows_a_class_with_only_false_positives(tmp_path):
    text = extract_pdf_text(
        evaluate_matrix([[9750, 150], [0, 100]]).save(tmp_path / "handout.pdf", format="handout")
    )
    assert "B 100 100 0 150" in text


def test_samples_f1_reports_both_treatments_of_unlabelled_samples(render_page):
    result = evalsheet.evaluate([["a"], [], ["a", "b"], []], [["a"], [], ["a", "b"], []], undefined="skip")
    assert (
        "gives 0.500, and leaving it out gives 1.000" in render_page(result).find_first(id="samples_f1").text
    )
    assert get_model_json(result)["overall"]["samples_f1"]["value"] == 1


def test_threshold_table_counts_false_negatives_and_false_positives(render_page):
    table = (
        render_page(evalsheet.evaluate([0, 0, 1, 1], scores=[0.1, 0.4, 0.35, 0.8]))
        .find_first(id="thresholds")
        .find_first("tbody")
    )
    assert [[cell.text for cell in row.children[:3]] for row in table.children] == [
        ["0.35", "0", "1"],
        ["0.5", "1", "0"],
    ]


EDGE_CASES = {
    "one sample": lambda: evalsheet.evaluate(["a"], ["a"]),
    "all incorrect": lambda: evalsheet.evaluate(list("ab"), list("ba")),
    "one actual class, scored": lambda: evalsheet.evaluate([1, 1], [1, 0], scores=[0.9, 0.2], prevalence=0.1),
    "constant scores": lambda: evalsheet.evaluate([0, 1, 1], scores=[0.5] * 3, threshold=0.5),
    "no predicted label": lambda: evalsheet.evaluate([["a"], ["a", "b"]], [[], []], groups=["x", "y"]),
    "no actual label": lambda: evalsheet.evaluate([[], []], [["a"], ["a", "b"]]),
    "identical models": lambda: evalsheet.evaluate(
        [0, 1], dict.fromkeys("abc", (0, 1)), scores=dict.fromkeys("abc", (0.1, 0.8))
    ),
    "two multi-label models": lambda: evalsheet.evaluate(
        [["a", "b"], ["b"]], {"x": [["a"], ["b"]], "y": [["a", "b"], []]}
    ),
    "empty group": lambda: evalsheet.evaluate(
        list("abab"), list("abba"), groups={"site": [1, 1, 2, None]}, min_group_size=1
    ),
    "many perfect classes": lambda: evalsheet.evaluate(range(40), range(40), scores=np.eye(40)),
    "many scores, one actual class": lambda: evalsheet.evaluate(
        [0] * 202, [*range(101)] * 2, scores=np.tile(np.eye(101), (2, 1)), labels=range(101)
    ),
    "many ordered classes": lambda: evalsheet.evaluate(
        range(15), [*range(1, 15), 0], ordinal=True, ci="exact"
    ),
}


@pytest.mark.parametrize("name", EDGE_CASES | STUDIES)
def test_edge_cases_build_in_every_format(name, tmp_path):
    cases = EDGE_CASES | STUDIES
    result = cases[name]()
    language = LANGUAGES[list(cases).index(name) % len(LANGUAGES)]
    result.save(tmp_path, language, format="html,pdf,handout,pptx,paper,docx,xlsx,md")
    tables = "".join(
        path.read_text("utf-8") for path in tmp_path.rglob("*") if path.suffix in (".tex", ".md")
    )
    assert not re.search(r"\b(nan|inf|None)\b", tables + str(result))
