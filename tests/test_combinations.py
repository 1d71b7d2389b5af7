"""Properties that hold for every combination of task, design, scores, models, groups and options.

A new kind of input is one more entry of `TASKS` or `DESIGNS`, and a new option one more of `OPTION_CASES`.
"""

import math
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pytest
from sklearn import metrics

import evalsheet
from evalsheet.document.briefing.slides import build_slides
from evalsheet.document.context import build_context
from evalsheet.document.handout import build_handout
from evalsheet.document.nodes import Derivation, Headlines, walk_blocks
from evalsheet.document.report import build_report
from evalsheet.document.sheets.workbook import build_workbook
from evalsheet.i18n.prose import to_plain_text
from support import LANGUAGES

# scikit-learn warns of the degenerate inputs.
pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")

REPLICATE_COUNT = 3


@dataclass(frozen=True)
class TaskCase:
    """`label_count` codes occur in the data. `scored_labels` are the classes, if those are not all."""

    label_count: int
    options: dict = field(default_factory=dict)
    scored_labels: tuple | None = None
    is_multilabel: bool = False
    has_true_negatives: bool = True
    has_invalid_answers: bool = False


TASKS = {
    "binary": TaskCase(2),
    "multiclass": TaskCase(4),
    "ordinal": TaskCase(3, {"ordinal": True}),
    "multilabel": TaskCase(3, is_multilabel=True),
    "background": TaskCase(3, {"background": "2"}, scored_labels=(0, 1)),
    "detection": TaskCase(3, {"background": "2"}, scored_labels=(0, 1), has_true_negatives=False),
    "invalid": TaskCase(3, {"labels": "0,1,2"}, scored_labels=(0, 1, 2), has_invalid_answers=True),
}


def draw_weights(rng, size):
    weights = rng.choice([0, 0.5, 1, 7.25], size, p=[0.05, 0.3, 0.35, 0.3])
    weights[0] = 1
    return {"sample_weight": weights}


def draw_clusters(rng, size):
    return {"clusters": rng.permutation(size) % max(size // 3, 2)}


def draw_folds(rng, size):
    return {"folds": rng.permutation(size) % REPLICATE_COUNT}


def link_runs(rng, size):
    return {"runs": np.zeros(size, int), "ids": np.arange(size)}


# Each function returns keywords of `evaluate` for one run. With `runs`, the arrays are repeated for each run.
DESIGNS = {
    "iid": [],
    "weights": [draw_weights],
    "clusters": [draw_clusters],
    "weighted clusters": [draw_weights, draw_clusters],
    "strata": [draw_weights, lambda rng, size: {"strata": np.arange(size) % 2}],
    "areas": [lambda rng, size: {"strata": np.arange(size) % 2, "areas": "0=900,1=100"}],
    "runs": [link_runs],
    "unlinked runs": [lambda rng, size: {"runs": np.zeros(size, int)}],
    "weighted runs": [link_runs, draw_weights],
    "folds": [draw_folds],
    "clustered folds": [draw_folds, draw_clusters],
    "repeated folds": [link_runs, draw_folds],
}


@dataclass(frozen=True)
class Scenario:
    """The recipe of one input. An `error_rate` of None makes every prediction the same class."""

    seed: int
    task: str = "binary"
    design: str = "iid"
    size: int = 90
    error_rate: float | None = 0.25
    model_count: int = 1
    has_scores: bool = False
    has_groups: bool = False
    has_one_class: bool = False
    options: dict = field(default_factory=dict)


@dataclass(frozen=True)
class OptionCase:
    """An option's keywords. `needs` overrides the fields of a scenario without which it has no effect."""

    keywords: dict
    needs: dict = field(default_factory=dict)


SCORED_BINARY = {"task": "binary", "has_scores": True}
OPTION_CASES = {
    "aggregate": OptionCase({"aggregate": "max"}, SCORED_BINARY | {"design": "clusters"}),
    "baseline": OptionCase(
        {"baseline": "m0", "require": ["delta_f1[*]>=-0.1", "delta_macro_f1>=0 by group"]},
        {"model_count": 3, "has_groups": True},
    ),
    "focus": OptionCase({"focus": "m0"}, {"model_count": 3}),
    "beta": OptionCase({"beta": 0.5}),
    "ci": OptionCase({"ci": "exact"}, {"design": "iid"}),
    "confidence": OptionCase({"confidence": 0.8}),
    "cost": OptionCase({"cost": "fp=1,fn=4", "currency": "JPY"}, {"task": "binary"}),
    "digits": OptionCase({"digits": 2}),
    "label threshold": OptionCase({"threshold": 0.8}, {"task": "multilabel", "has_scores": True}),
    "min_group_size": OptionCase({"min_group_size": 1000}, {"has_groups": True, "size": 90}),
    "percent": OptionCase({"percent": True}),
    "positive": OptionCase({"positive": "0"}, {"task": "binary", "has_scores": False}),
    "prevalence": OptionCase({"prevalence": 0.02}, {"task": "binary"}),
    "rank_by": OptionCase({"rank_by": "fnr[0]"}, {"model_count": 2}),
    "require": OptionCase({"require": ["f1[0]>=0.5", "support[0]>=3"]}),
    "require by group": OptionCase(
        {"require": ["recall[*]>=0.5 by group", "errors<=9 by group"]}, {"has_groups": True}
    ),
    "threshold": OptionCase({"threshold": 0.8}, SCORED_BINARY),
    "threshold rule": OptionCase({"threshold": "recall>=0.99"}, SCORED_BINARY),
    "top_k": OptionCase({"top_k": 3}, {"task": "multiclass", "has_scores": True}),
    "undefined": OptionCase({"undefined": "skip"}, {"task": "multiclass", "error_rate": None}),
    "unpaired": OptionCase({"unpaired": True}, {"model_count": 2}),
}


def draw_scenario(seed, **fields):
    rng = np.random.default_rng([seed, 1])
    scenario = Scenario(
        seed,
        task=str(rng.choice(list(TASKS))),
        design=str(rng.choice(list(DESIGNS))),
        size=int(rng.choice([4, 9, 40, 90])),
        error_rate=[0.25, 0.25, 0.25, 0.05, 0, 1, None][rng.integers(7)],
        model_count=int(rng.choice([1, 1, 2, 2, 3])),
        has_scores=bool(rng.integers(2)),
        has_groups=rng.random() < 0.3,
        has_one_class=rng.random() < 0.08,
    )
    return replace(scenario, **fields)


def draw_predictions(rng, scenario, actual):
    task = TASKS[scenario.task]
    if scenario.error_rate is None:
        return np.zeros_like(actual)
    is_error = rng.random(actual.shape) < scenario.error_rate
    if task.is_multilabel:
        return actual ^ is_error
    predicted = (actual + is_error * rng.integers(1, task.label_count, len(actual))) % task.label_count
    if task.has_invalid_answers:
        predicted[is_error & (rng.random(len(actual)) < 0.4)] = task.label_count
    if not task.has_true_negatives:
        predicted[(actual == 2) & (predicted == 2)] = 0
    return predicted


def draw_scores(rng, predicted, label_count):
    """Return probabilities that are highest for the predicted class, with ties between samples."""
    counts = rng.integers(1, 9, (len(predicted), label_count)) + 9 * np.eye(label_count)[predicted]
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    return probabilities[:, 1] if label_count == 2 else probabilities


def build_arguments(scenario):
    """Return the keywords of `evaluate` for `scenario`."""
    rng = np.random.default_rng(scenario.seed)
    task, size = TASKS[scenario.task], scenario.size
    if task.is_multilabel:
        actual = rng.integers(2, size=(size, task.label_count))
    else:
        actual = rng.permutation(size) % (1 if scenario.has_one_class else task.label_count)
    arguments = {"y_true": actual}
    for draw_columns in DESIGNS[scenario.design]:
        arguments |= draw_columns(rng, size)
    if scenario.has_groups:
        arguments["groups"] = rng.choice(["north", "south", "west"], size, p=[0.55, 0.4, 0.05])
    if "runs" in arguments:
        arguments = {name: np.concatenate([array] * REPLICATE_COUNT) for name, array in arguments.items()}
        arguments["runs"] = np.repeat(np.arange(REPLICATE_COUNT), size)

    names = [f"m{index}" for index in range(scenario.model_count)]
    arguments["y_pred"] = {name: draw_predictions(rng, scenario, arguments["y_true"]) for name in names}
    if scenario.has_scores and not task.is_multilabel and task.scored_labels is None:
        predictions = arguments["y_pred"].items()
        arguments["scores"] = {name: draw_scores(rng, codes, task.label_count) for name, codes in predictions}
    elif scenario.has_scores and task.is_multilabel:
        arguments["scores"] = {
            name: (rng.integers(5, size=indicators.shape) + 5 * indicators) / 10
            for name, indicators in arguments["y_pred"].items()
        }
    return arguments | task.options | scenario.options


def compute_sample_weights(arguments):
    if "areas" in arguments:
        strata = arguments["strata"]
        return np.array([900, 100])[strata] / np.bincount(strata)[strata]
    return arguments.get("sample_weight", np.ones(len(arguments["y_true"])))


def check_against_scikit_learn(scenario, arguments, record, name):
    task = TASKS[scenario.task]
    actual, predicted = arguments["y_true"], arguments["y_pred"][name]
    weights = compute_sample_weights(arguments)
    labels = [int(label) for label in record["classes"]]
    expected_columns = metrics.precision_recall_fscore_support(
        actual, predicted, labels=labels, sample_weight=weights, zero_division=np.nan
    )
    for metric_id, expected in zip(("precision", "recall", "f1"), expected_columns, strict=False):
        values = np.array([entry[metric_id]["value"] for entry in record["per_class"].values()], float)
        np.testing.assert_allclose(values, expected, atol=1e-9, err_msg=metric_id)

    primary_id = "exact_match" if task.is_multilabel else "accuracy"
    if (accuracy := record["overall"][primary_id]["value"]) is not None:
        assert accuracy == pytest.approx(metrics.accuracy_score(actual, predicted, sample_weight=weights))
        for summaries in record.get("runs", {}).values():
            masks = [arguments["runs"] == run for run in range(REPLICATE_COUNT)]
            by_run = [
                metrics.accuracy_score(actual[m], predicted[m], sample_weight=weights[m]) for m in masks
            ]
            assert summaries[primary_id]["mean"] == pytest.approx(np.mean(by_run))

    for label in labels if "scores" in arguments else ():
        auc = record["per_class"][str(label)].get("roc_auc", {}).get("value")
        scores = arguments["scores"][name]
        if auc is not None and (scores.ndim == 2 or label == 1):
            class_scores = scores[:, label] if scores.ndim == 2 else scores
            is_positive = actual[:, label] if task.is_multilabel else actual == label
            expected_auc = metrics.roc_auc_score(is_positive, class_scores, sample_weight=weights)
            assert auc == pytest.approx(expected_auc)


def check_intervals(node, path=""):
    """Assert that every value below the JSON `node` lies in its interval, and every p-value in [0, 1]."""
    if isinstance(node, list):
        node = dict(enumerate(node))
    if not isinstance(node, dict):
        return
    value = node.get("mean", node.get("value"))
    if node.get("ci") and value is not None:
        low, high = node["ci"]
        assert low - 1e-9 <= value <= (math.inf if high is None else high) + 1e-9, path
    if node.get("p") is not None:
        assert 0 <= node["p"] <= (node.get("p_holm") or node["p"]) <= 1, path
    for key, child in node.items():
        check_intervals(child, f"{path}/{key}")


def check_differences(data):
    """Assert that a difference between models is that of their pooled values or of their means."""
    record_by_name = {record["name"]: record for record in data["models"]}
    for comparison in data["comparisons"]:
        a, b = record_by_name[comparison["a"]], record_by_name[comparison["b"]]
        for metric_id in comparison["tests"].keys() & a["overall"].keys():
            difference = comparison["b_minus_a"][metric_id]["value"]
            role = comparison["tests"][metric_id]["method"]
            if role in ("runs", "folds"):
                value_a, value_b = (next(iter(record[role].values()))[metric_id]["mean"] for record in (a, b))
            else:
                value_a, value_b = (record["overall"][metric_id]["value"] for record in (a, b))
            if difference is not None:
                assert difference == pytest.approx(value_b - value_a, abs=1e-9), metric_id


def check_headlines(report):
    """Assert that each headline has the value and the interval of the derivation that it links to."""
    blocks = list(walk_blocks(report.blocks))
    derivations = {block.id: block for block in blocks if isinstance(block, Derivation)}
    for headline in (item for block in blocks if isinstance(block, Headlines) for item in block.items):
        derivation = derivations.get(headline.name[0].link.removeprefix("#"))
        if derivation and headline.interval:
            _, result = derivation.chains[0][-1]
            assert result.text == headline.value
            assert to_plain_text(derivation.outcome) == headline.interval


def check_requirements(result, data):
    """Assert that a requirement has the value and the interval of its metric's mean, or else pooled ones."""
    for model, record in zip(result._analysis.models, data["models"], strict=True):
        (requirement,) = record["requirements"]
        breakdown = model.find_mean_breakdown(result._analysis.requirements[0].cited_value.measure)
        if breakdown is None:
            expected = record["overall"]["micro_f1"]
        else:
            expected = record[f"{breakdown.role}s"][breakdown.column_name]["micro_f1"]
        assert requirement["value"] == expected.get("mean", expected.get("value"))
        assert requirement.get("ci") == expected.get("ci")


def build_documents(result, language="en"):
    """Return the report, after building every other document too. No figure is drawn."""
    context = build_context(result._analysis, result._report.metadata, language)
    build_handout(context)
    build_slides(context)
    build_workbook(context)
    return build_report(context)


def check_scenario(scenario):
    arguments = build_arguments(scenario)
    try:
        result = evalsheet.evaluate(**arguments, require=["micro_f1>=0.5"])
    except evalsheet.InputError:
        is_degenerate = scenario.size < 10 or scenario.has_one_class or scenario.error_rate is None
        assert is_degenerate or (scenario.task, scenario.design) == ("multilabel", "areas")
        return
    data = result.to_dict()
    for record, name in zip(data["models"], arguments["y_pred"], strict=True):
        check_against_scikit_learn(scenario, arguments, record, name)
    check_intervals(data)
    check_differences(data)
    check_requirements(result, data)
    check_headlines(build_documents(result, LANGUAGES[scenario.seed // 4 % len(LANGUAGES)]))


def check_option(case, seed):
    fields = {"size": 90, "error_rate": 0.25, "has_one_class": False, "has_groups": False, "model_count": 1}
    scenario = draw_scenario(seed, **fields | case.needs)
    try:
        result = evalsheet.evaluate(**build_arguments(replace(scenario, options=case.keywords)))
    except evalsheet.InputError:
        assert not case.needs, "the scenario has what the option needs"
        return
    data = result.to_dict()
    check_intervals(data)
    check_differences(data)
    check_headlines(build_documents(result))

    default_result = evalsheet.evaluate(**build_arguments(scenario))
    default_data = default_result.to_dict()
    # The settings repeat an option even if it has no effect.
    del data["settings"], default_data["settings"]
    assert data != default_data or str(result) != str(default_result)


# Every fourth pair of a design and a task, which covers each of both. Their other properties are random.
SCENARIOS = [
    draw_scenario(seed, task=task, design=design)
    for seed, (design, task) in enumerate(product(DESIGNS, TASKS))
    if seed % 4 == 0
]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: f"{scenario.task}-{scenario.design}")
def test_results_are_correct_and_consistent(scenario):
    check_scenario(scenario)


@pytest.mark.parametrize("name", OPTION_CASES)
def test_option_changes_the_output_or_is_refused(name):
    check_option(OPTION_CASES[name], seed=sum(name.encode()))
