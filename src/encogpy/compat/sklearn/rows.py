"""The rows that an estimator is given: validated, and dense a piece at a time."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from encogpy.base import chunks
from encogpy.base.arrays import Array

FLOATS = np.dtype(np.float64), np.dtype(np.float32)
SPARSE_FORMATS = "csr", "csc"
_FEW_ROWS = 100


class Samples(NamedTuple):
    inputs: Any  # an array, or sparse rows
    ideals: Array
    row_weights: Array

    @property
    def mean_weight(self) -> float:
        """Of the rows that have any."""
        return float(self.row_weights.mean(where=self.row_weights > 0))

    def take(self, rows: Array | slice) -> Samples:
        return Samples(self.inputs[rows], self.ideals[rows], self.row_weights[rows])


def as_dense(rows: Any) -> Array:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def pieces(shape: tuple[int, int], multiple: int = 1) -> list[slice]:
    """Spans of sparse rows that may each be made dense, in lengths that `multiple` divides."""
    size = chunks.rows_within(chunks.CALL_VALUES, shape[1] * multiple) * multiple
    return list(chunks.slices(shape[0], size))


def plain_rows(estimator: Any, rows: Any) -> Array | None:
    """The rows as an array, if scikit-learn's validation would have nothing to say about them.

    That validation costs many times more than a small prediction does.
    """
    names = getattr(estimator, "feature_names_in_", None)
    if names is not None:
        has_them = _is_pandas(rows, "DataFrame") and rows.columns.tolist() == names.tolist()
        rows = _values(rows) if has_them else None
    rows = plain_table(rows)
    fits = rows is not None and rows.shape[1] == getattr(estimator, "n_features_in_", None)
    return rows if fits else None


def plain_table(rows: Any) -> Array | None:
    """The same for an array or a list of any width."""
    if type(rows) is list:
        rows = np.array(rows)
    return rows if type(rows) is np.ndarray and rows.ndim == 2 and are_finite(rows) else None


def plain_targets(y: Any, count: int) -> Array | None:
    """Numbers or text for that many rows, as an array."""
    if type(y) is list or (_is_pandas(y, "Series") and isinstance(y.dtype, np.dtype)):
        y = np.asarray(y)
    plain = type(y) is np.ndarray and y.shape[:1] == (count,) and y.shape[1:] != (1,)
    return y if plain and y.ndim <= 2 and (y.dtype.kind in "bU" or are_finite(y)) else None


def _is_pandas(thing: Any, kind: str) -> bool:
    return type(thing) is getattr(sys.modules.get("pandas"), kind, None)


def _values(frame: Any) -> Array | None:
    # Asking for the columns' types costs more than trying a few rows does.
    if len(frame) <= _FEW_ROWS and (values := frame.to_numpy()).dtype == np.float64:
        return values
    types = set(frame.dtypes)
    if all(isinstance(each, np.dtype) and each.kind in "fiub" for each in types):
        return frame.to_numpy(np.result_type(*types))
    return None


def are_finite(values: Array) -> bool:
    """Whether they are real numbers, at least one, and none of them NaN or infinite."""
    return values.dtype.kind in "fiu" and 0 < values.size == np.count_nonzero(np.isfinite(values))
