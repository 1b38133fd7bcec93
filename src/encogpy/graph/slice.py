"""The synapse that hands on part of a layer."""

from __future__ import annotations

from encogpy.base import checks
from encogpy.graph.layers import Layer
from encogpy.graph.synapses import Synapse, SynapseType
from encogpy.plan.limits import MAX_NEURONS
from encogpy.plan.operations import Slice


class SliceSynapse(Synapse):
    """Gives target neuron j the value of source neuron `start` + j."""

    type = SynapseType.SLICE
    _operation: Slice

    def __init__(self, from_layer: Layer, to_layer: Layer, start: int = 0) -> None:
        self._operation = Slice(checks.whole_number(start, "start", least=0, most=MAX_NEURONS))
        super().__init__(from_layer, to_layer)

    @property
    def start(self) -> int:
        return self._operation.start
