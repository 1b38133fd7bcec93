"""Training rows that stay on the workers of a Dask cluster."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from encogpy.backends.engine import Engine
from encogpy.base import checks, cluster
from encogpy.base.arrays import Array
from encogpy.plan.plan import Objective
from encogpy.training.sources.base import DataSource
from encogpy.training.sources.disk import StreamedSource
from encogpy.training.sources.examples import Examples
from encogpy.training.sources.weighting import RowSummary

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

T = TypeVar("T")


class PartitionedSource(DataSource):
    """Each sum is a task for each partition, which runs the kernels on its rows in place."""

    def __init__(
        self, engine: Engine, arrays: Sequence[Any], class_weights: ArrayLike | str | None = None
    ) -> None:
        """`arrays` are the inputs, the ideals and any row weights. At least one is Dask's."""
        plan = engine.plan
        leader = next(k for k, each in enumerate(arrays) if cluster.is_dask(each))
        arrays = [
            cluster.sized(each if cluster.is_dask(each) else checks.numbers(each, name))
            for each, name in zip(arrays, Examples._fields, strict=False)
        ]
        if plan.memories and arrays[0].ndim != 3:
            raise cluster.refuse("one sequence", "pass several as (sequences, steps, inputs)")
        whole = Examples.checked(plan, *map(cluster.outline, arrays))
        if not plan.memories:
            arrays = [cluster.reshaped(a, b.shape) for a, b in zip(arrays, whole, strict=False)]  # type: ignore[union-attr]
        arrays = [cluster.by_rows(each, arrays[leader].chunks[0]) for each in arrays]
        # Pickled once, so that a worker can tell an engine for which it has a program already.
        self._engine = cluster.sealed(engine)
        self._partitions = cluster.Partitions.of(partial(_prepare, self._engine), *arrays)
        summary = RowSummary.of(self._partitions.each, engine, class_weights)
        self._partitions.even_out()
        super().__init__(engine, len(whole.inputs), summary)

    def total(self, job: Callable[[Engine, Any], T]) -> T:
        return self._sum(methodcaller("total", job))

    def _sum(self, ask: Callable[[DataSource], T]) -> T:
        return self._partitions.total(partial(_on_partition, ask, self._engine, self.summary))

    def evaluate(
        self, weights: Array, objective: Objective, gradient: Array | None = None
    ) -> float:
        sums = self._sum(partial(_evaluate, weights, objective, gradient is not None))
        if gradient is not None:
            gradient[:] = checks.cast(sums[1:], gradient.dtype)
        return float(sums[0])


_load: Callable[[bytes], Engine] = lru_cache(maxsize=4)(pickle.loads)


def _prepare(pickled: bytes, first: int, *arrays: Array) -> Examples:
    """A partition in the network's precision, so that no epoch converts it again."""
    engine = _load(pickled)
    part = Examples.checked(engine.plan, *arrays)
    first *= len(part.inputs) // len(arrays[0])  # from sequences to rows
    return part._replace(
        inputs=checks.finite(part.inputs, "inputs", engine.dtype, first),
        ideals=checks.finite(part.ideals, "ideals", engine.dtype, first),
        first_row=first,
    )


@np.errstate(all="ignore")  # the trainer deals with sums that are not finite
def _on_partition(
    ask: Callable[[DataSource], T], pickled: bytes, summary: RowSummary, part: Examples
) -> T:
    return ask(StreamedSource(_load(pickled), part, summary))


def _evaluate(
    weights: Array, objective: Objective, with_gradient: bool, source: DataSource
) -> Array:
    """The error and then any gradient, in float64."""
    gradient = np.empty_like(weights) if with_gradient else None
    error = source.evaluate(weights, objective, gradient)
    return np.append(np.float64(error), () if gradient is None else gradient)
