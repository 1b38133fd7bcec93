"""Predictions beside the actual values, and their scores."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import counted
from encogpy.data import metrics
from encogpy.migrations import stored

_MOST_DESCRIBED = 12  # targets, in one line of scores


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How well a model predicted some rows.

    Attributes
    ----------
    names
        The target columns.
    rows
        The numbers of the rows that were scored, from 0.
    actual, predicted
        A label or a number for each row, or a row of them if there are several targets.
    metrics
        ``rows``, with ``accuracy`` (0 to 1), or with ``rmse``, ``mae`` and ``r2`` (None if the
        target is constant). With several targets, ``targets`` holds those for each. For several
        columns of labels, ``accuracy`` is the mean of theirs, and ``exact_match`` the share of
        rows in which all are right.
    classes, confusion
        ``confusion[i, j]`` rows of ``classes[i]`` were predicted as ``classes[j]``. Both are None
        for a regression, and for several columns of labels.
    parts
        For several columns of labels, an evaluation of each.
    """

    names: list[str]
    rows: NDArray[np.intp]
    actual: NDArray[Any]
    predicted: NDArray[Any]
    metrics: dict[str, Any]
    classes: NDArray[Any] | None = None
    confusion: NDArray[np.intp] | None = None
    parts: tuple["Evaluation", ...] = ()

    @property
    def task(self) -> str:
        """Either "classification" or "regression"."""
        return "classification" if "accuracy" in self.metrics else "regression"

    @classmethod
    def of_classes(
        cls,
        names: list[str],
        rows: NDArray[np.intp],
        actual: NDArray[Any],
        predicted: NDArray[Any],
        known: NDArray[Any],
    ) -> Self:
        """The ``known`` classes have a place in the matrix even if no row has them."""
        classes, counts = metrics.confusion_matrix(
            np.concatenate([known, actual]), np.concatenate([known, predicted])
        )
        counts -= np.diag(np.isin(classes, known))
        scores = {"rows": len(actual), "accuracy": int(counts.trace()) / len(actual)}
        return cls(names, rows, actual, predicted, scores, classes, counts)

    @classmethod
    def of_parts(
        cls, parts: list["Evaluation"], actual: NDArray[Any], predicted: NDArray[Any]
    ) -> Self:
        """From an evaluation of each column of labels."""
        names, right = [part.names[0] for part in parts], actual == predicted
        scores = {
            "rows": len(actual),
            "accuracy": float(right.mean()),
            "exact_match": float(right.all(1).mean()),
            "targets": {part.names[0]: {"accuracy": part.metrics["accuracy"]} for part in parts},
        }
        return cls(names, parts[0].rows, actual, predicted, scores, parts=tuple(parts))

    @classmethod
    def of_numbers(
        cls, names: list[str], rows: NDArray[np.intp], actual: NDArray[Any], predicted: NDArray[Any]
    ) -> Self:
        actual = actual.reshape(predicted.shape)
        scores: dict[str, Any] = {"rows": len(actual), **_errors(actual, predicted)}
        if len(names) > 1:
            scores["targets"] = dict(zip(names, map(_errors, actual.T, predicted.T), strict=True))
        return cls(names, rows, actual, predicted, scores)

    def to_dict(self) -> dict[str, Any]:
        """The metrics and any confusion matrix, as data that JSON can hold."""
        if self.parts:
            return self.metrics | {
                "targets": {part.names[0]: part.to_dict() for part in self.parts}
            }
        if self.classes is None or self.confusion is None:
            return dict(self.metrics)
        confusion = {"labels": self.classes.tolist(), "counts": self.confusion.tolist()}
        return self.metrics | {"confusion": confusion}

    def __repr__(self) -> str:
        return describe_scores(self.metrics)


def describe_scores(scores: dict[str, Any]) -> str:
    """An evaluation's metrics in one line."""
    rows = counted(scores["rows"], "row")
    if "targets" in scores:
        each = [f"{name!r}: {_describe_one(one)}" for name, one in scores["targets"].items()]
        more = f" and {len(each) - _MOST_DESCRIBED:,} more" * (len(each) > _MOST_DESCRIBED)
        return f"{'; '.join(each[:_MOST_DESCRIBED])}{more} on {rows}"
    return f"{_describe_one(scores)} on {rows}"


def _describe_one(scores: dict[str, Any]) -> str:
    if "accuracy" in scores:
        return f"accuracy {scores['accuracy']:.2%}"
    r2 = "" if scores["r2"] is None else f", R2 {scores['r2']:.3f}"
    return f"RMSE {scores['rmse']:.4g}, mean absolute error {scores['mae']:.4g}{r2}"


def _errors(actual: NDArray[Any], predicted: NDArray[Any]) -> dict[str, float | None]:
    r2 = metrics.r_squared(actual, predicted)
    return {
        "rmse": metrics.rmse(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "r2": None if np.isnan(r2) else r2,
    }
