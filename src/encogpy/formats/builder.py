"""Puts an imported network together, counting each part against the limits before making it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from encogpy.base.arrays import Array
from encogpy.formats.base import check_graph_size
from encogpy.formats.text import check_weight_count
from encogpy.graph.layers import BasicLayer, Layer
from encogpy.graph.synapses import Synapse, WeightedSynapse
from encogpy.logic.base import NeuralLogic
from encogpy.network import BasicNetwork
from encogpy.plan.activations import Activation

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Builder:
    def __init__(self) -> None:
        self._layers: set[Layer] = set()
        self._synapses = self._weights = 0

    def layer(
        self, size: int, activation: str | Activation = "linear", thresholds: Array | None = None
    ) -> Layer:
        layer = BasicLayer(size, activation, has_threshold=False)
        layer.threshold = thresholds
        return layer

    def join(self, source: Layer, target: Layer, kind: str = "one_to_one") -> Synapse:
        synapse = source.add_next(target, kind)
        self._layers |= {source, target}
        self._synapses += 1
        self._weights += synapse.weight_count
        check_graph_size(len(self._layers), self._synapses)
        check_weight_count(self._weights)
        return synapse

    def weighted(self, source: Layer, target: Layer, weights: ArrayLike = 0) -> WeightedSynapse:
        synapse = self.join(source, target, "weighted")
        assert isinstance(synapse, WeightedSynapse)
        synapse._start_from(np.zeros((source.neuron_count, target.neuron_count)))
        synapse.weights = weights
        return synapse

    def copy(self, source: Layer, target: Layer, taken: Array, given: Array) -> None:
        """Pass on the neurons `taken` to the neurons `given`, in a way that training keeps."""
        whole = source.neuron_count == target.neuron_count == len(taken)
        if whole and (taken == given).all():
            self.join(source, target)
        else:
            synapse = self.weighted(source, target)
            synapse.weights[taken, given] = 1
            synapse.frozen[...] = True

    def network(self, tags: dict[str, Layer], logic: NeuralLogic | None = None) -> BasicNetwork:
        network = BasicNetwork(logic)
        network.structure.retag(tags)
        return network
