"""Reads an array a block of rows at a time, and adds up what the blocks say of its columns."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from encogpy.backends import selection
from encogpy.base import checks, chunks
from encogpy.base.arrays import Floats

T = TypeVar("T")

_LEAST_ROWS = 128  # so that what is kept of a block is small beside it
_MERGED_AT_ONCE = 32


class DomainError(ValueError):
    """A value that a scaler cannot take. Its arguments are the complaint and the value's index."""

    def __str__(self) -> str:
        complaint, place = self.args
        return f"{complaint} at {place}" if place else complaint


def over_blocks(
    function: Callable[..., T], values: Any, *others: Any, whole: bool = False
) -> Iterator[T]:
    """`function` of each block of the values in float64, and of the same rows of any others."""
    if whole or values.size <= chunks.CACHE_VALUES or len(values) <= _LEAST_ROWS:
        yield function(checks.cast(values, np.float64), *others)
        return
    size = chunks.rows_within(chunks.CACHE_VALUES, values.size // len(values), least=_LEAST_ROWS)
    for rows in chunks.slices(len(values), size):
        try:
            yield function(checks.cast(values[rows], np.float64), *(each[rows] for each in others))
        except DomainError as error:
            error.args[1][0] += rows.start
            raise


class Summary(NamedTuple):
    """Statistics of each column, without its missing values; see the kernel `summarize`."""

    size: Floats
    least: Floats
    most: Floats
    mean: Floats
    deviation: Floats

    @classmethod
    def of(cls, rows: Floats, moments: bool = True) -> "Summary":
        """The summary of a table of any length and numeric type."""
        summarize = selection.active.columns.summarize
        return cls.of_all(over_blocks(lambda block: cls(*summarize(block, moments)), rows))

    @classmethod
    def of_all(cls, parts: "Iterable[Summary]") -> "Summary":
        """Merge the summaries of separate sets of rows."""
        whole = next(parts := iter(parts))
        while more := list(islice(parts, _MERGED_AT_ONCE)):
            whole = cls(*_merge(np.array([whole, *more]).swapaxes(0, 1)))
        return whole


@np.errstate(over="ignore", invalid="ignore")
def _merge(summaries: Floats) -> tuple[Floats, ...]:
    sizes, lows, highs, means, deviations = summaries
    size, least, most = sizes.sum(axis=0), lows.min(axis=0), highs.max(axis=0)
    span = np.where(most > least, most - least, 1.0)
    places = np.where(sizes > 0, (means - least) / span, 0)  # within 0..1, as in the kernel
    place = (sizes * places).sum(axis=0) / size
    squares = (sizes - 1) * (deviations / span) ** 2 + sizes * (places - place) ** 2
    deviation = span * np.sqrt(squares.sum(axis=0) / np.maximum(size - 1, 1))
    return size, least, most, *np.where(size > 0, [least + span * place, deviation], 0)
