"""Turns a graph of layers into a plan, or says why it cannot be run."""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from encogpy.backends.plan import Link, LinkKind, Node, Plan
from encogpy.graph.layers import Layer
from encogpy.graph.parts import Part
from encogpy.graph.synapses import Synapse


def make_plan(
    first: Layer,
    last: Layer,
    incoming: Mapping[Layer, list[Synapse]],
    offsets: Mapping[Part, int],
    weight_count: int,
) -> Plan:
    """The steps from `first` to `last`, leaving out layers on which `last` does not depend."""
    _refuse_cycles(incoming)
    if incoming[first]:
        raise ValueError(f"{incoming[first][0]!r} leads into the input layer, which takes none")
    needed = _feeding(last, incoming)
    layers = [first, *(layer for layer in incoming if layer in needed and layer is not first)]
    places = {layer: index for index, layer in enumerate(layers)}
    nodes = [Node(first.neuron_count, first.activation)]
    for layer in layers[1:]:
        if not incoming[layer]:
            raise ValueError(f"no synapse leads from the input layer to {layer!r}")
        links = tuple(_link(each, places[each.from_layer], offsets) for each in incoming[layer])
        thresholds = offsets[layer] if layer.has_threshold else None
        nodes.append(Node(layer.neuron_count, layer.activation, links, thresholds))
    return Plan(tuple(nodes), places[last], weight_count)


def _link(synapse: Synapse, source: int, offsets: Mapping[Part, int]) -> Link:
    synapse.check(synapse.from_layer, synapse.to_layer)
    if synapse.link_kind == LinkKind.COPIED and (
        synapse.from_neuron_count != synapse.to_neuron_count
    ):
        raise ValueError(f"{synapse!r} needs layers of equal size")
    return Link(synapse.link_kind, source, offsets[synapse])


def _feeding(last: Layer, incoming: Mapping[Layer, list[Synapse]]) -> set[Layer]:
    found, waiting = {last}, [last]
    while waiting:
        sources = {synapse.from_layer for synapse in incoming[waiting.pop()]} - found
        found |= sources
        waiting += sources
    return found


def _refuse_cycles(incoming: Mapping[Layer, list[Synapse]]) -> None:
    sources = {layer: [each.from_layer for each in group] for layer, group in incoming.items()}
    try:
        TopologicalSorter(sources).prepare()
    except CycleError as error:
        path = " -> ".join(map(repr, error.args[1]))
        raise ValueError(f"the network has a cycle without a context layer: {path}") from None
