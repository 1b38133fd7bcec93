"""A blend as its families of networks, each with its share of the answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.patches import FancyBboxPatch

from encogpy.base.wording import counted
from encogpy.plots.style import GREY, INK, axes_or_new, colors, drawing
from encogpy.plots.text import LETTER_WIDTH, Inscription, all_short, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH, _COLUMN, _GAP = 1.9, 2.9, 0.2  # of a card; from one to the next; between two families
_LETTER, _LINE = 0.14, 0.25
_BAND = 0.6  # the height of all the shares together
_MOST_NAMES = 12


def draw_blend(
    families: Sequence[dict[str, Any]], inputs: list[str], outputs: list[str], ax: Axes | None
) -> Axes:
    """The families are as a report lists them."""
    ends = [_listing(inputs, "input"), _listing(outputs, "output")]
    pitch = _height(3) + _GAP
    half = max(len(families) * pitch, *(_height(len(lines)) for lines in ends)) / 2 + 0.1
    ax = axes_or_new(ax, 2 * _COLUMN + _WIDTH + 0.4, 2 * half + 0.2)
    _draw_card(ax, -_COLUMN, 0, ends[0])
    _draw_card(ax, _COLUMN, 0, ends[1])

    along = np.linspace(0, 1, 30)
    xs, ease = _WIDTH / 2 + along * (_COLUMN - _WIDTH), along**2 * (3 - 2 * along)
    filled = -_BAND / 2
    for place, (family, color) in enumerate(zip(families, colors(len(families)), strict=True)):
        y, band = (place - (len(families) - 1) / 2) * pitch, _BAND * family["share"]
        hidden = "-".join(map(str, family["hidden"]))
        lines = [
            f"{family['share']:.0%} {family['name']}",
            counted(family["members"], "network"),
            f"{hidden} hidden units" if hidden else "no hidden layer",
        ]
        _draw_card(ax, 0, y, [short(line) for line in lines], color)
        ax.plot(-xs, y * (1 - ease), color=GREY, linewidth=1.2, zorder=0)
        top = (y - band / 2) * (1 - ease) + filled * ease
        ax.fill_between(xs, top, top + band, color=color, alpha=0.7, linewidth=0, zorder=0)
        filled += band
    side = _COLUMN + _WIDTH / 2 + 0.1
    drawing(ax, -side, side, -half, half)
    return ax


def _listing(names: list[str], noun: str) -> list[str]:
    shown = all_short(names if len(names) <= _MOST_NAMES else names[: _MOST_NAMES - 1], 28)
    left = len(names) - len(shown)
    return [counted(len(names), noun), *shown, *[f"and {left:,} more"] * bool(left)]


def _height(lines: int) -> float:
    return (lines + 0.8) * _LINE


def _draw_card(ax: Axes, x: float, y: float, lines: list[str], edge: Any = "#d5d9df") -> None:
    """The first line is its title."""
    height, rounded = _height(len(lines)), "round,pad=0,rounding_size=0.1"
    corner = x - _WIDTH / 2, y - height / 2
    ax.add_patch(FancyBboxPatch(corner, _WIDTH, height, rounded, fc="#f1f3f6", ec=edge, lw=1.4))
    for place, text in enumerate(lines):
        size = min(_LETTER, 0.94 * _WIDTH / (max(len(text), 1) * LETTER_WIDTH))
        at, weight = y + (place - (len(lines) - 1) / 2) * _LINE, "normal" if place else "bold"
        ax.add_artist(Inscription(x, at, text, size, weight=weight, color=INK))
