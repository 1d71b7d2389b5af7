"""The keywords of the Python interface: their types, their documentation and their errors."""

import doctest
import inspect
import re

import generate
import pytest

import evalsheet

ACTUAL, PREDICTED = [0, 1, 1, 0], [0, 1, 0, 0]
RESULT_METHODS = ("to_frame", "get_misclassified", "to_html", "save", "plot")
FUNCTIONS = [
    *(evalsheet.evaluate, evalsheet.evaluate_masks, evalsheet.read, evalsheet.from_matrix),
    evalsheet.cross_validate,
    *(getattr(evalsheet.Result, name) for name in RESULT_METHODS),
]


@pytest.mark.parametrize(
    ("keyword", "hint"),
    [
        ("weight", "sample_weight="),
        ("cluster", "clusters="),
        ("score", "scores="),
        ("by", "groups="),
        ("fold", "folds="),
        ("run", "runs="),
        ("stratum", "strata="),
        ("where", "DataFrame"),
        ("images", "DataFrame"),
        ("pos_label", "positive="),
        ("y_score", "scores="),
        ("target_names", "class_names="),
        ("display_labels", "class_names="),
        ("zero_division", "undefined="),
        ("treshold", "'threshold'"),
    ],
)
def test_evaluate_refuses_a_keyword_with_the_name_to_use(keyword, hint):
    with pytest.raises(evalsheet.InputError) as error_info:
        evalsheet.evaluate(ACTUAL, PREDICTED, **{keyword: [1, 2, 1, 2]})
    assert hint in error_info.value.hint


def test_options_that_need_other_input_are_refused():
    with pytest.raises(evalsheet.InputError, match="threshold= needs a file or one row per sample"):
        evalsheet.from_matrix([[8, 2], [1, 9]], rows="actual", threshold=0.5)
    with pytest.raises(evalsheet.InputError, match="cost= names the column 'amount'"):
        evalsheet.evaluate(ACTUAL, PREDICTED, cost={"fp": 1, "fn": "amount"})


def test_errors_name_keywords_and_not_flags():
    with pytest.raises(evalsheet.InputError, match=re.escape('rows="actual"')) as error_info:
        evalsheet.from_matrix([[8, 2], [1, 9]])
    assert "--" not in str(error_info.value)


def test_signature_and_docstring_list_the_keywords():
    parameters = inspect.signature(evalsheet.evaluate).parameters
    assert "threshold" in parameters
    assert "weight" not in parameters
    assert "threshold: Predict positive" in evalsheet.evaluate.__doc__


def test_generated_keywords_are_current():
    assert generate.KEYWORDS_PATH.read_text("utf-8") == generate.render_keywords_module(), "run make docs"


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_docstring_examples_run(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(function.__doc__, {"evalsheet": evalsheet}, "", None, 0)
    results = doctest.DocTestRunner().run(test)
    assert results.attempted
    assert not results.failed
