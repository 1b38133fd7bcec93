"""A look-up of categories, against the same network on one-hot inputs.

A shape's first width is the number of categories.
"""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import OURS, Entry, Run, Target
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem

ONE_HOT = "one-hot"
BATCH_SIZE = 256


def with_lookup(problem: Problem) -> eg.BasicNetwork:
    """The problem's network, with a table in place of its first matrix."""
    categories, *hidden, outputs = problem.shape.widths
    first, last = eg.BasicLayer(1), eg.BasicLayer(outputs, "sigmoid")
    layers = [*(eg.BasicLayer(width, "tanh") for width in hidden), last]
    first.add_synapse(eg.LookupSynapse(first, layers[0], categories))
    for source, target in pairwise(layers):
        source.add_next(target)
    network = eg.BasicNetwork(dtype=problem.inputs.dtype)
    network.tag_layer("INPUT", first)
    network.tag_layer("OUTPUT", last)
    network.weights = problem.weights
    return network


class LookupJob(FeedforwardJob):
    shapes = (NetworkShape(4096, (1000, 32, 1)), NetworkShape(4096, (1000, 128, 1)))

    def pose(self, shape: NetworkShape, precision: str, seed: int) -> Problem:
        problem = super().pose(shape, precision, seed)
        one_hot = np.zeros_like(problem.inputs)
        one_hot[np.arange(shape.rows), problem.inputs.argmax(axis=1)] = 1
        return replace(problem, inputs=one_hot)

    @abstractmethod
    def start(self, network: eg.BasicNetwork, inputs: Array, ideals: Array) -> Run: ...

    def entries(self, problem: Problem) -> dict[str, Entry]:
        one_hot, ideals = problem.inputs, problem.ideals
        categories = one_hot.argmax(axis=1)[:, None].astype(one_hot.dtype)
        return {
            OURS: Entry(lambda: self.start(with_lookup(problem), categories, ideals)),
            ONE_HOT: Entry(lambda: self.start(problem.network(), one_hot, ideals)),
        }

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((ONE_HOT,), ratio=10)


class LookupPrediction(LookupJob):
    name = "lookup_predict"
    title = "Prediction through a look-up"

    def start(self, network: eg.BasicNetwork, inputs: Array, ideals: Array) -> Run:
        return partial(network.compute, inputs)


class LookupGradient(LookupJob):
    name = "lookup_gradient"
    title = "Full-batch gradient of a look-up"

    def start(self, network: eg.BasicNetwork, inputs: Array, ideals: Array) -> Run:
        trainer = eg.LBFGS(network, inputs, ideals)

        def gradient() -> Array:
            network.weights[-1] *= -1  # or the trainer would give the gradient that it remembers
            return trainer.gradient

        return gradient


class LookupEpoch(LookupJob):
    name = "lookup_epoch"
    title = "Adam epoch through a look-up"
    restarts = True

    def start(self, network: eg.BasicNetwork, inputs: Array, ideals: Array) -> Run:
        trainer = eg.Adam(network, inputs, ideals, batch_size=BATCH_SIZE)
        return lambda: trainer.run(1).errors


JOBS = (LookupPrediction(), LookupGradient(), LookupEpoch())
