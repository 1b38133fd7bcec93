"""Gaussian features and `lstsq`, with all the features in memory at once."""

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.stages import ClusterProblem


def with_numpy(problem: ClusterProblem, threads: int) -> Entry:
    rows, centers, ideals = problem.rows, problem.centers, problem.ideals

    def run() -> float:
        squares = rows @ (-2 * centers.T)
        squares += np.einsum("ri,ri->r", rows, rows)[:, None]
        squares += np.square(centers).sum(axis=1)
        squares /= -2 * problem.width**2
        features = np.c_[np.exp(squares, out=squares), np.ones(len(rows))]
        return np.square(features @ np.linalg.lstsq(features, ideals)[0] - ideals).mean()

    return Entry(lambda: run, tolerance=1e-7)


PEERS = {"numpy": with_numpy}
