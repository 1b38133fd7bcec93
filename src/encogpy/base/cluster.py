"""Dask arrays and clients. Dask places, moves and recovers the work; this only describes it.

Dask is imported only once somebody has passed one of its objects.
"""

from __future__ import annotations

import copy
import operator
import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

T = TypeVar("T")

_FAN_IN = 8  # results that one task adds up, and the most that come back to the client


def is_dask(values: object) -> bool:
    return type(values).__module__.startswith("dask.")


def refuse(what: str, instead: str) -> ValueError:
    return ValueError(
        f"{what} cannot be divided among the partitions of a Dask array; {instead}, or pass a "
        "numpy array or memmap"
    )


def sealed(value: object) -> bytes:
    """A pickle of the value as it is now.

    Left to Dask, arrays would arrive as views of a message, where no kernel can read them.
    """
    return import_module("cloudpickle").dumps(value, protocol=4)


def _call(function: bytes, *arguments: Any) -> Any:
    return pickle.loads(function)(*arguments)


def sized(values: Any) -> Any:
    """A Dask array whose shape is known. Finding one that is not takes a pass over the array."""
    if not hasattr(type(values), "ndim"):
        raise TypeError(f"expected a Dask array, got a {type(values).__name__}")
    array = import_module("dask.array").asarray(values)
    return array.copy().compute_chunk_sizes() if np.isnan(array.size) else array


def outline(array: Any) -> Array:
    """A numpy array of the same shape and type that takes no memory, for the usual checks."""
    return np.broadcast_to(
        np.zeros((), float if array.dtype == object else array.dtype), array.shape
    )


def by_rows(array: Any, heights: tuple[int, ...] | None = None) -> Any:
    """The array in partitions of whole rows, with those heights or else its own."""
    return array.rechunk((heights or array.chunks[0], *array.shape[1:]))


def table(values: Any, name: str, width: int, check: Callable[..., Array] = checks.table) -> Any:
    """A Dask array in the shape that `check` would give it, in partitions of whole rows."""
    array = sized(values)
    return by_rows(reshaped(array, check(outline(array), name, width).shape))


def reshaped(array: Any, shape: tuple[int, ...]) -> Any:
    """A flat array as the column or the row of that shape. Dask's reshape fails on empty parts."""
    if array.ndim == len(shape):
        return array
    return array[:, None] if shape[-1] == 1 else array[None]


def lazily(
    function: Callable[[Array], Array], rows: Any, dtype: DTypeLike, row_shape: tuple[int, ...]
) -> Any:
    """A Dask array of `function` of each partition, which gives a result for each row.

    A flat array is one row, and gives one result.
    """
    if rows.ndim == 1:
        return map_rows(function, by_rows(rows[None]), dtype, row_shape)[0]
    return map_rows(function, rows, dtype, row_shape)


def map_rows(
    function: Callable[[Array], Array], rows: Any, dtype: DTypeLike, row_shape: tuple[int, ...]
) -> Any:
    """As `lazily`, but a flat array is a column."""
    shape = {
        "chunks": (rows.chunks[0], *row_shape),
        "drop_axis": list(range(1 + len(row_shape), rows.ndim)),
        "meta": np.empty((0, *row_shape), dtype),
    }
    return rows.map_blocks(partial(_on_partition, sealed(function)), **shape)


def _on_partition(function: bytes, rows: Array, block_info: Any = None) -> Array:
    return _located(pickle.loads(function), block_info[0]["array-location"][0][0], rows)


def total(function: Callable[[Array], T], rows: Any) -> T:
    """`function` of rows that are here, or its sum over the partitions of a Dask array."""
    if not is_dask(rows):
        return function(rows)
    if not len(rows):
        return function(outline(rows))
    return Partitions.of(partial(_located, function), rows).total(_itself)


def each(function: Callable[[Array], T], rows: Any) -> list[T]:
    """`function` of rows that are here, or of each partition of a Dask array that has any."""
    if not is_dask(rows):
        return [function(rows)]
    return Partitions.of(partial(_located, function), rows).each(_itself)


def _located(function: Callable[[Array], T], first_row: int, rows: Array) -> T:
    """`function` of a partition, with any complaint about a row saying where to count from."""
    try:
        return function(checks.numbers(rows, "rows"))
    except ValueError as error:
        if not first_row:
            raise
        raise ValueError(f"{error}, in the partition that starts at row {first_row}") from None


class Partitions:
    """Something made from each partition of some arrays, and left where it was made.

    With a client, the workers keep them, and make any that is lost again. Without one, they are
    made at each use, so that they need not fit in memory.
    """

    def __init__(self, recipes: list[Any], heights: list[int]) -> None:
        self._dask, self._recipes, self._heights = import_module("dask"), recipes, heights
        self._scheduler = self._dask.base.get_scheduler(collections=recipes)
        client = getattr(self._scheduler, "__self__", None)
        self._client: Any = client if hasattr(client, "persist") else None
        self._parts = list(self._client.persist(recipes)) if self._client else recipes

    @classmethod
    def of(cls, make: Callable[..., Any], *arrays: Any) -> Self:
        """`make(first_row, *parts)` for each partition that has rows. The arrays are cut alike."""
        heights, task = arrays[0].chunks[0], _task(make)
        parts = zip(*(array.to_delayed().ravel() for array in arrays), strict=True)
        places = zip(heights, accumulate(heights, initial=0), parts, strict=False)
        recipes = [task(first, *part) for height, first, part in places if height]
        return cls(recipes, [height for height in heights if height])

    def even_out(self) -> None:
        """Ask for partitions to move from the workers that have most rows to those with fewest.

        Dask gives a partition to the first free worker, and will not move it for the sake of one
        epoch. But every epoch waits for the busiest worker.
        """
        if self._client is None:
            return
        distributed = import_module("distributed")
        futures = self._client.compute(self._parts, optimize_graph=False)
        distributed.wait(futures)
        threads, holders = self._client.nthreads(), self._client.who_has(futures)
        places = [next(iter(holders.get(future.key, ())), None) for future in futures]
        for index, worker in _moves(self._heights, places, threads).items():
            wish = {"workers": [worker], "allow_other_workers": True, "pure": False}
            moved = self._client.submit(copy.deepcopy, futures[index], **wish)  # a copy is aligned
            self._parts[index] = self._dask.delayed(moved)

    def each(self, function: Callable[[Any], T]) -> list[T]:
        """`function` of each, in order."""
        return self._fetch(list(map(_task(function), self._parts)))

    def total(self, function: Callable[[Any], T]) -> T:
        """The sum of `function` of each, in an order that depends only on how many there are."""
        sums, add = list(map(_task(function), self._parts)), _task(_add)
        while len(sums) > _FAN_IN:
            sums = [add(*sums[k : k + _FAN_IN]) for k in range(0, len(sums), _FAN_IN)]
        return _add(*self._fetch(sums))

    def _fetch(self, tasks: list[Any]) -> list[Any]:
        return list(self._dask.compute(*tasks, scheduler=self._scheduler, optimize_graph=False))

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # nothing changes them

    def __reduce__(self) -> tuple[Any, ...]:
        return Partitions, (self._recipes, self._heights)


def _moves(heights: list[int], places: list[Any], threads: dict[str, int]) -> dict[int, str]:
    """A new worker for each partition whose move shortens the wait for its present one."""
    loads, moves = dict.fromkeys(threads, 0.0), {}
    for height, place in zip(heights, places, strict=True):
        if place in loads:
            loads[place] += height / threads[place]
    share = sum(heights) / max(1, sum(threads.values()))
    for index in sorted(range(len(heights)), key=heights.__getitem__, reverse=True):
        height, place = heights[index], places[index]
        if loads.get(place, 0) > share:
            idlest = min(loads, key=lambda worker: loads[worker] + height / threads[worker])
            if (load := loads[idlest] + height / threads[idlest]) < loads[place]:
                loads[place] -= height / threads[place]
                loads[idlest], moves[index] = load, idlest
    return moves


def _task(function: Callable[..., Any]) -> Any:
    return import_module("dask").delayed(partial(_call, sealed(function)), "encogpy", pure=False)


def _add(*parts: T) -> T:
    return reduce(operator.add, parts)


def check_client(client: Any) -> None:
    if client is not None and not hasattr(client, "scatter"):
        raise TypeError(f"client must be a dask.distributed.Client, got {type(client).__name__}")


def run_each(
    client: Any, function: Callable[[Any, Any], T], shared: Any, items: Iterable[Any]
) -> Iterator[T]:
    """`function(shared, item)` for each item, in order.

    On a Dask client they run at once, each with its own copy of `shared`.
    """
    if client is None:
        yield from (function(shared, item) for item in items)
        return
    check_client(client)
    # As a task and not scattered, so that Dask can make it again if its workers are lost.
    held = client.submit(_itself, sealed(shared), pure=False)
    futures = [client.submit(_run, sealed((function, item)), held, pure=False) for item in items]
    try:
        yield from (future.result() for future in futures)
    finally:
        client.cancel(futures)


def _itself(value: T) -> T:
    return value


def _run(task: bytes, shared: bytes) -> Any:
    function, item = pickle.loads(task)
    return function(pickle.loads(shared), item)
