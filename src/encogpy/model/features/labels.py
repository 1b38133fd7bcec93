"""A column of labels as a blend reads it: an index for a look-up, and facts about each label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Floats
from encogpy.model.features.description import Codes, Feature, Matrix
from encogpy.model.features.readings import Labels


@dataclass(frozen=True, eq=False)
class LabelFeature(Feature):
    """The labels are listed commonest first, and the first input is a label's place in the list.

    Those from ``levels`` - 1 on share that place, and an unseen one has -1. The other inputs are
    ``statistics``, with a row for each label and a last one for the unseen: how common it is, and
    the target's means in its rows if it has at least two. A column of few labels has none.
    """

    name: str
    labels: list[str]
    levels: int
    statistics: Floats
    match_case: bool

    @property
    def reading(self) -> Labels:
        return Labels(self.labels, self.match_case)

    @property
    def inputs(self) -> Codes:
        places = np.append(np.minimum(np.arange(len(self.labels)), self.levels - 1), -1)
        return Codes(np.column_stack([places, self.statistics]))

    @property
    def width(self) -> int:
        return 1 + int(self.statistics.shape[1])

    @property
    def expects_gaps(self) -> bool:
        return "" in self.labels

    def input_names(self, title: str) -> list[str]:
        means = (f"{title}: target's mean {place}" for place in range(1, self.width - 1))
        return [title, f"{title}: how common", *means][: self.width]

    def settings(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "labels": self.labels,
            "levels": self.levels,
            "statistics": self.statistics,
            "match_case": self.match_case,
        }

    @classmethod
    def from_settings(
        cls, name: str, labels: list[str], levels: int, statistics: Matrix, match_case: bool
    ) -> Self:
        if len(set(labels)) < len(labels):
            raise ValueError("the labels must be distinct")
        checks.whole_number(levels, "levels", most=len(labels))
        if len(statistics) != len(labels) + 1:
            raise ValueError(f"statistics must have {len(labels) + 1} rows, got {len(statistics)}")
        return cls(name, labels, levels, statistics, match_case)
