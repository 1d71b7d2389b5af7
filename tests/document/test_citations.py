"""Every numbered table and figure is cited, in a sentence that is true of it."""

import re

import pandas as pd
import pytest
from test_combinations import Scenario, build_arguments

import evalsheet
from evalsheet.document.context import build_context
from evalsheet.document.layout import Medium
from evalsheet.document.nodes import Derivation, FigureNode, Section, walk_blocks
from evalsheet.document.numbering import number_tables_and_figures
from evalsheet.document.report import build_collapsed_report, build_report
from evalsheet.i18n.prose import Bullets, Cell, Paragraph, Span, SpanStyle, TableNode, to_plain_text
from support import LANGUAGES, expand_matrix

SCENARIOS = {
    "scores": Scenario(1, has_scores=True, has_groups=True, options={"cost": "fp=1,fn=4", "detail": "full"}),
    "classes": Scenario(2, "multiclass", "folds", has_scores=True, options={"detail": "full"}),
    "ordinal": Scenario(3, "ordinal", "areas"),
    "multilabel": Scenario(4, "multilabel", "runs"),
    "detection": Scenario(5, "detection", options={"detail": "brief"}),
    "invalid": Scenario(6, "invalid", "clusters"),
    "models": Scenario(7, "multiclass", "folds", model_count=3, has_scores=True),
    "one class": Scenario(8, has_one_class=True, error_rate=None),
}


def create_context(result, language="en", medium=Medium.PRINT):
    return build_context(result._analysis, result._report.metadata, language).with_medium(medium)


def list_paragraphs(blocks):
    paragraphs = []
    for block in walk_blocks(blocks):
        if isinstance(block, Bullets):
            paragraphs += list_paragraphs([*item for item in block.items])
        elif isinstance(block, Paragraph):
            paragraphs.append(block)
    return paragraphs


def extract_prose(matrix, labels="ABCD", **options):
    actual, predicted = expand_matrix(matrix, list(labels)[: len(matrix)])
    document = build_report(create_context(evalsheet.evaluate(actual, predicted, **options)))
    return "\n".join(to_plain_text(paragraph.text) for paragraph in list_paragraphs(document.blocks))


def assert_all_nodes_cited(document):
    nodes = [block for block in walk_blocks(document.blocks) if isinstance(block, TableNode | FigureNode)]
    numbered_nodes = [node for node in nodes if node.number]
    references = {
        (run.text, run.link)
        for paragraph in list_paragraphs(document.blocks)
        for run in paragraph.text
        if isinstance(run, Span) and run.style == SpanStyle.REFERENCE
    }
    assert references == {(node.number, f"#{node.id}") for node in numbered_nodes}
    return numbered_nodes


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_numbered_table_and_figure_is_cited_and_has_a_short_title(name):
    result = evalsheet.evaluate(**build_arguments(SCENARIOS[name]))
    for language in LANGUAGES:
        nodes = assert_all_nodes_cited(build_report(create_context(result, language)))
        assert nodes
        captions = [to_plain_text(node.caption) for node in nodes]
        assert [caption for caption in captions if re.search(r"\.( |$)|。", caption)] == []
    assert_all_nodes_cited(build_report(create_context(result, medium=Medium.SCREEN)))
    assert_all_nodes_cited(build_collapsed_report(create_context(result)))


@pytest.mark.parametrize("medium", [Medium.SCREEN, Medium.PRINT])
def test_tables_and_figures_of_many_classes_are_cited(medium):
    actual = [f"c{index % 70}" for index in range(700)]
    predicted = [f"c{(index + (index % 9 == 0)) % 70}" for index in range(700)]
    result = evalsheet.evaluate(actual, predicted)
    assert assert_all_nodes_cited(build_report(create_context(result, medium=medium)))


def test_table_without_an_introduction_is_cited_by_its_caption():
    table = TableNode([[Cell("x")]], [[Cell("1")]], caption=["Timings"])
    section = Section("timings", [], [table])
    number_tables_and_figures(create_context(evalsheet.evaluate([0, 1], [0, 1])), [section])
    assert to_plain_text(section.blocks[0].text) == "Table 1 gives further results: Timings."


@pytest.mark.parametrize(
    ("matrix", "expected_sentences", "unexpected_phrase"),
    [
        pytest.param(
            [[50, 5, 10], [4, 40, 5], [7, 5, 25]],
            [
                "The prediction was correct for 115 of 151 samples.",
                # 80/99 and 50/77.
                "highest for “B” (0.808) and lowest for “C” (0.649).",
                "When “C” was misclassified, it was most often as “A”.",
                "The most frequent was “A” predicted as “C” (27.8% of the errors).",
            ],
            "tied",
            id="distinct",
        ),
        pytest.param(
            [[8, 2, 0], [2, 8, 0], [0, 0, 10]],
            ["highest for “C” (1.000) and lowest for “A” and “B” (0.800).", "tied for the most frequent"],
            "was misclassified, it",
            id="tied classes",
        ),
        pytest.param(
            [[10, 0, 0], [0, 10, 0], [3, 3, 4]],
            ["it was most often as “A” and “B”, with equal frequency."],
            "The most frequent was",
            id="tied confusions",
        ),
        pytest.param(
            [[0, 5, 0], [0, 0, 5], [5, 0, 0]],
            ["correct for 0 of 15 samples.", "The F1 score was 0.000 for “A”, “B” and “C”."],
            "highest",
            id="worse than chance",
        ),
        pytest.param(
            [[5, 0, 1], [0, 5, 0], [0, 0, 0]],
            ["and lowest for “C” (0.000).", "highest for “B” (1.000) and lowest for “A” (0.833)."],
            "When “C”",
            id="undefined recall",
        ),
        pytest.param([[6]], ["The F1 score was 1.000 for “A”."], "lowest", id="one class"),
    ],
)
def test_citing_sentences_are_true(matrix, expected_sentences, unexpected_phrase):
    prose = extract_prose(matrix)
    assert [sentence for sentence in expected_sentences if sentence not in prose] == []
    assert unexpected_phrase not in prose


@pytest.mark.parametrize(("medium", "expected_count"), [(Medium.PRINT, 1), (Medium.SCREEN, 3)])
def test_print_restates_the_fractions_of_the_first_class_only(medium, expected_count):
    result = evalsheet.evaluate(*expand_matrix([[50, 5, 10], [4, 40, 5], [7, 5, 25]]))
    blocks = walk_blocks(build_report(create_context(result, medium=medium)).blocks)
    interpretations = [
        to_plain_text(block.interpretation) for block in blocks if isinstance(block, Derivation)
    ]
    assert sum("belonged to that class" in text for text in interpretations) == expected_count


def test_print_has_no_see_why_link():
    result = evalsheet.evaluate(**build_arguments(SCENARIOS["models"]))
    for medium in (Medium.SCREEN, Medium.PRINT):
        paragraphs = list_paragraphs(build_report(create_context(result, medium=medium)).blocks)
        has_link = any("See why" in to_plain_text(paragraph.text) for paragraph in paragraphs)
        assert has_link == (medium is Medium.SCREEN)


@pytest.mark.parametrize(("label", "term"), [("악성", "양성 클래스는"), ("양성", "검출 대상 클래스는")])
def test_korean_avoids_its_word_for_positive_if_a_class_has_that_name(label, term):
    result = evalsheet.evaluate(*expand_matrix([[8, 2], [1, 9]], [label, "기타"]), positive=label)
    text = create_context(result, "ko").translator.translate_to_string("summary.positive", label=label)
    assert text.startswith(term)


def evaluate_cohorts(sample_counts=(40, 40), axis_option="test_set"):
    rows = [
        (name, index % 2, 0.2 + 0.6 * ((index % 2) ^ (index < error_count)))
        for name, sample_count, error_count in zip(("2025", "2026"), sample_counts, (4, 12), strict=True)
        for index in range(sample_count)
    ]
    table = pd.DataFrame(rows, columns=["cohort", "actual", "score"])
    return evalsheet.read(table, **{axis_option: "cohort"})


def join_paragraphs(blocks):
    return "\n".join(to_plain_text(paragraph.text) for paragraph in list_paragraphs(blocks))


@pytest.mark.parametrize(
    ("sample_counts", "axis_option", "expected_fact"),
    [
        ((40, 40), "test_set", "Samples per test set: 40"),
        ((40, 30), "period", "Samples per period: 30–40"),
    ],
)
def test_title_block_gives_the_sample_count_per_test_set(sample_counts, axis_option, expected_fact):
    document = build_report(create_context(evaluate_cohorts(sample_counts, axis_option)))
    assert expected_fact in document.facts_line


def test_values_that_print_equal_are_tied():
    # F1 is 1600/2000 = 0.8 for A and 1602/2002 = 0.8002 for B.
    matrix = [[800, 200, 0], [200, 801, 0], [0, 0, 10]]
    prose = extract_prose(matrix)
    assert "lowest for “A” and “B” (0.800)." in prose
    assert "was misclassified, it" not in prose
    assert "lowest for “A” (0.8000)." in extract_prose(matrix, digits=4)


@pytest.mark.parametrize(("medium", "expected_count"), [(Medium.PRINT, 0), (Medium.SCREEN, 2)])
def test_curves_are_explained_only_in_sections_that_have_curves(medium, expected_count):
    prose = join_paragraphs(build_report(create_context(evaluate_cohorts(), medium=medium)).blocks)
    assert "Discrimination is the ability" in prose
    assert prose.count("Each curve shows") == expected_count


def test_summary_ranks_the_test_sets_once():
    summary = join_paragraphs(build_report(create_context(evaluate_cohorts())).blocks[:1])
    assert summary.count("The worst was that of") == 1
    assert "was highest for" not in summary


def test_two_class_report_has_no_most_frequent_predicted_class():
    prose = extract_prose([[50, 5], [10, 20]])
    assert "lowest for “B”" in prose
    assert "was misclassified, it" not in prose
