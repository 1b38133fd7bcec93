"""Online map training in MiniSom."""

from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Run
from encogpy.benchmark.jobs.maps.map_online import LEARNING_RATE
from encogpy.benchmark.jobs.maps.problems import MapProblem


def with_minisom(problem: MapProblem, threads: int) -> Entry:
    from minisom import MiniSom

    shape = problem.shape

    def start() -> Run:
        som = MiniSom(*shape.grid, shape.inputs, sigma=problem.radius, learning_rate=LEARNING_RATE)
        som.get_weights()[:] = problem.codebook.reshape(*shape.grid, -1)

        def train() -> Array:
            som.train(problem.rows, shape.rows)
            return som.get_weights()

        return train

    return Entry(start)


PEERS = {"map_online": {"MiniSom": with_minisom}}
