"""How the compiled kernel adds up JᵀJ.

An entry of the Jacobian is a product of two factors: the value a that enters a weight, and the
delta d of its target for one output. So an entry of JᵀJ is a sum, over rows and outputs, of
a d a' d'. Taken *straight*, that is a dot product of (a d) and (a' d') for each output. *Crossed*,
it is one dot product of (a a') and (d d' summed over the outputs): its cost does not grow with the
outputs, and within one layer both sides are symmetric, which halves it again. Each pair of layers
takes the cheaper form.

Factors are numbered: a one; the values of every node but the last; then the deltas of every node
but the first, followed for a basis by those of its widths and peaks.
"""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from encogpy.backends.plan import Array, Basis, Plan

_CROSSED, _STRAIGHT, _TRIANGLE = range(3)
_NO_CENTRE = -1


class Layout(NamedTuple):
    terms: Array  # products: two factors, and the weight that is the first one's centre, if any
    pairings: Array  # form, start and count of the near terms, the same of the far, first sum
    places: Array  # for each pair of free weights, the sum that holds their entry
    sum_count: int
    value_count: int
    delta_count: int


class _Layer(NamedTuple):
    terms: Array  # of its free weights
    free: Array  # their places among all the free weights
    values: Array | None  # its distinct factors, and each term's place among them;
    deltas: Array  # None for a basis, whose terms are not plain products
    value_of: Array
    delta_of: Array


def lay_out_curvature(plan: Plan, frozen: Array) -> Layout:
    layers, value_count, delta_count = _layers(plan, frozen)
    places = np.zeros(2 * (np.count_nonzero(~frozen),), np.intc)  # sum 0 stays zero
    terms, pairings = [np.empty((0, 3), np.intp)], []
    term_count, sum_count = 0, 1
    for first, second in combinations_with_replacement(layers, 2):
        form, near, far, near_of, far_of = _pair(first, second, plan.output_count)
        entries = (sum_count + near_of * len(far)).astype(np.intc) + far_of
        places[np.ix_(first.free, second.free)] = entries
        places[np.ix_(second.free, first.free)] = entries.T
        pairings.append((form, term_count, len(near), term_count + len(near), len(far), sum_count))
        terms += [near, far]
        term_count += len(near) + len(far)
        sum_count += len(near) * len(far)
    table = np.array(pairings, np.intp).reshape(-1, 6)
    return Layout(np.vstack(terms).copy("C"), table, places, sum_count, value_count, delta_count)


def _layers(plan: Plan, frozen: Array) -> tuple[list[_Layer], int, int]:
    first_value = np.cumsum([1, *(node.size for node in plan.nodes[:-1])])
    next_delta = value_count = int(first_value[-1])
    numbers, free_place = np.arange(plan.weight_count), np.cumsum(~frozen) - 1
    layers = []
    for node in plan.nodes[1:]:
        radial = isinstance(node.activation, Basis)
        deltas = next_delta + np.arange((3 if radial else 1) * node.size).reshape(-1, node.size)
        next_delta += deltas.size
        parts = []  # value, delta, centre and weight, each broadcast to a block of weights
        for link in node.links:
            if (matrix := plan.matrix(numbers, link, node)) is not None:
                values = first_value[link.source] + np.arange(len(matrix))[:, None]
                parts.append((values, deltas[0], matrix if radial else _NO_CENTRE, matrix))
        if node.thresholds is not None:
            parts.append((0, deltas[radial:], _NO_CENTRE, node.own(numbers)))
        table = np.vstack([np.empty((0, 4), np.intp), *(_columns(*part) for part in parts)])
        table = table[~frozen[table[:, 3]]]
        if len(table):
            values, value_of = np.unique(table[:, 0], return_inverse=True)
            used, delta_of = np.unique(table[:, 1], return_inverse=True)
            free = free_place[table[:, 3]]
            layers.append(
                _Layer(table[:, :3], free, None if radial else values, used, value_of, delta_of)
            )
    return layers, value_count, next_delta - value_count


def _columns(*columns: Array | int) -> Array:
    return (
        np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns)).astype(np.intp)
    )


def _pair(first: _Layer, second: _Layer, outputs: int) -> tuple[int, Array, Array, Array, Array]:
    """The form, its near and far terms, and which of them make each entry of the block."""
    same = first is second
    if first.values is not None and second.values is not None:
        near_count = len(first.values) * (len(second.values) + same) // (1 + same)
        far_count = len(first.deltas) * (len(second.deltas) + same) // (1 + same)
        crossed = _cost(near_count, far_count) + 3 * (outputs - 1) * far_count
        if crossed < outputs * _cost(len(first.terms), len(second.terms) / (1 + same)):
            near, near_of = _products(first.values, second.values, same)
            far, far_of = _products(first.deltas, second.deltas, same)
            near_of = near_of[np.ix_(first.value_of, second.value_of)]
            return _CROSSED, near, far, near_of, far_of[np.ix_(first.delta_of, second.delta_of)]
    rows, columns = np.indices((len(first.terms), len(second.terms)), np.intc, sparse=True)
    if same:
        return (
            _TRIANGLE,
            first.terms,
            first.terms,
            np.maximum(rows, columns),
            np.minimum(rows, columns),
        )
    return _STRAIGHT, first.terms, second.terms, rows, columns


def _cost(near: float, far: float) -> float:
    """In multiply-adds: making a term costs about four, and thin blocks wait for memory."""
    return max(near, 3) * max(far, 3) + 4 * (near + far)


def _products(first: Array, second: Array, same: bool) -> tuple[Array, Array]:
    """The distinct products of two sets of factors, and each pair's place among them."""
    places = np.empty((len(first), len(second)), np.intc)
    i, j = np.tril_indices(len(first)) if same else np.indices(places.shape).reshape(2, -1)
    places[i, j] = np.arange(len(i))
    if same:
        places[j, i] = places[i, j]
    return _columns(first[i], second[j], _NO_CENTRE), places
