"""What a feature says about itself, which is all that prediction, saving and the exports know.

A feature has a *reading*, which turns each cell of its column into a value, and *inputs*, which
turn that value into inputs of the network: a term for each input if the value is a number, or a
table of codes if it is the index of a label. Its *settings* are what a model file holds of it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NewType, Self

import numpy as np
from numpy.typing import NDArray

from encogpy.base.arrays import Floats, Indices
from encogpy.base.terms import Term
from encogpy.migrations import stored
from encogpy.model.features.readings import Reading
from encogpy.tables.table import Kind


class Codes:
    """A row of inputs for each known label, and a last one, at index -1, for any other.

    If there is a ``pool``, the labels from that index on all share its row.
    """

    pool: int | None = None

    def __init__(self, table: Floats, pool: int | None = None) -> None:
        self._rows, self.pool = table, pool

    def __len__(self) -> int:
        """The number of inputs."""
        return int(self._rows.shape[1])

    @property
    def table(self) -> Floats:
        return self._rows

    def write(self, indices: Indices, inputs: NDArray[Any]) -> None:
        """Into rows of inputs that are zero."""
        inputs[:] = self._rows.take(self._rows_of(indices), axis=0)

    def write_one(self, index: int, inputs: Floats, start: int) -> None:
        """Into a row that is zero from `start` on."""
        code = self._rows[index if self.pool is None else min(index, self.pool)]
        inputs[start : start + len(code)] = code

    def _rows_of(self, indices: Indices) -> Indices:
        return indices if self.pool is None else np.minimum(indices, self.pool)


class OneHotCodes(Codes):
    """Codes that are a single 1. Only the row for an unknown label is stored."""

    def __init__(self, unknown: Floats, pool: int | None = None) -> None:
        super().__init__(unknown[None], pool)

    @property
    def table(self) -> Floats:
        return np.vstack([np.eye(len(self)), self._rows])

    def write(self, indices: Indices, inputs: NDArray[Any]) -> None:
        inputs[np.arange(len(indices)), self._rows_of(indices)] = 1
        inputs[indices < 0] = self._rows

    def write_one(self, index: int, inputs: Floats, start: int) -> None:
        if index < 0:
            super().write_one(index, inputs, start)
        else:
            inputs[start + (index if self.pool is None else min(index, self.pool))] = 1


# The type of a setting that may be long, so that a file holds it as an array and not as text.
Matrix = NewType("Matrix", Floats)


@stored
class Saveable(ABC):
    """A part of a model that a file holds as named settings.

    The parameters of the class method `from_settings` are the fields of its record, and their
    annotations are the types that a file is held to. It checks whatever the types cannot say.
    """

    from_settings: ClassVar[Callable[..., Any]]

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The arguments with which `from_settings` makes this again."""

    def with_settings(self, **changes: Any) -> Self:
        """A copy with those of the changes that apply to this kind."""
        settings = {name: changes.get(name, value) for name, value in self.settings().items()}
        changed: Self = type(self).from_settings(**settings)
        return changed


class Feature(Saveable):
    """The way from one column to some of the network's inputs."""

    name: str

    @property
    @abstractmethod
    def reading(self) -> Reading: ...

    @property
    @abstractmethod
    def inputs(self) -> list[Term] | Codes:
        """Codes if the reading is `Labels`. Otherwise terms of `X`, which is NaN if missing."""

    @property
    def kind(self) -> Kind:
        return self.reading.kind

    @property
    def width(self) -> int:
        return len(self.inputs)

    @property
    def expects_gaps(self) -> bool:
        """Whether the inputs have a way to say that the cell is missing."""
        return False

    def input_names(self, title: str) -> list[str]:
        """A name for each input, given one for the column."""
        if (width := self.width) == 1:
            return [title]
        return [f"{title} ({part + 1} of {width})" for part in range(width)]
