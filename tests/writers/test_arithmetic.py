"""Recomputes every derivation step from a page's MathML."""

import re

import numpy as np
import pytest

import evalsheet
from calculator import check_chain, parse_number
from support import ABC, LANGUAGES, STUDIES, generate_matrix, get_model_json, parse_page


def evaluate_sum(text, language):
    """Return the sum of the signed numbers in `text`, ignoring remarks in parentheses."""
    terms = re.findall(r"([+−]?) ?(\d[\d.,]*)", re.sub(r"[(（].*?[)）]", "", text))
    return sum(parse_number(digits, language) * (-1 if sign == "−" else 1) for sign, digits in terms)


def check_count_line(line, language):
    """Assert that all sides of an equation such as "FP = 4 + 7 = 11" are equal."""
    equation = ""
    for node in line.nodes[1:-1]:
        if isinstance(node, str):
            equation += node
        # A bdi element holds a class label, which may contain digits.
        elif node.tag != "bdi":
            equation += node.text
    assert len({evaluate_sum(side, language) for side in equation.split("=")[1:]}) == 1


def check_page(root, language):
    """Check every count line and derivation under `root`, and return the number of checked relations."""
    for line in root.find_all("p", class_name="count"):
        check_count_line(line, language)
    return sum(check_chain(chain, language) for chain in root.find_all(class_name="steps"))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("report", ["rhizomes", "spam", "digits"])
def test_example_site_derivations_are_correct(example_site, report, language):
    assert check_page(parse_page(example_site / report / language / "index.html"), language) > 60


@pytest.mark.parametrize("seed", range(24))
def test_random_matrix_derivations_are_correct(seed, render_page):
    matrix, language = generate_matrix(seed, 8), LANGUAGES[seed % 4]
    if seed % 3 == 0:
        matrix = matrix + np.eye(len(matrix), dtype=int) * 10 ** (seed // 3 + 1)
    options = {"ordinal": True, "digits": 1 + seed % 5, "beta": 0.5, "undefined": ("zero", "skip")[seed % 2]}
    result = evalsheet.from_matrix(matrix, rows="actual", totals="keep", **options)
    assert check_page(render_page(result, language), language) > 50


def test_multilabel_derivations_are_correct(render_page):
    result = evalsheet.evaluate([["a", "b"], ["b"], [], ["c"], ["a"]], [["a"], ["b", "c"], [], ["c"], ["b"]])
    assert check_page(render_page(result), "en") > 100


def test_derivation_shows_formula_counts_result_and_interpretation(render_page):
    result = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C")
    root = render_page(result)
    derivation = root.find_first(id="class-1-precision")
    assert [[part.text for part in fraction.children] for fraction in derivation.find_all("mfrac")] == [
        ["TP", "TP+FP"],
        ["50", "50+11"],
        ["50", "61"],
    ]
    assert derivation.find_all("math")[-1].text == "≈0.820"
    assert derivation.find_first("p").text == "Of the 61 samples predicted as “A”, 50 belonged to that class."
    assert root.find_all(class_name="count")[1].text.startswith(
        "FP = 4\u00a0(actually B) + 7\u00a0(actually C) = 11"
    )
    assert (
        len(root.find_first(id="class-1").find_all(class_name="working"))
        == len(get_model_json(result)["per_class"]["A"]) - 5
    )


@pytest.mark.parametrize("name", STUDIES)
def test_derivations_are_correct_under_each_design(name, render_page):
    language = LANGUAGES[list(STUDIES).index(name) % 4]
    root = render_page(STUDIES[name](), language, percent=name in ("folds", "decisions"))
    assert sum(check_chain(chain, language) for chain in root.find_all(class_name="steps")) > 60
