"""The sampling design: how the samples were drawn, and how often each was predicted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from typing import Self

from .arrays import FloatArray, IntArray, RowSelector
from .column import Column


class DesignRole(StrEnum):
    """What an input column contributes to the design. The values are keys in `metrics.json`."""

    RUN = "run"
    FOLD = "fold"
    WEIGHT = "weight"
    STRATUM = "stratum"
    CLUSTER = "cluster"


@dataclass(frozen=True)
class Design:
    """The design of one evaluation. Arrays and columns have an entry a row, and are None when absent.

    Attributes:
        weights: Sample weights. With `areas`, they sum to 1.
        clusters: Cluster codes, shared by all models of a study.
        strata: Stratum codes.
        runs: The seed or repetition that produced each prediction.
        folds: Cross-validation folds. In repeated cross-validation each run has separate folds.
        column_names: The input column behind each role.
        rows_per_sample: The mean number of runs that predicted a sample.
        copy_count: The number of runs, if no id links the rows of one sample; otherwise 1. The variance
            then treats the runs as identical copies.
        areas: The mapped area of each stratum by name, in the order of the stratum codes.
        clusters_are_patients: Whether the report calls the clusters patients.
    """

    weights: FloatArray | None = None
    clusters: IntArray | None = None
    strata: IntArray | None = None
    runs: Column | None = None
    folds: Column | None = None
    column_names: Mapping[DesignRole, str] = frozendict()
    rows_per_sample: Fraction = Fraction(1)
    copy_count: int = 1
    areas: Mapping[str, float] = frozendict()
    clusters_are_patients: bool = False

    @property
    def total_area(self) -> float | None:
        """The sum of `areas`, or None without areas."""
        return sum(self.areas.values()) or None

    @property
    def is_iid(self) -> bool:
        """Whether the rows are independent samples of equal weight."""
        return self.weights is None and self.clusters is None and self.strata is None and self.copy_count == 1

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(
            self,
            weights=None if self.weights is None else self.weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            strata=None if self.strata is None else self.strata[rows],
            runs=None if self.runs is None else self.runs[rows],
            folds=None if self.folds is None else self.folds[rows],
        )
