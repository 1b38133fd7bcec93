"""What trainers that learn from inputs and ideals share."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy import checks
from encogpy.backends.engine import Engine
from encogpy.backends.plan import Array, Formula, Loss, Objective, Plan
from encogpy.backends.rules import Rule
from encogpy.graph.activations import Activation
from encogpy.network import BasicNetwork
from encogpy.training.sources import ArraySource, DataSource
from encogpy.training.trainer import Trainer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# A burst of epochs inside the kernel covers this much work, some milliseconds, at most.
_BURST_WORK = 2**27
_BURST_EPOCHS = 1000


class SupervisedTrainer(Trainer):
    """A trainer that learns from inputs and ideals.

    Parameters
    ----------
    inputs, ideals
        One row for each sample. A recurrent network takes them as one sequence, or takes a list
        of sequences. They are copied, so later changes to them have no effect.
    loss
        "squared_error", averaged over rows and outputs, or "cross_entropy", averaged over rows.
    row_weights
        How much each row counts in those averages.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        *,
        loss: str = "squared_error",
        row_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(network)
        plan = network.engine.plan
        self._loss = checks.choice(loss, "loss", {each.name.lower(): each for each in Loss})
        _check_trainable(plan, self._loss)
        # An engine of its own, so that the scratch memory of training goes when the trainer does.
        engine = Engine(plan, network.dtype)
        self._source: DataSource = ArraySource(engine, inputs, ideals, row_weights)
        low, high = self._source.ideal_range
        if self._loss == Loss.CROSS_ENTROPY and (low < 0 or high > 1):
            raise ValueError(f"cross-entropy needs ideals from 0 to 1, got {low:g} to {high:g}")
        self._truncation = 0

    @property
    def _objective(self) -> Objective:
        return Objective(self._loss, self._source.scale, self.network.frozen, self._truncation)

    def _measure(self) -> float:
        return self._source.evaluate(self.network.weights, self._objective)


class GradientTrainer(SupervisedTrainer):
    """A trainer that sees only the flat weights, an error and its gradient.

    The gradient of a recurrent network is exact. With `truncation`, each sequence is cut into
    stretches of that many steps: the context crosses a cut, but the gradient does not.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        *,
        truncation: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(network, inputs, ideals, **options)
        plan = self._source.engine.plan
        for node in plan.nodes[1:]:
            if isinstance(node.activation, Activation) and not node.activation.has_derivative:
                raise ValueError(f"{node.activation!r} has no derivative, which this trainer needs")
        if truncation is not None:
            if not plan.memories:
                raise ValueError("truncation applies only to a network with context layers")
            self._truncation = checks.whole_number(truncation, "truncation", most=2**62)
        self._gradient = np.empty_like(network.weights)
        self._error = math.nan
        self._evaluated_at: tuple[bytes, bytes] | None = None

    @property
    def gradient(self) -> Array:
        """The derivative of `error` with respect to `network.weights`; zero where frozen."""
        self._check_unedited()
        self._measure()
        return self._gradient.copy()

    def _measure(self) -> float:
        # The gradient comes too, so that a loop that reads `error` makes one pass an epoch.
        structure = self.network.structure
        here = structure.weights.tobytes(), structure.frozen.tobytes()
        if here != self._evaluated_at:
            self._evaluated_at = None
            self._error = self._source.evaluate(structure.weights, self._objective, self._gradient)
            self._evaluated_at = here
        return self._error


class RuleTrainer(GradientTrainer):
    """A full-batch trainer whose update is one of the kernels' rules."""

    _rule: Rule

    def _train_epoch(self, target: float) -> float:
        error = self._measure()
        if target < error < math.inf:
            step = self._source.engine.kernels.step
            step(self._rule, self.network.weights, self._gradient, error)
        return error

    def _train_epochs(self, most: int, target: float) -> Array:
        source, network = self._source, self.network
        if (block := source.only_block()) is None:
            return super()._train_epochs(most, target)
        burst = _BURST_WORK // (source.rows * source.engine.plan.work)
        epochs = max(1, min(burst, _BURST_EPOCHS, most))
        descend = source.engine.program.descend
        return descend(network.weights, block, self._objective, self._rule, epochs, target)


def _check_trainable(plan: Plan, loss: Loss) -> None:
    if not plan.weight_count or not plan.output:
        raise ValueError("the network has no weights to train")
    output = plan.nodes[plan.output]
    formula, *_ = output.activation.kernel() or (None,)
    if formula == Formula.SOFTMAX and output.size == 1:
        raise ValueError("softmax over one neuron is always 1; use a sigmoid output")
    if loss == Loss.CROSS_ENTROPY and formula not in (Formula.SOFTMAX, Formula.SIGMOID):
        raise ValueError(
            f"cross-entropy needs a softmax or sigmoid output, got {output.activation}"
        )
