"""The rows that an estimator is given: validated, and dense a piece at a time."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from encogpy.backends.plan import Array

FLOATS = np.dtype(np.float64), np.dtype(np.float32)
SPARSE_FORMATS = "csr", "csc"
DENSE_VALUES = 2**22  # of sparse rows that are made dense at one time


class Samples(NamedTuple):
    inputs: Any  # an array, or sparse rows
    ideals: Array
    row_weights: Array

    def take(self, rows: Array | slice) -> Samples:
        return Samples(self.inputs[rows], self.ideals[rows], self.row_weights[rows])

    def dense(self, dtype: np.dtype[Any]) -> tuple[Array, Array, Array]:
        """As a kernel takes them."""
        return (
            np.require(as_dense(self.inputs), dtype, "A"),
            np.require(self.ideals, dtype, "A"),
            np.require(self.row_weights, dtype, ["A", "C"]),
        )


def as_dense(rows: Any) -> Array:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def pieces(shape: tuple[int, int], multiple: int = 1) -> list[slice]:
    """Spans of sparse rows that may each be made dense, in lengths that `multiple` divides."""
    step = max(1, DENSE_VALUES // shape[1] // multiple) * multiple
    return [slice(start, start + step) for start in range(0, shape[0], step)]


def plain_rows(estimator: Any, rows: Any) -> Array | None:
    """The rows as an array, if scikit-learn's validation would have nothing to say about them.

    That validation costs many times more than a small prediction does.
    """
    if type(rows) is list:
        rows = np.array(rows)
    plain = (
        type(rows) is np.ndarray
        and rows.ndim == 2
        and rows.shape[1] == getattr(estimator, "n_features_in_", None)
        and not hasattr(estimator, "feature_names_in_")
        and are_finite(rows)
    )
    return rows if plain else None


def are_finite(values: Array) -> bool:
    """Whether they are real numbers, at least one, and none of them NaN or infinite."""
    return values.dtype.kind in "fiu" and 0 < values.size == np.count_nonzero(np.isfinite(values))
