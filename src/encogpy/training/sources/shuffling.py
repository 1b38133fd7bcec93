"""The orders in which small batches take their rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from encogpy.base.arrays import Array

if TYPE_CHECKING:
    from numpy.random import Generator

_SHUFFLED_AT_ONCE = 2**18
_MOST_PILES = 256


def orders(rng: Generator | None, epochs: int, count: int) -> Array:
    """For each epoch, the numbers below `count`, shuffled by any `rng`."""
    if rng and count > 32 * _SHUFFLED_AT_ONCE:
        shuffled = np.empty((epochs, count), np.intp)
        for order in shuffled:
            _shuffle_in_piles(rng, order)
        return shuffled
    plain = np.broadcast_to(np.arange(count), (epochs, count))
    return plain if rng is None else rng.permuted(plain, axis=1)


def _shuffle_in_piles(rng: Generator, out: Array) -> None:
    """Deal the numbers to random piles and shuffle each (Rao, 1961; Sandelius, 1962).

    Every order is as likely as with one shuffle, which would miss the cache and ignore Ctrl-C.
    """
    sizes = np.diff([*range(0, len(out), _SHUFFLED_AT_ONCE), len(out)])
    count = min(len(sizes), _MOST_PILES)
    dealt = rng.multinomial(sizes, np.full(count, 1 / count))  # from each stretch to each pile
    ends = dealt.T.cumsum().reshape(count, -1).T
    for index, (size, shares, places) in enumerate(zip(sizes, dealt, ends, strict=True)):
        numbers = rng.permutation(size) + index * _SHUFFLED_AT_ONCE
        out[np.repeat(places - shares.cumsum(), shares) + np.arange(size)] = numbers
    for pile in np.split(out, ends[-1, :-1]):
        rng.shuffle(pile)
