"""Layered networks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encogpy import checks
from encogpy.backends.activations import Activation
from encogpy.graph.layers import BasicLayer
from encogpy.graph.randomizers import Randomizer, UniformRandomizer
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(kw_only=True)
class FeedForwardPattern(NeuralNetworkPattern):
    """An input layer, any number of hidden layers and an output layer, each feeding the next.

    The output layer uses `activation` too, unless `output_activation` is given.
    """

    input_count: int
    hidden: int | Sequence[int] = ()
    output_count: int
    activation: str | Activation = "tanh"
    output_activation: str | Activation | None = None
    randomizer: str | Randomizer = "xavier"

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        self._add_layers(network)
        network.reset(rng, self.randomizer)

    def _add_layers(self, network: BasicNetwork) -> None:
        inputs = checks.whole_number(self.input_count, "input_count")
        outputs = checks.whole_number(self.output_count, "output_count")
        network.add_layer(BasicLayer(inputs, "linear", has_threshold=False))
        for size in hidden_sizes(self.hidden):
            network.add_layer(BasicLayer(size, self.activation))
        network.add_layer(BasicLayer(outputs, self.output_activation or self.activation))


@dataclass(kw_only=True)
class ADALINEPattern(NeuralNetworkPattern):
    """Linear outputs straight from the inputs, to be trained by `DeltaRule`."""

    input_count: int
    output_count: int

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        FeedForwardPattern(
            input_count=self.input_count,
            output_count=self.output_count,
            activation="linear",
            randomizer=UniformRandomizer(-0.5, 0.5),
        ).build(network, rng)


def hidden_sizes(hidden: int | Sequence[int]) -> list[int]:
    """The widths of the hidden layers, from one number or several."""
    sizes = hidden if isinstance(hidden, Iterable) and not isinstance(hidden, str) else [hidden]
    return [checks.whole_number(size, "hidden") for size in sizes]
