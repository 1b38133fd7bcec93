"""Tables for a bare network, which unlike a Model knows no column names and scales nothing."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import already_trained, counted
from encogpy.cli.options import Reading
from encogpy.network import BasicNetwork
from encogpy.tables.table import Table, quote


@already_trained()
def read_rows(
    network: BasicNetwork, file: Path, reading: Reading, *, with_ideals: bool
) -> NDArray[Any]:
    """The inputs by position, followed by the ideal outputs if those are wanted."""
    table = reading.read(file)
    for note in table.notes:
        warnings.warn(note, stacklevel=1)
    return rows_of(network, table, with_ideals=with_ideals)


def rows_of(network: BasicNetwork, table: Table, *, with_ideals: bool) -> NDArray[Any]:
    inputs, both = network.input_count, network.input_count + network.output_count
    width = len(table.columns)
    if not table.has_header and table.columns[-1].is_empty:  # a separator ends each line
        width -= 1
    if width != both and (with_ideals or width != inputs):
        wanted = "" if with_ideals else f"{counted(inputs, 'column')} of inputs, or "
        raise ValueError(
            f"the network takes {wanted}{both:,} columns with the ideal outputs after the inputs, "
            f"but the table has {width:,}"
        )
    columns = table.columns[: both if with_ideals else inputs]
    rows = np.column_stack([column.numbers() for column in columns])
    if np.isnan(rows).any():
        row, place = np.argwhere(np.isnan(rows))[0]
        raise ValueError(
            f"{columns[place].locate(int(row))}: column {quote(columns[place].name)} is empty, and "
            "a network that was saved without its scaling cannot fill it in"
        )
    return rows


def output_names(network: BasicNetwork) -> list[str]:
    count = network.output_count
    return ["output"] if count == 1 else [f"output {number}" for number in range(count)]
