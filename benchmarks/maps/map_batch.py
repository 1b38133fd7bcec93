"""Batch map training in XPySom."""

import contextlib
import io
import warnings

import numpy as np

from benchmarks.networks.arrays import BLOCK_SIZES, fastest_of
from encogpy.benchmark.job import Entry, Run
from encogpy.benchmark.jobs.maps.map_batch import EPOCHS, tolerance
from encogpy.benchmark.jobs.maps.problems import MapProblem


def with_xpysom(problem: MapProblem, threads: int) -> Entry:
    with contextlib.redirect_stdout(io.StringIO()):  # it says that it has found no GPU
        from xpysom import XPySom

    warnings.filterwarnings("ignore", "Warning: sigma is too high")  # for a narrow grid
    shape = problem.shape

    def in_blocks_of(size: int) -> Run:
        som = XPySom(
            *shape.grid,
            shape.inputs,
            sigma=problem.radius,
            sigmaN=1,
            std_coeff=1,
            decay_function="linear",
            n_parallel=size,
            xp=np,
        )

        def train() -> float:
            som._weights = problem.codebook.reshape(*shape.grid, -1)  # it has no setter
            with np.errstate(invalid="ignore"):  # it divides by zero, and discards the result
                som.train(problem.rows, EPOCHS)
            return som.get_weights().std()

        return train

    sizes = sorted({min(size, shape.rows) for size in BLOCK_SIZES})
    return Entry(fastest_of(map(in_blocks_of, sizes)).start, tolerance=tolerance(shape))


PEERS = {"map_batch": {"XPySom": with_xpysom}}
