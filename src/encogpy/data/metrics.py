"""Scores of predictions against actual values. Give them values in their own units."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from encogpy.base import checks
from encogpy.base.arrays import Floats
from encogpy.migrations import stored
from encogpy.tables.cells import factorize
from encogpy.tables.pairing import check_indexes, index_of

__all__ = [
    "ConfusionMatrix",
    "PercentError",
    "accuracy",
    "confusion_matrix",
    "mean_absolute_error",
    "percent_absolute_error",
    "r_squared",
    "rmse",
]


@stored
class ConfusionMatrix(NamedTuple):
    """``counts[i, j]`` rows of class ``labels[i]`` were predicted as ``labels[j]``."""

    labels: NDArray[Any]
    counts: NDArray[np.intp]


@stored
class PercentError(NamedTuple):
    """A mean percent error, and how many values were left out of it for being 0."""

    mean: float
    left_out: int


def accuracy(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The share of labels that are right, from 0 to 1."""
    return float(np.mean(np.equal(*_labels(actual, predicted))))


def confusion_matrix(actual: ArrayLike, predicted: ArrayLike) -> ConfusionMatrix:
    """How often each class was predicted as each, with the labels sorted."""
    both = np.concatenate(_labels(actual, predicted))
    if both.dtype.kind in "OU":  # sorting only the distinct texts is far quicker
        found, distinct = factorize(both.tolist())
        labels, order = np.unique(np.array(distinct, both.dtype), return_inverse=True)
        places = order[found].reshape(2, -1)
    else:
        labels = np.unique(both)
        places = np.searchsorted(labels, both).reshape(2, -1)
    count = len(labels)
    pairs = np.bincount(places[0] * count + places[1], minlength=count**2)
    return ConfusionMatrix(labels, pairs.reshape(count, count))


def rmse(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The root of the mean squared error over all values."""
    misses = np.subtract(*_numbers(actual, predicted))
    unit = _unit(np.abs(misses).max())
    return float(unit * np.sqrt(np.mean((misses / unit) ** 2)))


def mean_absolute_error(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The mean size of the error over all values."""
    return float(np.mean(np.abs(np.subtract(*_numbers(actual, predicted)))))


def r_squared(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The share of variance explained, averaged over columns; NaN if a column is constant."""
    truth, guess = _numbers(actual, predicted)
    unit = _unit(span := np.ptp(truth, axis=0))
    variance = np.where(span > 0, (truth / unit).var(axis=0), np.nan)
    return float(np.mean(1 - np.mean(((truth - guess) / unit) ** 2, axis=0) / variance))


def _unit(size: Any) -> Any:
    """A power of two near it. Dividing by one is exact, and keeps tiny squares from vanishing."""
    return np.ldexp(0.5, np.frexp(size)[1])


def percent_absolute_error(actual: ArrayLike, predicted: ArrayLike) -> PercentError:
    """The mean of ``100 |actual - predicted| / |actual|`` over the values that are not 0."""
    truth, guess = _numbers(actual, predicted)
    kept = truth != 0
    errors = 100 * np.abs((truth - guess)[kept] / truth[kept])
    return PercentError(float(errors.mean()) if errors.size else np.nan, int((~kept).sum()))


def _paired(actual: ArrayLike, predicted: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    # A column and a flat array hold the same thing; left alone they would broadcast to a square.
    truth, guess = (
        array[:, 0] if array.shape[1:] == (1,) else array
        for array in (np.atleast_1d(actual), np.atleast_1d(predicted))
    )
    if truth.shape != guess.shape:
        raise ValueError(f"the actual values have shape {truth.shape}, the predicted {guess.shape}")
    check_indexes(index_of(actual), index_of(predicted), "the actual and predicted values")
    if not truth.size:
        raise ValueError("there are no values to score")
    return truth, guess


def _labels(actual: ArrayLike, predicted: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    truth, guess = _paired(actual, predicted)
    if truth.ndim != 1:
        raise ValueError(f"expected one label a row, got shape {truth.shape}: decode outputs first")
    if isinstance(truth[0], str) != isinstance(guess[0], str):
        raise TypeError("one set of labels is text and the other is not")
    return truth, guess


def _numbers(actual: ArrayLike, predicted: ArrayLike) -> tuple[Floats, Floats]:
    truth, guess = (checks.floats(array, "the values") for array in _paired(actual, predicted))
    if not (np.isfinite(truth).all() and np.isfinite(guess).all()):
        raise ValueError("the values to score hold NaN or infinity")
    return truth, guess
