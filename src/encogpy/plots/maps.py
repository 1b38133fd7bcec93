"""Self-organising maps, on their own grids."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.logic.grid import Grid
from encogpy.logic.som import SOMLogic
from encogpy.plots import style
from encogpy.plots.text import PLAIN, Inscription, cell_height, legend, names_for, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from encogpy.network import BasicNetwork

MAX_PLANES = 64
_MOST_COUNTED = 900  # units, past which one is too small for its number
_TINT = 0.6  # light enough to read a number on
_MEANS = colormaps["viridis"].with_extremes(bad=style.GREY)
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
_ANGLES = np.arange(6) * np.pi / 3
_HEXAGON = np.column_stack([np.sin(_ANGLES), np.cos(_ANGLES)]) / np.sqrt(3)


class Invertible(Protocol):
    def inverse(self, values: Array, /) -> Array: ...


def u_matrix(som: BasicNetwork, *, ax: Axes | None = None) -> Axes:
    """Each unit's mean distance to those it touches. Dark ridges divide light clusters."""
    logic = map_logic(som)
    distances = logic.u_matrix()
    ax = style.axes_or_new(ax, *map_size(logic.grid, 5, beside=1.3))
    _shade(ax, logic.grid, distances, "YlGnBu").set_label("Mean distance to neighbours")
    ax.set_title("U-matrix")
    return ax


def component_planes(
    som: BasicNetwork,
    names: Iterable[object] | None = None,
    *,
    inputs: Sequence[int] | None = None,
    scaler: Invertible | None = None,
    axes: Any = None,
) -> Array:
    """One small map for each input, coloured by its value in each unit. Returns an array of axes.

    Parameters
    ----------
    names
        A name for each of the map's inputs.
    inputs
        The numbers of the inputs to draw; by default, all.
    scaler
        What scaled the map's rows, so that the planes are in the rows' own units.
    axes
        At least one for each plane, in any shape.
    """
    logic = map_logic(som)
    values = logic.codebook if scaler is None else scaler.inverse(logic.codebook)
    width = values.shape[1]
    titles = names_for(
        map("Input {}".format, range(width)) if names is None else names, width, "names"
    )
    chosen = range(width) if inputs is None else inputs
    if not 1 <= len(chosen) <= MAX_PLANES:
        raise ValueError(f"choose 1 to {MAX_PLANES} planes with inputs=; there are {len(chosen):,}")
    chosen = [checks.whole_number(number, "an input's number", 0, width - 1) for number in chosen]
    places = style.panels(axes, len(chosen), planes_across(len(chosen)), *plane_size(logic.grid))
    for ax, number in zip(places, chosen, strict=True):
        _shade(ax, logic.grid, values[:, number], "viridis").ax.locator_params(nbins=4)
        ax.set_title(titles[number], fontsize="medium", **PLAIN)
    return places


def planes_across(count: int) -> int:
    """How many planes go in a row."""
    down = 1 if count <= 5 else math.ceil(count / math.ceil(math.sqrt(1.3 * count)))
    return math.ceil(count / down)


def plane_size(grid: Grid) -> tuple[float, float]:
    return map_size(grid, 2.2, beside=0.8)


def hits(
    som: BasicNetwork,
    rows: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    name: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """How many rows each unit wins, as the area of a mark within it.

    Parameters
    ----------
    labels
        One for each row. A mark takes the colour of its rows' commonest label or, if the labels
        are numbers with more than 18 values, of their mean.
    name
        What the labels are.
    """
    logic = map_logic(som)
    grid, counts = logic.grid, logic.hit_counts(rows).ravel()
    busy = np.flatnonzero(counts)
    given = np.asarray(labels)
    is_quantity = given.dtype.kind in "iuf" and len(np.unique(given)) > style.MOST_COLORS
    if is_quantity:
        shown = _means(logic.winner(checks.table(rows, "rows", som.input_count)), given)[busy]
    elif labels is not None:
        shown = logic.unit_labels(rows, labels).ravel()[busy]
    ax = style.axes_or_new(ax, *map_size(grid, 5, beside=0.2 if labels is None else 1.8))
    _cells(ax, grid).set(facecolor="#f1f3f6", edgecolor="white")
    sizes = 0.94 * np.sqrt(counts[busy] / max(counts.max(), 1))
    marks = PolyCollection(
        _outlines(grid, busy, sizes), facecolor=style.BLUE, linewidth=0, alpha=_TINT
    )
    ax.add_collection(marks)
    title = None if name is None else short(name, 32)
    if is_quantity:
        marks.set(array=shown, facecolor=None, cmap=_MEANS)
        _color_bar(ax, grid, marks).set_label(f"Mean {title or 'label'}", **PLAIN)
    elif labels is not None:
        _color_by_label(ax, marks, shown, counts[busy], title)
    if grid.units <= _MOST_COUNTED:
        texts = [f"{count:,}" for count in counts[busy]]
        height = 0.85 * cell_height(texts)
        for (x, y), text in zip(grid.positions[busy], texts, strict=True):
            ax.add_artist(Inscription(x, y, text, height, color=style.INK))
    ax.set_title("Hits")
    return ax


def _means(winners: Array, values: Array) -> Array:
    """Each unit's mean of the values that are not missing, or NaN."""
    if values.shape != winners.shape:
        raise ValueError(f"labels must have shape {winners.shape}, got {values.shape}")
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.bincount(winners, np.where(known, values, 0)) / np.bincount(winners, known)


def _color_by_label(
    ax: Axes, marks: PolyCollection, labels: Array, counts: Array, title: str | None
) -> None:
    """The labels that hold the most rows get a colour each, and any others share grey."""
    names, codes = np.unique(labels, return_inverse=True)
    named = np.sort(np.argsort(-np.bincount(codes, counts), kind="stable")[: style.MOST_COLORS])
    palette = to_rgba_array([style.GREY] * len(names))
    palette[named] = to_rgba_array(style.colors(len(named)))
    marks.set(facecolor=palette[codes])
    keys, texts = [_key(color) for color in palette[named]], list(names[named])
    if others := len(names) - len(named):
        keys.append(_key(style.GREY))
        texts.append(f"{others:,} more")
    legend(ax, keys, texts, title=title, loc="center left", bbox_to_anchor=(1, 0.5))


def _key(color: Any) -> Patch:
    return Patch(facecolor=color, alpha=_TINT)


def map_logic(som: BasicNetwork) -> SOMLogic:
    logic = getattr(som, "logic", None)
    if not isinstance(logic, SOMLogic):
        raise TypeError(f"expected a self-organising map, got {logic or type(som).__name__}")
    return logic


def _is_strip(grid: Grid) -> bool:
    return grid.columns > 3 * grid.rows


def map_size(grid: Grid, side: float, beside: float) -> tuple[float, float]:
    """Inches for a map of about `side` squared, with room for its title and what is beside it."""
    width, height = np.ptp(grid.positions, axis=0) + 1
    unit = side * min(1 / np.sqrt(width * height), 1.5 / max(width, height))
    return max(width * unit, 1) + beside, height * unit + (1.4 if _is_strip(grid) else 0.5)


def _outlines(grid: Grid, units: Any, sizes: Array) -> Any:
    outline = _HEXAGON if grid.is_hexagonal else _SQUARE
    return grid.positions[units, None] + sizes[:, None, None] * outline


def _cells(ax: Axes, grid: Grid) -> PolyCollection:
    """Every unit, with the first at the top left."""
    outlines = _outlines(grid, slice(None), np.ones(grid.units))
    cells = PolyCollection(outlines, linewidth=min(0.8, 12 / max(grid.shape)))
    ax.add_collection(cells)
    (left, top), (right, bottom) = outlines.min(axis=(0, 1)), outlines.max(axis=(0, 1))
    style.drawing(ax, left, right, top, bottom)
    return cells


def _shade(ax: Axes, grid: Grid, values: Array, colormap: str) -> Any:
    cells = _cells(ax, grid)
    cells.set(array=values.ravel().copy(), cmap=colormap, edgecolor="face", linewidth=0.3)
    return _color_bar(ax, grid, cells)


def _color_bar(ax: Axes, grid: Grid, cells: PolyCollection) -> Any:
    return style.color_bar(ax, cells, below=_is_strip(grid))
