"""The other associative memories, on the Hopfield job's noisy probes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import FALLBACK, Entry, Run, Target, on_both_backends
from encogpy.benchmark.jobs.memories.hopfield import HopfieldRecall, MemoryShape, Problem

CYCLES = 2  # of a Boltzmann machine's chains


def codes_for(problem: Problem) -> Array:
    """What a BAM pairs with the patterns: their first halves, backwards."""
    return problem.patterns[:, problem.patterns.shape[1] // 2 :: -1]


class BAMRecall(HopfieldRecall):
    name = "bam"
    title = "BAM recall"
    shapes: Sequence[MemoryShape] = (MemoryShape(100, 100, 3), MemoryShape(1000, 1024, 25))

    def entries(self, problem: Problem) -> dict[str, Entry]:
        patterns, codes = problem.patterns, codes_for(problem)
        pattern = eg.BAMPattern(f1_count=patterns.shape[1], f2_count=codes.shape[1])
        network = pattern.generate(dtype=patterns.dtype)
        network.logic.add_pattern(patterns, codes)
        return on_both_backends(lambda: partial(network.compute, problem.probes))

    def target(self, shape: MemoryShape, precision: str) -> Target:
        return Target(("numpy",))


class ART1Learning(BAMRecall):
    name = "art1"
    title = "ART1 learning"
    precisions = ("float64",)
    restarts = True

    def entries(self, problem: Problem) -> dict[str, Entry]:
        count, inputs = problem.patterns.shape
        rows = problem.probes > 0
        rows[:, 0] = True  # a row of zeros is refused

        def start() -> Run:
            pattern = eg.ART1Pattern(input_count=inputs, output_count=4 * count, vigilance=0.4)
            return partial(pattern.generate().logic.learn, rows)

        return on_both_backends(start)

    def target(self, shape: MemoryShape, precision: str) -> Target:
        return Target((FALLBACK,))


class BoltzmannSampling(ART1Learning):
    name = "boltzmann"
    title = "Boltzmann sampling"
    shapes = (MemoryShape(100, 100, 3), MemoryShape(200, 500, 13))
    restarts = False

    def entries(self, problem: Problem) -> dict[str, Entry]:
        chains, neurons = problem.probes.shape
        logic = eg.BoltzmannPattern(neuron_count=neurons).generate(seed=0).logic
        weights = problem.patterns.T @ problem.patterns / neurons
        np.fill_diagonal(weights, 0)
        logic.synapse.weights = weights
        return on_both_backends(lambda: partial(logic.sample, chains, cycles=CYCLES, seed=0))


def bam_in_numpy(problem: Problem, threads: int) -> Entry:
    """All the probes in one product each way."""
    weights = problem.patterns.T @ codes_for(problem)

    def recall() -> np.ndarray:
        left = problem.probes
        right = np.full((len(left), weights.shape[1]), -1, left.dtype)
        while True:
            # Fields are whole numbers, so half of a neuron's own value decides only a tie.
            new_right = np.sign(left @ weights + right / 2)
            new_left = np.sign(new_right @ weights.T + left / 2)
            if np.array_equal(new_right, right) and np.array_equal(new_left, left):
                return right
            left, right = new_left, new_right

    return Entry.of(recall)


JOBS = (BAMRecall(), ART1Learning(), BoltzmannSampling())
PEERS = {"bam": {"numpy": bam_in_numpy}}
