"""Finds the file of an operation, a loss or a rule by its name."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def twin(folder: str, name: str) -> Any:
    return import_module(f"{__package__}.{folder}.{name}")
