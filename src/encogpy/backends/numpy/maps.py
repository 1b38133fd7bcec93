"""Map updates: online learning, and the means of a batch update."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from encogpy.backends.numpy.distances import is_plain_row, of_gaps
from encogpy.base import chunks
from encogpy.base.arrays import Array
from encogpy.plan.maps import Form, Metric, TieBreaker

__all__ = ["adapt", "average", "pull"]


@np.errstate(over="ignore", invalid="ignore")
def adapt(
    codebook: Array,
    rows: Array,
    order: Array,
    rates: Array,
    radii: Array,
    down: Array,
    across: Array,
    form: Form,
    frozen: Array | None = None,
    metric: Metric = Metric.EUCLIDEAN,
    *,
    by_columns: bool = False,
    forced: Array | None = None,
    tie_breaker: TieBreaker | None = None,
    distortion: bool = False,
) -> tuple[Array, Array]:
    """Kohonen's rule, in place, for each of `rows[order]` with its own rate and radius.

    Returns each step's winner, and its Euclidean distance from the row before it moved. The rows
    have the codebook's precision, and NaN in them is left out.

    Parameters
    ----------
    down, across
        The grid's squared distances, as `Grid.down` and `Grid.across` describe them.
    frozen
        True for each weight that must not move.
    by_columns
        Whether the units are numbered down the grid's columns, and not along its rows.
    forced
        The winner of each step, or a negative number where it is to be found.
    tie_breaker
        Chooses among units whose distances differ by no more than rounding.
    distortion
        Return, in place of the winner's distance, the sum of every unit's by `metric`, each times
        its share of the neighbourhood.
    """
    _check_grid(codebook, down, across, -1 if forced is None else forced.max(initial=-1))
    if len(order) and not 0 <= order.min() <= order.max() < len(rows):
        raise ValueError(f"order must be from 0 to {len(rows) - 1}")
    metric, down, across = (
        Metric(metric),
        down.astype(codebook.dtype),
        across.astype(codebook.dtype),
    )
    winners = np.full(len(order), -1, np.intp) if forced is None else forced.copy()
    distances = np.empty(len(order))
    for step, (index, rate, radius) in enumerate(
        zip(order.tolist(), rates.tolist(), radii.tolist(), strict=True)
    ):
        row = rows[index]
        missing = np.isnan(row)
        gaps = row - codebook
        if missing.any():
            gaps[:, missing] = 0
            scores = of_gaps(gaps[:, ~missing], codebook[:, ~missing], row[~missing], metric)
        else:
            scores = of_gaps(gaps, codebook, row, metric)
        if (winner := winners[step]) < 0:
            winner = scores.argmin()
            if tie_breaker and len(rivals := np.flatnonzero(scores == scores[winner])) > 1:
                winner = rivals[tie_breaker(codebook[rivals], row)]
        shares = neighborhood(int(winner), radius, down, across, form, by_columns)
        winners[step] = winner
        distances[step] = shares @ scores if distortion else np.sqrt(gaps[winner] @ gaps[winner])
        gaps *= (rate * shares)[:, None]
        if frozen is not None:
            gaps[frozen] = 0
        codebook += gaps
    return winners, distances


def pull(
    codebook: Array,
    row: Any,
    winner: int,
    rate: float,
    radius: float,
    down: Array,
    across: Array,
    form: Form,
    by_columns: bool,
) -> bool:
    """One step of `adapt` around a given winner, on a contiguous codebook.

    False, with nothing moved, unless the row is a finite, contiguous array like one of its own.
    """
    _check_grid(codebook, down, across, winner if winner >= 0 else len(codebook))
    if not (is_plain_row(row, codebook) and np.isfinite(row).all()):
        return False
    shares = neighborhood(winner, radius, down, across, form, by_columns)
    codebook += (rate * shares)[:, None] * (row - codebook)
    return True


def neighborhood(
    winner: int, radius: float, down: Array, across: Array, form: Form, by_columns: bool
) -> Array:
    """Each unit's share of an update, however faint. It has no compiled twin."""
    height, width = (len(down) + 1) // 2, (across.shape[1] + 1) // 2
    y, x = divmod(winner, height)[::-1] if by_columns else divmod(winner, width)
    dx = across[1 + np.arange(height) % 2 - y % 2, width - 1 - x : 2 * width - 1 - x]
    dy = down[height - 1 - y : 2 * height - 1 - y, None]
    match Form(form):
        case Form.BUBBLE:
            shares = (dx + dy <= radius * radius).astype(down.dtype)
        case Form.SQUARE:
            shares = ((np.sqrt(dx) < radius) & (np.sqrt(dy) < radius)).astype(down.dtype)
        case Form.TRIANGLE:
            shares = np.maximum(radius - np.sqrt(dx), 0) * np.maximum(radius - np.sqrt(dy), 0)
        case _:
            spread = (dx + dy) / max(radius * radius, 1e-20)
            shares = np.exp(-0.5 * spread)
            if form == Form.MEXICAN_HAT:
                shares *= 1 - spread
    return shares.ravel("F" if by_columns else "C")


def _check_grid(codebook: Array, down: Array, across: Array, last_winner: int) -> None:
    if not 0 < len(codebook) == (len(down) + 1) // 2 * ((across.shape[1] + 1) // 2):
        raise ValueError(f"the grid does not have {len(codebook)} units")
    if last_winner >= len(codebook):
        raise ValueError(f"winners must be below {len(codebook)}")


def average(codebook: Array, sums: Array, counts: Array, down: Array, across: Array) -> None:
    """Set each weight to its unit's share of all the sums over its share of the counts.

    A weight stays as it is unless the latter is positive. The share from a unit at (y, x) on a grid
    of h by w, to the one at (y + dy, x + dx), is the sum over terms t of
    `down[t, h - 1 + dy] * across[2 t + y % 2, w - 1 + dx]`. `sums` and `counts` are a tally's.
    """
    _check_grid(codebook, down.T, across, -1)
    height, width = (down.shape[1] + 1) // 2, (across.shape[1] + 1) // 2
    planes = np.concatenate([sums.T, counts.T]).reshape(-1, height, width)
    shared, spread = np.zeros(planes.shape), np.empty(planes.shape)
    for term, shares in enumerate(down):
        for parity in (0, 1):
            spread[:, parity::2] = _convolved(planes[:, parity::2], across[2 * term + parity])
        shared += _convolved(spread.swapaxes(1, 2), shares).swapaxes(1, 2)
    sums, counts = np.split(shared.reshape(-1, len(codebook)).T, [codebook.shape[1]], axis=1)
    np.divide(sums, counts, out=codebook, where=counts > 0)


def _convolved(lines: Array, shares: Array) -> Array:
    """`out[..., j]` is the sum over i of `lines[..., i] * shares[n - 1 + j - i]`, for n columns."""
    length = lines.shape[-1]
    matrix, flat = sliding_window_view(shares, length)[::-1], lines.reshape(-1, length)
    size = chunks.rows_within(chunks.WINDOW_VALUES, length)
    parts = [flat @ matrix[:, columns].copy() for columns in chunks.slices(length, size)]
    return np.hstack(parts).reshape(lines.shape)
