"""Synapses: the connections between layers."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from encogpy.backends.numpy.propagation.passes import cross
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.graph.parts import Parameter, Part, assign
from encogpy.graph.randomizers import Fan, draw_new
from encogpy.plan.plan import MAX_WEIGHTS, LinkKind

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from encogpy.graph.layers import Layer


class SynapseType(Enum):
    WEIGHTED = "weighted"
    WEIGHTLESS = "weightless"
    ONE_TO_ONE = "one_to_one"
    DIRECT = "direct"


class Synapse(Part):
    """Joins two layers. It becomes part of a graph through `from_layer.add_synapse`."""

    type: ClassVar[SynapseType]
    link_kind: ClassVar[LinkKind]

    def __init__(self, from_layer: Layer, to_layer: Layer) -> None:
        super().__init__()
        self._from_layer, self._to_layer = require_layer(from_layer), require_layer(to_layer)
        self.check(from_layer, to_layer)

    def check(self, from_layer: Layer, to_layer: Layer) -> None:
        """Raise if this kind of synapse cannot join those layers."""

    @property
    def from_layer(self) -> Layer:
        return self._from_layer

    @from_layer.setter
    def from_layer(self, layer: Layer) -> None:
        if self in self._from_layer.next:
            raise ValueError(
                "remove the synapse from its layer's `next` before changing its source"
            )
        self.check(require_layer(layer), self._to_layer)
        self._from_layer = layer

    @property
    def to_layer(self) -> Layer:
        return self._to_layer

    @to_layer.setter
    def to_layer(self, layer: Layer) -> None:
        self.check(self._from_layer, require_layer(layer))
        self._edit(_to_layer=layer)

    @property
    def from_neuron_count(self) -> int:
        return self._from_layer.neuron_count

    @property
    def to_neuron_count(self) -> int:
        return self._to_layer.neuron_count

    @property
    def is_self_connected(self) -> bool:
        return self._from_layer is self._to_layer

    @property
    def is_teachable(self) -> bool:
        return self.type is SynapseType.WEIGHTED

    @property
    def matrix_size(self) -> int:
        return self.weight_count if self.is_teachable else 0

    @property
    def weights(self) -> Array | None:
        """None: only a weighted synapse has a matrix."""
        return None

    def compute(self, inputs: ArrayLike) -> Array:
        """What the target layer receives from this synapse, for one row or many."""
        rows = checks.row_or_rows(inputs, "inputs", self.from_neuron_count).astype(np.float64)
        return cross(self.link_kind, rows, self.weights, self.to_neuron_count)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._from_layer!r}, {self._to_layer!r})"


class _MatrixSynapse(Synapse):
    """Has room for a matrix with a row for each source and a column for each target."""

    def __init__(self, from_layer: Layer, to_layer: Layer) -> None:
        super().__init__(from_layer, to_layer)
        self._matrix = Parameter()

    @property
    def weight_count(self) -> int:
        return self.from_neuron_count * self.to_neuron_count

    def parameters(self) -> list[Parameter]:
        if self._matrix.values.shape == (self.from_neuron_count, self.to_neuron_count):
            return [self._matrix]
        # Read again, or sizes from before another thread's edit would undo it.
        sources, targets = self.from_neuron_count, self.to_neuron_count
        if not checks.whole_number(self.weight_count, "the number of weights", 0, MAX_WEIGHTS):
            return []
        fan = Fan(targets, self._to_layer.activation, ((sources, None),))
        return [self._matrix.fit((sources, targets), lambda: draw_new(fan)[:-1])]


class WeightedSynapse(_MatrixSynapse):
    """Joins every source neuron to every target neuron through a trainable weight."""

    type = SynapseType.WEIGHTED
    link_kind = LinkKind.WEIGHTED

    @property
    def weights(self) -> Array:
        """`weights[i, j]` joins source i to target j. A live view of the network's vector."""
        return self.parameters()[0].values

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        assign(self.weights, values, "weights")

    def _start_from(self, matrix: Array) -> None:
        """For file readers: a new synapse takes this very array, and draws no random start."""
        self._matrix.values, self._matrix.frozen = matrix, np.zeros(matrix.shape, bool)


class WeightlessSynapse(Synapse):
    """Gives every target neuron the sum of the source neurons."""

    type = SynapseType.WEIGHTLESS
    link_kind = LinkKind.SUMMED


class OneToOneSynapse(Synapse):
    """Gives each target neuron the value of the matching source neuron."""

    type = SynapseType.ONE_TO_ONE
    link_kind = LinkKind.COPIED

    def check(self, from_layer: Layer, to_layer: Layer) -> None:
        if from_layer.neuron_count != to_layer.neuron_count:
            raise ValueError(
                "a one-to-one synapse needs layers of equal size, "
                f"got {from_layer.neuron_count} and {to_layer.neuron_count} neurons"
            )


class DirectSynapse(_MatrixSynapse):
    """Hands the whole source vector to a radial basis layer, whose centres it holds.

    Before any other layer it acts as a one-to-one synapse.
    """

    type = SynapseType.DIRECT
    link_kind = LinkKind.COPIED

    @property
    def weight_count(self) -> int:
        return super().weight_count if self._to_layer.is_radial else 0


def make_synapse(from_layer: Layer, to_layer: Layer, kind: SynapseType | str) -> Synapse:
    classes = WeightedSynapse, WeightlessSynapse, OneToOneSynapse, DirectSynapse
    name = kind.value if isinstance(kind, SynapseType) else kind
    chosen = checks.choice(name, "synapse_type", {each.type.value: each for each in classes})
    return chosen(from_layer, to_layer)


def require_layer(layer: Layer) -> Layer:
    if not isinstance(layer, Part) or isinstance(layer, Synapse):
        raise TypeError(f"expected a layer, such as BasicLayer(3), got {layer!r}")
    return layer
