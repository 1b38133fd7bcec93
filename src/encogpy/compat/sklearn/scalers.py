"""encogpy's scalers as transformers, for a Pipeline or a TransformedTargetRegressor."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.sklearn.rows import FLOATS, plain_rows
from encogpy.data import scaling
from encogpy.migrations import stored

_ROWS: dict[str, Any] = {"dtype": FLOATS, "ensure_all_finite": "allow-nan"}


@stored
class _Transformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator, ABC):
    """NaN is a missing value, and passes through. `scaler_` is the fitted scaler."""

    @abstractmethod
    def _fitted(self, rows: Array) -> scaling.Scaler: ...

    def _scaled(self, rows: Array) -> Array:
        return self.scaler_.transform(rows)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the rows whatever the scaler needs."""
        self.__dict__.pop("scaler_", None)
        self.scaler_ = self._fitted(validate_data(self, X, **_ROWS))
        return self

    def transform(self, X: Any) -> Array:
        """The scaled rows, in a new array."""
        if not hasattr(self, "scaler_"):
            check_is_fitted(self)
        rows = plain_rows(self, X)
        if rows is None or rows.dtype not in FLOATS:
            rows = validate_data(self, X, reset=False, **_ROWS)
        return self._scaled(rows).astype(rows.dtype, copy=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "scaler_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _Reversible(_Transformer):
    def inverse_transform(self, X: Any) -> Array:
        """Scaled rows back in their own units."""
        check_is_fitted(self)
        rows = check_array(X, **_ROWS)
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(f"X must have {self.n_features_in_} features, got {rows.shape[1]}")
        return self._unscaled(rows).astype(rows.dtype, copy=False)

    def _unscaled(self, rows: Array) -> Array:
        return self.scaler_.inverse(rows)


class LinearScaler(_Reversible):
    """Each column's least and greatest value go to `low` and `high`; a constant goes between."""

    def __init__(self, low: float = 0.0, high: float = 1.0) -> None:
        self.low, self.high = low, high

    def _fitted(self, rows: Array) -> scaling.Scaler:
        low, high = checks.number(self.low, "low"), checks.number(self.high, "high")
        return scaling.LinearScaler(low, high).fit(rows)


class ZScoreScaler(_Reversible):
    """(x - mean) / sd in each column. The divisor in sd is N - 1, where StandardScaler's is N."""

    def _fitted(self, rows: Array) -> scaling.Scaler:
        return scaling.ZScoreScaler().fit(rows)


class HavLogScaler(_Reversible):
    """sign(x) ln(1 + factor |x|): a logarithm for signed data."""

    def __init__(self, factor: float = 1.0) -> None:
        self.factor = factor

    def _fitted(self, rows: Array) -> scaling.Scaler:
        return scaling.HavLogScaler(checks.number(self.factor, "factor")).fit(rows)


class TanhScaler(_Reversible):
    """tanh(x)."""

    def _fitted(self, rows: Array) -> scaling.Scaler:
        return scaling.TanhScaler().fit(rows)


@stored
class LogScaler(_Reversible):
    """ln(x + offset), for values of at least 0.

    With no offset, zero has no logarithm. It gets `log_of_zero_`, which for each column is 1 less
    than the logarithm of its least positive value in `fit`, and comes back as zero.
    """

    def __init__(self, offset: float = 0.0) -> None:
        self.offset = offset

    def _fitted(self, rows: Array) -> scaling.Scaler:
        checks.number(self.offset, "offset", least=0)
        least = rows.min(axis=0, initial=np.inf, where=rows > 0).astype(np.float64)
        self.log_of_zero_ = np.log(np.where(least < np.inf, least, 1)) - 1
        return scaling.LogScaler().fit(self._positive(rows)[0])

    def _scaled(self, rows: Array) -> Array:
        positive, zeros = self._positive(rows)
        return np.where(zeros, self.log_of_zero_, self.scaler_.transform(positive))

    def _unscaled(self, rows: Array) -> Array:
        if self.offset:
            return self.scaler_.inverse(rows) - self.offset
        return np.where(rows == self.log_of_zero_.astype(rows.dtype), 0, self.scaler_.inverse(rows))

    def _positive(self, rows: Array) -> tuple[Array, Array]:
        """The rows with their offset and with 1 for any zero; and where those are."""
        if (rows < 0).any():
            check_non_negative(np.nan_to_num(rows), "LogScaler")
        moved = np.add(rows, self.offset, dtype=np.float64)
        moved[zeros := moved == 0] = 1
        return moved, zeros

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class UnitLengthScaler(_Transformer):
    """Each row over its Euclidean length. New rows cannot be given their lengths back."""

    def _fitted(self, rows: Array) -> scaling.Scaler:
        return scaling.UnitLengthScaler().fit(rows)
