"""The synapse that finds a number's place among some knots."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from encogpy.base import checks
from encogpy.graph.layers import Layer
from encogpy.graph.synapses import Synapse, SynapseType
from encogpy.plan.limits import MAX_NEURONS
from encogpy.plan.operations import Locate

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_RANGE = 1e30  # within which float32 holds both a knot and the slope between two


class LocateSynapse(Synapse):
    """Gives target neuron j the position of a source neuron's value among `knots[j]`.

    The position is i at knot i, linear in between, and level beyond the ends, so a `LookupSynapse`
    after it makes a piecewise-linear function with those knots. A target without knots gets the
    value itself. Target j reads source neuron `units[j]`, by default j.
    """

    type = SynapseType.LOCATE
    _operation: Locate

    def __init__(
        self,
        from_layer: Layer,
        to_layer: Layer,
        knots: Iterable[ArrayLike],
        units: Iterable[int] | None = None,
    ) -> None:
        checked = tuple(map(_checked_knots, knots))
        read = range(len(checked)) if units is None else units
        places = (checks.whole_number(each, "each of units", 0, MAX_NEURONS) for each in read)
        self._operation = Locate(tuple(places), checked)
        super().__init__(from_layer, to_layer)

    @property
    def knots(self) -> tuple[tuple[float, ...], ...]:
        return self._operation.knots

    @property
    def units(self) -> tuple[int, ...]:
        return self._operation.units


def _checked_knots(values: ArrayLike) -> tuple[float, ...]:
    knots = checks.finite(checks.numbers(values, "knots"), "knots", np.float64)
    if knots.ndim != 1 or len(knots) == 1:
        raise ValueError("knots must hold a list for each target, with none or at least two")
    if np.abs(knots).max(initial=0) > _RANGE or np.diff(knots).min(initial=1) < 1 / _RANGE:
        raise ValueError(f"knots must rise, by at least {1 / _RANGE:g}, and stay within {_RANGE:g}")
    return tuple(knots.tolist())
