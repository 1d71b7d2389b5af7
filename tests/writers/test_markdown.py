"""The Markdown file, rendered by a CommonMark parser with GitHub's tables."""

import re

import numpy as np
import pytest
from markdown_it import MarkdownIt

import evalsheet
from support import ABC, MARKUP_LABELS, parse_page

RESULT = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C", require="accuracy>=0.9")


@pytest.fixture
def render_markdown(write_file, tmp_path):
    """A function that saves a result as card.md, and returns the parsed HTML that it renders to."""

    def render_markdown(result, language="en", **settings):
        source = result.save(tmp_path / "card.md", language, **settings).read_text("utf-8")
        html = MarkdownIt().enable(["table", "strikethrough"]).render(source)
        return parse_page(write_file(html, "card.html"))

    return render_markdown


def list_formulas(root):
    """Return the source of each `$$` block, as it is after the Markdown has been parsed."""
    return [text[3:-3] for text in get_texts(root.find_all("p")) if text.startswith("$$\n")]


def get_texts(elements):
    return [element.text for element in elements]


def test_report_has_requirements_findings_tables_and_derivations(render_markdown):
    root = render_markdown(RESULT)
    requirement_cells = get_texts(root.find_first("tbody").find_all("td"))
    assert requirement_cells == ["Accuracy ≥\u00a090%", "76.2%", "68.8%–82.3%", "Not met"]
    assert "significantly better than chance" in root.find_first("li").find_first("strong").text
    assert ["A", "50", "5", "10", "65"] in [get_texts(row.children) for row in root.find_all("tr")]
    assert list_formulas(root)[0].endswith("\\frac{50}{61} \\approx 0.820")


def test_brief_detail_collapses_everything_but_the_summary(render_markdown):
    root = render_markdown(RESULT, detail="brief")
    expected_tags = ["h1", "p", "h2", "table", "table", "ul", "details", "details", "details"]
    assert [child.tag for child in root.children] == expected_tags
    assert "Precision = TP / (TP + FP) = 50 / (50 + 11) = 50 / 61 ≈ 0.820" in root.text
    assert not list_formulas(root)


@pytest.mark.parametrize(("class_count", "has_math_blocks"), [(10, True), (40, False)])
def test_math_blocks_stay_within_github_limits(class_count, has_math_blocks, render_markdown):
    root = render_markdown(evalsheet.from_matrix(np.eye(class_count, dtype=int) * 9 + 1, rows="actual"))
    math_blocks = list_formulas(root)
    brace_counts = [block.count("{") + 1 for block in math_blocks]
    assert sum(brace_counts) <= 2000
    assert max(brace_counts, default=0) <= 100
    assert bool(math_blocks) == has_math_blocks
    assert len(re.findall(r"Specificity}? =", root.text)) == class_count


@pytest.mark.parametrize("language", ["en", "ko", "ja"])
def test_labels_are_escaped_and_strong_emphasis_is_parsed(language, render_markdown, tmp_path):
    labels = [*MARKUP_LABELS, "a|b", "~~x~~", "@octocat #1", "&amp;", "1. x", "![a](b)", r"\(x\)"]
    result = evalsheet.evaluate(labels * 12, labels * 9 + labels[::-1] * 3)
    root = render_markdown(result, language, title="<i>x</i>")
    assert set(labels) <= set(get_texts(root.find_all("h3")))
    assert set(labels) <= set(get_texts(root.find_all("td")))
    assert root.find_first("h1").text == "<i>x</i>"
    assert "**" not in root.text
    assert not root.find_all("img")
    assert not root.find_all("a")
    assert not re.search(r"@octocat|#1|\\\\\(|\$\$[^\n]", (tmp_path / "card.md").read_text("utf-8"))


def test_formulas_survive_markdown_and_have_no_text_mode_commands(render_markdown, tmp_path):
    result = evalsheet.from_matrix([[90, 2], [3, 80]], rows="actual", labels="a,b", positive="a", beta=2)
    formulas = list_formulas(render_markdown(result, detail="full", percent=True))
    source = (tmp_path / "card.md").read_text("utf-8")
    assert formulas == re.findall(r"^\$\$\n(.*)\n\$\$$", source, re.MULTILINE)
    commands = set(re.findall(r"\\[a-zA-Z]+", " ".join(formulas)))
    assert r"\beta" in commands
    assert not {command for command in commands if re.match(r"\\(text.|ensuremath)", command)}


def test_seven_models_of_100_classes_fit_a_job_summary(tmp_path):
    rng = np.random.default_rng(0)
    actual = np.arange(3000) % 100
    predictions = {
        f"m{index}": np.where(rng.random(3000) < 0.7, actual, rng.permutation(actual)) for index in range(7)
    }
    result = evalsheet.evaluate(actual, predictions)
    content = result.save(tmp_path / "summary.md", "ja", focus="all").read_bytes()
    assert len(content) < 2**20
    assert content.decode().count("70個の節を省略") == 7


@pytest.mark.parametrize(
    ("old_card", "expected_start"),
    [
        ("---\nlicense: mit\n---\n# Old\n\n---\n", "---\nlicense: mit\n---\n\n# New\n"),
        ("\ufeff---\r\ntags: [画像]\r\n---", "---\r\ntags: [画像]\r\n---\n\n# New\n"),
        ("# Old\n\n---\nrule\n---\n", "# New\n"),
    ],
)
def test_saving_over_a_card_keeps_its_front_matter(old_card, expected_start, write_file):
    path = write_file(old_card, "README.md")
    first_content = RESULT.save(path, title="New", detail="brief").read_bytes()
    assert first_content.decode().startswith(expected_start)
    assert RESULT.save(path, title="New", detail="brief").read_bytes() == first_content
