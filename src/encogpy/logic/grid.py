"""The grid on which a map's units lie."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from encogpy.backends.maps.neighborhoods import Neighborhood as Neighborhood
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.graph.structure import Property
from encogpy.migrations import stored
from encogpy.plan.limits import MAX_NEURONS
from encogpy.plan.maps import Form

_PROPERTIES = ("GRID_ROWS", "GRID_COLUMNS", "TOPOLOGY", "TOROIDAL")


@stored
@dataclass(frozen=True)
class Grid:
    """Units in rows, one apart and numbered row by row. A line is a grid of one row.

    On a hexagonal grid the odd rows are set half a unit to the right. On a toroidal one the
    opposite edges meet, and distances take the shorter way round.
    """

    rows: int
    columns: int
    topology: str = "rectangular"
    toroidal: bool = False

    def __post_init__(self) -> None:
        vars(self).update(
            rows=checks.whole_number(self.rows, "the grid's rows"),
            columns=checks.whole_number(self.columns, "the grid's columns"),
            topology=checks.one_of(self.topology, "topology", "rectangular", "hexagonal"),
            toroidal=checks.flag(self.toroidal, "toroidal"),
        )
        checks.whole_number(self.units, "the number of units", most=MAX_NEURONS)
        if self.toroidal and self.is_hexagonal and self.rows % 2 and self.rows > 1:
            raise ValueError(
                f"a toroidal hexagonal grid needs an even number of rows, got {self.rows}"
            )

    @classmethod
    def from_properties(cls, properties: Mapping[str, Property]) -> Grid:
        for name in _PROPERTIES:
            if name not in properties:
                raise ValueError(f"the map has no property {name!r}, which its grid needs")
        return _shared_grid(*(properties[name] for name in _PROPERTIES))

    def to_properties(self) -> dict[str, Property]:
        return dict(zip(_PROPERTIES, (*self.shape, self.topology, self.toroidal), strict=True))

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def units(self) -> int:
        return self.rows * self.columns

    @property
    def is_hexagonal(self) -> bool:
        return self.topology == "hexagonal"

    @property
    def positions(self) -> Array:
        """Each unit's x and y in the plane, as (units, 2)."""
        row, column = np.divmod(np.arange(self.units), self.columns)
        if self.is_hexagonal:
            return np.column_stack([column + row % 2 / 2, row * np.sqrt(0.75)])
        return np.column_stack([column, row]).astype(np.float64)

    @cached_property
    def down(self) -> Array:
        """The squared vertical distance to a unit k rows on, at `[rows - 1 + k]`."""
        steps = np.arange(1.0 - self.rows, self.rows)
        return _read_only(
            self._shortest(steps, self.rows) ** 2 * (0.75 if self.is_hexagonal else 1)
        )

    @cached_property
    def across(self) -> Array:
        """The squared horizontal distance to a unit k columns on, at `[1 + s, columns - 1 + k]`.

        s is 1 from an even row to an odd one, -1 from odd to even, and else 0.
        """
        shifts = np.array([[-0.5], [0], [0.5]]) * self.is_hexagonal
        steps = np.arange(1 - self.columns, self.columns) + shifts
        return _read_only(self._shortest(steps, self.columns) ** 2)

    def _shortest(self, steps: Array, length: int) -> Array:
        return np.minimum(abs(steps), length - abs(steps)) if self.toroidal else steps

    def squared_distances(self, first: Array, second: Array) -> Array:
        """On the grid, between the units with these numbers, pair by pair."""
        (row, column), (to_row, to_column) = (np.divmod(u, self.columns) for u in (first, second))
        across = self.across[1 + to_row % 2 - row % 2, self.columns - 1 + to_column - column]
        return across + self.down[self.rows - 1 + to_row - row]

    def are_adjacent(self, first: Array, second: Array) -> Array:
        """Whether two units touch: a rectangular unit touches eight others, a hexagonal one six."""
        return (self.squared_distances(first, second) <= 2) & (first != second)

    def adjacent_pairs(self) -> tuple[Array, Array]:
        """Every unit and unit that it touches, in order, as two arrays of unit numbers."""
        units = np.arange(self.units)
        grid = units.reshape(self.shape)
        around = [np.roll(grid, shift, (0, 1)).ravel() for shift in product((-1, 0, 1), repeat=2)]
        first, second = np.divmod(np.unique(units * self.units + around), self.units)
        touching = self.are_adjacent(first, second)
        return first[touching], second[touching]


def neighborhood_on(
    grid: Grid, form: Form, *, mirrored: bool = False, by_columns: bool = False
) -> Neighborhood:
    """That form of neighbourhood on the grid.

    If `mirrored`, a hexagonal grid's odd rows are set to the left. If `by_columns`, the units are
    numbered down the columns.
    """
    across = grid.across[::-1].copy() if mirrored else grid.across
    return Neighborhood(grid.down, across, form, by_columns)


def neighborhood_on_ring(units: int, form: Form) -> Neighborhood:
    """For units evenly spaced round a circle of diameter 1, with distances straight across it."""
    squares = np.sin(np.pi * np.arange(1 - units, units) / units) ** 2
    return Neighborhood(np.zeros(1), np.tile(squares, (3, 1)), form)


# A grid never changes, so maps of one shape share it and its tables.
_shared_grid = lru_cache(maxsize=16, typed=True)(Grid)


def _read_only(table: Array) -> Array:
    table.flags.writeable = False
    return table
