"""Choosing by validation how hard a network may fit its rows.

The constants were chosen on published tables (`python -m benchmarks --job tables`) and on curves,
spirals and parities with known answers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from encogpy.base.arrays import Array
from encogpy.base.progress import Progress
from encogpy.model.features.decodings import normalised
from encogpy.model.scoring.splitting import deal_folds
from encogpy.network import BasicNetwork
from encogpy.tables.cells import Indices
from encogpy.training.history import History, StopReason
from encogpy.training.supervised.base import SupervisedTrainer

# A strength is the weight decay times the number of rows, so it means the same on any table.
_STRENGTHS = (30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5)
_REVIVAL = 0.3  # the share of the starting weights that wakes the units a stronger decay silenced
_BETTER, _WORSE = 0.995, 1.2  # validation errors, as multiples of the best
_CERTAIN = 5e-3  # a log loss with nothing left to gain
# Classes gain nothing from the rest of a stage once so many epochs move the error by this share.
_STRETCH, _SETTLED = 10, 0.03
_DOUBT = 0.01  # added to probabilities, so that one confident mistake cannot decide

_MOST_ROWS = 50_000
_MOST_FOLDS = 5
_FOLD_WORK = 15e6  # rows times weights, over all folds
_LIGHT_WORK = 2e5
_STEP_ROWS = 300  # a step of L-BFGS costs about as much as this many more rows
_PATIENCE = 50


class Fold(NamedTuple):
    kept: Indices
    held: Indices


@dataclass(frozen=True, eq=False)
class Lesson:
    """The rows to learn, and the way to make a trainer for some of them."""

    inputs: Array
    ideals: Array
    classify: bool
    make_trainer: Callable[..., SupervisedTrainer]
    blocks: list[slice]
    weights: Array | None

    def folds(self, fraction: float, weights: int, random: np.random.Generator) -> list[Fold]:
        """As many folds as are cheap, since on a small table one is too noisy to choose by."""
        rows = np.sort(random.permutation(len(self.inputs))[:_MOST_ROWS])
        values = self.ideals[rows].argmax(axis=1) if self.classify else self.ideals[rows, 0]
        parts = deal_folds(values, min(round(1 / max(fraction, 1e-9)), len(rows)), random)
        count = min(max(int(_FOLD_WORK / _work(len(rows), weights)), 1), _MOST_FOLDS)
        return [Fold(np.delete(rows, part), rows[part]) for part in parts[:count]]

    def trainer(
        self, network: BasicNetwork, rows: Indices | slice, **options: object
    ) -> SupervisedTrainer:
        inputs, ideals = self.inputs[rows], self.ideals[rows]
        return self.make_trainer(network, inputs, ideals, row_weights=self._of(rows), **options)

    def error(self, outputs: Array, rows: Indices) -> float:
        ideals, weights = self.ideals[rows].astype(np.float64), self._of(rows)
        if self.classify:
            several = len(self.blocks) > 1
            shares = normalised(outputs, self.blocks) if several else outputs
            right = np.add.reduceat(shares * ideals, [block.start for block in self.blocks], 1)
            errors = -np.log((right + _DOUBT) / (1 + _DOUBT))
        else:
            errors = (outputs - ideals) ** 2
        return float(errors.mean() if weights is None else np.average(errors.mean(1), 0, weights))

    def constant_error(self, fold: Fold) -> float:
        """That of the best answer that ignores the inputs."""
        return self.error(np.average(self.ideals[fold.kept], 0, self._of(fold.kept)), fold.held)

    def _of(self, rows: Indices | slice) -> Array | None:
        return None if self.weights is None else self.weights[rows]


class Choice(NamedTuple):
    """A strength, the first fold's weights and history there, and whether it beat a constant."""

    strength: float
    weights: Array
    history: History
    learned: bool


def is_light(rows: int, weights: int) -> bool:
    """Whether an epoch is so quick that more of them, or double precision, cost little."""
    return _work(rows, weights) < _LIGHT_WORK


def stage_epochs(rows: int, weights: int) -> int:
    """The most epochs at each strength."""
    return 100 if is_light(rows, weights) else 50


def _work(rows: int, weights: int) -> int:
    return (rows + _STEP_ROWS) * weights


def choose_decay(network: BasicNetwork, lesson: Lesson, folds: list[Fold], bar: Progress) -> Choice:
    """Weaken the decay stage by stage for as long as the validation error falls."""
    constant = np.mean(list(map(lesson.constant_error, folds)))
    best, lowest, misses = None, math.inf, 0
    paths = [_path(network.clone(), lesson, fold, bar) for fold in folds]
    for strength, stage in zip(_STRENGTHS, zip(*paths, strict=True), strict=True):
        error = float(np.mean([error for error, _, _ in stage]))
        # Until something is learned, the decay may only have flattened the network.
        stalled = error >= _BETTER * lowest and not 0.98 < error / (constant or 1) < 1.02
        misses = misses + 1 if stalled else 0
        if best is None or error < lowest:
            _, weights, history = stage[0]
            best, lowest = Choice(strength, weights, history, bool(error < 0.99 * constant)), error
        worse = error > _WORSE * lowest and misses > (len(folds) > 1)
        if worse or misses > len(folds) or (lesson.classify and error < _CERTAIN):
            break
    assert best is not None
    return best


def _path(
    network: BasicNetwork, lesson: Lesson, fold: Fold, bar: Progress
) -> Iterator[tuple[float, Array, History]]:
    """The validation error, weights and history after each stage, which starts from the last."""
    start = network.weights.copy()
    epochs = stage_epochs(len(fold.kept) + len(fold.held), len(start))
    errors, seconds = np.empty(0), 0.0

    for stage, strength in enumerate(_STRENGTHS):
        if stage:
            network.weights += min(1, 100 * strength) * _REVIVAL * start
        trainer = lesson.trainer(network, fold.kept, weight_decay=strength / len(fold.kept))
        for _ in range(epochs // _STRETCH):
            bar.update(0.8 * stage / len(_STRENGTHS), "choosing the weight decay")
            run = trainer.run(_STRETCH)
            errors, seconds = np.concatenate([errors, run.errors]), seconds + run.seconds
            settled = lesson.classify and np.ptp(run.errors) < _SETTLED * run.errors[-1]
            if settled or run.epochs < _STRETCH:
                break
        error = lesson.error(network.compute(lesson.inputs[fold.held]), fold.held)
        yield error, network.weights.copy(), History(errors, run.stop_reason, seconds)


def choose_epochs(
    network: BasicNetwork, lesson: Lesson, fold: Fold, most: int, target: float
) -> int:
    """How long the trainer runs before the validation error is at its lowest."""
    inputs = lesson.inputs[fold.held]
    best_epoch, lowest = 1, math.inf

    def watch(trainer: SupervisedTrainer) -> bool:
        nonlocal best_epoch, lowest
        if (error := lesson.error(network.compute(inputs), fold.held)) < lowest:
            best_epoch, lowest = trainer.epoch, error
        return trainer.epoch - best_epoch >= _PATIENCE

    check_run(lesson.trainer(network, fold.kept).run(most, target, callback=watch))
    return best_epoch


class DivergedError(ValueError):
    """Training ran away, and left no model."""


def check_run(history: History) -> None:
    """Refuse a run that diverged: the weights that it leaves are not a model."""
    if history.stop_reason == StopReason.DIVERGED:
        raise DivergedError("training diverged: lower the learning rate, or scale the numbers")
