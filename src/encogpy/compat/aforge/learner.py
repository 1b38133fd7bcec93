"""What all the learners share."""

from __future__ import annotations

from encogpy.base import checks


class Learner:
    """Slots make a misspelt setting an error."""

    __slots__ = ("_rate",)

    @property
    def learning_rate(self) -> float:
        """Held between 0 and 1."""
        return self._rate

    @learning_rate.setter
    def learning_rate(self, value: float) -> None:
        self._set_rate(value)

    def _set_rate(self, value: float) -> None:
        self._rate = clamped(value, "learning_rate")


def clamped(value: float, name: str, most: float = 1.0) -> float:
    # Programs set these for every sample, so a plain float skips the slower check.
    if type(value) is float and 0 <= value <= most:
        return value
    return min(max(checks.number(value, name), 0.0), most)
