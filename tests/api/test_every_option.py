"""Every option, passed to each function of the Python interface, changes the result or is refused."""

from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np
import pytest

import evalsheet
from evalsheet import build
from evalsheet.config.option_spec import OptionGroup
from evalsheet.config.options import OPTION_SPECS

RNG = np.random.default_rng(0)
ACTUAL = np.tile(["cat", "dog", "dog"], 10)
SCORES = (RNG.integers(1, 70, 30) + 30 * (ACTUAL == "dog")) / 100
PREDICTED = np.where(SCORES >= 0.5, "dog", "cat")
TABLE = {
    "actual": ACTUAL,
    "predicted": PREDICTED,
    "score": SCORES,
    "alpha": np.repeat([1, 2, 3], 10),
    "omega": np.roll(ACTUAL, 1),
}
FUNCTION_NAMES = ["evaluate", "read", "from_matrix"]
# A value other than the default for each option that is not a flag.
VALUES = {
    **dict.fromkeys(["count", "model", "test_set", "period", "by", "examples", "images"], "alpha"),
    **dict.fromkeys(["weight", "cluster", "stratum", "run", "fold"], "alpha"),
    "actual": "omega",
    "predicted": "omega",
    "score": "alpha",
    "id": "alpha",
    "rows": "predicted",
    "matrix": "2",
    "labels": "dog,cat",
    "map": "cat=dog",
    "ignore": "cat",
    "background": "cat",
    "positive": "cat",
    "missing": "drop",
    "similar_labels": "merge",
    "multilabel": "a",
    "encoding": "cp949",
    "sheet": "second",
    "truth": "truth.csv",
    "where": "alpha=1",
    "totals": "keep",
    "aggregate": "max",
    "name": "forest",
    "baseline": "forest",
    "rank_by": "recall[cat]",
    "min_group_size": 20,
    "areas": "cat=900,dog=100",
    "threshold": 0.8,
    "tune_on": "alpha=1",
    "cost": "fp=1,fn=4",
    "currency": "JPY",
    "require": "accuracy>=0.99",
    "beta": 0.5,
    "undefined": "skip",
    "ci": "exact",
    "confidence": 0.8,
    "prevalence": 0.02,
    "top_k": 4,
    "digits": 2,
    "terms": "clinical",
    "lang": "id",
    "format": "handout",
    "detail": "brief",
    "metrics": "recall",
    "sections": "matrix",
    "focus": "forest",
    "chapter": 4,
    "title": "Pets",
    "paper": "letter",
    "font": "missing.ttf",
    "workings": "all",
}


@dataclass(frozen=True, eq=False)
class InputCase:
    """An input. `columns` are added to the table, `arrays` to `evaluate`, and `keywords` to `read`."""

    columns: dict = field(default_factory=dict)
    arrays: dict = field(default_factory=dict)
    matrix: tuple = ((8, 2), (3, 17))
    labels: str | None = "cat,dog"
    keywords: dict = field(default_factory=dict)


def replace_first_prediction(label):
    predicted = [label, *PREDICTED[1:].tolist()]
    return InputCase({"predicted": predicted}, {"y_pred": predicted})


DEFAULT_INPUT = InputCase()
CLUSTERS = np.arange(30) // 2
CLASS_CODES = np.arange(30) % 5
CLASS_SCORES = RNG.dirichlet(np.ones(5), 30)
# The input of each option that has no effect on the default one.
INPUTS = {
    "no_count": InputCase({"count": TABLE["alpha"]}),
    "no_weight": InputCase({"sample_weight": TABLE["alpha"]}),
    "no_cluster": InputCase({"patient_id": CLUSTERS}, {"ids": CLUSTERS}),
    "missing": replace_first_prediction(None),
    "similar_labels": replace_first_prediction("Cat"),
    "rank_by": InputCase(
        arrays={"y_pred": {"first": PREDICTED, "second": TABLE["omega"]}, "scores": None},
        keywords={"predicted": ["predicted", "omega"]},
    ),
    "top_k": InputCase(
        {"actual": CLASS_CODES, "predicted": CLASS_SCORES.argmax(axis=1), "score": [0] * 30}
        | {f"p_{code}": CLASS_SCORES[:, code] for code in range(5)},
        {"y_true": CLASS_CODES, "y_pred": None, "scores": CLASS_SCORES},
        keywords={"score": "p_"},
    ),
    "pool": InputCase({"split": np.repeat(["train", "test"], 15)}),
    "totals": InputCase(matrix=((8, 2, 10), (3, 17, 20), (11, 19, 30)), labels=None),
    "min_group_size": InputCase(arrays={"groups": TABLE["alpha"]}, keywords={"by": "alpha"}),
}

# These calls are accepted and have no effect, because the input has nothing that the option applies to.
INAPPLICABLE_CALLS = {
    ("missing", "from_matrix"),
    ("similar_labels", "from_matrix"),
    ("rank_by", "from_matrix"),
    ("totals", "read"),
}
# These change no HTML page of a few classes. The tests of the writers cover their effect.
WRITER_OPTIONS = ("format", "paper", "workings")


def call_function(function_name, case, **keywords):
    if function_name == "evaluate":
        arrays = {"y_true": ACTUAL, "y_pred": PREDICTED, "scores": SCORES} | case.arrays
        return evalsheet.evaluate(**arrays | keywords)
    if function_name == "read":
        return evalsheet.read(TABLE | case.columns, **case.keywords | keywords)
    return evalsheet.from_matrix(case.matrix, **{"rows": "actual", "labels": case.labels} | keywords)


@cache
def get_default_result(function_name, case):
    """Return the Result without the option, or None if the input is refused without it."""
    try:
        return call_function(function_name, case)
    except evalsheet.InputError:
        assert case is not DEFAULT_INPUT
        return None


@cache
def render_page(result):
    return result.to_html()


def is_result_changed(name, function_name, result, default):
    if default is None or result.to_dict() != default.to_dict() or str(result) != str(default):
        return True
    # Rendering is slow and shared by the functions, so only one of them renders each output option.
    is_output_option = OPTION_SPECS[name].group is OptionGroup.OUTPUT
    if name in WRITER_OPTIONS or (is_output_option and function_name != "from_matrix"):
        return result._report != default._report
    return result.to_html() != render_page(default)


@pytest.mark.parametrize(
    ("name", "function_name"),
    [call for call in product(OPTION_SPECS, FUNCTION_NAMES) if call not in INAPPLICABLE_CALLS],
)
def test_option_changes_the_result_or_is_refused(name, function_name, monkeypatch):
    # The report quotes its command, which would differ even for an ignored option.
    monkeypatch.setattr(build, "format_build_command", lambda *arguments: "")
    value = True if OPTION_SPECS[name].is_flag else VALUES[name]
    case = INPUTS.get(name, DEFAULT_INPUT)
    default = get_default_result(function_name, case)
    try:
        result = call_function(function_name, case, **{name: value})
        is_changed = is_result_changed(name, function_name, result, default)
    except evalsheet.InputError:
        return
    assert is_changed
