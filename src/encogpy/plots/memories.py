"""A Hopfield network's way from a probe to a memory."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.logic.hopfield import HopfieldLogic
from encogpy.plots.style import BLUE, INK, axes_or_new, drawing
from encogpy.plots.text import Inscription, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from encogpy.network import BasicNetwork

MAX_PROBES = 20
_MOST_STEPS = 5  # drawn between a probe and its last state
_MAX_CYCLES = 100
_STATES = {"off": "#eef0f3", "on": INK, "turned off": "#f6c9a8", "turned on": BLUE}


def recall(
    memory: BasicNetwork,
    probes: ArrayLike,
    shape: tuple[int, int] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A row for each probe: the probe, what each cycle changed, and the state that it ends in.

    The network's current state stays as it is.

    Parameters
    ----------
    probes
        One row of states, or up to 20.
    shape
        The (rows, columns) of a pattern as a picture; by default, as near a square as fits.
    """
    logic = getattr(memory, "logic", None)
    if not isinstance(logic, HopfieldLogic):
        raise TypeError(f"expected a Hopfield network, got {logic or type(memory).__name__}")
    count = logic.neuron_count
    starts = np.atleast_2d(logic.read_states(probes, "probes", count))
    checks.whole_number(len(starts), "the number of probes", most=MAX_PROBES)
    rows, columns = _picture_shape(shape, count)
    strips = [_frames(logic, start) for start in starts]
    across = max(map(len, strips))
    # In units of a picture's width, with a caption over each.
    height = rows / columns
    pitch = height + 0.3
    inches = min(1.3, 14 / (pitch * len(strips)))
    ax = axes_or_new(ax, max(1.2 * across * inches, 4) + 0.2, pitch * len(strips) * inches + 0.6)
    shades = ListedColormap(list(_STATES.values()))
    for row, strip in enumerate(strips):
        places = [*range(len(strip) - 1), across - 1]
        for place, (caption, states) in zip(places, strip, strict=True):
            left, top = 1.2 * place, pitch * row
            picture = np.full(rows * columns, np.nan)
            picture[:count] = states
            ax.imshow(
                picture.reshape(rows, columns),
                shades,
                vmin=0,
                vmax=3,
                interpolation="nearest",
                extent=(left, left + 1, top + height, top),
            )
            ax.add_artist(Inscription(left + 0.5, top - 0.1, caption, 0.11))
    drawing(ax, -0.05, 1.2 * across - 0.15, -0.22, pitch * len(strips) - 0.28)
    keys = [Patch(color=color) for color in _STATES.values()]
    place_below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 4}
    legend(ax, keys, _STATES, handlelength=1, columnspacing=1.2, **place_below)
    return ax


def _picture_shape(shape: tuple[int, int] | None, count: int) -> tuple[int, int]:
    if shape is None:
        root = math.isqrt(count)
        exact = (side for side in range(root, root // 2, -1) if count % side == 0)
        columns = next(exact, root)
        return math.ceil(count / columns), columns
    sides = [checks.whole_number(side, "shape") for side in np.ravel(shape)]
    if len(sides) != 2 or math.prod(sides) != count:
        raise ValueError(f"shape must be (rows, columns) that hold {count} neurons, got {shape}")
    return sides[0], sides[1]


def _frames(logic: HopfieldLogic, probe: Array) -> list[tuple[str, Array]]:
    """Captions, and each neuron's place in `_STATES`."""
    frames, on = [("Probe", probe.astype(int))], probe
    for cycle in range(1, _MAX_CYCLES + 1):
        states, _, stable = logic.recall(on, max_cycles=1)
        if stable:
            caption = "Stable" if cycle == len(frames) else f"Stable after {cycle - 1}"
            return [*frames, (caption, on.astype(int))]
        before, on = on, states > 0
        if cycle <= _MOST_STEPS:
            frames.append((f"Cycle {cycle}", on + 2 * (on != before)))
    return [*frames, (f"Unsettled at {_MAX_CYCLES}", on.astype(int))]
