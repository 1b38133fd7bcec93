"""The interface of a logic."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from encogpy.base.arrays import Array
from encogpy.graph.structure import Structure
from encogpy.migrations import stored

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@stored
class NeuralLogic(ABC):
    """Says what a network computes. It sees the network's `structure`, never the network."""

    structure: Structure
    _THRESHOLDS_START_AT_ZERO = False

    def attach(self, structure: Structure) -> None:
        """Called when a network takes this logic, possibly before it has any layers."""
        if getattr(self, "structure", structure) is not structure:
            raise ValueError(f"this {type(self).__name__} already belongs to another network")
        self.structure = structure
        structure.start_thresholds(self._THRESHOLDS_START_AT_ZERO)

    @abstractmethod
    def compute(self, inputs: ArrayLike) -> Array:
        """The network's answer to one row (1-D) or to each of many (2-D)."""

    def clear_context(self) -> None:
        """Forget what earlier calls left behind."""
        self.structure.context[:] = 0

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"
