"""An epoch of each supervised trainer, against the numpy backend."""

from abc import abstractmethod
from dataclasses import dataclass

import encogpy as eg
from encogpy.benchmark.feedforward import NetworkShape, Problem
from encogpy.benchmark.job import Entry, Job, P, Run, Target, on_both_backends
from encogpy.benchmark.jobs.rprop import RpropEpoch
from encogpy.training.catalogue import TRAINERS

_NETWORKS = RpropEpoch()


@dataclass(frozen=True)
class TrainerShape:
    """A trainer's name and a network, written as `adam:384x8-12-2`."""

    trainer: str
    network: NetworkShape
    kind: str = "trainers"

    def __str__(self) -> str:
        return f"{self.trainer}:{self.network}"


class Epochs(Job[TrainerShape, P]):
    """A few epochs of a new trainer, on both backends."""

    restarts = True
    precisions = ("float64",)  # in float32, rounding sends the searches different ways
    epochs: int

    @abstractmethod
    def trainer(self, problem: P) -> eg.Trainer: ...

    def entries(self, problem: P) -> dict[str, Entry]:
        def start() -> Run:
            trainer = self.trainer(problem)
            return lambda: trainer.run(self.epochs).errors[:1]

        return on_both_backends(start)

    def target(self, shape: TrainerShape, precision: str) -> Target | None:
        return None

    def steps(self, shape: TrainerShape) -> int:
        return self.epochs


class TrainerEpoch(Epochs[tuple[str, Problem]]):
    name = "trainers"
    title = "An epoch of each trainer"
    epochs = 12
    shapes = tuple(TrainerShape(name, NetworkShape(384, (8, 12, 2))) for name in TRAINERS)

    def pose(self, shape: TrainerShape, precision: str, seed: int) -> tuple[str, Problem]:
        return shape.trainer, _NETWORKS.pose(shape.network, precision, seed)

    def trainer(self, problem: tuple[str, Problem]) -> eg.Trainer:
        name, data = problem
        return TRAINERS[name](data.network(), data.inputs, data.ideals)

    def parse(self, text: str) -> TrainerShape | None:
        name, _, rest = text.partition(":")
        network = _NETWORKS.parse(rest)
        return TrainerShape(name, network) if network and name in TRAINERS else None
