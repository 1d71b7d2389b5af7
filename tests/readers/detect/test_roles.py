"""A name proposes a column's role, and the values decide it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa

import evalsheet
from evalsheet.cli.column_table import format_column_table
from evalsheet.config.options import Options
from evalsheet.errors import AmbiguousInputError, InputError
from evalsheet.readers.context import ReadContext
from evalsheet.readers.detect import row_samples, value_tests
from evalsheet.readers.study import read_files
from support import get_model_json


@pytest.fixture
def read_frame(write_file):
    """A function that returns a frame's first evaluation, without computing any metric."""

    def read_frame(frame, **options):
        path = str(write_file(frame.to_csv(index=False)))
        study = read_files([path], ReadContext(Options.from_raw(options)), {})
        return next(iter(study.evaluations.values()))

    return read_frame


@pytest.fixture(params=["complete", "sampled"])
def table_size(request, monkeypatch):
    """Run a test on all rows, and on the hashed samples that a large table gets."""
    if request.param == "sampled":
        monkeypatch.setattr(row_samples, "MAX_SAMPLED_ROWS", 400)


def generate_predictions(rng, actual, accuracy=0.85):
    return np.where(rng.random(len(actual)) < accuracy, actual, 1 - actual)


def generate_samples(seed=0, size=600):
    rng = np.random.default_rng(seed)
    actual = rng.integers(2, size=size)
    return rng, pd.DataFrame({"actual": actual, "predicted": generate_predictions(rng, actual)})


def build_repeats(rng, frame, name, values):
    """Return the samples of `frame` under each of `values`, predicted anew, in random order."""
    copies = [
        frame.assign(**{name: value}, predicted=generate_predictions(rng, frame.actual)) for value in values
    ]
    return pd.concat(copies).sample(frac=1, random_state=0)


def get_roles(evaluation):
    return {str(role): name for role, name in evaluation.design.column_names.items()}


def compute_accuracy(evaluation):
    return evaluation.count[evaluation.actual == evaluation.predicted].sum() / evaluation.count.sum()


def test_label_agreement_matches_reference_libraries():
    _, frame = generate_samples(size=90)
    agreement = value_tests.compute_label_agreement(frame.actual.to_numpy(), frame.predicted.to_numpy())
    assert agreement.value == pytest.approx(cohen_kappa_score(frame.actual, frame.predicted))
    reference = cohens_kappa(pd.crosstab(frame.actual, frame.predicted).to_numpy())
    assert agreement.z_score == pytest.approx(reference.z_value)


@pytest.mark.parametrize("scenario", ["feature", "flag", "thresholded score", "confidence"])
def test_doubtful_actual_column_is_a_question_whose_first_answer_is_correct(scenario, read_frame, table_size):
    rng, frame = generate_samples()
    truth, predicted = frame.actual, frame.predicted
    margins = rng.uniform(0.01, 0.5, len(frame)).round(3)
    columns = {
        "feature": {"class": rng.integers(2, size=len(frame)), "prediction": predicted},
        "flag": {"gold": (truth == predicted).astype(int), "prediction": predicted},
        "thresholded score": {"label": predicted, "probability": 0.5 + margins * (2 * predicted - 1)},
        "confidence": {"Label": predicted, "Score": 0.5 + margins},
    }[scenario]
    frame = pd.DataFrame({"renewed": truth} | columns)
    with pytest.raises(AmbiguousInputError, match="--actual renewed") as error_info:
        read_frame(frame)
    evaluation = read_frame(frame, **error_info.value.resolutions[0].options)
    assert compute_accuracy(evaluation) == (truth == predicted).mean()


def test_explicit_actual_column_may_be_predicted_at_chance(read_frame):
    rng, frame = generate_samples()
    frame = frame.assign(smoker=frame.actual, actual=rng.integers(2, size=len(frame)))
    assert compute_accuracy(read_frame(frame)) == (frame.actual == frame.predicted).mean()


def test_row_number_is_no_count_and_measurement_is_a_question(read_frame):
    rng, frame = generate_samples()
    assert read_frame(frame.assign(N=rng.permutation(600) + 1)).count.sum() == 600
    with pytest.raises(AmbiguousInputError, match="--no-count"):
        read_frame(frame.assign(N=rng.integers(20, 140, 600)))


KEYS = {
    "id": lambda rng: {"id": np.arange(600)},
    "text": lambda rng: {"review": [f"review {index}" for index in range(600)]},
    "measurement": lambda rng: {"mass": rng.normal(size=600)},
    "pair": lambda rng: {"plate": np.arange(600) % 4, "well": np.arange(600) // 4},
}


@pytest.mark.parametrize("build_keys", KEYS.values(), ids=KEYS)
def test_repeated_samples_are_found_by_any_key_in_any_order(build_keys, read_frame, table_size):
    rng, frame = generate_samples()
    frame = frame.assign(**build_keys(rng))
    with pytest.raises(AmbiguousInputError, match="--model backbone"):
        read_frame(build_repeats(rng, frame, "backbone", ["small", "large"]).iloc[10:])
    for name in ("cv_seed", "fold"):
        evaluation = read_frame(build_repeats(rng, frame, name, [1, 2, 3]))
        assert get_roles(evaluation) == {"run": name}
        assert evaluation.design.rows_per_sample == 3


def test_repeated_samples_are_found_by_their_sequence_of_labels(read_frame, table_size):
    _, frame = generate_samples()
    with pytest.raises(AmbiguousInputError, match="--model prompt"):
        read_frame(pd.concat([frame.assign(prompt=prompt) for prompt in "AB"]))
    cyclic_frame = frame.assign(actual=np.arange(600) % 2, batch=np.arange(600) // 100)
    assert get_roles(read_frame(cyclic_frame)) == {}


def test_second_setting_is_a_question_after_the_first_is_answered(read_frame, table_size):
    rng, frame = generate_samples()
    frame = build_repeats(rng, frame.assign(id=np.arange(600)), "model", ["LR", "SVM"])
    frame = build_repeats(rng, frame, "inputs", ["basic", "all"])
    with pytest.raises(AmbiguousInputError, match="--where inputs=all"):
        read_frame(frame, model="model")
    assert read_frame(frame, model="model", where="inputs=all").count.sum() == 600


def test_seed_over_different_samples_is_a_question(read_frame):
    _, frame = generate_samples()
    frame = frame.assign(seed=np.arange(600) % 3, file=[f"{index}.png" for index in range(600)])
    with pytest.raises(AmbiguousInputError, match="--run seed"):
        read_frame(frame)
    assert read_frame(frame, run="seed").design.rows_per_sample == 1


def generate_clusters(correlation):
    rng = np.random.default_rng(1)
    codes = np.repeat(np.arange(200), rng.integers(1, 7, 200))
    actual = rng.integers(2, size=200)[codes]
    noise = np.where(rng.random(len(codes)) < correlation, rng.random(200)[codes], rng.random(len(codes)))
    return codes, pd.DataFrame({"actual": actual, "predicted": np.where(noise < 0.7, actual, 1 - actual)})


def test_unnamed_cluster_needs_a_code_whose_errors_go_together(read_frame, table_size):
    codes, frame = generate_clusters(correlation=0.9)
    assert get_roles(read_frame(frame.assign(herd=[f"H{code}" for code in codes]))) == {"cluster": "herd"}
    assert get_roles(read_frame(frame.assign(height=codes + 200 * frame.actual))) == {}
    codes, frame = generate_clusters(correlation=0)
    assert get_roles(read_frame(frame.assign(herd=[f"H{code}" for code in codes]))) == {}


def test_position_makes_its_parent_the_cluster(read_frame, table_size):
    _, frame = generate_samples()
    frame["policy"] = np.repeat([f"p{index}" for index in range(30)], [12, 20, 28] * 10)
    frame["segment_id"] = frame.groupby("policy").cumcount()
    assert get_roles(read_frame(frame.sample(frac=1, random_state=0))) == {"cluster": "policy"}


def test_windows_of_a_file_are_a_cluster_not_a_setting(read_frame):
    rng, frame = generate_samples(size=20)
    frame["file"] = [f"{index}.wav" for index in range(20)]
    frame = build_repeats(rng, frame, "window_idx", range(7))
    assert get_roles(read_frame(frame.assign(start=frame.window_idx / 2))) == {"cluster": "file"}


def test_probability_at_chance_with_an_informative_score_is_a_question(read_frame):
    rng, frame = generate_samples()
    frame = frame.assign(score=(frame.pop("predicted") + rng.random(600)) / 2, prob=rng.random(600))
    with pytest.raises(AmbiguousInputError, match="Add --score score"):
        read_frame(frame)


@pytest.mark.parametrize(("value", "test_row_count"), [("train", 20), ("test", 40)])
def test_split_marked_on_one_side_is_a_question(value, test_row_count, read_frame):
    _, frame = generate_samples(size=60)
    frame["split"] = [value] * 40 + [""] * 20
    with pytest.raises(AmbiguousInputError, match="--where") as error_info:
        read_frame(frame)
    assert read_frame(frame, **error_info.value.resolutions[0].options).count.sum() == test_row_count
    assert read_frame(frame[:40]).count.sum() == 40


def test_two_eyes_of_a_patient_are_a_cluster_not_a_setting(read_frame):
    rng, frame = generate_samples(size=100)
    frame = build_repeats(rng, frame.assign(patient_id=np.arange(100)), "eye", "LR").sort_index()
    assert get_roles(read_frame(frame)) == {"cluster": "patient_id"}


def test_cluster_with_few_values_needs_an_unambiguous_name(read_frame):
    rng, frame = generate_samples()
    with pytest.raises(AmbiguousInputError, match="--no-cluster"):
        read_frame(frame.assign(user=rng.choice(["new", "returning"], 600)))
    assert get_roles(read_frame(frame.assign(patient_id=np.arange(600) % 4))) == {"cluster": "patient_id"}


@pytest.mark.parametrize("role", ["run", "fold", "model", "cluster", "stratum"])
def test_empty_design_cell_is_refused_by_its_line(role, read_frame):
    _, frame = generate_samples(size=60)
    frame["unit"] = [None if index == 7 else index % 3 for index in range(60)]
    with pytest.raises(InputError, match=f"line 9: the {role} column 'unit' is empty"):
        read_frame(frame, **{role: "unit"})


def test_word_among_numbers_is_one_more_group(read_frame):
    _, frame = generate_samples(size=81)
    groups = read_frame(frame.assign(age=[*range(10, 90), "90+"]), by="age").groups["age"]
    assert groups.values[:5] == ["10 – 29", "30 – 49", "50 – 69", "70 – 89", "90+"]


def test_groups_that_differ_in_case_are_a_question(read_frame):
    _, frame = generate_samples(size=60)
    frame["sex"] = list("FfM") * 20
    with pytest.raises(AmbiguousInputError, match="'F', 'f' in column 'sex'"):
        read_frame(frame, by="sex")
    assert read_frame(frame, by="sex", similar_labels="merge").groups["sex"].values == ["F", "M"]
    assert len(read_frame(frame, by="sex", similar_labels="keep").groups["sex"].values) == 3


def test_comma_before_three_digits_separates_thousands():
    result = evalsheet.evaluate(
        [0, 0, 1, 1], [0, 1, 0, 1], cost="fp=1,000,fn=2,5", require=["n>=1,000", "accuracy<=0,500"]
    )
    model = get_model_json(result)
    assert model["overall"]["expected_cost"]["value"] == (1000 + 2.5) / 4
    assert [item["status"] == "failed" for item in model["requirements"]] == [True, False]


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"threshold": 30}, "--threshold is 30"),
        ({"cluster": "site", "no_cluster": True}, "--cluster contradicts --no-cluster"),
        ({"run": "site", "fold": "site"}, "both name 'site'"),
        ({"ignore": "2"}, "--ignore '2' matches no actual label"),
        ({"cost": "fp=1,fp=2,fn=3"}, "other keys"),
        ({"id": "case"}, "no column 'case'"),
    ],
)
def test_option_that_cannot_be_honoured_is_refused(options, pattern, read_frame):
    frame = pd.DataFrame({"actual": [0, 0, 1, 1], "prob": [0.1, 0.6, 0.4, 0.9], "site": list("abab")})
    with pytest.raises(InputError, match=pattern):
        read_frame(frame, **options)


def test_terminal_table_has_each_column_with_its_role_and_evidence(write_file):
    rng, frame = generate_samples(size=50)
    frame = build_repeats(rng, frame.assign(문장=[f"text {index}" for index in range(50)]), "seed", [1, 2])
    context = ReadContext(Options(actual="actual"))
    path = write_file(frame.assign(note="x").to_csv(index=False))
    study = read_files([str(path)], context, {})
    assert format_column_table(context.column_readings, study.notes).splitlines() == [
        "Column     Role           Evidence",
        "actual     actual labels  --actual",
        "predicted  predictions    its name",
        "seed       runs           the same '문장' under each value",
        "문장       sample ids     the same values in each run",
        "note       not used       constant",
    ]


# A name for each role and kind. `y_true`, `sample_weight` and `patient_id` are unambiguous, and need no test.
KNOWN_NAMES = (
    *("label", "class", "target", "gold", "ref", "正解", "output", "estimate", "response", "correct"),
    *("score", "prob", "confidence", "logit", "n", "count", "total", "size", "weight", "stratum"),
    *("id", "path", "index", "sentence", "user", "subject", "pid", "cluster", "case", "eye"),
    *("model", "method", "epoch", "seed", "run", "trial", "cv_seed", "fold", "cv", "split", "train", "test"),
)
FEATURES = (
    lambda rng, size: rng.integers(2, size=size),
    lambda rng, size: rng.integers(1, 7, size),
    lambda rng, size: rng.integers(18, 90, size),
    lambda rng, size: rng.choice(["north", "south", "west"], size),
    lambda rng, size: rng.random(size).round(3),
    lambda rng, size: rng.permutation(size) + 1,
)


@pytest.mark.parametrize("seed", range(12))
def test_renaming_an_unused_feature_changes_no_number_without_a_question(seed, read_frame):
    rng, frame = generate_samples(seed, size=150)
    actual = frame.actual
    if seed % 4 < 2:
        outputs = {str(rng.choice(["prediction", "bert_pred"])): frame.predicted}
    else:
        outputs = {"y_score": (1 / (1 + np.exp(rng.normal(1.5 - 3 * actual, 1.5)))).round(3)}
    frame = pd.DataFrame({str(rng.choice(["y_true", "y", "observed"])): actual} | outputs)
    feature = FEATURES[(seed + seed // 6 * 2) % 6](rng, 150)

    def list_numbers(evaluation):
        cells = np.bincount(2 * evaluation.actual + evaluation.predicted, evaluation.row_weights).tolist()
        scores = None if evaluation.scores is None else sorted(evaluation.scores.values.ravel())
        return cells, scores, evaluation.design.rows_per_sample, evaluation.design.runs is None

    expected = list_numbers(read_frame(frame.assign(feature=feature)))
    for name in KNOWN_NAMES[seed % 3 :: 3]:
        try:
            evaluation = read_frame(frame.assign(**{name: feature}))
        except AmbiguousInputError:
            continue
        assert list_numbers(evaluation) == expected, name
        # A cluster's name over ten or more values that repeat passes the test for clusters.
        assert evaluation.design.clusters is None or 10 <= len(set(feature)) < len(feature), name
