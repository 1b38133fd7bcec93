"""The one training loop."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod

import numpy as np

from encogpy import checks
from encogpy.backends.plan import Array
from encogpy.network import BasicNetwork
from encogpy.training.history import History, StopReason


class Trainer(ABC):
    """Trains a network in place, by `iteration` or by `run`.

    Attributes
    ----------
    epoch
        The number of epochs so far.
    history
        That of the last `run`, even one that Ctrl-C ended.
    """

    def __init__(self, network: BasicNetwork) -> None:
        if not isinstance(network, BasicNetwork):
            raise TypeError(f"network must be a BasicNetwork, got {type(network).__name__}")
        self.network = network
        self.epoch = 0
        self.history: History | None = None
        self._version = network.structure.version

    @property
    def error(self) -> float:
        """The error of the weights that the network holds now."""
        self._check_unedited()
        return self._measure()

    def iteration(self) -> None:
        """Train for one epoch."""
        self._check_unedited()
        self._train_epoch(-math.inf)
        self.epoch += 1

    def run(self, max_epochs: int = 1000, target_error: float | None = None) -> History:
        """Train for `max_epochs` more epochs, or until the error is at most `target_error`.

        The epoch that finds the target met leaves the weights as they are.
        """
        max_epochs = checks.whole_number(max_epochs, "max_epochs", least=0)
        target = -math.inf if target_error is None else checks.number(target_error, "target_error")
        self._check_unedited()
        self._begin_run(max_epochs)
        start = time.perf_counter()
        seen, left = [np.empty(0)], max_epochs
        reason = StopReason.INTERRUPTED
        try:
            while left:
                errors = self._train_epochs(left, target)
                seen.append(errors)
                self.epoch += len(errors)
                left -= len(errors)
                if not target < errors[-1] < math.inf:
                    met = errors[-1] <= target
                    reason = StopReason.TARGET_ERROR if met else StopReason.DIVERGED
                    break
            else:
                reason = StopReason.MAX_EPOCHS
        finally:
            self.history = History(np.concatenate(seen), reason, time.perf_counter() - start)
        return self.history

    @abstractmethod
    def _measure(self) -> float:
        """The error of the present weights."""

    @abstractmethod
    def _train_epoch(self, target: float) -> float:
        """One epoch, and the error that it saw. If that meets `target`, so must the weights."""

    def _train_epochs(self, most: int, target: float) -> Array:
        """At least one epoch, and more if they are too short to be worth a call each."""
        return np.array([self._train_epoch(target)])

    def _begin_run(self, max_epochs: int) -> None:  # noqa: B027
        """Tells a trainer with a schedule how long the run may be."""

    def _check_unedited(self) -> None:
        if self.network.structure.version != self._version:
            raise ValueError("the network was edited after this trainer was made; make a new one")
