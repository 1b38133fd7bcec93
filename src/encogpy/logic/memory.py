"""What the associative memories share: neurons with two states, and weights that start at zero."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from encogpy.backends.relaxation import read_states, signed
from encogpy.base import checks, chunks
from encogpy.base.arrays import Array
from encogpy.graph.layers import Layer
from encogpy.graph.parts import Parameter
from encogpy.logic.base import NeuralLogic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

TAG_F1 = "F1"
TAG_F2 = "F2"

MAX_CYCLES = 1000


class MemoryLogic(NeuralLogic):
    """A logic whose neurons are on (1) or off (`OFF`), whatever their layer's activation."""

    OFF = -1
    _THRESHOLDS_START_AT_ZERO = True

    def read_states(self, values: ArrayLike, name: str, width: int) -> Array:
        """One row or many, as new booleans."""
        return read_states(values, name, width, self.OFF)

    def _values(self, on: Array) -> Array:
        """The reverse of `read_states`, in the network's precision."""
        return signed(on, self.structure.dtype) if self.OFF else on.astype(self.structure.dtype)

    def _property(self, name: str, **bounds: float) -> float:
        """A property that must be a number. Encog holds them as text, so that is read too."""
        if name not in self.structure.properties:
            raise ValueError(f"{type(self).__name__} needs the property {name!r}; set_property it")
        value = self.structure.properties[name]
        try:
            value = float(value) if isinstance(value, str) else value
        except ValueError:
            raise ValueError(f"the property {name} must be a number, got {value!r}") from None
        return checks.number(value, f"the property {name}", **bounds)


def thresholds_of(layer: Layer) -> Array:
    """A layer's thresholds, in float64. They are zero if it has none, or if nobody has set them."""
    held = layer.parameters()
    return present(held[0]) if held else np.zeros(layer.neuron_count)


def present(parameter: Parameter) -> Array:
    """A float64 copy to learn on. The random start that suits other networks counts as zero."""
    if parameter.is_unset:
        return np.zeros(parameter.values.shape)
    return parameter.values.astype(np.float64)


def are_mirrored(first: Array, second: Array) -> bool:
    """Whether each is the other's transpose, but for rounding."""
    # Narrow bands keep both the rows and their mirror images in the cache.
    size = chunks.rows_within(chunks.CACHE_VALUES, 4 * len(second), least=16)
    bands = chunks.slices(len(first), size)
    if all((second[:, band] == first[band].T).all() for band in bands):
        return True
    return np.allclose(first, second.T, rtol=0, atol=1e-6 * np.abs(first).max())


def store(parameter: Parameter, values: ArrayLike, frozen: Array | None = None) -> None:
    """Write what was learned, except where frozen."""
    frozen = parameter.frozen if frozen is None else frozen
    if parameter.is_unset:
        parameter.values[...] = 0
    np.copyto(parameter.values, values, where=~frozen if frozen.any() else True)


def require_settled(stable: Array) -> None:
    if np.count_nonzero(stable) < stable.size:
        raise ValueError(
            f"row {np.argmin(stable)} was still changing after {MAX_CYCLES} cycles; "
            "logic.recall takes a limit, and says which rows are stable"
        )
