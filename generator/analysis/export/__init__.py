"""Serialises an Analysis to `metrics.json`, and a model's class metrics to the columns of a DataFrame.

The keys are a public format. Each is written out in a serialiser, so renaming a field changes none.
"""

from .columns import build_class_columns
from .study import SCHEMA_VERSION, encode_metrics_json

__all__ = ["SCHEMA_VERSION", "build_class_columns", "encode_metrics_json"]
