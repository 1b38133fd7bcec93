"""MiniSom's class: its arguments, positions and numbering, over the core's map functions."""

from __future__ import annotations

import math
import operator
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks, chunks
from encogpy.base.arrays import Array
from encogpy.base.progress import Progress
from encogpy.compat.minisom.options import FORMS, METRICS, RATE_DECAYS, SIGMA_DECAYS
from encogpy.logic import competition
from encogpy.logic.grid import Grid, neighborhood_on
from encogpy.logic.som import quantize, topographic_misses, u_matrix
from encogpy.migrations import stored
from encogpy.plan.maps import Form
from encogpy.training.maps import starts, updates

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Position = tuple[int, int]

_LARGEST_WEIGHT = 1e150  # beyond it, squared distances would soon overflow


@stored
class MiniSom:
    """A map of `x` by `y` units for rows of `input_len` values, with MiniSom's arguments."""

    Y_HEX_CONV_FACTOR = 1.5 / math.sqrt(3)

    def __init__(
        self,
        x: int,
        y: int,
        input_len: int,
        sigma: float = 1,
        learning_rate: float = 0.5,
        decay_function: str | Callable[[float, int, int], float] = "asymptotic_decay",
        neighborhood_function: str = "gaussian",
        topology: str = "rectangular",
        activation_distance: str | Callable[[Array, Array], Array] = "euclidean",
        random_seed: int | None = None,
        sigma_decay_function: str = "asymptotic_decay",
    ) -> None:
        x, y = checks.whole_number(x, "x"), checks.whole_number(y, "y")
        # MiniSom's x runs along a row of the grid, and its units are numbered down the columns.
        self._grid = Grid(y, x, topology)
        self.topology, self._shape = self._grid.topology, (x, y)
        self._input_len = checks.whole_number(input_len, "input_len")
        self._sigma = checks.number(sigma, "sigma", above=0)
        self._learning_rate = checks.number(learning_rate, "learning_rate")
        self._rate_decay = _option(decay_function, "decay_function", RATE_DECAYS)
        self._sigma_decay = checks.choice(
            sigma_decay_function, "sigma_decay_function", SIGMA_DECAYS
        )
        self._metric = _option(activation_distance, "activation_distance", METRICS)
        form = checks.choice(neighborhood_function, "neighborhood_function", FORMS)
        # MiniSom lays these two forms on a rectangular grid, whatever the topology.
        is_square = form in (Form.SQUARE, Form.TRIANGLE)
        if self._grid.is_hexagonal and not is_square:
            # The last row is set to the left, so with an even number the grid is mirrored.
            self._reach = neighborhood_on(self._grid, form, mirrored=y % 2 == 0, by_columns=True)
        else:
            self._reach = neighborhood_on(Grid(x, y), form)
        if sigma > math.hypot(x, y):
            _warn("sigma might be too high: it is more than the map's diagonal")
        if is_square and (sigma % 1 or sigma < 1):
            _warn(f"sigma should be an integer >=1 for the {neighborhood_function} neighborhood")
        if form == Form.TRIANGLE and self._grid.is_hexagonal:
            _warn("the triangle neighborhood treats a hexagonal map as rectangular")
        self._random_generator = np.random.RandomState(random_seed)
        self._codebook = starts.random_directions(x * y, input_len, self._random_generator)

    @property
    def _weights(self) -> Array:
        """Private in MiniSom too, but it is how programs load weights of their own."""
        return self._codebook.reshape(*self._shape, -1)

    @_weights.setter
    def _weights(self, values: ArrayLike) -> None:
        array = checks.numbers(values, "weights")
        if array.shape != self._weights.shape:
            raise ValueError(f"weights must have shape {self._weights.shape}, got {array.shape}")
        weights = checks.finite(array, "weights", np.float64)
        self._codebook = weights.reshape(self._codebook.shape).copy()

    def get_weights(self) -> Array:
        """The weights as (x, y, input_len): a live view."""
        return self._weights

    def get_euclidean_coordinates(self) -> tuple[Array, Array]:
        """Where the units lie in the plane, as two (x, y) arrays."""
        across, down = np.indices(self._shape, np.float64)
        if self._grid.is_hexagonal:
            across[:, ::-2] -= 0.5
            down *= self.Y_HEX_CONV_FACTOR
        return across, down

    def convert_map_to_euclidean(self, xy: Position) -> tuple[Any, Any]:
        across, down = self.get_euclidean_coordinates()
        return across[xy], down[xy]

    def neighborhood(self, c: Position, sigma: float) -> Array:
        """Each unit's share of an update whose winner is at `c`."""
        return self._reach.shares(self._unit(c), sigma).reshape(self._shape)

    def activate(self, x: ArrayLike) -> Array:
        """Every unit's distance from the row."""
        row = competition.as_row(x, "x", self._codebook)
        if not callable(self._metric):
            return competition.distances(self._codebook, row, self._metric).reshape(self._shape)
        found = checks.numbers(self._metric(row, self._weights), "activation_distance's result")
        if found.shape != self._shape:
            raise ValueError(
                f"activation_distance must give shape {self._shape}, got {found.shape}"
            )
        return found

    def winner(self, x: ArrayLike) -> Position:
        """The position of the unit nearest to the row."""
        if callable(metric := self._metric):
            return divmod(int(self.activate(x).argmin()), self._shape[1])
        return divmod(competition.winner(self._codebook, x, metric), self._shape[1])

    def update(self, x: ArrayLike, win: Position, t: int, max_iteration: int) -> None:
        """Move the units around `win` towards the row, at time `t` of the decay."""
        rate = self._rate_decay(self._learning_rate, t, max_iteration)
        sigma = self._sigma_decay(self._sigma, t, max_iteration)
        if not math.isfinite(rate + sigma):
            raise ValueError(f"at t={t} the learning rate is {rate} and sigma is {sigma}")
        updates.step(self._codebook, x, self._unit(win), rate, sigma, self._reach)

    def random_weights_init(self, data: ArrayLike) -> None:
        """Put each unit on a random row."""
        rows = self._rows(data)
        self._codebook[:] = rows[self._random_generator.randint(len(rows), size=self._grid.units)]

    def pca_weights_init(self, data: ArrayLike) -> None:
        """Spread the units about the mean, from -1 to 1 along the first two principal axes."""
        rows = self._rows(data)
        if min(rows.shape) < 2:
            raise ValueError(f"PCA needs at least 2 rows and 2 features, got shape {rows.shape}")
        if 1 in self._shape:
            _warn("PCA initialization does not suit a map that is one unit wide")
        self._weights[:] = starts.principal_square(rows, self._shape)

    def train(
        self,
        data: ArrayLike,
        num_iteration: int,
        random_order: bool = False,
        verbose: bool = False,
        use_epochs: bool = False,
        fixed_points: Mapping[int, Position] | None = None,
    ) -> None:
        """Online training for `num_iteration` rows or, with `use_epochs`, passes over the rows.

        `fixed_points` gives some rows, by their numbers, a winner of your choice.
        """
        end, rows = checks.whole_number(num_iteration, "num_iteration"), self._rows(data)
        count, forced = len(rows), self._forced(fixed_points or {}, len(rows))
        steps = end * count if use_epochs else end
        cycle = np.arange(end) % count if random_order and not use_epochs else np.arange(count)
        if random_order:
            self._random_generator.shuffle(cycle)
        with Progress(steps, "MiniSom", bool(verbose)) as bar:
            for part in chunks.slices(steps, chunks.SCHEDULE_STEPS):
                times = np.arange(part.start, part.stop)
                order = cycle[times % len(cycle)]
                self._learn(
                    rows, order, times // count if use_epochs else times, end, forced[order]
                )
                bar.update(part.stop)
        if verbose:
            print(" quantization error:", self.quantization_error(rows))

    def _learn(self, rows: Array, order: Array, times: Array, end: int, forced: Array) -> None:
        before = self._codebook.copy()
        if callable(self._metric) or self._is_customised():
            for index, t, unit in zip(order.tolist(), times.tolist(), forced.tolist(), strict=True):
                win = self.winner(rows[index]) if unit < 0 else divmod(unit, self._shape[1])
                self.update(rows[index], win, t, end)
        else:
            steps = order, self._rates(times, end), self._sigma_decay(self._sigma, times, end)
            updates.online(
                *(self._codebook, rows, *steps, self._reach, self._metric),
                forced=forced,
                exact_ties=True,
            )
        if not max(self._codebook.max(), -self._codebook.min()) < _LARGEST_WEIGHT:
            self._codebook[:] = checks.finite(before, "weights", np.float64)
            raise FloatingPointError(
                "training diverged, so the weights were put back; lower learning_rate or sigma"
            )

    def _is_customised(self) -> bool:
        """Whether training must go through a subclass's own `winner` or `update`."""
        if _replaces(self, "neighborhood"):
            raise TypeError("neighborhood cannot be replaced; choose a neighborhood_function")
        return _replaces(self, "winner") or _replaces(self, "update")

    def _rates(self, times: Array, end: int) -> Array:
        if self._rate_decay in RATE_DECAYS.values():
            return self._rate_decay(self._learning_rate, times, end)
        rates = [self._rate_decay(self._learning_rate, t, end) for t in times.tolist()]
        return checks.finite(checks.numbers(rates, "rates"), "decay_function's rates", np.float64)

    def train_random(self, data: ArrayLike, num_iteration: int, verbose: bool = False) -> None:
        """Online training, in random order."""
        self.train(data, num_iteration, random_order=True, verbose=verbose)

    def train_batch(self, data: ArrayLike, num_iteration: int, verbose: bool = False) -> None:
        """Online training, in the rows' own order."""
        self.train(data, num_iteration, verbose=verbose)

    def train_batch_offline(
        self, data: ArrayLike, num_iteration: int, verbose: bool = False
    ) -> None:
        """Each pass moves every unit, by the learning rate, towards a weighted mean of rows."""
        end, rows = checks.whole_number(num_iteration, "num_iteration"), self._rows(data)
        codebook = self._codebook
        with Progress(end, "MiniSom", bool(verbose)) as bar:
            for t in range(end):
                (rate,) = self._rates(np.array([t]), end)
                sigma = self._sigma_decay(self._sigma, t, end)
                sums, counts = updates.tally(codebook, rows, self._winners(rows))
                updates.batch(codebook, sums, counts, self._reach, sigma, rate=rate)
                bar.update(t + 1)
        if verbose:
            print(f"Quantization Error: {self.quantization_error(rows):.4f}")

    def quantization(self, data: ArrayLike) -> Array:
        """The weights of each row's nearest unit, by Euclidean distance."""
        return self._codebook[quantize(self._codebook, self._rows(data))[0]]

    def quantization_error(self, data: ArrayLike) -> float:
        """The mean Euclidean distance from a row to its nearest unit."""
        return quantize(self._codebook, self._rows(data))[1].mean()

    def topographic_error(self, data: ArrayLike) -> float:
        """The share of rows whose two nearest units do not touch."""
        rows = self._rows(data)
        if self._grid.units == 1:
            _warn("a map of one unit has no topographic error")
            return math.nan
        misses = topographic_misses(self._grid, self._codebook, rows, self._grid_places())
        return np.float64(misses / len(rows))

    def distortion_measure(self, data: ArrayLike) -> float:
        """Every row's distance to every unit, weighted by the first neighbourhood and summed."""
        rows = self._rows(data)
        found = self._winners(rows)
        return competition.distortion(self._codebook, rows, found, self._reach, self._sigma)

    def distance_map(self, scaling: str = "sum") -> Array:
        """Each unit's "sum" or "mean" of distances to those around it, over the largest such."""
        by_mean = checks.choice(scaling, "scaling", {"sum": False, "mean": True})
        # MiniSom sets the odd rows to the right here, whatever its coordinates say.
        by_grid_rows = self._weights.swapaxes(0, 1).copy().reshape(self._codebook.shape)
        totals = u_matrix(self._grid, by_grid_rows, mean=by_mean).T.copy()
        with np.errstate(invalid="ignore"):
            return totals / totals.max()

    def activation_response(self, data: ArrayLike) -> Array:
        """How many rows each unit wins."""
        hits = np.bincount(self._winners(self._rows(data)), minlength=self._grid.units)
        return hits.reshape(self._shape).astype(np.float64)

    def win_map(self, data: Any, return_indices: bool = False) -> dict[Position, list[Any]]:
        """The rows that each unit wins, or their numbers."""
        found = self._winners(self._rows(data))
        rows = data if isinstance(data, Sequence) else np.asarray(data)
        return self._grouped(found, range(len(found)) if return_indices else rows)

    def labels_map(self, data: ArrayLike, labels: Any) -> dict[Position, Any]:
        """A Counter of the labels of the rows that each unit wins."""
        rows = self._rows(data)
        if len(rows) != len(labels):
            raise ValueError(f"data has {len(rows)} rows, but there are {len(labels)} labels")
        groups = self._grouped(self._winners(rows), labels)
        return defaultdict(list, {position: Counter(each) for position, each in groups.items()})

    def _grouped(self, units: Array, items: Any) -> dict[Position, list[Any]]:
        groups = defaultdict(list)
        for unit, item in zip(units.tolist(), items, strict=True):
            groups[unit].append(item)
        return defaultdict(list, {divmod(k, self._shape[1]): each for k, each in groups.items()})

    def _winners(self, rows: Array) -> Array:
        if self._is_customised() or callable(self._metric):
            return np.array([self._unit(self.winner(row)) for row in rows], np.intp)
        return competition.winners(self._codebook, rows, self._metric)

    def _rows(self, data: ArrayLike) -> Array:
        if not len(rows := competition.as_rows(data, "data", self._codebook)):
            raise ValueError("data has no rows")
        return rows

    def _unit(self, position: Position) -> int:
        (i, j), (x, y) = position, self._shape
        if not (0 <= i < x and 0 <= j < y):
            raise ValueError(f"position ({i}, {j}) is outside the {x} by {y} map")
        return operator.index(i) * y + operator.index(j)

    def _grid_places(self) -> Array:
        """Each unit's number on the grid, which is mirrored if it has an even number of rows."""
        places = np.arange(self._grid.units).reshape(self._grid.shape).T
        return places[:: 1 if self._grid.rows % 2 else -1].ravel()

    def _forced(self, fixed_points: Mapping[int, Position], count: int) -> Array:
        forced = np.full(count, -1, np.intp)
        for index, position in fixed_points.items():
            forced[checks.whole_number(index, "a fixed point's row", 0, count - 1)] = self._unit(
                position
            )
        return forced


def _option(value: Any, name: str, options: Mapping[str, Any]) -> Any:
    return value if callable(value) else checks.choice(value, name, options)


def _replaces(som: MiniSom, method: str) -> bool:
    return getattr(getattr(som, method), "__func__", None) is not getattr(MiniSom, method)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)
