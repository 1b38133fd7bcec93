"""Scalers: each is fitted to rows, transforms them, and undoes that.

A 2-D array is rows by columns, and a 1-D array is one column (or one row, for a scaler that was
fitted to several columns). NaN stands for a missing value: it is left out of fitting and passes
through. A scaler's attributes are its whole state, as numbers and arrays.

A Dask array is fitted where it lies, and is transformed lazily.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from encogpy.backends import cluster
from encogpy.data.cells import Floats


class Scaler(ABC):
    """A reversible change of scale."""

    def fit(self, values: ArrayLike) -> Self:
        """Learn from the values whatever the scaler needs."""
        self._fit(self._checked(values))
        return self

    def transform(self, values: ArrayLike) -> Floats:
        """The scaled values, in a new array."""
        return self._apply(self._transform, values)

    def fit_transform(self, values: ArrayLike) -> Floats:
        """Fit to the values and scale them."""
        return self.fit(values).transform(values)

    def inverse(self, values: ArrayLike) -> Floats:
        """Scaled values back in their own units, in a new array."""
        return self._apply(self._inverse, values)

    def _fit(self, values: Floats) -> None:  # noqa: B027 (a fixed function learns nothing)
        pass

    @abstractmethod
    def _transform(self, values: Floats) -> Floats: ...

    @abstractmethod
    def _inverse(self, values: Floats) -> Floats: ...

    def _apply(self, step: Callable[[Floats], Floats], values: ArrayLike) -> Floats:
        array = self._checked(values)
        return self._lazily(step, array) if cluster.is_dask(array) else step(array)

    def _lazily(self, step: Callable[[Floats], Floats], array: Any) -> Any:
        step(np.full((0, *array.shape[1:]), np.nan))  # so that a wrong width is refused now
        return cluster.map_rows(lambda part: self._apply(step, part), array, float, array.shape[1:])

    def _checked(self, values: ArrayLike) -> Floats:
        if cluster.is_dask(values):  # whose values are checked as each partition is used
            lazy = cluster.sized(values)
            if lazy.ndim not in (1, 2):
                raise ValueError(f"expected rows and columns, got {lazy.ndim} dimensions")
            return cluster.by_rows(lazy)
        array = np.asarray(values, dtype=np.float64)
        if array.ndim > 2:
            raise ValueError(f"expected rows and columns, got {array.ndim} dimensions")
        self._refuse(array, np.isinf(array), "needs finite values")
        return array

    def _refuse(self, values: Floats, outside: NDArray[np.bool_], rule: str) -> None:
        if outside.any():
            place = tuple(np.argwhere(outside)[0].tolist())
            where = f" at {list(place)}" if place else ""
            raise ValueError(f"{type(self).__name__} {rule}, but got {values[place]}{where}")


class _ColumnScaler(Scaler):
    """``base + (x - origin) / unit``, with those three learned for each column."""

    origin: Floats
    unit: Floats
    base: Floats

    def _fit(self, values: Floats) -> None:
        if values.ndim == 0 or len(values) == 0:
            raise ValueError(f"{type(self).__name__} needs at least one row to fit")
        columns = values if values.ndim == 2 else values[:, None]

        def extremes(part: Floats) -> Floats:
            part = self._checked(part)
            return np.array([np.fmin.reduce(part), np.fmax.reduce(part)])

        found = np.concatenate(cluster.each(extremes, columns))
        least, most = np.fmin.reduce(found), np.fmax.reduce(found)
        if (empty := np.isnan(least)).any():
            raise ValueError(f"column {empty.argmax()} has no values to fit")
        self._learn(columns, least, most)

    @abstractmethod
    def _learn(self, columns: Floats, least: Floats, most: Floats) -> None: ...

    def _transform(self, values: Floats) -> Floats:
        self._check_width(values)
        return (self.base + (values - self.origin) / self.unit).reshape(values.shape)

    def _inverse(self, values: Floats) -> Floats:
        self._check_width(values)
        return (self.origin + (values - self.base) * self.unit).reshape(values.shape)

    def _check_width(self, values: Floats) -> None:
        if not hasattr(self, "unit"):
            raise ValueError(f"this {type(self).__name__} has not been fitted")
        width = len(self.unit)
        if values.shape[-1:] != (width,) and (width > 1 or values.ndim == 2):
            raise ValueError(f"expected {width} columns, got an array of shape {values.shape}")


class LinearScaler(_ColumnScaler):
    """Each column's least and greatest value go to ``low`` and ``high``; nothing is clipped.

    A constant column goes to the middle of the range.
    """

    def __init__(self, low: float = 0.0, high: float = 1.0) -> None:
        if not -np.inf < low < high < np.inf:
            raise ValueError(f"expected a finite range with low < high, got {low} and {high}")
        self.low, self.high = float(low), float(high)

    def _learn(self, columns: Floats, least: Floats, most: Floats) -> None:
        varies = most > least
        self.origin = least
        self.unit = np.where(varies, (most - least) / (self.high - self.low), 1.0)
        self.base = np.where(varies, self.low, (self.low + self.high) / 2)


class ZScoreScaler(_ColumnScaler):
    """``(x - mean) / sd`` in each column, with the divisor N - 1. A constant column goes to 0."""

    def _learn(self, columns: Floats, least: Floats, most: Floats) -> None:
        # Working within 0..1 keeps squares from overflowing, and a constant's deviation exactly 0.
        span = np.where(most > least, most - least, 1.0)

        def moments(part: Floats) -> tuple[Any, Floats, Floats]:
            shares, count = (part - least) / span, np.count_nonzero(~np.isnan(part), axis=0)
            total = np.nansum(shares, axis=0)
            return count, total, np.nansum((shares - total / np.maximum(count, 1)) ** 2, axis=0)

        counts, totals, squares = map(np.array, zip(*cluster.each(moments, columns), strict=True))
        count = counts.sum(axis=0)
        mean = totals.sum(axis=0) / count
        squares += counts * (totals / np.maximum(counts, 1) - mean) ** 2  # between the partitions
        variance = squares.sum(axis=0) / np.maximum(count - 1, 1)
        self.origin = least + span * mean
        self.unit = np.where(most > least, span * np.sqrt(variance), 1.0)
        self.base = np.zeros_like(mean)


class UnitLengthScaler(Scaler):
    """Each row over its Euclidean length; a zero row stays zero. A 1-D array is one row.

    Any rows can be transformed. ``inverse`` gives the fitted rows their lengths back, so it takes
    as many rows as were fitted, in the same order.
    """

    lengths: Floats

    def _fit(self, values: Floats) -> None:
        if cluster.is_dask(values):
            self._require_rows(values)
        parts = cluster.each(lambda part: self._lengths(self._checked(part)), values)
        self.lengths = np.concatenate(parts)

    def _lazily(self, step: Callable[[Floats], Floats], array: Any) -> Any:
        self._require_rows(array)
        return step(array) if step == self._inverse else super()._lazily(step, array)

    @staticmethod
    def _require_rows(array: Any) -> None:
        if array.ndim == 1:
            raise cluster.refuse("the length of one row", "give rows and columns")

    def _transform(self, values: Floats) -> Floats:
        lengths = self._lengths(values)
        return values / np.where(lengths > 0, lengths, 1.0)

    def _inverse(self, values: Floats) -> Floats:
        if not hasattr(self, "lengths"):
            raise ValueError("this UnitLengthScaler has not been fitted")
        if values.shape[:-1] != self.lengths.shape[:-1]:
            raise ValueError(
                f"UnitLengthScaler holds the lengths of {self.lengths.size} rows, "
                f"but got an array of shape {values.shape}"
            )
        return values * self.lengths

    @staticmethod
    def _lengths(values: Floats) -> Floats:
        return np.asarray(np.hypot.reduce(np.nan_to_num(values), -1, keepdims=True, initial=0.0))


_LARGEST_EXPONENT = float(np.log(np.finfo(np.float64).max))


class LogScaler(Scaler):
    """The natural logarithm of positive values, undone by exp."""

    def _transform(self, values: Floats) -> Floats:
        self._refuse(values, values <= 0, "needs values above 0")
        return np.log(values)

    def _inverse(self, values: Floats) -> Floats:
        self._refuse(values, values > _LARGEST_EXPONENT, "can undo values up to 709.78")
        return np.exp(values)


class HavLogScaler(Scaler):
    """havlog, ``sign(x) ln(1 + factor |x|)``: a logarithm for signed data, undone by havexp."""

    def __init__(self, factor: float = 1.0) -> None:
        if not 0 < factor < np.inf:
            raise ValueError(f"the factor must be a finite number above 0, got {factor}")
        self.factor = float(factor)

    def _transform(self, values: Floats) -> Floats:
        return np.copysign(np.log1p(self.factor * np.abs(values)), values)

    def _inverse(self, values: Floats) -> Floats:
        self._refuse(values, np.abs(values) > _LARGEST_EXPONENT, "can undo sizes up to 709.78")
        return np.copysign(np.expm1(np.abs(values)) / self.factor, values)


class TanhScaler(Scaler):
    """tanh, undone by atanh. From about 19 in size, tanh rounds to 1 and cannot be undone."""

    def _transform(self, values: Floats) -> Floats:
        return np.tanh(values)

    def _inverse(self, values: Floats) -> Floats:
        self._refuse(values, np.abs(values) >= 1, "can undo only values between -1 and 1")
        return np.arctanh(values)


class ScalerChain(Scaler):
    """Scalers applied in order, each fitted to the output of the last, and undone in reverse."""

    def __init__(self, *scalers: Scaler) -> None:
        self.scalers = list(scalers)

    def _lazily(self, step: Callable[[Floats], Floats], array: Any) -> Any:
        return step(array)  # each scaler sees to its own step

    def _fit(self, values: Floats) -> None:
        for scaler in self.scalers:
            values = scaler.fit_transform(values)

    def _transform(self, values: Floats) -> Floats:
        for scaler in self.scalers:
            values = scaler.transform(values)
        return values if self.scalers else values.copy()

    def _inverse(self, values: Floats) -> Floats:
        for scaler in reversed(self.scalers):
            values = scaler.inverse(values)
        return values if self.scalers else values.copy()


Scaling = Literal["z-score", "linear", "havlog", "none"]

SCALINGS: dict[str, Callable[[], Scaler]] = {
    "z-score": ZScoreScaler,
    "linear": lambda: LinearScaler(-1, 1),
    "havlog": lambda: ScalerChain(HavLogScaler(), ZScoreScaler()),
    "none": ScalerChain,
}
