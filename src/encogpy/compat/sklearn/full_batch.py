"""The solvers that take all the rows at once, which are encogpy's own trainers."""

from __future__ import annotations

from typing import Any

import numpy as np

from encogpy.base.arrays import Array
from encogpy.base.disk import SparseRows
from encogpy.compat.sklearn.course import Course
from encogpy.compat.sklearn.rows import Samples, pieces
from encogpy.training.catalogue import TRAINERS
from encogpy.training.history import StopReason
from encogpy.training.supervised.gradient import Point
from encogpy.training.supervised.lbfgs import LBFGS
from encogpy.training.supervised.levenberg import BayesianRegularization

SOLVERS = "lbfgs", "rprop", "lm", "br", "scg"

_LOSSES = {"identity": "squared_error", "exp": "poisson"}  # by the output's activation
_DAMPING = 1e-3
# SciPy's defaults for L-BFGS-B, which scikit-learn leaves alone.
_MEMORY = 10
_LEAST_RELATIVE_GAIN = 1e7 * np.finfo(np.float64).eps


class _CountingLBFGS(LBFGS):
    evaluations = 1

    def _probe(self, weights: Array) -> Point:
        self.evaluations += 1
        return super()._probe(weights)


class _RepeatingBayes(BayesianRegularization):
    """Takes a row's weight for a number of rows, as scikit-learn does, in judging the evidence."""

    def __init__(self, *arguments: Any, repeats: float, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._repeats = repeats
        self._count *= repeats

    def _regularise(self, here: Point, matrix: Array) -> tuple[Array | None, float]:
        matrix *= self._repeats
        return super()._regularise(here, matrix)


class _Search:
    """A trainer on scikit-learn's objective, which is `scale` times the trainer's own."""

    def __init__(self, course: Course, samples: Samples) -> None:
        self._course, self._rows = course, len(samples.ideals)
        estimator, layers = course.estimator, course.layers
        loss = _LOSSES.get(estimator.out_activation_, "cross_entropy")
        if estimator.solver in ("lm", "br"):
            loss = "squared_error"
        self._averaged = layers.sizes[-1] if loss == "squared_error" else 1
        self._scale = self._averaged / 2 if loss == "squared_error" else 1
        alpha = 0 if estimator.solver == "br" else estimator.alpha
        decay = alpha / samples.row_weights.sum(dtype=float) / self._scale
        self._decay = (decay * layers.is_coef).astype(np.float64)
        options = {"loss": loss, "weight_decay": decay, "check_ideals": False}
        kind: Any = TRAINERS[estimator.solver]
        if estimator.solver == "lbfgs":
            kind, options["memory"] = _CountingLBFGS, _MEMORY
        if estimator.solver in ("lm", "br"):  # `tol` decides when they have stopped gaining
            options["min_gain"] = 0
        if estimator.solver == "lm":  # the trainer's sums take the mean row weight as 1
            options["damping"] = min(_DAMPING / samples.mean_weight, 1.0)
        if estimator.solver == "br":  # weights that sum to 1 do not mean that there is one row
            kind, options["repeats"] = _RepeatingBayes, max(samples.mean_weight, 1.0)
        inputs, ideals, row_weights = samples
        if not isinstance(inputs, np.ndarray):
            inputs = SparseRows(inputs) if len(pieces(inputs.shape)) > 1 else inputs.toarray()
        self.trainer = kind(layers.to_network(), inputs, ideals, row_weights=row_weights, **options)
        self._cost = self._measure()[0]
        self.limit: str | None = None

    def _measure(self) -> tuple[float, float]:
        """Take over the trainer's weights, and return their objective and the loss to report."""
        weights, error = self._course.layers.weights, self.trainer.error
        weights[:] = self.trainer.network.weights
        self._pull = self._decay * weights
        penalty = float(np.einsum("i,i", self._pull, weights)) / 2
        return self._scale * (error + penalty), self._scale * (error / self._averaged + penalty)

    def is_done(self, trainer: Any) -> bool:
        course, estimator = self._course, self._course.estimator
        before, (self._cost, loss) = self._cost, self._measure()
        if not isinstance(trainer, _CountingLBFGS):
            course.add_epoch(loss, self._rows)
            if course.has_stalled:
                course.report_stall("Stopping.")
            return course.has_stalled
        course.add_epoch(loss, 0)
        steepest = self._scale * np.abs(trainer.gradient + self._pull).max()
        if steepest <= estimator.tol or before - self._cost <= _LEAST_RELATIVE_GAIN * max(
            before, 1
        ):
            return True
        if trainer.evaluations > estimator.max_fun:
            self.limit = "max_fun"
        return self.limit is not None


def search(course: Course, samples: Samples) -> bool:
    """Train until the solver's own test stops it. False if it diverged."""
    job = _Search(course, samples)
    history = job.trainer.run(course.estimator.max_iter, callback=job.is_done, progress=False)
    if job.limit or history.stop_reason == StopReason.MAX_EPOCHS:
        course.warn_of_limit(job.limit or "max_iter")
    return history.stop_reason != StopReason.DIVERGED
