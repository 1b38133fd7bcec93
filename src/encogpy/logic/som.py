"""Self-organising maps."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends.maps import search
from encogpy.base import checks, cluster
from encogpy.base.arrays import Array
from encogpy.graph.parts import assign
from encogpy.graph.structure import TAG_INPUT, TAG_OUTPUT
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.feedforward import FeedforwardLogic
from encogpy.logic.grid import Grid

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class SOMLogic(FeedforwardLogic):
    """A map: each output neuron is a unit on a grid, and its weights are a point among the data.

    A row's winner is the nearest unit, the lowest on a tie. NaN in a row is a missing value, and
    is left out of its distances. `compute` is the plain product of rows and weights, as in Encog.
    """

    @property
    def synapse(self) -> WeightedSynapse:
        return self.structure.sole_synapse(TAG_INPUT, TAG_OUTPUT)

    @property
    def codebook(self) -> Array:
        """Each unit's point, as (units, inputs). A live view of the network's weights."""
        return self.synapse.weights.T

    @codebook.setter
    def codebook(self, values: ArrayLike) -> None:
        assign(self.codebook, values, "codebook")

    @property
    def grid(self) -> Grid:
        """The grid that the network's properties describe."""
        return self._fitting(Grid.from_properties(self.structure.properties))

    @grid.setter
    def grid(self, grid: Grid) -> None:
        if not isinstance(grid, Grid):
            raise TypeError(f"grid must be a Grid, like Grid(10, 15), got {grid!r}")
        self.structure.properties.update(self._fitting(grid).to_properties())

    def _fitting(self, grid: Grid) -> Grid:
        if grid.units != (units := len(self.codebook)):
            raise ValueError(f"a {grid.rows} by {grid.columns} grid does not hold {units} units")
        return grid

    def winner(self, rows: ArrayLike) -> Any:
        """The number of the nearest unit: an int for one row (1-D), an array for many (2-D).

        A Dask array gives a lazy one, for the codebook as it is now.
        """
        return self._nearest(rows, 0)

    def winner_distance(self, rows: ArrayLike) -> Any:
        """How far one row, or each of many, is from its winner."""
        return self._nearest(rows, 1)

    def _nearest(self, rows: ArrayLike, which: int) -> Any:
        """The winners (0) or the distances (1)."""
        codebook = self.codebook
        if cluster.is_dask(rows):
            lazy = cluster.table(rows, "rows", codebook.shape[1], checks.row_or_rows)
            find = partial(_nearest, which, codebook)
            return cluster.lazily(find, lazy, (np.intp, np.float64)[which], ())
        values = checks.row_or_rows(rows, "rows", codebook.shape[1])
        if values.ndim == 2:
            return search.nearest(codebook, values)[which]
        return search.nearest(codebook, values[None])[which].item()

    def quantization_error(self, rows: ArrayLike) -> float:
        """The mean distance from a row to its winner."""
        values = self._some(rows)
        return cluster.total(partial(_distance_sum, self.codebook), values) / len(values)

    def topographic_error(self, rows: ArrayLike) -> float:
        """The share of rows whose two nearest units do not touch on the grid."""
        grid, values = self.grid, self._some(rows)
        if grid.units == 1:
            raise ValueError("a map of one unit has no topographic error")
        return cluster.total(partial(topographic_misses, grid, self.codebook), values) / len(values)

    def u_matrix(self) -> Array:
        """Each unit's mean distance to those that it touches, in the grid's shape."""
        return u_matrix(self.grid, checks.finite(self.codebook, "codebook", np.float64))

    def hit_counts(self, rows: ArrayLike) -> Array:
        """How many rows each unit wins, in the grid's shape."""
        shape = self.grid.shape
        return cluster.total(partial(_hits, self.codebook), self._table(rows)).reshape(shape)

    def unit_labels(self, rows: ArrayLike, labels: ArrayLike) -> Array:
        """The commonest label among the rows that each unit wins, in the grid's shape.

        A tie goes to the label that sorts first. A unit that wins no row takes the label of the
        nearest unit that does, so `unit_labels(...).flat[winner(rows)]` classifies any row.
        """
        grid, values = self.grid, self._some(rows)
        names, codes = _coded(labels, len(values))
        winners = np.asarray(self.winner(values))
        pairs, votes = np.unique(winners * len(names) + codes, return_counts=True)
        units, codes = np.divmod(pairs[np.argsort(-votes, kind="stable")], len(names))
        winning, commonest = np.unique(units, return_index=True)
        sources = search.nearest_among(self.codebook, winning)
        return names[codes[commonest][sources]].reshape(grid.shape)

    def _table(self, rows: ArrayLike) -> Array:
        table = cluster.table if cluster.is_dask(rows) else checks.table
        return table(rows, "rows", self.codebook.shape[1])

    def _some(self, rows: ArrayLike) -> Array:
        if not len(values := self._table(rows)):
            raise ValueError("there are no rows to measure")
        return values


def quantize(codebook: Array, rows: Array) -> tuple[Array, Array]:
    """Each row's nearest unit by Euclidean distance, and that distance."""
    return search.nearest(codebook, rows)


def topographic_misses(
    grid: Grid, codebook: Array, rows: Array, places: Array | None = None
) -> int:
    """How many rows have two nearest units that do not touch.

    `places` holds each unit's number on the grid, if the codebook is in another order.
    """
    misses = 0
    for _, two, _ in search.searched(codebook, rows, ranks=2):
        first, second = (two if places is None else places[two]).T
        misses += int(np.count_nonzero(~grid.are_adjacent(first, second)))
    return misses


def u_matrix(grid: Grid, codebook: Array, *, mean: bool = True) -> Array:
    """Each unit's mean or summed distance to those that it touches, in the grid's shape."""
    first, second = grid.adjacent_pairs()
    totals: Array = np.bincount(first, _pair_distances(codebook, first, second), grid.units)
    if mean:
        totals = totals / np.bincount(first, minlength=grid.units).clip(min=1)
    return totals.reshape(grid.shape)


def _pair_distances(codebook: Array, first: Array, second: Array) -> Array:
    """Reads the codebook in the order of its memory: a network's lies input by input."""
    if codebook.flags.c_contiguous:
        return np.linalg.norm(codebook[first] - codebook[second], axis=1)
    squares = np.zeros(len(first))
    for weights in codebook.T:
        squares += (weights[first] - weights[second]) ** 2
    return np.sqrt(squares)


def _nearest(which: int, codebook: Array, rows: Array) -> Array:
    return search.nearest(codebook, rows)[which]


def _distance_sum(codebook: Array, rows: Array) -> float:
    return sum(float(distances.sum()) for _, _, distances in search.searched(codebook, rows))


def _hits(codebook: Array, rows: Array) -> Array:
    hits = np.zeros(len(codebook), np.intp)
    for _, winners, _ in search.searched(codebook, rows):
        hits += np.bincount(winners[:, 0], minlength=len(codebook))
    return hits


def _coded(labels: ArrayLike, count: int) -> tuple[Array, Array]:
    """The distinct labels, and each row's place among them."""
    given = np.asarray(labels)
    if given.shape != (count,):
        raise ValueError(f"labels must have shape ({count},), one for each row, got {given.shape}")
    # Text hides a NaN in a list by turning it into "nan", so look at the labels as they came.
    if given.dtype.kind in "OU" and not isinstance(labels, np.ndarray):
        given = np.asarray(labels, object)
    try:
        names, codes = np.unique(given, return_inverse=True)
    except TypeError:
        raise TypeError("labels must be all text or all numbers, with none missing") from None
    if any(name is None or name != name for name in names):
        raise ValueError("labels must have none missing; leave out the rows that have no label")
    return names, codes
