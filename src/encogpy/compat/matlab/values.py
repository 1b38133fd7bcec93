"""MATLAB's kinds of value: matrices, structs and cell arrays."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.graph.parts import assign
from encogpy.migrations import stored


def matrix(values: object, name: str, rows: int | None = None) -> Array:
    """Samples in columns. A flat list is a row vector, unless it is just `rows` long."""
    array = checks.cast(checks.numbers(values, name), np.float64)
    if array.ndim < 2:
        return matrix(array.reshape((-1, 1) if array.size == rows else (1, -1)), name, rows)
    if array.ndim > 2:
        raise ValueError(f"{name} must be a matrix, got shape {array.shape}")
    if rows not in (None, len(array)):
        hint = "; each column is a sample, so transpose it" if array.shape[1] == rows else ""
        raise ValueError(f"{name} must have {rows} rows, got shape {array.shape}{hint}")
    return array


def unknown(name: str, owner: str, known: Iterable[str]) -> AttributeError:
    names = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), names, 1)
    hint = f"did you mean {names[close[0]]}?" if close else f"it has {', '.join(names.values())}"
    return AttributeError(f"{owner} has no field {name!r}; {hint}")


@stored
class Strict:
    """An object whose public fields are just those that its class declares."""

    _title = "net"

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and not isinstance(getattr(type(self), name, None), property):
            fields = [k for k in dir(type(self)) if isinstance(getattr(type(self), k), property)]
            raise unknown(name, self._title, fields)
        super().__setattr__(name, value)


@stored
class Struct:
    """Fields with fixed names, so that a misspelt one is an error. `lambda` is also `lambda_`.

    `spare` names may be set too, though nothing reads them.
    """

    def __init__(self, title: str, fields: Mapping[str, Any], spare: Iterable[str] = ()) -> None:
        vars(self).update(_title=title, _fields=dict(fields), _spare=frozenset(spare))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if (key := name.removesuffix("_")) not in self._fields:
            raise unknown(name, self._title, self._fields)
        return self._fields[key]

    def __setattr__(self, name: str, value: Any) -> None:
        if (key := name.removesuffix("_")) not in self._fields and key not in self._spare:
            raise unknown(name, self._title, self._fields)
        self._fields[key] = value

    __getitem__, __setitem__ = __getattr__, __setattr__

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __dir__(self) -> list[str]:
        return list(self._fields)

    def __repr__(self) -> str:
        with np.printoptions(threshold=8, edgeitems=2):
            lines = [f"{name:>16}: {value}" for name, value in self._fields.items()]
        return "\n".join([self._title, *lines])


class Cell:
    """Live weight matrices, by `cell[i, j]` or `cell[i][j]` from 0. Empty where there are none."""

    def __init__(self, title: str, shape: tuple[int, ...], views: Mapping[Any, Array]) -> None:
        self._title, self._shape, self._views = title, shape, views

    def __len__(self) -> int:
        return self._shape[0]

    def _place(self, key: Any) -> tuple[int, ...]:
        given = key if isinstance(key, tuple) else (key,)
        if len(given) > len(self._shape) or any(
            not -size <= k < size for k, size in zip(given, self._shape, strict=False)
        ):
            raise IndexError(f"{self._title} has shape {self._shape} and counts from 0; got {key}")
        return tuple(range(size)[k] for k, size in zip(given, self._shape, strict=False))

    def __getitem__(self, key: Any) -> Any:
        if len(place := self._place(key)) == len(self._shape):
            return self._views.get(place, np.empty((0, 0)))
        views = {k[1:]: view for k, view in self._views.items() if k[:1] == place}
        return Cell(f"{self._title}[{key}]", self._shape[1:], views)

    def __setitem__(self, key: Any, values: Any) -> None:
        place = self._place(key)
        place += (0,) * (self._shape[len(place) :] == (1,))  # as IW{1} is IW{1,1}
        name = f"{self._title}{list(place)}"
        if place not in self._views:
            raise ValueError(
                f"{name} joins no layers; indices count from 0, the target layer first"
            )
        view, array = self._views[place], checks.numbers(values, name)
        is_vector = array.ndim < 2 and array.size == view.size and 1 in view.shape
        assign(view, array.reshape(view.shape) if is_vector else array, name)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{list(k)}: {v.shape[0]}x{v.shape[1]}" for k, v in self._views.items())
        return f"{self._title} {{{sizes}}}"
