"""What maps and instars share: units that move towards the rows that they win."""

from __future__ import annotations

import math
import zlib
from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends.maps.neighborhoods import Neighborhood
from encogpy.base import checks, chunks, disk
from encogpy.base.arrays import Array
from encogpy.graph.synapses import WeightedSynapse
from encogpy.plan.maps import Metric
from encogpy.training.maps import updates
from encogpy.training.schedules import Schedule, ScheduledTrainer

if TYPE_CHECKING:
    from numpy.random import Generator


class PrototypeTrainer(ScheduledTrainer):
    """Trains one synapse. If nobody has set its weights, it first takes them from the data."""

    def _adopt(
        self, synapse: WeightedSynapse, start: str, shuffle: bool, seed: int | Generator | None
    ) -> None:
        self._matrix, self._start = synapse.parameters()[0], start
        self._shuffle = checks.flag(shuffle, "shuffle")
        # By default the weights give the seed, so that the pattern's seed fixes the whole result.
        self._rng = checks.generator(zlib.crc32(synapse.weights.data) if seed is None else seed)

    def _train_epoch(self, target: float) -> float:
        if self._start != "keep" and (self._start != "auto" or self._matrix.is_unset):
            self._set_weights(self._starting_weights())
        self._start = "keep"
        return self._learn_unless_met(target)

    def _learn_unless_met(self, target: float) -> float:
        checks.finite(self._matrix.values, "weights", self.network.dtype)
        # The weights move during a pass, so only a separate measurement can show the target met.
        before = self._measure() if target > -math.inf else math.inf
        if before <= target:
            return before
        seen = self._learn()
        return seen if seen > target else before

    def _set_weights(self, weights: Array) -> None:
        np.copyto(self._matrix.values, weights, where=~self._matrix.frozen)

    def _frozen(self) -> Array | None:
        """In the codebook's shape, or None if every weight may move."""
        frozen = self._matrix.frozen
        return frozen.T if np.count_nonzero(frozen) else None

    def _order(self, count: int) -> Array:
        return self._rng.permutation(count) if self._shuffle else np.arange(count)

    def _adapt(
        self,
        rows: Array,
        neighborhood: Neighborhood,
        rate: Schedule,
        radius: Schedule,
        metric: Metric = Metric.EUCLIDEAN,
    ) -> updates.Distances:
        """One pass of Kohonen's rule, and how far the winners were before they moved."""
        codebook, frozen, seen = self._matrix.values.T, self._frozen(), updates.Distances()
        size = min(updates.steps_per_call(codebook), chunks.SCHEDULE_STEPS)
        for window, order in self._windows(rows):
            for part in chunks.slices(len(order), size):
                listed = order[part]
                progress = self._progress(seen.count + np.arange(len(listed)), len(rows))
                steps = listed, rate.at(progress), radius.at(progress)
                updates.online(
                    codebook, window, *steps, neighborhood, metric, frozen=frozen, seen=seen
                )
        return seen

    def _windows(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        """Rows in memory and the order to take them in: all at once, unless they are in a file."""
        if not disk.is_mapped(rows):
            yield rows, self._order(len(rows))
            return
        size, rng = chunks.window_rows(rows.shape[1]), self._rng if self._shuffle else None
        for listed, order in disk.windows(len(rows), size, rng):
            yield np.ascontiguousarray(disk.take(rows, listed), self.network.dtype), order

    def __getstate__(self) -> dict[str, Any]:
        return {name: disk.by_reference(value) for name, value in vars(self).items()}

    @abstractmethod
    def _starting_weights(self) -> Array:
        """The synapse's matrix, from the data."""

    @abstractmethod
    def _learn(self) -> float:
        """One pass over the rows, and the error seen on the way."""
