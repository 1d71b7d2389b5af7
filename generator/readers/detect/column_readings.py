"""Each column's role and the evidence for it, as the terminal prints them."""

from ...config.options import ReadOptions
from ...errors import format_flag
from .. import names
from ..context import ColumnReading
from .schema import ColumnRole, Schema

UNUSED_TITLE = "not used"
# The title of each role, and the option that can assign it. A column with two roles shows the first.
_ROLES: dict[ColumnRole, tuple[str, str | None]] = {
    ColumnRole.ACTUAL: ("actual labels", "actual"),
    ColumnRole.PREDICTED: ("predictions", "predicted"),
    ColumnRole.SCORES: ("scores", "score"),
    ColumnRole.SCORE_LIST: ("scores", "score"),
    ColumnRole.SCORE_LABELS: ("score labels", None),
    ColumnRole.COUNT: ("counts", "count"),
    ColumnRole.WEIGHT: ("weights", "weight"),
    ColumnRole.MODEL: ("models", "model"),
    ColumnRole.TEST_SET: ("test sets", "test_set"),
    ColumnRole.RUN: ("runs", "run"),
    ColumnRole.FOLD: ("folds", "fold"),
    ColumnRole.STRATUM: ("strata", "stratum"),
    ColumnRole.SENTENCE: ("sentences", None),
    ColumnRole.ID: ("sample ids", "id"),
    ColumnRole.CLUSTERS: ("clusters", "cluster"),
    ColumnRole.BY: ("groups", "by"),
    ColumnRole.COSTS: ("costs", "cost"),
    ColumnRole.TUNING: ("tuning rows", "tune_on"),
    ColumnRole.WHERE: ("row filter", "where"),
    ColumnRole.EXAMPLES: ("examples", "examples"),
    ColumnRole.IMAGES: ("pictures", "images"),
    ColumnRole.TEST_SET_CANDIDATES: ("test set", None),
    ColumnRole.SPLITS: ("data split", None),
    ColumnRole.SETTINGS: ("setting", None),
    ColumnRole.CANDIDATE_COLUMNS: (UNUSED_TITLE, None),
}
_DEFAULT_EVIDENCE = {
    ColumnRole.COUNT: "its name; each combination occurs once",
    ColumnRole.FOLD: "its name or values; they divide the samples",
    ColumnRole.TEST_SET_CANDIDATES: "its name or values",
    ColumnRole.SPLITS: "its values",
    ColumnRole.CANDIDATE_COLUMNS: "has the classes' labels",
}


def describe_columns(schema: Schema, options: ReadOptions) -> dict[str, ColumnReading]:
    """Return each column's role title and evidence by column name, in role order, unused columns last."""
    readings: dict[str, ColumnReading] = {}
    if schema.test_set and options.period:
        readings[schema.test_set] = ColumnReading("periods", format_flag("period"))
    for role, (title, option_name) in _ROLES.items():
        for name in schema.list_columns(role):
            if option_name and options.get_value(option_name):
                evidence = format_flag(option_name)
            else:
                evidence = _describe_evidence(schema, role, name)
            readings.setdefault(name, ColumnReading(title, evidence))
    for name, reason in schema.unused_columns.items():
        readings.setdefault(name, ColumnReading(UNUSED_TITLE, reason))
    return readings


def _describe_evidence(schema: Schema, role: ColumnRole, name: str) -> str:
    """Return why the column `name` was detected in `role`."""
    if role is ColumnRole.ID and schema.run:
        return "the same values in each run"
    if role is ColumnRole.ACTUAL and not names.is_explicit_actual(name):
        return "its name; no other column fits better"
    return schema.evidence.get(name) or _DEFAULT_EVIDENCE.get(role, "its name")
