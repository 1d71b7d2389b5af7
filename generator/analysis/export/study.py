"""Serialises the top level of `metrics.json`, and encodes the file."""

import json

from ...config.options import Options
from ...data.study import ReadingNote, Source
from ...version import VERSION
from ..study import Analysis
from .comparisons import serialize_comparisons
from .estimates import JsonObject, load_english_translator
from .models import serialize_model
from .test_sets import serialize_test_sets

SCHEMA_VERSION = 1


def encode_metrics_json(analysis: Analysis) -> bytes:
    """Return the content of `metrics.json` in UTF-8."""
    text = json.dumps(_serialize_analysis(analysis), ensure_ascii=False, allow_nan=False, default=float)
    # A lone surrogate, as in a file name that is not UTF-8, becomes its JSON escape sequence.
    return f"{text}\n".encode(errors="backslashreplace")


def _serialize_analysis(analysis: Analysis) -> JsonObject:
    record: JsonObject = {
        "schema": SCHEMA_VERSION,
        "evalsheet": VERSION,
        "settings": _serialize_settings(analysis.options),
        "sources": [_serialize_source(source) for source in analysis.study.sources],
        "notes": [_serialize_note(note) for note in analysis.study.notes],
        "models": [
            serialize_model(model, analysis.requirements) | {"rank": analysis.ranks[model]}
            for model in analysis.models
        ],
        "comparisons": [*serialize_comparisons(part.comparisons) for part in analysis.test_set_analyses],
    }
    if analysis.test_sets is not None:
        record["test_sets"] = serialize_test_sets(analysis.test_sets)
    return record


def _serialize_settings(options: Options) -> JsonObject:
    return {
        "beta": options.beta,
        "undefined": options.undefined,
        "ci": options.ci,
        "confidence": options.confidence,
        "prevalence": options.prevalence,
    }


def _serialize_source(source: Source) -> JsonObject:
    return {"name": source.name, "sha256": source.sha256, "rows": source.row_count}


def _serialize_note(note: ReadingNote) -> JsonObject:
    text = load_english_translator().translate_to_string(f"note.{note.key}", **note.placeholders)
    return {"key": note.key, "text": text}
