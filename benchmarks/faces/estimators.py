"""The scikit-learn face: `fit`, and `partial_fit` and `predict` on one row at a time."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from encogpy.base import extras
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Job, Run, Target, on_both_backends
from encogpy.benchmark.jobs.networks.predict import PredictBatch
from encogpy.benchmark.jobs.networks.problems import NetworkShape

PEER = "scikit-learn"
STEPS = 50
_ROWS = PredictBatch()  # for its data, and its way with shapes


@dataclass(frozen=True)
class Task:
    """Regression if the shape has one output, and otherwise that many classes."""

    shape: NetworkShape
    inputs: Array
    targets: Any

    def estimator(self, library: ModuleType, **settings: Any) -> Any:
        """With the library's defaults, but for the layers and `settings`."""
        kind = library.MLPRegressor if self.shape.widths[-1] == 1 else library.MLPClassifier
        return kind(hidden_layer_sizes=self.shape.widths[1:-1], random_state=0, **settings)

    def fit(self, estimator: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):  # that it has not converged
            return estimator.fit(self.inputs, self.targets)

    def trained_a_little(self, library: ModuleType) -> Any:
        classes = {"classes": range(count)} if (count := self.shape.widths[-1]) > 1 else {}
        return self.estimator(library).partial_fit(self.inputs[:200], self.targets[:200], **classes)


class EstimatorJob(Job[NetworkShape, Task]):
    """The same program for both libraries, as a user who changes the import would have it."""

    shapes: tuple[NetworkShape, ...] = (
        NetworkShape(150, (4, 10, 3)),
        NetworkShape(1797, (64, 100, 10)),
        NetworkShape(8064, (57, 10, 2)),
        NetworkShape(19968, (16, 20, 26)),
        NetworkShape(19968, (16, 100, 26)),
        NetworkShape(19968, (20, 32, 16, 1)),
        NetworkShape(4992, (784, 128, 10)),
    )

    @staticmethod
    @abstractmethod
    def start(task: Task, library: ModuleType) -> Run: ...

    def pose(self, shape: NetworkShape, precision: str, seed: int) -> Task:
        problem = _ROWS.pose(shape, precision, seed)
        scores = problem.ideals
        return Task(
            shape, problem.inputs, scores.argmax(1) if scores.shape[1] > 1 else scores[:, 0]
        )

    def entries(self, problem: Task) -> dict[str, Entry]:
        face = import_module("encogpy.compat.sklearn")
        return on_both_backends(partial(self.start, problem, face))

    def parse(self, text: str) -> NetworkShape | None:
        return _ROWS.parse(text)

    def draw(self, rng: np.random.Generator) -> list[NetworkShape]:
        return _ROWS.draw(rng)


class EstimatorFit(EstimatorJob):
    name = "sklearn_fit"
    title = "scikit-learn's fit, one epoch of Adam"

    @staticmethod
    def epochs(shape: NetworkShape) -> int:
        """The default of 200, or fewer where they would take scikit-learn over a second or so."""
        return max(3, min(200, 10**9 // (shape.rows * (shape.weight_count + 4000))))

    @staticmethod
    def start(task: Task, library: ModuleType) -> Run:
        epochs = EstimatorFit.epochs(task.shape)
        estimator = task.estimator(library, max_iter=epochs, n_iter_no_change=epochs)
        return lambda: task.fit(estimator).loss_curve_

    def steps(self, shape: NetworkShape) -> int:
        return self.epochs(shape)

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((PEER,), ratio=3 if shape.kind == "narrow" else None, mean_ratio=5)


class EstimatorStart(EstimatorJob):
    name = "sklearn_start"
    title = "scikit-learn's fit with max_iter=1, and score"

    @staticmethod
    def start(task: Task, library: ModuleType) -> Run:
        estimator = task.estimator(library, max_iter=1)
        return lambda: task.fit(estimator).score(task.inputs, task.targets)

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((PEER,))


class EstimatorRow(EstimatorJob):
    name = "sklearn_row"
    title = "scikit-learn's predict, one row"

    @staticmethod
    def start(task: Task, library: ModuleType) -> Run:
        return partial(task.trained_a_little(library).predict, task.inputs[:1])

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((PEER,), ratio=10)


class EstimatorStep(EstimatorJob):
    name = "sklearn_step"
    title = "scikit-learn's partial_fit, one row"
    restarts = True

    @staticmethod
    def start(task: Task, library: ModuleType) -> Run:
        estimator = task.trained_a_little(library)

        def run() -> Any:
            for step in range(STEPS):
                row = slice(first := step % task.shape.rows, first + 1)
                estimator.partial_fit(task.inputs[row], task.targets[row])
            return estimator.coefs_[-1]

        return run

    def steps(self, shape: NetworkShape) -> int:
        return STEPS

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((PEER,))


def with_scikit_learn(job: EstimatorJob, task: Task, threads: int) -> Entry:
    from sklearn import neural_network

    return Entry(partial(job.start, task, neural_network))


_JOBS = (EstimatorFit(), EstimatorStart(), EstimatorRow(), EstimatorStep())
JOBS = _JOBS if extras.installed("sklearn") else ()  # the face itself needs scikit-learn
PEERS = {job.name: {PEER: partial(with_scikit_learn, job)} for job in JOBS}
