"""Radial basis function networks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from encogpy import checks
from encogpy.graph.layers import BasicLayer
from encogpy.graph.radial import RadialBasisFunctionLayer
from encogpy.graph.synapses import SynapseType
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(kw_only=True)
class RadialBasisPattern(NeuralNetworkPattern):
    """`hidden` radial basis functions, tagged RBF, and a linear output layer.

    The centres start anywhere in [-1, 1]; `place_centers` moves them to the data.
    """

    TAG_RBF = "RBF"

    input_count: int
    hidden: int
    output_count: int
    function: str = "gaussian"

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        inputs = checks.whole_number(self.input_count, "input_count")
        outputs = checks.whole_number(self.output_count, "output_count")
        radial = RadialBasisFunctionLayer(checks.whole_number(self.hidden, "hidden"), self.function)
        network.add_layer(BasicLayer(inputs, "linear", has_threshold=False))
        network.add_layer(radial, SynapseType.DIRECT)
        network.add_layer(BasicLayer(outputs, "linear"))
        network.tag_layer(self.TAG_RBF, radial)
        network.reset(rng)
