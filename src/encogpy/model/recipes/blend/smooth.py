"""Smooth and linear members: tanh layers or none, trained under a weight decay that weakens.

The smooth ones find laws and spectra, and the linear one is the floor that a blend stands on.
"""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np

from encogpy.backends.engine import Engine
from encogpy.base.arrays import Array
from encogpy.graph.structure import TAG_OUTPUT
from encogpy.graph.synapses import WeightedSynapse
from encogpy.model.recipes.blend.families import Checkpoint, Family, Path
from encogpy.model.recipes.blend.folds import Fold, Folds
from encogpy.model.recipes.blend.inputs import View
from encogpy.model.recipes.blend.members import Member, Wiring
from encogpy.network import BasicNetwork
from encogpy.plan.activations import ACTIVATIONS
from encogpy.plan.plan import Plan
from encogpy.training.supervised.gradient import SearchTrainer
from encogpy.training.supervised.lbfgs import LBFGS
from encogpy.training.supervised.levenberg import LevenbergMarquardt
from encogpy.training.trainer import Callback, Trainer

_REVIVAL = 0.3  # of the starting weights, added to restore units that a stronger decay had zeroed
_BETTER, _WORSE = 0.995, 1.05  # validation errors, as multiples of the best so far
_SETTLED_EPOCHS, _SETTLED_CHANGE = 4, 1e-3
_SURE_ROWS = 200  # watched by a pilot, for one worse stage to be believed
_VIEWS: tuple[View, ...] = "numbers", "labels"


@dataclass(frozen=True)
class Smooth(Family):
    """A strength is the weight decay times the number of rows, so it suits any table."""

    name = "smooth"
    trainer: ClassVar[type[SearchTrainer]] = LBFGS
    dtype: ClassVar[type] = np.float32
    first_gain: ClassVar[float] = 1.0  # on the first layer's starting weights
    hidden: tuple[int, ...]
    strengths: tuple[float, ...]
    epochs: int  # at each strength
    most_rows: int

    def train(self, folds: Folds, fold: Fold, is_pilot: bool) -> Path:
        member, wiring = self._start(folds, fold.random), Wiring(folds.inputs)
        layers = wiring.add(member, folds.output_activation)
        network = wiring.network(layers[-1], self.dtype)
        scorer = Engine(_without_output_activation(network.engine.plan), network.dtype)
        start, kept = network.weights.copy(), fold.kept
        if len(kept) > self.most_rows:
            kept = np.sort(fold.random.choice(kept, self.most_rows, replace=False))
        data = network, folds.rows[kept], folds.ideals[kept]
        make_trainer = partial(
            self.trainer, *data, loss=folds.loss, row_weights=folds.weights[kept]
        )
        watched, path = folds.rows[fold.watched], Path(fold.watched, [])
        constant = folds.calibrated(np.tile(folds.prior, (len(watched), 1)), fold.watched)[0]
        lowest, misses, epochs = math.inf, 0, 0
        for stage, strength in enumerate(self.strengths):
            folds.check_cancelled()
            self._prepare(stage, network, start, *data[1:])
            trainer = make_trainer(weight_decay=strength / len(kept))
            stops: list[Callback] = [_Settled(), lambda _: folds.cancelled.is_set()]
            epochs += trainer.run(self.epochs, callback=stops, progress=False).epochs
            scores, now = scorer.forward(network.weights, watched), trainer.error
            reached = wiring.read_back(network, layers, member)
            path.checkpoints.append(Checkpoint(reached, epochs, now, scores))
            if is_pilot:
                error = folds.calibrated(scores, fold.watched)[0]
                # Until something is learned, the decay may only have flattened the network.
                is_flat = bool(self.hidden) and 0.98 * constant < error < 1.02 * constant
                misses = 0 if error < _BETTER * lowest or is_flat else misses + 1
                lowest = min(lowest, error)
                is_sure = len(watched) >= _SURE_ROWS and error > _WORSE * lowest
                if misses >= 2 - is_sure or folds.is_solved(error):
                    break
        return path

    def after_pilots(self, pilots: list[Path], best: int) -> tuple[Self, list[Path]]:
        """The strengths up to the pilots' best, and one more unless they were sure of it."""
        count = best + (1 if len(pilots[0].watched) >= _SURE_ROWS else 2)
        paths = [Path(each.watched, each.checkpoints[:count]) for each in pilots]
        return replace(self, strengths=self.strengths[:count]), paths

    def _prepare(
        self, stage: int, network: BasicNetwork, start: Array, rows: Array, ideals: Array
    ) -> None:
        """What is done to the network before each stage. `start` has its first weights."""
        if stage and self.hidden:
            network.weights += min(1, 100 * self.strengths[stage]) * _REVIVAL * start

    def _start(self, folds: Folds, random: np.random.Generator) -> Member:
        sizes = [*self.hidden, folds.ideals.shape[1]]
        rows = {view: count for view in _VIEWS if (count := folds.inputs.matrix_rows(view))}

        def draw(fan_in: int, *shape: int) -> Any:
            bound = math.sqrt(6 / (fan_in + shape[-1])) if self.hidden else 0
            return random.uniform(-bound, bound, shape).astype(np.float32)

        fan = len(folds.inputs.levels)
        return Member(
            {view: self.first_gain * draw(fan, count, sizes[0]) for view, count in rows.items()},
            [draw(sources, sources, targets) for sources, targets in pairwise(sizes)],
            [*(self.first_gain * draw(fan, size) for size in self.hidden), folds.prior],
            "tanh",
        )


@dataclass(frozen=True)
class Precise(Smooth):
    """For curves and numbers with next to no noise, which only second-order steps fit closely."""

    name = "precise"
    trainer = LevenbergMarquardt
    dtype = np.float64
    first_gain = 2.0


@dataclass(frozen=True)
class Linear(Smooth):
    name = "linear"
    leeway = 5.0  # it costs little, and is the floor


@dataclass(frozen=True)
class Sparse(Linear):
    """For more columns than the rows can support. Each stage lets a few more of them in."""

    name = "sparse"

    def _prepare(
        self, stage: int, network: BasicNetwork, start: Array, rows: Array, ideals: Array
    ) -> None:
        """Those that would lower the error fastest, for their spread, may move from now on."""
        first = network.structure.incoming(network.structure.tagged(TAG_OUTPUT))
        [matrix] = (synapse for synapse in first if isinstance(synapse, WeightedSynapse))
        if not stage:
            matrix.frozen[:] = True
        feeds = network.structure.incoming(matrix.from_layer)  # none if all inputs are numbers
        numbers = feeds[0].compute(rows) if feeds else rows
        numbers = numbers - numbers.mean(axis=0)
        slopes = np.einsum("ij,ik->jk", numbers, network.compute(rows) - ideals)
        gains = np.square(slopes).sum(axis=1) / (np.square(numbers).sum(axis=0) + 1e-30)
        gains[~matrix.frozen[:, 0]] = -1
        matrix.frozen[np.argsort(-gains, kind="stable")[: max(1, stage - 2)]] = False


class _Settled:
    """Ends a stage whose error has all but stopped moving, where float32 only wastes searches."""

    def __init__(self) -> None:
        self._errors: deque[float] = deque(maxlen=_SETTLED_EPOCHS)

    def __call__(self, trainer: Trainer) -> bool:
        self._errors.append(trainer.error)
        is_full = len(self._errors) == _SETTLED_EPOCHS
        return is_full and max(self._errors) <= (1 + _SETTLED_CHANGE) * min(self._errors)


def _without_output_activation(plan: Plan) -> Plan:
    *nodes, output = plan.nodes
    return replace(plan, nodes=(*nodes, replace(output, activation=ACTIVATIONS["linear"])))
