"""What pickles up to d2e1a72 find when they look in a module that has changed.

Most names lead to today's class. The stand-ins here hold what has no class any more, until
`upgrades` converts or drops it.
"""

from __future__ import annotations

import pickle
from enum import IntEnum
from typing import Any, NamedTuple, NoReturn

from encogpy.base.arrays import Array
from encogpy.migrations import names


class Formula(IntEnum):
    """Only the radial ones were stored. Each has the name of today's function."""

    gaussian = RADIAL_GAUSSIAN = 15
    mexican_hat = MEXICAN_HAT = 16
    multiquadric = MULTIQUADRIC = 17
    inverse_multiquadric = INVERSE_MULTIQUADRIC = 18


class _Numbered:
    """An enum whose members had numbers. Python pickles a member by number, or once did by name."""

    def __init__(self, name: str, members: str) -> None:
        self._name, self._members = name, members.split()

    def __call__(self, number: int) -> Any:
        return getattr(self, self._members[number])

    def __getattr__(self, member: str) -> Any:
        return getattr(names.find(self._name), member)


class RuleKind(IntEnum):
    """Those that the faces used."""

    IRPROP_MINUS = 3
    GRADIENT = 4
    MOMENTUM = 5
    NESTEROV = 6
    ADAM = 7


class Rule(NamedTuple):
    kind: RuleKind
    settings: Array
    state: Array  # three vectors like the weights, of which a rule used the first few
    decay: Array | None

    def as_stepper(self) -> Any:
        rule = self._as_rule()
        used = self.state.reshape(3, -1)[: len(rule.remembers)]
        return names.find("Stepper")(rule, used.flatten())

    def _as_rule(self) -> Any:
        settings = self.settings.tolist()
        match self.kind:
            case RuleKind.GRADIENT:
                return names.find("GradientRule")(settings[0])
            case RuleKind.MOMENTUM | RuleKind.NESTEROV:
                return names.find("MomentumRule")(*settings[:2], self.kind == RuleKind.NESTEROV)
            case RuleKind.ADAM:
                rule = names.find("AdamRule")(*settings[:4], early_epsilon=bool(settings[6]))
                rule.mean_mass[0], rule.square_mass[0] = settings[4:6]
                return rule
            case RuleKind.IRPROP_MINUS:  # the steps are in the state, so any first one will do
                increase, decrease, least, most = settings[:4]
                return names.find("ResilientRule")(least, least, most, increase, decrease)


class Shortcut:
    """A cache of a `Model`'s, which is read only to be dropped."""


def refuse_trainer(*_: object) -> NoReturn:
    raise pickle.UnpicklingError(
        "this pickle holds a trainer from another release of encogpy, and a trainer resumes only "
        "in its own; load it there, and save or pickle trainer.network"
    )


class Trainer:
    """Any trainer, or part of one. The oldest protocols make an object without its `__new__`."""

    __new__ = __setstate__ = refuse_trainer  # type: ignore[assignment]


_STAND_INS = {
    "encogpy.backends.kinds.Form": _Numbered("Form", "BUBBLE GAUSSIAN MEXICAN_HAT SQUARE TRIANGLE"),
    "encogpy.backends.kinds.Metric": _Numbered(
        "Metric", "EUCLIDEAN PRODUCT MANHATTAN COSINE CHEBYSHEV EXCESS"
    ),
    "encogpy.backends.plan.Formula": Formula,
    "encogpy.backends.rules.Rule": Rule,
    "encogpy.backends.rules.RuleKind": RuleKind,
    "encogpy.model.shortcut.Shortcut": Shortcut,
}


def look_up(module: str, name: str) -> Any:
    stand_in = _STAND_INS.get(f"{module}.{name}")
    if stand_in is Shortcut:
        # It held this method of each feature, which pickle fetches before any upgrade can run.
        names.find("CategoryFeature").write_one = None
    if stand_in:
        return stand_in
    is_class = name.lstrip("_")[:1].isupper()
    lasting = names.with_face(module, name)
    if lasting not in names.HOMES:
        if not is_class:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        if module in names.FORMER_TRAINER_MODULES:
            return Trainer
    return names.find(lasting)
