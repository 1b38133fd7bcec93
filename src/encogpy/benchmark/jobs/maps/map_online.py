"""One online pass over the rows, in order, with MiniSom's default decay."""

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Run, Target, on_both_backends
from encogpy.benchmark.jobs.maps.problems import MapJob, MapProblem, MapShape

LEARNING_RATE = 0.5


class OnlineMap(MapJob):
    name = "map_online"
    title = "Map training, online"
    shapes = (
        MapShape(2000, 4, (10, 10)),
        MapShape(20_000, 16, (30, 30)),
        MapShape(1000, 784, (20, 20)),
    )
    precisions = ("float64",)  # MiniSom has no other
    restarts = True

    def entries(self, problem: MapProblem) -> dict[str, Entry]:
        fall = 3 - 2 / problem.shape.rows  # 1 + 2 t / T at the last row

        def start() -> Run:
            som = problem.network()

            def train() -> Array:
                eg.CompetitiveTraining(
                    som,
                    problem.rows,
                    mode="online",
                    radius=(problem.radius, problem.radius / fall),
                    learning_rate=(LEARNING_RATE, LEARNING_RATE / fall),
                    decay="inverse",
                    shuffle=False,
                ).run(1)
                return som.logic.codebook

            return train

        return on_both_backends(start)

    def target(self, shape: MapShape, precision: str) -> Target:
        return Target(("MiniSom",), ratio=25)
