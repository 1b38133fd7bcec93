"""Look-up tables that are trained through a basis: from their gradient, and back to their rows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encogpy.base.arrays import Array
from encogpy.plan.basis import TableBasis


def pull_back(basis: TableBasis, weights: Array, gradient: Array) -> None:
    """Fill in the gradient of the coefficients and scales, from that of the tables."""
    _, coefficients, scales = _parts(basis, weights)
    of_tables, of_coefficients, of_scales = _parts(basis, gradient)
    for rows, inputs in _inputs(basis):
        slopes = inputs.T @ of_tables[rows]
        of_coefficients[rows] = slopes * scales[rows, None]
        of_scales[rows] = (slopes * coefficients[rows]).sum(axis=1)


def expand_tables(basis: TableBasis, weights: Array) -> None:
    tables, coefficients, scales = _parts(basis, weights)
    for rows, inputs in _inputs(basis):
        tables[rows] = inputs @ (coefficients[rows] * scales[rows, None])


def _parts(basis: TableBasis, vector: Array) -> tuple[Array, Array, Array]:
    tables, coefficients = vector[: 2 * basis.size].reshape(2, -1, basis.width)
    return tables, coefficients, vector[-len(tables) :]


def _inputs(basis: TableBasis) -> Iterator[tuple[slice, Array]]:
    """Each table's rows, and the inputs that each of them stands for."""
    for start, end, is_ordered in zip(
        basis.starts, basis.starts[1:], basis.is_ordered, strict=False
    ):
        rows = slice(start, end)
        inputs = (np.tri if is_ordered else np.eye)(end - start, dtype=basis.means.dtype)
        inputs -= basis.means[rows]
        if is_ordered:
            inputs[:, 0] = basis.values[rows]
        yield rows, inputs * (basis.gains[rows] * basis.scale_rate)
