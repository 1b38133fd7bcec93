"""A member of a blend, as arrays and as layers of a network."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from encogpy.base.arrays import Array
from encogpy.graph.layers import BasicLayer, Layer
from encogpy.graph.lookup import LookupSynapse
from encogpy.graph.structure import TAG_INPUT, TAG_OUTPUT
from encogpy.graph.synapses import TeachableSynapse, WeightedSynapse
from encogpy.model.recipes.blend.inputs import Inputs, View
from encogpy.network import BasicNetwork

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


class Member(NamedTuple):
    """A chain of layers. The first has a matrix for each view that it reads, and each later one
    has a matrix of its own. The last layer's sums are its scores: logits, or scaled numbers.
    """

    first: dict[View, Array]
    later: list[Array]
    thresholds: list[Array]
    activation: str  # of the hidden layers

    @property
    def sizes(self) -> list[int]:
        return [len(each) for each in self.thresholds]

    def sharpened(self, factor: float) -> Member:
        """With its scores multiplied by that."""
        thresholds = [*self.thresholds[:-1], self.thresholds[-1] * factor]
        if self.later:
            later = [*self.later[:-1], self.later[-1] * factor]
            return self._replace(later=later, thresholds=thresholds)
        first = {view: matrix * factor for view, matrix in self.first.items()}
        return self._replace(first=first, thresholds=thresholds)

    def centred(self, inputs: Inputs) -> Member:
        """The same on known labels, but an unseen one, which picks no row, stands at their mean."""
        if "labels" not in self.first:
            return self
        shares = [table.means for table in inputs.tables if not len(table.knots)]
        tables = np.split(self.first["labels"], np.cumsum(list(map(len, shares)))[:-1])
        means = [share @ table for share, table in zip(shares, tables, strict=True)]
        matrix = np.concatenate([table - mean for table, mean in zip(tables, means, strict=True)])
        thresholds = [self.thresholds[0] + sum(means), *self.thresholds[1:]]
        return self._replace(first=self.first | {"labels": matrix}, thresholds=thresholds)


class Wiring:
    """A network in the making, whose members share the layers that they read."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._first = BasicLayer(len(inputs.levels), "linear", has_threshold=False)
        self._views: dict[View, Layer] = {}

    def add(self, member: Member, output_activation: str) -> list[Layer]:
        """Returns the member's layers."""
        activations = [member.activation] * len(member.later) + [output_activation]
        layers = list(map(layer_of, member.thresholds, activations))
        for view, matrix in member.first.items():
            if view not in self._views:
                self._views[view] = self._inputs.layer(view, self._first)
            connect(self._views[view], layers[0], matrix, self._inputs.table_sizes(view))
        for source, target, matrix in zip(layers, layers[1:], member.later, strict=False):
            connect(source, target, matrix)
        return layers

    def read_back(self, network: BasicNetwork, layers: list[Layer], member: Member) -> Member:
        """A member that was added as those layers, with a copy of their present weights."""
        matrices = {
            (synapse.from_layer, synapse.to_layer): synapse.weights.copy()
            for synapse in network.structure.synapses
            if isinstance(synapse, TeachableSynapse)
        }
        return member._replace(
            first={view: matrices[self._views[view], layers[0]] for view in member.first},
            later=[matrices[pair] for pair in pairwise(layers)],
            thresholds=[np.array(layer.threshold) for layer in layers],
        )

    def network(self, output: Layer, dtype: DTypeLike) -> BasicNetwork:
        network = BasicNetwork(dtype=dtype)
        network.structure.retag({TAG_INPUT: self._first, TAG_OUTPUT: output})
        return network


def layer_of(thresholds: Array, activation: str) -> Layer:
    layer = BasicLayer(len(thresholds), activation, has_threshold=False)
    layer.threshold = thresholds
    return layer


def connect(
    source: Layer, target: Layer, matrix: Array, table_sizes: list[int] | None = None
) -> None:
    synapse: TeachableSynapse = (
        WeightedSynapse(source, target)
        if table_sizes is None
        else LookupSynapse(source, target, table_sizes)
    )
    synapse._start_from(matrix.view())  # a view, since joining a network makes it read-only
    source.add_synapse(synapse)
