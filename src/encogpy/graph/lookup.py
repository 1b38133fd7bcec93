"""The synapse that reads rows of tables."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from encogpy.base import checks
from encogpy.graph.layers import Layer
from encogpy.graph.synapses import SynapseType, TeachableSynapse, require_layer
from encogpy.plan.operations import Lookup


class LookupSynapse(TeachableSynapse):
    """Each source neuron's value picks a row of its own table, and the targets get their sum.

    A whole number from 0 picks one row, as a one-hot input would. A fraction blends its two
    neighbours, which makes a piecewise-linear function. Beyond the ends the rows count as zero,
    so -1 brings nothing. `table_sizes` gives the rows of each table, or of all alike, and
    `weights` holds the tables one above another.
    """

    type = SynapseType.LOOKUP
    _operation: Lookup

    def __init__(
        self, from_layer: Layer, to_layer: Layer, table_sizes: int | Iterable[int]
    ) -> None:
        if not np.iterable(table_sizes):
            size = checks.whole_number(table_sizes, "table_sizes")
            table_sizes = [size] * require_layer(from_layer).neuron_count
        sizes = tuple(table_sizes)
        if set(map(type, sizes)) != {int}:  # a file may hold millions, so plain ones pass at once
            sizes = tuple(checks.whole_number(size, "each of table_sizes") for size in sizes)
        self._operation = Lookup(sizes)
        super().__init__(from_layer, to_layer)

    @property
    def table_sizes(self) -> tuple[int, ...]:
        return self._operation.table_sizes
