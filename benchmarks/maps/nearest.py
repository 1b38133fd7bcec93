"""The nearest unit in other libraries. faiss works in float32 alone."""

import numpy as np

from benchmarks.networks.arrays import in_best_blocks
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.maps.problems import MapProblem

# They all expand the square, which loses half the digits of a small distance.
TOLERANCES = {"float64": 1e-7, "float32": 1e-3}


def with_faiss(problem: MapProblem, threads: int) -> Entry:
    import faiss

    faiss.omp_set_num_threads(threads)
    index = faiss.IndexFlatL2(problem.shape.inputs)
    index.add(problem.codebook)

    def search() -> Array:
        return np.sqrt(index.search(problem.rows, 1)[0])

    return Entry(lambda: search, tolerance=TOLERANCES["float32"])


def with_scikit_learn(problem: MapProblem, threads: int) -> Entry:
    from sklearn.metrics import pairwise_distances_argmin_min

    def search() -> Array:
        return pairwise_distances_argmin_min(problem.rows, problem.codebook)[1]

    return Entry(lambda: search, tolerance=TOLERANCES[problem.rows.dtype.name])


def with_numpy(problem: MapProblem, threads: int) -> Entry:
    factors, lengths = -2 * problem.codebook.T, np.square(problem.codebook).sum(axis=1)

    def search(rows: Array) -> Array:
        scores = rows @ factors
        scores += lengths
        least = scores[np.arange(len(rows)), scores.argmin(axis=1)]
        return np.sqrt(np.maximum(least + np.einsum("ri,ri->r", rows, rows), 0))

    best = in_best_blocks(
        problem.shape.rows,
        lambda blocks: np.concatenate([search(problem.rows[block]) for block in blocks]),
    )
    return Entry(best.start, tolerance=TOLERANCES[problem.rows.dtype.name])


_SEARCHES = {"faiss": with_faiss, "scikit-learn": with_scikit_learn, "numpy": with_numpy}
PEERS = {"nearest": _SEARCHES, "nearest_trained": _SEARCHES}
