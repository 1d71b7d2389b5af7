"""The estimates that a `metrics.json` input has for one model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class StoredEstimate(NamedTuple):
    """A stored value, or None if undefined. With runs or folds it is their mean, unless `is_pooled`."""

    value: float | None
    interval: tuple[float, float] | None
    is_pooled: bool = False


@dataclass(frozen=True)
class StoredResult:
    """One model's stored results on one test set.

    Attributes:
        estimates: The estimates by metric id and class label. The label of an overall metric is None.
        settings: The options that the estimates depend on, by name.
    """

    name: str
    test_set: str | None
    estimates: Mapping[tuple[str, str | None], StoredEstimate]
    settings: Mapping[str, object]
