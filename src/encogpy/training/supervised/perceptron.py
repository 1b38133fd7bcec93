"""The learning rules of networks with one layer of weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from encogpy.network import BasicNetwork
from encogpy.plan.rules import Gradient
from encogpy.training.supervised.rule_based import RateTrainer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class DeltaRule(RateTrainer):
    """After each row, w += learning_rate * (ideal - output) * slope * input.

    On a linear output this is Widrow and Hoff's rule for the ADALINE.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        learning_rate: float = 0.01,
        *,
        batch_size: int | None = 1,
        **options: Any,
    ) -> None:
        if options.get("loss", "squared_error") != "squared_error":
            raise ValueError(f"{type(self).__name__} takes no loss but the squared error")
        rule = Gradient(learning_rate)
        super().__init__(network, inputs, ideals, rule, batch_size=batch_size, **options)
        plan = network.engine.plan
        is_dense = all(link.operation.is_matrix_product for link, _ in plan.links())
        if len(plan.nodes) != 2 or plan.memories or not is_dense:
            raise ValueError(
                f"{type(self).__name__} needs an input layer joined straight to the output layer; "
                "Backpropagation trains others"
            )
        self._rate_unit = network.output_count / 2  # the rule's error is half a sum, not a mean
        self.learning_rate = learning_rate


class PerceptronRule(DeltaRule):
    """After each row, w += learning_rate * (ideal - output) * input (Rosenblatt, 1958).

    It needs no derivative, and so trains step and bipolar outputs.
    """

    _ignores_output_slope = True
    # With a step output the error can stand still as the weights move, so only zero is final.
    _settles_only_at_zero = True
