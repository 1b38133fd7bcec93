"""Encog's binary training data."""

from __future__ import annotations

import os

import numpy as np

from encogpy.base.arrays import Array
from encogpy.formats.base import naming, opened

MAX_BYTES = 2**33

_MARK = b"ENCOG-00"
_HEADER_BYTES = 24


def read_encog_data(path: str | os.PathLike[str]) -> tuple[Array, Array, Array]:
    """The inputs, the ideals and each row's weight (its significance), from an `.egb` file."""
    with naming(path, "read"), opened(path, MAX_BYTES) as file:
        header = file.read(_HEADER_BYTES)
        if not header.startswith(_MARK) or len(header) < _HEADER_BYTES:
            raise ValueError("it does not start as Encog's binary data does")
        inputs, ideals = counts = np.frombuffer(header, "<f8", offset=len(_MARK)).tolist()
        if inputs < 1 or not all(each.is_integer() and 0 <= each < 2**31 for each in counts):
            raise ValueError(f"it is damaged: it declares {inputs:g} inputs and {ideals:g} ideals")
        width = int(inputs + ideals) + 1
        rows, rest = divmod(os.fstat(file.fileno()).st_size - _HEADER_BYTES, 8 * width)
        if rest:
            raise ValueError(f"it is cut short: it ends within row {rows + 1:,}")
        table = np.fromfile(file, "<f8", rows * width).reshape(rows, width)
    return table[:, : int(inputs)], table[:, int(inputs) : -1], table[:, -1]
