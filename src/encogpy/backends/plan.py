"""What a backend runs: an ordered list of steps over one flat weight vector."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"

MAX_WEIGHTS = 2**28
MAX_NEURONS = 2**24


class Formula(IntEnum):
    """The activations that the compiled kernels know, with the settings that each takes."""

    LINEAR = 0
    SIGMOID = 1  # slope
    TANH = 2  # slope
    RELU = 3  # threshold, value at and below it
    SOFTMAX = 4
    LOG = 5
    SIN = 6  # frequency
    GAUSSIAN = 7  # center, peak, width
    RAMP = 8  # lower and upper threshold, slope, offset
    ELLIOTT = 9  # slope, scale, offset
    SOFTPLUS = 10
    BIPOLAR = 11
    STEP = 12  # center, low, high
    COMPETITIVE = 13  # winners


class Loss(IntEnum):
    SQUARED_ERROR = 0
    CROSS_ENTROPY = 1


class LinkKind(IntEnum):
    WEIGHTED = 0  # through a matrix
    SUMMED = 1  # every target gets the sum of the sources
    COPIED = 2  # each target gets its own source


Kernel: TypeAlias = tuple[float, ...]


class Function(Protocol):
    """What a backend needs of an activation. Arrays hold one row of a layer in each row."""

    def __call__(self, z: Array) -> Array: ...

    def backward(self, z: Array, a: Array, upstream: Array) -> Array: ...

    def kernel(self) -> Kernel | None: ...


@dataclass(frozen=True)
class Link:
    kind: LinkKind
    source: int
    weights: int = 0  # where its matrix starts, with a row for each source unit


@dataclass(frozen=True)
class Node:
    """activation(sum over links + thresholds)"""

    size: int
    activation: Function
    links: tuple[Link, ...] = ()
    thresholds: int | None = None  # where they start


@dataclass(frozen=True)
class Plan:
    """Nodes in order of evaluation. The first is the input, which passes its row on."""

    nodes: tuple[Node, ...]
    output: int
    weight_count: int

    @property
    def input_count(self) -> int:
        return self.nodes[0].size

    @property
    def output_count(self) -> int:
        return self.nodes[self.output].size

    @property
    def work(self) -> int:
        """Roughly the operations for one row: an activation costs about 16 products."""
        return self.weight_count + 16 * sum(node.size for node in self.nodes[1:]) + self.input_count

    @property
    def needs_python(self) -> bool:
        """Whether some activation exists only in Python."""
        return any(node.activation.kernel() is None for node in self.nodes[1:])

    def check(self) -> None:
        """Refuse a plan that would send a kernel outside its arrays."""
        sizes = [node.size for node in self.nodes]
        _require(0 <= self.output < len(sizes), "the output is not one of its nodes")
        _require(min(sizes) > 0 and sum(sizes) <= MAX_NEURONS, "a node's size is out of range")
        _require(0 <= self.weight_count <= MAX_WEIGHTS, "its weight count is out of range")
        _require(not self.nodes[0].links, "a link leads into the input")
        feeding = {link.source for node in self.nodes for link in node.links} | {self.output}
        for index, node in enumerate(self.nodes[1:], 1):
            _require(bool(node.links) and index in feeding, "a node is not connected")
            spans = [] if node.thresholds is None else [(node.thresholds, node.size)]
            for link in node.links:
                _require(0 <= link.source < index, "a link does not lead forward")
                if LinkKind(link.kind) is LinkKind.WEIGHTED:
                    spans.append((link.weights, sizes[link.source] * node.size))
                elif link.kind == LinkKind.COPIED:
                    _require(sizes[link.source] == node.size, "a copy joins unequal nodes")
            inside = all(0 <= start <= self.weight_count - count for start, count in spans)
            _require(inside, "some weights lie outside the vector")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(f"invalid plan: {fault}")
