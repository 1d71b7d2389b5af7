"""The classes that a report selects when it cannot show all of them."""

import numpy as np
import pytest

import evalsheet
from support import expand_matrix, extract_pdf_text, parse_page


def evaluate_matrix(matrix):
    return evalsheet.from_matrix(matrix, rows="actual", labels=[f"c{index}" for index in range(len(matrix))])


def get_first_column(table):
    return [row.children[0].text for row in table.find_first("tbody").children]


def test_class_that_receives_most_errors_replaces_the_pairs_finding(render_page):
    matrix = 20 * np.eye(15, dtype=int)
    matrix[:, 7] += 3
    findings = render_page(evaluate_matrix(matrix)).find_first(class_name="findings").text
    assert "“c7” accounted for 42 of the 42 errors" in findings
    assert "of 14 other classes" in findings
    assert "pairs" not in findings
    matrix[1, 2] = 9
    assert "“c1” with “c2” (9)" in render_page(evaluate_matrix(matrix)).find_first(class_name="findings").text


@pytest.mark.parametrize(
    "cells", [{(k, (k + 1) % 15): 3 for k in range(15)}, {(k, 7): 1 + 9 * (k == 1) for k in range(6)}]
)
def test_evenly_spread_or_single_source_errors_give_no_sink_finding(cells, render_page):
    matrix = 20 * np.eye(15, dtype=int)
    matrix[tuple(zip(*cells, strict=True))] = list(cells.values())
    assert "draws" not in render_page(evaluate_matrix(matrix)).find_first(class_name="findings").text


def test_weakest_classes_exclude_classes_with_small_support(render_page):
    """Class i < 40 has i + 1 false negatives. The other 70 have one sample, predicted as the next class."""
    matrix = np.diag([100] * 40 + [0] * 70)
    matrix[range(40), -1] = range(1, 41)
    matrix[range(40, 110), [*range(41, 110), 40]] = 1
    root = render_page(evaluate_matrix(matrix))
    assert get_first_column(root.find_first(id="glance").find_first("table")) == [
        f"c{index}" for index in range(39, 19, -1)
    ]
    assert "too small to assess" in root.find_first(id="glance").find_all("figure")[0].text
    assert "lowest for class “c39”" in root.find_first(class_name="findings").text
    assert root.find_first(id="class-40-recall")


def test_comparison_lists_the_largest_gains_and_losses(render_page):
    """Each class has 20 samples. The models differ in how many they predict as the last class."""
    before, after = np.full(40, 10), np.full(40, 10)
    after[:8], after[8:16] = range(2, 10), range(11, 19)
    actual = np.repeat(np.arange(40), 20)
    predicted = {
        name: np.where(np.tile(range(20), 40) < error_counts[actual], 40, actual)
        for name, error_counts in (("old", before), ("new", after))
    }
    section = render_page(evalsheet.evaluate(actual, predicted)).find_first(id="pair-1")
    assert sorted(map(int, get_first_column(section.find_first("table")))) == [*range(7), *range(9, 16)]


@pytest.mark.parametrize(("groups", "has_missing_classes"), [("xxyyxxyy", False), ("xxxxyyyy", True)])
def test_groups_with_missing_classes_are_not_compared_with_pooled_averages(
    groups, has_missing_classes, render_page
):
    section = render_page(
        evalsheet.evaluate(
            list("abababcc" if has_missing_classes else "abababab"),
            list("abbaabab"),
            groups=list(groups),
            min_group_size=1,
        )
    ).find_first(id="groups")
    assert ("not comparable with the pooled" in section.text) == has_missing_classes
    assert ("Macro F1" in section.find_first("svg").text) != has_missing_classes


def test_class_table_page_lists_all_classes(tmp_path):
    evaluate_matrix(np.eye(120, dtype=int) + np.eye(120, k=1, dtype=int)).save(tmp_path, "en")
    assert parse_page(tmp_path / "en/index.html").find_first("a", href="every-class.html#every-class")
    assert get_first_column(parse_page(tmp_path / "en/every-class.html").find_first("table")) == [
        f"c{index}" for index in range(120)
    ]


def test_handout_keeps_the_digits_of_a_near_perfect_accuracy(tmp_path):
    result = evalsheet.evaluate(*expand_matrix([[999, 1], [0, 1000]], ["cat", "dog"]))
    text = extract_pdf_text(result.save(tmp_path / "handout.pdf", format="handout"))
    assert "The model: 99.95 in 100 right" in text
    assert "Always the most common class: 50 in 100 right" in " ".join(text.split())
