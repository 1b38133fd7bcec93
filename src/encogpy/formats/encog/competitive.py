"""Encog's self-organising map and counterpropagation network."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from encogpy.formats.encog.sections import Content, Document
from encogpy.formats.text import check_weight_count
from encogpy.graph.layers import BasicLayer, Layer
from encogpy.graph.structure import TAG_INPUT, TAG_OUTPUT
from encogpy.logic.grid import Grid
from encogpy.network import BasicNetwork
from encogpy.patterns.competitive import TAG_INSTAR, CPNPattern, SOMPattern
from encogpy.plan.activations import ActivationCompetitive, ActivationLinear


def read_som(document: Document) -> BasicNetwork:
    inputs, units = document.settings.count("inputCount"), document.settings.count("outputCount")
    check_weight_count(inputs * units)
    if document.version < (3, 1):
        codebook = document.matrix("weights", inputs, units).T
    else:
        codebook = document.matrix("weights", units, inputs)
    network = SOMPattern(input_count=inputs, shape=units).generate(seed=0)
    network.logic.codebook = codebook
    # Encog keeps no grid, but it carries along the properties of a map that was saved from here.
    with suppress(KeyError, ValueError):
        network.logic.grid = _grid(document.properties)
    return network


def _grid(properties: Mapping[str, str]) -> Grid:
    rows, columns, topology, toroidal = (properties[name] for name in Grid(1, 1).to_properties())
    return Grid(int(rows), int(columns), topology, toroidal == "True")


def write_som(network: BasicNetwork) -> Content:
    codebook = network.logic.codebook
    if not _is_plain(network.get_layer(TAG_OUTPUT)):
        raise ValueError("Encog's map has no activation or thresholds")
    units, inputs = codebook.shape
    return Content("SOM", {"weights": codebook, "inputCount": inputs, "outputCount": units})


def read_cpn(document: Document) -> BasicNetwork:
    inputs, units, outputs = map(document.settings.count, ("inputCount", "instar", "outputCount"))
    check_weight_count(units * (inputs + outputs))
    instar = document.matrix("inputToInstar", inputs, units)
    outstar = document.matrix("instarToInput", units, outputs)
    network = CPNPattern(input_count=inputs, instar_count=units, output_count=outputs).generate(0)
    winners = document.settings.count("winnerCount")
    network.get_layer(TAG_INSTAR).activation = ActivationCompetitive(winners)
    network.structure.sole_synapse(TAG_INPUT, TAG_INSTAR).weights = instar
    network.structure.sole_synapse(TAG_INSTAR, TAG_OUTPUT).weights = outstar
    return network


def write_cpn(network: BasicNetwork) -> Content | None:
    """None for a network that is not just Encog's CPN."""
    try:
        instar = network.structure.sole_synapse(TAG_INPUT, TAG_INSTAR)
        outstar = network.structure.sole_synapse(TAG_INSTAR, TAG_OUTPUT)
    except ValueError:
        return None
    middle, activation = instar.to_layer, instar.to_layer.activation
    plain = isinstance(middle, BasicLayer) and not middle.has_threshold
    if not (
        plain and isinstance(activation, ActivationCompetitive) and _is_plain(outstar.to_layer)
    ):
        return None
    settings: dict[str, object] = {
        "inputCount": instar.from_neuron_count,
        "instar": middle.neuron_count,
        "outputCount": outstar.to_neuron_count,
        "inputToInstar": instar.weights,
        "instarToInput": outstar.weights,
        "winnerCount": min(activation.winners, middle.neuron_count),
    }
    return Content("CPN", settings)


def _is_plain(layer: Layer) -> bool:
    linear = isinstance(layer, BasicLayer) and layer.activation == ActivationLinear()
    return linear and not layer.has_threshold
