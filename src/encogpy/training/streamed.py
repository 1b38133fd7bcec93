"""Training rows that stay in their files."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends import disk
from encogpy.backends.engine import Engine
from encogpy.backends.plan import Array, Objective
from encogpy.backends.rules import Rule
from encogpy.training.examples import Cut, Examples
from encogpy.training.sources import LocalSource, block_of
from encogpy.training.weighting import Survey

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike


class Blocks(Sequence[Any]):
    """Blocks that are made as they are asked for, and read their rows in place if they can."""

    def __init__(self, engine: Engine, examples: Examples, survey: Survey, cuts: list[Cut]) -> None:
        self._engine, self._examples, self._survey, self._cuts = engine, examples, survey, cuts

    def __len__(self) -> int:
        return len(self._cuts)

    def __getitem__(self, index: Any) -> Any:
        part = self._examples.part(*self._cuts[index])
        return block_of(self._engine, part, self._survey, in_place=True)


def cut_for_streaming(engine: Engine, examples: Examples) -> list[Cut]:
    """Rows as they are cut in memory, which gives the same bits; sequences a window at a time."""
    if (lengths := examples.lengths) is None:
        return [(rows, None) for rows in engine.calls(len(examples.inputs))]
    windows = (np.cumsum(lengths) - lengths) // _window_rows(engine)
    return examples.groups(np.flatnonzero(np.diff(windows)) + 1)


def _window_rows(engine: Engine) -> int:
    return disk.window_rows(engine.plan.input_count + engine.plan.output_count)


class StreamedSource(LocalSource):
    """Mapped files, read again in every epoch. Any array beside them that is not one is copied."""

    def __init__(
        self,
        engine: Engine,
        examples: Examples,
        class_weights: ArrayLike | str | None = None,
        batch_size: int | None = None,
    ) -> None:
        self._examples = examples = examples.owned()
        self._batch_size = batch_size and min(batch_size, len(examples.inputs))
        if batch_size and examples.lengths is not None:
            self._cuts = examples.groups(range(batch_size, len(examples.lengths), batch_size))
        else:
            self._cuts = cut_for_streaming(engine, examples)
        survey = Survey.of(
            examples.each(cut_for_streaming(engine, examples)), engine, class_weights
        )
        super().__init__(engine, len(examples.inputs), survey)

    def blocks(self) -> Blocks:
        return Blocks(self.engine, self._examples, self.survey, self._cuts)

    def _descend_rows(
        self,
        weights: Array,
        objective: Objective,
        rule: Rule,
        epochs: int,
        target: float,
        rng: Generator | None,
    ) -> Array:
        assert self._batch_size
        size = max(1, _window_rows(self.engine) // self._batch_size) * self._batch_size
        error = 0.0
        for rows, order in disk.windows(self.rows, size, rng):
            block = block_of(self.engine, self._examples.listed(rows), self.survey, by_rows=True)
            share, batch_size = block.rows / self.rows, min(self._batch_size, block.rows)
            mean = objective._replace(scale=objective.scale / share)
            errors = self.engine.program.descend_batches(
                weights, block, mean, rule, order[None], batch_size, -math.inf
            )
            error += share * errors[0]
            if not error < math.inf:
                break
        return np.array([error])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_examples": Examples(*map(disk.by_reference, self._examples))}
