"""BAM recall in numpy: all the probes in one product each way."""

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.associative import codes_for
from encogpy.benchmark.jobs.hopfield import Problem


def batched_numpy(problem: Problem, threads: int) -> Entry:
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


PEERS = {"numpy": batched_numpy}
