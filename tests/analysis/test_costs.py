"""The total cost, the saving, costs from a column, cumulative gains, and how money is written."""

import json

import numpy as np
import pandas as pd
import pytest

import evalsheet
from evalsheet.i18n.money import MoneyFormatter
from evalsheet.i18n.translator import Translator
from support import parse_page

Z_95 = 1.959964


def generate_frame(seed=0, size=400):
    generator = np.random.default_rng(seed)
    actual = generator.random(size) < 0.25
    return pd.DataFrame(
        {
            "actual": actual.astype(int),
            "A": (actual ^ (generator.random(size) < 0.2)).astype(int),
            "B": (actual ^ (generator.random(size) < 0.1)).astype(int),
            "amount": generator.integers(100, 9000, size),
        }
    )


def compute_row_costs(frame, predicted):
    return np.where(frame.actual == predicted, 0, np.where(frame.actual == 1, frame.amount, 150))


def read_models(frame, tmp_path, **options):
    frame.to_csv(tmp_path / "results.csv", index=False)
    result = evalsheet.read(tmp_path / "results.csv", **options)
    return json.loads(result.save(tmp_path / "metrics.json").read_text("utf-8"))["models"]


@pytest.mark.parametrize("baseline", [None, "A"])
def test_total_and_saving_match_sums_over_rows(baseline, tmp_path):
    frame = generate_frame()
    _, model = read_models(frame, tmp_path, predicted=["A", "B"], cost="fp=150,fn=amount", baseline=baseline)
    costs = compute_row_costs(frame, frame.B)
    constant_costs = min(compute_row_costs(frame, 0), compute_row_costs(frame, 1), key=np.sum)
    savings = (compute_row_costs(frame, frame.A) if baseline else constant_costs) - costs
    for metric, terms in (("total_cost", costs), ("saving", savings)):
        margin = Z_95 * terms.std(ddof=1) * len(terms) ** 0.5
        assert model["overall"][metric]["value"] == terms.sum()
        assert model["overall"][metric]["ci"] == pytest.approx(
            terms.sum() + np.array([-margin, margin]), abs=margin / 100
        )
    assert model["rank"] == 1 + (costs.sum() > compute_row_costs(frame, frame.A).sum())


def test_folds_add_up_and_runs_are_averaged(tmp_path):
    frame = generate_frame().assign(id=range(400), fold=np.arange(400) % 5)
    totals = [compute_row_costs(frame, frame[name]).sum() for name in "AB"]
    (model,) = read_models(
        frame.drop(columns="B"), tmp_path, predicted="A", fold="fold", cost="fp=150,fn=amount"
    )
    assert model["overall"]["total_cost"]["value"] == totals[0]

    runs = pd.concat(frame.assign(seed=name, predicted=frame[name]) for name in "AB").drop(
        columns=["A", "B", "fold"]
    )
    (model,) = read_models(runs, tmp_path, run="seed", cost="fp=150,fn=amount")
    assert model["overall"]["total_cost"]["value"] == np.mean(totals)
    assert model["overall"]["saving"]["value"] == compute_row_costs(frame, 1).sum() - np.mean(totals)


def test_threshold_minimises_the_costs_of_a_column(tmp_path):
    frame = generate_frame().drop(columns=["A", "B"])
    frame["score"] = (frame.actual * 0.3 + np.random.default_rng(1).random(400) * 0.7).round(2)
    (model,) = read_models(frame, tmp_path, threshold="cost", cost="fp=150,fn=amount")
    expected = min(compute_row_costs(frame, frame.score >= value).sum() for value in frame.score.unique())
    assert model["overall"]["total_cost"]["value"] == expected
    for row in model["thresholds"]["1"]:
        assert row["total_cost"]["value"] == compute_row_costs(frame, frame.score >= row["threshold"]).sum()


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [(["¥1,200", "3,000円"], 4200), (["Rp1.200.000", "3.000"], 1_203_000), (["0.1", "0.2"], 0.3)],
)
def test_amounts_are_read_as_people_write_them(amounts, expected, tmp_path):
    frame = pd.DataFrame({"actual": [1, 1, 0], "predicted": [0, 0, 0], "amount": [*amounts, ""]})
    (model,) = read_models(frame, tmp_path, cost="fp=1,fn=amount")
    assert model["overall"]["total_cost"]["value"] == expected


@pytest.mark.parametrize(
    ("amount", "message"), [("", "no valid cost"), ("-5", "no valid cost"), ("1.500", "thousands")]
)
def test_invalid_amount_is_refused(amount, message, tmp_path):
    frame = pd.DataFrame({"actual": [1, 1, 0], "predicted": [0, 1, 0], "amount": [amount, "7", "7"]})
    with pytest.raises(evalsheet.InputError, match=message):
        read_models(frame, tmp_path, cost="fp=1,fn=amount")


@pytest.mark.parametrize("seed", range(3))
def test_gains_match_a_direct_computation_under_ties_and_weights(seed, tmp_path):
    generator = np.random.default_rng(seed)
    frame = generate_frame(seed)[["actual"]].assign(w=generator.uniform(0.5, 3, 400).round(2))
    frame["score"] = (frame.actual * 0.3 + generator.random(400) * 0.7).round(1)
    (model,) = read_models(frame, tmp_path, weight="w")
    selections = [frame[frame.score >= score] for score in sorted(frame.score.unique(), reverse=True)]
    expected = set()
    for proportion in (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5):
        rows = next(rows for rows in selections if rows.w.sum() >= proportion * frame.w.sum())
        gain = rows.w @ rows.actual / (frame.w @ frame.actual)
        expected.add((rows.w.sum(), gain, gain * frame.w.sum() / rows.w.sum()))
    actual = [(point["checked"], point["gain"], point["lift"]) for point in model["gains"]]
    np.testing.assert_allclose(actual, sorted(expected))


@pytest.mark.parametrize(
    ("language", "currency", "compact", "full"),
    [
        ("ja", "JPY", "1,420万円", "14,204,000円"),
        ("ko", "KRW", "1,420만 원", "14,204,000원"),
        ("id", "IDR", "Rp14,2 juta", "Rp14.204.000"),
        ("en", "JPY", "¥14.2 million", "¥14,204,000"),
    ],
)
def test_money_follows_the_language(language, currency, compact, full):
    money = MoneyFormatter(Translator(language), currency)
    assert money.format_compact(14_204_000).replace("\u00a0", " ") == compact
    assert money.format_amount(14_204_000) == full


def test_requirement_on_the_saving_of_a_group_is_refused(tmp_path):
    frame = generate_frame().assign(site=["north", "south"] * 200)
    with pytest.raises(evalsheet.InputError, match="whole test set"):
        read_models(frame, tmp_path, predicted="A", by="site", cost="fp=1,fn=9", require="saving>=0 by site")


def test_comparisons_and_requirements_have_the_currency(tmp_path):
    frame = generate_frame()
    options = {"cost": "fp=150,fn=amount", "currency": "JPY", "require": "total_cost<=900000"}
    result = evalsheet.read(frame, predicted=["A", "B"], **options)
    page = parse_page(result.save(tmp_path / "report.html", lang="en"))
    costs_a, costs_b = (compute_row_costs(frame, frame[name]) for name in "AB")
    rows = [row.text for row in page.find_all("tr")]
    assert any("¥900,000" in row and f"¥{costs_b.sum():,}" in row for row in rows)
    assert any(f"−¥{costs_b.mean() - costs_a.mean():.1f}" in row for row in rows)
    assert f"{costs_a.mean():.3f}" not in page.text
    sentences = [element.text for tag in ("p", "li") for element in page.find_all(tag)]
    assert any(all(f"¥{costs.mean():.1f}" in text for costs in (costs_a, costs_b)) for text in sentences)


@pytest.mark.parametrize("by", [[], ["amount"]])
def test_cost_column_is_parsed_identically_when_it_defines_groups(by, tmp_path):
    frame = generate_frame().drop(columns="B").assign(amount=np.tile([3000, 1500000], 200))
    options = {"predicted": "A", "cost": "fp=150,fn=amount", "by": by}
    (model,) = read_models(frame.assign(amount=np.tile(["3.000", "1.500.000"], 200)), tmp_path, **options)
    assert model["overall"]["total_cost"]["value"] == compute_row_costs(frame, frame.A).sum()
    with pytest.raises(evalsheet.InputError, match="separates thousands or decimals"):
        read_models(frame.assign(amount=np.tile(["3.000", "5.000"], 200)), tmp_path, **options)
