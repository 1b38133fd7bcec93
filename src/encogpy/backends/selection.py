"""Finds the backends that this machine can run, and remembers which one is in use."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends.threads import MAX_THREADS, default_thread_count
from encogpy.base import checks

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_CORE = "encogpy._core"


class Backend:
    """One set of kernels. Each module, as documented in `backends.numpy`, loads on first use."""

    def __init__(self, instruction_set: str | None) -> None:
        self.instruction_set = instruction_set
        self.name = "compiled" if instruction_set else "numpy"
        self.package = f"{_CORE}.{instruction_set}" if instruction_set else f"{__package__}.numpy"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        module = import_module(f"{self.package}.{name}")
        setattr(self, name, module)
        return module


NUMPY = Backend(None)


@cache
def _backends() -> dict[str, Backend]:
    # A module that is there but fails to load is a broken build, and is left to raise.
    names = import_module(f"{_CORE}.cpu").instruction_sets() if find_spec(f"{_CORE}.cpu") else []
    built = {name: Backend(name) for name in names if find_spec(f"{_CORE}.{name}")}
    return built | {"numpy": NUMPY}


def available_backends() -> list[str]:
    """The names that `set_backend` takes on this machine, besides "compiled"; the fastest first."""
    return list(_backends())


def _find(name: str) -> Backend:
    backends = _backends()
    fastest = next(iter(backends.values()))
    if name == "compiled" and fastest is not NUMPY:
        return fastest
    if name not in backends:
        choices = ["compiled"] * (fastest is not NUMPY) + list(backends)
        raise ValueError(
            f"backend {name!r} is not available here; choose from {', '.join(choices)}"
        )
    return backends[name]


def _default() -> Backend:
    if name := os.environ.get("ENCOGPY_BACKEND"):
        return _find(name.strip().lower())
    backend = next(iter(_backends().values()))
    if backend is NUMPY:
        warnings.warn_explicit(
            "encogpy was installed without its compiled kernels, so it runs on numpy, which is "
            "slower. Reinstall it with a C++ compiler, or set ENCOGPY_BACKEND=numpy to hide this.",
            RuntimeWarning,
            filename="encogpy",
            lineno=0,
        )
    return backend


def set_backend(name: str) -> None:
    """Use "numpy", "compiled", or the compiled kernels for one instruction set, from now on."""
    global active
    active = _find(name)


def set_num_threads(count: int | None) -> None:
    """Let the compiled kernels use up to `count` threads; None restores the default."""
    global _thread_count
    if count is None:
        count = default_thread_count()
    _thread_count = min(checks.whole_number(count, "the number of threads"), MAX_THREADS)
    if len(_backends()) > 1:
        import_module(f"{_CORE}.pool").set_threads(_thread_count)


@contextmanager
def borrowed_threads() -> Iterator[int]:
    """The number of threads, for a caller that runs its own. The kernels meanwhile start none."""
    pool = import_module(f"{_CORE}.pool") if len(_backends()) > 1 else None
    is_reserved = pool is not None and pool.reserve()
    try:
        yield _thread_count
    finally:
        if pool is not None and is_reserved:
            pool.release()


def backend_info() -> dict[str, Any]:
    """The backend in use, its instruction set (None for numpy) and the number of threads."""
    return {
        "backend": active.name,
        "instruction_set": active.instruction_set,
        "threads": _thread_count,
    }


def peak_flops(dtype: DTypeLike) -> float:
    """The measured rate of bare multiply-adds on the threads in use, in operations a second."""
    burn = (_find("compiled") if active is NUMPY else active).peak.burn
    rates = []
    for _ in range(5):
        start = time.perf_counter()
        operations = burn(np.dtype(dtype) == np.float32)
        rates.append(operations / (time.perf_counter() - start))
    return float(max(rates))


active = _default()
_thread_count = 1
set_num_threads(None)
