"""FANN's training files."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.base.files import decode


def read_fann_data(path: str | PathLike[str]) -> tuple[Array, Array]:
    """The inputs and ideals in a file that starts with its counts of rows, inputs and outputs."""
    try:
        text = decode(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    words = text.split()
    if len(words) < 3 or not all(word.isdecimal() and len(word) < 19 for word in words[:3]):
        raise ValueError(f"{path} must start with its numbers of rows, inputs and outputs")
    rows, inputs, outputs = map(int, words[:3])
    if not rows * inputs or len(words) - 3 != rows * (inputs + outputs):
        raise ValueError(
            f"{path} declares {rows:,} rows of {inputs:,} inputs and {outputs:,} outputs, "
            f"but holds {len(words) - 3:,} values"
        )
    try:
        table = np.array(words[3:], np.float64).reshape(rows, -1)
    except ValueError:
        table = np.array(np.nan)
    if not np.isfinite(table).all():
        placed = ((n, word) for n, line in enumerate(text.split("\n"), 1) for word in line.split())
        number, word = next(each for each in placed if not checks.spells_a_number(each[1]))
        raise ValueError(f"{path}, line {number}: {word!r:.40} is not a finite number")
    return table[:, :inputs].copy(), table[:, inputs:].copy()
