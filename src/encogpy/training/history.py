"""The record of a run."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from encogpy.backends.plan import Array


class StopReason(StrEnum):
    TARGET_ERROR = "target_error"
    MAX_EPOCHS = "max_epochs"
    DIVERGED = "diverged"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, eq=False)
class History:
    """What one call of `run` saw.

    Attributes
    ----------
    errors
        The error seen during each epoch, which for a full-batch trainer is before its update.
    """

    errors: Array
    stop_reason: StopReason
    seconds: float

    @property
    def epochs(self) -> int:
        return len(self.errors)

    def __repr__(self) -> str:
        error = f", last error {self.errors[-1]:.4g}" if self.epochs else ""
        return f"<History: {self.epochs} epochs in {self.seconds:.3g} s{error}; {self.stop_reason}>"
