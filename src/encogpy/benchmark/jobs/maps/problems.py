"""The shapes and problems that the jobs on maps share."""

import math
import re
from dataclasses import dataclass
from functools import partial

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Job, between

MOST_NARROW_INPUTS = 64


@dataclass(frozen=True)
class MapShape:
    """Rows, inputs and the grid, written as `20000x16@30x30`."""

    rows: int
    inputs: int
    grid: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.rows}x{self.inputs}@{self.grid[0]}x{self.grid[1]}"

    @property
    def kind(self) -> str:
        return "narrow" if self.inputs <= MOST_NARROW_INPUTS else "wide"


@dataclass(frozen=True)
class MapProblem:
    shape: MapShape
    rows: Array
    codebook: Array

    @property
    def radius(self) -> float:
        """Where the neighbourhood starts in training."""
        return max(max(self.shape.grid) / 4, 1)

    def network(self) -> eg.BasicNetwork:
        pattern = eg.SOMPattern(input_count=self.shape.inputs, shape=self.shape.grid)
        som = pattern.generate(seed=0, dtype=self.rows.dtype)
        som.logic.codebook = self.codebook
        return som


class MapJob(Job[MapShape, MapProblem]):
    trained_epochs = 0
    """How far the map has been trained when the job begins. With none, its units are random."""

    def pose(self, shape: MapShape, precision: str, seed: int) -> MapProblem:
        rng = np.random.default_rng(seed)
        spreads = np.arange(1, shape.inputs + 1) ** -0.5  # some directions matter more than others
        rows, codebook = (
            (rng.normal(size=(count, shape.inputs)) * spreads).astype(precision)
            for count in (shape.rows, math.prod(shape.grid))
        )
        problem = MapProblem(shape, rows, codebook)
        som = problem.network()
        eg.CompetitiveTraining(som, rows, start="pca").run(self.trained_epochs)
        codebook[:] = som.logic.codebook
        return problem

    def parse(self, text: str) -> MapShape | None:
        if not (match := re.fullmatch(r"([1-9]\d*)x([1-9]\d*)@([1-9]\d*)x([1-9]\d*)", text)):
            return None
        rows, inputs, height, width = map(int, match.groups())
        return MapShape(rows, inputs, (height, width))

    def draw(self, rng: np.random.Generator) -> list[MapShape]:
        size = partial(between, rng)
        return [
            MapShape(size(200, 20_000), size(*inputs), (size(3, 40), size(3, 40)))
            for inputs in ((2, MOST_NARROW_INPUTS), (MOST_NARROW_INPUTS + 1, 300))
        ]
