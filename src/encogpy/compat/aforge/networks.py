"""The two networks, and the layers and neurons that are views of their weights."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.aforge.functions import activation_of, is_builtin
from encogpy.graph.parts import assign
from encogpy.logic import competition
from encogpy.migrations import stored
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.plan.maps import Metric

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike


@stored
class Neuron:
    """One neuron of a network. New weights are uniform in `rand_range`.

    They come from the network's `seed`, or else from `rand_generator` if you have set one.
    """

    rand_range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    rand_generator: ClassVar[Generator | None] = None

    __slots__ = ("_index", "_layer")

    def __init__(self, layer: Layer, index: int) -> None:
        self._layer, self._index = layer, index

    @property
    def inputs_count(self) -> int:
        return self._layer.inputs_count

    @property
    def weights(self) -> Array:
        """A live view."""
        return self._layer.weights[self._index]

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        assign(self.weights, values, "weights")

    @property
    def threshold(self) -> float:
        """What is added to the weighted sum."""
        return float(self._layer.thresholds[self._index])

    @threshold.setter
    def threshold(self, value: float) -> None:
        self._layer.thresholds[self._index] = checks.number(value, "threshold")

    def compute(self, input: ArrayLike) -> float:
        return float(self._layer.compute(input)[self._index])


@stored
class Layer:
    """`weights`, with a row for each neuron, and `thresholds` are live views of the network's."""

    __slots__ = ("_index", "_network", "neurons")

    def __init__(self, network: Network, index: int, size: int) -> None:
        self._network, self._index = network, index
        self.neurons = tuple(Neuron(self, place) for place in range(size))

    @property
    def weights(self) -> Array:
        return self._network._weights_of(self._index)

    @property
    def thresholds(self) -> Array:
        return self._network._thresholds_of(self._index)

    @property
    def inputs_count(self) -> int:
        return int(self.weights.shape[1])

    def compute(self, input: ArrayLike) -> Array:
        """The layer's outputs for one row of its own inputs."""
        row = competition.as_row(input, "input", self.weights)
        return self._network._compute_layer(self._index, row)


@stored
class Network(ABC):
    """`output` is the result of the last `compute`."""

    __slots__ = ("_rng", "inputs_count", "layers", "output")

    def __init__(self, inputs_count: int, sizes: list[int], seed: int | Generator | None) -> None:
        self.inputs_count = inputs_count
        self.layers = tuple(Layer(self, index, size) for index, size in enumerate(sizes))
        self.output: Array | None = None
        self._rng = None if seed is None else np.random.default_rng(seed)
        self.randomize()

    def _draw(self, *shape: int) -> Array:
        low, high = (checks.number(end, "rand_range") for end in Neuron.rand_range)
        rng = self._rng or np.random.default_rng(Neuron.rand_generator)
        return low + (high - low) * rng.random(shape)

    @abstractmethod
    def randomize(self) -> None:
        """Draw new weights."""

    @abstractmethod
    def _weights_of(self, layer: int) -> Array: ...

    def _thresholds_of(self, layer: int) -> Array:
        raise AttributeError(f"the neurons of a {type(self).__name__} have no threshold")

    @abstractmethod
    def _compute_layer(self, layer: int, row: Array) -> Array: ...


class ActivationNetwork(Network):
    """Layers of the given sizes, the last of them the output, all with one activation function."""

    __slots__ = ("_activation", "_function", "_network")

    def __init__(
        self,
        function: Any,
        inputs_count: int,
        *neurons_count: Any,
        seed: int | Generator | None = None,
    ) -> None:
        if len(neurons_count) == 1 and np.ndim(neurons_count[0]) == 1:
            neurons_count = tuple(neurons_count[0])
        if not neurons_count:
            raise ValueError("neurons_count must give the size of at least one layer")
        sizes = [checks.whole_number(size, "neurons_count") for size in neurons_count]
        self._network = FeedForwardPattern(
            input_count=checks.whole_number(inputs_count, "inputs_count"),
            hidden=sizes[:-1],
            output_count=sizes[-1],
        ).generate(seed=0)
        self.set_activation_function(function)
        super().__init__(inputs_count, sizes, seed)

    @property
    def network(self) -> BasicNetwork:
        """The encogpy network that holds the weights, to save, export or train in other ways."""
        if self._activation is not None and self._activation is not self._function.activation:
            self.set_activation_function(self._function)  # its alpha has been set since
        return self._network

    @property
    def activation_function(self) -> Any:
        return self._function

    def set_activation_function(self, function: Any) -> None:
        activation = activation_of(function)
        for layer in self._network.structure.layers[1:]:
            layer.activation = activation
        self._function, self._activation = function, activation if is_builtin(function) else None

    def compute(self, input: ArrayLike) -> Array:
        """The outputs for one row, or for each of many."""
        self.output = output = self.network.compute(input)
        return output

    def randomize(self) -> None:
        for layer in self.layers:
            drawn = self._draw(len(layer.neurons), layer.inputs_count + 1)
            layer.weights[:], layer.thresholds[:] = drawn[:, :-1], drawn[:, -1]

    def _weights_of(self, layer: int) -> Array:
        synapse: Any = self._network.structure.synapses[layer]
        return synapse.weights.T

    def _thresholds_of(self, layer: int) -> Array:
        return self._network.structure.layers[layer + 1].parameters()[0].values

    def _compute_layer(self, layer: int, row: Array) -> Array:
        return self.network.structure.layers[layer + 1].compute(self._weights_of(layer) @ row)


class DistanceNetwork(Network):
    """One layer, whose outputs are the neurons' Manhattan distances from the input."""

    __slots__ = ("_codebook",)

    def __init__(
        self, inputs_count: int, neurons_count: int, *, seed: int | Generator | None = None
    ) -> None:
        size = checks.whole_number(neurons_count, "neurons_count")
        self._codebook = np.empty((size, checks.whole_number(inputs_count, "inputs_count")))
        super().__init__(inputs_count, [size], seed)

    def compute(self, input: ArrayLike) -> Array:
        """The distances from one row."""
        row = competition.as_row(input, "input", self._codebook)
        self.output = output = self._compute_layer(0, row)
        return output

    def get_winner(self) -> int:
        """The first of the neurons that were nearest in the last `compute`."""
        if self.output is None:
            raise ValueError("there is no winner before the first compute")
        return int(self.output.argmin())

    def randomize(self) -> None:
        self._codebook[:] = self._draw(*self._codebook.shape)

    def _weights_of(self, layer: int) -> Array:
        return self._codebook

    def _compute_layer(self, layer: int, row: Array) -> Array:
        return competition.distances(self._codebook, row, Metric.MANHATTAN)
