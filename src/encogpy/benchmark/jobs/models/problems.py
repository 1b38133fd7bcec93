"""A made-up table of numbers and labels, for the jobs that read, encode and predict tables."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
TARGET = "class"


@dataclass(frozen=True)
class TableShape:
    rows: int
    numbers: int
    labels: int = 0
    categories: int = 8
    classes: int = 3

    def __str__(self) -> str:
        labels = f"+{self.labels} of {self.categories}" * bool(self.labels)
        return f"{self.rows}x{self.numbers}{labels}" + f" to {self.classes}" * (self.classes > 3)

    def columns(self, seed: int) -> Columns:
        """The numbers, the labels, and then a class that the first number decides."""
        rng = np.random.default_rng(seed)
        words = np.array(
            [f"kind {n:03}" for n in range(max(self.categories, self.classes))], object
        )
        columns = {f"x{n}": rng.normal(size=self.rows).round(4) for n in range(self.numbers)}
        for n in range(self.labels):
            columns[f"c{n}"] = words[rng.permutation(self.rows) % self.categories]
        ranks = columns["x0"].argsort().argsort()
        return columns | {TARGET: words[ranks * self.classes // self.rows]}


TINY, USUAL, LONG = TableShape(150, 4), TableShape(30_000, 8, 6), TableShape(300_000, 8, 6)
NUMBERS, WIDE = TableShape(300_000, 20), TableShape(300, 3000)
MANY_CATEGORIES, MANY_CLASSES = TableShape(30_000, 2, 2, 900), TableShape(30_000, 8, classes=500)


@dataclass(frozen=True)
class Use:
    """Something that is done with a table."""

    kind: str
    table: TableShape

    def __str__(self) -> str:
        return f"{self.kind} {self.table}"


def write_csv(columns: Columns, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        csv.writer(file, lineterminator="\n").writerows([columns, *rows])
