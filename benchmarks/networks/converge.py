"""Smooth regression in scikit-learn and PyTorch, each by L-BFGS, the best solver that they have."""

import warnings
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.networks.arrays import fastest_of, load_torch
from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.networks.converge import SURFACES, Curve

MOST_ITERATIONS = 20_000


def with_sklearn(problem: Curve, threads: int) -> Entry:
    """It has no target error, so a trial finds the very iteration at which each fit may stop."""
    import scipy.optimize
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor
    from threadpoolctl import ThreadpoolController

    surface, pools = SURFACES[problem.fit.surface], ThreadpoolController()

    def fitted(seed: int, scale: float, iterations: int) -> Any:
        settings = {"solver": "lbfgs", "alpha": 0, "tol": 0, "max_fun": 10**9}
        model = MLPRegressor(
            hidden_layer_sizes=(surface.hidden,),
            activation="tanh",
            max_iter=iterations,
            random_state=seed,
            **settings,
        )
        # Its matrices are too small for BLAS's threads, which only slow it down.
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            pools.limit(limits=1),
        ):
            return model.fit(problem.inputs * scale, problem.ideals)

    def iterations_needed(seed: int, scale: float) -> int:
        def stop(intermediate_result: Any) -> None:
            if 2 * intermediate_result.fun <= surface.error:
                raise StopIteration

        with patch("scipy.optimize.minimize", partial(scipy.optimize.minimize, callback=stop)):
            return int(fitted(seed, scale, MOST_ITERATIONS).n_iter_)

    def fit_all(scale: float, counts: list[int]) -> list[bool]:
        models = [fitted(seed, scale, n) for seed, n in zip(problem.seeds, counts, strict=True)]
        return [2 * model.loss_ <= surface.error for model in models]

    # Its starting weights are small, so wider inputs can help it: that is the tuning.
    forms = [
        partial(fit_all, scale, [iterations_needed(seed, scale) for seed in problem.seeds])
        for scale in (1.0, 3**0.5, 5.0)
    ]
    return fastest_of([form for form in forms if all(form())] or forms)


def with_torch(problem: Curve, threads: int) -> Entry:
    torch, surface = load_torch(threads), SURFACES[problem.fit.surface]
    inputs, ideals = torch.from_numpy(problem.inputs * 3**0.5), torch.from_numpy(problem.ideals)

    def reaches(seed: int) -> bool:
        torch.manual_seed(seed)
        first = torch.nn.Linear(surface.inputs, surface.hidden)
        network = torch.nn.Sequential(first, torch.nn.Tanh(), torch.nn.Linear(surface.hidden, 1))
        optimiser = torch.optim.LBFGS(
            network.double().parameters(),
            history_size=30,
            tolerance_grad=0,
            tolerance_change=0,
            line_search_fn="strong_wolfe",
        )
        lowest = np.inf

        def closure() -> Any:
            nonlocal lowest
            optimiser.zero_grad()
            error = torch.nn.functional.mse_loss(network(inputs)[:, 0], ideals)
            error.backward()
            lowest = min(lowest, error.item())
            return error

        for _ in range(MOST_ITERATIONS // 20):
            optimiser.step(closure)
            if lowest <= surface.error:
                return True
        return False

    return Entry.of(lambda: [reaches(seed) for seed in problem.seeds])


_tuned: dict[tuple[str, range], Entry] = {}


def with_tuned_sklearn(problem: Curve, threads: int) -> Entry:
    """Tuning is slow, and the same whichever of our trainers it is to race."""
    if (key := (problem.fit.surface, problem.seeds)) not in _tuned:
        _tuned[key] = with_sklearn(problem, threads)
    return _tuned[key]


PEERS = {"converge": {"scikit-learn": with_tuned_sklearn, "PyTorch": with_torch}}
