"""Encoders: categories to rows of numbers, and a network's outputs back to categories."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import repeat
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from encogpy.base import checks, chunks
from encogpy.base.arrays import Floats
from encogpy.migrations import stored

MAX_CATEGORIES = 1_000  # wherever a table has a row and a column for each

Encoding = Literal["one-hot", "binary", "equilateral", "ordinal"]


@stored
class Encoder(ABC):
    """A row of numbers between ``low`` and ``high`` for each category.

    Categories are numbered in the order declared. If none are declared, ``fit`` finds them and
    sorts them. The list of categories and the two bounds are the whole state.
    """

    def __init__(
        self, categories: Iterable[Any] | None = None, *, low: float = 0.0, high: float = 1.0
    ) -> None:
        self.low, self.high = checks.interval(low, high)
        self.declared = categories is not None
        self.categories = [] if categories is None else _checked(_listed(categories))

    def fit(self, values: Iterable[Any]) -> Self:
        """Find the categories among the values, unless they were declared."""
        if not self.declared:
            distinct = _checked(list(set(_listed(values))))
            self.categories = sorted(distinct, key=lambda value: (isinstance(value, str), value))
        return self

    @property
    def codes(self) -> Floats:
        """The row of numbers for each category."""
        return self.low + (self.high - self.low) * self._unit_codes(self._count)

    @property
    def _count(self) -> int:
        if not self.categories:
            raise ValueError(f"this {type(self).__name__} has no categories: declare or fit them")
        return len(self.categories)

    @property
    def width(self) -> int:
        """How many numbers stand for one category."""
        return int(self._unit_codes(self._count).shape[1])

    def transform(self, values: Iterable[Any]) -> Floats:
        """A row of numbers for each value. An unknown value is an error."""
        listed = _listed(values)
        numbers = dict(zip(self.categories, range(self._count), strict=True))
        places = np.fromiter(map(numbers.get, listed, repeat(-1)), np.intp, len(listed))
        if np.any(places < 0):
            row = int(places.argmin())
            raise ValueError(f"{listed[row]!r} in row {row} is not one of the categories")
        return self._encode(places)

    def fit_transform(self, values: Iterable[Any]) -> Floats:
        """Fit to the values and encode them."""
        listed = _listed(values)
        return self.fit(listed).transform(listed)

    def inverse(self, outputs: ArrayLike) -> NDArray[Any]:
        """The category whose code is nearest each row; for one-hot, the largest output wins."""
        width, rows = self.width, checks.floats(outputs, "the outputs")
        if rows.ndim not in (1, 2) or rows.shape[-1] != width:
            raise ValueError(f"expected rows of {width} outputs, got shape {rows.shape}")
        if not np.isfinite(rows).all():
            raise ValueError("the outputs hold NaN or infinity")
        mixed = len({isinstance(category, str) for category in self.categories}) > 1
        return np.array(self.categories, dtype=object if mixed else None)[self._nearest(rows)]

    def _encode(self, places: NDArray[np.intp]) -> Floats:
        return self.codes.take(places, axis=0)

    def _nearest(self, rows: Floats) -> NDArray[np.intp]:
        codes = self.codes
        halves, table = (codes**2).sum(axis=1) / 2, np.atleast_2d(rows)
        size = chunks.rows_within(4 * chunks.CACHE_VALUES, len(codes))
        blocks = (table[part] for part in chunks.slices(max(len(table), 1), size))
        nearest = [(block @ codes.T - halves).argmax(axis=1) for block in blocks]
        return np.concatenate(nearest).reshape(rows.shape[:-1])

    @staticmethod
    @abstractmethod
    def _unit_codes(count: int) -> Floats:
        """The codes of that many categories, within 0..1."""


class OneHotEncoder(Encoder):
    """One number for each category: ``high`` for its own, ``low`` for the rest."""

    @property
    def width(self) -> int:
        return self._count

    def _encode(self, places: NDArray[np.intp]) -> Floats:
        rows = np.zeros((len(places), self._count))  # whose pages cost nothing until they are used
        if self.low:
            rows[:] = self.low
        rows[np.arange(len(places)), places] = self.low + (self.high - self.low)
        return rows

    @staticmethod
    def _unit_codes(count: int) -> Floats:
        return np.eye(count)

    def _nearest(self, rows: Floats) -> NDArray[np.intp]:
        return np.asarray(rows.argmax(axis=-1))


class BinaryEncoder(Encoder):
    """The category's number in ``ceil(log2 k)`` bits, the most significant first."""

    @staticmethod
    def _unit_codes(count: int) -> Floats:
        shifts = np.arange((count - 1).bit_length())[::-1]
        return (np.arange(count)[:, None] >> shifts & 1).astype(np.float64)


class EquilateralEncoder(Encoder):
    """k - 1 numbers, the corners of a regular simplex, so all categories are equally far apart.

    The corners are Encog's, after Masters, *Practical Neural Network Recipes in C++* (1993).
    """

    @staticmethod
    def _unit_codes(count: int) -> Floats:
        if count > MAX_CATEGORIES:
            raise ValueError(
                f"equilateral codes take at most {MAX_CATEGORIES:,} categories, got {count:,}: "
                "use binary codes"
            )
        # Corner k lies on a new axis. The earlier ones step back 1/k along it, and shrink on the
        # earlier axes to stay on the unit sphere.
        k = np.arange(1, count)
        corner = np.arange(count)[:, None]
        shrink = np.sqrt(k * count / ((k + 1) * (count - 1)))
        corners: Floats = np.select([corner < k, corner == k], [-1 / k, 1.0]) * shrink
        return (corners + 1) / 2


class OrdinalEncoder(Encoder):
    """One number, in even steps from ``low`` for the first category to ``high`` for the last."""

    @staticmethod
    def _unit_codes(count: int) -> Floats:
        return np.linspace(0.0, 1.0, count)[:, None]


ENCODERS: dict[str, type[Encoder]] = {
    "one-hot": OneHotEncoder,
    "binary": BinaryEncoder,
    "equilateral": EquilateralEncoder,
    "ordinal": OrdinalEncoder,
}


def _listed(values: Iterable[Any]) -> list[Any]:
    if not hasattr(values, "__array__"):
        return list(values)
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"expected one column of categories, got shape {array.shape}")
    return array.tolist()


def _checked(categories: list[Any]) -> list[Any]:
    if not categories:
        raise ValueError("expected at least one category")
    if len(set(categories)) < len(categories):
        raise ValueError("a category is declared twice")
    if any(category is None or category != category for category in categories):
        raise ValueError("None or NaN cannot be a category: give missing values a label")
    return categories
