"""A file for each update rule, whose `change` says how far the weights move in one `Step`."""

from __future__ import annotations

from typing import NamedTuple

from encogpy.base.arrays import Array


class Step(NamedTuple):
    gradient: Array
    cost: float  # the error, with any decay's penalty
    rate: float  # after any schedule
    state: Array  # a row for each thing that the rule remembers, to be brought up to date


def sign_of(x: Array, dead_zone: float = 0) -> Array:
    return (x > dead_zone).astype(x.dtype) - (x < -dead_zone)
