"""Counterpropagation's two stages: instars learn the inputs, then outstars learn the answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Never

import numpy as np

from encogpy.backends import selection
from encogpy.backends.maps import search
from encogpy.base import checks, chunks, cluster, disk
from encogpy.base.arrays import Array
from encogpy.data.columns import Summary
from encogpy.graph.structure import TAG_INPUT
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.grid import Grid, neighborhood_on
from encogpy.network import BasicNetwork
from encogpy.patterns.competitive import TAG_INSTAR, TAG_OUTSTAR
from encogpy.plan.activations import ActivationCompetitive, ActivationLinear
from encogpy.plan.maps import Form, Metric
from encogpy.training.maps.kmeans import spread_rows
from encogpy.training.maps.kohonen import PrototypeTrainer
from encogpy.training.maps.rows import own_rows
from encogpy.training.schedules import Schedule, Setting

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

_LEARNING_RATE = (0.1, 0.001)
_LENGTH_RATIO = 1.1  # of the longest row to the shortest, for winners by dot product
_ROUNDING_SHARE = 1e-3  # of the rows' variance, for winners by distance


class _StarTrainer(PrototypeTrainer):
    """A stage of counterpropagation. The options are those of `CompetitiveTraining`."""

    _tags: tuple[str, str]
    _data_start: str

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        *,
        learning_rate: Setting = _LEARNING_RATE,
        decay: str = "exponential",
        planned_epochs: int | None = None,
        start: str = "auto",
        shuffle: bool = True,
        seed: int | Generator | None = None,
        **unknown: Never,
    ) -> None:
        checks.no_more_options(type(self), unknown)
        super().__init__(network, planned_epochs)
        self._instars: WeightedSynapse = network.structure.sole_synapse(TAG_INPUT, TAG_INSTAR)
        if (activation := self._instars.to_layer.activation) != ActivationCompetitive():
            raise ValueError(f"the INSTAR layer must have one winner, but has {activation!r}")
        self._rate = Schedule.of(learning_rate, "learning_rate", decay, most=1)
        start = checks.one_of(start, "start", "auto", self._data_start, "keep")
        self._adopt(network.structure.sole_synapse(*self._tags), start, shuffle, seed)
        if cluster.is_dask(inputs):
            raise cluster.refuse(type(self).__name__, "take a sample")
        rows = checks.table(inputs, "inputs", network.input_count)
        disk.require_finite(rows, "inputs", network.dtype)
        self._rows, _ = own_rows(rows, network.dtype)

    def _blocks(self, rows: Array) -> Iterator[tuple[slice, Array, Array]]:
        """Each block's place among the rows, its rows, and the instar that each excites most."""
        weights, thresholds = self._instars.weights, self._instars.to_layer.threshold
        size = chunks.rows_within(chunks.CACHE_VALUES // 2, max(weights.shape), least=64)
        for place in chunks.slices(len(rows), size):
            block = checks.cast(rows[place], weights.dtype)
            sums = block @ weights
            if thresholds is not None:
                sums += thresholds
            yield place, block, sums.argmax(axis=1)


class TrainInstar(_StarTrainer):
    """Moves each row's winning instar towards it, by `learning_rate` of the way.

    `error` is the largest distance from a row to its winner. `start` is "sample", for rows that
    lie far apart, or "keep"; "auto" keeps weights that have been trained or written to.
    """

    _tags = TAG_INPUT, TAG_INSTAR
    _data_start = "sample"

    def __init__(self, network: BasicNetwork, inputs: ArrayLike, **options: Any) -> None:
        super().__init__(network, inputs, **options)
        self._by_product = not self._instars.to_layer.has_threshold
        if self._by_product:
            _require_one_length(self._rows)
        else:
            _require_near_origin(self._rows, network.dtype)

    def _measure(self) -> float:
        codebook = np.ascontiguousarray(self._instars.weights.T)
        gaps = (block - codebook.take(won, axis=0) for _, block, won in self._blocks(self._rows))
        return float(np.max([_lengths(each).max() for each in gaps]))

    def _starting_weights(self) -> Array:
        return spread_rows(self._rows, self._instars.to_neuron_count, self._rng).T

    def _learn_unless_met(self, target: float) -> float:
        self._set_thresholds()
        try:
            return super()._learn_unless_met(target)
        finally:
            self._set_thresholds()

    def _learn(self) -> float:
        winner_alone = neighborhood_on(Grid(1, self._instars.to_neuron_count), Form.BUBBLE)
        metric = Metric.PRODUCT if self._by_product else Metric.EUCLIDEAN
        return self._adapt(self._rows, winner_alone, self._rate, Schedule(0, 0), metric).largest

    def _set_thresholds(self) -> None:
        layer = self._instars.to_layer
        if layer.threshold is not None:
            halves = np.square(self._instars.weights, dtype=np.float64).sum(axis=0) / 2
            np.copyto(layer.threshold, -halves, where=~layer.frozen)


class TrainOutstar(_StarTrainer):
    """Moves the answer of each row's winning instar towards the row's ideal.

    `error` is the mean squared error. The rate changes once an epoch. `start` is "mean", for the
    mean ideal of the rows that each instar wins, or "keep"; "auto" keeps weights that have been
    trained or written to.
    """

    _tags = TAG_INSTAR, TAG_OUTSTAR
    _data_start = "mean"

    def __init__(
        self, network: BasicNetwork, inputs: ArrayLike, ideals: ArrayLike, **options: Any
    ) -> None:
        super().__init__(network, inputs, **options)
        layer = network.get_layer(TAG_OUTSTAR)
        if layer.has_threshold or layer.activation != ActivationLinear():
            raise ValueError(f"the OUTSTAR layer must be linear with no thresholds, got {layer!r}")
        if cluster.is_dask(ideals):
            raise cluster.refuse(type(self).__name__, "take a sample")
        answers = checks.table(ideals, "ideals", layer.neuron_count)
        if len(answers) != len(self._rows):
            raise ValueError(f"inputs have {len(self._rows)} rows, but ideals have {len(answers)}")
        disk.require_finite(answers, "ideals", network.dtype)
        self._ideals = disk.owned(answers, network.dtype)

    def _examples(self, rng: Generator | None = None) -> Iterator[tuple[Array, Array, Array]]:
        """The ideals and winners of a window of rows at a time, and the order to take them in."""
        count = len(self._rows)
        in_file = disk.is_mapped(self._rows) or disk.is_mapped(self._ideals)
        size = chunks.window_rows(self._rows.shape[1] + self._ideals.shape[1]) if in_file else count
        for listed, order in disk.windows(count, size, rng):
            rows, ideals = (
                disk.take(each, listed) if in_file else each for each in (self._rows, self._ideals)
            )
            winners = np.concatenate([won for *_, won in self._blocks(rows)])
            yield checks.cast(ideals, self.network.dtype), winners, order

    def _measure(self) -> float:
        return sum(self._error_of(ideals, winners) for ideals, winners, _ in self._examples())

    def _error_of(self, ideals: Array, winners: Array) -> float:
        """Their share of the whole."""
        misses = self._matrix.values.take(winners, axis=0) - ideals
        return float(np.einsum("ro,ro->", misses, misses, dtype=float)) / self._ideals.size

    def _starting_weights(self) -> Array:
        codebook, tally = self._instars.weights.T, selection.active.nearest.tally
        sums, counts = np.zeros((2, *self._matrix.values.shape))
        for ideals, winners, _ in self._examples():
            gained, hits = tally(ideals, winners, len(codebook))
            sums, counts = sums + gained, counts + hits
        busy = np.flatnonzero(counts[:, 0])
        return (sums[busy] / counts[busy])[search.nearest_among(codebook, busy)]

    def _learn(self) -> float:
        error, rate, answers = 0.0, self._rate.at(self._progress(0, 1)), self._matrix.values
        for ideals, winners, order in self._examples(self._rng if self._shuffle else None):
            error += self._error_of(ideals, winners)
            answers = _moved(answers, ideals, winners, order, rate)
        self._set_weights(answers)
        return error


def _moved(answers: Array, ideals: Array, winners: Array, order: Array, rate: float) -> Array:
    """The answers after a move for each row in turn.

    The winners stay as they are, so this has a closed form: each move keeps 1 - rate of all that
    came before it.
    """
    units = len(answers)
    narrow = winners.astype(np.min_scalar_type(units))  # which numpy sorts in linear time
    order = order[np.argsort(narrow[order], kind="stable")]
    hits = np.bincount(winners, minlength=units)
    kept, shares = (1 - rate) ** np.arange(hits.max() + 1), np.empty(len(order))
    shares[order] = kept[np.repeat(np.cumsum(hits) - 1, hits) - np.arange(len(order))]
    gained = selection.active.nearest.tally(ideals * shares[:, None], winners, units)[0]
    return answers * kept[hits, None] + rate * gained


def _lengths(rows: Array) -> Array:
    return np.sqrt(np.einsum("ri,ri->r", rows, rows))


def _require_one_length(rows: Array) -> None:
    """Otherwise the longest instars would win nearly every row."""
    found = (_lengths(block) for _, block in search.blocks(rows, 1))
    ends = np.array([(each.min(), each.max()) for each in found])
    if ends.max() > _LENGTH_RATIO * ends.min():
        raise ValueError(
            "instars that match by dot product need rows of one length, but these run from "
            f"{ends.min():.3g} to {ends.max():.3g}; divide each by its length, or build the "
            'network with CPNPattern(..., match="distance")'
        )


def _require_near_origin(rows: Array, dtype: np.dtype[Any]) -> None:
    """The instar layer's sums cancel, so far from the origin rounding would pick the winner."""
    columns = Summary.of(rows)
    rounding = np.finfo(dtype).eps * np.square(columns.mean).sum()
    if rounding > _ROUNDING_SHARE * np.square(columns.deviation).sum() > 0:
        raise ValueError(
            f"the inputs lie too far from the origin for instars in {dtype} to tell them "
            "apart; subtract their mean"
        )
