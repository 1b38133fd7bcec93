"""Starting points for a map, taken from its data."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from encogpy.base.arrays import Array
from encogpy.logic.grid import Grid

if TYPE_CHECKING:
    from numpy.random import Generator

_SAMPLE_ROWS = 1024  # enough to find the plane; training does the rest
_DIRECTIONS = 8  # followed at once, so that the first two settle quickly
_ITERATIONS = 6


def principal_plane(rows: Array, grid: Grid, means: Array, rng: Generator) -> Array:
    """A flat codebook along the first two principal components, with the data's spread on each.

    The grid's longer side takes the first. They come from subspace iteration (Halko, Martinsson
    and Tropp, 2011), whose cost grows only linearly with the number of inputs.
    """
    if len(rows) > _SAMPLE_ROWS:
        rows = rows[rng.choice(len(rows), _SAMPLE_ROWS, replace=False)]
    centred = np.where(np.isnan(rows), 0, rows - means)
    basis = rng.standard_normal((len(means), _DIRECTIONS))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    projected = centred @ basis
    variances, turns = np.linalg.eigh(projected.T @ projected / len(rows))
    axes = (basis @ turns * np.sqrt(variances.clip(min=0))).T[::-1][:2]
    for axis in axes:
        axis *= np.sign(axis[np.argmax(np.abs(axis))])

    places = grid.positions - grid.positions.mean(axis=0)
    extents = places.std(axis=0)
    places = (places / np.where(extents > 1e-9, extents, math.inf))[:, np.argsort(-extents)]
    return means + places[:, : len(axes)] @ axes


def sampled_rows(rows: Array, count: int, means: Array, rng: Generator) -> Array:
    """Rows drawn at random, with the means in place of missing values."""
    drawn = rows[rng.choice(len(rows), count, replace=count > len(rows))]
    return np.where(np.isnan(drawn), means, drawn)
