"""An epoch of each supervised trainer, against the numpy backend."""

from abc import abstractmethod
from collections.abc import Container
from dataclasses import dataclass
from typing import Self

import encogpy as eg
from encogpy.benchmark.job import Entry, Job, P, Run, Target, on_both_backends
from encogpy.benchmark.jobs.networks.problems import NetworkShape, Problem
from encogpy.benchmark.jobs.networks.rprop import RpropEpoch
from encogpy.training.catalogue import TRAINERS

_NETWORKS = RpropEpoch()


@dataclass(frozen=True)
class NamedShape:
    """The name of a trainer or a case, and a network, written as `adam:384x8-12-2`."""

    name: str
    network: NetworkShape
    kind: str = "trainers"

    def __str__(self) -> str:
        return f"{self.name}:{self.network}"

    @classmethod
    def parse(cls, text: str, names: Container[str], kind: str = "trainers") -> Self | None:
        name, _, rest = text.partition(":")
        network = _NETWORKS.parse(rest)
        return cls(name, network, kind) if network and name in names else None


class Epochs(Job[NamedShape, P]):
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

    def target(self, shape: NamedShape, precision: str) -> Target | None:
        return None

    def steps(self, shape: NamedShape) -> int:
        return self.epochs


class TrainerEpoch(Epochs[tuple[str, Problem]]):
    name = "trainers"
    title = "An epoch of each trainer"
    epochs = 12
    shapes = tuple(NamedShape(name, NetworkShape(384, (8, 12, 2))) for name in TRAINERS)

    def pose(self, shape: NamedShape, precision: str, seed: int) -> tuple[str, Problem]:
        return shape.name, _NETWORKS.pose(shape.network, precision, seed)

    def trainer(self, problem: tuple[str, Problem]) -> eg.Trainer:
        name, data = problem
        return TRAINERS[name](data.network(), data.inputs, data.ideals)

    def parse(self, text: str) -> NamedShape | None:
        return NamedShape.parse(text, TRAINERS)
