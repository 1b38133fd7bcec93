"""The MiniSom face. Each job is one program, which takes either library's class."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from encogpy.benchmark.job import Entry, Run, Target, on_both_backends
from encogpy.benchmark.jobs.maps.problems import MapJob, MapProblem, MapShape
from encogpy.compat.minisom import MiniSom

CALLS = 200  # of a per-sample method, in one timing


class MiniSomJob(MapJob):
    shapes: tuple[MapShape, ...] = (
        MapShape(2000, 4, (10, 10)),
        MapShape(5000, 16, (30, 30)),
        MapShape(500, 784, (20, 20)),
    )
    precisions = ("float64",)  # MiniSom has no other
    ratio: float | None = None

    @abstractmethod
    def program(self, som: Any, problem: MapProblem) -> ArrayLike: ...

    def options(self) -> dict[str, str]:
        return {}

    def start(self, kind: Callable[..., Any], problem: MapProblem) -> Run:
        shape = problem.shape
        som = kind(*shape.grid, shape.inputs, problem.radius, random_seed=0, **self.options())
        som.random_weights_init(problem.rows)
        return partial(self.program, som, problem)

    def entries(self, problem: MapProblem) -> dict[str, Entry]:
        return on_both_backends(partial(self.start, MiniSom, problem))

    def target(self, shape: MapShape, precision: str) -> Target:
        return Target(("MiniSom",), ratio=self.ratio)


class MiniSomTrain(MiniSomJob):
    name = "minisom_train"
    title = "MiniSom face, train"
    restarts = True
    ratio = 25

    def program(self, som: Any, problem: MapProblem) -> ArrayLike:
        som.train(problem.rows, len(problem.rows), random_order=True)
        return som.get_weights()


class MiniSomOptions(MiniSomTrain):
    name = "minisom_options"
    title = "MiniSom face, train a hexagonal map by Manhattan distance"

    def options(self) -> dict[str, str]:
        return {"topology": "hexagonal", "activation_distance": "manhattan"}


class MiniSomBatch(MiniSomJob):
    name = "minisom_batch"
    title = "MiniSom face, train_batch_offline"
    restarts = True

    def program(self, som: Any, problem: MapProblem) -> ArrayLike:
        som.train_batch_offline(problem.rows, 2)
        return som.get_weights()


class MiniSomWinner(MiniSomJob):
    name = "minisom_winner"
    title = "MiniSom face, winner of one row"

    def start(self, kind: Callable[..., Any], problem: MapProblem) -> Run:
        som = kind(*problem.shape.grid, problem.shape.inputs)
        som.get_weights()[:] = problem.codebook.reshape(som.get_weights().shape)
        return partial(self.program, som, problem)

    def program(self, som: Any, problem: MapProblem) -> ArrayLike:
        return np.array([som.winner(row)[0] for row in problem.rows[:CALLS]])

    def steps(self, shape: MapShape) -> int:
        return min(CALLS, shape.rows)


class MiniSomUpdate(MiniSomWinner):
    name = "minisom_update"
    title = "MiniSom face, winner and update for one row"
    restarts = True

    def program(self, som: Any, problem: MapProblem) -> ArrayLike:
        for t, row in enumerate(problem.rows[:CALLS]):
            som.update(row, som.winner(row), t, CALLS)
        return som.get_weights()


def with_minisom(job: MiniSomJob, problem: MapProblem, threads: int) -> Entry:
    import minisom

    return Entry(partial(job.start, minisom.MiniSom, problem))


JOBS = (MiniSomTrain(), MiniSomOptions(), MiniSomBatch(), MiniSomWinner(), MiniSomUpdate())
PEERS = {job.name: {"MiniSom": partial(with_minisom, job)} for job in JOBS}
