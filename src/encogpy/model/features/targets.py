"""What a model predicts: classes or numbers, to and from the network's outputs."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from encogpy.base import checks
from encogpy.base.terms import Term, X
from encogpy.base.wording import counted
from encogpy.data.encoding import OneHotEncoder
from encogpy.data.scaling import Scaler
from encogpy.model.features.choosing import check_category_count, check_declared
from encogpy.model.features.description import Saveable
from encogpy.model.features.readings import label_indices
from encogpy.model.features.scalings import fitted_to, unscaled
from encogpy.model.scoring.evaluation import Evaluation
from encogpy.tables import cells
from encogpy.tables.cells import Floats, Indices
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column, quote

Task = Literal["classification", "regression"]

_NOT_THE_TARGET = "it cannot be this model's target"
_MAX_LABEL_CHARACTERS = 2**26  # numpy gives every label the room of the longest


class Choice(NamedTuple):
    """The outputs are the probabilities of the labels, and the answer is the likeliest."""

    labels: NDArray[Any]

    @property
    def width(self) -> int:
        return len(self.labels)

    def decode(self, outputs: NDArray[Any]) -> NDArray[Any]:
        return self.labels[outputs.argmax(1)]


class Values(NamedTuple):
    """Each output is one target column, as the scaler left it."""

    width: int
    scaler: Scaler

    @property
    def term(self) -> Term:
        """`decode`, for an export."""
        return unscaled(X, self.scaler)

    def decode(self, outputs: NDArray[Any]) -> NDArray[Any]:
        values = self.scaler.inverse(outputs)
        return values[:, 0] if self.width == 1 else values


class Target(Saveable):
    """The way from the target columns to a network's ideals, and back from its outputs."""

    task: ClassVar[Task]
    names: list[str]

    @property
    @abstractmethod
    def decoding(self) -> Choice | Values:
        """What the outputs mean, which is all that prediction and the exports know of a target."""

    @abstractmethod
    def read(self, columns: Sequence[Column]) -> tuple[NDArray[Any], Indices]:
        """Each row's actual value, and the rows that have one."""

    @abstractmethod
    def encode(self, values: NDArray[Any]) -> Floats:
        """The ideals for those actual values."""

    @abstractmethod
    def evaluate(
        self, actual: NDArray[Any], predicted: NDArray[Any], rows: Indices
    ) -> Evaluation: ...

    def decode(self, outputs: NDArray[Any]) -> NDArray[Any]:
        return self.decoding.decode(outputs)

    def note_unknown(self, column: Column, actual: NDArray[Any], notes: Notes) -> None:
        """Say how many rows have a value that cannot be predicted, if any."""


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """One output for each label, and the largest wins."""

    task: ClassVar[Task] = "classification"
    names: list[str]
    labels: NDArray[Any]

    def encode(self, values: NDArray[Any]) -> Floats:
        return OneHotEncoder(self.labels).transform(values)

    @property
    def decoding(self) -> Choice:
        return Choice(self.labels)

    def evaluate(self, actual: NDArray[Any], predicted: NDArray[Any], rows: Indices) -> Evaluation:
        return Evaluation.of_classes(self.names, rows, actual, predicted, self.labels)

    def note_unknown(self, column: Column, actual: NDArray[Any], notes: Notes) -> None:
        if not set(self.labels.tolist()).issuperset(listed := actual.tolist()):
            unknown = actual[~cells.among(listed, self.labels.tolist())]
            notes.add(
                f"column {quote(column.name)} has a class not seen in training, such as "
                f"{quote(str(unknown[0]))}, in {counted(len(unknown), 'row')}: counted as wrong"
            )

    def read(self, columns: Sequence[Column]) -> tuple[NDArray[Any], Indices]:
        """Each row's label, spelled as in training, and the rows that have one."""
        (column,) = columns
        if self.labels.dtype.kind in "if":
            return numeric_labels(column, _NOT_THE_TARGET)
        known = [str(label) for label in self.labels.tolist()]
        match_case = len(set(cells.label_keys(known))) < len(known)
        places, labels = column.labels(match_case)
        named = ~cells.among(labels, [""])
        indices = label_indices(labels, known, match_case)
        if self.labels.dtype.kind == "b":
            check_declared(column, places, labels, known, match_case)
            return self.labels[indices][places], np.flatnonzero(named[places])
        check_category_count(column, int(named.sum()), _NOT_THE_TARGET)
        spelled = np.where(indices >= 0, self.labels[indices], np.array(labels, dtype=object))
        return spelled[places], np.flatnonzero(named[places])

    def settings(self) -> dict[str, Any]:
        return {"names": self.names, "labels": self.labels.tolist()}

    @classmethod
    def from_settings(cls, names: list[str], labels: list[str | bool | int | float]) -> Self:
        checks.whole_number(len(names), "the number of columns of classes", most=1)
        if len(set(map(type, labels))) != 1 or len(set(labels)) < len(labels):
            raise ValueError("the labels must be distinct, and of one type")
        room = len(labels) * max(len(str(label)) for label in labels)
        checks.whole_number(room, "the labels' total length", 0, _MAX_LABEL_CHARACTERS)
        return cls(names, np.array(labels))


@dataclass(frozen=True, eq=False)
class Quantities(Target):
    """One scaled output for each target column."""

    task: ClassVar[Task] = "regression"
    names: list[str]
    scaler: Scaler

    def encode(self, values: NDArray[Any]) -> Floats:
        return self.scaler.transform(values)

    @property
    def decoding(self) -> Values:
        return Values(len(self.names), self.scaler)

    def evaluate(self, actual: NDArray[Any], predicted: NDArray[Any], rows: Indices) -> Evaluation:
        return Evaluation.of_numbers(self.names, rows, actual, predicted)

    def read(self, columns: Sequence[Column]) -> tuple[NDArray[Any], Indices]:
        """Each row's numbers, and the rows that have them all."""
        return quantities(columns)

    def settings(self) -> dict[str, Any]:
        return {"names": self.names, "scaling": self.scaler}

    @classmethod
    def from_settings(cls, names: list[str], scaling: Scaler) -> Self:
        return cls(names, fitted_to(len(names), scaling))


# By their names in model files, which must never change.
TARGETS: dict[str, type[Target]] = {"classes": Classes, "quantities": Quantities}


def quantities(columns: Sequence[Column]) -> tuple[Floats, Indices]:
    """The columns' numbers side by side, and the rows that have them all."""
    numbers = np.column_stack([column.numbers() for column in columns])
    return numbers, np.flatnonzero(~np.isnan(numbers).any(axis=1))


def numeric_labels(column: Column, advice: str) -> tuple[NDArray[Any], Indices]:
    """Each row's number as its class, and the rows that have one."""
    numbers, rows = column.exact_numbers()
    check_category_count(column, len(np.unique(numbers[rows])), advice)
    return numbers, rows


def note_missing_targets(column: Column, usable: Indices, notes: Notes) -> None:
    """Say how many rows have no target, if any."""
    if len(usable) < len(column.values):
        lost = np.delete(np.arange(len(column.values)), usable)
        first = column.locate(int(lost[0]))
        notes.add(f"left out {counted(len(lost), 'row')} with no target, starting at {first}")
