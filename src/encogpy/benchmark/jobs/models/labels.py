"""The encoders and the metrics, on a column of labels or numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import encogpy as eg
from encogpy.benchmark.job import OURS, Entry, Job, Target
from encogpy.benchmark.jobs.models import problems as tables
from encogpy.benchmark.jobs.models.problems import TARGET, Use

PEER = "scikit-learn"
Problem = tuple[str, Any, Any]  # what to do, the actual values and the predicted ones


def _plain_confusion(actual: Any, predicted: Any) -> Any:
    labels, (rows, columns) = np.unique([actual, predicted], return_inverse=True)
    return np.bincount(rows * len(labels) + columns, minlength=len(labels) ** 2)


# Ours, and the same in plain numpy.
_WAYS: dict[str, tuple[Callable[[Any, Any], Any], ...]] = {
    "one-hot": (
        lambda actual, _: eg.OneHotEncoder().fit_transform(actual),
        lambda actual, _: np.eye(len(set(actual)))[np.unique(actual, return_inverse=True)[1]],
    ),
    "confusion": (lambda *both: eg.metrics.confusion_matrix(*both).counts, _plain_confusion),
    "accuracy": (lambda *both: eg.metrics.accuracy(*both), lambda a, b: np.mean(a == b)),
    "rmse": (lambda *both: eg.metrics.rmse(*both), lambda a, b: np.sqrt(np.mean((a - b) ** 2))),
}


class Labels(Job[Use, Problem]):
    name = "labels"
    title = "Encode or score a column"
    precisions = ("float64",)
    shapes = tuple(
        Use(what, table)
        for table in (tables.TINY, tables.TableShape(300_000, 1), tables.MANY_CLASSES)
        for what in _WAYS
    )

    def pose(self, shape: Use, precision: str, seed: int) -> Problem:
        name = "x0" if shape.kind == "rmse" else TARGET
        return shape.kind, shape.table.columns(seed)[name], shape.table.columns(seed + 1)[name]

    def entries(self, problem: Problem) -> dict[str, Entry]:
        ours, plain = (Entry.of(partial(way, *problem[1:])) for way in _WAYS[problem[0]])
        return {OURS: ours, "plain numpy": plain}

    def target(self, shape: Use, precision: str) -> Target:
        return Target((PEER,), ratio=2)
