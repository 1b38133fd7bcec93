"""What maps and instars share: units that move towards the rows that they win."""

from __future__ import annotations

import math
import zlib
from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from encogpy import checks
from encogpy.backends import search, selection
from encogpy.backends.plan import Array
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.grid import Grid
from encogpy.training.schedules import Schedule, ScheduledTrainer

if TYPE_CHECKING:
    from numpy.random import Generator

_CALL_WORK = 2**29  # weights times rows in one call of the kernel: a fraction of a second
_CALL_ROWS = 2**16


class PrototypeTrainer(ScheduledTrainer):
    """Trains one synapse, which it first gives a start from the data if nobody has set it."""

    def _adopt(
        self, synapse: WeightedSynapse, start: str, shuffle: bool, seed: int | Generator | None
    ) -> None:
        self._matrix, self._start = synapse.parameters()[0], start
        self._shuffle = checks.flag(shuffle, "shuffle")
        # By default the weights give the seed, so that the pattern's seed fixes the whole result.
        self._rng = np.random.default_rng(
            zlib.crc32(synapse.weights.data) if seed is None else seed
        )

    def _train_epoch(self, target: float) -> float:
        if self._start != "keep" and (self._start != "auto" or self._matrix.is_unset):
            self._set_weights(self._starting_weights())
        self._start = "keep"
        return self._learn_unless_met(target)

    def _learn_unless_met(self, target: float) -> float:
        checks.finite(self._matrix.values, "weights", self.network.dtype)
        # What a pass sees belongs to no one set of weights, so it cannot show a target met.
        before = self._measure() if target > -math.inf else math.inf
        if before <= target:
            return before
        seen = self._learn()
        return seen if seen > target else before

    def _set_weights(self, weights: Array) -> None:
        np.copyto(self._matrix.values, weights, where=~self._matrix.frozen)

    def _order(self, count: int) -> Array:
        return self._rng.permutation(count) if self._shuffle else np.arange(count)

    def _adapt(
        self,
        rows: Array,
        grid: Grid,
        rate: Schedule,
        radius: Schedule,
        *,
        gaussian: bool = False,
        by_product: bool = False,
    ) -> Array:
        """One pass of Kohonen's rule. Returns each winner's distance, before it moved."""
        codebook, frozen = self._matrix.values.T, self._matrix.frozen.T
        form = grid.down, grid.across, gaussian, frozen if frozen.any() else None, by_product
        order, distances = self._order(len(rows)), np.empty(len(rows))
        step = max(1, min(_CALL_WORK // (codebook.size + 4 * len(codebook)), _CALL_ROWS))
        for start in range(0, len(rows), step):
            stop = min(start + step, len(rows))
            progress = self._progress(np.arange(start, stop), len(rows))
            _, distances[start:stop] = selection.active.maps.adapt(
                codebook, rows, order[start:stop], rate.at(progress), radius.at(progress), *form
            )
        return distances

    @abstractmethod
    def _starting_weights(self) -> Array:
        """The synapse's matrix, from the data."""

    @abstractmethod
    def _learn(self) -> float:
        """One pass over the rows, and the error seen on the way."""


def own_rows(rows: Array, dtype: np.dtype[np.floating]) -> tuple[Array, Array]:
    """A checked copy of rows that may have missing values, and the mean of each column."""
    if not len(rows):
        raise ValueError("there are no rows to train on")
    limits = np.finfo(dtype)
    # Beyond these, the squared distances would overflow, or would vanish in this precision.
    largest = min(math.sqrt(limits.max / 64 / rows.shape[1]), 1e140)
    finest = math.sqrt(limits.tiny) / float(limits.eps) ** 0.5
    copy, totals, size = np.empty(rows.shape, dtype), np.zeros((2, 1, rows.shape[1])), 0.0
    for place, block in search.blocks(rows, 1):
        part = selection.active.nearest.tally(block, np.zeros(len(block), np.intp), 1)
        size = max(size, float(np.fmax.reduce(block, None)), -float(np.fmin.reduce(block, None)))
        if size > largest or (part[1] < len(block)).all():
            bad = (np.abs(block) > np.float64(largest)).any(axis=1) | np.isnan(block).all(axis=1)
            if bad.any():
                search.refuse_row(block[bad.argmax()], place.start + int(bad.argmax()))
        copy[place] = block
        totals += part
    sums, counts = totals[:, 0]
    if not counts.all():
        raise ValueError(f"column {counts.argmin()} has no values: every one is missing (NaN)")
    if 0 < size < finest:
        raise ValueError(f"values of {size:g} are too small to square in {dtype}; scale them")
    return copy, sums / counts
