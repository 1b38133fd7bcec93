"""Kohonen's rule on a bare codebook, in place: one step, many steps, and the batch update."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from encogpy.backends import selection
from encogpy.backends.maps.neighborhoods import Neighborhood
from encogpy.base import chunks
from encogpy.base.arrays import Array
from encogpy.logic import competition
from encogpy.plan.maps import Metric


class Distances:
    """The sum, the mean and the largest of many distances, without keeping them."""

    def __init__(self) -> None:
        self.count, self.sum, self.largest = 0, 0.0, 0.0

    def add(self, distances: Array) -> None:
        self.count += len(distances)
        self.sum += float(distances.sum())
        self.largest = float(distances.max(initial=self.largest))

    @property
    def mean(self) -> float:
        return self.sum / self.count


def step(
    codebook: Array, x: Any, winner: int, rate: float, radius: float, neighborhood: Neighborhood
) -> None:
    """Move the units around a given winner towards one row, as a user gives it."""
    pull = selection.active.maps.pull
    if not pull(codebook, x, winner, rate, radius, *neighborhood):  # the row needs converting
        pull(codebook, competition.as_row(x, "x", codebook), winner, rate, radius, *neighborhood)


def steps_per_call(codebook: Array, exact_ties: bool = False) -> int:
    """Few enough for Ctrl-C to be heard soon; half as many if ties call back into Python."""
    work = chunks.KOHONEN_WORK // 2 if exact_ties else chunks.KOHONEN_WORK
    return chunks.rows_within(work, codebook.size + 4 * len(codebook))


def online(
    codebook: Array,
    rows: Array,
    order: Array,
    rates: Array,
    radii: Array,
    neighborhood: Neighborhood,
    metric: Metric,
    *,
    frozen: Array | None = None,
    forced: Array | None = None,
    exact_ties: bool = False,
    distortion: bool = False,
    seen: Distances | None = None,
) -> None:
    """A step for each of `rows[order]`, with its own rate and radius.

    Parameters
    ----------
    frozen, forced, distortion
        As for the kernel `adapt`.
    exact_ties
        Whether near ties go to the unit that `competition.winners` would choose.
    seen
        Gathers each step's distance, from before the units moved.
    """
    down, across, form, by_columns = neighborhood
    for part in chunks.slices(len(order), steps_per_call(codebook, exact_ties)):
        steps = order[part], rates[part], radii[part]
        _, distances = selection.active.maps.adapt(
            *(codebook, rows, *steps, down, across, form, frozen, metric),
            by_columns=by_columns,
            forced=None if forced is None else forced[part],
            tie_breaker=partial(competition.break_tie, metric) if exact_ties else None,
            distortion=distortion,
        )
        if seen is not None:
            seen.add(distances)


def tally(codebook: Array, rows: Array, winners: Array) -> tuple[Array, Array]:
    """The sums and the counts of the values that each unit won, as `batch` takes them."""
    return selection.active.nearest.tally(rows, winners, len(codebook))


def batch(
    codebook: Array,
    sums: Array,
    counts: Array,
    neighborhood: Neighborhood,
    radius: float,
    *,
    rate: float = 1,
    frozen: Array | None = None,
    faint: float = 0,
) -> None:
    """Move each unit, by `rate`, towards the mean of the rows, weighted by its share of each.

    A unit with no share of any row stays. `faint` is as for `Neighborhood.average`.
    """
    if rate == 1 and frozen is None:
        neighborhood.average(codebook, sums, counts, radius, faint)
        return
    means = np.full_like(codebook, np.nan)
    neighborhood.average(means, sums, counts, radius, faint)
    stays = np.isnan(means) if frozen is None else np.isnan(means) | frozen
    np.copyto(codebook, (1 - rate) * codebook + rate * means, where=~stays)
