"""Hopfield recall in other libraries."""

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.memories.hopfield import Problem


def batched_numpy(problem: Problem, threads: int) -> Entry:
    """As numpy does it fastest: all neurons of all unsettled probes in one product."""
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


def hopfieldnetwork(problem: Problem, threads: int) -> Entry:
    """A library that, like encogpy, updates one neuron at a time."""
    from hopfieldnetwork import HopfieldNetwork

    network = HopfieldNetwork(N=problem.patterns.shape[1])
    network.train_pattern(problem.patterns.T)

    def recall() -> np.ndarray:
        states = problem.probes.copy()
        for state in states:
            network.set_initial_neurons_state(state)  # which it then updates in place
            network.update_neurons(0, "async", run_max=True)
        return states

    return Entry.of(recall)


PEERS = {
    "hopfield": {"numpy": batched_numpy},
    "hopfield_each": {"hopfieldnetwork": hopfieldnetwork},
}
