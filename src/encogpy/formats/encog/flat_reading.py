"""Encog's BasicNetwork as ordinary layers.

Its contexts are filled by copying stretches of slots, and its stock patterns copy other stretches
than a textbook would. The weights were trained that way, so one step is traced here to see where
each slot's value really comes from, and the same wiring is built from frozen synapses.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encogpy.base.arrays import Array
from encogpy.formats.builder import Builder
from encogpy.formats.encog.activations import read_activation
from encogpy.formats.encog.sections import Document
from encogpy.formats.encog.slots import Flat
from encogpy.graph.context import ContextLayer
from encogpy.graph.layers import Layer
from encogpy.graph.structure import TAG_INPUT, TAG_OUTPUT
from encogpy.network import BasicNetwork


def read_basic(document: Document) -> BasicNetwork:
    flat = Flat.read(document)
    sizes, builder = flat.layout.neurons, Builder()
    rows = document.rows("ACTIVATION", len(sizes))[:-1]  # the input layer's is never used
    layers = [
        builder.layer(size, read_activation(name, settings.tolist(), document.version))
        for size, (name, settings) in zip(sizes, rows, strict=False)
    ]
    layers.append(builder.layer(sizes[-1]))
    step = _Step(flat, layers, builder)
    for index in reversed(range(1, len(layers))):
        step.feed(index - 1)
        step.copy(index - 1, *flat.copies[index])
    step.copy(0, *flat.copies[0])
    step.remember()
    return builder.network({TAG_INPUT: layers[-1], TAG_OUTPUT: layers[0]})


class _Step:
    """`origins` has, for each slot, the slot whose own value it holds at this point of the step.

    A neuron's own value is its present one, and a context's is what it held as the step began.
    """

    def __init__(self, flat: Flat, layers: list[Layer], builder: Builder) -> None:
        self.flat, self.layers, self.builder = flat, layers, builder
        self.layout = layout = flat.layout
        self.origins = np.arange(len(flat.slots))
        self.is_context = np.zeros(len(flat.slots), bool)
        self.contexts: dict[ContextLayer, Array] = {}
        self.holders = {layout.starts[index]: layer for index, layer in enumerate(layers)}
        for index, size in enumerate(layout.contexts):
            if size:
                context, slots = ContextLayer(size), layout.context_slots(index)
                context.context = flat.slots[slots]
                self.contexts[context], self.holders[slots[0]] = slots, context
                self.is_context[slots] = True
        self.firsts = np.array(sorted(self.holders))

    def sources(self, origins: Array) -> Iterator[tuple[Layer, Array, Array]]:
        """Each layer among the origins, with which of its neurons they are and where they stand."""
        places = np.flatnonzero(~self.layout.is_bias[origins])
        firsts = self.firsts[np.searchsorted(self.firsts, origins[places], "right") - 1]
        for first in np.unique(firsts).tolist():
            found = places[firsts == first]
            yield self.holders[first], origins[found] - first, found

    def feed(self, index: int) -> None:
        target, block = self.layers[index], self.layout.block(self.flat.weights, index)
        origins = self.origins[slice(*self.layout.starts[index + 1 : index + 3])]
        for source, neurons, rows in self.sources(origins):
            synapse = self.builder.weighted(source, target)
            synapse.frozen[...] = ~np.isin(np.arange(source.neuron_count), neurons)[:, None]
            np.add.at(synapse.weights, neurons, block[rows])
        if (biases := self.layout.is_bias[origins]).any():
            target.threshold = self.flat.slots[origins[biases]] @ block[biases]

    def copy(self, index: int, offset: int, size: int) -> None:
        start = self.layout.starts[index]
        fits = np.count_nonzero(self.is_context[offset : offset + size]) == size
        if size and not (
            fits and start + size <= len(self.origins) and abs(start - offset) >= size
        ):
            raise ValueError("contextTargetOffset and contextTargetSize do not fit its contexts")
        self.origins[offset : offset + size] = self.origins[start : start + size]

    def remember(self) -> None:
        for context, slots in self.contexts.items():
            origins = self.origins[slots]
            sources = list(self.sources(origins))
            for source, taken, given in sources:
                self.builder.copy(source, context, taken, given)
            if all(source in self.contexts for source, _, _ in sources):
                # A layer joins a network by being reachable, so this gets a synapse of zeros.
                self.builder.copy(self.layers[0], context, slots[:0], slots[:0])
            if (biases := self.layout.is_bias[origins]).any():
                context.threshold = self.flat.slots[origins] * biases
                context.frozen[...] = True
