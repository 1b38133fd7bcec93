"""Starting weights."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored
from encogpy.plan.activations import Activation

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Fan:
    """A layer, as a randomizer sees it."""

    size: int
    activation: Activation
    sources: tuple[tuple[int, Activation | None], ...]  # size and activation; None for the input

    @property
    def inputs(self) -> int:
        return sum(size for size, _ in self.sources)

    @property
    def shape(self) -> tuple[int, int]:
        return self.inputs + 1, self.size


@stored
class Randomizer(ABC):
    """Draws a layer's starting weights."""

    @abstractmethod
    def draw(self, rng: Generator, fan: Fan) -> Array:
        """Of `fan.shape`: a row of weights for each source neuron, and then one of thresholds."""


@dataclass(frozen=True)
class UniformRandomizer(Randomizer):
    """Uniform between `low` and `high`. The default range is that of Encog's `reset`."""

    low: float = -1.0
    high: float = 1.0

    def __post_init__(self) -> None:
        low = checks.number(self.low, "low")
        checks.number(checks.number(self.high, "high", least=low) - low, "high - low")

    def draw(self, rng: Generator, fan: Fan) -> Array:
        return rng.uniform(self.low, self.high, fan.shape)


@dataclass(frozen=True)
class GaussianRandomizer(Randomizer):
    """Normal, about `mean`."""

    mean: float = 0.0
    deviation: float = 1.0

    def __post_init__(self) -> None:
        checks.number(self.mean, "mean")
        checks.number(self.deviation, "deviation", least=0)

    def draw(self, rng: Generator, fan: Fan) -> Array:
        return rng.normal(self.mean, self.deviation, fan.shape)


@dataclass(frozen=True)
class XavierRandomizer(Randomizer):
    """Uniform within the activation's gain times sqrt(6 / (inputs + neurons)).

    Glorot and Bengio (2010). Thresholds are drawn alike, so that the neurons do not all switch
    at the origin.
    """

    def draw(self, rng: Generator, fan: Fan) -> Array:
        bound = fan.activation.gain * math.sqrt(6 / (fan.inputs + fan.size))
        return rng.uniform(-bound, bound, fan.shape)


class NguyenWidrowRandomizer(Randomizer):
    """Spreads the neurons' active regions evenly over their inputs (Nguyen and Widrow, 1990).

    `input_range` is the network's lowest and highest input, or one such pair for each input. A
    layer that never saturates has no active region, and gets uniform weights in [-1, 1].
    """

    def __init__(self, input_range: ArrayLike = (-1.0, 1.0)) -> None:
        ranges = checks.table(input_range, "input_range", 2)
        self.input_range = checks.finite(ranges, "input_range", np.float64).copy()
        if (self.input_range[:, 0] > self.input_range[:, 1]).any():
            raise ValueError("each input_range must give its lowest value first")

    def draw(self, rng: Generator, fan: Fan) -> Array:
        drawn = rng.uniform(-1, 1, fan.shape)
        if not fan.sources or not np.isfinite(fan.activation.output_range).all():
            return drawn
        low, high = np.concatenate([self._ranges(*source) for source in fan.sources]).T
        varies = high > low
        if not varies.any():
            return drawn
        length = 0.7 * fan.size ** (1 / varies.sum()) * 2 * fan.activation.gain
        directions = drawn[:-1][varies] / np.linalg.norm(drawn[:-1][varies], axis=0)
        places = np.linspace(-1, 1, fan.size) if fan.size > 1 else 0
        weights = np.zeros((fan.inputs, fan.size))
        weights[varies] = length * directions * (2 / (high - low)[varies, None])
        thresholds = length * places * np.sign(directions[0]) - (high + low) / 2 @ weights
        return np.vstack([weights, thresholds])

    def __repr__(self) -> str:
        return f"NguyenWidrowRandomizer({self.input_range.squeeze().tolist()})"

    def _ranges(self, size: int, activation: Activation | None) -> Array:
        if activation is not None:
            bounded = np.isfinite(activation.output_range).all()
            return np.tile(activation.output_range if bounded else (-1.0, 1.0), (size, 1))
        if len(self.input_range) not in (1, size):
            raise ValueError(f"input_range has {len(self.input_range)} pairs for {size} inputs")
        return np.broadcast_to(self.input_range, (size, 2))


def as_randomizer(randomizer: str | Randomizer) -> Randomizer:
    if isinstance(randomizer, Randomizer):
        return randomizer
    kinds: dict[str, type[Randomizer]] = {
        "xavier": XavierRandomizer,
        "nguyen-widrow": NguyenWidrowRandomizer,
        "uniform": UniformRandomizer,
        "gaussian": GaussianRandomizer,
    }
    return checks.choice(randomizer, "randomizer", kinds)()


def draw_new(fan: Fan) -> Array:
    """Weights for a part that nobody has reset yet."""
    return XavierRandomizer().draw(np.random.default_rng(), fan)
