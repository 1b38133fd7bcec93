"""Some rows' way through a network and back: independent ones, or one step of some sequences."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from encogpy.backends.numpy.radial import basis, distance_slopes, distances
from encogpy.backends.plan import Array, Basis, Link, LinkKind, Node, Plan

ByNode = dict[int, Array]


@dataclass
class Trace:
    """What a forward pass leaves for the backward one."""

    before: ByNode  # the memories' values at the step before
    sums: ByNode = field(default_factory=dict)
    values: ByNode = field(default_factory=dict)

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
            trace.values[index] = node.activation(z)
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
    output_delta: Array | None,
    gradient: Array,
) -> ByNode:
    """Add to `gradient`, and return the derivatives for the memories at the step before.

    `upstream` holds derivatives with respect to nodes' values, and `output_delta` one with respect
    to the output's sums.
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
        if node.thresholds is not None:
            node.own(gradient)[:] += [each.sum(axis=0) for each in radial or [delta]]
        for link in node.links:
            back = _cross_back(plan, weights, link, node, trace.source(link), delta, gradient)
            if back is not None:
                accumulate(earlier if link.delayed else upstream, link.source, back)
    return earlier


def accumulate(derivatives: ByNode, node: int, more: Array) -> None:
    derivatives[node] = derivatives[node] + more if node in derivatives else more


def _cross_back(
    plan: Plan, weights: Array, link: Link, node: Node, x: Array, delta: Array, gradient: Array
) -> Array | None:
    """Add the link's own gradient, and return its source's derivative unless that is the input."""
    matrix, slopes = plan.matrix(weights, link, node), plan.matrix(gradient, link, node)
    if matrix is None or slopes is None:
        return cross(link.kind, delta, None, x.shape[1]) if link.source else None
    if link.kind == LinkKind.DISTANCE:
        back, of_centres = distance_slopes(x, matrix, delta)
        slopes += of_centres
        return back
    slopes += x.T @ delta
    return delta @ matrix.T if link.source else None
