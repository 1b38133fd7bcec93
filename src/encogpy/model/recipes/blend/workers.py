"""Trains members side by side, on this machine's threads or on a Dask cluster."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from encogpy.backends.selection import borrowed_threads
from encogpy.base import cluster
from encogpy.model.recipes.blend.families import Family, Path
from encogpy.model.recipes.blend.folds import Folds


class Job(NamedTuple):
    family: Family
    fold: int
    is_pilot: bool


def train_each(folds: Folds, jobs: Sequence[Job], client: Any) -> Iterator[Path]:
    """In order. Each has its own seed and a thread to itself, so where it runs changes nothing."""
    if not jobs:
        return
    if client is not None:
        yield from cluster.run_each(client, _train, folds, jobs)
        return
    with borrowed_threads() as threads:
        if threads == 1:
            yield from (_train(folds, job) for job in jobs)
            return
        executor = ThreadPoolExecutor(threads, prefix := f"encogpy-{id(folds)}")
        try:
            for future in [executor.submit(_train, folds, job) for job in jobs]:
                while not future.done():
                    wait([future], timeout=0.1)  # an endless wait would not hear Ctrl-C everywhere
                yield future.result()
        except BaseException:
            folds.cancelled.set()
            raise
        finally:
            executor.shutdown(cancel_futures=True)
            _await_stragglers(prefix)


def _await_stragglers(prefix: str) -> None:
    """An executor does not wait for a thread that was just starting when Ctrl-C came."""
    deadline = time.monotonic() + 1  # since it may never have started at all
    while time.monotonic() < deadline:
        if not any(thread.name.startswith(prefix) for thread in threading.enumerate()):
            return
        time.sleep(0.001)


def _train(folds: Folds, job: Job) -> Path:
    family = job.family
    return family.train(folds, folds.fold(job.fold, family.fold_count), job.is_pilot)
