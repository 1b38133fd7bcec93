"""Encog's flat network: one vector of slots, in which layer 0 is the output and the last the input.

A layer's slots are its neurons, its bias if it has one, and its context. All of them feed the
next layer, through one block of weights with a row for each target.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from encogpy.base.arrays import Array
from encogpy.formats.base import check_graph_size
from encogpy.formats.encog.sections import Document
from encogpy.formats.text import check_weight_count


@dataclass(frozen=True)
class Layout:
    neurons: list[int]
    biases: list[int]
    contexts: list[int]

    @cached_property
    def counts(self) -> list[int]:
        return list(map(sum, zip(self.neurons, self.biases, self.contexts, strict=True)))

    @cached_property
    def starts(self) -> list[int]:
        """Each layer's first slot, and then the number of slots."""
        return [0, *accumulate(self.counts)]

    @cached_property
    def weight_starts(self) -> list[int]:
        pairs = zip(self.neurons, self.counts[1:], strict=False)
        return [0, *accumulate(targets * sources for targets, sources in pairs)]

    def neuron_slots(self, layer: int) -> Array:
        return self.starts[layer] + np.arange(self.neurons[layer])

    def context_slots(self, layer: int) -> Array:
        return np.arange(self.starts[layer + 1] - self.contexts[layer], self.starts[layer + 1])

    @cached_property
    def is_bias(self) -> Array:
        """For each slot."""
        counts = np.ravel([self.neurons, self.biases, self.contexts], order="F")
        return np.tile([False, True, False], len(self.neurons)).repeat(counts)

    def block(self, weights: Array, layer: int) -> Array:
        """A view of what feeds a layer, with a row for each slot of the layer before it."""
        start, end = self.weight_starts[layer : layer + 2]
        return weights[start:end].reshape(self.neurons[layer], -1).T


@dataclass
class Flat:
    """`copies[k]` is the first slot and the length of what is written once layer k - 1 is known.

    It is copied from the first slots of that layer on. Entry 0 copies from layer 0 as well, last.
    """

    layout: Layout
    slots: Array
    weights: Array
    copies: list[tuple[int, int]]

    @classmethod
    def read(cls, document: Document) -> Flat:
        settings = document.settings
        check_graph_size(depth := settings.text("layerCounts").count(",") + 1)
        counts = settings.counts("layerCounts", depth, least=1)
        neurons = settings.counts("layerFeedCounts", depth, least=1)
        contexts = settings.counts("layerContextCount", depth)
        biases = [a - b - c for a, b, c in zip(counts, neurons, contexts, strict=True)]
        if depth < 2 or not set(biases) <= {0, 1}:
            raise ValueError("layerCounts does not fit two or more layers of the sizes given")
        layout = Layout(neurons, biases, contexts)
        check_weight_count(layout.weight_starts[-1])
        for name, expected in _implied(layout).items():
            if settings.counts(name, len(expected)) != expected:
                raise ValueError(f"{name} does not fit the sizes of the layers")
        offsets = settings.counts("contextTargetOffset", depth)
        sizes = settings.counts("contextTargetSize", depth)
        slots = settings.numbers("output", layout.starts[-1])
        weights = settings.numbers("weights", layout.weight_starts[-1])
        return cls(layout, slots, weights, list(zip(offsets, sizes, strict=True)))

    @classmethod
    def blank(cls, layout: Layout) -> Flat:
        check_weight_count(layout.weight_starts[-1])
        slots, weights = layout.is_bias.astype(np.float64), np.zeros(layout.weight_starts[-1])
        return cls(layout, slots, weights, [(0, 0)] * len(layout.neurons))

    def settings(self) -> dict[str, object]:
        layout = self.layout
        return {
            "beginTraining": 0,
            "connectionLimit": 0,
            "contextTargetOffset": [offset for offset, _ in self.copies],
            "contextTargetSize": [size for _, size in self.copies],
            "endTraining": len(layout.neurons) - 1,
            "hasContext": any(layout.contexts),
            "layerCounts": layout.counts,
            "layerFeedCounts": layout.neurons,
            "layerContextCount": layout.contexts,
            **_implied(layout),
            "output": self.slots,
            "weights": self.weights,
            "biasActivation": layout.biases,
        }


def _implied(layout: Layout) -> dict[str, list[int]]:
    return {
        "inputCount": layout.neurons[-1:],
        "outputCount": layout.neurons[:1],
        "layerIndex": layout.starts[:-1],
        "weightIndex": layout.weight_starts,
    }
