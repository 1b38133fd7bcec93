"""Networks and models in files. The suffix picks the format, whose module loads on first use."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from encogpy.files import atomic_write
from encogpy.formats.base import FormatError, naming, opened, require_built_in

if TYPE_CHECKING:
    from encogpy.formats.base import Saved

__all__ = ["FormatError", "load", "save"]

_MODULES = {".egz": "native"}


def save(model: Saved, path: str | os.PathLike[str]) -> None:
    """Write a `BasicNetwork` or a `Model`, whole or not at all.

    What the format cannot express raises `FormatError`, and nothing is written.
    """
    with naming(path, "save"):
        module = _module(path)
        require_built_in(model)
        with atomic_write(path) as file:
            module.write(model, file)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a `BasicNetwork`, or a `Model` if the file holds scaling. No code in a file is run.

    A file that is damaged, or that would compute something else here, raises `FormatError`.
    """
    with naming(path, "load"):
        module = _module(path)
        with opened(path, module.MAX_BYTES) as file:
            return module.read(file)


def _module(path: str | os.PathLike[str]) -> Any:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in _MODULES:
        raise ValueError(f"the name must end in one of {', '.join(_MODULES)}, to pick the format")
    return import_module(f"{__name__}.{_MODULES[suffix]}")
