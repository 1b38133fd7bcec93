"""The stable states of many noisy probes, from a numpy array to a numpy array."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Job, Target, on_both_backends

NOISE = 0.15  # the share of each probe that is inverted


@dataclass(frozen=True)
class MemoryShape:
    """Probes, neurons and stored patterns, written as `1000x1024:41`.

    Contestants update in different orders, so they agree only on a memory that is not crowded.
    """

    probes: int
    neurons: int
    patterns: int
    kind = "memory"

    def __str__(self) -> str:
        return f"{self.probes}x{self.neurons}:{self.patterns}"


@dataclass(frozen=True)
class Problem:
    patterns: Array
    probes: Array


class HopfieldRecall(Job[MemoryShape, Problem]):
    name = "hopfield"
    title = "Hopfield recall"
    shapes: Sequence[MemoryShape] = (
        MemoryShape(1000, 256, 7),
        MemoryShape(1000, 1024, 41),
        MemoryShape(1000, 2500, 101),
    )

    def pose(self, shape: MemoryShape, precision: str, seed: int) -> Problem:
        rng = np.random.default_rng(seed)
        patterns = rng.choice(np.array([-1, 1], precision), (shape.patterns, shape.neurons))
        probes = patterns[rng.integers(shape.patterns, size=shape.probes)]
        inverted = np.tile(np.arange(shape.neurons) < NOISE * shape.neurons, (shape.probes, 1))
        probes[rng.permuted(inverted, axis=1)] *= -1
        return Problem(patterns, probes)

    def entries(self, problem: Problem) -> dict[str, Entry]:
        pattern = eg.HopfieldPattern(neuron_count=problem.patterns.shape[1])
        network = pattern.generate(dtype=problem.probes.dtype)
        network.logic.add_pattern(problem.patterns)
        return on_both_backends(lambda: partial(network.compute, problem.probes))

    def target(self, shape: MemoryShape, precision: str) -> Target:
        return Target(("numpy",), ratio=4)

    def parse(self, text: str) -> MemoryShape | None:
        match = re.fullmatch(r"([1-9]\d*)x([1-9]\d*):([1-9]\d*)", text)
        return MemoryShape(*map(int, match.groups())) if match else None

    def draw(self, rng: np.random.Generator) -> list[MemoryShape]:
        probes, neurons = map(int, np.exp(rng.uniform(np.log([100, 200]), np.log([5000, 2000]))))
        return [MemoryShape(probes, neurons, neurons // 40)]


class HopfieldRecallEach(HopfieldRecall):
    """The same job has another target against a library that takes one probe at a time."""

    name = "hopfield_each"
    title = "Hopfield recall, beside a probe at a time"
    shapes = HopfieldRecall.shapes[:2]
    precisions = ("float64",)

    def target(self, shape: MemoryShape, precision: str) -> Target:
        return Target(("hopfieldnetwork",), ratio=300)
