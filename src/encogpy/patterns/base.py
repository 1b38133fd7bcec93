"""The interface of a pattern."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from encogpy.base import checks
from encogpy.migrations import stored
from encogpy.network import BasicNetwork

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import DTypeLike


@stored
class NeuralNetworkPattern(ABC):
    """A recipe for a network. A subclass holds its settings and defines `build`."""

    def generate(
        self, seed: int | Generator | None = None, dtype: DTypeLike = "float64"
    ) -> BasicNetwork:
        """A new network. The same seed gives the same weights."""
        network = BasicNetwork(dtype=dtype)
        self.build(network, checks.generator(seed))
        return network

    @abstractmethod
    def build(self, network: BasicNetwork, rng: Generator) -> None:
        """Give an empty network its layers, logic, properties and starting weights."""
