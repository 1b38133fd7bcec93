"""Encog's Hopfield, Boltzmann, BAM and ART1 networks."""

from __future__ import annotations

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.formats.encog.sections import Content, Document
from encogpy.formats.text import check_weight_count
from encogpy.logic.art1 import ART1Logic
from encogpy.logic.bam import BAMLogic
from encogpy.logic.boltzmann import BoltzmannLogic
from encogpy.logic.hopfield import HopfieldLogic
from encogpy.logic.memory import thresholds_of
from encogpy.logic.thermal import ThermalLogic
from encogpy.network import BasicNetwork
from encogpy.patterns.memories import ART1Pattern, BAMPattern, BoltzmannPattern, HopfieldPattern

_ART1_SETTINGS = ("A1", "B1", "C1", "D1", "L", "VIGILANCE")


def check_runs(network: BasicNetwork) -> None:
    """Refuse, on loading, the weights or settings that a memory would refuse on its first use."""
    logic = network.logic
    if isinstance(logic, HopfieldLogic):
        logic.recall(np.ones(logic.neuron_count), max_cycles=1)
    elif isinstance(logic, BoltzmannLogic):
        network.compute(np.empty((0, logic.neuron_count)))
    elif isinstance(logic, BAMLogic):
        _check_bam(network)
        logic.recall(np.ones(logic.synapses[0].from_neuron_count), max_cycles=1)
    elif isinstance(logic, ART1Logic):
        network.compute(np.empty((0, logic.top_down.shape[1])))


def read_hopfield(document: Document) -> BasicNetwork:
    weights, state = _read_thermal(document)
    rule = document.properties.get(HopfieldLogic.PROPERTY_RULE, "hebbian")
    network = HopfieldPattern(neuron_count=len(state), rule=rule).generate()
    network.logic.synapse.weights, network.logic.current_state = weights.T, state
    return network


def write_hopfield(network: BasicNetwork) -> Content:
    logic = network.logic
    if str(network.properties.get(logic.PROPERTY_UPDATE, "sequential")).lower() != "sequential":
        raise ValueError("Encog 3 has no simultaneous update for a Hopfield network")
    if logic.thresholds.any():
        raise ValueError("Encog's Hopfield network has no thresholds")
    return Content("HopfieldNetwork", _write_thermal(logic, logic.synapse.weights.T))


def read_boltzmann(document: Document) -> BasicNetwork:
    (weights, state), settings = _read_thermal(document), document.settings
    network = BoltzmannPattern(
        neuron_count=len(state),
        temperature=settings.number("temperature"),
        run_cycles=settings.count("runCycles", least=0),
        anneal_cycles=settings.count("annealCycles", least=0),
    ).generate(seed=0)
    # Unlike its Hopfield network, Encog's machine sums the weights that leave a neuron.
    network.logic.synapse.weights, network.logic.current_state = weights, state
    network.logic.synapse.to_layer.threshold = settings.numbers("thresholds", len(state))
    return network


def write_boltzmann(network: BasicNetwork) -> Content:
    logic = network.logic
    settings = _write_thermal(logic, logic.synapse.weights) | {
        "thresholds": logic.thresholds,
        "annealCycles": _cycles(network, logic.PROPERTY_ANNEAL_CYCLES),
        "runCycles": _cycles(network, logic.PROPERTY_RUN_CYCLES),
        "temperature": logic.temperature,
    }
    return Content("BoltzmannMachine", settings)


def _cycles(network: BasicNetwork, name: str) -> int:
    return int(checks.number(float(network.get_property(name)), name, least=0, below=2**31))


def _read_thermal(document: Document) -> tuple[Array, Array]:
    settings = document.settings
    count = settings.count("neurons")
    check_weight_count(count**2)
    weights = settings.numbers("weights", count**2).reshape(count, count)
    return weights, settings.numbers("output", count) > 0


def _write_thermal(logic: ThermalLogic, weights: Array) -> dict[str, object]:
    state = np.where(logic.current_state > 0, 1, -1)
    return {"weights": weights.ravel(), "output": state, "neurons": len(state)}


def read_bam(document: Document) -> BasicNetwork:
    forward, back = _read_pair(document)
    network = BAMPattern(f1_count=len(forward), f2_count=len(back)).generate()
    network.logic.synapses[0].weights, network.logic.synapses[1].weights = forward, back
    return network


def write_bam(network: BasicNetwork) -> Content:
    _check_bam(network)
    return Content("BAM", _write_pair(*(synapse.weights for synapse in network.logic.synapses)))


def _check_bam(network: BasicNetwork) -> None:
    for synapse in network.logic.synapses:
        if thresholds_of(synapse.to_layer).any():
            raise ValueError("Encog's BAM uses no thresholds")
        if (synapse.weights != np.round(synapse.weights)).any():
            raise ValueError("Encog's BAM cuts its sums to whole numbers, so weights must be whole")


def read_art1(document: Document) -> BasicNetwork:
    top_down, bottom_up = _read_pair(document)
    network = ART1Pattern(input_count=len(top_down), output_count=len(bottom_up)).generate()
    network.properties.update({name: document.settings.number(name) for name in _ART1_SETTINGS})
    network.logic.top_down[...], network.logic.bottom_up[...] = top_down.T, bottom_up
    return network


def write_art1(network: BasicNetwork) -> Content:
    # Learning nothing gives the free categories the weights that they are taken to have.
    settled = network.clone()
    settled.frozen[...] = False
    logic = settled.logic
    logic.learn(np.empty((0, logic.top_down.shape[1])))
    settings = {name: float(network.get_property(name)) for name in _ART1_SETTINGS}
    pair = _write_pair(logic.top_down.T, logic.bottom_up)
    return Content("ART1", {**settings, "noWinner": len(logic.bottom_up), **pair})


def _read_pair(document: Document) -> tuple[Array, Array]:
    f1, f2 = document.settings.count("f1Count"), document.settings.count("f2Count")
    check_weight_count(2 * f1 * f2)
    return document.matrix("weightsF1F2", f1, f2), document.matrix("weightsF2F1", f2, f1)


def _write_pair(forward: Array, back: Array) -> dict[str, object]:
    counts = {"f1Count": len(forward), "f2Count": len(back)}
    return {**counts, "weightsF1F2": forward, "weightsF2F1": back}
