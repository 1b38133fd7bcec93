"""FANN's activation functions, each as a few ordinary layers."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from encogpy.formats.builder import Builder
from encogpy.graph.layers import Layer
from encogpy.plan.activations import (
    Activation,
    ActivationElliott,
    ActivationElliottSymmetric,
    ActivationGaussian,
    ActivationRamp,
    ActivationReLU,
    ActivationSigmoid,
    ActivationSIN,
    ActivationStep,
    ActivationTANH,
)

_LINEAR, _SIGMOID_STEPWISE, _SYMMETRIC_STEPWISE = 0, 4, 6
_UNBOUNDED = (_LINEAR, 10, 11, 14, 15, 16, 17)  # these never level off
_COSINES = (15, 17)
_LEVEL = 10  # from this sum on, the others are constant to within 1e-8
_CORNERS = (-0.99, -0.9, -0.5, 0.5, 0.9, 0.99)  # where the stepwise functions touch tanh


def build_neurons(builder: Builder, size: int, code: int, steepness: float) -> tuple[Layer, Layer]:
    """The layer that takes the neurons' sums, and the one that gives their values."""
    if not 1e-30 < steepness < 1e30:
        raise ValueError(f"a neuron's steepness must be positive, got {steepness:g}")
    # FANN multiplies a sum by the steepness, and then holds it within 150 over the steepness.
    limit = 150 / steepness
    reach = limit / steepness
    if code == _LINEAR:
        return _chain(builder, size, [ActivationRamp(reach, -reach, limit, -limit)])
    held = code in _UNBOUNDED or limit < _LEVEL
    clip: list[Activation] = [ActivationRamp(reach, -reach, reach, -reach)] if held else []
    if code in (_SIGMOID_STEPWISE, _SYMMETRIC_STEPWISE):
        first, last = builder.layer(size, clip[0] if clip else "linear"), builder.layer(size)
        for piece in _pieces(steepness, low=0 if code == _SIGMOID_STEPWISE else -1):
            start, end = _chain(builder, size, piece)
            builder.join(first, start)
            builder.join(end, last)
        return first, last
    first, last = _chain(builder, size, clip + _activations(code, steepness))
    if code in _COSINES:
        [sine] = first.next_layers
        sine.threshold = np.full(size, math.pi / 2 / steepness)
        sine.frozen[...] = True
    return first, last


def _activations(code: int, s: float) -> list[Activation]:
    bell = ActivationGaussian(width=math.sqrt(0.5) / s)
    sine, halved = ActivationSIN(s), ActivationRamp(1, -1, 1, 0)
    known: dict[int, list[Activation]] = {
        1: [ActivationStep(0, 0, 1)],
        2: [ActivationStep(0, -1, 1)],
        3: [ActivationSigmoid(2 * s)],
        5: [ActivationTANH(s)],
        7: [bell],
        8: [bell, ActivationRamp(1, 0, 1, -1)],
        10: [ActivationElliott(s)],
        11: [ActivationElliottSymmetric(s)],
        12: [ActivationRamp(1 / s, 0, 1, 0)],
        13: [ActivationRamp(1 / s, -1 / s, 1, -1)],
        14: [sine],
        15: [sine],
        16: [sine, halved],
        17: [sine, halved],
    }
    if code not in known:
        raise ValueError(f"FANN 2.2 computes no activation function with the number {code}")
    return known[code]


def _pieces(steepness: float, low: int) -> list[list[Activation]]:
    """Five lines between the corners and a jump at each end, which add up to the function."""
    sums = [math.atanh(corner) / steepness for corner in _CORNERS]
    values = [low + (1 - low) * (corner + 1) / 2 for corner in _CORNERS]
    lines: list[list[Activation]] = [
        [ActivationRamp(end, start, after - before, 0)]
        for (start, end), (before, after) in zip(pairwise(sums), pairwise(values), strict=True)
    ]

    def jump(at: float, before: float, after: float) -> list[Activation]:
        # Unlike a step, these two have derivatives, so the network can be trained further.
        below = at - 1 / steepness
        return [ActivationReLU(at, below), ActivationRamp(at, below, after, before)]

    return [jump(sums[0], low, values[0]), *lines, jump(sums[-1], 0, 1 - values[-1])]


def _chain(builder: Builder, size: int, activations: list[Activation]) -> tuple[Layer, Layer]:
    layers = [builder.layer(size, activation) for activation in activations]
    for source, target in pairwise(layers):
        builder.join(source, target)
    return layers[0], layers[-1]
