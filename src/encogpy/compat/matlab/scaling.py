"""Scaling, row by row. A constant row passes unchanged, and NaN passes through."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.matlab.values import matrix
from encogpy.data.scaling import Line, ZScoreScaler
from encogpy.migrations import stored

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@stored
@dataclass(frozen=True, eq=False)
class Settings:
    """`y = (x - xoffset) * gain + yoffset`, each of them a column. MATLAB calls it `ps`."""

    xoffset: Array
    gain: Array
    yoffset: Array

    def apply(self, x: ArrayLike) -> Array:
        return self._line().apply(matrix(x, "x", len(self.gain)).T).T.reshape(np.shape(x))

    def reverse(self, y: ArrayLike) -> Array:
        return self._line().reverse(matrix(y, "y", len(self.gain)).T).T.reshape(np.shape(y))

    def _line(self) -> Line:
        """The core's scaler, which takes a row for each sample where MATLAB has a column."""
        return Line(self.xoffset[:, 0], self.gain[:, 0], self.yoffset[:, 0])


@dataclass(frozen=True, eq=False)
class RangeSettings(Settings):
    xmin: Array
    xmax: Array
    ymin: float
    ymax: float


@dataclass(frozen=True, eq=False)
class DeviationSettings(Settings):
    xmean: Array
    xstd: Array
    ymean: float
    ystd: float


def _offsets_and_gain(
    origin: Array, span: Array, base: float, size: float
) -> tuple[Array, Array, Array]:
    """The settings that take `origin` to `base` and `span` to `size`, in the rows that vary."""
    varies = span > 0
    return origin * varies, size / np.where(varies, span, size), base * varies


def minmax(p: ArrayLike) -> Array:
    """Each row's least and greatest value, as two columns."""
    values = matrix(p, "p")
    if not values.size:
        raise ValueError("p has no values")
    return np.column_stack([np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)])


def _bounds(x: ArrayLike) -> tuple[Array, Array]:
    ranges = minmax(x)
    if not (finite := np.isfinite(ranges).all(axis=1)).all():
        raise ValueError(f"row {finite.argmin()} has an infinite value, or none but NaN")
    return ranges[:, :1], ranges[:, 1:]


def _range_settings(low: Array, high: Array, ymin: float = -1, ymax: float = 1) -> RangeSettings:
    checks.number(ymax, "ymax", above=checks.number(ymin, "ymin"))
    return RangeSettings(
        *_offsets_and_gain(low, high - low, ymin, ymax - ymin), low, high, ymin, ymax
    )


def _apply_or_reverse(command: str, x: Any, settings: Any) -> Array:
    if not isinstance(settings, Settings):
        raise TypeError(f"{command!r} takes the values, and the settings that came with them")
    return checks.choice(
        command, "the command", {"apply": settings.apply, "reverse": settings.reverse}
    )(x)


def mapminmax(x: Any, ymin: Any = -1, ymax: Any = 1) -> Any:
    """`y, ps = mapminmax(x)`; then `mapminmax("apply", x, ps)` or `mapminmax("reverse", y, ps)`."""
    if isinstance(x, str):
        return _apply_or_reverse(x, ymin, ymax)
    low, high = _bounds(x)
    settings = _range_settings(low, high, ymin, ymax)
    return settings.apply(x), settings


def mapstd(x: Any, ymean: Any = 0, ystd: Any = 1) -> Any:
    """As `mapminmax`, to a mean and a standard deviation (with the divisor N - 1)."""
    if isinstance(x, str):
        return _apply_or_reverse(x, ymean, ystd)
    settings = _deviation_settings(x, ymean, ystd)
    return settings.apply(x), settings


def _deviation_settings(x: ArrayLike, ymean: float = 0, ystd: float = 1) -> DeviationSettings:
    (low, high), fitted = _bounds(x), ZScoreScaler().fit(matrix(x, "x").T)
    mean, deviation = fitted.origin[:, None], fitted.unit[:, None] * (high > low)
    goal = checks.number(ymean, "ymean"), checks.number(ystd, "ystd", above=0)
    return DeviationSettings(*_offsets_and_gain(mean, deviation, *goal), mean, deviation, *goal)


def _settings_from_bounds(least: Any, most: Any) -> RangeSettings:
    low, high = (
        checks.finite(checks.numbers(each, "the bounds"), "bounds", np.float64).reshape(-1, 1)
        for each in (least, most)
    )
    if low.shape != high.shape or (low > high).any():
        raise ValueError("each row needs a minimum, and then a maximum that is no smaller")
    if (low == high).any():
        warnings.warn("a row whose minimum equals its maximum is left unchanged", stacklevel=3)
    return _range_settings(low, high)


def premnmx(p: ArrayLike, t: ArrayLike | None = None) -> tuple[Array, ...]:
    """`pn, minp, maxp`, with each row from -1 to 1; and then `tn, mint, maxt` if `t` is given."""
    results: list[Array] = []
    for values in (p,) if t is None else (p, t):
        bounds = _bounds(values)
        results += _settings_from_bounds(*bounds).apply(values), *bounds
    return tuple(results)


def tramnmx(p: ArrayLike, minp: ArrayLike, maxp: ArrayLike) -> Array:
    """Scale by the bounds that `premnmx` found. Nothing is clipped."""
    return _settings_from_bounds(minp, maxp).apply(p)


def postmnmx(pn: ArrayLike, minp: ArrayLike, maxp: ArrayLike, *targets: ArrayLike) -> Any:
    """Undo `premnmx`: `p`, or `p, t` if `tn, mint, maxt` follow."""
    if len(targets) not in (0, 3):
        raise TypeError(f"postmnmx takes 3 or 6 arguments, got {3 + len(targets)}")
    p = _settings_from_bounds(minp, maxp).reverse(pn)
    return (p, _settings_from_bounds(*targets[1:]).reverse(targets[0])) if targets else p


PROCESSES: Mapping[str, Any] = {
    "removeconstantrows": None,
    "mapminmax": lambda x: _range_settings(*_bounds(x)),
    "mapstd": _deviation_settings,
}


@stored
@dataclass(frozen=True, eq=False)
class Processing:
    """A network's own scaling of its inputs or targets: some rows kept, and one line for each."""

    names: tuple[str, ...]
    kept: Array
    line: Settings
    constants: Array  # a column with the values of the rows left out, and zero for the others

    @classmethod
    def fitted(cls, names: tuple[str, ...], x: Array) -> Processing:
        low, high = _bounds(x)
        varies = (high > low)[:, 0] | ("removeconstantrows" not in names)
        if not varies.any():
            raise ValueError("every row is constant; each column must be one of several samples")
        # Each scaling undoes any before it, so only the last one counts.
        scalings = [PROCESSES[name] for name in names if PROCESSES[name]]
        zeros = np.zeros((np.count_nonzero(varies), 1))
        kept = x if varies.all() else x[varies]
        line = scalings[-1](kept) if scalings else Settings(zeros, zeros + 1, zeros)
        return cls(names, np.flatnonzero(varies), line, low * ~varies[:, None])

    def __deepcopy__(self, memo: object) -> Processing:
        return self  # it never changes, and `train` copies the whole network at every call

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_scaler"}

    @cached_property
    def _scaler(self) -> Line:
        return self.line._line()

    def apply(self, x: Array) -> Array:
        if not self.names:
            return x
        return self._scaler.apply((x if len(x) == len(self.kept) else x[self.kept]).T).T

    def reverse(self, y: Array) -> Array:
        if not self.names:
            return y
        kept = self._scaler.reverse(y.T).T
        if len(self.constants) == len(self.kept):
            return kept
        x = self.constants.repeat(y.shape[1], axis=1)
        x[self.kept] = kept
        return x
