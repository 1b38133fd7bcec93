"""Radial basis function networks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encogpy.base import checks
from encogpy.graph.layers import BasicLayer
from encogpy.graph.radial import RadialBasisFunctionLayer
from encogpy.graph.randomizers import Randomizer
from encogpy.graph.synapses import SynapseType
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern
from encogpy.patterns.feedforward import hidden_sizes
from encogpy.plan.activations import Activation

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(kw_only=True)
class RadialBasisPattern(NeuralNetworkPattern):
    """`hidden` radial basis functions, tagged RBF, and an output layer, linear unless told.

    The centres start anywhere in [-1, 1]; `place_centers` moves them to the data.
    """

    TAG_RBF = "RBF"

    input_count: int
    hidden: int | Sequence[int]
    output_count: int
    function: str = "gaussian"
    output_activation: str | Activation = "linear"
    randomizer: str | Randomizer = "xavier"

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        inputs = checks.whole_number(self.input_count, "input_count")
        outputs = checks.whole_number(self.output_count, "output_count")
        if len(sizes := hidden_sizes(self.hidden)) != 1:
            raise ValueError(f"RadialBasisPattern has one hidden layer, got {self.hidden!r}")
        radial = RadialBasisFunctionLayer(sizes[0], self.function)
        network.add_layer(BasicLayer(inputs, "linear", has_threshold=False))
        network.add_layer(radial, SynapseType.DIRECT)
        network.add_layer(BasicLayer(outputs, self.output_activation))
        network.tag_layer(self.TAG_RBF, radial)
        network.reset(rng, self.randomizer)
