"""The synapse that loses values at random while a network learns."""

from __future__ import annotations

from encogpy.base import checks
from encogpy.graph.layers import Layer
from encogpy.graph.synapses import Synapse, SynapseType
from encogpy.plan.operations import Dropout


class DropoutSynapse(Synapse):
    """A one-to-one synapse that drops the share `rate` of its values in each training step.

    The rest are scaled up to keep the mean (Srivastava et al., 2014). It acts only under the
    trainers that take `dropout=`, such as `Adam`; at all other times it passes everything on.
    """

    type = SynapseType.DROPOUT
    _operation: Dropout

    def __init__(self, from_layer: Layer, to_layer: Layer, rate: float = 0.1) -> None:
        self._operation = Dropout(checks.number(rate, "rate", least=0, below=1))
        super().__init__(from_layer, to_layer)

    @property
    def rate(self) -> float:
        return self._operation.rate
