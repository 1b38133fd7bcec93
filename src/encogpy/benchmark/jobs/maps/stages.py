"""The stages of a radial basis network: scaling its inputs, k-means, and least squares."""

import re
from dataclasses import dataclass

import numpy as np

import encogpy as eg
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Job, Target, between, on_both_backends
from encogpy.training.maps.kmeans import kmeans

_JUDGED_ROWS = 500


@dataclass(frozen=True)
class ClusterShape:
    """Rows, columns and clusters, written as `5000x8/50`."""

    rows: int
    columns: int
    clusters: int
    kind: str = "clusters"

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}/{self.clusters}"


@dataclass(frozen=True)
class ClusterProblem:
    rows: Array
    centers: Array
    ideals: Array

    @property
    def width(self) -> float:
        """Of each Gaussian."""
        return self.rows.shape[1] ** 0.5

    def misfit(self, centers: Array) -> float:
        """The mean squared distance of some rows from their nearest centre."""
        rows = self.rows[:_JUDGED_ROWS]
        scores = np.square(centers).sum(axis=1) - 2 * rows @ centers.T
        return float(np.mean(scores.min(axis=1) + np.square(rows).sum(axis=1)))


class ClusterJob(Job[ClusterShape, ClusterProblem]):
    precisions = ("float64",)
    shapes = (
        ClusterShape(150, 4, 5),
        ClusterShape(5000, 8, 50),
        ClusterShape(5000, 200, 30),
        ClusterShape(100_000, 16, 50),
    )

    def pose(self, shape: ClusterShape, precision: str, seed: int) -> ClusterProblem:
        rng = np.random.default_rng(seed)
        centers = rng.normal(0, 2, (shape.clusters, shape.columns))
        rows = rng.normal(centers[rng.integers(shape.clusters, size=shape.rows)])
        return ClusterProblem(rows, centers, np.sin(rows[:, :1]))

    def parse(self, text: str) -> ClusterShape | None:
        found = re.fullmatch("NxN/N".replace("N", r"([1-9]\d*)"), text)
        return ClusterShape(int(found[1]), int(found[2]), int(found[3])) if found else None

    def draw(self, rng: np.random.Generator) -> list[ClusterShape]:
        return [ClusterShape(between(rng, 1000, 50_000), between(rng, 2, 99), between(rng, 3, 99))]


class Scaling(ClusterJob):
    name = "scaling"
    title = "Fit and apply z-scores"

    def entries(self, problem: ClusterProblem) -> dict[str, Entry]:
        return on_both_backends(lambda: lambda: eg.ZScoreScaler().fit_transform(problem.rows)[-1])

    def target(self, shape: ClusterShape, precision: str) -> Target:
        return Target(("scikit-learn",), ratio=2)


class KMeans(ClusterJob):
    name = "kmeans"
    title = "k-means"

    def entries(self, problem: ClusterProblem) -> dict[str, Entry]:
        def run() -> float:
            return problem.misfit(kmeans(problem.rows, len(problem.centers), seed=0))

        return on_both_backends(lambda: run)

    def target(self, shape: ClusterShape, precision: str) -> Target:
        return Target(("scikit-learn",), ratio=2)


class OutputSolve(ClusterJob):
    name = "least_squares"
    title = "Least squares on radial bases"

    def entries(self, problem: ClusterProblem) -> dict[str, Entry]:
        count, columns = problem.centers.shape
        network = eg.RadialBasisPattern(
            input_count=columns, hidden=count, output_count=1
        ).generate()
        layer = network.structure.layers[1]
        assert isinstance(layer, eg.RadialBasisFunctionLayer)
        layer.centers, layer.widths = problem.centers, np.full(count, problem.width)

        def run() -> Array:
            return eg.LeastSquares(network, problem.rows, problem.ideals).run(1).errors

        return on_both_backends(lambda: run)

    def target(self, shape: ClusterShape, precision: str) -> Target:
        return Target(("numpy",))
