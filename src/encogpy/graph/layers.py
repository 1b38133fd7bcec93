"""Layers: groups of like neurons."""

from __future__ import annotations

import copy
from collections.abc import MutableSequence, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.graph.parts import Parameter, Part, assign
from encogpy.graph.randomizers import Fan, Randomizer, draw_new
from encogpy.graph.synapses import Synapse, SynapseType, make_synapse
from encogpy.plan.activations import Activation, as_activation, describe
from encogpy.plan.limits import MAX_NEURONS
from encogpy.plan.operations import Operation

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

LinkParts: TypeAlias = tuple[Operation, Sequence[Synapse]]  # the synapses bring its sources


class Layer(Part):
    """Computes `activation(sum over incoming synapses + threshold)`.

    `name`, and the position `x`, `y` in a drawing, are yours to set. `id` is the layer's place in
    its network's `structure.layers`, or None outside a network.
    """

    is_radial: ClassVar[bool] = False
    _has_threshold_by_default: ClassVar[bool] = True

    def __init__(
        self, neuron_count: int, activation: str | Activation, has_threshold: bool, name: str | None
    ) -> None:
        super().__init__()
        self._neuron_count = checks.whole_number(neuron_count, "neuron_count", most=MAX_NEURONS)
        self._activation = as_activation(activation)
        self._threshold = Parameter() if checks.flag(has_threshold, "has_threshold") else None
        self._synapses: tuple[Synapse, ...] = ()
        self.name = name
        self.id: int | None = None
        self.x = self.y = 0

    @property
    def neuron_count(self) -> int:
        """Changing it keeps the weights of the neurons that remain."""
        return self._neuron_count

    @neuron_count.setter
    def neuron_count(self, count: int) -> None:
        self._edit(_neuron_count=checks.whole_number(count, "neuron_count", most=MAX_NEURONS))

    @property
    def activation(self) -> Activation:
        return self._activation

    @activation.setter
    def activation(self, activation: str | Activation) -> None:
        self._edit(_activation=as_activation(activation))

    @property
    def has_threshold(self) -> bool:
        return self._threshold is not None

    @property
    def weight_count(self) -> int:
        return self._neuron_count * self.has_threshold

    def parameters(self) -> list[Parameter]:
        if self._threshold is None:
            return []
        if len(self._threshold.values) == self._neuron_count:
            return [self._threshold]
        fan = Fan(self._neuron_count, self._activation, ())
        return [self._threshold.fit((self._neuron_count,), lambda: draw_new(fan)[0])]

    @property
    def threshold(self) -> Array | None:
        """What is added to each neuron's sum, as a live view. Setting None removes them."""
        return self.parameters()[0].values if self.has_threshold else None

    @threshold.setter
    def threshold(self, values: ArrayLike | None) -> None:
        if values is None:
            self._edit(_threshold=None)
        elif (present := self.threshold) is not None:
            assign(present, values, "threshold")
        else:
            added = Parameter().fit((self._neuron_count,), lambda: np.zeros(self._neuron_count))
            assign(added.values, values, "threshold")
            self._edit(_threshold=added)

    @property
    def next(self) -> MutableSequence[Synapse]:
        """The synapses that leave this layer. Editing this list edits the graph."""
        return _Outgoing(self)

    @property
    def next_layers(self) -> list[Layer]:
        return list(dict.fromkeys(synapse.to_layer for synapse in self._synapses))

    def add_next(
        self, layer: Layer, synapse_type: SynapseType | str = SynapseType.WEIGHTED
    ) -> Synapse:
        """Connect this layer to another, and return the new synapse."""
        synapse = make_synapse(self, layer, synapse_type)
        self.add_synapse(synapse)
        return synapse

    def add_synapse(self, synapse: Synapse) -> None:
        self.next.append(synapse)

    def is_connected_to(self, layer: Layer) -> bool:
        return layer in self.next_layers

    def compute(self, sums: ArrayLike) -> Array:
        """The layer's values, given the sums that its synapses bring, for one row or many."""
        z = checks.row_or_rows(sums, "sums", self._neuron_count).astype(np.float64)
        return self._activation(z if self.threshold is None else z + self.threshold)

    def process(self, pattern: ArrayLike) -> None:
        """Show the layer what it has just computed. A layer without a memory ignores it."""

    def recur(self) -> Array | None:
        """What the layer remembers from the previous step, or None if it has no memory."""
        return None

    def place(self, index: int | None, incoming: Sequence[Synapse]) -> None:
        """Hear from a structure where the layer now stands, and what feeds it."""
        self.id = index

    def links(self, incoming: Sequence[Synapse]) -> list[LinkParts]:
        """What the engine adds up for its sums, given what feeds it."""
        return [(synapse.operation, [synapse]) for synapse in incoming]

    def draw(self, randomizer: Randomizer, rng: Generator, fan: Fan) -> Array:
        """New values for the matrices that feed the layer, stacked, and then for its own."""
        drawn = checks.numbers(randomizer.draw(rng, fan), "the drawn weights")
        if drawn.shape != fan.shape:
            raise ValueError(f"{randomizer!r} must draw shape {fan.shape}, got {drawn.shape}")
        return drawn

    def clone(self) -> Self:
        """A copy with the same settings and thresholds, and no synapses."""
        clone = copy.copy(self)
        clone._synapses, clone.id = (), None
        return copy.deepcopy(clone)

    def __getstate__(self) -> dict[str, Any]:
        # A structure copies its layers' synapses itself, lest copying recurse along a long path.
        return super().__getstate__() | ({} if self.owner is None else {"_synapses": ()})

    def _arguments(self) -> list[str]:
        """How the constructor would be called, leaving out the name."""
        usual = self._has_threshold_by_default
        threshold = [] if self.has_threshold == usual else [f"has_threshold={self.has_threshold}"]
        return [str(self._neuron_count), describe(self._activation), *threshold]

    def __repr__(self) -> str:
        name = [] if self.name is None else [f"name={self.name!r}"]
        return f"{type(self).__name__}({', '.join(self._arguments() + name)})"


class BasicLayer(Layer):
    """An ordinary layer. As a network's input it passes the pattern on unchanged."""

    def __init__(
        self,
        neuron_count: int,
        activation: str | Activation = "tanh",
        has_threshold: bool = True,
        *,
        name: str | None = None,
    ) -> None:
        super().__init__(neuron_count, activation, has_threshold, name)


class _Outgoing(MutableSequence[Synapse]):
    """A layer's synapses, as a list whose every change is checked and passed on."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def __len__(self) -> int:
        return len(self._layer._synapses)

    def __getitem__(self, index: Any) -> Any:
        return list(self._layer._synapses)[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._change("__setitem__", index, value)

    def __delitem__(self, index: Any) -> None:
        self._change("__delitem__", index)

    def insert(self, index: int, value: Synapse) -> None:
        self._change("insert", index, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | _Outgoing) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def _change(self, method: str, *arguments: object) -> None:
        synapses = list(self._layer._synapses)
        getattr(synapses, method)(*arguments)
        for synapse in synapses:
            if not isinstance(synapse, Synapse):
                raise TypeError(f"expected a synapse, got {synapse!r}; add_next takes a layer")
            if synapse.from_layer is not self._layer:
                raise ValueError(f"{synapse!r} starts from another layer")
        if len(set(synapses)) < len(synapses):
            raise ValueError("that synapse already leaves this layer")
        self._layer._edit(_synapses=tuple(synapses))
