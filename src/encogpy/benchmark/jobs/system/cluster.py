"""An RPROP epoch on Dask workers: what it costs, and what a second worker gains."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np

import encogpy as eg
from encogpy.base import extras
from encogpy.base.arrays import Array
from encogpy.benchmark.job import OURS, Entry, Target
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem
from encogpy.benchmark.jobs.networks.rprop import INITIAL_STEP
from encogpy.benchmark.timer import require_same

ONE_WORKER, OVERHEAD = "one worker", "overhead"
PARTITIONS = 4
EPOCHS = 7
LONG_EPOCH = 10**10  # rows times connections: about a second on one worker
_SENT_ROWS = 500


@contextmanager
def local_client(workers: int) -> Iterator[Any]:
    """A client of worker processes with a thread each, that only this machine can reach."""
    distributed = import_module("distributed")
    cluster = distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health page, on a free port
        silence_logs=logging.CRITICAL,
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


class TwoWorkers(FeedforwardJob):
    """The overhead is an epoch on two workers with a single row in each partition."""

    name = "cluster"
    title = "RPROP epoch on two Dask workers"
    shapes = (
        NetworkShape(100_000, (20, 32, 16, 1)),
        NetworkShape(1_000_000, (20, 32, 16, 1)),
        NetworkShape(10_000_000, (20, 32, 16, 1)),
        NetworkShape(48_000, (256, 512, 512, 10)),
    )
    precisions = ("float64",)
    min_threads = 2
    on_request = True

    def pose(self, shape: NetworkShape, precision: str, seed: int) -> Problem:
        extras.require("dask", "the cluster job")
        # The workers repeat these few rows, so that no time goes into sending them.
        few = replace(shape, rows=min(shape.rows, _SENT_ROWS))
        return replace(super().pose(few, precision, seed), shape=shape)

    def entries(self, problem: Problem) -> dict[str, Entry]:
        height = -(-problem.shape.rows // PARTITIONS)
        return {
            OURS: Entry.of(partial(_on_workers, 2, problem, height)),
            ONE_WORKER: Entry.of(partial(_on_workers, 1, problem, height)),
            "one thread": Entry.of(partial(_here, problem, height)),
            OVERHEAD: Entry.of(partial(_on_workers, 2, problem, 1)),
        }

    def gauge(self, entries: dict[str, Entry]) -> dict[str, list[float]]:
        # One cluster at a time, since even idle workers take some of the cores.
        found = {name: np.asarray(entry.start()()) for name, entry in entries.items()}
        for name in found.keys() - {OURS, OVERHEAD}:
            require_same(name, found[name][1], found[OURS][1], 1e-9)
        return {name: seconds.tolist() for name, (seconds, _) in found.items()}

    def target(self, shape: NetworkShape, precision: str) -> Target:
        is_long = shape.rows * shape.connections >= LONG_EPOCH
        return Target((ONE_WORKER,), ratio=1.7 if is_long else None)


def _partition(rows: Array, height: int) -> Array:
    return np.resize(rows, (height, rows.shape[1]))


def _here(problem: Problem, height: int) -> Array:
    eg.set_num_threads(1)
    arrays = problem.inputs, problem.ideals
    return _epochs(problem, *(np.tile(_partition(a, height), (PARTITIONS, 1)) for a in arrays))


def _on_workers(workers: int, problem: Problem, height: int) -> Array:
    dask, da = import_module("dask"), import_module("dask.array")

    def spread(rows: Array) -> Any:
        make, shape = dask.delayed(partial(_partition, rows), pure=False), (height, rows.shape[1])
        parts = [da.from_delayed(make(height), shape, rows.dtype) for _ in range(PARTITIONS)]
        return da.concatenate(parts)

    with local_client(workers):
        return _epochs(problem, spread(problem.inputs), spread(problem.ideals))


def _epochs(problem: Problem, inputs: Any, ideals: Any) -> Array:
    """The seconds and the error of each epoch after the first."""
    trainer = eg.ResilientPropagation(problem.network(), inputs, ideals, initial_step=INITIAL_STEP)
    ends: list[float] = []
    history = trainer.run(
        1 + EPOCHS, callback=lambda _: ends.append(perf_counter()), progress=False
    )
    return np.array([np.diff(ends), history.errors[1:]])
