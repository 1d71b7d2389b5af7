"""The linearisation variance of any estimate, from each row's influence on it, as in R's survey package."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy from scipy import sparse

from ..data.arrays import FloatArray, IntArray, encode_keys
from ..data.design import Design

# A difference of sums that is below this fraction of its terms is rounding error.
RELATIVE_ROUNDING_ERROR = 1e-12
# Sums of weights are rounded to twelve digits, so a standard error below 1e-11 is rounding error.
_MIN_VARIANCE = 1e-22


def drop_rounding_error(variance: Any) -> Any:
    """Return `variance`, or 0 where it is negative or too small to be told from 0."""
    return np.where(variance < _MIN_VARIANCE, 0.0, variance)


@dataclass(frozen=True)
class VarianceEstimator:
    """Computes variances under a design. A sampling unit is a cluster or, without clusters, one sample.

    Attributes:
        sample_weights: The weight of each sample in a row.
        sample_counts: The number of samples in each row.
        clusters: Each row's cluster, numbered from 0.
        strata: Each row's stratum, numbered from 0.
        copy_count: See `Design.copy_count`.
        is_iid: Whether to use the textbook variance, which has no factor n / (n − 1).
        units_per_stratum: The number of units in each stratum.
    """

    sample_weights: FloatArray
    sample_counts: FloatArray
    clusters: IntArray | None
    strata: IntArray
    copy_count: int
    is_iid: bool
    units_per_stratum: FloatArray

    @classmethod
    def from_design(cls, design: Design, sample_counts: IntArray) -> Self:
        """Return the estimator for rows that have this `design` and hold `sample_counts` samples."""
        row_count = len(sample_counts)
        weights = np.ones(row_count) if design.weights is None else design.weights
        strata = np.zeros(row_count, np.int64) if design.strata is None else encode_keys(design.strata)[1]
        clusters = None if design.clusters is None else encode_keys(design.clusters)[1]
        estimator = cls(
            weights,
            sample_counts.astype(float),
            clusters,
            strata,
            design.copy_count,
            design.is_iid,
            np.zeros(0),
        )
        return replace(estimator, units_per_stratum=np.bincount(*estimator._unit_strata_and_counts))

    @cached_property
    def _unit_strata_and_counts(self) -> tuple[IntArray, FloatArray]:
        """For each entry of `sum_by_unit`: its stratum, and the number of identical units it stands for."""
        if self.clusters is None:
            return self.strata, self.sample_counts
        strata = np.zeros(self.clusters.max() + 1, np.int64)
        strata[self.clusters] = self.strata
        return strata, np.ones(len(strata))

    def merge_rows(self, cell_of_row: IntArray) -> tuple[Self, IntArray]:
        """Return an estimator with fewer rows, and the cell of each of those rows.

        It gives the same variance for any influence that depends only on a row's cell of the matrix.
        """
        cell_count = int(cell_of_row.max()) + 1
        group_of_row = self.strata if self.clusters is None else self.clusters
        keys, merged_row_of_row = encode_keys(group_of_row * cell_count + cell_of_row)
        weight_sums = np.bincount(merged_row_of_row, self.sample_counts * self.sample_weights)
        square_sums = np.bincount(merged_row_of_row, self.sample_counts * self.sample_weights**2)
        groups, cells = np.divmod(keys, cell_count)
        unit_strata, _ = self._unit_strata_and_counts
        merged = replace(
            self,
            sample_weights=square_sums / weight_sums,
            sample_counts=weight_sums**2 / square_sums,
            clusters=None if self.clusters is None else groups,
            strata=groups if self.clusters is None else unit_strata[groups],
        )
        return merged, cells

    def sum_by_unit(self, influence: FloatArray | float) -> FloatArray:
        """Return each unit's total weighted influence."""
        weighted: FloatArray = self.sample_weights * influence
        return (
            weighted if self.clusters is None else np.bincount(self.clusters, weighted * self.sample_counts)
        )

    def compute_variance(self, influence: FloatArray) -> float:
        """Return the variance of an estimate, given the `influence` of a sample of weight 1 in each row."""
        unit_strata, unit_counts = self._unit_strata_and_counts
        unit_totals = self.sum_by_unit(influence)
        weighted_totals = unit_counts * unit_totals
        if len(self.units_per_stratum) == 1:
            # Several times faster than `bincount`.
            sums = weighted_totals.sum(keepdims=True)
            square_sums = np.atleast_1d(np.einsum("i,i", weighted_totals, unit_totals))
        else:
            sums = np.bincount(unit_strata, weighted_totals)
            square_sums = np.bincount(unit_strata, weighted_totals * unit_totals)
        variance = self._sum_stratum_variances(square_sums, sums**2)
        is_positive = variance > RELATIVE_ROUNDING_ERROR * square_sums.sum()
        return float(drop_rounding_error(variance)) if is_positive else 0.0

    def compute_covariance(self, influences: Any) -> FloatArray:
        """Return the covariance matrix of the estimates whose influences are the columns of `influences`.

        Under a design, `influences` may be a sparse array.
        """
        if self.is_iid:
            return np.asarray(influences.T @ (self.sample_counts[:, None] * influences))
        unit_strata, unit_counts = self._unit_strata_and_counts
        unit_totals = sparse.diags_array(self.sample_weights) @ sparse.csr_array(influences)
        if self.clusters is not None:
            row_indices = np.arange(len(self.clusters))
            unit_totals = sparse.csr_array((self.sample_counts, (self.clusters, row_indices))) @ unit_totals
        sums = sparse.csr_array((unit_counts, (unit_strata, np.arange(len(unit_strata))))) @ unit_totals
        # 1 / (n − 1) for a stratum of n units. A stratum of one unit is not centred.
        centring = (self.units_per_stratum > 1) / np.maximum(self.units_per_stratum - 1, 1)
        products = unit_totals.T @ sparse.diags_array(unit_counts * (1 + centring[unit_strata])) @ unit_totals
        covariance = products - sums.T @ sparse.diags_array(centring) @ sums
        return np.asarray(self.copy_count * covariance.toarray())

    def compute_part_covariance(self, influence: FloatArray, part_of_row: IntArray) -> FloatArray:
        """Return the covariance matrix of estimates on disjoint parts of the rows, under a design."""
        return self.compute_covariance(
            sparse.csr_array((influence, (np.arange(len(influence)), part_of_row)))
        )

    def _sum_stratum_variances(self, square_sums: FloatArray, squared_sums: FloatArray) -> Any:
        """Return the sum over the first axis, the strata. A stratum of one unit adds that unit's square."""
        if self.is_iid:
            return square_sums.sum(axis=0)
        unit_counts = self.units_per_stratum.reshape(-1, *[1] * (np.ndim(square_sums) - 1))
        centred = (unit_counts * square_sums - squared_sums) / np.maximum(unit_counts - 1, 1)
        return self.copy_count * np.where(unit_counts > 1, centred, square_sums).sum(axis=0)

    def compute_count_moments(
        self, cell_of_row: IntArray, memberships: Sequence[tuple[IntArray, IntArray]], class_count: int
    ) -> tuple[FloatArray, FloatArray]:
        """Return each class's covariance matrix of some weighted counts, and their uncentred products.

        Each of `memberships` defines one count, as pairs of a cell and a class. One more count holds the
        remaining weight.
        """
        unit_strata, unit_counts = self._unit_strata_and_counts
        if self.clusters is None:
            unit_of_row = np.arange(len(cell_of_row))
            row_weights = self.sample_weights
        else:
            unit_of_row = self.clusters
            row_weights = self.sample_weights * self.sample_counts
        unit_by_cell = sparse.csr_array((row_weights, (unit_of_row, cell_of_row)))
        stratum_by_unit = sparse.csr_array((unit_counts, (unit_strata, np.arange(len(unit_strata)))))
        membership_shape = (unit_by_cell.shape[1], class_count)
        unit_totals = [
            unit_by_cell @ sparse.csr_array((np.ones(len(cells)), (cells, classes)), membership_shape)
            for cells, classes in memberships
        ]
        unit_totals.append(unit_by_cell.sum(axis=1)[:, None])

        def sum_by_stratum(values: Any) -> FloatArray:
            sums = stratum_by_unit @ values
            dense_sums = sums.toarray() if sparse.issparse(sums) else sums
            return np.broadcast_to(dense_sums, (len(self.units_per_stratum), class_count))

        sums = np.stack([sum_by_stratum(totals) for totals in unit_totals], axis=-1)
        product_rows = [
            np.stack([sum_by_stratum(left * right) for left in unit_totals], axis=-1) for right in unit_totals
        ]
        products = np.stack(product_rows, axis=-1)
        covariances = self._sum_stratum_variances(products, sums[..., None] * sums[..., None, :])
        # The last total is the unit's entire weight. This transform subtracts the other counts from it.
        transform = np.eye(len(unit_totals))
        transform[-1, :-1] = -1
        return (
            transform @ covariances @ transform.T,
            transform @ products.sum(axis=0) @ transform.T * self.copy_count,
        )
