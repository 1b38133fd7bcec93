"""A progress bar that appears only when work turns out to be long."""

from __future__ import annotations

import sys
import time
import weakref
from typing import Self

_PATIENCE = 1.0  # seconds before it appears
_INTERVAL = 0.1
_CELLS = 20


class Progress:
    """One line on standard error, in a terminal or a notebook, wiped when the work ends.

    `show` forces it on or off. Inside another bar it shows nothing.
    """

    # Weak, so that a bar whose end was cut short by Ctrl-C does not hide all the later ones.
    _outermost: weakref.ref[Progress] | None = None

    def __init__(self, total: float, description: str, show: bool | None = None) -> None:
        self._total, self._description, self._show = total, description, show
        self._next = time.perf_counter() + (0 if show else _PATIENCE)
        self._held = False
        self._width = 0

    def __enter__(self) -> Self:
        if self._show is not False and not (Progress._outermost and Progress._outermost()):
            self._held, Progress._outermost = True, weakref.ref(self)
        return self

    @property
    def is_due(self) -> bool:
        return self._held and time.perf_counter() >= self._next

    def update(self, done: float, note: str = "") -> None:
        if not self.is_due:
            return
        self._next = time.perf_counter() + _INTERVAL
        if self._show or _is_watched():
            share = min(1, done / self._total) if self._total else 1
            bar = ("#" * int(share * _CELLS)).ljust(_CELLS, "-")
            line = f"{self._description} [{bar}] {share:4.0%} {note}"[:79]
            self._write(line.ljust(self._width))
            self._width = len(line)

    def __exit__(self, *_: object) -> None:
        if self._held:
            Progress._outermost = None
        if self._width:
            self._write(" " * self._width + "\r")

    def _write(self, text: str) -> None:
        print("\r" + text, end="", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())
