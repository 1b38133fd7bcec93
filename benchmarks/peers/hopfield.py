"""Hopfield recall as numpy does it fastest: all neurons of all unsettled probes in one product."""

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.hopfield import Problem


def batched_numpy(problem: Problem, threads: int) -> Entry:
    weights = problem.patterns.T @ problem.patterns
    np.fill_diagonal(weights, 0)

    def recall() -> np.ndarray:
        states = problem.probes.copy()
        rows, moving = np.arange(len(states)), states
        for _ in range(100):
            updated = moving @ weights
            updated -= 0.5  # fields are whole numbers, and a tie is off
            np.copysign(1, updated, out=updated)
            changed = (updated != moving).any(axis=1)
            if not changed.all():
                rows, updated = rows[changed], updated[changed]
            if not rows.size:
                break
            states[rows] = moving = updated
        return states

    return Entry.of(recall)


PEERS = {"numpy": batched_numpy}
