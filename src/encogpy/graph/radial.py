"""The layer of radial basis functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing, distance
from encogpy.backends.numpy.propagation.radial import basis
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.graph.layers import Layer, LinkParts
from encogpy.graph.parts import Parameter, assign
from encogpy.graph.randomizers import Fan, Randomizer
from encogpy.graph.synapses import DirectSynapse, Synapse
from encogpy.plan.formula import RADIAL_FUNCTIONS, Basis

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike


class RadialBasisFunctionLayer(Layer):
    """Each neuron answers to the distance r between its centre and what a direct synapse brings.

    With width w, peak p and q = r² / 2w², `function` is one of "gaussian", p exp(-q);
    "mexican_hat", p (1 - q) exp(-q / 2); "multiquadric", p sqrt(r² + w²); and
    "inverse_multiquadric", p / sqrt(r² + w²).

    `frozen` has a row for the widths and one for the peaks, which start frozen because the next
    layer's weights do their job. The centres are frozen through the synapse that feeds the layer.
    """

    is_radial = True
    _incoming: Sequence[Synapse] = ()  # held here, so that the centres outlive the network

    def __init__(
        self, neuron_count: int, function: str = "gaussian", *, name: str | None = None
    ) -> None:
        super().__init__(neuron_count, "linear", False, name)
        self._shapes = Parameter()
        self._basis = Basis(checks.one_of(function, "function", *RADIAL_FUNCTIONS))

    @property
    def basis(self) -> Basis:
        return self._basis

    @property
    def function(self) -> str:
        return self._basis.function

    @function.setter
    def function(self, function: str) -> None:
        self._edit(_basis=Basis(checks.one_of(function, "function", *RADIAL_FUNCTIONS)))

    def _refuse(self, _: object) -> NoReturn:
        raise ValueError("a radial basis layer has a function, but no activation or thresholds")

    activation = Layer.activation.setter(_refuse)  # type: ignore[attr-defined]
    threshold = Layer.threshold.setter(_refuse)  # type: ignore[attr-defined]

    @property
    def weight_count(self) -> int:
        return 2 * self.neuron_count

    def parameters(self) -> list[Parameter]:
        known = self._shapes.values.shape[-1]
        shape = 2, self.neuron_count
        self._shapes.fit(shape, lambda: np.ones(shape)).frozen[1, known:] = True
        return [self._shapes]

    @property
    def synapse(self) -> DirectSynapse:
        """The direct synapse that feeds the layer, and holds its centres."""
        feeds = self._incoming
        if len(feeds) != 1 or not isinstance(feeds[0], DirectSynapse):
            raise ValueError(f"{self!r} must be in a network, fed by one direct synapse alone")
        return feeds[0]

    @property
    def centers(self) -> Array:
        """A row for each neuron, as a live view."""
        return self.synapse.parameters()[0].values.T

    @centers.setter
    def centers(self, values: ArrayLike) -> None:
        assign(self.centers, values, "centers")

    @property
    def widths(self) -> Array:
        """One for each neuron, as a live view. Their signs have no effect."""
        return self.parameters()[0].values[0]

    @widths.setter
    def widths(self, values: ArrayLike) -> None:
        if not checks.numbers(values, "widths").all():
            raise ValueError("widths must not be zero")
        assign(self.widths, values, "widths")

    @property
    def peaks(self) -> Array:
        """One for each neuron, as a live view."""
        return self.parameters()[0].values[1]

    @peaks.setter
    def peaks(self, values: ArrayLike) -> None:
        assign(self.peaks, values, "peaks")

    def compute(self, sums: ArrayLike) -> Array:
        """The layer's values, given what its synapse brings, for one row or many."""
        x = checks.row_or_rows(sums, "inputs", self.centers.shape[1]).astype(np.float64)
        size = self.neuron_count
        squares = distance.forward(Crossing(None, [np.atleast_2d(x)], self.centers.T, size))
        values = self.peaks * basis(self.function, squares, self.widths)[0]
        return values if x.ndim == 2 else values[0]

    def links(self, incoming: Sequence[Synapse]) -> list[LinkParts]:
        return super().links([self.synapse])

    def place(self, index: int | None, incoming: Sequence[Synapse]) -> None:
        super().place(index, incoming)
        self._incoming = incoming

    def draw(self, randomizer: Randomizer, rng: Generator, fan: Fan) -> Array:
        """Centres anywhere in [-1, 1], and widths and peaks of 1."""
        return np.vstack([rng.uniform(-1, 1, (fan.inputs, fan.size)), np.ones((2, fan.size))])

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_incoming": ()}

    def _arguments(self) -> list[str]:
        return [str(self.neuron_count), repr(self.function)]
