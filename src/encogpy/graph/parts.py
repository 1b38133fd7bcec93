"""What layers and synapses share: trainable numbers, and a structure to tell about edits."""

from __future__ import annotations

import weakref
import zlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

_HEAD = 64


class Owner(Protocol):
    def rebuild(self) -> None: ...


@stored
class Parameter:
    """Trainable numbers, and which of them are frozen. In a network, both are views of its own."""

    _start: Array | None = None  # for thresholds: what was drawn for each, in float32
    _head: int | None = None  # a checksum of the first few values drawn: a quick test for edits

    def __init__(self) -> None:
        self.values: Array = np.empty(0)
        self.frozen: Array = np.empty(0, bool)
        self._drawn: int | None = None

    @property
    def is_unset(self) -> bool:
        """Whether it still holds the random values that it started with."""
        head = self._head is None or self._head == _checksum(self.values.flat[:_HEAD])
        return head and self._drawn == _checksum(self.values)

    def mark_unset(self) -> None:
        """Count the present values as a random start, which a trainer may replace."""
        self._drawn, self._head = _checksum(self.values), _checksum(self.values.flat[:_HEAD])
        self._start = _single(self.values).copy() if self.values.ndim == 1 else None

    def zero_unset(self) -> None:
        """Set to zero each threshold that still holds its random start."""
        if self._start is not None:
            self.values[_single(self.values) == self._start] = 0

    def fit(self, shape: tuple[int, ...], draw: Callable[[], Array]) -> Parameter:
        """Take this shape, keeping the entries that survive and drawing the rest."""
        if self.values.shape != shape:
            values, frozen = draw().astype(self.values.dtype), np.zeros(shape, bool)
            self._drawn, self._head = _checksum(values), _checksum(values.flat[:_HEAD])
            if len(shape) == 1:
                before = np.full(self.values.size, np.nan) if self._start is None else self._start
                self._start = _single(np.append(before, values[len(before) :])[: shape[0]])
            if self.values.size:
                kept = tuple(map(slice, np.minimum(shape, self.values.shape)))
                values[kept], frozen[kept] = self.values[kept], self.frozen[kept]
            self._replace(values, frozen)
        return self

    def move(self, values: Array, frozen: Array) -> None:
        """Live in these stretches of a flat vector from now on."""
        values[:], frozen[:] = self.values.ravel(), self.frozen.ravel()
        self._replace(values.reshape(self.values.shape), frozen.reshape(self.values.shape))

    def _replace(self, values: Array, frozen: Array) -> None:
        # A write to the old arrays would be lost without a word, so make them read-only.
        self.values.flags.writeable = self.frozen.flags.writeable = False
        self.values, self.frozen = values, frozen


def _single(values: Array) -> Array:
    """In float32, which is what survives a move into a network of either precision."""
    return checks.cast(values, np.float32)


def _checksum(values: Array) -> int:
    return zlib.crc32(np.ascontiguousarray(_single(values)).data)


class Vector:
    """Parameters end to end. Each of them becomes a view of it."""

    def __init__(self, dtype: DTypeLike, parameters: Sequence[Parameter] = ()) -> None:
        ends = np.cumsum([0, *(each.values.size for each in parameters)])
        self.values: Array = np.empty(ends[-1], dtype)
        self.frozen: Array = np.empty(ends[-1], bool)
        for parameter, start, end in zip(parameters, ends, ends[1:], strict=False):
            parameter.move(self.values[start:end], self.frozen[start:end])
        self._views = [each.values for each in parameters]

    def holding(self, parameters: Sequence[Parameter]) -> Vector:
        """This vector if it holds just these already, or else a new one."""
        if [id(each.values) for each in parameters] == [id(view) for view in self._views]:
            return self
        successor = Vector(self.values.dtype, parameters)
        self.values.flags.writeable = self.frozen.flags.writeable = False
        return successor


def assign(target: Array, values: ArrayLike, name: str) -> None:
    """Fill `target` from an array of its shape or from one value, or change nothing."""
    array = checks.numbers(values, name)
    if array.shape not in (target.shape, ()):
        raise ValueError(f"{name} must have shape {target.shape}, got {array.shape}")
    if target.dtype == bool and not np.isin(array, (0, 1)).all():
        raise ValueError(f"{name} must hold only True and False")
    target[...] = checks.finite(array, name, target.dtype)


@stored
class Part:
    """A layer or a synapse."""

    def __init__(self) -> None:
        self._owner: weakref.ref[Owner] | None = None

    @property
    def owner(self) -> Owner | None:
        """The structure that this is part of, if any."""
        return self._owner() if self._owner else None

    @owner.setter
    def owner(self, owner: Owner | None) -> None:
        self._owner = None if owner is None else weakref.ref(owner)

    @property
    def weight_count(self) -> int:
        """How many trainable numbers it holds."""
        return 0

    def parameters(self) -> list[Parameter]:
        """Its trainable numbers, in their order in the flat vector."""
        return []

    @property
    def frozen(self) -> Array:
        """True for each of its numbers that trainers and `reset` must leave alone. A live view."""
        return self.parameters()[0].frozen if self.weight_count else np.empty(0, bool)

    @frozen.setter
    def frozen(self, mask: ArrayLike) -> None:
        assign(self.frozen, mask, "frozen")

    def _edit(self, **changes: object) -> None:
        """Set attributes and rebuild the structure; if that is refused, put them back."""
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        try:
            if (owner := self.owner) is not None:
                owner.rebuild()
        except BaseException:
            vars(self).update(before)
            raise

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_owner": None}
