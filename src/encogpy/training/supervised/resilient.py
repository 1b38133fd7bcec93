"""Resilient propagation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from encogpy.base import checks
from encogpy.network import BasicNetwork
from encogpy.plan.rules import Resilient
from encogpy.training.supervised.rule_based import RuleTrainer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_VARIANTS: dict[str, dict[str, Any]] = {
    "irprop+": {"backtracks": True, "only_if_worse": True},
    "irprop-": {},
    "rprop+": {"backtracks": True},
    "rprop-": {"waits": False},
}


class ResilientPropagation(RuleTrainer):
    """RPROP: each weight moves against the sign of its gradient, by a step of its own.

    The step grows by `increase` while that sign holds, and shrinks by `decrease` when it flips.

    Parameters
    ----------
    variant
        What a weight does when its sign flips. "irprop+" takes back its last move if the error
        rose, "rprop+" always takes it back, "irprop-" waits, and "rprop-" moves on.
    initial_step
        On the Proben1 problems the default did better than Encog's 0.1.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        *,
        variant: str = "irprop+",
        initial_step: float = 0.03,
        min_step: float = 1e-6,
        max_step: float = 50.0,
        increase: float = 1.2,
        decrease: float = 0.5,
        **options: Any,
    ) -> None:
        on_flips = checks.choice(variant, "variant", _VARIANTS)
        rule = Resilient(initial_step, min_step, max_step, increase, decrease, **on_flips)
        super().__init__(network, inputs, ideals, rule, **options)
