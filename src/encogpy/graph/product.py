"""The layer that multiplies two others."""

from __future__ import annotations

from collections.abc import Sequence

from encogpy.graph.layers import Layer, LinkParts
from encogpy.graph.synapses import Synapse
from encogpy.plan.activations import Activation
from encogpy.plan.operations import Copy, Product


class ProductLayer(Layer):
    """Computes `activation(a * b + threshold)`, neuron by neuron, as a gate does.

    Two one-to-one synapses must feed it, and they bring a and b.
    """

    _has_threshold_by_default = False

    def __init__(
        self,
        neuron_count: int,
        activation: str | Activation = "linear",
        has_threshold: bool = False,
        *,
        name: str | None = None,
    ) -> None:
        super().__init__(neuron_count, activation, has_threshold, name)

    def links(self, incoming: Sequence[Synapse]) -> list[LinkParts]:
        if [synapse.operation for synapse in incoming] != [Copy(), Copy()]:
            raise ValueError(f"{self!r} must be fed by two one-to-one synapses, and no others")
        return [(Product(), incoming)]
