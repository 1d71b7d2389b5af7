"""Rankings, baselines, and the forms of `--require`."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import evalsheet
from evalsheet import InputError
from support import LANGUAGES, PATIENTS, ROOT, generate_model_predictions, parse_page, run_command

ACTUAL, PREDICTIONS = generate_model_predictions(0)
FRAME = pd.DataFrame(
    {
        "actual": ACTUAL,
        **PREDICTIONS,
        "sex": np.tile(["f", "m"], 150),
        "ratio": np.repeat(["70:30", "80:20"], 150),
        "date": np.repeat(["2026-10-03", "2026-11-09", "2026-12-30"], 100),
    }
)


def read_frame(frame=FRAME, predicted=("m0", "m2"), **settings):
    if "test_set" not in settings:
        frame = frame.drop(columns="ratio")
    return evalsheet.read(frame, actual="actual", predicted=list(predicted), **settings)


def list_requirements(result):
    """Return each requirement's record, with its model and test set."""
    return [
        {"model": model["name"], "test_set": model.get("test_set"), **requirement}
        for model in result.to_dict()["models"]
        for requirement in model.get("requirements", [])
    ]


@pytest.mark.parametrize(
    ("rank_by", "compute_score"),
    [
        ("accuracy", metrics.accuracy_score),
        ("error_rate", metrics.accuracy_score),
        ("fnr[1]", lambda *labels: metrics.recall_score(*labels, average=None)[1]),
    ],
)
def test_ranks_follow_the_direction_of_the_metric(rank_by, compute_score):
    actual, predictions = generate_model_predictions(3, size=60, accuracies=(0.7, 0.7, 0.7, 0.7))
    models = evalsheet.evaluate(actual, predictions, rank_by=rank_by).to_dict()["models"]
    scores = pd.Series([compute_score(actual, predicted) for predicted in predictions.values()])
    assert [model["rank"] for model in models] == scores.rank(method="min", ascending=False).tolist()


def test_a_lower_loss_is_a_lead():
    result = read_frame(rank_by="error_rate")
    assert "“m2” had a significantly lower error rate than “m0”" in str(result)
    assert result.to_dict()["comparisons"][0]["better"] == "b"


def test_the_baseline_is_in_every_comparison_and_exempt():
    result = read_frame(predicted=PREDICTIONS, baseline="m2", require="accuracy>=0.5")
    assert [(item["a"], item["b"]) for item in result.to_dict()["comparisons"]] == [
        ("m2", "m0"),
        ("m2", "m1"),
    ]
    assert [item["model"] for item in list_requirements(result)] == ["m0", "m1"]


def test_a_rule_on_every_class_has_each_class_interval():
    requirements = list_requirements(read_frame(predicted=["m2"], require="recall[*]>=0.8"))
    assert [item["class"] for item in requirements] == ["0", "1", "2"]
    for label, item in enumerate(requirements):
        is_correct = PREDICTIONS["m2"][label == ACTUAL] == label
        assert item["ci"] == pytest.approx(
            proportion_confint(is_correct.sum(), len(is_correct), method="wilson")
        )


def test_a_delta_is_the_model_minus_the_baseline_in_each_group():
    result = read_frame(baseline="m2", by="sex", require="delta_accuracy>=-1% by sex")
    requirements = list_requirements(result)
    assert [item["group"] for item in requirements] == ["f", "m"]
    for item, (_, rows) in zip(requirements, FRAME.groupby("sex"), strict=True):
        expected = (rows.m0 == rows.actual).mean() - (rows.m2 == rows.actual).mean()
        assert (item["value"], item["status"]) == (pytest.approx(expected), "failed")
        assert (
            item["ci"]
            == read_frame(rows, ("m2", "m0")).to_dict()["comparisons"][0]["b_minus_a"]["accuracy"]["ci"]
        )


@pytest.mark.parametrize("small_group_count", [1, 3])
def test_a_rule_on_every_group_covers_small_groups_without_naming_them(small_group_count, tmp_path):
    small_groups = pd.DataFrame(
        {"actual": 0, "m2": 1, "sex": [f"secret{i}" for i in range(small_group_count)] * 2}
    )
    pd.concat([FRAME[small_groups.columns], small_groups]).to_csv(tmp_path / "a.csv", index=False)
    arguments = ("--predicted", "m2", "--by", "sex", "--require", "accuracy>=0.6 by sex", "--lang", "en")
    process = run_command("build", "a.csv", *arguments, cwd=tmp_path)
    text = (tmp_path / "report/metrics.json").read_text()
    *named, merged = json.loads(text)["models"][0]["requirements"]
    assert (process.returncode, merged["status"], {item["status"] for item in named}) == (
        1,
        "failed",
        {"met"},
    )
    assert merged["value"] == (None if small_group_count == 1 else 0)
    assert "secret" not in text + process.stderr + (tmp_path / "report/en/index.html").read_text()


def test_a_group_without_the_class_is_uncertain():
    frame = FRAME.assign(sex=np.where(ACTUAL == 0, "f", FRAME.sex))
    requirements = list_requirements(read_frame(frame, ["m2"], by="sex", require="recall[0]>=0.5 by sex"))
    assert {item["group"]: item["status"] for item in requirements} == {"f": "met", "m": "unsure"}


@pytest.mark.parametrize(
    ("settings", "qualifier", "expected"),
    [
        ({"test_set": "ratio"}, "m0:", {("m0", "70:30"), ("m0", "80:20")}),
        ({"test_set": "ratio"}, "70:30:", {("m0", "70:30"), ("m2", "70:30")}),
        ({"test_set": "ratio"}, "m2 : 80:20 : ", {("m2", "80:20")}),
        ({"period": "date"}, "", {("m0", "2026-12"), ("m2", "2026-12")}),
        ({"period": "date", "baseline": "m0"}, "2026-10:", {("m2", "2026-10")}),
    ],
)
def test_the_results_that_a_rule_applies_to(settings, qualifier, expected):
    requirements = list_requirements(read_frame(require=f"{qualifier}accuracy>=0.5", **settings))
    assert {(item["model"], item["test_set"]) for item in requirements} == expected


def test_a_note_cites_a_model_on_a_test_set(tmp_path):
    notes = {"introduction": "Cited {{ m2: 80:20: accuracy }}."}
    read_frame(test_set="ratio", notes=notes).save(tmp_path / "a.md", lang="en")
    rows = FRAME[FRAME.ratio == "80:20"]
    assert f"Cited {(rows.m2 == rows.actual).mean():.3f}." in (tmp_path / "a.md").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rank_by": "prevalence[0]"}, "cannot rank"),
        ({"rank_by": "log_loss"}, "no overall metric"),
        ({"baseline": "m9"}, "no model 'm9'"),
        ({"baseline": "m0", "predicted": ["m0"], "name": "m0"}, "only model"),
        ({"require": "delta_accuracy>=0"}, "baseline="),
        ({"require": "delta_accuracy>=-1", "baseline": "m0"}, "-1%"),
        ({"require": "m0: delta_accuracy>=0", "baseline": "m0"}, "no result"),
        ({"require": "accuracy>=0.5 by sex"}, "Add by="),
        ({"require": "60:40: accuracy>=0.5", "test_set": "ratio"}, "no model or test set '60:40'"),
    ],
)
def test_invalid_rankings_baselines_and_rules_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        read_frame(**settings).to_dict()


def test_a_rule_on_many_classes_lists_the_worst_in_every_language(tmp_path):
    actual = np.repeat(np.arange(15), 20)
    predicted = np.where(np.tile(np.arange(20), 15) < actual, (actual + 1) % 15, actual)
    result = evalsheet.evaluate(actual, predicted, require="recall[*]>=0.5", sections="summary")
    result.save(tmp_path / "site")
    for language in LANGUAGES:
        table = parse_page(tmp_path / "site" / language / "index.html").find_first("table")
        rows = table.find_first("tbody").children
        assert len(rows) == 8 and "14" in rows[0].children[0].text


# A metrics.json as an input


def save_metrics(result, path):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(result.to_dict()))
    return path


@pytest.mark.parametrize(
    "build_result",
    [
        lambda: read_frame(unpaired=True),
        lambda: read_frame(period="date", unpaired=True),
        lambda: read_frame(test_set="ratio", unpaired=True),
        lambda: evalsheet.evaluate(list("aabbab") * 9, list("abbbaa") * 9, positive="a"),
        lambda: evalsheet.evaluate(list("zzbbcc") * 9, list("zbbccz") * 9, labels="z,b,c", ordinal=True),
        lambda: evalsheet.evaluate(list("aabbcc") * 9, list("ab?bcc") * 9, labels="a,b,c"),
        lambda: evalsheet.evaluate(list("aabb-c") * 9, list("ab-bcc") * 9, background="-"),
        lambda: evalsheet.evaluate(list("aAbbcc") * 9, list("aAabcc") * 9, similar_labels="keep"),
    ],
)
def test_stored_counts_give_the_stored_results(build_result, tmp_path):
    result = build_result()
    expected = result.to_dict()
    reread = evalsheet.read(save_metrics(result, tmp_path / "metrics.json")).to_dict()
    assert reread["models"] == expected["models"]
    assert reread.get("test_sets") == expected.get("test_sets")


@pytest.mark.parametrize("file_name", ["metrics-without-design.json.gz", "metrics-0.1.0.json.gz"])
def test_the_release_gate_reads_the_files_of_earlier_releases(file_name, tmp_path):
    (tmp_path / "released").mkdir()
    (ROOT / "tests/data" / file_name).copy(tmp_path / "released/metrics.json.gz")
    pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTIONS["m0"]}).to_csv(tmp_path / "new.csv", index=False)
    paths = [tmp_path / "new.csv", tmp_path / "released/metrics.json.gz"]
    (item,) = list_requirements(evalsheet.read(paths, baseline="released", require="delta_accuracy>=-0.01"))
    # Both files are the report on m2.
    new_count, old_count = ((PREDICTIONS[name] == ACTUAL).sum() for name in ("m0", "m2"))
    expected = confint_proportions_2indep(new_count, 300, old_count, 300, method="newcomb")
    assert (item["model"], item["status"], item["ci"]) == ("new", "failed", pytest.approx(expected))


def test_a_reformatted_metrics_json_in_utf_16_is_read(tmp_path):
    document = read_frame(predicted=["m0"]).to_dict()
    (tmp_path / "old.json").write_text(json.dumps(document, indent=2, sort_keys=True), "utf-16")
    assert evalsheet.read(tmp_path / "old.json").to_dict()["models"] == document["models"]


def test_a_clustered_baseline_uses_its_stored_intervals(tmp_path):
    for name in "ab":
        PATIENTS[["patient", "actual", name]].rename(columns={name: "score"}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    old, new = (evalsheet.read(tmp_path / f"{name}.csv", cluster="patient") for name in "ab")
    path = save_metrics(old, tmp_path / "released/metrics.json")
    with pytest.raises(InputError, match="depend on its clusters"):
        evalsheet.read(path)

    settings = {"cluster": "patient", "baseline": "released", "require": "delta_roc_auc>=-0.5"}
    (item,) = list_requirements(evalsheet.read([tmp_path / "b.csv", path], **settings))
    old_auc, new_auc = (result.to_dict()["models"][0]["per_class"]["1"]["roc_auc"] for result in (old, new))
    difference = metrics.roc_auc_score(PATIENTS.actual, PATIENTS.b) - metrics.roc_auc_score(
        PATIENTS.actual, PATIENTS.a
    )
    # Zou and Donner (2008), equation 3.
    lower_margin = np.hypot(new_auc["value"] - new_auc["ci"][0], old_auc["ci"][1] - old_auc["value"])
    assert (item["value"], item["ci"][0]) == pytest.approx((difference, difference - lower_margin))
    with pytest.raises(InputError, match="confidence="):
        evalsheet.read([tmp_path / "b.csv", path], confidence=0.9, **settings).to_dict()


def test_an_unchanged_model_does_not_differ_from_its_stored_means(tmp_path):
    frame = pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTIONS["m0"], "fold": np.arange(300) % 5})
    frame.to_csv(tmp_path / "new.csv", index=False)
    path = save_metrics(evalsheet.read(frame), tmp_path / "released/metrics.json")
    rules = ["delta_macro_f1>=0", "delta_recall[*]>=0"]
    result = evalsheet.read([tmp_path / "new.csv", path], baseline="released", require=rules)
    assert [(item["value"], item["status"]) for item in list_requirements(result)] == [(0, "unsure")] * 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cells": [[0, 7, 300]]}, "does not agree"),
        ({"n": -1}, "expected a count"),
        ({"overall": 3}, "was edited"),
    ],
)
def test_an_edited_metrics_json_is_refused(changes, message, tmp_path):
    document = read_frame(predicted=["m0"]).to_dict()
    document["models"][0] |= changes
    (tmp_path / "metrics.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        evalsheet.read(tmp_path / "metrics.json")
