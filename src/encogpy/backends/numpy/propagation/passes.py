"""Some rows' way through a network and back: independent ones, or one step of some sequences."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from encogpy.backends.numpy.propagation.radial import basis, centre_slopes, distances
from encogpy.base.arrays import Array
from encogpy.plan.plan import Basis, Link, LinkKind, Node, Plan

ByNode = dict[int, Array]


@dataclass
class Trace:
    """What the passes leave, by node."""

    before: ByNode  # the memories' values at the step before
    sums: ByNode = field(default_factory=dict)
    values: ByNode = field(default_factory=dict)
    deltas: ByNode = field(default_factory=dict)  # derivatives for the sums
    own_deltas: dict[int, list[Array]] = field(default_factory=dict)  # for `Node.own`'s rows

    def source(self, link: Link) -> Array:
        return (self.before if link.delayed else self.values)[link.source]


def cross(kind: LinkKind, x: Array, matrix: Array | None, size: int) -> Array:
    """What `size` units receive from `x` over a link."""
    if matrix is not None:
        return distances(x, matrix) if kind == LinkKind.DISTANCE else x @ matrix
    if kind == LinkKind.SUMMED:
        return np.repeat(x.sum(axis=-1, keepdims=True), size, axis=-1)
    return x.copy()


def forward(plan: Plan, weights: Array, inputs: Array, before: ByNode) -> Trace:
    trace = Trace(before, {0: inputs}, {0: inputs})
    for index, node in enumerate(plan.nodes[1:], 1):
        z, *others = (
            cross(link.kind, trace.source(link), plan.matrix(weights, link, node), node.size)
            for link in node.links
        )
        for other in others:
            z += other
        if isinstance(node.activation, Basis):
            widths, peaks = node.own(weights)
            trace.values[index] = peaks * basis(node.activation.formula, z, widths)[0]
        else:
            if node.thresholds is not None:
                z += node.own(weights)
            # A user's activation may work in place, and its derivative still needs the sums.
            trace.values[index] = node.activation(z if node.activation.kernel() else z.copy())
        trace.sums[index] = z
    return trace


def through_activation(
    node: Node, weights: Array, z: Array, a: Array, upstream: Array
) -> tuple[Array, list[Array]]:
    """Turn derivatives for a node's values into ones for its sums, and for its widths and peaks."""
    if not isinstance(node.activation, Basis):
        return node.activation.backward(z, a, upstream), []
    widths, peaks = node.own(weights)
    values, slopes, width_slopes = basis(node.activation.formula, z, widths)
    return upstream * peaks * slopes, [upstream * peaks * width_slopes, upstream * values]


def backward(
    plan: Plan,
    weights: Array,
    trace: Trace,
    upstream: ByNode,
    output_delta: Array | None = None,
    to_input: bool = False,
) -> ByNode:
    """Leave the deltas in `trace`, and return the derivatives for the memories at the step before.

    `upstream` holds derivatives with respect to nodes' values, and gains those of the nodes below;
    `output_delta` is one with respect to the output's sums.
    """
    earlier: ByNode = {}
    for index in range(len(plan.nodes) - 1, 0, -1):
        node, z, a = plan.nodes[index], trace.sums[index], trace.values[index]
        extra = output_delta if index == plan.output else None
        if index in upstream:
            delta, radial = through_activation(node, weights, z, a, upstream[index])
            delta = delta if extra is None else delta + extra
        elif extra is not None:
            delta, radial = extra, []
        else:
            continue
        trace.deltas[index], trace.own_deltas[index] = delta, radial or [delta]
        for link in (each for each in node.links if each.source or to_input):
            x, matrix = trace.source(link), plan.matrix(weights, link, node)
            if matrix is not None and link.kind == LinkKind.DISTANCE:
                back = np.stack([-each.sum(axis=1) for each in centre_slopes(x, matrix, delta)], 1)
            else:
                back = cross(link.kind, delta, None if matrix is None else matrix.T, x.shape[1])
            accumulate(earlier if link.delayed else upstream, link.source, back)
    return earlier


def accumulate(derivatives: ByNode, node: int, more: Array) -> None:
    derivatives[node] = derivatives[node] + more if node in derivatives else more


def add_gradient(plan: Plan, weights: Array, trace: Trace, gradient: Array) -> None:
    for index, delta in trace.deltas.items():
        node = plan.nodes[index]
        if node.thresholds is not None:
            node.own(gradient)[:] += [each.sum(axis=0) for each in trace.own_deltas[index]]
        for link in node.links:
            matrix, slopes = plan.matrix(weights, link, node), plan.matrix(gradient, link, node)
            if matrix is None or slopes is None:
                continue
            x = trace.source(link)
            if link.kind == LinkKind.DISTANCE:
                slopes += [each.sum(axis=0) for each in centre_slopes(x, matrix, delta)]
            else:
                slopes += x.T @ delta


def jacobian(plan: Plan, weights: Array, trace: Trace) -> Array:
    """The gradient of each row by itself."""
    rows = len(trace.values[0])
    slopes = np.zeros((rows, plan.weight_count), weights.dtype)
    for index, delta in trace.deltas.items():
        node = plan.nodes[index]
        if node.thresholds is not None:
            slopes[:, node.thresholds :][:, : node.own_count] = np.hstack(trace.own_deltas[index])
        for link in node.links:
            if (matrix := plan.matrix(weights, link, node)) is None:
                continue
            x = trace.source(link)
            if link.kind == LinkKind.DISTANCE:
                block = np.hstack(list(centre_slopes(x, matrix, delta)))
            else:
                block = (x[:, :, None] * delta[:, None]).reshape(rows, -1)
            slopes[:, link.weights :][:, : matrix.size] = block
    return slopes
