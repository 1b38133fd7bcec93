"""Which families a blend tries, at each effort and for a table of a given shape.

The constants were chosen on half of the tables of `python -m benchmarks --job tables`, and
confirmed on the other half.
"""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from encogpy.model.recipes.blend.deep import Deep
from encogpy.model.recipes.blend.families import Family
from encogpy.model.recipes.blend.folds import Folds
from encogpy.model.recipes.blend.smooth import Linear, Smooth

EffortName = Literal["quick", "normal", "thorough"]

_SMOOTH_STRENGTHS = 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5
_LINEAR_STRENGTHS = 1000, 200, 40, 8, 1.5, 0.3, 0.03, 1e-3, 1e-6
_LARGE_TABLE = 100_000  # rows, from which half as many folds do as well
_LIGHT_WORK = 2e5  # rows times weights, below which more epochs cost little


class Effort(NamedTuple):
    fold_count: int
    hidden: tuple[int, ...]  # of the deep members
    epochs: tuple[int, int]  # theirs, on a large table and on a small one
    steps: tuple[int, int]  # theirs, as a rule and at most
    most_ramps: int
    smooth_work: float  # as a multiple of the usual
    margin: float  # by which a family's pilots may trail the best, and still go on

    def piles(self, rows: int) -> int:
        return min(rows, self.fold_count if rows < _LARGE_TABLE else max(self.fold_count // 2, 3))

    def ramps(self, rows: int) -> int:
        return int(min(max(math.sqrt(rows) / 3, 8), self.most_ramps))

    def families(self, folds: Folds) -> list[Family]:
        rows, count, few = len(folds.rows), folds.pile_count, min(folds.pile_count, 5)
        batch_size = min(max(2 ** round(math.log2(rows / 20)), 32), 256)
        per_epoch = rows * (1 - 1 / count) / batch_size
        steps = min(max(self.steps[0], self.epochs[0] * per_epoch), self.epochs[1] * per_epoch)
        steps = int(min(max(steps, self.steps[0] / 8), self.steps[1]))
        deep = Deep(count, self.hidden, steps, batch_size, 0.1 if folds.classify else 0)

        inputs = folds.inputs.matrix_rows("numbers") + folds.inputs.matrix_rows("labels")
        width = inputs + folds.ideals.shape[1]
        units = min(max(4 * width, 32), 64)
        is_light = (rows + 300) * width * units < _LIGHT_WORK
        epochs = round((100 if is_light else 50) * self.smooth_work)
        smooth = Smooth(few, (units,), _SMOOTH_STRENGTHS, epochs, int(20_000 * self.smooth_work))
        return [deep, smooth, Linear(few, (), _LINEAR_STRENGTHS, 25, 50_000)]


EFFORTS: dict[str, Effort] = {
    "quick": Effort(4, (64, 32), (8, 60), (600, 4000), 24, 0.4, 0.0),
    "normal": Effort(10, (128, 64), (30, 120), (3000, 12_000), 48, 1, 0.1),
    "thorough": Effort(10, (256, 128), (60, 240), (8000, 40_000), 64, 3, 0.3),
}
