"""Puts a radial basis layer's centres where the data are."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from encogpy.base import checks, chunks, disk
from encogpy.base.arrays import Array
from encogpy.data.columns import Summary
from encogpy.graph.radial import RadialBasisFunctionLayer
from encogpy.network import BasicNetwork, require_network
from encogpy.training.maps.kmeans import kmeans

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike


def place_centers(
    network: BasicNetwork,
    inputs: ArrayLike,
    method: str = "kmeans",
    *,
    overlap: float = 1.5,
    seed: int | Generator | None = 0,
) -> None:
    """Set the centres and widths of each radial basis layer that the network's input feeds.

    Parameters
    ----------
    method
        "kmeans" puts the centres on clusters of `inputs`, and "random" on distinct rows.
    overlap
        Each width is this many times the typical distance to the two nearest other centres.
    """
    require_network(network)
    place = checks.choice(method, "method", {"kmeans": kmeans, "random": _random_rows})
    overlap = checks.number(overlap, "overlap", above=0)
    rows = checks.table(inputs, "inputs", network.input_count)
    disk.require_finite(rows, "inputs", np.float64)
    fed = network.get_layer(network.TAG_INPUT).next_layers
    layers = [layer for layer in fed if isinstance(layer, RadialBasisFunctionLayer)]
    if not layers:
        raise ValueError("the network's input feeds no radial basis layer")
    if len(rows) < (most := max(layer.neuron_count for layer in layers)):
        raise ValueError(f"{most} centres need at least as many rows, got {len(rows)}")
    rng = checks.generator(seed)
    for layer in layers:
        centers = np.where(
            layer.synapse.frozen.T, layer.centers, place(rows, layer.neuron_count, rng)
        )
        centers = centers.astype(np.float64)
        widths = overlap * _spacing(centers, rows)
        layer.centers, layer.widths = centers, np.where(layer.frozen[0], layer.widths, widths)


def _random_rows(rows: Array, count: int, rng: Generator) -> Array:
    """Distinct ones, unless there are too few."""
    found = np.unique(disk.take(rows, rng.choice(len(rows), count, replace=False)), axis=0)
    windows = disk.windows(len(rows), chunks.window_rows(rows.shape[1]), rng)
    while len(found) < count and (window := next(windows, None)):
        found = np.unique(np.vstack([found, disk.take(rows, window[0])]), axis=0)
    return np.resize(rng.permutation(found), (count, rows.shape[1]))


def _spacing(centers: Array, rows: Array) -> Array:
    """The root mean square distance to the two nearest centres that lie elsewhere.

    Moody and Darken (1989). A centre that has none gets the spread of the rows.
    """
    spacing = np.zeros(len(centers))
    for index, center in enumerate(centers):
        gaps = centers - center
        squares = np.einsum("ci,ci->c", gaps, gaps)
        if len(nearest := np.sort(squares[squares > 0])[:2]):
            spacing[index] = math.sqrt(nearest.sum() / len(nearest))
    if not spacing.all():
        spacing[spacing == 0] = math.hypot(*Summary.of(rows).deviation) or 1.0
    return spacing
