"""Rows are paired by position, which a pandas index may contradict."""

from typing import Any


def index_of(data: Any) -> Any:
    """The index of a pandas frame or series, or None."""
    index = getattr(data, "index", None)
    return index if hasattr(data, "iloc") and hasattr(index, "equals") else None


def check_indexes(first: Any, second: Any, what: str) -> None:
    """Refuse indexes that differ. Aligning them is no safer, since either may have been reset."""
    if first is not None and second is not None and not first.equals(second):
        raise ValueError(
            f"{what} have different pandas indexes, so it is unclear which rows belong together: "
            "align them with .loc[other.index], or pair them by position with .to_numpy()"
        )
