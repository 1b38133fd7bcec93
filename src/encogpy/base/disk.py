"""Arrays that are mapped from files, and so are read a part at a time and never copied whole."""

from __future__ import annotations

import math
import mmap
import os
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks, chunks
from encogpy.base.arrays import Array

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import DTypeLike

_STRETCHES = 1024  # in a window: enough to mix a sorted file, and each still some pages long


def _mapping(array: object) -> Any:
    """The array, of which this is a view, that lies directly on a mapped file; or None."""
    if not isinstance(array, np.ndarray):
        return None
    # `sliding_window_view` puts something that is no array into this chain.
    while (base := getattr(array, "base", None)) is not None:
        if isinstance(base, mmap.mmap):
            return array
        array = base
    return None


def is_mapped(array: object) -> bool:
    """Whether this is a `numpy.memmap` or a view of one. A copy of one keeps only its type."""
    return _mapping(array) is not None


def slices(rows: int, width: int) -> Iterator[slice]:
    """That many rows of `width` values, in order, a window at a time."""
    return chunks.slices(rows, chunks.window_rows(width))


def require_finite(array: Array, name: str, dtype: DTypeLike) -> None:
    """`checks.finite`, a window at a time."""
    for rows in slices(len(array), math.prod(array.shape[1:])):
        checks.finite(array[rows], name, dtype, rows.start)


def owned(array: Array, dtype: DTypeLike | None = None) -> Array:
    """The array if it is in a file, and else a copy, which the caller's changes cannot reach."""
    return array if is_mapped(array) else np.array(array, dtype, order="C")


def windows(rows: int, size: int, rng: Generator | None) -> Iterator[tuple[Array, Array]]:
    """Every row number once, `size` at a time, with the order to take them in; `rng` shuffles.

    A full shuffle would seek for each row. So each window takes short stretches from all over the
    file, and shuffles their rows together.
    """
    stretch = max(1, size // _STRETCHES)
    starts = np.arange(0, rows, stretch)
    if rng and rows > size:
        rng.shuffle(starts[: rows // stretch])
    for start in range(0, rows, size):
        first, skipped = divmod(start, stretch)
        runs = starts[first : (start + size) // stretch + 1, None] + np.arange(stretch)
        listed = runs.ravel()[skipped : skipped + min(size, rows - start)]
        yield listed, rng.permutation(len(listed)) if rng else np.arange(len(listed))


def take(array: Array, rows: Array) -> Array:
    """`array[rows]`. numpy's `take` is quicker, but first copies an array that has gaps."""
    if array.flags.c_contiguous and array.flags.aligned:
        return array.take(rows, axis=0)
    if array.ndim == 2 and array.strides[1] == array.itemsize:  # each row moves as one item
        return array.view(f"V{array[0].nbytes}")[:, 0][rows, None].view(array.dtype)
    return array[rows]


def join(arrays: Sequence[Array]) -> Array:
    """Arrays end to end. A single one is not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


class Joined:
    """Arrays end to end, without a copy until a slice of several is asked for."""

    def __init__(self, arrays: list[Array]) -> None:
        self._arrays = list(map(owned, arrays))
        self._starts = list(accumulate(map(len, arrays), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, rows: slice) -> Array:
        starts = self._starts
        found = range(bisect_right(starts, rows.start) - 1, bisect_left(starts, rows.stop))
        return join(
            [self._arrays[k][max(0, rows.start - starts[k]) : rows.stop - starts[k]] for k in found]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Joined, (list(map(by_reference, self._arrays)),)


class SparseRows:
    """A SciPy matrix in CSR form, which is made dense a slice at a time."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix

    def __len__(self) -> int:
        return self._matrix.shape[0]

    def __getitem__(self, rows: slice) -> Array:
        return self._matrix[rows].toarray()


def by_reference(array: Any) -> Any:
    """What to pickle in place of an array, so that a mapped one is opened again and not copied."""
    whole = _mapping(array)
    path = getattr(whole, "filename", None)
    if path is None or whole.mode == "c" or not os.path.isfile(path):  # the file may not hold it
        return array
    offset = whole.offset + array.ctypes.data - whole.ctypes.data
    layout = array.shape, array.dtype, offset, array.strides
    return _Reference(os.fspath(path), _checksum(array), *layout)


def _checksum(array: Array) -> int:
    """A checksum of a few rows spread through the array."""
    return zlib.crc32(array[:: 1 + len(array) // 16].tobytes())


class _Reference:
    def __init__(self, *place: Any) -> None:
        self._place = place

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._place


def _reopen(path: str, checksum: int, shape: Any, dtype: Any, offset: int, strides: Any) -> Array:
    file = np.memmap(path, mode="r")
    with suppress(TypeError, ValueError):  # from a file that is too short
        if _checksum(array := np.ndarray(shape, dtype, file, offset, strides)) == checksum:
            return array
    raise OSError(f"{path} no longer holds the rows that this trainer was made with")
