"""Elman epochs in other libraries, with the same iRPROP+ rule as encogpy."""

from typing import Any

import numpy as np

from benchmarks.networks.arrays import fastest_of, load_jax, load_torch
from benchmarks.networks.rprop import State, first_state, update
from encogpy.benchmark.job import Entry, Run
from encogpy.benchmark.jobs.networks.elman import (
    INITIAL_STEP,
    SequenceProblem,
    SequenceShape,
    epochs_per_call,
)
from encogpy.benchmark.jobs.networks.rprop import CHECKED_EPOCHS


def unflatten(weights: Any, shape: SequenceShape) -> list[Any]:
    """The input, recurrent and output matrices, then the two layers' thresholds."""
    split = (shape.inputs + shape.hidden + 1) * shape.hidden
    first = weights[:split].reshape(-1, shape.hidden)
    second = weights[split:].reshape(-1, shape.outputs)
    return [first[: shape.inputs], first[shape.inputs : -1], second[:-1], first[-1], second[-1]]


def time_first(problem: SequenceProblem) -> list[Any]:
    return [part.swapaxes(0, 1).copy() for part in (problem.inputs, problem.ideals)]


def with_jax(problem: SequenceProblem, threads: int) -> Entry:
    jax, shape = load_jax(threads), problem.shape

    def form(unroll: int) -> Run:
        def error_of(weights: Any, inputs: Any, ideals: Any) -> Any:
            entering, recurrent, leaving, hidden_bias, output_bias = unflatten(weights, shape)

            def step(hidden: Any, sums: Any) -> tuple[Any, Any]:
                hidden = jax.numpy.tanh(sums + hidden @ recurrent)
                return hidden, hidden

            sums = inputs @ entering + hidden_bias  # only the recurrence has to be in the loop
            _, hidden = jax.lax.scan(step, jax.numpy.zeros_like(sums[0]), sums, unroll=unroll)
            return ((hidden @ leaving + output_bias - ideals) ** 2).mean()

        def train(state: State, inputs: Any, ideals: Any) -> Any:
            def epoch(state: State, _: None) -> tuple[State, Any]:
                error, gradient = jax.value_and_grad(error_of)(state[0], inputs, ideals)
                return update(jax.numpy, state, error, gradient), error

            return jax.lax.scan(epoch, state, length=epochs_per_call(shape))

        start = first_state(problem.network.weights, INITIAL_STEP)
        arguments = jax.device_put((start, *time_first(problem)))
        compiled = jax.jit(train).lower(*arguments).compile()
        return lambda: np.asarray(compiled(*arguments)[1])[:CHECKED_EPOCHS]

    return fastest_of([form(unroll=1), form(unroll=4)])


def with_torch(problem: SequenceProblem, threads: int) -> Entry:
    torch, shape = load_torch(threads), problem.shape
    inputs, ideals = map(torch.from_numpy, time_first(problem))
    layer = torch.nn.RNN(shape.inputs, shape.hidden, dtype=inputs.dtype)
    names = "weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"

    def train() -> list[float]:
        state = tuple(map(torch.tensor, first_state(problem.network.weights, INITIAL_STEP)))
        errors = []
        for _ in range(epochs_per_call(shape)):
            weights = state[0].detach().requires_grad_()
            entering, recurrent, leaving, hidden_bias, output_bias = unflatten(weights, shape)
            values = entering.T, recurrent.T, hidden_bias, torch.zeros_like(hidden_bias)
            parameters = dict(zip(names, values, strict=True))
            hidden, _ = torch.func.functional_call(layer, parameters, inputs)
            error = torch.nn.functional.mse_loss(hidden @ leaving + output_bias, ideals)
            state = update(torch, state, error.detach(), *torch.autograd.grad(error, weights))
            errors.append(error.item())
        return errors[:CHECKED_EPOCHS]

    return Entry.of(train)


PEERS = {"elman": {"JAX": with_jax, "PyTorch": with_torch}}
