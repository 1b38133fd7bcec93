"""All that it takes for a pickle to load in every later release.

A pickle names a class marked `stored` by a lasting name (`names`), and never by its module. If its
state has changed since, a function in `upgrades` brings that up to date. Older pickles do name
modules, and `former` stands in for those that are gone.

Pickles name this module and its `restore`, `member` and `resume`, so these must never change.
"""

from __future__ import annotations

import copyreg
import sys
from collections.abc import Callable
from enum import Enum
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar

from encogpy.migrations import names
from encogpy.migrations.upgrades import UPGRADES, Upgrade

T = TypeVar("T", bound=Callable[..., Any])

_NEW = copyreg.__newobj__  # type: ignore[attr-defined]


def stored(kind: T) -> T:
    """Mark a class, with its subclasses in encogpy, or a function, as one that models hold."""
    name = names.lasting_name(kind)
    if not isinstance(kind, type):
        kind.__module__, kind.__qualname__ = __name__, name  # where `__getattr__` finds it
        return kind
    _pickle_by_name(kind)
    if name in UPGRADES:
        _upgrade_on_loading(kind, UPGRADES[name])
    return kind


def resumable(kind: T) -> T:
    """Mark a class whose pickles hold the engine's workings, and load only in this release."""
    by_name: Any = stored(kind).__reduce_ex__

    def reduce(self: Any, protocol: int) -> Any:
        make, arguments, *state = by_name(self, protocol)
        return resume, (_release(), make, arguments), *state

    kind.__reduce_ex__ = reduce  # type: ignore[assignment, method-assign]
    return kind


def restore(name: str, *arguments: Any) -> Any:
    """An object of the class with that lasting name, ready to take its state."""
    kind = names.find(name)
    return kind.__new__(kind, *arguments)


def member(name: str, member_name: str) -> Any:
    """A member of an enum. Its value is not stored, and so is free to change."""
    return names.find(name)[member_name]


def resume(release: str, make: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """A trainer, ready to take its state. This runs before any of that state is read."""
    if release != _release():
        import_module(_FORMER).refuse_trainer()
    return make(*arguments)


def __getattr__(name: str) -> Any:
    if name not in names.HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return names.find(name)


def _release() -> str:
    return sys.modules["encogpy"].__version__


def _pickle_by_name(marked: Any) -> None:
    def reduce(self: Any, protocol: int) -> Any:
        if (name := names.name_of(type(self))) is None:  # a user's subclass
            return super(marked, self).__reduce_ex__(protocol)
        if isinstance(self, Enum):
            return member, (name, self.name)
        usual = super(marked, self).__reduce_ex__(2)
        if usual[0] is _NEW:
            return restore, (name, *usual[1][1:]), *usual[2:]
        if usual[0] is type(self):  # an exception
            return restore, (name, *usual[1]), *usual[2:]
        return usual  # a marked base has named it already

    marked.__reduce_ex__ = reduce


def _upgrade_on_loading(marked: Any, upgrade: Upgrade) -> None:
    own = vars(marked).get("__setstate__")

    def set_state(self: Any, state: Any) -> None:
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        upgrade(state := {**(attributes or {}), **slots})
        if own:
            own(self, state)
        elif inherited := getattr(super(marked, self), "__setstate__", None):
            inherited(state)
        elif slots:
            for name, value in state.items():
                object.__setattr__(self, name, value)
        else:
            vars(self).update(state)

    marked.__setstate__ = set_state


_FORMER = f"{__name__}.former"  # imported only for an old pickle


def former_names(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module in which old pickles look for classes that have left it."""
    return lambda name: import_module(_FORMER).look_up(module, name)


class _FormerModules:
    """Python's last resort for an import. A pickle's first import of encogpy puts it in place."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_former = name in names.FORMER_MODULES or name in names.FORMER_TRAINER_MODULES
        return ModuleSpec(name, self, is_package=True) if is_former else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual empty one will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = former_names(module.__name__)


sys.meta_path.append(_FormerModules())
