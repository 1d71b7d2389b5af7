"""What a report concludes about models, groups, runs and requirements, and the arithmetic that it shows."""

import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportions_ztest

import evalsheet
from evalsheet.document.context import build_context
from evalsheet.document.kit import build_paper_kit
from evalsheet.document.nodes import Derivation, Headlines, Section, walk_blocks
from evalsheet.document.report import build_report
from evalsheet.i18n.prose import Bullets, Paragraph, TableNode, to_plain_text
from support import LANGUAGES, PATIENTS, STUDIES, generate_model_predictions, get_model_json

POOLED_WORDS = {"en": "pooled", "id": "gabungan", "ko": "통합", "ja": "合算"}


def build_result_context(result, language="en"):
    return build_context(result._analysis, result._report.metadata, language)


def list_blocks(result, block_type, language="en"):
    report = build_report(build_result_context(result, language))
    return [block for block in walk_blocks(report.blocks) if isinstance(block, block_type)]


def list_findings(result):
    return [to_plain_text(item[0].text) for item in list_blocks(result, Bullets)[0].items]


def format_rows(rows):
    return [
        [cell.text if isinstance(cell.text, str) else to_plain_text(cell.text) for cell in row]
        for row in rows
    ]


def evaluate_runs(correct_counts, size=100, **options):
    """Return the result of runs on the same samples, each with one of `correct_counts`."""
    rng = np.random.default_rng(0)
    actual = np.arange(size) % 2
    predicted = [np.where(rng.permutation(size) < count, actual, 1 - actual) for count in correct_counts]
    run_count = len(correct_counts)
    return evalsheet.evaluate(
        np.tile(actual, run_count),
        np.concatenate(predicted),
        runs=np.repeat(range(run_count), size),
        ids=np.tile(range(size), run_count),
        **options,
    )


def test_summary_names_the_top_model_and_every_significant_lead():
    accuracies = (0.5, 0.65, 0.78, 0.88, 0.97)
    findings = list_findings(evalsheet.evaluate(*generate_model_predictions(0, 1500, accuracies)))
    assert findings[0].startswith("“m4” ranked first by macro F1")
    assert all(
        text in findings[1] for text in ("higher macro F1", "also better in accuracy", "unadjusted 95% CI")
    )
    for ahead in range(5):
        for behind in range(ahead):
            assert any(re.match(f"“m{ahead}” .*“m{behind}”", finding) for finding in findings)


def test_identical_models_tie():
    actual, predictions = generate_model_predictions(0)
    findings = list_findings(evalsheet.evaluate(actual, {"a": predictions["m0"], "b": predictions["m0"]}))
    assert findings[0].startswith("“a” and “b” tied for first")


def test_bounds_name_their_metric_and_include_the_widest():
    result = evalsheet.evaluate(PATIENTS.actual, {"a": PATIENTS.a > 0.5, "b": PATIENTS.a > 0.52})
    comparison = result.to_dict()["comparisons"][0]
    widest = max(abs(limit) for name in comparison["tests"] for limit in comparison["b_minus_a"][name]["ci"])
    finding = list_findings(result)[1]
    assert re.search(r"A difference in [a-z ]+ of up to", finding)
    assert f"up to {widest:.3f}" in finding


def test_changes_by_class_have_intervals():
    actual, predictions = generate_model_predictions(0, accuracies=(0.7, 0.85))
    changes = evalsheet.evaluate(actual, predictions).to_dict()["comparisons"][0]["per_class"]
    rng = np.random.default_rng(1)
    rows = rng.integers(len(actual), size=(2000, len(actual)))
    precisions = [
        ((predicted[rows] == 0) & (actual[rows] == 0)).sum(axis=1) / (predicted[rows] == 0).sum(axis=1)
        for predicted in predictions.values()
    ]
    bootstrap_interval = np.quantile(precisions[1] - precisions[0], [0.025, 0.975])
    assert changes["0"]["precision"]["ci"] == pytest.approx(bootstrap_interval, abs=0.015)
    assert all(change["ci"] for class_changes in changes.values() for change in class_changes.values())


def test_worst_group_is_the_lowest_with_a_significant_gap_in_every_column():
    counts = {"young": (1800, 2000), "middle": (1520, 2000), "old": (20, 40), "unknown": (0, 1)}
    assert proportions_ztest(*zip(counts["young"], counts["old"], strict=True))[1] < 1e-6
    age = np.repeat(list(counts), [size for _, size in counts.values()])
    predicted = np.concatenate([np.arange(size) < tp for tp, size in counts.values()])
    groups = {"age": np.tile(age, 2), "site": np.tile(np.where(age == "young", "city", "village"), 2)}
    actual = np.repeat([True, False], len(age))
    result = evalsheet.evaluate(actual, np.append(predicted, np.zeros(len(age), bool)), groups=groups)
    gaps = get_model_json(result)["gaps"]
    assert (gaps["age"]["worst"], gaps["age"]["best"], gaps["age"]["clear"]) == ("old", "young", True)
    summary = " ".join(list_findings(result))
    assert "0.500 for “old”" in summary and "for “village”" in summary


def test_value_gains_digits_rather_than_contradict_its_requirement():
    result = evalsheet.from_matrix([[3999, 1001], [1000, 4000]], rows="actual", require=["accuracy>=0.8"])
    (row,) = format_rows(list_blocks(result, TableNode)[0].rows)
    assert (row[1], row[3]) == ("79.99%", "Not met")


def test_p_value_gains_digits_rather_than_contradict_its_significance():
    numbers = build_result_context(STUDIES["map"]()).numbers
    assert [numbers.format_p_value(p)[4:] for p in (0.04996, 0.05004)] == ["0.04996", "0.050"]


def test_requirement_on_a_count_takes_the_mean_of_the_runs():
    result = evaluate_runs([80, 81, 81], require=["support[1]>=100", "right>=80.5", "n<=100"])
    requirements = get_model_json(result)["requirements"]
    assert [entry["value"] for entry in requirements] == pytest.approx([50, 242 / 3, 100])
    assert [entry["status"] for entry in requirements] == ["failed", "met", "met"]


def test_one_collapsed_run_widens_the_headline_and_its_requirement():
    result = evaluate_runs([90, 88, 20, 91, 89], require=["accuracy>=0.65"])
    (requirement,) = get_model_json(result)["requirements"]
    assert (requirement["value"], requirement["status"]) == (pytest.approx(0.756), "unsure")
    headline = list_blocks(result, Headlines)[0].items[-1]
    low, high = requirement["ci"]
    assert (headline.value, headline.interval) == ("0.756", f"95% CI [{low:.3f}, {high:.3f}]")


def test_folds_that_lack_a_class_are_pooled():
    actual, predictions = generate_model_predictions(0, 30)
    result = evalsheet.evaluate(actual, predictions["m0"], folds=range(30), require=["macro_f1>=0.1"])
    model = get_model_json(result)
    assert model["requirements"][0]["value"] == model["overall"]["macro_f1"]["value"]
    assert "pooled over 30 folds" in format_rows(list_blocks(result, TableNode)[0].rows)[0][0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_pooled_sections_tables_and_figures_are_labelled(language):
    kit = build_paper_kit(build_result_context(STUDIES["runs"](), language))
    sections = [block for block in kit.document.blocks if isinstance(block, Section)]
    texts = [section.title for section in sections if section.id in ("matrix", "classes", "overall")]
    texts += [
        block.caption + block.notes
        for block in (*kit.tables, *kit.figures)
        if not block.name.startswith("by-")
    ]
    assert len(texts) > 6
    assert [text for text in texts if POOLED_WORDS[language] not in to_plain_text(text).lower()] == []


def test_true_negatives_cannot_be_cited_in_a_detection_task():
    matrix = [[9, 1, 2], [2, 7, 3], [4, 1, 0]]
    with pytest.raises(evalsheet.InputError, match="no per-class metric or count 'tn'"):
        evalsheet.from_matrix(matrix, rows="actual", labels="a,b,x", background="x", require=["tn[a]>=1"])


def test_table_of_terms_totals_the_classes_without_the_invalid_answers():
    result = evalsheet.evaluate(list("aabbcc") * 9, list("ab?bcc") * 9, labels="a,b,c")
    table = next(table for table in list_blocks(result, TableNode) if table.name == "counts")
    class_total, _, total = format_rows(table.foot)
    assert (class_total[1:4], total[1:4]) == (["36", "9", "18"], ["36", "18", "18"])


def test_kish_formula_squares_the_sum_of_the_weights(render_page):
    fractions = render_page(STUDIES["weighted patients"]()).find_first(id="design").find_all("mfrac")
    assert [part.text for part in fractions[0].children] == ["(Σw)2", "Σw²"]


def test_printed_beta_quantiles_give_the_interval_of_the_design():
    result = STUDIES["weighted patients"]()
    text = " ".join(to_plain_text(paragraph.text) for paragraph in list_blocks(result, Paragraph))
    m, x = map(float, re.search(r"With m\s≈\s([\d.]+) and x\s=\sm\s×\sv\s≈\s([\d.]+),", text).groups())
    expected = [stats.beta.ppf(0.025, x, m - x + 1), stats.beta.ppf(0.975, x + 1, m - x)]
    assert get_model_json(result)["overall"]["accuracy"]["ci"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["runs", "map", "folds"])
def test_derived_limits_are_those_of_the_interval(name):
    result = STUDIES[name]()
    model = get_model_json(result)
    if name == "map":
        expected = [f"{limit:.1f}" for limit in model["per_class"]["A"]["area"]["ci"]]
    else:
        (summaries,) = model[name].values()
        expected = [f"{limit:.3f}" for limit in summaries["accuracy"]["ci"]]
    design_section = next(
        section for section in list_blocks(result, Section) if section.id.endswith("design")
    )
    limits = [
        block.chains[0][-1][1].text
        for block in walk_blocks(design_section.blocks)
        if isinstance(block, Derivation)
        and isinstance(block.subject, list)
        and "limit" in to_plain_text(block.subject)
    ]
    assert limits == expected
