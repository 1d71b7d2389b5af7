"""Tagging schemes, sentences as clusters, and the kinds of entity errors."""

import json
from collections import Counter

import numpy as np
import pytest
from seqeval.metrics import f1_score
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import BILOU

import evalsheet
from support import LANGUAGES, get_model_json


def generate_sentences(seed):
    """Return 40 sentences of BIO tags, and predictions in which some tags are replaced."""
    rng = np.random.default_rng(seed)
    tags = ["O", "O", "B-PER", "I-PER", "I-PER", "B-LOC", "I-LOC"]
    actual = [rng.choice(tags, rng.integers(1, 10)).tolist() for _ in range(40)]
    predicted = [[tag if rng.random() < 0.7 else str(rng.choice(tags)) for tag in row] for row in actual]
    return actual, predicted


def encode_sentences(sentences, prefixes, template="{prefix}-{type}"):
    """Return `sentences` with the `prefixes` of a first, a middle, a last and a single token."""
    first, middle, last, single = prefixes
    encoded_sentences = []
    for sentence in sentences:
        tags = ["O"] * len(sentence)
        for entity_type, start, end in get_entities(sentence):
            span = single if start == end else first + middle * (end - start - 1) + last
            tags[start : end + 1] = [template.format(prefix=prefix, type=entity_type) for prefix in span]
        encoded_sentences.append(tags)
    return encoded_sentences


def compute_micro_f1(actual, predicted):
    return get_model_json(evalsheet.evaluate(actual, predicted))["overall"]["micro_f1"]["value"]


def count_matches(sentences, other_sentences):
    """Return the number of entities of each kind of match, by comparing every pair of spans."""
    kinds = ["correct", "type_error", "boundary_error", "type_and_boundary_error", "no_overlap"]
    counts = Counter(dict.fromkeys(kinds, 0))
    other_entities = get_entities(other_sentences)
    for entity_type, start, end in get_entities(sentences):
        ranks = [
            2 * ((start, end) != (other_start, other_end)) + (entity_type != other_type)
            for other_type, other_start, other_end in other_entities
            if start <= other_end and other_start <= end
        ]
        counts[kinds[min(ranks, default=4)]] += 1
    return dict(counts)


@pytest.mark.parametrize(
    ("prefixes", "template"),
    [("BMES", "{prefix}-{type}"), ("BIIB", "{prefix}_{type}"), ("BIIB", "{type}-{prefix}")],
)
def test_every_notation_gives_the_f1_of_bio_tags(prefixes, template):
    sides = generate_sentences(0)
    encoded_sides = [encode_sentences(side, prefixes, template) for side in sides]
    assert compute_micro_f1(*encoded_sides) == pytest.approx(f1_score(*sides))


def test_bare_tags_match_seqeval():
    sides = [[[tag[0] for tag in sentence] for sentence in side] for side in generate_sentences(1)]
    assert compute_micro_f1(*sides) == pytest.approx(f1_score(*sides))


def test_valid_bilou_tags_match_the_strict_mode_of_seqeval():
    sides = [encode_sentences(side, "BILU") for side in generate_sentences(2)]
    assert compute_micro_f1(*sides) == pytest.approx(f1_score(*sides, mode="strict", scheme=BILOU))


@pytest.mark.parametrize("labels", ["BM", "BO", "SML"])
def test_single_letter_classes_are_not_tags(labels):
    model = get_model_json(evalsheet.evaluate(list(labels) * 3, list(labels) * 3))
    assert model["classes"] == sorted(labels)


def test_sentences_with_equal_tags_are_separate_clusters(read_content):
    line = json.dumps({"labels": ["B-PER", "I-PER", "O"], "predictions": ["B-PER", "O", "O"]})
    model = get_model_json(read_content(f"{line}\n" * 12))
    assert model["design"]["clusters"] == 12
    assert model["entities"]["actual"]["boundary_error"] == 12


@pytest.mark.parametrize("seed", range(5))
def test_entity_matches_equal_a_pairwise_comparison(seed):
    actual, predicted = generate_sentences(seed)
    expected = {"actual": count_matches(actual, predicted), "predicted": count_matches(predicted, actual)}
    assert get_model_json(evalsheet.evaluate(actual, predicted))["entities"] == expected


def test_entity_matches_exclude_sentences_of_zero_weight(read_content):
    actual, predicted = generate_sentences(0)
    lines = [
        json.dumps({"labels": tags, "predictions": predicted_tags, "sample_weight": index % 2 * 3})
        for index, (tags, predicted_tags) in enumerate(zip(actual, predicted, strict=True))
    ]
    model = get_model_json(read_content("\n".join(lines)))
    assert model["entities"]["actual"] == count_matches(actual[1::2], predicted[1::2])


def test_sequences_with_an_unprefixed_tag_are_not_label_sets():
    assert compute_micro_f1([["B-PER", "O", "O", "LOC"]], [["B-PER", "O", "LOC", "O"]]) == 0.5


@pytest.mark.parametrize("language", LANGUAGES)
def test_report_counts_a_split_entity_on_both_sides(language, render_page):
    result = evalsheet.evaluate([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "B-PER", "O", "B-LOC"]])
    page = render_page(result, language)
    rows = page.find_first(id="entity-errors").find_all("tr")[1:]
    counts = [[int(cell.text) for cell in row.children[1:]] for row in rows]
    assert counts == [[1, 1], [0, 0], [1, 2], [0, 0], [0, 0], [2, 3]]
    assert "missed altogether" not in page.text
