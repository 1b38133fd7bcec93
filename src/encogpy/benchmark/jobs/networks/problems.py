"""The shapes and problems that the feedforward jobs share."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Job, between

WIDEST_NARROW_LAYER = 64


@dataclass(frozen=True)
class NetworkShape:
    """Rows and layer widths, input first, written as `384x8-12-2`."""

    rows: int
    widths: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.rows}x{'-'.join(map(str, self.widths))}"

    @property
    def kind(self) -> str:
        return "narrow" if max(self.widths[1:]) <= WIDEST_NARROW_LAYER else "wide"

    @property
    def connections(self) -> int:
        return sum(source * target for source, target in pairwise(self.widths))

    @property
    def weight_count(self) -> int:
        return self.connections + sum(self.widths[1:])


@dataclass(frozen=True)
class Problem:
    """Rows, and the weights of a network with tanh hidden layers and a sigmoid output."""

    shape: NetworkShape
    inputs: Array
    ideals: Array
    layers: list[tuple[Array, Array]]
    """Each layer's (sources, targets) matrix and its thresholds."""

    @property
    def weights(self) -> Array:
        return np.concatenate([part.ravel() for layer in self.layers for part in layer])

    def network(self) -> eg.BasicNetwork:
        input_count, *hidden, output_count = self.shape.widths
        network = eg.FeedForwardPattern(
            input_count=input_count,
            hidden=hidden,
            output_count=output_count,
            activation="tanh",
            output_activation="sigmoid",
        ).generate(seed=0, dtype=self.inputs.dtype)
        network.weights = self.weights
        return network


class FeedforwardJob(Job[NetworkShape, Problem]):
    shapes: tuple[NetworkShape, ...] = (
        NetworkShape(384, (8, 12, 2)),
        NetworkShape(8064, (57, 10, 2)),
        NetworkShape(19968, (16, 64, 26)),
        NetworkShape(99840, (20, 32, 16, 1)),
        NetworkShape(9984, (784, 128, 10)),
        NetworkShape(9984, (256, 512, 512, 10)),
    )

    def pose(self, shape: NetworkShape, precision: str, seed: int) -> Problem:
        rng = np.random.default_rng(seed)

        def normal(scale: float, *size: int) -> Array:
            values: Array = rng.normal(0, scale, size).astype(precision)
            return values

        inputs = normal(1, shape.rows, shape.widths[0])
        # Learnable, so that the error shows whether a contestant learns; noisy and away from
        # 0 and 1, so that training neither finishes nor saturates while it is being timed.
        signal = inputs @ normal(shape.widths[0] ** -0.5, shape.widths[0], shape.widths[-1])
        ideals = 0.5 + 0.4 * np.tanh(signal + normal(0.3, *signal.shape))
        layers = [
            (normal(sources**-0.5, sources, targets), normal(0.1, targets))
            for sources, targets in pairwise(shape.widths)
        ]
        return Problem(shape, inputs, ideals, layers)

    def parse(self, text: str) -> NetworkShape | None:
        if not re.fullmatch(r"[1-9]\d*x[1-9]\d*(-[1-9]\d*)+", text):
            return None
        rows, *widths = map(int, re.split("[x-]", text))
        return NetworkShape(rows, tuple(widths))

    def draw(self, rng: np.random.Generator) -> list[NetworkShape]:
        def shape(rows: int, inputs: int, smallest: int, largest: int) -> NetworkShape:
            hidden = [between(rng, smallest, largest) for _ in range(between(rng, 1, 2))]
            return NetworkShape(rows, (inputs, *hidden, between(rng, 1, 30)))

        return [
            shape(between(rng, 5, 200_000), between(rng, 1, 200), 2, WIDEST_NARROW_LAYER),
            shape(between(rng, 100, 10_000), between(rng, 8, 1000), WIDEST_NARROW_LAYER + 1, 512),
        ]
