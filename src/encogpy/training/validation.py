"""Rows that are held out, and the weights that did best on them."""

from __future__ import annotations

import math
from typing import Any

from encogpy.graph.structure import Structure
from encogpy.plan.losses import Loss
from encogpy.plan.plan import Objective
from encogpy.training.sources.base import DataSource


def fingerprint(structure: Structure) -> tuple[bytes, bytes]:
    """Tells whether anybody has changed the weights, or which of them are frozen."""
    return structure.weights.tobytes(), structure.frozen.tobytes()


def matches(earlier: tuple[bytes, bytes] | None, structure: Structure) -> bool:
    """Whether that is still its fingerprint. `startswith` compares without making a copy."""
    weights: Any = structure.weights
    frozen: Any = structure.frozen
    return earlier is not None and earlier[0].startswith(weights) and earlier[1].startswith(frozen)


class Validation:
    """Early stopping's record. It lasts from run to run, so two runs end as one long run would.

    Attributes
    ----------
    failures
        The epochs since the last new best error, which `patience` limits.
    """

    def __init__(self, source: DataSource, loss: Loss, structure: Structure) -> None:
        self._source, self._loss, self._structure = source, loss, structure
        self._best_weights = self._latest_weights = structure.weights.copy()
        self._left_at: tuple[bytes, bytes] | None = None
        self.best_error, self.best_epoch, self.failures = math.inf, 0, 0
        self.latest_error = math.nan

    def measure(self) -> float:
        objective = Objective(self._loss, self._source.scale, self._structure.frozen)
        return self._source.evaluate(self._structure.weights, objective)

    def observe(self, epoch: int) -> None:
        error = self.latest_error = self.measure()
        self._forget_if_refrozen()
        if error < self.best_error:
            self.best_error, self.best_epoch, self.failures = error, epoch, 0
            self._best_weights = self._structure.weights.copy()
        else:
            self.failures += 1
        self._remember_latest()

    def _remember_latest(self) -> None:
        self._latest_weights = self._structure.weights.copy()
        self._left_at = fingerprint(self._structure)

    def recover(self) -> None:
        """Let training go on from the present weights, and not from those that diverged."""
        self._forget_if_refrozen()
        self.failures = 0
        self._remember_latest()

    def resume(self, epoch: int) -> None:
        """Go back to where training left off or, if the weights were changed, start over."""
        if matches(self._left_at, self._structure):
            self._structure.weights[:] = self._latest_weights
        else:
            self.best_error, self._best_weights = math.inf, self._structure.weights.copy()
            self.observe(epoch)

    def _forget_if_refrozen(self) -> None:
        """If a callback has frozen weights, going back to before that would move them."""
        if self._left_at is not None and self._left_at[1] != self._structure.frozen.tobytes():
            self.best_error, self._best_weights = math.inf, self._structure.weights.copy()
            self._remember_latest()

    def restore_best(self) -> None:
        self._forget_if_refrozen()
        self._structure.weights[:] = self._best_weights
        self._left_at = fingerprint(self._structure)
