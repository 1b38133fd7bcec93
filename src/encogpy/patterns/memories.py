"""The associative memories. Each starts with nothing stored."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from encogpy.base import checks
from encogpy.graph.layers import BasicLayer
from encogpy.logic.art1 import ART1Logic
from encogpy.logic.bam import BAMLogic
from encogpy.logic.boltzmann import BoltzmannLogic
from encogpy.logic.hopfield import RULES, UPDATES, HopfieldLogic
from encogpy.logic.memory import TAG_F1, TAG_F2
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(kw_only=True)
class HopfieldPattern(NeuralNetworkPattern):
    """One layer joined to itself, under `HopfieldLogic`.

    Parameters
    ----------
    rule
        How `add_pattern` learns: "hebbian", "storkey" or "pseudo-inverse".
    update
        "sequential", under which the energy never rises, or "simultaneous", which may oscillate.
    """

    neuron_count: int
    rule: str = "hebbian"
    update: str = "sequential"

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        update = checks.one_of(self.update, "update", *UPDATES)
        network.set_property(HopfieldLogic.PROPERTY_RULE, checks.one_of(self.rule, "rule", *RULES))
        network.set_property(HopfieldLogic.PROPERTY_UPDATE, update)
        _add_loop(network, BasicLayer(self.neuron_count, "bipolar", has_threshold=False))
        network.logic = HopfieldLogic()
        network.logic.clear()


@dataclass(kw_only=True)
class BoltzmannPattern(NeuralNetworkPattern):
    """One layer with thresholds, joined to itself, under `BoltzmannLogic`."""

    neuron_count: int
    temperature: float = 1.0
    run_cycles: int = 1000
    anneal_cycles: int = 100

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        network.logic = logic = BoltzmannLogic(rng)
        logic.temperature = self.temperature
        settling = checks.whole_number(self.run_cycles, "run_cycles", least=0)
        watching = checks.whole_number(self.anneal_cycles, "anneal_cycles", least=0)
        network.set_property(logic.PROPERTY_RUN_CYCLES, settling)
        network.set_property(logic.PROPERTY_ANNEAL_CYCLES, watching)
        _add_loop(network, BasicLayer(self.neuron_count, "bipolar"))
        logic.clear()


@dataclass(kw_only=True)
class BAMPattern(NeuralNetworkPattern):
    """Two layers, tagged F1 and F2, that feed each other, under `BAMLogic`."""

    f1_count: int
    f2_count: int

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        f1 = checks.whole_number(self.f1_count, "f1_count")
        _add_pair(network, f1, checks.whole_number(self.f2_count, "f2_count"), "bipolar")
        network.logic = BAMLogic()
        network.logic.clear()


@dataclass(kw_only=True)
class ART1Pattern(NeuralNetworkPattern):
    """Inputs (F1, INPUT) and categories (F2, OUTPUT) that feed each other, under `ART1Logic`.

    Parameters
    ----------
    output_count
        The most categories that it can form.
    vigilance
        The share of a row's ones that a category's template must have, from 0 to 1.
    gain
        The property L, above 1. The larger it is, the more a large template is preferred.
    a1, b1, c1, d1
        The constants of the F1 layer. Within their bounds they do not change any result.
    """

    input_count: int
    output_count: int
    vigilance: float = 0.9
    gain: float = 3.0
    a1: float = 1.0
    b1: float = 1.5
    c1: float = 5.0
    d1: float = 0.9

    def build(self, network: BasicNetwork, rng: Generator) -> None:
        inputs = checks.whole_number(self.input_count, "input_count")
        _add_pair(network, inputs, checks.whole_number(self.output_count, "output_count"), "linear")
        network.tag_layer(network.TAG_INPUT, network.get_layer(TAG_F1))
        network.tag_layer(network.TAG_OUTPUT, network.get_layer(TAG_F2))
        network.logic = logic = ART1Logic()
        for name, value in {
            logic.PROPERTY_A1: self.a1,
            logic.PROPERTY_B1: self.b1,
            logic.PROPERTY_C1: self.c1,
            logic.PROPERTY_D1: self.d1,
            logic.PROPERTY_L: checks.number(self.gain, "gain", above=1),
        }.items():
            network.set_property(name, value)
        logic.vigilance = self.vigilance
        logic.clear()


def _add_loop(network: BasicNetwork, layer: BasicLayer) -> None:
    layer.add_next(layer)
    network.add_layer(layer)


def _add_pair(network: BasicNetwork, f1_count: int, f2_count: int, activation: str) -> None:
    f1, f2 = (BasicLayer(count, activation, has_threshold=False) for count in (f1_count, f2_count))
    f1.add_next(f2)
    f2.add_next(f1)
    network.tag_layer(TAG_F1, f1)
    network.tag_layer(TAG_F2, f2)
