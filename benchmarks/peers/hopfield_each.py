"""Hopfield recall by a library that, like encogpy, updates one neuron at a time."""

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.hopfield import Problem


def hopfieldnetwork(problem: Problem, threads: int) -> Entry:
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


PEERS = {"hopfieldnetwork": hopfieldnetwork}
