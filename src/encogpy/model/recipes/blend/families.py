"""What a family of networks is, and the choice of how far its members train."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from encogpy.base.arrays import Array, Indices
from encogpy.model.recipes.blend.folds import Fold, Folds
from encogpy.model.recipes.blend.members import Member


class Checkpoint(NamedTuple):
    member: Member
    epoch: float
    error: float  # on the rows that it learns from
    scores: Array  # for its watched rows


class Path(NamedTuple):
    """One member's training, from too little to too much."""

    watched: Indices
    checkpoints: list[Checkpoint]


@dataclass(frozen=True)
class Family(ABC):
    """A kind of network and the way to train it, once on each of `fold_count` folds.

    The first few folds are pilots, which may stop as soon as they are past their best. They tell
    whether the family is worth training on the others, and for how long.
    """

    name: ClassVar[str]
    leeway: ClassVar[float] = 1.0  # how many margins its pilots may trail by
    fold_count: int

    @abstractmethod
    def train(self, folds: Folds, fold: Fold, is_pilot: bool) -> Path: ...

    @abstractmethod
    def after_pilots(self, pilots: list[Path], best: int) -> tuple[Self, list[Path]]:
        """The family for the remaining folds, and those of the pilots that can stand among them."""


class Choice(NamedTuple):
    """The checkpoint at which some paths together do best, and the error at each one."""

    best: int
    sharpness: float  # the factor that calibrates the logits there
    errors: list[float]


def choose_checkpoint(folds: Folds, paths: Sequence[Path]) -> Choice:
    """One for all: a fold that chose by its own few rows would flatter its predictions for them."""
    rows = np.concatenate([path.watched for path in paths])
    # A path that stopped early stays at its last checkpoint.
    judged = [
        folds.calibrated(np.concatenate([at(path, place).scores for path in paths]), rows)
        for place in range(max(len(path.checkpoints) for path in paths))
    ]
    errors = [error for error, _ in judged]
    best = int(np.argmin(errors))
    return Choice(best, judged[best][1], errors)


def at(path: Path, place: int) -> Checkpoint:
    return path.checkpoints[min(place, len(path.checkpoints) - 1)]
