"""Recognition and validation of a `metrics.json` that any release of evalsheet wrote."""

import gzip
import json
import math
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...data.stored_results import StoredEstimate, StoredResult
from ...data.tasks import ClassCounts
from ...errors import InputError
from ..context import ReadContext
from ..limits import MAX_SAMPLES
from .json_parser import parse_json
from .memory_tables import GridTable
from .table import RowUnit

_SUPPORTED_SCHEMA = 1
_GZIP_MAGIC = b"\x1f\x8b"
_HEAD_BYTES = 400
# The first key is `schema` or, if a tool has sorted the keys, `comparisons`.
_DOCUMENT_START = re.compile(r'\s*\{\s*"(schema"\s*:\s*\d+\s*,\s*"evalsheet|comparisons)"')
# The keys of `settings` that change the estimates.
_SETTING_NAMES = ("confidence", "beta", "undefined")
_DESIGN_FEATURES = ("clusters", "strata", "runs", "folds")

type _Record = Mapping[str, Any]


@dataclass(frozen=True)
class StoredModel:
    """One item of `models`.

    Attributes:
        unscored_labels: The labels that follow `classes` on the axes of `cells`.
        cells: The count of each pair of an actual and a predicted label, or None without a matrix.
        class_counts: Each class's counts, or None if they are sums of weights.
        design_features: What the intervals depend on besides the counts, such as clusters or weights.
    """

    result: StoredResult
    classes: tuple[str, ...]
    unscored_labels: tuple[str, ...]
    positive_label: str | None
    is_ordinal: bool
    cells: Mapping[tuple[int, int], int] | None
    class_counts: ClassCounts | None
    design_features: tuple[str, ...]


class MetricsTable(GridTable):
    """A `metrics.json`. The other attributes describe the test sets of `models`, if they have any."""

    def __init__(self, name: str, context: ReadContext, document: _Record) -> None:
        super().__init__(name, context, [[name]], RowUnit.LINE)
        settings = {key: document["settings"][key] for key in _SETTING_NAMES}
        self.models = [_parse_model(record, settings) for record in document["models"]]
        if not self.models:
            raise ValueError("'models' is empty")
        test_sets = document.get("test_sets", {})
        self.test_set_column = str(test_sets.get("column", "test_set"))
        self.is_periodic = bool(test_sets.get("periods"))
        self.may_overlap = bool(test_sets.get("may_overlap"))


def open_metrics_table(path: Path, name: str, context: ReadContext) -> MetricsTable | None:
    """Return the `metrics.json` at `path`, which may be gzipped, or None if the file is something else."""
    with path.open("rb") as file:
        open_file = gzip.open if file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC else open
    try:
        with open_file(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
            # PowerShell redirects `evalsheet metrics --json` to a file in UTF-16.
            encoding = json.detect_encoding(head)
            if not _DOCUMENT_START.match(head.decode(encoding, errors="ignore")):
                return None
            text = (head + file.read()).decode(encoding)
    except EOFError, gzip.BadGzipFile, zlib.error, UnicodeError:
        # The reader of text files reports these.
        return None
    document = parse_json(text, name)
    if not isinstance(document, dict) or "evalsheet" not in document:
        return None
    if document.get("schema") != _SUPPORTED_SCHEMA:
        message = f"this metrics.json has the schema {document.get('schema')}; expected {_SUPPORTED_SCHEMA}."
        raise InputError(name, message, "Upgrade evalsheet.")
    try:
        return MetricsTable(name, context, document)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
        message = f"this metrics.json is incomplete or was edited: {cause}."
        raise InputError(name, message, "Use the file as evalsheet wrote it.") from None


def _parse_model(record: _Record, settings: Mapping[str, object]) -> StoredModel:
    classes = tuple(map(str, record["classes"]))
    unscored_labels = tuple(map(str, record.get("unscored", ())))
    design_features = _list_design_features(record)
    if top_k_record := record["overall"].get("top_k_accuracy"):
        settings = {**settings, "top_k": top_k_record["k"]}
    test_set = None if record.get("test_set") is None else str(record["test_set"])
    return StoredModel(
        result=StoredResult(str(record["name"]), test_set, _parse_estimates(record), settings),
        classes=classes,
        unscored_labels=unscored_labels,
        positive_label=None if record["positive"] is None else str(record["positive"]),
        is_ordinal="distances" in record,
        cells=_parse_cells(record, len(classes) + len(unscored_labels)) if "cells" in record else None,
        class_counts=None if design_features else _parse_class_counts(record),
        design_features=design_features,
    )


def _list_design_features(record: _Record) -> tuple[str, ...]:
    """Return what made the samples of `record` dependent or unequal. The first release has no `design`."""
    design = record.get("design", {})
    features = [name for name in _DESIGN_FEATURES if name in design or name in record]
    if "cell_weights" in record or "weight" in design.get("columns", {}):
        features.append("weights")
    if "tokens" in record:
        # The clusters of an entity task are its sentences.
        features = [*(name for name in features if name != "clusters"), "sentences"]
    return tuple(features)


def _parse_count(value: object) -> int:
    if type(value) is not int or not 0 <= value <= MAX_SAMPLES:
        raise ValueError(f"expected a count from 0 to {MAX_SAMPLES:,}, not {value!r:.40}")
    return value


def _parse_cells(record: _Record, label_count: int) -> dict[tuple[int, int], int]:
    cells = {
        (_parse_count(actual), _parse_count(predicted)): _parse_count(count)
        for actual, predicted, count in record["cells"]
    }
    if max(map(max, cells)) >= label_count or sum(cells.values()) != _parse_count(record["n"]):
        raise ValueError("'cells' does not agree with 'classes' and 'n'")
    return cells


def _parse_class_counts(record: _Record) -> ClassCounts:
    class_records = [record["per_class"][label] for label in record["classes"]]
    tp, fp, fn = (tuple(_parse_count(item[key]) for item in class_records) for key in ("tp", "fp", "fn"))
    has_true_negatives = all(item["tn"] is not None for item in class_records)
    sample_count = _parse_count(record["n"]) if has_true_negatives else None
    is_multilabel = "hamming_loss" in record["overall"]
    return ClassCounts(tp, fp, fn, sample_count, is_multilabel=is_multilabel)


def _parse_estimates(record: _Record) -> dict[tuple[str, str | None], StoredEstimate]:
    """Return the estimates that the report of `record` showed: means over folds or runs, where it has those.

    A pooled interval omits the variance between folds and runs, so it is dropped.
    """
    replicate_summaries = [*record.get(key, {}).values() for key in ("runs", "folds")]
    estimates: dict[tuple[str, str | None], StoredEstimate] = {}
    for label, metrics in [(None, record["overall"]), *record["per_class"].items()]:
        for metric_id, estimate in metrics.items():
            if isinstance(estimate, dict):
                interval = None if replicate_summaries else _parse_interval(estimate)
                value = None if estimate["value"] is None else _parse_number(estimate["value"])
                estimates[metric_id, label] = StoredEstimate(
                    value, interval, is_pooled=bool(replicate_summaries)
                )
    for summaries in replicate_summaries:
        for metric_id, summary in summaries.items():
            label = None if metric_id in record["overall"] else record["positive"]
            estimates[metric_id, label] = StoredEstimate(
                _parse_number(summary["mean"]), _parse_interval(summary)
            )
    return estimates


def _parse_interval(estimate: _Record) -> tuple[float, float] | None:
    """Return the interval of `estimate`, or None if it has none or an infinite one."""
    low, high = estimate.get("ci") or (None, None)
    return None if low is None or high is None else (_parse_number(low), _parse_number(high))


def _parse_number(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"expected a finite number, not {value}")
    return float(value)
