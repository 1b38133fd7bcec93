"""Scalers: each is fitted to rows, transforms them, and undoes that.

A 2-D array is rows by columns, and a 1-D array is one column (or one row, for a scaler that was
fitted to several columns). NaN stands for a missing value: it is left out of fitting and passes
through. A scaler's attributes are its whole state, as numbers and arrays.

Rows are read a block at a time, so a memmap is never copied whole. A Dask array is fitted where it
lies, and is transformed lazily.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from encogpy.backends import selection
from encogpy.base import checks, cluster
from encogpy.base.arrays import Floats
from encogpy.data.columns import DomainError, Summary, over_blocks
from encogpy.migrations import stored

T = TypeVar("T")
Step = Callable[[Floats, Floats], object]
"""Writes the result for a block, its first argument, to its second."""


@stored
class Scaler:
    """A reversible change of scale; by itself, none."""

    def fit(self, values: ArrayLike) -> Self:
        """Learn from the values whatever the scaler needs."""
        self._fit(_array(values), ScalerChain())
        return self

    def transform(self, values: ArrayLike) -> Floats:
        """The scaled values, in a new array."""
        return self._apply(self._transform, values)

    def fit_transform(self, values: ArrayLike) -> Floats:
        """Fit to the values and scale them."""
        array = _array(values)
        return self.fit(array).transform(array)

    def inverse(self, values: ArrayLike) -> Floats:
        """Scaled values back in their own units, in a new array."""
        return self._apply(self._inverse, values)

    def _fit(self, values: Floats, before: "ScalerChain") -> None:
        """Learn from what `before` makes of the values. A fixed function only checks them."""
        if not cluster.is_dask(values):
            before._gather(self._require_finite, _exhaust, values)

    def _transform(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        out[...] = values

    def _inverse(self, values: Floats, out: Floats) -> None:
        Scaler._transform(self, values, out)

    def _apply(self, step: Step, values: ArrayLike) -> Floats:
        array = _array(values)
        self._check_shape(array)
        if cluster.is_dask(array):
            return cluster.map_rows(partial(self._apply, step), array, float, array.shape[1:])
        out = np.empty_like(array, float)
        _exhaust(over_blocks(step, array, out, whole=self._is_one_row(array)))
        return out

    def _check_shape(self, values: Floats) -> None:
        pass

    def _is_one_row(self, values: Floats) -> bool:
        return False

    def _require_finite(self, values: Floats) -> None:
        self._refuse(values, np.isinf(values), "needs finite values")

    def _refuse(self, values: Floats, outside: NDArray[np.bool_], rule: str) -> None:
        if outside.any():
            place = np.argwhere(outside)[0].tolist()
            raise DomainError(f"{type(self).__name__} {rule}, but got {values[*place]}", place)


def _exhaust(steps: Iterable[object]) -> None:
    for _ in steps:
        pass


def _array(values: Any) -> Any:
    """An array of numbers, or a Dask array in partitions of whole rows. Neither is copied."""
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        array: Any = values
    elif cluster.is_dask(values):
        array = cluster.sized(values)
        if array.ndim in (1, 2):
            return cluster.by_rows(array)
        raise ValueError(f"expected rows and columns, got {array.ndim} dimensions")
    elif isinstance(values, np.ndarray) and hasattr(values, "mask"):
        array = np.where(values.mask, np.nan, np.asarray(values, np.float64))
    elif (array := np.asarray(values)).dtype.kind not in "biuf":
        array = checks.floats(values, "the values")
    if array.ndim > 2:
        raise ValueError(f"expected rows and columns, got {array.ndim} dimensions")
    return array


class _ColumnScaler(Scaler, ABC):
    """``base + (x - origin) / unit``, with those three learned for each column."""

    origin: Floats
    unit: Floats
    base: Floats
    _needs_moments = False

    def _fit(self, values: Floats, before: "ScalerChain") -> None:
        if values.ndim == 0 or len(values) == 0:
            raise ValueError(f"{type(self).__name__} needs at least one row to fit")
        columns = before._gather(self._summarize, Summary.of_all, values)
        if not columns.size.all():
            raise ValueError(f"column {columns.size.argmin()} has no values to fit")
        if (vast := columns.most / 2 - columns.least / 2 > np.finfo(float).max / 2).any():
            raise ValueError(f"column {vast.argmax()} spans more than a float64 can hold")
        self._learn(columns)

    def _summarize(self, block: Floats) -> Summary:
        found = Summary.of(block if block.ndim == 2 else block[:, None], self._needs_moments)
        if found.least.min(initial=0) == -np.inf or found.most.max(initial=0) == np.inf:
            self._require_finite(block)
        return found

    @abstractmethod
    def _learn(self, columns: Summary) -> None: ...

    def _transform(self, values: Floats, out: Floats) -> None:
        self._rescale(values, out, False)

    def _inverse(self, values: Floats, out: Floats) -> None:
        self._rescale(values, out, True)

    def _rescale(self, values: Floats, out: Floats, back: bool) -> None:
        scales, rows = np.array([self.origin, self.unit, self.base], float), values
        if values.ndim < 2:
            rows, out = values.reshape(-1, len(self.unit)), out.reshape(-1, len(self.unit))
        if not selection.active.columns.rescale(rows, scales, back, out):
            self._require_finite(values)

    def _is_one_row(self, values: Floats) -> bool:
        return values.ndim == 1 and len(self.unit) > 1

    def _check_shape(self, values: Floats) -> None:
        if not hasattr(self, "unit"):
            raise ValueError(f"this {type(self).__name__} has not been fitted")
        width = len(self.unit)
        if values.shape[-1:] != (width,) and (width > 1 or values.ndim == 2):
            raise ValueError(f"expected {width} columns, got an array of shape {values.shape}")
        if self._is_one_row(values):
            _require_rows(values)


def _require_rows(values: Floats) -> None:
    if values.ndim == 1 and cluster.is_dask(values):
        raise cluster.refuse("one row", "give rows and columns")


class LinearScaler(_ColumnScaler):
    """Each column's least and greatest value go to ``low`` and ``high``; nothing is clipped.

    A constant column goes to the middle of the range.
    """

    def __init__(self, low: float = 0.0, high: float = 1.0) -> None:
        self.low, self.high = checks.interval(low, high)

    def _learn(self, columns: Summary) -> None:
        least, most = columns.least, columns.most
        varies = most > least
        self.origin = least.copy()
        self.unit = np.where(varies, (most - least) / (self.high - self.low), 1.0)
        self.base = np.where(varies, self.low, (self.low + self.high) / 2)


class ZScoreScaler(_ColumnScaler):
    """``(x - mean) / sd`` in each column, with the divisor N - 1. A constant column goes to 0."""

    _needs_moments = True

    def _learn(self, columns: Summary) -> None:
        self.origin = columns.mean.copy()
        self.unit = np.where(columns.deviation > 0, columns.deviation, 1.0)
        self.base = np.zeros_like(self.origin)


class Line:
    """``y = (x - x_offset) * gain + y_offset`` in each column, with those three given.

    It is the column scalers' kernel without their checks: the rows must be a float64 table of the
    right width, and infinity passes through.
    """

    def __init__(self, x_offset: Floats, gain: Floats, y_offset: Floats) -> None:
        self._y_offset = y_offset
        self._to_x = np.array([y_offset, gain, x_offset], float)
        # A compiled kernel may fuse its product with the sum that follows. Giving it nothing to
        # add, and adding the offset afterwards, rounds alike on every backend.
        self._to_y = self._to_x.copy()
        self._to_y[0] = -0.0

    def apply(self, x: Floats) -> Floats:
        selection.active.columns.rescale(x, self._to_y, True, y := np.empty_like(x))
        y += self._y_offset
        return y

    def reverse(self, y: Floats) -> Floats:
        selection.active.columns.rescale(y, self._to_x, False, x := np.empty_like(y))
        return x


class UnitLengthScaler(Scaler):
    """Each row over its Euclidean length; a zero row stays zero. A 1-D array is one row.

    Any rows can be transformed. ``inverse`` gives the fitted rows their lengths back, so it takes
    as many rows as were fitted, in the same order.
    """

    lengths: Floats

    def _fit(self, values: Floats, before: "ScalerChain") -> None:
        _require_rows(values)
        if values.ndim < 2 or not len(values):
            self.lengths = self._lengths(before.transform(values))
        else:
            self.lengths = before._gather(self._lengths, lambda each: np.vstack([*each]), values)

    def _check_shape(self, values: Floats) -> None:
        _require_rows(values)

    def _is_one_row(self, values: Floats) -> bool:
        return values.ndim == 1

    def _transform(self, values: Floats, out: Floats) -> None:
        lengths = self._lengths(values)
        np.divide(values, np.where(lengths > 0, lengths, 1.0), out=out)

    def inverse(self, values: ArrayLike) -> Floats:
        array = super().inverse(values)
        if not hasattr(self, "lengths"):
            raise ValueError("this UnitLengthScaler has not been fitted")
        if array.shape[:-1] != self.lengths.shape[:-1]:
            raise ValueError(
                f"UnitLengthScaler holds the lengths of {self.lengths.size} rows, "
                f"but got an array of shape {array.shape}"
            )
        array *= self.lengths
        return array

    def _lengths(self, values: Floats) -> Floats:
        rows = np.atleast_2d(values)
        lengths = np.sqrt(np.einsum("rc,rc->r", rows, rows))
        # hypot is ten times slower, but its squares neither overflow nor vanish.
        if (doubtful := ~((lengths > 1e-140) & (lengths < 1e140))).any():
            self._require_finite(values)
            lengths[doubtful] = np.hypot.reduce(np.nan_to_num(rows[doubtful]), 1, initial=0.0)
        return lengths.reshape((*values.shape[:-1], 1)[: values.ndim])


_LARGEST_EXPONENT = float(np.log(np.finfo(np.float64).max))


class LogScaler(Scaler):
    """The natural logarithm of positive values, undone by exp."""

    def _transform(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        self._refuse(values, values <= 0, "needs values above 0")
        np.log(values, out=out)

    def _inverse(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        self._refuse(values, values > _LARGEST_EXPONENT, "can undo values up to 709.78")
        np.exp(values, out=out)


class HavLogScaler(Scaler):
    """havlog, ``sign(x) ln(1 + factor |x|)``: a logarithm for signed data, undone by havexp."""

    def __init__(self, factor: float = 1.0) -> None:
        self.factor = checks.number(factor, "factor", above=0)

    def _transform(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        np.copysign(np.log1p(self.factor * np.abs(values)), values, out=out)

    def _inverse(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        self._refuse(values, np.abs(values) > _LARGEST_EXPONENT, "can undo sizes up to 709.78")
        np.copysign(np.expm1(np.abs(values)) / self.factor, values, out=out)


class TanhScaler(Scaler):
    """tanh, undone by atanh. From about 19 in size, tanh rounds to 1 and cannot be undone."""

    def _transform(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        np.tanh(values, out=out)

    def _inverse(self, values: Floats, out: Floats) -> None:
        self._require_finite(values)
        self._refuse(values, np.abs(values) >= 1, "can undo only values between -1 and 1")
        np.arctanh(values, out=out)


class ScalerChain(Scaler):
    """Scalers applied in order, each fitted to the output of the last, and undone in reverse."""

    def __init__(self, *scalers: Scaler) -> None:
        self.scalers = list(scalers)

    def _fit(self, values: Floats, before: "ScalerChain") -> None:
        if not self.scalers:
            super()._fit(values, before)
        for index, scaler in enumerate(self.scalers):
            scaler._fit(values, ScalerChain(*before.scalers, *self.scalers[:index]))

    def _gather(
        self, function: Callable[[Floats], T], combine: Callable[[Iterable[T]], T], values: Floats
    ) -> T:
        """`function` of what this chain makes of each block, combined where the blocks lie."""
        whole = self._is_one_row(values)

        def of_block(block: Floats) -> T:
            return function(self.transform(block) if self.scalers else block)

        def of_partition(rows: Floats) -> T:
            return combine(over_blocks(of_block, rows, whole=whole))

        return combine(cluster.each(of_partition, values))

    def _is_one_row(self, values: Floats) -> bool:
        return any(scaler._is_one_row(values) for scaler in self.scalers)

    def transform(self, values: ArrayLike) -> Floats:
        if not self.scalers:
            return super().transform(values)
        for scaler in self.scalers:
            values = result = scaler.transform(values)
        return result

    def inverse(self, values: ArrayLike) -> Floats:
        if not self.scalers:
            return super().inverse(values)
        for scaler in reversed(self.scalers):
            values = result = scaler.inverse(values)
        return result


Scaling = Literal["z-score", "linear", "havlog", "none"]

SCALINGS: dict[str, Callable[[], Scaler]] = {
    "z-score": ZScoreScaler,
    "linear": lambda: LinearScaler(-1, 1),
    "havlog": lambda: ScalerChain(HavLogScaler(), ZScoreScaler()),
    "none": ScalerChain,
}
