"""Keeps the records of one `fit` in scikit-learn's attributes, and tells when it stalls."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from encogpy.base.arrays import Array
from encogpy.compat.sklearn.layers import Layers
from encogpy.compat.sklearn.rows import Samples

_RECORDS = "n_iter_", "t_", "loss_", "best_loss_", "_no_improvement_count"


def clear_records(estimator: Any) -> None:
    """As they are before the first epoch."""
    estimator.n_iter_ = estimator.t_ = estimator._no_improvement_count = 0
    estimator.loss_curve_ = []
    estimator.best_loss_ = estimator.best_validation_score_ = estimator.validation_scores_ = None


class Monitor:
    """Scores each epoch on the `held_out` rows if there are any, and otherwise by its loss.

    Attributes
    ----------
    best_weights
        Those that set a new best validation score, if this call has found any.
    """

    def __init__(self, estimator: Any, layers: Layers, held_out: Samples | None) -> None:
        self.estimator, self.layers, self._held_out = estimator, layers, held_out
        self.best_weights: Array | None = None
        self._at_start = {name: getattr(estimator, name, None) for name in _RECORDS}
        self._length = len(estimator.loss_curve_), len(estimator.validation_scores_ or ())
        estimator.n_iter_ = 0
        if held_out is None and estimator.best_loss_ is None:
            estimator.best_loss_ = math.inf
        if held_out is not None and estimator.validation_scores_ is None:
            estimator.validation_scores_, estimator.best_validation_score_ = [], -math.inf

    def add_epoch(self, loss: float, rows: int) -> None:
        estimator = self.estimator
        estimator.n_iter_ += 1
        estimator.t_ += rows
        estimator.loss_ = loss
        estimator.loss_curve_.append(loss)
        self.say(f"Iteration {estimator.n_iter_}, loss = {loss:.8f}")
        if self._held_out is None:
            is_no_better = loss > estimator.best_loss_ - estimator.tol
            estimator.best_loss_ = min(estimator.best_loss_, loss)
        else:
            score = self._score(self._held_out) if math.isfinite(loss) else math.nan
            estimator.validation_scores_.append(score)
            self.say(f"Validation score: {score:f}")
            is_no_better = score < estimator.best_validation_score_ + estimator.tol
            if score > estimator.best_validation_score_:
                estimator.best_validation_score_ = score
                self.best_weights = self.layers.weights.copy()
        estimator._no_improvement_count = estimator._no_improvement_count + 1 if is_no_better else 0

    def restore_records(self) -> None:
        """Leave the records as this call found them."""
        estimator = self.estimator
        vars(estimator).update(self._at_start)
        del estimator.loss_curve_[self._length[0] :]
        del (estimator.validation_scores_ or [])[self._length[1] :]

    def _score(self, samples: Samples) -> float:
        outputs = self.layers.outputs(samples.inputs)
        if not np.isfinite(outputs).all():
            return math.nan
        return self.estimator._score_outputs(outputs, samples.ideals, samples.row_weights)

    @property
    def has_stalled(self) -> bool:
        return self.estimator._no_improvement_count > self.estimator.n_iter_no_change

    def report_stall(self, outcome: str) -> None:
        measure = "Training loss" if self._held_out is None else "Validation score"
        tol, epochs = self.estimator.tol, self.estimator.n_iter_no_change
        self.say(f"{measure} gained less than tol={tol:g} for over {epochs} epochs. {outcome}")

    def say(self, text: str) -> None:
        if self.estimator.verbose:
            print(text)

    def warn_of_limit(self, name: str) -> None:
        estimator = self.estimator
        # The opening words are scikit-learn's, since programs filter on them.
        opening = {"lbfgs": "lbfgs failed to converge"}.get(estimator.solver, estimator.solver)
        if estimator.solver in ("adam", "sgd"):
            opening = f"Stochastic Optimizer: Maximum iterations ({estimator.max_iter}) reached"
        warnings.warn(
            f"{opening}: training was still gaining at {name}={getattr(estimator, name)}. "
            "Raise that limit, or scale the data.",
            ConvergenceWarning,
            stacklevel=2,
        )
