"""Chains of layers that stand side by side and differ only in their weights, as in a blend."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from encogpy.graph.layers import Layer
    from encogpy.graph.structure import Structure

_FEW_LAYERS = 12  # which can all be shown
_FEWEST_COPIES = 3


def find_copies(structure: Structure) -> list[list[list[Layer]]]:
    """Groups of such chains, of which a large network need show only the first."""
    if len(structure.layers) <= _FEW_LAYERS:
        return []
    groups: dict[object, list[list[Layer]]] = defaultdict(list)
    for chain in _chains(structure):
        feeds = [each for layer in chain for each in structure.incoming(layer)]
        sources = [each.from_layer for each in structure.incoming(chain[0])]
        kinds = tuple(each.operation for each in (*feeds, *chain[-1].next))
        groups[tuple(sources), tuple(map(repr, chain)), kinds, *chain[-1].next_layers].append(chain)
    return [group for group in groups.values() if len(group) >= _FEWEST_COPIES]


def _chains(structure: Structure) -> Iterator[list[Layer]]:
    """Runs of untagged layers, with no synapse that joins or leaves in the middle."""
    taken = set(structure.tags.values())
    for layer in structure.layers:
        chain = []
        while layer not in taken:
            chain.append(layer)
            taken.add(layer)
            if len(layer.next) == 1 and len(structure.incoming(layer.next[0].to_layer)) == 1:
                layer = layer.next[0].to_layer
        if chain:
            yield chain
