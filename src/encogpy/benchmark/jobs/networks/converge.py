"""The time from arrays to a network that fits a smooth function to a given error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Job, Target, on_both_backends
from encogpy.training.catalogue import TRAINERS

STARTS = 3  # each call fits from this many seeds, since the time depends on the start


@dataclass(frozen=True)
class Surface:
    """A function on [-1, 1]ⁿ, the rows and tanh units to fit it with, and the error to reach."""

    function: Callable[[Array], Array]
    inputs: int
    rows: int
    hidden: int
    error: float


def _friedman(x: Array) -> Array:
    a, b, c, d, e = (x.T + 1) / 2
    return (10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e - 14.4) / 4.9


SURFACES = {
    "sine": Surface(lambda x: np.sin(3 * np.pi * x[:, 0]), 1, 1000, 20, 1e-4),
    "ripple": Surface(lambda x: np.sin(3 * x[:, 0]) * np.cos(3 * x[:, 1]), 2, 2000, 25, 1e-4),
    "friedman": Surface(_friedman, 5, 2000, 16, 1e-4),
}


@dataclass(frozen=True)
class Fit:
    """A surface and a trainer, written as `sine:lm`."""

    surface: str
    trainer: str

    def __str__(self) -> str:
        return f"{self.surface}:{self.trainer}"

    @property
    def kind(self) -> str:
        return self.trainer


@dataclass(frozen=True)
class Curve:
    fit: Fit
    inputs: Array
    ideals: Array
    seeds: range


class TimeToError(Job[Fit, Curve]):
    name = "converge"
    title = "Time to a given error"
    precisions = ("float64",)
    shapes = (
        *(Fit(surface, "lm") for surface in SURFACES),
        *(Fit("sine", trainer) for trainer in ("br", "lbfgs", "scg", "rprop")),
    )

    def pose(self, shape: Fit, precision: str, seed: int) -> Curve:
        surface = SURFACES[shape.surface]
        inputs = np.random.default_rng(seed).uniform(-1, 1, (surface.rows, surface.inputs))
        return Curve(shape, inputs, surface.function(inputs), range(seed, seed + STARTS))

    def entries(self, problem: Curve) -> dict[str, Entry]:
        surface = SURFACES[problem.fit.surface]
        pattern = eg.FeedForwardPattern(
            input_count=surface.inputs,
            hidden=surface.hidden,
            output_count=1,
            output_activation="linear",
            randomizer="nguyen-widrow",
        )

        def reaches(seed: int) -> bool:
            kind = TRAINERS[problem.fit.trainer]
            trainer = kind(pattern.generate(seed), problem.inputs, problem.ideals)
            trainer.run(100_000, surface.error)
            return trainer.error <= surface.error

        return on_both_backends(lambda: lambda: [reaches(seed) for seed in problem.seeds])

    def target(self, shape: Fit, precision: str) -> Target:
        return Target(("scikit-learn",), ratio=10 if shape.trainer == "lm" else None)

    def steps(self, shape: Fit) -> int:
        return STARTS

    def parse(self, text: str) -> Fit | None:
        surface, _, trainer = text.partition(":")
        return Fit(surface, trainer) if surface in SURFACES and trainer in TRAINERS else None
