"""Checks on arguments, worded once for the whole package."""

from __future__ import annotations

import inspect
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import DTypeLike, NDArray

T = TypeVar("T")


def whole_number(value: object, name: str, least: int = 1, most: float = math.inf) -> int:
    if type(value) is not int and (not isinstance(value, Integral) or isinstance(value, bool)):
        raise TypeError(f"{name} must be a whole number, got {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most:,}, got {value:,}")
    return int(value)


def number(
    value: object,
    name: str,
    *,
    above: float = -math.inf,
    least: float = -math.inf,
    below: float = math.inf,
    most: float = math.inf,
) -> float:
    """A finite number within the bounds."""
    if type(value) is not float and (not isinstance(value, Real) or isinstance(value, bool)):
        raise TypeError(f"{name} must be a number, got {value!r}")
    try:
        result = float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None
    if not (above < result < below and least <= result <= most):
        bounds = {"above": above, "at least": least, "below": below, "at most": most}
        wanted = " and ".join(f"{k} {v:g}" for k, v in bounds.items() if math.isfinite(v))
        raise ValueError(f"{name} must be {wanted or 'finite'}, got {value}")
    return result


def spells_a_number(word: str) -> bool:
    """Whether the word is a finite number."""
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def interval(low: object, high: object) -> tuple[float, float]:
    """The ends of a range that is finite and not empty."""
    start = number(low, "low")
    return start, number(high, "high", above=start)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def choice(value: object, name: str, options: Mapping[str, T]) -> T:
    """The option with that name, in any letter case."""
    key = value.lower() if isinstance(value, str) else ""
    if key not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}; got {value!r}")
    return options[key]


def one_of(value: object, name: str, *words: str) -> str:
    """Which of `words` the value is, in any letter case."""
    return choice(value, name, {word: word for word in words})


def arguments_of(kind: type[Any]) -> list[inspect.Parameter]:
    """What a class's constructor takes, with what its `**options` hands on to its parents'."""
    found: dict[str, inspect.Parameter] = {}
    for parent in (each for each in kind.__mro__ if "__init__" in vars(each)):
        _, *taken = inspect.signature(vars(parent)["__init__"]).parameters.values()
        is_first = not found
        for each in taken:
            if each.kind is each.KEYWORD_ONLY or (is_first and each.kind < each.VAR_KEYWORD):
                found.setdefault(each.name, each)
        if not taken or taken[-1].name != "options":
            break
    return list(found.values())


def no_more_options(kind: type[Any], unknown: Mapping[str, object]) -> None:
    """Refuse options that no parent constructor took, naming the class that was called."""
    if unknown:
        known = (each.name for each in arguments_of(kind) if each.default is not each.empty)
        raise TypeError(
            f"{kind.__name__} got an unexpected keyword argument {next(iter(unknown))!r}; "
            f"its options are {', '.join(known)}"
        )


def generator(seed: Any) -> Generator:
    """Random numbers from anything that numpy takes as a seed."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        wanted = "a whole number of at least 0, a numpy Generator or None"
        raise type(error)(f"seed must be {wanted}, got {seed!r:.60}") from None


def precision(dtype: DTypeLike) -> np.dtype[Any]:
    result = np.dtype(dtype)
    if result not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, got {result}")
    return result


def floats(values: object, name: str) -> NDArray[Any]:
    """The values as a float64 array, converted as numpy would."""
    try:
        return np.asarray(values, np.float64)
    except OverflowError:
        raise ValueError(f"a number in {name} is too large for a float") from None


def numbers(values: object, name: str) -> NDArray[Any]:
    """An array of real numbers or booleans, copied only if it was not one already."""
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        return values
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} must be dense; call .toarray() on the sparse matrix")
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and np.any(values.mask):
        raise ValueError(f"{name} must have no masked values")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"the rows of {name} must all have the same length") from None
    if array.dtype.kind == "O":
        for value in array.flat:
            if not isinstance(value, Real | np.bool_):
                raise TypeError(f"{name} must hold numbers, got {value!r:.60}")
        return floats(array, name)
    if array.dtype.kind not in "biuf":
        found = "text" if array.dtype.kind in "SUT" else array.dtype
        raise TypeError(f"{name} must hold real numbers, got {found}")
    return array


def table(values: object, name: str, width: int) -> NDArray[Any]:
    """Rows of `width` numbers. A flat list is one column if `width` is 1, and else one row."""
    array = numbers(values, name)
    if array.ndim == 1 and (width == 1 or array.size in (0, width)):
        return array.reshape(-1, width)
    if array.ndim != 2 or array.shape[1] != width:
        flipped = array.ndim == 2 and array.shape[0] == width
        hint = "; if each column is a sample, transpose them" if flipped else ""
        if name == "ideals" and width > 1 and array.shape[1:] in ((), (1,)):
            hint += f"; for class numbers, use np.eye({width})[classes]"
        raise ValueError(f"{name} must have rows of {width} values, got shape {array.shape}{hint}")
    return array


def row_or_rows(values: object, name: str, width: int) -> NDArray[Any]:
    """One row of `width` numbers (1-D), or many (2-D)."""
    array = numbers(values, name)
    if array.ndim != 1:
        return table(array, name, width)
    if array.size != width:
        hint = "; for many rows, use .reshape(-1, 1)" if width == 1 else ""
        raise ValueError(f"a row of {name} must have {width} values, got {array.size}{hint}")
    return array


def are_sequences(inputs: Any, width: int) -> bool:
    """Whether these are several sequences, and not the rows of one."""
    if not isinstance(inputs, list | tuple):
        return np.ndim(inputs) == 3
    first = numbers(inputs[0], "inputs") if inputs else np.empty(())
    if first.ndim == 1 and width == 1:
        return any(np.size(each) != 1 for each in inputs)
    return first.ndim == 2


def cast(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """The array as a kernel can read it, with any strides. What overflows becomes infinite."""
    if array.dtype == dtype and array.flags.aligned:
        return array
    with np.errstate(over="ignore"):
        return array.astype(dtype)


def finite(array: NDArray[Any], name: str, dtype: DTypeLike, first_row: int = 0) -> NDArray[Any]:
    """The array in that precision, with no NaN or infinity."""
    result = cast(array, dtype)
    good = np.isfinite(result)
    if np.count_nonzero(good) < good.size:  # for a few values, much quicker than `all`
        index = np.unravel_index(np.argmin(good), good.shape)
        place = ", ".join(str(i + first_row * (axis == 0)) for axis, i in enumerate(index))
        value = array[index]
        why = f", too large for {result.dtype}" if np.isfinite(value) else ""
        raise ValueError(f"{name} must be finite, but {name}[{place}] is {value}{why}")
    return result
