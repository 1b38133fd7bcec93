"""Simple recurrent networks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from encogpy import checks
from encogpy.graph.context import ContextLayer
from encogpy.graph.synapses import SynapseType
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(kw_only=True)
class _RecurrentPattern(FeedForwardPattern):
    """One hidden layer, fed also by a context that copies one of the layers."""

    hidden: int = 10
    remembered: ClassVar[int]

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        checks.whole_number(self.hidden, "hidden")
        self._add_layers(network)
        layers = network.structure.layers
        context = ContextLayer(layers[self.remembered].neuron_count)
        layers[self.remembered].add_next(context, SynapseType.ONE_TO_ONE)
        context.add_next(layers[1])
        network.reset(rng, self.randomizer)


class ElmanPattern(_RecurrentPattern):
    """The hidden layer also sees its own values from the step before."""

    remembered = 1


class JordanPattern(_RecurrentPattern):
    """The hidden layer also sees the outputs from the step before."""

    remembered = 2
