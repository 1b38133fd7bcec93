"""The types that ship with each compiled module describe that module."""

import inspect
import pkgutil
import runpy
from importlib import import_module
from pathlib import Path

import pytest

from encogpy.backends import selection


def public(names):
    return {name: value for name, value in names.items() if not name.startswith("_")}


def parameters(function):
    return [(each.name, each.default) for each in inspect.signature(function).parameters.values()]


def interface(names):
    """The parameters of each function and method. Compiled constructors do not show theirs."""
    found = {}
    for name, value in public(names).items():
        if inspect.isclass(value):
            found[name] = interface(vars(value))
        elif callable(value):
            found[name] = parameters(value)
    return found


@pytest.mark.parametrize("shared", [True, False])
def test_each_stub_declares_what_its_module_defines(compiled, shared):
    package = import_module("encogpy._core" if shared else selection.active.package)
    names = [each.name for each in pkgutil.iter_modules(package.__path__) if not each.ispkg]
    assert ("pool" if shared else "propagation") in names
    for name in names:
        module = import_module(f"{package.__name__}.{name}")
        stub = runpy.run_path(str(Path(module.__file__).with_name(f"{name}.pyi")))
        own = {  # Memory only holds the kernels' workspaces
            key: value
            for key, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__ and key != "Memory"
        }
        assert interface(stub) == interface(own), name
