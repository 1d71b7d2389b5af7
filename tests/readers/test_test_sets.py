"""Test sets, periods, aggregation by cluster, and cut points."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, classification_report, roc_auc_score

import evalsheet
from support import ABC, format_csv, get_model_json


def generate_frame(seed, test_sets=("north", "south", "east"), class_count=3, size=60):
    """Return two models' predictions and a score on test sets whose ids and patients restart."""
    rng = np.random.default_rng(seed)
    frames = []
    for name in test_sets:
        actual = rng.integers(class_count, size=size)
        columns = {"region": name, "patient_id": rng.integers(20, size=size), "actual": actual}
        for model, accuracy in (("a", 0.6), ("b", 0.8)):
            columns[model] = np.where(
                rng.random(size) < accuracy, actual, rng.integers(class_count, size=size)
            )
        columns["sex"] = rng.choice(["f", "m"], size)
        frames.append(
            pd.DataFrame(columns | {"factor": rng.uniform(1, 3, size).round(2), "k": np.arange(size) % 3})
        )
    return pd.concat(frames, ignore_index=True)


def round_floats(data):
    """Return `data` without the last digits of its floats, which depend on the order of summation."""
    return json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 9))


def list_periods(read_content, dates, period="date"):
    rows = [(date, label, label) for date in dates for label in "ab"]
    result = read_content(format_csv([("date", "actual", "predicted"), *rows]), period=period)
    return [model["test_set"] for model in result.to_dict()["models"]]


@pytest.mark.parametrize(
    ("seed", "class_count", "options"),
    [
        (0, 3, {"no_cluster": True}),
        (1, 2, {"by": "sex"}),
        (2, 2, {"weight": "factor", "no_cluster": True, "cost": "fp=1,fn=3"}),
        (3, 3, {"fold": "k", "no_cluster": True, "ordinal": True}),
    ],
)
def test_each_result_equals_the_build_of_its_rows_alone(seed, class_count, options):
    frame = generate_frame(seed, class_count=class_count)
    options = {"predicted": ["a", "b"], **options}
    combined = evalsheet.read(frame, test_set="region", **options).to_dict()
    for name, rows in frame.groupby("region"):
        alone = evalsheet.read(rows.drop(columns="region"), **options).to_dict()
        for key in ("models", "comparisons"):
            records = [record for record in combined[key] if record["test_set"] == name]
            assert round_floats(records) == [
                record | {"test_set": name} for record in round_floats(alone[key])
            ]


@pytest.mark.parametrize("model_names", [["a", "b"], ["a", "b", "c"]])
def test_mean_ranks_and_rank_tests_agree_with_scipy(model_names):
    frame = generate_frame(4, test_sets=list("uvwxyz"))
    frame["c"] = frame.a.where(frame.sex == "f", frame.b)
    data = evalsheet.read(frame, test_set="region", predicted=model_names, no_cluster=True).to_dict()
    values = np.reshape([model["overall"]["macro_f1"]["value"] for model in data["models"]], (6, -1))
    expected = stats.wilcoxon(*values.T) if len(model_names) == 2 else stats.friedmanchisquare(*values.T)
    summary = data["test_sets"]
    assert [summary["rank_test"]["statistic"], summary["rank_test"]["p"]] == pytest.approx(list(expected))
    expected_ranks = stats.rankdata(-values, axis=1).mean(axis=0)
    assert [model["mean_rank"] for model in summary["models"]] == pytest.approx(expected_ranks)
    assert [model["means"]["macro_f1"]["mean"] for model in summary["models"]] == pytest.approx(
        values.mean(0)
    )


def test_split_ratios_and_shared_samples_are_not_tested_as_independent():
    def summarize(frame):
        return evalsheet.read(frame, test_set="region", predicted="a", no_cluster=True).to_dict()["test_sets"]

    frame = generate_frame(5).drop(columns="patient_id")
    restarting = frame.assign(id=frame.index % 60)
    assert summarize(restarting)["models"][0]["gaps"]
    shared = restarting.assign(actual=np.tile(frame.actual[:60], 3))
    ratios = frame.replace({"north": "70:30", "south": "80:20", "east": "90:10"})
    for overlapping in map(summarize, (shared, ratios)):
        assert overlapping["may_overlap"]
        assert not overlapping["models"][0]["gaps"]


@pytest.mark.parametrize(
    ("column", "values"),
    [("cohort", ["A", "B"]), ("split", ["internal", "external"]), ("x", ["70:30", "80:20"])],
)
def test_column_that_looks_like_test_sets_is_a_question(column, values):
    frame = generate_frame(6, values)[["region", "actual", "a"]].set_axis(
        [column, "actual", "predicted"], axis=1
    )
    with pytest.raises(evalsheet.InputError, match=f'test_set="{column}" to report each') as error:
        evalsheet.read(frame)
    assert "where=" not in str(error.value)
    assert get_model_json(evalsheet.read(frame, pool=True))["n"] == 120


def test_files_are_test_sets_whether_they_hold_samples_matrices_or_reports(write_file):
    frames = dict(list(generate_frame(7)[["region", "actual", "a"]].groupby("region", sort=False)))
    formatters = {
        "csv": lambda rows: rows[["actual", "a"]].rename(columns={"a": "predicted"}).to_csv(index=False),
        "tsv": lambda rows: pd.crosstab(rows.actual, rows.a).rename_axis("actual/predicted").to_csv(sep="\t"),
        "txt": lambda rows: classification_report(rows.actual, rows.a, digits=4),
    }
    for suffix, format_rows in formatters.items():
        paths = [write_file(format_rows(rows), f"{name}.{suffix}") for name, rows in frames.items()]
        models = evalsheet.read(paths, test_set="files").to_dict()["models"]
        accuracies = {model["test_set"]: model["overall"]["accuracy"]["value"] for model in models}
        assert accuracies == pytest.approx(
            {name: accuracy_score(f.actual, f.a) for name, f in frames.items()}
        )
        assert {model["name"] for model in models} == {"model"}
    with pytest.raises(evalsheet.InputError, match="test_set= needs a file"):
        evalsheet.from_matrix(ABC, rows="actual", test_set="region")


def test_entity_test_sets_have_their_own_token_counts():
    frame = pd.DataFrame(
        {
            "genre": ["news", "news", "web"],
            "actual": [["B-PER", "O"], ["O", "B-LOC"], ["B-PER", "I-PER", "O"]],
            "predicted": [["B-PER", "O"], ["O", "O"], ["B-PER", "O", "O"]],
        }
    )
    models = evalsheet.read(frame, test_set="genre").to_dict()["models"]
    assert [(model["test_set"], model["tokens"]["n"]) for model in models] == [("news", 4), ("web", 3)]


@pytest.mark.parametrize(
    ("dates", "period", "expected"),
    [
        (["2027-01-01T00:30:00+09:00", "2026-12-31 23:59", "2026/12/1"], "date", ["2026-12", "2027-01"]),
        (["13/01/2026", "01/02/2026"], "date", ["2026-01", "2026-02"]),
        (["01/13/2026", "01/02/2026"], "date:day", ["2026-01-02", "2026-01-13"]),
        (
            ["2026年10月3日", "2026. 9. 30.", "20260401", "5-Jan-2026"],
            "date:quarter",
            [f"2026-Q{q}" for q in "1234"],
        ),
        (["2027-01-03", "2027-01-04"], "date:week", ["2026-W53", "2027-W01"]),
        (["Q1 2027", "2026Q4"], "date", ["2026-Q4", "2027-Q1"]),
        (["1798761600", "2026-06"], "date:year", ["2026", "2027"]),
        (["10", "9"], "date", ["9", "10"]),
    ],
)
def test_dates_fall_into_chronological_periods(dates, period, expected, read_content):
    assert list_periods(read_content, dates, period) == expected


@pytest.mark.parametrize(
    ("dates", "period", "message"),
    [
        (["01/02/2026", "03/04/2026"], "date", "line 2.*day or the month"),
        (["2026-01-31", "2026-02-31"], "date", "line 4.*not a date"),
        (["2026-01", ""], "date", "line 4.*has no period"),
        (["2026-01", "2026-02"], "date:day", "no single day"),
        (pd.date_range("2025-01-01", periods=401).astype(str), "date:day", "401 periods; the limit is 400"),
    ],
)
def test_unclear_periods_are_refused(dates, period, message, read_content):
    with pytest.raises(evalsheet.InputError, match=message):
        list_periods(read_content, dates, period)


def test_latest_period_is_tested_against_the_earlier_ones_together():
    frame = generate_frame(8, ("2026-10", "2026-11", "2026-12"), size=200)
    frame["predicted"] = frame.b.where(frame.region != "2026-12", frame.a)
    data = evalsheet.read(frame[["region", "actual", "predicted"]], period="region").to_dict()
    change = next(c for c in data["test_sets"]["models"][0]["latest_changes"] if c["metric"] == "accuracy")
    table = pd.crosstab(frame.region == "2026-12", frame.actual == frame.predicted)
    earlier, latest = table[True] / table.sum(axis=1)
    assert [change["earlier"], change["latest"]] == pytest.approx([earlier, latest])
    tested_measure_count = 2
    expected = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue * tested_measure_count
    assert change["p"] == pytest.approx(expected)


@pytest.mark.parametrize("method", ["mean", "max", "vote"])
def test_aggregation_agrees_with_pandas(method):
    rng = np.random.default_rng(9)
    frame = pd.DataFrame({"patient_id": rng.integers(60, size=300), "actual": (rng.random(300) < 0.15) * 1})
    frame["prob"] = (0.3 * frame.actual + 0.7 * rng.random(300)).round(3)
    patients = frame.groupby("patient_id")
    actual = patients.actual.max()
    scores = (
        patients.prob.agg(lambda prob: (prob >= 0.5).mean())
        if method == "vote"
        else patients.prob.agg(method)
    )
    model = get_model_json(evalsheet.read(frame, aggregate=method))
    assert model["n"] == len(actual)
    assert "clusters" not in model["design"]
    assert model["overall"]["accuracy"]["value"] == pytest.approx(accuracy_score(actual, scores >= 0.5))
    if method != "vote":
        assert model["per_class"]["1"]["roc_auc"]["value"] == pytest.approx(roc_auc_score(actual, scores))


def test_aggregation_refuses_clusters_whose_classes_or_groups_differ():
    frame = generate_frame(10)
    with pytest.raises(evalsheet.InputError, match="the actual label differs"):
        evalsheet.read(frame, predicted="a", aggregate="vote")
    with pytest.raises(evalsheet.InputError, match="column 'sex' differs"):
        evalsheet.read(generate_frame(10, class_count=2), predicted="a", aggregate="vote", by="sex")


def test_cut_points_belong_to_the_range_above():
    ages = [39, 40, 64.9, 65, "unknown"]
    frame = pd.DataFrame({"age": np.repeat(ages, 6), "actual": [0, 1] * 15, "predicted": [0, 1, 1] * 10})
    groups = get_model_json(evalsheet.read(frame, by="age:65,40"))["groups"]["age"]
    assert {name: group["n"] for name, group in groups.items()} == {
        "<40": 6,
        "40 – <65": 12,
        "≥65": 6,
        "unknown": 6,
    }
