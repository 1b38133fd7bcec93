"""Rows that are held out, and the weights that did best on them."""

from __future__ import annotations

import math

from encogpy.graph.structure import Structure
from encogpy.plan.losses import Loss
from encogpy.plan.plan import Objective
from encogpy.training.sources.base import DataSource


def fingerprint(structure: Structure) -> tuple[bytes, bytes]:
    """Tells whether anybody has changed the weights, or which of them are frozen."""
    return structure.weights.tobytes(), structure.frozen.tobytes()


class Validation:
    """Its record lasts from run to run, so that two runs end as one long run would."""

    def __init__(self, source: DataSource, loss: Loss, structure: Structure) -> None:
        self._source, self._loss, self._structure = source, loss, structure
        self._best = self._latest = structure.weights.copy()
        self._left: tuple[bytes, bytes] | None = None
        self.best_error, self.best_epoch, self.failures = math.inf, 0, 0

    def measure(self) -> float:
        objective = Objective(self._loss, self._source.scale, self._structure.frozen)
        return self._source.evaluate(self._structure.weights, objective)

    def observe(self, epoch: int) -> float:
        error = self.measure()
        self._forget_if_refrozen()
        if error < self.best_error:
            self.best_error, self.best_epoch, self.failures = error, epoch, 0
            self._best = self._structure.weights.copy()
        else:
            self.failures += 1
        self._mark()
        return error

    def _mark(self) -> None:
        self._latest, self._left = self._structure.weights.copy(), fingerprint(self._structure)

    def recover(self) -> None:
        """Let training go on from the present weights, and not from those that diverged."""
        self._forget_if_refrozen()
        self.failures = 0
        self._mark()

    def resume(self, epoch: int) -> None:
        """Go back to where training left off or, if the weights were changed, start over."""
        if self._left == fingerprint(self._structure):
            self._structure.weights[:] = self._latest
        else:
            self.best_error, self._best = math.inf, self._structure.weights.copy()
            self.observe(epoch)

    def _forget_if_refrozen(self) -> None:
        """If a callback has frozen weights, going back to before that would move them."""
        if self._left is not None and self._left[1] != self._structure.frozen.tobytes():
            self.best_error, self._best = math.inf, self._structure.weights.copy()
            self._mark()

    def restore_best(self) -> None:
        self._forget_if_refrozen()
        self._structure.weights[:] = self._best
        self._left = fingerprint(self._structure)
