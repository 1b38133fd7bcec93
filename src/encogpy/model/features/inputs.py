"""The network's inputs for the rows of a table."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encogpy.base.wording import in_training, option
from encogpy.model.features.kinds import Feature, Rows
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column

MAX_ENCODED_VALUES = 10**9
_BLOCK_VALUES = 2**20
_FEWEST_BLOCK_ROWS = 512  # since each column of a block costs some microseconds


def spans(features: Sequence[Feature]) -> list[slice]:
    """Where each feature lies among the inputs."""
    ends = accumulate((feature.width for feature in features), initial=0)
    return [slice(start, stop) for start, stop in pairwise(ends)]


def encode_in_blocks(
    features: Sequence[Feature],
    columns: Sequence[Column],
    rows: Rows,
    dtype: DTypeLike,
    notes: Notes,
) -> Iterator[NDArray[Any]]:
    """The inputs, some rows at a time, since they may be far wider than the table."""
    values: list[Any] = [
        f.read(column, rows, notes) for f, column in zip(features, columns, strict=True)
    ]
    places, count = spans(features), len(values[0])
    width = places[-1].stop
    step = max(_BLOCK_VALUES // max(width, 1), _FEWEST_BLOCK_ROWS)
    for start in range(0, max(count, 1), step):
        block = np.zeros((min(step, count - start), width), dtype, order="F")
        for feature, own, span in zip(features, values, places, strict=True):
            feature.write(own[start : start + step], block[:, span])
        yield block


def encode(
    features: Sequence[Feature],
    columns: Sequence[Column],
    rows: Rows,
    dtype: DTypeLike,
    notes: Notes,
) -> NDArray[Any]:
    """All the inputs at once."""
    count, width = len(columns[0].values[rows]), sum(feature.width for feature in features)
    advice = in_training(f", {option('encoding', 'binary')}, or {option('ignore')}")
    check_size(count, width, "inputs", "use fewer rows" + advice)
    inputs, start = np.empty((count, width), dtype), 0
    for block in encode_in_blocks(features, columns, rows, dtype, notes):
        inputs[start : start + len(block)] = block
        start += len(block)
    return inputs


def check_size(rows: int, width: int, what: str, advice: str) -> None:
    """Refuse an encoded table that is past the limit."""
    if rows * width > MAX_ENCODED_VALUES:
        raise ValueError(
            f"{rows:,} rows of {width:,} {what} are past the limit of {MAX_ENCODED_VALUES:,} "
            f"values: {advice}"
        )
