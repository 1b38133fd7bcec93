"""The learners of a DistanceNetwork."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from encogpy.base import checks
from encogpy.compat.aforge.learner import Learner, clamped
from encogpy.compat.aforge.networks import DistanceNetwork
from encogpy.logic import competition
from encogpy.logic.grid import Grid, Neighborhood, neighborhood_on, neighborhood_on_ring
from encogpy.migrations import stored
from encogpy.plan.maps import Form, Metric
from encogpy.training.maps import updates

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@stored
class _MapLearner(Learner):
    """Neurons move towards each sample by a Gaussian of their distance from its winner."""

    __slots__ = ("_network", "_radius", "_reach")
    _widest: ClassVar[float]
    _reach: Neighborhood

    def __init__(self, network: DistanceNetwork, radius: float) -> None:
        if not isinstance(network, DistanceNetwork):
            raise TypeError(
                f"{type(self).__name__} needs a DistanceNetwork, got {type(network).__name__}"
            )
        self._network, self._rate, self._radius = network, 0.1, radius

    @property
    def learning_radius(self) -> float:
        """At zero, only the winner moves."""
        return self._radius

    @learning_radius.setter
    def learning_radius(self, value: float) -> None:
        self._radius = clamped(value, "learning_radius", self._widest)

    def run(self, input: ArrayLike) -> float:
        """Learn from one sample. Returns the neurons' distances, each times its share, summed."""
        network = self._network
        distances, winner = network.compute(input), network.get_winner()
        codebook = network.layers[0].weights
        if not math.isfinite(distances[winner]):
            checks.finite(codebook, "weights", np.float64)
        updates.step(codebook, input, winner, self._rate, self._radius, self._reach)
        return float(self._reach.shares(winner, self._radius) @ distances)

    def run_epoch(self, input: ArrayLike) -> float:
        """Learn from the samples, in their order. Returns the sum of their errors."""
        codebook = checks.finite(self._network.layers[0].weights, "weights", np.float64)
        rows = competition.as_rows(input, "input", codebook)
        if (count := len(rows) - 1) < 0:
            return 0.0
        steps = np.arange(count), np.full(count, self._rate), np.full(count, self._radius)
        errors = updates.Distances()
        updates.online(
            *(codebook, rows, *steps, self._reach, Metric.MANHATTAN),
            exact_ties=True,
            distortion=True,
            seen=errors,
        )
        # The last sample goes through `run`, which leaves its output and winner on the network.
        return errors.sum + self.run(rows[-1])


class SOMLearning(_MapLearner):
    """Neuron j sits at (j mod width, j div width). Without sizes, the map is square."""

    __slots__ = ()
    _widest = 1e100

    def __init__(
        self, network: DistanceNetwork, width: int | None = None, height: int | None = None
    ) -> None:
        super().__init__(network, 7.0)
        count = len(network.layers[0].neurons)
        if width is None and height is None:
            width = height = math.isqrt(count)
            if width * height != count:
                raise ValueError(f"{count} neurons make no square; give a width and a height")
        grid = Grid(checks.whole_number(height, "height"), checks.whole_number(width, "width"))
        if grid.units != count:
            raise ValueError(f"a map of {width} by {height} does not hold {count} neurons")
        self._reach = neighborhood_on(grid, Form.GAUSSIAN)


class ElasticNetworkLearning(_MapLearner):
    """The neurons form a ring of diameter 1, and `learning_radius` is held between 0 and 1."""

    __slots__ = ()
    _widest = 1.0

    def __init__(self, network: DistanceNetwork) -> None:
        super().__init__(network, 0.5)
        self._reach = neighborhood_on_ring(len(network.layers[0].neurons), Form.GAUSSIAN)
