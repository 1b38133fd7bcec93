"""Fast paths that skip building a `Table`: for a few rows of any kind, or many of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FEW_ROWS = 16
_NUMERIC = ("float", "int", "uint")


def few_rows(data: Any, flat_is_row: bool) -> Sequence[Any]:
    """The rows, as sequences of one length or as dictionaries, if they are few and easy to get."""
    kind = type(data)
    if kind is dict:
        return [data]
    if kind is np.ndarray:
        is_few = data.ndim == 1 or (data.ndim == 2 and len(data) <= _FEW_ROWS)
        is_row = data.ndim == 2 or flat_is_row or data.shape == (1,)
        data, kind = data.tolist() if is_few and is_row and data.dtype.kind in "fiuUO" else [], list
    if kind is list or kind is tuple:
        if not data or (first := type(data[0])) not in (list, tuple, dict):
            return [data] if data and (flat_is_row or len(data) == 1) else []
        is_few = len(data) <= _FEW_ROWS
        alike = is_few and all(type(row) is first and len(row) == len(data[0]) for row in data)
        return data if alike else []
    if kind.__name__ == "DataFrame" and (names := _frame_names(data)) and len(data) <= _FEW_ROWS:
        rows = data.to_numpy(object).tolist() if hasattr(kind, "iloc") else data.rows()
        return [dict(zip(names, row, strict=True)) for row in rows]
    if kind.__name__ == "Series" and hasattr(kind, "iloc") and flat_is_row and data.index.is_unique:
        return [dict(zip(data.index.tolist(), data.tolist(), strict=True))]
    return []


def numeric_array(data: Any, flat_is_row: bool) -> tuple[NDArray[Any], list[str] | None] | None:
    """The rows as an array, with any names, if that is what they are or they are many numbers."""
    kind, names = type(data), None
    if kind is np.ndarray or kind is np.memmap:
        array = np.asarray(data)
        if array.ndim == 1:
            array = array[None] if flat_is_row else array[:, None]
    elif kind.__name__ == "DataFrame" and _is_familiar(kind) and len(data) > _FEW_ROWS:
        is_numeric = all(str(each).lower().startswith(_NUMERIC) for each in set(data.dtypes))
        if not is_numeric or not (names := _frame_names(data)):
            return None
        array = data.to_numpy()
    else:
        return None
    return (array, names) if array.ndim == 2 and len(array) and array.dtype.kind in "fiu" else None


def _is_familiar(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("pandas", "polars")


def _frame_names(frame: Any) -> list[str] | None:
    """The names in a pandas or polars frame, if they are distinct texts."""
    if not _is_familiar(type(frame)):
        return None
    names = frame.columns if isinstance(frame.columns, list) else frame.columns.tolist()
    return names if len(set(names)) == len(names) and set(map(type, names)) == {str} else None
