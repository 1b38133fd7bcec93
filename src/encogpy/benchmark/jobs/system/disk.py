"""An RPROP epoch on a mapped file in the page cache, against the same rows in memory."""

import tempfile
from dataclasses import replace
from functools import partial

import numpy as np

from encogpy.base.arrays import Array
from encogpy.benchmark.job import OURS, Entry, Target
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem
from encogpy.benchmark.jobs.networks.rprop import epochs_per_call, start_training

IN_MEMORY = "in memory"


class MappedFile(FeedforwardJob):
    name = "disk"
    title = "RPROP epoch on a memmap"
    shapes = (
        NetworkShape(1_000_000, (20, 32, 16, 1)),
        NetworkShape(1_000_000, (57, 10, 2)),
        NetworkShape(4_000_000, (8, 12, 2)),
        NetworkShape(40_000, (784, 128, 10)),
    )
    restarts = True
    on_request = True

    def entries(self, problem: Problem) -> dict[str, Entry]:
        mapped = replace(problem, inputs=_mapped(problem.inputs), ideals=_mapped(problem.ideals))
        return {
            OURS: Entry(partial(start_training, mapped)),
            IN_MEMORY: Entry(partial(start_training, problem)),
        }

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((IN_MEMORY,), ratio=0.7)

    def steps(self, shape: NetworkShape) -> int:
        return epochs_per_call(shape)


def _mapped(rows: Array) -> Array:
    with tempfile.TemporaryFile() as file:  # which lasts as long as its mapping
        rows.tofile(file)
        return np.memmap(file, rows.dtype, "r", shape=rows.shape)
