"""Counterpropagation's two stages: instars learn the inputs, then outstars learn the answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Never

import numpy as np

from encogpy import checks
from encogpy.backends import cluster, search, selection
from encogpy.backends.activations import ActivationCompetitive, ActivationLinear
from encogpy.backends.plan import Array
from encogpy.graph.structure import TAG_INPUT
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.grid import Grid
from encogpy.logic.som import synapse_between
from encogpy.network import BasicNetwork
from encogpy.patterns.competitive import TAG_INSTAR, TAG_OUTSTAR
from encogpy.training.kmeans import spread_rows
from encogpy.training.kohonen import PrototypeTrainer
from encogpy.training.map_rows import own_rows
from encogpy.training.schedules import Schedule, Setting

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

_LEARNING_RATE = (0.1, 0.001)
_LENGTH_RATIO = 1.1  # of the longest row to the shortest, for winners by dot product
_ROUNDING_SHARE = 1e-3  # of the rows' variance, for winners by distance
_BLOCK_VALUES = 2**17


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
        self._instars: WeightedSynapse = synapse_between(network.structure, TAG_INPUT, TAG_INSTAR)
        if (activation := self._instars.to_layer.activation) != ActivationCompetitive():
            raise ValueError(f"the INSTAR layer must have one winner, but has {activation!r}")
        self._rate = Schedule.of(learning_rate, "learning_rate", decay, most=1)
        start = checks.one_of(start, "start", "auto", self._data_start, "keep")
        self._adopt(synapse_between(network.structure, *self._tags), start, shuffle, seed)
        if cluster.is_dask(inputs):
            raise cluster.refuse(type(self).__name__, "take a sample")
        rows = checks.table(inputs, "inputs", network.input_count)
        self._rows, _ = own_rows(checks.finite(rows, "inputs", network.dtype), network.dtype)

    def _winners(self) -> Array:
        """The instar that each row excites most."""
        weights, thresholds = self._instars.weights, self._instars.to_layer.threshold
        offsets = 0 if thresholds is None else thresholds
        calls = min(len(self._rows), 1 + len(self._rows) * weights.shape[1] // _BLOCK_VALUES)
        blocks = np.array_split(self._rows, calls)
        return np.concatenate([(block @ weights + offsets).argmax(axis=1) for block in blocks])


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
        (_require_one_length if self._by_product else _require_near_origin)(self._rows)

    def _measure(self) -> float:
        codebook, winners = self._instars.weights.T, self._winners()
        return max(
            float(np.linalg.norm(block - codebook[winners[place]], axis=1).max())
            for place, block in search.blocks(self._rows, 1)
        )

    def _starting_weights(self) -> Array:
        return spread_rows(self._rows, self._instars.to_neuron_count, self._rng).T

    def _learn_unless_met(self, target: float) -> float:
        self._set_thresholds()
        try:
            return super()._learn_unless_met(target)
        finally:
            self._set_thresholds()

    def _learn(self) -> float:
        line, alone = Grid(1, self._instars.to_neuron_count), Schedule(0, 0)
        distances = self._adapt(self._rows, line, self._rate, alone, by_product=self._by_product)
        return float(distances.max())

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
        answers = checks.table(ideals, "ideals", layer.neuron_count)
        if len(answers) != len(self._rows):
            raise ValueError(f"inputs have {len(self._rows)} rows, but ideals have {len(answers)}")
        self._ideals = checks.finite(answers, "ideals", network.dtype).copy()

    def _measure(self) -> float:
        return self._error_for(self._winners())

    def _error_for(self, winners: Array) -> float:
        return float(np.square(self._matrix.values[winners] - self._ideals, dtype=float).mean())

    def _starting_weights(self) -> Array:
        codebook = self._instars.weights.T
        sums, counts = selection.active.nearest.tally(self._ideals, self._winners(), len(codebook))
        busy = np.flatnonzero(counts[:, 0])
        return (sums[busy] / counts[busy])[search.nearest_among(codebook, busy)]

    def _learn(self) -> float:
        # The winners stay as they are, so a pass has a closed form: each move keeps 1 - rate of
        # all that came before it.
        winners, units = self._winners(), len(self._matrix.values)
        error, rate = self._error_for(winners), self._rate.at(self._progress(0, 1))
        order = self._order(len(winners))
        order = order[np.argsort(winners[order], kind="stable")]
        hits = np.bincount(winners, minlength=units)
        later_moves = np.cumsum(hits)[winners[order]] - 1 - np.arange(len(order))
        pulls = self._ideals[order] * (rate * (1 - rate) ** later_moves)[:, None]
        gained = selection.active.nearest.tally(pulls, winners[order], units)[0]
        self._set_weights(self._matrix.values * ((1 - rate) ** hits)[:, None] + gained)
        return error


def _require_one_length(rows: Array) -> None:
    """Otherwise the longest instars would win nearly every row."""
    lengths = np.sqrt(np.einsum("ri,ri->r", rows, rows))
    if lengths.max() > _LENGTH_RATIO * lengths.min():
        raise ValueError(
            "instars that match by dot product need rows of one length, but these run from "
            f"{lengths.min():.3g} to {lengths.max():.3g}; divide each by its length, or build the "
            'network with CPNPattern(..., match="distance")'
        )


def _require_near_origin(rows: Array) -> None:
    """The instar layer's sums cancel, so far from the origin rounding would pick the winner."""
    rounding = np.finfo(rows.dtype).eps * np.square(rows.mean(axis=0, dtype=np.float64)).sum()
    variance = sum(column.var(dtype=np.float64) for column in rows.T)
    if rounding > _ROUNDING_SHARE * variance and np.ptp(rows, axis=0).any():
        raise ValueError(
            f"the inputs lie too far from the origin for instars in {rows.dtype} to tell them "
            "apart; subtract their mean"
        )
