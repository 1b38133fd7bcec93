"""Look-up tables that are trained through a basis, so that neighbouring rows learn together."""

from __future__ import annotations

from typing import NamedTuple

from encogpy.base.arrays import Array


class TableBasis(NamedTuple):
    """The flat vector starts with the tables, whose coefficients follow, and ends with the scales.

    A row of coefficients counts `gain * scale_rate * scale` times, and feeds its table as an input
    would that has been centred on its `mean`. In a table that is not ordered, that input is 1 at
    its own row and 0 at the others. In an ordered one it is a ramp, 1 from its own row up; but
    the first row's input is `values`, the number that each row stands for.

    So a look-up trains as a dense layer does on one-hot or on piecewise-linear inputs (Gorishniy,
    Rubachev and Babenko, 2022), each with a learned scale, at the cost of one or two rows.
    """

    width: int  # of a row: a multiple of 16
    starts: Array  # each table's first row, and then the end of the last
    is_ordered: Array  # for each table
    gains: Array  # these three for each row, in the weights' precision
    means: Array  # 0 for the first row of an ordered table, whose `values` are centred already
    values: Array
    scale_rate: float  # how many times as fast as the other weights the scales learn

    @property
    def size(self) -> int:
        """Of the tables, and so of their coefficients."""
        return len(self.gains) * self.width
