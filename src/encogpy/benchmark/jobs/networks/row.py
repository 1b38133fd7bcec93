"""The outputs for one row, called from Python."""

from dataclasses import replace
from functools import partial

import numpy as np

from encogpy.benchmark.job import Entry, Target, on_both_backends
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem

MOST_WEIGHTS = 1000  # past this the arithmetic outweighs the call, and no target is set


class PredictRow(FeedforwardJob):
    name = "row"
    title = "Predict one row"
    shapes = tuple(replace(shape, rows=1) for shape in FeedforwardJob.shapes)

    def entries(self, problem: Problem) -> dict[str, Entry]:
        network = problem.network()
        return on_both_backends(lambda: partial(network.compute, problem.inputs[0]))

    def target(self, shape: NetworkShape, precision: str) -> Target:
        small = shape.weight_count <= MOST_WEIGHTS
        return Target(("ONNX Runtime",), ratio=10 if small else None)

    def parse(self, text: str) -> NetworkShape | None:
        shape = super().parse(text)
        return shape and replace(shape, rows=1)

    def draw(self, rng: np.random.Generator) -> list[NetworkShape]:
        return [replace(shape, rows=1) for shape in super().draw(rng)]
