"""An epoch of each trainer that belongs to one family of networks, against the numpy backend."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.jobs.networks.problems import NetworkShape
from encogpy.benchmark.jobs.networks.trainers import Epochs, NamedShape


@dataclass(frozen=True)
class FamilyProblem:
    """Each trainer takes what it needs of these."""

    trainer: str
    inputs: Array
    hidden: int
    ideals: Array

    def counterpropagation(self) -> eg.BasicNetwork:
        inputs, outputs = self.inputs.shape[1], self.ideals.shape[1]
        return eg.CPNPattern(
            input_count=inputs, instar_count=self.hidden, output_count=outputs, match="distance"
        ).generate(seed=0)


def _perceptron(problem: FamilyProblem) -> eg.Trainer:
    inputs, outputs = problem.inputs.shape[1], problem.ideals.shape[1]
    pattern = eg.FeedForwardPattern(
        input_count=inputs, hidden=[], output_count=outputs, output_activation="step"
    )
    return eg.PerceptronRule(pattern.generate(seed=0), problem.inputs, problem.ideals)


def _boltzmann(problem: FamilyProblem) -> eg.Trainer:
    machine = eg.BoltzmannPattern(neuron_count=problem.inputs.shape[1] + problem.hidden).generate()
    return eg.BoltzmannLearning(machine, problem.inputs > 0, hidden=problem.hidden)


_MAKERS: dict[str, Callable[[FamilyProblem], eg.Trainer]] = {
    "perceptron": _perceptron,
    "instar": lambda each: eg.TrainInstar(each.counterpropagation(), each.inputs),
    "outstar": lambda each: eg.TrainOutstar(each.counterpropagation(), each.inputs, each.ideals),
    "boltzmann": _boltzmann,
}


class FamilyEpoch(Epochs[FamilyProblem]):
    name = "families"
    title = "An epoch of each family's own trainer"
    epochs = 3
    shapes = tuple(NamedShape(name, NetworkShape(500, (16, 10, 4))) for name in _MAKERS)

    def pose(self, shape: NamedShape, precision: str, seed: int) -> FamilyProblem:
        rng, rows = np.random.default_rng(seed), shape.network.rows
        inputs, hidden, outputs = shape.network.widths
        ideals = rng.integers(2, size=(rows, outputs)).astype(float)
        return FamilyProblem(shape.name, rng.normal(size=(rows, inputs)), hidden, ideals)

    def trainer(self, problem: FamilyProblem) -> eg.Trainer:
        return _MAKERS[problem.trainer](problem)

    def parse(self, text: str) -> NamedShape | None:
        shape = NamedShape.parse(text, _MAKERS)
        return shape if shape and len(shape.network.widths) == 3 else None
