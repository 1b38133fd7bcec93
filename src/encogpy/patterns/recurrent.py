"""Simple recurrent networks."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from encogpy.graph.context import ContextLayer
from encogpy.graph.layers import Layer
from encogpy.graph.synapses import SynapseType
from encogpy.patterns.feedforward import FeedForwardPattern


@dataclass(kw_only=True)
class _RecurrentPattern(FeedForwardPattern):
    """A layered network with contexts, each of which copies one layer and feeds a hidden one."""

    hidden: int | Sequence[int] = 10

    def _layers(self) -> list[Layer]:
        _, *hidden, output = layers = super()._layers()
        if not hidden:
            raise ValueError(f"{type(self).__name__} needs a hidden layer, got {self.hidden!r}")
        for copied, fed in self._loops(hidden, output):
            context = ContextLayer(copied.neuron_count)
            copied.add_next(context, SynapseType.ONE_TO_ONE)
            context.add_next(fed)
        return layers

    @abstractmethod
    def _loops(self, hidden: list[Layer], output: Layer) -> list[tuple[Layer, Layer]]:
        """For each context, the layer that it copies and the layer that it feeds."""


class ElmanPattern(_RecurrentPattern):
    """Each hidden layer also sees its own values from the step before."""

    def _loops(self, hidden: list[Layer], output: Layer) -> list[tuple[Layer, Layer]]:
        return [(layer, layer) for layer in hidden]


class JordanPattern(_RecurrentPattern):
    """The first hidden layer also sees the outputs from the step before."""

    def _loops(self, hidden: list[Layer], output: Layer) -> list[tuple[Layer, Layer]]:
        return [(output, hidden[0])]
