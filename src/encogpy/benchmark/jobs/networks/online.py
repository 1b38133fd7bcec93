"""An epoch of online backpropagation with momentum: an update after each row."""

import numpy as np

import encogpy as eg
from encogpy.benchmark.job import Entry, Run, Target, on_both_backends
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem

RATE = 0.01  # for half the sum of a row's squared errors, as FANN counts it
MOMENTUM = 0.5


class OnlineEpoch(FeedforwardJob):
    name = "online"
    title = "Online backpropagation epoch"
    restarts = True
    shapes = (
        NetworkShape(384, (8, 12, 2)),
        NetworkShape(2000, (57, 10, 2)),
        NetworkShape(2000, (16, 64, 26)),
        NetworkShape(2000, (20, 32, 16, 1)),
        NetworkShape(500, (784, 128, 10)),
    )

    def entries(self, problem: Problem) -> dict[str, Entry]:
        def start() -> Run:
            rate = RATE * problem.shape.widths[-1] / 2
            data = problem.network(), problem.inputs, problem.ideals
            trainer = eg.Backpropagation(*data, rate, MOMENTUM, batch_size=1, shuffle=False)
            return lambda: trainer.run(epochs_per_call(problem.shape)).errors[:1]

        return on_both_backends(start)

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target(("FANN",), ratio=2)

    def steps(self, shape: NetworkShape) -> int:
        return epochs_per_call(shape)

    def draw(self, rng: np.random.Generator) -> list[NetworkShape]:
        return [NetworkShape(min(each.rows, 2000), each.widths) for each in super().draw(rng)]


def epochs_per_call(shape: NetworkShape) -> int:
    return max(1, 2000 // shape.rows)
