"""Finding the best network within a budget of weights.

Weights can go to more inputs or to more units, and only the rows can say which pays. So a few
shapes are trained in full, from one seed and on the same folds, and validation picks among them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from encogpy.base.progress import Progress
from encogpy.model.features.description import Feature
from encogpy.model.recipes.plain.budget import Budget
from encogpy.model.recipes.plain.rows import RawRows
from encogpy.model.recipes.plain.selection import Ranking
from encogpy.model.recipes.plain.training import Trained, train_network
from encogpy.model.recipes.recipe import Recipe
from encogpy.tables.notes import Notes

_TRIAL_ROWS = 20_000  # on which the shapes are compared
_UNITS = 1, 2, 4, 8, 16  # to make room for, by taking fewer inputs


class _Shape(NamedTuple):
    features: list[Feature]
    hidden: tuple[int, ...]


class _Trial(NamedTuple):
    shape: _Shape
    trained: Trained
    notes: Notes


def best_within(
    budget: Budget,
    rows: RawRows,
    features: list[Feature],
    recipe: Recipe,
    random: np.random.Generator,
    notes: Notes,
) -> Trained:
    """With no hidden layer, one or two, and with all of the features or their most useful parts."""
    budget.check_any_fits()
    sample, seed = rows.sample(_TRIAL_ROWS, random), int(random.integers(2**32))

    def attempt(shape: _Shape, rows: RawRows) -> _Trial:
        own, start = Notes(), np.random.default_rng(seed)
        shaped = replace(recipe, hidden=shape.hidden)
        return _Trial(shape, train_network(rows, shape.features, shaped, start, own, size), own)

    with Progress(1, "Training") as bar:
        shapes = list(_shallow_shapes(budget, Ranking(sample, features, random)))
        size = max(budget.cost(_width(inputs), hidden) for inputs, hidden in shapes)
        trials: list[_Trial] = []
        for shape in shapes:
            bar.update(len(trials) / (len(shapes) + 1), "trying shapes")
            trials.append(attempt(shape, sample))
        # A second layer is tried only on the inputs that served one layer best.
        if layered := [trial for trial in trials if trial.shape.hidden]:
            inputs = _best(layered).shape.features
            if hidden := budget.widest(_width(inputs), depth=2):
                bar.update(len(trials) / (len(shapes) + 1), "trying shapes")
                trials.append(attempt(_Shape(inputs, hidden), sample))
        best = _best(trials)
        if len(sample) < len(rows):
            bar.update(1, "on all the rows")
            best = attempt(best.shape, rows)
    notes.add(*best.notes)
    return best.trained


def _shallow_shapes(budget: Budget, ranking: Ranking) -> Iterator[_Shape]:
    """No hidden layer, and then the widest one that fits after ever fewer inputs."""
    yield _Shape(ranking.for_a_line(budget.most_inputs(())), ())
    widths = set()
    for units in _UNITS:
        if (most := budget.most_inputs([units])) < 1:
            return
        features = ranking.for_a_network(most)
        if (width := _width(features)) not in widths and (hidden := budget.widest(width, depth=1)):
            widths.add(width)
            yield _Shape(features, hidden)


def _best(trials: list[_Trial]) -> _Trial:
    """By the training error only where there are no rows to validate on."""
    if all(trial.trained.training.validation_rows for trial in trials):
        return min(trials, key=lambda trial: trial.trained.validation_error)
    return min(trials, key=lambda trial: trial.trained.history.errors[-1:].sum())


def _width(features: list[Feature]) -> int:
    return sum(feature.width for feature in features)
