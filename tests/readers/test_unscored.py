"""Invalid answers, a detector's background and entities, compared with scikit-learn and seqeval."""

import json

import numpy as np
import pytest
from seqeval.metrics import classification_report
from sklearn import metrics

import evalsheet
from support import (
    LANGUAGES,
    expand_matrix,
    format_csv,
    get_model_json,
    parse_page,
    read_directory,
    run_command,
)

DETECTION_MATRIX = (
    "predicted \\ actual,helmet,vest,background\nhelmet,80,2,15\nvest,3,60,9\nbackground,12,18,0\n"
)
BIO_TAGS = ["O", "O", "O", "B-PER", "B-LOC", "I-PER", "I-LOC"]
BIOES_TAGS = [*BIO_TAGS, "S-PER", "E-PER", "E-LOC"]
CLASSES = ["a", "b", "c"]


def get_overall_value(model, metric_id):
    return model["overall"][metric_id]["value"]


def generate_answers(seed):
    """Return 150 actual labels, and predictions of which some are outside `CLASSES`."""
    rng = np.random.default_rng(seed)
    actual = rng.choice(CLASSES, 150)
    predicted = np.where(rng.random(150) < 0.7, actual, rng.choice([*CLASSES, "no idea", "sorry"], 150))
    return actual, predicted


def generate_tag_sequences(seed, tags=BIO_TAGS):
    """Return the actual and the predicted tags of 60 sentences."""
    rng = np.random.default_rng(seed)
    actual = [rng.choice(tags, rng.integers(1, 9)).tolist() for _ in range(60)]
    predicted = [
        [tag if rng.random() < 0.8 else str(rng.choice(tags)) for tag in sentence] for sentence in actual
    ]
    return actual, predicted


@pytest.mark.parametrize("seed", range(5))
def test_invalid_answer_is_false_negative_but_not_false_positive(seed):
    actual, predicted = generate_answers(seed)
    is_valid = np.isin(predicted, CLASSES)
    model = get_model_json(evalsheet.evaluate(actual, predicted, labels="a,b,c"))
    assert model["classes"] == CLASSES
    assert get_overall_value(model, "invalid_rate") == np.mean(~is_valid)
    for average in ("macro", "micro", "weighted"):
        expected = metrics.precision_recall_fscore_support(actual, predicted, labels=CLASSES, average=average)
        values = [get_overall_value(model, f"{average}_{name}") for name in ("precision", "recall", "f1")]
        assert values == pytest.approx(expected[:3])
    merged = np.where(is_valid, predicted, "invalid")
    assert get_overall_value(model, "kappa") == pytest.approx(metrics.cohen_kappa_score(actual, merged))
    assert get_overall_value(model, "mcc") == pytest.approx(metrics.matthews_corrcoef(actual, merged))


def test_background_with_zero_diagonal_omits_metrics_that_need_true_negatives(read_content):
    model = get_model_json(read_content(DETECTION_MATRIX))
    assert model["classes"] == ["helmet", "vest"]
    assert model["per_class"]["helmet"]["precision"]["value"] == 80 / 97
    assert model["per_class"]["vest"]["recall"]["value"] == 60 / 80
    undefined_metric = {"value": None, "reason": "true negatives were not counted"}
    assert model["per_class"]["vest"]["specificity"] == undefined_metric
    assert model["overall"]["kappa"] == undefined_metric
    assert model["overall"]["accuracy"] == undefined_metric


def test_background_with_true_negatives_is_excluded_only_from_averages():
    actual, predicted = expand_matrix([[50, 5, 10], [4, 40, 5], [7, 5, 250]], ["a", "b", "none"])
    model = get_model_json(evalsheet.evaluate(actual, predicted, background="none"))
    expected_f1 = metrics.f1_score(actual, predicted, labels=["a", "b"], average="micro")
    assert get_overall_value(model, "micro_f1") == pytest.approx(expected_f1)
    assert get_overall_value(model, "accuracy") == metrics.accuracy_score(actual, predicted)
    assert get_overall_value(model, "kappa") == pytest.approx(metrics.cohen_kappa_score(actual, predicted))


@pytest.mark.parametrize("seed", range(12))
def test_entity_metrics_match_seqeval_in_every_input_format(seed, read_content):
    actual, predicted = generate_tag_sequences(seed, BIOES_TAGS if seed % 2 else BIO_TAGS)
    expected = classification_report(actual, predicted, output_dict=True, zero_division=0)

    json_lines = []
    conll_blocks = []
    csv_rows = [("sentence_id", "word", "gold", "pred")]
    for sentence_index, (actual_tags, predicted_tags) in enumerate(zip(actual, predicted, strict=True)):
        token_rows = [("w", *tags) for tags in zip(actual_tags, predicted_tags, strict=True)]
        json_lines.append(json.dumps({"labels": actual_tags, "predictions": predicted_tags}))
        conll_blocks.append(format_csv(token_rows, delimiter=" "))
        csv_rows += [(sentence_index, *row) for row in token_rows]
    results = [
        evalsheet.evaluate(actual, predicted),
        read_content("\n".join(json_lines)),
        read_content("\n".join(conll_blocks), entities=True),
        read_content(format_csv(csv_rows), entities=True),
    ]

    for model in map(get_model_json, results):
        assert get_overall_value(model, "micro_f1") == pytest.approx(expected["micro avg"]["f1-score"])
        for entity_type, class_json in model["per_class"].items():
            values = [class_json["precision"]["value"], class_json["recall"]["value"], class_json["support"]]
            expected_values = [expected[entity_type][key] for key in ("precision", "recall", "support")]
            assert values == pytest.approx(expected_values)


def test_report_derives_entity_level_and_token_level_f1(render_page):
    result = evalsheet.evaluate([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]])
    derivations = render_page(result).find_first(id="tokens").find_all(class_name="working")
    assert [derivation.find_all("mn")[-1].text for derivation in derivations] == ["0.500", "0.800"]


@pytest.mark.parametrize(
    ("scenario", "expected_section_count"), [("invalid", 3), ("background", 2), ("entities", 4)]
)
def test_unscored_labels_render_in_every_format_and_language(
    scenario, expected_section_count, read_content, tmp_path
):
    if scenario == "invalid":
        result = evalsheet.evaluate(*generate_answers(0), labels="a,b,c", groups=list("xy") * 75)
    elif scenario == "background":
        result = read_content(DETECTION_MATRIX)
    else:
        actual, predicted = generate_tag_sequences(0)
        result = evalsheet.evaluate(actual, {"old": predicted, "new": actual})
    result.save(tmp_path / "out", format="html,pdf,handout,paper")
    for language in LANGUAGES:
        page = parse_page(tmp_path / "out" / language / "index.html")
        assert len(page.find_all("section", class_name="class")) == expected_section_count


def test_invalid_answers_include_empty_and_are_listed_only_on_terminal(write_file, tmp_path):
    path = write_file("gold,response\ncat,cat\ndog,dog\ncat,\ndog,my secret\ndog,my secret\n")
    process = run_command("build", path, "--labels", "cat,dog", "--lang", "en", "-o", tmp_path / "out")
    assert "'my secret' (2), '(empty)' (1)" in process.stderr
    assert not any(b"secret" in content for content in read_directory(tmp_path / "out").values())
