"""The functions that make networks. `seed` fixes a network's weights and divisions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.compat.matlab.network import Layer, Network
from encogpy.plan.limits import MAX_NEURONS

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

_SCALED = ("removeconstantrows", "mapminmax")


def newff(
    PR: ArrayLike,
    S: ArrayLike,
    TF: Sequence[Any] = (),
    BTF: str = "trainlm",
    BLF: str = "learngdm",
    PF: str = "mse",
    *,
    seed: int | Generator | None = None,
) -> Network:
    """A network with no scaling and no division of the samples.

    Parameters
    ----------
    PR
        Each input's least and greatest value, as `minmax` gives them. They steer the first weights.
    S, TF
        The size and transfer function ("tansig" unless given) of each layer, the output included.
    BTF, BLF, PF
        The training, learning and performance functions. As in MATLAB, `train` does not use BLF.
    """
    ranges = np.atleast_2d(checks.numbers(PR, "PR"))
    if ranges.shape[1:] != (2,) or not (ranges[:, 0] <= ranges[:, 1]).all():
        raise ValueError(
            f"PR must be minmax(P): a row for each input, with its minimum and maximum; got shape "
            f"{ranges.shape}. For the later newff(P, T, hidden), use feedforwardnet(hidden)"
        )
    checks.one_of(BLF, "BLF", "learngdm", "learngd")
    sizes, functions = _sizes(S, "S"), [TF] if isinstance(TF, str) or callable(TF) else list(TF)
    if not sizes or len(functions) > len(sizes):
        raise ValueError(
            f"S must give the size of every layer, the output too; got {len(sizes)} sizes and "
            f"{len(functions)} transfer functions"
        )
    functions += ["tansig"] * (len(sizes) - len(functions))
    net = Network(list(map(Layer, sizes, functions)), ((), ()), (BTF, PF, "dividetrain"), seed)
    net._configure(checks.finite(ranges, "PR", np.float64), np.zeros((sizes[-1], 1)))
    return net


def feedforwardnet(
    hiddenSizes: ArrayLike = 10, trainFcn: str = "trainlm", *, seed: int | Generator | None = None
) -> Network:
    """tansig hidden layers and a purelin output, which scales its own inputs and targets."""
    layers = _layers(hiddenSizes, "purelin")
    return Network(layers, (_SCALED, _SCALED), (trainFcn, "mse", "dividerand"), seed)


fitnet = feedforwardnet


def patternnet(
    hiddenSizes: ArrayLike = 10,
    trainFcn: str = "trainscg",
    performFcn: str = "crossentropy",
    *,
    seed: int | Generator | None = None,
) -> Network:
    """A classifier: tansig hidden layers and a softmax output, or logsig for one row of targets."""
    layers = _layers(hiddenSizes, "softmax")
    return Network(layers, (_SCALED, ()), (trainFcn, performFcn, "dividerand"), seed)


def _layers(hidden: ArrayLike, output: str) -> list[Layer]:
    return [*(Layer(size, "tansig") for size in _sizes(hidden, "hiddenSizes")), Layer(0, output)]


def _sizes(values: ArrayLike, name: str) -> list[int]:
    """MATLAB's whole numbers are floats as often as not."""
    sizes = checks.numbers(values, name).ravel().tolist()
    whole = [int(size) if float(size).is_integer() else size for size in sizes]
    return [checks.whole_number(size, name, most=MAX_NEURONS) for size in whole]
