"""Transfer functions, and classes as numbers or as columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.matlab.values import matrix
from encogpy.plan import activations
from encogpy.plan.limits import MAX_NEURONS

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

TRANSFERS: dict[str, activations.Activation] = {
    "logsig": activations.ActivationSigmoid(),
    "tansig": activations.ActivationTANH(),
    "purelin": activations.ActivationLinear(),
    "poslin": activations.ActivationReLU(),
    "softmax": activations.ActivationSoftMax(),
}


def transfer_name(function: Any) -> str:
    """Of a function given by its name, or as itself."""
    is_ours = function in (logsig, tansig, purelin, softmax)
    return checks.one_of(function.__name__ if is_ours else function, "transferFcn", *TRANSFERS)


def _apply(name: str, n: ArrayLike) -> Array:
    return TRANSFERS[name](checks.numbers(n, "n").astype(np.float64))


def logsig(n: ArrayLike) -> Array:
    return _apply("logsig", n)


def tansig(n: ArrayLike) -> Array:
    return _apply("tansig", n)


def purelin(n: ArrayLike) -> Array:
    return _apply("purelin", n)


def softmax(n: ArrayLike) -> Array:
    """Down each column."""
    return _apply("softmax", np.transpose(n)).T


def ind2vec(ind: ArrayLike, n: int | None = None) -> Array:
    """A column for each class number, with a 1 in that row. Classes count from 1."""
    classes = checks.numbers(ind, "ind").ravel()
    if not (classes.size and (np.floor(classes) == classes).all() and classes.min() >= 1):
        raise ValueError("ind must hold whole class numbers, which count from 1 as in MATLAB")
    last = int(checks.number(classes.max().item() + 0, "the largest class", most=MAX_NEURONS))
    count = last if n is None else checks.whole_number(n, "n", last, MAX_NEURONS)
    return (np.arange(1, count + 1)[:, None] == classes).astype(np.float64)


def vec2ind(vec: ArrayLike) -> Array:
    """The row of each column's largest value, counting from 1."""
    values = matrix(vec, "vec", np.size(vec) if np.ndim(vec) == 1 else None)
    return checks.finite(values, "vec", np.float64).argmax(axis=0) + 1
