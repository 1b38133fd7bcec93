"""What a backend runs: an ordered list of steps over one flat weight vector."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from encogpy.base.arrays import Array

if TYPE_CHECKING:
    from collections.abc import Sequence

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
    EXP = 14
    RADIAL_GAUSSIAN = 15
    MEXICAN_HAT = 16
    MULTIQUADRIC = 17
    INVERSE_MULTIQUADRIC = 18


class Loss(IntEnum):
    SQUARED_ERROR = 0
    CROSS_ENTROPY = 1
    PERCEPTRON = 2  # the squared error, with the output's slope taken as 1
    CAPPED_ENTROPY = 3  # cross-entropy's gradient, but its value takes no probability below epsilon
    POISSON = 4  # half the deviance of an exp output, summed over the outputs

    def check_ideals(self, low: float, high: float) -> None:
        """Refuse a range of ideals on which this loss has no meaning."""
        if self == Loss.CROSS_ENTROPY and (low < 0 or high > 1):
            raise ValueError(f"cross-entropy needs ideals from 0 to 1, got {low:g} to {high:g}")
        if self == Loss.POISSON and low < 0:
            raise ValueError(f"the Poisson loss needs ideals of at least 0, got {low:g}")


LOSSES = {
    "squared_error": Loss.SQUARED_ERROR,
    "cross_entropy": Loss.CROSS_ENTROPY,
    "poisson": Loss.POISSON,
}


class LinkKind(IntEnum):
    WEIGHTED = 0  # through a matrix
    SUMMED = 1  # every target gets the sum of the sources
    COPIED = 2  # each target gets its own source
    DISTANCE = 3  # each target gets its squared distance from its column of a matrix


Kernel: TypeAlias = tuple[float, ...]


class Function(Protocol):
    """What a backend needs of an activation. Arrays hold one row of a layer in each row."""

    def __call__(self, z: Array) -> Array: ...

    def backward(self, z: Array, a: Array, upstream: Array) -> Array: ...

    def kernel(self) -> Kernel | None: ...


@dataclass(frozen=True)
class Basis:
    """What a node of radial basis functions has in place of an activation."""

    formula: Formula

    def kernel(self) -> Kernel:
        return (self.formula,)


@dataclass(frozen=True)
class Link:
    kind: LinkKind
    source: int
    weights: int = 0  # where its matrix starts, with a row for each source unit
    delayed: bool = False  # reads what its source, a memory, held at the step before

    @property
    def has_matrix(self) -> bool:
        return self.kind in (LinkKind.WEIGHTED, LinkKind.DISTANCE)


@dataclass(frozen=True)
class Node:
    """activation(sum over links + thresholds)"""

    size: int
    activation: Function | Basis
    links: tuple[Link, ...] = ()
    thresholds: int | None = None  # where they start; for a basis, its widths and then its peaks

    @property
    def own_count(self) -> int:
        per_unit = 2 if isinstance(self.activation, Basis) else self.thresholds is not None
        return per_unit * self.size

    def own(self, vector: Array) -> Array:
        """A view of its part of a vector like the weights, with a column for each unit."""
        return vector[self.thresholds :][: self.own_count].reshape(-1, self.size)


class Objective(NamedTuple):
    """`scale` times the weighted sum of the rows' losses."""

    loss: Loss
    scale: float
    frozen: Array  # true where the gradient is to be zero
    truncation: int = 0  # time steps in the stretches that no gradient leaves; 0 for no limit


class Seams(NamedTuple):
    """What joins a stretch of some sequences, the longest first, to the steps on either side.

    Each array has a row of `Program.seam_size` values for each sequence, in a form that is the
    backend's own. Zeros stand for no steps at all.
    """

    time: int  # of the stretch's first step
    before: Array  # what the earlier steps left
    after: Array  # the derivatives that the later steps send back


@dataclass(frozen=True)
class Plan:
    """Nodes in order of evaluation. The first is the input, which passes its row on."""

    nodes: tuple[Node, ...]
    output: int
    weight_count: int
    memories: tuple[int, ...] = ()  # the nodes whose values are the state between time steps

    @classmethod
    def layered(cls, sizes: Sequence[int], activations: Sequence[Function]) -> Plan:
        """Each layer feeds the next, and has its matrix and then its thresholds in the vector."""
        nodes, start = [Node(sizes[0], activations[0])], 0  # an input applies none
        for source, (size, activation) in enumerate(zip(sizes[1:], activations, strict=True)):
            link, start = Link(LinkKind.WEIGHTED, source, start), start + sizes[source] * size
            nodes.append(Node(size, activation, (link,), start))
            start += size
        return cls(tuple(nodes), len(nodes) - 1, start)

    def matrix(self, vector: Array, link: Link, target: Node) -> Array | None:
        """A view of a link's part of a vector like the weights, if it has one."""
        if not link.has_matrix:
            return None
        sources = self.nodes[link.source].size
        return vector[link.weights :][: sources * target.size].reshape(sources, target.size)

    @cached_property
    def state_size(self) -> int:
        return sum(self.nodes[index].size for index in self.memories)

    @property
    def input_count(self) -> int:
        return self.nodes[0].size

    @property
    def output_count(self) -> int:
        return self.nodes[self.output].size

    @cached_property
    def work(self) -> int:
        """Roughly the operations for one row: an activation costs about 16 products."""
        return self.weight_count + 16 * sum(node.size for node in self.nodes[1:]) + self.input_count

    @cached_property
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
        distinct = set(self.memories) & set(range(1, len(sizes)))
        _require(len(distinct) == len(self.memories), "its memories are not distinct nodes")
        for index, node in enumerate(self.nodes[1:], 1):
            _require(bool(node.links), "nothing feeds a node")
            kinds = [LinkKind(link.kind) for link in node.links]
            if isinstance(node.activation, Basis):
                whole = kinds == [LinkKind.DISTANCE] and node.thresholds is not None
                _require(whole, "a basis lacks its distances, widths or peaks")
            else:
                formula, *_ = node.activation.kernel() or (Formula.LINEAR,)
                plain = LinkKind.DISTANCE not in kinds and 0 <= formula < Formula.RADIAL_GAUSSIAN
                _require(plain, "only a basis takes distances")
            spans = [] if node.thresholds is None else [(node.thresholds, node.own_count)]
            for link in node.links:
                sources = self.memories if link.delayed else range(index)
                _require(link.source in sources, "a link comes from no earlier node or memory")
                if link.has_matrix:
                    spans.append((link.weights, sizes[link.source] * node.size))
                elif link.kind == LinkKind.COPIED:
                    _require(sizes[link.source] == node.size, "a copy joins unequal nodes")
            inside = all(0 <= start <= self.weight_count - count for start, count in spans)
            _require(inside, "some weights lie outside the vector")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(f"invalid plan: {fault}")
