"""Completeness and conventions of the built-in message catalogs."""

import re

import pytest

from evalsheet.analysis.findings import FindingKey
from evalsheet.config.resources import Resources
from evalsheet.i18n.catalog import find_message_errors, load_catalog
from evalsheet.i18n.prose import to_plain_text
from evalsheet.i18n.translator import Translator
from evalsheet.metrics import overall, per_class, scored
from evalsheet.metrics.metric import Metric
from support import LANGUAGES, ROOT

parametrize_language = pytest.mark.parametrize("code", LANGUAGES)


def load_messages(code):
    messages, _ = load_catalog(code, Resources())
    return messages


def translate_all_messages(code, count, **translator_options):
    """Return the text of every message and explanation by key, with `count` in each placeholder."""
    translator = Translator(code, **translator_options)
    texts = {}
    for key, message in load_messages(code).items():
        placeholders = dict.fromkeys(re.findall(r"\{(\w+)", str(message)), count)
        if key.startswith("explain."):
            blocks = translator.translate_explanation(key.removeprefix("explain."), **placeholders)
            texts[key] = " ".join(to_plain_text(block.text) for block in blocks)
        elif not key.startswith(("clinical.", "map.", "terms.")):
            texts[key] = translator.translate_to_string(key, **placeholders)
    return texts


def list_declared_metrics(module):
    """Return the metrics that are constants of `module`, or members of its tuple constants."""
    values = []
    for value in vars(module).values():
        values += value if isinstance(value, tuple) else [value]
    return [value for value in values if isinstance(value, Metric)]


@parametrize_language
def test_no_message_or_placeholder_is_missing(code):
    messages = load_messages(code)
    assert list(find_message_errors(messages, messages)) == []
    optional_prefixes = ("terms.", "units.", "clinical.", "map.terms.", "plain.")
    required_keys = [key for key in load_messages("en") if not key.startswith(optional_prefixes)]
    assert [key for key in required_keys if key not in messages] == []


@parametrize_language
@pytest.mark.parametrize("count", [0, 1, 61])
def test_translated_text_contains_no_markup_or_placeholder(code, count):
    texts = translate_all_messages(code, count)
    assert {key: text for key, text in texts.items() if re.search(r"[*{}`]", text)} == {}


@pytest.mark.parametrize(
    ("key_prefix", "pattern"),
    [
        ("", r'\.(?:translate|translate_to_string)\(\s*"(\w+\.[\w.]+)"'),
        ("", r'build_paragraph\(\s*[\w.]+,\s*"(\w+\.[\w.]+)"'),
        ("note.", r'\.(?:add_note|add_count_note)\(\s*"(\w+)"'),
    ],
)
def test_every_key_in_source_code_has_a_message(key_prefix, pattern):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "generator").rglob("*.py"))
    keys = {key_prefix + key for key in re.findall(pattern, source)}
    assert keys
    assert keys - load_messages("en").keys() == set()


def test_every_finding_has_a_message():
    assert {f"finding.{key}" for key in FindingKey} - load_messages("en").keys() == set()


@pytest.mark.parametrize("module", [per_class, overall, scored])
def test_every_metric_has_a_name_and_an_explanation(module):
    english = Translator("en")
    for metric in list_declared_metrics(module):
        if metric.averaged_metric:
            continue
        assert english.has_message(f"metric.{metric.id}.name")
        assert english.has_message(f"explain.{metric.id}") or metric in per_class.PREVALENCE_ADJUSTED_METRICS


@pytest.mark.parametrize(
    ("code", "word"), [("en", "recall"), ("id", "recall"), ("ko", "재현율"), ("ja", "再現率")]
)
def test_clinical_variant_mentions_recall_only_in_its_explanation(code, word):
    texts = translate_all_messages(code, 2, variants=["clinical"])
    assert [key for key, text in texts.items() if word in text.lower()] == ["explain.recall"]


def test_korean_attaches_no_particle_to_a_placeholder():
    assert not re.search(
        r"\((는|가|를|과|으)\)|\{(label|other|samples?|column|name)\}’?(은|는|이|가|을|를|과|와|로)(?![가-힣])",
        str(load_messages("ko")),
    )


@pytest.mark.parametrize(
    ("code", "pattern"), [("ja", "(?<!ユーザー)(?<!プロデューサー)(?<!全体)精度"), ("id", "kebingungan")]
)
def test_catalog_avoids_misleading_term(code, pattern):
    assert not re.search(pattern, str(load_messages(code)))


@pytest.mark.parametrize(
    ("code", "pattern"),
    [
        ("en", r"false.alarm|\bluck\b|\bworked (?!example)|at their word"),
        ("id", "alarm palsu|memang|digolongkan|tebakan"),
        ("ko", "오탐|미탐|샘플|적중"),
        ("ja", "誤検出|正しい除外|重み付きで|無情報率"),
    ],
)
def test_informal_terms_occur_only_in_plain_language(code, pattern):
    plain_tables = {"plain", "handout", "slides"}
    keys = [
        key
        for key, message in load_messages(code).items()
        if plain_tables.isdisjoint(key.split(".")) and re.search(pattern, str(message))
    ]
    assert keys == []


@pytest.mark.parametrize(("items", "expected"), [("ab", "a dan b"), ("abc", "a, b, dan c")])
def test_indonesian_list_of_three_has_a_serial_comma(items, expected):
    text = Translator("id").join_items([[item] for item in items], last_separator_key="format.between_last")
    assert to_plain_text(text) == expected


def test_placeholder_value_is_not_parsed_as_markup_or_placeholder():
    text = Translator("en").translate_to_string("summary.positive", label="*{n}* [a](b)")
    assert text == "The positive class is “*{n}* [a](b)”."
