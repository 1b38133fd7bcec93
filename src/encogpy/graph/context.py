"""The layer that gives a network a short-term memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from encogpy.base.arrays import Array
from encogpy.graph.layers import Layer
from encogpy.graph.parts import Parameter, assign
from encogpy.plan.activations import Activation, ActivationLinear, describe

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class ContextLayer(Layer):
    """Gives what it received on the previous step, and zeros at first.

    It is a plain copy unless it has an activation or thresholds.
    """

    def __init__(
        self,
        neuron_count: int,
        activation: str | Activation = "linear",
        has_threshold: bool = False,
        *,
        name: str | None = None,
    ) -> None:
        super().__init__(neuron_count, activation, has_threshold, name)
        self._memory = Parameter()

    @property
    def memory(self) -> Parameter:
        return self._memory.fit((self.neuron_count,), lambda: np.zeros(self.neuron_count))

    @property
    def context(self) -> Array:
        """What it will give on the next step, as a live view."""
        return self.memory.values

    @context.setter
    def context(self, values: ArrayLike) -> None:
        assign(self.context, values, "context")

    def process(self, pattern: ArrayLike) -> None:
        self.context = pattern

    def recur(self) -> Array:
        return self.context.copy()

    @property
    def is_plain_copy(self) -> bool:
        return self.activation == ActivationLinear() and not self.has_threshold

    def _arguments(self) -> list[str]:
        threshold = ["has_threshold=True"] if self.has_threshold else []
        settings = [] if self.is_plain_copy else [describe(self.activation), *threshold]
        return [str(self.neuron_count), *settings]
