"""Maps for the tests, and their geometry worked out from the units' positions."""

import numpy as np

import encogpy as eg

GRIDS = [
    eg.Grid(rows, columns, topology, toroidal)
    for rows, columns in [(1, 1), (1, 9), (2, 2), (6, 1), (4, 19), (5, 3), (18, 5)]
    for topology in ("rectangular", "hexagonal")
    for toroidal in (False, True)
    if not (toroidal and topology == "hexagonal" and rows == 5)
]


def new_map(input_count, shape, dtype="float64", seed=0, **settings):
    return eg.SOMPattern(input_count=input_count, shape=shape, **settings).generate(seed, dtype)


def map_of(codebook, shape=None, dtype="float64", **settings):
    units, inputs = np.shape(codebook)
    som = new_map(inputs, shape or units, dtype, **settings)
    som.logic.codebook = codebook
    return som


def plane_squares(grid):
    """Squared distances between all units; on a torus, to the nearest of nine copies."""
    period = grid.columns, grid.rows * (0.75**0.5 if grid.is_hexagonal else 1)
    turns = np.indices((3, 3)).reshape(2, -1).T - 1 if grid.toroidal else np.zeros((1, 2))
    gaps = grid.positions[:, None, None] - grid.positions[None, :, None] + turns * period
    return (gaps**2).sum(axis=3).min(axis=2).round(9)
