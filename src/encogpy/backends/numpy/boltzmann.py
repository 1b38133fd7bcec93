"""Gibbs sampling of 0/1 states, which are held as booleans."""

from __future__ import annotations

import math

import numpy as np

from encogpy.backends.numpy.hopfield import sizes_of
from encogpy.base import chunks
from encogpy.base.arrays import Array

__all__ = ["Sampler"]


def _splitmix(keys: Array, steps: Array) -> Array:
    """Output number `steps` of SplitMix64, seeded with `keys` (Steele, Lea and Flood, 2014)."""
    z = keys + (steps + 1) * 0x9E3779B97F4A7C15
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return z ^ z >> 31


class Sampler:
    """Updates the neurons that `free` lists, in that order or picked at random.

    A neuron turns on with probability sigmoid((state @ weights - thresholds) / temperature): when
    its field exceeds the temperature times a logistic variate. That comparison is exact, and at a
    tie, which takes a temperature of zero, the variate's sign decides.
    """

    def __init__(
        self, weights: Array, thresholds: Array, temperature: float, free: Array, in_order: bool
    ) -> None:
        self._incoming = np.array(weights.T, np.float64, order="C")
        self._thresholds = np.array(thresholds, np.float64)
        self._rounding = sizes_of(self._incoming.T, self._thresholds) * 1e-8
        self._temperature, self._free, self._in_order = temperature, np.array(free), in_order

    def advance(
        self, states: Array, keys: Array, first: int, updates: int, tallies: Array | None = None
    ) -> None:
        """Make `updates` updates to each row of `states`, in place; 2^24 at most.

        Each row is a chain, whose random numbers depend only on its key and on the number of the
        update, which counts from `first`. `tallies` gains 1 where an update leaves a neuron on,
        and loses 1 where it leaves it off.
        """
        if not states.size or not self._free.size:
            return
        chains = np.arange(len(states))
        # Each draw makes several arrays of its size.
        size = chunks.rows_within(chunks.CACHE_VALUES, 4 * len(states))
        for part in chunks.slices(updates, size):
            steps = np.arange(first + part.start, first + part.stop, dtype=np.uint64)
            for neurons, noise, limits in zip(*self._draw(keys, steps[:, None]), strict=True):
                states[chains, neurons] = on = self._decide(states, neurons, noise, limits)
                if tallies is not None:
                    tallies[chains, neurons] += 2 * on - 1

    def _draw(self, keys: Array, steps: Array) -> tuple[Array, Array, Array]:
        """For each step and chain: a neuron, a variate, and the limit for its field to exceed."""
        bits, choices = _splitmix(keys, steps), len(self._free)
        picks = steps % choices if self._in_order else (bits >> 32) * choices >> 32
        uniform = (bits & 0xFFFFFFFF) + 0.5
        noise = np.log(uniform / (2**32 - uniform))
        with np.errstate(over="ignore"):
            return np.broadcast_to(self._free[picks], bits.shape), noise, self._temperature * noise

    def _decide(self, states: Array, neurons: Array, noise: Array, limits: Array) -> Array:
        gaps = np.einsum("ci,ci->c", self._incoming[neurons], states)
        gaps -= self._thresholds[neurons] + limits
        for chain in np.nonzero(np.abs(gaps) <= self._rounding[neurons])[0]:
            j = neurons[chain]
            terms = [*self._incoming[j, states[chain]], -self._thresholds[j], -limits[chain]]
            gaps[chain] = math.fsum(terms) or -noise[chain]
        return gaps > 0
