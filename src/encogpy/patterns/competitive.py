"""Networks whose neurons compete: maps and counterpropagation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encogpy.base import checks
from encogpy.graph.layers import BasicLayer
from encogpy.logic.grid import Grid
from encogpy.logic.som import SOMLogic
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern
from encogpy.plan.activations import ActivationCompetitive

if TYPE_CHECKING:
    from numpy.random import Generator

TAG_INSTAR = "INSTAR"
TAG_OUTSTAR = "OUTSTAR"


@dataclass(kw_only=True)
class SOMPattern(NeuralNetworkPattern):
    """A self-organising map.

    Parameters
    ----------
    shape
        The grid's (rows, columns), or one number for a line of units.
    topology
        "rectangular" or "hexagonal".
    toroidal
        Whether opposite edges meet. A line becomes a ring.
    """

    input_count: int
    shape: int | Sequence[int]
    topology: str = "rectangular"
    toroidal: bool = False

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        sides = tuple(self.shape) if isinstance(self.shape, Iterable) else (self.shape,)
        if isinstance(self.shape, str) or len(sides) not in (1, 2):
            raise ValueError(f"shape must be (rows, columns) or one number, got {self.shape!r}")
        rows, columns = (1, *sides)[-2:]
        grid = Grid(rows, columns, self.topology, self.toroidal)
        network.add_layer(_linear(self.input_count, "input_count"))
        network.add_layer(_linear(grid.units, "shape"))
        network.logic = SOMLogic()
        network.logic.grid = grid
        _draw_weights(network, rng)


@dataclass(kw_only=True)
class CPNPattern(NeuralNetworkPattern):
    """Counterpropagation (Hecht-Nielsen, 1987): one instar unit wins, and its outstar answers.

    Parameters
    ----------
    match
        How the winner is chosen. "dot_product", the classic form, is for rows of one length.
        "distance" is for any rows: the instar layer gets thresholds, which training keeps at
        minus half of each unit's squared length, so that the nearest unit has the largest sum.
    """

    input_count: int
    instar_count: int
    output_count: int
    match: str = "dot_product"

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        by_distance = checks.choice(self.match, "match", {"dot_product": False, "distance": True})
        units = checks.whole_number(self.instar_count, "instar_count")
        network.add_layer(_linear(self.input_count, "input_count"))
        network.add_layer(instar := BasicLayer(units, ActivationCompetitive(), by_distance))
        network.add_layer(outstar := _linear(self.output_count, "output_count"))
        network.tag_layer(TAG_INSTAR, instar)
        network.tag_layer(TAG_OUTSTAR, outstar)
        _draw_weights(network, rng)


def _linear(count: int, name: str) -> BasicLayer:
    return BasicLayer(checks.whole_number(count, name), "linear", has_threshold=False)


def _draw_weights(network: BasicNetwork, rng: Generator) -> None:
    network.reset(rng, "uniform")
    for synapse in network.structure.synapses:
        synapse.parameters()[0].mark_unset()
