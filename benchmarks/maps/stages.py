"""Least squares, scaling and k-means in numpy and scikit-learn."""

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.maps.stages import ClusterProblem

KMEANS_TOLERANCE = 0.25  # two starts end in different minima


def least_squares(problem: ClusterProblem, threads: int) -> Entry:
    """Gaussian features and `lstsq`, with all the features in memory at once."""
    rows, centers, ideals = problem.rows, problem.centers, problem.ideals

    def run() -> float:
        squares = rows @ (-2 * centers.T)
        squares += np.einsum("ri,ri->r", rows, rows)[:, None]
        squares += np.square(centers).sum(axis=1)
        squares /= -2 * problem.width**2
        features = np.c_[np.exp(squares, out=squares), np.ones(len(rows))]
        return np.square(features @ np.linalg.lstsq(features, ideals)[0] - ideals).mean()

    return Entry(lambda: run, tolerance=1e-7)


def standard_scaler(problem: ClusterProblem, threads: int) -> Entry:
    """scikit-learn's divisor is N where ours is N - 1."""
    from sklearn.preprocessing import StandardScaler

    factor = (1 - 1 / len(problem.rows)) ** 0.5
    return Entry.of(lambda: StandardScaler().fit_transform(problem.rows)[-1] * factor)


def kmeans(problem: ClusterProblem, threads: int) -> Entry:
    """From one k-means++ start, as ours is."""
    from sklearn.cluster import KMeans

    def run() -> float:
        found = KMeans(len(problem.centers), n_init=1, random_state=0).fit(problem.rows)
        return problem.misfit(found.cluster_centers_)

    return Entry(lambda: run, tolerance=KMEANS_TOLERANCE)


PEERS = {
    "scaling": {"scikit-learn": standard_scaler},
    "kmeans": {"scikit-learn": kmeans},
    "least_squares": {"numpy": least_squares},
}
