"""The opening table, the findings, the curves and the focus of a report on several models or test sets."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalsheet
from evalsheet.document.context import build_context
from evalsheet.document.layout import Medium
from evalsheet.document.nodes import Derivation, FigureNode, Section, SectionStyle, walk_blocks
from evalsheet.document.report import build_report
from evalsheet.errors import InputError
from evalsheet.i18n.prose import Bullets, SpanStyle, TableNode, merge_spans, to_plain_text
from support import LANGUAGES, ROOT

RATIOS = pd.read_csv(ROOT / "examples/guides/ratios.csv")
MODEL_NAMES = ["knn", "svm", "cnn"]


def read_ratios(**options):
    return evalsheet.read(RATIOS, predicted=MODEL_NAMES, test_set="ratio", rank_by="accuracy", **options)


def list_blocks(result, block_type, language="en"):
    context = build_context(result._analysis, result._report.metadata, language).with_medium(Medium.PRINT)
    return [block for block in walk_blocks(build_report(context).blocks) if isinstance(block, block_type)]


def list_calculated_results(result):
    return [
        to_plain_text(section.title).removeprefix("Model: ")
        for section in list_blocks(result, Section)
        if section.style is SectionStyle.MODEL
        and any(isinstance(block, Derivation) for block in walk_blocks(section.blocks))
    ]


def generate_periods(period_count, latest_shift):
    rng = np.random.default_rng(0)
    periods = np.repeat(range(period_count), 300)
    actual = rng.integers(2, size=len(periods))
    shifts = np.where(periods == period_count - 1, latest_shift, 3)
    scores = 1 / (1 + np.exp(1.5 - shifts * actual + rng.normal(size=len(periods))))
    dates = [f"2026-{period + 1:02}-15" for period in periods]
    return pd.DataFrame({"date": dates, "actual": actual, "score": scores})


def test_opening_table_has_each_accuracy_and_the_best_in_bold():
    expected = RATIOS[MODEL_NAMES].eq(RATIOS["actual"], axis=0).groupby(RATIOS["ratio"]).mean().T
    table = list_blocks(read_ratios(), TableNode)[0]
    for row, (_, accuracies) in zip(table.rows, expected.iterrows(), strict=True):
        assert [cell.value for cell in row[1:5]] == pytest.approx([*accuracies, accuracies.mean()])
        is_bold = [merge_spans(cell.text)[0].style is SpanStyle.STRONG for cell in row[1:4]]
        assert is_bold == (accuracies == expected.max()).tolist()


def test_focus_selects_the_printed_calculations():
    assert len(list_calculated_results(read_ratios())) == 1
    assert list_calculated_results(read_ratios(focus="svm: 80:20")) == ["svm / 80:20"]
    with pytest.raises(InputError, match="--focus 'tree'"):
        list_calculated_results(read_ratios(focus="tree"))


def test_metrics_chooses_the_columns_of_a_comparison():
    result = evalsheet.read(RATIOS.drop(columns="ratio"), predicted=MODEL_NAMES, metrics="accuracy,recall")
    headings = [to_plain_text(cell.text) for cell in list_blocks(result, TableNode)[0].head[0]]
    assert headings[2:] == ["Accuracy", "Macro recall"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_periods_show_the_latest_drop_the_requirement_and_the_omitted_curves(language):
    result = evalsheet.read(generate_periods(10, latest_shift=1), period="date", require="recall>=0.7")
    findings = list_blocks(result, Bullets, language)[0].items
    assert "2026-10" in to_plain_text(findings[1][0].text)
    assert "<\u00a00" in to_plain_text(findings[1][0].text)
    trend, roc_curves, *_ = list_blocks(result, FigureNode, language)
    assert trend.chart.panels[0].levels == [0.7]
    assert roc_curves.chart.curve_names == [f"2026-{month:02}" for month in range(10, 2, -1)]
    assert "8" in roc_curves.alt and "10" in roc_curves.alt


def test_roc_curve_has_the_auc_and_a_point_for_a_model_without_scores(tmp_path):
    rows = generate_periods(1, latest_shift=2)
    reader_labels = rows["actual"].where(rows.index % 5 > 0, 1 - rows["actual"])
    rows[["actual", "score"]].assign(id=rows.index).to_csv(tmp_path / "model.csv", index=False)
    rows[["actual"]].assign(id=rows.index, predicted=reader_labels).to_csv(
        tmp_path / "reader.csv", index=False
    )
    axes = evalsheet.read([tmp_path / "model.csv", tmp_path / "reader.csv"]).plot("roc")
    labels = [text.get_text().strip() for text in axes.get_legend().get_texts()]
    assert labels == [f"model (AUC {roc_auc_score(rows['actual'], rows['score']):.3f})", "reader"]
    assert axes.lines[-1].get_xydata()[0] == pytest.approx(reader_labels.groupby(rows["actual"]).mean())


def test_each_of_many_results_has_a_page_with_its_calculations(tmp_path):
    rows = pd.DataFrame(
        {"site": np.repeat(range(13), 4), "actual": [0, 0, 1, 1] * 13, "predicted": [0, 1] * 26}
    )
    evalsheet.read(rows, test_set="site").save(tmp_path, lang="en")
    pages = list((tmp_path / "en").glob("model-*.html"))
    assert len(pages) == 13
    assert all("<math>" in page.read_text() for page in pages)
