"""Map updates: online learning, and the smoothing of a batch update."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from encogpy.backends.plan import Array

_BLOCK_VALUES = 2**20


def adapt(
    codebook: Array,
    rows: Array,
    order: Array,
    rates: Array,
    radii: Array,
    down: Array,
    across: Array,
    gaussian: bool,
    frozen: Array | None = None,
    by_product: bool = False,
) -> tuple[Array, Array]:
    """Kohonen's rule, in place, for each of `rows[order]` with its own rate and radius.

    Returns each step's winner, and its distance from the row before it moved. The rows have the
    codebook's precision, and NaN in them is left out.

    Parameters
    ----------
    down, across
        The grid's squared distances, as `Grid.down` and `Grid.across` describe them.
    gaussian
        Whether the neighbourhood is a Gaussian or a bubble.
    frozen
        True for each weight that must not move.
    by_product
        Whether the winner has the largest dot product with the row, not the least distance.
    """
    height, width = (len(down) + 1) // 2, (across.shape[1] + 1) // 2
    if not 0 < len(codebook) == height * width:
        raise ValueError(f"the grid does not have {len(codebook)} units")
    if len(order) and not 0 <= order.min() <= order.max() < len(rows):
        raise ValueError(f"order must be from 0 to {len(rows) - 1}")
    down, across = down.astype(codebook.dtype), across.astype(codebook.dtype)
    weights, parity = codebook.T, np.arange(height) % 2
    winners, distances = np.empty(len(order), np.intp), np.empty(len(order))
    for step, (index, rate, radius) in enumerate(
        zip(order.tolist(), rates.tolist(), radii.tolist(), strict=True)
    ):
        row = rows[index]
        missing = np.isnan(row)
        gaps = row[:, None] - weights
        gaps[missing] = 0
        squares = np.einsum("iu,iu->u", gaps, gaps)
        winner = (np.where(missing, 0, row) @ weights).argmax() if by_product else squares.argmin()
        winners[step], distances[step] = winner, np.sqrt(squares[winner])
        y, x = divmod(int(winner), width)
        apart = across[1 + parity - y % 2, width - 1 - x : 2 * width - 1 - x]
        apart += down[height - 1 - y : 2 * height - 1 - y, None]
        if gaussian:
            pulls = np.exp(apart * (-0.5 / max(radius * radius, 1e-20)))
        else:
            pulls = (apart <= radius * radius).astype(codebook.dtype)
        gaps *= rate * pulls.ravel()
        if frozen is not None:
            gaps[frozen.T] = 0
        weights += gaps
    return winners, distances


def smooth(lines: Array, weights: Array) -> Array:
    """`out[k, j]` is the sum over i of `lines[k, i] * weights[n - 1 + j - i]`, for n columns."""
    length = lines.shape[1]
    if weights.shape != (2 * length - 1,):
        raise ValueError(f"expected {2 * length - 1} values, got {len(weights)}")
    matrix = sliding_window_view(weights, length)[::-1]
    step = max(1, _BLOCK_VALUES // length)
    return np.hstack([lines @ matrix[:, j : j + step].copy() for j in range(0, length, step)])
