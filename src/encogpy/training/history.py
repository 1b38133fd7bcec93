"""The record of a run."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from encogpy.base.arrays import Array
from encogpy.migrations import stored


@stored
class StopReason(StrEnum):
    """Why a run ended. Each equals its string."""

    TARGET_ERROR = "target_error"
    MAX_EPOCHS = "max_epochs"
    MAX_SECONDS = "max_seconds"
    MIN_GRADIENT = "min_gradient"
    VALIDATION = "validation"
    CALLBACK = "callback"
    NO_PROGRESS = "no_progress"
    DIVERGED = "diverged"
    INTERRUPTED = "interrupted"


@stored
@dataclass(frozen=True, eq=False)
class History:
    """What one call of `run` saw.

    Attributes
    ----------
    errors
        The error seen during each epoch: before the update for a full-batch rule, the mean over
        the batches for small ones, and after the step for a trainer that searches.
    validation_errors
        The error on the validation rows after each epoch; empty if there are none.
    best_epoch
        The value of `trainer.epoch` when that error was lowest.
    """

    errors: Array
    stop_reason: StopReason
    seconds: float
    validation_errors: Array = field(default_factory=lambda: np.empty(0))
    best_epoch: int | None = None

    @property
    def epochs(self) -> int:
        return len(self.errors)

    def __repr__(self) -> str:
        error = f", last error {self.errors[-1]:.4g}" if self.epochs else ""
        best = "" if self.best_epoch is None else f", best validation at epoch {self.best_epoch}"
        length = f"{self.epochs} epochs in {self.seconds:.3g} s"
        return f"<History: {length}{error}{best}; {self.stop_reason}>"
