"""Weights, clusters, strata, runs and folds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import evalsheet
from evalsheet.formula.tree import Var
from evalsheet.metrics import overall
from evalsheet.metrics.metric import IntervalFamily, Metric
from support import (
    ABC,
    PATIENTS,
    STUDIES,
    expand_matrix,
    extract_pdf_text,
    generate_model_predictions,
    get_model_json,
)

# From R's survey 4.1.1, with p <- a >= 0.5, right <- p == actual, tp <- p * actual, and q likewise for b:
# svymean(~right, s), svyratio(~tp, ~actual, s), svyratio(~I(2 * tp), ~I(p + actual), s),
# svymean(~I((a - actual)^2), s) and svymean(~I(q - right), s). Each key gives the arguments of svydesign.
SURVEY = {
    "~1, weights = ~w": (
        {"sample_weight": "w"},
        [
            (0.700261, 0.042254),
            (0.661423, 0.071889),
            (0.653498, 0.056840),
            (0.182396, 0.015410),
            (-0.102932, 0.047138),
        ],
    ),
    "~patient": (
        {"clusters": "patient"},
        [
            (0.696429, 0.039488),
            (0.625000, 0.053020),
            (0.617978, 0.049922),
            (0.188540, 0.017189),
            (-0.111607, 0.033458),
        ],
    ),
    "~patient, weights = ~w": (
        {"clusters": "patient", "sample_weight": "w"},
        [
            (0.700261, 0.052479),
            (0.661423, 0.078963),
            (0.653498, 0.073671),
            (0.182396, 0.019442),
            (-0.102932, 0.054027),
        ],
    ),
    "~patient, strata = ~region, weights = ~w": (
        {"clusters": "patient", "sample_weight": "w", "strata": "region"},
        [
            (0.700261, 0.053228),
            (0.661423, 0.079499),
            (0.653498, 0.074576),
            (0.182396, 0.019740),
            (-0.102932, 0.054949),
        ],
    ),
}


def evaluate_both_models(**design):
    scores = {name: PATIENTS[name] for name in "ab"}
    predicted = {name: (values >= 0.5).astype(int) for name, values in scores.items()}
    return evalsheet.evaluate(PATIENTS.actual, predicted, scores=scores, **design).to_dict()


@pytest.mark.parametrize("design", SURVEY)
def test_values_and_standard_errors_agree_with_r_survey(design):
    columns, expected = SURVEY[design]
    result_json = evaluate_both_models(**{role: PATIENTS[name] for role, name in columns.items()})
    overall_json, positive_json = (
        result_json["models"][0]["overall"],
        result_json["models"][0]["per_class"]["1"],
    )
    entries = (
        overall_json["accuracy"],
        positive_json["recall"],
        positive_json["f1"],
        overall_json["brier"],
        result_json["comparisons"][0]["b_minus_a"]["accuracy"],
    )
    assert np.array([(entry["value"], entry["se"]) for entry in entries]) == pytest.approx(
        np.array(expected), abs=1e-6
    )


def test_auc_and_delong_test_agree_with_proc():
    """pROC 1.18.0: auc(a), sqrt(var(a)) and roc.test(a, b), of roc(actual, a) and roc(actual, b)."""
    result_json = evaluate_both_models()
    auc = result_json["models"][0]["per_class"]["1"]["roc_auc"]
    assert (auc["value"], auc["se"], result_json["comparisons"][0]["delong"]["p"]) == pytest.approx(
        (0.7724348, 0.03105095, 1.764111e-06), rel=1e-4
    )


@pytest.mark.parametrize("seed", range(8))
def test_weighted_metrics_agree_with_scikit_learn_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    actual, weight = rng.integers(3, size=200), rng.lognormal(size=200)
    scores = stats.dirichlet.rvs([1] * 3, 200, random_state=seed) * 0.7 + 0.3 * np.eye(3)[actual]
    labels, weighting = (actual, scores.argmax(axis=1)), {"sample_weight": weight}
    expected = {
        "accuracy": metrics.accuracy_score(*labels, **weighting),
        "balanced_accuracy": metrics.balanced_accuracy_score(*labels, **weighting),
        "kappa": metrics.cohen_kappa_score(*labels, **weighting),
        "mcc": metrics.matthews_corrcoef(*labels, **weighting),
        "macro_f1": metrics.f1_score(*labels, average="macro", **weighting),
        "weighted_precision": metrics.precision_score(*labels, average="weighted", **weighting),
        "macro_roc_auc": metrics.roc_auc_score(actual, scores, multi_class="ovr", **weighting),
        "log_loss": metrics.log_loss(actual, scores, **weighting),
    }
    model_json, scaled_json = (
        get_model_json(evalsheet.evaluate(actual, scores=scores, sample_weight=weight * scale))
        for scale in (1, 1e4)
    )
    assert {metric_id: model_json["overall"][metric_id]["value"] for metric_id in expected} == pytest.approx(
        expected
    )
    assert model_json["per_class"]["0"]["average_precision"]["value"] == pytest.approx(
        metrics.average_precision_score(actual == 0, scores[:, 0], **weighting)
    )
    assert scaled_json["overall"]["macro_f1"]["ci"] == pytest.approx(model_json["overall"]["macro_f1"]["ci"])


def test_weighted_multilabel_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    actual, weight = (rng.random((80, 4)) < 0.5).astype(int), rng.lognormal(size=80)
    predicted = actual ^ (rng.random(actual.shape) < 0.2)
    overall_json = get_model_json(evalsheet.evaluate(actual, predicted, sample_weight=weight))["overall"]
    for kind in ("micro", "macro", "samples"):
        assert overall_json[f"{kind}_f1"]["value"] == pytest.approx(
            metrics.f1_score(actual, predicted, average=kind, sample_weight=weight, zero_division=0)
        )


def test_custom_metric_gets_a_bootstrap_standard_error_or_raises_on_unknown_input():
    matrix = np.array(ABC) * 20
    resamples = (
        np.random.default_rng(0)
        .multinomial(matrix.sum(), matrix.ravel() / matrix.sum(), 20_000)
        .reshape(-1, 3, 3)
    )
    leads = (np.einsum("nkk->n", resamples) - resamples.sum(axis=2).max(axis=1)) / matrix.sum()
    model_analysis = evalsheet.from_matrix(matrix, rows="actual")._analysis.models[0]
    lead = Metric(
        "lead",
        overall.ACCURACY - overall.NO_INFORMATION_RATE,
        interval_family=IntervalFamily.LOGIT,
        minimum=-1,
    )
    assert model_analysis.estimate_overall(lead).standard_error == pytest.approx(leads.std(), rel=0.02)
    model_analysis.inputs.overall_scope.inputs["unknown_input"] = 1
    with pytest.raises(LookupError, match="unknown_input"):
        model_analysis.estimate_overall(
            Metric("odd", Var("unknown_input", "x") / overall.N, interval_family=IntervalFamily.LOGIT)
        )


def test_duplicate_rows_of_a_cluster_do_not_narrow_the_interval(read_content):
    actual, predicted = expand_matrix(ABC)
    rows = [f"p{i},{a},{p}\n" for i, (a, p) in enumerate(zip(actual, predicted, strict=True))]
    once, tenfold = (
        get_model_json(read_content("patient_id,actual,predicted\n" + "".join(rows * copy_count)))
        for copy_count in (1, 10)
    )
    assert tenfold["design"]["clusters"] == 151
    assert tenfold["overall"]["accuracy"]["se"] == pytest.approx(once["overall"]["accuracy"]["se"], rel=0.01)
    expected = stats.binomtest(115, 151).proportion_ci(method="exact")
    assert tenfold["overall"]["accuracy"]["ci"] == pytest.approx(tuple(expected), abs=2e-3)


def test_runs_report_a_mean_and_count_each_sample_once(render_page):
    actual, models = generate_model_predictions(0)
    accuracies = pd.Series([np.mean(actual == predicted) for predicted in models.values()])
    result = STUDIES["runs"]()
    model_json = get_model_json(result)
    assert (model_json["design"]["samples"], model_json["design"]["runs"]) == (300, 3)
    assert [model_json["runs"]["runs"]["accuracy"][key] for key in ("mean", "sd")] == pytest.approx(
        [accuracies.mean(), accuracies.std()]
    )
    low, high = stats.binomtest(round(300 * accuracies.mean()), 300).proportion_ci(method="wilson")
    assert np.ptp(model_json["overall"]["accuracy"]["ci"]) >= 0.99 * (high - low)
    assert f"SD\u00a0{accuracies.std():.3f}" in render_page(result).find_first(class_name="headlines").text


def test_seeds_do_not_count_towards_the_model_limit(read_content):
    rows = [
        f"{name},{seed},{i},a,{'ab'[(i + seed) % 3 == 0]}\n"
        for name in "xy"
        for seed in range(25)
        for i in range(9)
    ]
    result_json = read_content(
        "model,seed,id,actual,predicted\n" + "".join(rows), model="model", labels="a,b"
    ).to_dict()
    assert [model_json["design"]["runs"] for model_json in result_json["models"]] == [25, 25]
    assert result_json["comparisons"][0]["better"] is None


def test_folds_are_compared_by_the_corrected_t_test():
    actual, models = generate_model_predictions(0)
    differences = (
        pd.Series((models["m1"] == actual) * 1 - (models["m0"] == actual)).groupby(np.arange(300) % 5).mean()
    )
    t = differences.mean() / np.sqrt((1 / 5 + 1 / 4) * differences.var())
    assert STUDIES["folds"]().to_dict()["comparisons"][0]["across_folds"]["p"] == pytest.approx(
        2 * stats.t.sf(abs(t), 4)
    )


def test_areas_agree_with_olofsson_2014():
    """Their section 5, in hectares. They print 21,158 ± 6,158, as 1.96 standard errors."""
    matrix = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
    areas = {"loss": 18_000, "gain": 13_500, "forest": 288_000, "other": 580_500}
    model_json = get_model_json(
        evalsheet.from_matrix(matrix, rows="predicted", labels=list(areas), areas=areas)
    )
    area = model_json["per_class"]["loss"]["area"]
    assert (area["value"], 1.96 * area["se"]) == pytest.approx((21_158, 6_158), abs=1)
    assert model_json["overall"]["accuracy"]["value"] == pytest.approx(0.95, abs=0.005)


def test_design_is_stated_in_the_title_block_handout_and_methods(render_page, tmp_path):
    result = STUDIES["weighted patients"]()
    result.save(tmp_path / "out", "en", format="handout,paper")
    assert "Clusters60" in render_page(result).find_first(class_name="facts").text
    for text in (
        extract_pdf_text(tmp_path / "out/en/handout.pdf"),
        (tmp_path / "out/en/paper/methods.tex").read_text("utf-8"),
    ):
        assert "weight" in text and "from 60" in " ".join(text.split())


def test_confusions_are_ranked_by_weight(render_page):
    """Five errors of weight 1 between a and b, and one of weight 15 between b and c."""
    result = evalsheet.evaluate(
        list("aaaaababc"), list("bbbbbcabc"), sample_weight=[1, 1, 1, 1, 1, 15, 5, 5, 5]
    )
    first = get_model_json(result)["confusions"][0]
    assert (first["actual"], first["predicted"], first["count"]) == (1, 2, 1)
    assert (first["of_class"], first["of_errors"]) == (15 / 20, 15 / 20)
    assert "“b” and “c” were confused most, accounting for 75.0%" in render_page(result).text


def test_map_accepts_areas_by_label_code_and_reports_stratum_weights(read_content):
    text = "actual,predicted\n" + "10,10\n" * 8 + "20,10\n" * 2 + "20,20\n" * 4
    strata = get_model_json(read_content(text, labels="10=forest,20=water", areas="10=900,20=100"))["strata"]
    assert strata["forest"] == {"area": 900, "share": 0.9, "samples": 10, "weight": 0.09}


def test_strata_without_sizes_raise(read_content):
    text = "actual,predicted,stratum\n" + "a,a,north\nb,a,south\nb,b,south\n" * 3
    with pytest.raises(evalsheet.InputError, match="their sizes are not specified"):
        read_content(text)
    assert get_model_json(read_content(text, no_weight=True))["n"] == 9


def test_case_column_is_a_cluster_column_only_with_many_values(read_content):
    def read_design(case_count):
        return get_model_json(
            read_content(
                "case,actual,predicted\n"
                + "".join(f"c{i % case_count},{i // 7 % 2},{i // 5 % 2}\n" for i in range(90))
            )
        )["design"]

    assert read_design(30)["clusters"] == 30 and "clusters" not in read_design(2)


@pytest.mark.parametrize("role", ["run", "fold"])
def test_files_can_be_the_runs_or_folds_of_one_model(role, write_file):
    files = [
        write_file(
            "actual,predicted\n" + "a,a\n" * correct_count + "a,b\n" * (8 - correct_count) + "b,b\n" * 2,
            f"{correct_count}.csv",
        )
        for correct_count in (5, 6, 7)
    ]
    summary = get_model_json(evalsheet.read(files, **{role: "files"}))[f"{role}s"]["files"]["accuracy"]
    assert (summary["mean"], summary["sd"]) == pytest.approx((0.8, 0.1))


@pytest.mark.parametrize("column, word", [("patient_id", "patients"), ("speaker", "clusters")])
def test_clusters_are_named_and_counted_in_each_group(render_page, column, word):
    frame = PATIENTS[["actual", "a", "region", "patient"]].rename(columns={"patient": column})
    result = evalsheet.read(frame, score="a", by="region")
    expected = frame.groupby("region")[column].nunique().to_dict()
    groups = result.to_dict()["models"][0]["groups"]["region"]
    assert {name: group["clusters"] for name, group in groups.items()} == expected
    report = render_page(result)
    assert f"came from 60 {word}" in report.find_first(id="design").text
    head, *rows = (
        [cell.text for cell in row.find_all("th") + row.find_all("td")]
        for row in report.find_first(id="groups").find_all("table")[0].find_all("tr")
    )
    assert {row[0].rstrip(" ‡"): int(row[head.index(word.title())]) for row in rows[:-1]} == expected


def test_repeated_values_of_the_id_option_are_clusters_under_any_name():
    ids = np.repeat(np.arange(40), 10)
    is_correct = ids % 5 > 0
    frame = pd.DataFrame({"actual": ids % 2, "predicted": (ids + ~is_correct) % 2, "sigma": ids})
    accuracy = get_model_json(evalsheet.read(frame, id="sigma"))["overall"]["accuracy"]
    assert accuracy["se"] == pytest.approx(pd.Series(is_correct).groupby(ids).mean().sem())
