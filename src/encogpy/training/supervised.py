"""What trainers that learn from inputs and ideals share."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy import checks
from encogpy.backends.engine import Engine
from encogpy.backends.plan import Array, Formula, LinkKind, Loss, Node, Objective, Plan
from encogpy.graph.activations import Activation
from encogpy.graph.randomizers import Randomizer, as_randomizer
from encogpy.network import BasicNetwork
from encogpy.training.examples import Examples
from encogpy.training.history import History
from encogpy.training.sources import ArraySource, DataSource
from encogpy.training.trainer import Trainer
from encogpy.training.validation import Validation

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

_LOSSES = {"squared_error": Loss.SQUARED_ERROR, "cross_entropy": Loss.CROSS_ENTROPY}
_RANGE_MARGIN = 0.25  # of the output's range, by which ideals may pass it: noise, but no mistake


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
    class_weights
        How much the rows of each class count, or "balanced". A row's class is its largest ideal.
    weight_decay
        Training lowers the error plus half of this times the sum of the squared synapse weights.
    validation
        (inputs, ideals), and optionally row weights, to measure after each epoch.
    check_ideals
        Refuse ideals well outside what the output activation can produce.
    """

    _can_settle = True
    _batch_size: int | None = None
    _truncation = 0
    _decay_rates: Array | None = None

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        *,
        loss: str = "squared_error",
        row_weights: ArrayLike | None = None,
        class_weights: ArrayLike | str | None = None,
        weight_decay: float = 0.0,
        validation: tuple[ArrayLike, ...] | None = None,
        check_ideals: bool = True,
    ) -> None:
        super().__init__(network)
        plan = network.engine.plan
        self._loss = checks.choice(loss, "loss", _LOSSES)
        _check_trainable(plan, self._loss)
        checks.finite(network.weights, "weights", network.dtype)
        if checks.number(weight_decay, "weight_decay", least=0):
            self._decay_rates = (weight_decay * _synapse_weights(plan)).astype(network.dtype)
        # An engine of its own, so that the scratch memory of training goes when the trainer does.
        engine = Engine(plan, network.dtype)
        examples = Examples.checked(plan, inputs, ideals, row_weights)
        classes = None if class_weights is None else examples.class_weights(class_weights)
        self._source: DataSource = ArraySource(engine, examples.weighted(classes), self._batch_size)
        _check_ideals(plan.nodes[plan.output], self._loss, self._source.ideal_range, check_ideals)
        if validation is not None:
            if not isinstance(validation, tuple | list) or len(validation) not in (2, 3):
                raise TypeError("validation must be a pair, (inputs, ideals)")
            try:
                held_out = ArraySource(
                    engine, Examples.checked(plan, *validation).weighted(classes)
                )
                _check_ideals(plan.nodes[plan.output], self._loss, held_out.ideal_range, False)
            except ValueError as error:
                raise ValueError(f"validation: {error}") from None
            self._validation = Validation(held_out, self._loss, network.structure)

    def run_restarts(
        self,
        count: int,
        *,
        seed: int | Generator | None = 0,
        randomizer: str | Randomizer = "xavier",
        **limits: Any,
    ) -> History:
        """`run(**limits)` from the present weights and from `count - 1` new sets; keep the best.

        Best is by the validation error if there is one. Returns the history of that run.
        """
        count, randomizer = checks.whole_number(count, "count"), as_randomizer(randomizer)
        rng = np.random.default_rng(seed)
        best: tuple[float, Array, History] | None = None
        try:
            for attempt in range(count):
                if attempt:
                    self.network.reset(rng, randomizer)
                    self.epoch = 0
                    self._start_afresh()
                history = self.run(**limits)
                error = self.error if self._validation is None else self._validation.measure()
                if best is None or error < best[0] or math.isnan(best[0]):
                    best = error, self.network.weights.copy(), history
        finally:
            if best is not None:
                _, self.network.weights[:], self.history = best
                self._start_afresh()
        assert self.history is not None
        return self.history

    @property
    def _objective(self) -> Objective:
        frozen = self.network.structure.frozen
        return Objective(self._loss, self._source.scale, frozen, self._truncation)

    @property
    def _decay(self) -> Array | None:
        """For each weight, the multiple of it that joins its gradient."""
        return None if self._decay_rates is None else self._decay_rates * ~self.network.frozen

    def _measure(self) -> float:
        return self._source.evaluate(self.network.weights, self._objective)


def _synapse_weights(plan: Plan) -> Array:
    """True for these, and false for thresholds, centres, widths and peaks."""
    mask = np.zeros(plan.weight_count, bool)
    for node in plan.nodes:
        for link in node.links:
            if (matrix := plan.matrix(mask, link, node)) is not None:
                matrix[:] = link.kind == LinkKind.WEIGHTED
    return mask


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


def _check_ideals(output: Node, loss: Loss, found: tuple[float, float], strict: bool) -> None:
    low, high = found
    if loss == Loss.CROSS_ENTROPY and (low < 0 or high > 1):
        raise ValueError(f"cross-entropy needs ideals from 0 to 1, got {low:g} to {high:g}")
    if not strict or not isinstance(output.activation, Activation):
        return
    least, most = output.activation.output_range
    margin = _RANGE_MARGIN * (most - least if math.isfinite(most - least) else high - low)
    if low < least - margin or high > most + margin:
        raise ValueError(
            f"the ideals run from {low:g} to {high:g}, but the output's {output.activation} gives "
            f"{least:g} to {most:g}; scale the ideals, or use a linear output"
        )
